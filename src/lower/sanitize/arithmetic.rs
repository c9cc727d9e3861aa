//! The tests of operations on numbers.

use rcc_base::{Sanitizers, Standard};
use rcc_front::{BinaryOperator, Builtin, ExpressionFlags, ExpressionId, IntegerFormat, Type, TypeKind};
use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use super::{Detail, Fault};
use crate::body::Lowering;

impl Lowering<'_, '_> {
    fn checks_overflow(&self, ty: Type) -> bool {
        self.checks(Sanitizers::SIGNED_OVERFLOW) && self.types.is_signed(ty) && !self.input.dialect.wrapping_overflow
    }

    /// Tests a `Binary` of two scalars. It yields the result, if the test has had to compute that.
    pub fn checked_binary(
        &mut self,
        id: ExpressionId,
        operator: BinaryOperator,
        left: Value,
        (right, right_type): (Value, Type),
    ) -> Option<Value> {
        let ty = self.unit[id].ty;
        let (code, handler) = match operator {
            _ if self.unit[id].flags.has(ExpressionFlags::IMPLIED) => return None,
            BinaryOperator::Add => (Code::Plus, "add_overflow"),
            BinaryOperator::Subtract => (Code::Minus, "sub_overflow"),
            BinaryOperator::Multiply => (Code::Mult, "mul_overflow"),
            BinaryOperator::Divide | BinaryOperator::Remainder => {
                self.check_division(ty, left, right);
                return None;
            }
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => {
                self.check_shift(operator, (left, ty), (right, right_type));
                return None;
            }
            _ => return None,
        };
        if !self.checks_overflow(ty) {
            return None;
        }
        let (result, overflows) = self.overflowing(code, [left, right], ty);
        let (details, values) = (&[Detail::Type(ty)], &[(left, ty), (right, ty)]);
        self.report_if(overflows, Fault { check: Sanitizers::SIGNED_OVERFLOW, handler, details, values });
        Some(result)
    }

    pub fn checked_negation(&mut self, ty: Type, operand: Value) -> Option<Value> {
        if !self.checks_overflow(ty) {
            return None;
        }
        let (is_least, mode) = (self.is_least(operand, ty), self.mode(ty));
        let (details, values) = (&[Detail::Type(ty)], &[(operand, ty)]);
        self.report_if(
            is_least,
            Fault { check: Sanitizers::SIGNED_OVERFLOW, handler: "negate_overflow", details, values },
        );
        let negated = self.rtl.unary(Code::Neg, mode, operand);
        Some(self.narrowed(negated, ty))
    }

    fn width(&self, ty: Type) -> u32 {
        self.types.integer_format(ty).expect("the operand is an integer").width
    }

    fn is_least(&mut self, value: Value, ty: Type) -> Value {
        let (mode, bits) = (self.mode(ty), u128::MAX << (self.width(ty) - 1));
        let least = self.rtl.constant_bits(mode, bits);
        self.rtl.compare(Code::Eq, value, least)
    }

    fn check_division(&mut self, ty: Type, left: Value, right: Value) {
        let check = if self.types.is_real(ty) { Sanitizers::FLOAT_DIVISION } else { Sanitizers::INTEGER_DIVISION };
        let (details, values) = (&[Detail::Type(ty)], &[(left, ty), (right, ty)]);
        let fault = Fault { check, handler: "divrem_overflow", details, values };
        if self.checks(check) {
            let is_zero = self.compare_constant(Code::Eq, right, 0);
            self.report_if(is_zero, fault);
        }
        if self.checks(Sanitizers::SIGNED_OVERFLOW) && self.types.is_signed(ty) {
            let (is_least, negates) = (self.is_least(left, ty), self.compare_constant(Code::Eq, right, -1));
            let overflows = self.rtl.binary(Code::And, is_least, negates);
            self.report_if(overflows, Fault { check: Sanitizers::SIGNED_OVERFLOW, ..fault });
        }
    }

    fn check_shift(&mut self, operator: BinaryOperator, (left, ty): (Value, Type), (count, count_type): (Value, Type)) {
        let (width, dialect) = (i64::from(self.width(ty)), self.input.dialect);
        let (details, values) = (&[Detail::Type(ty), Detail::Type(count_type)], &[(left, ty), (count, count_type)]);
        let fault = Fault { check: Sanitizers::SHIFT_EXPONENT, handler: "shift_out_of_bounds", details, values };
        if self.checks(fault.check) {
            let is_too_far = self.compare_constant(Code::Geu, count, width);
            self.report_if(is_too_far, fault);
        }
        // C89 lets a bit be shifted into the sign, or out of it.
        if self.checks(Sanitizers::SHIFT_BASE)
            && operator == BinaryOperator::ShiftLeft
            && self.types.is_signed(ty)
            && dialect.standard >= Standard::C99
            && !dialect.wrapping_overflow
        {
            let (mode, is_valid) = (self.mode(ty), self.compare_constant(Code::Ltu, count, width));
            let (top, count) = (self.rtl.constant(mode, width - 1), self.rtl.resize(count, mode, false));
            let kept = self.rtl.binary(Code::Minus, top, count);
            let lost = self.rtl.binary(Code::Lshiftrt, left, kept);
            let loses = self.compare_constant(Code::Ne, lost, 0);
            let overflows = self.rtl.binary(Code::And, is_valid, loses);
            self.report_if(overflows, Fault { check: Sanitizers::SHIFT_BASE, ..fault });
        }
    }

    /// A real that becomes an integer must lie within one of the integer's range.
    pub fn check_conversion(&mut self, value: Value, from: Type, to: Type) {
        let Some(IntegerFormat { width, is_signed }) = self.types.integer_format(to) else { return };
        if !self.types.is_real(from) || self.types.kind(to) == TypeKind::Bool {
            return;
        }
        let mode = self.mode(from);
        let real = |number: i128| evaluate(Code::Float, mode, Mode::TI, &[number as u128]).expect("it is a conversion");
        let half = real(1 << (width - u32::from(is_signed)).saturating_sub(1).min(i128::BITS - 2)).bits;
        let doublings = if width - u32::from(is_signed) == u128::BITS { 2 } else { 1 };
        let double = |bits, _| evaluate(Code::Plus, mode, mode, &[bits, bits]).expect("it is a sum").bits;
        let limit = self.rtl.constant_bits(mode, (0..doublings).fold(half, double));

        let least = if is_signed { -1 << (width - 1) } else { 0i128 };
        let (code, bound) = match least.checked_sub(1).map(real) {
            Some(below) if !below.inexact => (Code::Gt, below.bits),
            _ => (Code::Ge, real(least).bits),
        };
        let bound = self.rtl.constant_bits(mode, bound);
        let (is_above, is_below) = (self.rtl.compare(code, value, bound), self.rtl.compare(Code::Lt, value, limit));
        let fits = self.rtl.binary(Code::And, is_above, is_below);
        let overflows = self.compare_constant(Code::Eq, fits, 0);
        let (details, values) = (&[Detail::Type(from), Detail::Type(to)], &[(value, from)]);
        self.report_if(
            overflows,
            Fault { check: Sanitizers::FLOAT_CAST, handler: "float_cast_overflow", details, values },
        );
    }

    /// The operand of `__builtin_clz` or `__builtin_ctz`.
    pub fn check_counted(&mut self, builtin: Builtin, value: Value) {
        if self.checks(Sanitizers::BUILTIN) && matches!(builtin, Builtin::Clz | Builtin::Ctz) {
            let (is_zero, details) =
                (self.compare_constant(Code::Eq, value, 0), &[Detail::Byte((builtin == Builtin::Clz).into())]);
            self.report_if(
                is_zero,
                Fault { check: Sanitizers::BUILTIN, handler: "invalid_builtin", details, values: &[] },
            );
        }
    }

    /// A `Builtin::CheckedLength`.
    pub fn checked_length(&mut self, length: ExpressionId) -> Value {
        let (value, ty, check) = (self.scalar(length), self.unit[length].ty, Sanitizers::ARRAY_LENGTH);
        if self.checks(check) {
            let is_bad = self.compare_constant(if self.types.is_signed(ty) { Code::Le } else { Code::Eq }, value, 0);
            let (details, values) = (&[Detail::Type(ty)], &[(value, ty)]);
            self.report_if(is_bad, Fault { check, handler: "vla_bound_not_positive", details, values });
        }
        value
    }

    /// A `Builtin::CheckedIndex`.
    pub fn checked_index(&mut self, arguments: &[ExpressionId]) -> Value {
        let &[index, length, array, is_open_ended, may_be_end] = arguments else { unreachable!("it has five") };
        let (location, value, ty) = (self.rtl.location, self.scalar(index), self.unit[index].ty);
        let is_set = |flag| self.unit.constant(flag) != Some(0);
        let check = if self.checks(Sanitizers::STRICT_BOUNDS) { Sanitizers::STRICT_BOUNDS } else { Sanitizers::BOUNDS };
        if !self.checks(check) || is_set(is_open_ended) && check == Sanitizers::BOUNDS {
            return value;
        }
        let (code, mode) = (if is_set(may_be_end) { Code::Gtu } else { Code::Geu }, self.word.max(self.mode(ty)));
        let length = self.scalar(length);
        let (wide, length) =
            (self.rtl.resize(value, mode, self.types.is_signed(ty)), self.rtl.resize(length, mode, false));
        let is_outside = self.rtl.compare(code, wide, length);
        let details = &[Detail::Type(self.unit[array].ty), Detail::Type(ty)];
        self.rtl.location = location;
        self.report_if(is_outside, Fault { check, handler: "out_of_bounds", details, values: &[(value, ty)] });
        value
    }
}
