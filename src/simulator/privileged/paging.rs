//! Address translation: Sv32, Sv39 and Sv48, with Svnapot. The hart sets the accessed and dirty bits itself, as QEMU's does.

use super::{Level, Privileged, field, status};
use crate::access::Location;
use crate::memory::{PAGE, Permission};
use crate::{Access, Hart, Memory, Trap};

const VALID: u64 = 1 << 0;
const READ: u64 = 1 << 1;
const WRITE: u64 = 1 << 2;
const EXECUTE: u64 = 1 << 3;
const USER: u64 = 1 << 4;
const ACCESSED: u64 = 1 << 6;
const DIRTY: u64 = 1 << 7;
const PAGE_NUMBER: u64 = ((1 << 44) - 1) << 10;
const RESERVED: u64 = ((1 << 9) - 1) << 54;
/// The entry is one of sixteen that map 64 KiB together.
const CONTIGUOUS: u64 = 1 << 63;
const CONTIGUOUS_SIZE: u64 = 16 * PAGE;

#[derive(Clone, Copy)]
struct Scheme {
    levels: u32,
    entry_bytes: u32,
    root: u64,
}

/// What `satp` asks for. `None` is a mode that does not exist, and no levels is no translation.
fn scheme(satp: u64, xlen: u32) -> Option<Scheme> {
    let (mode, root_bits) = if xlen == 32 { (satp >> 31, 22) } else { (satp >> 60, 44) };
    let levels = match (xlen, mode) {
        (_, 0) => 0,
        (32, _) => 2,
        (_, 8) => 3,
        (_, 9) => 4,
        _ => return None,
    };
    Some(Scheme { levels, entry_bytes: xlen / 8, root: (satp & ((1 << root_bits) - 1)) * PAGE })
}

pub fn is_supported(satp: u64, xlen: u32) -> bool {
    scheme(satp, xlen).is_some()
}

/// The entry that maps an address.
struct Leaf {
    entry: u64,
    entry_address: u64,
    physical: u64,
}

impl Privileged {
    fn walk(&self, memory: &mut Memory, scheme: Scheme, address: u64, access: Access) -> Result<Leaf, Trap> {
        let (fault, entry_bytes) = (Trap::PageFault(access, address), u64::from(scheme.entry_bytes));
        let entries = PAGE / entry_bytes;
        let unused_bits = u64::BITS - PAGE.ilog2() - scheme.levels * entries.ilog2();
        if entry_bytes == 8 && ((address << unused_bits) as i64 >> unused_bits) as u64 != address {
            return Err(fault);
        }
        let mut table = scheme.root;
        for level in (0..scheme.levels).rev() {
            let mut size = PAGE << (level * entries.ilog2());
            let entry_address = table + address / size % entries * entry_bytes;
            let is_allowed = self.protection.allows(entry_address, entry_bytes, Access::Read, Level::Supervisor);
            let (true, Ok(entry)) = (is_allowed, memory.load(entry_address, scheme.entry_bytes)) else {
                return Err(Trap::BadAccess(access, address));
            };
            table = field(entry, PAGE_NUMBER) * PAGE;
            if entry & VALID == 0 || entry & (READ | WRITE) == WRITE || entry & RESERVED != 0 {
                break;
            } else if entry & (READ | EXECUTE) == 0 {
                if entry & (USER | ACCESSED | DIRTY | CONTIGUOUS) != 0 {
                    break;
                }
                continue;
            } else if entry & CONTIGUOUS != 0 {
                if level != 0 || table % CONTIGUOUS_SIZE != CONTIGUOUS_SIZE / 2 {
                    break;
                }
                (size, table) = (CONTIGUOUS_SIZE, table - CONTIGUOUS_SIZE / 2);
            }
            if !table.is_multiple_of(size) {
                break;
            }
            return Ok(Leaf { entry, entry_address, physical: table + address % size });
        }
        Err(fault)
    }

    fn may_access(&self, entry: u64, access: Access, level: Level) -> bool {
        let suits_level = match (entry & USER != 0, level) {
            (is_for_user, Level::User) => is_for_user,
            (true, _) => self.has(status::SUM) && access != Access::Fetch,
            (false, _) => true,
        };
        let readable = if self.has(status::MXR) { READ | EXECUTE } else { READ };
        suits_level && entry & [EXECUTE, readable, WRITE][access as usize] != 0
    }

    fn active_scheme(&self, level: Level, xlen: u32) -> Option<Scheme> {
        scheme(self.translation, xlen).filter(|scheme| scheme.levels > 0 && level < Level::Machine)
    }
}

impl Hart<'_> {
    /// Where an access within one page goes.
    pub(crate) fn translate(&mut self, address: u64, size: u64, access: Access) -> Result<Location, Trap> {
        let level = match &self.privileged {
            Some(state) if access != Access::Fetch && state.has(status::MPRV) => {
                Level::from_bits(field(state.status, status::MPP)).unwrap_or(state.level)
            }
            _ => self.level(),
        };
        self.translate_at(level, address, size, access)
    }

    fn translate_at(&mut self, level: Level, address: u64, size: u64, access: Access) -> Result<Location, Trap> {
        let Some(state) = &self.privileged else { return Ok(Location { physical: address, is_uniform: true }) };
        let (mut physical, refusal) = (address, Trap::BadAccess(access, address));
        if let Some(scheme) = state.active_scheme(level, self.word_mode().bits()) {
            let leaf = state.walk(&mut self.memory, scheme, address, access)?;
            if !state.may_access(leaf.entry, access, level) {
                return Err(Trap::PageFault(access, address));
            }
            let marked = leaf.entry | ACCESSED | if access == Access::Write { DIRTY } else { 0 };
            let (at, bytes) = (leaf.entry_address, scheme.entry_bytes);
            if marked != leaf.entry
                && !(state.protection.allows(at, bytes.into(), Access::Write, Level::Supervisor)
                    && self.memory.store(at, bytes, marked).is_ok())
            {
                return Err(refusal);
            }
            physical = leaf.physical;
        }
        let is_uniform = state.protection.allows(physical / PAGE * PAGE, PAGE, access, level);
        if is_uniform || state.protection.allows(physical, size, access, level) {
            Ok(Location { physical, is_uniform })
        } else {
            Err(refusal)
        }
    }

    /// Whether an instruction could be fetched from there at that level.
    pub(super) fn check_fetch(&mut self, address: u64, level: Level) -> Result<(), Trap> {
        let physical = self.translate_at(level, address, 2, Access::Fetch)?.physical;
        let is_memory = self.memory.permits(physical, 2, Permission::Read);
        if is_memory { Ok(()) } else { Err(Trap::BadAccess(Access::Fetch, address)) }
    }

    /// The physical address that a debugger means.
    pub(crate) fn probe(&mut self, address: u64) -> Option<u64> {
        let Some(state) = &self.privileged else { return Some(address) };
        let Some(scheme) = state.active_scheme(state.level, self.word_mode().bits()) else { return Some(address) };
        state.walk(&mut self.memory, scheme, address, Access::Read).ok().map(|leaf| leaf.physical)
    }
}
