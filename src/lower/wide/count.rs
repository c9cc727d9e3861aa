//! Counting the bits of wide integers.

use rcc_front::{Builtin, ExpressionId};
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use super::Wide;
use crate::body::Lowering;

impl Lowering<'_, '_> {
    pub fn count_wide_bits(&mut self, builtin: Builtin, operand: ExpressionId) -> Value {
        let number = self.wide(operand);
        let count = match builtin {
            Builtin::Clz | Builtin::Clrsb => {
                let sign = self.sign_of(number);
                let flipped = self.combined(number, |this, word| this.rtl.binary(Code::Xor, word, sign));
                let width = self.word_constant((self.width_of(number) - u32::from(builtin == Builtin::Clrsb)).into());
                let length = self.bit_length(flipped);
                self.rtl.binary(Code::Minus, width, length)
            }
            Builtin::Ctz | Builtin::Ffs => {
                // Only the lowest bit that is set is in the negation too.
                let ones = self.word_constant(u64::MAX);
                let negated = self.negated_if(number, ones);
                let lowest = self.build_wide(number.ty, |this, offset| {
                    let [own, other] = [number, negated].map(|number| this.word_at(number, offset));
                    this.rtl.binary(Code::And, own, other)
                });
                let position = self.bit_length(lowest);
                self.rtl.offset(position, -i64::from(builtin == Builtin::Ctz))
            }
            _ => {
                let zero = self.word_constant(0);
                let total = self.cell(zero);
                self.for_each_word(number.ty, |this, offset| {
                    let (word, earlier) = (this.word_at(number, offset), this.get(total));
                    let own = this.rtl.unary(Code::Popcount, this.word, word);
                    let sum = this.rtl.binary(Code::Plus, earlier, own);
                    this.set(total, sum);
                });
                let total = self.get(total);
                self.rtl.binary_constant(Code::And, total, if builtin == Builtin::Parity { 1 } else { -1 })
            }
        };
        self.rtl.resize(count, Mode::SI, false)
    }

    fn combined(&mut self, number: Wide, change: impl FnOnce(&mut Self, Value) -> Value) -> Wide {
        self.build_wide(number.ty, |this, offset| {
            let word = this.word_at(number, offset);
            change(this, word)
        })
    }
}
