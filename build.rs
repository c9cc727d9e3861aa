//! Turns the machine description into the static tables that `src/machine_tables.rs` includes.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rcc_base::Diagnostics;

fn main() -> std::io::Result<ExitCode> {
    println!("cargo::rerun-if-changed=md");
    let diagnostics = Diagnostics::default();
    let mut machine = Default::default();
    rcc_gen::load(&mut machine, Path::new("md/riscv.md"), &diagnostics);
    eprint!("{}", diagnostics.take_output());
    if diagnostics.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    let path = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join("tables.rs");
    std::fs::write(path, rcc_gen::rust_source(&machine))?;
    Ok(ExitCode::SUCCESS)
}
