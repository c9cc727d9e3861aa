//! Precompiled headers. Reading a header takes rcc so little time that the `.gch` file only includes it.

use std::os::unix::ffi::OsStrExt;

use rcc_base::Diagnostics;
use rcc_preprocess::PRECOMPILED_MARK;

use super::input::Source;
use super::output::failure;
use super::{Invocation, Result};

impl Invocation<'_> {
    /// Checks a header, and returns the contents of its `.gch` file.
    pub fn precompile(&self, source: &Source, diagnostics: &Diagnostics) -> Result<Vec<u8>> {
        self.read_c(source, diagnostics)?;
        if source.is_standard_input() {
            return Err("standard input cannot be precompiled".into());
        }
        let path = std::path::absolute(&source.path).map_err(|error| failure(&source.path, &error))?;
        let name = path.as_os_str().as_bytes();
        if name.iter().any(|byte| b"\"\n\r".contains(byte)) {
            return Err(format!("{}: #include cannot name this file", path.display()).into());
        }
        Ok([PRECOMPILED_MARK.as_bytes(), b"#include \"", name, b"\"\n"].concat())
    }
}
