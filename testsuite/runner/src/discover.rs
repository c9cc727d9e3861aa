//! Finds test files.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::directive::{self, Directive};
use crate::split_options;

/// A folder that holds a file of this name is not searched.
const NO_TESTS: &str = ".no-tests";

/// Files of these kinds are tests only if they have a directive.
const OTHER_SOURCES: [&str; 4] = ["i", "s", "S", "rtl"];

#[derive(Debug)]
pub struct TestFile {
    /// The path from the folder that was searched.
    pub name: String,
    pub path: PathBuf,
    pub(crate) directives: Vec<Directive>,
}

impl TestFile {
    fn read(path: &Path, name: &Path) -> io::Result<TestFile> {
        let bytes = fs::read(path).map_err(|error| located(path, error))?;
        let directives = directive::parse(&String::from_utf8_lossy(&bytes));
        Ok(TestFile { name: name.display().to_string(), path: std::path::absolute(path)?, directives })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn additional_sources(&self) -> impl Iterator<Item = PathBuf> {
        let directives = self.directives.iter().filter(|directive| directive.name == "dg-additional-sources");
        let lists = directives.filter_map(|directive| directive.arguments.as_ref().ok()?.first());
        lists.flat_map(|list| split_options(list)).map(|name| self.folder().join(name))
    }
}

/// The tests at `paths`, which are files, or folders to search in order of name.
pub fn discover(paths: &[PathBuf]) -> io::Result<Vec<TestFile>> {
    let mut tests = Vec::new();
    for path in paths {
        if path.is_dir() {
            // Two folders may hold files of one name.
            search(path, if paths.len() == 1 { path } else { Path::new("") }, &mut tests)?;
        } else {
            tests.push(TestFile::read(path, path)?);
        }
    }
    let helpers: HashSet<PathBuf> = tests.iter().flat_map(TestFile::additional_sources).collect();
    tests.retain(|test| !(test.directives.is_empty() && helpers.contains(&test.path)));
    Ok(tests)
}

fn search(folder: &Path, root: &Path, tests: &mut Vec<TestFile>) -> io::Result<()> {
    let entries = fs::read_dir(folder).map_err(|error| located(folder, error))?;
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if entry.file_type()?.is_dir() {
            if !path.join(NO_TESTS).exists() {
                search(&path, root, tests)?;
            }
        } else if extension == "c" || OTHER_SOURCES.contains(&extension) {
            let test = TestFile::read(&path, path.strip_prefix(root).unwrap_or(&path))?;
            if extension == "c" || !test.directives.is_empty() {
                tests.push(test);
            }
        }
    }
    Ok(())
}

fn located(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
