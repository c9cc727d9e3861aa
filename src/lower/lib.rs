//! Lowers checked C to RTL.
//!
//! [`symbols`] walks outwards from what the unit must define, so that nothing unreferenced is lowered. Each function
//! is then one pass of a [`body::Lowering`] over its tree, whose methods are spread over these modules:
//!
//! - [`control`]: statements, scopes, and conditions as branches;
//! - [`memory`]: places, bit-fields, atomics and initializers;
//! - [`operation`]: expressions of scalar, complex and vector types, and [`wide`] those of the widest integers;
//! - [`abi`]: calls, parameters and results;
//! - [`nested`]: the frames that nested functions share;
//! - [`sanitize`] and [`coverage`]: the code that watches a program run;
//! - [`builtin`], [`asm`] and [`debug`].
//!
//! Every local is a stack slot, which the optimizer promotes. An integer narrower than its mode is always extended as
//! its C type says.
//!
//! It depends on `rcc-front` and `rcc-rtl`, and on what they do.
//!
//! It assumes that the checker has found no error. It makes a promise only where C leaves overflow undefined, and gives
//! a volatile object just the accesses that the source has.

mod abi;
mod asm;
mod body;
mod builtin;
mod control;
mod coverage;
mod data;
mod debug;
mod memory;
mod nested;
mod operation;
mod sanitize;
mod symbols;
mod synthetic;
mod wide;

use rcc_base::{Diagnostics, Dialect, Name};
use rcc_front::TranslationUnit;
use rcc_machine::TargetMachine;
use rcc_rtl::{Module, Options, Overrides};

pub use crate::coverage::{Coverage, Profile};
use crate::symbols::{Definition, Symbols};

/// What is being lowered, and how.
#[derive(Clone, Copy)]
struct Input<'a> {
    unit: &'a TranslationUnit,
    dialect: &'a Dialect,
    machine: &'a TargetMachine<'a>,
    options: &'a Options,
    overrides: &'a Overrides<'a>,
    diagnostics: &'a Diagnostics,
}

impl<'a> Input<'a> {
    /// With the options that hold for a function.
    fn for_function(self, function: rcc_front::FunctionId) -> Input<'a> {
        match self.overrides.get(&self.unit[function].attributes.request) {
            Some(own) => Input { dialect: &own.dialect, machine: &own.machine, options: &own.options, ..self },
            None => self,
        }
    }
}

/// Lowers a unit that has no errors. The module is meaningful only if this reports none either.
pub fn lower(
    unit: &TranslationUnit,
    source_name: Name,
    machine: &TargetMachine,
    options: &Options,
    overrides: &Overrides,
    diagnostics: &Diagnostics,
) -> Module {
    lower_with_coverage(unit, source_name, machine, options, overrides, diagnostics, Coverage::default()).0
}

/// The same, where the options may ask for counters or for a profile's use.
pub fn lower_with_coverage(
    unit: &TranslationUnit,
    source_name: Name,
    machine: &TargetMachine,
    options: &Options,
    overrides: &Overrides,
    diagnostics: &Diagnostics,
    coverage: Coverage,
) -> (Module, Coverage) {
    let input = Input { unit, dialect: &unit.dialect, machine, options, overrides, diagnostics };
    let mut symbols = Symbols::new(input);
    symbols.coverage = coverage;
    (symbols.module.source_name, symbols.module.keeps_order) = (source_name, unit.dialect.keeps_order);
    while let Some((symbol, definition)) = symbols.next_definition() {
        match definition {
            Definition::Object(object) => symbols.module[symbol].data = Some(symbols.initial_value(object)),
            Definition::Function(function) => {
                let lowered = body::lower_function(input.for_function(function), &mut symbols, function, symbol);
                let data = &mut symbols.module[symbol];
                data.attributes.inline_only &= lowered.is_some();
                data.function = lowered.map(Box::new);
            }
        }
    }
    sanitize::guard_globals(&mut symbols);
    symbols.finish_coverage();
    symbols.finish_declarations();
    (symbols.module, symbols.coverage)
}
