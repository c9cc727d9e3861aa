//! The values of expressions.

use rcc_front::{BinaryOperator, Comparison, ExpressionId, ExpressionKind, Type, TypeKind, UnaryOperator};

use super::Builder;
use crate::graph::{EventKind, Node, Value};

impl Builder<'_> {
    /// Evaluates an expression whose value is not needed. `(void) x` is no use of `x`.
    pub(super) fn discard(&mut self, expression: ExpressionId) {
        if self.unit[expression].flags.has(rcc_front::ExpressionFlags::SIDE_EFFECTS) {
            self.expression(expression);
        }
    }

    pub(super) fn expression(&mut self, expression: ExpressionId) -> Value {
        use ExpressionKind::*;
        let unit = self.unit;
        let rcc_front::Expression { kind, ty, location, .. } = unit[expression];
        let node = match kind {
            Constant(bits) => return self.constant(bits.get(), ty),
            Load(place) => return self.load(place, true),
            AddressOf(_) | Offset { .. } => return self.pointer(expression, false),
            Convert(inner) => {
                let value = self.expression(inner);
                match (self.graph.values[value].format, self.format(ty)) {
                    _ if unit.types.kind(ty) == TypeKind::Bool => Node::Convert(self.truth(value, inner)),
                    (Some(_), _) if unit.types.is_pointer(ty) && unit.types.is_pointer(unit[inner].ty) => return value,
                    (Some(_), Some(_)) => Node::Convert(value),
                    _ => Node::Unknown,
                }
            }
            Discard(inner) => {
                self.discard(inner);
                Node::Unknown
            }
            Unary(operator, inner) => {
                let value = self.expression(inner);
                let minuend = self.constant(if operator == UnaryOperator::Negate { 0 } else { u128::MAX }, ty);
                Node::Binary(BinaryOperator::Subtract, minuend, value)
            }
            Binary(operator, left, right) => Node::Binary(operator, self.expression(left), self.expression(right)),
            Compare(comparison, left, right) => return self.compare(comparison, left, right, expression),
            Not(inner) => {
                let value = self.expression(inner);
                Node::Not(self.truth(value, inner))
            }
            And(..) | Or(..) => return self.choose(expression, ty, |this, holds| this.constant(holds.into(), ty)),
            Conditional { condition, then, otherwise } => {
                return self.choose(condition, ty, |this, holds| this.expression(if holds { then } else { otherwise }));
            }
            Comma(left, right) => {
                self.discard(left);
                return self.expression(right);
            }
            Assign { target, value } => {
                let value = self.expression(value);
                return self.assign(target, |_, _| (value, value), false);
            }
            Update { target, operand, result, yields_old } => {
                let operand = self.expression(operand);
                let compute = |this: &mut Self, old| {
                    this.update = Some((old, operand));
                    let new = this.expression(result);
                    (new, if yields_old { old } else { new })
                };
                return self.assign(target, compute, true);
            }
            OldValue | Operand => self
                .update
                .map_or(Node::Unknown, |(old, operand)| Node::Copy(if kind == OldValue { old } else { operand })),
            Call { callee, arguments } => return self.call(callee, &unit[arguments], ty, location),
            Builtin { builtin, arguments } => return self.builtin(builtin, &unit[arguments], ty, location),
            Statements { statements, value } => self.scoped(|this| {
                unit[statements].iter().for_each(|&statement| this.statement(statement));
                value.map_or(Node::Unknown, |value| Node::Copy(this.expression(value)))
            }),
            _ if kind.is_place() => {
                self.address(expression, false);
                Node::Unknown
            }
            _ => {
                unit.for_each_operand(expression, |operand| _ = self.expression(operand));
                Node::Unknown
            }
        };
        self.value(node, ty)
    }

    /// 1 if the value of `condition` is not zero, and else 0.
    pub(super) fn truth(&mut self, value: Value, condition: ExpressionId) -> Value {
        let rcc_front::Expression { ty, location, kind, .. } = self.unit[condition];
        if matches!(kind, ExpressionKind::Compare(..) | ExpressionKind::Not(_)) {
            return value;
        }
        let zero = self.constant(0, ty);
        self.event(EventKind::Test(value, zero), location);
        self.value(Node::Differs(value, zero), Type::INT)
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        whole: ExpressionId,
    ) -> Value {
        use Comparison::*;
        let (left, right) = (self.expression(left), self.expression(right));
        let node = match comparison {
            Equal | NotEqual => {
                self.event(EventKind::Test(left, right), self.unit[whole].location);
                Node::Differs(left, right)
            }
            Less | GreaterEqual => Node::Less(left, right),
            Greater | LessEqual => Node::Less(right, left),
        };
        let value = self.value(node, Type::INT);
        if matches!(comparison, NotEqual | Less | Greater) { value } else { self.value(Node::Not(value), Type::INT) }
    }

    /// The value of one of two arms.
    fn choose(&mut self, condition: ExpressionId, ty: Type, arm: impl Fn(&mut Self, bool) -> Value) -> Value {
        let [if_true, if_false, end] = [(); 3].map(|()| self.new_block());
        let result = self.new_variable(ty);
        self.branch(condition, if_true, if_false);
        for (block, holds) in [(if_true, true), (if_false, false)] {
            self.start(block);
            let value = arm(self, holds);
            self.write(result, value);
            self.jump(end);
        }
        self.start(end);
        self.read(result)
    }
}
