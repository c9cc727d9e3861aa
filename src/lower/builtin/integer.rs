//! Counting bits, swapping bytes, and arithmetic that reports overflow.

use rcc_front::{Builtin, ExpressionId, IntegerFormat, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use crate::body::Lowering;
use crate::operation::includes;

/// An integer, and the values that it may have.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    format: IntegerFormat,
}

/// A format that holds every exact result of an operation.
fn exact_format(code: Code, left: IntegerFormat, right: IntegerFormat) -> IntegerFormat {
    let is_signed = left.is_signed || right.is_signed || code == Code::Minus;
    let [left, right] = [left, right].map(|format| format.width + u32::from(is_signed && !format.is_signed));
    IntegerFormat { width: if code == Code::Mult { left + right } else { left.max(right) + 1 }, is_signed }
}

impl Lowering<'_, '_> {
    pub fn count_bits(&mut self, builtin: Builtin, operand: ExpressionId) -> Value {
        if self.types.is_wide(self.unit[operand].ty) {
            return self.count_wide_bits(builtin, operand);
        }
        let Operand { mut value, format } = self.integer_operand(operand);
        let mode = self.rtl.mode(value);
        let unused = i64::from(mode.bits() - format.width);
        self.check_counted(builtin, value);
        if builtin == Builtin::Clrsb {
            let sign = self.sign_mask(value);
            value = self.rtl.binary(Code::Xor, value, sign);
        }
        let code = match builtin {
            Builtin::Clz | Builtin::Clrsb => Code::Clz,
            Builtin::Ctz | Builtin::Ffs => Code::Ctz,
            _ => Code::Popcount,
        };
        let count = self.rtl.unary(code, mode, value);
        let count = self.rtl.resize(count, Mode::SI, false);
        match builtin {
            Builtin::Clz => self.rtl.offset(count, -unused),
            Builtin::Clrsb => self.rtl.offset(count, -unused - 1),
            Builtin::Parity => self.rtl.binary_constant(Code::And, count, 1),
            Builtin::Ffs => {
                let (is_set, position) = (self.compare_constant(Code::Ne, value, 0), self.rtl.offset(count, 1));
                let zero = self.int_constant(0);
                self.rtl.select(is_set, position, zero)
            }
            _ => count,
        }
    }

    pub fn swap_bytes(&mut self, operand: ExpressionId) -> Value {
        let Operand { value, format } = self.integer_operand(operand);
        let mode = self.rtl.mode(value);
        if format.width != 16 {
            return self.rtl.unary(Code::Bswap, mode, value);
        }
        let low = self.rtl.binary_constant(Code::Lshiftrt, value, 8);
        let high = self.rtl.binary_constant(Code::And, value, 0xff);
        let high = self.rtl.binary_constant(Code::Ashift, high, 8);
        self.rtl.binary(Code::Ior, high, low)
    }

    /// `__builtin_add_overflow` and its kin: stores the wrapped result, and yields whether it is not the exact one.
    pub fn checked_arithmetic(&mut self, code: Code, arguments: &[ExpressionId]) -> Value {
        let ty = self.element_type(self.unit[arguments[2]].ty);
        let format = self.types.integer_format(ty).expect("the result is an integer");
        let operands = [arguments[0], arguments[1]].map(|argument| {
            let operand = self.integer_operand(argument);
            // A constant that the result could hold is as good as one of the result's type.
            match self.unit.constant(argument) {
                Some(bits) if format.wrap(bits) == bits && (bits as i128) >= 0 => {
                    let mode = self.mode(ty);
                    Operand { value: self.rtl.constant_bits(mode, bits), format }
                }
                _ => operand,
            }
        });
        let mut memory = self.pointed_to(arguments[2], ty);
        memory.is_volatile = ty.is_volatile();

        let (result, overflows) = self.check_operation(code, operands, ty);
        self.store_scalar(memory, ty, result);
        overflows
    }

    /// The wrapped result of an operation in one type, and whether it is not the exact one.
    pub fn overflowing(&mut self, code: Code, operands: [Value; 2], ty: Type) -> (Value, Value) {
        let format = self.types.integer_format(ty).expect("the result is an integer");
        self.check_operation(code, operands.map(|value| Operand { value, format }), ty)
    }

    fn check_operation(&mut self, code: Code, operands: [Operand; 2], ty: Type) -> (Value, Value) {
        let (mode, format) = (self.mode(ty), self.types.integer_format(ty).expect("the result is an integer"));
        let exact = exact_format(code, operands[0].format, operands[1].format);
        let is_uniform = format.width == mode.bits() && operands.iter().all(|operand| includes(format, operand.format));
        if exact.width <= self.word.bits() {
            self.check_by_widening(code, operands, exact, ty)
        } else if is_uniform && (code != Code::Mult || mode <= self.word) {
            let operands = self.resized(operands, mode);
            self.check_in_one_type(code, operands, format.is_signed)
        } else {
            self.check_in_mixed_types(code, operands, ty)
        }
    }

    /// The exact result fits a register.
    fn check_by_widening(
        &mut self,
        code: Code,
        operands: [Operand; 2],
        exact: IntegerFormat,
        ty: Type,
    ) -> (Value, Value) {
        let mode = if exact.width <= 32 { Mode::SI } else { Mode::DI };
        let [left, right] = self.resized(operands, mode);
        let result = self.rtl.binary(code, left, right);
        let result = self.rtl.resize(result, mode.max(self.mode(ty)), exact.is_signed);
        let (wrapped, mut overflows) = self.wrap_and_compare(result, ty);
        if self.types.is_signed(ty) != exact.is_signed {
            let has_top_bit = self.compare_constant(Code::Lt, result, 0);
            overflows = self.rtl.binary(Code::Ior, overflows, has_top_bit);
        }
        (wrapped, overflows)
    }

    fn check_in_one_type(&mut self, code: Code, [left, right]: [Value; 2], is_signed: bool) -> (Value, Value) {
        let result = self.rtl.binary(code, left, right);
        let overflows = match (code, is_signed) {
            (Code::Plus, false) => self.rtl.compare(Code::Ltu, result, left),
            (Code::Minus, false) => self.rtl.compare(Code::Ltu, left, right),
            (Code::Mult, false) => self.unsigned_product_overflows(left, right),
            (Code::Mult, true) => {
                let (high, sign) = (self.rtl.binary(Code::SmulHighpart, left, right), self.sign_mask(result));
                self.rtl.compare(Code::Ne, high, sign)
            }
            // The result moves the wrong way.
            _ => {
                let moved = self.rtl.compare(if code == Code::Plus { Code::Lt } else { Code::Gt }, result, left);
                let is_negative = self.compare_constant(Code::Lt, right, 0);
                self.rtl.binary(Code::Xor, moved, is_negative)
            }
        };
        (result, overflows)
    }

    /// Computes the exact result as a low part in the widest mode, and an `int` that stands for all above it.
    fn check_in_mixed_types(&mut self, code: Code, operands: [Operand; 2], ty: Type) -> (Value, Value) {
        let mode = operands.iter().fold(self.mode(ty), |mode, operand| mode.max(self.rtl.mode(operand.value)));
        let [left, right] = self.resized(operands, mode);
        let [left_above, right_above] = operands.map(|operand| self.above(operand.value, operand.format.is_signed));
        let (low, mut overflows);
        let above = if code == Code::Mult {
            let magnitudes = [(left, operands[0]), (right, operands[1])].map(|(value, operand)| {
                if operand.format.is_signed { self.rtl.unary(Code::Abs, mode, value) } else { value }
            });
            overflows = self.unsigned_product_overflows(magnitudes[0], magnitudes[1]);
            low = self.rtl.binary(Code::Mult, left, right);
            let (signs, is_nonzero) =
                (self.rtl.binary(Code::Xor, left_above, right_above), self.compare_constant(Code::Ne, low, 0));
            self.rtl.binary(Code::Mult, signs, is_nonzero)
        } else {
            let carry;
            (low, carry) = self.check_in_one_type(code, [left, right], false);
            overflows = self.int_constant(0);
            let above = self.rtl.binary(code, left_above, right_above);
            self.rtl.binary(code, above, carry)
        };
        let (wrapped, differs) = self.wrap_and_compare(low, ty);
        let expected = self.above(low, self.types.is_signed(ty));
        for fault in [differs, self.rtl.compare(Code::Ne, above, expected)] {
            overflows = self.rtl.binary(Code::Ior, overflows, fault);
        }
        (wrapped, overflows)
    }

    fn unsigned_product_overflows(&mut self, left: Value, right: Value) -> Value {
        let word = self.word;
        if self.rtl.mode(left) <= word {
            let high = self.rtl.binary(Code::UmulHighpart, left, right);
            return self.compare_constant(Code::Ne, high, 0);
        }
        // Long multiplication by words: at most one high word may be nonzero, and nothing may carry out of the middle.
        let [left_low, right_low] = [left, right].map(|value| self.rtl.resize(value, word, false));
        let [left_high, right_high] = [left, right].map(|value| {
            let high = self.rtl.binary_constant(Code::Lshiftrt, value, word.bits().into());
            self.rtl.resize(high, word, false)
        });
        let [left_is_long, right_is_long] =
            [left_high, right_high].map(|high| self.compare_constant(Code::Ne, high, 0));
        let mut overflows = self.rtl.binary(Code::And, left_is_long, right_is_long);
        let mut middle = self.rtl.binary(Code::UmulHighpart, left_low, right_low);
        for pair in [[left_high, right_low], [left_low, right_high]] {
            let (product, is_long) = self.check_in_one_type(Code::Mult, pair, false);
            let carry;
            (middle, carry) = self.check_in_one_type(Code::Plus, [middle, product], false);
            let fault = self.rtl.binary(Code::Ior, is_long, carry);
            overflows = self.rtl.binary(Code::Ior, overflows, fault);
        }
        overflows
    }

    /// Narrows a value to a type, and tells whether that changed its bits.
    fn wrap_and_compare(&mut self, value: Value, ty: Type) -> (Value, Value) {
        let (wrapped, mode) = (self.narrowed(value, ty), self.rtl.mode(value));
        let restored = self.rtl.resize(wrapped, mode, self.types.is_signed(ty));
        (wrapped, if restored == value { self.int_constant(0) } else { self.rtl.compare(Code::Ne, restored, value) })
    }

    /// What lies above a value's bits, as an `int`: -1 if it is negative, or else 0.
    fn above(&mut self, value: Value, is_signed: bool) -> Value {
        let is_negative = if is_signed { self.compare_constant(Code::Lt, value, 0) } else { self.int_constant(0) };
        self.rtl.unary(Code::Neg, Mode::SI, is_negative)
    }

    fn sign_mask(&mut self, value: Value) -> Value {
        let top = self.rtl.mode(value).bits() - 1;
        self.rtl.binary_constant(Code::Ashiftrt, value, top.into())
    }

    fn resized(&mut self, operands: [Operand; 2], mode: Mode) -> [Value; 2] {
        operands.map(|operand| self.rtl.resize(operand.value, mode, operand.format.is_signed))
    }

    fn integer_operand(&mut self, id: ExpressionId) -> Operand {
        let format = self.types.integer_format(self.unit[id].ty).expect("the checker requires an integer here");
        Operand { value: self.scalar(id), format }
    }
}
