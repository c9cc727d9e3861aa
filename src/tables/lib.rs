//! The built-in machine description, as `build.rs` generated it from `md/`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;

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
        let file = if !are_options_over { argument.to_str().and_then(|text| text.strip_prefix("-fmd=")) } else { None };
        file.map(|file| format!("--md={file}").into()).unwrap_or(argument)
    })
}

/// Adds the vendors' descriptions that an architecture string names, unless the user has defined those extensions.
pub fn load_vendors(machine: &mut Cow<Machine>, arch: &str, diagnostics: &Diagnostics) {
    // Every vendor's name has one.
    if !arch.contains('x') {
        return;
    }
    let named = |&&(name, _): &&(&str, &str)| {
        let is_version = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'p');
        arch.split('_').any(|word| word.rsplit_once(name).is_some_and(|(_, rest)| is_version(rest)))
    };
    for (name, text) in VENDORS.iter().filter(named) {
        if machine.find::<ExtensionDefinition>(name).is_none() {
            // The extensions that it implies must be defined before it is.
            if let Some((implied, _)) = text.split_once("(implies \"").and_then(|(_, rest)| rest.split_once('"')) {
                load_vendors(machine, &implied.replace(',', "_"), diagnostics);
            }
            rcc_gen::load_text(machine.to_mut(), &format!("md/vendor/{name}.md"), text, diagnostics);
            // Unlike a user's file, it is on only where an architecture string names it.
            machine.to_mut().extensions.to_mut().last_mut().into_iter().for_each(|vendor| vendor.is_automatic = false);
        }
    }
}

/// The built-in machine with the descriptions that a program or an object carries, or the reason why they do not go
/// together. `section` may be several end to end.
pub fn load_carried(section: &[u8], is_64_bit: bool) -> Result<Cow<'static, Machine>, String> {
    let (mut machine, diagnostics) = (Cow::Borrowed(&MACHINE), Diagnostics::default());
    for record in rcc_gen::carried::merge(section)? {
        let description = rcc_gen::load_text(machine.to_mut(), &record.name, &record.text, &diagnostics);
        if !diagnostics.has_errors() {
            let isa = machine.parse_arch(if is_64_bit { "rv64i" } else { "rv32i" })?;
            rcc_gen::check_overlaps(&TargetMachine::new(&machine, Target::bare(isa)), &description, &diagnostics);
        }
        if diagnostics.has_errors() {
            let report = diagnostics.take_output();
            let reason = report.lines().next().and_then(|line| line.split_once("error: ")).map_or("", |parts| parts.1);
            return Err(format!("the description {} does not go with the others: {reason}", record.name));
        }
    }
    Ok(machine)
}

/// The built-in machine with the files of `-fmd=` loaded, and all that they hold. Gives `None` after an error.
pub fn load(paths: &[PathBuf], diagnostics: &Diagnostics) -> Option<(Cow<'static, Machine>, Description)> {
    let mut machine = Cow::Borrowed(&MACHINE);
    let mut all = Description::default();
    for path in paths {
        let description = rcc_gen::load(machine.to_mut(), path, diagnostics);
        if diagnostics.has_errors() {
            return None;
        }
        let first = all.definitions.len();
        all.definitions.extend(description.definitions);
        all.roots.push((path.to_string_lossy().into_owned(), first..all.definitions.len()));
        all.files.extend(description.files);
    }
    Some((machine, all))
}

/// The same as `Cow::to_mut`, whose long copy would be compiled again in each crate that calls it.
#[inline(never)]
pub fn changeable<'a>(machine: &'a mut Cow<'static, Machine>) -> &'a mut Machine {
    machine.to_mut()
}
