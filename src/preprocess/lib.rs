//! The C preprocessor. It depends on `rcc-base`, and on `rcc-machine` for the target's macros.
//!
//! Tokens are pulled. The [`Preprocessor`] takes the next one from a stack of pending tokens or, when that is empty,
//! from the lexer, obeying directives on the way. Expanding a macro pushes its replacement on the stack.

mod assertion;
mod conditional;
mod definition;
mod directive;
mod disguise;
mod dynamic;
mod embed;
mod expand;
mod expression;
mod files;
mod include;
mod lexer;
pub mod limits;
mod macro_log;
mod macros;
mod options;
mod pragma;
mod predefined;
mod preprocessor;
mod print;
mod recent;
mod runs;
mod scan;
mod substitute;
mod text;
mod token;

pub use files::{Dependency, EMBEDDED_DIRECTORY, PRECOMPILED_MARK, RUNTIME_DIRECTORY, SearchPath, embedded_headers};
pub use options::{DescribedBuiltin, Feature, Language, MacroOption, Options};
pub use predefined::{GCC_VERSION, predefined_macros};
pub use preprocessor::Preprocessor;
pub use print::{MacroListing, PrintOptions};
pub use text::quoted;
pub use token::{PackedToken, Token, TokenKind, TokenSource};
