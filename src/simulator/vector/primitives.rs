//! The operations that lanes name with `unspec`, beside those that any semantics can.

use rcc_machine::evaluate::signed;
use rcc_machine::{Code, Mode};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::lanes::Value;
use crate::float::{DIVIDE_BY_ZERO, FloatState, INEXACT, INVALID, widen};
use crate::{Hart, Trap};

/// An estimate has this many bits after its leading one, and looks at as many of its operand.
const ESTIMATE_BITS: i32 = 7;

impl Hart<'_> {
    pub(super) fn lane_primitive(&mut self, name: &str, mode: Mode, operands: &[Value]) -> Result<u128, Trap> {
        let [(first, from), (second, _)] = [0, 1].map(|index| operands.get(index).copied().unwrap_or((0, mode)));
        let (number, largest) = (signed(from, first), (mode.mask() >> 1) as i128);
        let mut saturate = |least: i128, most: i128| {
            self.vector.is_saturated |= !(least..=most).contains(&number);
            number.clamp(least, most) as u128
        };
        let takes_float = from.is_float() && mode.is_float();
        Ok(match name {
            "saturate_signed" => saturate(!largest, largest),
            "saturate_unsigned" => saturate(0, largest.saturating_mul(2).saturating_add(1)),
            "set_length" => self.vector.configure(first as u64, second as u64).into(),
            "shift_rounding" => shift_rounding(number, second as u32 % i128::BITS, self.vector.rounding) as u128,
            "narrow_to_odd" if takes_float => {
                let mut own = FloatState { rounding: Round::TowardZero, ..FloatState::default() };
                let truncated = own.operation(Code::FloatTruncate, mode, from, &[first]).unwrap_or_default();
                self.float.flags |= own.flags;
                u128::from(truncated) | u128::from(own.flags & INEXACT != 0)
            }
            "estimate_reciprocal" if takes_float => estimate(&mut self.float, mode, first, false).into(),
            "estimate_reciprocal_root" if takes_float => estimate(&mut self.float, mode, first, true).into(),
            _ => {
                let operands: Vec<u64> = operands.iter().map(|operand| operand.0 as u64).collect();
                self.apply_primitive_in(name, mode, from, &operands)?.into()
            }
        })
    }
}

/// The roundings are to nearest with ties up, to nearest with ties to even, down, and to odd.
fn shift_rounding(number: i128, count: u32, rounding: u8) -> i128 {
    let (kept, dropped, half) = (number >> count, number & !(-1 << count), (1_u128 << count >> 1) as i128);
    let is_odd = kept & 1 != 0;
    let goes_up = [dropped >= half, dropped > half || dropped == half && is_odd, false, !is_odd][usize::from(rounding)];
    kept + i128::from(goes_up && dropped != 0)
}

/// The specification's tables hold the reciprocal, or its root, of the middle of each interval, rounded to nearest.
fn estimate(float: &mut FloatState, mode: Mode, bits: u128, takes_root: bool) -> u64 {
    let value = float.note(widen(mode, bits));
    let result = if value.is_nan() {
        value
    } else if value.is_zero() {
        float.flags |= DIVIDE_BY_ZERO;
        Quad::INFINITY
    } else if takes_root && value.is_negative() {
        float.flags |= INVALID;
        Quad::NAN
    } else if value.is_infinite() {
        Quad::ZERO
    } else {
        // For a root, one bit of the index is the lowest of the exponent.
        let (exponent, index_bits) = (value.ilogb(), ESTIMATE_BITS - i32::from(takes_root));
        let leading = value.abs().scalbn(index_bits - exponent).to_u128(u32::BITS as usize).value;
        let middle = (leading as f64 + 0.5) / f64::from(1 << index_bits);
        let (reciprocal, power) = if takes_root {
            (1.0 / (middle * f64::from(1 + (exponent & 1))).sqrt(), exponent >> 1)
        } else {
            (1.0 / middle, exponent)
        };
        let significand = (reciprocal * f64::from(2 << ESTIMATE_BITS)).round() as u128;
        Quad::from_u128(significand).value.scalbn(-power - ESTIMATE_BITS - 1)
    };
    float.narrow(mode, result.copy_sign(value))
}
