//! Says why an operand does not fit its constraint.

use rcc_base::Diagnostic;
use rcc_machine::{Code, Column, Constraint, Id, Leaf, Machine};
use rcc_rtl::{AsmOperand, AsmOperandKind};

use super::{Statement, registers};
use crate::Context;

pub type Verdict = Result<(), Diagnostic>;

pub fn impossible(operand: &AsmOperand, reason: &str) -> Diagnostic {
    Diagnostic::error(operand.location, format!("impossible constraint in 'asm': {reason}"))
}

pub fn unknown_constraint(machine: &Machine, letter: char) -> String {
    let names = || machine.names::<Constraint>();
    let longer = names().find(|name| name.starts_with(letter));
    match longer.or_else(|| names().find(|name| name.eq_ignore_ascii_case(&letter.to_string()))) {
        Some(name) => format!("'{letter}' is not a constraint; did you mean '{name}'?"),
        None => format!("'{letter}' is not a constraint"),
    }
}

/// The reason that each of the column's constraints has to refuse the operand.
pub fn misfit(statement: Statement, operand: usize, column: &Column, context: &Context) -> String {
    let reasons: Vec<String> =
        column.members.iter().map(|&member| refusal(statement, operand, member, context)).collect();
    match column.tie {
        _ if !reasons.is_empty() => reasons.join("; "),
        Some(output) => format!("it cannot share the place of operand {output}"),
        None => "the constraint is empty".into(),
    }
}

fn refusal(statement: Statement, operand: usize, id: Id<Constraint>, context: &Context) -> String {
    let machine = context.machine;
    let constraint = &machine.machine[id];
    let name = &machine.machine[constraint.name];
    let kind = statement.asm.operands[operand].kind;
    if constraint.allows_register() {
        let class = machine.machine[machine.reg_class_for_constraint(id)].registers & machine.present_registers();
        let is_memory = matches!(kind, AsmOperandKind::Memory { .. });
        return match () {
            _ if class.is_empty() => format!("'{name}' {}", lack(constraint, context)),
            _ if is_memory || registers::able_to_hold(statement, operand, class, machine).is_empty() => {
                format!("the operand is too wide for the registers of '{name}'")
            }
            _ => format!("every register of '{name}' is in the clobber list"),
        };
    }
    let wanted = match constraint.range {
        Some((low, high)) if low == high => format!("only {low}"),
        Some((low, high)) => format!("{low} to {high}"),
        None if constraint.allows_memory() => "memory".into(),
        None => description(&machine.machine[constraint.documentation], constraint),
    };
    let found = match (kind, statement.leaf(operand)) {
        (AsmOperandKind::Output { .. }, _) => "the operand is an output".into(),
        (AsmOperandKind::Memory { .. }, _) => "the operand is in memory".into(),
        (_, Leaf::Integer(value)) => format!("the value is {value}"),
        (_, Leaf::Symbol) => "the value is an address".into(),
        (_, Leaf::Float(..)) => "the value is a floating-point constant".into(),
        _ if context.options.is_optimizing() => "the value is not a constant".into(),
        _ => "the value is not a constant without optimization".to_owned(),
    };
    format!("'{name}' takes {wanted}, and {found}")
}

/// The opening phrase of a constraint's documentation, as part of a sentence.
fn description(documentation: &str, constraint: &Constraint) -> String {
    let mut phrase = documentation.split([',', '.', ':']).next().unwrap_or("").chars();
    match phrase.next() {
        Some(first) => first.to_lowercase().chain(phrase).collect(),
        None if constraint.codes.only() == Some(Code::ConstInt) => "certain integers".into(),
        None => "certain constants".into(),
    }
}

/// Why a register constraint has no registers on this target.
fn lack(constraint: &Constraint, context: &Context) -> String {
    let lack = context.machine.lack(constraint.class);
    let arch = context.options.arch.clone().unwrap_or_else(|| context.target.isa.arch_string());
    match (lack.extension, lack.xlen) {
        (Some(extension), _) => {
            let (first, rest) = extension.split_at(1);
            format!("needs the {}{rest} extension, which -march={arch} lacks", first.to_uppercase())
        }
        (None, Some(xlen)) => format!("needs RV{xlen}, which -march={arch} is not"),
        (None, None) => format!("has no registers under -march={arch}"),
    }
}
