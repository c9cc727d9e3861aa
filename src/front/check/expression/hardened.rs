//! The types of the `hardbool` attribute: booleans that are stored as one of two chosen numbers.
//!
//! Such a type is an enumeration. Using a value of it yields a `_Bool`, or traps if it is neither number, and a
//! conversion to it goes by way of `_Bool`. So no later phase knows of these types.

use rcc_base::{Location, Name};

use crate::check::Checker;
use crate::types::Enum;
use crate::{BinaryOperator, Builtin, Comparison, ExpressionId, ExpressionKind, Type, TypeKind};

impl Checker<'_> {
    /// A new type with the representation of `base`. False defaults to 0, and true to the complement of false.
    pub(in crate::check) fn hardened_type(
        &mut self,
        base: Type,
        written: [Option<ExpressionId>; 2],
        location: Location,
    ) -> Type {
        let is_plain = matches!(self.types().kind(base), TypeKind::Char | TypeKind::Integer { .. } | TypeKind::Enum(_));
        let (true, Some(format)) = (is_plain, self.types().integer_format(base)) else {
            self.error(location, "'hardbool' attribute only supported on integral types");
            return Type::ERROR;
        };
        let [no, yes] = written.map(|value| Some(self.integer_constant(value?, "attribute argument")?.0));
        let no = format.wrap(no.unwrap_or(0));
        let yes = format.wrap(yes.unwrap_or(!no));
        if no == yes {
            self.error(location, "'hardbool' attribute requires different values for 'false' and 'true'");
        }
        let types = &mut self.unit.types;
        let underlying = types.integer_of_size(types.size(base), format.is_signed);
        let enumerators = vec![(Name::new("false"), no), (Name::new("true"), yes)];
        let id = types.enums.push(Enum { tag: Name::EMPTY, location, underlying, has_fixed_type: true, enumerators });
        let ty = types.intern(TypeKind::Enum(id));
        self.hardened_types.push(ty);
        ty.with(base.qualifiers())
    }

    /// The underlying type and the numbers for false and true, if this is such a type.
    pub(in crate::check) fn hardening(&self, ty: Type) -> Option<(Type, [u128; 2])> {
        let plain = self.types().canonical(ty).unqualified();
        let (true, TypeKind::Enum(id)) = (self.hardened_types.contains(&plain), self.types().kind(plain)) else {
            return None;
        };
        let Enum { underlying, enumerators, .. } = &self.types().enums[id];
        Some(((*underlying)?, [enumerators[0].1, enumerators[1].1]))
    }

    /// The truth that a value stands for, or the value itself if its type is another. Of a bit-field, only `width` bits
    /// count.
    pub(super) fn decoded(&mut self, value: ExpressionId, width: Option<u16>) -> ExpressionId {
        let Some((underlying, numbers)) = self.hardening(self.type_of(value)) else { return value };
        let location = self.location_of(value);
        let wide = self.types().promoted(underlying);
        let width = width.map_or(128, u32::from);
        let mask = self.types().integer_format(wide).map_or(0, |format| format.wrap(u128::MAX >> (128 - width)));
        let (number, kept) = (self.convert(value, wide), self.constant(mask, wide, location));
        let number = self.compute(BinaryOperator::And, number, kept);
        let (first, number) = self.save(number);
        let [is_false, is_true] = numbers.map(|bits| {
            let wanted = self.constant(bits & mask, wide, location);
            self.comparison(Comparison::Equal, number, wanted, location)
        });
        let is_valid = self.compute(BinaryOperator::Or, is_false, is_true);
        let (nothing, trap) = (self.nothing(location), self.builtin_node(Builtin::Trap, &[], Type::VOID, location));
        let check = self.conditional(is_valid, nothing, trap, location);
        let truth = self.convert(is_true, Type::BOOL);
        let checked = self.after(check, truth);
        self.after(first, checked)
    }

    /// The number for the truth of a scalar, if `to` is such a type.
    pub(in crate::check) fn encoded(&mut self, value: ExpressionId, to: Type) -> Option<ExpressionId> {
        let (underlying, numbers) = self.hardening(to)?;
        let location = self.location_of(value);
        let truth = self.convert(value, Type::BOOL);
        if let Some(holds) = self.known_truth(truth) {
            return Some(self.folded(numbers[usize::from(holds)], to, &[truth], location));
        }
        let [no, yes] = numbers.map(|bits| self.constant(bits, underlying, location));
        let number = self.conditional(truth, yes, no, location);
        Some(self.node(ExpressionKind::Convert(number), to, location))
    }
}
