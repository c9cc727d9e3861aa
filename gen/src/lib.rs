//! The machine description reader and table generators of rcc.
//!
//! The same code runs at two moments. `build.rs` loads `md/riscv.md` into an empty [`Machine`] and writes the tables as
//! static arrays; `-fmd=FILE` loads a user's file into a copy of those.
//!
//! It depends on `rcc-base` and `rcc-machine`.

pub mod carried;
mod condition;
mod genarch;
mod genattr;
mod genconstraints;
mod gencore;
mod genemit;
mod generator;
mod geninsn;
mod genloop;
mod genmodels;
pub mod genopcodes;
mod genoperands;
mod genoutput;
mod genpreds;
mod genrecog;
mod genregisters;
mod genselect;
mod genvector;
mod operations;
mod pattern;
mod reader;
pub mod syntax;

use std::path::Path;

use rcc_base::{Diagnostics, Location};
use rcc_machine::Machine;

pub use generator::Generator;
pub use genmodels::settle_models;
pub use genopcodes::{check_overlaps, note_standard_overlaps};
pub use reader::Description;
use reader::Reader;

/// Reads a description and expands it, without asking what it means. Faults are reported to `diagnostics`.
pub fn read(machine: &mut Machine, path: &Path, diagnostics: &Diagnostics) -> Description {
    read_file(machine, path, diagnostics).description
}

/// Reads a description and adds what it defines to `machine`, which must not be used if `diagnostics` then has errors.
pub fn load(machine: &mut Machine, path: &Path, diagnostics: &Diagnostics) -> Description {
    let reader = read_file(machine, path, diagnostics);
    if !diagnostics.has_errors() {
        Generator::new(machine, &reader, diagnostics).run();
    }
    reader.description
}

/// As [`load`], for a description that is in no file, such as a vendor's. Its patterns win no tie.
pub fn load_text(machine: &mut Machine, name: &str, text: &str, diagnostics: &Diagnostics) -> Description {
    let mut reader = Reader::new(machine, diagnostics);
    match reader.read_text(machine, name, text) {
        Ok(()) if diagnostics.has_errors() => {}
        Ok(()) => {
            let mut generator = Generator::new(machine, &reader, diagnostics);
            generator.wins_ties = false;
            generator.run();
        }
        Err(error) => diagnostics.report(error),
    }
    reader.description
}

fn read_file<'a>(machine: &mut Machine, path: &Path, diagnostics: &'a Diagnostics) -> Reader<'a> {
    let mut reader = Reader::new(machine, diagnostics);
    if let Err(error) = reader.read_file(machine, path, Location::NONE) {
        diagnostics.report(error);
    }
    reader
}
