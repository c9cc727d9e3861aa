//! What an object tells the driver of its use of rcc's C library.
//!
//! The record follows the end of the ELF file. `ar` keeps it there, while any tool that changes the object, such as
//! `ld -r` or `objcopy`, drops it. So a record is never about other code than it was written for. With none, or one of
//! another version, a reference to `printf` or `scanf` may need anything.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rcc_base::Diagnostics;
use rcc_rtl::Module;

use super::formats::{self, Characters, FAMILIES};
use crate::{Invocation, Result};

/// It ends with the version.
const MAGIC: &[u8] = b"rcc-libc-1";
const SET_BYTES: usize = size_of::<Characters>();
const RECORD_BYTES: usize = FAMILIES.len() * SET_BYTES + 1 + MAGIC.len();

/// The headers whose types or constants differ from those of other libraries.
const PARTICULAR_HEADERS: [&str; 8] =
    ["errno.h", "fcntl.h", "locale.h", "setjmp.h", "signal.h", "stdio.h", "time.h", "wchar.h"];

#[derive(Default, PartialEq)]
pub struct Record {
    pub sets: [Characters; FAMILIES.len()],
    saw_headers: bool,
}

impl Record {
    pub fn read(object: &[u8]) -> Option<Record> {
        let bytes = object.last_chunk::<RECORD_BYTES>()?.strip_suffix(MAGIC)?;
        let (sets, flags) = bytes.as_chunks::<SET_BYTES>();
        Some(Record { sets: [0, 1].map(|family| Characters::from_le_bytes(sets[family])), saw_headers: flags != [0] })
    }
}

impl Invocation<'_> {
    /// What is to follow the object of a module that has just been lowered.
    pub fn record_of(&self, module: &Module, diagnostics: &Diagnostics) -> Vec<u8> {
        if !self.toolchain.libc.is_own {
            return Vec::new();
        }
        let is_particular = |name: &[u8]| {
            let header = name.strip_prefix(b"<rcc/runtime/include/").and_then(|rest| rest.strip_suffix(b">"));
            PARTICULAR_HEADERS.iter().any(|known| header == Some(known.as_bytes()))
        };
        let saw_headers = !self.settings.is_for_runtime
            && diagnostics.sources().inclusions().any(|it| is_particular(it.1.as_bytes()));
        let record = Record { sets: formats::of_module(module, self.target()), saw_headers };
        if record == Record::default() {
            return Vec::new();
        }
        [record.sets.map(Characters::to_le_bytes).as_flattened(), &[saw_headers.into()], MAGIC].concat()
    }

    /// Refuses to link another C library with an object that was compiled for rcc's.
    pub(super) fn check_headers(&self, inputs: &[OsString]) -> Result {
        let record_of = |path| {
            let (mut file, mut end) = (File::open(path).ok()?, [0; RECORD_BYTES]);
            file.seek(SeekFrom::End(-(RECORD_BYTES as i64))).and_then(|_| file.read_exact(&mut end)).ok()?;
            Record::read(&end)
        };
        let mut objects = inputs.iter().map(Path::new).filter(|path| path.is_file());
        match objects.find(|&path| record_of(path).is_some_and(|record| record.saw_headers)) {
            Some(path) => {
                Err(format!("{} was compiled for rcc's C library; link it with --libc=rcc", path.display()).into())
            }
            None => Ok(()),
        }
    }
}
