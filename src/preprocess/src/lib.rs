//! The C preprocessor. It depends on `rcc-base`, and on `rcc-machine` for the target's macros.

mod token;

pub use token::{Token, TokenKind, TokenSource};
