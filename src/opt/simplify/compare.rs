//! Rules for comparisons, whether they give a value or steer a branch.

use rcc_machine::Code::{self, *};
use rcc_machine::{Mode, immediate};
use rcc_rtl::{SlotKind, SymbolKind, Value, ValueKind};

use super::{Simplifier, exponent, fitting, is_small};
use crate::analysis::{Known, is_tracked};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Comparison {
    pub code: Code,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    pub(super) fn swapped(self) -> Comparison {
        Comparison { code: self.code.swapped(), left: self.right, right: self.left }
    }

    fn is_equality(self) -> bool {
        matches!(self.code, Eq | Ne)
    }

    fn is_signed(self) -> bool {
        matches!(self.code, Lt | Le | Gt | Ge)
    }

    fn of(self, left: Value, right: Value) -> Comparison {
        Comparison { left, right, ..self }
    }
}

impl Simplifier<'_> {
    pub(super) fn comparison_of(&self, value: Value) -> Option<Comparison> {
        match self.operation_of(value)? {
            (code, &[left, right]) if code.is_comparison() => Some(Comparison { code, left, right }),
            _ => None,
        }
    }

    pub(super) fn reversed(&self, comparison: Comparison) -> Comparison {
        Comparison { code: comparison.code.reversed(self.mode(comparison.left).is_float()), ..comparison }
    }

    pub(super) fn build_comparison(&mut self, mode: Mode, comparison: Comparison) -> Value {
        self.pure(comparison.code, mode, &[comparison.left, comparison.right])
    }

    /// A comparison that always has this outcome.
    pub(super) fn settled(&mut self, outcome: bool) -> Comparison {
        let zero = self.constant(Mode::SI, 0);
        Comparison { code: if outcome { Eq } else { Ne }, left: zero, right: zero }
    }

    pub(super) fn against(&mut self, code: Code, left: Value, constant: i64) -> Comparison {
        let mode = self.mode(left);
        Comparison { code, left, right: self.constant(mode, constant) }
    }

    pub(super) fn comparison_value(&mut self, mode: Mode, comparison: Comparison) -> Option<Value> {
        let Comparison { code, left, right } = comparison;
        if self.integer(right) == Some(0) {
            let width = self.mode(left).bits();
            let bit = match code {
                Ne if self.known(left).is_boolean() => Some(left),
                Lt if self.mode(left) == mode => Some(self.binary_constant(Lshiftrt, left, (width - 1).into())),
                _ => None,
            };
            if let Some(bit) = bit {
                return Some(self.resize(bit, mode, false));
            }
        }
        let simpler = self.simplify_comparison(comparison)?;
        Some(self.build_comparison(mode, simpler))
    }

    pub fn simplify_comparison(&mut self, comparison: Comparison) -> Option<Comparison> {
        let Comparison { left, right, .. } = comparison;
        let mode = self.mode(left);
        if self.constancy(left) > self.constancy(right) {
            return Some(comparison.swapped());
        }
        if mode.is_float() {
            return self.float_comparison(comparison);
        }
        if let Some(outcome) = self.compare_addresses(comparison) {
            return Some(self.settled(outcome));
        }
        let narrower = self.compare_narrower(comparison);
        match self.integer(right) {
            _ if narrower.is_some() || !is_tracked(mode) || self.integer(left).is_some() => narrower,
            Some(constant) if comparison.is_equality() => self.equals_constant(comparison, constant),
            Some(constant) => self.orders_constant(comparison, constant),
            None => self.compare_sums(comparison).or_else(|| self.compare_operations(comparison)),
        }
    }

    fn compare_addresses(&self, comparison: Comparison) -> Option<bool> {
        let Comparison { code, left, right } = comparison;
        self.object_offset(left)?;
        if let Some(distance) = self.distance(left, right) {
            // No object goes round the end of the address space, or is large enough to change the sign.
            let both_inside = self.extent(left).and(self.extent(right)).is_some() && !comparison.is_signed();
            let code = [Eq, Ne, Lt, Le, Gt, Ge].into_iter().find(|signed| signed.unsigned() == code)?;
            let orderings = Known::constant(self.word_mode().wrap(distance)).orderings(Mode::DI, Known::constant(0));
            return if both_inside || comparison.is_equality() { orderings.decide(code, Mode::DI) } else { None };
        }
        let differ = match (self.kind(left), self.integer(right)) {
            (ValueKind::Symbol(symbol, offset), Some(0)) => {
                let is_inside = offset == 0 || self.extent(left).is_some();
                is_inside && !self.context.module[symbol].may_be_null() && self.context.options.null_is_invalid
            }
            (_, Some(0)) => self.extent(left).is_some(),
            _ => self.extent(left).zip(self.extent(right)).is_some_and(|(first, second)| first > 0 && second > 0),
        };
        (differ && comparison.is_equality()).then_some(code == Ne)
    }

    /// How many bytes are left from a constant address to the end of an object that shares its storage with no other.
    fn extent(&self, address: Value) -> Option<u64> {
        let (size, offset) = match self.kind(address) {
            ValueKind::Frame(slot, offset) if self[slot].kind == SlotKind::Local => (self[slot].size, offset),
            ValueKind::Symbol(symbol, offset) => {
                let data = &self.context.module[symbol];
                let is_distinct = data.is_definitive(self.context.target) && data.alias_of.is_none();
                match data.kind {
                    SymbolKind::Object if is_distinct => (data.size, offset),
                    SymbolKind::Function if is_distinct => (1, offset),
                    _ => return None,
                }
            }
            _ => return None,
        };
        size.checked_sub(u64::try_from(offset).ok()?)
    }

    /// Compares values before they are extended.
    fn compare_narrower(&mut self, comparison: Comparison) -> Option<Comparison> {
        let Comparison { code, left, right } = comparison;
        if self.mode(left) == Mode::DI && !self.is_64_bit() && self.is_variable(left) {
            let known = self.known(left).join(self.known(right));
            let is_unsigned = known.min >= 0 && known.max <= u32::MAX.into();
            if is_unsigned || known.sign_bits(Mode::DI) > 32 {
                let (left, right) = (self.resize(left, Mode::SI, false), self.resize(right, Mode::SI, false));
                return Some(Comparison { code: if is_unsigned { code.unsigned() } else { code }, left, right });
            }
        }
        let (extension @ (SignExtend | ZeroExtend), &[x]) = self.operation_of(left)? else { return None };
        let mode = self.mode(x);
        let y = self.unary_of(right, extension).filter(|&y| self.mode(y) == mode);
        let y = y.or_else(|| self.narrowed_constant(right, mode, extension))?;
        Some(Comparison { code: if extension == ZeroExtend { code.unsigned() } else { code }, left: x, right: y })
    }

    fn equals_constant(&mut self, comparison: Comparison, constant: i64) -> Option<Comparison> {
        let Comparison { code, left, .. } = comparison;
        let (mode, known) = (self.mode(left), self.known(left));
        // A value that is either zero or this constant is cheaper compared with zero.
        if constant != 0 && known.possible() == constant && exponent(mode, constant).is_some() {
            return Some(self.against(code.reversed(false), left, 0));
        }
        if let Some([condition, then, otherwise]) = self.operands_of(left, IfThenElse) {
            let (then, otherwise) = (self.integer(then)? == constant, self.integer(otherwise)? == constant);
            return Some(match then == otherwise {
                true => self.settled(then == (code == Eq)),
                false => self.against(if then == (code == Eq) { Ne } else { Eq }, condition, 0),
            });
        }
        if constant == 0
            && let Some(simpler) = self.equals_zero(comparison)
        {
            return Some(simpler);
        }
        if let Some((source, mask, count)) = self.field_in_place(left)
            && constant & !(mask >> count) == 0
        {
            let bits = self.binary_constant(And, source, mask);
            return Some(self.against(code, bits, constant << count));
        }
        let (inner, operands) = self.operation_of(left)?;
        if !self.is_single_use(left) {
            return None;
        }
        let x = operands[0];
        let solution = match (inner, operands.get(1).and_then(|&right| self.integer(right))) {
            (Plus, Some(addend)) => constant.wrapping_sub(addend),
            (Xor, Some(flipped)) => constant ^ flipped,
            (Neg, _) => constant.wrapping_neg(),
            (Not, _) => !constant,
            (Bswap, _) => constant.swap_bytes() >> (64 - mode.bits()),
            _ => return None,
        };
        (is_small(mode.wrap(solution)) || !is_small(constant) || inner == Bswap)
            .then(|| self.against(code, x, solution))
    }

    /// Matches a field that is shifted down only to be compared, where a small mask would find it in its place. Gives the whole,
    /// that mask and the count.
    fn field_in_place(&self, field: Value) -> Option<(Value, i64, u32)> {
        let (lowered, mask @ 1..immediate::LIMIT) = self.only_with_constant(field, And)? else { return None };
        let (source, count) = self.shifted(lowered, Lshiftrt)?;
        let in_place = mask << count.min(immediate::BITS - 1);
        (self.is_single_use(lowered) && is_small(in_place)).then_some((source, in_place, count))
    }

    fn compare_operations(&mut self, comparison: Comparison) -> Option<Comparison> {
        let Comparison { code, left, right } = comparison;
        if comparison.is_equality() {
            let ((x, mask, count), (y, other_mask, other_count)) =
                (self.field_in_place(left)?, self.field_in_place(right)?);
            if (mask, count) != (other_mask, other_count) {
                return None;
            }
            let differing = self.binary(Xor, x, y);
            let bits = self.binary_constant(And, differing, mask);
            return Some(self.against(code, bits, 0));
        }
        // `x > MAX / y` asks whether the product overflows.
        [comparison, comparison.swapped()].into_iter().find_map(|side| {
            let (greatest, factor) = self.binary_of(side.right, Udiv)?;
            let is_test = matches!(side.code, Gtu | Leu) && self.integer(greatest) == Some(-1);
            if !is_test || !self.is_single_use(side.right) || !self.context.machine.can(UmulHighpart, self.mode(factor))
            {
                return None;
            }
            let excess = self.binary(UmulHighpart, side.left, factor);
            Some(self.against(if side.code == Gtu { Ne } else { Eq }, excess, 0))
        })
    }

    fn equals_zero(&mut self, comparison: Comparison) -> Option<Comparison> {
        let Comparison { code, left, .. } = comparison;
        let mode = self.mode(left);
        let is_only_use = self.is_single_use(left);
        if let Some(inner) = self.comparison_of(left) {
            let is_one_instruction = self.mode(inner.left) <= self.word_mode();
            return (is_only_use || is_one_instruction).then(|| if code == Ne { inner } else { self.reversed(inner) });
        }
        let (inner, operands) = self.operation_of(left)?;
        let (x, last) = (operands[0], operands[operands.len() - 1]);
        let sign_test = if code == Ne { Lt } else { Ge };
        Some(match (inner, self.integer(last)) {
            (Lshiftrt | Ashiftrt, Some(count)) if count == i64::from(mode.bits()) - 1 => self.against(sign_test, x, 0),
            (Xor, Some(1)) if self.known(x).is_boolean() => self.against(code.reversed(false), x, 0),
            _ if !is_only_use => return None,
            (And, Some(mask)) if mask == Known::any(mode).min => self.against(sign_test, x, 0),
            (Minus | Xor, _) => comparison.of(x, last),
            (Abs | Popcount | Rotate | Rotatert, _) => self.against(code, x, 0),
            (Ashift, Some(_)) | (Mult, Some(1..)) if self.cannot_wrap(left) => self.against(code, x, 0),
            (Truncate, _) if self.mode(x) == self.word_mode() && self.known(x).sign_bits(Mode::DI) > 32 => {
                self.against(code, x, 0)
            }
            (Mod, Some(divisor)) if exponent(mode, divisor).is_some() => {
                let low_bits = self.binary_constant(And, x, divisor.wrapping_sub(1));
                self.against(code, low_bits, 0)
            }
            (Ashiftrt, _) => {
                let (source, _) = self.sign_extension(left).filter(|&(_, bits)| bits == 8)?;
                let byte = self.extend_low_bits(source, 8, false);
                self.against(code, byte, 0)
            }
            _ => return None,
        })
    }

    fn orders_constant(&mut self, comparison: Comparison, constant: i64) -> Option<Comparison> {
        let Comparison { code, left, .. } = comparison;
        let (mode, known) = (self.mode(left), self.known(left));
        // Zero needs no register.
        let with_zero = match (code, constant) {
            (Lt, 1) => Some(Le),
            (Ge, 1) => Some(Gt),
            (Gt, -1) => Some(Ge),
            (Le, -1) => Some(Lt),
            (Ltu, 1) | (Leu, 0) => Some(Eq),
            (Geu, 1) | (Gtu, 0) => Some(Ne),
            (Gt | Le, 0) if known.is_boolean() => Some(if code == Gt { Ne } else { Eq }),
            (Gtu | Leu, _) if constant == Known::any(mode).max => Some(if code == Gtu { Lt } else { Ge }),
            (Geu | Ltu, _) if constant == Known::any(mode).min => Some(if code == Geu { Lt } else { Ge }),
            _ => None,
        };
        if let Some(code) = with_zero {
            return Some(self.against(code, left, 0));
        }
        if !comparison.is_signed() || !self.cannot_wrap(left) || !self.is_single_use(left) {
            return None;
        }
        if let Some((x, y)) = self.binary_of(left, Minus)
            && constant == 0
        {
            return Some(comparison.of(x, y));
        }
        let (x, addend) = self.with_constant(left, Plus)?;
        let bound = fitting(mode, constant.checked_sub(addend))?;
        Some(self.against(code, x, bound))
    }

    /// Cancels what both sides add.
    fn compare_sums(&mut self, comparison: Comparison) -> Option<Comparison> {
        let Comparison { left, right, .. } = comparison;
        let can_cancel = |this: &Self, sum| comparison.is_equality() || comparison.is_signed() && this.cannot_wrap(sum);
        for side in [comparison, comparison.swapped()] {
            if let Some(rest) = self.other_operand(side.left, Plus, side.right)
                && can_cancel(self, side.left)
            {
                return Some(self.against(side.code, rest, 0));
            }
            // Only zero is less than its predecessor.
            if matches!(side.code, Ltu | Leu | Gtu | Geu)
                && self.with_constant(side.left, Plus) == Some((side.right, -1))
            {
                return Some(self.against(if matches!(side.code, Ltu | Leu) { Ne } else { Eq }, side.right, 0));
            }
        }
        let is_freed = |sum: Value| can_cancel(self, sum) && self.is_single_use(sum);
        if let Some((_, x, y)) = self.common_operand(left, right, Plus) {
            let is_settled =
                self.integer(x).and(self.integer(y)).is_some() && can_cancel(self, left) && can_cancel(self, right);
            return (is_settled || is_freed(left) && is_freed(right)).then(|| comparison.of(x, y));
        }
        if !comparison.is_signed() {
            return None;
        }
        // x + 1 > y is x >= y, and so on.
        [comparison, comparison.swapped()].into_iter().find_map(|side| {
            let (x, addend) = self.with_constant(side.left, Plus)?;
            if !is_freed(side.left) {
                return None;
            }
            let code = match (side.code, addend) {
                (Gt, 1) => Ge,
                (Le, 1) => Lt,
                (Lt, -1) => Le,
                (Ge, -1) => Gt,
                _ => return None,
            };
            Some(Comparison { code, left: x, right: side.right })
        })
    }
}
