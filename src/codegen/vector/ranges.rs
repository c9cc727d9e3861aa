//! Where each vector value is alive, and what its insns demand of its registers.
//!
//! Insn number `n` reads at position `2n` and writes at `2n + 1`. A source that the result may not overlap stays alive
//! until the result has been written.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::{Field, Register, VectorGroup, VectorRole};
use rcc_rtl::analysis::{ControlFlow, Loops, frequencies};
use rcc_rtl::vector::{MASK, OLD};
use rcc_rtl::{AsmOperandKind, Block, Function, Insn, Op, Passed, Place, Value, ValueKind, VectorOp};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::isolate::Notes;
use super::{Registers, members, number, preserved};
use crate::Context;

/// What one register holds: a register of the value that first computed it.
pub type Content = (Value, u8);

pub struct Life {
    /// Half-open stretches of positions.
    pub stretches: SmallVec<[(u32, u32); 2]>,
    pub contents: SmallVec<[Content; 2]>,
    /// Where its first register may be.
    pub starts: Registers,
    /// How often it is read and written.
    pub weight: f32,
}

/// `inner` is, or had better be, in the registers of `outer` from number `offset` on.
#[derive(Clone, Copy)]
pub struct Link {
    pub inner: Value,
    pub outer: Value,
    pub offset: u32,
    pub weight: f32,
}

#[derive(Default)]
pub struct Ranges {
    /// In the order of their definitions.
    pub lives: indexmap::IndexMap<Value, Life, rustc_hash::FxBuildHasher>,
    pub ties: Vec<Link>,
    pub copies: Vec<Link>,
    /// The registers that are overwritten at each position.
    pub clobbers: Vec<(u32, Registers)>,
}

struct Surveyor<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    notes: &'a Notes,
    flow: &'a ControlFlow,
    ranges: Ranges,
    extents: SecondaryMap<Block, (u32, u32)>,
    definitions: FxHashMap<Value, u32>,
    /// Each use, with its block and the position up to which it needs the value.
    uses: Vec<(Value, Block, u32)>,
    block: Block,
    now: u32,
    frequency: f32,
}

pub fn survey(function: &Function, context: &Context, notes: &Notes) -> Ranges {
    let flow = ControlFlow::of(function);
    let frequencies = frequencies(function, &flow, &Loops::of(&flow));
    let mut surveyor = Surveyor {
        function,
        context,
        notes,
        flow: &flow,
        ranges: Ranges::default(),
        extents: SecondaryMap::new(),
        definitions: FxHashMap::default(),
        uses: Vec::new(),
        block: function.entry(),
        now: 0,
        frequency: 1.0,
    };
    for &block in &flow.order {
        let start = surveyor.now;
        (surveyor.block, surveyor.frequency) = (block, frequencies[block]);
        function[block].parameters.iter().for_each(|&parameter| surveyor.define(parameter, start));
        if block == function.entry() {
            surveyor.pass(&function[block].parameters, &function.signature.parameters);
        }
        for &insn in &function[block].insns {
            surveyor.now += 2;
            surveyor.insn(insn);
        }
        surveyor.now += 2;
        for edge in &function[block].edges {
            for (&argument, &parameter) in edge.arguments.iter().zip(&function[edge.target].parameters) {
                surveyor.read(argument, surveyor.now);
                surveyor.tie(argument, parameter, 0);
            }
        }
        surveyor.extents[block] = (start, surveyor.now);
    }
    surveyor.stretch();
    surveyor.ranges
}

/// The registers that a call may change.
pub fn call_clobbers(function: &Function, insn: Insn, context: &Context) -> Registers {
    let (Op::Call(call) | Op::TailCall(call)) = function[insn].op else { return 0 };
    let keeps = match function.kind(function[insn].argument(0)) {
        ValueKind::Symbol(callee, 0) => context.module[callee].attributes.keeps_vectors,
        _ => false,
    };
    let keeps = (keeps || function[call].signature.passes_vectors()) && !function[call].returns_twice;
    if keeps { !preserved(context) } else { Registers::MAX }
}

impl Surveyor<'_> {
    fn is_vector(&self, value: Value) -> bool {
        self.function.mode(value).is_scalable() && self.function.is_variable(value)
    }

    fn define(&mut self, value: Value, position: u32) {
        if !self.is_vector(value) {
            return;
        }
        let count = self.function.mode(value).vector_registers();
        let starts = (0..=32 - count).step_by(1 << count.trailing_zeros()).map(|start| 1 << start).sum();
        let contents = (0..count as u8).map(|index| (value, index)).collect();
        let stretches = SmallVec::from_slice(&[(position, position + 1)]);
        self.ranges.lives.insert(value, Life { stretches, contents, starts, weight: self.frequency });
        self.definitions.insert(value, position);
    }

    fn read(&mut self, value: Value, end: u32) {
        if self.is_vector(value) {
            self.uses.push((value, self.block, end));
            self.ranges.lives[&value].weight += self.frequency;
        }
    }

    fn tie(&mut self, inner: Value, outer: Value, offset: u32) {
        if self.is_vector(inner) {
            self.ranges.ties.push(Link { inner, outer, offset, weight: 0.0 });
        }
    }

    fn limit(&mut self, value: Value, starts: Registers) {
        if self.is_vector(value) {
            self.ranges.lives[&value].starts &= starts;
        }
    }

    /// A tuple is passed at a multiple of the size of its fields, whatever its own size is.
    fn pass(&mut self, values: &[Value], places: &[Passed]) {
        for (&value, passed) in values.iter().zip(places) {
            if let (true, Place::Register(register)) = (self.is_vector(value), passed.place) {
                self.ranges.lives[&value].starts = 1 << number(register);
            }
        }
    }

    fn insn(&mut self, insn: Insn) {
        let (function, now) = (self.function, self.now);
        let data = &function[insn];
        data.arguments().iter().for_each(|&argument| self.read(argument, now + 1));
        data.results().iter().for_each(|&result| self.define(result, now + 1));
        match data.op {
            Op::Copy if self.is_vector(data.result()) => self.copy(data.result(), data.argument(0), 0),
            Op::VectorPart(index) => {
                let count = function.mode(data.result()).vector_registers();
                self.copy(data.result(), data.argument(0), u32::from(index) * count);
            }
            Op::VectorJoin if !data.arguments().is_empty() => {
                let mut contents = SmallVec::new();
                for &part in data.arguments() {
                    self.tie(part, data.result(), contents.len() as u32);
                    contents.extend_from_slice(&self.ranges.lives[&part].contents);
                }
                self.ranges.lives[&data.result()].contents = contents;
            }
            Op::Vector(op) => self.instruction(insn, op),
            Op::Call(call) | Op::TailCall(call) => {
                let signature = &function[call].signature;
                self.pass(&data.arguments()[1..], &signature.parameters);
                self.pass(data.results(), &signature.results);
                let results = data.results().iter().filter_map(|result| self.ranges.lives.get(result));
                let written: Registers = results.map(|life| life.starts * ((1 << life.contents.len()) - 1)).sum();
                self.ranges.clobbers.push((now + 1, call_clobbers(function, insn, self.context) & !written));
            }
            Op::Return => self.pass(data.arguments(), &function.signature.results),
            Op::Asm(_) => self.asm(insn),
            Op::Machine(code, _) if self.context.machine[code].flags.is_call => {
                self.ranges.clobbers.push((now + 1, Registers::MAX))
            }
            _ => {}
        }
    }

    fn copy(&mut self, inner: Value, outer: Value, offset: u32) {
        if self.notes.is_apart[inner] {
            return;
        }
        let count = self.ranges.lives[&inner].contents.len();
        self.ranges.lives[&inner].contents = self.ranges.lives[&outer].contents[offset as usize..][..count].into();
        self.ranges.copies.push(Link { inner, outer, offset, weight: self.frequency * count as f32 });
    }

    fn instruction(&mut self, insn: Insn, op: VectorOp) {
        let (machine, data) = (self.context.machine, &self.function[insn]);
        let fields = machine.vector_inputs(op.opcode());
        let sources: Vec<(Value, &Field)> = data.sources().iter().copied().zip(fields).collect();
        sources.iter().for_each(|&(source, field)| self.limit(source, members(field.registers)));
        if op.policy.is_masked() {
            self.limit(data.argument(MASK), 1 << number(Register::vector(0)));
        }
        let result = data.results().first().copied().filter(|&result| self.is_vector(result));
        let (Some(result), Some(destination)) = (result, machine.opcode_fields(op.opcode()).next()) else { return };
        self.limit(result, members(destination.registers));
        self.tie(data.argument(OLD), result, 0);
        let is_apart = machine.has_vector_role(op.opcode(), VectorRole::Apart);
        let masks = [(data.argument(MASK), VectorGroup::Count(1))];
        for (source, group) in sources.iter().map(|&(source, field)| (source, field.group)).chain(masks) {
            if self.is_vector(source) && (is_apart || group != destination.group) {
                self.uses.push((source, self.block, self.now + 2));
            }
        }
    }

    fn asm(&mut self, insn: Insn) {
        let data = &self.function[insn];
        let Op::Asm(asm) = data.op else { return };
        let asm = &self.function[asm];
        let clobbers = members(asm.clobbers);
        self.ranges.clobbers.extend([(self.now, clobbers), (self.now + 1, clobbers)]);
        for operand in &asm.operands {
            let starts = members(operand.pinned.map_or(operand.registers, rcc_machine::RegisterSet::only));
            match operand.kind {
                AsmOperandKind::Output { result, initial } => {
                    let result = data.results()[usize::from(result)];
                    self.limit(result, starts);
                    let is_tied = |other: &rcc_rtl::AsmOperand| {
                        matches!(other.kind, AsmOperandKind::Input { tied_result: Some(it), .. }
                            if data.results()[usize::from(it)] == result)
                    };
                    if let Some(initial) = initial {
                        self.tie(data.argument(initial.into()), result, 0);
                    } else if operand.early_clobber && self.is_vector(result) && !asm.operands.iter().any(is_tied) {
                        self.ranges.lives[&result].stretches.push((self.now, self.now + 1));
                    }
                }
                AsmOperandKind::Input { argument, tied_result: Some(result) } => {
                    self.tie(data.argument(argument.into()), data.results()[usize::from(result)], 0);
                }
                AsmOperandKind::Input { argument, .. } => self.limit(data.argument(argument.into()), starts),
                AsmOperandKind::Memory { .. } => {}
            }
        }
    }

    /// Follows each use back to its definition.
    fn stretch(&mut self) {
        self.uses.arrange_by_key(|&(value, ..)| value);
        let mut is_live_out: SecondaryMap<Block, Option<Value>> = SecondaryMap::new();
        let mut pending = Vec::new();
        for &(value, block, end) in &self.uses {
            let (home, life) = (self.function.defining_block(value), &mut self.ranges.lives[&value]);
            pending.push((block, end));
            while let Some((block, end)) = pending.pop() {
                if home == Some(block) {
                    life.stretches.push((self.definitions[&value], end));
                    continue;
                }
                life.stretches.push((self.extents[block].0, end));
                for from in self.flow.predecessors(block) {
                    if is_live_out[from.block].replace(value) != Some(value) {
                        pending.push((from.block, self.extents[from.block].1));
                    }
                }
            }
        }
        for life in self.ranges.lives.values_mut() {
            life.stretches.arrange();
            life.stretches.dedup_by(|later, earlier| {
                let touches = later.0 <= earlier.1;
                if touches {
                    earlier.1 = earlier.1.max(later.1);
                }
                touches
            });
        }
    }
}
