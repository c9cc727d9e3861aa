//! Rules for shifts and rotates.

use rcc_machine::Code::*;
use rcc_machine::immediate;
use rcc_rtl::Value;

use super::{Binary, Simplifier, is_small};

impl Simplifier<'_> {
    pub(super) fn shift(&mut self, shift: Binary) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = shift;
        let last = i64::from(mode.bits()) - 1;
        if code == Ashiftrt && self.known(left).is_nonnegative() {
            return Some(self.binary(Lshiftrt, left, right));
        }
        let Some(count) = shift.constant else { return self.variable_shift(shift, last) };
        match code {
            _ if count & last == 0 => Some(left),
            _ if count & last != count => Some(self.binary_constant(code, left, count & last)),
            Rotate => Some(self.binary_constant(Rotatert, left, -count & last)),
            Rotatert => {
                let (x, inner) = self.with_constant(left, Rotatert)?;
                if !self.is_single_use(left) {
                    return None;
                }
                Some(self.binary_constant(Rotatert, x, inner.wrapping_add(count) & last))
            }
            Ashift => self.repeated_shift(shift, count).or_else(|| self.left_shift(shift, count as u32)),
            _ => self.repeated_shift(shift, count).or_else(|| self.right_shift(shift, count as u32)),
        }
    }

    /// Only the low bits of a count matter.
    fn variable_shift(&mut self, shift: Binary, last: i64) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = shift;
        let narrow = self.unary_of(right, SignExtend).or_else(|| self.unary_of(right, ZeroExtend));
        let is_zero_extended = self.unary_of(right, ZeroExtend).is_some();
        let count = narrow.unwrap_or(right);
        let mut simpler = self.stripped(count, last);
        if let Some((minuend, x)) = self.binary_of(simpler, Minus)
            && self.integer(minuend).is_some_and(|minuend| minuend & last == 0)
            && self.is_single_use(simpler)
        {
            simpler = self.same_mode(Neg, x);
        }
        let is_64_bit = self.is_64_bit();
        (simpler != count || is_zero_extended && is_64_bit).then(|| {
            let count = self.resize(simpler, mode, is_64_bit);
            self.binary(code, left, count)
        })
    }

    fn repeated_shift(&mut self, shift: Binary, count: i64) -> Option<Value> {
        let (x, inner) = self.shifted(shift.left, shift.code)?;
        let (total, width) = (count + i64::from(inner), i64::from(shift.mode.bits()));
        // Keeps a sign extension whole while something else uses it.
        if self.sign_extension(shift.left).is_some() && !self.is_single_use(shift.left) {
            return None;
        }
        if total >= width && shift.code != Ashiftrt {
            return Some(self.constant(shift.mode, 0));
        }
        let no_signed_wrap = shift.no_signed_wrap && self.cannot_wrap(shift.left);
        Some(self.promising_constant(shift.code, x, total.min(width - 1), no_signed_wrap))
    }

    fn left_shift(&mut self, shift: Binary, count: u32) -> Option<Value> {
        let Binary { mode, left, right, .. } = shift;
        let stripped = self.stripped(left, (mode.mask() >> count) as i64);
        if stripped != left && (self.is_single_use(left) || self.sign_extension(left).is_some()) {
            return Some(self.binary(Ashift, stripped, right));
        }
        if let Some((x, inner)) = self.shifted(left, Lshiftrt).or_else(|| self.shifted(left, Ashiftrt)) {
            let is_exact = self.known(x).trailing_zeros() >= inner;
            if inner == count && (is_exact || is_small(-1 << count)) {
                return Some(self.binary_constant(And, x, -1 << count));
            }
        }
        if self.with_constant(left, Mult).is_some() {
            return self.rescaled(shift, 1 << count);
        }
        self.scaled_field(shift, count).or_else(|| self.address_product(shift, 1 << count))
    }

    /// `((x >> A) & M) << B`, the usual index of a table, is `(x >> (A - B)) & (M << B)`.
    fn scaled_field(&mut self, shift: Binary, count: u32) -> Option<Value> {
        let field = self.unary_of(shift.left, SignExtend).unwrap_or(shift.left);
        let (lowered, mask) = self.only_with_constant(field, And)?;
        if !self.is_single_use(shift.left) {
            return None;
        }
        let (x, position) = self.shifted(lowered, Lshiftrt)?;
        if !self.is_single_use(lowered) {
            return None;
        }
        if position < count || count >= immediate::BITS - 1 || !(0..immediate::LIMIT >> count).contains(&mask) {
            return None;
        }
        let lowered = self.binary_constant(Lshiftrt, x, (position - count).into());
        let scaled = self.binary_constant(And, lowered, mask << count);
        Some(self.resize(scaled, shift.mode, true))
    }

    fn right_shift(&mut self, shift: Binary, count: u32) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = shift;
        let stripped = self.stripped(left, -1 << count);
        if stripped != left {
            return Some(self.binary(code, stripped, right));
        }
        if let Some((x, inner)) = self.shifted(left, Ashift) {
            // The low bits that two opposite shifts clear are dropped anyway.
            let lowered = self.shifted(x, Lshiftrt).or_else(|| self.shifted(x, Ashiftrt));
            if let Some((whole, _)) = lowered.filter(|&(_, first)| first == inner && inner <= count) {
                return Some(self.binary(code, whole, right));
            }
            let known = self.known(x);
            let loses_nothing = match code {
                Ashiftrt => self.cannot_wrap(left) || known.sign_bits(mode) > inner,
                _ => known.is_nonnegative() && known.sign_bits(mode) >= inner,
            };
            if loses_nothing {
                let code = if inner > count { Ashift } else { code };
                return Some(self.binary_constant(code, x, inner.abs_diff(count).into()));
            }
            if code == Lshiftrt && inner == count {
                return Some(self.extend_low_bits(x, mode.bits() - count, false));
            }
        }
        if code != Lshiftrt {
            return None;
        }
        if let Some((x, _)) = self.shifted(left, Ashiftrt)
            && count == mode.bits() - 1
        {
            return Some(self.binary(Lshiftrt, x, right));
        }
        // A mask is a smaller constant after the shift.
        let (x, mask) = self.only_with_constant(left, And)?;
        let lowered_mask = (mode.unsigned(mask) >> count) as i64;
        (is_small(lowered_mask) || mask > 0 && mask.trailing_zeros() >= count).then(|| {
            let lowered = self.binary(Lshiftrt, x, right);
            self.binary_constant(And, lowered, lowered_mask)
        })
    }
}
