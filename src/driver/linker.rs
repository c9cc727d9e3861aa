//! Running rcc's own linker in this process, for the driver and as `rcc-ld`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, ValueEnum};
use rcc_base::Diagnostics;
use rcc_link::{Failure, MachineRequest, Optimizer, Outcome};
use rcc_machine::Machine;
use rcc_tools::manual::{self, Document};

use super::options::response_file;
use super::{Error, Result, output};

pub const NAME: &str = "rcc-ld";

/// The one place where a link gets its machine.
fn machine(request: &MachineRequest) -> std::result::Result<Cow<'static, Machine>, String> {
    let diagnostics = Diagnostics::default();
    let Some((mut machine, given)) = rcc_tables::load(request.files, &diagnostics) else {
        return Err(format!("a description cannot be loaded\n{}", diagnostics.take_output().trim_end()));
    };
    if !request.carried.is_empty() {
        let is_64_bit = request.architectures.iter().any(|architecture| architecture.starts_with("rv64"));
        let sections: Vec<&[u8]> = request.carried.iter().map(|&(_, section)| section).collect();
        machine = rcc_tools::descriptions::merged(&given, &sections, is_64_bit)?;
    }
    for architecture in &request.architectures {
        rcc_tables::load_vendors(&mut machine, architecture, &diagnostics);
    }
    Ok(machine)
}

pub fn link(arguments: Vec<OsString>, optimizer: Option<Optimizer>) -> Result<Outcome> {
    Ok(rcc_link::link(response_file::expand(arguments)?, &machine, optimizer))
}

/// Prints all that a link has to say.
pub fn report(outcome: Outcome) -> Result {
    let printed = output::print(outcome.printed.as_bytes());
    let errors = match outcome.result {
        Ok(()) => Vec::new(),
        Err(Failure::Errors(errors)) => errors,
        Err(Failure::Unsupported(what)) => vec![format!("{what} is not supported")],
    };
    for (label, messages) in [("", &outcome.notes), ("warning: ", &outcome.warnings), ("error: ", &errors)] {
        messages.iter().for_each(|message| output::print_error(&format!("{NAME}: {label}{message}\n")));
    }
    if errors.is_empty() { printed } else { Err(Error::Reported) }
}

/// The table of options in the form that `--generate` makes a man page and completions from. GNU ld's syntax is not
/// clap's, so this parses nothing.
fn described_command() -> Command {
    let command = Command::new(NAME)
        .about("Links RISC-V objects, with the options and scripts of GNU ld")
        .disable_help_flag(true);
    let generate = ("--generate".to_owned(), " KIND".to_owned(), "Print the man page, or completions for a shell.");
    let rows = rcc_link::described_options()
        .flat_map(|(names, value, help)| names.into_iter().map(move |name| (name, value.clone(), help)));
    command.args(rows.chain([generate]).map(|(name, value, help)| {
        let (name, value) = (&*name.leak(), value.leak().trim_matches([' ', '[', '=', ']']));
        let option = match name.strip_prefix("--") {
            Some(long) => Arg::new(name).long(long),
            None => Arg::new(name).short(name.chars().last()),
        };
        if value.is_empty() { option.action(ArgAction::SetTrue) } else { option.value_name(value) }.help(help)
    }))
}

/// Runs a command line of `rcc-ld`, whose first word is the program's name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    let kind = arguments.get(1).and_then(|word| word.to_str()?.strip_prefix("--generate="));
    if let Some(document) = kind.and_then(|kind| Document::from_str(kind, false).ok()) {
        return output::print(&manual::generate(document, described_command()))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    super::heap::prepare();
    match link(arguments.into_iter().skip(1).collect(), None).and_then(report) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Message(message)) => output::print_error(&format!("{NAME}: error: {message}\n")),
        Err(Error::Reported) => {}
    }
    ExitCode::FAILURE
}
