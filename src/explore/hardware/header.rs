//! A C header of `.insn` wrappers, for a compiler that has never heard of the instructions.

use rcc_machine::{FieldKind, Flow, Notation, OpcodeId, TargetMachine};

use super::register_place;
use crate::format::{FORMAT, mask};

pub const START: &str = "/* Written by rcc-md export.  An immediate must be a constant.  */\n#pragma once\n";

/// A macro whose arguments are the operands that the instruction reads, in the order of its syntax.
pub fn wrapper(machine: &TargetMachine, opcode: OpcodeId, name: &str) -> Result<String, String> {
    let effects = &machine[machine[opcode].effects];
    if machine[opcode].size != 4 || effects.flow != Flow::Next || !effects.writes.is_empty() {
        return Err("it is not of 32 bits, or it jumps, or it writes a register that is no operand".into());
    }
    let (mut parameters, mut word) = (Vec::new(), format!("{:#x}u", machine[opcode].bits));
    let (mut before, mut outputs, mut inputs, mut result) = (String::new(), Vec::new(), Vec::new(), "");
    let mut places = [0, 1, 2].map(|index| (index, format!("x%[at{}]", FORMAT.registers[index].to)));
    for (index, operand) in machine[machine[opcode].operands].iter().enumerate() {
        let (field, parameter) = (&machine[operand.field], format!("operand{index}"));
        if field.kind != FieldKind::Register {
            let stored = match field.notation {
                Notation::Biased(bias) => format!("({parameter}) - ({bias})"),
                Notation::Negated(bias) => format!("-({parameter}) - ({bias})"),
                Notation::Plain | Notation::Wrapped(_) => parameter.clone(),
            };
            for run in &machine[operand.runs] {
                word += &format!(
                    " | ((unsigned)({stored}) >> {} & {:#x}) << {}",
                    run.from,
                    (1_u64 << run.width) - 1,
                    run.to
                );
            }
            parameters.push(parameter);
            continue;
        }
        let place = register_place(machine, operand).ok_or("a register is not where rd, rs1 or rs2 is")?;
        places.iter_mut().filter(|it| it.0 == place).for_each(|it| it.1 = format!("%[{}]", index_name(index)));
        let is_read = effects.reads_operand(index);
        if !effects.writes_operand(index) {
            inputs.push(format!("[{}] \"r\"({parameter})", index_name(index)));
        } else if result.is_empty() {
            result = " rcc_result;";
            before =
                format!("long rcc_result{};", if is_read { format!(" = (long)({parameter})") } else { String::new() });
            outputs.push(format!("[{}] \"{}r\"(rcc_result)", index_name(index), if is_read { "+" } else { "=" }));
        } else {
            return Err("it has several results".into());
        }
        if is_read {
            parameters.push(parameter);
        }
    }
    let pieces = [("major", FORMAT.major), ("minor", FORMAT.minor), ("function", FORMAT.function)];
    let numbers = FORMAT.registers.map(|run| (format!("at{}", run.to), run));
    for (name, run) in pieces.map(|(name, run)| (name.to_owned(), run)).into_iter().chain(numbers) {
        inputs.push(format!("[{name}] \"i\"(({word}) >> {} & {})", run.to, mask(run) >> run.to));
    }
    let touches_memory = effects.loads || effects.stores;
    Ok(format!(
        "\n#define {name}({}) __extension__({{ {before} \\\n    __asm__{}(\".insn r %[major], %[minor], %[function], {}\" \\\n        \
         : {} \\\n        : {}{});{result} }})\n",
        parameters.join(", "),
        if touches_memory || effects.is_volatile { " __volatile__" } else { "" },
        places.map(|place| place.1).join(", "),
        outputs.join(", "),
        inputs.join(", \\\n          "),
        if touches_memory { " : \"memory\"" } else { "" },
    ))
}

/// It must differ from the macro's parameter, which the preprocessor would replace.
fn index_name(index: usize) -> String {
    format!("register{index}")
}
