//! The passes that remove loads and stores.

pub mod alignments;
mod bytes;
pub mod comparisons;
pub mod constant;
pub mod constant_locals;
pub mod copy_loops;
pub mod dead_stores;
mod events;
pub(crate) mod forward;
pub mod in_place;
pub mod merge_loads;
pub mod merge_stores;
mod partition;
pub mod pieces;
pub mod regions;
pub mod short_moves;
pub mod sroa;
pub mod straddling;
