//! Copy propagation by value numbers.
//!
//! Every x and f register, and a few spill slots, carry the number of the value that they hold. A move or a reload of
//! what is already there goes, as does a constant that is made again;
//! a reload of what some register holds becomes a move, and an insn reads the register that
//! first had the value, which often leaves the copy dead. Numbers are kept where all paths agree, but not round loops.

use rcc_machine::{ArgumentKind, Register, RegisterSet};
use rcc_rtl::{Access, Block, Effects, Function, Insn, Op, Value, ValueKind};
use smallvec::SmallVec;

use super::Cleaner;
use crate::liveness::{self, register_of};

const TRACKED: usize = 64;
const SLOT_LIMIT: usize = 12;

/// The insn that made a value, and the register that it made it in. A constant's serial counts down from the top.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Number(u64);

impl Number {
    fn new(serial: u32, origin: Register) -> Number {
        Number(u64::from(serial) << u8::BITS | u64::from(origin.0))
    }

    fn origin(self) -> Register {
        Register(self.0 as u8)
    }
}

#[derive(Clone)]
struct Contents {
    registers: [Number; TRACKED],
    /// By frame address.
    slots: SmallVec<[(Value, Number); SLOT_LIMIT]>,
}

impl Contents {
    fn unknown(serial: u32) -> Contents {
        Contents {
            registers: std::array::from_fn(|index| Number::new(serial, Register(index as u8))),
            slots: SmallVec::new(),
        }
    }

    fn meet(&mut self, other: &Contents, serial: u32) {
        for (index, (own, theirs)) in self.registers.iter_mut().zip(&other.registers).enumerate() {
            *own = if own == theirs { *own } else { Number::new(serial, Register(index as u8)) };
        }
        self.slots.retain(|entry| other.slots.contains(entry));
    }

    fn in_slot(&self, address: Value) -> Option<Number> {
        self.slots.iter().find(|(slot, _)| *slot == address).map(|&(_, number)| number)
    }

    fn set_slot(&mut self, address: Value, number: Option<Number>) {
        self.slots.retain(|(slot, _)| *slot != address);
        if self.slots.len() == SLOT_LIMIT {
            self.slots.remove(0);
        }
        self.slots.extend(number.map(|number| (address, number)));
    }
}

fn same_file(first: Register, second: Register) -> bool {
    first.is_integer() == second.is_integer()
}

impl Cleaner<'_> {
    pub(super) fn propagate(&self, function: &mut Function) {
        let mut entries: Vec<Option<Box<Contents>>> = vec![None; self.flow.order.len()];
        let mut serial = 0;
        for (position, &block) in self.flow.order.iter().enumerate() {
            serial += 1;
            let mut contents = entries[position].take().unwrap_or_else(|| Box::new(Contents::unknown(serial)));
            let mut insns = std::mem::take(&mut function[block].insns);
            insns.retain(|&insn| {
                serial += 1;
                self.visit(function, insn, &mut contents, serial)
            });
            function[block].insns = insns;
            for successor in function.successors(block).filter(|&successor| !self.heads_cycle(successor)) {
                serial += 1;
                match &mut entries[self.flow.position(successor) as usize] {
                    Some(entry) => entry.meet(&contents, serial),
                    entry => *entry = Some(contents.clone()),
                }
            }
        }
    }

    fn heads_cycle(&self, block: Block) -> bool {
        let latest = self.flow.predecessors(block).last();
        latest.is_some_and(|from| self.flow.position(from.block) >= self.flow.position(block))
    }

    fn tracked(&self, function: &Function, value: Value) -> Option<Register> {
        register_of(function, value)
            .filter(|&register| register.index() < TRACKED && self.allocatable.contains(register))
    }

    /// Returns whether the insn is still needed.
    fn visit(&self, function: &mut Function, insn: Insn, contents: &mut Contents, serial: u32) -> bool {
        let op = function[insn].op;
        if let Some((register, number)) = self.constant(function, insn) {
            return self.visit_constant(function, insn, register, number, contents);
        } else if !matches!(op, Op::Copy | Op::Load | Op::Store) {
            self.read_originals(function, insn, contents);
            let changed = match op {
                Op::Call(call) if function[call].returns_twice => self.allocatable,
                _ => liveness::changes(function, insn, self.context),
            };
            for register in changed.iter().take_while(|register| register.index() < TRACKED) {
                contents.registers[register.index()] = Number::new(serial, register);
            }
            return true;
        }
        let [to, from] = [0, 1].map(|index| function[insn].operands[index]);
        if to == from {
            return false;
        }
        let held = self.tracked(function, from).map(|register| contents.registers[register.index()]);
        if op == Op::Store {
            let is_needed = held.is_none() || held != contents.in_slot(to);
            contents.set_slot(to, held);
            return is_needed;
        }
        let Some(register) = self.tracked(function, to) else { return true };
        let number = if op == Op::Load { contents.in_slot(from) } else { held };
        let Some(number) = number.filter(|number| same_file(number.origin(), register)) else {
            let number = Number::new(serial, register);
            contents.registers[register.index()] = number;
            if op == Op::Load {
                contents.set_slot(from, Some(number));
            }
            return true;
        };
        if contents.registers[register.index()] == number {
            return false;
        }
        let is_original = contents.registers[number.origin().index()] == number;
        let other = || {
            contents
                .registers
                .iter()
                .position(|&held| held == number && op == Op::Load)
                .map(|index| Register(index as u8))
        };
        if let Some(holder) = is_original.then_some(number.origin()).or_else(other) {
            let holder = function.register(holder);
            function[insn].rewrite(Op::Copy, &[holder]);
        }
        contents.registers[register.index()] = number;
        true
    }

    /// If the insn puts an integer or an address in an x register, that register and the constant's number.
    fn constant(&self, function: &Function, insn: Insn) -> Option<(Register, Number)> {
        let data = &function[insn];
        let (&[result], &[argument]) = (data.results(), data.arguments()) else { return None };
        let register = self.tracked(function, result).filter(|register| register.is_integer())?;
        let key = match (data.op, function.kind(argument)) {
            (Op::Copy, ValueKind::Integer(0)) => None,
            (Op::Machine(code, Effects::NONE), ValueKind::Integer(_) | ValueKind::Symbol(..))
                if self.is_movable(function, insn) =>
            {
                Some((code, argument))
            }
            _ => return None,
        };
        let mut constants = self.constants.borrow_mut();
        let serial = u32::MAX - constants.len() as u32;
        Some((register, Number::new(*constants.entry(key).or_insert(serial), Register::ZERO)))
    }

    fn visit_constant(
        &self,
        function: &mut Function,
        insn: Insn,
        register: Register,
        number: Number,
        contents: &mut Contents,
    ) -> bool {
        if contents.registers[register.index()] == number {
            return false;
        }
        let is_long = match function[insn].op {
            Op::Machine(code, _) if self.context.machine[code].length > 4 => true,
            _ => {
                self.context.options.for_size
                    && function.integer(function[insn].argument(0)).is_none_or(|integer| !(-32..32).contains(&integer))
            }
        };
        if let Some(holder) = contents.registers.iter().position(|&held| is_long && held == number) {
            let holder = function.register(Register(holder as u8));
            function[insn].rewrite(Op::Copy, &[holder]);
            function[insn].access = Access::new(function.word_mode());
        }
        contents.registers[register.index()] = number;
        true
    }

    fn read_originals(&self, function: &mut Function, insn: Insn, contents: &Contents) {
        let Op::Machine(code, _) = function[insn].op else { return };
        let machine = self.context.machine;
        for (index, slot) in machine.arguments(code).iter().enumerate() {
            let Some(register) = self.tracked(function, function[insn].argument(index)) else { continue };
            let number = contents.registers[register.index()];
            if number.origin() == register || contents.registers[number.origin().index()] != number {
                continue;
            }
            let class = match slot.kind {
                ArgumentKind::Base => RegisterSet::INTEGER,
                ArgumentKind::Tied(_) => continue,
                _ if !slot.word.is_alone() => continue,
                _ => machine.registers(slot.constraints),
            };
            let is_written_early = machine.results(code).iter().any(|result| result.is_early_clobber)
                || machine[code].clobbers.is_some()
                || machine.arguments(code).iter().any(|slot| matches!(slot.kind, ArgumentKind::Tied(_)));
            // The copy may well stay, and then an instruction that reads its own destination is the shorter one.
            let is_in_place = self.context.options.for_size && liveness::writes(function, insn).contains(register);
            if class.contains(number.origin()) && !is_written_early && !is_in_place && self.context.spend_fuel() {
                function[insn].arguments_mut()[index] = function.register(number.origin());
            }
        }
    }
}
