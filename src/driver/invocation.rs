//! One run of the driver: which stages each input goes through, and where the results go.

use std::cell::{Cell, OnceCell};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rcc_base::{Diagnostics, Location, Warning};
use rcc_machine::{Machine, Target, TargetMachine};
use rcc_preprocess::PrintOptions;
use tempfile::TempDir;

use super::input::{Input, Kind, Source};
use super::options::{self, Settings, Stage};
use super::output::{self, failure};
use super::toolchain::Toolchain;
use super::{Error, Result, flush, report, target};

pub struct Invocation<'m> {
    pub settings: Settings,
    pub machine: &'m Machine,
    pub target_machine: TargetMachine<'m>,
    /// The files that `-fmd` has read.
    pub description_files: Vec<PathBuf>,
    pub toolchain: Toolchain,
    scratch: OnceCell<TempDir>,
    scratch_files: Cell<usize>,
}

impl<'m> Invocation<'m> {
    pub fn new(
        mut settings: Settings,
        machine: &'m Machine,
        description_files: Vec<PathBuf>,
    ) -> Result<Invocation<'m>> {
        let target_machine = target::choose(&mut settings, machine)?;
        let toolchain = Toolchain::find(&settings, &target_machine.target);
        let (scratch, scratch_files) = Default::default();
        let mut invocation =
            Invocation { settings, machine, target_machine, description_files, toolchain, scratch, scratch_files };
        if invocation.settings.runs {
            invocation.prepare_to_run()?;
        }
        if !invocation.settings.spec_files.is_empty() {
            let words = invocation.options_from_specs()?;
            options::parse(&mut invocation.settings, words)?;
        }
        invocation.settings.apply_defaults(&invocation.target_machine.target);
        Ok(invocation)
    }

    fn options_from_specs(&self) -> Result<Vec<OsString>> {
        let (specs, multilib) = (self.link_specs(false)?, self.toolchain.multilib(self.machine, self.target()).ok());
        let context = self.spec_context(&specs, multilib.as_ref(), &[]);
        let parts = ["cpp", "cpp_unique_options", "cc1"].iter().map(|name| Ok(context.expand(name)?.words));
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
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
        let linker_inputs = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        if settings.stage == Stage::Link {
            let program = settings.output.as_deref().unwrap_or(Path::new("a.out"));
            self.refuse_overwriting(program)?;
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
                self.translate(source, &path, &diagnostics).inspect_err(|_| output::discard(&path))?;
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
        if settings.is_dry_run {
            return Ok(());
        }
        let product = match (source.kind, settings.stage) {
            (Kind::Assembly, stage) if stage < Stage::Assemble => return Ok(()),
            (Kind::Rtl, Stage::Preprocess) => return Ok(()),
            (Kind::Header, stage) if stage > Stage::Check => return Err("precompiled headers are not supported".into()),
            (_, Stage::Preprocess) | (Kind::AssemblyWithMacros, Stage::Check | Stage::Compile) => {
                let text = self.preprocess(source, settings.print, diagnostics)?;
                if settings.dependencies.is_only_output || settings.stage == Stage::Check {
                    return flush(diagnostics);
                } else if diagnostics.has_errors() && output::is_standard_output(destination) {
                    output::print(&text)?;
                }
                text
            }
            (Kind::Assembly, _) => self.assemble(source, source.read()?, diagnostics)?,
            (Kind::AssemblyWithMacros, _) => {
                let text = self.preprocess(source, PrintOptions::default(), diagnostics)?;
                flush(diagnostics)?;
                self.save_temporary(source, "s", &text)?;
                self.assemble(source, text, diagnostics)?
            }
            _ => self.compile(source, diagnostics)?,
        };
        flush(diagnostics)?;
        output::write(destination, &product)
    }

    pub fn refuse_overwriting(&self, path: &Path) -> Result {
        match self.settings.inputs.iter().filter_map(Input::path).find(|input| output::is_same_file(path, input)) {
            Some(input) => Err(Error::Message(format!("input file '{}' is the same as output file", input.display()))),
            None => Ok(()),
        }
    }

    /// A file beside the output, such as a dump, that is named after the output or else after `source`.
    pub fn auxiliary(&self, source: &Source, extension: &str) -> PathBuf {
        let is_ordinary = |path: &&PathBuf| !output::is_standard_output(path) && !path.starts_with("/dev");
        match self.settings.output.as_ref().filter(is_ordinary) {
            Some(program) if self.settings.stage == Stage::Link => program.with_file_name(source.product(extension)),
            Some(product) => product.with_extension(extension),
            None => source.product(extension),
        }
    }

    pub fn save_temporary(&self, source: &Source, extension: &str, bytes: &[u8]) -> Result {
        let path = self.auxiliary(source, extension);
        if self.settings.saves_temporaries && self.refuse_overwriting(&path).is_ok() {
            output::write(&path, bytes)
        } else {
            Ok(())
        }
    }

    /// A place for a product that only a later stage needs.
    fn intermediate(&self, source: &Source, extension: &str) -> Result<PathBuf> {
        let namesakes = self
            .settings
            .inputs
            .iter()
            .filter(|input| input.path().and_then(Path::file_stem) == source.path.file_stem());
        if self.settings.saves_temporaries && namesakes.count() == 1 {
            return Ok(self.auxiliary(source, extension));
        }
        self.scratch_file(source.product(extension))
    }

    /// A new path that ends with `name`, in a directory that goes when the invocation does.
    pub fn scratch_file(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let directory = match self.scratch.get() {
            Some(directory) => directory,
            None => {
                let made = TempDir::with_prefix("rcc-").map_err(|error| failure(&std::env::temp_dir(), &error))?;
                self.scratch.get_or_init(|| made)
            }
        };
        let mut file = OsString::from(format!("{}-", self.scratch_files.replace(self.scratch_files.get() + 1)));
        file.push(name.as_ref());
        Ok(directory.path().join(file))
    }
}
