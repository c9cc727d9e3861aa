//! The machine for which a program or an object was made.

use std::borrow::Cow;

use object::{Object, ObjectSection};
use rcc_gen::Description;
use rcc_machine::{Machine, Target};

/// What an ELF file carries of its descriptions, and whether it is for RV64.
pub fn carried_by(data: &[u8]) -> Option<(&[u8], bool)> {
    let file = object::File::parse(data).ok()?;
    Some((file.section_by_name(rcc_gen::carried::SECTION)?.data().ok()?, file.is_64()))
}

/// `machine` has the descriptions that `-fmd` has `given`. Any that the files carry must agree with those.
pub fn with_carried<'m>(
    machine: &'m Machine,
    given: &Description,
    files: &[&[u8]],
) -> Result<Cow<'m, Machine>, String> {
    let carried: Vec<(&[u8], bool)> = files.iter().filter_map(|data| carried_by(data)).collect();
    let Some(&(_, is_64_bit)) = carried.first() else { return Ok(Cow::Borrowed(machine)) };
    merged(given, &carried.iter().map(|carried| carried.0).collect::<Vec<_>>(), is_64_bit)
}

/// The machine with the descriptions that are given and those in the sections.
pub fn merged(given: &Description, sections: &[&[u8]], is_64_bit: bool) -> Result<Cow<'static, Machine>, String> {
    let isa = rcc_tables::MACHINE.parse_arch(if is_64_bit { "rv64i" } else { "rv32i" })?;
    rcc_tables::load_carried(&[rcc_model::records(given, &Target::bare(isa)), sections.concat()].concat(), is_64_bit)
}
