//! Fields, their keywords, and relocations.

use rcc_base::Location;
use rcc_machine::{
    AddressPart, Field, FieldKind, FieldPurpose, Id, Keyword, KeywordSet, Notation, Register, RegisterClass,
    RegisterSet, Relocation, RelocationType, Span, VectorGroup,
};

use super::{Clauses, encoding, linking};
use crate::Generator;
use crate::genregisters::{register_list, register_named};
use crate::syntax::{Form, Kind, Node, Result};

const KINDS: [&str; 6] = ["reg", "pcrel", "signed", "unsigned", "keyword", "symbol"];
const REGISTER_CLAUSES: [&str; 6] = ["reg", "index", "low_bits", "except", "instead", "group"];
const VALUE_CLAUSES: [&str; 17] = [
    "pcrel",
    "signed",
    "unsigned",
    "keyword",
    "symbol",
    "align",
    "range",
    "nonzero",
    "below_xlen",
    "biased",
    "negated",
    "wrapped",
    "hexadecimal",
    "keywords",
    "default",
    "rounding",
    "masking",
];

/// The first register of a file that a user declares, or of the control state.
const FIRST_OTHER_REGISTER: Register = Register(96);

/// The field of that name, or else a new one that takes only the register of that name.
pub fn field_named(generator: &mut Generator<'_>, name: &str, at: &Node) -> Result<Id<Field>> {
    let machine = &*generator.machine;
    let named = || machine.rows::<Field>().filter(|(_, field)| machine.is_text(field.name, name)).map(|(id, _)| id);
    // A file's own fields shadow the built-in ones, which come first, and not those of another file.
    if let Some(id) = named().rfind(|id| id.index() >= generator.inherited_fields).or_else(|| named().next()) {
        return Ok(id);
    }
    let register = machine.lookup_register(name).ok_or_else(|| at.unknown("field", name, machine.names::<Field>()))?;
    let blank = blank_field(generator, at.location);
    let name = generator.text(name);
    Ok(generator.machine.add(Field {
        name,
        kind: FieldKind::Register,
        registers: RegisterSet::only(register),
        ..blank
    }))
}

fn blank_field(generator: &mut Generator<'_>, location: Location) -> Field {
    Field {
        name: Span::EMPTY,
        kind: FieldKind::Symbol,
        bits: 0,
        class: RegisterClass::NO_REGS,
        registers: RegisterSet::EMPTY,
        substitute: None,
        is_indexed: false,
        group: VectorGroup::Count(1),
        minimum: 0,
        maximum: 0,
        alignment: 1,
        is_nonzero: false,
        is_below_xlen: false,
        notation: Notation::Plain,
        is_hexadecimal: false,
        keywords: Span::EMPTY,
        default: None,
        purpose: FieldPurpose::Ordinary,
        origin: generator.origin(location),
    }
}

/// `(define_field NAME CLAUSE...)`, or with a list of names.
pub fn define_field(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let names = form.take("a name")?;
    let names = if matches!(names.kind, Kind::List(_)) { names.items() } else { std::slice::from_ref(names) };
    let nodes = form.remaining();
    let is_register = nodes.iter().any(|node| node.head() == "reg");
    let clauses = Clauses::new(nodes, if is_register { &REGISTER_CLAUSES } else { &VALUE_CLAUSES })?;
    if !KINDS.iter().any(|kind| clauses.has(kind)) {
        return Err(form.node.error("a field needs a kind, such as '(reg GR_REGS)' or '(unsigned 5)'"));
    }
    let mut field = blank_field(generator, form.node.location);
    match clauses.only("reg")? {
        Some(class) => register_field(generator, class, &clauses, &mut field)?,
        None => value_field(generator, &clauses, &mut field)?,
    }
    for name in names {
        let word = name.word()?;
        let is_name = word.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        if !is_name || !word.starts_with(|first: char| !first.is_ascii_digit()) {
            return Err(name.error("a field's name is a letter, followed by letters, digits and '_'"));
        }
        field.name = generator.text(word);
        generator.machine.add(field);
    }
    Ok(())
}

fn register_field(generator: &mut Generator<'_>, class: &Node, clauses: &Clauses<'_>, field: &mut Field) -> Result<()> {
    field.kind = FieldKind::Register;
    field.class = generator.class_named(class)?;
    let members = generator.machine[field.class].registers;
    let first = members.first().ok_or_else(|| class.error("this class has no registers"))?;
    field.is_indexed = clauses.has("index") || first >= FIRST_OTHER_REGISTER;
    field.bits = if field.is_indexed { members.len().next_power_of_two().trailing_zeros() as u8 } else { 5 };
    if let Some(bits) = clauses.only("low_bits")? {
        field.bits = bits.integer_in(1..=5)? as u8;
    } else if !field.is_indexed && !(members - generator.machine.register_file(first).registers()).is_empty() {
        return Err(class.error("this class spans register files, so the field needs '(index)'"));
    }
    let exceptions = clauses.only("except")?.map_or(Ok(Vec::new()), |list| register_list(generator.machine, list))?;
    field.registers = members - exceptions.into_iter().collect();
    if let Some(mut clause) = clauses.get("instead") {
        let guard = generator.guard_of(clause.take("a condition")?)?;
        let class = generator.class_named(clause.take("a class")?)?;
        field.substitute = Some((guard, generator.machine[class].registers));
    }
    if let Some(clause) = clauses.get("group") {
        field.group = match clause.rest {
            [count] => VectorGroup::Count(count.integer_in(1..=8)? as u8),
            [how, power] if how.atom()? == "lmul" => VectorGroup::Scaled(power.integer_in(-3..=3)? as i8),
            [how, bits] if how.atom()? == "elements" => VectorGroup::Elements(bits.integer_in(8..=64)? as u8),
            _ => {
                return Err(clause
                    .node
                    .error("expected '(group COUNT)', '(group lmul POWER)' or '(group elements BITS)'"));
            }
        };
    }
    Ok(())
}

fn value_field(generator: &mut Generator<'_>, clauses: &Clauses<'_>, field: &mut Field) -> Result<()> {
    value_width(generator, clauses, field)?;
    if let Some(node) = clauses.only("align")? {
        let alignment = node.integer_in(1..=1 << 20)?;
        if alignment.count_ones() != 1 || alignment.trailing_zeros() >= field.bits.into() {
            return Err(node.error("an alignment must be a power of two, and smaller than the field"));
        }
        field.alignment = alignment as u32;
    }
    if let Some(mut range) = clauses.get("range") {
        let bounds = field.minimum..=field.maximum;
        let lowest = range.take("its least value")?.integer_in(bounds.clone())?;
        field.maximum = range.take("its greatest value")?.integer_in(bounds)?;
        field.minimum = lowest;
    }
    field.is_nonzero = clauses.has("nonzero");
    field.is_below_xlen = clauses.has("below_xlen");
    field.is_hexadecimal = clauses.has("hexadecimal");
    if let Some(bias) = clauses.only("biased")? {
        field.notation = Notation::Biased(bias.integer()?);
    } else if let Some(bias) = clauses.only("negated")? {
        field.notation = Notation::Negated(bias.integer()?);
    } else if let Some(bits) = clauses.only("wrapped")? {
        field.notation = Notation::Wrapped(bits.integer_in(1..=62)? as u8);
    }
    if let Some(set) = clauses.only("keywords")? {
        field.keywords = keyword_set(generator, set)?;
    }
    if let Some(node) = clauses.only("default")? {
        field.default = Some(generator.machine.keyword_value(field, node.word()?).map_or_else(|| node.integer(), Ok)?);
    }
    if let Some(mask) = clauses.only("masking")? {
        field.purpose = FieldPurpose::Masking(register_named(generator.machine, mask.word()?, mask.location)?);
    } else if clauses.has("rounding") {
        field.purpose = FieldPurpose::Rounding;
    }
    Ok(())
}

/// Sets the kind, the width and the bounds that follow from the width.
fn value_width(generator: &mut Generator<'_>, clauses: &Clauses<'_>, field: &mut Field) -> Result<()> {
    let mut is_signed = true;
    if let Some(bits) = clauses.only("signed")? {
        (field.kind, field.bits) = (FieldKind::Integer, bits.integer_in(1..=64)? as u8);
    } else if let Some(bits) = clauses.only("unsigned")? {
        (field.kind, field.bits, is_signed) = (FieldKind::Integer, bits.integer_in(1..=62)? as u8, false);
    } else if let Some(mut clause) = clauses.get("keyword") {
        (field.kind, field.bits, is_signed) =
            (FieldKind::Keyword, clause.take("a width")?.integer_in(1..=32)? as u8, false);
        field.keywords = keyword_set(generator, clause.take("a set of keywords")?)?;
    }
    if let Some(reach) = clauses.only("pcrel")? {
        let bits = match reach.atom()? {
            "branch" => 13,
            "jump" => 21,
            "call" => 32,
            other => return Err(reach.unknown("kind of target", other, ["branch", "jump", "call"])),
        };
        (field.kind, field.alignment) = (FieldKind::PcRelative, 2);
        field.bits = if field.bits == 0 { bits } else { field.bits };
    }
    (field.minimum, field.maximum) = match field.bits {
        0 => (0, 0),
        bits if is_signed => (-1 << (bits - 1), !(-1 << (bits - 1))),
        bits => (0, (1 << bits) - 1),
    };
    Ok(())
}

fn keyword_set(generator: &mut Generator<'_>, name: &Node) -> Result<Span<Keyword>> {
    let set = generator.named::<KeywordSet>("keywords", name.word()?, name.location)?;
    Ok(generator.machine[set].keywords)
}

/// `(define_keywords NAME [("KEYWORD" VALUE) ("STEM#" VALUE FIRST LAST) ...])`
pub fn define_keywords(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.new_name("set of keywords", form.take("a name")?, |_: &KeywordSet| None)?;
    let mut keywords = Vec::new();
    for entry in form.take("a vector of keywords")?.vector()? {
        match entry.list()? {
            [name, value] => keywords.push(Keyword { name: generator.text(name.word()?), value: value.integer()? }),
            [stem, value, first, last] => {
                let first = first.integer_in(0..=4095)?;
                for number in first..=last.integer_in(first..=4095)? {
                    let name = generator.text(&stem.word()?.replace('#', &number.to_string()));
                    keywords.push(Keyword { name, value: value.integer()?.wrapping_add(number - first) });
                }
            }
            _ => return Err(entry.error("expected (\"KEYWORD\" VALUE)")),
        }
    }
    let keywords = generator.machine.add_all(keywords);
    generator.machine.add(KeywordSet { name, keywords });
    Ok(())
}

/// `(define_csr "NAME" NUMBER)`. It goes ahead of the names that there are, so it wins over a built-in one.
pub fn define_csr(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = form.take("a name")?;
    let text = name.word()?;
    let is_name = text.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '.'));
    if !is_name || !text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(name.error("a CSR's name is a letter, followed by letters, digits, '.' and '_'"));
    }
    let keyword = Keyword { name: generator.text(text), value: form.take("a number")?.integer_in(0..=0xfff)? };
    let set = generator.named::<KeywordSet>("keywords", "csr_names", name.location)?;
    let machine = &mut *generator.machine;
    let old = machine[set].keywords;
    let others: Vec<Keyword> =
        machine[old].iter().copied().filter(|other| !machine.is_text(other.name, text)).collect();
    if old.range().end == machine.keywords.len() {
        machine.keywords.to_mut().truncate(old.range().start);
    }
    let new = machine.add_all(std::iter::once(keyword).chain(others));
    machine.row_mut(set).keywords = new;
    machine.fields.to_mut().iter_mut().filter(|field| field.keywords == old).for_each(|field| field.keywords = new);
    Ok(())
}

/// `(define_relocation "OPERATOR" (part high|low) (thread_local))`
pub fn define_relocation(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.new_name("relocation", form.take("a name")?, |_: &Relocation| None)?;
    let clauses = Clauses::new(form.remaining(), &["part", "thread_local"])?;
    let part = |node: &Node| match node.atom()? {
        "high" => Ok(AddressPart::High),
        "low" => Ok(AddressPart::Low),
        other => Err(node.unknown("part", other, ["high", "low"])),
    };
    let part = clauses.only("part")?.map(part).transpose()?;
    generator.machine.add(Relocation { name, part, is_thread_local: clauses.has("thread_local") });
    Ok(())
}

/// `(define_relocation_type "NAME" NUMBER (operator "OPERATOR") (encoding "value[11:0] ....") (relaxes 1))`
pub fn define_relocation_type(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let name = generator.new_name("relocation type", form.take("a name")?, |_: &RelocationType| None)?;
    let number = form.take("a number")?.integer_in(0..=255)? as u32;
    let known = [&["operator", "encoding", "relaxes", "vendor", "avoided"][..], &linking::ACTION_CLAUSES].concat();
    let clauses = Clauses::new(form.remaining(), &known)?;
    let vendor = clauses.only("vendor")?.map(Node::word).transpose()?.map_or(Span::EMPTY, |word| generator.text(word));
    let action = linking::action(generator, &clauses)?;
    let is_avoided = clauses.only("avoided")?.map_or(Ok(0), Node::integer)? != 0;
    let mut row = RelocationType {
        name,
        is_avoided,
        number,
        operator: None,
        size: 0,
        runs: Span::EMPTY,
        relaxes: false,
        vendor,
        action,
    };
    if let Some(operator) = clauses.only("operator")? {
        row.operator = Some(generator.named("relocation", operator.word()?, operator.location)?);
    }
    if let Some(pattern) = clauses.only("encoding")? {
        let (size, runs) = encoding::patched_bits(pattern)?;
        (row.size, row.runs) = (size, generator.share(&runs));
    }
    row.relaxes = clauses.only("relaxes")?.map_or(Ok(0), Node::integer)? != 0;
    generator.machine.add(row);
    Ok(())
}
