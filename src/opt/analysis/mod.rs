//! What the passes know about values and memory. Each analysis is a snapshot of a function in the generic stage.

mod alias;
mod demanded;
mod facts;
mod known;
mod orderings;
pub mod size;
mod speculation;
mod transfer;

pub use alias::{Aliases, Base, Object, Origin, Reference, is_barrier, split_address};

pub use demanded::demanded_bits;
pub use facts::Facts;
pub use known::{Known, is_tracked};
pub use orderings::Orderings;
pub use speculation::{may_raise, may_speculate, speculate};
