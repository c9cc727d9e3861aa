//! A hart's accesses to memory: through translation and protection, past the debugger's watchpoints, to memory or a device.

use std::ops::Range;

use smallvec::SmallVec;

use crate::memory::{PAGE, Permission, pieces};
use crate::{Access, Hart, Trap};

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Watchpoint {
    pub addresses: Range<u64>,
    pub access: Access,
}

/// Where an access within one page goes.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub physical: u64,
    /// Translation, protection and watchpoints treat the whole page alike.
    pub is_uniform: bool,
}

/// The virtual and the physical address of a part of an access, and its place among the bytes.
type Piece = (u64, u64, Range<usize>);

impl Hart<'_> {
    pub(crate) fn locate(&mut self, address: u64, size: u64, access: Access) -> Result<Location, Trap> {
        let mut location = self.translate(address, size, access)?;
        for watched in self.watchpoints.iter().filter(|watched| watched.access == access) {
            let Range { start, end } = watched.addresses;
            if address < end && start < address.saturating_add(size) {
                return Err(Trap::Watched(access, start.max(address)));
            }
            location.is_uniform &= !(start / PAGE..=end / PAGE).contains(&(address / PAGE));
        }
        Ok(location)
    }

    /// Locates each page's part of an access, so that none starts unless all can.
    fn locate_all(&mut self, start: u64, length: usize, access: Access) -> Result<SmallVec<[Piece; 2]>, Trap> {
        if self.requires_alignment && !start.is_multiple_of(length as u64) {
            return Err(Trap::Misaligned(access, start));
        }
        let locate = |(address, part): (u64, Range<usize>)| {
            let (address, size) = (address & self.address_mask(), part.len() as u64);
            let physical = self.locate(address, size, access)?.physical;
            let is_memory = self.memory.permits(physical, size, Permission::needed_for(access));
            if !is_memory && part.len() < length {
                return Err(Trap::BadAccess(access, address));
            }
            Ok((address, physical, part))
        };
        pieces(start, length).map(locate).collect()
    }

    /// Reads as the current instruction would.
    pub fn read_memory(&mut self, start: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        for (address, physical, part) in self.locate_all(start, bytes.len(), Access::Read)? {
            let bytes = &mut bytes[part];
            if self.memory.read(physical, bytes).is_err() {
                let (now, size) = (self.now(), bytes.len());
                let value = self.memory.devices.as_mut().and_then(|devices| devices.read(physical, size, now));
                bytes.copy_from_slice(&value.ok_or(Trap::BadAccess(Access::Read, address))?.to_le_bytes()[..size]);
                self.ask_for_attention();
            }
        }
        Ok(())
    }

    /// Writes as the current instruction would.
    pub fn write_memory(&mut self, start: u64, bytes: &[u8]) -> Result<(), Trap> {
        for (address, physical, part) in self.locate_all(start, bytes.len(), Access::Write)? {
            let bytes = &bytes[part];
            if self.memory.write(physical, bytes).is_err() {
                let (now, refusal) = (self.now(), Trap::BadAccess(Access::Write, address));
                let mut devices = self.memory.devices.take().ok_or(refusal.clone())?;
                let outcome = devices.write(physical, bytes, now, &mut self.memory);
                self.memory.devices = Some(devices);
                self.ask_for_attention();
                outcome.unwrap_or(Err(refusal))?;
            }
        }
        Ok(())
    }

    /// Where in the array of frames a plain access goes, if it is one. The page is remembered if all of it is alike.
    pub(crate) fn find_offset(&mut self, address: u64, size: u64, access: Access) -> Option<usize> {
        let address = address & self.address_mask();
        if address % PAGE + size > PAGE {
            return None;
        }
        let Location { physical, is_uniform } = self.locate(address, size, access).ok()?;
        let (writes, page) = (access == Access::Write, physical / PAGE * PAGE);
        if writes && self.memory.has_code(physical, size) {
            return None;
        }
        let offset = self.memory.offset(physical, size, access)?;
        if is_uniform
            && !(writes && self.memory.has_code(page, PAGE))
            && self.memory.permits(page, PAGE, Permission::needed_for(access))
        {
            let in_register = self.word_mode().wrap(address as i64) as u64;
            let pages = if writes { &mut self.caches.writable } else { &mut self.caches.readable };
            pages.remember(in_register, offset);
        }
        Some(offset)
    }

    /// Reads as a debugger does: whatever the protection, with no effect, and never from a device.
    pub fn peek(&mut self, start: u64, bytes: &mut [u8]) -> Option<()> {
        pieces(start, bytes.len()).try_for_each(|(address, part)| {
            let physical = self.probe(address)?;
            self.memory.read(physical, &mut bytes[part]).ok()
        })
    }

    /// Peeks at `size` bytes, at most eight, as an unsigned number.
    pub fn peek_number(&mut self, address: u64, size: u32) -> Option<u64> {
        let mut bytes = [0; 8];
        self.peek(address, &mut bytes[..size as usize])?;
        Some(u64::from_le_bytes(bytes))
    }

    /// The bits of the instruction at an address.
    pub fn peek_instruction(&mut self, address: u64) -> Option<u64> {
        let length = rcc_machine::instruction_length(self.peek_number(address, 2)? as u16);
        self.peek_number(address, length.into())
    }

    /// Writes as a debugger does.
    pub fn poke(&mut self, start: u64, bytes: &[u8]) -> Option<()> {
        pieces(start, bytes.len()).try_for_each(|(address, part)| {
            let physical = self.probe(address)?;
            self.memory.initialize(physical, &bytes[part]).ok()
        })
    }
}
