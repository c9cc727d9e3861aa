//! The linker. It takes GNU ld's command line and scripts, and where the manual of that program is silent it does what
//! the program does. [`Link::run`] has the stages in order.
//!
//! Files and scripts are read into memory that is never freed, so that all the rest can borrow from them freely. A process
//! links once.

mod input;
mod layout;
mod options;
mod output;
mod place;
mod relocate;
mod script;
mod stack;
mod state;

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;

use rcc_base::Arrange;
use rcc_machine::Machine;

pub use self::input::whole::{Candidate, Optimizer, Program, Replacement};
pub use self::options::described_options;
use self::options::{Options, Product};
use self::relocate::Rules;
use self::state::Link;

#[derive(Debug)]
pub enum Failure {
    /// Each is a whole message, which may have several lines.
    Errors(Vec<String>),
    /// The link needs something that another linker may have. This names it, to be followed by "is not supported".
    Unsupported(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Errors(vec![message])
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Failure {
        message.to_owned().into()
    }
}

type Result<T = ()> = std::result::Result<T, Failure>;

/// The section in which an object carries the descriptions that it was compiled with.
const DESCRIPTIONS: &str = ".rcc.descriptions";

/// What follows the end of an object that has a module for link-time optimization.
pub const MODULE_MARK: &[u8] = b"rcc-module ";

/// Where a program starts if its script does not say. Without that symbol, it is the start of `.text`.
const DEFAULT_ENTRY: &str = "start";

/// What decides the machine of a link.
pub struct MachineRequest<'a> {
    /// From `-fmd=`.
    pub files: &'a [PathBuf],
    /// The architecture strings of the objects, each once.
    pub architectures: Vec<&'a str>,
    /// Each section of descriptions, with the name of its object.
    pub carried: Vec<(String, &'a [u8])>,
}

pub type MachineSource<'a> = &'a dyn Fn(&MachineRequest) -> std::result::Result<Cow<'static, Machine>, String>;

/// What a link has to say. Nothing is printed on the way, since an unsupported link may be handed to another program.
pub struct Outcome {
    pub printed: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub result: Result,
}

fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn keep_text(text: impl ToString) -> &'static str {
    text.to_string().leak()
}

/// `arguments` has no program name, and no response files.
pub fn link(arguments: Vec<OsString>, machine: MachineSource, optimizer: Option<Optimizer>) -> Outcome {
    let options = match Options::parse(arguments.clone()) {
        Ok(options) => options,
        Err(failure) => {
            return Outcome { printed: String::new(), notes: Vec::new(), warnings: Vec::new(), result: Err(failure) };
        }
    };
    // Freeing it would only take time.
    let link = Box::leak(Box::new(Link::new(options)));
    let result = if link.answer_queries() {
        Ok(())
    } else {
        link.run(machine, optimizer).inspect_err(|_| link.remove_outputs())
    };
    if let Some(name) = link.misfit {
        let mut outcome = self::link(arguments, machine, None);
        outcome.notes.push(format!("note: the optimized program would lack '{name}', so it is linked without -flto"));
        return outcome;
    }
    let warnings = if link.options.is_quiet { Vec::new() } else { std::mem::take(&mut link.warnings) };
    Outcome { printed: std::mem::take(&mut link.printed), notes: std::mem::take(&mut link.notes), warnings, result }
}

impl Link {
    /// Returns whether that is all that was asked.
    fn answer_queries(&mut self) -> bool {
        let options = &self.options;
        if options.prints_help {
            self.printed += &options::help();
        } else if options.prints_version {
            // Builds take the first two words for the kind of linker, and the last for its version.
            self.printed += &format!("GNU ld compatible (rcc-ld {}) 2.40\n", env!("CARGO_PKG_VERSION"));
        }
        if options.prints_script && !options.inputs.iter().any(|input| matches!(input, options::Input::Script(..))) {
            let rule = "=".repeat(50);
            self.printed += &format!("using internal linker script:\n{rule}\n{}\n{rule}\n", self.default_script());
        }
        options.stops_early || (options.prints_version && options.inputs.is_empty())
    }

    fn run(&mut self, machine: MachineSource, optimizer: Option<Optimizer>) -> Result {
        self.load(optimizer)?;
        if self.misfit.is_some() {
            return Ok(());
        }
        self.settle_symbols()?;
        self.merge_attributes()?;
        self.read_frames()?;
        self.make_outputs()?;
        self.match_sections();
        self.collect_garbage()?;
        if self.options.product == Product::Object {
            let request = self.machine_request();
            if !request.carried.is_empty() {
                machine(&request)?;
            }
            self.place_sections()?;
            self.lay_out(None)?;
            return self.write(None);
        }
        let machine = keep(machine(&self.machine_request())?);
        let rules = Rules::new(machine, self)?;
        self.make_tables(&rules)?;
        self.place_sections()?;
        self.merge_constants();
        self.trim_frames();
        self.lay_out(Some(&rules))?;
        self.write(Some(&rules))
    }

    fn machine_request(&self) -> MachineRequest<'_> {
        let mut architectures: Vec<_> = self.files.values().filter_map(|file| file.architecture).collect();
        architectures.arrange();
        architectures.dedup();
        let carriers = self.sections.values().filter(|section| section.name == DESCRIPTIONS);
        let carried = carriers.map(|section| (self.files[section.file].to_string(), section.data)).collect();
        MachineRequest { files: &self.options.descriptions, architectures, carried }
    }
}
