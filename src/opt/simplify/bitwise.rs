//! Rules for `and`, `ior` and `xor`.

use rcc_machine::Code::*;
use rcc_rtl::Value;

use super::{Binary, Simplifier, is_small};
use crate::analysis::is_tracked;

/// How many operations [`Simplifier::stripped`] looks through.
const MOST_STRIPPED: u32 = 4;
/// How many fields may lie between two masks that are made one.
const MOST_FIELDS: u32 = 4;

impl Simplifier<'_> {
    /// An existing value, as simple as can be found, that agrees with `value` in the `demanded` bits.
    pub fn stripped(&self, mut value: Value, demanded: i64) -> Value {
        let mode = self.mode(value);
        if !is_tracked(mode) {
            return value;
        }
        let demanded = mode.unsigned(demanded);
        let and_below = u64::MAX.checked_shr(demanded.leading_zeros()).unwrap_or(0);
        for _ in 0..MOST_STRIPPED {
            let Some((code, &[left, right])) = self.operation_of(value) else { break };
            let is_neutral = |operand: Value| match code {
                And => !self.known(operand).ones as u64 & demanded == 0,
                Ior | Xor => self.known(operand).possible() as u64 & demanded == 0,
                Plus => self.known(operand).possible() as u64 & and_below == 0,
                _ => false,
            };
            value = match self.sign_extension(value) {
                Some((x, bits)) if demanded >> bits == 0 => x,
                _ if is_neutral(right) => left,
                _ if is_neutral(left) => right,
                _ => break,
            };
        }
        value
    }

    /// Matches the sign extension of the low bits of a value, and says how many they are.
    pub(super) fn sign_extension(&self, value: Value) -> Option<(Value, u32)> {
        let (raised, count) = self.shifted(value, Ashiftrt).filter(|&(_, count)| count > 0)?;
        let (x, _) = self.shifted(raised, Ashift).filter(|&(_, inner)| inner == count)?;
        Some((x, self.mode(value).bits() - count))
    }

    pub(super) fn bitwise(&mut self, operation: Binary) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = operation;
        if left == right {
            return Some(if code == Xor { self.constant(mode, 0) } else { left });
        }
        for (first, second) in operation.orders() {
            let (kept, other) = (self.known(first), self.known(second));
            let changed = match code {
                And => kept.possible() & !other.ones,
                Ior => other.possible() & !kept.ones,
                _ => other.possible(),
            };
            if changed == 0 {
                return Some(first);
            }
        }
        if let Some(constant) = operation.constant {
            return match self.with_constant(left, code) {
                Some((x, inner)) => {
                    let inner = self.constant(mode, inner);
                    let both = self.binary(code, inner, right);
                    Some(self.binary(code, x, both))
                }
                None if code == And => self.mask(operation, constant),
                None => self.set_or_flip(operation, constant),
            };
        }
        let absorbed =
            operation.orders().into_iter().find_map(|(first, second)| self.absorption(operation, first, second));
        absorbed
            .or_else(|| self.factored(operation))
            .or_else(|| self.logic(operation))
            .or_else(|| self.rotation(operation))
            .or_else(|| self.byte_shuffle(operation))
    }

    fn mask(&mut self, operation: Binary, mask: i64) -> Option<Value> {
        let Binary { mode, left, .. } = operation;
        let stripped = self.stripped(left, mask);
        if stripped != left {
            return Some(self.binary_constant(And, stripped, mask));
        }
        if let Some((x, count)) = self.shifted(left, Ashiftrt)
            && count > 0
            && mode.unsigned(mask) >> (mode.bits() - count) == 0
            && self.is_single_use(left)
        {
            let lowered = self.binary_constant(Lshiftrt, x, count.into());
            return Some(self.binary_constant(And, lowered, mask));
        }
        // Fields that are set one after another need only one mask: `(x & A | y) & B` is `x & A & B | y & B`.
        if let Some((masked, field)) = self.masked_and_field(left, MOST_FIELDS)
            && (self.known(field).possible() & !mask == 0 || self.integer(field).is_some())
        {
            let [masked, field] = [masked, field].map(|part| self.binary_constant(And, part, mask));
            return Some(self.binary(Ior, masked, field));
        }
        // Whether a bit that is already clear is in the mask is free to choose.
        let possible = self.known(left).possible();
        let cheaper =
            [mask & possible, mask | !possible].into_iter().find(|&other| is_small(other) && !is_small(mask))?;
        Some(self.binary_constant(And, left, cheaper))
    }

    /// Matches a value with some bits cleared, into which up to `most` values are then put by `ior`. Gives all but the last, and the last.
    fn masked_and_field(&self, value: Value, most: u32) -> Option<(Value, Value)> {
        let (left, right) = self.binary_of(value, Ior)?;
        if most == 0 || !self.is_single_use(value) {
            return None;
        }
        let is_masked = |&(part, _): &(Value, Value)| match self.only_with_constant(part, And) {
            Some((_, mask)) => mask < 0,
            None => self.masked_and_field(part, most - 1).is_some(),
        };
        [(left, right), (right, left)].into_iter().find(is_masked)
    }

    fn set_or_flip(&mut self, operation: Binary, constant: i64) -> Option<Value> {
        let Binary { code, mode, left, .. } = operation;
        if code == Ior {
            let stripped = self.stripped(left, !constant);
            return (stripped != left).then(|| self.binary_constant(Ior, stripped, constant));
        }
        if constant == -1 {
            return Some(self.same_mode(Not, left));
        }
        if let Some(x) = self.unary_of(left, Not) {
            return Some(self.binary_constant(Xor, x, !constant));
        }
        let comparison = self.comparison_of(left)?;
        if constant != 1 || !self.is_single_use(left) {
            return None;
        }
        Some(self.build_comparison(mode, self.reversed(comparison)))
    }

    /// The rules in which `second` appears within `first`.
    fn absorption(&mut self, operation: Binary, first: Value, second: Value) -> Option<Value> {
        let Binary { code, mode, .. } = operation;
        if self.unary_of(first, Not) == Some(second) {
            return Some(self.constant(mode, if code == And { 0 } else { -1 }));
        }
        let (inner, _) = self.operation_of(first)?;
        let other = self.other_operand(first, inner, second)?;
        match (code, inner) {
            (And, And) | (Ior, Ior) => Some(first),
            (And, Ior) | (Ior, And) => Some(second),
            (Xor, Xor) => Some(other),
            (Ior, Xor) => Some(self.binary(Ior, second, other)),
            _ => None,
        }
    }

    /// The rules that make one operation of two like ones in the operands.
    fn factored(&mut self, operation: Binary) -> Option<Value> {
        let Binary { code, left, right, .. } = operation;
        if !self.is_single_use(left) || !self.is_single_use(right) {
            return None;
        }
        if let Some((x, y)) = self.unary_of(left, Not).zip(self.unary_of(right, Not)) {
            let both = self.binary(
                if code == Xor {
                    Xor
                } else if code == And {
                    Ior
                } else {
                    And
                },
                x,
                y,
            );
            return Some(if code == Xor { both } else { self.same_mode(Not, both) });
        }
        let inner = if code == And { Ior } else { And };
        if let Some((shared, x, y)) = self.common_operand(left, right, inner) {
            let both = self.binary(code, x, y);
            return Some(self.binary(inner, both, shared));
        }
        if let Some(((x, first), (y, second))) = self.binary_of(left, code).zip(self.binary_of(right, code))
            && self.integer(first).and(self.integer(second)).is_some()
        {
            let (rest, constant) = (self.binary(code, x, y), self.binary(code, first, second));
            return Some(self.binary(code, rest, constant));
        }
        if code == And {
            return None;
        }
        // (x & m) | (y & ~m) is ((x ^ y) & m) ^ y.
        let (x, y, mask) = operation.orders().into_iter().find_map(|(first, second)| {
            let (a, b) = self.binary_of(second, And)?;
            let as_mask = |(inverse, y)| {
                let mask = self.unary_of(inverse, Not)?;
                Some((self.other_operand(first, And, mask)?, y, mask))
            };
            as_mask((a, b)).or_else(|| as_mask((b, a)))
        })?;
        let differing = self.binary(Xor, x, y);
        let chosen = self.binary(And, differing, mask);
        Some(self.binary(Xor, chosen, y))
    }
}
