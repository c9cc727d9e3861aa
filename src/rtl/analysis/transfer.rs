//! What is known of an operation's result, from what is known of its operands.

use rcc_machine::{Code, Mode};

use super::{Known, is_tracked};
use crate::{Function, Op, Value};

impl Known {
    /// The result of an operation that is no comparison. Both modes are SI or DI.
    pub fn of_operation(code: Code, mode: Mode, operands: &[Known], no_signed_wrap: bool) -> Known {
        match *operands {
            [operand] => unary(code, mode, operand, no_signed_wrap),
            [left, right] => binary(code, mode, left, right, no_signed_wrap),
            [condition, _, otherwise] if condition.as_constant() == Some(0) => otherwise,
            [condition, then, _] if !condition.contains(0) => then,
            [_, then, otherwise] => then.join(otherwise),
            _ => Known::any(mode),
        }
    }

    /// What a look at a value's definition shows, and at those of its operands down to `depth`. It relies on no promise.
    pub fn nearby(function: &Function, value: Value, depth: u32) -> Known {
        let mode = function.mode(value);
        let (Some(data), 1..) = (function.definition(value), depth) else {
            return function.integer(value).map_or(Known::any(mode), Known::constant);
        };
        match data.op {
            Op::Load => Known::extended(mode, data.access.mode.bits(), data.access.signed),
            Op::Pure(code) if code.is_comparison() => Known::range(mode, 0, 1),
            Op::Pure(code) if data.arguments().iter().all(|&argument| is_tracked(function.mode(argument))) => {
                let operands = data.arguments().iter().map(|&argument| Known::nearby(function, argument, depth - 1));
                Known::of_operation(code, mode, &operands.collect::<smallvec::SmallVec<[Known; 3]>>(), false)
            }
            _ => Known::any(mode),
        }
    }

    /// Whether a `plus`, `minus`, `mult` or `ashift` of such operands never overflows as signed.
    #[inline]
    pub fn cannot_overflow(code: Code, mode: Mode, left: Known, right: Known) -> bool {
        let any = Known::any(mode);
        exact_bounds(code, mode, left, right).is_some_and(|(low, high)| low >= any.min.into() && high <= any.max.into())
    }

    fn complement(self) -> Known {
        Known { zeros: self.ones, ones: self.zeros, min: !self.max, max: !self.min }
    }
}

fn unary(code: Code, mode: Mode, operand: Known, no_signed_wrap: bool) -> Known {
    let width = i64::from(mode.bits());
    match code {
        Code::Not => operand.complement(),
        Code::Neg => binary(Code::Minus, mode, Known::constant(0), operand, no_signed_wrap),
        Code::Abs if operand.min > Known::any(mode).min => {
            Known::range(mode, operand.min.max(-operand.max).max(0), operand.max.max(-operand.min))
        }
        Code::Clz | Code::Ctz => Known::range(mode, 0, width - i64::from(!operand.contains(0))),
        Code::Popcount => Known::range(mode, 0, mode.unsigned(operand.possible()).count_ones().into()),
        Code::Bswap => {
            let swap = |bits: i64| bits.swap_bytes() >> (64 - width);
            Known::bits(mode, swap(operand.zeros), swap(operand.ones))
        }
        Code::SignExtend => operand,
        Code::ZeroExtend => {
            let (low, high) = operand.unsigned_bounds(Mode::SI);
            let low_half = |bits: i64| Mode::SI.unsigned(bits) as i64;
            Known::unsigned_range(mode, low, high).with_bits(mode, low_half(operand.zeros), low_half(operand.ones))
        }
        Code::Truncate | Code::Lo => {
            wrapped(mode, operand.min.into(), operand.max.into(), false).with_bits(mode, operand.zeros, operand.ones)
        }
        _ => Known::any(mode),
    }
}

fn binary(code: Code, mode: Mode, left: Known, right: Known, no_signed_wrap: bool) -> Known {
    let arithmetic = || match exact_bounds(code, mode, left, right) {
        Some((low, high)) => wrapped(mode, low, high, no_signed_wrap),
        None => Known::any(mode),
    };
    let low_zeros = |count: u32| !(-1i64).checked_shl(count).unwrap_or(0);
    match code {
        Code::Plus => sum(mode, arithmetic(), left, right, 0),
        Code::Minus => sum(mode, arithmetic(), left, right.complement(), 1),
        Code::Mult => arithmetic().with_bits(mode, low_zeros(left.trailing_zeros() + right.trailing_zeros()), 0),
        Code::Ashift => match shift_counts(mode, right) {
            (count, most) if count == most => {
                arithmetic().with_bits(mode, left.zeros << count | low_zeros(count), left.ones << count)
            }
            (least, _) => arithmetic().with_bits(mode, low_zeros(left.trailing_zeros() + least), 0),
        },
        Code::Ashiftrt | Code::Lshiftrt => right_shift(code, mode, left, right),
        Code::And => conjunction(mode, left, right),
        Code::Ior => conjunction(mode, left.complement(), right.complement()).complement(),
        Code::Xor => {
            let (zeros, ones) =
                (left.zeros & right.zeros | left.ones & right.ones, left.zeros & right.ones | left.ones & right.zeros);
            shared_sign_bits(mode, left, right).with_bits(mode, zeros, ones)
        }
        Code::Smin => Known::range(mode, left.min.min(right.min), left.max.min(right.max)),
        Code::Smax => Known::range(mode, left.min.max(right.min), left.max.max(right.max)),
        Code::Div if right.min > 0 => {
            let min = (left.min / right.min).min(left.min / right.max);
            Known::range(mode, min, (left.max / right.min).max(left.max / right.max))
        }
        Code::Mod => {
            let limit = if right.min > 0 { right.max - 1 } else { i64::MAX };
            let min = if right.min > 0 { left.min.max(-limit) } else { left.min };
            Known::range(mode, min.min(0), left.max.min(limit).max(0))
        }
        _ => unsigned_binary(code, mode, left, right),
    }
}

fn unsigned_binary(code: Code, mode: Mode, left: Known, right: Known) -> Known {
    let (left_low, left_high) = left.unsigned_bounds(mode);
    let (right_low, right_high) = right.unsigned_bounds(mode);
    let (low, high) = match code {
        Code::Umin => (left_low.min(right_low), left_high.min(right_high)),
        Code::Umax => (left_low.max(right_low), left_high.max(right_high)),
        Code::Udiv if right_low > 0 => (left_low / right_high, left_high / right_low),
        Code::Umod if right_low > 0 => (0, left_high.min(right_high - 1)),
        Code::Umod => (0, left_high),
        Code::UmulHighpart => (0, ((u128::from(left_high) * u128::from(right_high)) >> mode.bits()) as u64),
        _ => return Known::any(mode),
    };
    Known::unsigned_range(mode, low, high)
}

/// The least and the greatest result, were there no limit on its size.
#[inline]
fn exact_bounds(code: Code, mode: Mode, left: Known, right: Known) -> Option<(i128, i128)> {
    let (low, high) = (i128::from(left.min), i128::from(left.max));
    let product = |least: i128, most: i128| {
        let corners = [low * least, low * most, high * least, high * most];
        corners.into_iter().min().zip(corners.into_iter().max())
    };
    match code {
        Code::Plus => Some((low + i128::from(right.min), high + i128::from(right.max))),
        Code::Minus => Some((low - i128::from(right.max), high - i128::from(right.min))),
        Code::Mult => product(right.min.into(), right.max.into()),
        Code::Ashift => {
            let (least, most) = shift_counts(mode, right);
            product(1 << least, 1 << most)
        }
        _ => None,
    }
}

/// The range of the numbers `low..=high` once they have been fitted to `mode`.
#[inline]
fn wrapped(mode: Mode, low: i128, high: i128, no_signed_wrap: bool) -> Known {
    let any = Known::any(mode);
    let (min, max) = (i128::from(any.min), i128::from(any.max));
    if no_signed_wrap && low <= max && high >= min {
        Known::range(mode, low.max(min) as i64, high.min(max) as i64)
    } else if high.abs_diff(low) <= mode.mask() {
        Known::range(mode, mode.wrap(low as i64), mode.wrap(high as i64))
    } else {
        any
    }
}

/// A bit of a sum is known if it is in both operands, and the least and the greatest sum carry the same into it.
fn sum(mode: Mode, range: Known, left: Known, right: Known, carry: i64) -> Known {
    let greatest = left.possible().wrapping_add(right.possible()).wrapping_add(carry);
    let least = left.ones.wrapping_add(right.ones).wrapping_add(carry);
    let carries_agree = !(greatest ^ left.zeros ^ right.zeros) | least ^ left.ones ^ right.ones;
    let known = (left.zeros | left.ones) & (right.zeros | right.ones) & carries_agree;
    range.with_bits(mode, !greatest & known, least & known)
}

fn conjunction(mode: Mode, left: Known, right: Known) -> Known {
    let greatest = [left, right].into_iter().filter(|side| side.is_nonnegative()).map(|side| side.max).min();
    let range = greatest.map_or_else(|| shared_sign_bits(mode, left, right), |max| Known::range(mode, 0, max));
    range.with_bits(mode, left.zeros | right.zeros, left.ones & right.ones)
}

fn shared_sign_bits(mode: Mode, left: Known, right: Known) -> Known {
    Known::extended(mode, mode.bits() + 1 - left.join(right).sign_bits(mode), true)
}

fn shift_counts(mode: Mode, count: Known) -> (u32, u32) {
    let mask = i64::from(mode.bits() - 1);
    let (least, most) =
        if count.min >= 0 && count.max <= mask { (count.min, count.max) } else { (count.ones, count.possible()) };
    ((least & mask) as u32, (most & mask) as u32)
}

fn right_shift(code: Code, mode: Mode, value: Known, count: Known) -> Known {
    let (least, most) = shift_counts(mode, count);
    let (range, possible, ones) = if code == Code::Ashiftrt {
        let (min, max) = ((value.min >> least).min(value.min >> most), (value.max >> least).max(value.max >> most));
        (Known::range(mode, min, max), value.possible() >> least, value.ones >> least)
    } else {
        let (low, high) = value.unsigned_bounds(mode);
        let shift = |bits: i64| (mode.unsigned(bits) >> least) as i64;
        (Known::unsigned_range(mode, low >> most, high >> least), shift(value.possible()), shift(value.ones))
    };
    if least == most { range.with_bits(mode, !possible, ones) } else { range }
}
