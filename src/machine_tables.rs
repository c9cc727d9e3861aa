//! The built-in machine description, as `build.rs` generated it from `md/`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rcc_base::Diagnostics;
use rcc_machine::*;

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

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
