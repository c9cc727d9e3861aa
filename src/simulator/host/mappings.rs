//! Linux's system calls on the address space.

use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::errors::*;
use super::{Host, MAPPINGS};
use crate::memory::{PAGE, Permission, pieces};
use crate::{Hart, Memory};

pub const BRK: u64 = 214;
pub const MUNMAP: u64 = 215;
pub const MREMAP: u64 = 216;
pub const MMAP: u64 = 222;
pub const MPROTECT: u64 = 226;
pub const MADVISE: u64 = 233;

const PROT_WRITE: u64 = 2;
const MAP_SHARED: u64 = 1;
const MAP_KINDS: u64 = 3;
const MAP_FIXED: u64 = 0x10;
const MAP_ANONYMOUS: u64 = 0x20;
const MAP_FIXED_NOREPLACE: u64 = 0x10_0000;
const MREMAP_MAYMOVE: u64 = 1;
const MADV_DONTNEED: u64 = 4;

fn permission(protection: u64) -> Permission {
    match protection {
        0 => Permission::Reserved,
        _ if protection & PROT_WRITE != 0 => Permission::Write,
        _ => Permission::Read,
    }
}

fn pages(start: u64, length: u64) -> Outcome<Range<u64>> {
    if !start.is_multiple_of(PAGE) {
        return Err(INVALID);
    }
    let end = start.checked_add(length).filter(|&end| end <= MAPPINGS.end).ok_or(OUT_OF_MEMORY)?;
    Ok(start..end.next_multiple_of(PAGE))
}

impl Memory {
    fn is_free(&self, range: &Range<u64>) -> bool {
        self.find_room(range.clone(), range.end - range.start).is_some()
    }

    fn mapped_pages(&self, start: u64, length: u64) -> Outcome<Range<u64>> {
        let range = pages(start, length)?;
        if self.permits(start, range.end - start, Permission::Reserved) { Ok(range) } else { Err(OUT_OF_MEMORY) }
    }

    /// Whatever was there is gone.
    fn replace(&mut self, range: Range<u64>, permission: Option<Permission>) {
        self.discard(range.clone());
        self.protect(range, permission);
    }
}

impl Host {
    pub(super) fn mapping_call(&mut self, hart: &mut Hart, number: u64, arguments: [u64; 6]) -> Outcome {
        let ([start, length, third, fourth, ..], memory) = (arguments, &mut hart.memory);
        match number {
            BRK => return Ok(self.move_heap_end(memory, start)),
            MMAP => return self.map(hart, arguments),
            MREMAP => return remap(memory, start, length, third, fourth),
            MUNMAP if length == 0 => return Err(INVALID),
            MUNMAP => memory.replace(pages(start, length).or(Err(INVALID))?, None),
            MPROTECT => memory.protect(memory.mapped_pages(start, length)?, Some(permission(third))),
            MADVISE if third == MADV_DONTNEED => memory.discard(memory.mapped_pages(start, length)?),
            _ => return memory.mapped_pages(start, length).map(|_| 0),
        }
        Ok(0)
    }

    fn move_heap_end(&mut self, memory: &mut Memory, wanted: u64) -> u64 {
        if (self.heap.start..MAPPINGS.start).contains(&wanted) {
            let (old, new) = (self.heap.end.next_multiple_of(PAGE), wanted.next_multiple_of(PAGE));
            if new <= old {
                memory.replace(new..old, None);
            } else {
                memory.protect(old..new, Some(Permission::Write));
            }
            self.heap.end = wanted;
        }
        self.heap.end
    }

    fn map(&mut self, hart: &mut Hart, [hint, length, protection, flags, descriptor, offset]: [u64; 6]) -> Outcome {
        let (memory, is_file) = (&mut hart.memory, flags & MAP_ANONYMOUS == 0);
        // RV32 counts the offset in pages.
        let offset = if hart.machine.target.is_64_bit() { offset } else { offset * PAGE };
        if length == 0 || flags & MAP_KINDS == 0 || !offset.is_multiple_of(PAGE) {
            return Err(INVALID);
        }
        let size = if is_file { self.files.with_file(descriptor, NO_DEVICE, |file| file.metadata())?.len() } else { 0 };
        if is_file && flags & MAP_SHARED != 0 && protection & PROT_WRITE != 0 {
            return Err(NO_DEVICE);
        }
        let range = match pages(hint, length) {
            Ok(range) if flags & MAP_FIXED_NOREPLACE != 0 && !memory.is_free(&range) => return Err(EXISTS),
            wanted if flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) != 0 => wanted?,
            Ok(range) if hint != 0 && memory.is_free(&range) => range,
            _ => room(memory, length)?,
        };
        memory.replace(range.clone(), Some(Permission::Write));
        for (address, part) in pieces(range.start, size.saturating_sub(offset).min(range.end - range.start) as usize) {
            let mut bytes = vec![0; part.len()];
            let read = |file: &mut std::fs::File| file.read_exact_at(&mut bytes, offset + part.start as u64);
            if self.files.with_file(descriptor, NO_DEVICE, read).is_err() || memory.write(address, &bytes).is_err() {
                memory.replace(range, None);
                return Err(NOT_ALLOWED);
            }
        }
        memory.protect(range.clone(), Some(permission(protection)));
        Ok(range.start)
    }
}

fn room(memory: &Memory, length: u64) -> Outcome<Range<u64>> {
    pages(memory.find_room(MAPPINGS, pages(0, length)?.end).ok_or(OUT_OF_MEMORY)?, length)
}

fn remap(memory: &mut Memory, start: u64, old_length: u64, length: u64, flags: u64) -> Outcome {
    if flags & !MREMAP_MAYMOVE != 0 || length == 0 || !start.is_multiple_of(PAGE) {
        return Err(INVALID);
    }
    let old = memory.mapped_pages(start, old_length).or(Err(BAD_ADDRESS))?;
    let held = [Permission::Write, Permission::Read, Permission::Reserved]
        .into_iter()
        .find(|&held| memory.permits(start, 1, held));
    match pages(start, length) {
        Ok(new) if new.end <= old.end => memory.replace(new.end..old.end, None),
        Ok(new) if memory.is_free(&(old.end..new.end)) => memory.protect(old.end..new.end, held),
        _ if flags == 0 => return Err(OUT_OF_MEMORY),
        _ => {
            let new = room(memory, length)?;
            memory.protect(new.clone(), held);
            memory.move_pages(old.clone(), new.start);
            memory.protect(old, None);
            return Ok(new.start);
        }
    }
    Ok(start)
}
