//! The core-local interruptor: the timer, and each hart's comparator and software interrupt.

use super::devices::{extract, insert};
use crate::privileged::interrupt::{MACHINE_SOFTWARE, MACHINE_TIMER};

const COMPARATORS: u64 = 0x4000;
const TIMER: u64 = 0xbff8;

pub(crate) struct Clint {
    instructions_per_tick: u64,
    /// What has been added to the timer by writing to it.
    offset: u64,
    software: Vec<bool>,
    comparators: Vec<u64>,
}

impl Clint {
    /// With no CLINT on the board, nothing can set the comparators, and so they never interrupt.
    pub fn new(harts: usize, instructions_per_tick: u64, is_present: bool) -> Clint {
        let comparators = vec![if is_present { 0 } else { u64::MAX }; harts];
        Clint { instructions_per_tick, offset: 0, software: vec![false; harts], comparators }
    }

    pub fn ticks(&self, now: u64) -> u64 {
        (now / self.instructions_per_tick).wrapping_add(self.offset)
    }

    /// When the timer will reach a value that is still ahead of it, unless that is centuries away.
    pub fn time_of(&self, ticks: u64, now: u64) -> Option<u64> {
        let ahead = ticks.checked_sub(self.ticks(now)).filter(|&ahead| ahead > 0)?;
        let time = (now / self.instructions_per_tick).checked_add(ahead)?.checked_mul(self.instructions_per_tick)?;
        (time < 1 << 62).then_some(time)
    }

    pub fn comparator(&self, hart: usize) -> u64 {
        self.comparators[hart]
    }

    pub fn lines(&self, hart: usize, ticks: u64) -> u64 {
        u64::from(self.software[hart]) << MACHINE_SOFTWARE | u64::from(ticks >= self.comparators[hart]) << MACHINE_TIMER
    }

    pub fn read(&self, offset: u64, now: u64) -> u64 {
        match offset {
            ..COMPARATORS => self.software.get(offset as usize / 4).is_some_and(|&is_set| is_set).into(),
            COMPARATORS..TIMER => {
                extract(self.comparators.get((offset - COMPARATORS) as usize / 8).copied().unwrap_or(0), offset)
            }
            _ => extract(self.ticks(now), offset),
        }
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8], now: u64) {
        if offset >= TIMER {
            self.offset = insert(self.ticks(now), offset, bytes).wrapping_sub(now / self.instructions_per_tick);
        } else if offset < COMPARATORS {
            if let Some(software) = self.software.get_mut(offset as usize / 4) {
                *software = bytes[0] & 1 != 0;
            }
        } else if let Some(comparator) = self.comparators.get_mut((offset - COMPARATORS) as usize / 8) {
            *comparator = insert(*comparator, offset, bytes);
        }
    }
}
