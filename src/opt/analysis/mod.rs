//! What the passes know about values and memory. Each analysis is a snapshot of a function in the generic stage.

mod alias;
mod arrivals;
mod demanded;
mod facts;
mod propagation;
pub mod size;
mod speculation;

pub use alias::{Aliases, Base, Object, Origin, Reference, is_barrier, split_address};

pub use arrivals::Arrivals;
pub use demanded::demanded_bits;
pub use facts::Facts;
pub use rcc_rtl::analysis::{Known, Orderings, is_tracked};
pub use speculation::{may_raise, may_speculate, speculate};
