//! What a hart remembers so as to run quickly: where pages are, and where the operations for an address start.
//!
//! Addresses here are as a register holds them, so on RV32 they are sign-extended. Each table lists the entries that it has
//! filled, since a kernel empties them far more often than it fills them up.

use crate::memory::PAGE;
use crate::timing::PipelineId;

const PAGE_ENTRIES: usize = 1 << 11;
const JUMP_ENTRIES: usize = 1 << 12;
/// No page has this number, and no instruction this address.
const NOWHERE: u64 = u64::MAX;

#[derive(Default)]
pub(crate) struct Caches {
    pub readable: Pages,
    pub writable: Pages,
    pub jumps: Jumps,
    /// That of memory, when the entries were made.
    pub generation: u64,
}

impl Caches {
    pub fn forget_data(&mut self) {
        self.readable.clear();
        self.writable.clear();
    }

    pub fn forget_all(&mut self) {
        self.forget_data();
        self.jumps.clear();
    }
}

pub(crate) struct Pages {
    /// A page's number, and what to add to an address in it to get an offset in the array of frames.
    entries: [(u64, u64); PAGE_ENTRIES],
    filled: Vec<usize>,
}

impl Default for Pages {
    fn default() -> Pages {
        Pages { entries: [(NOWHERE, 0); _], filled: Vec::new() }
    }
}

impl Pages {
    /// An access that runs on into the next page is never found, since its last byte's page is in another entry.
    #[inline(always)]
    pub fn find(&self, address: u64, size: u64) -> Option<usize> {
        let (page, distance) = self.entries[(address / PAGE) as usize % PAGE_ENTRIES];
        if page == address.wrapping_add(size - 1) / PAGE { Some(address.wrapping_add(distance) as usize) } else { None }
    }

    pub fn remember(&mut self, address: u64, offset: usize) {
        let slot = (address / PAGE) as usize % PAGE_ENTRIES;
        if self.entries[slot].0 == NOWHERE {
            self.filled.push(slot);
        }
        self.entries[slot] = (address / PAGE, (offset as u64).wrapping_sub(address));
    }

    fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.entries[slot].0 = NOWHERE);
    }
}

pub(crate) struct Jumps {
    entries: [(u64, PipelineId, u32); JUMP_ENTRIES],
    filled: Vec<usize>,
}

impl Default for Jumps {
    fn default() -> Jumps {
        Jumps { entries: [(NOWHERE, PipelineId::default(), 0); _], filled: Vec::new() }
    }
}

impl Jumps {
    #[inline(always)]
    fn slot(address: u64, pipeline: PipelineId) -> usize {
        ((address / 2) as usize ^ usize::from(pipeline.0)) % JUMP_ENTRIES
    }

    /// The index of the first operation.
    #[inline(always)]
    pub fn find(&self, address: u64, pipeline: PipelineId) -> Option<usize> {
        let entry = &self.entries[Jumps::slot(address, pipeline)];
        if entry.0 == address && entry.1 == pipeline { Some(entry.2 as usize) } else { None }
    }

    pub fn remember(&mut self, address: u64, pipeline: PipelineId, operation: u32) {
        let slot = Jumps::slot(address, pipeline);
        if self.entries[slot].0 == NOWHERE {
            self.filled.push(slot);
        }
        self.entries[slot] = (address, pipeline, operation);
    }

    pub fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.entries[slot].0 = NOWHERE);
    }
}
