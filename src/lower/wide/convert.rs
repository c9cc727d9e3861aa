//! Conversions to and from wide integers. Those of reals go by digits of 32 bits, each step of which is exact.

use rcc_front::{Type, TypeKind};
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use super::Wide;
use crate::body::Lowering;
use crate::operation::Rvalue;

const DIGIT_BYTES: u32 = 4;

/// The bits of a real's significand.
fn precision(mode: Mode) -> i64 {
    match mode {
        Mode::HF => 11,
        Mode::SF => 24,
        Mode::DF => 53,
        _ => 113,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn wide_convert(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let types = self.types;
        match value {
            _ if !types.is_wide(from) && !types.is_wide(to) => self.convert(value, from, to),
            Rvalue::Complex([real, _]) => self.wide_convert(Rvalue::Scalar(real), self.element_type(from), to),
            Rvalue::Scalar(real) if types.is_real(from) => self.wide_from_real(real, from, to),
            Rvalue::Scalar(value) => self.wide_from_scalar(value, from, to),
            _ => {
                let number = self.as_wide(value, from);
                self.convert_wide(number, to)
            }
        }
    }

    fn wide_from_scalar(&mut self, value: Value, from: Type, to: Type) -> Rvalue {
        let is_signed = self.format(from).is_some_and(|format| format.is_signed);
        let mode = self.rtl.mode(value).max(self.word);
        let (value, result) = (self.rtl.resize(value, mode, is_signed), self.new_wide(to));
        let is_negative = if is_signed { self.compare_constant(Code::Lt, value, 0) } else { self.int_constant(0) };
        let (above, size) = (self.rtl.unary(Code::Neg, Mode::SI, is_negative), self.word_constant(self.types.size(to)));
        self.fill(result.memory, above, size);
        self.store_raw(result.memory, mode, value);
        self.finished(result)
    }

    fn convert_wide(&mut self, number: Wide, to: Type) -> Rvalue {
        Rvalue::Scalar(match self.types.kind(to) {
            TypeKind::Complex(part) => {
                let real = self.convert_wide(number, part);
                return self.convert(real, part, to);
            }
            TypeKind::Bool => {
                let zero = self.zeroed(number.ty);
                let order = self.order(number, zero, false);
                self.compare_constant(Code::Ne, order, 0)
            }
            TypeKind::Real(_) => self.real_from_wide(number, to),
            _ if self.types.is_wide(to) => {
                let sign = self.sign_of(number);
                let result = self.build_wide(to, |this, offset| this.any_word_at(number, offset, sign));
                return self.finished(result);
            }
            _ => {
                let low = self.load_raw(number.memory, self.mode(to), self.mode(to));
                self.narrowed(low, to)
            }
        })
    }

    fn real_constant(&mut self, number: u64, ty: Type) -> Value {
        let mode = self.mode(ty);
        let bits = rcc_machine::evaluate::evaluate(Code::Float, mode, Mode::DI, &[number.into()])
            .expect("it is a conversion")
            .bits;
        self.rtl.constant_bits(mode, bits)
    }

    fn wide_from_real(&mut self, real: Value, from: Type, to: Type) -> Rvalue {
        let ty = if self.types.size(from) < self.types.size(Type::FLOAT) { Type::FLOAT } else { from };
        let (real, mode, result) = (self.convert_scalar(real, from, ty), self.mode(ty), self.zeroed(to));
        let (magnitude, radix, zero) =
            (self.rtl.unary(Code::Abs, mode, real), self.real_constant(1 << u32::BITS, ty), self.word_constant(0));
        let (rest, offset) = (self.cell(magnitude), self.cell(zero));
        let last = self.types.size(to) as i64 - i64::from(DIGIT_BYTES);
        let step = |this: &mut Self, value, code, direction: i64| {
            let (scaled, place) = (this.rtl.binary(code, value, radix), this.get(offset));
            let place = this.rtl.offset(place, direction * i64::from(DIGIT_BYTES));
            this.set(rest, scaled);
            this.set(offset, place);
        };
        // First to the highest digit, and then down again.
        let is_long = |this: &mut Self| {
            let (value, place) = (this.get(rest), this.get(offset));
            let (is_large, has_room) =
                (this.rtl.compare(Code::Ge, value, radix), this.compare_constant(Code::Lt, place, last));
            this.rtl.binary(Code::And, is_large, has_room)
        };
        self.repeat_while(is_long, |this| {
            let value = this.get(rest);
            step(this, value, Code::Div, 1);
        });
        let has_digit = |this: &mut Self| {
            let place = this.get(offset);
            this.compare_constant(Code::Ge, place, 0)
        };
        self.repeat_while(has_digit, |this| {
            let (value, place) = (this.get(rest), this.get(offset));
            let (digit, memory) =
                (this.convert_scalar(value, ty, Type::UNSIGNED_INT), this.part_at(result, place, DIGIT_BYTES));
            this.store_raw(memory, Mode::SI, digit);
            let whole = this.convert_scalar(digit, Type::UNSIGNED_INT, ty);
            let fraction = this.rtl.binary(Code::Minus, value, whole);
            step(this, fraction, Code::Mult, -1);
        });
        let is_negative = self.compare_constant(Code::Lt, real, 0);
        let is_negative = self.rtl.resize(is_negative, self.word, false);
        let sign = self.rtl.unary(Code::Neg, self.word, is_negative);
        let result = self.negated_if(result, sign);
        self.finished(result)
    }

    /// How many bits there are up to the highest that is set.
    pub(super) fn bit_length(&mut self, number: Wide) -> Value {
        let zero = self.word_constant(0);
        let length = self.cell(zero);
        self.for_each_word(number.ty, |this, offset| {
            let (word, below) = (this.word_at(number, offset), this.rtl.binary_constant(Code::Mult, offset, 8));
            let (end, zeros) =
                (this.rtl.offset(below, this.word.bits().into()), this.rtl.unary(Code::Clz, this.word, word));
            let (own, earlier) = (this.rtl.binary(Code::Minus, end, zeros), this.get(length));
            let is_set = this.compare_constant(Code::Ne, word, 0);
            let latest = this.rtl.select(is_set, own, earlier);
            this.set(length, latest);
        });
        self.get(length)
    }

    /// Keeps two bits more than the real has, and notes in the lowest whether any were dropped. Then only the last
    /// digit's addition rounds, and it rounds as the whole number would.
    fn real_from_wide(&mut self, number: Wide, ty: Type) -> Value {
        let (mode, sign, zero) = (self.mode(ty), self.sign_of(number), self.word_constant(0));
        let (magnitude, kept_bits) = (self.negated_if(number, sign), precision(mode) + 2);
        let length = self.bit_length(magnitude);
        let excess = self.rtl.offset(length, -kept_bits);
        let is_long = self.compare_constant(Code::Gt, excess, 0);
        let dropped = self.rtl.select(is_long, excess, zero);
        let (kept, back) = (self.shifted_down(magnitude, dropped, zero), self.rtl.unary(Code::Neg, self.word, dropped));
        let restored = self.shifted_down(kept, back, zero);
        let lost = self.order(magnitude, restored, false);

        let digits = (kept_bits as u64).div_ceil(u32::BITS.into());
        let mut real = self.rtl.constant(mode, 0);
        for index in (0..digits).rev() {
            let digit = self.load_raw(kept.memory.at(index * u64::from(DIGIT_BYTES)), Mode::SI, Mode::SI);
            let digit = if index == 0 { self.rtl.binary(Code::Ior, digit, lost) } else { digit };
            let digit = self.convert_scalar(digit, Type::UNSIGNED_INT, ty);
            if index + 1 < digits {
                let radix = self.real_constant(1 << u32::BITS, ty);
                real = self.rtl.binary(Code::Mult, real, radix);
            }
            real = self.rounded(Code::Plus, mode, &[real, digit]);
        }
        let result = self.cell(real);
        self.for_each_offset(dropped, 1, |this, _| {
            let value = this.get(result);
            let doubled = this.rounded(Code::Plus, mode, &[value, value]);
            this.set(result, doubled);
        });
        let (real, is_negative) = (self.get(result), self.compare_constant(Code::Ne, sign, 0));
        self.unless(is_negative, [real], |this| [this.rtl.unary(Code::Neg, mode, real)])[0]
    }
}
