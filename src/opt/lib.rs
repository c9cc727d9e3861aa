//! The optimization passes of rcc. They work on generic RTL in SSA form, unless they say otherwise.
//!
//! It depends on `rcc-rtl`, and on what that does.

pub mod analysis;
pub mod cfg;
pub mod contract;
pub mod control;
pub mod dce;
mod debug;
pub mod division;
pub mod duplicate;
pub mod gvn;
pub mod inline;
pub mod interprocedural;
pub mod loops;
pub mod memory;
pub mod narrow;
pub mod queries;
pub mod scale;
mod simplify;
pub mod soft_float;
pub mod ssa;
pub mod thread_addresses;
