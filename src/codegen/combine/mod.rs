//! Improves selected insns with what is known of their neighbours, which may be in other blocks.
//!
//! It assumes that an opcode's semantics name every bit that it reads, and that no later pass merges values or adds a
//! use.

mod displacements;
mod extensions;

use rcc_rtl::Function;
use rcc_rtl::analysis::ControlFlow;

use crate::Context;

pub(crate) use extensions::Readings;

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = ControlFlow::of(function);
    displacements::rebase_on_increments(function, context, &flow);
    if context.target.is_64_bit() {
        extensions::remove_needless(function, context, &flow);
    }
}
