//! Finding what an installed cross toolchain supplies: the C library, libgcc, start files and the linker.
//!
//! A toolchain is a *prefix* such as `/usr` and a triple. The prefixes tried are those whose `bin` is on the `PATH`,
//! which finds both Debian's packages and an unpacked riscv-gnu-toolchain.

mod multilib;
mod specs;

use std::path::{Path, PathBuf};

pub use multilib::Multilib;
use rcc_base::Arrange;
use rcc_machine::{Machine, System, Target};
use rcc_preprocess::RUNTIME_DIRECTORY;
pub use specs::{SpecContext, Specs};

use super::options::Settings;

const LINUX_TRIPLES: [&str; 4] =
    ["riscv64-linux-gnu", "riscv64-unknown-linux-gnu", "riscv32-linux-gnu", "riscv32-unknown-linux-gnu"];
const BARE_METAL_TRIPLES: [&str; 4] = ["riscv64-unknown-elf", "riscv32-unknown-elf", "riscv-none-elf", "riscv64-elf"];

/// Debian's packages for a system.
pub struct Packages {
    pub binutils: &'static str,
    pub libgcc: &'static str,
    pub libc: &'static str,
}

/// Where a C library keeps its headers and its archives.
#[derive(Clone, Default)]
pub struct Libc {
    pub headers: Vec<PathBuf>,
    libraries: Vec<PathBuf>,
    pub is_picolibc: bool,
    /// It is rcc's own, and so are the start files and what stands for libgcc.
    pub is_own: bool,
    /// Where the installed one is, if `--sysroot` chose another.
    pub displaced: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Toolchain {
    system: System,
    prefix: PathBuf,
    triple: String,
    tool_prefixes: Vec<PathBuf>,
    /// It has no directories if none is installed.
    pub libc: Libc,
}

fn path_directories() -> Vec<PathBuf> {
    std::env::var_os("PATH").map(|path| std::env::split_paths(&path).collect()).unwrap_or_default()
}

/// The entries of a directory, in order of name.
fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.arrange();
    paths
}

/// The numbers in a path's last part, by which versions are ordered.
fn version(path: &Path) -> Vec<u32> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split(['.', '-']).filter_map(|part| part.parse().ok()).collect()
}

impl Toolchain {
    pub fn find(settings: &Settings, machine: &Machine, target: &Target) -> Toolchain {
        let mut usual = if target.system == System::Linux { LINUX_TRIPLES } else { BARE_METAL_TRIPLES };
        usual.arrange_by_key(|triple| triple.contains("32") == target.is_64_bit());
        let mut prefixes = Vec::new();
        for bin in path_directories()
            .into_iter()
            .chain(["/usr/bin".into()])
            .filter(|bin| bin.is_absolute() && bin.ends_with("bin"))
        {
            let prefix = bin.parent().filter(|prefix| prefix.parent().is_some()).map(Path::to_owned);
            prefixes.extend(prefix.filter(|prefix| !prefixes.contains(prefix)));
        }
        let triples = settings.target.triple.as_deref().into_iter().chain(usual);
        let mut candidates = triples.flat_map(|triple| prefixes.iter().map(move |prefix| (prefix.as_path(), triple)));
        let is_installed = |(prefix, triple): &(&Path, &str)| {
            ["", "lib/gcc", "lib/picolibc"].iter().any(|place| prefix.join(place).join(triple).is_dir())
        };
        let (prefix, triple) = candidates.find(is_installed).unwrap_or((Path::new("/usr"), usual[0]));
        let mut toolchain = Toolchain {
            system: target.system,
            prefix: prefix.to_owned(),
            triple: triple.to_owned(),
            tool_prefixes: settings.tool_prefixes.clone(),
            libc: Libc::default(),
        };
        if settings.uses_own_libc != Some(true) {
            toolchain.libc = match target.system {
                System::Linux => toolchain.linux_libc(settings.sysroot.as_deref()),
                System::BareMetal => toolchain.bare_metal_libc(settings),
            };
        }
        if settings.uses_own_libc.unwrap_or_else(|| toolchain.needs_own_libc(settings, machine, target)) {
            let headers = vec![Path::new(RUNTIME_DIRECTORY).join("include")];
            toolchain.libc = Libc { headers, is_own: true, ..Libc::default() };
        }
        toolchain
    }

    /// Whether no installed library suits a command that does not choose one, and rcc's own does.
    fn needs_own_libc(&self, settings: &Settings, machine: &Machine, target: &Target) -> bool {
        let names_library =
            settings.sysroot.is_some() || !settings.spec_files.is_empty() || !settings.tool_prefixes.is_empty();
        let is_dynamic =
            ["shared", "pie", "static-pie", "pthread", "rdynamic"].iter().any(|it| settings.has_switch(it));
        if names_library || is_dynamic {
            return false;
        }
        // With a compiler's library but no C library, a link that wants no C library works as it is.
        let links_no_libc = ["nostdlib", "nodefaultlibs", "nolibc"].iter().any(|name| settings.has_switch(name));
        match target.system {
            System::Linux => self.libc.headers.is_empty() && settings.target.triple.is_none() && !links_no_libc,
            System::BareMetal => (self.libc.headers.is_empty() && !links_no_libc) || !self.suits(machine, target),
        }
    }

    fn linux_libc(&self, sysroot: Option<&Path>) -> Libc {
        let triple = &self.triple;
        let in_root = |root: &Path| Libc {
            headers: ["usr/local/include", &format!("usr/include/{triple}"), "usr/include"]
                .map(|path| root.join(path))
                .into(),
            libraries: [&format!("lib/{triple}"), &format!("usr/lib/{triple}"), "lib", "usr/lib"]
                .map(|path| root.join(path))
                .into(),
            ..Libc::default()
        };
        let (cross, bundled) = (self.prefix.join(triple), self.prefix.join("sysroot"));
        let multiarch = self.prefix.join("include").join(triple);
        match sysroot {
            Some(root) => in_root(root),
            None if cross.join("include/stdio.h").exists() => Libc {
                // On Debian, other libraries' headers are shared between architectures.
                headers: vec![cross.join("include"), multiarch, self.prefix.join("include")],
                libraries: vec![cross.join("lib"), self.prefix.join("lib").join(triple)],
                ..Libc::default()
            },
            None if bundled.is_dir() => in_root(&bundled),
            None if multiarch.is_dir() => in_root(Path::new("/")),
            None => Libc::default(),
        }
    }

    /// Picolibc, or else newlib; the other way round if a spec file that is not picolibc's is named.
    fn bare_metal_libc(&self, settings: &Settings) -> Libc {
        let mut roots = [self.prefix.join("lib/picolibc").join(&self.triple), self.prefix.join(&self.triple)];
        if !settings.spec_files.is_empty() && !settings.spec_files.iter().any(|path| path.ends_with("picolibc.specs")) {
            roots.reverse();
        }
        let installed = roots.into_iter().find(|root| root.join("include/stdio.h").exists());
        let displaced = settings.sysroot.as_ref().and(installed.clone());
        settings.sysroot.clone().or(installed).map_or_else(Libc::default, |root| Libc {
            displaced,
            is_own: false,
            is_picolibc: root.join("include/picolibc.h").exists(),
            headers: vec![root.join("include")],
            libraries: vec![root.join("lib"), root],
        })
    }

    pub fn packages(&self) -> Packages {
        match self.system {
            System::Linux => Packages {
                binutils: "binutils-riscv64-linux-gnu",
                libgcc: "gcc-riscv64-linux-gnu",
                libc: "libc6-dev-riscv64-cross",
            },
            System::BareMetal => Packages {
                binutils: "binutils-riscv64-unknown-elf",
                libgcc: "gcc-riscv64-unknown-elf",
                libc: "picolibc-riscv64-unknown-elf",
            },
        }
    }

    /// The directory of the newest libgcc.
    pub fn gcc_directory(&self) -> Option<PathBuf> {
        let versions = ["lib/gcc-cross", "lib/gcc"].map(|place| entries(&self.prefix.join(place).join(&self.triple)));
        versions.into_iter().flatten().filter(|path| path.join("libgcc.a").exists()).max_by_key(|path| version(path))
    }

    /// The major and minor version of the installed GCC, or zeros. Debian's folder for Linux gives only the first.
    pub fn gcc_version(&self) -> (u32, u32) {
        let numbers = self.gcc_directory().map(|path| version(&path)).unwrap_or_default();
        match numbers[..] {
            [major, minor, ..] => (major, minor),
            [major] => (major, self.minor_gcc_version().unwrap_or(0)),
            [] => (0, 0),
        }
    }

    fn minor_gcc_version(&self) -> Option<u32> {
        let gcov = self.prefix.join("bin").join(format!("{}-gcov", self.triple));
        let banner = String::from_utf8(std::process::Command::new(gcov).arg("--version").output().ok()?.stdout).ok()?;
        banner.lines().next()?.rsplit(' ').next()?.split('.').nth(1)?.parse().ok()
    }

    /// Where start files and libraries are, for one multilib. Other multilibs' must not be found.
    pub fn library_directories(&self, multilib: Option<&Multilib>) -> Vec<PathBuf> {
        let mut directories = self.tool_prefixes.clone();
        if let Some(multilib) = multilib
            && !self.libc.is_own
        {
            directories.extend(self.gcc_directory().map(|directory| multilib.within(&directory)));
            for directory in &self.libc.libraries {
                // On Linux, a multilib such as `lib32/ilp32d` stands beside `lib`.
                let is_beside = self.system == System::Linux && !multilib.is_default();
                directories.push(multilib.within(if is_beside {
                    directory.parent().unwrap_or(directory)
                } else {
                    directory
                }));
            }
        }
        directories.retain(|directory| directory.is_dir());
        directories
    }

    pub fn find_spec_file(&self, name: &Path) -> Option<PathBuf> {
        let directories =
            self.tool_prefixes.iter().cloned().chain(self.gcc_directory()).chain(self.libc.libraries.clone());
        directories.map(|directory| directory.join(name)).chain([name.to_owned()]).find(|path| path.is_file())
    }

    pub fn program_directories(&self) -> Vec<PathBuf> {
        self.tool_prefixes.iter().cloned().chain([self.prefix.join(&self.triple).join("bin")]).collect()
    }

    /// Finds one of binutils' programs. Those of any RISC-V toolchain will do, since each handles every target.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        self.find_program_of(&self.triple, name)
    }

    /// Every program of this name that is for the same system, the likeliest first.
    pub fn programs_of_system(&self, name: &str) -> Vec<PathBuf> {
        let usual = if self.system == System::Linux { LINUX_TRIPLES } else { BARE_METAL_TRIPLES };
        let directories = [vec![self.prefix.join("bin")], path_directories()].concat();
        let triples = [self.triple.as_str()].into_iter().chain(usual);
        let paths = triples.flat_map(|triple| directories.iter().map(move |bin| bin.join(format!("{triple}-{name}"))));
        paths.filter(|path| path.is_file()).collect()
    }

    /// The exception is the bare-metal linker, which makes neither shared objects nor position-independent programs.
    pub fn find_dynamic_linker(&self, name: &str) -> Option<PathBuf> {
        self.find_program_of(if self.triple.contains("linux") { &self.triple } else { LINUX_TRIPLES[0] }, name)
    }

    fn find_program_of(&self, triple: &str, name: &str) -> Option<PathBuf> {
        let glued = |prefix: &PathBuf| {
            PathBuf::from([prefix.as_os_str(), name.as_ref()].into_iter().collect::<std::ffi::OsString>())
        };
        let chosen = self.tool_prefixes.iter().flat_map(|prefix| [prefix.join(name), glued(prefix)]);
        let mut directories = path_directories();
        directories.insert(0, self.prefix.join("bin"));
        let triples = [triple].into_iter().chain(LINUX_TRIPLES).chain(BARE_METAL_TRIPLES);
        let usual = triples.flat_map(|triple| directories.iter().map(move |bin| bin.join(format!("{triple}-{name}"))));
        chosen.chain(usual).find(|path| path.is_file())
    }

    /// Finds a program that serves all architectures, perhaps under a name with a version, such as `ld.lld-19`.
    pub fn find_universal_program(&self, name: &str) -> Option<PathBuf> {
        let directories = [self.tool_prefixes.clone(), path_directories()].concat();
        let has_version = |path: &PathBuf| {
            path.file_name()
                .and_then(|file| file.to_str()?.strip_prefix(name))
                .is_some_and(|rest| rest.starts_with('-'))
        };
        let plain = directories.iter().map(|directory| directory.join(name)).find(|path| path.is_file());
        plain.or_else(|| {
            directories.iter().flat_map(|bin| entries(bin)).filter(has_version).max_by_key(|path| version(path))
        })
    }
}
