//! What clangd needs to read a project as rcc does.
//!
//! It is told of an instruction set that every Clang knows. The rest of the target reaches it as macros, and the
//! description's builtins as ordinary functions, in a header that it reads first.

use std::collections::{BTreeMap, BTreeSet};

use rcc_preprocess::{Language, embedded_headers, predefined_macros};

use super::Kit;
use crate::Result;
use crate::options::options_for_code;

/// Clang has no spec files.
const REMOVED: [&str; 4] = ["--specs=*", "-specs=*", "--oslib=*", "--libc=*"];
/// Complaints about GCC's options, and about constraints that a description has added.
const SUPPRESSED: [&str; 7] = [
    "drv_unknown_argument",
    "drv_unknown_argument_with_suggestion",
    "drv_unsupported_opt",
    "drv_unsupported_opt_for_target",
    "asm_invalid_input_constraint",
    "asm_invalid_output_constraint",
    "asm_unknown_register_name",
];

impl Kit<'_> {
    pub(super) fn write_clangd_files(&self) -> Result {
        let (invocation, target) = (self.invocation, self.invocation.target());
        // Clang's own copies of the standard headers suit its builtins, so it is given only these.
        for (name, text) in embedded_headers(&invocation.described_builtins()).filter(|it| it.0.starts_with("riscv_")) {
            self.write(&format!("clangd/{name}"), &text)?;
        }
        self.write("clangd/rcc-target.h", &self.target_header())?;

        let path = |name: &str| self.folder.join(name).display().to_string();
        let mut added = vec![
            format!("--target={}", self.triple),
            format!("-march={}", target.isa.oldest_spelling().split('_').next().unwrap_or_default()),
            format!("-mabi={}", target.abi.name()),
            "-Wno-unknown-warning-option".into(),
            "-nostdlibinc".into(),
            format!("-isystem{}", path("clangd")),
            format!("-include{}", path("clangd/rcc-target.h")),
        ];
        added.extend(
            self.options
                .iter()
                .filter(|it| ["-D", "-U", "-I", "-i"].iter().any(|start| it.starts_with(start)))
                .cloned(),
        );
        added.extend(invocation.toolchain.libc.headers.iter().map(|path| format!("-idirafter{}", path.display())));
        // Clang refuses many of GCC's options, and the target is said again in its own terms.
        let removed: BTreeSet<_> = options_for_code().into_iter().chain(REMOVED.map(String::from)).collect();
        let config = serde_json::json!({
            "CompileFlags": { "Remove": removed, "Add": added },
            "Diagnostics": { "Suppress": SUPPRESSED },
        });
        self.write(".clangd", &format!("{config:#}\n"))
    }

    fn target_header(&self) -> String {
        let (machine, dialect) = (&self.invocation.target_machine, &self.invocation.settings.dialect);
        let mut text = "/* For clangd only: rcc's macros for the target, and its builtins as functions. */\n\
                        #pragma clang system_header\n"
            .to_owned();
        let macros = predefined_macros(Language::C, dialect, &machine.target, false);
        for line in macros.lines() {
            let name = line.split(' ').nth(1).unwrap_or_default();
            if name == "__rcc__" || (name.starts_with("__riscv_") && !name.contains("cmodel")) {
                text += &format!("#undef {name}\n{line}\n");
            }
        }
        text += "#ifndef __ASSEMBLER__\n";
        let builtins = machine.described_builtins.iter().map(|it| (&machine[it.name], &machine[it.prototype]));
        for (name, prototype) in builtins.collect::<BTreeMap<_, _>>() {
            // Clang may have a builtin of this name, with other types.
            text += &format!("#define {name} __rcc{name}\n{};\n", without_typedefs(prototype));
        }
        text + "#endif\n"
    }
}

/// A prototype that needs no header: `uint32_t` becomes `__UINT32_TYPE__`.
fn without_typedefs(prototype: &str) -> String {
    let is_boundary = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    let piece = |piece: &str| {
        let (word, rest) = piece.split_at(piece.find(is_boundary).unwrap_or(piece.len()));
        match word.strip_suffix("_t") {
            Some("ssize") => format!("__PTRDIFF_TYPE__{rest}"),
            Some(stem) if stem.contains("int") || ["size", "ptrdiff"].contains(&stem) => {
                format!("__{}_TYPE__{rest}", stem.to_uppercase())
            }
            _ if word == "bool" => format!("_Bool{rest}"),
            _ => piece.to_owned(),
        }
    };
    prototype.split_inclusive(is_boundary).map(piece).collect()
}
