//! Floating-point arithmetic with rounding modes and exception flags.
//!
//! Every operation is done in quadruple precision, rounded to odd, and then rounded once more to its own format. That
//! gives the correctly rounded result, and shows what it would be with an unbounded exponent, by which RISC-V defines
//! overflow and underflow. The host's arithmetic is used instead when it is sure to raise no flag that is not yet up.

use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{Code, Mode};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use crate::Trap;

pub const INEXACT: u8 = 1;
const UNDERFLOW: u8 = 2;
const OVERFLOW: u8 = 4;
pub const DIVIDE_BY_ZERO: u8 = 8;
pub const INVALID: u8 = 16;

pub const NEAREST_ROUNDING: u8 = 0;
pub const TRUNCATING_ROUNDING: u8 = 1;
/// The rounding field that defers to `frm`.
pub const DYNAMIC_ROUNDING: u8 = 7;

const ROUNDINGS: [Round; 5] = [
    Round::NearestTiesToEven,
    Round::TowardZero,
    Round::TowardNegative,
    Round::TowardPositive,
    Round::NearestTiesToAway,
];

pub struct FloatState {
    /// `fflags`.
    pub flags: u8,
    /// `frm`.
    pub dynamic_rounding: u8,
    /// That of the current instruction.
    pub(crate) rounding: Round,
}

impl Default for FloatState {
    fn default() -> FloatState {
        FloatState { flags: 0, dynamic_rounding: 0, rounding: Round::NearestTiesToEven }
    }
}

/// The exact value of a float. A signalling NaN becomes quiet, with the status to say so.
pub fn widen(mode: Mode, bits: u128) -> StatusAnd<Quad> {
    fn from<F: FloatConvert<Quad>>(bits: u128) -> StatusAnd<Quad> {
        let value = F::from_bits(bits);
        (if value.is_signaling() { Status::INVALID_OP } else { Status::OK }).and(value.convert(&mut false).value)
    }
    match mode {
        Mode::HF => from::<Half>(bits),
        Mode::SF => from::<Single>(bits),
        _ => from::<Double>(bits),
    }
}

pub fn is_nan(mode: Mode, bits: u128) -> bool {
    widen(mode, bits).value.is_nan()
}

pub fn canonical_nan(mode: Mode) -> u64 {
    FloatState::default().narrow(mode, Quad::NAN)
}

/// Folds the inexactness of a truncated result into its last bit.
fn to_odd(truncated: Quad, is_inexact: bool) -> Quad {
    Quad::from_bits(truncated.to_bits() | u128::from(is_inexact))
}

fn square_root(value: Quad) -> StatusAnd<Quad> {
    if value.is_negative() && !value.is_zero() && !value.is_nan() {
        return Status::INVALID_OP.and(Quad::NAN);
    } else if !value.is_finite_non_zero() {
        return Status::OK.and(value);
    }
    // An even power of two scales it to an integer whose root has more than 60 bits.
    let scale = (126 - value.ilogb()) & !1;
    let integer = value.scalbn(scale).to_u128(128).value;
    let root = integer.isqrt();
    (if root * root == integer { Status::OK } else { Status::INEXACT })
        .and(Quad::from_u128(root).value.scalbn(-scale / 2))
}

impl FloatState {
    /// Takes up an instruction's rounding field, if it has one.
    #[inline]
    pub(crate) fn choose_rounding(&mut self, field: Option<u8>) -> Result<(), Trap> {
        let number = field.map_or(0, |field| if field == DYNAMIC_ROUNDING { self.dynamic_rounding } else { field });
        self.rounding = *ROUNDINGS.get(usize::from(number)).ok_or(Trap::Illegal)?;
        Ok(())
    }

    /// Raises the flags of a status that do not depend on the final rounding.
    pub(crate) fn note<T>(&mut self, outcome: StatusAnd<T>) -> T {
        let flag = |status, flag| if outcome.status.contains(status) { flag } else { 0 };
        self.flags |= flag(Status::INVALID_OP, INVALID) | flag(Status::DIV_BY_ZERO, DIVIDE_BY_ZERO);
        outcome.value
    }

    pub fn narrow(&mut self, mode: Mode, value: Quad) -> u64 {
        match mode {
            Mode::HF => self.round_to::<Half>(value),
            Mode::SF => self.round_to::<Single>(value),
            _ => self.round_to::<Double>(value),
        }
    }

    fn round_to<F: Float>(&mut self, value: Quad) -> u64
    where
        Quad: FloatConvert<F>,
    {
        if value.is_nan() {
            return F::NAN.to_bits() as u64;
        }
        let rounded: StatusAnd<F> = value.convert_r(self.rounding, &mut false);
        if rounded.status.contains(Status::INEXACT) {
            let unbounded: F = value.scalbn(-value.ilogb()).convert_r(self.rounding, &mut false).value;
            let exponent = value.ilogb() + unbounded.ilogb();
            let range = if exponent > F::MAX_EXP {
                OVERFLOW
            } else if exponent < F::MIN_EXP {
                UNDERFLOW
            } else {
                0
            };
            self.flags |= INEXACT | range;
        }
        rounded.value.to_bits() as u64
    }

    /// Converts to an integer of `mode`, saturating.
    pub(crate) fn convert_to_integer(&mut self, value: Quad, mode: Mode, is_signed: bool, rounding: Round) -> u64 {
        let value = if value.is_nan() { Quad::INFINITY } else { value };
        let (least, most) = if is_signed {
            (signed(mode, 1 << (mode.bits() - 1)), mode.mask() as i128 >> 1)
        } else {
            (0, mode.mask() as i128)
        };
        let rounded = value.to_i128_r(128, rounding, &mut false);
        if !(least..=most).contains(&rounded.value) {
            self.flags |= INVALID;
        } else if rounded.status.contains(Status::INEXACT) {
            self.flags |= INEXACT;
        }
        rounded.value.clamp(least, most) as u64
    }

    /// Does an operation that can round or raise a flag. Any other gives `None`.
    pub fn operation(&mut self, code: Code, mode: Mode, from: Mode, operands: &[u128]) -> Option<u64> {
        use Code::*;
        if matches!(code, Float | UnsignedFloat) {
            let exact = Quad::from_i128(if code == Float { signed(from, operands[0]) } else { operands[0] as i128 });
            return Some(self.narrow(mode, exact.value));
        } else if !from.is_float() || matches!(code, Neg | Abs | Copysign | Bitcast | Lo | Hi) {
            return None;
        } else if let Some(bits) = self.on_host(code, from, operands) {
            return Some(bits);
        }
        let [left, right, addend] =
            [0, 1, 2].map(|index| self.note(widen(from, operands.get(index).copied().unwrap_or(0))));
        let compute = |rounding| match code {
            Plus => Some(left.add_r(right, rounding)),
            Minus => Some(left.sub_r(right, rounding)),
            Mult => Some(left.mul_r(right, rounding)),
            Div => Some(left.div_r(right, rounding)),
            Fma if addend.is_nan() => Some(left.mul_r(right, rounding).map(|_| addend)),
            Fma => Some(left.mul_add_r(right, addend, rounding)),
            Sqrt => Some(square_root(left)),
            FloatExtend | FloatTruncate => Some(Status::OK.and(left)),
            _ => None,
        };
        let Some(mut truncated) = compute(Round::TowardZero) else {
            if matches!(code, Fix | UnsignedFix) {
                return Some(self.convert_to_integer(left, mode, code == Fix, Round::TowardZero));
            } else if matches!(code, Lt | Le | Gt | Ge | Ltgt) && (left.is_nan() || right.is_nan()) {
                self.flags |= INVALID;
            }
            return evaluate(code, mode, from, operands).map(|outcome| outcome.bits as u64);
        };
        if truncated.value.is_zero() {
            // The sign of an exact zero depends on the rounding.
            truncated = compute(self.rounding)?;
        }
        let is_inexact = truncated.status.contains(Status::INEXACT);
        let value = to_odd(self.note(truncated), is_inexact);
        Some(self.narrow(mode, value))
    }

    #[inline]
    fn on_host(&self, code: Code, mode: Mode, operands: &[u128]) -> Option<u64> {
        macro_rules! compute {
            ($float:ty) => {{
                let [left, right, addend] =
                    [0, 1, 2].map(|index| operands.get(index).map_or(0.0, |&bits| <$float>::from_bits(bits as _)));
                let result = match code {
                    Code::Lt | Code::Le | Code::Eq => {
                        let order = left.partial_cmp(&right)?;
                        return Some(u64::from(if order.is_eq() {
                            code != Code::Lt
                        } else {
                            order.is_lt() && code != Code::Eq
                        }));
                    }
                    Code::Plus => left + right,
                    Code::Minus => left - right,
                    Code::Mult => left * right,
                    Code::Div => left / right,
                    Code::Fma => left.mul_add(right, addend),
                    _ => return None,
                };
                let is_ordinary = result.is_finite() && result.abs() > <$float>::MIN_POSITIVE;
                (is_ordinary && self.flags & INEXACT != 0 && self.rounding == Round::NearestTiesToEven)
                    .then(|| result.to_bits().into())
            }};
        }
        match mode {
            Mode::SF => compute!(f32),
            Mode::DF => compute!(f64),
            _ => None,
        }
    }
}
