//! Warnings about valid programs. Each follows GCC's of the same flag, and where it cannot be sure that GCC would
//! warn, it does not: a `-Werror` build that is clean there must be clean here.
//!
//! The checker calls a `lint_` method as it meets each construct. The method first asks whether its warning is on,
//! and leaves the tree as it is. What the tree no longer shows, a `note_` method keeps in [`Notes`].

mod address;
mod array_parameter;
mod attribute;
mod call;
mod cast;
mod comparison;
mod contract;
mod conversion;
mod declaration;
mod fallthrough;
mod flow;
mod format;
mod format_rules;
mod format_type;
pub mod initializer;
pub mod layout;
mod library;
mod operator;
mod record;
mod sequence;
mod shape;
mod switch;
mod truth;
mod unused;

use rcc_base::{Location, Name, Warning};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::shape::Origin;
use super::Checker;
use crate::{ExpressionId, FieldId, FunctionId, ObjectId, RecordId, StatementId, Type};

/// What warnings need to know of the source, and nothing else does.
#[derive(Default)]
pub struct Notes {
    /// In ascending order of the constants.
    origins: Vec<(ExpressionId, Origin)>,
    /// The enumeration of each enumerator, by its name and place.
    enumerations: FxHashMap<(Name, Location), Type>,
    /// Statements that are a `fallthrough` attribute.
    fallthroughs: FxHashSet<StatementId>,
    packed_fields: FxHashSet<FieldId>,
    /// Structures with the `designated_init` attribute.
    designated_records: FxHashSet<RecordId>,
    array_parameters: FxHashMap<ObjectId, array_parameter::Bounds>,
    /// The parameters in the first prototype of each function.
    first_parameters: FxHashMap<FunctionId, Vec<ObjectId>>,
    /// The statement that was last read ends in an `else` that no brace closes.
    pub ends_in_else: bool,
}

impl Checker<'_> {
    /// Whether a warning is on anywhere. This is the cheap test that comes before any search.
    #[inline]
    pub fn is_on(&self, warning: Warning) -> bool {
        self.diagnostics.is_on(warning)
    }

    /// Warns, unless the construct came out of a macro, where it may be right for other arguments.
    pub fn warn_outside_macros(&self, warning: Warning, location: Location, message: impl Into<String>) {
        if self.wants(warning, location) && !self.diagnostics.sources().is_from_macro(location) {
            self.warn(warning, location, message);
        }
    }
}
