//! Spells the instructions that a description has added as `.insn`, for an assembler that knows nothing of them.

use rcc_base::Diagnostics;
use rcc_machine::{BitRun, FieldKind, FieldValue, Flow, Opcode, OpcodeId, OpcodeKind, Role, TargetMachine};

use crate::encoder::{Encoded, Piece};
use crate::parse::cursor::{Cursor, statement_end, without_block_comments};
use crate::print::{self, put};
use crate::{Encoder, Event, Operand, Operands, Options, Tracer, instruction_text};

pub(crate) struct Speller {
    /// The opcodes before this one are the standard's.
    pub first_added: usize,
}

impl Speller {
    /// Writes an added instruction with its mnemonic in a comment, and returns whether it has.
    pub fn instruction(
        &self,
        text: &mut Vec<u8>,
        encoder: &Encoder<'_>,
        opcode: OpcodeId,
        operands: &[Operand],
    ) -> bool {
        let Some(spelled) = self.spell(encoder, opcode, operands) else { return false };
        put!(text, "\t", &spelled[..], "\t# ", instruction_text(&encoder.machine, opcode, operands).as_str(), "\n");
        true
    }

    fn spell(&self, encoder: &Encoder<'_>, opcode: OpcodeId, operands: &[Operand]) -> Option<Vec<u8>> {
        if encoder.choose(opcode, operands)?.opcode.index() < self.first_added {
            return None;
        }
        let mut pieces = Vec::new();
        encoder
            .lower(opcode, operands, &mut |piece| {
                pieces.push(spell_piece(&encoder.machine, &piece).or_else(|| spell_far_branch(encoder, &piece)))
            })
            .ok()?;
        Some(pieces.into_iter().collect::<Option<Vec<_>>>()?.join(&b"; "[..]))
    }

    /// Replaces each statement of a template that is an added instruction, and keeps the rest.
    pub fn template(&self, encoder: &Encoder<'_>, template: &[u8]) -> Vec<u8> {
        let (template, mut text, mut position) = (without_block_comments(template), Vec::new(), 0);
        while position < template.len() {
            let (end, next) = statement_end(&template, position);
            let mut cursor = Cursor::new(&template[..end], position);
            while cursor.rest().get(cursor.peek_word().len()) == Some(&b':') {
                cursor.word();
                cursor.advance(1);
            }
            let spelled = self.statement(encoder, cursor.peek_word(), cursor.rest());
            let kept = if spelled.is_some() { cursor.position } else { end };
            put!(
                &mut text,
                &template[position..kept],
                &spelled.unwrap_or_default()[..],
                &template[end..next.min(template.len())]
            );
            position = next;
        }
        text
    }

    fn statement(&self, encoder: &Encoder<'_>, mnemonic: &[u8], statement: &[u8]) -> Option<Vec<u8>> {
        let machine = &encoder.machine;
        let added = machine.opcodes_named(str::from_utf8(mnemonic).ok()?).find(|id| id.index() >= self.first_added)?;
        // A target may be a label of another statement, so it stays as it was written.
        let has_target = machine.opcode_fields(added).last().is_some_and(|field| field.kind == FieldKind::PcRelative);
        let start_of_last = statement.iter().rposition(|&byte| byte == b',').unwrap_or(mnemonic.len()) + 1;
        let (head, target) = statement.split_at_checked(if has_target { start_of_last } else { statement.len() })?;
        let (diagnostics, whole) = (Diagnostics::default(), [head, if has_target { b"." } else { b"" }].concat());
        let steps = Tracer::new(machine, &Options::default(), &diagnostics).trace(&whole, &[])?;
        let [step] = &steps[..] else { return None };
        let Event::Instruction { opcode, ref operands } = step.event else { return None };
        let spelled = self.spell(encoder, opcode, operands)?;
        Some(if has_target { [spelled.strip_suffix(b".")?, target].concat() } else { spelled })
    }
}

/// A branch that no format fits goes a fixed distance, to a jump or over one.
fn spell_far_branch(encoder: &Encoder<'_>, branch: &Piece<'_>) -> Option<Vec<u8>> {
    let (machine, own) = (&encoder.machine, branch.encoded);
    let target = *branch.operands.iter().find(|operand| matches!(operand, Operand::Address(_)))?;
    let mut jump = None;
    encoder
        .lower(machine.opcode_with_role(Role::Jump)?, &[target], &mut |piece| {
            jump = spell_piece(machine, &piece).map(|text| (piece.encoded, text));
        })
        .ok()?;
    let (Some((jump, last)), Flow::Branch) = (jump, machine[machine[own.opcode].effects].flow) else { return None };
    let steps = match machine.opposite_branch(own.opcode) {
        Some(opposite) => vec![own.changed_to(machine, opposite)],
        None => vec![own, jump],
    };
    let over_jump = |step: Encoded| {
        let (size, distance) = (step.size(machine), step.size(machine) + jump.size(machine));
        format!(".insn\t{size}, {:#x}; ", step.aimed(machine, distance as i64).word).into_bytes()
    };
    Some(steps.into_iter().flat_map(over_jump).chain(last).collect())
}

/// A number will do, unless an operand is an address. That needs a format which has a field in the same bits.
fn spell_piece(machine: &TargetMachine<'_>, piece: &Piece<'_>) -> Option<Vec<u8>> {
    let (opcode, word) = (&machine[piece.encoded.opcode], piece.encoded.word);
    let mut written = machine[opcode.operands].iter().zip(piece.operands);
    let Some((place, &address)) = written.find(|(_, operand)| matches!(operand, Operand::Address(_))) else {
        return Some(format!(".insn\t{}, {word:#x}", opcode.size).into_bytes());
    };
    let formats =
        machine.rows::<Opcode>().filter(|(_, format)| format.kind == OpcodeKind::Format && format.size == opcode.size);
    formats.into_iter().find_map(|(id, format)| {
        let operands = machine[format.operands].iter().map(|other| {
            let runs = &machine[other.runs];
            Some(match machine.decode_field(&machine[other.field], BitRun::gather(runs, word))? {
                _ if *runs == machine[place.runs] => address,
                FieldValue::Register(register) => Operand::Register(register),
                FieldValue::Integer(integer) => Operand::Integer(integer),
            })
        });
        let operands = operands.collect::<Option<Operands>>().filter(|operands| operands.contains(&address))?;
        let mut text = Vec::new();
        print::instruction(&mut text, machine, id, &operands, print::plain_number);
        Some(text)
    })
}
