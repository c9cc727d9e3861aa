//! `--make-toolchain`: lays out a folder that build systems and editors take for an installed GCC.
//!
//! The compiler's links all lead to this program, which reads the options that the folder was made with from a file
//! beside them. The other tools are links to the installed binutils, or scripts that tell those the target.

mod clangd;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rcc_machine::System;
use rcc_preprocess::embedded_headers;

use super::options::defaults;
use super::output::{self, failure};
use super::{Invocation, Result};

const COMPILER_NAMES: [&str; 4] = ["gcc", "cc", "cpp", "rcc"];
const BINUTILS: [&str; 12] =
    ["addr2line", "ar", "as", "c++filt", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "size", "strip"];
/// GCC wraps these so that they read its objects for link-time optimization. The plain ones read rcc's.
const WRAPPED: [&str; 3] = ["ar", "nm", "ranlib"];

struct Kit<'a> {
    invocation: &'a Invocation<'a>,
    folder: PathBuf,
    triple: String,
    /// The options that every compilation starts with.
    options: Vec<String>,
}

impl Invocation<'_> {
    pub fn make_toolchain(&self, folder: &Path) -> Result {
        if !self.settings.inputs.is_empty() {
            return Err("--make-toolchain takes no input files".into());
        }
        let kit =
            Kit { invocation: self, folder: absolute(folder)?, triple: self.triple(), options: self.kit_options()? };
        kit.link_programs()?;
        for (name, text) in embedded_headers(&self.described_builtins()) {
            kit.write(&format!("include/{name}"), &text)?;
        }
        kit.write("toolchain.cmake", &kit.cmake())?;
        kit.write("cross.ini", &kit.meson())?;
        kit.write_clangd_files()
    }

    /// The command line's options, with paths that hold from any directory.
    fn kit_options(&self) -> Result<Vec<String>> {
        let settings = &self.settings;
        let mut options = Vec::new();
        for switch in &settings.switches {
            let value = match switch.name {
                "-make-toolchain" | "-target" | "target" => continue,
                "fmd=" | "-sysroot" | "I" | "isystem" | "L" | "T" | "B" | "include" => {
                    text(&absolute(switch.value.as_ref())?)?
                }
                "-specs" | "specs" if Path::new(&switch.value).is_file() => text(&absolute(switch.value.as_ref())?)?,
                "specs=" => continue,
                _ => switch.value.clone(),
            };
            let is_long = switch.name.starts_with('-') && !switch.name.ends_with('=') && !value.is_empty();
            options.push(format!("-{}{}{value}", switch.name, if is_long { "=" } else { "" }));
        }
        Ok(options)
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| failure(path, &error))
}

fn text(path: &Path) -> Result<String> {
    Ok(path.to_str().ok_or_else(|| format!("{}: this path is not UTF-8", path.display()))?.to_owned())
}

/// A word between quotes, with a backslash before those and before the other `special` characters.
fn quoted(word: &str, quote: char, special: &str) -> String {
    let is_special = |letter| letter == quote || letter == '\\' || special.contains(letter);
    let letters = word.chars().flat_map(|letter| is_special(letter).then_some('\\').into_iter().chain([letter]));
    [quote].into_iter().chain(letters).chain([quote]).collect()
}

impl Kit<'_> {
    fn program(&self, name: &str) -> PathBuf {
        self.folder.join(format!("bin/{}-{name}", self.triple))
    }

    fn write(&self, name: &str, text: &str) -> Result {
        let path = self.folder.join(name);
        let folder = path.parent().unwrap_or(&self.folder);
        std::fs::create_dir_all(folder).map_err(|error| failure(folder, &error))?;
        output::write(&path, text.as_bytes())
    }

    /// An older link is replaced, and any other file is left alone.
    fn link(&self, name: &str, target: &Path) -> Result {
        let path = self.program(name);
        let target = target.canonicalize().map_err(|error| failure(target, &error))?;
        if path.is_symlink() {
            std::fs::remove_file(&path).map_err(|error| failure(&path, &error))?;
        }
        symlink(target, &path).map_err(|error| failure(&path, &error))
    }

    fn link_programs(&self) -> Result {
        let lines = self.options.iter().map(|option| quoted(option, '"', "") + "\n");
        self.write(&format!("bin/{}.{}", self.triple, defaults::EXTENSION), &lines.collect::<String>())?;
        let this = std::env::current_exe().map_err(|error| failure(Path::new("rcc"), &error))?;
        COMPILER_NAMES.iter().try_for_each(|name| self.link(name, &this))?;
        if self.invocation.installed_gcc("g++").is_some() {
            ["g++", "c++"].iter().try_for_each(|name| self.link(name, &this))?;
        }
        for name in BINUTILS {
            let Some(program) = self.invocation.toolchain.find_program(name) else { continue };
            match self.narrowing_options(name) {
                Some(options) => self.wrap(name, &program, &options)?,
                None => self.link(name, &program)?,
            }
            if WRAPPED.contains(&name) {
                self.link(&format!("gcc-{name}"), &program)?;
            }
        }
        Ok(())
    }

    /// What a tool must be told if it was built for RV64, as the installed ones mostly are.
    fn narrowing_options(&self, name: &str) -> Option<Vec<String>> {
        let target = self.invocation.target();
        match name {
            _ if target.is_64_bit() => None,
            "ld" => Some(vec!["-melf32lriscv".into()]),
            "as" => {
                Some(vec![format!("-march={}", self.invocation.arch_for_gcc()), format!("-mabi={}", target.abi.name())])
            }
            _ => None,
        }
    }

    fn wrap(&self, name: &str, program: &Path, options: &[String]) -> Result {
        let (path, program) = (self.program(name), text(&absolute(program)?)?);
        // With the folder on the `PATH`, the tool that is found is the script from an earlier run.
        if path == Path::new(&program) {
            return Ok(());
        }
        let words = [&program].into_iter().chain(options).map(String::as_str);
        let command = shlex::try_join(words).map_err(|error| error.to_string())?;
        // Writing through an older link would overwrite the tool itself.
        if path.is_symlink() {
            std::fs::remove_file(&path).map_err(|error| failure(&path, &error))?;
        }
        output::write(&path, format!("#!/bin/sh\nexec {command} \"$@\"\n").as_bytes())?;
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).map_err(|error| failure(&path, &error))
    }

    fn is_linux(&self) -> bool {
        self.invocation.target().system == System::Linux
    }

    /// The name and the path of each of these programs that the folder has.
    fn present<'n>(&self, names: &'n [(&'n str, &'n str)]) -> impl Iterator<Item = (&'n str, String)> {
        let paths = names.iter().map(|&(key, name)| (key, self.program(name)));
        paths.filter(|(_, path)| path.exists()).map(|(key, path)| (key, path.display().to_string()))
    }

    fn cmake(&self) -> String {
        const PROGRAMS: [(&str, &str); 10] = [
            ("C_COMPILER", "gcc"),
            ("ASM_COMPILER", "gcc"),
            ("CXX_COMPILER", "g++"),
            ("AR", "ar"),
            ("NM", "nm"),
            ("OBJCOPY", "objcopy"),
            ("OBJDUMP", "objdump"),
            ("RANLIB", "ranlib"),
            ("READELF", "readelf"),
            ("STRIP", "strip"),
        ];
        let (system, xlen) = (if self.is_linux() { "Linux" } else { "Generic" }, self.invocation.target().isa.xlen);
        let mut text = format!("set(CMAKE_SYSTEM_NAME {system})\nset(CMAKE_SYSTEM_PROCESSOR riscv{xlen})\n");
        for (key, path) in self.present(&PROGRAMS) {
            text += &format!("set(CMAKE_{key} {} CACHE FILEPATH \"\")\n", quoted(&path, '"', "$;"));
        }
        if !self.is_linux() {
            text += "# Only the project knows how its programs are linked.\n\
                     set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n";
        }
        text
    }

    fn meson(&self) -> String {
        const PROGRAMS: [(&str, &str); 6] =
            [("c", "gcc"), ("cpp", "g++"), ("ar", "ar"), ("nm", "nm"), ("objcopy", "objcopy"), ("strip", "strip")];
        let programs = self.present(&PROGRAMS).map(|(key, path)| format!("{key} = {}\n", quoted(&path, '\'', "")));
        let (system, xlen) = (if self.is_linux() { "linux" } else { "none" }, self.invocation.target().isa.xlen);
        format!(
            "[binaries]\n{}\n[host_machine]\nsystem = '{system}'\ncpu_family = 'riscv{xlen}'\ncpu = 'riscv{xlen}'\n\
             endian = 'little'\n",
            programs.collect::<String>()
        )
    }
}
