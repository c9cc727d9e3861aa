//! Marks the subscripts and the lengths that `-fsanitize=` tests. Only here is it still known which array they are of.

use rcc_base::{Location, Sanitizers};

use super::Checker;
use crate::{ArrayLength, Bits, Builtin, ExpressionId, ExpressionKind, Type, TypeKind};

impl Checker<'_> {
    /// The index of a subscript of `array`, which has not yet decayed.
    pub(super) fn checked_index(
        &mut self,
        array: ExpressionId,
        index: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let length = match self.types().kind(self.type_of(array)) {
            _ if !self.dialect.sanitizers.has(Sanitizers::BOUNDS | Sanitizers::STRICT_BOUNDS)
                || !self.is_in_function() =>
            {
                return index;
            }
            _ if self.types().is_wide(self.type_of(index)) => return index,
            TypeKind::Array { length: ArrayLength::Fixed(length @ 1..), .. } => {
                if self.unit.constant(index).is_some_and(|index| index < length.into()) {
                    return index;
                }
                self.size_constant(length, location)
            }
            TypeKind::Array { length: ArrayLength::Variable(length), .. } => self.read(length, location),
            _ => return index,
        };
        let [is_open_ended, may_be_end] =
            [self.is_open_ended(array), false].map(|it| self.constant(it.into(), Type::INT, location));
        let (index, typed) = (self.promote(index), self.constant(0, self.type_of(array), location));
        self.builtin_node(
            Builtin::CheckedIndex,
            &[index, length, typed, is_open_ended, may_be_end],
            self.type_of(index),
            location,
        )
    }

    /// Whether an array ends a record that is reached through a pointer. Programs allocate more room for those.
    fn is_open_ended(&self, mut place: ExpressionId) -> bool {
        let mut is_member = false;
        while let ExpressionKind::Member { base, field } = self.kind_of(place) {
            let record = &self.types().records[self.types().fields[field].record];
            if !record.is_union && record.fields().next_back() != Some(field) {
                return false;
            }
            (place, is_member) = (base, true);
        }
        is_member && matches!(self.kind_of(place), ExpressionKind::Dereference(_))
    }

    /// Only the address of this place is wanted, so it may be just past the end of its array.
    pub(super) fn allow_end_of_array(&mut self, place: ExpressionId) {
        use ExpressionKind::*;
        let Dereference(pointer) = self.kind_of(place) else { return };
        let Offset { bytes: mut index, .. } = self.kind_of(pointer) else { return };
        while let Binary(_, inner, _) | Convert(inner) = self.kind_of(index) {
            index = inner;
        }
        if let Builtin { builtin: crate::Builtin::CheckedIndex, arguments } = self.kind_of(index)
            && let Some(&may_be_end) = self.unit[arguments].last()
        {
            self.unit[may_be_end].kind = Constant(Bits::new(1));
        }
    }

    /// The length of a variable-length array.
    pub(super) fn checked_length(&mut self, length: ExpressionId, location: Location) -> ExpressionId {
        if !self.dialect.sanitizers.has(Sanitizers::ARRAY_LENGTH) || self.types().is_wide(self.type_of(length)) {
            return length;
        }
        self.builtin_node(Builtin::CheckedLength, &[length], self.type_of(length), location)
    }
}
