//! Rules for conversions between integer modes.
//!
//! On RV64 an SI value is kept sign-extended, so `sign_extend` is free and `zero_extend` is not. On RV32 a DI operation
//! takes several instructions, so truncation moves inward wherever it can.

use rcc_machine::Code::{self, *};
use rcc_machine::Mode;
use rcc_rtl::Value;

use super::{Binary, Simplifier};

impl Simplifier<'_> {
    pub(super) fn conversion(&mut self, code: Code, mode: Mode, operand: Value) -> Option<Value> {
        match (code, self.binary_of(operand, Concat)) {
            (Lo | Hi, Some((low, high))) if self.mode(low) == mode => Some(if code == Lo { low } else { high }),
            (SignExtend | ZeroExtend, _) => self.extension(code, mode, operand),
            (Truncate, _) => self.truncation(mode, operand),
            _ => None,
        }
    }

    pub(super) fn concat(&mut self, pair: Binary) -> Option<Value> {
        let whole = self.unary_of(pair.left, Lo).filter(|&whole| self.unary_of(pair.right, Hi) == Some(whole))?;
        (self.mode(whole) == pair.mode).then_some(whole)
    }

    fn extension(&mut self, code: Code, mode: Mode, operand: Value) -> Option<Value> {
        match self.operation_of(operand) {
            Some((inner @ (SignExtend | ZeroExtend), &[x])) if inner == code || inner == ZeroExtend => {
                return Some(self.unary(inner, mode, x));
            }
            Some((Truncate, &[x])) if mode == Mode::DI && self.mode(x) == mode => {
                if code == SignExtend && self.known(x).sign_bits(mode) > 32 {
                    return Some(x);
                }
                let is_free_as_signed = self.is_64_bit() && self.known(operand).is_nonnegative();
                if code == ZeroExtend && (!is_free_as_signed || self.known(x).sign_bits(mode) > 32) {
                    return Some(self.extend_low_bits(x, 32, false));
                }
            }
            // The mask's upper half does not matter.
            Some((And, &[left, right]))
                if code == ZeroExtend && mode == Mode::DI && self.is_64_bit() && self.is_single_use(operand) =>
            {
                let clear = |(masked, mask): (Value, Value)| {
                    let whole = self.unary_of(masked, Truncate).filter(|&it| self.mode(it) == mode)?;
                    (self.known(whole).possible() >> 32 == 0).then_some((whole, mask))
                };
                if let Some((whole, mask)) = clear((left, right)).or_else(|| clear((right, left))) {
                    let mask = self.resize(mask, mode, true);
                    return Some(self.binary(And, whole, mask));
                }
            }
            _ => {}
        }
        let cheaper = if mode == self.word_mode() { SignExtend } else { ZeroExtend };
        // Two signed operands make a widening multiplication, which one of each kind does not.
        if code != cheaper
            && (self.is_64_bit() && mode == Mode::DI || self.is_single_use(operand) && self.is_small_unsigned(operand))
            && self.known(operand).is_nonnegative()
        {
            return Some(self.unary(cheaper, mode, operand));
        }
        if code == SignExtend { self.address_extension(mode, operand) } else { None }
    }

    /// Whether the value is plainly unsigned: a comparison, or the result of a mask.
    fn is_small_unsigned(&self, value: Value) -> bool {
        self.operation_of(value).is_some_and(|(code, _)| code.is_comparison() || code == And)
    }

    fn truncation(&mut self, mode: Mode, operand: Value) -> Option<Value> {
        let stripped = self.stripped(operand, mode.mask() as i64);
        if stripped != operand {
            return Some(self.unary(Truncate, mode, stripped));
        }
        if let Some(comparison) = self.comparison_of(operand)
            && self.is_single_use(operand)
        {
            return Some(self.build_comparison(mode, comparison));
        }
        let wide = self.mode(operand);
        let is_only_use = self.is_single_use(operand);
        let (code, operands) = self.operation_of(operand)?;
        let count = operands.get(1).and_then(|&count| self.bits(count));
        Some(match (code, operands) {
            (SignExtend | ZeroExtend | Truncate, &[x]) => self.resize(x, mode, code == SignExtend),
            (Concat, &[low, _]) if self.mode(low).is_integer() => self.resize(low, mode, false),
            (Lshiftrt | Ashiftrt, &[x, _]) if count == Some(mode.bits().into()) && wide.bits() == 2 * mode.bits() => {
                self.high_half(mode, x)?
            }
            (Ashift, _) if count.is_some_and(|count| (mode.bits().into()..wide.bits().into()).contains(&count)) => {
                self.constant(mode, 0)
            }
            _ if !is_only_use => return None,
            (Neg | Not, &[x]) if self.is_worth_narrowing(&[x]) => {
                let x = self.unary(Truncate, mode, x);
                self.same_mode(code, x)
            }
            (Plus | Minus | Mult | And | Ior | Xor | Ashift, &[x, y]) if self.is_worth_narrowing(&[x, y]) => {
                let count_fits = || count.is_some_and(|count| count < mode.bits().into());
                if code == Ashift && !count_fits() {
                    return None;
                }
                let (x, y) = (self.unary(Truncate, mode, x), self.unary(Truncate, mode, y));
                self.binary(code, x, y)
            }
            (Lshiftrt | Ashiftrt, &[x, y]) if count.is_some_and(|count| count < mode.bits().into()) => {
                let narrow = self.unary_of(x, if code == Lshiftrt { ZeroExtend } else { SignExtend })?;
                let count = self.resize(y, mode, false);
                (self.mode(narrow) == mode).then(|| self.binary(code, narrow, count))?
            }
            (IfThenElse, &[condition, x, y]) if self.is_worth_narrowing(&[x, y]) => {
                let (x, y) = (self.unary(Truncate, mode, x), self.unary(Truncate, mode, y));
                self.select(condition, x, y)
            }
            _ => return None,
        })
    }

    /// Whether an operation is cheaper done on its operands truncated.
    fn is_worth_narrowing(&self, operands: &[Value]) -> bool {
        let is_free = |&operand: &Value| {
            self.bits(operand).is_some() || matches!(self.operation_of(operand), Some((SignExtend | ZeroExtend, _)))
        };
        self.mode(operands[0]) > self.word_mode() || operands.iter().all(is_free)
    }

    /// The upper half, in `mode`, of a value twice as wide.
    fn high_half(&mut self, mode: Mode, whole: Value) -> Option<Value> {
        let half =
            |value: Value, extension: Code| self.unary_of(value, extension).filter(|&half| self.mode(half) == mode);
        let raised = |value: Value| {
            let (x, count) = self.binary_of(value, Ashift)?;
            (self.bits(count) == Some(mode.bits().into())).then_some(x)
        };
        match self.operation_of(whole)? {
            (Concat, &[_, high]) if self.mode(high) == mode => Some(high),
            (ZeroExtend, _) => Some(self.constant(mode, 0)),
            (Ior, &[x, y]) => {
                let high =
                    [(x, y), (y, x)].into_iter().find_map(|(low, high)| half(low, ZeroExtend).and(raised(high)))?;
                Some(self.unary(Truncate, mode, high))
            }
            (Mult, &[x, y]) if mode == self.word_mode() => {
                let (extension, code) =
                    if half(x, SignExtend).is_some() { (SignExtend, SmulHighpart) } else { (ZeroExtend, UmulHighpart) };
                let x = half(x, extension)?;
                let y = half(y, extension).or_else(|| self.narrowed_constant(y, mode, extension))?;
                Some(self.binary(code, x, y))
            }
            _ => None,
        }
    }

    /// The constant of `mode` that `extension` turns into this one.
    pub(super) fn narrowed_constant(&mut self, constant: Value, mode: Mode, extension: Code) -> Option<Value> {
        let wide = self.mode(constant);
        self.bits(constant)?;
        let narrow = self.unary(Truncate, mode, constant);
        (self.unary(extension, wide, narrow) == constant).then_some(narrow)
    }
}
