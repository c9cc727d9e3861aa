//! Files in a language that rcc lacks, which go to the installed GCC with the same options and target.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rcc_machine::{PositionIndependence, System};

use super::input::Source;
use super::options::Stage;
use super::{Invocation, Result};

/// How the options start that GCC is not given: rcc's own, and those that are said again for each file.
const WITHHELD: [&str; 19] = [
    "-o",
    "--output",
    "-x",
    "--target",
    "-target",
    "-run",
    "-fmd",
    "-fintegrated-as",
    "-fverify-rtl",
    "-fdump-rtl-",
    "-fdisable-rtl-",
    "-frun-rtl-",
    "-fopt-",
    "-march=",
    "-mcpu=",
    "-mtune=",
    "--libc",
    "--oslib",
    "--crt0",
];

/// Whether an option, by its name in the table, is passed on.
pub fn is_passed_on(name: &str) -> bool {
    !WITHHELD.iter().any(|start| name.starts_with(start)) && !["-c", "-S", "-E", "-l", "-Wl,"].contains(&name)
}

impl Invocation<'_> {
    /// The installed program of this name. A link to rcc that has that name does not count.
    pub fn installed_gcc(&self, name: &str) -> Option<PathBuf> {
        let this = std::env::current_exe().and_then(|path| path.canonicalize()).ok();
        let is_rcc = |path: &PathBuf| {
            path.canonicalize().is_ok_and(|real| Some(&real) == this.as_ref() || real.ends_with("rcc"))
        };
        self.toolchain.programs_of_system(name).into_iter().find(|path| !is_rcc(path))
    }

    pub fn run_gcc(&self, source: &Source, language: &str, destination: &Path) -> Result {
        let (settings, target) = (&self.settings, self.target());
        let program = self.installed_gcc("gcc").ok_or_else(|| {
            let (path, package) = (source.path.display(), self.toolchain.packages().libgcc);
            format!("{path}: rcc compiles only C, and cannot find GCC for {language}; on Debian, install {package}")
        })?;
        let mut words: Vec<OsString> = vec![format!("-march={}", self.arch_for_gcc()).into()];
        words.push(format!("-mabi={}", target.abi.name()).into());
        let is_fixed = target.position_independence == PositionIndependence::None;
        words.extend((is_fixed && target.system == System::Linux).then(|| "-fno-pie".into()));
        words.extend(settings.gcc_words.iter().cloned());
        if target.system == System::BareMetal && !settings.directories.omits_standard {
            words.extend(self.headers_for_gcc()?.into_iter().flat_map(|path| ["-idirafter".into(), path.into()]));
        }
        words.push(OsString::from(match settings.stage {
            Stage::Preprocess => "-E",
            Stage::Check => "-fsyntax-only",
            Stage::Compile => "-S",
            Stage::Assemble | Stage::Link => "-c",
        }));
        words.extend(["-x".into(), language.into(), source.path.clone().into()]);
        if settings.output.is_some() || settings.stage > Stage::Check {
            words.extend(["-o".into(), destination.into()]);
        }
        self.run_tool(&program, &words)
    }

    /// What `g++` adds to a link. A toolchain for bare metal may have no C++ library, and a program may need none.
    pub fn cxx_libraries(&self) -> Vec<OsString> {
        let settings = &self.settings;
        if !settings.is_for_cxx || ["nostdlib", "nodefaultlibs", "r"].iter().any(|name| settings.has_switch(name)) {
            return Vec::new();
        }
        let multilib = self.toolchain.multilib(self.machine, self.target()).ok();
        let directories = self.toolchain.library_directories(multilib.as_ref());
        let is_installed = directories.iter().any(|directory| directory.join("libstdc++.a").exists());
        ["-lstdc++", "-lm"].into_iter().skip(usize::from(!is_installed)).map(Into::into).collect()
    }

    /// `-march` as it was written, less what only a description knows. Without one, or for a profile, the extensions
    /// that every GCC knows.
    pub(crate) fn arch_for_gcc(&self) -> String {
        let isa = &self.target().isa;
        match &self.settings.target.arch {
            Some(arch) if arch.starts_with(&format!("rv{}", isa.xlen)) && self.settings.target.cpu.is_none() => {
                arch.split("_x").next().unwrap_or(arch).to_owned()
            }
            _ => isa.oldest_spelling(),
        }
    }
}
