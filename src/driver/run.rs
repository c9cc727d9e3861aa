//! `-run`: links into a scratch file, and simulates that.

use std::ffi::OsString;

use rcc_machine::System;

use super::options::{self, Stage};
use super::{Invocation, Result, scratch};
use rcc_tools::simulate;

/// Picolibc's own script is for a small board. This has 16 MiB of code and 256 MiB of data, 8 of them for the stack.
const MEMORY: &str =
    "-Wl,--defsym=__flash_size=0x1000000,--defsym=__ram_size=0x10000000,--defsym=__stack_size=0x800000";

impl Invocation<'_> {
    /// Adds the options that make a program which the simulator can run, unless others have been chosen.
    pub fn prepare_to_run(&mut self) -> Result {
        let is_bare = self.target().system == System::BareMetal;
        let settings = &mut self.settings;
        if settings.stage != Stage::Link || settings.has_switch("shared") || settings.has_switch("r") {
            return Err("-run needs a whole program, so it cannot go with -E, -S, -c, -r or -shared".into());
        }
        let wanted = [
            ("-static", true),
            ("--oslib=semihost", is_bare && !settings.has_switch("-oslib=")),
            ("--crt0=semihost", is_bare && !settings.has_switch("-crt0=")),
            (MEMORY, is_bare && !settings.has_switch("T")),
        ];
        let words = wanted.into_iter().filter(|wanted| wanted.1).map(|wanted| wanted.0.into());
        options::parse(settings, words.collect())
    }

    /// Returns the program's exit status.
    pub fn link_and_simulate(&self, inputs: Vec<OsString>) -> Result<u8> {
        let settings = &self.settings;
        let program = settings.output.clone().map_or_else(|| scratch::file("a.out"), Ok)?;
        self.link(inputs, &program)?;
        if settings.is_dry_run {
            return Ok(0);
        }
        let arguments: Vec<_> = settings.program_arguments.iter().map(|word| word.display().to_string()).collect();
        let options = simulate::Options { mtune: settings.target.tune.clone(), ..Default::default() };
        Ok(simulate::run(self.machine, &program, &arguments, &options)?)
    }
}
