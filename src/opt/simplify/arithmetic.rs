//! Rules for integer sums, products and quotients.

use rcc_machine::Code::{self, *};
use rcc_machine::Mode;
use rcc_rtl::Value;

use super::{Binary, Simplifier, exponent, fitting};
use crate::analysis::Known;

impl Simplifier<'_> {
    pub(super) fn integer_unary(&mut self, code: Code, operand: Value) -> Option<Value> {
        let mode = self.mode(operand);
        if code == Abs && crate::analysis::is_tracked(mode) && self.known(operand).is_nonnegative() {
            return Some(operand);
        }
        let is_only_use = self.is_single_use(operand);
        Some(match (code, self.operation_of(operand)?) {
            (Neg, (Neg, &[x])) | (Not, (Not, &[x])) | (Bswap, (Bswap, &[x])) => x,
            (Abs, (Neg | Abs, &[x])) => self.same_mode(Abs, x),
            (Neg, (Minus, &[x, y])) if is_only_use => self.binary(Minus, y, x),
            (Neg, (Not, &[x])) => self.binary_constant(Plus, x, 1),
            (Not, (Neg, &[x])) => self.binary_constant(Plus, x, -1),
            (Neg, (Lshiftrt, &[x, count])) if self.integer(count) == Some(i64::from(mode.bits()) - 1) => {
                self.binary(Ashiftrt, x, count)
            }
            (Neg, (Plus, &[x, addend])) if is_only_use && self.integer(addend) == Some(1) => self.same_mode(Not, x),
            (Not, (Plus, &[x, addend])) if self.integer(addend) == Some(-1) => self.same_mode(Neg, x),
            _ => return None,
        })
    }

    pub(super) fn plus(&mut self, sum: Binary) -> Option<Value> {
        let Binary { mode, left, right, .. } = sum;
        if let Some(constant) = sum.constant {
            return self.plus_constant(sum, constant).or_else(|| self.address_sum(sum));
        }
        if left == right {
            return Some(self.promising_constant(Ashift, left, 1, sum.no_signed_wrap));
        }
        for (first, second) in sum.orders() {
            if let Some(negated) = self.unary_of(first, Neg) {
                return Some(self.binary(Minus, second, negated));
            }
            if let Some((shifted, count)) = self.only_with_constant(first, Ashift)
                && let Some(negated) = self.unary_of(shifted, Neg)
                && self.is_single_use(shifted)
                && !self.for_address
            {
                let subtrahend = self.binary_constant(Ashift, negated, count);
                return Some(self.binary(Minus, second, subtrahend));
            }
            if let Some((minuend, _)) = self.binary_of(first, Minus).filter(|&(_, subtrahend)| subtrahend == second) {
                return Some(minuend);
            }
        }
        if let Some(((x, first), (y, second))) =
            self.only_with_constant(left, Plus).zip(self.only_with_constant(right, Plus))
            && (mode == self.word_mode() || !self.for_address)
        {
            let rest = self.binary(Plus, x, y);
            return Some(self.binary_constant(Plus, rest, first.wrapping_add(second)));
        }
        self.like_terms(sum, 1)
            .or_else(|| self.rotation(sum))
            .or_else(|| self.byte_shuffle(sum))
            .or_else(|| self.address_sum(sum))
    }

    fn plus_constant(&mut self, sum: Binary, constant: i64) -> Option<Value> {
        let left = sum.left;
        if let Some((x, inner)) = self.with_constant(left, Plus) {
            let is_exact = fitting(sum.mode, inner.checked_add(constant)).is_some();
            let no_signed_wrap = sum.no_signed_wrap && self.cannot_wrap(left) && is_exact;
            return Some(self.promising_constant(Plus, x, inner.wrapping_add(constant), no_signed_wrap));
        }
        match self.operation_of(left)? {
            (Not, &[x]) if constant == 1 => Some(self.same_mode(Neg, x)),
            (Neg, &[x]) if constant == -1 => Some(self.same_mode(Not, x)),
            (Minus, &[minuend, x]) if self.integer(minuend).is_some() && self.is_single_use(left) => {
                let minuend = self.binary(Plus, minuend, sum.right);
                Some(self.binary(Minus, minuend, x))
            }
            // (x ^ S) - S, where S is the highest bit that x may have, extends that bit.
            (Xor, &[x, sign]) if self.integer(sign) == Some(constant.wrapping_neg()) && self.is_single_use(left) => {
                let bits = exponent(sum.mode, constant.wrapping_neg())? + 1;
                let fits = bits < sum.mode.bits() && self.known(x).possible() >> bits == 0;
                fits.then(|| self.extend_low_bits(x, bits, true))
            }
            // ((x + C) + y) + K is (x + y) + (C + K).
            (Plus, &[first, second]) if self.is_single_use(left) && !self.for_address => {
                let with_addend = |(term, other)| Some((self.only_with_constant(term, Plus)?, other));
                let ((x, inner), y) = with_addend((first, second)).or_else(|| with_addend((second, first)))?;
                let rest = self.binary(Plus, x, y);
                Some(self.binary_constant(Plus, rest, inner.wrapping_add(constant)))
            }
            _ => None,
        }
    }

    pub(super) fn minus(&mut self, difference: Binary) -> Option<Value> {
        let Binary { mode, left, right, .. } = difference;
        if let Some(constant) = difference.constant {
            let no_signed_wrap = difference.no_signed_wrap && constant != Known::any(mode).min;
            return Some(self.promising_constant(Plus, left, constant.wrapping_neg(), no_signed_wrap));
        }
        if let Some(minuend) = self.integer(left) {
            return self.constant_minus(minuend, right);
        }
        let (x, added) = self.with_constant(left, Plus).unwrap_or((left, 0));
        let (y, subtracted) = self.with_constant(right, Plus).unwrap_or((right, 0));
        if let Some(rest) = self.cancelled(x, y) {
            return Some(self.binary_constant(Plus, rest, added.wrapping_sub(subtracted)));
        }
        if added == subtracted && added != 0 && self.is_single_use(left) && self.is_single_use(right) {
            return Some(self.binary(Minus, x, y));
        }
        if let Some(negated) = self.unary_of(right, Neg) {
            return Some(self.binary(Plus, left, negated));
        }
        self.like_terms(difference, -1).or_else(|| self.address_difference(difference))
    }

    fn constant_minus(&mut self, minuend: i64, subtrahend: Value) -> Option<Value> {
        if minuend == 0 || minuend == -1 {
            return Some(self.same_mode(if minuend == 0 { Neg } else { Not }, subtrahend));
        }
        if let Some((x, addend)) = self.only_with_constant(subtrahend, Plus) {
            let mode = self.mode(x);
            let minuend = self.constant(mode, minuend.wrapping_sub(addend));
            return Some(self.binary(Minus, minuend, x));
        }
        // Nothing is borrowed, and `xor` takes an immediate where a reversed subtraction does not.
        let is_complement = self.known(subtrahend).possible() & !minuend == 0 && super::is_small(minuend);
        (is_complement && !self.for_address && self.with_constant(subtrahend, And).is_some())
            .then(|| self.binary_constant(Xor, subtrahend, minuend))
    }

    /// `left - right`, where the two have a term in common.
    fn cancelled(&mut self, left: Value, right: Value) -> Option<Value> {
        let mode = self.mode(left);
        if let Some(distance) = self.distance(left, right).or((left == right).then_some(0)) {
            return Some(self.constant(mode, distance));
        }
        if let Some(rest) = self.other_operand(left, Plus, right) {
            return Some(rest);
        }
        if let Some(rest) = self.other_operand(right, Plus, left) {
            return Some(self.same_mode(Neg, rest));
        }
        if let Some((_, x, y)) = self.common_operand(left, right, Plus) {
            return Some(self.binary(Minus, x, y));
        }
        if let Some((index, object)) = self.binary_of(left, Plus)
            && let Some(distance) = self.distance(object, right)
        {
            return Some(self.offset(index, distance));
        }
        match (self.binary_of(left, Minus), self.binary_of(right, Minus)) {
            (_, Some((x, y))) if x == left => Some(y),
            (Some((x, y)), _) if x == right => Some(self.same_mode(Neg, y)),
            _ => None,
        }
    }

    /// `x * A + x * B` is `x * (A + B)`, and likewise with a `sign` of -1 for a difference.
    fn like_terms(&mut self, operation: Binary, sign: i64) -> Option<Value> {
        let ((x, first), (y, second)) = (self.as_multiple(operation.left), self.as_multiple(operation.right));
        let factor = first.wrapping_add(second.wrapping_mul(sign));
        // Shifts and a sum are already what a multiplication would become.
        let has_product = [operation.left, operation.right].iter().any(|&term| self.binary_of(term, Mult).is_some());
        (x == y && (has_product || exponent(operation.mode, factor).is_some()))
            .then(|| self.binary_constant(Mult, x, factor))
    }

    fn as_multiple(&self, value: Value) -> (Value, i64) {
        let shifted = || self.shifted(value, Ashift).map(|(x, count)| (x, 1 << count));
        match self.with_constant(value, Mult).or_else(shifted) {
            Some(parts) if self.is_single_use(value) => parts,
            _ => (value, 1),
        }
    }

    pub(super) fn mult(&mut self, product: Binary) -> Option<Value> {
        let Binary { mode, left, .. } = product;
        let Some(factor) = product.constant else {
            let by_power = |(power, other)| Some((self.power_of_two(power)?, other));
            let (count, other) = product.orders().into_iter().find_map(by_power)?;
            return Some(self.binary(Ashift, other, count));
        };
        if let Some(count) = exponent(mode, factor) {
            return Some(self.promising_constant(Ashift, left, count.into(), product.no_signed_wrap && factor > 0));
        }
        if factor == -1 {
            return Some(self.same_mode(Neg, left));
        }
        if let Some(x) = self.unary_of(left, Neg) {
            return Some(self.binary_constant(Mult, x, factor.wrapping_neg()));
        }
        self.rescaled(product, factor).or_else(|| self.address_product(product, factor))
    }

    /// `(x * A) * factor` is `x * (A * factor)`.
    pub(super) fn rescaled(&mut self, product: Binary, factor: i64) -> Option<Value> {
        let (x, inner) = Some(self.as_multiple(product.left)).filter(|&(x, _)| x != product.left)?;
        let is_exact = inner > 0 && factor > 0 && fitting(product.mode, inner.checked_mul(factor)).is_some();
        let no_signed_wrap = product.no_signed_wrap && self.cannot_wrap(product.left) && is_exact;
        Some(self.promising_constant(Mult, x, inner.wrapping_mul(factor), no_signed_wrap))
    }

    /// Matches `1 << count`.
    fn power_of_two(&self, value: Value) -> Option<Value> {
        self.binary_of(value, Ashift).filter(|&(one, _)| self.integer(one) == Some(1)).map(|(_, count)| count)
    }

    pub(super) fn division(&mut self, division: Binary) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = division;
        let (dividend, divisor) = (self.known(left), self.known(right));
        let power = division.constant.and_then(|constant| exponent(mode, constant));
        Some(match (code, division.constant, power) {
            (Div | Udiv, Some(1), _) => left,
            (Div, Some(-1), _) => self.same_mode(Neg, left),
            (Mod, Some(1 | -1), _) => self.constant(mode, 0),
            (Udiv, _, Some(count)) => self.binary_constant(Lshiftrt, left, count.into()),
            (Umod, Some(constant), Some(_)) => self.binary_constant(And, left, constant.wrapping_sub(1)),
            (Div | Mod, ..) if dividend.is_nonnegative() && divisor.is_nonnegative() => {
                self.binary(if code == Div { Udiv } else { Umod }, left, right)
            }
            (Div, Some(1..), Some(count)) if dividend.trailing_zeros() >= count => {
                self.binary_constant(Ashiftrt, left, count.into())
            }
            (Div, Some(constant @ 1..), _) if self.cannot_wrap(left) && self.with_constant(left, Mult).is_some() => {
                let (x, factor) = self.with_constant(left, Mult).filter(|&(_, factor)| factor % constant == 0)?;
                self.promising_constant(Mult, x, factor / constant, true)
            }
            (Umod, ..) if self.facts.decide(self, Ltu, left, right) == Some(true) => left,
            (Udiv, None, _) if self.power_of_two(right).is_some() => {
                let count = self.power_of_two(right)?;
                self.binary(Lshiftrt, left, count)
            }
            (Umod, None, _) if self.power_of_two(right).is_some() => {
                let mask = self.binary_constant(Plus, right, -1);
                self.binary(And, left, mask)
            }
            // A division of double words is a call.
            (Udiv | Umod, ..)
                if mode > self.word_mode() && divisor.min > 0 && fits_word(dividend) && fits_word(divisor) =>
            {
                let (left, right) = (self.resize(left, Mode::SI, false), self.resize(right, Mode::SI, false));
                let narrow = self.binary(code, left, right);
                self.resize(narrow, mode, false)
            }
            _ => return None,
        })
    }

    /// The few rules for TI mode, of whose values nothing is known.
    pub(super) fn wide_binary(&mut self, operation: Binary) -> Option<Value> {
        let Binary { code, left, right, .. } = operation;
        let constant = self.bits(right)?;
        Some(match (code, constant) {
            (Plus | Minus | Ior | Xor | Ashift | Ashiftrt | Lshiftrt, 0)
            | (Mult | Div | Udiv, 1)
            | (And, u128::MAX) => left,
            (And | Mult, 0) => right,
            (Mult, _) if constant.is_power_of_two() => self.binary_constant(Ashift, left, constant.ilog2().into()),
            (Udiv, _) if constant.is_power_of_two() => self.binary_constant(Lshiftrt, left, constant.ilog2().into()),
            (Umod, _) if constant.is_power_of_two() => {
                let mask = self.constant_bits(operation.mode, constant - 1);
                self.binary(And, left, mask)
            }
            _ => return None,
        })
    }
}

fn fits_word(known: Known) -> bool {
    known.min >= 0 && known.max <= u32::MAX.into()
}
