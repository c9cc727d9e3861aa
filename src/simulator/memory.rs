//! Physical memory: regions with permissions, whose pages come into being when they are first touched.
//!
//! Every page that exists is a frame of one array, so that a hart can remember where a page is as a plain offset. A frame
//! also notes which of its bytes have been decoded as instructions, and a write to one of those makes the page stale.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::board::Devices;
use crate::{Access, Trap};

pub const PAGE: u64 = 4096;
/// A program that is not on a board has this much address space.
const ADDRESS_LIMIT: u64 = 1 << 32;
/// Instructions are made of parcels of this many bytes.
const PARCEL: u64 = 2;

type Parcels = [bool; (PAGE / PARCEL) as usize];

/// Each allows what those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Permission {
    /// The addresses are taken, and nothing may be done with them.
    Reserved,
    Read,
    Write,
}

impl Permission {
    pub fn needed_for(access: Access) -> Permission {
        if access == Access::Write { Permission::Write } else { Permission::Read }
    }
}

struct Frame {
    offset: usize,
    code: Option<Box<Parcels>>,
}

#[derive(Default)]
pub struct Memory {
    pub(crate) bytes: Vec<u8>,
    /// By page number.
    frames: FxHashMap<u64, Frame>,
    unused_frames: Vec<usize>,
    /// The end and the permission, by the start. Neighbours differ in permission.
    regions: BTreeMap<u64, (u64, Permission)>,
    /// The numbers of the pages whose decoded instructions are out of date.
    pub(crate) stale_pages: Vec<u64>,
    /// Changes whenever harts must forget where pages are.
    pub(crate) generation: u64,
    pub(crate) devices: Option<Box<Devices>>,
}

/// The parts of a run of bytes that lie in one page each: their addresses, and their places in the run.
pub(crate) fn pieces(start: u64, length: usize) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let address = start.wrapping_add(done as u64);
        let part = done..length.min(done + (PAGE - address % PAGE) as usize);
        done = part.end;
        if part.is_empty() { None } else { Some((address, part)) }
    })
}

fn parcels(address: u64, size: u64) -> Range<usize> {
    (address % PAGE / PARCEL) as usize..(address % PAGE + size).div_ceil(PARCEL) as usize
}

impl Memory {
    /// Makes the pages of a range accessible. They start as zeros. Fails if it is beyond the address space.
    pub fn map(&mut self, start: u64, size: u64, is_writable: bool) -> Option<()> {
        let end = start.checked_add(size).filter(|&end| end <= ADDRESS_LIMIT)?;
        let permission = if is_writable { Permission::Write } else { Permission::Read };
        self.protect(start / PAGE * PAGE..end.next_multiple_of(PAGE), Some(permission));
        Some(())
    }

    /// Sets the permission of exactly these bytes, or leaves them out of every region. Their contents stay.
    pub(crate) fn protect(&mut self, range: Range<u64>, permission: Option<Permission>) {
        if range.is_empty() {
            return;
        }
        let touching = self.regions.range(..=range.end).rev().take_while(|(_, (end, _))| *end >= range.start);
        let touching: Vec<_> = touching.map(|(&start, &region)| (start, region)).collect();
        let mut merged = range.clone();
        for (start, (end, old)) in touching {
            self.regions.remove(&start);
            if Some(old) == permission {
                merged = merged.start.min(start)..merged.end.max(end);
                continue;
            }
            for rest in [start..range.start, range.end..end].into_iter().filter(|rest| !rest.is_empty()) {
                self.regions.insert(rest.start, (rest.end, old));
            }
        }
        if let Some(permission) = permission {
            self.regions.insert(merged.start, (merged.end, permission));
        }
        self.generation += 1;
    }

    /// Makes whole pages zeros again, and frees what they took.
    pub(crate) fn discard(&mut self, range: Range<u64>) {
        for page in range.start / PAGE..range.end / PAGE {
            let Some(frame) = self.frames.remove(&page) else { continue };
            self.unused_frames.push(frame.offset);
            if frame.code.is_some() {
                self.stale_pages.push(page);
            }
        }
        self.generation += 1;
    }

    /// Moves the contents of whole pages to others that have none.
    pub(crate) fn move_pages(&mut self, from: Range<u64>, to: u64) {
        for (old, new) in (from.start / PAGE..from.end / PAGE).zip(to / PAGE..) {
            let Some(frame) = self.frames.remove(&old) else { continue };
            self.stale_pages.extend(frame.code.map(|_| old));
            self.frames.insert(new, Frame { offset: frame.offset, code: None });
        }
        self.generation += 1;
    }

    /// Whether every byte of the range has at least this permission.
    pub(crate) fn permits(&self, start: u64, size: u64, needed: Permission) -> bool {
        let Some(last) = start.checked_add(size) else { return false };
        let mut address = start;
        while address < last {
            match self.regions.range(..=address).next_back() {
                Some((_, &(end, permission))) if address < end && permission >= needed => address = end,
                _ => return false,
            }
        }
        true
    }

    /// The lowest address in the range from which `size` bytes are in no region.
    pub(crate) fn find_room(&self, within: Range<u64>, size: u64) -> Option<u64> {
        let mut candidate = within.start;
        for (&start, &(end, _)) in &self.regions {
            if start >= candidate.checked_add(size)? {
                break;
            }
            candidate = candidate.max(end);
        }
        (candidate.checked_add(size)? <= within.end).then_some(candidate)
    }

    /// Where in `bytes` a part of one page is, if the access is permitted. A write makes the code there stale.
    pub(crate) fn offset(&mut self, address: u64, size: u64, access: Access) -> Option<usize> {
        if !self.permits(address, size, Permission::needed_for(access)) {
            return None;
        } else if access == Access::Write {
            self.overwrite_code(address, size);
        }
        Some(self.frame(address / PAGE)?.offset + (address % PAGE) as usize)
    }

    /// Notes that a part of one page has been decoded.
    pub(crate) fn mark_code(&mut self, address: u64, size: u64) {
        let Some(frame) = self.frames.get_mut(&(address / PAGE)) else { return };
        self.generation += u64::from(frame.code.is_none());
        frame.code.get_or_insert_with(|| Box::new([false; _]))[parcels(address, size)].fill(true);
    }

    /// Whether any of a part of one page has been decoded.
    pub(crate) fn has_code(&self, address: u64, size: u64) -> bool {
        let code = self.frames.get(&(address / PAGE)).and_then(|frame| frame.code.as_ref());
        code.is_some_and(|code| size == PAGE || code[parcels(address, size)].contains(&true))
    }

    fn overwrite_code(&mut self, address: u64, size: u64) {
        if self.has_code(address, size)
            && let Some(frame) = self.frames.get_mut(&(address / PAGE))
        {
            frame.code = None;
            self.stale_pages.push(address / PAGE);
            self.generation += 1;
        }
    }

    /// Fails if the host is out of memory.
    fn frame(&mut self, page: u64) -> Option<&Frame> {
        if !self.frames.contains_key(&page) {
            let offset = if let Some(offset) = self.unused_frames.pop() {
                self.bytes[offset..][..PAGE as usize].fill(0);
                offset
            } else {
                self.bytes.try_reserve(PAGE as usize).ok()?;
                self.bytes.extend_from_slice(&[0; PAGE as usize]);
                self.bytes.len() - PAGE as usize
            };
            self.frames.insert(page, Frame { offset, code: None });
        }
        self.frames.get(&page)
    }

    /// Writes even where memory is read-only, as a loader or a debugger does.
    pub fn initialize(&mut self, start: u64, bytes: &[u8]) -> Result<(), Trap> {
        for (address, part) in pieces(start, bytes.len()) {
            let size = part.len() as u64;
            let offset = self.offset(address, size, Access::Read).ok_or(Trap::BadAccess(Access::Write, address))?;
            self.overwrite_code(address, size);
            self.bytes[offset..][..part.len()].copy_from_slice(&bytes[part]);
        }
        Ok(())
    }

    pub fn read(&mut self, start: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        for (address, part) in pieces(start, bytes.len()) {
            let offset = self.offset(address, part.len() as u64, Access::Read);
            let offset = offset.ok_or(Trap::BadAccess(Access::Read, address))?;
            bytes[part.clone()].copy_from_slice(&self.bytes[offset..][..part.len()]);
        }
        Ok(())
    }

    pub fn write(&mut self, start: u64, bytes: &[u8]) -> Result<(), Trap> {
        for (address, part) in pieces(start, bytes.len()) {
            let offset = self.offset(address, part.len() as u64, Access::Write);
            let offset = offset.ok_or(Trap::BadAccess(Access::Write, address))?;
            self.bytes[offset..][..part.len()].copy_from_slice(&bytes[part]);
        }
        Ok(())
    }

    /// Reads `size` bytes, at most eight, as an unsigned number.
    pub fn load(&mut self, address: u64, size: u32) -> Result<u64, Trap> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes[..size as usize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn store(&mut self, address: u64, size: u32, value: u64) -> Result<(), Trap> {
        self.write(address, &value.to_le_bytes()[..size as usize])
    }
}
