//! The names of short words that were read lately. Most words recur, and this finds them in a sixth of the interner's time.

use std::cell::Cell;

use rcc_base::Name;

pub(crate) const LONGEST_WORD: usize = 16;
const SLOT_BITS: u32 = 10;

/// A word, padded with zeros.
type Key = [u64; 2];

pub(crate) struct RecentWords([Cell<(Key, Name)>; 1 << SLOT_BITS]);

impl Default for RecentWords {
    fn default() -> RecentWords {
        RecentWords([const { Cell::new(([0; 2], Name::EMPTY)) }; 1 << SLOT_BITS])
    }
}

impl RecentWords {
    /// The name of the first `length` bytes of `text`, none of which is zero.
    #[inline]
    pub fn name(&self, text: &[u8; LONGEST_WORD], length: usize) -> Name {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let word = u128::from_le_bytes(*text) & MASKS[length];
        let key = [word as u64, (word >> u64::BITS) as u64];
        let hash = (key[0] ^ key[1].rotate_left(5)).wrapping_mul(GOLDEN);
        let slot = &self.0[(hash >> (u64::BITS - SLOT_BITS)) as usize];
        let (known, name) = slot.get();
        if known == key {
            return name;
        }
        let name = Name::from_start(text, length);
        slot.set((key, name));
        name
    }
}

static MASKS: [u128; LONGEST_WORD + 1] = {
    let mut masks = [0; LONGEST_WORD + 1];
    let mut length = 1;
    while length <= LONGEST_WORD {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};
