//! The options that spec files add to a compilation, in the order that GCC gives them.

use std::ffi::OsString;

use super::options::{self, Settings, Stage};
use super::{Invocation, Result};

/// GCC's specs that rcc has no step for. A file that fills one expects something that would not happen.
const UNREAD: [&str; 11] = [
    "asm_final",
    "invoke_as",
    "link_command",
    "linker",
    "multilib",
    "multilib_defaults",
    "post_link",
    "startfile_prefix_spec",
    "sysroot_hdrs_suffix_spec",
    "sysroot_spec",
    "sysroot_suffix_spec",
];

impl Invocation<'_> {
    /// The settings once the spec files have had their say. They may choose another target.
    pub fn settings_with_specs(&self) -> Result<Settings> {
        let (specs, multilib) = (self.link_specs(false)?, self.toolchain.multilib(self.machine, self.target()).ok());
        if let Some(name) = UNREAD.into_iter().find(|name| specs.has(name)) {
            return Err(format!("the spec '{name}' is not supported").into());
        }
        let directories = self.toolchain.library_directories(multilib.as_ref());
        let expand = |settings: &Settings, names: &[&str]| -> Result<Vec<OsString>> {
            let mut context = self.spec_context(&specs, multilib.as_ref(), &directories);
            context.switches = &settings.switches;
            Ok(names.iter().map(|name| Ok(context.expand(name)?.words)).collect::<Result<Vec<_>>>()?.concat())
        };
        let mut settings = Settings { has_read_specs: true, ..self.settings.clone() };
        let own = expand(&settings, &["self_spec"])?;
        options::parse(&mut settings, own)?;

        // `cpp` and `cc1` stand before the user's options, and the others after them.
        let defaults = expand(&settings, &["cpp", "cc1"])?;
        let alone = if settings.stage == Stage::Preprocess { "cpp_options" } else { "cc1_options" };
        let overrides = expand(&settings, &["cpp_unique_options", alone])?;
        let for_assembler = expand(&settings, &["asm", "asm_options"])?;
        let switches = settings.switches.clone();
        if !defaults.is_empty() {
            let repeated = std::mem::take(&mut settings.overriding_words);
            let system_directories = std::mem::take(&mut settings.directories.system);
            options::parse(&mut settings, defaults)?;
            options::parse(&mut settings, repeated)?;
            settings.directories.system.extend(system_directories);
        }
        options::parse(&mut settings, overrides)?;
        settings.assembler_arguments.splice(0..0, for_assembler);
        // What only the compiler was told is no concern of the link's specs.
        settings.switches = switches;
        Ok(settings)
    }
}
