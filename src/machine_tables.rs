//! The built-in machine description, as `build.rs` generated it from `md/`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rcc_base::Diagnostics;
use rcc_machine::*;

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// The program's arguments, with the compiler's `-fmd=FILE` spelled `--md=FILE`, as `clap` wants it.
pub fn arguments() -> impl Iterator<Item = OsString> {
    let mut are_options_over = false;
    std::env::args_os().map(move |argument| {
        are_options_over |= argument == "--";
        let file = argument.to_str().and_then(|text| text.strip_prefix("-fmd=")).filter(|_| !are_options_over);
        file.map(|file| format!("--md={file}").into()).unwrap_or(argument)
    })
}

/// A target for the programs that need only an instruction set.
pub fn bare_target(isa: Isa) -> Target {
    Target {
        abi: if isa.xlen == 64 { Abi::Lp64 } else { Abi::Ilp32 },
        isa,
        system: System::BareMetal,
        code_model: CodeModel::Medlow,
        position_independence: PositionIndependence::None,
        strict_alignment: true,
    }
}

/// The built-in machine with the files of `-fmd=` loaded, and every file that was read. Gives `None` after an error.
pub fn load(paths: &[impl AsRef<Path>], diagnostics: &Diagnostics) -> Option<(Cow<'static, Machine>, Vec<PathBuf>)> {
    let mut machine = Cow::Borrowed(&MACHINE);
    let mut files = Vec::new();
    for path in paths {
        files.extend(rcc_gen::load(machine.to_mut(), path.as_ref(), diagnostics).files);
        if diagnostics.has_errors() {
            return None;
        }
    }
    Some((machine, files))
}
