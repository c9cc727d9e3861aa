//! genopcodes: machine instructions, aliases and macros, with their fields and relocations.
//!
//! The three kinds of opcode share one form and differ in the clauses that they may have. The syntax comes first,
//! because it numbers the operands that the other clauses name.

mod encoding;
mod expansion;
mod fields;
mod lanes;
mod lines;
mod linking;
mod overlap;
mod packed;
mod semantics;

use rcc_machine::{
    Effects, Field, Guard, Id, OPERAND_LIMIT, Opcode, OpcodeKind, OpcodeNotes, OpcodeOperand, Role, RoleHolder, Span,
    Text,
};

pub use fields::{define_csr, define_field, define_keywords, define_relocation, define_relocation_type};
pub use lanes::define_lanes;
pub use lines::{Argument, Placeholder, resolve};
pub use linking::define_relaxation;
pub use overlap::{check_overlaps, note_standard_overlaps};

use crate::Generator;
use crate::syntax::{Form, Node, Result};

const COMMON_CLAUSES: [&str; 5] = ["syntax", "type", "latency", "deprecated", "role"];
const INSTRUCTION_CLAUSES: [&str; 9] =
    ["encoding", "semantics", "model", "effects", "compresses", "select", "builtin", "refines", "segments"];

const ROLES: [(&str, Role); 7] = [
    ("load_constant", Role::LoadConstant),
    ("load_upper", Role::LoadUpper),
    ("add_immediate", Role::AddImmediate),
    ("add_word_immediate", Role::AddWordImmediate),
    ("shift_left", Role::ShiftLeft),
    ("no_operation", Role::NoOperation),
    ("jump", Role::Jump),
];

/// `(define_opcode "MNEMONIC" "CONDITION" CLAUSE...)`
pub fn define_opcode(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    define(generator, form, OpcodeKind::Instruction, &INSTRUCTION_CLAUSES)
}

/// `(define_alias "MNEMONIC" "CONDITION" (syntax ...) (expansion "LINE"))`
pub fn define_alias(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    define(generator, form, OpcodeKind::Alias, &["expansion"])
}

/// `(define_macro "MNEMONIC" "CONDITION" (syntax ...) (expansion "LINE"...))`
pub fn define_macro(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    define(generator, form, OpcodeKind::Macro, &["expansion", "pic_expansion", "effects"])
}

/// `(define_format "NAME" "CONDITION" (syntax ...) (encoding ...))`
pub fn define_format(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    define(generator, form, OpcodeKind::Format, &["encoding", "effects"])
}

/// The clauses of a definition, each known to be there at most once.
struct Clauses<'n>(Vec<Form<'n>>);

impl<'n> Clauses<'n> {
    fn new(nodes: &'n [Node], known: &[&str]) -> Result<Clauses<'n>> {
        let mut clauses = Clauses(Vec::new());
        for node in nodes {
            let clause = node.form()?;
            if !known.contains(&clause.name) {
                return Err(node.unknown("clause", clause.name, known.iter().copied()));
            } else if clauses.has(clause.name) {
                return Err(node.error(format!("there is already a '{}' clause", clause.name)));
            }
            clauses.0.push(clause);
        }
        Ok(clauses)
    }

    fn get(&self, name: &str) -> Option<Form<'n>> {
        self.0.iter().find(|clause| clause.name == name).cloned()
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The one operand of a clause.
    fn only(&self, name: &str) -> Result<Option<&'n Node>> {
        let Some(mut clause) = self.get(name) else { return Ok(None) };
        let operand = clause.take("an operand")?;
        clause.finish().map(|()| Some(operand))
    }
}

/// An opcode's operands while it is being defined.
struct Operands {
    rows: Vec<OpcodeOperand>,
    fields: Vec<Field>,
}

impl Operands {
    fn position(&self, generator: &Generator<'_>, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| generator.machine.is_text(field.name, name))
    }

    fn names<'g>(&self, generator: &'g Generator<'_>) -> Vec<&'g str> {
        self.fields.iter().map(|field| &generator.machine[field.name]).collect()
    }
}

fn define(generator: &mut Generator<'_>, form: &mut Form<'_>, kind: OpcodeKind, own_clauses: &[&str]) -> Result<()> {
    let mnemonic = mnemonic(generator, form.take("a mnemonic")?, kind)?;
    let guard = generator.guard_of(form.take("a condition")?)?;
    let clauses = Clauses::new(form.remaining(), &[&COMMON_CLAUSES, own_clauses].concat())?;
    let (mut operands, suffix) = syntax(generator, clauses.only("syntax")?)?;
    let mut notes = notes(generator, &clauses)?;
    let mut opcode = Opcode {
        mnemonic,
        guard,
        kind,
        operands: Span::EMPTY,
        suffix,
        size: 0,
        mask: 0,
        bits: 0,
        expansion: Span::EMPTY,
        compression: None,
        variant: None,
        semantics: Span::EMPTY,
        effects: Id::new(0),
        notes: Id::new(0),
        origin: generator.origin(form.node.location),
    };
    if matches!(kind, OpcodeKind::Instruction | OpcodeKind::Format) {
        let pattern =
            clauses.only("encoding")?.ok_or_else(|| form.node.error("an opcode needs an 'encoding' clause"))?;
        encoding::encode_opcode(generator, pattern, &mut opcode, &mut operands)?;
    }
    let effects = meaning(generator, form.node, &clauses, &operands, &mut opcode, &mut notes)?;
    opcode.operands = generator.share(&operands.rows);
    opcode.effects = Id::new(generator.share(&[effects]).range().start);
    opcode.notes = Id::new(generator.share(&[notes]).range().start);

    let id = generator.machine.add(opcode);
    link_variant(generator, id);
    if let Some(clause) = clauses.get("compresses") {
        expansion::add_compressions(generator, clause, &operands, id)?;
    }
    if let Some(name) = clauses.only("role")? {
        let word = name.atom()?;
        let unknown = || name.unknown("role", word, ROLES.map(|row| row.0));
        let &(_, role) = ROLES.iter().find(|row| row.0 == word).ok_or_else(unknown)?;
        generator.machine.add(RoleHolder { role, opcode: id });
    }
    Ok(())
}

fn mnemonic(generator: &mut Generator<'_>, node: &Node, kind: OpcodeKind) -> Result<Text> {
    let name = node.string()?;
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || matches!(byte, b'.' | b'_');
    if !name.starts_with(|first: char| first.is_ascii_lowercase()) || !name.bytes().all(is_allowed) {
        return Err(node.error("a mnemonic is a lower-case letter, followed by letters, digits, '.' and '_'"));
    }
    Ok(generator.text(&if kind == OpcodeKind::Format { format!(".insn {name}") } else { name.into() }))
}

/// Reads `"rd,imm(rs1)"` into operands and the punctuation that follows them. A register's name stands for itself.
fn syntax(generator: &mut Generator<'_>, node: Option<&Node>) -> Result<(Operands, Text)> {
    let mut operands = Operands { rows: Vec::new(), fields: Vec::new() };
    let Some(node) = node else { return Ok((operands, Text::EMPTY)) };
    let text = node.string()?;
    let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let punctuation = |generator: &mut Generator<'_>, text: &str| generator.text(&text.replace([' ', '\t'], ""));
    let mut end = 0;
    while let Some(start) = text[end..].find(is_name).map(|offset| end + offset) {
        let prefix = punctuation(generator, &text[end..start]);
        end = text[start..].find(|character| !is_name(character)).map_or(text.len(), |offset| start + offset);
        let (name, at) = (&text[start..end], Node::new_atom(node.location_in_string(start), ""));
        if prefix.is_empty() && !operands.rows.is_empty() {
            return Err(at.error(format!("expected ',' before '{name}'")));
        } else if operands.position(generator, name).is_some() {
            return Err(at.error(format!("'{name}' appears twice in the syntax")));
        } else if operands.rows.len() == OPERAND_LIMIT {
            return Err(at.error(format!("an opcode may have at most {OPERAND_LIMIT} operands")));
        }
        let field = fields::field_named(generator, name, &at)?;
        operands.rows.push(OpcodeOperand { prefix, field, runs: Span::EMPTY, relocations: Span::EMPTY });
        operands.fields.push(generator.machine[field]);
    }
    Ok((operands, punctuation(generator, &text[end..])))
}

fn notes(generator: &mut Generator<'_>, clauses: &Clauses<'_>) -> Result<OpcodeNotes> {
    if let Some(name) = clauses.only("type")?
        && generator.machine.attribute_value("type", name.word()?).is_none()
    {
        return Err(name.unknown("type", name.word()?, generator.machine.attribute_values("type")));
    }
    let mut text = |clause| Ok(generator.text(clauses.only(clause)?.map_or(Ok(""), Node::word)?));
    let number = |clause, range| clauses.only(clause)?.map(|node| Ok(node.integer_in(range)? as u8)).transpose();
    Ok(OpcodeNotes {
        type_name: text("type")?,
        builtin: text("builtin")?,
        deprecation: text("deprecated")?,
        refines: text("refines")?,
        select: clauses.has("select"),
        latency: number("latency", 0..=255)?,
        segments: number("segments", 1..=8)?.unwrap_or(1),
        pic_expansion: Span::EMPTY,
    })
}

/// Takes the one clause that says what the opcode does.
fn meaning(
    generator: &mut Generator<'_>,
    definition: &Node,
    clauses: &Clauses<'_>,
    operands: &Operands,
    opcode: &mut Opcode,
    notes: &mut OpcodeNotes,
) -> Result<Effects> {
    let mut given =
        ["semantics", "effects", "expansion", "compresses"].into_iter().filter_map(|name| clauses.get(name));
    let has_model = clauses.only("model")?.is_some();
    let Some(clause) = given.next() else {
        if has_model {
            return Ok(crate::genmodels::unknown_effects(&operands.fields));
        }
        if opcode.kind == OpcodeKind::Format {
            return Ok(Effects::NONE);
        }
        let wanted = if opcode.size == 0 { "an 'expansion'" } else { "a 'semantics', a 'model' or an 'effects'" };
        return Err(definition.error(format!("this definition needs {wanted} clause")));
    };
    if let Some(second) = given.next() {
        return Err(second.node.error(format!("'{}' cannot be given with '{}'", second.name, clause.name)));
    } else if has_model && (clause.name != "effects" || generator.is_extension) {
        return Err(clause.node.error(format!("'{}' cannot be given with 'model'", clause.name)));
    } else if let Some(select) = clauses.get("select")
        && clause.name != "semantics"
    {
        return Err(select.node.error("'select' needs a 'semantics' or a 'model' clause"));
    }
    match clause.name {
        "semantics" => {
            opcode.semantics = semantics::compile(generator, clause.rest, operands)?;
            Ok(semantics::infer(generator.machine, opcode.semantics, &operands.fields))
        }
        "effects" => semantics::declared(generator, clause.rest, operands),
        name => {
            let lines = if name == "compresses" { clause.rest.get(..1).unwrap_or_default() } else { clause.rest };
            if lines.is_empty() || (opcode.kind == OpcodeKind::Alias && lines.len() > 1) {
                return Err(clause.node.error("expected one line of assembly"));
            }
            let (expansion, guard) = expansion::compile(generator, lines, operands)?;
            if let Some(pic) = clauses.get("pic_expansion") {
                notes.pic_expansion = expansion::compile(generator, pic.rest, operands)?.0;
            }
            let machine = &*generator.machine;
            if notes.type_name.is_empty() {
                notes.type_name = machine[machine[machine[expansion][expansion.len() - 1].opcode].notes].type_name;
            }
            opcode.guard = if opcode.guard == Guard::ALWAYS { guard } else { opcode.guard };
            opcode.expansion = expansion;
            Ok(expansion::infer(machine, expansion))
        }
    }
}

/// Makes a new opcode the variant of the last one that is written the same way.
fn link_variant(generator: &mut Generator<'_>, id: Id<Opcode>) {
    let machine = &*generator.machine;
    let punctuation = |id: Id<Opcode>| {
        let prefixes = machine[machine[id].operands].iter().map(|operand| operand.prefix);
        prefixes.chain([machine[id].suffix]).map(|text| &machine[text])
    };
    let earlier = machine.opcodes_named(&machine[machine[id].mnemonic]).filter(|&other| other != id);
    if let Some(last) = earlier.filter(|&other| punctuation(other).eq(punctuation(id))).last() {
        generator.machine.row_mut(last).variant = Some(id);
    }
}
