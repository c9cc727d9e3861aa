//! The psABI's calling convention: how each C type travels, and the code at both ends of a call.

mod call;
mod convention;
mod entry;
mod forward;
mod variadic;

pub use call::Argument;
pub use convention::{Convention, purity};
pub use variadic::Expansion;
