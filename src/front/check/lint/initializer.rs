//! Warnings about initializers: members and braces that are left out, and values that are given twice.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind, FieldId, ObjectId, RecordId, Store};

/// How one pair of braces, or an object whose braces are left out, has been filled so far.
#[derive(Clone, Copy, Default)]
pub struct Filling {
    /// A designator has been used here or further out.
    pub is_designated: bool,
    /// Anything has been written in it but one zero.
    has_values: bool,
    has_zero: bool,
}

impl Filling {
    pub fn within(outer: Filling) -> Filling {
        Filling { is_designated: outer.is_designated, ..Filling::default() }
    }

    pub fn add(&mut self, is_zero: bool) {
        self.has_values |= self.has_zero || !is_zero;
        self.has_zero = true;
    }
}

impl Checker<'_> {
    /// The end of a structure's initializer, where `next` is the first member that has no value.
    pub(in crate::check) fn lint_missing_member(&self, filling: Filling, next: FieldId, location: Location) {
        let field = &self.types().fields[next];
        if filling.has_values && !filling.is_designated && self.types().size(field.ty) > 0 {
            let message = format!("missing initializer for field '{}'", field.name);
            self.warn(Warning::MissingFieldInitializers, location, message);
        }
    }

    /// The end of a whole initializer, in which some braces were left out. `{0}` suits everything.
    pub(in crate::check) fn lint_missing_braces(&self, filling: Filling, location: Location) {
        if filling.has_values {
            self.warn(Warning::MissingBraces, location, "missing braces around initializer");
        }
    }

    pub(in crate::check) fn lint_override(&self, earlier: Store, location: Location) {
        if self.has_side_effects(earlier.value) {
            self.warn(Warning::OverrideInitSideEffects, location, "initialized field with side-effects overwritten");
        } else {
            self.warn(Warning::OverrideInit, location, "initialized field overwritten");
        }
    }

    /// A value without a designator, in the braces of a structure.
    pub(in crate::check) fn lint_positional(&self, record: RecordId, location: Location) {
        if self.notes.designated_records.contains(&record) {
            let message = "positional initialization of field in 'struct' declared with 'designated_init' attribute";
            self.warn(Warning::DesignatedInit, location, message);
        }
    }

    /// `int x = x;`, which otherwise only keeps the warnings about `x` quiet.
    pub(in crate::check) fn lint_initial_value(&self, object: ObjectId, value: ExpressionId) {
        self.lint_sequence(value);
        if self.is_on(Warning::InitSelf)
            && let ExpressionKind::Load(place) = self.kind_of(value)
            && self.kind_of(place) == ExpressionKind::Object(object)
        {
            let message = format!("'{}' is used uninitialized", self.unit[object].name);
            self.warn(Warning::Uninitialized, self.location_of(value), message);
        }
    }
}
