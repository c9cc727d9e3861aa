//! The operators on wide integers. Their results are right in the low bits, and are extended afterwards.

use rcc_front::{BinaryOperator, ExpressionId, UnaryOperator};
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use super::Wide;
use crate::body::Lowering;
use crate::operation::Rvalue;

impl Lowering<'_, '_> {
    pub(super) fn wide_unary(&mut self, operator: UnaryOperator, operand: Wide) -> Wide {
        let ones = self.word_constant(u64::MAX);
        match operator {
            UnaryOperator::Negate => self.negated_if(operand, ones),
            UnaryOperator::Complement => self.build_wide(operand.ty, |this, offset| {
                let word = this.word_at(operand, offset);
                this.rtl.binary(Code::Xor, word, ones)
            }),
        }
    }

    pub(super) fn wide_binary(&mut self, operator: BinaryOperator, left: ExpressionId, right: ExpressionId) -> Rvalue {
        use BinaryOperator::*;
        let (ty, right_type) = (self.unit[left].ty, self.unit[right].ty);
        let (left, right) = (self.value(left), self.value(right));
        if matches!(operator, ShiftLeft | ShiftRight) {
            let count = self.wide_convert(right, right_type, self.types.difference_type).scalar();
            if let Rvalue::Scalar(left) = left {
                return Rvalue::Scalar(self.binary(operator, ty, left, count));
            }
            let count = if operator == ShiftLeft { self.rtl.unary(Code::Neg, self.word, count) } else { count };
            let left = self.as_wide(left, ty);
            let sign = self.sign_of(left);
            let result = self.shifted_down(left, count, sign);
            return self.finished(result);
        }
        let (left, right) = (self.as_wide(left, ty), self.as_wide(right, ty));
        let bitwise = |this: &mut Self, code| {
            this.build_wide(ty, |this, offset| {
                let [left, right] = [left, right].map(|number| this.word_at(number, offset));
                this.rtl.binary(code, left, right)
            })
        };
        let result = match operator {
            And => bitwise(self, Code::And),
            Or => bitwise(self, Code::Ior),
            Xor => bitwise(self, Code::Xor),
            Add | Subtract => {
                let result = self.new_wide(ty);
                self.add_into(result, left, right, operator == Subtract);
                result
            }
            Multiply => self.product(left, right),
            _ => self.divided(left, right, operator == Remainder),
        };
        self.finished(result)
    }

    /// The sum of two words, and its carry.
    fn carrying(&mut self, left: Value, right: Value) -> (Value, Value) {
        let sum = self.rtl.binary(Code::Plus, left, right);
        let carry = self.rtl.compare(Code::Ltu, sum, left);
        (sum, self.rtl.resize(carry, self.word, false))
    }

    /// The result may be one of the operands.
    fn add_into(&mut self, result: Wide, left: Wide, right: Wide, subtracts: bool) {
        let first = self.word_constant(subtracts.into());
        let carry = self.cell(first);
        self.for_each_word(result.ty, |this, offset| {
            let [left, right] = [left, right].map(|number| this.word_at(number, offset));
            let (right, carried) = (this.rtl.binary_constant(Code::Xor, right, -i64::from(subtracts)), this.get(carry));
            let (partial, first) = this.carrying(left, right);
            let (sum, second) = this.carrying(partial, carried);
            let next = this.rtl.binary(Code::Ior, first, second);
            this.set(carry, next);
            this.set_word(result, offset, sum);
        });
    }

    /// `sign` is all ones or zero.
    pub(super) fn negated_if(&mut self, number: Wide, sign: Value) -> Wide {
        let first = self.rtl.binary_constant(Code::And, sign, 1);
        let carry = self.cell(first);
        self.build_wide(number.ty, |this, offset| {
            let (word, carried) = (this.word_at(number, offset), this.get(carry));
            let flipped = this.rtl.binary(Code::Xor, word, sign);
            let (sum, next) = this.carrying(flipped, carried);
            this.set(carry, next);
            sum
        })
    }

    /// A negative count shifts upwards.
    pub(super) fn shifted_down(&mut self, number: Wide, count: Value, sign: Value) -> Wide {
        let (bits, bytes) = (i64::from(self.word.bits()), i64::from(self.word.bytes()));
        let skipped = self.rtl.binary_constant(Code::Ashiftrt, count, u8::BITS.ilog2().into());
        let (skipped, within) = (
            self.rtl.binary_constant(Code::And, skipped, -bytes),
            self.rtl.binary_constant(Code::And, count, bits - 1),
        );
        self.build_wide(number.ty, |this, offset| {
            let from = this.rtl.binary(Code::Plus, offset, skipped);
            let [low, high] = [from, this.rtl.offset(from, bytes)].map(|offset| this.any_word_at(number, offset, sign));
            // In two steps, since a shift by the whole width would be none at all.
            let (high, rest) = (
                this.rtl.binary_constant(Code::Ashift, high, 1),
                this.rtl.binary_constant(Code::Xor, within, bits - 1),
            );
            let (low, high) = (this.rtl.binary(Code::Lshiftrt, low, within), this.rtl.binary(Code::Ashift, high, rest));
            this.rtl.binary(Code::Ior, low, high)
        })
    }

    /// -1, 0 or 1, as an `int`.
    pub(super) fn order(&mut self, left: Wide, right: Wide, is_signed: bool) -> Value {
        let zero = self.int_constant(0);
        let order = self.cell(zero);
        let decide = |this: &mut Self, first, second, code| {
            let (less, greater) = (this.rtl.compare(code, first, second), this.rtl.compare(code, second, first));
            let (own, earlier) = (this.rtl.binary(Code::Minus, greater, less), this.get(order));
            let differs = this.compare_constant(Code::Ne, own, 0);
            let decided = this.rtl.select(differs, own, earlier);
            this.set(order, decided);
        };
        self.for_each_word(left.ty, |this, offset| {
            let [first, second] = [left, right].map(|number| this.word_at(number, offset));
            decide(this, first, second, Code::Ltu);
        });
        if is_signed {
            let [first, second] = [left, right].map(|number| self.sign_of(number));
            decide(self, first, second, Code::Lt);
        }
        self.get(order)
    }

    /// Long multiplication, of which only the low half is wanted.
    fn product(&mut self, left: Wide, right: Wide) -> Wide {
        let (result, size, zero) =
            (self.zeroed(left.ty), self.word_constant(self.types.size(left.ty)), self.word_constant(0));
        self.for_each_word(left.ty, |this, row| {
            let (factor, carry, rest) =
                (this.word_at(left, row), this.cell(zero), this.rtl.binary(Code::Minus, size, row));
            this.for_each_offset(rest, this.word.bytes().into(), |this, column| {
                let (other, place) = (this.word_at(right, column), this.rtl.binary(Code::Plus, row, column));
                let [mut low, mut high] =
                    [Code::Mult, Code::UmulHighpart].map(|code| this.rtl.binary(code, factor, other));
                for addend in [this.word_at(result, place), this.get(carry)] {
                    let carried;
                    (low, carried) = this.carrying(low, addend);
                    high = this.rtl.binary(Code::Plus, high, carried);
                }
                this.set_word(result, place, low);
                this.set(carry, high);
            });
        });
        result
    }

    /// Doubles a number in place and adds a bit, and returns the bit that leaves.
    fn double(&mut self, number: Wide, bit: Value) -> Value {
        let carry = self.cell(bit);
        self.for_each_word(number.ty, |this, offset| {
            let (word, carried) = (this.word_at(number, offset), this.get(carry));
            let (doubled, next) = this.carrying(word, word);
            let doubled = this.rtl.binary(Code::Ior, doubled, carried);
            this.set_word(number, offset, doubled);
            this.set(carry, next);
        });
        self.get(carry)
    }

    /// Divides the magnitudes a bit at a time. The dividend moves up into the remainder, and the quotient follows it.
    fn divided(&mut self, left: Wide, right: Wide, wants_remainder: bool) -> Wide {
        let [left_sign, right_sign] = [left, right].map(|number| self.sign_of(number));
        let (quotient, divisor, remainder) =
            (self.negated_if(left, left_sign), self.negated_if(right, right_sign), self.zeroed(left.ty));
        let (bits, zero) = (self.word_constant(8 * self.types.size(left.ty)), self.word_constant(0));
        self.for_each_offset(bits, 1, |this, _| {
            let next = this.double(quotient, zero);
            let lost = this.double(remainder, next);
            let (order, lost) = (this.order(remainder, divisor, false), this.rtl.resize(lost, Mode::SI, false));
            let reaches = this.compare_constant(Code::Ge, order, 0);
            let goes = this.rtl.binary(Code::Ior, reaches, lost);
            this.unless(goes, [], |this| {
                this.add_into(remainder, remainder, divisor, true);
                let lowest = this.word_at(quotient, zero);
                let lowest = this.rtl.binary_constant(Code::Ior, lowest, 1);
                this.set_word(quotient, zero, lowest);
                []
            });
        });
        let sign = self.rtl.binary(Code::Xor, left_sign, right_sign);
        if wants_remainder { self.negated_if(remainder, left_sign) } else { self.negated_if(quotient, sign) }
    }
}
