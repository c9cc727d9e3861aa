//! `define_builtin`: a builtin for an instruction that is defined elsewhere, under a condition of its own.

use rcc_machine::{DescribedBuiltin, Field, Id, Opcode};

use super::{Subject, builtin, constraint_for};
use crate::Generator;
use crate::syntax::{Form, Result};

/// `(define_builtin "PROTOTYPE" "CONDITION" "MNEMONIC" [(header "FILE")] [(fixed FIELD VALUE)] [(choice NUMBER)])`
pub fn define_builtin(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let (prototype, condition) = (form.take("a prototype")?, form.take("a condition")?.string()?);
    let name = form.take("a mnemonic")?;
    let mnemonic = name.word()?;
    let first = generator.machine.opcodes_named(mnemonic).next();
    let opcode = first.ok_or_else(|| name.unknown("mnemonic", mnemonic, generator.machine.names::<Opcode>()))?;
    let mut fields: Vec<Field> = generator.machine.opcode_fields(opcode).copied().collect();
    let constraints = fields.iter().map(|field| constraint_for(generator, field)).collect();
    let (mut header, mut choice) = (rcc_machine::Text::EMPTY, None);
    for node in form.remaining() {
        let mut clause = node.form()?;
        match clause.name {
            "header" => header = generator.text(clause.take("a file name")?.word()?),
            "choice" => choice = Some(clause.take("a number")?.integer()?),
            "fixed" => {
                let (name, value, machine) = (clause.take("a field")?, clause.take("a value")?, &*generator.machine);
                let position =
                    fields.iter().position(|field| name.word().is_ok_and(|it| machine.is_text(field.name, it)));
                let field = &mut fields[position.ok_or_else(|| name.error("the opcode has no such field"))?];
                if field.kind == rcc_machine::FieldKind::Register {
                    let register = crate::genregisters::register_named(machine, value.word()?, value.location)?;
                    field.registers = rcc_machine::RegisterSet::only(register);
                } else {
                    field.default = Some(value.integer()?);
                }
            }
            other => return Err(node.unknown("clause", other, ["header", "fixed", "choice"])),
        }
        clause.finish()?;
    }
    let count = generator.machine.described_builtins.len();
    let subject = Subject { opcode, mnemonic: mnemonic.into(), condition, fields, constraints };
    builtin::define(generator, &subject, prototype, choice)?;
    if generator.machine.described_builtins.len() > count {
        generator.machine.row_mut(Id::<DescribedBuiltin>::new(count)).header = header;
    }
    Ok(())
}
