//! The memory of a running model. Its own objects are apart from the program's memory and from each other: a value
//! remembers which object it is an address in, so an access beyond that object is caught whatever lies there.

use rustc_hash::FxHashMap;

use crate::run::Fault;

/// In bytes, for all of a model's objects together.
const MOST_BYTES: u64 = 16 << 20;
/// Objects get addresses at multiples of this, so that those of different ones differ.
const ALIGNMENT: u64 = 64;

/// The memory of the simulated program. An access is of one to eight bytes, and gives `None` if it faults.
pub trait Memory {
    fn load(&mut self, address: u64, bytes: u32) -> Option<u64>;
    fn store(&mut self, address: u64, bytes: u32, bits: u64) -> Option<()>;
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub bits: u128,
    /// The address of the start of the object that it points into. Any other address is the program's.
    pub object: Option<u64>,
}

impl Cell {
    pub fn number(bits: u128) -> Cell {
        Cell { bits, object: None }
    }

    pub fn plus(self, offset: u64) -> Cell {
        Cell { bits: (self.bits as u64).wrapping_add(offset).into(), ..self }
    }
}

#[derive(Default)]
pub struct Object {
    pub bytes: Vec<u8>,
    /// The addresses that it holds, by offset.
    pointers: FxHashMap<usize, u64>,
    pub is_read_only: bool,
}

#[derive(Default)]
pub struct Objects {
    by_address: FxHashMap<u64, Object>,
    next_address: u64,
    total: u64,
}

pub type Outcome<T> = Result<T, Fault<&'static str>>;

impl Objects {
    pub fn allocate(&mut self, size: u64) -> Outcome<Cell> {
        self.total = self
            .total
            .checked_add(size)
            .filter(|&total| total <= MOST_BYTES)
            .ok_or(Fault::Wrong("it needs too much memory"))?;
        // Addresses fit RV32, and come round again long after their objects have gone.
        let address = std::iter::repeat_with(|| {
            self.next_address = (self.next_address + ALIGNMENT) % (1 << 30);
            self.next_address + ALIGNMENT
        })
        .find(|address| !self.by_address.contains_key(address))
        .unwrap_or_default();
        self.next_address += size.next_multiple_of(ALIGNMENT);
        self.by_address.insert(address, Object { bytes: vec![0; size as usize], ..Object::default() });
        Ok(Cell { bits: address.into(), object: Some(address) })
    }

    pub fn free(&mut self, start: Cell) {
        self.total -= self.by_address.remove(&(start.bits as u64)).map_or(0, |object| object.bytes.len() as u64);
    }

    pub fn protect(&mut self, start: Cell) {
        self.by_address.entry(start.bits as u64).and_modify(|object| object.is_read_only = true);
    }

    fn place(&mut self, start: u64, address: Cell, bytes: u32) -> Outcome<(&mut Object, usize)> {
        let object = self.by_address.get_mut(&start).ok_or(Fault::Wrong("it uses a variable whose life has ended"))?;
        let offset = (address.bits as u64).wrapping_sub(start);
        let is_within = offset.checked_add(bytes.into()).is_some_and(|end| end <= object.bytes.len() as u64);
        if is_within { Ok((object, offset as usize)) } else { Err(Fault::Wrong("this access is out of bounds")) }
    }

    pub fn load(&mut self, address: Cell, bytes: u32, memory: &mut dyn Memory) -> Outcome<Cell> {
        let Some(start) = address.object else {
            let word =
                |at: u32| Some(u128::from(memory.load(address.plus(at.into()).bits as u64, bytes.min(8))?) << (8 * at));
            return (0..bytes).step_by(8).map(word).sum::<Option<u128>>().map(Cell::number).ok_or(Fault::Access);
        };
        let (object, offset) = self.place(start, address, bytes)?;
        let bits =
            object.bytes[offset..][..bytes as usize].iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        Ok(Cell { bits, object: object.pointers.get(&offset).copied() })
    }

    pub fn store(&mut self, address: Cell, bytes: u32, value: Cell, memory: &mut dyn Memory) -> Outcome<()> {
        let Some(start) = address.object else {
            let word = |at: u32| {
                memory.store(address.plus(at.into()).bits as u64, bytes.min(8), (value.bits >> (8 * at)) as u64)
            };
            return (0..bytes).step_by(8).try_for_each(word).ok_or(Fault::Access);
        };
        let (object, offset) = self.place(start, address, bytes)?;
        if object.is_read_only {
            return Err(Fault::Wrong("it writes to a constant"));
        }
        object.bytes[offset..][..bytes as usize].copy_from_slice(&value.bits.to_le_bytes()[..bytes as usize]);
        match value.object {
            Some(target) => object.pointers.insert(offset, target),
            None => object.pointers.remove(&offset),
        };
        Ok(())
    }
}
