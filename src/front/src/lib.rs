//! The C parser and checker. It turns preprocessed tokens into a [`TranslationUnit`]: a flat, typed tree in
//! which every rule of C has been applied, so that lowering needs to know none.

mod tree;
mod types;

pub use tree::*;
pub use types::*;
