//! What is known of one integer: some of its bits, and a signed range. Each tightens the other.

use rcc_machine::{Code, Mode};

use super::Orderings;

/// Whether anything is ever known of values of this mode.
#[inline]
pub fn is_tracked(mode: Mode) -> bool {
    matches!(mode, Mode::SI | Mode::DI)
}

/// For SI mode every field is sign-extended, as constants are.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Known {
    pub zeros: i64,
    pub ones: i64,
    pub min: i64,
    pub max: i64,
}

impl Known {
    #[inline]
    pub fn any(mode: Mode) -> Known {
        let max = if mode == Mode::SI { i32::MAX.into() } else { i64::MAX };
        Known { zeros: 0, ones: 0, min: !max, max }
    }

    #[inline]
    pub fn constant(value: i64) -> Known {
        Known { zeros: !value, ones: value, min: value, max: value }
    }

    #[inline]
    pub fn range(mode: Mode, min: i64, max: i64) -> Known {
        Known { zeros: 0, ones: 0, min, max }.or_any(mode)
    }

    #[inline]
    pub fn unsigned_range(mode: Mode, low: u64, high: u64) -> Known {
        Known::range(mode, mode.wrap(low as i64), mode.wrap(high as i64))
    }

    #[inline]
    pub fn bits(mode: Mode, zeros: i64, ones: i64) -> Known {
        Known::any(mode).with_bits(mode, zeros, ones)
    }

    /// A value that is the extension of its low `bits`.
    pub fn extended(mode: Mode, bits: u32, signed: bool) -> Known {
        if bits == 0 || bits >= mode.bits() {
            return Known::any(mode);
        }
        let max = ((1u64 << (bits - u32::from(signed))) - 1) as i64;
        Known::range(mode, if signed { !max } else { 0 }, max)
    }

    #[inline]
    pub(super) fn with_bits(self, mode: Mode, zeros: i64, ones: i64) -> Known {
        Known { zeros: self.zeros | mode.wrap(zeros), ones: self.ones | mode.wrap(ones), ..self }.or_any(mode)
    }

    /// A contradiction describes code that never runs, of which it is safe to know nothing.
    #[inline]
    fn or_any(self, mode: Mode) -> Known {
        self.tightened(mode).unwrap_or_else(|| Known::any(mode))
    }

    /// `None` if no value fits.
    #[inline]
    fn tightened(self, mode: Mode) -> Option<Known> {
        let Known { mut zeros, mut ones, .. } = self;
        let sign = Known::any(mode).min;
        let is_nonnegative = zeros < 0 || self.min >= 0;
        let is_negative = ones < 0 || self.max < 0;
        let min = self.min.max(if is_nonnegative { ones } else { ones | sign });
        let max = self.max.min(if is_negative { !zeros } else { !zeros & !sign });
        let common = !u64::MAX.checked_shr((min ^ max).leading_zeros()).unwrap_or(0) as i64;
        zeros |= !min & common;
        ones |= min & common;
        (min <= max && zeros & ones == 0).then_some(Known { zeros, ones, min, max })
    }

    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// The bits that may be set.
    #[inline]
    pub fn possible(self) -> i64 {
        !self.zeros
    }

    #[inline]
    pub fn contains(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value) && value & self.zeros == 0 && !value & self.ones == 0
    }

    #[inline]
    pub fn is_nonnegative(self) -> bool {
        self.min >= 0
    }

    #[inline]
    pub fn is_boolean(self) -> bool {
        self.min >= 0 && self.max <= 1
    }

    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many of the high bits are equal to the sign bit, itself included.
    #[inline]
    pub fn sign_bits(self, mode: Mode) -> u32 {
        let magnitude = |value: i64| value ^ (value >> 63);
        (magnitude(self.min) | magnitude(self.max)).leading_zeros() + mode.bits() - 64
    }

    /// The least and the greatest value as unsigned.
    #[inline]
    pub fn unsigned_bounds(self, mode: Mode) -> (u64, u64) {
        if self.min >= 0 || self.max < 0 {
            (mode.unsigned(self.min), mode.unsigned(self.max))
        } else {
            (mode.unsigned(self.ones), mode.unsigned(!self.zeros))
        }
    }

    /// What holds of a value that is described by one or the other.
    #[inline]
    pub fn join(self, other: Known) -> Known {
        Known {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// What holds of a value that is described by both, if there is such a value.
    #[inline]
    pub fn meet(self, mode: Mode, other: Known) -> Option<Known> {
        let (zeros, ones) = (self.zeros | other.zeros, self.ones | other.ones);
        Known { zeros, ones, min: self.min.max(other.min), max: self.max.min(other.max) }.tightened(mode)
    }

    /// The ways in which this value may be related to `other`.
    pub fn orderings(self, mode: Mode, other: Known) -> Orderings {
        let (low, high) = self.unsigned_bounds(mode);
        let (other_low, other_high) = other.unsigned_bounds(mode);
        let bits_differ = self.zeros & other.ones | self.ones & other.zeros != 0;
        let impossible = [
            (Code::Eq, bits_differ || self.max < other.min || self.min > other.max),
            (Code::Lt, self.min >= other.max),
            (Code::Gt, self.max <= other.min),
            (Code::Ltu, low >= other_high),
            (Code::Gtu, high <= other_low),
        ];
        let has_same_sign = self.min >= 0 && other.min >= 0 || self.max < 0 && other.max < 0;
        let mut orderings = if has_same_sign { Orderings::SAME_SIGN } else { Orderings::all(mode) };
        for (code, is_impossible) in impossible {
            if is_impossible {
                orderings = orderings.without(Orderings::of(code, mode));
            }
        }
        orderings
    }

    /// What is known of this value once `self code other` has been found to hold; `None` if it cannot.
    pub fn given(self, mode: Mode, code: Code, other: Known) -> Option<Known> {
        let (mut min, mut max) = (self.min, self.max);
        let (other_low, other_high) = other.unsigned_bounds(mode);
        match code {
            Code::Eq => return self.meet(mode, other),
            Code::Ne if other.as_constant() == Some(min) => min = min.checked_add(1)?,
            Code::Ne if other.as_constant() == Some(max) => max = max.checked_sub(1)?,
            Code::Lt => max = max.min(other.max.checked_sub(1)?),
            Code::Le => max = max.min(other.max),
            Code::Gt => min = min.max(other.min.checked_add(1)?),
            Code::Ge => min = min.max(other.min),
            Code::Ltu => return self.within_unsigned(mode, 0, other_high.checked_sub(1)?),
            Code::Leu => return self.within_unsigned(mode, 0, other_high),
            Code::Gtu => return self.within_unsigned(mode, other_low.checked_add(1)?, u64::MAX),
            Code::Geu => return self.within_unsigned(mode, other_low, u64::MAX),
            _ => {}
        }
        Known { min, max, ..self }.tightened(mode)
    }

    fn within_unsigned(self, mode: Mode, low: u64, high: u64) -> Option<Known> {
        let (own_low, own_high) = self.unsigned_bounds(mode);
        let (low, high) = (low.max(own_low), high.min(own_high));
        if low > high { None } else { self.meet(mode, Known::unsigned_range(mode, low, high)) }
    }

    /// Jumps ahead of a description that has grown from `self` to `grown`, so that it stops growing soon.
    pub fn widened(self, mode: Mode, grown: Known, is_last_step: bool) -> Known {
        const LOW_BITS: i64 = 0x3f;
        const STEPS: [i64; 4] = [0xff, 0xffff, 0x7fff_ffff, 0xffff_ffff];
        let any = Known::any(mode);
        let step_over = |bound: i64| {
            let step = STEPS.into_iter().find(|&step| step >= bound && !is_last_step);
            step.map_or(any.max, |step| step.min(any.max))
        };
        let max = if grown.max > self.max { step_over(grown.max) } else { grown.max };
        let min = match grown.min {
            min if min == self.min => min,
            0.. if !is_last_step => 0,
            _ => any.min,
        };
        // A carry moves upward, so only the lowest bits are likely to stay known.
        let lost = self.zeros ^ grown.zeros | self.ones ^ grown.ones;
        let kept = !lost & lost.wrapping_sub(1) & LOW_BITS;
        Known { zeros: grown.zeros & kept, ones: grown.ones & kept, min, max }.or_any(mode).join(grown)
    }
}
