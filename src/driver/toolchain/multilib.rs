//! Choosing among the builds of libgcc and the C library.
//!
//! A build suits a target if it has the same ABI and uses no extension that the target lacks. Of those, the one that
//! uses the most is best. No list of equivalent `-march` strings is needed, so `_zicsr` or `_zba` changes nothing.

use std::path::{Path, PathBuf};

use rcc_machine::{Abi, Isa, Machine, System, Target};

use super::{Toolchain, entries};

#[derive(Clone)]
pub struct Multilib {
    /// Such as `rv32imac/ilp32`, or `.` for the toolchain's default.
    pub directory: String,
    pub arch: String,
    pub abi: Abi,
}

impl Multilib {
    pub fn is_default(&self) -> bool {
        self.directory == "."
    }

    pub fn within(&self, directory: &Path) -> PathBuf {
        if self.is_default() { directory.to_owned() } else { directory.join(&self.directory) }
    }

    /// How good a choice this is for `target`, or `None` if its code would not run there.
    fn merit(&self, machine: &Machine, target: &Target) -> Option<usize> {
        // Every build for Linux assumes what Linux itself does.
        if self.abi != target.abi || target.system == System::Linux {
            return (self.abi == target.abi).then_some(0);
        }
        let Isa { extensions, .. } = machine.parse_arch(&self.arch).ok()?;
        let worth = |name: &str| match name {
            "e" | "zicsr" | "zifencei" => Some(0),
            _ if !target.isa.has(name) => None,
            "m" => Some(8),
            "f" | "d" => Some(4),
            "c" => Some(2),
            _ => Some(usize::from(name.len() == 1)),
        };
        extensions.iter().map(|extension| worth(&extension.name)).sum()
    }
}

/// The architecture and ABI that an object file was built for.
fn describe(object: &Path) -> Option<(String, Abi)> {
    const FLOAT_ABI: u8 = 0b110;
    const RVE: u8 = 0b1000;
    let bytes = std::fs::read(object).ok()?;
    let (xlen, flags) = if *bytes.get(4)? == 2 { (64, *bytes.get(48)?) } else { (32, *bytes.get(36)?) };
    let is_described = |abi: &Abi| abi.xlen() == xlen && abi.flen() == u32::from(flags & FLOAT_ABI) * 16;
    let abi = if flags & RVE != 0 { Abi::Ilp32e } else { Abi::ALL.into_iter().find(is_described)? };
    // The attribute's tag is 5, and its value a string.
    let tag = format!("\x05rv{xlen}");
    let arch = bytes.windows(tag.len()).position(|window| window == tag.as_bytes()).and_then(|start| {
        Some(std::ffi::CStr::from_bytes_until_nul(&bytes[start + 1..]).ok()?.to_str().ok()?.to_owned())
    });
    Some((arch.unwrap_or_else(|| format!("rv{xlen}gc")), abi))
}

impl Toolchain {
    pub fn multilibs(&self) -> Vec<Multilib> {
        let Some(root) = self.gcc_directory() else { return Vec::new() };
        let default =
            describe(&root.join("crtbegin.o")).map(|(arch, abi)| Multilib { directory: ".".into(), arch, abi });
        let others = entries(&root).into_iter().flat_map(|path| entries(&path)).filter_map(|path| {
            let directory = path.strip_prefix(&root).ok()?.to_str()?.to_owned();
            let (arch, abi) = directory.split_once('/')?;
            Some(Multilib { arch: arch.to_owned(), abi: Abi::from_name(abi)?, directory })
        });
        default.into_iter().chain(others).collect()
    }

    /// Whether any build suits `target`. Every compilation asks, so the usual answer is found without listing them.
    pub(super) fn suits(&self, machine: &Machine, target: &Target) -> bool {
        let base = format!("rv{}{}", target.isa.xlen, if target.abi == Abi::Ilp32e { "e" } else { "i" });
        let has_base = |root: PathBuf| root.join(base).join(target.abi.name()).is_dir();
        self.gcc_directory().is_some_and(has_base) || self.multilib(machine, target).is_ok()
    }

    /// The best build for `target`, or why there is none.
    pub fn multilib(&self, machine: &Machine, target: &Target) -> Result<Multilib, String> {
        if self.libc.is_own {
            return Ok(Multilib { directory: ".".into(), arch: target.isa.arch_string(), abi: target.abi });
        }
        let installed = self.multilibs();
        let suitable = installed.iter().filter_map(|multilib| Some((multilib.merit(machine, target)?, multilib)));
        if let Some((_, best)) = suitable.rev().max_by_key(|&(merit, _)| merit) {
            return Ok(best.clone());
        } else if installed.is_empty() {
            return Err(format!("cannot find libgcc; on Debian, install {}", self.packages().libgcc));
        }
        let names: Vec<_> =
            installed.iter().map(|multilib| format!("{}/{}", multilib.arch, multilib.abi.name())).collect();
        let (arch, abi) = (target.isa.arch_string(), target.abi.name());
        Err(format!("no installed library suits {arch}/{abi}; {} has {}", self.triple, names.join(", ")))
    }
}
