//! The back end: from generic RTL to the machine's instructions, frames and output.
//! It depends on the RTL, the allocators and the assembler's stream, and knows nothing of C.

pub mod allocate;
pub mod anchors;
mod bit_counts;
pub mod combine;
mod context;
pub mod debug;
pub mod emit;
pub mod expand;
pub mod frame;
pub mod hardware_loops;
pub mod inline_asm;
pub mod instrument;
pub mod layout;
pub mod legalize;
mod library;
mod liveness;
pub mod low_parts;
mod notes;
pub mod outline;
pub mod output;
pub mod peephole;

pub mod remarks;
pub mod rewrite;
pub mod riscv;
pub mod schedule;
mod sections;
pub mod select;
pub mod switches;
pub mod vector;
pub mod vregs;
pub mod zero_registers;

pub use context::{Context, Facts, Unit};
