//! Turns the allocator's moves, the stack operations and frame addresses into instructions.
//!
//! Nearly every insn becomes one instruction, in place. The others are expanded in a second pass, which knows the live
//! registers and takes a dead one when it needs a temporary. If there is none, it pushes one for the moment.

use rcc_machine::{ArgumentKind, Mode, Register, RegisterSet};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{AsmOperandKind, Block, Builder, Function, Insn, Op, Value, ValueKind};

use super::plan::Frame;
use super::transfer::{Route, Transfers, word};
use crate::Context;
use crate::emit::machine_op;
use crate::liveness::{self, Liveness, register_of};
use crate::riscv::{is_small, low_part};

const STACK_POINTER: Register = Register::STACK_POINTER;

struct Resolver<'a> {
    frame: &'a Frame,
    context: &'a Context<'a>,
    transfers: Transfers<'a>,
    /// While an insn is expanded: the registers that are dead, those that it may not push, and those that it has pushed.
    dead: RegisterSet,
    involved: RegisterSet,
    pushed: Vec<Register>,
}

pub fn run(function: &mut Function, frame: &Frame, context: &Context) {
    let (dead, involved) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
    let mut resolver =
        Resolver { frame, context, transfers: Transfers::new(context), dead, involved, pushed: Vec::new() };
    let mut unfinished = Vec::new();
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insns = std::mem::take(&mut function[block].insns);
        let mut is_finished = true;
        insns.retain(|&insn| {
            let data = &function[insn];
            let is_idle = matches!(data.op, Op::Copy) && data.result() == data.argument(0);
            is_finished &= is_idle || resolver.resolve_in_place(function, insn);
            !is_idle
        });
        unfinished.extend((!is_finished).then_some(block));
        function[block].insns = insns;
    }
    if !unfinished.is_empty() {
        let liveness = Liveness::new(function, &ControlFlow::of(function));
        unfinished.into_iter().for_each(|block| resolver.expand_block(function, block, &liveness));
    }
}

/// The register that a move reads, if it reads one. That of a zero is `zero`.
fn source_register(function: &Function, value: Value) -> Option<Register> {
    register_of(function, value).or((function.bits(value) == Some(0)).then_some(Register::ZERO))
}

fn is_frame(function: &Function, value: Value) -> bool {
    matches!(function.kind(value), ValueKind::Frame(..))
}

impl Resolver<'_> {
    /// Returns false if the insn needs expanding.
    fn resolve_in_place(&self, function: &mut Function, insn: Insn) -> bool {
        let op = function[insn].op;
        match op {
            Op::Copy | Op::Load | Op::Store if !self.select_move(function, insn) => return false,
            Op::StackAllocate | Op::StackSave | Op::StackRestore | Op::FrameAddress | Op::ReturnAddress => {
                return false;
            }
            _ => {}
        }
        self.resolve_addresses_from(function, insn, function[insn].result_count.into())
    }

    /// Resolves the frame addresses among the operands from `first` on: all or none, since an expansion may move the stack pointer.
    #[inline(always)]
    fn resolve_addresses_from(&self, function: &mut Function, insn: Insn, first: usize) -> bool {
        let distance = function[insn].operands[first..].iter().position(|&operand| is_frame(function, operand));
        distance.is_none_or(|distance| self.resolve_addresses_at(function, insn, first + distance))
    }

    /// The same, where the operand at `index` is the first of them.
    fn resolve_addresses_at(&self, function: &mut Function, insn: Insn, index: usize) -> bool {
        let has_more = function[insn].operands[index + 1..].iter().any(|&operand| is_frame(function, operand));
        let Some((base, offset, has_displacement)) = self.frame_operand(function, insn, index) else { return true };
        let fits = (offset == 0 || has_displacement && is_small(offset))
            && (!has_more || self.resolve_addresses_from(function, insn, index + 1));
        if fits {
            set_address(function, insn, index, base, has_displacement.then_some(offset));
        }
        fits
    }

    #[inline]
    fn frame_operands(&self, function: &Function, insn: Insn) -> impl Iterator<Item = (usize, (Register, i64, bool))> {
        (0..function[insn].operands.len())
            .filter_map(move |index| Some((index, self.frame_operand(function, insn, index)?)))
    }

    /// Makes a `Machine` insn of a move, if there is one for it.
    fn select_move(&self, function: &mut Function, insn: Insn) -> bool {
        let (op, [to, from]) = (function[insn].op, [0, 1].map(|index| function[insn].operands[index]));
        let route = match (op, register_of(function, to), source_register(function, from)) {
            (Op::Copy, Some(to), Some(from)) => Route::Copy { to, from },
            (Op::Load, Some(to), _) => Route::Load(to),
            (Op::Store, _, Some(from)) => Route::Store(from),
            _ => return false,
        };
        if matches!(route, Route::Copy { to, from: Register::ZERO } if to.is_integer()) {
            let zero = function.constant(function.word_mode(), 0);
            function[insn].rewrite(machine_op(self.context.machine, self.transfers.hooks.small_constant), &[zero]);
            return true;
        }
        let Some(code) = self.transfers.find(route, function[insn].access.mode) else { return false };
        let (op, zero) = (machine_op(self.context.machine, code), function.constant(function.word_mode(), 0));
        match route {
            Route::Copy { from, .. } => {
                let from = function.register(from);
                function[insn].rewrite(op, &[from]);
            }
            Route::Load(_) => function[insn].rewrite(op, &[from, zero]),
            Route::Store(from) => {
                let from = function.register(from);
                function[insn].rewrite(op, &[to, zero, from]);
            }
        }
        true
    }

    /// If the operand is a frame address: its base, its offset with the displacement that follows, and whether one does.
    #[inline(always)]
    fn frame_operand(&self, function: &Function, insn: Insn, index: usize) -> Option<(Register, i64, bool)> {
        let data = &function[insn];
        let ValueKind::Frame(slot, offset) = function.kind(data.operands[index]) else { return None };
        let argument = index - usize::from(data.result_count);
        let has_displacement = match data.op {
            Op::Machine(code, _) if code == self.transfers.hooks.add_immediate => true,
            Op::Machine(code, _) => {
                let next = self.context.machine.arguments(code).get(argument + 1);
                next.is_some_and(|next| next.kind == ArgumentKind::Displacement { is_allowed: true })
            }
            Op::Asm(asm) => function[asm].operands.iter().any(|operand| {
                matches!(operand.kind, AsmOperandKind::Memory { argument: base, .. } if usize::from(base) == argument)
                    && operand.may_displace
            }),
            _ => false,
        };
        let displacement = if has_displacement { function.integer(data.operands[index + 1]).unwrap_or(0) } else { 0 };
        let (base, offset) = self.shifted(self.frame.address(function, slot, offset.wrapping_add(displacement)));
        Some((base, function.word_mode().wrap(offset), has_displacement))
    }

    /// Allows for the registers that have been pushed.
    fn shifted(&self, (base, offset): (Register, i64)) -> (Register, i64) {
        (base, offset.wrapping_add(if base == STACK_POINTER { self.pushed.len() as i64 * self.push_size() } else { 0 }))
    }

    fn push_size(&self) -> i64 {
        self.context.target.abi.stack_alignment().into()
    }

    fn expand_block(&mut self, function: &mut Function, block: Block, liveness: &Liveness) {
        let mut live = liveness.live_out(function, block);
        let mut builder = Builder::new(function, block);
        let insns = builder.rebuild(block);
        let before = insns.iter().rev().map(|&insn| {
            live = liveness::live_before(&builder, insn, live);
            live
        });
        let lives: Vec<RegisterSet> = before.collect();
        for (&insn, &live) in insns.iter().zip(lives.iter().rev()) {
            builder.locate_at(insn);
            self.involved = liveness::reads(&builder, insn) | liveness::changes(&builder, insn, self.context);
            self.dead = self.frame.temporaries - live - self.involved;
            self.expand(&mut builder, insn);
            if Some(&insn) == insns.last() && !self.pushed.is_empty() {
                let message = "'asm goto' leaves no register with which to reach its memory operand";
                self.context.diagnostics.error(builder.location, message);
            }
            while let Some(register) = self.pushed.pop() {
                self.transfers.load(&mut builder, register, (STACK_POINTER, 0), self.context.target.word_mode());
                self.transfers.add(&mut builder, STACK_POINTER, STACK_POINTER, self.push_size(), || register);
            }
        }
    }

    fn temporary(&mut self, builder: &mut Builder) -> Register {
        let candidates = (self.frame.registers.allocatable(self.context) & RegisterSet::INTEGER) - self.involved;
        let Some(register) = self.dead.first().or(candidates.first()) else {
            self.context
                .diagnostics
                .error(builder.location, "'asm' leaves no register with which to reach its memory operand");
            return Register::ZERO;
        };
        if self.dead.is_empty() {
            self.transfers.add(builder, STACK_POINTER, STACK_POINTER, -self.push_size(), || register);
            self.transfers.store(builder, (STACK_POINTER, 0), register, self.context.target.word_mode());
            self.pushed.push(register);
        }
        self.dead.remove(register);
        self.involved.insert(register);
        register
    }

    fn expand(&mut self, builder: &mut Builder, insn: Insn) {
        let (op, word_mode) = (builder[insn].op, builder.word_mode());
        let operand = |builder: &Builder, index: usize| {
            register_of(builder, builder[insn].operands[index]).unwrap_or(Register::ZERO)
        };
        match op {
            Op::Copy | Op::Load | Op::Store => self.expand_move(builder, insn),
            Op::StackAllocate => self.allocate(builder, operand(builder, 0), builder[insn].argument(0)),
            Op::StackSave => _ = self.transfers.copy(builder, operand(builder, 0), STACK_POINTER, word_mode),
            Op::StackRestore => _ = self.transfers.copy(builder, STACK_POINTER, operand(builder, 0), word_mode),
            Op::FrameAddress => {
                _ = self.transfers.copy(builder, operand(builder, 0), Register::FRAME_POINTER, word_mode)
            }
            Op::ReturnAddress => self.return_address(builder, operand(builder, 0)),
            _ => self.expand_addresses(builder, insn),
        }
    }

    /// A register file that has no loads, stores or copies of its own is reached through an integer register.
    fn expand_move(&mut self, builder: &mut Builder, insn: Insn) {
        let (op, mode, [to, from]) =
            (builder[insn].op, builder[insn].access.mode, [0, 1].map(|index| builder[insn].operands[index]));
        let destination = register_of(builder, to);
        let (source, word) = (register_of(builder, from), builder.word_mode());
        let is_stranded = |&register: &Register| {
            let (to, from) = if Some(register) == destination {
                (register, Register::CALL_TEMPORARY)
            } else {
                (Register::CALL_TEMPORARY, register)
            };
            !register.is_integer()
                && (mode.bytes() > word.bytes() || self.transfers.find(Route::Copy { to, from }, mode).is_none())
        };
        if let Some(register) = destination.into_iter().chain(source).find(is_stranded) {
            let name = self.context.machine.register_name(register);
            let message = format!(
                "a value must be moved to or from {name} here, and the description has no instruction that does it"
            );
            return self.context.diagnostics.error(builder.location, message);
        }
        let middle = destination.filter(|register| register.is_integer()).unwrap_or_else(|| self.temporary(builder));
        let middle_value = builder.register(middle);
        match (op, register_of(builder, from)) {
            (Op::Load, _) => self.retry_move(builder, insn, 0, middle_value),
            (_, Some(from)) => _ = self.transfers.copy(builder, middle, from, mode),
            (_, None) => {
                let bits = builder.bits(from).expect("only a number is moved as a constant") as i64;
                let integer =
                    builder.integer(from).unwrap_or(if mode == Mode::DF { bits } else { Mode::SI.wrap(bits) });
                self.transfers.hooks.load_integer(builder, self.context.machine, middle_value, integer);
            }
        }
        match destination {
            Some(to) if to != middle => _ = self.transfers.copy(builder, to, middle, mode),
            Some(_) => {}
            None => self.retry_move(builder, insn, 1, middle_value),
        }
    }

    fn retry_move(&mut self, builder: &mut Builder, insn: Insn, index: usize, register: Value) {
        builder[insn].operands[index] = register;
        assert!(self.select_move(builder, insn), "the description cannot spill an integer register");
        self.expand_addresses(builder, insn);
    }

    fn expand_addresses(&mut self, builder: &mut Builder, insn: Insn) {
        let frame_operands: Vec<usize> = self.frame_operands(builder, insn).map(|(index, _)| index).collect();
        // An instruction with one result and no other register to read can form the address there.
        let result = liveness::writes(builder, insn).first().filter(|register| {
            let is_simple = matches!(builder[insn].op, Op::Machine(..)) && builder[insn].operands.len() == 3;
            is_simple
                && frame_operands == [1]
                && register.is_integer()
                && self.frame.registers.allocatable(self.context).contains(*register)
        });
        // Pushes move the stack pointer, so they all come before any address is formed.
        let temporaries: Vec<Register> =
            frame_operands.iter().map(|_| result.unwrap_or_else(|| self.temporary(builder))).collect();
        for (&index, temporary) in frame_operands.iter().zip(temporaries) {
            let Some((base, offset, has_displacement)) = self.frame_operand(builder, insn, index) else { continue };
            let rest = if has_displacement { low_part(offset) } else { 0 };
            let distance = builder.word_mode().wrap(offset.wrapping_sub(rest));
            if distance != 0 {
                self.transfers.add(builder, temporary, base, distance, || temporary);
            }
            set_address(
                builder,
                insn,
                index,
                if distance == 0 { base } else { temporary },
                has_displacement.then_some(rest),
            );
        }
        builder.keep(insn);
    }

    /// `alloca`. The outgoing arguments stay at the bottom of the stack.
    fn allocate(&mut self, builder: &mut Builder, result: Register, size: Value) {
        let (transfers, hooks) = (&self.transfers, &self.transfers.hooks);
        match builder.integer(size) {
            Some(size) => transfers.add(builder, result, STACK_POINTER, size.wrapping_neg(), || result),
            None => transfers.operate(builder, hooks.subtract, result, STACK_POINTER, size),
        };
        let mask = word(builder, -self.push_size());
        transfers.operate(builder, hooks.and_immediate, STACK_POINTER, result, mask);
        transfers.add(builder, result, STACK_POINTER, self.frame.outgoing_size, || result);
    }

    fn return_address(&mut self, builder: &mut Builder, result: Register) {
        let mode = builder.word_mode();
        let Some(save) = self.frame.saves.iter().find(|save| save.register == Register::RETURN_ADDRESS) else {
            self.transfers.copy(builder, result, Register::RETURN_ADDRESS, mode);
            return;
        };
        let (mut base, mut offset) = self.frame.address_from_top(save.offset);
        if !is_small(offset) {
            self.transfers.add(builder, result, base, offset, || result);
            (base, offset) = (result, 0);
        }
        self.transfers.load(builder, result, (base, offset), mode);
    }
}

fn set_address(function: &mut Function, insn: Insn, index: usize, base: Register, displacement: Option<i64>) {
    function[insn].operands[index] = function.register(base);
    if let Some(displacement) = displacement {
        function[insn].operands[index + 1] = function.constant(function.word_mode(), displacement);
    }
}
