//! The loop optimizations. They work on natural loops, and leave a cycle with several entries as it is.
//!
//! Each pass starts from [`nest::Nest::prepare`], which costs next to nothing in a function without loops. A pass that
//! copies blocks runs value numbering on the result. The others may leave empty blocks and dead insns for its next round.

mod evolution;
pub mod full_unroll;
pub mod hoist;
pub mod increments;
pub mod induction;
mod linear;
mod memory;
mod nest;
mod pressure;
pub mod promote;
pub mod replace;
pub mod rotate;
mod trip_count;
pub mod unroll;
pub mod unswitch;
