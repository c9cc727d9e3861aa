//! The linker's command line, and which linker gets it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rcc_link::{Failure, Optimizer};
use rcc_machine::System;

use super::input::Input;
use super::options::Switch;
use super::toolchain::{Multilib, SpecContext, Specs};
use super::{Invocation, Result, linker, output};

fn glued(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(option), value.as_ref()].into_iter().collect()
}

impl Invocation<'_> {
    /// Links `inputs`, which are files and options in their order.
    pub fn link(&self, inputs: Vec<OsString>, output: &Path) -> Result {
        self.run_link(inputs, output)?;
        // Any linker keeps the descriptions that its inputs carry, but only rcc's own looks at them.
        let program = if output.is_file() { std::fs::read(output).unwrap_or_default() } else { Vec::new() };
        let Some((section, is_64_bit)) = rcc_tools::descriptions::carried_by(&program) else { return Ok(()) };
        let given = self.settings.carried_descriptions.as_deref().unwrap_or_default();
        let loaded = rcc_tables::load_carried(&[given, section].concat(), is_64_bit);
        loaded.map(drop).inspect_err(|_| super::output::discard(output)).map_err(Into::into)
    }

    fn run_link(&self, mut inputs: Vec<OsString>, output: &Path) -> Result {
        let (settings, target) = (&self.settings, self.target());
        let lacks = |names: [&str; 3]| !names.iter().any(|name| settings.has_switch(name));
        let has_start_files = settings.has_start_files();
        let has_libraries = lacks(["r", "nostdlib", "nodefaultlibs"]);

        let multilib = match self.toolchain.multilib(self.machine, target) {
            Err(reason) if has_start_files || has_libraries => return Err(reason.into()),
            found => found.ok(),
        };
        let needs_libc = has_start_files || (has_libraries && !settings.has_switch("nolibc"));
        if needs_libc && self.toolchain.libc.headers.is_empty() && settings.spec_files.is_empty() {
            let package = self.toolchain.packages().libc;
            return Err(format!("cannot find a C library; on Debian, install {package}, or link with -nostdlib").into());
        }

        let mut switches = settings.switches.clone();
        let implied = [("T", !settings.all_linker_scripts().is_empty()), ("pie", settings.implies_pie(target.system))];
        switches.extend(
            implied.into_iter().filter(|switch| switch.1).map(|(name, _)| Switch { name, value: String::new() }),
        );
        let directories = self.toolchain.library_directories(multilib.as_ref());
        let specs = self.link_specs(needs_libc)?;
        let context = SpecContext { switches: &switches, ..self.spec_context(&specs, multilib.as_ref(), &directories) };
        let part =
            |name, is_wanted| if is_wanted { context.expand(name).map(|part| part.words) } else { Ok(Vec::new()) };
        let options = context.expand("link")?;
        for (old, new) in &options.replacements {
            inputs.iter_mut().filter(|input| *input == old.as_str()).for_each(|input| *input = new.into());
        }

        let mut words = vec![format!("-melf{}lriscv", target.isa.xlen).into(), "-o".into(), output.into()];
        words.extend(settings.sysroot.iter().map(|root| glued("--sysroot=", root)));
        words.extend((!settings.code.linker_relaxation).then(|| "--no-relax".into()));
        words.extend(settings.library_directories.iter().map(|directory| glued("-L", directory)));
        words.extend(options.words);
        words.extend(part("link_libgcc", true)?);
        words.extend(directories.iter().map(|directory| glued("-L", directory)));
        words.extend(settings.linker_arguments.iter().cloned());
        words.extend(part("startfile", has_start_files)?);
        words.extend(inputs);
        words.extend(part("link_ssp", has_libraries)?);
        words.extend(part("link_gcc_c_sequence", has_libraries)?);
        words.extend(part("endfile", has_start_files)?);
        words.extend(settings.linker_scripts.iter().flat_map(|script| ["-T".into(), script.into()]));
        self.run_linker(&words, has_libraries)
    }

    /// rcc's own linker takes a static link, unless the user has chosen another. What it cannot do is handed on.
    fn run_linker(&self, words: &[OsString], has_libraries: bool) -> Result {
        let settings = &self.settings;
        let is_demanded = settings.linker.as_deref() == Some("rcc");
        if !is_demanded && (settings.linker.is_some() || self.has_prefixed_linker()) {
            return self.run_tool(&self.linker()?, words);
        }
        let has = |names: &[&str]| words.iter().any(|word| names.iter().any(|name| word == name));
        let is_dynamic = has(&["-pie", "--pie", "-shared", "--shared"])
            || (self.target().system == System::Linux && has_libraries && !has(&["-static"]));
        let (lack, installed) = if is_dynamic && !is_demanded {
            ("dynamic linking".to_owned(), self.linker()?)
        } else {
            // GNU ld for Linux has that option on from the start.
            let relro = (self.target().system == System::Linux).then(|| "-zrelro".into());
            let descriptions = settings.descriptions.iter().map(|file| glued("-fmd=", file));
            let words: Vec<_> = relro.into_iter().chain(words.iter().cloned()).chain(descriptions).collect();
            self.show_command(Path::new(linker::NAME), &words);
            if settings.is_dry_run {
                return Ok(());
            }
            let optimizer: Optimizer = &|program| self.optimize_program(program);
            let outcome = linker::link(words, (settings.optimizes_whole_programs != Some(false)).then_some(optimizer))?;
            match &outcome.result {
                Err(Failure::Unsupported(lack)) if !is_demanded && let Ok(installed) = self.linker() => {
                    (lack.clone(), installed)
                }
                _ => return linker::report(outcome),
            }
        };
        if settings.is_verbose {
            let (own, other) = (linker::NAME, installed.display());
            output::print_error(&format!("rcc: note: {lack} is not supported by {own}, so {other} makes this link\n"));
        }
        self.run_tool(&installed, words)
    }

    /// Whether `-B` leads to a linker.
    fn has_prefixed_linker(&self) -> bool {
        let leads_to_one = |prefix: &PathBuf| {
            prefix.join("ld").is_file()
                || Path::new(&[prefix.as_os_str(), "ld".as_ref()].join(OsStr::new(""))).is_file()
        };
        self.settings.tool_prefixes.iter().any(leads_to_one)
    }

    /// The built-in specs, changed by those of `--specs`. With none, picolibc gets its own.
    pub fn link_specs(&self, needs_libc: bool) -> Result<Specs> {
        let (mut specs, target) = (Specs::built_in(&self.toolchain)?, self.target());
        if target.system == System::Linux {
            let loader = match self.settings.target.triple.as_ref().is_some_and(|triple| triple.ends_with("musl")) {
                true => format!("musl-riscv{}{}", target.isa.xlen, ["-sf", "-sp", ""][target.abi.flen() as usize / 32]),
                false => format!("linux-riscv{}-{}", target.isa.xlen, target.abi.name()),
            };
            specs.set("dynamic_linker", format!("/lib/ld-{loader}.so.1"));
        }
        if needs_libc && self.toolchain.libc.is_picolibc && self.settings.spec_files.is_empty() {
            specs.load(Path::new("picolibc.specs"), &self.toolchain, 0)?;
            // Nobody asked for that file, so it may neither drop sections nor lead out of the sysroot.
            specs.replace("--gc-sections", "");
            if let Some(installed) = &self.toolchain.libc.displaced {
                specs.replace(&installed.to_string_lossy(), "%R");
            }
        }
        for file in &self.settings.spec_files {
            specs.load(file, &self.toolchain, 0)?;
        }
        Ok(specs)
    }

    pub fn spec_context<'a>(
        &'a self,
        specs: &'a Specs,
        multilib: Option<&'a Multilib>,
        library_directories: &'a [PathBuf],
    ) -> SpecContext<'a> {
        SpecContext {
            specs,
            switches: &self.settings.switches,
            multilib: multilib.map_or(".", |multilib| &multilib.directory),
            sysroot: self.settings.sysroot.as_deref().unwrap_or(Path::new("")),
            library_directories,
        }
    }

    /// The program that `-fuse-ld=` names, or else the installed linker.
    pub fn linker(&self) -> Result<PathBuf> {
        let (name, package) = match self.settings.linker.as_deref() {
            Some("rcc") => return Ok(std::env::current_exe().unwrap_or_default().with_file_name(linker::NAME)),
            Some(path) if path.contains('/') => return Ok(path.into()),
            Some(name @ ("lld" | "mold")) => (format!("ld.{name}"), name),
            Some(name) => (format!("ld.{name}"), self.toolchain.packages().binutils),
            None => ("ld".to_owned(), self.toolchain.packages().binutils),
        };
        let is_universal = matches!(package, "lld" | "mold");
        let is_dynamic = |word: &OsStr| ["-pie", "--pie", "-shared", "--shared"].map(OsStr::new).contains(&word);
        let asks_linker = |input: &Input| matches!(input, Input::LinkerArgument(word) if is_dynamic(word));
        let found = match self.settings.inputs.iter().any(asks_linker) || self.settings.has_switch("shared") {
            true => self.toolchain.find_dynamic_linker(&name),
            false => self.toolchain.find_program(&name),
        };
        let found = found.or_else(|| is_universal.then(|| self.toolchain.find_universal_program(&name)).flatten());
        found.ok_or_else(|| format!("cannot find the linker '{name}' for RISC-V; on Debian, install {package}").into())
    }
}
