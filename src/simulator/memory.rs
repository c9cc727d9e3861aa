//! The simulated address space: four gibibytes, whose pages come into being when they are first touched.

use std::ops::Range;

use crate::Trap;

pub const PAGE: u64 = 4096;
const ADDRESS_LIMIT: u64 = 1 << 32;
const PAGE_COUNT: usize = (ADDRESS_LIMIT / PAGE) as usize;

pub struct Memory {
    /// For each page, its place in `frames` if it may be read, or written; 0 if not, or if it is still untouched.
    readable: Vec<u32>,
    writable: Vec<u32>,
    frames: Vec<[u8; PAGE as usize]>,
    /// What may be touched, and whether it may be written.
    regions: Vec<(Range<u64>, bool)>,
}

impl Default for Memory {
    fn default() -> Memory {
        let frames = vec![[0; PAGE as usize]];
        Memory { readable: vec![0; PAGE_COUNT], writable: vec![0; PAGE_COUNT], frames, regions: Vec::new() }
    }
}

impl Memory {
    /// Makes the pages of a range accessible. They start as zeros. Fails if it is beyond the address space.
    pub fn map(&mut self, start: u64, size: u64, is_writable: bool) -> Option<()> {
        let end = start.checked_add(size).filter(|&end| end <= ADDRESS_LIMIT)?;
        let pages = start / PAGE..end.div_ceil(PAGE);
        match self.regions.last_mut() {
            Some((last, writable)) if *writable == is_writable && (last.start..=last.end).contains(&pages.start) => {
                last.end = last.end.max(pages.end);
            }
            _ => self.regions.push((pages, is_writable)),
        }
        Some(())
    }

    /// Puts the initial contents in mapped memory, even where it is read-only.
    pub fn initialize(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        self.each_byte(address, bytes.len(), false, |index, byte| *byte = bytes[index])
    }

    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        self.each_byte(address, bytes.len(), false, |index, byte| bytes[index] = *byte)
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        self.each_byte(address, bytes.len(), true, |index, byte| *byte = bytes[index])
    }

    /// Reads `size` bytes, at most eight, as an unsigned number.
    #[inline]
    pub fn load(&mut self, address: u64, size: u32) -> Result<u64, Trap> {
        let frame = self.readable.get((address / PAGE) as usize).copied().unwrap_or(0);
        if let Some(bytes) = self.frames[frame as usize][(address % PAGE) as usize..].first_chunk()
            && frame != 0
        {
            return Ok(u64::from_le_bytes(*bytes) & u64::MAX >> (64 - 8 * size));
        }
        let mut bytes = [0; 8];
        self.read(address, &mut bytes[..size as usize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    #[inline]
    pub fn store(&mut self, address: u64, size: u32, value: u64) -> Result<(), Trap> {
        let frame = self.writable.get((address / PAGE) as usize).copied().unwrap_or(0);
        if let Some(bytes) = self.frames[frame as usize][(address % PAGE) as usize..].first_chunk_mut()
            && frame != 0
        {
            let mask = u64::MAX >> (64 - 8 * size);
            *bytes = (u64::from_le_bytes(*bytes) & !mask | value & mask).to_le_bytes();
            return Ok(());
        }
        self.write(address, &value.to_le_bytes()[..size as usize])
    }

    /// The bytes up to the next zero.
    pub fn string(&mut self, address: u64) -> Result<Vec<u8>, Trap> {
        let bytes = (address..).map(|address| self.load(address, 1).map(|byte| byte as u8));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }

    #[cold]
    fn each_byte(
        &mut self,
        start: u64,
        length: usize,
        writes: bool,
        mut visit: impl FnMut(usize, &mut u8),
    ) -> Result<(), Trap> {
        let mut index = 0;
        while index < length {
            let address = start.wrapping_add(index as u64);
            let frame = self.frame(address / PAGE, writes).ok_or(Trap::BadAccess { address, writes })?;
            for byte in self.frames[frame][(address % PAGE) as usize..].iter_mut().take(length - index) {
                visit(index, byte);
                index += 1;
            }
        }
        Ok(())
    }

    fn frame(&mut self, page: u64, writes: bool) -> Option<usize> {
        let index = page as usize;
        let known = *if writes { &self.writable } else { &self.readable }.get(index)?;
        if known != 0 {
            return Some(known as usize);
        }
        let mut regions = self.regions.iter().filter(|(pages, _)| pages.contains(&page));
        regions.find(|&&(_, is_writable)| is_writable || !writes)?;
        if self.readable[index] == 0 {
            self.readable[index] = self.frames.len() as u32;
            self.frames.push([0; PAGE as usize]);
        }
        if writes {
            self.writable[index] = self.readable[index];
        }
        Some(self.readable[index] as usize)
    }
}
