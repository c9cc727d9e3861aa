//! From assembly text to an object file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use rcc_base::Diagnostics;
use rcc_machine::PositionIndependence;

use super::input::{Kind, Source};
use super::output::{self, failure};
use super::{Result, Session};

impl Session<'_> {
    pub fn assemble(&self, source: &Source, text: Vec<u8>, _diagnostics: &Diagnostics) -> Result<Vec<u8>> {
        self.run_gnu_assembler(source, &text)
    }

    pub fn run_gnu_assembler(&self, source: &Source, text: &[u8]) -> Result<Vec<u8>> {
        let (settings, target) = (&self.settings, self.target());
        let missing =
            || format!("cannot find GNU as for RISC-V; on Debian, install {}", self.toolchain.packages().binutils);
        let program = self.toolchain.find_program("as").ok_or_else(missing)?;
        let mut input = source.path.clone();
        if source.kind != Kind::Assembly || source.is_standard_input() {
            input = self.scratch_file(source.product("s"))?;
            output::write(&input, text)?;
        }
        let object = self.scratch_file(source.product("o"))?;
        let mut words: Vec<OsString> = vec![format!("-march={}", target.isa.arch_string()).into()];
        words.push(format!("-mabi={}", target.abi.name()).into());
        words.extend((target.position_independence != PositionIndependence::None).then(|| "-fpic".into()));
        words.extend((!settings.code.linker_relaxation).then(|| "-mno-relax".into()));
        words.extend(settings.omits_attributes.then(|| "-mno-arch-attr".into()));
        words.extend(settings.warnings.hide_all.then(|| "-W".into()));
        words.extend(settings.directories.angled.iter().flat_map(|path| ["-I".into(), OsStr::from_bytes(path).into()]));
        words.extend(settings.assembler_arguments.iter().cloned());
        words.extend(["-o".into(), object.clone().into(), input.into()]);
        self.run_tool(&program, &words)?;
        match std::fs::read(&object) {
            // An option such as `--version` makes it write nothing.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(|error| failure(&object, &error)),
        }
    }
}
