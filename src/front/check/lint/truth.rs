//! Warnings about conditions and the logical operators.

use rcc_base::{Location, Warning};

use super::shape::SEARCH_DEPTH;
use crate::check::Checker;
use crate::{BinaryOperator, Comparison, ExpressionFlags, ExpressionId, ExpressionKind, StatementId, StatementKind};

/// How many tests of one `else if` chain are compared with each other.
const CHAIN_LIMIT: usize = 64;

impl Checker<'_> {
    /// A value that controls something.
    #[inline]
    pub(in crate::check) fn lint_condition(&self, value: ExpressionId) {
        let deliberate = ExpressionFlags::PARENTHESIZED.with(ExpressionFlags::CAST).with(ExpressionFlags::CHOSEN);
        if let ExpressionKind::Assign { target, .. } = self.kind_of(value)
            && !self.has_flag(value, deliberate)
        {
            let message = "suggest parentheses around assignment used as truth value";
            self.warn(Warning::Parentheses, self.location_of(target), message);
        }
        self.lint_truth(value);
    }

    /// A value of which only the truth matters.
    #[inline]
    pub(super) fn lint_truth(&self, value: ExpressionId) {
        let (ty, location) = (self.type_of(value), self.location_of(value));
        if self.is_on(Warning::Address) && self.types().is_pointer(ty) {
            self.lint_null_test(value, None, location);
        }
        if !self.is_on(Warning::IntInBoolContext) || location.is_in_macro() || self.is_cast(value) {
            return;
        }
        let message = match self.kind_of(value) {
            ExpressionKind::Binary(BinaryOperator::Multiply, ..) => "'*' in boolean context, suggest '&&' instead",
            ExpressionKind::Binary(BinaryOperator::ShiftLeft, ..) if self.types().is_signed(ty) => {
                "'<<' in boolean context, did you mean '<'?"
            }
            ExpressionKind::Conditional { then, otherwise, .. } => {
                let arms = [then, otherwise].map(|arm| self.known_number(arm));
                match arms {
                    _ if arms.iter().flatten().all(|number| matches!(number, 0 | 1)) => return,
                    [Some(first), Some(second)] if first != 0 && second != 0 => {
                        "'?:' using integer constants in boolean context, the expression will always evaluate to 'true'"
                    }
                    _ => "'?:' using integer constants in boolean context",
                }
            }
            _ => return,
        };
        self.warn(Warning::IntInBoolContext, location, message);
    }

    /// The operand of `~`.
    #[inline]
    pub(in crate::check) fn lint_complement(&self, operand: ExpressionId, location: Location) {
        if self.is_on(Warning::BoolOperation) && self.is_boolean(operand) {
            self.warn(Warning::BoolOperation, location, "'~' on a boolean expression");
        }
    }

    /// The operand of `++` or `--`.
    #[inline]
    pub(in crate::check) fn lint_step(&self, target: ExpressionId, action: &str, location: Location) {
        if self.is_on(Warning::BoolOperation) && self.types().is_bool(self.type_of(target)) {
            self.warn(Warning::BoolOperation, location, format!("{action} of a boolean expression"));
        }
    }

    /// The first operand of `a ?: b`.
    pub(in crate::check) fn lint_omitted_operand(&self, value: ExpressionId) {
        if self.is_boolean(value) {
            let message = "the omitted middle operand in '?:' will always be 'true', suggest explicit middle operand";
            self.warn(Warning::Parentheses, self.location_of(value), message);
        }
    }

    /// `&&` or `||`.
    #[inline]
    pub(in crate::check) fn lint_logical(
        &self,
        is_or: bool,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) {
        if !self.is_on(Warning::LogicalOp) || self.unit.constant(left).is_some() {
            return;
        }
        let word = if is_or { "or" } else { "and" };
        let message = if let Some(number) = self.known_number(right) {
            if matches!(number, 0 | 1) || self.is_boolean(left) || !self.types().is_integer(self.type_of(left)) {
                return;
            }
            format!("logical '{word}' applied to non-boolean constant")
        } else {
            match self.relate_tests(left, right) {
                Some(seen) if !seen[0][1] && !seen[1][0] => format!("logical '{word}' of equal expressions"),
                Some(seen) if is_or && !seen[0][0] => {
                    "logical 'or' of collectively exhaustive tests is always true".to_owned()
                }
                Some(seen) if !is_or && !seen[1][1] => {
                    "logical 'and' of mutually exclusive tests is always false".to_owned()
                }
                _ => return,
            }
        };
        self.warn_outside_macros(Warning::LogicalOp, location, message);
    }

    /// A condition as a comparison of something with a number.
    fn as_test(&self, condition: ExpressionId) -> (ExpressionId, Comparison, i128) {
        match self.kind_of(condition) {
            ExpressionKind::Not(inner) => {
                let (value, comparison, number) = self.as_test(inner);
                (value, comparison.negated(), number)
            }
            ExpressionKind::Compare(comparison, left, right) => {
                let number = |value| self.known_number(value).or(self.is_null_pointer_constant(value).then_some(0));
                match (number(left), number(right)) {
                    (_, Some(number)) => (left, comparison, number),
                    (Some(number), _) => (right, comparison.swapped(), number),
                    _ => (condition, Comparison::NotEqual, 0),
                }
            }
            _ => (condition, Comparison::NotEqual, 0),
        }
    }

    /// Which pairs of results two tests of one value can have, if each of them can go both ways.
    fn relate_tests(&self, left: ExpressionId, right: ExpressionId) -> Option<[[bool; 2]; 2]> {
        let ((value, first, low), (other, second, high)) = (self.as_test(left), self.as_test(right));
        if !self.are_equal(value, other) {
            return None;
        }
        let (least, greatest) = self.narrowest(value).map_or((0, i128::MAX), |(_, format)| format.bounds());
        let mut seen = [[false; 2]; 2];
        for near in [low, high].into_iter().flat_map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]) {
            let sample = near.clamp(least, greatest);
            seen[usize::from(first.holds(sample, low))][usize::from(second.holds(sample, high))] = true;
        }
        (0..2).all(|it| seen[it].contains(&true) && (seen[0][it] || seen[1][it])).then_some(seen)
    }

    #[inline]
    pub fn lint_if(
        &self,
        condition: ExpressionId,
        then: StatementId,
        otherwise: Option<StatementId>,
        location: Location,
    ) {
        let Some(otherwise) = otherwise else { return };
        if self.is_on(Warning::DuplicatedBranches)
            && !matches!(self.unit[then].kind, StatementKind::Empty)
            && self.are_same_statements(then, otherwise, 0)
        {
            self.warn_outside_macros(Warning::DuplicatedBranches, location, "this condition has identical branches");
        }
        if !self.is_on(Warning::DuplicatedCond) || self.unit.constant(condition).is_some() {
            return;
        }
        let mut next = Some(otherwise);
        for _ in 0..CHAIN_LIMIT {
            let Some(StatementKind::If { condition: later, otherwise, .. }) = next.map(|it| self.unit[it].kind) else {
                break;
            };
            if self.has_side_effects(later) {
                break;
            } else if self.are_equal(condition, later) {
                return self.warn(Warning::DuplicatedCond, self.location_of(later), "duplicated 'if' condition");
            }
            next = otherwise;
        }
    }

    /// The arms of `?:`.
    #[inline]
    pub(super) fn lint_duplicated_arms(&self, then: ExpressionId, otherwise: ExpressionId, location: Location) {
        if self.is_on(Warning::DuplicatedBranches) && self.are_written_alike(then, otherwise) {
            self.warn_outside_macros(Warning::DuplicatedBranches, location, "this condition has identical branches");
        }
    }

    /// Two macros may stand for the same thing by chance.
    fn are_written_alike(&self, left: ExpressionId, right: ExpressionId) -> bool {
        self.are_alike(left, right, 0) && self.macro_spellings(left) == self.macro_spellings(right)
    }

    /// Where each part of an expression that comes from a macro is written.
    fn macro_spellings(&self, value: ExpressionId) -> Vec<Location> {
        let (mut pending, mut found) = (vec![value], Vec::new());
        while let Some(part) = pending.pop() {
            let location = self.location_of(part);
            found.extend(location.is_in_macro().then(|| self.diagnostics.sources().spelling(location)));
            self.unit.for_each_operand(part, |operand| pending.push(operand));
        }
        found
    }

    fn are_same_statements(&self, left: StatementId, right: StatementId, depth: u32) -> bool {
        use StatementKind::*;
        let same = |a, b| self.are_same_statements(a, b, depth + 1);
        let origin = |statement: StatementId| {
            self.diagnostics.sources().invocation(self.unit[statement].location).map(|it| it.0)
        };
        match (self.unit[left].kind, self.unit[right].kind) {
            _ if depth == SEARCH_DEPTH || origin(left) != origin(right) => false,
            (Empty, Empty) | (Break, Break) | (Continue, Continue) | (Return(None), Return(None)) => true,
            (Goto(a), Goto(b)) => a == b,
            (Expression(a), Expression(b)) | (Return(Some(a)), Return(Some(b))) => self.are_written_alike(a, b),
            (Block(a), Block(b)) => {
                a.len() == b.len() && self.unit[a].iter().zip(&self.unit[b]).all(|(&a, &b)| same(a, b))
            }
            (If { condition, then, otherwise }, If { condition: a, then: b, otherwise: c }) => {
                let are_rests_same = otherwise.zip(c).map_or(otherwise == c, |(a, b)| same(a, b));
                self.are_written_alike(condition, a) && same(then, b) && are_rests_same
            }
            _ => false,
        }
    }
}
