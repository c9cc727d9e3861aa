//! What a test is compiled for.

use std::fmt;
use std::str::FromStr;

/// Each ABI, with the architecture that goes with it when a test names no other.
const ABIS: [(&str, &str); 7] = [
    ("ilp32", "rv32imac"),
    ("ilp32e", "rv32emac"),
    ("ilp32f", "rv32imafc"),
    ("ilp32d", "rv32imafdc"),
    ("lp64", "rv64imac"),
    ("lp64f", "rv64imafc"),
    ("lp64d", "rv64gc"),
];

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Target {
    pub arch: String,
    pub abi: String,
    /// Linux with glibc, rather than bare metal with picolibc.
    pub linux: bool,
}

impl Target {
    fn new(arch: &str, abi: Option<&str>) -> Target {
        let mut target = Target { arch: arch.to_owned(), abi: String::new(), linux: false };
        target.abi = abi.map_or_else(|| target.widest_abi(), str::to_owned);
        target.linux = target.abi == "lp64d";
        target
    }

    /// The targets that the project's tests run on; the first is the compiler's default.
    pub fn standard() -> Vec<Target> {
        vec![Target::new("rv64gc", None), Target::new("rv32imac", None)]
    }

    /// The target that a test's own options ask for. Values that make no sense are the compiler's to refuse.
    pub(crate) fn overridden_by(&self, options: &[String]) -> Target {
        let last = |prefix| options.iter().rev().find_map(|option| option.strip_prefix(prefix));
        let abi = last("-mabi=").and_then(|name| ABIS.into_iter().find(|(abi, _)| *abi == name));
        let arch = last("-march=").filter(|arch| arch.starts_with("rv")).or(abi.map(|(_, arch)| arch));
        let mut target = arch.map_or_else(|| self.clone(), |arch| Target::new(arch, abi.map(|(abi, _)| abi)));
        if let Some(triplet) = last("--target=") {
            if arch.is_none() {
                target = Target::new(if triplet.starts_with("riscv32") { "rv32imac" } else { "rv64gc" }, None);
            }
            target.linux = triplet.contains("linux");
        }
        target
    }

    fn widest_abi(&self) -> String {
        let suffix = ["e", "d", "f"].into_iter().find(|letter| self.has(letter)).unwrap_or_default();
        format!("{}{suffix}", if self.xlen() == 32 { "ilp32" } else { "lp64" })
    }

    pub(crate) fn xlen(&self) -> u32 {
        if self.arch.starts_with("rv32") { 32 } else { 64 }
    }

    /// Whether the architecture names `extension`, itself or through `g`, `d` or a profile.
    pub(crate) fn has(&self, extension: &str) -> bool {
        let is_profile = !self.arch.starts_with("rv32") && !self.arch.starts_with("rv64");
        let names = if is_profile { "gc" } else { &self.arch[4..] };
        names.split('_').any(|part| {
            let (letters, word) = part.split_at(part.find(['z', 's', 'x']).unwrap_or(part.len()));
            if extension.len() == 1 {
                return letters.replace('g', "imad").replace('d', "fd").contains(extension);
            }
            word.strip_prefix(extension).is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == 'p'))
        })
    }

    pub(crate) fn triplet(&self) -> String {
        format!("riscv{}-unknown-{}", self.xlen(), if self.linux { "linux-gnu" } else { "elf" })
    }

    pub(crate) fn options(&self) -> [String; 2] {
        [format!("-march={}", self.arch), format!("-mabi={}", self.abi)]
    }
}

/// `ARCH` or `ARCH/ABI`.
impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Target, String> {
        let (arch, abi) = text.split_once('/').map_or((text, None), |(arch, abi)| (arch, Some(abi)));
        let target = Target::new(arch, abi);
        if !arch.starts_with("rv") || !ABIS.iter().any(|(abi, _)| *abi == target.abi) {
            return Err("a target is ARCH or ARCH/ABI, such as rv64gc or rv32imafc/ilp32".to_owned());
        }
        Ok(target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.abi == self.widest_abi() {
            out.write_str(&self.arch)
        } else {
            write!(out, "{}/{}", self.arch, self.abi)
        }
    }
}
