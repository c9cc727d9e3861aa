//! The forms that programmers of flash memory take: raw bytes, and Intel HEX.

use std::fmt::Write;

use rcc_base::Arrange;

use super::{Contents, SIZE_LIMIT};
use crate::Result;
use crate::state::Link;

const RECORD_BYTES: u64 = 16;
/// A record has 16 bits of its address, and an earlier one gives the rest.
const BANK_BYTES: u64 = 1 << 16;
const DATA: u8 = 0;
const END: u8 = 1;
const BANK: u8 = 4;
const START: u8 = 5;

fn record(text: &mut String, kind: u8, offset: u16, data: &[u8]) {
    let bytes = [&[data.len() as u8][..], &offset.to_be_bytes(), &[kind], data].concat();
    let checksum = bytes.iter().fold(0u8, |sum, byte| sum.wrapping_sub(*byte));
    text.push(':');
    for byte in bytes.into_iter().chain([checksum]) {
        let _ = write!(text, "{byte:02X}");
    }
    text.push_str("\r\n");
}

impl Link {
    /// The name, load address and bytes of each section that is loaded, in order.
    fn loaded<'c>(&self, contents: &'c Contents) -> Vec<(&'static str, u64, &'c [u8])> {
        let mask = if self.is_64_bit() { u64::MAX } else { u32::MAX.into() };
        let outputs = self.outputs.iter().filter(|(id, output)| output.is_loaded() && !contents[*id].is_empty());
        let mut loaded: Vec<_> =
            outputs.map(|(id, output)| (output.name(), output.load_address & mask, &contents[id][..])).collect();
        loaded.arrange_by_key(|section| section.1);
        loaded
    }

    pub(super) fn raw_image(&self, contents: &Contents) -> Result<Vec<u8>> {
        let (loaded, mut image) = (self.loaded(contents), Vec::new());
        for &(name, address, bytes) in &loaded {
            let (first, start, _) = loaded[0];
            let end = (address - start).saturating_add(bytes.len() as u64);
            if end >= SIZE_LIMIT / 2 {
                let places = format!("'{first}' is loaded at {start:#x}, and '{name}' at {address:#x}");
                return Err(format!("a raw image would have 1 GiB or more: {places}").into());
            }
            image.resize(image.len().max(end as usize), self.options.gap_fill);
            image[(address - start) as usize..end as usize].copy_from_slice(bytes);
        }
        Ok(image)
    }

    pub(super) fn intel_hex(&self, contents: &Contents, entry: u64) -> Result<Vec<u8>> {
        let (mut text, mut bank) = (String::new(), 0);
        for (name, mut address, mut bytes) in self.loaded(contents) {
            if address.saturating_add(bytes.len() as u64) > 1 << 32 {
                return Err(format!("section '{name}' is loaded at {address:#x}, which Intel HEX cannot say").into());
            }
            while !bytes.is_empty() {
                if address / BANK_BYTES != bank {
                    bank = address / BANK_BYTES;
                    record(&mut text, BANK, 0, &(bank as u16).to_be_bytes());
                }
                let length = RECORD_BYTES.min(BANK_BYTES - address % BANK_BYTES).min(bytes.len() as u64);
                record(&mut text, DATA, address as u16, &bytes[..length as usize]);
                (address, bytes) = (address + length, &bytes[length as usize..]);
            }
        }
        if let Ok(entry @ 1..) = u32::try_from(entry) {
            record(&mut text, START, 0, &entry.to_be_bytes());
        }
        record(&mut text, END, 0, &[]);
        Ok(text.into_bytes())
    }
}
