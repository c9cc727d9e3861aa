//! Facts about a function's graph. Each is a snapshot: a pass that changes edges computes it again.

mod control_flow;
mod dominators;
mod frequency;
mod known;
mod loops;
mod orderings;
mod transfer;
mod uses;

pub use control_flow::{ControlFlow, Predecessor};
pub use dominators::Dominators;
pub use frequency::frequencies;
pub use known::{Known, is_tracked};
pub use loops::{Loop, LoopData, Loops};
pub use orderings::Orderings;
pub use uses::use_counts;
