//! Finding and reading files.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rcc_base::describe_io_error;

use crate::options::Options;
use crate::{Failure, Result};

#[derive(Default)]
pub struct Search {
    directories: Vec<PathBuf>,
    sysroot: PathBuf,
    /// The files that the command line names, and those that have been read.
    pub named: Vec<PathBuf>,
    pub opened: Vec<PathBuf>,
}

pub fn failure(path: &Path, error: &io::Error) -> Failure {
    format!("{}: {}", path.display(), describe_io_error(error)).into()
}

pub fn read(path: &Path) -> Result<&'static [u8]> {
    fs::read(path).map(|bytes| &*bytes.leak()).map_err(|error| failure(path, &error))
}

/// Comments in other encodings do no harm.
pub fn text_of(bytes: &'static [u8]) -> &'static str {
    str::from_utf8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned().leak())
}

pub fn read_text(path: &Path) -> Result<&'static str> {
    read(path).map(text_of)
}

/// What tells an ordinary file from every other.
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()))
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    identity(first).is_some_and(|first| Some(first) == identity(second))
}

impl Search {
    pub fn new(options: &Options) -> Search {
        let mut search = Search { sysroot: options.sysroot.clone(), ..Search::default() };
        options.directories.iter().for_each(|directory| search.add_directory(directory.clone()));
        search
    }

    pub fn add_directory(&mut self, directory: PathBuf) {
        self.directories.push(self.rooted(&directory));
    }

    /// A leading `=` or `$SYSROOT` stands for the sysroot.
    pub fn rooted(&self, path: &Path) -> PathBuf {
        let bytes = path.as_os_str().as_bytes();
        match bytes.strip_prefix(b"=").or_else(|| bytes.strip_prefix(b"$SYSROOT")) {
            Some(rest) => OsString::from_iter([self.sysroot.as_os_str(), OsStr::from_bytes(rest)]).into(),
            None => path.to_owned(),
        }
    }

    /// Looks in the current folder, then along `-L`, and then beside the latest file that was read.
    pub fn find_file(&self, name: &Path) -> Option<PathBuf> {
        let name = self.rooted(name);
        let beside = self.opened.last().and_then(|path| path.parent());
        let elsewhere = self.directories.iter().map(PathBuf::as_path).chain(beside).map(|folder| folder.join(&name));
        std::iter::once(name.clone()).chain(elsewhere).find(|path| path.exists() && !path.is_dir())
    }

    /// The files that `-lNAME` may mean, the best first.
    pub fn libraries(&self, name: &OsStr, is_static: bool) -> Vec<PathBuf> {
        let suffixes = if is_static { &[".a"][..] } else { &[".so", ".a"] };
        let names: Vec<OsString> = match name.as_bytes().strip_prefix(b":") {
            Some(exact) => vec![OsStr::from_bytes(exact).to_owned()],
            None => {
                suffixes.iter().map(|suffix| OsString::from_iter(["lib".as_ref(), name, suffix.as_ref()])).collect()
            }
        };
        let paths = self.directories.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        paths.filter(|path| path.is_file()).collect()
    }
}
