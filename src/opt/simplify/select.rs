//! Rules for selects, and for the minimum, maximum and absolute value that some of them are.

use rcc_machine::Code::*;
use rcc_rtl::Value;

use super::{Binary, Comparison, Simplifier, exponent};
use crate::analysis::{Known, is_tracked};

impl Simplifier<'_> {
    pub(super) fn if_then_else(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        let mode = self.mode(then);
        let test = self.against(Ne, condition, 0);
        match self.facts.decide(self, Ne, condition, test.right) {
            Some(false) => return Some(otherwise),
            Some(true) => return Some(then),
            None if then == otherwise => return Some(then),
            None => {}
        }
        let arm = |value: Value, index: usize| {
            self.operands_of::<3>(value, IfThenElse)
                .filter(|inner| inner[0] == condition)
                .map_or(value, |inner| inner[index])
        };
        let arms = (arm(then, 1), arm(otherwise, 2));
        if arms != (then, otherwise) {
            return Some(self.select(condition, arms.0, arms.1));
        }
        if !is_tracked(mode) {
            return None;
        }
        let comparison = self.comparison_of(condition).unwrap_or(test);
        let both_ways = [(comparison, then, otherwise), (self.reversed(comparison), otherwise, then)];
        both_ways.into_iter().find_map(|(comparison, then, otherwise)| {
            self.select_as_arithmetic(comparison, then, otherwise)
                .or_else(|| self.select_operand(comparison, then, otherwise))
        })
    }

    /// A choice between constants that the comparison's own 0 or 1 can be turned into.
    fn select_as_arithmetic(&mut self, comparison: Comparison, then: Value, otherwise: Value) -> Option<Value> {
        let mode = self.mode(then);
        if self.integer(otherwise) == Some(0) && self.known(then).is_boolean() && self.is_variable(then) {
            let bit = self.build_comparison(mode, comparison);
            return Some(self.binary(And, bit, then));
        }
        let (chosen, base) = (self.integer(then)?, self.integer(otherwise)?);
        let Comparison { code, left, right } = comparison;
        let is_sign = |wanted| code == wanted && self.integer(right) == Some(0) && self.mode(left) == mode;
        if (chosen, base) == (-1, 0) && is_sign(Lt) || (chosen, base) == (0, -1) && is_sign(Ge) {
            return Some(self.binary_constant(Ashiftrt, left, i64::from(mode.bits()) - 1));
        }
        let step = mode.wrap(chosen.wrapping_sub(base));
        let count = exponent(mode, step).filter(|&count| count == 0 || base == 0);
        if count.is_none() && (chosen, base) != (-1, 0) {
            return None;
        }
        let bit = self.build_comparison(mode, comparison);
        let scaled = match count {
            Some(count) => self.binary_constant(Ashift, bit, count.into()),
            None => self.same_mode(Neg, bit),
        };
        Some(self.binary_constant(Plus, scaled, base))
    }

    /// A choice between the very values that were compared.
    fn select_operand(&mut self, comparison: Comparison, then: Value, otherwise: Value) -> Option<Value> {
        let Comparison { code, left, right } = if comparison.right == then { comparison.swapped() } else { comparison };
        if left != then {
            return None;
        }
        if matches!(code, Ge | Gt) && self.integer(right) == Some(0) && self.unary_of(otherwise, Neg) == Some(then) {
            return Some(self.same_mode(Abs, then));
        }
        // `x < C` and `x <= C - 1` are one test, so either constant may be the bound.
        let any = Known::any(self.mode(then));
        let is_next_to_bound = self.integer(right).zip(self.integer(otherwise)).is_some_and(|(compared, bound)| {
            let step = if matches!(code, Lt | Ltu | Ge | Geu) { -1 } else { 1 };
            let is_at_an_end = |value: i64| [any.min, any.max].contains(&value) || code == code.unsigned() && value < 0;
            !is_at_an_end(compared) && !is_at_an_end(bound) && bound == compared + step
        });
        let extremum = match code {
            // Equal addresses may still be of different objects.
            Eq | Ne if self.mode(then) == self.word_mode() && self.integer(right).is_none() => return None,
            Eq | Ne => return (right == otherwise).then_some(if code == Eq { otherwise } else { then }),
            _ if right != otherwise && !is_next_to_bound => return None,
            Lt | Le => Smin,
            Gt | Ge => Smax,
            Ltu | Leu => Umin,
            _ => Umax,
        };
        Some(self.binary(extremum, then, otherwise))
    }

    pub(super) fn extremum(&mut self, operation: Binary) -> Option<Value> {
        let Binary { code, right, .. } = operation;
        let wins = match code {
            Smin => Le,
            Smax => Ge,
            Umin => Leu,
            _ => Geu,
        };
        for (first, second) in operation.orders() {
            if self.facts.decide(self, wins, first, second) == Some(true)
                || self.other_operand(first, code, second).is_some()
            {
                return Some(first);
            }
        }
        // A clamp has its lower bound inside.
        if let Some(opposite) = [(Smax, Smin), (Umax, Umin)].iter().find(|pair| pair.0 == code).map(|pair| pair.1)
            && let Some((x, high)) = self.binary_of(operation.left, opposite)
            && self.integer(high).and(operation.constant).is_some()
            && self.facts.decide(self, wins, high, right) == Some(true)
            && self.is_single_use(operation.left)
        {
            let raised = self.binary(code, x, right);
            return Some(self.binary(opposite, raised, high));
        }
        let (x, bound) = self
            .binary_of(operation.left, code)
            .filter(|&(_, bound)| self.integer(bound).and(operation.constant).is_some())?;
        let bound = self.binary(code, bound, right);
        Some(self.binary(code, x, bound))
    }
}
