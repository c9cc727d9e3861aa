//! What a hart remembers so as to run quickly: where pages are, and where the operations for an address start.
//!
//! Addresses here are as a register holds them, so on RV32 they are sign-extended. Each table lists the entries that it has
//! filled, since a kernel empties them far more often than it fills them up.

use crate::memory::PAGE;
use crate::timing::PipelineId;

pub const PAGE_ENTRIES: usize = 1 << 11;
pub const JUMP_ENTRIES: usize = 1 << 12;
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
    /// No remembered page has ever ended beyond this offset.
    pub fn extent(&self) -> usize {
        self.readable.extent.max(self.writable.extent)
    }

    pub fn forget_data(&mut self) {
        self.readable.clear();
        self.writable.clear();
    }

    pub fn forget_all(&mut self) {
        self.forget_data();
        self.jumps.clear();
    }
}

#[derive(Clone, Copy)]
pub(super) struct PageEntry {
    pub page: u64,
    /// What to add to an address in the page, to get an offset in the array of frames.
    pub distance: u64,
}

pub(crate) struct Pages {
    pub(super) entries: [PageEntry; PAGE_ENTRIES],
    filled: Vec<usize>,
    extent: usize,
}

impl Default for Pages {
    fn default() -> Pages {
        Pages { entries: [PageEntry { page: NOWHERE, distance: 0 }; _], filled: Vec::new(), extent: 0 }
    }
}

impl Pages {
    /// An access that runs on into the next page is never found, since its last byte's page is in another entry.
    #[inline(always)]
    pub fn find(&self, address: u64, size: u64) -> Option<usize> {
        let PageEntry { page, distance } = self.entries[(address / PAGE) as usize % PAGE_ENTRIES];
        if page == address.wrapping_add(size - 1) / PAGE { Some(address.wrapping_add(distance) as usize) } else { None }
    }

    pub fn remember(&mut self, address: u64, offset: usize) {
        let slot = (address / PAGE) as usize % PAGE_ENTRIES;
        if self.entries[slot].page == NOWHERE {
            self.filled.push(slot);
        }
        self.entries[slot] = PageEntry { page: address / PAGE, distance: (offset as u64).wrapping_sub(address) };
        self.extent = self.extent.max(offset - (address % PAGE) as usize + PAGE as usize);
    }

    fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.entries[slot].page = NOWHERE);
    }
}

#[derive(Clone, Copy)]
pub(super) struct JumpEntry {
    pub address: u64,
    pub pipeline: u32,
    /// The offset of the host's code if there is any, and otherwise the index of the first operation.
    pub start: u32,
}

pub(crate) struct Jumps {
    pub(super) entries: [JumpEntry; JUMP_ENTRIES],
    first_steps: [u32; JUMP_ENTRIES],
    filled: Vec<usize>,
}

impl Default for Jumps {
    fn default() -> Jumps {
        Jumps {
            entries: [JumpEntry { address: NOWHERE, pipeline: 0, start: 0 }; _],
            first_steps: [0; _],
            filled: Vec::new(),
        }
    }
}

impl Jumps {
    #[inline(always)]
    fn slot(address: u64, pipeline: PipelineId) -> usize {
        ((address / 2) as usize ^ usize::from(pipeline.0)) % JUMP_ENTRIES
    }

    #[inline(always)]
    pub fn find(&self, address: u64, pipeline: PipelineId) -> Option<usize> {
        let entry = &self.entries[Jumps::slot(address, pipeline)];
        if entry.address == address && entry.pipeline == u32::from(pipeline.0) {
            Some(entry.start as usize)
        } else {
            None
        }
    }

    pub fn find_step(&self, address: u64, pipeline: PipelineId) -> Option<usize> {
        self.find(address, pipeline).map(|_| self.first_steps[Jumps::slot(address, pipeline)] as usize)
    }

    pub(super) fn remember(&mut self, address: u64, pipeline: PipelineId, start: usize, first_step: usize) {
        let slot = Jumps::slot(address, pipeline);
        self.first_steps[slot] = first_step as u32;
        if self.entries[slot].address == NOWHERE {
            self.filled.push(slot);
        }
        self.entries[slot] = JumpEntry { address, pipeline: pipeline.0.into(), start: start as u32 };
    }

    pub fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.entries[slot].address = NOWHERE);
    }
}
