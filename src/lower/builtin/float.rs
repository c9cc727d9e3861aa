//! Classifying and comparing reals without raising an exception for a quiet NaN.

use rcc_front::{Builtin, ExpressionId, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Edge, Value};

use crate::body::Lowering;
use crate::operation::Rvalue;

/// The bits of the least normal number, which are the lowest bit of the exponent.
fn least_normal(mode: Mode) -> u128 {
    match mode {
        Mode::HF => 1 << 10,
        Mode::SF => 1 << 23,
        Mode::DF => 1 << 52,
        _ => 1 << 112,
    }
}

fn infinity(mode: Mode) -> u128 {
    (mode.mask() >> 1) & !(least_normal(mode) - 1)
}

impl Lowering<'_, '_> {
    pub fn classify(&mut self, builtin: Builtin, operand: ExpressionId) -> Value {
        let (value, ty) = (self.scalar(operand), self.unit[operand].ty);
        let mode = self.rtl.mode(value);
        match builtin {
            Builtin::IsNan => return self.rtl.compare(Code::Unordered, value, value),
            Builtin::SignBit => return self.sign_bit(value, ty),
            _ => {}
        }
        let magnitude = self.rtl.unary(Code::Abs, mode, value);
        let infinity = self.rtl.constant_bits(mode, infinity(mode));
        if matches!(builtin, Builtin::IsInfinite | Builtin::IsInfiniteSign) {
            let is_infinite = self.rtl.compare(Code::Eq, magnitude, infinity);
            if builtin == Builtin::IsInfinite {
                return is_infinite;
            }
            let (is_negative, negated) = (self.sign_bit(value, ty), self.rtl.unary(Code::Neg, Mode::SI, is_infinite));
            return self.rtl.select(is_negative, negated, is_infinite);
        }
        let is_bounded = self.rtl.compare(Code::Ne, magnitude, infinity);
        let is_number = if builtin == Builtin::IsFinite {
            self.rtl.compare(Code::Ordered, value, value)
        } else {
            let least = self.rtl.constant_bits(mode, least_normal(mode));
            self.holds_quietly(Code::Ge, magnitude, least)
        };
        self.rtl.binary(Code::And, is_bounded, is_number)
    }

    /// Looks at the bits, since no operation may touch the value.
    pub fn is_signaling(&mut self, operand: ExpressionId) -> Value {
        let (value, ty) = (self.scalar(operand), self.unit[operand].ty);
        let mode = self.rtl.mode(value);
        let top = match mode {
            Mode::SF => self.rtl.unary(Code::Bitcast, Mode::SI, value),
            Mode::DF => self.rtl.unary(Code::Bitcast, Mode::DI, value),
            Mode::HF => {
                let memory = self.spill(Rvalue::Scalar(value), ty);
                self.load_scalar(memory, Type::UNSIGNED_SHORT)
            }
            // Of the low half, it only matters whether any bit is set.
            _ => {
                let memory = self.spill(Rvalue::Scalar(value), ty);
                let [low, high] = [0, 8].map(|offset| self.load_scalar(memory.at(offset), Type::UNSIGNED_LONG_LONG));
                let is_set = self.compare_constant(Code::Ne, low, 0);
                let sticky = self.rtl.unary(Code::ZeroExtend, Mode::DI, is_set);
                self.rtl.binary(Code::Ior, high, sticky)
            }
        };
        let (dropped, top_mode) = (mode.bits().saturating_sub(64), self.rtl.mode(top));
        let [mask, infinity, quiet_nan] = [mode.mask() >> 1, infinity(mode), infinity(mode) | (least_normal(mode) / 2)]
            .map(|bits| self.rtl.constant_bits(top_mode, bits >> dropped));
        let magnitude = self.rtl.binary(Code::And, top, mask);
        let is_nan = self.rtl.compare(Code::Gt, magnitude, infinity);
        let is_loud = self.rtl.compare(Code::Lt, magnitude, quiet_nan);
        self.rtl.binary(Code::And, is_nan, is_loud)
    }

    pub fn equal_signaling(&mut self, left: ExpressionId, right: ExpressionId) -> Value {
        let (left, right) = (self.scalar(left), self.scalar(right));
        // `a <= b && a >= b` would be simplified to the quiet `a == b`.
        let [at_most, less] = [Code::Le, Code::Lt].map(|code| self.rtl.compare(code, left, right));
        self.rtl.binary(Code::Minus, at_most, less)
    }

    pub fn compare_quietly(&mut self, builtin: Builtin, left: ExpressionId, right: ExpressionId) -> Value {
        let (left, right) = (self.scalar(left), self.scalar(right));
        let code = match builtin {
            Builtin::IsGreater => Code::Gt,
            Builtin::IsGreaterEqual => Code::Ge,
            Builtin::IsLess => Code::Lt,
            Builtin::IsLessEqual => Code::Le,
            Builtin::IsLessGreater => Code::Ltgt,
            _ => return self.rtl.compare(Code::Unordered, left, right),
        };
        self.holds_quietly(code, left, right)
    }

    /// An ordering raises a flag for any NaN, so it is tested only once there is known to be none.
    fn holds_quietly(&mut self, code: Code, left: Value, right: Value) -> Value {
        if !self.input.options.trapping_math || !self.input.machine.abilities().has_float_state {
            return self.rtl.compare(code, left, right);
        }
        let (ordered, end, no) = (self.rtl.new_block(), self.rtl.new_block(), self.int_constant(0));
        self.branch(Code::Ordered, left, right, Edge::new(ordered, &[], 0.5), Edge::new(end, &[no], 0.5));
        self.start(ordered);
        let holds = self.rtl.compare(code, left, right);
        self.jump(end, &[holds]);
        self.join(end, &[Mode::SI])[0]
    }

    fn sign_bit(&mut self, value: Value, ty: Type) -> Value {
        let top = match self.rtl.mode(value) {
            Mode::SF => self.rtl.unary(Code::Bitcast, Mode::SI, value),
            Mode::DF => self.rtl.unary(Code::Bitcast, Mode::DI, value),
            _ => {
                let memory = self.spill(Rvalue::Scalar(value), ty);
                self.load_scalar(memory.at(self.types.size(ty) - 1), Type::SIGNED_CHAR)
            }
        };
        self.compare_constant(Code::Lt, top, 0)
    }
}
