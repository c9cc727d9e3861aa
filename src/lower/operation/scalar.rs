//! Arithmetic and conversions on integers, pointers and reals.

use std::cmp::Ordering;

use rcc_front::{BinaryOperator, Comparison, IntegerFormat, Type, TypeKind, UnaryOperator};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Op, Value, ValueKind};

use crate::body::Lowering;

/// Whether every value of `inner` is one of `outer`.
pub fn includes(outer: IntegerFormat, inner: IntegerFormat) -> bool {
    match (outer.is_signed, inner.is_signed) {
        (false, true) => false,
        (true, false) => outer.width > inner.width,
        _ => outer.width >= inner.width,
    }
}

/// The inverse of an odd number modulo 2⁶⁴, by Newton's method, which doubles the correct bits in each round.
fn inverse(odd: i64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess))))
}

impl Lowering<'_, '_> {
    /// The format of an integer, or of a pointer as it is converted: GCC extends one as if it were signed.
    #[inline]
    pub fn format(&self, ty: Type) -> Option<IntegerFormat> {
        match self.types.kind(ty) {
            TypeKind::Pointer(_) | TypeKind::NullPointer => {
                Some(IntegerFormat { width: self.word.bits(), is_signed: true })
            }
            _ if self.types.is_wide(ty) => None,
            _ => self.types.integer_format(ty),
        }
    }

    pub fn unsigned_type(size: u64) -> Option<Type> {
        match size {
            1 => Some(Type::UNSIGNED_CHAR),
            2 => Some(Type::UNSIGNED_SHORT),
            4 => Some(Type::UNSIGNED_INT),
            8 => Some(Type::UNSIGNED_LONG_LONG),
            16 => Some(Type::UNSIGNED_INT128),
            _ => None,
        }
    }

    /// Makes a value of type `ty` from the low bits of one that is at least as wide.
    pub fn narrowed(&mut self, value: Value, ty: Type) -> Value {
        let Some(format) = self.format(ty) else { return value };
        let mode = self.mode(ty);
        let value = self.rtl.resize(value, mode, false);
        if format.width == mode.bits() {
            value
        } else {
            self.rtl.extend_low_bits(value, format.width, format.is_signed)
        }
    }

    pub fn convert_scalar(&mut self, value: Value, from: Type, to: Type) -> Value {
        if self.types.kind(to) == TypeKind::Bool {
            return self.compare_constant(Code::Ne, value, 0);
        }
        let (from_mode, mode) = (self.rtl.mode(value), self.mode(to));
        // An unsigned type that leaves the sign bit clear can use the signed conversion, which is never slower.
        let needs_unsigned = |format: IntegerFormat, mode: Mode| !format.is_signed && format.width == mode.bits();
        match (self.format(from), self.format(to)) {
            (Some(source), Some(target)) => {
                let resized = self.rtl.resize(value, mode, source.is_signed);
                if includes(target, source) { resized } else { self.narrowed(resized, to) }
            }
            (Some(source), None) => {
                let code = if needs_unsigned(source, from_mode) { Code::UnsignedFloat } else { Code::Float };
                self.rounded(code, mode, &[value])
            }
            (None, Some(target)) => {
                let code = if needs_unsigned(target, mode) { Code::UnsignedFix } else { Code::Fix };
                let integer = self.rounded(code, mode, &[value]);
                self.narrowed(integer, to)
            }
            (None, None) => match from_mode.cmp(&mode) {
                Ordering::Less => self.rtl.unary(Code::FloatExtend, mode, value),
                Ordering::Equal => value,
                Ordering::Greater => self.rounded(Code::FloatTruncate, mode, &[value]),
            },
        }
    }

    pub fn unary(&mut self, operator: UnaryOperator, ty: Type, operand: Value) -> Value {
        let code = if operator == UnaryOperator::Negate { Code::Neg } else { Code::Not };
        let mode = self.rtl.mode(operand);
        if let Some(checked) = self.trapping(code, ty, &[operand]) {
            return checked;
        }
        let result = self.rtl.unary(code, mode, operand);
        if code == Code::Neg {
            self.assume_no_overflow(result, ty);
        }
        self.narrowed(result, ty)
    }

    pub fn binary(&mut self, operator: BinaryOperator, ty: Type, left: Value, mut right: Value) -> Value {
        use BinaryOperator::*;
        let mode = self.rtl.mode(left);
        let is_unsigned = !mode.is_float() && !self.types.is_signed(ty);
        let pick = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let constant = self.rtl.integer(right);
        let code = match (operator, constant) {
            (Subtract, Some(constant)) if constant == 0 || mode.wrap(constant.wrapping_neg()) != constant => {
                right = self.rtl.constant(mode, -constant);
                Code::Plus
            }
            (ExactDivide, Some(divisor @ 1..)) => {
                let shift = divisor.trailing_zeros();
                let shifted = self.rtl.binary_constant(Code::Ashiftrt, left, shift.into());
                return self.rtl.binary_constant(Code::Mult, shifted, inverse(divisor >> shift));
            }
            (Add, _) => Code::Plus,
            (Subtract, _) => Code::Minus,
            (Multiply, _) => Code::Mult,
            (Divide | ExactDivide, _) => pick(Code::Div, Code::Udiv),
            (Remainder, _) => pick(Code::Mod, Code::Umod),
            (ShiftLeft, _) => Code::Ashift,
            (ShiftRight, _) => pick(Code::Ashiftrt, Code::Lshiftrt),
            (And, _) => Code::And,
            (Or, _) => Code::Ior,
            (Xor, _) => Code::Xor,
        };
        if matches!(operator, ShiftLeft | ShiftRight) {
            right = self.rtl.resize(right, mode, true);
        }
        if mode.is_float() {
            return self.rounded(code, mode, &[left, right]);
        }
        if let Some(checked) = self.trapping(code, ty, &[left, right]) {
            return checked;
        }
        let result = self.rtl.binary(code, left, right);
        match code {
            Code::Plus | Code::Minus | Code::Mult if result != left && result != right => {
                self.assume_no_overflow(result, ty);
                self.narrowed(result, ty)
            }
            Code::Div | Code::Ashift => self.narrowed(result, ty),
            _ => result,
        }
    }

    /// A floating operation that may round or raise a flag.
    pub fn rounded(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Value {
        let result = match *arguments {
            _ if self.input.dialect.rounding_math => return self.rtl.value(Op::Strict(code), mode, arguments),
            [left, right] => self.rtl.binary(code, left, right),
            _ => self.rtl.pure(code, mode, arguments),
        };
        if code == Code::Mult && self.input.dialect.keeps_products && self.rtl.is_variable(result) {
            return self.rtl.value(Op::Opaque, mode, &[result]);
        }
        result
    }

    /// Under `-ftrapv`, does a signed operation that may overflow through libgcc, which aborts if it does.
    fn trapping(&mut self, code: Code, ty: Type, operands: &[Value]) -> Option<Value> {
        let (dialect, mode) = (self.input.dialect, self.rtl.mode(operands[0]));
        let full = IntegerFormat { width: mode.bits(), is_signed: true };
        if !dialect.trapping_overflow || dialect.wrapping_overflow || self.types.integer_format(ty) != Some(full) {
            return None;
        }
        let stem = match code {
            Code::Plus => "add",
            Code::Minus => "sub",
            Code::Mult => "mul",
            Code::Neg => "neg",
            _ => return None,
        };
        let name = format!("__{stem}v{}{}", mode.name().to_lowercase(), operands.len() + 1);
        let arguments: Vec<_> = operands.iter().map(|&operand| crate::abi::Argument::scalar(ty, operand)).collect();
        Some(self.call_library(&name, &arguments, ty).scalar())
    }

    /// Marks the insn that has just made `result`, if its overflow is undefined.
    fn assume_no_overflow(&mut self, result: Value, ty: Type) {
        let full = IntegerFormat { width: self.rtl.mode(result).bits(), is_signed: true };
        if let ValueKind::Result(insn) = self.rtl.kind(result)
            && self.types.integer_format(ty) == Some(full)
            && !self.input.dialect.wrapping_overflow
        {
            self.rtl[insn].no_signed_wrap = true;
        }
    }

    pub fn comparison_code(&self, comparison: Comparison, ty: Type) -> Code {
        let code = match comparison {
            Comparison::Equal => return Code::Eq,
            Comparison::NotEqual => return Code::Ne,
            Comparison::Less => Code::Lt,
            Comparison::LessEqual => Code::Le,
            Comparison::Greater => Code::Gt,
            Comparison::GreaterEqual => Code::Ge,
        };
        if self.types.is_real(ty) || self.types.is_signed(ty) { code } else { code.unsigned() }
    }
}
