//! Finding and reading source files. Each path is asked of the system once.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;

use rcc_base::{Arrange, Name};
use rustc_hash::FxHashMap;

use crate::{DescribedBuiltin, limits, text};

/// The name by which a search path holds the headers that are built into the program. It is not on the disk.
pub const EMBEDDED_DIRECTORY: &str = "/rcc-embedded/include";

/// Likewise for the sources of the runtime, whose headers are in its folder `include`.
pub const RUNTIME_DIRECTORY: &str = "/rcc-embedded/runtime";

macro_rules! embedded {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("include/", $name))),)*] };
}

const EMBEDDED_HEADERS: &[(&str, &str)] = embedded! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h" "stddef.h"
    "stdint.h" "stdint-gcc.h" "stdnoreturn.h" "tgmath.h" "unwind.h" "riscv_bitmanip.h" "riscv_crypto.h"
    "riscv_ntlh.h" "riscv_vector.h" "gcov.h"
};

/// How a `.gch` file of rcc's starts. The number is the version of the format.
pub const PRECOMPILED_MARK: &str = "/* rcc precompiled header 1 */\n";

/// The name and text of every embedded header.
pub fn embedded_headers(builtins: &[DescribedBuiltin]) -> impl Iterator<Item = (&'static str, String)> {
    EMBEDDED_HEADERS.iter().map(|&(name, text)| (name, with_intrinsics(name, text, builtins)))
}

/// A header, followed by the names that the description gives it.
fn with_intrinsics(header: &str, text: &str, builtins: &[DescribedBuiltin]) -> String {
    let mut own: Vec<_> =
        builtins.iter().filter(|it| it.header.as_str() == header).map(|it| it.name.as_str()).collect();
    own.arrange();
    own.dedup();
    let definitions = own.iter().map(|name| format!("#define {} {name}\n", name.replacen("builtin_", "", 1)));
    text.to_owned() + &definitions.collect::<String>()
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// What tells a file or directory from all others, however it is named.
fn identity(path: &[u8]) -> Option<(u64, u64)> {
    if path == EMBEDDED_DIRECTORY.as_bytes() {
        return Some((0, 0));
    } else if path.starts_with(RUNTIME_DIRECTORY.as_bytes()) {
        return Some((0, path.len() as u64));
    }
    fs::metadata(as_path(path)).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[derive(Clone, Debug, Default)]
pub struct SearchPath {
    directories: Vec<Vec<u8>>,
    first_angled: usize,
    first_system: usize,
}

impl SearchPath {
    /// Leaves out directories that are missing or repeated. One that is also a system directory is only that.
    pub fn new(quoted: &[Vec<u8>], angled: &[Vec<u8>], system: &[Vec<u8>]) -> SearchPath {
        let distinct = |directories: &[Vec<u8>], seen: &mut Vec<(u64, u64)>| {
            let is_new = |directory: &&Vec<u8>| {
                identity(directory).filter(|found| !seen.contains(found)).map(|found| seen.push(found)).is_some()
            };
            directories.iter().filter(is_new).cloned().collect::<Vec<_>>()
        };
        let mut seen = Vec::new();
        let system = distinct(system, &mut seen);
        let quoted = distinct(quoted, &mut seen.clone());
        let angled = distinct(angled, &mut seen);
        let (first_angled, first_system) = (quoted.len(), quoted.len() + angled.len());
        SearchPath { directories: [quoted, angled, system].concat(), first_angled, first_system }
    }

    /// The directories for `#include "..."` alone, and those for both forms.
    pub fn directories(&self) -> (&[Vec<u8>], &[Vec<u8>]) {
        self.directories.split_at(self.first_angled)
    }

    pub(crate) fn first_angled(&self) -> usize {
        self.first_angled
    }
}

/// A file that the translation unit read.
#[derive(Clone, Copy, Debug)]
pub struct Dependency {
    pub path: Name,
    pub is_system: bool,
}

pub(crate) struct SourceFile {
    pub path: Name,
    pub text: Rc<[u8]>,
    /// While this macro is defined, including the file has no effect.
    pub guard: Option<Name>,
    /// It has been listed as a dependency, or is not to be.
    pub is_listed: bool,
    pub was_entered: bool,
}

/// A file, and how a search came upon it.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub file: usize,
    /// Where `#include_next` goes on from.
    pub next_directory: Option<usize>,
    pub is_system: bool,
}

/// Where a search looks.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    /// A directory to try first, and whether its files are system headers.
    pub nearby: Option<(&'a [u8], bool)>,
    pub first_directory: usize,
}

impl Search<'_> {
    /// Calls `probe` with each directory in turn until it finds something, and says how `Found` describes that.
    pub fn run<T>(
        self,
        path: &SearchPath,
        name: &[u8],
        mut probe: impl FnMut(&[u8]) -> io::Result<Option<T>>,
    ) -> io::Result<Option<(T, Option<usize>, bool)>> {
        if name.starts_with(b"/") {
            return Ok(probe(b"")?.map(|found| (found, None, false)));
        }
        let nearby = self.nearby.map(|(directory, is_system)| (directory, 0, is_system));
        let listed = path.directories.iter().enumerate().skip(self.first_directory);
        let listed = listed.map(|(index, directory)| (&directory[..], index + 1, index >= path.first_system));
        for (directory, next, is_system) in nearby.into_iter().chain(listed) {
            if let Some(found) = probe(directory)? {
                return Ok(Some((found, Some(next), is_system)));
            }
        }
        Ok(None)
    }
}

pub(crate) fn joined(directory: &[u8], name: &[u8]) -> Vec<u8> {
    let separator: &[u8] = if directory.is_empty() || directory.ends_with(b"/") { b"" } else { b"/" };
    [directory, separator, name].concat()
}

/// Room for this much costs less than asking the system for a file's size.
const USUAL_FILE_BYTES: usize = 120 << 10;

/// Reads at most `most` bytes of a file. A directory counts as missing.
pub(crate) fn read(path: &[u8], most: u64) -> io::Result<Option<Vec<u8>>> {
    let read = || {
        let file = File::open(as_path(path))?;
        let mut bytes = Vec::with_capacity(USUAL_FILE_BYTES);
        file.take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    match read() {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => Ok(None),
            _ => Err(error),
        },
    }
}

/// A few standard headers, and a few directories to seek them in, make about this many.
const USUAL_PATHS: usize = 800;

pub(crate) struct Files {
    pub all: Vec<SourceFile>,
    by_path: FxHashMap<Vec<u8>, Option<usize>>,
    absent_folders: FxHashMap<Vec<u8>, bool>,
    /// What a name has led to, from each starting place in the path. Headers include the same few again and again.
    searches: FxHashMap<(Name, usize), Option<Found>>,
    /// The files that hold `#pragma once`.
    pub once_only: Vec<usize>,
    trigraphs: bool,
    runtime_files: &'static [(&'static str, &'static str)],
    builtins: Vec<DescribedBuiltin>,
}

impl Files {
    pub fn new(options: &crate::Options) -> Files {
        Files {
            runtime_files: options.runtime_files,
            builtins: options.builtins.clone(),
            all: Vec::new(),
            by_path: FxHashMap::with_capacity_and_hasher(USUAL_PATHS, Default::default()),
            searches: FxHashMap::default(),
            absent_folders: FxHashMap::default(),
            once_only: Vec::new(),
            trigraphs: options.replaces_trigraphs(),
        }
    }

    pub fn add(&mut self, path: Name, bytes: Vec<u8>, is_listed: bool) -> usize {
        let text = text::normalize(bytes, self.trigraphs).into();
        self.all.push(SourceFile { path, text, guard: None, is_listed, was_entered: false });
        self.all.len() - 1
    }

    pub fn find(&mut self, path: &SearchPath, search: Search, name: &[u8]) -> io::Result<Option<Found>> {
        let key = search.nearby.is_none().then(|| (Name::from_bytes(name), search.first_directory));
        if let Some(&found) = key.and_then(|key| self.searches.get(&key)) {
            return Ok(found);
        }
        let found = search.run(path, name, |directory| self.load(directory, name))?;
        let found = found.map(|(file, next_directory, is_system)| Found { file, next_directory, is_system });
        self.searches.extend(key.map(|key| (key, found)));
        Ok(found)
    }

    /// A `.gch` file stands in for a header that is itself nowhere on the path.
    pub fn find_precompiled(&mut self, path: &SearchPath, search: Search, name: &[u8]) -> Option<Found> {
        let found = self.find(path, search, &[name, b".gch"].concat()).ok()??;
        self.all[found.file].text.starts_with(PRECOMPILED_MARK.as_bytes()).then_some(found)
    }

    fn load(&mut self, directory: &[u8], name: &[u8]) -> io::Result<Option<usize>> {
        let path = joined(directory, name);
        if let Some(&known) = self.by_path.get(&path) {
            return Ok(known);
        }
        let file = if directory == EMBEDDED_DIRECTORY.as_bytes() {
            // Tools that read line markers, such as ccache, do not look for a name in angle brackets.
            let header = EMBEDDED_HEADERS.iter().find(|header| header.0.as_bytes() == name);
            let header = header.map(|&(name, text)| (name, with_intrinsics(name, text, &self.builtins)));
            header.map(|(name, text)| self.add(Name::new(&format!("<rcc/{name}>")), text.into(), true))
        } else if let Some([b'/', inner @ ..]) = path.strip_prefix(RUNTIME_DIRECTORY.as_bytes()) {
            let file = self.runtime_files.iter().find(|file| file.0.as_bytes() == inner);
            file.map(|&(name, text)| self.add(Name::new(&format!("<rcc/runtime/{name}>")), text.into(), true))
        } else if self.lacks_folder(directory, name) {
            None
        } else {
            match read(&path, limits::FILE_BYTES)? {
                Some(bytes) if bytes.len() as u64 == limits::FILE_BYTES => return Err(ErrorKind::FileTooLarge.into()),
                bytes => bytes.map(|bytes| self.add(Name::from_bytes(&path), bytes, false)),
            }
        };
        self.by_path.insert(path, file);
        Ok(file)
    }

    /// Whether `name` starts with a folder that `directory` lacks. One question then answers for all of `bits/`.
    fn lacks_folder(&mut self, directory: &[u8], name: &[u8]) -> bool {
        let Some(length) = name.iter().position(|&byte| byte == b'/').filter(|&length| length > 0) else {
            return false;
        };
        let is_absent = |path: &Vec<u8>| matches!(as_path(path).try_exists(), Ok(false));
        *self.absent_folders.entry(joined(directory, &name[..length])).or_insert_with_key(is_absent)
    }

    /// Whether this file, under any name, has said `#pragma once`.
    pub fn is_once_only(&self, index: usize) -> bool {
        let file = &self.all[index];
        let is_same = |other: &SourceFile| {
            other.text == file.text && identity(other.path.as_bytes()) == identity(file.path.as_bytes())
        };
        self.once_only.iter().any(|&other| other == index || is_same(&self.all[other]))
    }
}
