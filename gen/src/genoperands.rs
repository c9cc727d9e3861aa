//! Reads the constraint strings of an insn's operands.
//!
//! An alternative that lets an operand be more than one kind of thing, as `rI` does, has a [`Placement`] for each kind,
//! and becomes an insn for each.

use nom::Offset;
use rcc_base::Diagnostic;
use rcc_machine::{Code, Constraint, Id, OperandRole};

use crate::Generator;
use crate::pattern::Operand;
use crate::syntax::{Result, unknown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A label, an operator, or a scratch that this alternative does without.
    Nowhere,
    Register,
    RegisterOrZero,
    /// With that operand.
    Tied(usize),
    Immediate,
    Memory,
}

/// One way for an operand to be, in one alternative.
#[derive(Clone)]
pub struct Placement {
    pub place: Place,
    pub constraints: Vec<Id<Constraint>>,
    pub is_early_clobber: bool,
    /// From `?` and `!`.
    pub disparagement: u16,
}

/// How many alternatives the operands have, if they agree and are marked as their roles require.
pub fn count_alternatives(operands: &[Operand]) -> Result<usize> {
    let mut first: Option<(usize, usize)> = None;
    for (number, operand) in operands.iter().enumerate().filter(|(_, operand)| !operand.constraint_text().is_empty()) {
        let text = operand.constraint_text();
        let error = |message: String| {
            Diagnostic::error(operand.constraint.as_ref().map_or(operand.location, |node| node.location), message)
        };
        let complaint = match (operand.role, text.as_bytes()[0]) {
            (OperandRole::InputOutput, b'+') | (OperandRole::Output | OperandRole::Scratch, b'=') => None,
            (OperandRole::Output, b'+') if operand.codes.only() == Some(Code::Mem) => None,
            (OperandRole::InputOutput, _) => Some("is read and written, so its constraint must begin with '+'"),
            (OperandRole::Output, b'+') => Some("is marked '+', but no match_dup reads it"),
            (OperandRole::Output | OperandRole::Scratch, _) => {
                Some("is written, so its constraint must begin with '='")
            }
            (_, b'=' | b'+') => Some("is marked as an output, but the pattern does not set it"),
            _ => None,
        };
        if let Some(complaint) = complaint {
            return Err(error(format!("operand {number} {complaint}")));
        }
        let count = text.split(',').count();
        let (other, expected) = *first.get_or_insert((number, count));
        if count != expected {
            let plural = if count == 1 { "" } else { "s" };
            return Err(error(format!(
                "operand {number} has {count} alternative{plural}, but operand {other} has {expected}"
            )));
        }
    }
    Ok(first.map_or(1, |(_, count)| count))
}

/// The ways for operand `number` to be. `prints_zero` says that the template gives it only to `%z`.
pub fn placements(
    generator: &mut Generator<'_>,
    operands: &[Operand],
    number: usize,
    alternative: usize,
    prints_zero: bool,
) -> Result<Vec<Placement>> {
    let operand = &operands[number];
    let mut all =
        Placement { place: Place::Nowhere, constraints: Vec::new(), is_early_clobber: false, disparagement: 0 };
    if matches!(operand.role, OperandRole::Label | OperandRole::Operator) {
        return Ok(vec![all]);
    }
    let tie = read_constraints(generator, operands, number, alternative, &mut all)?;
    if all.constraints.is_empty() && tie.is_none() {
        let name = match operand.codes.only() {
            Some(Code::Mem) => "m",
            _ if operand.is_constant() => "i",
            _ if operand.mode.is_float() => "f",
            _ => "r",
        };
        all.constraints.push(generator.named("constraint", name, operand.location)?);
    }
    let machine = &*generator.machine;
    let only = |place, test: &dyn Fn(&Constraint) -> bool| {
        let constraints: Vec<_> = all.constraints.iter().copied().filter(|&id| test(&machine[id])).collect();
        (!constraints.is_empty()).then(|| Placement { place, constraints, ..all.clone() })
    };
    if operand.role == OperandRole::Scratch
        && all.constraints.iter().all(|&id| machine[id].test == rcc_machine::Expression::TRUE)
    {
        return Ok(vec![all]);
    }
    let is_zero = |constraint: &Constraint| constraint.range == Some((0, 0));
    let register = if operand.role != OperandRole::InputOutput {
        only(Place::Register, &Constraint::allows_register)
    } else {
        None
    };
    let immediate = if !operand.is_written() { only(Place::Immediate, &Constraint::allows_constant) } else { None };
    let memory = if operand.codes.contains(Code::Mem) { only(Place::Memory, &Constraint::allows_memory) } else { None };
    let tied = tie.map(|output| Placement { place: Place::Tied(output), constraints: Vec::new(), ..all.clone() });
    let placements: Vec<_> = match (register, immediate) {
        (Some(register), Some(zero)) if prints_zero && zero.constraints.iter().all(|&id| is_zero(&machine[id])) => {
            [tied, Some(Placement { place: Place::RegisterOrZero, ..register }), None, memory]
        }
        (register, immediate) => [tied, if operand.is_constant() { None } else { register }, immediate, memory],
    }
    .into_iter()
    .flatten()
    .collect();
    if placements.is_empty() {
        return Err(Diagnostic::error(
            operand.location,
            format!("nothing that operand {number}'s predicate accepts fits its constraint"),
        ));
    }
    Ok(placements)
}

/// Fills in `placement` from one alternative's text, and returns any tie.
fn read_constraints(
    generator: &Generator<'_>,
    operands: &[Operand],
    number: usize,
    alternative: usize,
    placement: &mut Placement,
) -> Result<Option<usize>> {
    let Some(node) = &operands[number].constraint else { return Ok(None) };
    let (machine, whole) = (&*generator.machine, node.string()?);
    let mut rest = whole.split(',').nth(alternative).unwrap_or_default();
    let mut tie = None;
    while let Some(first) = rest.chars().next() {
        let location = node.location_in_string(whole.offset(rest));
        let mut length = first.len_utf8();
        match first {
            '#' => break,
            '&' => placement.is_early_clobber = true,
            '?' | '^' => placement.disparagement = placement.disparagement.saturating_add(1),
            '!' | '$' => placement.disparagement = placement.disparagement.saturating_add(100),
            '=' | '+' | '%' | '*' => {}
            _ if first.is_whitespace() => {}
            '0'..='9' => {
                length = rest.bytes().take_while(u8::is_ascii_digit).count();
                let is_output = |&output: &usize| {
                    operands
                        .get(output)
                        .is_some_and(|operand| matches!(operand.role, OperandRole::Output | OperandRole::Scratch))
                };
                tie = rest[..length].parse().ok().filter(is_output);
                if tie.is_none() || operands[number].is_written() {
                    return Err(Diagnostic::error(
                        location,
                        format!("operand {number} is tied to operand {}, which is not an output", &rest[..length]),
                    ));
                }
            }
            _ => {
                let constraint = machine
                    .lookup_constraint(rest)
                    .ok_or_else(|| unknown(location, "constraint", rest.trim_end(), machine.names::<Constraint>()))?;
                placement.constraints.push(constraint);
                length = machine[constraint].name.len();
            }
        }
        rest = &rest[length..];
    }
    Ok(tie)
}
