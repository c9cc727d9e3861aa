//! The loop optimizations. They work on natural loops, and leave a cycle with several entries as it is.
//!
//! Each pass starts from [`nest::Nest::prepare`], which costs next to nothing in a function without loops. Value
//! numbering costs more than any of them, so they leave what it will fold until after the last.

pub mod count_down;
pub mod evolution;
pub mod full_unroll;
pub mod hoist;
pub mod increments;
pub mod induction;
pub mod linear;
mod memory;
pub mod nest;
mod pressure;
pub mod promote;
pub mod replace;
pub mod rotate;
pub mod short_counters;
pub mod trip_count;
pub mod unroll;
pub mod unswitch;
pub mod version;
pub mod widen;
