//! From an instruction's bits back to its opcode and operands.

use std::cmp::Reverse;

use rcc_base::Arrange;

use crate::{
    BitRun, FieldKind, FieldValue, Machine, OPERAND_LIMIT, OpcodeId, OpcodeKind, Register, Supply, TargetMachine,
};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Decoded {
    pub opcode: OpcodeId,
    /// In the order of the syntax: a register's index, a number as it is written, or the distance to a target.
    pub operands: [i64; OPERAND_LIMIT],
}

impl Decoded {
    /// The instruction that a compressed one or an alias stands for. Any other stands for itself.
    pub fn expanded(self, machine: &Machine) -> Decoded {
        let [line] = &machine[machine[self.opcode].expansion] else { return self };
        let mut operands = [0; OPERAND_LIMIT];
        for (operand, supply) in operands.iter_mut().zip(&machine[line.operands]) {
            *operand = match *supply {
                Supply::Operand(index) => self.operands[usize::from(index)],
                Supply::Register(register) => register.0.into(),
                Supply::Integer(integer) => integer,
                Supply::Relocated { .. } | Supply::RelocatedStart(_) => return self,
            };
        }
        Decoded { opcode: line.opcode, operands }.expanded(machine)
    }

    /// The instruction as it would be written, with no alias. A target is given by its distance.
    pub fn text(&self, machine: &Machine) -> String {
        let opcode = &machine[self.opcode];
        let mut text = format!("{} ", &machine[opcode.mnemonic]);
        for (operand, &value) in machine[opcode.operands].iter().zip(&self.operands) {
            let field = &machine[operand.field];
            if field.default == Some(value) && machine.keyword_name(field, value).is_none() {
                text += machine.split_prefix(operand).0;
                continue;
            }
            text += &machine[operand.prefix];
            text += &match field.kind {
                FieldKind::Register => machine.register_name(Register(value as u8)).to_owned(),
                FieldKind::PcRelative => format!(".{value:+}"),
                _ => machine.keyword_name(field, value).map_or_else(|| value.to_string(), str::to_owned),
            };
        }
        text.trim_end().to_owned() + &machine[opcode.suffix]
    }
}

/// The length in bytes of the instruction that starts with these bits.
#[inline]
pub fn instruction_length(first: u16) -> u8 {
    match first.trailing_ones() {
        0..2 => 2,
        2..5 => 4,
        5 => 6,
        _ => 8,
    }
}

/// Opcodes are filed under this many of their lowest bits.
const INDEX_BITS: u32 = 7;
const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;

/// Decodes the instructions that one target has.
pub struct Decoder<'m> {
    machine: &'m TargetMachine<'m>,
    /// In each, the opcodes that fix the most bits come first.
    buckets: Vec<Vec<OpcodeId>>,
}

impl<'m> Decoder<'m> {
    pub fn new(machine: &'m TargetMachine<'m>) -> Decoder<'m> {
        let opcodes = Decoder::candidates(machine, 0, 0);
        let bucket = |low: u64| {
            let may_fit = |&id: &OpcodeId| (low ^ machine[id].bits) & machine[id].mask & INDEX_MASK == 0;
            opcodes.iter().copied().filter(may_fit).collect()
        };
        Decoder { machine, buckets: (0..=INDEX_MASK).map(bucket).collect() }
    }

    /// The instructions that agree with `word` in the bits of `mask`, in the order in which they are tried.
    fn candidates(machine: &TargetMachine, word: u64, mask: u64) -> Vec<OpcodeId> {
        let is_wanted = |id: &OpcodeId| {
            let opcode = &machine[*id];
            (word ^ opcode.bits) & opcode.mask & mask == 0
                && opcode.kind == OpcodeKind::Instruction
                && opcode.size > 0
                && machine.holds(opcode.guard)
                && machine.opcode_fields(*id).all(|field| field.kind != FieldKind::Symbol)
        };
        let mut opcodes: Vec<OpcodeId> = (0..machine.opcodes.len()).map(OpcodeId::new).filter(is_wanted).collect();
        opcodes.arrange_by_key(|&id| Reverse(machine[id].mask.count_ones()));
        opcodes
    }

    /// Decodes a single word by a scan, which costs far less than making a decoder.
    pub fn decode_once(machine: &'m TargetMachine<'m>, word: u64) -> Option<Decoded> {
        Decoder { machine, buckets: Vec::new() }.first_fit(&Decoder::candidates(machine, word, u64::MAX), word)
    }

    /// Bits of `word` beyond the instruction's length are ignored.
    pub fn decode(&self, word: u64) -> Option<Decoded> {
        self.first_fit(&self.buckets[(word & INDEX_MASK) as usize], word)
    }

    #[inline]
    fn first_fit(&self, candidates: &[OpcodeId], word: u64) -> Option<Decoded> {
        let length = instruction_length(word as u16);
        candidates.iter().find_map(|&id| {
            let opcode = &self.machine[id];
            (word & opcode.mask == opcode.bits && opcode.size == length).then(|| self.operands(id, word))?
        })
    }

    /// Fails if some field holds a value that is reserved.
    fn operands(&self, opcode: OpcodeId, word: u64) -> Option<Decoded> {
        let machine = self.machine;
        let mut operands = [0; OPERAND_LIMIT];
        for (value, operand) in operands.iter_mut().zip(&machine[machine[opcode].operands]) {
            let (field, bits) = (&machine[operand.field], BitRun::gather(&machine[operand.runs], word));
            *value = match machine.decode_field(field, bits)? {
                FieldValue::Register(register) => register.0.into(),
                FieldValue::Integer(integer) => integer,
            };
        }
        Some(Decoded { opcode, operands })
    }
}
