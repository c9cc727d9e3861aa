//! Intervals of integers of at most 64 bits.

use std::fmt;

use rcc_front::{BinaryOperator, Comparison, IntegerFormat};

/// Both ends belong to it, and it is empty if they cross.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    /// Holds every value of every type, and leaves room for arithmetic.
    pub const ANY: Range = Range::new(-(1 << 80), 1 << 80);
    pub const ZERO: Range = Range::exactly(0);

    pub const fn new(low: i128, high: i128) -> Range {
        Range { low, high }
    }

    pub const fn exactly(number: i128) -> Range {
        Range::new(number, number)
    }

    pub fn of(format: Option<IntegerFormat>) -> Range {
        format.map(IntegerFormat::bounds).map_or(Range::ANY, |(low, high)| Range::new(low, high))
    }

    pub fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, other: Range) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn meet(self, other: Range) -> Range {
        Range::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn join(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn plus(self, other: Range) -> Range {
        Range::new(self.low + other.low, self.high + other.high)
    }

    pub fn negated(self) -> Range {
        Range::new(-self.high, -self.low)
    }

    pub fn times(self, other: Range) -> Range {
        self.corners(other, |a, b| a.saturating_mul(b).clamp(Range::ANY.low, Range::ANY.high))
    }

    fn corners(self, other: Range, operation: impl Fn(i128, i128) -> i128) -> Range {
        let row = |left| Range::exactly(operation(left, other.low)).join(Range::exactly(operation(left, other.high)));
        row(self.low).join(row(self.high))
    }

    /// The values after a conversion.
    pub fn wrapped(self, format: IntegerFormat) -> Range {
        let [low, high] = [self.low, self.high].map(|end| format.wrap(end as u128) as i128);
        let is_exact = self.low > Range::ANY.low && self.high < Range::ANY.high;
        if is_exact && high - low == self.high - self.low { Range::new(low, high) } else { Range::of(Some(format)) }
    }

    /// Those of its values that are in a relation to some value of `other`.
    pub fn satisfying(self, comparison: Comparison, other: Range) -> Range {
        let Range { low, high } = self;
        match comparison {
            Comparison::Equal => self.meet(other),
            Comparison::NotEqual => Range::new(
                low + i128::from(other.constant() == Some(low)),
                high - i128::from(other.constant() == Some(high)),
            ),
            Comparison::Less => Range::new(low, high.min(other.high - 1)),
            Comparison::LessEqual => Range::new(low, high.min(other.high)),
            Comparison::Greater => Range::new(low.max(other.low + 1), high),
            Comparison::GreaterEqual => Range::new(low.max(other.low), high),
        }
    }

    /// The results of a comparison, as 0 and 1.
    pub fn compared(self, comparison: Comparison, other: Range) -> Range {
        let is_possible = |comparison| !self.satisfying(comparison, other).is_empty();
        Range::new((!is_possible(comparison.negated())).into(), is_possible(comparison).into())
    }

    /// The results of an operation. With `may_wrap`, signed overflow is defined.
    pub fn apply(self, operator: BinaryOperator, other: Range, format: IntegerFormat, may_wrap: bool) -> Range {
        use BinaryOperator::*;
        let all = Range::of(Some(format));
        let is_count = Range::new(0, i128::from(format.width) - 1).contains(other);
        let exact = match (operator, self.constant(), other.constant()) {
            (Add, ..) => self.plus(other),
            (Subtract, ..) => self.plus(other.negated()),
            (Multiply, ..) => self.times(other),
            (Divide | ExactDivide, ..) if other.low > 0 || other.high < 0 => self.corners(other, |a, b| a / b),
            (Remainder, Some(a), Some(b)) if b != 0 => Range::exactly(a % b),
            (Remainder, ..) if other.low > 0 => {
                Range::new(self.low.clamp(1 - other.high, 0), self.high.clamp(0, other.high - 1))
            }
            (ShiftLeft, ..) if is_count => {
                return self.times(Range::new(1 << other.low, 1 << other.high)).wrapped(format);
            }
            (ShiftRight, ..) if is_count => self.corners(other, |a, b| a >> b),
            (And, Some(a), Some(b)) => Range::exactly(a & b),
            (Or, Some(a), Some(b)) => Range::exactly(a | b),
            (Xor, Some(a), Some(b)) => Range::exactly(a ^ b),
            (And, ..) => {
                [self, other].iter().filter(|it| it.low >= 0).fold(all, |range, it| range.meet(Range::new(0, it.high)))
            }
            (Or | Xor, ..) if self.low >= 0 && other.low >= 0 => {
                let ones = (self.high.max(other.high) as u128 + 1).next_power_of_two() as i128 - 1;
                Range::new(if operator == Or { self.low.max(other.low) } else { 0 }, ones)
            }
            _ => all,
        };
        let is_promised = format.is_signed && !may_wrap && !exact.meet(all).is_empty();
        if is_promised { exact.meet(all) } else { exact.wrapped(format) }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.constant() {
            Some(number) => write!(formatter, "{number}"),
            None if self.high >= i32::MAX.into() => write!(formatter, "{} or more", self.low),
            None => write!(formatter, "between {} and {}", self.low, self.high),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_is_in_the_range() {
        use BinaryOperator::*;
        for is_signed in [false, true] {
            let format = IntegerFormat { width: 3, is_signed };
            let (least, greatest) = format.bounds();
            let ranges: Vec<_> =
                (least..=greatest).flat_map(|low| (low..=greatest).map(move |high| Range::new(low, high))).collect();
            for (left, right) in ranges.iter().flat_map(|&left| ranges.iter().map(move |&right| (left, right))) {
                for (a, b) in (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b))) {
                    let count = u32::try_from(b).ok().filter(|&count| count < format.width);
                    let results = [
                        (Add, Some(a + b)),
                        (Subtract, Some(a - b)),
                        (Multiply, Some(a * b)),
                        (Divide, a.checked_div(b)),
                        (Remainder, a.checked_rem(b)),
                        (ShiftLeft, count.map(|it| a << it)),
                        (ShiftRight, count.map(|it| a >> it)),
                        (And, Some(a & b)),
                        (Or, Some(a | b)),
                        (Xor, Some(a ^ b)),
                    ];
                    for (operator, result) in results {
                        let Some(result) = result.map(|it| Range::exactly(format.wrap(it as u128) as i128)) else {
                            continue;
                        };
                        assert!(
                            left.apply(operator, right, format, true).contains(result),
                            "{left:?} {operator:?} {right:?}"
                        );
                    }
                    assert!(left.compared(Comparison::Less, right).contains(Range::exactly((a < b).into())));
                    assert!(left.compared(Comparison::NotEqual, right).contains(Range::exactly((a != b).into())));
                }
            }
        }
    }
}
