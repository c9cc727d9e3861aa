//! `rcc-md`: the machine description explains itself.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rcc_base::Diagnostics;

#[derive(Parser)]
#[command(version, about = "Reads, checks and explains machine descriptions")]
enum Command {
    /// Print the kind and name of each definition, after includes and iterators. Works on any GCC port.
    List { file: PathBuf },
}

fn main() -> ExitCode {
    let Command::List { file } = Command::parse();
    let diagnostics = Diagnostics::default();
    for definition in rcc_gen::read(&mut Default::default(), &file, &diagnostics).definitions {
        match definition.definition_name() {
            Some(name) => println!("{} {name}", definition.head()),
            None => println!("{}", definition.head()),
        }
    }
    eprint!("{}", diagnostics.take_output());
    if diagnostics.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
