//! Looks over all that a linker will read, for what it can ask of `printf`, `scanf` and `malloc`.
//!
//! Missing an input would leave out a conversion that the program needs. So every function here gives `None` for whatever
//! it does not wholly understand, and the link then gets everything.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use super::EMPTY_LIBRARIES;
use super::formats::{self, ALL, Characters, FAMILIES};
use super::record::Record;
use crate::options::Settings;

/// The runtime's files, which refer to neither family.
const OWN_FILES: [&str; 3] = ["libc.a", "libgcc.a", "rcc.ld"];
/// The linker's options whose value is a file that it writes, and those that find inputs in ways of their own.
const OUTPUT_OPTIONS: [&str; 4] = ["Map", "dependency-file", "o", "output"];
const UNFOLLOWED_OPTIONS: [&str; 6] = ["library", "default-script", "dT", "mri-script", "c=", "remap-inputs"];
/// Parts of the names of the library's functions that take memory from the heap, and of those that may give some back.
const ALLOCATORS: [&str; 4] = ["alloc", "strdup", "strndup", "asprintf"];
const RELEASERS: [&str; 5] = ["free", "realloc", "align", "getline", "getdelim"];
/// A script that includes itself is the linker's to report.
const MOST_SCRIPTS: usize = 64;

#[derive(Default)]
pub struct Survey {
    pub sets: [Characters; FAMILIES.len()],
    /// Something asks for one of the runtime's files by name.
    pub names_runtime: bool,
    pub allocates: bool,
    pub frees: bool,
    folders: Vec<PathBuf>,
    scripts: usize,
}

fn names_family(text: &str) -> bool {
    names_any(text, &FAMILIES)
}

fn names_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

impl Survey {
    pub fn of(settings: &Settings, inputs: &[OsString]) -> Option<Survey> {
        if !settings.spec_files.is_empty() {
            return None;
        }
        let mut survey = Survey { folders: settings.library_directories.clone(), ..Survey::default() };
        survey.folders.extend(settings.tool_prefixes.iter().cloned());
        // A folder of -L holds for the libraries before it too.
        let (mut words, mut named) = (inputs.iter().chain(&settings.linker_arguments), Vec::new());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let option =
                text.strip_prefix('-').map(|rest| rest.trim_start_matches('-').split('=').next().unwrap_or(rest));
            match (word.as_bytes(), option) {
                (b"-L", _) => survey.folders.push(words.next()?.into()),
                ([b'-', b'L', folder @ ..], _) => survey.folders.push(OsStr::from_bytes(folder).into()),
                (_, Some(option)) if OUTPUT_OPTIONS.contains(&option) && text.contains('=') => {}
                (_, Some(option)) if OUTPUT_OPTIONS.contains(&option) => _ = words.next(),
                (_, Some(option)) if UNFOLLOWED_OPTIONS.iter().any(|start| format!("{option}=").starts_with(start)) => {
                    return None;
                }
                _ if text.starts_with("-l") || Path::new(word).metadata().is_ok_and(|it| !it.is_dir()) => {
                    named.push(word.as_os_str())
                }
                _ if text.starts_with('@') || names_family(&text) => return None,
                _ => survey.frees |= names_any(&text, &RELEASERS),
            }
        }
        if survey.folders.iter().any(|folder| matches!(folder.as_os_str().as_bytes(), [b'=' | b'$', ..])) {
            return None;
        }
        let scripts = settings.all_linker_scripts();
        named.extend(scripts.iter().map(|script| script.as_os_str()));
        named.into_iter().try_for_each(|name| survey.add_named(name))?;
        Some(survey)
    }

    /// Takes a path, or `-lNAME`. Where there are several such files, it need not know which the linker will choose.
    fn add_named(&mut self, name: &OsStr) -> Option<()> {
        let file: PathBuf = match name.as_bytes() {
            [b'-', b'l', b':', exact @ ..] => OsStr::from_bytes(exact).into(),
            [b'-', b'l', stem @ ..] => OsStr::from_bytes(&[b"lib", stem, b".a"].concat()).into(),
            _ => name.into(),
        };
        let is_own = OWN_FILES.iter().chain(&EMPTY_LIBRARIES).any(|own| file == Path::new(own));
        self.names_runtime |= is_own;
        let folders = if file.is_relative() { &self.folders[..] } else { &[] }.iter();
        let mut paths: Vec<_> = folders.map(|folder| folder.join(&file)).chain([file.clone()]).collect();
        paths.retain(|path| path.is_file());
        // The file in the current folder is not what -l finds.
        let is_found = paths.iter().any(|path| *path != file || !name.as_bytes().starts_with(b"-l"));
        if !is_found && !is_own {
            return None;
        }
        paths.into_iter().try_for_each(|path| {
            let bytes = std::fs::read(&path).ok()?;
            let is_binary = bytes.starts_with(b"!<") || bytes.starts_with(&object::elf::ELFMAG);
            if is_binary { self.add_objects(&bytes) } else { self.add_script(std::str::from_utf8(&bytes).ok()?, &path) }
        })
    }

    fn add_objects(&mut self, bytes: &[u8]) -> Option<()> {
        if let Ok(archive) = ArchiveFile::parse(bytes) {
            // The members of a thin archive have no bytes here, and so are not read as objects.
            return archive.members().try_for_each(|member| self.add_objects(member.ok()?.data(bytes).ok()?));
        }
        let (file, record) = (object::File::parse(bytes).ok()?, Record::read(bytes).unwrap_or_default());
        // Another compiler's stored code has references that the symbol table does not show.
        if file.symbol_by_name("__gnu_lto_slim").is_some() {
            return None;
        }
        for symbol in file.symbols().filter(|symbol| symbol.is_undefined()) {
            let name = symbol.name().ok()?;
            self.allocates |= names_any(name, &ALLOCATORS);
            self.frees |= names_any(name, &RELEASERS);
            if let Some(family) = formats::entry(name.as_bytes()).map(|entry| entry.family) {
                self.sets[family] |= if record.sets[family] == 0 { ALL } else { record.sets[family] };
            }
        }
        Some(())
    }

    fn add_script(&mut self, script: &str, path: &Path) -> Option<()> {
        self.scripts += 1;
        // What looks like the start of a comment may be inside a pattern such as `src/*.o`.
        let (mut text, mut rest) = (String::new(), script);
        while let Some((before, after)) = rest.split_once("/*") {
            let is_comment = before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '{', '}', ')']);
            text += before;
            text.push(' ');
            rest = if is_comment { after.split_once("*/")?.1 } else { after };
        }
        let text = (text + rest).replace(')', " ) ");
        if self.scripts > MOST_SCRIPTS || names_family(&text) {
            return None;
        }
        self.frees |= names_any(&text, &RELEASERS);
        let mut words =
            text.split(|letter: char| letter.is_whitespace() || "(,;{}".contains(letter)).filter(|it| !it.is_empty());
        while let Some(word) = words.next() {
            let names: Vec<_> = match word.trim_start_matches('\u{feff}') {
                "INCLUDE" => vec![words.next()?],
                "INPUT" | "GROUP" | "STARTUP" => words.by_ref().take_while(|&word| word != ")").collect(),
                "SEARCH_DIR" => match words.next()?.trim_matches('"') {
                    "." => Vec::new(),
                    _ => return None,
                },
                // A section's pattern that is a plain name also makes that file an input.
                name if name.ends_with(".o") && Path::new(name).is_file() => vec![name],
                _ => Vec::new(),
            };
            for name in names.into_iter().map(|name| name.trim_matches('"')) {
                let beside = path.with_file_name(name);
                if beside != Path::new(name) && beside.is_file() {
                    self.add_named(beside.as_os_str())?;
                }
                self.add_named(name.as_ref())?;
            }
        }
        Some(())
    }
}
