//! The files named on the command line.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rcc_base::Name;
use rcc_preprocess::limits::FILE_BYTES;

use super::Result;
use super::output::failure;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    C,
    Header,
    PreprocessedC,
    AssemblyWithMacros,
    Assembly,
    Rtl,
    /// A language that rcc lacks, by its name after `-x`.
    Foreign(&'static str),
}

/// Each kind's name after `-x`, and its extensions.
const KINDS: &[(Kind, &str, &[&str])] = &[
    (Kind::C, "c", &["c"]),
    (Kind::Header, "c-header", &["h"]),
    (Kind::PreprocessedC, "cpp-output", &["i"]),
    (Kind::AssemblyWithMacros, "assembler-with-cpp", &["S", "sx"]),
    (Kind::Assembly, "assembler", &["s"]),
    (Kind::Rtl, "rtl", &["rtl"]),
];

/// The same for the languages that GCC is asked to compile.
const OTHER_LANGUAGES: &[(&str, &[&str])] = &[
    ("c++", &["cc", "cp", "cpp", "cxx", "c++", "C", "CPP"]),
    ("c++-header", &["hh", "H", "hp", "hxx", "hpp", "HPP", "h++", "tcc"]),
    ("c++-cpp-output", &["ii"]),
    ("objective-c", &["m"]),
    ("objective-c++", &["mm", "M"]),
    ("f77", &["f", "for", "ftn"]),
    ("f77-cpp-input", &["F", "FOR", "FTN", "fpp", "FPP"]),
    ("f95", &["f90", "f95", "f03", "f08"]),
    ("f95-cpp-input", &["F90", "F95", "F03", "F08"]),
    ("ada", &["ads", "adb"]),
    ("go", &["go"]),
];

fn kinds() -> impl Iterator<Item = (Kind, &'static str, &'static [&'static str])> {
    let others = OTHER_LANGUAGES.iter().map(|&(name, extensions)| (Kind::Foreign(name), name, extensions));
    KINDS.iter().copied().chain(others)
}

impl Kind {
    /// What `g++` takes such a file for.
    pub fn as_cxx(self) -> Kind {
        match self {
            Kind::C => Kind::Foreign("c++"),
            Kind::Header => Kind::Foreign("c++-header"),
            other => other,
        }
    }

    /// Whether compiling it gives a precompiled header, and nothing to link.
    pub fn is_header(self) -> bool {
        matches!(self, Kind::Header | Kind::Foreign("c++-header"))
    }

    /// The meaning of `-x NAME`, where `none` leaves it to the extensions.
    pub fn from_name(name: &str) -> Result<Option<Kind>> {
        match kinds().find(|kind| kind.1 == name) {
            None if name != "none" => {
                Err(format!("the languages are {}", kinds().map(|kind| kind.1).collect::<Vec<_>>().join(", ")).into())
            }
            found => Ok(found.map(|kind| kind.0)),
        }
    }
}

pub fn path_of(name: Name) -> &'static Path {
    Path::new(OsStr::from_bytes(name.as_bytes()))
}

#[derive(Clone, Debug)]
pub enum Input {
    Source(Source),
    /// An object file, a library, or whatever else the linker may make of it.
    Object(PathBuf),
    /// An option whose place among the files matters.
    LinkerArgument(OsString),
}

impl Input {
    /// Assembling and linking need only an instruction's bits.
    pub fn may_need_models(&self) -> bool {
        matches!(self, Input::Source(source) if !matches!(source.kind, Kind::Assembly | Kind::AssemblyWithMacros))
    }

    pub fn new(path: &OsStr, kind: Option<Kind>) -> Result<Input> {
        let path = PathBuf::from(path);
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        let by_extension = kinds().find(|kind| kind.2.contains(&extension)).map(|kind| kind.0);
        match kind.or(by_extension) {
            Some(kind) => Ok(Input::Source(Source { path, kind })),
            None => Ok(Input::Object(path)),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Input::Source(Source { path, .. }) | Input::Object(path) => Some(path),
            Input::LinkerArgument(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub kind: Kind,
}

impl Source {
    pub fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// The name in messages and in `__FILE__`.
    pub fn name(&self) -> Name {
        Name::from_bytes(if self.is_standard_input() { b"<stdin>" } else { self.path.as_os_str().as_bytes() })
    }

    /// A file in the current directory that is named after this one.
    pub fn product(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        if let Some(text) = crate::runtime::source(&self.path) {
            return Ok(text.into());
        }
        let mut bytes = Vec::new();
        let length = if self.is_standard_input() {
            std::io::stdin().take(FILE_BYTES).read_to_end(&mut bytes)
        } else {
            std::fs::File::open(&self.path).and_then(|file| {
                bytes.reserve(file.metadata()?.len().min(FILE_BYTES) as usize + 1);
                file.take(FILE_BYTES).read_to_end(&mut bytes)
            })
        };
        match length.map_err(|error| failure(&self.path, &error))? as u64 {
            FILE_BYTES => Err(format!("{}: a source file must be smaller than 1 GiB", self.path.display()).into()),
            _ => Ok(bytes),
        }
    }
}
