//! What is special about the `_BitInt` types that do not fit two registers.

use num_bigint::{BigInt, BigUint};
use rcc_base::{Location, Standard};

use crate::check::Checker;
use crate::constant::{Evaluator, vast};
use crate::{BinaryOperator, Builtin, Comparison, ExpressionId, ExpressionKind, Type, TypeKind};

impl Checker<'_> {
    /// A constant with the suffix `wb`. One that is too wide for a `Constant` is loaded from a string of its bytes.
    pub(super) fn bit_precise_number(
        &mut self,
        digits: &str,
        radix: u32,
        is_signed: bool,
        location: Location,
    ) -> ExpressionId {
        self.since(Standard::C23, location, "literal 'wb' suffixes");
        let digits = Some(digits).filter(|digits| digits.len() <= u16::MAX.into());
        let number = digits.and_then(|digits| BigUint::parse_bytes(digits.as_bytes(), radix));
        let width = number.as_ref().and_then(|it| u16::try_from(it.bits().max(1) + u64::from(is_signed)).ok());
        let Some((number, width)) = number.zip(width) else {
            return self.reject(location, "integer constant is too large for the widest '_BitInt' type");
        };
        let ty = self.unit.types.intern(TypeKind::BitInt { width, is_signed });
        if let (Ok(bits), false) = (u128::try_from(&number), self.types().is_vast(ty)) {
            return self.constant(bits, ty, location);
        }
        let image =
            self.narrow_string(&vast::bytes_of(&BigInt::from(number), self.types().size(ty) as usize), location);
        self.node(ExpressionKind::Load(image), ty, location)
    }

    /// The constant that a conversion or a comparison of more than 128 bits yields, or else the node itself.
    pub(in crate::check) fn folded_from_vast(&mut self, node: ExpressionId) -> ExpressionId {
        let (ty, location) = (self.type_of(node), self.location_of(node));
        match (Evaluator { unit: &self.unit, reads_objects: false }).bits(node) {
            Some(bits) if self.types().is_integer(ty) => self.constant(bits, ty, location),
            _ => node,
        }
    }

    /// `__builtin_add_overflow` and its kin, by computing in a type that holds every result.
    pub(in crate::check) fn wide_overflow(
        &mut self,
        builtin: Builtin,
        [left, right]: [ExpressionId; 2],
        target: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let [first, second, result] = [left, right, target]
            .map(|it| self.types().integer_format(self.type_of(it)).map_or(0, |format| format.width));
        let (operator, width) = match builtin {
            Builtin::AddOverflow => (BinaryOperator::Add, first.max(second)),
            Builtin::SubOverflow => (BinaryOperator::Subtract, first.max(second)),
            _ => (BinaryOperator::Multiply, first + second),
        };
        // There is a bit for the carry, and one for the sign.
        let Ok(width) = u16::try_from(width.max(result) + 2) else {
            return self.reject(location, "the exact result would be wider than the widest '_BitInt' type");
        };
        let ty = self.unit.types.intern(TypeKind::BitInt { width, is_signed: true });
        let left = self.convert(left, ty);
        let exact = self.compute(operator, left, right);
        let (first, exact) = self.save(exact);
        let wrapped = self.convert(exact, self.type_of(target));
        let stored = self.store(target, wrapped, location);
        let stored = self.convert(stored, ty);
        let differs = self.comparison(Comparison::NotEqual, stored, exact, location);
        let differs = self.convert(differs, Type::BOOL);
        self.after(first, differs)
    }
}
