//! Emits the machine's insns, by code or by the name of their pattern.

use rcc_machine::{ArgumentKind, Id, InsnCode, Leaf, Leaves, Pattern, TargetMachine};
use rcc_rtl::{Builder, Effects, Function, Insn, Op, Operands, Value, ValueKind};
use smallvec::SmallVec;

pub fn machine_op(machine: &TargetMachine, code: InsnCode) -> Op {
    machine_op_with(machine, code, Effects::NONE)
}

/// The operation of an insn that has these effects besides those of its pattern.
pub fn machine_op_with(machine: &TargetMachine, code: InsnCode, extra: Effects) -> Op {
    Op::Machine(code, Effects::of(machine[code].flags) | extra)
}

/// Appends an insn whose operands are already laid out as the tables say.
pub fn insn(
    builder: &mut Builder,
    machine: &TargetMachine,
    code: InsnCode,
    results: &[Value],
    arguments: &[Value],
) -> Insn {
    builder.insn_defining(machine_op(machine, code), results, arguments)
}

/// An operand of a pattern that is emitted by name.
#[derive(Clone, Copy)]
pub enum Operand {
    Output,
    Input(Value),
    /// The memory at an address, with no displacement.
    Memory(Value),
}

/// The pattern called `name`, or `name` and the word mode.
///
/// # Panics
/// If the description lacks it: the compiler's hooks and the built-in description go together.
pub fn standard_pattern(machine: &TargetMachine, name: &str) -> Id<Pattern> {
    let in_word_mode = || format!("{name}{}", machine.target.word_mode().name().to_lowercase());
    let found = machine.enabled_pattern(name).or_else(|| machine.enabled_pattern(&in_word_mode()));
    found.unwrap_or_else(|| panic!("the description has no pattern '{name}' for this target"))
}

/// The first alternative of [`standard_pattern`].
pub fn standard_insn(machine: &TargetMachine, name: &str) -> InsnCode {
    machine[standard_pattern(machine, name)].insns().ids().next().expect("it is an insn")
}

/// Appends the alternative of `pattern` that suits the operands, with new values for its outputs and scratches.
/// Constants are left in the slots that want registers, for the selector to load.
pub fn pattern(builder: &mut Builder, machine: &TargetMachine, pattern: Id<Pattern>, operands: &[Operand]) -> Insn {
    let declared = &machine[machine[pattern].operands];
    let leaf = |(number, declared): (usize, &rcc_machine::PatternOperand)| match operands.get(number) {
        Some(&Operand::Input(value)) => leaf_of(builder, value),
        Some(Operand::Memory(_)) => Leaf::Memory(declared.mode),
        Some(Operand::Output) | None => Leaf::Value(declared.mode),
    };
    let leaves: SmallVec<[Leaf; 8]> = declared.iter().enumerate().map(leaf).collect();
    let code = machine.choose_alternative(pattern, &Leaves, &leaves);
    let code =
        code.unwrap_or_else(|| panic!("no alternative of '{}' fits {leaves:?}", &machine[machine[pattern].name]));
    let mut arguments = Operands::new();
    for slot in machine.arguments(code) {
        arguments.push(match (slot.kind, operands[slot.operand as usize]) {
            (ArgumentKind::Displacement { .. }, _) | (_, Operand::Output) => {
                builder.constant(machine.target.word_mode(), 0)
            }
            (_, Operand::Input(value) | Operand::Memory(value)) => value,
        });
    }
    let modes: SmallVec<[_; 4]> = machine.results(code).iter().map(|result| result.mode).collect();
    builder.insn(machine_op(machine, code), &modes, &arguments)
}

fn leaf_of(function: &Function, value: Value) -> Leaf {
    match function.kind(value) {
        ValueKind::Integer(integer) => Leaf::Integer(integer),
        ValueKind::Symbol(..) => Leaf::Symbol,
        _ => Leaf::Value(function.mode(value)),
    }
}
