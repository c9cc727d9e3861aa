//! Running rcc's own linker in this process, for the driver and as `rcc-ld`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::process::ExitCode;

use rcc_base::Diagnostics;
use rcc_link::{Failure, MachineRequest, Outcome};
use rcc_machine::Machine;

use super::options::response_file;
use super::{Error, Result, output};

pub const NAME: &str = "rcc-ld";

/// The one place where a link gets its machine.
fn machine(request: &MachineRequest) -> std::result::Result<Cow<'static, Machine>, String> {
    let diagnostics = Diagnostics::default();
    let Some((mut machine, _)) = rcc_tables::load(request.files, &diagnostics) else {
        return Err(format!("a description cannot be loaded\n{}", diagnostics.take_output().trim_end()));
    };
    for architecture in &request.architectures {
        rcc_tables::load_vendors(&mut machine, architecture, &diagnostics);
    }
    Ok(machine)
}

pub fn link(arguments: Vec<OsString>) -> Result<Outcome> {
    Ok(rcc_link::link(response_file::expand(arguments)?, &machine))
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

/// Runs a command line of `rcc-ld`, whose first word is the program's name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    super::heap::prepare();
    match link(arguments.into_iter().skip(1).collect()).and_then(report) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Message(message)) => output::print_error(&format!("{NAME}: error: {message}\n")),
        Err(Error::Reported) => {}
    }
    ExitCode::FAILURE
}
