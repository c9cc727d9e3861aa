//! Gives each operand that must be in a particular place a brief copy of its own, so that no demand follows a value
//! around. The demands can then always be met, and the allocator has only to make the copies vanish.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Field, Mode, VectorGroup};
use rcc_rtl::vector::{MASK, OLD, SOURCES};
use rcc_rtl::{AsmOperandKind, Block, Builder, Function, Insn, Op, Value, ValueKind};

use crate::Context;

/// What is known of the values that allocation makes.
#[derive(Default)]
pub struct Notes {
    /// Spilling it would gain nothing.
    pub is_brief: SecondaryMap<Value, bool>,
    /// It is a copy that must not share registers with its source.
    pub is_apart: SecondaryMap<Value, bool>,
}

pub fn run(function: &mut Function, context: &Context) -> Notes {
    split_edges(function);
    let entry = function.entry();
    let mut isolator = Isolator { builder: Builder::new(function, entry), context, notes: Notes::default() };
    for block in isolator.builder.layout.clone() {
        isolator.block(block);
    }
    isolator.notes
}

/// An edge that passes vectors must leave by a plain jump, ahead of which its copies go.
fn split_edges(function: &mut Function) {
    let mut followers = Vec::new();
    for block in function.layout.clone() {
        for index in 0..function[block].edges.len() {
            let passes = function[block].edges[index].arguments.iter().any(|&it| function.mode(it).is_scalable());
            if passes && function[function.terminator(block)].op != Op::Jump {
                followers.push((block, function.split_edge(block, index)));
            }
        }
    }
    function.layout.truncate(function.layout.len() - followers.len());
    function.place_after(&followers);
}

struct Isolator<'f, 'c> {
    builder: Builder<'f>,
    context: &'c Context<'c>,
    notes: Notes,
}

impl Isolator<'_, '_> {
    fn is_vector(&self, value: Value) -> bool {
        self.builder.mode(value).is_scalable()
    }

    /// A join of nothing defines registers without writing them.
    fn copy(&mut self, value: Value) -> Value {
        let mode = self.builder.mode(value);
        if self.builder.is_variable(value) {
            self.builder.value(Op::Copy, mode, &[value])
        } else {
            self.builder.value(Op::VectorJoin, mode, &[])
        }
    }

    fn copy_argument(&mut self, insn: Insn, index: usize) -> Value {
        let copy = self.copy(self.builder[insn].argument(index));
        self.builder[insn].arguments_mut()[index] = copy;
        self.notes.is_brief[copy] = self.builder[insn].op != Op::VectorJoin;
        copy
    }

    /// Defines the value as a copy of a new one, which it returns.
    fn receive(&mut self, value: Value, kind: ValueKind) -> Value {
        let mode = self.builder.mode(value);
        let arrival = self.builder.new_value(kind, mode);
        self.builder.insn_defining(Op::Copy, &[value], &[arrival]);
        arrival
    }

    fn block(&mut self, block: Block) {
        let insns = self.builder.rebuild(block);
        self.builder.locate_at(insns[0]);
        for index in 0..self.builder[block].parameters.len() {
            let parameter = self.builder[block].parameters[index];
            if self.is_vector(parameter) {
                self.builder[block].parameters[index] = self.receive(parameter, ValueKind::Parameter(block));
            }
        }
        for insn in insns {
            self.builder.locate_at(insn);
            self.insn(insn);
        }
    }

    fn insn(&mut self, insn: Insn) {
        let (op, count) = (self.builder[insn].op, self.builder[insn].arguments().len());
        let vectors: Vec<usize> = (0..count).filter(|&it| self.is_vector(self.builder[insn].argument(it))).collect();
        match op {
            Op::Vector(vector) => self.instruction(insn, vector),
            Op::VectorJoin | Op::Call(_) | Op::TailCall(_) | Op::Return => {
                vectors.into_iter().for_each(|index| _ = self.copy_argument(insn, index));
            }
            Op::Asm(asm) => {
                let is_tied = |index: usize| {
                    self.builder[asm].operands.iter().any(|operand| match operand.kind {
                        AsmOperandKind::Output { initial: Some(argument), .. }
                        | AsmOperandKind::Input { argument, tied_result: Some(_) } => usize::from(argument) == index,
                        _ => false,
                    })
                };
                for (index, is_tied) in vectors.iter().map(|&index| (index, is_tied(index))).collect::<Vec<_>>() {
                    let copy = self.copy_argument(insn, index);
                    // The template may write a tied operand before it has read another with the same value.
                    self.notes.is_apart[copy] = is_tied && vectors.len() > 1;
                }
            }
            Op::Jump => {
                let block = self.builder.block;
                for index in 0..self.builder[block].edges[0].arguments.len() {
                    let argument = self.builder[block].edges[0].arguments[index];
                    if self.is_vector(argument) {
                        self.builder[block].edges[0].arguments[index] = self.copy(argument);
                    }
                }
            }
            _ => {
                for index in vectors {
                    if !self.builder.is_variable(self.builder[insn].argument(index)) {
                        self.copy_argument(insn, index);
                    }
                }
            }
        }
        self.builder.keep(insn);
        let is_last = matches!(op, Op::Asm(asm) if !self.builder[asm].labels.is_empty());
        if matches!(op, Op::Call(_) | Op::Asm(_)) && !is_last {
            for index in 0..self.builder[insn].results().len() {
                let result = self.builder[insn].results()[index];
                if self.is_vector(result) {
                    let arrival = self.receive(result, ValueKind::Result(insn));
                    (self.builder[insn].operands[index], self.notes.is_brief[arrival]) = (arrival, true);
                }
            }
        }
    }

    /// The value that this one is a part or a copy of.
    fn root(&self, mut value: Value) -> Value {
        while let Some(data) = self.builder.definition(value).filter(|it| matches!(it.op, Op::Copy | Op::VectorPart(_)))
        {
            value = data.argument(0);
        }
        value
    }

    fn instruction(&mut self, insn: Insn, op: rcc_rtl::VectorOp) {
        let fields: Vec<&Field> = self.context.machine.vector_inputs(op.opcode()).collect();
        // One register may not be read at two widths.
        let mut read: Vec<(Value, VectorGroup)> = Vec::new();
        if op.policy.is_masked() {
            read.push((self.root(self.builder[insn].argument(MASK)), VectorGroup::Count(0)));
            self.copy_argument(insn, MASK);
        }
        let is_on_masks = self.context.machine.has_vector_role(op.opcode(), rcc_machine::VectorRole::OnMasks);
        for (index, field) in (SOURCES..).zip(fields).filter(|(_, field)| field.is_vector()) {
            let source = self.builder[insn].argument(index);
            let root = self.root(source);
            let clashes = !is_on_masks && read.iter().any(|&(other, group)| other == root && group != field.group);
            let is_single = field.group == VectorGroup::Count(1) && self.builder.mode(source) == Mode::VR1;
            let is_reduction = is_single
                && field.registers.len() > 1
                && self.builder.mode(self.builder[insn].operands[0]) == Mode::VR1;
            if clashes && !is_reduction || field.registers.len() == 1 || !self.builder.is_variable(source) {
                let copy = self.copy_argument(insn, index);
                self.notes.is_apart[copy] = clashes;
            }
            read.push((root, field.group));
        }
        if self.builder.is_variable(self.builder[insn].argument(OLD)) {
            self.copy_argument(insn, OLD);
        }
    }
}
