//! `--check-asm`: checks the inline asm of some files, or of a whole project, and builds nothing.

mod database;
mod progress;
mod tally;

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rcc_base::{Journal, Span};
use rcc_machine::Machine;
use rcc_rtl::AsmVerdict;

use self::progress::Progress;
use self::tally::Tally;
use super::input::{Input, Kind, Source};
use super::options::{Settings, Stage};
use super::output::{self, failure};
use super::{Invocation, Result, flush, report, sarif, with_invocation};

/// Returns the exit status: 1 if a statement is faulty, if a file could not be checked, or if none was.
pub fn run(given: &Settings) -> Result<u8> {
    let home = std::env::current_dir().map_err(|error| failure(Path::new("."), &error))?;
    let mut common = Settings { journal: Some(Journal::default()), ..given.clone() };
    common.warnings.only_asm = true;
    let progress = Progress::default();
    let mut checker = Checker { tally: Tally::new(&home), common, progress, as_sarif: given.journal.is_some() };
    match &given.database {
        Some(database) => checker.project(database, &home)?,
        None => checker.files(&home)?,
    }
    let Checker { mut tally, progress, .. } = checker;
    progress.clear();
    if checker.as_sarif {
        let path = given.output.as_deref().unwrap_or(Path::new("-"));
        if given.inputs.iter().filter_map(Input::path).any(|input| output::is_same_file(input, path)) {
            return Err(format!("input file '{}' is the same as output file", path.display()).into());
        }
        output::write(path, sarif::log(&tally.take_records(), tally.has_run_well()).as_bytes())?;
    }
    output::print_error(&tally.summary(given.is_verbose));
    Ok(u8::from(tally.has_faults()))
}

struct Checker {
    /// What holds for every file.
    common: Settings,
    tally: Tally,
    progress: Progress,
    as_sarif: bool,
}

impl Checker {
    fn files(&mut self, home: &Path) -> Result {
        let inputs = std::mem::take(&mut self.common.inputs);
        if inputs.is_empty() {
            return Err("no input files; name some, or a compile_commands.json after -p".into());
        }
        self.progress.total = inputs.len();
        for input in inputs {
            self.progress.start_file();
            match input {
                Input::Source(source) if matches!(source.kind, Kind::C | Kind::Header | Kind::PreprocessedC) => {
                    self.file(home, Ok((self.common.clone(), source)));
                }
                Input::Object(path) if !path.is_file() => {
                    self.file(home, Err(format!("{}: there is no such file", path.display()).into()));
                }
                _ => self.tally.skipped_files += 1,
            }
        }
        Ok(())
    }

    /// Checks the entries for the files on the command line, or all if it has none.
    fn project(&mut self, database: &Path, home: &Path) -> Result {
        let mut entries = database::read(database)?;
        let chosen: Vec<_> = self.common.inputs.iter().filter_map(Input::path).collect();
        let is_for =
            |entry: &database::Entry, path: &Path| output::is_same_file(&entry.directory.join(&entry.file), path);
        if let Some(absent) = chosen.iter().find(|path| !entries.iter().any(|entry| is_for(entry, path))) {
            return Err(format!("{} has no entry for {}", database.display(), absent.display()).into());
        }
        entries.retain(|entry| chosen.is_empty() || chosen.iter().any(|path| is_for(entry, path)));
        anchor_paths(&mut self.common, home);
        self.progress.total = entries.len();
        for entry in &entries {
            self.progress.start_file();
            let entered =
                std::env::set_current_dir(&entry.directory).map_err(|error| failure(&entry.directory, &error));
            match entered.and_then(|()| entry.settings(&self.common)).transpose() {
                Some(job) => self.file(&entry.directory, job),
                None => self.tally.skipped_files += 1,
            }
        }
        std::env::set_current_dir(home).map_err(|error| failure(home, &error))
    }

    fn file(&mut self, directory: &Path, job: Result<(Settings, Source)>) {
        let verdicts = job.and_then(|(settings, source)| {
            with_invocation(&without_outputs(settings), |invocation| invocation.asm_verdicts(&source))
        });
        self.tally.add_file(report(&self.common, verdicts).ok());
        let text = self.tally.add_records(self.common.journal.iter().flat_map(Journal::take), directory);
        if !self.as_sarif && !text.is_empty() {
            self.progress.clear();
            output::print_error(&text);
        }
    }
}

/// Keeps the command line's paths true in other directories.
fn anchor_paths(settings: &mut Settings, home: &Path) {
    let anchor = |path: &mut PathBuf| *path = home.join(&*path);
    settings.descriptions.iter_mut().chain(&mut settings.sysroot).for_each(anchor);
    let directories = &mut settings.directories;
    let forced =
        settings.preprocessor.forced_includes.iter_mut().filter(|path| Path::new(OsStr::from_bytes(path)).exists());
    let lists = [&mut directories.quoted, &mut directories.angled, &mut directories.system, &mut directories.last];
    for path in lists.into_iter().flatten().chain(forced) {
        *path = home.join(OsStr::from_bytes(path)).into_os_string().into_vec();
    }
}

/// The project's own options must write no file and print nothing.
fn without_outputs(mut settings: Settings) -> Settings {
    settings.code.dumps.clear();
    settings.code.lowers_unused = true;
    settings
        .overriding_words
        .retain(|word| !word.as_bytes().starts_with(b"-march=") && !word.as_bytes().starts_with(b"-fdump-"));
    settings.target.arch = settings.target.arch.map(|arch| known_part(&arch));
    let dependencies = Default::default();
    Settings { stage: Stage::Compile, dependencies, saves_temporaries: false, is_verbose: false, ..settings }
}

/// A statement that uses an extension which rcc lacks is merely unknown, so the extension is left out.
fn known_part(arch: &str) -> String {
    let mut machine = std::borrow::Cow::<Machine>::Borrowed(&rcc_tables::MACHINE);
    rcc_tables::load_vendors(&mut machine, arch, &Default::default());
    let mut parts = arch.split('_');
    let base = parts.next().unwrap_or_default();
    let known = parts.filter(|part| machine.parse_arch(&format!("{base}_{part}")).is_ok());
    std::iter::once(base).chain(known).collect::<Vec<_>>().join("_")
}

impl Invocation<'_> {
    fn asm_verdicts(&self, source: &Source) -> Result<Vec<(Span, AsmVerdict)>> {
        let diagnostics = self.settings.diagnostics();
        let unit = self.with_module(source, &diagnostics, |_, context| Ok(rcc_pipeline::check_asm(context)));
        if unit.is_err() {
            flush(&diagnostics)?;
        }
        let Some(unit) = unit? else { return Ok(Vec::new()) };
        let sources = diagnostics.sources();
        let spelled = |(&location, &verdict)| Some((sources.span(location, 0)?, verdict));
        Ok(unit.asm_checks.verdicts.iter().filter_map(spelled).collect())
    }
}
