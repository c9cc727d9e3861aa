//! The files of `--coverage` and `-fprofile-use`.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rcc_base::{Diagnostics, Location, Warning};
use rcc_lower::{Coverage, Profile};

use crate::input::{Input, Source};
use crate::options::Stage;
use crate::output::{self, failure};
use crate::{Invocation, Result};

impl Invocation<'_> {
    /// What lowering needs to know of the files for one source.
    pub fn coverage(&self, source: &Source, diagnostics: &Diagnostics) -> Result<Coverage> {
        let (options, mut coverage) = (&self.settings.code.instrumentation, Coverage::default());
        if !(options.counts_edges || options.writes_notes || options.uses_profile) {
            return Ok(coverage);
        }
        let directory = crate::options::working_directory();
        let beside_object: PathBuf = directory.join(self.counted_file(source, "gcda")).components().collect();
        let counts = match &options.profile_path {
            None => beside_object,
            Some(file) if options.uses_profile && file.extension().is_some_and(|it| it == "gcda") => file.clone(),
            // As in GCC, objects of one name in different folders stay apart.
            Some(folder) => directory.join(folder).join(beside_object.to_string_lossy().replace('/', "#")),
        };
        coverage.version = self.toolchain.gcc_version();
        coverage.directory = directory.as_os_str().as_bytes().to_vec();
        coverage.counts_path = counts.as_os_str().as_bytes().to_vec();
        if options.uses_profile {
            coverage.profile = read_profile(&counts, diagnostics)?;
        }
        Ok(coverage)
    }

    pub fn write_notes(&self, source: &Source, coverage: &Coverage) -> Result {
        if self.settings.code.instrumentation.writes_notes {
            output::write(&self.counted_file(source, "gcno"), &coverage.notes)?;
        }
        Ok(())
    }

    /// As in GCC, a command that also links puts the program's name in front, unless that is the source's own.
    fn counted_file(&self, source: &Source, extension: &str) -> PathBuf {
        let plain = self.auxiliary(source, extension);
        let program = self.settings.output.as_deref().unwrap_or(Path::new("a.out"));
        let program =
            if program == Path::new("a.out") { "a".as_ref() } else { program.file_name().unwrap_or_default() };
        let is_alone = self.settings.inputs.iter().filter(|input| matches!(input, Input::Source(_))).count() == 1;
        if self.settings.stage != Stage::Link || is_alone && Some(program) == plain.file_stem() {
            return plain;
        }
        plain.with_file_name([program, plain.file_name().unwrap_or_default()].join("-".as_ref()))
    }
}

fn read_profile(path: &Path, diagnostics: &Diagnostics) -> Result<Option<Profile>> {
    match std::fs::read(path) {
        Ok(bytes) => {
            Ok(Some(Profile::read(&bytes).ok_or_else(|| format!("{}: not a whole file of counts", path.display()))?))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let message = format!("'{}' profile count data file not found", path.display());
            diagnostics.warning(Warning::MissingProfile, Location::NONE, message);
            Ok(None)
        }
        Err(error) => Err(failure(path, &error)),
    }
}
