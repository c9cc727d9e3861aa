//! Operand modifiers, and the text of an asm whose operands are known.

use std::io::Write;

use rcc_asm::Substitution;
use rcc_base::Diagnostic;
use rcc_machine::{Leaf, Register};
use rcc_rtl::{AsmData, AsmOperandKind, Function, Insn, TemplateError, TemplatePart, Value, ValueKind};

use super::Statement;
use super::explain::Verdict;
use crate::Context;

/// Checks that every reference in the template will have a spelling, whichever registers are chosen.
pub(super) fn check_template(statement: Statement, context: &Context) -> Verdict {
    let checked = statement.asm.template_parts().and_then(|parts| {
        parts.into_iter().try_for_each(|(part, range)| match part {
            TemplatePart::Operand { index, modifier: Some(modifier) } => check_modifier(statement, index, modifier)
                .map_err(|message| TemplateError { offset: range.start, message }),
            _ => Ok(()),
        })
    });
    checked.map_err(|TemplateError { offset, message }| {
        let location = context.diagnostics.sources().location_in_string(statement.asm.template_location, offset);
        Diagnostic::error(location, message)
    })
}

fn check_modifier(statement: Statement, index: usize, modifier: char) -> Result<(), String> {
    let operand = &statement.asm.operands[index];
    let is_memory = matches!(operand.kind, AsmOperandKind::Memory { .. });
    let is_register = !operand.registers.is_empty();
    let wanted = match modifier {
        'c' if is_register || is_memory => "a constant",
        'n' if is_register || is_memory || !matches!(statement.leaf(index), Leaf::Integer(_)) => "an integer constant",
        'N' if !is_register => "a register",
        'l' if is_register || is_memory || statement.leaf(index) != Leaf::Symbol => "a label",
        'a' | 'c' | 'i' | 'l' | 'n' | 'N' | 'z' => return Ok(()),
        _ => return Err(format!("invalid 'asm': '%{modifier}' is not an operand modifier on RISC-V")),
    };
    Err(format!("invalid 'asm': '%{modifier}' takes {wanted}, and operand {index} is not one"))
}

/// Appends the text of an asm insn after allocation, and returns where that differs from the template. `unique` is for
/// `%=`, and `write_label` writes the name of the block that an edge of the insn's block goes to.
pub fn substitute(
    function: &Function,
    insn: Insn,
    asm: &AsmData,
    context: &Context,
    unique: u32,
    mut write_label: impl FnMut(usize, &mut Vec<u8>),
    text: &mut Vec<u8>,
) -> Vec<Substitution> {
    let mut writer = Writer { statement: Statement { function, insn, asm }, context, text };
    let mut substitutions = Vec::new();
    for (part, template) in asm.template_parts().expect("vregs has checked the template") {
        let start = writer.text.len();
        let (mut name, mut constraint) = (String::new(), String::new());
        match part {
            TemplatePart::Text(bytes) => {
                writer.text.extend_from_slice(bytes);
                if bytes.len() == template.len() {
                    continue;
                }
            }
            TemplatePart::UniqueNumber => writer.put(unique),
            TemplatePart::Label(label) => write_label(label + 1, writer.text),
            TemplatePart::Operand { index, modifier } => {
                writer.operand(index, modifier);
                let operand = &asm.operands[index];
                name = if operand.name.is_empty() { format!("%{index}") } else { format!("%[{}]", operand.name) };
                constraint = operand.spelling.to_string();
            }
        }
        substitutions.push(Substitution { text: start..writer.text.len(), template, name, constraint });
    }
    substitutions
}

struct Writer<'a> {
    statement: Statement<'a>,
    context: &'a Context<'a>,
    text: &'a mut Vec<u8>,
}

impl Writer<'_> {
    fn put(&mut self, item: impl std::fmt::Display) {
        write!(self.text, "{item}").expect("a vector takes any bytes");
    }

    fn operand(&mut self, index: usize, modifier: Option<char>) {
        let Statement { function, insn, asm } = self.statement;
        let value = self.statement.value(index);
        let machine = self.context.machine;
        match (modifier, function.kind(value), self.statement.integer(index)) {
            (Some('i'), ValueKind::Register(_), _) => {}
            (Some('i'), ..) => self.put('i'),
            _ if matches!(asm.operands[index].kind, AsmOperandKind::Memory { .. }) => {
                let AsmOperandKind::Memory { argument, .. } = asm.operands[index].kind else { return };
                self.address(value, function[insn].argument(usize::from(argument) + 1));
            }
            (Some('N'), ValueKind::Register(register), _) => self.put(machine.register_number(register)),
            (Some('a'), ValueKind::Register(register), _) => {
                self.put(format_args!("0({})", machine.register_name(register)))
            }
            (Some('z'), ..)
                if self.statement.integer(index).map_or(function.bits(value) == Some(0), |integer| integer == 0) =>
            {
                self.put(machine.register_name(Register::ZERO));
            }
            (Some('n'), _, Some(integer)) => self.put(integer.wrapping_neg()),
            (_, _, Some(integer)) => self.put(integer),
            _ => self.value(value),
        }
    }

    fn address(&mut self, base: Value, displacement: Value) {
        match self.statement.function.kind(displacement) {
            ValueKind::Symbol(symbol, _) => {
                self.put(if self.context.module[symbol].tls.is_some() { "%tprel_lo(" } else { "%lo(" });
                self.value(displacement);
                self.put(')');
            }
            _ => self.value(displacement),
        }
        self.put('(');
        self.value(base);
        self.put(')');
    }

    fn value(&mut self, value: Value) {
        let function = self.statement.function;
        match function.kind(value) {
            ValueKind::Register(register) => self.put(self.context.machine.register_name(register)),
            ValueKind::Integer(integer) => self.put(integer),
            ValueKind::Symbol(symbol, offset) => {
                self.text.extend_from_slice(self.context.module[symbol].name.as_bytes());
                if offset != 0 {
                    self.put(format_args!("{offset:+}"));
                }
            }
            _ => self.put(format_args!("{:#x}", function.bits(value).expect("an operand is a register or a constant"))),
        }
    }
}
