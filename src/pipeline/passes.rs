//! The pipeline. A row's name follows `-fdump-rtl-`, `-fdisable-rtl-` and `-frun-rtl-`; rows may share one.

use rcc_codegen as codegen;
use rcc_rtl::Level::*;

use super::Action::*;
use super::When::*;
use super::{Action, Pass, When};

const fn pass(name: &'static str, when: When, action: Action) -> Pass {
    Pass { name, when, action }
}

#[rustfmt::skip]
pub(super) const PASSES: &[Pass] = &[
    // Does nothing, so that what lowering made can be dumped and verified.
    pass("lower",           Required,       Module(|_| {})),

    // The optimizer.

    // From generic operations to the machine's.
    pass("switches",        Required,       Function(codegen::switches::run)),
    pass("select-early",    From(O1),       Function(codegen::select::early::run)),
    pass("legalize",        Required,       Function(codegen::legalize::run)),
    pass("expand",          Required,       Function(codegen::expand::run)),
    pass("vregs",           Required,       Function(codegen::vregs::run)),
    pass("select",          Required,       Function(codegen::select::run)),
    // After the last pass that merges values, since it leaves upper bits that no present user reads.
    pass("combine",         From(O1),       Function(codegen::combine::run)),

    // Allocation, and what needs hard registers.
];
