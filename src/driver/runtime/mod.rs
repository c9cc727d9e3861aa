//! The runtime: the sources of `runtime/` are inside the program, and are compiled for the target of a link when it
//! first needs them. The linker is handed ordinary archives, objects and a script, from a folder of the cache.

mod archive;
mod cache;
mod compile;
mod cxx;
mod formats;
mod record;
mod survey;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rcc_preprocess::RUNTIME_DIRECTORY;

use self::compile::Recipe;
use self::survey::Survey;
use crate::options::{Settings, Switch};
use crate::{Invocation, Result};

/// The path of each file below `runtime/`, and its text.
pub const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

/// A folder of `runtime/` that links with any C library, and when a link wants it. Each of its files is one member of an
/// archive, which follows the user's inputs. It is compiled with rcc's headers, so it may call only those functions
/// that every library declares alike.
struct Part {
    folder: &'static str,
    is_wanted: fn(&Settings) -> bool,
}

const PARTS: &[Part] = &[
    Part { folder: "sanitizer", is_wanted: Settings::wants_sanitizer_handlers },
    Part { folder: "coverage", is_wanted: |settings| settings.code.instrumentation.counts_edges },
];

/// What rcc's C library has in one piece, and command lines name apart. Builds of C also name C++'s library, just in case.
const EMPTY_LIBRARIES: [&str; 4] = ["libm.a", "libatomic.a", "libnosys.a", "libstdc++.a"];

/// The text of a source that is named as `/rcc-embedded/runtime/libc/errno.c` is.
pub fn source(path: &Path) -> Option<&'static str> {
    let name = path.strip_prefix(RUNTIME_DIRECTORY).ok()?;
    FILES.iter().find(|file| name == Path::new(file.0)).map(|file| file.1)
}

impl Invocation<'_> {
    /// Adds to a linker's inputs whatever they need of the runtime.
    pub fn with_runtime(&self, mut inputs: Vec<OsString>) -> Result<Vec<OsString>> {
        let settings = &self.settings;
        if settings.has_switch("r") {
            return Ok(inputs);
        }
        for part in PARTS.iter().filter(|part| (part.is_wanted)(settings)) {
            let (suffix, options) =
                if self.toolchain.libc.is_own { ("-own", vec!["-DOWN_LIBRARY".into()]) } else { ("", vec![]) };
            let name = format!("lib{}{suffix}.a", part.folder);
            let recipe = Recipe::Archive { prefix: format!("{}/", part.folder), is_split: false, options };
            inputs.push(self.cached(&[(&name, recipe)])?.join(name).into());
        }
        let has_libc = !["nostdlib", "nodefaultlibs", "nolibc"].iter().any(|name| settings.has_switch(name));
        if !self.toolchain.libc.is_own {
            if has_libc {
                self.check_headers(&inputs)?;
            }
            return Ok(inputs);
        }
        // Newlib's small build has a name of its own.
        inputs.iter_mut().filter(|word| *word == "-lc_nano").for_each(|word| *word = "-lc".into());
        if let Some(triple) = settings.target.triple.as_ref().filter(|triple| triple.contains("linux")) {
            return Err(format!("rcc's C library is for bare metal, and the target is {triple}").into());
        }
        if let Some(name) = ["shared", "pie", "static-pie"].into_iter().find(|name| settings.has_switch(name)) {
            return Err(format!("rcc's C library makes only static programs, so it cannot go with -{name}").into());
        }
        let survey = Survey::of(settings, &inputs);
        if settings.has_switch("nostdlib") && survey.as_ref().is_some_and(|survey| !survey.names_runtime) {
            return Ok(inputs);
        }
        let folder = self.library_folder()?;
        let has_script = !settings.all_linker_scripts().is_empty();
        let mut words = vec!["-L".into(), folder.clone().into()];
        if settings.has_start_files() {
            // An image that has been given no place in memory can only be meant for a simulator.
            let sets_memory =
                |word: &OsString| ["__flash=", "__ram="].iter().any(|it| word.to_string_lossy().contains(it));
            let is_placed = settings.places_anything() || inputs.iter().any(sets_memory);
            let asks_host = |switch: &Switch| switch.name == "-crt0=" && switch.value == "semihost";
            let start = match (is_placed, settings.runs || settings.switches.iter().any(asks_host)) {
                (false, _) => "crt0-unplaced.o",
                (true, true) => "crt0-semihost.o",
                (true, false) => "crt0.o",
            };
            words.push(folder.join(start).into());
        }
        let tailored = match survey {
            Some(survey) if has_libc => self.tailored_archives(&survey)?,
            _ => Vec::new(),
        };
        words.extend(inputs.into_iter().chain(tailored));
        if !has_script && !settings.has_switch("nostdlib") {
            words.extend(["-T".into(), folder.join("rcc.ld").into()]);
        }
        Ok(words)
    }

    /// Archives with the `printf`, `scanf` and `malloc` that do only what the inputs can ask. They come before the C library.
    fn tailored_archives(&self, survey: &Survey) -> Result<Vec<OsString>> {
        let mut variants = Vec::new();
        for (family, set) in formats::FAMILIES.into_iter().zip(survey.sets) {
            if set != 0 && set != formats::ALL {
                let options = [("BELOW", set as u64), ("FROM", (set >> 64) as u64)];
                let options = options.map(|(part, bits)| format!("-DUSED_{part}_64={bits:#x}ull")).into();
                variants.push((format!("{family}-{set:x}.a"), format!("libc/stdio/{family}.c"), options));
            }
        }
        if survey.allocates && !survey.frees {
            variants.push(("malloc.a".into(), "libc/stdlib/malloc.c".into(), vec!["-DNEVER_FREES".into()]));
        }
        let archives = variants.into_iter().map(|(name, prefix, options)| {
            Ok(self.cached(&[(&name, Recipe::Archive { prefix, is_split: true, options })])?.join(name).into())
        });
        archives.collect()
    }

    /// Where one of rcc's own libraries is, for `-print-file-name`. Asking for it builds it.
    pub fn runtime_file(&self, name: &Path) -> Result<Option<PathBuf>> {
        let mut known = ["libgcc.a", "libc.a", "crt0.o", "rcc.ld"].into_iter().chain(EMPTY_LIBRARIES);
        if !self.toolchain.libc.is_own || !known.any(|known| name == Path::new(known)) {
            return Ok(None);
        }
        let folder = self.library_folder()?;
        if !cache::root().is_some_and(|root| folder.starts_with(root)) {
            return Err(format!("{} has no lasting place, since rcc's cache cannot be written", name.display()).into());
        }
        Ok(Some(folder.join(name)))
    }

    /// The folder that has rcc's own libraries, start files and script for this target.
    fn library_folder(&self) -> Result<PathBuf> {
        let library = |prefix: &str| Recipe::Archive { prefix: prefix.to_owned(), is_split: true, options: Vec::new() };
        let mut files = vec![
            ("libgcc.a", library("support/")),
            ("libc.a", library("libc/")),
            ("crt0.o", Recipe::Object { source: "start/crt0.S", options: &[] }),
            ("crt0-semihost.o", Recipe::Object { source: "start/crt0.S", options: &["-DSEMIHOSTED"] }),
            ("crt0-unplaced.o", Recipe::Object { source: "start/crt0.S", options: &["-DUNPLACED"] }),
            ("rcc.ld", Recipe::Text("start/rcc.ld")),
        ];
        files.extend(EMPTY_LIBRARIES.map(|name| (name, Recipe::EmptyArchive)));
        self.cached(&files)
    }
}
