//! A simulator that runs programs by executing the description's semantics. It depends on `rcc-machine` alone.
//!
//! [`Hart::execute`] interprets an instruction's RTL, and is the reference. [`Simulator`] decodes each block once, and
//! where an instruction's RTL has a simple shape it keeps a shortcut that does the same.

mod float;
mod hart;
mod host;
mod memory;
mod primitives;
mod profile;
mod program;
mod shortcut;
mod simulator;
mod timing;
pub mod verify;

pub use hart::{Hart, Trap};
pub use memory::Memory;
pub use program::Program;
pub use simulator::{Settings, Simulator, Stop};
