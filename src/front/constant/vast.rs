//! Constants of the `_BitInt` types that have more than 128 bits. No `Constant` node can hold one, so their expressions
//! stay whole, and are evaluated here where a value is needed.

use num_bigint::{BigInt, Sign};

use super::{Evaluator, Value, fold};
use crate::{BinaryOperator, Comparison, ExpressionId, ExpressionKind, IntegerFormat, Type, UnaryOperator};

/// Enough bits for any real's significand, and for the two that decide its rounding.
const KEPT_BITS: u64 = 120;

fn wrap(number: BigInt, IntegerFormat { width, is_signed }: IntegerFormat) -> BigInt {
    let modulus = BigInt::from(1) << width;
    let low: BigInt = number & (&modulus - 1);
    if is_signed && low.bit(u64::from(width) - 1) { low - modulus } else { low }
}

/// The lowest bytes of a number in two's complement.
pub fn bytes_of(number: &BigInt, size: usize) -> Vec<u8> {
    let mut bytes = number.to_signed_bytes_le();
    bytes.resize(size, if number.sign() == Sign::Minus { u8::MAX } else { 0 });
    bytes
}

fn low_bits(number: &BigInt) -> u128 {
    bytes_of(number, size_of::<u128>()).iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

impl Evaluator<'_> {
    /// The value of an integer of any width.
    pub fn vast(self, expression: ExpressionId) -> Option<BigInt> {
        let (types, node) = (&self.unit.types, self.unit[expression]);
        let format = types.integer_format(node.ty)?;
        if !types.is_vast(node.ty) {
            return self
                .bits(expression)
                .map(|bits| if format.is_signed { (bits as i128).into() } else { bits.into() });
        }
        let number = match node.kind {
            ExpressionKind::Convert(operand) if types.is_real(self.unit[operand].ty) => self.truncated(operand)?,
            ExpressionKind::Convert(operand) => self.vast(operand)?,
            ExpressionKind::Load(place) => BigInt::from_signed_bytes_le(&self.bytes_at(place)?),
            ExpressionKind::Unary(UnaryOperator::Negate, operand) => -self.vast(operand)?,
            ExpressionKind::Unary(UnaryOperator::Complement, operand) => !self.vast(operand)?,
            ExpressionKind::Binary(operator, left, right) => apply(operator, self.vast(left)?, self.vast(right)?)?,
            ExpressionKind::Conditional { condition, then, otherwise } => {
                self.vast(if self.truth(condition)? { then } else { otherwise })?
            }
            _ => return None,
        };
        Some(wrap(number, format))
    }

    /// Multiplies a real by 2, or divides it, which is exact.
    fn scaled(self, operator: BinaryOperator, ty: Type, bits: u128) -> Option<u128> {
        let two = fold::convert(&self.unit.types, 2, Type::INT, ty)?.bits;
        Some(fold::binary(&self.unit.types, operator, ty, bits, two)?.bits)
    }

    fn truncated(self, real: ExpressionId) -> Option<BigInt> {
        let (types, ty) = (&self.unit.types, self.unit[real].ty);
        let mut bits = self.bits(real)?;
        for halvings in 0..u16::MAX {
            let outcome = fold::convert(types, bits, ty, Type::INT128)?;
            if !outcome.exceptional {
                return Some(BigInt::from(outcome.bits as i128) << halvings);
            }
            bits = self.scaled(BinaryOperator::Divide, ty, bits)?;
        }
        None
    }

    pub(super) fn narrowed_from_vast(self, operand: ExpressionId, to: Type) -> Option<Value> {
        let (types, number) = (&self.unit.types, self.vast(operand)?);
        if types.is_bool(to) {
            return Some(Value::Bits((number.sign() != Sign::NoSign).into()));
        } else if !types.is_real(to) {
            return Some(Value::Bits(fold::format_of(types, to)?.wrap(low_bits(&number))));
        }
        // What is dropped leaves a mark in the lowest bit, so that the one rounding goes the right way.
        let dropped = number.bits().saturating_sub(KEPT_BITS);
        let is_inexact = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = fold::convert(types, low_bits(&(number >> dropped)) | u128::from(is_inexact), Type::INT128, to)?;
        (0..dropped).try_fold(top.bits, |bits, _| self.scaled(BinaryOperator::Multiply, to, bits)).map(Value::Bits)
    }

    pub fn compare_vast(self, comparison: Comparison, left: ExpressionId, right: ExpressionId) -> Option<bool> {
        let order = self.vast(left)?.cmp(&self.vast(right)?) as i128;
        fold::compare(&self.unit.types, comparison, Type::INT, order as u128, 0)
    }
}

fn apply(operator: BinaryOperator, left: BigInt, right: BigInt) -> Option<BigInt> {
    use BinaryOperator::*;
    Some(match operator {
        Divide | ExactDivide | Remainder if right.sign() == Sign::NoSign => return None,
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide | ExactDivide => left / right,
        Remainder => left % right,
        ShiftLeft => left << u16::try_from(right).ok()?,
        ShiftRight => left >> u16::try_from(right).ok()?,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
    })
}
