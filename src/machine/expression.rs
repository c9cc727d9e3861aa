//! Compiled conditions. A description holds no host code: its C expressions become these rows, which are interpreted.
//!
//! An expression's value is an `i64`. Codes, modes and register classes are their numbers. Arithmetic wraps, division
//! by zero gives zero, and a question about an operand that is not there gives zero, so evaluation never fails.

use crate::table::plain;
use crate::{
    Attribute, Code, CodeModel, Constraint, ExtensionDefinition, Id, Mode, PositionIndependence, Predicate, Subject,
    TargetMachine, Text,
};

plain! {
    pub enum Expression {
        Integer(i64),
        /// Whether the extension is on.
        Extension(Id<ExtensionDefinition>),
        Setting(Setting),
        Named(Id<Condition>),
        /// Only in the definitions of attributes and reservations. It has a value only for an insn.
        Attribute(Id<Attribute>),
        /// `which_alternative`, likewise.
        Alternative,
        /// `operands[N]`, or `op` as 0. It and `Child` are nodes of the subject, not numbers.
        Operand(u8),
        Child { parent: Id<Expression>, index: u8 },
        Query { query: Query, node: Id<Expression> },
        Same { left: Id<Expression>, right: Id<Expression> },
        InRange { value: Id<Expression>, low: i64, high: i64 },
        Unary { operator: UnaryOperator, operand: Id<Expression> },
        Binary { operator: BinaryOperator, left: Id<Expression>, right: Id<Expression> },
        Conditional { test: Id<Expression>, then: Id<Expression>, otherwise: Id<Expression> },
    }

    /// A fact about the target other than its extensions.
    pub enum Setting {
        Xlen,
        AbiFlen,
        AbiIsEmbedded,
        StrictAlignment,
        PositionIndependent,
        Medany,
        UsesDivision,
        UsesFloatDivision,
    }

    /// A question about a node of the subject.
    pub enum Query {
        Integer,
        Code,
        Mode,
        IsValue,
        /// In bits.
        Alignment,
        /// -1 before allocation.
        RegisterNumber,
        IsDeadBefore(u8),
        Predicate(Id<Predicate>),
        Constraint(Id<Constraint>),
    }

    pub enum UnaryOperator {
        Not,
        ExactLog2,
        FloorLog2,
        TrailingZeros,
        LeadingZeros,
        Popcount,
        ModeBits,
    }

    pub enum BinaryOperator {
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        ShiftLeft,
        ShiftRight,
        UnsignedShiftRight,
        BitAnd,
        BitOr,
        BitXor,
        Equal,
        Less,
        UnsignedLess,
        And,
        Or,
        /// The low bits of the left operand, as many as the right one says.
        SignExtend,
        ZeroExtend,
    }

    /// From `define_condition`: a name for an expression of the target.
    pub struct Condition {
        pub name: Text,
        pub value: Id<Expression>,
    }

    /// A condition of the target alone. A [`TargetMachine`] evaluates each one once.
    pub struct Guard {
        pub test: Id<Expression>,
    }
}

impl Expression {
    /// Every description starts with these two.
    pub const FALSE: Id<Expression> = Id::new(0);
    pub const TRUE: Id<Expression> = Id::new(1);

    /// The expressions directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Id<Expression>> {
        let children = match self {
            Expression::Child { parent: only, .. }
            | Expression::Query { node: only, .. }
            | Expression::InRange { value: only, .. }
            | Expression::Unary { operand: only, .. } => [Some(only), None, None],
            Expression::Same { left, right } | Expression::Binary { left, right, .. } => {
                [Some(left), Some(right), None]
            }
            Expression::Conditional { test, then, otherwise } => [Some(test), Some(then), Some(otherwise)],
            _ => [None; 3],
        };
        children.into_iter().flatten()
    }
}

impl Guard {
    /// Every description starts with this one.
    pub const ALWAYS: Id<Guard> = Id::new(0);
}

impl UnaryOperator {
    pub fn apply(self, value: i64) -> i64 {
        match self {
            UnaryOperator::Not => i64::from(value == 0),
            UnaryOperator::ExactLog2 if value.count_ones() == 1 => i64::from(value.trailing_zeros()),
            UnaryOperator::ExactLog2 => -1,
            UnaryOperator::FloorLog2 => 63 - i64::from(value.leading_zeros()),
            UnaryOperator::TrailingZeros => i64::from(value.trailing_zeros()),
            UnaryOperator::LeadingZeros => i64::from(value.leading_zeros()),
            UnaryOperator::Popcount => i64::from(value.count_ones()),
            UnaryOperator::ModeBits => Mode::ALL.get(value as usize).map_or(0, |mode| i64::from(mode.bits())),
        }
    }
}

impl BinaryOperator {
    pub fn apply(self, left: i64, right: i64) -> i64 {
        use BinaryOperator::*;
        let count = (right as u64).min(64) as u32;
        match self {
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Multiply => left.wrapping_mul(right),
            Divide => left.checked_div(right).unwrap_or(0),
            Remainder => left.checked_rem(right).unwrap_or(0),
            ShiftLeft => left.unbounded_shl(count),
            ShiftRight => left.unbounded_shr(count),
            UnsignedShiftRight => (left as u64).unbounded_shr(count) as i64,
            BitAnd => left & right,
            BitOr => left | right,
            BitXor => left ^ right,
            Equal => i64::from(left == right),
            Less => i64::from(left < right),
            UnsignedLess => i64::from((left as u64) < right as u64),
            And => i64::from(left != 0 && right != 0),
            Or => i64::from(left != 0 || right != 0),
            SignExtend => left.unbounded_shl(64 - count).unbounded_shr(64 - count),
            ZeroExtend => left & u64::MAX.unbounded_shr(64 - count) as i64,
        }
    }
}

impl TargetMachine<'_> {
    /// The value of an expression in which `operands[N]` is a node of `subject`.
    pub fn evaluate<S: Subject>(&self, expression: Id<Expression>, subject: &S, operands: &[S::Node]) -> i64 {
        let value = |inner| self.evaluate(inner, subject, operands);
        let node = |inner| self.evaluate_node(inner, subject, operands);
        match self.machine[expression] {
            Expression::Integer(integer) => integer,
            Expression::Extension(extension) => i64::from(self.has_extension(extension)),
            Expression::Setting(setting) => self.setting(setting),
            Expression::Named(condition) => value(self.machine[condition].value),
            Expression::Query { query, node: inner } => node(inner).map_or(0, |node| self.query(query, subject, node)),
            Expression::Same { left, right } => {
                i64::from(node(left).zip(node(right)).is_some_and(|(left, right)| subject.same(left, right)))
            }
            Expression::InRange { value: inner, low, high } => i64::from((low..=high).contains(&value(inner))),
            Expression::Unary { operator, operand } => operator.apply(value(operand)),
            Expression::Binary { operator, left, right } => match (operator, value(left)) {
                (BinaryOperator::And, 0) => 0,
                (BinaryOperator::Or, left) if left != 0 => 1,
                (_, left) => operator.apply(left, value(right)),
            },
            Expression::Conditional { test, then, otherwise } => value(if value(test) != 0 { then } else { otherwise }),
            Expression::Attribute(_) | Expression::Alternative | Expression::Operand(_) | Expression::Child { .. } => 0,
        }
    }

    fn evaluate_node<S: Subject>(&self, node: Id<Expression>, subject: &S, operands: &[S::Node]) -> Option<S::Node> {
        match self.machine[node] {
            Expression::Operand(number) => operands.get(number as usize).copied(),
            Expression::Child { parent, index } => {
                let parent = self.evaluate_node(parent, subject, operands)?;
                let has_child = subject.code(parent).format().as_bytes().get(index as usize) == Some(&b'e');
                has_child.then(|| subject.child(parent, index as usize))
            }
            _ => None,
        }
    }

    fn query<S: Subject>(&self, query: Query, subject: &S, node: S::Node) -> i64 {
        match query {
            Query::Integer if matches!(subject.code(node), Code::ConstInt | Code::ConstDouble) => subject.integer(node),
            Query::Alignment if subject.code(node) == Code::Mem => i64::from(subject.alignment(node)) * 8,
            Query::Integer | Query::Alignment => 0,
            Query::Code => subject.code(node) as i64,
            Query::Mode => subject.mode(node) as i64,
            Query::IsValue => i64::from(subject.is_value(node)),
            Query::RegisterNumber => subject.hard_register(node).map_or(-1, |register| i64::from(register.0)),
            Query::IsDeadBefore(position) => i64::from(subject.is_dead_before(node, position.into())),
            Query::Predicate(predicate) => i64::from(self.passes(predicate, subject, node)),
            Query::Constraint(constraint) => i64::from(self.satisfies(constraint, subject, node)),
        }
    }

    fn setting(&self, setting: Setting) -> i64 {
        let target = &self.target;
        match setting {
            Setting::Xlen => i64::from(target.isa.xlen),
            Setting::AbiFlen => i64::from(target.abi.flen()),
            Setting::AbiIsEmbedded => i64::from(target.abi.is_embedded()),
            Setting::StrictAlignment => i64::from(target.strict_alignment),
            Setting::PositionIndependent => i64::from(target.position_independence != PositionIndependence::None),
            Setting::UsesDivision => i64::from(!target.avoids_division),
            Setting::UsesFloatDivision => i64::from(!target.avoids_float_division),
            Setting::Medany => i64::from(target.code_model == CodeModel::Medany),
        }
    }
}
