//! The options that ask about the compiler rather than run it. Build systems read these answers.

use std::path::{Path, PathBuf};

use rcc_machine::System;
use rcc_preprocess::{EMBEDDED_DIRECTORY, GCC_VERSION};

use super::{Invocation, Result, options, output};
use rcc_tools::manual::Document;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub enum Query {
    Help,
    Document(Document),
    Completions(String),
    Version,
    GccVersion,
    Triple,
    Multiarch,
    File(PathBuf),
    Program(String),
    SearchDirectories,
    Sysroot,
    Multilib,
    Multilibs,
    Extensions,
}

/// Answers what was asked, and says whether that is all there is to do.
pub fn answer(invocation: &Invocation) -> Result<bool> {
    let settings = &invocation.settings;
    if settings.is_verbose {
        let threads = if invocation.target().system == System::Linux { "posix" } else { "single" };
        let triple = invocation.triple();
        output::print_error(&format!(
            "Target: {triple}\nThread model: {threads}\ngcc version {GCC_VERSION} (rcc {VERSION})\n"
        ));
    }
    for query in &settings.queries {
        output::print(format!("{}\n", invocation.reply(query)?.trim_end()).as_bytes())?;
    }
    Ok(!settings.queries.is_empty() || (settings.is_verbose && settings.inputs.is_empty()))
}

impl Invocation<'_> {
    pub fn triple(&self) -> String {
        let system = if self.target().system == System::Linux { "linux-gnu" } else { "unknown-elf" };
        self.settings.target.triple.clone().unwrap_or_else(|| format!("riscv{}-{system}", self.target().isa.xlen))
    }

    fn reply(&self, query: &Query) -> Result<String> {
        let (toolchain, target) = (&self.toolchain, self.target());
        let multilib = || toolchain.multilib(self.machine, target);
        let libraries = || toolchain.library_directories(multilib().ok().as_ref());
        let shown = |path: &Path| path.display().to_string();
        let list = |paths: Vec<PathBuf>| paths.iter().map(|path| shown(&path.join(""))).collect::<Vec<_>>().join(":");
        Ok(match query {
            Query::Help => options::usage(),
            Query::Document(document) => options::document(*document),
            Query::Completions(start) => options::completions(start),
            // Meson knows a compiler with GCC's options by the name of GCC's publisher, and NuttX by the word "gcc".
            // FreeRTOS looks for the line that starts with the name by which it called the compiler.
            Query::Version => format!(
                "{} (rcc {VERSION}, compatible with GCC, in place of gcc) {GCC_VERSION}\n\
                 It takes the language and options of the Free Software Foundation's GCC, and is no part of it.",
                self.settings.alias.as_deref().unwrap_or("rcc")
            ),
            Query::GccVersion => GCC_VERSION.to_owned(),
            Query::Triple => self.triple(),
            Query::Extensions => {
                let own = self.machine.extensions.iter().filter(|row| !row.name.is_empty());
                let own = own.map(|row| format!("{:<16}{}.{}\n", &self.machine[row.name], row.major, row.minor));
                own.chain(rcc_tables::VENDORS.iter().map(|vendor| format!("{}\n", vendor.0))).collect()
            }
            Query::Multiarch if target.system == System::Linux => format!("riscv{}-linux-gnu", target.isa.xlen),
            Query::Multiarch => String::new(),
            Query::File(name) if name == Path::new("include") => EMBEDDED_DIRECTORY.to_owned(),
            // GCC's plugins cannot be loaded, so their directory is not to be found.
            Query::File(name) if name == Path::new("plugin") => shown(name),
            Query::File(name) if let Some(path) = self.runtime_file(name)? => shown(&path),
            Query::File(name) => {
                let found = libraries().iter().map(|directory| directory.join(name)).find(|path| path.exists());
                shown(&found.or_else(|| toolchain.find_spec_file(name)).unwrap_or_else(|| name.clone()))
            }
            Query::Program(name) => {
                let found = if name == "ld" { self.linker().ok() } else { toolchain.find_program(name) };
                found.map_or_else(|| name.clone(), |path| shown(&path))
            }
            Query::SearchDirectories => {
                let install = list(toolchain.gcc_directory().into_iter().collect());
                format!(
                    "install: {install}\nprograms: ={}\nlibraries: ={}",
                    list(toolchain.program_directories()),
                    list(libraries())
                )
            }
            Query::Sysroot => self.settings.sysroot.as_deref().map(shown).unwrap_or_default(),
            Query::Multilib => multilib()?.directory,
            Query::Multilibs => {
                let others = toolchain.multilibs().into_iter().filter(|multilib| !multilib.is_default());
                let lines =
                    others.map(|each| format!("\n{};@march={}@mabi={}", each.directory, each.arch, each.abi.name()));
                format!(".;{}", lines.collect::<String>())
            }
        })
    }
}
