//! Conditions, which become branches without ever being values, and the operators that choose.

use rcc_front::{Builtin, Comparison, ExpressionId, ExpressionKind, Type, TypeKind};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Block, Edge, Value};
use smallvec::SmallVec;

use crate::body::Lowering;
use crate::memory::Destination;
use crate::operation::Rvalue;

/// How often `__builtin_expect` is taken to be right, as in GCC.
const EXPECTED: f32 = 0.9;

#[derive(Clone, Copy)]
struct Outcome {
    block: Block,
    argument: Option<Value>,
}

impl From<Block> for Outcome {
    fn from(block: Block) -> Outcome {
        Outcome { block, argument: None }
    }
}

/// Where a condition leads.
#[derive(Clone, Copy)]
struct Fork {
    then: Outcome,
    otherwise: Outcome,
    /// The probability that the source gives to the condition's holding.
    hint: Option<f32>,
}

impl Fork {
    fn reversed(self) -> Fork {
        Fork { then: self.otherwise, otherwise: self.then, hint: self.hint.map(|hint| 1.0 - hint) }
    }
}

impl Lowering<'_, '_> {
    pub fn branch_on(&mut self, condition: ExpressionId, then: Block, otherwise: Block) {
        self.fork(condition, Fork { then: then.into(), otherwise: otherwise.into(), hint: None });
    }

    fn fork(&mut self, condition: ExpressionId, fork: Fork) {
        if !self.is_reachable() {
            return;
        }
        let expression = &self.unit[condition];
        match expression.kind {
            ExpressionKind::Not(operand) => self.fork(operand, fork.reversed()),
            ExpressionKind::And(left, right) => {
                let middle = self.rtl.new_block();
                self.fork(left, Fork { then: middle.into(), ..fork });
                self.fork_from(middle, right, fork);
            }
            ExpressionKind::Or(left, right) => {
                let middle = self.rtl.new_block();
                self.fork(left, Fork { otherwise: middle.into(), ..fork });
                self.fork_from(middle, right, fork);
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                let (then_block, otherwise_block) = (self.rtl.new_block(), self.rtl.new_block());
                self.branch_on(condition, then_block, otherwise_block);
                self.fork_from(then_block, then, fork);
                self.fork_from(otherwise_block, otherwise, fork);
            }
            ExpressionKind::Comma(left, right) => {
                self.discard(left);
                self.fork(right, fork);
            }
            ExpressionKind::Convert(operand) if self.keeps_truth(self.unit[operand].ty, expression.ty) => {
                self.fork(operand, fork);
            }
            ExpressionKind::Builtin { builtin: Builtin::Expect, arguments } => {
                let hint = self.expectation(condition).map(|(value, odds)| if value != 0 { odds } else { 1.0 - odds });
                self.discard(self.unit[arguments][1]);
                self.fork(self.unit[arguments][0], Fork { hint: fork.hint.or(hint), ..fork });
            }
            ExpressionKind::Compare(comparison, left, right)
                if !self.types.is_complex(self.unit[left].ty) && !self.is_wide_operation(condition) =>
            {
                self.fork_on_comparison(condition, comparison, [left, right], fork);
            }
            _ => {
                let value = self.scalar(condition);
                let mode = self.rtl.mode(value);
                self.rtl.location = expression.location;
                let zero = self.rtl.constant(mode, 0);
                self.fork_on_values(Code::Ne, value, zero, fork);
            }
        }
    }

    fn fork_from(&mut self, block: Block, condition: ExpressionId, fork: Fork) {
        self.start(block);
        self.fork(condition, fork);
    }

    fn fork_on_comparison(
        &mut self,
        whole: ExpressionId,
        comparison: Comparison,
        [left, right]: [ExpressionId; 2],
        mut fork: Fork,
    ) {
        let ty = self.unit[left].ty;
        if let (Comparison::Equal | Comparison::NotEqual, Some(constant)) = (comparison, self.unit.constant(right)) {
            let is_equality = comparison == Comparison::Equal;
            if constant == 0 && !self.types.is_real(ty) {
                return self.fork(left, if is_equality { fork.reversed() } else { fork });
            }
            if let Some((value, odds)) = self.expectation(left) {
                fork.hint = Some(if (value == constant) == is_equality { odds } else { 1.0 - odds });
            }
        }
        let (left, right) = (self.scalar(left), self.scalar(right));
        self.rtl.location = self.unit[whole].location;
        self.fork_on_values(self.comparison_code(comparison, ty), left, right, fork);
    }

    fn fork_on_values(&mut self, code: Code, left: Value, right: Value, Fork { then, otherwise, hint }: Fork) {
        let (block, probability) = (self.rtl.block, hint.unwrap_or(0.5));
        let then = Edge::new(then.block, then.argument.as_slice(), probability);
        let otherwise = Edge::new(otherwise.block, otherwise.argument.as_slice(), 1.0 - probability);
        self.branch(code, left, right, then, otherwise);
        self.rtl[block].is_hinted = hint.is_some() && self.rtl[block].edges.len() == 2;
    }

    /// Whether a conversion of a condition yields zero only from zero.
    fn keeps_truth(&self, from: Type, to: Type) -> bool {
        match (self.format(from), self.format(to)) {
            (Some(from), Some(format)) => from.width <= format.width || self.types.kind(to) == TypeKind::Bool,
            _ => false,
        }
    }

    /// The value that a `__builtin_expect` predicts, and how often.
    fn expectation(&self, expression: ExpressionId) -> Option<(u128, f32)> {
        let ExpressionKind::Builtin { builtin: Builtin::Expect, arguments } = self.unit[expression].kind else {
            return None;
        };
        let arguments = &self.unit[arguments];
        let stated = arguments.get(2).and_then(|&probability| self.unit.constant(probability));
        let odds = stated.map(|bits| f64::from_bits(bits as u64) as f32).filter(|odds| (0.0..=1.0).contains(odds));
        Some((self.unit.constant(arguments[1])?, odds.unwrap_or(EXPECTED)))
    }

    /// A condition as 0 or 1.
    pub fn truth(&mut self, condition: ExpressionId) -> Value {
        let value = self.scalar(condition);
        let expression = &self.unit[condition];
        let is_truth = matches!(
            expression.kind,
            ExpressionKind::Compare(..) | ExpressionKind::Not(_) | ExpressionKind::And(..) | ExpressionKind::Or(..)
        );
        if is_truth { value } else { self.compare_constant(Code::Ne, value, 0) }
    }

    /// The value of `left || right`, which is `decisive` if `left` is; or of `left && right`, if that is false.
    pub fn logical(&mut self, left: ExpressionId, right: ExpressionId, decisive: bool) -> Value {
        let (middle, end) = (self.rtl.new_block(), self.rtl.new_block());
        let decided = Outcome { block: end, argument: Some(self.int_constant(decisive.into())) };
        let fork = Fork { then: decided, otherwise: middle.into(), hint: None };
        self.fork(left, if decisive { fork } else { fork.reversed() });
        self.start(middle);
        if self.is_reachable() {
            let value = self.truth(right);
            self.jump(end, &[value]);
        }
        self.join(end, &[Mode::SI])[0]
    }

    /// Evaluates `left || right` or `left && right` for its effects.
    pub fn logical_effects(&mut self, left: ExpressionId, right: ExpressionId, decisive: bool) {
        let (middle, end) = (self.rtl.new_block(), self.rtl.new_block());
        let (then, otherwise) = if decisive { (end, middle) } else { (middle, end) };
        self.branch_on(left, then, otherwise);
        self.start(middle);
        self.discard(right);
        self.start(end);
    }

    /// The value of `condition ? arms[0] : arms[1]`.
    pub fn conditional(&mut self, condition: ExpressionId, arms: [ExpressionId; 2], ty: Type) -> Rvalue {
        if self.is_aggregate(ty) {
            let memory = self.temporary(ty);
            self.conditional_into(condition, arms, Destination::private(memory));
            return Rvalue::Memory(memory);
        }
        let modes: SmallVec<[Mode; 2]> = match self.types.kind(ty) {
            TypeKind::Void => SmallVec::new(),
            TypeKind::Complex(part) => SmallVec::from_buf([self.mode(part); 2]),
            _ => SmallVec::from_slice(&[self.mode(ty)]),
        };
        let values = self.choose(condition, arms, &modes, |this, arm| match this.value(arm) {
            Rvalue::Scalar(value) => SmallVec::from_slice(&[value]),
            Rvalue::Complex(parts) => SmallVec::from_buf(parts),
            Rvalue::Void | Rvalue::Memory(_) => SmallVec::new(),
        });
        match values[..] {
            [value] => Rvalue::Scalar(value),
            [real, imaginary] => Rvalue::Complex([real, imaginary]),
            _ => Rvalue::Void,
        }
    }

    pub fn conditional_into(&mut self, condition: ExpressionId, arms: [ExpressionId; 2], destination: Destination) {
        self.choose(condition, arms, &[], |this, arm| {
            this.value_into(arm, destination);
            SmallVec::new()
        });
    }

    pub fn conditional_effects(&mut self, condition: ExpressionId, arms: [ExpressionId; 2]) {
        self.choose(condition, arms, &[], |this, arm| {
            this.discard(arm);
            SmallVec::new()
        });
    }

    fn choose(
        &mut self,
        condition: ExpressionId,
        arms: [ExpressionId; 2],
        modes: &[Mode],
        mut lower_arm: impl FnMut(&mut Self, ExpressionId) -> SmallVec<[Value; 2]>,
    ) -> SmallVec<[Value; 4]> {
        let (blocks, end) = ([self.rtl.new_block(), self.rtl.new_block()], self.rtl.new_block());
        self.branch_on(condition, blocks[0], blocks[1]);
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.start(block);
            if self.is_reachable() {
                let values = lower_arm(self, arm);
                self.jump(end, &values);
            }
        }
        self.join(end, modes)
    }

    /// Yields `usual` unless `is_exceptional` is set, and then what `exceptional` computes.
    pub fn unless<const N: usize>(
        &mut self,
        is_exceptional: Value,
        usual: [Value; N],
        exceptional: impl FnOnce(&mut Self) -> [Value; N],
    ) -> [Value; N] {
        const RARELY: f32 = 0.001;
        let (head, rare, end) = (self.rtl.block, self.rtl.new_block(), self.rtl.new_block());
        let zero = self.int_constant(0);
        self.branch(Code::Ne, is_exceptional, zero, Edge::new(rare, &[], RARELY), Edge::new(end, &usual, 1.0 - RARELY));
        self.rtl[head].is_hinted = self.rtl[head].edges.len() == 2;
        self.start(rare);
        let values = exceptional(self);
        self.jump(end, &values);
        let joined = self.join(end, &usual.map(|value| self.rtl.mode(value)));
        std::array::from_fn(|index| joined[index])
    }
}
