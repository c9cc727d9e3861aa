//! Operands that must be in particular registers: register variables, and double words.

use rcc_base::Diagnostic;
use rcc_machine::{Register, RegisterSet, TargetMachine};
use rcc_rtl::{AsmData, AsmOperand, AsmOperandKind, Function, Insn};

use super::Statement;
use super::explain::{Verdict, impossible};
use crate::Context;

/// Those of `registers` that are wide enough for an operand, and of its own kind if there are any.
pub fn able_to_hold(
    statement: Statement,
    operand: usize,
    registers: RegisterSet,
    machine: &TargetMachine,
) -> RegisterSet {
    if statement.asm.high_word(operand).is_some() {
        return registers & RegisterSet::INTEGER;
    }
    let mode = statement.function.mode(statement.value(operand));
    if mode.is_scalable() {
        return registers & RegisterSet::VECTOR;
    }
    let registers = registers - RegisterSet::VECTOR;
    let able: RegisterSet =
        registers.iter().filter(|&register| machine.register_mode(register).bytes() >= mode.bytes()).collect();
    let own = able & if mode.is_float() { RegisterSet::FLOAT } else { RegisterSet::INTEGER };
    if own.is_empty() { able } else { own }
}

pub fn even(registers: RegisterSet) -> RegisterSet {
    registers.iter().filter(|register| register.0 % 2 == 0).collect()
}

/// Checks that pinned operands can have their registers, and pins each double word to a free pair.
pub fn settle_pins(function: &mut Function, insn: Insn, asm: &mut AsmData, context: &Context) -> Verdict {
    let mut taken = asm.clobbers | context.set_aside();
    for (index, operand) in asm.operands.iter().enumerate() {
        let Some(register) = operand.pinned else { continue };
        let name = context.machine.register_name(register);
        let fail = |message: String| Err(Diagnostic::error(operand.location, message));
        if asm.clobbers.contains(register) {
            return fail(format!("the register variable in '{name}' conflicts with the 'asm' clobber list"));
        }
        taken.insert(register);
        for earlier in asm.operands[..index].iter().filter(|earlier| earlier.pinned == Some(register)) {
            if is_output(earlier) && is_output(operand) {
                return fail(format!("invalid hard register usage between output operands: both are in '{name}'"));
            }
            if earlier.early_clobber && matches!(operand.kind, AsmOperandKind::Input { tied_result: None, .. }) {
                return fail(format!(
                    "invalid hard register usage between earlyclobber operand and input operand: both are in '{name}'"
                ));
            }
            // One register holds one value, however often the statement reads it.
            if let (Some(first), Some(second)) = (argument_read(earlier), argument_read(operand)) {
                let arguments = function[insn].arguments_mut();
                arguments[second] = arguments[first];
            }
        }
    }
    taken.insert(Register::FRAME_POINTER);
    (0..asm.written_operands().len()).try_for_each(|index| pin_pair(asm, index, &mut taken, context.machine))
}

/// The allocator deals in single registers, so a pair is chosen here, from those that it would try first.
fn pin_pair(asm: &mut AsmData, low: usize, taken: &mut RegisterSet, machine: &TargetMachine) -> Verdict {
    let operand = &asm.operands[low];
    let is_tied = matches!(operand.kind, AsmOperandKind::Input { tied_result: Some(_), .. });
    let needs_pair = !is_tied && operand.pinned.is_none() && !operand.registers.is_empty();
    let Some(high) = asm.high_word(low) else { return Ok(()) };
    if !needs_pair {
        return Ok(());
    }
    let free = machine.allocatable_registers() - *taken;
    let (firsts, seconds) = (operand.registers & free, asm.operands[high].registers & free);
    let starts =
        machine.allocation_order().filter(|&first| firsts.contains(first) && seconds.contains(Register(first.0 + 1)));
    // Even pairs leave no gaps between them.
    let first = starts
        .min_by_key(|first| first.0 % 2)
        .ok_or_else(|| impossible(operand, "no pair of registers is left for it"))?;
    for (word, register) in [(low, first), (high, Register(first.0 + 1))] {
        asm.operands[word].pinned = Some(register);
        taken.insert(register);
    }
    Ok(())
}

fn is_output(operand: &AsmOperand) -> bool {
    matches!(operand.kind, AsmOperandKind::Output { .. })
}

fn argument_read(operand: &AsmOperand) -> Option<usize> {
    match operand.kind {
        AsmOperandKind::Output { initial, .. } => initial.map(usize::from),
        AsmOperandKind::Input { argument, .. } => Some(argument.into()),
        AsmOperandKind::Memory { .. } => None,
    }
}
