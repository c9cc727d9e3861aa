//! The values of expressions.
//!
//! A value is `plus - minus + constant`, which is all that relocations can say. Anything more complicated becomes a
//! nameless symbol that is defined by an operation, in the hope that it is a constant once addresses are known.

use rcc_base::Name;
use smallvec::SmallVec;

use super::{Definition, FragmentKind, Object, Place, SymbolId};

/// How many definitions one evaluation may look at, which also stops one that is circular.
const STEP_LIMIT: u32 = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) struct Value {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub constant: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum BinaryOperator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    OrNot,
    And,
    Xor,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

/// Which distances between places count as known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Knowledge {
    is_laid_out: bool,
    /// A distance that the linker may change is taken as it is now.
    ignores_linker: bool,
}

impl Knowledge {
    /// While reading, for a value that could still be left to the linker.
    pub const CERTAIN: Knowledge = Knowledge { is_laid_out: false, ignores_linker: false };
    /// While reading, for a value that is needed now.
    pub const SO_FAR: Knowledge = Knowledge { is_laid_out: false, ignores_linker: true };
    pub(super) const LAYOUT: Knowledge = Knowledge { is_laid_out: true, ignores_linker: true };
    pub(super) const FINAL: Knowledge = Knowledge { is_laid_out: true, ignores_linker: false };
}

impl Value {
    #[inline]
    pub fn constant(constant: i64) -> Value {
        Value { plus: None, minus: None, constant }
    }

    #[inline]
    pub fn symbol(symbol: SymbolId, constant: i64) -> Value {
        Value { plus: Some(symbol), minus: None, constant }
    }

    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.constant)
    }

    pub fn negated(self) -> Value {
        Value { plus: self.minus, minus: self.plus, constant: self.constant.wrapping_neg() }
    }
}

impl BinaryOperator {
    /// `None` for a division by zero. As in GNU as, a comparison that holds is -1.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        use BinaryOperator::*;
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Some(match self {
            Divide | Remainder if right == 0 => return None,
            Multiply => left.wrapping_mul(right),
            Divide => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            ShiftLeft => left.checked_shl(count).unwrap_or(0),
            ShiftRight => (left as u64).checked_shr(count).unwrap_or(0) as i64,
            Or => left | right,
            OrNot => left | !right,
            And => left & right,
            Xor => left ^ right,
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Equal => -i64::from(left == right),
            NotEqual => -i64::from(left != right),
            Less => -i64::from(left < right),
            LessOrEqual => -i64::from(left <= right),
            Greater => -i64::from(left > right),
            GreaterOrEqual => -i64::from(left >= right),
            LogicalAnd => i64::from(left != 0 && right != 0),
            LogicalOr => i64::from(left != 0 || right != 0),
        })
    }

    fn is_comparison(self) -> bool {
        use BinaryOperator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}

impl Object<'_> {
    /// Applies an operator while reading. `None` for a division by zero.
    pub fn combine(&mut self, operator: BinaryOperator, left: Value, right: Value) -> Option<Value> {
        if let (Some(left), Some(right)) = (left.as_constant(), right.as_constant()) {
            return operator.apply(left, right).map(Value::constant);
        }
        let sum = match operator {
            BinaryOperator::Add => self.sum(left, right, Knowledge::CERTAIN),
            BinaryOperator::Subtract => self.sum(left, right.negated(), Knowledge::CERTAIN),
            _ => None,
        };
        let operation = || Definition::Operation(Box::new((operator, left, right)));
        Some(sum.unwrap_or_else(|| Value::symbol(self.symbols.add(Name::EMPTY, operation()), 0)))
    }

    /// The value in terms of symbols that are places or are undefined. `None` if it is circular or too complicated.
    #[inline]
    pub fn evaluate(&self, value: Value, knowledge: Knowledge) -> Option<Value> {
        let is_basic = |id| matches!(self.symbols[id].definition, Definition::Place(_) | Definition::Undefined);
        if value.minus.is_none() && value.plus.is_none_or(is_basic) {
            return Some(value);
        }
        self.flatten(value, knowledge, &mut { STEP_LIMIT })
    }

    fn flatten(&self, value: Value, knowledge: Knowledge, steps: &mut u32) -> Option<Value> {
        let mut expand =
            |symbol: Option<SymbolId>| symbol.map_or(Some(Value::default()), |id| self.expand(id, knowledge, steps));
        let (mut plus, minus) = (expand(value.plus)?, expand(value.minus)?);
        plus.constant = plus.constant.wrapping_add(value.constant);
        self.sum(plus, minus.negated(), knowledge)
    }

    fn expand(&self, id: SymbolId, knowledge: Knowledge, steps: &mut u32) -> Option<Value> {
        *steps = steps.checked_sub(1)?;
        let (operator, left, right) = match &self.symbols[id].definition {
            &Definition::Equal(value) => return self.flatten(value, knowledge, steps),
            &Definition::Weakref(target) => return self.expand(target, knowledge, steps),
            Definition::Operation(operation) => **operation,
            _ => return Some(Value::symbol(id, 0)),
        };
        // No relocation could follow the linker through any other operation.
        let is_sum = matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract);
        let knowledge = Knowledge { ignores_linker: knowledge.ignores_linker || !is_sum, ..knowledge };
        let (left, right) = (self.flatten(left, knowledge, steps)?, self.flatten(right, knowledge, steps)?);
        let result = match (operator, left.as_constant().zip(right.as_constant())) {
            (_, Some((left, right))) => operator.apply(left, right),
            (BinaryOperator::Add, _) => return self.sum(left, right, knowledge),
            (BinaryOperator::Subtract, _) => return self.sum(left, right.negated(), knowledge),
            _ if operator.is_comparison() => {
                operator.apply(self.sum(left, right.negated(), knowledge)?.as_constant()?, 0)
            }
            _ => None,
        };
        result.map(Value::constant)
    }

    /// Adds two values, cancelling symbols whose distance is known.
    fn sum(&self, left: Value, right: Value, knowledge: Knowledge) -> Option<Value> {
        let mut constant = left.constant.wrapping_add(right.constant);
        let mut added: SmallVec<[SymbolId; 2]> = left.plus.into_iter().chain(right.plus).collect();
        let mut minus = None;
        for subtracted in left.minus.into_iter().chain(right.minus) {
            let distance = |(index, &id)| Some((index, self.symbol_distance(subtracted, id, knowledge)?));
            if let Some((index, distance)) = added.iter().enumerate().find_map(distance) {
                added.remove(index);
                constant = constant.wrapping_add(distance);
            } else if minus.replace(subtracted).is_some() {
                return None;
            }
        }
        (added.len() < 2).then(|| Value { plus: added.first().copied(), minus, constant })
    }

    #[inline]
    pub(super) fn place_of(&self, id: SymbolId) -> Option<Place> {
        if let Definition::Place(place) = self.symbols[id].definition { Some(place) } else { None }
    }

    fn symbol_distance(&self, from: SymbolId, to: SymbolId, knowledge: Knowledge) -> Option<i64> {
        if from == to { Some(0) } else { self.distance(self.place_of(from)?, self.place_of(to)?, knowledge) }
    }

    pub(super) fn distance(&self, from: Place, to: Place, knowledge: Knowledge) -> Option<i64> {
        if self.section_of(from) != self.section_of(to) || (!knowledge.ignores_linker && self.has_barrier(from, to)) {
            None
        } else if knowledge.is_laid_out {
            Some(self.address(to).wrapping_sub(self.address(from)) as i64)
        } else if from > to {
            self.fixed_distance(to, from).map(i64::wrapping_neg)
        } else {
            self.fixed_distance(from, to)
        }
    }

    fn fixed_distance(&self, from: Place, to: Place) -> Option<i64> {
        if from.part != to.part || to.fragments - from.fragments > STEP_LIMIT {
            return None;
        }
        let between = &self.parts[from.part as usize].fragments[from.fragments as usize..to.fragments as usize];
        between.iter().try_fold(i64::from(to.offset - from.offset), |sum, fragment| match fragment.kind {
            FragmentKind::Fill { count, pattern } => {
                sum.checked_add(count.as_constant()?.checked_mul(pattern.width.into())?)
            }
            _ => None,
        })
    }

    /// Whether the linker may change the distance between two places of one section.
    pub(super) fn has_barrier(&self, one: Place, other: Place) -> bool {
        if one.part != other.part {
            let parts = &self.sections[self.section_of(one)].parts;
            return parts.iter().any(|&(_, part)| !self.parts[part as usize].barriers.is_empty());
        }
        let barriers = &self.parts[one.part as usize].barriers;
        let next = barriers.partition_point(|&barrier| barrier < one.min(other));
        barriers.get(next).is_some_and(|&barrier| barrier < one.max(other))
    }

    #[inline]
    pub(super) fn section_of(&self, place: Place) -> usize {
        self.parts[place.part as usize].section as usize
    }
}
