//! Warnings about addresses: those that cannot be null, may be unaligned, or do not outlive a return.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::check::scope::Entity;
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, ObjectId, Storage, TranslationUnit, Type};

impl TranslationUnit {
    /// The automatic object that a pointer points into by its form alone.
    pub fn plainly_addressed_local(&self, mut value: ExpressionId) -> Option<ObjectId> {
        use ExpressionKind::*;
        loop {
            value = match self[value].kind {
                Object(object) | CompoundLiteral(object) => {
                    return (self[object].storage == Storage::Automatic).then_some(object);
                }
                Convert(inner) if self.types.is_pointer(self[inner].ty) => inner,
                AddressOf(inner) | Dereference(inner) | Member { base: inner, .. } | Offset { pointer: inner, .. } => {
                    inner
                }
                _ => return None,
            };
        }
    }
}

impl Checker<'_> {
    pub(super) fn lint_string_comparison(&self, value: ExpressionId, location: Location) {
        if self.is_on(Warning::Address)
            && let ExpressionKind::AddressOf(place) = self.kind_of(value)
            && matches!(self.kind_of(place), ExpressionKind::String(_))
            && !self.type_of(place).is_const()
            && !self.is_cast(value)
        {
            self.warn(Warning::Address, location, "comparison with string literal results in unspecified behavior");
        }
    }

    /// A pointer that is a condition, or is compared with null to give `result` if it is not null.
    pub(super) fn lint_null_test(&self, pointer: ExpressionId, result: Option<bool>, location: Location) {
        if !self.is_on(Warning::Address) || self.has_flag(pointer, ExpressionFlags::CHOSEN) {
            return;
        }
        let mut value = self.without_pointer_casts(pointer);
        let mut is_moved = false;
        while let ExpressionKind::Offset { pointer, bytes } = self.kind_of(value) {
            is_moved |= self.unit.constant(bytes) != Some(0);
            value = self.without_pointer_casts(pointer);
        }
        let subject = match self.kind_of(value) {
            ExpressionKind::AddressOf(place) if self.cannot_be_at_null(place) => {
                format!("the address of '{}'", self.spelled(place))
            }
            ExpressionKind::LabelAddress(label) => format!("the address of '{}'", self.unit[label].name),
            ExpressionKind::Load(_) if is_moved && !self.is_cast(pointer) => {
                format!("the sum of '{}' and an offset", self.spelled(value))
            }
            _ => return,
        };
        let message = match result {
            Some(result) => {
                format!("the comparison will always evaluate as '{result}' for {subject} will never be NULL")
            }
            None => format!("{subject} will always evaluate as 'true'"),
        };
        if !self.location_of(pointer).is_in_macro() || result.is_some() {
            self.warn_outside_macros(Warning::Address, location, message);
        }
    }

    fn cannot_be_at_null(&self, place: ExpressionId) -> bool {
        let entity = match self.kind_of(place) {
            ExpressionKind::Object(object) => Entity::Object(object),
            ExpressionKind::Function(function) => Entity::Function(function),
            ExpressionKind::Member { .. } | ExpressionKind::ComplexPart { .. } => return true,
            _ => return false,
        };
        let (name, _) = self.name_and_location(entity);
        let is_weak = self.symbol(entity).is_weak || self.pragmas.weak.iter().any(|weak| weak.0 == name);
        !name.is_empty() && (!is_weak || self.entity_facts(entity).is_defined)
    }

    /// A pointer that is converted as if by assignment.
    #[inline]
    pub(super) fn lint_packed_address(&self, value: ExpressionId, to: Type) {
        if !self.notes.packed_fields.is_empty()
            && let Some(target) = self.types().pointee(to)
            && self.types().is_complete(target)
        {
            self.find_packed_address(value, self.types().alignment(target));
        }
    }

    fn find_packed_address(&self, value: ExpressionId, alignment: u32) {
        use ExpressionKind::*;
        let mut place = match self.kind_of(value) {
            _ if self
                .types()
                .pointee(self.type_of(value))
                .is_none_or(|it| self.is_cast(value) && self.types().alignment(it) == 1) =>
            {
                return;
            }
            Conditional { then, otherwise, .. } => {
                return [then, otherwise].into_iter().for_each(|arm| self.find_packed_address(arm, alignment));
            }
            Comma(_, inner) | Convert(inner) => return self.find_packed_address(inner, alignment),
            Offset { pointer, .. }
                if self.has_flag(value, ExpressionFlags::IMPURE)
                    || self.types().pointee(self.type_of(value)).is_some_and(|it| self.types().is_array(it)) =>
            {
                return self.find_packed_address(pointer, alignment);
            }
            AddressOf(place) => place,
            _ => return,
        };
        while let Member { base, field: id } = self.kind_of(place) {
            let (field, whole) = (&self.types().fields[id], self.type_of(base).unqualified());
            let is_aligned =
                self.types().alignment(whole) >= alignment && field.offset.is_multiple_of(alignment.into());
            if self.notes.packed_fields.contains(&id) && !is_aligned {
                let whole = self.quoted(whole);
                let message =
                    format!("taking address of packed member of {whole} may result in an unaligned pointer value");
                return self.warn(Warning::AddressOfPackedMember, self.location_of(value), message);
            }
            place = base;
        }
    }

    #[inline]
    pub(in crate::check) fn lint_returned_value(&self, value: ExpressionId) {
        if self.types().is_pointer(self.type_of(value))
            && self.is_on(Warning::ReturnLocalAddr)
            && self.unit.plainly_addressed_local(value).is_some_and(|object| self.is_own_local(object))
        {
            self.warn(Warning::ReturnLocalAddr, self.location_of(value), "function returns address of local variable");
        }
        self.lint_sequence(value);
    }

    fn is_own_local(&self, object: ObjectId) -> bool {
        object.as_u32() as usize >= self.body.first_object
    }
}
