//! The passes that remove loads and stores.

mod bytes;
pub(crate) mod constant;
pub mod dead_stores;
mod events;
pub(crate) mod forward;
mod partition;
pub mod sroa;
