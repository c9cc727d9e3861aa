//! The C parser and checker. [`parse`] turns preprocessed tokens into a [`TranslationUnit`]: a flat, typed tree in
//! which every rule of C has been applied, so that lowering needs to know none.
//!
//! It works in one pass. `parse/` holds the grammar, and calls `check/`, which holds the other rules and builds the
//! tree. `constant/` evaluates constant expressions.
//!
//! It depends on `rcc-base`, `rcc-machine` and `rcc-preprocess`.

mod check;
mod constant;
mod parse;
mod tree;
mod types;

use rcc_base::{Diagnostics, Dialect};
use rcc_machine::TargetMachine;
use rcc_preprocess::{Feature, TokenSource};

pub use self::{tree::*, types::*};

/// Parses and checks a translation unit. `described` holds the C prototypes of further builtins, whose calls become
/// [`Builtin::Described`].
pub fn parse(
    tokens: &mut dyn TokenSource,
    dialect: &Dialect,
    machine: &TargetMachine,
    diagnostics: &Diagnostics,
) -> TranslationUnit {
    let builtins = machine.described_builtins.iter();
    let described: Vec<_> = builtins.map(|builtin| (&machine[builtin.name], &machine[builtin.prototype])).collect();
    parse::Parser::new(tokens, check::Checker::new(dialect, machine, &described, diagnostics)).translation_unit()
}

/// The value of `__has_attribute`, `__has_c_attribute` or `__has_builtin` for a name.
pub fn has_feature(feature: Feature, name: &str, dialect: &Dialect) -> u32 {
    match feature {
        Feature::Attribute => {
            check::attribute::c_attribute_version(name).max(check::attribute::has_attribute(name).into())
        }
        Feature::StandardAttribute => check::attribute::c_attribute_version(name),
        Feature::Builtin => (parse::is_builtin_keyword(name) || check::builtin::has_builtin(name, dialect)).into(),
    }
}
