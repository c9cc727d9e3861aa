//! Finds and emits the insns that move values between hard registers and memory.

use std::cell::RefCell;

use rcc_machine::{InsnCode, Mode, Register, TargetMachine};
use rcc_rtl::{Access, Builder, Insn, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::emit;
use crate::riscv::{Hooks, is_small};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Route {
    Copy { to: Register, from: Register },
    Load(Register),
    Store(Register),
}

/// The description is searched once for each route and size.
#[derive(Default)]
pub struct FoundTransfers(RefCell<FxHashMap<(Route, Mode), Option<InsnCode>>>);

pub struct Transfers<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub hooks: &'a Hooks,
    found: &'a FoundTransfers,
}

impl<'a> Transfers<'a> {
    pub fn new(context: &Context<'a>) -> Transfers<'a> {
        Transfers { machine: context.machine, hooks: context.hooks(), found: &context.facts.transfers }
    }

    /// The mode in which `register` holds a value of the size of `mode`.
    pub fn mode_in(&self, register: Register, mode: Mode) -> Mode {
        let widest = self.machine.register_mode(register);
        match mode.bytes() {
            bytes if bytes >= widest.bytes() => widest,
            bytes if register.is_integer() => Mode::integer_of_bytes(bytes.into()).unwrap_or(widest),
            2 if register.is_float() => Mode::HF,
            4 if register.is_float() => Mode::SF,
            _ => widest,
        }
    }

    /// The insn that moves a value of the size of `mode`, if one does.
    pub fn find(&self, route: Route, mode: Mode) -> Option<InsnCode> {
        let machine = self.machine;
        *self.found.0.borrow_mut().entry((route, mode)).or_insert_with(|| match route {
            Route::Load(register) => machine.load_insn(self.mode_in(register, mode), register),
            Route::Store(register) => machine.store_insn(self.mode_in(register, mode), register),
            Route::Copy { to, from } if to.is_integer() && from.is_integer() => {
                machine.copy_insn(machine.target.word_mode(), to, from)
            }
            Route::Copy { to, from } => {
                let special = if to.is_integer() { from } else { to };
                let modes = [self.mode_in(special, mode), machine.register_mode(special)];
                modes.into_iter().find_map(|mode| machine.copy_insn(mode, to, from))
            }
        })
    }

    /// Whether the whole of a register can be stored and loaded, directly or through an integer register.
    pub fn can_save(&self, register: Register) -> bool {
        let (mode, middle) = (self.machine.register_mode(register), Register::CALL_TEMPORARY);
        let copies = [Route::Copy { to: middle, from: register }, Route::Copy { to: register, from: middle }];
        let has_all = |routes: [Route; 2]| routes.into_iter().all(|route| self.find(route, mode).is_some());
        has_all([Route::Load(register), Route::Store(register)])
            || mode.bytes() <= self.machine.target.word_bytes() && has_all(copies)
    }

    fn expect(&self, route: Route, mode: Mode) -> InsnCode {
        self.find(route, mode)
            .unwrap_or_else(|| panic!("the description has no insn to move a value of mode {mode} there"))
    }

    pub fn copy(&self, builder: &mut Builder, to: Register, from: Register, mode: Mode) -> Insn {
        let operands = [to, from].map(|register| builder.register(register));
        emit::insn(builder, self.machine, self.expect(Route::Copy { to, from }, mode), &operands[..1], &operands[1..])
    }

    pub fn load(&self, builder: &mut Builder, to: Register, (base, offset): (Register, i64), mode: Mode) -> Insn {
        let (result, arguments) = (builder.register(to), [builder.register(base), word(builder, offset)]);
        let insn = emit::insn(builder, self.machine, self.expect(Route::Load(to), mode), &[result], &arguments);
        builder[insn].access = Access::new(mode);
        insn
    }

    pub fn store(&self, builder: &mut Builder, (base, offset): (Register, i64), from: Register, mode: Mode) -> Insn {
        let arguments = [builder.register(base), word(builder, offset), builder.register(from)];
        let insn = emit::insn(builder, self.machine, self.expect(Route::Store(from), mode), &[], &arguments);
        builder[insn].access = Access::new(mode);
        insn
    }

    pub fn operate(&self, builder: &mut Builder, code: InsnCode, to: Register, left: Register, right: Value) -> Insn {
        let (to, left) = (builder.register(to), builder.register(left));
        emit::insn(builder, self.machine, code, &[to], &[left, right])
    }

    /// Sets `to` to `from + amount`. `scratch`, which may be `to` but not `from`, is asked for only if the amount is large.
    pub fn add(
        &self,
        builder: &mut Builder,
        to: Register,
        from: Register,
        amount: i64,
        scratch: impl FnOnce() -> Register,
    ) -> Insn {
        if is_small(amount) {
            let amount = word(builder, amount);
            return self.operate(builder, self.hooks.add_immediate, to, from, amount);
        }
        let scratch = scratch();
        let value = builder.register(scratch);
        self.hooks.load_integer(builder, self.machine, value, amount);
        // The shorter form has the destination as its first source.
        let (left, right) = if to == scratch { (scratch, builder.register(from)) } else { (from, value) };
        self.operate(builder, self.hooks.add, to, left, right)
    }
}

pub fn word(builder: &mut Builder, integer: i64) -> Value {
    let mode = builder.word_mode();
    builder.constant(mode, integer)
}
