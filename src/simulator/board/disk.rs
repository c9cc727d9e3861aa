//! A virtio block device, on version 2 of the memory-mapped transport. A request is done as soon as it is announced.

use super::devices::{extract, insert};
use crate::Memory;

const MAGIC: u64 = 0x00;
const VERSION: u64 = 0x04;
const DEVICE: u64 = 0x08;
const VENDOR: u64 = 0x0c;
const FEATURES: u64 = 0x10;
const FEATURES_PAGE: u64 = 0x14;
const QUEUE: u64 = 0x30;
const LARGEST_QUEUE: u64 = 0x34;
const QUEUE_SIZE: u64 = 0x38;
const QUEUE_READY: u64 = 0x44;
const NOTIFY: u64 = 0x50;
const INTERRUPT: u64 = 0x60;
const ACKNOWLEDGE: u64 = 0x64;
const STATUS: u64 = 0x70;
/// The addresses of the descriptors, of the requests and of the replies, sixteen bytes apart.
const RINGS: u64 = 0x80;
const RINGS_END: u64 = 0xb0;
const CAPACITY: u64 = 0x100;
const CAPACITY_END: u64 = 0x108;

const BLOCK_DEVICE: u64 = 2;
const QUEUE_LIMIT: u64 = 1024;
const SECTOR: u64 = 512;

const HAS_NEXT: u64 = 1;
const READ: u64 = 0;
const WRITE: u64 = 1;
const FLUSH: u64 = 4;
const DONE: u64 = 0;
const FAILED: u64 = 1;
const UNSUPPORTED: u64 = 2;

#[derive(Default)]
struct Transport {
    features_page: u64,
    queue: u64,
    queue_size: u64,
    is_ready: bool,
    rings: [u64; 3],
    served: u16,
    interrupts: bool,
    status: u64,
}

/// Without contents, it is an empty slot.
#[derive(Default)]
pub(super) struct Disk {
    contents: Option<Vec<u8>>,
    transport: Transport,
    is_line_new: bool,
}

impl Disk {
    pub fn new(contents: Option<Vec<u8>>) -> Disk {
        Disk { contents, ..Disk::default() }
    }

    /// The state of the interrupt line, if something has happened to it.
    pub fn line(&mut self) -> Option<bool> {
        std::mem::take(&mut self.is_line_new).then_some(self.transport.interrupts)
    }

    pub fn read(&self, offset: u64) -> u64 {
        let transport = &self.transport;
        match (offset, &self.contents) {
            (MAGIC, _) => u32::from_le_bytes(*b"virt").into(),
            (VERSION, _) => 2,
            // Drivers for this board look for QEMU's name.
            (VENDOR, _) => u32::from_le_bytes(*b"QEMU").into(),
            (_, None) => 0,
            (DEVICE, _) => BLOCK_DEVICE,
            // The one feature is number 32, which says that this is not a legacy device.
            (FEATURES, _) => (transport.features_page == 1).into(),
            (LARGEST_QUEUE, _) if transport.queue == 0 => QUEUE_LIMIT,
            (QUEUE_READY, _) => transport.is_ready.into(),
            (INTERRUPT, _) => transport.interrupts.into(),
            (STATUS, _) => transport.status,
            (CAPACITY..CAPACITY_END, Some(contents)) => extract(contents.len() as u64 / SECTOR, offset),
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8], memory: &mut Memory) {
        let (transport, value) = (&mut self.transport, insert(0, 0, bytes));
        match offset {
            FEATURES_PAGE => transport.features_page = value,
            QUEUE => transport.queue = value,
            QUEUE_SIZE => transport.queue_size = value.min(QUEUE_LIMIT),
            QUEUE_READY => transport.is_ready = value != 0,
            NOTIFY if transport.is_ready && transport.queue_size > 0 => {
                (0..QUEUE_LIMIT).try_for_each(|_| self.serve_next(memory));
            }
            ACKNOWLEDGE if value & 1 != 0 => (transport.interrupts, self.is_line_new) = (false, true),
            STATUS if value == 0 => (*transport, self.is_line_new) = (Transport::default(), true),
            STATUS => transport.status = value,
            RINGS..RINGS_END => {
                let ring = &mut transport.rings[(offset - RINGS) as usize / 16];
                *ring = insert(*ring, offset, bytes);
            }
            _ => {}
        }
    }

    /// Gives `None` once there are no more requests, or if the rings are not in memory.
    fn serve_next(&mut self, memory: &mut Memory) -> Option<()> {
        let Transport { rings: [descriptors, requests, replies], queue_size, served, .. } = self.transport;
        let mut field = |base: u64, offset: u64, size: u32| memory.load(base.checked_add(offset)?, size).ok();
        let slot = u64::from(served) % queue_size;
        if !(1..=queue_size).contains(&(field(requests, 2, 2)? as u16).wrapping_sub(served).into()) {
            return None;
        }
        let head = field(requests, 4 + 2 * slot, 2)?;
        let (mut buffers, mut index) = (Vec::new(), head);
        while (buffers.len() as u64) < queue_size {
            buffers.push((field(descriptors, 16 * index, 8)?, field(descriptors, 16 * index + 8, 4)?));
            if field(descriptors, 16 * index + 12, 2)? & HAS_NEXT == 0 {
                break;
            }
            index = field(descriptors, 16 * index + 14, 2)?;
        }
        let &[(header, _), ref data @ .., (status, _)] = buffers.as_slice() else { return None };
        let (kind, sector) = (field(header, 0, 4)?, field(header, 8, 8)?);
        let outcome = match kind {
            READ | WRITE => self.transfer(kind == WRITE, sector, data, memory).map_or(FAILED, |()| DONE),
            FLUSH => DONE,
            _ => UNSUPPORTED,
        };
        let written = 1 + if kind == READ { data.iter().map(|buffer| buffer.1).sum() } else { 0 };
        memory.store(status, 1, outcome).ok()?;
        memory.store(replies.checked_add(4 + 8 * slot)?, 8, written << 32 | head).ok()?;
        self.transport.served = served.wrapping_add(1);
        (self.transport.interrupts, self.is_line_new) = (true, true);
        memory.store(replies + 2, 2, self.transport.served.into()).ok()
    }

    fn transfer(&mut self, writes: bool, sector: u64, buffers: &[(u64, u64)], memory: &mut Memory) -> Option<()> {
        let mut rest = self.contents.as_mut()?.get_mut(usize::try_from(sector.checked_mul(SECTOR)?).ok()?..)?;
        for &(address, size) in buffers {
            let part = rest.split_off_mut(..size as usize)?;
            if writes { memory.read(address, part) } else { memory.write(address, part) }.ok()?;
        }
        Some(())
    }
}
