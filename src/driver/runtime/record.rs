//! What an object tells the driver of its use of rcc's C library, and what all the inputs of a link come to.
//!
//! The record follows the end of the ELF file. `ar` keeps it there, while any tool that changes the object, such as
//! `ld -r` or `objcopy`, drops it. So a record is never about other code than it was written for. With none, or one of
//! another version, a reference to `printf` or `scanf` may need anything.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memchr::memmem;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};
use rcc_base::Diagnostics;
use rcc_rtl::Module;

use super::formats::{self, ALL, Characters, FAMILIES};
use crate::{Invocation, Result};

/// It ends with the version.
const MAGIC: &[u8] = b"rcc-libc-1";
const SET_BYTES: usize = size_of::<Characters>();
const RECORD_BYTES: usize = FAMILIES.len() * SET_BYTES + 1 + MAGIC.len();

/// The headers whose types or constants differ from those of other libraries.
const PARTICULAR_HEADERS: [&str; 8] =
    ["errno.h", "fcntl.h", "locale.h", "setjmp.h", "signal.h", "stdio.h", "time.h", "wchar.h"];

/// The words with which a script can bring in more inputs.
const INPUT_COMMANDS: [&str; 4] = ["INPUT", "GROUP", "STARTUP", "INCLUDE"];
/// These libraries are the runtime's own, unless the user has such files.
const OWN_LIBRARIES: [&str; 4] = ["c", "m", "gcc", "atomic"];

#[derive(Default, PartialEq)]
struct Record {
    sets: [Characters; FAMILIES.len()],
    saw_headers: bool,
}

impl Record {
    fn read(object: &[u8]) -> Option<Record> {
        let bytes = object.last_chunk::<RECORD_BYTES>()?.strip_suffix(MAGIC)?;
        let (sets, flags) = bytes.as_chunks::<SET_BYTES>();
        Some(Record { sets: [0, 1].map(|family| Characters::from_le_bytes(sets[family])), saw_headers: flags != [0] })
    }
}

/// Adds the needs of an object or an archive. Gives `None` for what cannot be read as one.
fn add_needs(sets: &mut [Characters; 2], bytes: &[u8]) -> Option<()> {
    if let Ok(archive) = ArchiveFile::parse(bytes) {
        // The members of a thin archive have no bytes here, and so are not read as objects.
        return archive.members().try_for_each(|member| add_needs(sets, member.ok()?.data(bytes).ok()?));
    }
    let (file, record) = (object::File::parse(bytes).ok()?, Record::read(bytes).unwrap_or_default());
    for symbol in file.symbols().filter(|symbol| symbol.is_undefined()) {
        let name = symbol.name_bytes().ok()?;
        if let Some(family) = formats::entry(name).map(|entry| entry.family) {
            sets[family] |= if record.sets[family] == 0 { ALL } else { record.sets[family] };
        }
    }
    Some(())
}

fn mentions<'w>(text: &[u8], words: impl IntoIterator<Item = &'w str>) -> bool {
    words.into_iter().any(|word| memmem::find(text, word.as_bytes()).is_some())
}

/// Whether a script can neither add inputs nor name the functions.
fn is_harmless(script: &[u8]) -> bool {
    let mut words = script.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    let brings_more = |word: &[u8]| INPUT_COMMANDS.iter().any(|command| command.as_bytes() == word);
    !mentions(script, FAMILIES) && std::str::from_utf8(script).is_ok() && !words.any(brings_more)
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

    /// What the whole link can ask of each family. Gives `None` unless every word of its command is understood.
    pub(super) fn needs_of(&self, inputs: &[OsString]) -> Option<[Characters; 2]> {
        let (settings, mut sets) = (&self.settings, [0; 2]);
        let are_harmless = |path| std::fs::read(path).is_ok_and(|script| is_harmless(&script));
        let scripts = settings.all_linker_scripts();
        if !settings.spec_files.is_empty() || !scripts.iter().all(are_harmless) {
            return None;
        }
        for word in inputs.iter().chain(&settings.linker_arguments) {
            let path = match word.as_bytes() {
                [b'-', b'l', name @ ..] => match self.user_library(OsStr::from_bytes(name)) {
                    None if OWN_LIBRARIES.iter().any(|own| own.as_bytes() == name) => continue,
                    found => found?,
                },
                [b'@', ..] | [b'-', b'L', ..] => return None,
                _ if Path::new(word).is_file() => word.into(),
                word if mentions(word, FAMILIES.into_iter().chain(["library", "script", "dT"])) => return None,
                _ => continue,
            };
            let bytes = std::fs::read(path).ok()?;
            if add_needs(&mut sets, &bytes).is_none() && (bytes.starts_with(b"!<") || !is_harmless(&bytes)) {
                return None;
            }
        }
        Some(sets)
    }

    fn user_library(&self, name: &OsStr) -> Option<PathBuf> {
        let file = match name.as_bytes() {
            [b':', exact @ ..] => OsStr::from_bytes(exact).to_owned(),
            _ => ["lib".as_ref(), name, ".a".as_ref()].join(OsStr::new("")),
        };
        let folders = self.settings.library_directories.iter().chain(&self.settings.tool_prefixes);
        folders.map(|folder| folder.join(&file)).find(|path| path.is_file())
    }
}
