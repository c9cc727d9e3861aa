//! Binds an asm to one of its alternatives.
//!
//! An alternative is a column: the constraints at one position of every operand's list. Among the columns that every
//! operand fits, the one that loads the fewest constants into registers wins.

use rcc_machine::{AsmConstraint, Column, Constraint, ConstraintType, Id, Leaf, Leaves, RegisterSet, TargetMachine};
use rcc_rtl::{AsmData, AsmOperandKind, Function, Insn, Op};

use super::{Statement, explain, registers, substitute};
use crate::Context;

/// How an operand fits a column.
#[derive(Clone, Copy)]
enum Fit {
    /// A constant or memory.
    AsItIs,
    Registers(RegisterSet),
    /// In the register of this operand.
    Tied(usize),
}

/// Fills in each operand's registers, tie and early clobber, or reports why it cannot. An input that is left with no
/// registers and no tie stays a constant.
pub fn check_asm_operands(function: &mut Function, insn: Insn, context: &Context) {
    let Op::Asm(id) = function[insn].op else { return };
    // Copies of an insn share their data, and may have different constants.
    let mut asm = function[id].clone();
    let outcome = bind(function, insn, &mut asm, context)
        .and_then(|()| registers::settle_pins(function, insn, &mut asm, context))
        .and_then(|()| substitute::check_template(Statement { function, insn, asm: &asm }, context));
    match outcome {
        Ok(()) => function[insn].op = Op::Asm(function.asms.push(asm)),
        Err(diagnostic) => context.diagnostics.report(diagnostic),
    }
}

fn bind(function: &mut Function, insn: Insn, asm: &mut AsmData, context: &Context) -> explain::Verdict {
    let machine = context.machine;
    let constraints: Vec<AsmConstraint> =
        asm.written_operands().iter().map(|operand| operand.constraint.clone()).collect();
    for operand in asm.written_operands() {
        if let Some(letter) = operand.constraint.unknown {
            return Err(explain::impossible(operand, &explain::unknown_constraint(machine, letter)));
        }
    }

    let mut choice = choose(Statement { function, insn, asm }, &constraints, machine);
    if choice.is_err() && commute(function, insn, asm, &constraints) {
        choice = choose(Statement { function, insn, asm }, &constraints, machine).or(choice);
        if choice.is_err() {
            commute(function, insn, asm, &constraints);
        }
    }
    let (column, fits) = choice.map_err(|(column, operand)| {
        let reason =
            explain::misfit(Statement { function, insn, asm }, operand, &constraints[operand].columns[column], context);
        explain::impossible(&asm.operands[operand], &reason)
    })?;
    for (index, &fit) in fits.iter().enumerate() {
        apply(asm, index, fit, &constraints[index].columns[column], machine);
    }
    Ok(())
}

/// The best column with each operand's fit; or else the column that came nearest, and its first misfit.
fn choose(
    statement: Statement,
    constraints: &[AsmConstraint],
    machine: &TargetMachine,
) -> Result<(usize, Vec<Fit>), (usize, usize)> {
    let columns = constraints.iter().map(|constraint| constraint.columns.len()).min().unwrap_or(1);
    let attempts = (0..columns).map(|column| {
        let operands = constraints.iter().enumerate();
        let fits = operands.map(|(operand, constraint)| fit(statement, operand, &constraint.columns[column], machine));
        (column, fits.collect::<Vec<_>>())
    });
    let best = attempts.min_by_key(|(_, fits)| {
        let misfits = fits.iter().filter(|fit| fit.is_none()).count();
        (misfits, fits.iter().filter(|fit| !matches!(fit, Some(Fit::AsItIs))).count())
    });
    let (column, fits) = best.unwrap_or_default();
    match fits.iter().position(Option::is_none) {
        Some(operand) => Err((column, operand)),
        None => Ok((column, fits.into_iter().flatten().collect())),
    }
}

fn fit(statement: Statement, index: usize, column: &Column, machine: &TargetMachine) -> Option<Fit> {
    let operand = &statement.asm.operands[index];
    let is_memory = |index: usize| matches!(statement.asm.operands[index].kind, AsmOperandKind::Memory { .. });
    if is_memory(index) {
        let passes = |member| {
            operand.access.is_none_or(|(mode, alignment)| {
                machine.satisfies(member, &Leaves, Leaf::AlignedMemory(mode, alignment))
            })
        };
        let takes = |&member: &Id<Constraint>| {
            machine[member].allows_memory() && (machine[member].kind != ConstraintType::Memory || passes(member))
        };
        let is_allowed = column.members.iter().any(takes) || column.tie.is_some_and(is_memory);
        return is_allowed.then_some(Fit::AsItIs);
    }
    let leaf = statement.leaf(index);
    let registers = registers::able_to_hold(statement, index, column.registers(machine), machine);
    let is_pinned = operand.pinned.is_some_and(|register| registers.contains(register));
    let takes = |&member: &Id<Constraint>| {
        machine.machine[member].allows_constant() && machine.satisfies(member, &Leaves, leaf)
    };
    if !matches!(leaf, Leaf::Value(_)) && !is_pinned && column.members.iter().any(takes) {
        return Some(Fit::AsItIs);
    }
    if is_pinned || !(registers - statement.asm.clobbers).is_empty() {
        return Some(Fit::Registers(registers));
    }
    column.tie.filter(|&output| !is_memory(output)).map(Fit::Tied)
}

/// Exchanges the values of the two inputs that `%` marks. Returns whether there are two such.
fn commute(function: &mut Function, insn: Insn, asm: &AsmData, constraints: &[AsmConstraint]) -> bool {
    let Some(first) = constraints.iter().position(|constraint| constraint.commutes) else { return false };
    let argument = |index: usize| match asm.operands.get(index)?.kind {
        AsmOperandKind::Input { argument, .. } if asm.high_word(index).is_none() => Some(usize::from(argument)),
        _ => None,
    };
    let (Some(left), Some(right)) = (argument(first), argument(first + 1)) else { return false };
    function[insn].arguments_mut().swap(left, right);
    true
}

fn apply(asm: &mut AsmData, index: usize, fit: Fit, column: &Column, machine: &TargetMachine) {
    let wants_pair = column.members.iter().all(|&member| machine.machine[member].is_pair);
    let high = asm.high_word(index);
    for (is_high, word) in [(false, Some(index)), (true, high)] {
        let Some(word) = word else { continue };
        let (registers, tie) = match fit {
            Fit::AsItIs => (RegisterSet::EMPTY, None),
            Fit::Registers(registers) if wants_pair && !is_high => (registers::even(registers), None),
            Fit::Registers(registers) => (registers, None),
            Fit::Tied(output) => {
                let output = &asm.operands[if is_high { asm.high_word(output).unwrap_or(output) } else { output }];
                let AsmOperandKind::Output { result, .. } = output.kind else { continue };
                (output.registers, Some(result))
            }
        };
        let operand = &mut asm.operands[word];
        operand.registers = registers;
        operand.early_clobber = column.early_clobber;
        operand.may_displace = column.any(machine, |member| member.allows_memory() && member.allows_displacement);
        // A register variable that the constraint does not allow is copied to one that it does.
        operand.pinned = operand.pinned.filter(|&register| registers.contains(register));
        if let AsmOperandKind::Input { tied_result, .. } = &mut operand.kind {
            *tied_result = tie;
        }
    }
}
