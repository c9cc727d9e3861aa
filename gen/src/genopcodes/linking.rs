//! The formulas of relocations, and relaxations.

use rcc_machine::{
    AddressPart, ExpansionLine, Field, FieldKind, Id, OpcodeKind, Relaxation, RelocationAction, RelocationData,
    RelocationRange, RelocationType, Span, Supply,
};

use super::lines::{Argument, Placeholder, resolve};
use super::{Clauses, encoding};
use crate::Generator;
use crate::condition::Scope;
use crate::syntax::{Form, Node, Result};

/// The clauses of `define_relocation_type` that only the linker reads.
pub const ACTION_CLAUSES: [&str; 6] = ["value", "part", "range", "data", "followed_by", "instead"];

/// The linker keeps one bit for each relaxation of a type.
const RELAXATION_LIMIT: usize = 16;

fn type_named(generator: &mut Generator<'_>, node: &Node) -> Result<Id<RelocationType>> {
    let id: Id<RelocationType> = generator.named("relocation_type", node.word()?, node.location)?;
    match generator.machine[id].action {
        Some(_) => Ok(id),
        None => Err(node.error("this type of relocation has no 'value'")),
    }
}

fn optional_type(
    generator: &mut Generator<'_>,
    clauses: &Clauses<'_>,
    name: &str,
) -> Result<Option<Id<RelocationType>>> {
    clauses.only(name)?.map(|node| type_named(generator, node)).transpose()
}

fn choice<T: Copy>(node: &Node, what: &str, choices: &[(&str, T)]) -> Result<T> {
    let word = node.atom()?;
    let found = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
    found.ok_or_else(|| node.unknown(what, word, choices.iter().map(|choice| choice.0)))
}

pub(super) fn action(generator: &mut Generator<'_>, clauses: &Clauses<'_>) -> Result<Option<Id<RelocationAction>>> {
    const PARTS: [(&str, AddressPart); 2] = [("high", AddressPart::High), ("low", AddressPart::Low)];
    const RANGES: [(&str, RelocationRange); 4] = [
        ("signed", RelocationRange::Signed),
        ("unsigned", RelocationRange::Unsigned),
        ("either", RelocationRange::Either),
        ("wraps", RelocationRange::Wraps),
    ];
    let Some(value) = clauses.only("value")? else {
        return match ACTION_CLAUSES.iter().find_map(|name| clauses.get(name)) {
            Some(clause) => Err(clause.node.error("this needs a 'value' clause beside it")),
            None => Ok(None),
        };
    };
    let data = match (clauses.only("data")?, clauses.has("encoding")) {
        (None, true) => RelocationData::None,
        (Some(node), false) if node.atom()? == "uleb128" => RelocationData::Uleb128,
        (Some(node), false) => RelocationData::Bits(node.integer_in(1..=64)? as u8),
        _ => return Err(value.error("a value goes either into an 'encoding' or into 'data'")),
    };
    let (mask, bits) = clauses.only("encoding")?.map_or(Ok((0, 0)), encoding::overwritten_bits)?;
    let mut instead = None;
    if let Some(mut clause) = clauses.get("instead") {
        let other = type_named(generator, clause.take("a type of relocation")?)?;
        instead = Some((other, generator.compile(clause.take("a condition")?, Scope::Link)?));
        clause.finish()?;
    }
    let row = RelocationAction {
        value: generator.compile(value, Scope::Link)?,
        part: clauses.only("part")?.map(|node| choice(node, "part", &PARTS)).transpose()?,
        range: clauses.only("range")?.map_or(Ok(RelocationRange::Signed), |node| choice(node, "range", &RANGES))?,
        data,
        mask,
        bits,
        followed_by: optional_type(generator, clauses, "followed_by")?,
        instead,
    };
    Ok(Some(generator.machine.add(row)))
}

/// `(define_relaxation "TYPE" "CONDITION" (from "LINE"...) (to "LINE"...) (becomes "TYPE") (pair "TYPE"))`
pub fn define_relaxation(generator: &mut Generator<'_>, form: &mut Form<'_>) -> Result<()> {
    let of = type_named(generator, form.take("a type of relocation")?)?;
    let condition = generator.compile(form.take("a condition")?, Scope::Link)?;
    let clauses = Clauses::new(form.remaining(), &["from", "to", "becomes", "pair"])?;
    let nodes = |name| clauses.get(name).map_or(&[][..], |clause| clause.rest);
    let mut registers = Vec::new();
    let from = lines(generator, nodes("from"), &mut registers)?;
    let known = registers.len();
    let to = lines(generator, nodes("to"), &mut registers)?;
    let (becomes, pair) = (optional_type(generator, &clauses, "becomes")?, optional_type(generator, &clauses, "pair")?);

    let machine = &*generator.machine;
    let size = |lines: Span<ExpansionLine>| {
        machine[lines].iter().map(|line| u32::from(machine[line.opcode].size)).sum::<u32>()
    };
    let is_high = machine[of].action.is_some_and(|action| machine[action].part == Some(AddressPart::High));
    let fault = if let Some(name) = registers.get(known) {
        format!("'{name}' is not among the registers of 'from'")
    } else if size(to) > size(from) {
        "a relaxation cannot make code longer".to_owned()
    } else if becomes.is_none() && (from.is_empty() || !to.is_empty() || !is_high) {
        "this needs 'becomes', unless it deletes the high part of an address".to_owned()
    } else if becomes.is_some() && to.is_empty() != from.is_empty() {
        "'from' needs 'to'".to_owned()
    } else if machine.relaxations.iter().filter(|other| other.of == of).count() >= RELAXATION_LIMIT {
        format!("a type of relocation may have at most {RELAXATION_LIMIT} relaxations")
    } else {
        generator.machine.add(Relaxation { of, condition, from, to, becomes, pair });
        return Ok(());
    };
    Err(form.node.error(fault))
}

/// In these lines the name of a register field stands for any register, and `_` for any number.
fn lines<'n>(
    generator: &mut Generator<'_>,
    nodes: &'n [Node],
    registers: &mut Vec<&'n str>,
) -> Result<Span<ExpansionLine>> {
    let mut rows = Vec::new();
    for node in nodes {
        let machine = &*generator.machine;
        let placeholder = |word: &str| match machine.find::<Field>(word) {
            _ if word == "_" => Some(Placeholder::Value),
            Some(field) if machine[field].kind == FieldKind::Register && machine.lookup_register(word).is_none() => {
                Some(Placeholder::Register)
            }
            _ => None,
        };
        let (opcodes, arguments) =
            resolve(generator, node.string()?, node.location, &placeholder).map_err(|text| node.error(text))?;
        let opcode =
            opcodes.into_iter().find(|&id| machine[id].kind == OpcodeKind::Instruction && machine[id].size > 0);
        let opcode = opcode.ok_or_else(|| node.error("this must be an instruction, and not an alias or a macro"))?;
        let mut supplies = Vec::new();
        for argument in arguments {
            supplies.push(match argument {
                Argument::Register(register) => Supply::Register(register),
                Argument::Integer(value) => Supply::Integer(value),
                Argument::Text("_") => Supply::Operand(Relaxation::ANY),
                Argument::Text(name) => {
                    if !registers.contains(&name) {
                        registers.push(name);
                    }
                    Supply::Operand(registers.iter().take_while(|&&known| known != name).count() as u8)
                }
                _ => return Err(node.error("write '_' for the operand that the relocation fills in")),
            });
        }
        rows.push(ExpansionLine { opcode, operands: generator.share(&supplies) });
    }
    Ok(generator.machine.add_all(rows))
}
