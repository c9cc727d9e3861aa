//! Rules that move constant addends outward, so that an address ends `(plus base C)` and neighbouring accesses share
//! their base.
//!
//! They apply only to what goes into nothing but addresses. Elsewhere the addend is not free, and moving it could take
//! it away from a loop invariant.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Function, Op, Value, ValueKind};

use super::{Binary, Simplifier, is_small};

/// A greater offset might take a symbol's address out of the code model's reach.
const GREATEST_SYMBOL_OFFSET: u64 = 1 << 24;
/// How deep in an index a constant addend is sought.
const ADDEND_DEPTH: u32 = 3;

/// Counts each value's uses, and marks the values that are used as something other than a term of an address.
pub fn survey_uses(function: &Function, flow: &ControlFlow) -> (SecondaryMap<Value, u32>, SecondaryMap<Value, bool>) {
    let mut counts = rcc_rtl::side_table(function.value_count());
    let mut has_other_use = rcc_rtl::side_table(function.value_count());
    for &block in flow.order.iter().rev() {
        for &argument in function[block].edges.iter().flat_map(|edge| &edge.arguments) {
            counts[argument] += 1;
            has_other_use[argument] = true;
        }
        for data in function[block].insns.iter().rev().map(|&insn| &function[insn]) {
            let terms = match data.op {
                Op::Load | Op::Store => 1,
                Op::Pure(_) if has_other_use[data.result()] => 0,
                Op::Pure(Code::Plus | Code::Minus) => 2,
                Op::Pure(Code::SignExtend | Code::ZeroExtend) => 1,
                Op::Pure(Code::Ashift | Code::Mult) if function.integer(data.argument(1)).is_some() => 1,
                _ => 0,
            };
            for (index, &argument) in data.arguments().iter().enumerate() {
                counts[argument] += 1;
                has_other_use[argument] |= index >= terms;
            }
        }
    }
    (counts, has_other_use)
}

impl Simplifier<'_> {
    fn is_address_term(&self, mode: Mode) -> bool {
        self.for_address && mode == self.word_mode()
    }

    /// The offset of a symbol or frame address.
    pub(super) fn object_offset(&self, value: Value) -> Option<i64> {
        match self.kind(value) {
            ValueKind::Symbol(_, offset) | ValueKind::Frame(_, offset) => Some(offset),
            _ => None,
        }
    }

    /// How far `first` lies beyond `second`, if both are constant addresses in one object.
    pub(super) fn distance(&self, first: Value, second: Value) -> Option<i64> {
        let is_same_object = match (self.kind(first), self.kind(second)) {
            (ValueKind::Symbol(first, _), ValueKind::Symbol(second, _)) => first == second,
            (ValueKind::Frame(first, _), ValueKind::Frame(second, _)) => first == second,
            _ => false,
        };
        if !is_same_object {
            return None;
        }
        Some(self.object_offset(first)?.wrapping_sub(self.object_offset(second)?))
    }

    pub(super) fn address_sum(&mut self, sum: Binary) -> Option<Value> {
        let Binary { left, right, .. } = sum;
        let is_term = self.is_address_term(sum.mode);
        if let Some(constant) = sum.constant {
            // (x + &object) + C, where C is not free, is x + (&object + C).
            let (index, object) = self.binary_of(left, Code::Plus)?;
            let offset = self.object_offset(object)?.wrapping_add(constant);
            let is_free = is_term && is_small(constant);
            return (!is_free && self.is_single_use(left) && offset.unsigned_abs() < GREATEST_SYMBOL_OFFSET).then(
                || {
                    let object = self.offset(object, constant);
                    self.binary(Code::Plus, index, object)
                },
            );
        }
        if !is_term {
            return None;
        }
        for (first, second) in sum.orders() {
            if let Some((rest, addend)) = self.small_addend(first) {
                let base = self.binary(Code::Plus, rest, second);
                return Some(self.offset(base, addend));
            }
        }
        // The low bits of an object's offset are those that an access can add.
        let low = self.object_offset(right)? << 52 >> 52;
        (low != 0 && self.is_variable(left)).then(|| {
            let object = self.offset(right, -low);
            let base = self.binary(Code::Plus, left, object);
            self.offset(base, low)
        })
    }

    pub(super) fn address_difference(&mut self, difference: Binary) -> Option<Value> {
        if !self.is_address_term(difference.mode) {
            return None;
        }
        let (left, added) = self.small_addend(difference.left).unwrap_or((difference.left, 0));
        let (right, subtracted) = self.small_addend(difference.right).unwrap_or((difference.right, 0));
        (added != 0 || subtracted != 0).then(|| {
            let base = self.binary(Code::Minus, left, right);
            self.offset(base, added - subtracted)
        })
    }

    /// `(x + C) * K` is `x * K + C * K`, where `product` is a multiplication or a shift that scales by `factor`.
    pub(super) fn address_product(&mut self, product: Binary, factor: i64) -> Option<Value> {
        let (rest, addend) = self.small_addend(product.left)?;
        if !self.is_address_term(product.mode) {
            return None;
        }
        let addend = addend.checked_mul(factor).filter(|&addend| is_small(addend))?;
        let scaled = self.binary(product.code, rest, product.right);
        Some(self.offset(scaled, addend))
    }

    /// Extends the operands of an index that cannot overflow in place of its result, if that frees a constant addend.
    pub(super) fn address_extension(&mut self, mode: Mode, index: Value) -> Option<Value> {
        if !self.is_address_term(mode) || !self.hides_addend(index, ADDEND_DEPTH) {
            return None;
        }
        let (code, &[left, right]) = self.operation_of(index)? else { return None };
        let (left, right) = (self.resize(left, mode, true), self.resize(right, mode, true));
        Some(self.promising(code, left, right, true))
    }

    fn hides_addend(&self, index: Value, depth: u32) -> bool {
        let Some((code, &[left, right])) = self.operation_of(index) else { return false };
        if !self.cannot_wrap(index) {
            return false;
        }
        let is_below = |operand: Value| depth > 0 && self.hides_addend(operand, depth - 1);
        match (code, self.integer(right)) {
            (Code::Plus, Some(addend)) => is_small(addend),
            (Code::Plus | Code::Minus, _) => is_below(left) || is_below(right),
            (Code::Mult, Some(_)) | (Code::Ashift, Some(0..32)) => is_below(left),
            _ => false,
        }
    }

    fn small_addend(&self, value: Value) -> Option<(Value, i64)> {
        self.with_constant(value, Code::Plus).filter(|&(_, addend)| is_small(addend))
    }
}
