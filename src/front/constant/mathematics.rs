//! The functions of `<math.h>` on constants, correctly rounded, so that a result does not depend on the host's library.
//!
//! Every real type fits binary128, which carries arguments and results. Whatever could set `errno`, or has no finite
//! value, is left for run time.

use astro_float_num::{BigFloat, Consts, RoundingMode, Sign};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status};

/// In bits. Results are rounded to `KEPT`, which makes those that are exact come out so.
const PRECISION: usize = 384;
const KEPT: usize = 256;
const UNROUNDED: RoundingMode = RoundingMode::None;
/// Arguments from 2⁻⁶⁴ to 2⁶⁴ lose too few bits to cancellation to matter, and are quick to reduce.
const GREATEST_EXPONENT: i32 = 64;
/// Beyond 2¹⁴, an exponential overflows every type.
const GREATEST_EXPONENT_OF_POWER: i32 = 14;

/// The function `stem` of binary128 arguments, where no rounding mode can change its result.
pub fn exact(stem: &str, arguments: &[u128]) -> Option<u128> {
    let (x, y) = finite(arguments)?;
    let whole = |direction| x.round_to_integral(direction).value;
    let result = match stem {
        "floor" => whole(Round::TowardNegative),
        "ceil" => whole(Round::TowardPositive),
        "trunc" => whole(Round::TowardZero),
        "round" | "lround" | "llround" => whole(Round::NearestTiesToAway),
        "roundeven" => whole(Round::NearestTiesToEven),
        "fmin" | "fmax" if x.is_zero() && y.is_zero() => return None,
        "fmin" => x.min(y),
        "fmax" => x.max(y),
        "fdim" if x <= y => Quad::ZERO,
        "fdim" => Some(x - y).filter(|difference| difference.status == Status::OK)?.value,
        "erf" if x.is_zero() => x,
        "erfc" if x.is_zero() => Quad::from_i128(1).value,
        "atan2" if x.is_zero() && !y.is_negative() => x,
        "fmod" if !y.is_zero() => x.c_fmod(y).value,
        "remainder" if !y.is_zero() => x.ieee_rem(y).value,
        "logb" | "ilogb" if !x.is_zero() => Quad::from_i128(x.ilogb().into()).value,
        "ldexp" | "scalbn" | "scalbln" => {
            Some(x.scalbn(y.to_i128(16).value as i32)).filter(|scaled| scaled.is_normal() || x.is_zero())?
        }
        _ => return None,
    };
    Some(result.to_bits())
}

/// The function `stem` of binary128 arguments, rounded to nearest.
pub fn rounded(stem: &str, arguments: &[u128]) -> Option<u128> {
    let (x, y) = finite(arguments)?;
    let is_power_small = || y.is_zero() || y.ilogb() < GREATEST_EXPONENT_OF_POWER;
    let is_moderate = |value: Quad| value.is_pos_zero() || !value.is_zero() && value.ilogb().abs() <= GREATEST_EXPONENT;
    let is_in_range = match stem {
        "exp" | "exp2" | "exp10" | "expm1" | "sinh" | "cosh" | "tanh" | "pow" => is_power_small(),
        _ => true,
    };
    (is_in_range && is_moderate(x) && is_moderate(y)).then_some(())?;
    let mut result = approximate(stem, &widen(x), &widen(y))?;
    result.set_precision(KEPT, RoundingMode::ToEven).ok()?;
    narrow(&result)
}

/// The first and the last argument.
fn finite(arguments: &[u128]) -> Option<(Quad, Quad)> {
    let [x, y] = [arguments.first()?, arguments.last()?].map(|&bits| Quad::from_bits(bits));
    (x.is_finite() && y.is_finite()).then_some((x, y))
}

fn approximate(stem: &str, x: &BigFloat, y: &BigFloat) -> Option<BigFloat> {
    let constants = &mut Consts::new().ok()?;
    let number = |value| BigFloat::from_u8(value, PRECISION);
    let square = |value: &BigFloat| value.mul(value, PRECISION, UNROUNDED);
    let function = match stem {
        "sin" => BigFloat::sin,
        "cos" => BigFloat::cos,
        "tan" => BigFloat::tan,
        "asin" => BigFloat::asin,
        "acos" => BigFloat::acos,
        "atan" => BigFloat::atan,
        "sinh" => BigFloat::sinh,
        "cosh" => BigFloat::cosh,
        "tanh" => BigFloat::tanh,
        "asinh" => BigFloat::asinh,
        "acosh" => BigFloat::acosh,
        "atanh" => BigFloat::atanh,
        "exp" => BigFloat::exp,
        "log" => BigFloat::ln,
        "log2" => BigFloat::log2,
        "log10" => BigFloat::log10,
        "sqrt" => return Some(x.sqrt(PRECISION, UNROUNDED)),
        "cbrt" => return Some(x.cbrt(PRECISION, UNROUNDED)),
        "hypot" => return Some(square(x).add(&square(y), PRECISION, UNROUNDED).sqrt(PRECISION, UNROUNDED)),
        "exp2" => return approximate("pow", &number(2), x),
        "exp10" => return approximate("pow", &number(10), x),
        "expm1" => return Some(x.exp(PRECISION, UNROUNDED, constants).sub(&number(1), PRECISION, UNROUNDED)),
        "log1p" => return Some(x.add(&number(1), PRECISION, UNROUNDED).ln(PRECISION, UNROUNDED, constants)),
        "pow" if x.is_zero() => return None,
        "pow" if x.is_positive() => {
            let logarithm = x.ln(PRECISION, UNROUNDED, constants);
            return Some(logarithm.mul(y, PRECISION, UNROUNDED).exp(PRECISION, UNROUNDED, constants));
        }
        "pow" if y.is_int() => {
            let magnitude = approximate("pow", &x.abs(), y)?;
            return Some(if y.rem(&number(2)).is_zero() { magnitude } else { magnitude.neg() });
        }
        "atan2" if !x.is_zero() && !y.is_zero() => {
            let angle = x.div(y, PRECISION, UNROUNDED).atan(PRECISION, UNROUNDED, constants);
            let mut half_turn = if y.is_negative() { constants.pi(PRECISION, UNROUNDED) } else { number(0) };
            half_turn.set_sign(x.sign()?);
            return Some(angle.add(&half_turn, PRECISION, UNROUNDED));
        }
        _ => return None,
    };
    Some(function(x, PRECISION, UNROUNDED, constants))
}

fn widen(value: Quad) -> BigFloat {
    if value.is_zero() {
        return BigFloat::new(PRECISION);
    }
    let exponent = value.ilogb();
    let significand = value.abs().scalbn(Quad::PRECISION as i32 - 1 - exponent).to_u128(128).value;
    let mut wide = BigFloat::from_u128(significand, PRECISION);
    wide.set_exponent(exponent + 1);
    wide.set_sign(if value.is_negative() { Sign::Neg } else { Sign::Pos });
    wide
}

fn narrow(value: &BigFloat) -> Option<u128> {
    let (words, _, sign, exponent, _) = value.as_raw_parts()?;
    if value.is_zero() {
        return Some(0);
    }
    let digits: String = words.iter().rev().map(|word| format!("{word:00$x}", 2 * size_of_val(word))).collect();
    let text = format!("{}0x0.{digits}p{exponent}", if sign == Sign::Neg { "-" } else { "" });
    let result = Quad::from_str_r(&text, Round::NearestTiesToEven).ok()?.value;
    result.is_normal().then(|| result.to_bits())
}
