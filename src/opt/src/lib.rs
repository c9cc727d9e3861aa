//! The optimization passes of rcc. They work on generic RTL in SSA form, unless they say otherwise.

pub mod analysis;
pub mod cfg;
pub mod dce;
pub mod gvn;
pub mod memory;
mod simplify;
pub mod ssa;
