//! One run of the driver: which stages each input goes through, and where the results go.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rcc_base::{Diagnostics, Location, Warning};
use rcc_machine::{Machine, Target, TargetMachine};
use rcc_preprocess::PrintOptions;

use super::input::{Input, Kind, Source};
use super::options::{Settings, Stage};
use super::output::{self, failure};
use super::toolchain::Toolchain;
use super::{Error, Result, flush, report, scratch, target};

pub struct Invocation<'m> {
    pub settings: Settings,
    pub machine: &'m Machine,
    pub target_machine: TargetMachine<'m>,
    /// The files that `-fmd` has read.
    pub description_files: Vec<PathBuf>,
    pub toolchain: Toolchain,
}

impl<'m> Invocation<'m> {
    pub fn new(
        mut settings: Settings,
        machine: &'m Machine,
        description_files: Vec<PathBuf>,
    ) -> Result<Invocation<'m>> {
        settings.drop_library_specs();
        let target_machine = target::choose(&mut settings, machine)?;
        let mut toolchain = Toolchain::find(&settings, machine, &target_machine.target);
        if settings.asks_for_missing_newlib(&toolchain) {
            // Objects are mostly compiled without those files, and must have seen the same library's headers.
            let plain = Toolchain::find(
                &Settings { spec_files: Vec::new(), ..settings.clone() },
                machine,
                &target_machine.target,
            );
            if plain.libc.is_own {
                (settings.uses_own_libc, toolchain) = (Some(true), plain);
                settings.drop_library_specs();
            }
        }
        let mut invocation = Invocation { settings, machine, target_machine, description_files, toolchain };
        let awaits_specs = !invocation.settings.spec_files.is_empty() && !invocation.settings.has_read_specs;
        if !awaits_specs {
            if invocation.settings.runs {
                invocation.prepare_to_run()?;
            }
            invocation.settings.apply_defaults(&invocation.target_machine.target)?;
        }
        Ok(invocation)
    }

    pub fn target(&self) -> &Target {
        &self.target_machine.target
    }

    /// Returns the exit status.
    pub fn run(&self) -> Result<u8> {
        let settings = &self.settings;
        let sources = settings.inputs.iter().filter(|input| matches!(input, Input::Source(_))).count();
        if settings.inputs.is_empty() {
            return Err("no input files".into());
        } else if sources > 1 && settings.output.is_some() && !matches!(settings.stage, Stage::Check | Stage::Link) {
            return Err("cannot specify '-o' with '-c', '-S' or '-E' with multiple files".into());
        }
        // Every input is tried, so that one run shows all the errors.
        let outcomes: Vec<_> = settings.inputs.iter().map(|input| report(settings, self.prepare(input))).collect();
        let mut linker_inputs = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        let mut are_headers = settings.inputs.iter().map(|it| matches!(it, Input::Source(it) if it.kind.is_header()));
        let has_only_headers = are_headers.clone().all(|is_header| is_header);
        linker_inputs.retain(|_| are_headers.next() == Some(false));
        if settings.stage == Stage::Link && !has_only_headers {
            linker_inputs.extend(self.cxx_libraries());
            let program = settings.output.as_deref().unwrap_or(Path::new("a.out"));
            self.refuse_overwriting(program)?;
            let linker_inputs = self.with_runtime(linker_inputs)?;
            if settings.runs {
                return self.link_and_simulate(linker_inputs);
            }
            self.link(linker_inputs, program)?;
        }
        Ok(0)
    }

    /// Takes an input as far as was asked, short of linking, and returns what stands for it on the linker's line.
    fn prepare(&self, input: &Input) -> Result<OsString> {
        let diagnostics = self.settings.diagnostics();
        let outcome = match input {
            Input::LinkerArgument(word) => Ok(word.clone()),
            Input::Object(path) => path.metadata().map_err(|error| failure(path, &error)).map(|_| {
                if self.settings.stage != Stage::Link {
                    let message = format!("{}: linker input file unused because linking not done", path.display());
                    diagnostics.warning(Warning::Unnamed, Location::NONE, message);
                }
                path.into()
            }),
            Input::Source(source) => self.destination(source).and_then(|path| {
                // A missing input often means that the names are in the wrong order, and the output is a source.
                let is_stale = source.is_standard_input() || source.path.is_file();
                let outcome = self.translate(source, &path, &diagnostics);
                if outcome.is_err() && is_stale && !is_written_by_hand(&path) {
                    output::discard(&path);
                }
                outcome?;
                Ok(path.into())
            }),
        };
        for (depth, name) in diagnostics.sources().inclusions().take_while(|_| self.settings.lists_headers) {
            output::print_error(&format!("{} {name}\n", ".".repeat(depth)));
        }
        let flushed = flush(&diagnostics);
        outcome.and_then(|word| flushed.map(|()| word))
    }

    /// Where the last product of `source` goes.
    fn destination(&self, source: &Source) -> Result<PathBuf> {
        let settings = &self.settings;
        let is_assembly = matches!(source.kind, Kind::Assembly | Kind::AssemblyWithMacros);
        let path = match (settings.stage, &settings.output) {
            (Stage::Compile | Stage::Assemble | Stage::Link, output) if source.kind.is_header() => match output {
                Some(path) if settings.stage != Stage::Link || settings.inputs.len() == 1 => path.clone(),
                _ => [source.path.as_os_str(), ".gch".as_ref()].join(std::ffi::OsStr::new("")).into(),
            },
            (Stage::Link, _) => self.intermediate(source, "o")?,
            (Stage::Check, _) | (Stage::Preprocess, None) => "-".into(),
            (_, Some(path)) => path.clone(),
            (Stage::Compile, None) if is_assembly => "-".into(),
            (Stage::Compile, None) => source.product("s"),
            (Stage::Assemble, None) => source.product("o"),
        };
        self.refuse_overwriting(&path).map(|()| path)
    }

    fn translate(&self, source: &Source, destination: &Path, diagnostics: &Diagnostics) -> Result {
        let settings = &self.settings;
        if let Kind::Foreign(language) = source.kind {
            return self.run_gcc(source, language, destination);
        } else if settings.is_dry_run {
            return Ok(());
        }
        if self.would_be_cached_blindly(source) {
            output::discard(destination);
            return Ok(());
        }
        let product = match (source.kind, settings.stage) {
            (Kind::Assembly, stage) if stage < Stage::Assemble => return Ok(()),
            (Kind::Rtl, Stage::Preprocess) => return Ok(()),
            (Kind::Header, stage) if stage > Stage::Check => self.precompile(source, diagnostics)?,
            (_, Stage::Preprocess) | (Kind::AssemblyWithMacros, Stage::Check | Stage::Compile) => {
                let text = self.preprocess(source, settings.print, diagnostics)?;
                if settings.dependencies.is_only_output || settings.stage == Stage::Check {
                    return flush(diagnostics);
                } else if diagnostics.has_errors() && output::is_standard_output(destination) {
                    output::print(&text)?;
                }
                text
            }
            (Kind::Assembly, _) => self.assemble(source, source.read()?, destination, diagnostics)?,
            (Kind::AssemblyWithMacros, _) => {
                let text = self.preprocess(source, PrintOptions::default(), diagnostics)?;
                flush(diagnostics)?;
                self.save_temporary(source, "s", &text)?;
                self.assemble(source, text, destination, diagnostics)?
            }
            _ => self.compile(source, destination, diagnostics)?,
        };
        flush(diagnostics)?;
        output::write(destination, &product)
    }

    /// ccache knows a file that needs no preprocessing by its own bytes alone, and would miss an edit to a description.
    /// When a compiler leaves no output, ccache stores nothing and hands its own process over to that compiler.
    fn would_be_cached_blindly(&self, source: &Source) -> bool {
        let parent = || std::fs::read(format!("/proc/{}/comm", std::os::unix::process::parent_id()));
        !self.description_files.is_empty()
            && matches!(source.kind, Kind::Assembly | Kind::PreprocessedC)
            && matches!(self.settings.stage, Stage::Compile | Stage::Assemble)
            && std::env::var_os("CCACHE_DISABLE").is_some()
            && parent().is_ok_and(|name| name == b"ccache\n")
    }

    pub fn refuse_overwriting(&self, path: &Path) -> Result {
        let scripts = self.settings.all_linker_scripts();
        let others = self.description_files.iter().chain(&self.settings.spec_files).chain(&scripts);
        let mut inputs = self.settings.inputs.iter().filter_map(Input::path).chain(others.map(PathBuf::as_path));
        match inputs.find(|input| output::is_same_file(path, input)) {
            Some(input) => Err(Error::Message(format!("input file '{}' is the same as output file", input.display()))),
            None => Ok(()),
        }
    }

    /// A file beside the output, such as a dump, that is named after the output or else after `source`.
    pub fn auxiliary(&self, source: &Source, extension: &str) -> PathBuf {
        let is_ordinary = |path: &&PathBuf| !output::is_standard_output(path) && !path.starts_with("/dev");
        let settings = &self.settings;
        let usual = match settings.output.as_ref().filter(is_ordinary) {
            Some(program) if settings.stage == Stage::Link => program.with_file_name(source.product(extension)),
            Some(product) => product.with_extension(extension),
            None => source.product(extension),
        };
        let name = match (&settings.auxiliary_stem, &settings.auxiliary_prefix) {
            (Some(stem), _) => stem.with_extension(extension),
            (None, Some(_)) => usual.file_name().unwrap_or_default().into(),
            (None, None) => return usual,
        };
        [settings.auxiliary_prefix.as_deref().unwrap_or_default(), name.as_os_str()]
            .join(std::ffi::OsStr::new(""))
            .into()
    }

    /// Where `-save-temps` keeps a file. If something else has its name, the output's name is put in front, as GCC does.
    fn kept_temporary(&self, source: &Source, extension: &str) -> Option<PathBuf> {
        if !self.settings.saves_temporaries {
            return None;
        }
        let plain = self.auxiliary(source, extension);
        let program = self.settings.output.as_deref().and_then(Path::file_stem).unwrap_or("a".as_ref());
        let prefixed = plain.with_file_name([program, plain.file_name().unwrap_or_default()].join("-".as_ref()));
        let is_free = |path: &PathBuf| {
            self.refuse_overwriting(path).is_ok()
                && std::fs::read(path).ok().is_none_or(|old| is_made_from(&old, source))
        };
        [plain, prefixed].into_iter().find(is_free)
    }

    pub fn save_temporary(&self, source: &Source, extension: &str, bytes: &[u8]) -> Result {
        self.kept_temporary(source, extension).map_or(Ok(()), |path| output::write(&path, bytes))
    }

    /// A place for a product that only a later stage needs.
    fn intermediate(&self, source: &Source, extension: &str) -> Result<PathBuf> {
        let namesakes = self
            .settings
            .inputs
            .iter()
            .filter(|input| input.path().and_then(Path::file_stem) == source.path.file_stem());
        match self.kept_temporary(source, extension) {
            Some(path) if namesakes.count() == 1 => Ok(path),
            _ => scratch::file(source.product(extension)),
        }
    }
}

/// Whether a file is what rcc made of `source`: it has that name, and a first line marker or the compiler's own name.
fn is_made_from(contents: &[u8], source: &Source) -> bool {
    let has = |text: &[u8]| contents.windows(text.len().max(1)).any(|window| window == text);
    let is_preprocessed = contents.starts_with(b"# 0 \"") || contents.starts_with(b"# 1 \"");
    has(source.path.file_name().unwrap_or_default().as_encoded_bytes())
        && (is_preprocessed || has(b"\"rcc ") || has(b"\0rcc "))
}

/// Whether a name is of a kind that no compilation makes.
fn is_written_by_hand(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["c", "h", "S", "ld", "md"].iter().any(|known| extension == *known))
}
