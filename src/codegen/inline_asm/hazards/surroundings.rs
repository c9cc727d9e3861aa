//! What the C code around a statement shows: whether it goes on, uses an output, or passes one value twice.
//!
//! Before optimization every variable is a stack slot, so a value is followed through its slot as well as directly.

use rcc_machine::Code;
use rcc_rtl::{AsmOperandKind, Block, Function, Insn, Op, Slot, Value, ValueKind};
use rustc_hash::FxHashSet;

use super::super::Statement;
use super::rules::{Fault, Finding};

/// Whether the fault can do harm here.
pub fn matters(finding: &Finding, statement: Statement) -> bool {
    match finding.fault {
        Fault::Clobbered { exit, .. }
        | Fault::UnbalancedStack { exit }
        | Fault::InputWritten { exit: Some(exit), .. } => {
            after(statement, exit).1.first().is_none_or(|&next| statement.function[next].op != Op::Unreachable)
        }
        Fault::UnwrittenOutput { output, exit } => is_used(statement, statement.value(output), exit),
        Fault::HalfWritten { output, exit } => {
            statement.asm.high_word(output).is_some_and(|high| is_used(statement, statement.value(high), exit))
        }
        Fault::EarlyClobber { output, input, has_value: true } => {
            let function = statement.function;
            initial_values(statement, output)
                .any(|initial| variable(function, initial) == variable(function, statement.value(input)))
        }
        _ => true,
    }
}

/// Where the code goes on from an exit: a block, and the rest of its insns.
fn after<'f>(Statement { function, insn, asm }: Statement<'f>, exit: usize) -> (Block, &'f [Insn]) {
    let block = function[insn].block;
    let edge = if asm.labels.is_empty() { None } else { function[block].edges.get(exit) };
    match edge {
        Some(edge) => (edge.target, &function[edge.target].insns),
        None => (block, function[block].insns.split(|&other| other == insn).nth(1).unwrap_or_default()),
    }
}

/// The arguments that may start in an output's register: its own, and those of the inputs tied or pinned to it.
fn initial_values(statement: Statement<'_>, output: usize) -> impl Iterator<Item = Value> {
    let own = &statement.asm.operands[output];
    statement.asm.operands.iter().enumerate().filter_map(move |(index, operand)| {
        let is_tied = operand.constraint.columns.iter().any(|column| column.tie == Some(output))
            || own.pinned.is_some() && operand.pinned == own.pinned;
        match operand.kind {
            AsmOperandKind::Output { initial, .. } if index == output => initial,
            AsmOperandKind::Input { argument, .. } if is_tied => Some(argument),
            _ => None,
        }
        .map(|argument| statement.function[statement.insn].argument(argument.into()))
    })
}

/// Something that is equal for two values if they were read from the same variable.
fn variable(function: &Function, value: Value) -> (Value, bool) {
    match function.definition(value).map(|data| (data.op, data.arguments())) {
        Some((Op::Pure(Code::SignExtend | Code::ZeroExtend), &[narrow])) => variable(function, narrow),
        Some((Op::Load, &[address])) if !function.is_variable(address) => (address, true),
        _ => (value, false),
    }
}

fn is_used(statement: Statement, result: Value, exit: usize) -> bool {
    let function = statement.function;
    let (block, insns) = after(statement, exit);
    let mut carriers = vec![result];
    for (index, &insn) in insns.iter().enumerate() {
        let data = &function[insn];
        if !data.arguments().iter().any(|argument| carriers.contains(argument)) {
            continue;
        }
        match (data.op, function.kind(data.argument(0))) {
            (Op::Pure(_), _) => carriers.push(data.result()),
            (Op::Store, ValueKind::Frame(slot, _)) => return is_read(function, slot, block, &insns[index + 1..]),
            _ => return true,
        }
    }
    let mut others = function.layout.iter().flat_map(|&block| &function[block].insns);
    statement.asm.labels.is_empty()
        && others.any(|&insn| {
            function[insn].block != block
                && function[insn].arguments().iter().any(|argument| carriers.contains(argument))
        })
}

/// Whether some path from these insns, which end `block`, uses the slot before storing to all of it.
fn is_read(function: &Function, slot: Slot, block: Block, insns: &[Insn]) -> bool {
    let is_slot = |&value: &Value| matches!(function.kind(value), ValueKind::Frame(other, _) if other == slot);
    let mut seen = FxHashSet::default();
    let mut pending = vec![(block, insns)];
    while let Some((block, insns)) = pending.pop() {
        let mut uses = insns.iter().map(|&insn| &function[insn]).filter(|data| data.arguments().iter().any(is_slot));
        match uses.next() {
            Some(store) if store.op == Op::Store && is_slot(&store.argument(0)) => {}
            Some(_) => return true,
            None => pending.extend(
                function.successors(block).filter(|&next| seen.insert(next)).map(|next| (next, &*function[next].insns)),
            ),
        }
    }
    false
}
