//! `define_builtin`: a builtin for an instruction that is defined elsewhere, under a condition of its own.

use rcc_machine::{DescribedBuiltin, Field, Id, Opcode};

use super::{Subject, builtin, constraint_for};
use crate::Generator;
use crate::syntax::{Form, Result};

/// `(define_builtin "PROTOTYPE" "CONDITION" "MNEMONIC" (header "FILE"))`
pub fn define_builtin(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let (prototype, condition) = (form.take("a prototype")?, form.take("a condition")?.string()?);
    let name = form.take("a mnemonic")?;
    let mnemonic = name.word()?;
    let first = generator.machine.opcodes_named(mnemonic).next();
    let opcode = first.ok_or_else(|| name.unknown("mnemonic", mnemonic, generator.machine.names::<Opcode>()))?;
    let fields: Vec<Field> = generator.machine.opcode_fields(opcode).copied().collect();
    let constraints = fields.iter().map(|field| constraint_for(generator, field)).collect();
    let count = generator.machine.described_builtins.len();
    builtin::define(
        generator,
        &Subject { opcode, mnemonic: mnemonic.into(), condition, fields, constraints },
        prototype,
    )?;
    if let Some(clause) = form.optional() {
        let mut clause = clause.form()?;
        if clause.name != "header" {
            return Err(clause.node.unknown("clause", clause.name, ["header"]));
        }
        let header = generator.text(clause.take("a file name")?.word()?);
        if generator.machine.described_builtins.len() > count {
            generator.machine.row_mut(Id::<DescribedBuiltin>::new(count)).header = header;
        }
        clause.finish()?;
    }
    Ok(())
}
