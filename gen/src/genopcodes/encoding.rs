//! Encodings, written as the ISA manual draws them: `"boff[12|10:5] rs2 rs1 000 boff[4:1|11] 1100011"`.

use nom::branch::alt;
use nom::bytes::complete::{is_a, take_while1};
use nom::character::complete::{char, multispace0, u8 as number};
use nom::combinator::opt;
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Offset, Parser};
use rcc_base::{Arrange, Diagnostic, Location};
use rcc_machine::{BitRun, Field, FieldKind, Id, Machine, Notation, Opcode, RelocationType};

use super::Operands;
use crate::Generator;
use crate::syntax::{Node, Result, unknown};

enum Item<'t> {
    /// Ones, zeros, and dots for bits that do not matter.
    Bits(&'t str),
    /// Ranges of a field's bits, highest first, or the whole of it.
    Field(&'t str, Option<Vec<(u8, u8)>>),
}

/// One bit of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bit {
    Fixed(bool),
    Any,
    Operand { index: usize, bit: u8 },
}

fn item(input: &str) -> IResult<&str, Item<'_>> {
    let padded = |symbol| delimited(multispace0, char(symbol), multispace0);
    let range = (number, opt(preceded(padded(':'), number))).map(|(high, low)| (high, low.unwrap_or(high)));
    let ranges = delimited(char('['), separated_list1(padded('|'), range), char(']'));
    let name = take_while1(|character: char| character.is_ascii_alphanumeric() || character == '_');
    alt((is_a("01.").map(Item::Bits), (name, opt(ranges)).map(|(name, ranges)| Item::Field(name, ranges)))).parse(input)
}

/// Reads a pattern into its bits, lowest first. `field` gives a name's index and the range of its stored bits.
fn read(pattern: &Node, field: impl Fn(&str, Location) -> Result<(usize, u8, u8)>) -> Result<Vec<Bit>> {
    let text = pattern.string()?;
    let mut bits = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let location = pattern.location_in_string(text.offset(rest));
        let malformed = |_| Diagnostic::error(location, "expected bits, a field, or part of one, such as 'imm[11:5]'");
        let (after, item) = item(rest).map_err(malformed)?;
        match item {
            Item::Bits(digits) => {
                bits.extend(
                    digits.bytes().map(|digit| if digit == b'.' { Bit::Any } else { Bit::Fixed(digit == b'1') }),
                );
            }
            Item::Field(name, None) => {
                let (index, lowest, width) = field(name, location)?;
                bits.extend((lowest..width).rev().map(|bit| Bit::Operand { index, bit }));
            }
            Item::Field(name, Some(ranges)) => {
                let (index, _, width) = field(name, location)?;
                for (high, low) in ranges {
                    if high < low {
                        return Err(Diagnostic::error(location, format!("write the higher bit first: '{low}:{high}'")));
                    } else if high >= width {
                        return Err(Diagnostic::error(
                            location,
                            format!("'{name}' has {width} bits, so no bit {high}"),
                        ));
                    }
                    bits.extend((low..=high).rev().map(|bit| Bit::Operand { index, bit }));
                }
            }
        }
        rest = after.trim_start();
    }
    bits.reverse();
    Ok(bits)
}

/// The size in bytes, which must agree with what the lowest bits say of it.
fn checked_size(pattern: &Node, bits: &[Bit]) -> Result<u8> {
    let ones = bits.iter().take_while(|&&bit| bit == Bit::Fixed(true)).count();
    let (expected, reason) = match ones {
        _ if !matches!(bits.first(), Some(Bit::Fixed(_))) => (if bits.len() < 24 { 16 } else { 32 }, "an instruction"),
        0 | 1 => (16, "an instruction that does not end in 11"),
        2..=4 => (32, "an instruction that ends in 11"),
        5 => (48, "an instruction that ends in 011111"),
        6 => (64, "an instruction that ends in 0111111"),
        _ => return Err(pattern.error("an instruction that ends in 1111111 has 80 bits or more, and 64 is the most")),
    };
    if bits.len() != expected {
        return Err(pattern.error(format!("this encoding is {} bits wide, and {reason} has {expected}", bits.len())));
    }
    Ok((expected / 8) as u8)
}

/// The places of one operand, in the order of its own bits so that equal placements compare equal.
fn runs_of(bits: &[Bit], operand: usize) -> Vec<BitRun> {
    let mut runs: Vec<BitRun> = Vec::new();
    for (to, &bit) in (0..).zip(bits) {
        match (bit, runs.last_mut()) {
            (Bit::Operand { index, bit }, Some(run))
                if index == operand && (run.from + run.width, run.to + run.width) == (bit, to) =>
            {
                run.width += 1;
            }
            (Bit::Operand { index, bit }, _) if index == operand => runs.push(BitRun { from: bit, to, width: 1 }),
            _ => {}
        }
    }
    runs.arrange_by_key(|run| run.from);
    runs
}

fn relocation_bits(pattern: &Node) -> Result<Vec<Bit>> {
    read(pattern, |name, at| if name == "value" { Ok((0, 0, 32)) } else { Err(unknown(at, "field", name, ["value"])) })
}

/// The size of the instructions that a relocation patches, and where it puts its `value`.
pub fn patched_bits(pattern: &Node) -> Result<(u8, Vec<BitRun>)> {
    let bits = relocation_bits(pattern)?;
    let is_long = matches!(bits.len(), 48 | 64) && bits[0] == Bit::Any;
    Ok((if is_long { (bits.len() / 8) as u8 } else { checked_size(pattern, &bits)? }, runs_of(&bits, 0)))
}

/// The mask and the values of the bits that a relocation sets to constants.
pub fn overwritten_bits(pattern: &Node) -> Result<(u64, u64)> {
    let bits = relocation_bits(pattern)?;
    let gather = |test: fn(&Bit) -> bool| bits.iter().rev().fold(0, |word, bit| word << 1 | u64::from(test(bit)));
    Ok((gather(|bit| matches!(bit, Bit::Fixed(_))), gather(|bit| *bit == Bit::Fixed(true))))
}

/// Fills in an opcode's size and fixed bits, and the places and relocations of its operands.
pub fn encode_opcode(
    generator: &mut Generator<'_>,
    pattern: &Node,
    opcode: &mut Opcode,
    operands: &mut Operands,
) -> Result<()> {
    let bits = read(pattern, |name, location| match operands.position(generator, name) {
        Some(index) => Ok((index, lowest_bit(&operands.fields[index]), operands.fields[index].bits)),
        None if generator.machine.find::<Field>(name).is_some() => {
            Err(Diagnostic::error(location, format!("'{name}' is not in the syntax")))
        }
        None => Err(unknown(location, "field", name, operands.names(generator))),
    })?;
    if bits.contains(&Bit::Any) {
        return Err(pattern.error("every bit of an instruction must be 0, 1 or part of a field"));
    }
    opcode.size = checked_size(pattern, &bits)?;
    for (position, &bit) in bits.iter().enumerate() {
        if let Bit::Fixed(value) = bit {
            opcode.mask |= 1 << position;
            opcode.bits |= u64::from(value) << position;
        }
    }
    for (index, (row, field)) in operands.rows.iter_mut().zip(&operands.fields).enumerate() {
        for bit in (lowest_bit(field)..field.bits).rev() {
            let name = &generator.machine[field.name];
            match bits.iter().filter(|&&other| other == Bit::Operand { index, bit }).count() {
                0 => return Err(pattern.error(format!("bit {bit} of '{name}' is not placed in the encoding"))),
                1 => {}
                _ => return Err(pattern.error(format!("bit {bit} of '{name}' is placed twice"))),
            }
        }
        let runs = runs_of(&bits, index);
        let relocations = relocations(generator.machine, field, opcode.size, &runs);
        (row.runs, row.relocations) = (generator.share(&runs), generator.share(&relocations));
    }
    Ok(())
}

fn lowest_bit(field: &Field) -> u8 {
    field.alignment.trailing_zeros() as u8
}

fn relocations(machine: &Machine, field: &Field, size: u8, runs: &[BitRun]) -> Vec<Id<RelocationType>> {
    let takes = |row: &RelocationType| match field.kind {
        FieldKind::PcRelative => row.operator.is_none(),
        FieldKind::Integer if row.operator.is_none() && row.vendor.is_empty() => false,
        FieldKind::Integer => field.keywords.is_empty() && field.notation == Notation::Plain,
        FieldKind::Symbol => true,
        FieldKind::Register | FieldKind::Keyword => false,
    };
    let rows = machine.rows::<RelocationType>();
    // A longer branch may have its target in the same bits as a standard one.
    let covers =
        |row: &RelocationType| row.size == size || field.kind == FieldKind::PcRelative && (4..size).contains(&row.size);
    rows.filter(|(_, row)| covers(row) && &machine[row.runs] == runs && takes(row)).map(|(id, _)| id).collect()
}
