//! `rcc-sim`: runs a RISC-V program by executing the machine description.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::simulate;
use clap::Parser;
use rcc_base::Diagnostics;

#[derive(Parser)]
#[command(name = "rcc-sim", version)]
#[command(about = "Runs an RV32 or RV64 program, alone or on a board, with any instructions that a description adds")]
struct Arguments {
    /// Load a machine description; also spelled -fmd=FILE
    #[arg(long, value_name = "FILE")]
    md: Vec<PathBuf>,
    /// An ELF executable, and then its own arguments
    #[arg(required_unless_present_any = ["kernel", "bios"], trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<String>,
    #[command(flatten)]
    options: simulate::Options,
}

pub fn main() -> ExitCode {
    let Arguments { md, mut options, command } = crate::manual::parse(rcc_tables::arguments());
    let diagnostics = Diagnostics::default();
    let loaded = rcc_tables::load(&md, &diagnostics);
    eprint!("{}", diagnostics.take_output());
    let Some((machine, given)) = loaded else { return ExitCode::FAILURE };
    options.given = given;
    let outcome = match &options.board.machine {
        Some(name) => simulate::run_board(&machine, name, &command, &options),
        None => simulate::run(&machine, command[0].as_ref(), &command[1..], &options),
    };
    match outcome {
        Ok(status) => status.into(),
        Err(fault) => {
            eprintln!("rcc-sim: error: {fault}");
            ExitCode::FAILURE
        }
    }
}
