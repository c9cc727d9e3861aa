//! Remembers how the latest instructions were encoded. A compiler writes the same few again and again, and looking one up is
//! much quicker than trying its compressed forms.

use rcc_machine::OpcodeId;

use crate::Operand;

const ENTRY_BITS: u32 = 10;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u128,
    /// It is valid only while the options stay as they were.
    generation: u32,
    size: u8,
    word: u64,
}

pub struct Encodings {
    entries: Vec<Entry>,
    generation: u32,
}

impl Encodings {
    pub fn new() -> Encodings {
        Encodings { entries: vec![Entry::default(); 1 << ENTRY_BITS], generation: 1 }
    }

    /// There is none for an instruction with an address, a very large number or many operands.
    #[inline]
    pub fn key(opcode: OpcodeId, operands: &[Operand]) -> Option<u128> {
        let mut key = (opcode.index() << 2 | operands.len()) as u128;
        for operand in operands {
            let field = match *operand {
                Operand::Register(register) => i32::from(register.0) << 1,
                Operand::Integer(number) => i32::try_from(number.checked_mul(2)? + 1).ok()?,
                _ => return None,
            };
            key = key << u32::BITS | u128::from(field as u32);
        }
        (operands.len() <= 3).then(|| key << (u32::BITS as usize * (3 - operands.len())))
    }

    #[inline]
    fn position(key: u128) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (key as u64 ^ ((key >> 64) as u64).wrapping_mul(GOLDEN)).rotate_left(16).wrapping_mul(GOLDEN);
        (mixed >> (u64::BITS - ENTRY_BITS)) as usize
    }

    /// The word, and its size.
    #[inline]
    pub fn find(&self, key: u128) -> Option<(u64, u8)> {
        let entry = &self.entries[Encodings::position(key)];
        (entry.key == key && entry.generation == self.generation).then_some((entry.word, entry.size))
    }

    pub fn insert(&mut self, key: u128, word: u64, size: u8) {
        self.entries[Encodings::position(key)] = Entry { key, generation: self.generation, size, word };
    }

    pub fn forget(&mut self) {
        self.generation += 1;
    }
}
