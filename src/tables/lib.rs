//! The built-in machine description, as `build.rs` generated it from `md/`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;

use rcc_base::Diagnostics;
use rcc_gen::Description;
use rcc_machine::*;

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// The name and text of each file in `md/vendor/`. They are loaded only when asked for, so their names stay free.
pub const VENDORS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/vendors.rs"));

/// The program's arguments, with the compiler's `-fmd=FILE` spelled `--md=FILE`, as `clap` wants it.
pub fn arguments() -> impl Iterator<Item = OsString> {
    let mut are_options_over = false;
    std::env::args_os().map(move |argument| {
        are_options_over |= argument == "--";
        let file = argument.to_str().and_then(|text| text.strip_prefix("-fmd=")).filter(|_| !are_options_over);
        file.map(|file| format!("--md={file}").into()).unwrap_or(argument)
    })
}

/// Adds the vendors' descriptions that an architecture string names, unless the user has defined those extensions.
pub fn load_vendors(machine: &mut Cow<Machine>, arch: &str, diagnostics: &Diagnostics) {
    let named = |&&(name, _): &&(&str, &str)| {
        let is_version = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'p');
        arch.split('_').any(|word| word.rsplit_once(name).is_some_and(|(_, rest)| is_version(rest)))
    };
    for (name, text) in VENDORS.iter().filter(named) {
        if machine.find::<ExtensionDefinition>(name).is_none() {
            rcc_gen::load_text(machine.to_mut(), &format!("md/vendor/{name}.md"), text, diagnostics);
            // Unlike a user's file, it is on only where an architecture string names it.
            machine.to_mut().extensions.to_mut().last_mut().into_iter().for_each(|vendor| vendor.is_automatic = false);
        }
    }
}

/// The built-in machine with the files of `-fmd=` loaded, and all that they hold. Gives `None` after an error.
pub fn load(paths: &[impl AsRef<Path>], diagnostics: &Diagnostics) -> Option<(Cow<'static, Machine>, Description)> {
    let mut machine = Cow::Borrowed(&MACHINE);
    let mut all = Description::default();
    for path in paths {
        let description = rcc_gen::load(machine.to_mut(), path.as_ref(), diagnostics);
        if diagnostics.has_errors() {
            return None;
        }
        all.definitions.extend(description.definitions);
        all.files.extend(description.files);
    }
    Some((machine, all))
}
