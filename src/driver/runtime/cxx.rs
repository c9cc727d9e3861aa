//! Headers on disk for the installed GCC, which compiles a project's C++. A GCC for bare metal may come with no library.

use std::path::PathBuf;

use super::FILES;
use super::compile::Recipe;
use crate::{Invocation, Result};

impl Invocation<'_> {
    /// The folders to search after all others: the C library's, and one with C++'s names for its commonest headers.
    pub fn headers_for_gcc(&self) -> Result<Vec<PathBuf>> {
        let libc = &self.toolchain.libc;
        let mut files = Vec::new();
        for &(name, text) in FILES {
            if let Some(name) = name.strip_suffix(".h").filter(|name| name.starts_with("cxx/")) {
                files.push((name, Recipe::Given(text.into())));
            } else if libc.is_own && name.starts_with("include/") {
                let text =
                    format!("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{text}#ifdef __cplusplus\n}}\n#endif\n");
                files.push((name, Recipe::Given(text)));
            }
        }
        // GCC's header of this name looks for the library's, and rcc's belongs to the compiler.
        files.push(("include/stdint.h", Recipe::Given("#include <stdint-gcc.h>\n".into())));
        let folder = self.cached(&files)?;
        let of_libc = if libc.is_own { vec![folder.join("include")] } else { libc.headers.clone() };
        Ok([of_libc, vec![folder.join("cxx")]].concat())
    }
}
