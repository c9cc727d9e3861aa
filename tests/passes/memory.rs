//! The interpreter's memory: separate objects with gaps between them, in which each byte may be poison.

use std::collections::BTreeMap;

/// What a byte holds before anything is stored in it.
const UNSET: u8 = 0xa5;
const GAP: u64 = 64;

/// Bits, or poison.
pub type Datum = Option<u128>;
type Bytes = smallvec::SmallVec<[Option<u8>; 16]>;

#[derive(Clone)]
struct Object {
    bytes: Vec<Option<u8>>,
    /// A load may reach this far, since the bytes up to the object's alignment are on the same page.
    readable: u64,
    is_writable: bool,
}

#[derive(Clone, Default)]
pub struct Memory {
    objects: BTreeMap<u64, Object>,
}

impl Memory {
    /// The new object is no better aligned than was asked, so that a pass which assumes more is found out.
    pub fn allocate(&mut self, size: u64, alignment: u64) -> u64 {
        let alignment = alignment.max(1);
        let start = (self.end() + GAP).next_multiple_of(2 * alignment) + alignment;
        let object = Object {
            bytes: vec![Some(UNSET); size as usize],
            readable: size.next_multiple_of(alignment),
            is_writable: true,
        };
        self.objects.insert(start, object);
        start
    }

    pub fn end(&self) -> u64 {
        self.objects.last_key_value().map_or(0x10000, |(start, object)| start + object.readable + 1)
    }

    pub fn free_from(&mut self, address: u64) {
        self.objects.split_off(&address);
    }

    pub fn protect(&mut self, start: u64) {
        self.objects.get_mut(&start).expect("an object starts there").is_writable = false;
    }

    /// Starts or ends the life of an object, which loses its contents either way.
    pub fn set_life(&mut self, start: u64, is_alive: bool) {
        let object = self.objects.get_mut(&start).expect("an object starts there");
        object.bytes.fill(Some(UNSET));
        object.is_writable = is_alive;
    }

    pub fn read(&self, address: u64, size: u64) -> Result<Bytes, String> {
        match self.objects.range(..=address).next_back() {
            _ if size == 0 => Ok(Bytes::new()),
            Some((start, object)) if (address - start).saturating_add(size) <= object.readable => {
                let offsets = (address - start..).take(size as usize);
                Ok(offsets.map(|offset| object.bytes.get(offset as usize).copied().unwrap_or(Some(UNSET))).collect())
            }
            _ => Err(format!("a read of {size} bytes at {address:#x} is outside every object")),
        }
    }

    pub fn write(&mut self, address: u64, bytes: &[Option<u8>]) -> Result<(), String> {
        let found = self.objects.range_mut(..=address).next_back().filter(|(_, object)| object.is_writable);
        match found
            .and_then(|(start, object)| object.bytes.get_mut((address - start) as usize..)?.get_mut(..bytes.len()))
        {
            Some(place) => place.copy_from_slice(bytes),
            None if bytes.is_empty() => {}
            None => {
                return Err(format!("a write of {} bytes at {address:#x} is outside every live object", bytes.len()));
            }
        }
        Ok(())
    }

    pub fn load(&self, address: u64, size: u64) -> Result<Datum, String> {
        Ok(self.read(address, size)?.iter().rev().try_fold(0, |bits, &byte| Some(bits << 8 | u128::from(byte?))))
    }

    pub fn store(&mut self, address: u64, size: u64, datum: Datum) -> Result<(), String> {
        let bytes: Bytes = (0..size).map(|index| datum.map(|bits| (bits >> (8 * index)) as u8)).collect();
        self.write(address, &bytes)
    }
}
