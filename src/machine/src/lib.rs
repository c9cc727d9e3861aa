//! What is known of the machine: RTL's codes and modes, their meaning, and the tables that `rcc-gen` fills from
//! the description. It depends on `rcc-base` alone.

mod code;
pub mod evaluate;
mod insn_code;
mod mode;
mod register;
mod target;

pub use code::{Code, CodeClass};
pub use insn_code::InsnCode;
pub use mode::Mode;
pub use register::{Register, RegisterSet};
pub use target::{Abi, CodeModel, Extension, Isa, PositionIndependence, System, Target};
