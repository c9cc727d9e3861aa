//! Reads what DWARF says of a program's addresses: their lines, the calls that were inlined there, and their frames.
//!
//! Nothing here is generic, so the library that parses DWARF is compiled once for all the tools.

mod frames;
mod inlined;
mod table;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};

pub use frames::{Frames, Registers};
pub use inlined::{Call, Calls};
pub use table::{LineTable, SourceFile, SourceLine};

type Bytes<'d> = EndianSlice<'d, LittleEndian>;

/// Gives the contents of the section of a name, which are empty if there is none.
pub type Sections<'s, 'd> = &'s dyn Fn(&str) -> &'d [u8];

fn dwarf<'d>(sections: Sections<'_, 'd>) -> Dwarf<Bytes<'d>> {
    let section = |id: SectionId| Ok::<_, std::convert::Infallible>(Bytes::new(sections(id.name()), LittleEndian));
    let Ok(dwarf) = Dwarf::load(section);
    dwarf
}
