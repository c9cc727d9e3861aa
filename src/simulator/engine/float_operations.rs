//! Operations on floats, by the host's arithmetic, for the cases in which that is sure to agree in result and in flags.
//!
//! Those are ordinary numbers, rounded to nearest, once the inexact flag is up. A single is held NaN-boxed. The `count` of
//! an operation is a mask of the bits of `frm` that must be zero: all of them if the rounding is dynamic, and otherwise none.

use super::handlers::assign;
use super::operations::{Exit, Handler, Operation, Operations};
use crate::Hart;
use crate::float::INEXACT;

pub const SINGLE_BOX: u64 = !(u32::MAX as u64);

#[derive(Clone, Copy)]
pub enum FloatKind {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    MultiplyAdd,
    Compare,
    Flip,
    CopySign,
    FromInteger,
    ToInteger,
    /// From the other precision.
    Convert,
}

impl FloatKind {
    pub fn handler(self, is_single: bool) -> Handler {
        let handlers: [Handler; 2] = match self {
            FloatKind::Add => [double::add, single::add],
            FloatKind::Subtract => [double::subtract, single::subtract],
            FloatKind::Multiply => [double::multiply, single::multiply],
            FloatKind::Divide => [double::divide, single::divide],
            FloatKind::SquareRoot => [double::square_root, single::square_root],
            FloatKind::MultiplyAdd => [double::multiply_add, single::multiply_add],
            FloatKind::Compare => [double::compare, single::compare],
            FloatKind::Flip => [double::flip, single::flip],
            FloatKind::CopySign => [double::copy_sign, single::copy_sign],
            FloatKind::FromInteger => [double::from_integer, single::from_integer],
            FloatKind::ToInteger => [double::to_integer, single::to_integer],
            FloatKind::Convert => [widen, narrow],
        };
        handlers[usize::from(is_single)]
    }
}

#[inline(always)]
fn is_boxed(bits: u64, upper_bits: u64) -> bool {
    bits & upper_bits == upper_bits
}

fn rounds_to_nearest(hart: &Hart, operation: &Operation) -> bool {
    hart.float.dynamic_rounding & operation.count == 0
}

/// Whether rounding on the host goes the same way, and need not be noticed.
fn may_round(hart: &Hart, operation: &Operation) -> bool {
    hart.float.flags & INEXACT != 0 && rounds_to_nearest(hart, operation)
}

macro_rules! precision {
    ($module:ident, $float:ty, $bits:ty, $box:expr) => {
        mod $module {
            use super::*;

            const BOX: u64 = $box;
            const SIGN: u64 = 1 << (<$bits>::BITS - 1);

            /// A value that is not properly boxed is a NaN.
            #[inline(always)]
            pub(super) fn read(bits: u64) -> $float {
                if is_boxed(bits, BOX) { <$float>::from_bits(bits as $bits) } else { <$float>::NAN }
            }

            #[inline(always)]
            pub(super) fn write(value: $float) -> u64 {
                u64::from(value.to_bits()) | BOX
            }

            /// `is_exact_zero` says that a result of zero would not be an underflow.
            #[inline(always)]
            pub(super) fn rounded(
                hart: &Hart,
                operation: &Operation,
                value: $float,
                is_exact_zero: bool,
            ) -> Option<u64> {
                let is_ordinary = value.is_finite() && value.abs() > <$float>::MIN_POSITIVE;
                (may_round(hart, operation) && (is_ordinary || value == 0.0 && is_exact_zero)).then_some(write(value))
            }

            #[inline(always)]
            fn arithmetic(
                (hart, rest, all): (&mut Hart, &[Operation], &Operations),
                compute: impl FnOnce($float, $float) -> ($float, bool),
            ) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let (value, is_exact_zero) = compute(read(operation.left(hart)), read(operation.right(hart)));
                    rounded(hart, operation, value, is_exact_zero)
                })
            }

            pub fn add(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                arithmetic((hart, rest, all), |left, right| (left + right, true))
            }

            pub fn subtract(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                arithmetic((hart, rest, all), |left, right| (left - right, true))
            }

            pub fn multiply(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                arithmetic((hart, rest, all), |left, right| (left * right, left == 0.0 || right == 0.0))
            }

            pub fn divide(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                arithmetic((hart, rest, all), |left, right| (left / right, left == 0.0))
            }

            pub fn square_root(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                arithmetic((hart, rest, all), |value, _| (value.sqrt(), true))
            }

            /// The register that `number` names holds the addend.
            pub fn multiply_add(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let (left, right) = (read(operation.left(hart)), read(operation.right(hart)));
                    let addend = read(hart.registers[usize::from(operation.number as u8)]);
                    // A sum that cancels an addend of this size leaves nothing too small to be seen.
                    let is_large = addend.abs() > <$float>::MIN_POSITIVE / (<$float>::EPSILON * <$float>::EPSILON);
                    rounded(hart, operation, left.mul_add(right, addend), left == 0.0 || right == 0.0 || is_large)
                })
            }

            /// `number` has a bit for each order in which the comparison holds: less, equal and greater.
            pub fn compare(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let order = read(operation.left(hart)).partial_cmp(&read(operation.right(hart)))?;
                    Some(operation.number >> (order as i32 + 1) & 1)
                })
            }

            /// Copies a value that is properly boxed, and flips the bits of `number`.
            pub fn flip(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let bits = operation.left(hart);
                    is_boxed(bits, BOX).then_some(bits ^ operation.number)
                })
            }

            pub fn copy_sign(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let (left, right) = (operation.left(hart), operation.right(hart));
                    is_boxed(left & right, BOX).then_some(left & !SIGN | right & SIGN)
                })
            }

            /// Converts a signed integer, unless it has any of the bits of `number`.
            pub fn from_integer(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let integer = operation.left(hart) as i64;
                    let is_exact = integer.unsigned_abs() >> <$float>::MANTISSA_DIGITS == 0;
                    let is_sure = is_exact && rounds_to_nearest(hart, operation) || may_round(hart, operation);
                    (is_sure && integer as u64 & operation.number == 0).then_some(write(integer as $float))
                })
            }

            /// Truncates a number that lies above the right operand, and below `number`, which is a double.
            pub fn to_integer(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
                assign(hart, rest, all, |hart, operation| {
                    let value = f64::from(read(operation.left(hart)));
                    let (limit, integer) = (f64::from_bits(operation.number), value as i64);
                    if !(value < limit && value > f64::from_bits(operation.right(hart))) {
                        return None;
                    }
                    hart.float.flags |= if integer as f64 == value { 0 } else { INEXACT };
                    Some(integer as u64)
                })
            }
        }
    };
}

precision!(single, f32, u32, SINGLE_BOX);
precision!(double, f64, u64, 0);

fn widen(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |hart, operation| {
        let value = single::read(operation.left(hart));
        (!value.is_nan() && rounds_to_nearest(hart, operation)).then_some(double::write(value.into()))
    })
}

fn narrow(hart: &mut Hart, rest: &[Operation], all: &Operations) -> Exit {
    assign(hart, rest, all, |hart, operation| {
        let value = double::read(operation.left(hart));
        single::rounded(hart, operation, value as f32, value == 0.0)
    })
}
