//! Making expressions. Equal ones are shared, and constants are folded as they are made.

use rcc_machine::{BinaryOperator, Expression, Id, Query, UnaryOperator};

use crate::Generator;

pub type Term = Id<Expression>;

impl Generator<'_> {
    pub fn expression(&mut self, expression: Expression) -> Term {
        if let Some(folded) = self.fold(expression) {
            return folded;
        }
        *self.expressions.entry(expression).or_insert_with(|| self.machine.add(expression))
    }

    pub fn integer(&mut self, value: i64) -> Term {
        self.expression(Expression::Integer(value))
    }

    pub fn constant_value(&self, term: Term) -> Option<i64> {
        if let Expression::Integer(value) = self.machine[term] { Some(value) } else { None }
    }

    pub fn binary(&mut self, operator: BinaryOperator, left: Term, right: Term) -> Term {
        self.expression(Expression::Binary { operator, left, right })
    }

    pub fn and(&mut self, left: Term, right: Term) -> Term {
        self.binary(BinaryOperator::And, left, right)
    }

    pub fn or(&mut self, left: Term, right: Term) -> Term {
        self.binary(BinaryOperator::Or, left, right)
    }

    pub fn not(&mut self, operand: Term) -> Term {
        self.expression(Expression::Unary { operator: UnaryOperator::Not, operand })
    }

    pub fn equals(&mut self, term: Term, value: i64) -> Term {
        let value = self.integer(value);
        self.binary(BinaryOperator::Equal, term, value)
    }

    pub fn query(&mut self, query: Query, node: Term) -> Term {
        self.expression(Expression::Query { query, node })
    }

    fn fold(&mut self, expression: Expression) -> Option<Term> {
        let value = match expression {
            Expression::Unary { operator, operand } => operator.apply(self.constant_value(operand)?),
            Expression::InRange { value, low, high } => i64::from((low..=high).contains(&self.constant_value(value)?)),
            Expression::Conditional { test, then, otherwise } => {
                return Some(if self.constant_value(test)? != 0 { then } else { otherwise });
            }
            Expression::Binary { operator, left, right } => {
                match (operator, self.constant_value(left), self.constant_value(right)) {
                    (_, Some(left), Some(right)) => operator.apply(left, right),
                    (BinaryOperator::And, Some(0), _) | (BinaryOperator::And, _, Some(0)) => 0,
                    (BinaryOperator::Or, Some(1), _) | (BinaryOperator::Or, _, Some(1)) => 1,
                    (BinaryOperator::And, Some(_), _) | (BinaryOperator::Or, Some(0), _) => {
                        return self.if_boolean(right);
                    }
                    (BinaryOperator::And, _, Some(_)) | (BinaryOperator::Or, _, Some(0)) => {
                        return self.if_boolean(left);
                    }
                    (BinaryOperator::And | BinaryOperator::Or, ..) if left == right => return self.if_boolean(left),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(self.integer(value))
    }

    /// The term, if it can only be 0 or 1.
    fn if_boolean(&self, term: Term) -> Option<Term> {
        use BinaryOperator::*;
        match self.machine[term] {
            Expression::Named(condition) => self.if_boolean(self.machine[condition].value).map(|_| term),
            Expression::Extension(_)
            | Expression::Same { .. }
            | Expression::InRange { .. }
            | Expression::Query { query: Query::IsValue | Query::Predicate(_) | Query::Constraint(_), .. }
            | Expression::Unary { operator: UnaryOperator::Not, .. }
            | Expression::Binary { operator: Equal | Less | UnsignedLess | And | Or, .. } => Some(term),
            _ => None,
        }
    }

    /// Rebuilds a term, with whatever `replace` gives in the place of any part of it.
    pub fn rewrite(&mut self, term: Term, replace: &mut dyn FnMut(&mut Self, Expression) -> Option<Term>) -> Term {
        let mut expression = self.machine[term];
        if let Some(replacement) = replace(self, expression) {
            return replacement;
        }
        match &mut expression {
            Expression::Child { parent: only, .. }
            | Expression::Query { node: only, .. }
            | Expression::InRange { value: only, .. }
            | Expression::Unary { operand: only, .. } => *only = self.rewrite(*only, replace),
            Expression::Same { left, right } | Expression::Binary { left, right, .. } => {
                (*left, *right) = (self.rewrite(*left, replace), self.rewrite(*right, replace));
            }
            Expression::Conditional { test, then, otherwise } => {
                *test = self.rewrite(*test, replace);
                return match self.constant_value(*test) {
                    Some(0) => self.rewrite(*otherwise, replace),
                    Some(_) => self.rewrite(*then, replace),
                    None => {
                        (*then, *otherwise) = (self.rewrite(*then, replace), self.rewrite(*otherwise, replace));
                        self.expression(expression)
                    }
                };
            }
            _ => return term,
        }
        self.expression(expression)
    }

    /// Whether any part of the term, outside named conditions, passes `test`.
    pub fn mentions(&self, term: Term, test: &dyn Fn(Expression) -> bool) -> bool {
        test(self.machine[term]) || self.machine[term].children().any(|child| self.mentions(child, test))
    }

    /// The parts of `a && b && c`.
    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        match self.machine[term] {
            Expression::Binary { operator: BinaryOperator::And, left, right } => {
                [self.conjuncts(left), self.conjuncts(right)].concat()
            }
            _ => vec![term],
        }
    }

    /// The term, made false until each operand whose `REGNO` it asks for has a register. Nothing would hold the allocator
    /// to an earlier answer.
    pub fn awaiting_registers(&mut self, term: Term) -> Term {
        let (mut pending, mut whole) = (vec![term], term);
        while let Some(part) = pending.pop() {
            pending.extend(self.machine[part].children());
            if matches!(self.machine[part], Expression::Query { query: Query::RegisterNumber, .. }) {
                let none = self.integer(-1);
                let is_allocated = self.binary(BinaryOperator::Less, none, part);
                whole = self.and(whole, is_allocated);
            }
        }
        whole
    }

    /// Separates the conjuncts that depend on the target alone from those that look at operands.
    pub fn split_condition(&mut self, term: Term) -> (Term, Term) {
        let (mut target, mut operands) = (Expression::TRUE, Expression::TRUE);
        for conjunct in self.conjuncts(term) {
            let has_operand = self.mentions(conjunct, &|part| matches!(part, Expression::Operand(_)));
            let side = if has_operand { &mut operands } else { &mut target };
            *side = self.and(*side, conjunct);
        }
        (target, operands)
    }

    /// Whether a condition of the target is false at both XLENs, as `TARGET_64BIT && !TARGET_64BIT` is.
    pub fn is_impossible(&mut self, term: Term) -> bool {
        if let Some(&known) = self.is_impossible.get(&term) {
            return known;
        }
        let answer = [32, 64].into_iter().all(|xlen| self.assuming_xlen(term, xlen) == Expression::FALSE);
        self.is_impossible.insert(term, answer);
        answer
    }

    fn assuming_xlen(&mut self, term: Term, xlen: i64) -> Term {
        self.rewrite(term, &mut |generator, part| match part {
            Expression::Setting(rcc_machine::Setting::Xlen) => Some(generator.integer(xlen)),
            Expression::Named(condition) => {
                let value = generator.machine[condition].value;
                let assumed = generator.assuming_xlen(value, xlen);
                generator.constant_value(assumed).map(|_| assumed)
            }
            _ => None,
        })
    }
}
