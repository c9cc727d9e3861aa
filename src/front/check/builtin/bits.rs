//! The type-generic builtins that count bits, C23's `<stdbit.h>` among them, and arithmetic with a carry. All are
//! spelled out in terms of older builtins.

use super::Call;
use crate::check::Checker;
use crate::{BinaryOperator, Builtin, Comparison, ExpressionId, ExpressionKind, Type, TypeKind, UnaryOperator};

/// What a function of `<stdbit.h>` tells of its argument, or of that argument's complement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BitQuery {
    LeadingZeros,
    TrailingZeros,
    FirstLeadingOne,
    FirstTrailingOne,
    Ones,
    HasSingleBit,
    Width,
    Floor,
    Ceiling,
}

impl BitQuery {
    /// From what follows `stdc_`, with whether the argument is complemented.
    pub fn named(name: &str) -> Option<(BitQuery, bool)> {
        use BitQuery::*;
        Some(match name {
            "leading_zeros" | "leading_ones" => (LeadingZeros, name.ends_with("ones")),
            "trailing_zeros" | "trailing_ones" => (TrailingZeros, name.ends_with("ones")),
            "first_leading_one" | "first_leading_zero" => (FirstLeadingOne, name.ends_with("zero")),
            "first_trailing_one" | "first_trailing_zero" => (FirstTrailingOne, name.ends_with("zero")),
            "count_ones" | "count_zeros" => (Ones, name.ends_with("zeros")),
            "has_single_bit" => (HasSingleBit, false),
            "bit_width" => (Width, false),
            "bit_floor" => (Floor, false),
            "bit_ceil" => (Ceiling, false),
            _ => return None,
        })
    }
}

impl Checker<'_> {
    /// The width of the first argument, which must be a plain integer of this sign.
    fn counted_width(&self, call: Call, is_signed: bool) -> Option<u32> {
        let ty = self.type_of(call.arguments[0]);
        let is_plain = !matches!(self.types().kind(ty), TypeKind::Bool | TypeKind::Enum(_));
        match self.types().integer_format(ty) {
            Some(format) if is_plain && format.is_signed == is_signed => Some(format.width),
            _ if is_signed => self.builtin_error(call, "needs a signed integer as argument 1"),
            _ => self.builtin_error(call, "needs an unsigned integer as argument 1"),
        }
    }

    fn count(&mut self, builtin: Builtin, value: ExpressionId, call: Call) -> Option<ExpressionId> {
        self.emit_builtin(builtin, Call { arguments: &[value], result: Type::INT, ..call })
    }

    /// `compute (value)` unless the value is zero, and then `otherwise`.
    fn unless_zero(
        &mut self,
        value: ExpressionId,
        otherwise: ExpressionId,
        compute: impl FnOnce(&mut Self, ExpressionId) -> Option<ExpressionId>,
    ) -> Option<ExpressionId> {
        let (location, (first, again)) = (self.location_of(value), self.save(value));
        let zero = self.constant(0, Type::INT, location);
        let zero = self.convert(zero, self.type_of(value));
        let first = self.comparison(Comparison::NotEqual, first, zero, location);
        let usual = if self.known_truth(first) == Some(false) { otherwise } else { compute(self, again)? };
        Some(self.conditional(first, usual, otherwise, location))
    }

    /// `__builtin_clzg` and its kin.
    pub(super) fn generic_count(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        self.counted_width(call, matches!(builtin, Builtin::Clrsb | Builtin::Ffs))?;
        let &[value, for_zero] = call.arguments else { return self.count(builtin, call.arguments[0], call) };
        let for_zero = self.argument(for_zero, Type::INT, 2, call.name);
        let (first, for_zero) = self.save(for_zero);
        let count = self.unless_zero(value, for_zero, |this, value| this.count(builtin, value, call))?;
        Some(self.after(first, count))
    }

    pub(super) fn bit_query(&mut self, query: BitQuery, complements: bool, call: Call) -> Option<ExpressionId> {
        use BinaryOperator::{Add, ShiftLeft, Subtract};
        let (mut value, location) = (call.arguments[0], call.location);
        let (ty, width) = (self.type_of(value), self.counted_width(call, false)?);
        if complements {
            let complement = self.unary(UnaryOperator::Complement, value, location);
            value = self.convert(complement, ty);
        }
        let [zero, one, top, width] = [0, 1, width - 1, width].map(|it| self.constant(it.into(), Type::INT, location));
        let [typed_zero, typed_one] = [zero, one].map(|number| self.convert(number, ty));
        let position = |builtin| {
            move |this: &mut Self, value| this.count(builtin, value, call).map(|it| this.compute(Add, it, one))
        };
        // The highest bit that is set, moved up by `raise`.
        let power = |raise| {
            move |this: &mut Self, value| {
                let zeros = this.count(Builtin::Clz, value, call)?;
                let exponent = this.compute(Subtract, top, zeros);
                let floor = this.compute(ShiftLeft, typed_one, exponent);
                Some(this.compute(ShiftLeft, floor, raise))
            }
        };
        let result = match query {
            BitQuery::LeadingZeros => self.unless_zero(value, width, |this, it| this.count(Builtin::Clz, it, call))?,
            BitQuery::TrailingZeros => self.unless_zero(value, width, |this, it| this.count(Builtin::Ctz, it, call))?,
            BitQuery::FirstLeadingOne => self.unless_zero(value, zero, position(Builtin::Clz))?,
            BitQuery::FirstTrailingOne => self.unless_zero(value, zero, position(Builtin::Ctz))?,
            BitQuery::Ones => self.count(Builtin::Popcount, value, call)?,
            BitQuery::HasSingleBit => {
                let ones = self.count(Builtin::Popcount, value, call)?;
                self.comparison(Comparison::Equal, ones, one, location)
            }
            BitQuery::Width => self.unless_zero(value, zero, |this, value| {
                this.count(Builtin::Clz, value, call).map(|zeros| this.compute(Subtract, width, zeros))
            })?,
            BitQuery::Floor => self.unless_zero(value, typed_zero, power(zero))?,
            BitQuery::Ceiling => self.unless_zero(value, typed_one, |this, value| {
                let less = this.compute(Subtract, value, typed_one);
                this.unless_zero(less, typed_one, power(one))
            })?,
        };
        let result_type = match query {
            BitQuery::Floor | BitQuery::Ceiling => ty,
            BitQuery::HasSingleBit => Type::BOOL,
            _ => Type::UNSIGNED_INT,
        };
        Some(self.convert(result, result_type))
    }

    /// `__builtin_addc (a, b, carry, &carry_out)` and its kin.
    pub(super) fn with_carry(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let &[left, right, carry, out] = call.arguments else { return None };
        let location = call.location;
        let sum = self.temporary(call.result, location);
        let step = |this: &mut Self, left, right| {
            let place = this.place_of(sum, location);
            let address = this.address_of(place);
            this.builtin_node(builtin, &[left, right, address], Type::BOOL, location)
        };
        let first = step(self, left, right);
        let (first, first_again) = self.save(first);
        let partial = self.read(sum, location);
        let second = step(self, partial, carry);
        let [first_again, second] = [first_again, second].map(|flag| self.convert(flag, call.result));
        let either = self.compute(BinaryOperator::Or, first_again, second);
        let target = self.node(ExpressionKind::Dereference(out), call.result, location);
        let (store, result) = (self.store(target, either, location), self.read(sum, location));
        let result = self.after(store, result);
        Some(self.after(first, result))
    }
}
