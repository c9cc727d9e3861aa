//! The passes that remove loads and stores.

mod bytes;
pub mod constant;
pub mod dead_stores;
mod events;
pub(crate) mod forward;
pub mod merge_stores;
mod partition;
pub mod regions;
pub mod sroa;
