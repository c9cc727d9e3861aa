//! `rcc-sim`: runs a RISC-V program by executing the machine description.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::simulate;
use clap::Parser;
use rcc_base::Diagnostics;

#[derive(Parser)]
#[command(name = "rcc-sim", version)]
#[command(about = "Runs a static RV32 or RV64 program, with any instructions that a description adds")]
struct Arguments {
    /// Load a machine description; also spelled -fmd=FILE
    #[arg(long, value_name = "FILE")]
    md: Vec<PathBuf>,
    #[command(flatten)]
    options: simulate::Options,
    /// An ELF executable, and then its own arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<String>,
}

pub fn main() -> ExitCode {
    let Arguments { md, options, command } = crate::manual::parse(rcc_tables::arguments());
    let diagnostics = Diagnostics::default();
    let loaded = rcc_tables::load(&md, &diagnostics);
    eprint!("{}", diagnostics.take_output());
    let Some((machine, _)) = loaded else { return ExitCode::FAILURE };
    match simulate::run(&machine, command[0].as_ref(), &command[1..], &options) {
        Ok(status) => status.into(),
        Err(fault) => {
            eprintln!("rcc-sim: error: {fault}");
            ExitCode::FAILURE
        }
    }
}
