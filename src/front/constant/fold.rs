//! C's operators on the bits of integer, pointer and real constants.
//!
//! For integers, an [`Outcome`] is `exceptional` if a signed result overflowed.

use rcc_machine::Code;
use rcc_machine::Mode;
use rcc_machine::evaluate::{Outcome, evaluate};

use crate::{BinaryOperator, Comparison, IntegerFormat, Type, TypeKind, Types, UnaryOperator};

fn outcome(bits: u128, exceptional: bool) -> Outcome {
    Outcome { bits, inexact: false, exceptional }
}

/// The format of an integer, or of a pointer seen as one.
#[inline]
pub fn format_of(types: &Types, ty: Type) -> Option<IntegerFormat> {
    match types.kind(ty) {
        TypeKind::Pointer(_) | TypeKind::NullPointer => types.integer_format(types.size_type),
        _ => types.integer_format(ty),
    }
}

/// Whether the number that `bits` stand for in `from` is also a value of `to`.
pub fn fits(bits: u128, from: IntegerFormat, to: IntegerFormat) -> bool {
    to.wrap(bits) == bits && (from.is_signed == to.is_signed || bits as i128 >= 0)
}

pub fn is_nonzero(types: &Types, ty: Type, bits: u128) -> bool {
    match types.kind(ty) {
        TypeKind::Real(kind) => bits & kind.mode().mask() >> 1 != 0,
        _ => bits != 0,
    }
}

pub fn convert(types: &Types, bits: u128, from: Type, to: Type) -> Option<Outcome> {
    if types.is_vast(to) {
        return None;
    }
    if types.is_bool(to) {
        return Some(outcome(is_nonzero(types, from, bits).into(), false));
    }
    match (format_of(types, from), format_of(types, to)) {
        // GCC widens a pointer as if it were signed.
        (Some(source), Some(format)) if types.is_pointer(from) => {
            Some(outcome(format.wrap(IntegerFormat { is_signed: true, ..source }.wrap(bits)), false))
        }
        (Some(_), Some(format)) => Some(outcome(format.wrap(bits), false)),
        (Some(source), None) => {
            let code = if source.is_signed { Code::Float } else { Code::UnsignedFloat };
            evaluate(code, types.mode(to), Mode::TI, &[bits])
        }
        (None, Some(format)) => {
            let code = if format.is_signed { Code::Fix } else { Code::UnsignedFix };
            let mode = if types.is_wide(to) { Mode::TI } else { types.mode(to) };
            let result = evaluate(code, mode, types.mode(from), &[bits])?;
            Some(Outcome { bits: format.wrap(result.bits), ..result })
        }
        (None, None) if types.mode(from) == types.mode(to) => Some(outcome(bits, false)),
        (None, None) => evaluate(Code::FloatExtend, types.mode(to), types.mode(from), &[bits]),
    }
}

pub fn unary(types: &Types, operator: UnaryOperator, ty: Type, bits: u128) -> Option<Outcome> {
    match (operator, types.integer_format(ty)) {
        (UnaryOperator::Negate, Some(format)) => integer_binary(BinaryOperator::Subtract, format, 0, bits),
        (UnaryOperator::Complement, Some(format)) => Some(outcome(format.wrap(!bits), false)),
        (UnaryOperator::Negate, None) => evaluate(Code::Neg, types.mode(ty), types.mode(ty), &[bits]),
        (UnaryOperator::Complement, None) => None,
    }
}

/// There is no outcome for an integer division by zero, or a negative shift count.
pub fn binary(types: &Types, operator: BinaryOperator, ty: Type, left: u128, right: u128) -> Option<Outcome> {
    if let Some(format) = types.integer_format(ty) {
        return integer_binary(operator, format, left, right);
    }
    let code = match operator {
        BinaryOperator::Add => Code::Plus,
        BinaryOperator::Subtract => Code::Minus,
        BinaryOperator::Multiply => Code::Mult,
        BinaryOperator::Divide => Code::Div,
        _ => return None,
    };
    evaluate(code, types.mode(ty), types.mode(ty), &[left, right])
}

fn integer_binary(operator: BinaryOperator, format: IntegerFormat, left: u128, right: u128) -> Option<Outcome> {
    use BinaryOperator::*;
    let (signed_left, signed_right) = (left as i128, right as i128);
    let (exact, overflowed) = match operator {
        Add => signed_left.overflowing_add(signed_right),
        Subtract => signed_left.overflowing_sub(signed_right),
        Multiply => signed_left.overflowing_mul(signed_right),
        Divide | ExactDivide | Remainder if right == 0 => return None,
        Divide | ExactDivide if format.is_signed => signed_left.overflowing_div(signed_right),
        Remainder if format.is_signed => signed_left.overflowing_rem(signed_right),
        Divide | ExactDivide => ((left / right) as i128, false),
        Remainder => ((left % right) as i128, false),
        And => (signed_left & signed_right, false),
        Or => (signed_left | signed_right, false),
        Xor => (signed_left ^ signed_right, false),
        ShiftLeft | ShiftRight => {
            let count = u32::try_from(right).ok()?;
            let bits = match operator {
                ShiftLeft => left.unbounded_shl(count),
                _ if format.is_signed => signed_left.unbounded_shr(count) as u128,
                _ => left.unbounded_shr(count),
            };
            return Some(outcome(format.wrap(bits), false));
        }
    };
    let bits = format.wrap(exact as u128);
    Some(outcome(bits, format.is_signed && (overflowed || bits != exact as u128)))
}

pub fn compare(types: &Types, comparison: Comparison, ty: Type, left: u128, right: u128) -> Option<bool> {
    let [signed, unsigned] = match comparison {
        Comparison::Equal => [Code::Eq; 2],
        Comparison::NotEqual => [Code::Ne; 2],
        Comparison::Less => [Code::Lt, Code::Ltu],
        Comparison::LessEqual => [Code::Le, Code::Leu],
        Comparison::Greater => [Code::Gt, Code::Gtu],
        Comparison::GreaterEqual => [Code::Ge, Code::Geu],
    };
    let (code, mode) = match format_of(types, ty) {
        Some(format) => (if format.is_signed { signed } else { unsigned }, Mode::TI),
        None => (signed, types.mode(ty)),
    };
    Some(evaluate(code, Mode::SI, mode, &[left, right])?.bits != 0)
}
