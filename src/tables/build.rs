//! Turns the machine description into the static tables that `lib.rs` includes.

mod emit;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rcc_base::Diagnostics;

fn main() -> std::io::Result<ExitCode> {
    println!("cargo::rerun-if-changed=../../md");
    // Messages name the description's files from the top of the project.
    std::env::set_current_dir("../..")?;
    let diagnostics = Diagnostics::default();
    let mut machine = Default::default();
    rcc_gen::load(&mut machine, Path::new("md/riscv.md"), &diagnostics);
    eprint!("{}", diagnostics.take_output());
    if diagnostics.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("tables.rs"), emit::rust_source(&machine))?;
    std::fs::write(folder.join("vendors.rs"), format!("{:?}", vendors()?))?;
    Ok(ExitCode::SUCCESS)
}

/// The name and text of each vendor's description.
fn vendors() -> std::io::Result<Vec<(String, String)>> {
    let mut vendors = Vec::new();
    for entry in std::fs::read_dir("md/vendor")? {
        let path = entry?.path();
        vendors.push((
            path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            std::fs::read_to_string(&path)?,
        ));
    }
    vendors.sort();
    Ok(vendors)
}
