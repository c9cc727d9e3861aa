//! Removes the sign extensions on RV64 whose upper bits nothing reads.
//!
//! Truncating to SI costs an instruction only because SI values are kept sign-extended. How many low bits of each
//! argument an insn reads is inferred from the semantics of its opcodes, so it holds for a user's instructions too, and
//! is carried backwards through copies, block parameters and the operations in which no bit affects a lower one.

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use rcc_machine::{
    Code, InsnCode, Leaf, Mode, OpcodeId, Recipe, RegisterSet, Supply, TargetMachine, TemplateLine, Term, TermKind,
};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use crate::Context;

const ALL_BITS: u8 = 64;

/// How many low bits of an argument are read.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Bits(u8),
    /// As many as are read of the result, which this operation gives.
    AsResult(Code),
}

pub(crate) struct Readings {
    truncation: Option<InsnCode>,
    known: RefCell<FxHashMap<(InsnCode, usize), Reading>>,
}

pub fn remove_needless(function: &mut Function, context: &Context, flow: &ControlFlow) {
    let readings = context.facts.readings.get_or_init(|| Readings {
        truncation: context.machine.find_insn(Code::Truncate, Mode::SI, &[Leaf::Value(Mode::DI)]),
        known: RefCell::default(),
    });
    let insns = || flow.order.iter().flat_map(|&block| &function[block].insns).copied();
    let is_truncation =
        |&insn: &Insn| matches!(function[insn].op, Op::Machine(code, _) if Some(code) == readings.truncation);
    let truncations: Vec<Insn> = insns().filter(is_truncation).collect();
    if truncations.is_empty() {
        return;
    }

    let mut demand =
        Demand { function, machine: context.machine, readings, bits: SecondaryMap::new(), grown: Vec::new() };
    insns().for_each(|insn| demand.visit(insn));
    while let Some(value) = demand.grown.pop() {
        match function.kind(value) {
            ValueKind::Result(insn) => demand.visit(insn),
            ValueKind::Parameter(block) => {
                let index =
                    function[block].parameters.iter().position(|&parameter| parameter == value).unwrap_or_default();
                for from in flow.predecessors(block) {
                    demand.raise(function[from.block].edges[from.edge as usize].arguments[index], demand.bits[value]);
                }
            }
            _ => {}
        }
    }
    let bits = demand.bits;
    for insn in truncations {
        if bits[function[insn].result()] <= 32
            && function.is_variable(function[insn].argument(0))
            && context.spend_fuel()
        {
            function[insn].op = Op::Copy;
        }
    }
    if function.has_bindings() {
        function.settle_bindings();
        let received = function[function.entry()].parameters.clone();
        function.unbind(|value, size| size > 32 && u32::from(bits[value]) < size && !received.contains(&value));
    }
}

struct Demand<'a> {
    function: &'a Function,
    machine: &'a TargetMachine<'a>,
    readings: &'a Readings,
    /// How many low bits of each value's register matter.
    bits: SecondaryMap<Value, u8>,
    grown: Vec<Value>,
}

impl Demand<'_> {
    fn raise(&mut self, value: Value, bits: u8) {
        if bits > self.bits[value] {
            self.bits[value] = bits;
            self.grown.push(value);
        }
    }

    fn visit(&mut self, insn: Insn) {
        let data = &self.function[insn];
        let of_result = data.results().first().map_or(ALL_BITS, |&result| self.bits[result]);
        for (slot, &argument) in
            data.arguments().iter().enumerate().filter(|&(_, &argument)| self.function.is_variable(argument))
        {
            let reading = match data.op {
                Op::Copy if !data.access.volatile => Reading::AsResult(Code::Set),
                Op::Machine(code, _) => *self
                    .readings
                    .known
                    .borrow_mut()
                    .entry((code, slot))
                    .or_insert_with(|| insn_reading(self.machine, code, slot)),
                _ => Reading::Bits(ALL_BITS),
            };
            let immediate = data.arguments().last().and_then(|&last| self.function.integer(last));
            let bits = match (reading, immediate) {
                (Reading::Bits(bits), _) => bits,
                (Reading::AsResult(Code::Ashift), Some(count @ 0..64)) => of_result.saturating_sub(count as u8),
                (Reading::AsResult(Code::And), Some(mask @ 0..)) => {
                    of_result.min(ALL_BITS - mask.leading_zeros() as u8)
                }
                (Reading::AsResult(_), _) => of_result,
            };
            self.raise(argument, bits);
        }
    }
}

fn insn_reading(machine: &TargetMachine, code: InsnCode, slot: usize) -> Reading {
    let lines = &machine[machine[code].template];
    let arguments = machine.arguments(code);
    if arguments.iter().any(|argument| matches!(argument.kind, rcc_machine::ArgumentKind::Tied(_))) {
        return Reading::Bits(ALL_BITS);
    }
    // The slots' immediates can be trusted to be the operation's only if it is the whole insn, with nothing computed.
    let mut is_direct = lines.len() == 1 && arguments.len() <= 2 && machine.results(code).len() == 1;
    let mut readings = Vec::new();
    for line in lines {
        let TemplateLine::Instruction { opcodes, operands } = *line else { continue };
        let opcode = machine[opcodes][0];
        for (index, &recipe) in machine[operands].iter().enumerate() {
            match recipe {
                Recipe::Argument(used) | Recipe::ArgumentOrZero(used) if usize::from(used) == slot => {
                    opcode_readings(machine, opcode, index as u8, &mut readings);
                }
                Recipe::Computed(_) => is_direct = false,
                _ => {}
            }
        }
    }
    let bits = |reading: &Reading| if let Reading::Bits(bits) = *reading { bits } else { ALL_BITS };
    match readings.as_slice() {
        [first, rest @ ..] if is_direct && rest.iter().all(|other| other == first) => *first,
        _ => Reading::Bits(readings.iter().map(bits).max().unwrap_or(ALL_BITS)),
    }
}

/// Adds a reading for each use that the opcode, in any of its enabled variants, makes of an operand.
fn opcode_readings(machine: &TargetMachine, opcode: OpcodeId, operand: u8, readings: &mut Vec<Reading>) {
    for opcode in machine.variants(opcode).map(|id| &machine[id]).filter(|opcode| machine.holds(opcode.guard)) {
        for line in &machine[opcode.expansion] {
            let uses =
                machine[line.operands].iter().zip(0..).filter(|&(&supply, _)| supply == Supply::Operand(operand));
            uses.for_each(|(_, index)| opcode_readings(machine, line.opcode, index, readings));
        }
        if opcode.expansion.len() > 1 || opcode.expansion.is_empty() && opcode.semantics.is_empty() {
            readings.push(Reading::Bits(ALL_BITS));
        }
        for effect in &machine[opcode.semantics] {
            match (effect.kind, &machine[effect.operands]) {
                (TermKind::Operation(Code::Set), [destination, source])
                    if matches!(destination.kind, TermKind::Operand(_)) =>
                {
                    source_readings(machine, source, operand, readings);
                }
                _ => term_readings(machine, effect, operand, readings),
            }
        }
        // Any operands fit this variant, so the later ones are never used.
        if machine[opcode.operands].iter().all(|operand| machine[operand.field].registers == RegisterSet::INTEGER) {
            break;
        }
    }
}

fn source_readings(machine: &TargetMachine, source: &Term, operand: u8, readings: &mut Vec<Reading>) {
    use Code::*;
    let TermKind::Operation(code @ (And | Ior | Xor | Plus | Minus | Mult | Ashift)) = source.kind else {
        return term_readings(machine, source, operand, readings);
    };
    let children = &machine[source.operands];
    let is_flat = children.iter().all(|child| matches!(child.kind, TermKind::Operand(_)));
    for (index, child) in children.iter().enumerate() {
        let is_whole = child.kind == TermKind::Operand(operand) && child.mode_on(&machine.target) == Mode::DI;
        match (is_whole, code, index) {
            (true, Ashift, 1) => readings.push(Reading::Bits(6)),
            (true, ..) => readings.push(Reading::AsResult(if is_flat { code } else { Set })),
            _ => term_readings(machine, child, operand, readings),
        }
    }
}

fn term_readings(machine: &TargetMachine, term: &Term, operand: u8, readings: &mut Vec<Reading>) {
    if term.kind == TermKind::Operand(operand) {
        readings.push(Reading::Bits(term.mode_on(&machine.target).bits().min(ALL_BITS.into()) as u8));
    }
    machine[term.operands].iter().for_each(|child| term_readings(machine, child, operand, readings));
}
