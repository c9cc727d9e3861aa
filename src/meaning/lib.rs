//! Selection by meaning: an added instruction is used wherever the code computes the same function, however that is
//! spelt.
//!
//! Both sides become [formulas](formula). The [`catalogue`] has those of the instructions. Those of the code come from
//! its small [`cuts`], in which [`regions`] of branches and short loops have been [flattened](flatten). A cut is run on a
//! few [`trials`], and the [`search`] looks its results up among the instructions'. What passes that is accepted only once
//! it has been [proved](prove).
//!
//! It depends on the optimizer for what is known of values, and on the back end for what code costs.

pub mod catalogue;
pub mod cuts;
pub mod flatten;
pub mod formula;
mod operands;
pub mod prove;
pub mod regions;
mod routine;
mod search;
pub mod select;
pub mod survey;
pub mod trials;

pub use select::Selector;
