//! Rules for floating point, which assume rounding to nearest: where the mode may change, operations are `Strict` and
//! never come here. Each holds for every number, infinity and zero; only which NaN results may change.
//! Under `-fsignaling-nans`, an operation that would make a NaN quiet stays.

use rcc_machine::Code::{self, *};
use rcc_machine::Mode;
use rcc_rtl::Value;

use super::{Binary, Comparison, Simplifier};
use crate::analysis::is_tracked;

impl Simplifier<'_> {
    /// Operations of one operand, where the operand or the result is a float.
    pub(super) fn float_unary(&mut self, code: Code, mode: Mode, operand: Value) -> Option<Value> {
        if code == UnsignedFloat && is_tracked(self.mode(operand)) && self.known(operand).is_nonnegative() {
            return Some(self.unary(Float, mode, operand));
        }
        let is_only_use = self.is_single_use(operand);
        Some(match (code, self.operation_of(operand)?) {
            (Neg, (Neg, &[x])) => x,
            (Abs, (Neg | Abs | Copysign, &[x, ..])) => self.same_mode(Abs, x),
            (FloatTruncate, (FloatExtend | Neg | Abs, _)) if self.context.options.signaling_nans => return None,
            // The bits of an SI value above a half float's are unspecified, so they may as well be the old ones.
            (Bitcast, (Bitcast, &[x])) | (FloatTruncate, (FloatExtend, &[x])) if self.mode(x) == mode => x,
            (FloatExtend | Fix | UnsignedFix, (FloatExtend, &[x])) if self.mode(x) != Mode::HF => {
                self.unary(code, mode, x)
            }
            (Float, (SignExtend, &[x])) => self.unary(Float, mode, x),
            (Float | UnsignedFloat, (ZeroExtend, &[x])) => self.unary(UnsignedFloat, mode, x),
            // A double has over twice the digits of a float, so rounding to it first changes nothing.
            (FloatTruncate, (inner @ (Plus | Minus | Mult | Div), &[x, y])) if mode == Mode::SF && is_only_use => {
                let (x, y) = (self.narrowed_float(x, mode)?, self.narrowed_float(y, mode)?);
                self.binary(inner, x, y)
            }
            (FloatTruncate, (inner @ (Neg | Abs | Sqrt), &[x])) if mode == Mode::SF && is_only_use => {
                let x = self.narrowed_float(x, mode)?;
                self.same_mode(inner, x)
            }
            _ => return None,
        })
    }

    /// The value of the narrower `mode` that is exactly this one.
    fn narrowed_float(&mut self, value: Value, mode: Mode) -> Option<Value> {
        let extended = self.unary_of(value, FloatExtend).filter(|&narrow| self.mode(narrow) == mode);
        extended.or_else(|| self.fold(FloatTruncate, mode, &[value]))
    }

    fn float_constant(&mut self, mode: Mode, integer: i64) -> Value {
        let integer = self.constant(Mode::SI, integer);
        self.unary(Float, mode, integer)
    }

    pub(super) fn float_binary(&mut self, operation: Binary) -> Option<Value> {
        let Binary { code, left, right, .. } = operation;
        if let Some(bits) = self.bits(right) {
            return self.float_with_constant(operation, bits);
        }
        Some(match (code, self.unary_of(left, Neg), self.unary_of(right, Neg)) {
            (Plus, _, Some(y)) => self.binary(Minus, left, y),
            (Plus, Some(x), _) => self.binary(Minus, right, x),
            (Minus, _, Some(y)) => self.binary(Plus, left, y),
            (Mult | Div, Some(x), Some(y)) => self.binary(code, x, y),
            (Copysign, Some(x), _) => self.binary(Copysign, x, right),
            _ => return None,
        })
    }

    fn float_with_constant(&mut self, operation: Binary, bits: u128) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = operation;
        let sign = 1 << (mode.bits() - 1);

        let one = self.float_constant(mode, 1);
        Some(match code {
            Plus | Minus | Mult | Div if self.context.options.signaling_nans => return None,
            Plus if bits == sign => left,
            Minus if bits == 0 => left,
            Mult | Div if right == one => left,
            Mult | Div if right == self.float_constant(mode, -1) => self.same_mode(Neg, left),
            Mult if right == self.float_constant(mode, 2) => self.binary(Plus, left, left),
            // Only a power of two has an exact reciprocal.
            Div => {
                let reciprocal = self.fold(Div, mode, &[one, right])?;
                (self.fold(Mult, mode, &[reciprocal, right]) == Some(one))
                    .then(|| self.binary(Mult, left, reciprocal))?
            }
            Copysign => {
                let magnitude = self.same_mode(Abs, left);
                if bits & sign == 0 { magnitude } else { self.same_mode(Neg, magnitude) }
            }
            _ => return None,
        })
    }

    /// The outcome of a comparison with a constant, if the other side's extremes, a NaN and the constant all agree.
    fn inevitable_outcome(&self, Comparison { code, left, right }: Comparison) -> Option<bool> {
        use rcc_machine::evaluate::evaluate;
        let (mode, constant) = (self.mode(left), self.bits(right)?);
        let (nan, infinity) = (mode.mask() >> 1, evaluate(Div, mode, mode, &[1, 0])?.bits);
        // `x > INFINITY` is never true, so it is written only for the flag that it raises on a NaN.
        if self.context.options.trapping_math && !code.is_quiet_comparison() && constant & nan == infinity {
            return None;
        }
        let possible = if self.unary_of(left, Abs).is_some() { mode.mask() >> 1 } else { mode.mask() };
        let holds = |sample: u128| Some(evaluate(code, Mode::SI, mode, &[sample & possible, constant])?.bits != 0);
        let outcome = holds(nan)?;
        [infinity, infinity | !nan, 0, constant]
            .into_iter()
            .all(|sample| holds(sample) == Some(outcome))
            .then_some(outcome)
    }

    pub(super) fn float_comparison(&mut self, comparison: Comparison) -> Option<Comparison> {
        let Comparison { code, left, right } = comparison;
        if let Some(outcome) = self.fold(code, Mode::SI, &[left, right]) {
            let holds = self.integer(outcome) != Some(0);
            return Some(self.settled(holds));
        }
        if let Some(holds) = self.inevitable_outcome(comparison) {
            return Some(self.settled(holds));
        }
        if let Some((x, y)) = self.unary_of(left, Neg).zip(self.unary_of(right, Neg)) {
            return Some(Comparison { code, left: y, right: x });
        }
        let narrow = self.unary_of(left, FloatExtend).filter(|&narrow| self.mode(narrow) != Mode::HF)?;
        Some(Comparison { code, left: narrow, right: self.narrowed_float(right, self.mode(narrow))? })
    }
}
