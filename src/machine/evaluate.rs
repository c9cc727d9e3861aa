//! The meaning of RTL's operations on constants. Constant folding is this function, and rewrites are tested
//! against it.
//!
//! A value is its bits, zero-extended to 128. Floating-point arithmetic rounds to nearest, and any NaN that it
//! produces is the canonical one, as on RISC-V.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use crate::{Code, Mode};

/// The result of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Outcome {
    pub bits: u128,
    /// The result depends on the rounding mode.
    pub inexact: bool,
    /// The operation raises the invalid, overflow or divide-by-zero flag.
    pub exceptional: bool,
}

impl Outcome {
    fn exact(bits: u128) -> Outcome {
        Outcome { bits, inexact: false, exceptional: false }
    }

    fn with_status(bits: u128, status: Status) -> Outcome {
        let exceptional = status.intersects(Status::INVALID_OP | Status::OVERFLOW | Status::DIV_BY_ZERO);
        Outcome { bits, inexact: status.contains(Status::INEXACT), exceptional }
    }

    fn of_float<F: Float>(result: StatusAnd<F>) -> Outcome {
        let value = if result.value.is_nan() { F::NAN } else { result.value };
        Outcome::with_status(value.to_bits(), result.status)
    }
}

/// Runs `$body` with `$float` standing for the type of a floating mode.
macro_rules! with_float {
    ($mode:expr, $float:ident => $body:expr) => {
        with_float!(@ $mode, $float, $body, HF Half, SF Single, DF Double, TF Quad)
    };
    (@ $mode:expr, $float:ident, $body:expr, $($name:ident $type:ty),*) => {
        match $mode {
            $(Mode::$name => {
                type $float = $type;
                $body
            })*
            _ => None,
        }
    };
}

/// The signed value of an integer's bits.
#[inline]
pub fn signed(mode: Mode, bits: u128) -> i128 {
    let unused = 128 - mode.bits();
    (bits as i128) << unused >> unused
}

/// Applies `code` to `operands`, giving a value of `mode`. The first operand has `operand_mode`.
/// Returns `None` for what is not an operation on values of these modes, and for `sqrt`.
pub fn evaluate(code: Code, mode: Mode, operand_mode: Mode, operands: &[u128]) -> Option<Outcome> {
    match (code, operands) {
        (Code::IfThenElse, &[condition, then, otherwise]) => {
            Some(Outcome::exact(if condition != 0 { then } else { otherwise }))
        }
        (Code::Bitcast, &[bits]) => Some(Outcome::exact(bits & mode.mask())),
        (Code::Lo, &[bits]) => Some(Outcome::exact(bits & mode.mask())),
        (Code::Hi, &[bits]) => Some(Outcome::exact(bits >> mode.bits())),
        (Code::Concat, &[low, high]) => Some(Outcome::exact(low | high << operand_mode.bits())),
        (Code::Float, &[bits]) => {
            with_float!(mode, F => Some(Outcome::of_float(F::from_i128(signed(operand_mode, bits)))))
        }
        (Code::UnsignedFloat, &[bits]) => with_float!(mode, F => Some(Outcome::of_float(F::from_u128(bits)))),
        (Code::FloatExtend | Code::FloatTruncate, &[bits]) => with_float!(operand_mode, From => {
            with_float!(mode, To => Some(Outcome::of_float::<To>(From::from_bits(bits).convert(&mut false))))
        }),
        _ if operand_mode.is_float() => with_float!(operand_mode, F => float_operation::<F>(code, mode, operands)),
        _ if operand_mode.is_integer() => {
            integer_operation(code, operand_mode, operands).map(|bits| Outcome::exact(bits & mode.mask()))
        }
        _ => None,
    }
}

/// The commonest operations on two integers of at most 64 bits, for those who evaluate millions. The result's bits above
/// the mode mean nothing. `None` says only that [`evaluate`] must be asked.
#[inline(always)]
pub fn on_words(code: Code, mode: Mode, left: u64, right: u64) -> Option<u64> {
    let width = mode.bits();
    if mode > Mode::DI {
        return None;
    }
    let signed = |bits: u64| (bits as i64).wrapping_shl(64 - width).wrapping_shr(64 - width);
    let count = right as u32 & width.wrapping_sub(1);
    Some(match code {
        Code::Plus => left.wrapping_add(right),
        Code::Minus => left.wrapping_sub(right),
        Code::Mult => left.wrapping_mul(right),
        Code::And => left & right,
        Code::Ior => left | right,
        Code::Xor => left ^ right,
        Code::Not => !left,
        Code::Neg => left.wrapping_neg(),
        Code::Ashift => left.wrapping_shl(count),
        Code::Lshiftrt => left.wrapping_shr(count),
        Code::Ashiftrt => signed(left).wrapping_shr(count) as u64,
        Code::Smin => signed(left).min(signed(right)) as u64,
        Code::Smax => signed(left).max(signed(right)) as u64,
        Code::SignExtend => signed(left) as u64,
        Code::ZeroExtend | Code::Truncate => left,
        Code::Eq => (left == right).into(),
        Code::Ne => (left != right).into(),
        Code::Ltu => (left < right).into(),
        Code::Lt => (signed(left) < signed(right)).into(),
        Code::Gtu => (left > right).into(),
        Code::Gt => (signed(left) > signed(right)).into(),
        Code::Umin => left.min(right),
        Code::Umax => left.max(right),
        Code::Abs => signed(left).unsigned_abs(),
        _ => return None,
    })
}

fn integer_operation(code: Code, mode: Mode, operands: &[u128]) -> Option<u128> {
    match *operands {
        [value] => integer_unary(code, mode, value),
        [left, right] => integer_binary(code, mode, left, right),
        [value, width @ 1..=128, position @ 0..=127] => {
            let unused = 128 - width;
            let field = value >> position << unused;
            match code {
                Code::ZeroExtract => Some(field >> unused),
                Code::SignExtract => Some((field as i128 >> unused) as u128),
                _ => None,
            }
        }
        _ => None,
    }
}

fn integer_unary(code: Code, mode: Mode, value: u128) -> Option<u128> {
    let unused = 128 - mode.bits();
    Some(match code {
        Code::Neg => value.wrapping_neg(),
        Code::Not => !value,
        Code::Abs => signed(mode, value).unsigned_abs(),
        Code::Clz => (value.leading_zeros() - unused).into(),
        Code::Ctz => value.trailing_zeros().min(mode.bits()).into(),
        Code::Popcount => value.count_ones().into(),
        Code::Bswap => value.swap_bytes() >> unused,
        Code::SignExtend => signed(mode, value) as u128,
        Code::ZeroExtend | Code::Truncate => value,
        _ => return None,
    })
}

fn integer_binary(code: Code, mode: Mode, left: u128, right: u128) -> Option<u128> {
    let width = mode.bits();
    let (signed_left, signed_right) = (signed(mode, left), signed(mode, right));
    let count = right as u32 & (width - 1);
    let back = (width - count) & (width - 1);
    Some(match code {
        Code::Plus => left.wrapping_add(right),
        Code::Minus => left.wrapping_sub(right),
        Code::Mult => left.wrapping_mul(right),
        Code::And => left & right,
        Code::Ior => left | right,
        Code::Xor => left ^ right,
        Code::Smin => signed_left.min(signed_right) as u128,
        Code::Smax => signed_left.max(signed_right) as u128,
        Code::Umin => left.min(right),
        Code::Umax => left.max(right),
        Code::SmulHighpart if width <= 64 => ((signed_left * signed_right) >> width) as u128,
        Code::UmulHighpart if width <= 64 => (left * right) >> width,
        Code::Div | Code::Udiv if right == 0 => u128::MAX,
        Code::Mod | Code::Umod if right == 0 => left,
        Code::Div => signed_left.wrapping_div(signed_right) as u128,
        Code::Mod => signed_left.wrapping_rem(signed_right) as u128,
        Code::Udiv => left / right,
        Code::Umod => left % right,
        Code::Ashift => left << count,
        Code::Ashiftrt => (signed_left >> count) as u128,
        Code::Lshiftrt => left >> count,
        Code::Rotate => left << count | left >> back,
        Code::Rotatert => left >> count | left << back,
        Code::Ltu => (left < right).into(),
        Code::Leu => (left <= right).into(),
        Code::Gtu => (left > right).into(),
        Code::Geu => (left >= right).into(),
        _ => holds(code, Some(signed_left.cmp(&signed_right)))?.into(),
    })
}

/// Whether a signed or floating comparison holds for operands in `order`, which is `None` if one is a NaN.
fn holds(code: Code, order: Option<Ordering>) -> Option<bool> {
    let [less, equal, greater, unordered] = match code {
        Code::Eq => [0, 1, 0, 0],
        Code::Ne => [1, 0, 1, 1],
        Code::Lt => [1, 0, 0, 0],
        Code::Le => [1, 1, 0, 0],
        Code::Gt => [0, 0, 1, 0],
        Code::Ge => [0, 1, 1, 0],
        Code::Ordered => [1, 1, 1, 0],
        Code::Unordered => [0, 0, 0, 1],
        Code::Uneq => [0, 1, 0, 1],
        Code::Ltgt => [1, 0, 1, 0],
        Code::Unlt => [1, 0, 0, 1],
        Code::Unle => [1, 1, 0, 1],
        Code::Ungt => [0, 0, 1, 1],
        Code::Unge => [0, 1, 1, 1],
        _ => return None,
    };
    let answer = match order {
        Some(Ordering::Less) => less,
        Some(Ordering::Equal) => equal,
        Some(Ordering::Greater) => greater,
        None => unordered,
    };
    Some(answer == 1)
}

fn float_operation<F: Float>(code: Code, mode: Mode, operands: &[u128]) -> Option<Outcome> {
    let sign = 1 << (F::BITS - 1);
    let float = F::from_bits;
    Some(match (code, operands) {
        (Code::Neg, &[bits]) => Outcome::exact(bits ^ sign),
        (Code::Abs, &[bits]) => Outcome::exact(bits & !sign),
        (Code::Fix | Code::UnsignedFix, &[bits]) => fix(code, mode, float(bits)),
        (Code::Copysign, &[magnitude, source]) => Outcome::exact(magnitude & !sign | source & sign),
        (Code::Plus, &[left, right]) => Outcome::of_float(float(left) + float(right)),
        (Code::Minus, &[left, right]) => Outcome::of_float(float(left) - float(right)),
        (Code::Mult, &[left, right]) => Outcome::of_float(float(left) * float(right)),
        (Code::Div, &[left, right]) => Outcome::of_float(float(left) / float(right)),
        (Code::Smin | Code::Smax, &[left, right]) => {
            Outcome::of_float(Status::OK.and(extremum(code == Code::Smin, float(left), float(right))))
        }
        (Code::Fma, &[left, right, addend]) => Outcome::of_float(float(left).mul_add(float(right), float(addend))),
        (_, &[left, right]) => Outcome::exact(holds(code, float(left).partial_cmp(&float(right)))?.into()),
        _ => return None,
    })
}

/// A number is preferred to a NaN, and negative zero is the lesser zero.
fn extremum<F: Float>(least: bool, left: F, right: F) -> F {
    if left.is_nan() || right.is_nan() {
        return if left.is_nan() { right } else { left };
    }
    let left_is_less = if left == right { left.is_negative() } else { left < right };
    if left_is_less == least { left } else { right }
}

fn fix<F: Float>(code: Code, mode: Mode, value: F) -> Outcome {
    // A NaN converts to the greatest integer.
    let value = if value.is_nan() { F::INFINITY } else { value };
    let width = mode.bits() as usize;
    let result = if code == Code::Fix {
        value.to_i128_r(width, Round::TowardZero, &mut false).map(|integer| integer as u128)
    } else {
        value.to_u128_r(width, Round::TowardZero, &mut false)
    };
    Outcome::with_status(result.value & mode.mask(), result.status - Status::INEXACT)
}
