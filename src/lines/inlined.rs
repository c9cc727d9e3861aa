//! The functions that an address is in. A unit is read only when one of its addresses is asked about.

use crate::{Bytes, Sections};

pub struct Calls<'d>(addr2line::Context<Bytes<'d>>);

pub struct Call<'c> {
    pub function: Option<String>,
    /// The file and the line.
    pub place: Option<(&'c str, u32)>,
}

impl<'d> Calls<'d> {
    pub fn read(sections: Sections<'_, 'd>) -> Option<Calls<'d>> {
        addr2line::Context::from_dwarf(crate::dwarf(sections)).ok().map(Calls)
    }

    pub fn line_at(&self, address: u64) -> Option<(&str, u32)> {
        let location = self.0.find_location(address).ok()??;
        location.file.zip(location.line)
    }

    /// From the last one inlined outwards.
    pub fn at(&self, address: u64) -> Vec<Call<'_>> {
        let Ok(mut frames) = self.0.find_frames(address).skip_all_loads() else { return Vec::new() };
        let mut calls = Vec::new();
        while let Ok(Some(frame)) = frames.next() {
            calls.push(Call {
                function: frame.function.and_then(|function| Some(function.raw_name().ok()?.into_owned())),
                place: frame.location.and_then(|location| location.file.zip(location.line)),
            });
        }
        calls
    }
}
