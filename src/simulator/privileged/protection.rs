//! Physical memory protection, with a grain of four bytes.

use std::ops::Range;

use super::Level;
use crate::Access;

pub const ENTRIES: usize = 16;

const READ: u8 = 1;
const WRITE: u8 = 2;
const EXECUTE: u8 = 4;
const MATCHING: u8 = 3 << 3;
const TOP_OF_RANGE: u8 = 1 << 3;
const FOUR_BYTES: u8 = 2 << 3;
const POWER_OF_TWO: u8 = 3 << 3;
const LOCKED: u8 = 1 << 7;
/// An address register holds this many bits, and counts words.
const ADDRESS_BITS: u32 = 54;

#[derive(Default)]
pub struct Protection {
    flags: [u8; ENTRIES],
    addresses: [u64; ENTRIES],
    /// The entries that are on, in order.
    rules: Vec<(Range<u64>, u8)>,
}

impl Protection {
    pub fn flags(&self, first: usize, count: usize) -> u64 {
        self.flags[first..][..count].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    pub fn address(&self, index: usize) -> u64 {
        self.addresses[index]
    }

    pub fn set_flags(&mut self, first: usize, bytes: &[u8]) {
        for (flags, &byte) in self.flags[first..].iter_mut().zip(bytes).filter(|(flags, _)| **flags & LOCKED == 0) {
            *flags = byte & (READ | EXECUTE | MATCHING | LOCKED | if byte & READ != 0 { WRITE } else { 0 });
        }
        self.update();
    }

    pub fn set_address(&mut self, index: usize, value: u64) {
        let next = self.flags.get(index + 1).copied().unwrap_or(0);
        if self.flags[index] & LOCKED == 0 && next & (LOCKED | MATCHING) != LOCKED | TOP_OF_RANGE {
            self.addresses[index] = value & ((1 << ADDRESS_BITS) - 1);
            self.update();
        }
    }

    fn update(&mut self) {
        let rule = |index: usize| {
            let address = self.addresses[index];
            let words = match self.flags[index] & MATCHING {
                TOP_OF_RANGE => index.checked_sub(1).map_or(0, |below| self.addresses[below])..address,
                FOUR_BYTES => address..address + 1,
                POWER_OF_TWO => {
                    let within = address ^ (address + 1);
                    address & !within..(address | within) + 1
                }
                _ => 0..0,
            };
            if words.is_empty() { None } else { Some((4 * words.start..4 * words.end, self.flags[index])) }
        };
        self.rules = (0..ENTRIES).filter_map(rule).collect();
    }

    /// The first entry that has any of the bytes decides, and must have them all.
    pub fn allows(&self, start: u64, size: u64, access: Access, level: Level) -> bool {
        let end = start.saturating_add(size);
        let Some((range, flags)) = self.rules.iter().find(|(range, _)| start < range.end && range.start < end) else {
            return level == Level::Machine;
        };
        let is_exempt = level == Level::Machine && flags & LOCKED == 0;
        range.start <= start && end <= range.end && (is_exempt || flags & [EXECUTE, READ, WRITE][access as usize] != 0)
    }
}
