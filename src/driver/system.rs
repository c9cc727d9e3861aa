//! Whether a command is for Linux or for bare metal, and whether it makes position-independent code.
//!
//! GCC is built for one system, and its name says which. One `rcc` serves both, and RV64GC is the one target that both
//! have in common. Without a triple, the rest of the command decides.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::elf::{R_RISCV_32, R_RISCV_64, R_RISCV_HI20, SHF_ALLOC, SHF_WRITE};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, RelocationFlags, SectionFlags};
use rcc_machine::{Abi, PositionIndependence, System};

use super::input::Input;
use super::options::{Settings, Stage};

/// The spec files of bare-metal C libraries. Naming one chooses that system.
/// Picolibc's, and then newlib's.
const BARE_METAL_SPECS: [&str; 5] = ["picolibc.specs", "nano.specs", "nosys.specs", "semihost.specs", "sim.specs"];
const SECTION_ADDRESSES: [&str; 3] = ["-Ttext", "-Tdata", "-Tbss"];

impl Settings {
    fn has_any_switch(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has_switch(name))
    }

    /// `--libc=rcc` outweighs the spec files that choose among other libraries.
    pub fn drop_library_specs(&mut self) {
        if self.uses_own_libc == Some(true) {
            self.spec_files.retain(|path| !BARE_METAL_SPECS.iter().any(|name| path.ends_with(name)));
        }
    }

    /// rcc's library has newlib's interface to the system, and so can stand in for it.
    pub fn asks_for_missing_newlib(&self, toolchain: &crate::toolchain::Toolchain) -> bool {
        let is_newlibs = |path: &&PathBuf| BARE_METAL_SPECS[1..].iter().any(|name| path.as_os_str() == *name);
        self.uses_own_libc.is_none()
            && self.sysroot.is_none()
            && self.spec_files.iter().filter(is_newlibs).any(|name| toolchain.find_spec_file(name).is_none())
    }

    pub fn has_start_files(&self) -> bool {
        !self.has_any_switch(&["r", "nostdlib", "nostartfiles"])
    }

    /// The words of `-Wl,` and `-Xlinker`.
    fn linker_words(&self) -> impl Iterator<Item = &[u8]> {
        self.inputs.iter().filter_map(|input| match input {
            Input::LinkerArgument(word) => Some(word.as_bytes()),
            _ => None,
        })
    }

    /// The linker scripts, however they were named.
    pub fn all_linker_scripts(&self) -> Vec<PathBuf> {
        let (mut scripts, mut words) = (self.linker_scripts.clone(), self.linker_words());
        while let Some(word) = words.next() {
            let script = match word {
                b"-T" | b"--script" => words.next(),
                _ if is_section_address(word) => None,
                _ => word.strip_prefix(b"--script=").or(word.strip_prefix(b"-T")),
            };
            scripts.extend(script.map(|name| PathBuf::from(std::ffi::OsStr::from_bytes(name))));
        }
        scripts
    }

    /// Whether the command has a script, or the address of a section.
    pub fn places_anything(&self) -> bool {
        let has_address =
            self.has_any_switch(&["Ttext", "Tdata", "Tbss"]) || self.linker_words().any(is_section_address);
        has_address || !self.all_linker_scripts().is_empty()
    }

    /// Whether the command says where in memory the image goes.
    fn places_image(&self) -> bool {
        if self.has_start_files() {
            return self.all_linker_scripts().iter().any(|script| !suits_linux(script));
        }
        self.places_anything()
    }

    /// The system of a command that names no triple.
    pub fn implied_system(&self, abi: Abi) -> System {
        let has_bare_specs =
            self.spec_files.iter().any(|path| BARE_METAL_SPECS.iter().any(|name| path.ends_with(name)));
        let has_own_libc = self.uses_own_libc == Some(true);
        if abi != Abi::Lp64d || has_bare_specs || has_own_libc || self.has_any_switch(&["-oslib=", "-crt0="]) {
            return System::BareMetal;
        }
        let is_dynamic = self.has_any_switch(&["shared", "pie", "static-pie", "pthread", "rdynamic"]);
        let is_started_by_libc = self.stage == Stage::Link && self.has_start_files();
        let is_firmware = self.places_image() || (!self.dialect.hosted && !is_started_by_libc);
        if is_firmware && !is_dynamic { System::BareMetal } else { System::Linux }
    }

    /// The kind of position independence, and the value of `__PIC__`.
    pub fn position_independence(&self, system: System) -> (PositionIndependence, u8) {
        let is_fixed_here = self.stage == Stage::Link && self.has_any_switch(&["static", "no-pie"]);
        // Firmware for RV64GC has one of these, and a program for Linux has no use for them.
        let may_be_firmware = self.target.code_model.is_some() || self.has_any_switch(&["nostdlib", "nostartfiles"]);
        let is_large = self.target.code_model == Some(rcc_machine::CodeModel::Large);
        let is_usual = system == System::Linux
            && !is_fixed_here
            && !is_large
            && (self.target.triple.is_some() || !may_be_firmware);
        match self.target.position_independence {
            Some(chosen) => chosen,
            None if self.has_switch("shared") => (PositionIndependence::Library, 2),
            None if is_usual || self.has_any_switch(&["pie", "static-pie"]) => (PositionIndependence::Executable, 2),
            None => (PositionIndependence::None, 0),
        }
    }

    /// The library that `-lNAME` finds in a folder of `-L`.
    fn own_library(&self, name: &str) -> Option<PathBuf> {
        let files = [format!("lib{name}.so"), format!("lib{name}.a")];
        let mut paths = self.library_directories.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
        paths.find(|path| path.exists())
    }

    /// Whether a link that does not say makes a position-independent executable.
    pub fn implies_pie(&self, system: System) -> bool {
        let objects = self.inputs.iter().filter_map(|input| match input {
            Input::Object(path) => Some(path.clone()),
            Input::LinkerArgument(word) => self.own_library(word.to_str()?.strip_prefix("-l")?),
            Input::Source(_) => None,
        });
        system == System::Linux
            && !self.has_any_switch(&["r", "shared", "static", "static-pie", "pie", "no-pie"])
            && self.position_independence(system).0 != PositionIndependence::None
            && self.has_start_files()
            && !self.places_image()
            && !objects.filter_map(|path| std::fs::read(path).ok()).any(|bytes| has_fixed_addresses(&bytes))
    }
}

fn is_section_address(word: &[u8]) -> bool {
    SECTION_ADDRESSES.iter().any(|option| word.starts_with(option.as_bytes()))
}

/// Whether a script adds to the linker's own, or has a place for the name of the dynamic linker.
fn suits_linux(script: &Path) -> bool {
    let text = std::fs::read(script).unwrap_or_default();
    String::from_utf8_lossy(&text)
        .split(|letter: char| !letter.is_ascii_alphabetic())
        .any(|word| matches!(word, "INSERT" | "interp"))
}

/// Whether an object, or any in an archive, has an address where the loader could not change it.
fn has_fixed_addresses(bytes: &[u8]) -> bool {
    if let Ok(archive) = ArchiveFile::parse(bytes) {
        return archive.members().flatten().filter_map(|member| member.data(bytes).ok()).any(has_fixed_addresses);
    }
    let Ok(file) = object::File::parse(bytes) else { return false };
    file.sections().any(|section| {
        let SectionFlags::Elf { sh_flags } = section.flags() else { return false };
        let is_read_only = sh_flags as u32 & (SHF_ALLOC | SHF_WRITE) == SHF_ALLOC;
        let is_absolute =
            |flags| matches!(flags, RelocationFlags::Elf { r_type: R_RISCV_HI20 | R_RISCV_32 | R_RISCV_64 });
        is_read_only && section.relocations().any(|(_, relocation)| is_absolute(relocation.flags()))
    })
}
