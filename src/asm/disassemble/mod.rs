//! The disassembler: from bits back to text, by the same tables that made them.

mod listing;
mod source;
mod source_lines;

use rcc_machine::{Decoded, Decoder, FieldKind, Machine, OpcodeId, Register, TargetMachine};

pub use listing::{ListingOptions, list_object};

use crate::aliases::Aliases;
use crate::{Encoder, Operand, Operands};

pub struct Disassembler<'m> {
    decoder: Decoder<'m>,
    encoder: Encoder<'m>,
    aliases: Aliases,
}

impl<'m> Disassembler<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Disassembler<'m> {
        Disassembler {
            decoder: Decoder::new(machine),
            encoder: Encoder::new(machine.clone()),
            aliases: Aliases::all(machine),
        }
    }

    /// The instruction as it is encoded or, `with_aliases`, as it is best known. A target is given by its distance.
    pub fn disassemble(&self, word: u64, with_aliases: bool) -> Option<(OpcodeId, Operands)> {
        let (machine, decoded) = (&self.encoder.machine, self.decoder.decode(word)?);
        if !with_aliases {
            return Some((decoded.opcode, operands_of(machine, decoded)));
        }
        let expanded = decoded.expanded(machine);
        let operands = operands_of(machine, expanded);
        self.aliases.prefer(&self.encoder, expanded.opcode, &operands).or(Some((expanded.opcode, operands)))
    }
}

pub(crate) fn operands_of(machine: &Machine, decoded: Decoded) -> Operands {
    let fields = machine.opcode_fields(decoded.opcode).zip(decoded.operands);
    fields
        .map(|(field, value)| {
            if field.kind == FieldKind::Register {
                Operand::Register(Register(value as u8))
            } else {
                Operand::Integer(value)
            }
        })
        .collect()
}
