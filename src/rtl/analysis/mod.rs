//! Facts about a function's graph. Each is a snapshot: a pass that changes edges computes it again.

mod control_flow;
mod dominators;
mod frequency;
mod loops;
mod uses;

pub use control_flow::{ControlFlow, Predecessor};
pub use dominators::Dominators;
pub use frequency::frequencies;
pub use loops::{Loop, LoopData, Loops};
pub use uses::use_counts;
