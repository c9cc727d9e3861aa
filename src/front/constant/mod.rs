//! Constant expressions.
//!
//! The checker applies [`fold`] as it builds each node, so a plain arithmetic constant is one node. The [`Evaluator`]
//! is for places that *require* a constant, and is as generous as GCC: it knows addresses, complex numbers, vectors and
//! the values of `const` objects, and it ignores the floating-point environment.

mod evaluator;
pub(crate) mod fold;
mod image;
pub(crate) mod mathematics;
pub mod vast;

pub(crate) use evaluator::{Evaluator, Value};
