//! Rules that make one comparison of two.

use rcc_machine::Code::{self, *};
use rcc_machine::Mode;
use rcc_rtl::Value;

use super::{Binary, Comparison, Simplifier};
use crate::analysis::{Known, Orderings, is_tracked};

/// The `count` values from `first` on, going round from the greatest to the least.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Interval {
    first: u128,
    count: u128,
    mode: Mode,
}

impl Interval {
    /// The values `x` for which `x + addend code constant` holds.
    pub fn of(code: Code, mode: Mode, addend: i64, constant: i64) -> Interval {
        let origin = if code == code.unsigned() { 0 } else { Known::any(mode).min };
        let below = u128::from(mode.unsigned(constant.wrapping_sub(origin)));
        let (first, count) = match code {
            Eq | Ne => (constant, 1),
            Lt | Ltu | Ge | Geu => (origin, below),
            _ => (origin, below + 1),
        };
        let interval = Interval { first: mode.unsigned(first.wrapping_sub(addend)).into(), count, mode };
        if matches!(code, Eq | Lt | Ltu | Le | Leu) { interval } else { interval.complement() }
    }

    pub fn complement(self) -> Interval {
        Interval {
            first: (self.first + self.count) & self.mode.mask(),
            count: self.mode.mask() + 1 - self.count,
            ..self
        }
    }

    /// The values in either, if they make one interval.
    pub fn union(self, other: Interval) -> Option<Interval> {
        let extended = |first: Interval, second: Interval| {
            let gap = second.first.wrapping_sub(first.first) & self.mode.mask();
            let count = first.count.max(gap + second.count).min(self.mode.mask() + 1);
            (gap <= first.count).then_some(Interval { count, ..first })
        };
        extended(self, other).or_else(|| extended(other, self))
    }

    /// The least and the greatest value, unless there is none or the interval goes round as signed numbers do.
    pub fn signed_bounds(self) -> Option<(i64, i64)> {
        let [low, high] = [self.first, self.first + self.count.checked_sub(1)?].map(|end| self.mode.wrap(end as i64));
        (low <= high).then_some((low, high))
    }

    /// If the two differ in one bit alone, as the cases of a letter do: that bit, and the interval that has it set.
    pub fn twin(self, other: Interval) -> Option<(i64, Interval)> {
        let bit = self.first ^ other.first;
        let upper = if self.first & bit == 0 { other } else { self };
        let stays_set = || (1..=bit - upper.first % bit).contains(&upper.count);
        (self.count == other.count && bit.is_power_of_two() && stays_set()).then(|| (self.mode.wrap(bit as i64), upper))
    }

    /// An addend, a comparison and a constant, as [`Interval::of`] takes them.
    pub fn test(self) -> (i64, Code, i64) {
        let Interval { first, count, mode } = self;
        let (start, end) = (mode.wrap(first as i64), mode.wrap((first + count) as i64));
        let least = Known::any(mode).min;
        match count {
            0 => (0, Ltu, 0),
            1 => (0, Eq, start),
            _ if count > mode.mask() => (0, Geu, 0),
            _ if count == mode.mask() => (0, Ne, end),
            _ if start == 0 || start == least => (0, if start == 0 { Ltu } else { Lt }, end),
            _ if end == 0 || end == least => (0, if end == 0 { Geu } else { Ge }, start),
            _ if count > mode.mask() / 2 => (end.wrapping_neg(), Geu, start.wrapping_sub(end)),
            _ => (start.wrapping_neg(), Ltu, count as i64),
        }
    }
}

impl Simplifier<'_> {
    /// `and`, `ior` or `xor` of two comparisons.
    pub(super) fn logic(&mut self, operation: Binary) -> Option<Value> {
        let (first, second) = (self.comparison_of(operation.left)?, self.comparison_of(operation.right)?);
        let either = match operation.code {
            Ior => self.either(first, second)?,
            And => {
                let neither = self.either(self.reversed(first), self.reversed(second))?;
                self.reversed(neither)
            }
            _ => return None,
        };
        Some(self.build_comparison(operation.mode, either))
    }

    /// One comparison that holds when either does.
    fn either(&mut self, first: Comparison, second: Comparison) -> Option<Comparison> {
        let mode = self.mode(first.left);
        let second = if second.left == first.right { second.swapped() } else { second };
        if (first.left, first.right) == (second.left, second.right) {
            let orderings = Orderings::of(first.code, mode) | Orderings::of(second.code, mode);
            if orderings == Orderings::all(mode) {
                return Some(self.settled(true));
            }
            let code = orderings.code(mode)?;
            let were_quiet = mode.is_float() && first.code.is_quiet_comparison() && second.code.is_quiet_comparison();
            return (!were_quiet || code.is_quiet_comparison()).then_some(Comparison { code, ..first });
        }
        if !is_tracked(mode) || self.mode(second.left) != mode {
            return None;
        }
        let ((x, first_values), (y, second_values)) = (self.interval_of(first)?, self.interval_of(second)?);
        if x == y {
            let (addend, code, constant) = first_values.union(second_values)?.test();
            let left = self.binary_constant(Plus, x, addend);
            return Some(Comparison { code, left, right: self.constant(mode, constant) });
        }
        let are_alike =
            (first.code, first.right) == (second.code, second.right) && self.integer(first.right) == Some(0);
        let code = match first.code {
            Ne | Lt if are_alike => Ior,
            Ge if are_alike => And,
            _ => return None,
        };
        Some(Comparison { left: self.binary(code, first.left, second.left), ..first })
    }

    fn interval_of(&self, comparison: Comparison) -> Option<(Value, Interval)> {
        let (x, addend) = self.with_constant(comparison.left, Plus).unwrap_or((comparison.left, 0));
        Some((x, Interval::of(comparison.code, self.mode(x), addend, self.integer(comparison.right)?)))
    }
}
