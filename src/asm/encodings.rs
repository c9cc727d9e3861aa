//! Remembers how the latest instructions were encoded. A compiler writes the same few again and again, and looking one up is
//! much quicker than trying its compressed forms.

use rcc_machine::OpcodeId;
use rustc_hash::FxHashMap;

use crate::encoder::Reference;
use crate::{Address, Operand};

const ENTRY_BITS: u32 = 10;

/// The opcode, the number of operands, and sixteen bits for each.
pub type Key = u64;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    word: u32,
    /// It is valid only while the options stay as they were.
    generation: u16,
    size: u8,
}

pub struct Encodings {
    entries: Vec<Entry>,
    /// Those with an address, each with its generation. There is no reference if one is not enough.
    references: FxHashMap<Key, (Option<Reference>, u16)>,
    generation: u16,
}

impl Encodings {
    pub fn new() -> Encodings {
        Encodings { entries: vec![Entry::default(); 1 << ENTRY_BITS], references: FxHashMap::default(), generation: 1 }
    }

    /// The key, and the address if there is one. Only its operator is in the key. There is no key for an instruction with two
    /// addresses, a large number or many operands.
    #[inline]
    pub fn key(opcode: OpcodeId, operands: &[Operand]) -> Option<(Key, Option<&Address>)> {
        let mut only_address = None;
        let mut key = Key::from(u16::try_from(opcode.index() << 2 | operands.len()).ok()?);
        for operand in operands {
            // Numbers are odd. Of the even fields, addresses are the negative ones.
            let field = match operand {
                Operand::Register(register) => i16::from(register.0) << 1,
                Operand::Integer(number) => i16::try_from(number.checked_mul(2)? + 1).ok()?,
                Operand::Address(address) if only_address.replace(address).is_none() => {
                    -i16::try_from(2 * address.operator.map_or(1, |operator| operator.index() + 2)).ok()?
                }
                Operand::Address(_) => return None,
            };
            key = key << u16::BITS | Key::from(field as u16);
        }
        (operands.len() <= 3).then(|| (key << (u16::BITS as usize * (3 - operands.len())), only_address))
    }

    #[inline]
    fn position(key: Key) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        ((key ^ key >> 29).wrapping_mul(GOLDEN) >> (u64::BITS - ENTRY_BITS)) as usize
    }

    /// The word, and its size.
    #[inline]
    pub fn find(&self, key: Key) -> Option<(u64, u8)> {
        let entry = &self.entries[Encodings::position(key)];
        (entry.key == key && entry.generation == self.generation).then_some((entry.word.into(), entry.size))
    }

    pub fn insert(&mut self, key: Key, word: u64, size: u8) {
        if let Ok(word) = word.try_into() {
            self.entries[Encodings::position(key)] = Entry { key, generation: self.generation, size, word };
        }
    }

    pub fn reference(&mut self, key: Key, encode: impl FnOnce() -> Option<Reference>) -> Option<Reference> {
        let (reference, generation) = self.references.entry(key).or_default();
        if *generation != self.generation {
            (*reference, *generation) = (encode(), self.generation);
        }
        *reference
    }

    pub fn forget(&mut self) {
        match self.generation.checked_add(1) {
            Some(generation) => self.generation = generation,
            None => *self = Encodings::new(),
        }
    }
}
