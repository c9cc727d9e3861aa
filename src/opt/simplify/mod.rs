//! Algebraic simplification: short, one-way rules, grouped by operation.
//!
//! A rule looks at one operation, whose operands are already simplified, and either returns `None` or builds a simpler
//! value. It need not simplify what it builds: value numbering walks that next. The rules lead to the canonical form,
//! which `docs/optimizer.md` describes.

mod address;
mod arithmetic;
mod bitwise;
mod compare;
mod convert;
mod float;
mod idioms;
mod library;
mod logic;
mod select;
mod shift;

use std::ops::{Deref, DerefMut};

pub use compare::Comparison;
use cranelift_entity::SecondaryMap;
pub use idioms::has_quick_swap;
pub use logic::Interval;
use rcc_machine::evaluate::evaluate;
pub use rcc_machine::immediate::is_small;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Builder, Context, Function, Insn, Op, SwitchData, Value};
use smallvec::SmallVec;

use crate::analysis::{Facts, Known, is_tracked};

/// The operation being simplified, when it has two operands.
#[derive(Clone, Copy)]
struct Binary {
    code: Code,
    mode: Mode,
    left: Value,
    right: Value,
    /// The value of `right`, if it is an SI or DI constant.
    constant: Option<i64>,
    no_signed_wrap: bool,
}

impl Binary {
    /// The operands in both orders.
    fn orders(self) -> [(Value, Value); 2] {
        [(self.left, self.right), (self.right, self.left)]
    }
}

pub struct Simplifier<'a> {
    pub builder: Builder<'a>,
    pub facts: Facts<'a>,
    context: &'a Context<'a>,
    /// Estimates: they steer rewrites, and no rewrite is wrong if they are.
    uses: SecondaryMap<Value, u32>,
    is_more_than_address: SecondaryMap<Value, bool>,
    /// The insn being simplified only goes into addresses, where a constant addend is free.
    for_address: bool,
}

impl<'a> Deref for Simplifier<'a> {
    type Target = Builder<'a>;
    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Simplifier<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Simplifier<'a> {
    pub fn new(
        function: &'a mut Function,
        context: &'a Context,
        flow: &ControlFlow,
        facts: Facts<'a>,
    ) -> Simplifier<'a> {
        let (uses, is_more_than_address) = address::survey_uses(function, flow);
        let entry = function.entry();
        Simplifier {
            builder: Builder::new(function, entry),
            facts,
            context,
            uses,
            is_more_than_address,
            for_address: false,
        }
    }

    // Bookkeeping for the walk.

    /// Starts on one of the function's original insns.
    pub fn begin(&mut self, insn: Insn) {
        self.builder.locate_at(insn);
        let data = &self.builder[insn];
        self.for_address = matches!(data.op, Op::Pure(_)) && !self.is_more_than_address[data.result()];
    }

    /// The value, or the constant that it is known to be here.
    #[inline]
    pub fn operand(&mut self, value: Value) -> Value {
        let value = self.resolve(value);
        let mode = self.mode(value);
        match self.known(value).as_constant() {
            Some(constant) if self.is_variable(value) && is_tracked(mode) => self.constant(mode, constant),
            _ => value,
        }
    }

    pub fn update_operands(&mut self, insn: Insn) {
        for index in 0..self[insn].arguments().len() {
            self[insn].arguments_mut()[index] = self.operand(self[insn].argument(index));
        }
    }

    pub fn count_uses(&mut self, insn: Insn) {
        self.builder[insn].arguments().iter().for_each(|&argument| self.uses[argument] += 1);
    }

    fn uncount_uses(&mut self, insn: Insn) {
        for &argument in self.builder[insn].arguments() {
            self.uses[argument] = self.uses[argument].saturating_sub(1);
        }
    }

    pub fn set_arguments(&mut self, insn: Insn, op: Op, arguments: &[Value]) {
        self.uncount_uses(insn);
        self[insn].rewrite(op, arguments);
        self.update_operands(insn);
        self.count_uses(insn);
    }

    pub fn substitute(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        self.uses[new] += self.uses[old];
        self.replace(old, new);
    }

    pub fn discard(&mut self, insn: Insn) {
        self.uncount_uses(insn);
        self.remove(insn);
    }

    // Entry points.

    /// Puts constant operands second, and returns the result if they settle it.
    pub fn fold_constants(&mut self, insn: Insn, code: Code) -> Option<Value> {
        let mut arguments = SmallVec::<[Value; 3]>::from_slice(self[insn].arguments());
        let mode = self.mode(self[insn].result());
        let mut code = code;
        if (code.is_commutative() || code.is_comparison())
            && self.constancy(arguments[0]) > self.constancy(arguments[1])
        {
            arguments.swap(0, 1);
            code = code.swapped();
            self[insn].op = Op::Pure(code);
            self[insn].arguments_mut().swap(0, 1);
        }
        self.fold(code, mode, &arguments).or_else(|| {
            let operands: SmallVec<[u128; 3]> =
                arguments.iter().map(|&value| self.bits(value)).collect::<Option<_>>()?;
            let outcome = evaluate(code, mode, self.mode(arguments[0]), &operands)?;
            (!outcome.exceptional).then(|| self.constant_bits(mode, outcome.bits))
        })
    }

    /// Builds a simpler equal of a pure insn's result.
    pub fn simplify(&mut self, insn: Insn) -> Option<Value> {
        use Code::*;
        let data = &self[insn];
        let (Op::Pure(code), mode) = (data.op, self.mode(data.result())) else { return None };
        match *data.arguments() {
            [operand] if mode.is_float() || self.mode(operand).is_float() => self.float_unary(code, mode, operand),
            [operand] if mode != self.mode(operand) => self.conversion(code, mode, operand),
            [operand] => self.integer_unary(code, operand),
            [left, right] if code.is_comparison() => self.comparison_value(mode, Comparison { code, left, right }),
            [left, right] => {
                let (constant, no_signed_wrap) = (self.integer(right), data.no_signed_wrap);
                let operation = Binary { code, mode, left, right, constant, no_signed_wrap };
                match code {
                    Concat => self.concat(operation),
                    _ if mode.is_float() => self.float_binary(operation),
                    _ if !is_tracked(mode) => self.wide_binary(operation),
                    Plus => self.plus(operation),
                    Minus => self.minus(operation),
                    Mult => self.mult(operation),
                    Div | Udiv | Mod | Umod => self.division(operation),
                    And | Ior | Xor => self.bitwise(operation),
                    Ashift | Ashiftrt | Lshiftrt | Rotate | Rotatert => self.shift(operation),
                    Smin | Smax | Umin | Umax => self.extremum(operation),
                    _ => None,
                }
            }
            [condition, then, otherwise] if code == IfThenElse => self.if_then_else(condition, then, otherwise),
            _ => None,
        }
    }

    /// Switches on the narrowest form of the value, and drops the cases that it cannot reach.
    pub fn simplify_switch(&mut self, insn: Insn) {
        let (Op::Switch(switch), value) = (self[insn].op, self[insn].argument(0)) else { return };
        let known = self.known(value);
        let narrow = self.unary_of(value, Code::SignExtend);
        let is_inside = |case: &rcc_rtl::Case| known.min <= case.low && case.high <= known.max;
        if narrow.is_none() && self[switch].cases.iter().all(is_inside) || !self.context.spend_fuel() {
            return;
        }
        let mut cases = self[switch].cases.clone();
        cases.retain_mut(|case| {
            (case.low, case.high) = (case.low.max(known.min), case.high.min(known.max));
            case.low <= case.high
        });
        let fits = known.min >= i32::MIN.into() && known.max <= i32::MAX.into();
        let switch = self.switches.push(SwitchData { cases, ..SwitchData::default() });
        self.set_arguments(insn, Op::Switch(switch), &[if fits { narrow.unwrap_or(value) } else { value }]);
    }

    // What rules ask of their operands.

    #[inline]
    pub fn known(&self, value: Value) -> Known {
        self.facts.of(&self.builder, value)
    }

    #[inline]
    pub fn is_single_use(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }

    fn is_64_bit(&self) -> bool {
        self.word_mode() == Mode::DI
    }

    /// The code and operands of the pure insn that defines `value`.
    #[inline]
    fn operation_of(&self, value: Value) -> Option<(Code, &[Value])> {
        let data = self.definition(value)?;
        if let Op::Pure(code) = data.op { Some((code, data.arguments())) } else { None }
    }

    #[inline]
    fn operands_of<const N: usize>(&self, value: Value, code: Code) -> Option<[Value; N]> {
        self.definition(value).filter(|data| data.op == Op::Pure(code))?.arguments().try_into().ok()
    }

    #[inline]
    fn unary_of(&self, value: Value, code: Code) -> Option<Value> {
        self.operands_of(value, code).map(|[operand]| operand)
    }

    #[inline]
    fn binary_of(&self, value: Value, code: Code) -> Option<(Value, Value)> {
        self.operands_of(value, code).map(|[left, right]| (left, right))
    }

    /// Matches `(code x C)`.
    #[inline]
    fn with_constant(&self, value: Value, code: Code) -> Option<(Value, i64)> {
        let (left, right) = self.binary_of(value, code)?;
        Some((left, self.integer(right)?))
    }

    /// Matches `(code x C)` where nothing else uses it.
    #[inline]
    fn only_with_constant(&self, value: Value, code: Code) -> Option<(Value, i64)> {
        let parts = self.with_constant(value, code)?;
        self.is_single_use(value).then_some(parts)
    }

    /// Matches a shift by a constant within the mode's width.
    #[inline]
    fn shifted(&self, value: Value, code: Code) -> Option<(Value, u32)> {
        let (operand, count) = self.with_constant(value, code)?;
        Some((operand, count as u32 & (self.mode(value).bits() - 1)))
    }

    /// If `value` is `(code operand other)` in either order, `other`.
    fn other_operand(&self, value: Value, code: Code, operand: Value) -> Option<Value> {
        let (left, right) = self.binary_of(value, code)?;
        if left == operand { Some(right) } else { (right == operand).then_some(left) }
    }

    /// If both values are this commutative operation and share an operand: that operand, and the other of each.
    fn common_operand(&self, first: Value, second: Value, code: Code) -> Option<(Value, Value, Value)> {
        let (left, right) = self.binary_of(first, code)?;
        let shares = |(shared, own)| Some((shared, own, self.other_operand(second, code, shared)?));
        shares((left, right)).or_else(|| shares((right, left)))
    }

    fn cannot_wrap(&self, value: Value) -> bool {
        self.definition(value).is_some_and(|data| data.no_signed_wrap)
    }

    // What rules build with.

    fn same_mode(&mut self, code: Code, operand: Value) -> Value {
        let mode = self.mode(operand);
        self.unary(code, mode, operand)
    }

    /// Builds an operation, with a promise that it does not overflow if `no_signed_wrap`.
    fn promising(&mut self, code: Code, left: Value, right: Value, no_signed_wrap: bool) -> Value {
        let first_new = self.insns.next_key();
        let value = self.binary(code, left, right);
        if let Some(data) = self.insns.get_mut(first_new) {
            data.no_signed_wrap = no_signed_wrap;
        }
        value
    }

    fn promising_constant(&mut self, code: Code, left: Value, right: i64, no_signed_wrap: bool) -> Value {
        let mode = self.mode(left);
        let right = self.constant(mode, right);
        self.promising(code, left, right, no_signed_wrap)
    }
}

/// The exact result, if `mode` can hold it.
fn fitting(mode: Mode, exact: Option<i64>) -> Option<i64> {
    exact.filter(|&exact| mode.wrap(exact) == exact)
}

/// The exponent, if the constant is a power of two when taken as unsigned.
fn exponent(mode: Mode, constant: i64) -> Option<u32> {
    mode.unsigned(constant).is_power_of_two().then(|| constant.trailing_zeros())
}
