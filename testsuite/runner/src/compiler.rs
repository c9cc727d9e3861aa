//! The compiler under test.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use crate::process::find_program;
use crate::{Target, split_options, toolchain};

#[derive(Clone, Debug)]
pub struct Compiler {
    /// None stands for the cross GCC of each target.
    program: Option<PathBuf>,
    arguments: Vec<String>,
}

impl Compiler {
    pub fn at(program: impl Into<PathBuf>) -> Compiler {
        Compiler { program: Some(program.into()), arguments: Vec::new() }
    }

    pub fn gcc() -> Compiler {
        Compiler { program: None, arguments: Vec::new() }
    }

    pub(crate) fn is_cross_gcc(&self) -> bool {
        self.program.is_none()
    }

    fn program(&self, target: &Target) -> &Path {
        self.program.as_deref().unwrap_or(Path::new(toolchain::gcc(target)))
    }

    /// A program that is installed beside the compiler.
    pub(crate) fn sibling(&self, name: &str) -> Option<PathBuf> {
        Some(self.program.as_ref()?.with_file_name(name)).filter(|path| path.is_file())
    }

    /// Whether it is told to use its own C library, and so does the linking too.
    pub(crate) fn has_own_library(&self, options: &[String]) -> bool {
        self.arguments.iter().chain(options).any(|option| option == "--libc=rcc")
    }

    /// The start of a command that compiles for `target` with `options`, against the target's C library.
    pub(crate) fn command(&self, target: &Target, options: &[String]) -> Command {
        let program = self.program(target);
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let mut command = Command::new(program);
        command.env("LC_ALL", "C").args(&self.arguments);
        if name.contains("clang") {
            command.arg(format!("--target={}", target.triplet())).arg("-fno-caret-diagnostics");
        } else if name.contains("gcc") {
            command.arg("-fdiagnostics-plain-output");
        }
        command.args(target.options()).args(options);
        let finds_headers = (target.linux && name.contains("linux-gnu-gcc")) || self.has_own_library(options);
        if !finds_headers && !options.iter().any(|option| option == "-nostdinc") {
            command.arg("-isystem").arg(toolchain::headers(target));
        }
        command
    }
}

/// A program with leading arguments, or `gcc`.
impl FromStr for Compiler {
    type Err = String;

    fn from_str(text: &str) -> Result<Compiler, String> {
        if Path::new(text).is_file() && text.contains('/') {
            return std::path::absolute(text).map(Compiler::at).map_err(|error| error.to_string());
        }
        let mut arguments = split_options(text).into_iter();
        let name = arguments.next().ok_or("the command is empty")?;
        let path = if name.contains('/') { std::path::absolute(&name).ok() } else { find_program(&name) };
        let program = match name.as_str() {
            "gcc" => None,
            _ => Some(path.filter(|path| path.is_file()).ok_or(format!("cannot find {name}"))?),
        };
        // Commands run in scratch folders, where the script of `sh script` would not be found.
        let anchored = |word: String| match std::path::absolute(&word) {
            Ok(path) if path.is_file() => path.display().to_string(),
            _ => word,
        };
        Ok(Compiler { program, arguments: arguments.map(anchored).collect() })
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.program.as_deref().unwrap_or(Path::new("gcc")).display())?;
        self.arguments.iter().try_for_each(|argument| write!(out, " {argument}"))
    }
}
