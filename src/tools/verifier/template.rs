//! Fills an insn's template with a sample's operands.

use rcc_machine::{
    ArgumentKind, Decoded, FieldKind, InsnCode, Leaf, OPERAND_LIMIT, OpcodeId, Recipe, Register, Role, TargetMachine,
    TemplateLine,
};

use super::Verdict;
use super::sample::Sample;

/// Every line is taken to be this long.
pub const LINE_BYTES: u8 = 4;

/// Where a branch to the insn's label goes, counted from the template's start.
pub const BRANCH_TARGET: i64 = 0x400;

pub struct Line {
    pub decoded: Decoded,
    /// For each field that an immediate operand fills, the operand's number.
    pub immediates: [Option<usize>; OPERAND_LIMIT],
    /// It is the macro that loads any constant, which has no semantics but that.
    pub loads_constant: bool,
}

pub fn instantiate(
    machine: &TargetMachine,
    sample: &Sample,
    insn: InsnCode,
    displacement: i64,
) -> Result<Vec<Line>, Verdict> {
    let template = &machine[machine[insn].template];
    if machine[insn].flags.must_split {
        return Err("it is split before it is printed".into());
    }
    let slots = machine.arguments(insn);
    let number_in = |slot: usize| match sample.leaves[usize::from(slots[slot].operand)] {
        _ if matches!(slots[slot].kind, ArgumentKind::Displacement { .. }) => Some(displacement),
        Leaf::Integer(value) | Leaf::Float(_, value) => Some(value),
        _ => None,
    };
    let address_of = |label: u8| {
        let before = template.iter().take_while(|&&line| line != TemplateLine::Label(label));
        before.filter(|line| !matches!(line, TemplateLine::Label(_))).count() as i64 * i64::from(LINE_BYTES)
    };
    let mut lines = Vec::new();
    for line in template {
        let TemplateLine::Instruction { opcodes, operands: recipes } = *line else { continue };
        let here = lines.len() as i64 * i64::from(LINE_BYTES);
        let (mut operands, mut immediates) = ([0; OPERAND_LIMIT], [None; OPERAND_LIMIT]);
        for (index, &recipe) in machine[recipes].iter().enumerate() {
            operands[index] = match recipe {
                Recipe::Result(result) => sample.results[usize::from(result)].0.into(),
                Recipe::Argument(slot) | Recipe::ArgumentOrZero(slot) => match sample.arguments[usize::from(slot)] {
                    Some(register) => register.0.into(),
                    None if recipe == Recipe::ArgumentOrZero(slot) => Register::ZERO.0.into(),
                    None => {
                        immediates[index] = Some(slots[usize::from(slot)].operand.into());
                        number_in(slot.into()).ok_or("it forms an address that only the linker knows")?
                    }
                },
                Recipe::Computed(expression) => machine.compute(insn, expression, number_in),
                Recipe::Register(register) => register.0.into(),
                Recipe::Integer(integer) => integer,
                Recipe::LocalLabel(label) => address_of(label) - here,
                Recipe::BranchTarget => BRANCH_TARGET - here,
                Recipe::Relocated { .. } | Recipe::RelocatedLabel { .. } => {
                    return Err("it forms an address that only the linker knows".into());
                }
            };
        }
        let mut candidates = machine[opcodes].iter().copied();
        let Some(opcode) = candidates.find(|&opcode| takes(machine, opcode, &operands)) else {
            let text = Decoded { opcode: machine[opcodes][0], operands }.text(machine);
            return Err(Verdict::Wrong(format!("this target cannot encode `{text}`")));
        };
        let loads_constant = machine
            .opcode_with_role(Role::LoadConstant)
            .is_some_and(|role| machine[role].mnemonic == machine[opcode].mnemonic);
        lines.push(Line { decoded: Decoded { opcode, operands }, immediates, loads_constant });
    }
    Ok(lines)
}

fn takes(machine: &TargetMachine, opcode: OpcodeId, operands: &[i64]) -> bool {
    machine.holds(machine[opcode].guard)
        && machine.opcode_fields(opcode).zip(operands).all(|(field, &value)| match field.kind {
            FieldKind::Register => {
                u8::try_from(value).is_ok_and(|number| machine.field_registers(field).contains(Register(number)))
            }
            FieldKind::Integer => field.store(value, machine.target.isa.xlen).is_some(),
            _ => true,
        })
}
