//! The patterns that an opcode implies: one that selects it, one behind its builtin, and one that copies a register.
//!
//! Each is built as the `define_insn` that the opcode's author would have written, and generated like any other.

mod build;
mod builtin;
mod immediates;
mod meaning;
mod standalone;
mod translate;

use rcc_base::Location;
use rcc_machine::{
    Code, CodeSet, Constraint, ConstraintType, Expression, Field, FieldKind, Id, Machine, Mode, Model, Opcode,
    RegisterClass, RegisterSet, Span, Term, TermKind, VectorGroup,
};

pub use standalone::define_builtin;

use crate::syntax::{Form, Node, Result};
use crate::{Generator, genmodels, genopcodes};
pub use meaning::link_reversed_branches;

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
    if let Some(model) = clause("model") {
        let is_settled = clause("effects").is_some();
        genmodels::add(generator, opcode, &model.items()[1], items[1].string()?, is_settled)?;
        if !is_settled {
            return Ok(());
        }
    }
    let is_move = is_copy(generator.machine, opcode);
    let selection = clause("select").or(if is_move { clause("semantics") } else { None }).map(|clause| clause.location);
    derive(generator, opcode, items[1].string()?, selection, clause("builtin").map(|clause| &clause.items()[1]))
}

/// Derives the patterns of an opcode whose model has now been compiled.
pub fn derive_for_model(generator: &mut Generator<'_>, model: &Model, location: Location) -> Result<()> {
    let machine = &*generator.machine;
    let notes = machine[machine[model.opcode].notes];
    let prototype = (!notes.builtin.is_empty()).then(|| Node::new_string(location, &machine[notes.builtin]));
    let condition = machine[model.condition].to_owned();
    derive(generator, model.opcode, &condition, notes.select.then_some(location), prototype.as_ref())
}

fn derive(
    generator: &mut Generator<'_>,
    opcode: Id<Opcode>,
    condition: &str,
    selection: Option<Location>,
    prototype: Option<&Node>,
) -> Result<()> {
    if selection.is_none() && prototype.is_none() {
        return Ok(());
    }
    let fields: Vec<Field> = generator.machine.opcode_fields(opcode).copied().collect();
    let constraints = fields.iter().map(|field| constraint_for(generator, field)).collect();
    let mnemonic = generator.machine[generator.machine[opcode].mnemonic].to_owned();
    let subject = Subject { opcode, mnemonic, condition, fields, constraints };

    let outer = (generator.derived_from.replace(opcode), generator.wins_ties);
    let outcome = selection
        .map_or(Ok(()), |location| select(generator, &subject, location))
        .and_then(|()| prototype.map_or(Ok(()), |prototype| builtin::define(generator, &subject, prototype, None)));
    (generator.derived_from, generator.wins_ties) = outer;
    outcome
}

fn select(generator: &mut Generator<'_>, subject: &Subject<'_>, location: Location) -> Result<()> {
    let is_model = generator.machine[subject.opcode].semantics.is_empty();
    let shapes = if is_model {
        Err("its model touches memory or state".to_owned())
    } else if generator.machine.packed_rule(subject.opcode).is_some() {
        Err("it has lanes, and does more than compute its result".to_owned())
    } else {
        translate::insns(generator, subject)
    };
    let wins_ties = generator.wins_ties;
    for shape in shapes.iter().flatten() {
        // An instruction that is told to do less than it can is no better than the plain one.
        generator.wins_ties = wins_ties && !shape.is_degenerate;
        generate(generator, shape.definition.clone(), location).map_err(|mut error| {
            if shape.is_for_rv64 && error.message.starts_with("mismatched modes") {
                error.message += ", on RV64, where a bare register is DI; if the instruction is for RV32 alone, add \
                                  '!TARGET_64BIT' to its condition";
            }
            error
        })?;
    }
    match (meaning::define(generator, subject, location)?, shapes) {
        (false, Err(reason)) => {
            let advice = if is_model { "give it a builtin" } else { "write a define_insn" };
            let message = format!("cannot derive a pattern for '{}': {reason}; {advice}", subject.mnemonic);
            Err(rcc_base::Diagnostic::error(location, message))
        }
        _ => Ok(()),
    }
}

fn is_pair(field: &Field) -> bool {
    field.group == VectorGroup::Count(2) && (field.registers - RegisterSet::INTEGER).is_empty()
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
        RegisterSet::INTEGER if !is_pair(field) => return "r".into(),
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
        is_pair: is_pair(field),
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

    /// For a field that is a pair, the widest mode in which the semantics use it. Any other needs no mode.
    fn group_mode(&self, machine: &Machine, index: usize) -> Mode {
        fn widest(machine: &Machine, terms: &[Term], wanted: TermKind) -> Option<Mode> {
            let of_term = |term: &Term| match term.kind == wanted {
                true => Some(term.mode.unwrap_or(Mode::SI)),
                false => widest(machine, &machine[term.operands], wanted),
            };
            terms.iter().filter_map(of_term).max_by_key(|mode| mode.bytes())
        }
        if !is_pair(&self.fields[index]) {
            return Mode::Void;
        }
        widest(machine, &machine[machine[self.opcode].semantics], TermKind::Operand(index as u8)).unwrap_or_default()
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
        let only = if field.registers.len() == 1 { field.registers.first() } else { None };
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
