//! The patterns that an opcode implies: one that selects it, one behind its builtin, and one that copies a register.
//!
//! Each is built as the `define_insn` that the opcode's author would have written, and generated like any other.

mod build;
mod builtin;
mod immediates;
mod standalone;
mod translate;

use rcc_base::Location;
use rcc_machine::{
    Code, CodeSet, Constraint, ConstraintType, Expression, Field, FieldKind, Id, Machine, Opcode, RegisterClass,
    RegisterSet, Span, TermKind,
};

pub use standalone::define_builtin;

use crate::syntax::{Form, Node, Result};
use crate::{Generator, genopcodes};

/// An opcode that has just been defined.
struct Subject<'n> {
    opcode: Id<Opcode>,
    mnemonic: String,
    condition: &'n str,
    fields: Vec<Field>,
    /// For each register field, a constraint that gives its class.
    constraints: Vec<String>,
}

pub fn define_opcode(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let items = form.rest;
    genopcodes::define_opcode(generator, form)?;
    let opcode = Id::new(generator.machine.opcodes.len() - 1);
    let clause = |name| items.iter().find(|item| item.head() == name);
    let selection = clause("select").or_else(|| clause("semantics").filter(|_| is_copy(generator.machine, opcode)));
    if selection.is_none() && clause("builtin").is_none() {
        return Ok(());
    }
    let fields: Vec<Field> = generator.machine.opcode_fields(opcode).copied().collect();
    let constraints = fields.iter().map(|field| constraint_for(generator, field)).collect();
    let subject =
        Subject { opcode, mnemonic: items[0].string()?.into(), condition: items[1].string()?, fields, constraints };
    let outer = generator.derived_from.replace(opcode);
    let outcome = derive(generator, &subject, selection, clause("builtin"));
    generator.derived_from = outer;
    outcome
}

fn derive(
    generator: &mut Generator<'_>,
    subject: &Subject<'_>,
    selection: Option<&Node>,
    builtin: Option<&Node>,
) -> Result<()> {
    if let Some(clause) = selection {
        let insns = translate::insns(generator, subject).map_err(|reason| {
            clause.error(format!("cannot derive a pattern for '{}': {reason}; write a define_insn", subject.mnemonic))
        })?;
        insns.into_iter().try_for_each(|insn| generate(generator, insn, clause.location))?;
    }
    builtin.map_or(Ok(()), |clause| builtin::define(generator, subject, &clause.items()[1]))
}

/// Whether the opcode only copies a value to, from or within a file that the base ISA lacks.
fn is_copy(machine: &Machine, opcode: Id<Opcode>) -> bool {
    let [set] = &machine[machine[opcode].semantics] else { return false };
    let fields: Vec<_> = machine.opcode_fields(opcode).collect();
    let is_standard = |field: &&Field| field.registers.iter().all(|register| register.index() < 96);
    set.kind == TermKind::Operation(Code::Set)
        && machine[set.operands].iter().all(|term| matches!(term.kind, TermKind::Operand(_)))
        && fields.len() == 2
        && fields.iter().all(|field| field.kind == FieldKind::Register)
        && !fields.iter().all(is_standard)
}

/// A constraint for the field's registers. A made-up one has a name that nobody can write.
fn constraint_for(generator: &mut Generator<'_>, field: &Field) -> String {
    let name = match field.registers {
        RegisterSet::EMPTY => return "n".into(),
        RegisterSet::INTEGER => return "r".into(),
        RegisterSet::FLOAT => return "f".into(),
        _ => format!("{{{}.{}}}", &generator.machine[field.name], field.origin.line),
    };
    let class = RegisterClass { name: Span::EMPTY, registers: field.registers, origin: field.origin };
    let class = generator.share(&[class]).range().start;
    let constraint = Constraint {
        name: generator.text(&name),
        kind: ConstraintType::Register,
        documentation: Span::EMPTY,
        source: Span::EMPTY,
        class: generator.integer(class as i64),
        test: Expression::FALSE,
        codes: CodeSet::EMPTY,
        range: None,
        allows_displacement: false,
        is_pair: false,
        origin: field.origin,
    };
    generator.share(&[constraint]);
    name
}

impl Subject<'_> {
    /// The opcode's line of assembly, with `operand` giving the text for each field.
    fn template(&self, machine: &Machine, mut operand: impl FnMut(usize) -> String) -> String {
        let opcode = &machine[self.opcode];
        let mut text = format!("{} ", self.mnemonic);
        for (index, row) in machine[opcode.operands].iter().enumerate() {
            text.extend([&machine[row.prefix], &operand(index)]);
        }
        text + &machine[opcode.suffix]
    }

    /// The opcode's condition and the others, joined.
    fn condition_with(&self, others: &[String]) -> String {
        let own = Some(self.condition.trim()).filter(|text| !text.is_empty()).map(|text| format!("({text})"));
        own.iter().chain(others).map(String::as_str).collect::<Vec<_>>().join(" && ")
    }

    /// The text for a field that nothing gives a value: its default, or the register if there is only one.
    fn implied(&self, machine: &Machine, index: usize) -> std::result::Result<String, String> {
        let field = &self.fields[index];
        let default = field
            .default
            .map(|value| machine.keyword_name(field, value).map_or_else(|| value.to_string(), str::to_owned));
        let only = field.registers.first().filter(|_| field.registers.len() == 1);
        let text = default.or_else(|| only.map(|register| machine.register_name(register).to_owned()));
        text.ok_or_else(|| format!("nothing gives '{}' a value", &machine[field.name]))
    }
}

/// Generates a definition that has been made up, as though all of it were written at `location`.
fn generate(generator: &mut Generator<'_>, mut definition: Node, location: Location) -> Result<()> {
    fn relocate(node: &mut Node, location: Location) {
        node.location = location;
        node.items_mut().iter_mut().for_each(|item| relocate(item, location));
    }
    relocate(&mut definition, location);
    generator.generate(&definition).map_err(|error| rcc_base::Diagnostic::error(location, error.message))
}
