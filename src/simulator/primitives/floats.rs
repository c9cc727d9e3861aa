//! The floating-point primitives.

use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, Round, Status};

use crate::float::{FloatState, INEXACT, INVALID, canonical_nan, widen};
use crate::hart::{Current, Hart};

impl Hart<'_> {
    pub(super) fn float_primitive(
        &mut self,
        name: &str,
        mode: Mode,
        from: Mode,
        operands: &[u64],
        current: &Current,
    ) -> Option<u64> {
        if name == "listed_constant" {
            let mut fields = self.machine.opcode_fields(current.decoded.opcode);
            return listed_constant(
                mode,
                fields.find_map(|field| self.machine.keyword_name(field, operands[0] as i64))?,
            );
        } else if !from.is_float() {
            return None;
        } else if name == "classify" {
            return Some(classify(from, operands[0]));
        }
        let float = &mut self.float;
        let bits = [0, 1].map(|index| operands.get(index).copied().unwrap_or(0).into());
        let [left, right] = bits.map(|bits| float.note(widen(from, bits)));
        let plain = |code| evaluate(code, mode, from, &bits).map(|outcome| outcome.bits as u64);
        match name {
            "round_to_signed" => Some(float.convert_to_integer(left, mode, true, float.rounding)),
            "round_to_unsigned" => Some(float.convert_to_integer(left, mode, false, float.rounding)),
            "minimum" | "maximum" if left.is_nan() || right.is_nan() => Some(canonical_nan(mode)),
            "minimum" => plain(Code::Smin),
            "maximum" => plain(Code::Smax),
            "quiet_lt" => plain(Code::Lt),
            "quiet_le" => plain(Code::Le),
            "round" | "round_quietly" => {
                let rounded = left.round_to_integral(float.rounding);
                float.flags |= if name == "round" && rounded.status.contains(Status::INEXACT) { INEXACT } else { 0 };
                Some(float.narrow(mode, rounded.value))
            }
            "truncate_modulo" => {
                let mut own = FloatState::default();
                own.convert_to_integer(left, mode, true, Round::TowardZero);
                float.flags |= own.flags;
                let whole = left.to_i128_r(128, Round::TowardZero, &mut false);
                // A double too large for that has no low bits.
                Some(if own.flags & INVALID != 0 && whole.status.contains(Status::INVALID_OP) {
                    0
                } else {
                    whole.value as u64
                })
            }
            _ => None,
        }
    }
}

fn listed_constant(mode: Mode, spelling: &str) -> Option<u64> {
    let value = match (spelling, mode) {
        ("min", Mode::HF) => return Some(Half::smallest_normalized().to_bits() as u64),
        ("min", Mode::SF) => return Some(Single::smallest_normalized().to_bits() as u64),
        ("min", _) => return Some(Double::smallest_normalized().to_bits() as u64),
        ("nan", _) => Quad::NAN,
        _ => spelling.parse().ok()?,
    };
    Some(FloatState::default().narrow(mode, value))
}

/// One bit: the kinds of number from negative infinity up, and then the signalling and the quiet NaN.
fn classify(mode: Mode, bits: u64) -> u64 {
    let widened = widen(mode, bits.into());
    let value = widened.value;
    let least_normal = listed_constant(mode, "min").unwrap_or_default();
    let rank = match bits & mode.mask() as u64 >> 1 {
        _ if value.is_nan() => return if widened.status == Status::OK { 1 << 9 } else { 1 << 8 },
        _ if value.is_infinite() => 3,
        0 => 0,
        magnitude => 1 + u32::from(magnitude >= least_normal),
    };
    1 << if value.is_negative() { 3 - rank } else { 4 + rank }
}
