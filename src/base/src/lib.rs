//! Names, source locations and diagnostics. Every other crate may depend on this one, and it depends on none.

mod diagnostics;
mod dialect;
mod name;
mod source;
mod warning;

pub use diagnostics::{Diagnostic, Diagnostics, Note, Severity};
pub use dialect::{Dialect, Standard};
pub use name::Name;
pub use source::{Location, Position, SourceMap};
pub use warning::Warning;
