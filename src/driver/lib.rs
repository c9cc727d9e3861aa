//! The driver: it reads a GCC-style command line, takes each input through the stages that it needs, and links.
//!
//! Everything happens in this process, but for the links that need an installed linker, and on request GNU `as`.

mod assemble;
mod call_graph;
mod check_asm;
mod compile;
mod coverage;
mod dependencies;
mod foreign;
mod heap;
mod input;
mod invocation;
mod kit;
mod link;
mod linker;
mod options;
mod output;
mod overrides;
mod precompiled;
mod preprocessing;
mod query;
mod run;
mod runtime;
mod sarif;
mod scratch;
mod spec_options;
mod system;
mod target;
mod threads;
mod tool;
mod toolchain;
mod vendors;
mod whole;

use std::ffi::OsString;
use std::panic::PanicHookInfo;

pub use linker::main as linker_main;
pub use options::manual as options_manual;
use rcc_base::{Diagnostics, Journal, Location};

use self::invocation::Invocation;
use self::options::Settings;

/// Only the pages that deep nesting touches are ever given memory.
const STACK_BYTES: usize = 256 << 20;

/// The exit status of an internal error, as GCC's.
const INTERNAL_ERROR: u8 = 4;

/// Why a step failed.
#[derive(Debug)]
enum Error {
    Message(String),
    /// The reason has been printed, or needs no words.
    Reported,
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Message(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        Error::Message(message.to_owned())
    }
}

type Result<T = ()> = std::result::Result<T, Error>;

/// Runs a command line, whose first word is the program's name.
pub fn main(arguments: Vec<OsString>) -> ! {
    std::panic::set_hook(Box::new(report_internal_error));
    // A thread would have a large stack too, but starting one on another core takes a tenth of a small compilation.
    let stack = match corosensei::stack::DefaultStack::new(STACK_BYTES) {
        Ok(stack) => stack,
        Err(error) => {
            output::print_error(&format!("rcc: error: cannot make a stack of {} MiB: {error}\n", STACK_BYTES >> 20));
            std::process::exit(1);
        }
    };
    corosensei::on_stack(stack, || {
        heap::prepare();
        let mut settings = Settings::default();
        let outcome = run(&mut settings, arguments);
        scratch::remove();
        let status = report(&settings, outcome).unwrap_or(1);
        // A check that ran to its end has written its own log.
        let records = settings.journal.as_ref().map(Journal::take);
        if let Some(records) = records.filter(|records| !settings.checks_asm || !records.is_empty()) {
            output::print_error(&sarif::log(&records, status == 0));
        }
        // Returning would unmap the stack, which the system is about to do anyway.
        std::process::exit(status.into())
    })
}

/// Returns the exit status.
fn run(settings: &mut Settings, arguments: Vec<OsString>) -> Result<u8> {
    options::parse_command_line(settings, arguments)?;
    if settings.database.is_some() && !settings.checks_asm {
        return Err("'-p' names a project for --check-asm; profiling is not supported".into());
    } else if !settings.program_arguments.is_empty() && !settings.runs {
        return Err("the words after '--' are for a program that -run starts".into());
    } else if settings.checks_asm && settings.queries.is_empty() {
        return check_asm::run(settings);
    }
    if let Some(folder) = &settings.toolchain_folder {
        // The spec files are for the compilations to come.
        let settings = Settings { has_read_specs: true, ..settings.clone() };
        return with_invocation(&settings, |invocation| invocation.make_toolchain(folder).map(|()| 0));
    }
    with_invocation(settings, |invocation| if query::answer(invocation)? { Ok(0) } else { invocation.run() })
}

/// Loads the machine and finds the toolchain that the settings call for.
fn with_invocation<T>(settings: &Settings, action: impl FnOnce(&Invocation) -> Result<T>) -> Result<T> {
    let diagnostics = settings.diagnostics();
    let loaded = rcc_tables::load(&settings.descriptions, &diagnostics);
    let Some((mut machine, description)) = loaded else { return flush(&diagnostics).and(Err(Error::Reported)) };
    let arch = settings.target.arch.clone().or_else(|| target::processor_arch(settings, &machine));
    rcc_tables::load_vendors(&mut machine, &arch.unwrap_or_default(), &diagnostics);
    let (mut settings, mut files) = (settings.clone(), description.files.clone());
    if !description.roots.is_empty() || rcc_model::has_unsettled(&machine) {
        let target = target::choose(&mut settings.clone(), &machine)?.target;
        settings.carried_descriptions =
            Some(rcc_model::records(&description, &target)).filter(|it| !it.is_empty()).map(Into::into);
        if rcc_model::has_unsettled(&machine) && settings.inputs.iter().any(input::Input::may_need_models) {
            files.extend(rcc_model::settle(rcc_tables::changeable(&mut machine), &target, &diagnostics));
            flush(&diagnostics)?;
        }
    }
    let invocation = Invocation::new(settings.clone(), &machine, files)?;
    if !invocation.settings.spec_files.is_empty() && !settings.has_read_specs {
        return with_invocation(&invocation.settings_with_specs()?, action);
    }
    rcc_gen::check_overlaps(&invocation.target_machine, &description, &diagnostics);
    flush(&diagnostics)?;
    action(&invocation)
}

/// Prints what has been diagnosed so far, and fails if that holds an error.
fn flush(diagnostics: &Diagnostics) -> Result {
    output::print_error(&diagnostics.take_output());
    if diagnostics.has_errors() { Err(Error::Reported) } else { Ok(()) }
}

/// Prints the message of a failure, if it has one.
fn report<T>(settings: &Settings, outcome: Result<T>) -> Result<T> {
    let Err(Error::Message(message)) = outcome else { return outcome };
    let diagnostics = settings.diagnostics();
    diagnostics.error(Location::NONE, message);
    output::print_error(&diagnostics.take_output());
    Err(Error::Reported)
}

fn report_internal_error(panic: &PanicHookInfo) {
    let mut text = format!("rcc: internal compiler error: {}\n", panic.payload_as_str().unwrap_or("unknown cause"));
    if let Some((pass, subject)) = rcc_pipeline::current_work() {
        text += &format!("rcc: note: in pass '{pass}', working on '{subject}'\n");
    }
    if let Some(place) = panic.location() {
        text += &format!("rcc: note: at {place}\n");
    }
    text += "rcc: note: this is a bug in rcc; add -save-temps, and report it with the .i file and the command line\n";
    let backtrace = std::backtrace::Backtrace::capture();
    if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
        text += &backtrace.to_string();
    }
    output::print_error(&text);
    scratch::remove();
    // The release build does not unwind.
    std::process::exit(INTERNAL_ERROR.into());
}
