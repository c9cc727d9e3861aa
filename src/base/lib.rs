//! Names, source locations, diagnostics, sorting and the heap. Every other crate may depend on this one, and it depends on none.

mod arrange;
mod diagnostics;
mod dialect;
mod heap;
mod journal;
mod linkage;
pub mod literal;
mod loop_hints;
mod macro_note;
mod name;
mod policy;
mod prefix_map;
mod render;
mod sanitizers;
mod source;
mod spelling;
mod warning;

pub use arrange::Arrange;
pub use diagnostics::{DEFAULT_ERROR_LIMIT, Diagnostic, Diagnostics, Fix, Note, Severity};
pub use dialect::{Dialect, Request, Standard};
pub use heap::Heap;
pub use journal::{Journal, Record, Span};
pub use linkage::{Binding, TlsModel, Visibility};
pub use loop_hints::LoopHints;
pub use macro_note::{MacroAction, MacroNote};
pub use name::Name;
pub use policy::{WarningPolicy, WarningRequest};
pub use prefix_map::PrefixMap;
pub use render::{Appearance, Label};
pub use sanitizers::Sanitizers;
pub use source::{LineMark, Location, NamedLocation, Position, SourceMap};
pub use spelling::{closest_spelling, describe_io_error};
pub use warning::{Warning, bidi, shadow};
