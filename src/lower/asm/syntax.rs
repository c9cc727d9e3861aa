//! The faults of an asm statement that no optimization could mend, and the names of registers.

use rcc_base::{Location, Name, Warning};
use rcc_front::{Asm, AsmOperand, ExpressionId, ExpressionKind, Object, Storage, TranslationUnit};
use rcc_machine::{AsmConstraint, Machine, Mode, Register, RegisterSet};

use crate::Input;

/// As in GCC, where a `+` operand counts twice and labels count too.
const OPERAND_LIMIT: usize = 30;

fn register_named(machine: &Machine, name: Name) -> Option<Register> {
    let name = name.as_str().trim_start_matches(['%', '#']);
    match name.parse::<u8>() {
        Ok(number) => (usize::from(number) < machine.registers.len()).then_some(Register(number)),
        Err(_) => machine.lookup_register(name),
    }
}

/// The register that a register variable names, after checking that it suits the variable.
pub fn variable_register(
    Input { unit, machine, diagnostics, .. }: Input,
    object: &Object,
    name: Name,
) -> Option<Register> {
    let Some(register) = register_named(machine, name) else {
        diagnostics.error(object.location, format!("invalid register name '{name}' for '{}'", object.name));
        return None;
    };
    let is_global = object.storage == Storage::Register || machine.fixed_registers().contains(register);
    let next = Register(register.0.saturating_add(1));
    let may_pair = !is_global && next.is_integer() && machine.allocatable_registers().contains(next);
    let capacity = u64::from(machine.register_mode(register).bytes()) << u32::from(may_pair);
    let complaint = if !machine.present_registers().contains(register) {
        format!("the register '{name}' specified for '{}' does not exist on this target", object.name)
    } else if unit.types.size(object.ty) > capacity || is_global && unit.types.mode(object.ty) == Mode::BLK {
        format!("register specified for '{}' isn't suitable for data type", object.name)
    } else {
        return Some(register);
    };
    diagnostics.error(object.location, complaint);
    None
}

/// The clobbered registers, and whether memory is among them.
pub fn clobbers(Input { machine, diagnostics, .. }: Input, asm: &Asm) -> (RegisterSet, bool) {
    let (mut registers, mut has_memory) = (RegisterSet::EMPTY, false);
    for &(name, location) in &asm.clobbers {
        match (name.as_str(), register_named(machine, name)) {
            ("memory", _) => has_memory = true,
            (_, Some(Register::STACK_POINTER)) => {
                let message = format!("listing the stack pointer register '{name}' in a clobber list is deprecated");
                diagnostics.warning(Warning::Unnamed, location, message);
            }
            (_, Some(register)) => registers.insert(register),
            ("fcsr", None) => registers |= machine.registers_named(&["fflags", "frm"]),
            ("cc", None) => {}
            _ => diagnostics.error(location, format!("unknown register name '{name}' in 'asm'")),
        }
    }
    // A template may enable an extension for itself, and change registers that the compiler knows nothing of.
    (registers & machine.present_registers(), has_memory)
}

/// A statement that gives a variable its initial value twice, as `"+r"(x) : "0"(x)` does, with the `+` made a `=`.
pub fn without_repeated_input(unit: &TranslationUnit, asm: &Asm) -> Option<Asm> {
    let variable = |expression: ExpressionId| {
        let place = if let ExpressionKind::Load(place) = unit[expression].kind { place } else { expression };
        if let ExpressionKind::Object(object) = unit[place].kind { Some(object) } else { None }
    };
    let is_repeated = |index: usize| {
        let output = &asm.outputs[index];
        let repeats = |input: &AsmOperand| {
            input.constraint.columns.iter().all(|column| column.tie == Some(index))
                && variable(input.expression).is_some_and(|read| variable(output.expression) == Some(read))
        };
        output.constraint.is_updated && asm.inputs.iter().any(repeats)
    };
    // A `+` counts in the numbers of labels.
    if !asm.labels.is_empty() || !(0..asm.outputs.len()).any(is_repeated) {
        return None;
    }
    let mut plain = asm.clone();
    for (_, output) in plain.outputs.iter_mut().enumerate().filter(|&(index, _)| is_repeated(index)) {
        output.constraint.is_updated = false;
        output.spelling = Name::new(&output.spelling.as_str().replace('+', "="));
    }
    Some(plain)
}

/// Whether the constraints make sense together. Reports an error if not.
pub fn check_constraints(input: Input, asm: &Asm, location: Location) -> bool {
    let operands: Vec<&AsmOperand> = asm.outputs.iter().chain(&asm.inputs).collect();
    let constraints: Vec<&AsmConstraint> = operands.iter().map(|operand| &operand.constraint).collect();
    let updated = constraints.iter().filter(|constraint| constraint.is_updated).count();
    if constraints.len() + updated + asm.labels.len() > OPERAND_LIMIT {
        input.diagnostics.error(location, format!("more than {OPERAND_LIMIT} operands in 'asm'"));
        return false;
    }
    operands.iter().enumerate().all(|(index, operand)| {
        let outcome = check(&operand.constraint, &constraints[..index], asm);
        outcome.map_err(|message| input.diagnostics.error(operand.location, message)).is_ok()
    })
}

/// Checks the constraint that follows `earlier`.
fn check(constraint: &AsmConstraint, earlier: &[&AsmConstraint], asm: &Asm) -> Result<(), &'static str> {
    let is_output = earlier.len() < asm.outputs.len();
    let is_last = earlier.len() + 1 == asm.outputs.len() + asm.inputs.len();
    let ties = || constraint.columns.iter().enumerate().filter_map(|(index, column)| Some((index, column.tie?)));
    let is_taken = |(column, output): (usize, usize)| {
        earlier[output].is_updated || earlier.iter().any(|other| other.columns[column].tie == Some(output))
    };
    Err(match () {
        _ if is_output && !constraint.is_written => "output operand constraint lacks '='",
        _ if is_output && ties().next().is_some() => "matching constraint not valid in output operand",
        _ if !is_output && constraint.is_updated => "input operand constraint contains '+'",
        _ if !is_output && constraint.is_written => "input operand constraint contains '='",
        _ if !is_output && constraint.columns.iter().any(|column| column.early_clobber) => {
            "input operand constraint contains '&'"
        }
        _ if constraint.commutes && is_last => "'%' constraint used with last operand",
        _ if earlier.first().is_some_and(|first| first.columns.len() != constraint.columns.len()) => {
            "operand constraints for 'asm' differ in number of alternatives"
        }
        _ if ties().any(|(_, output)| output >= asm.outputs.len()) => {
            "matching constraint references invalid operand number"
        }
        _ if ties().any(is_taken) => "matching constraint names an output that already has an initial value",
        _ => return Ok(()),
    })
}
