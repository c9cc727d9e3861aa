//! What is known of a register's value.

use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};

use crate::state::SymbolId;

/// No stack is less aligned than this.
const LEAST_ALIGNMENT: i64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Value {
    Unknown,
    /// With the symbol that it was made from, if it is an address.
    Constant(u64, Option<SymbolId>),
    /// An address somewhere in the object of that symbol.
    Within(SymbolId),
    /// Something that was loaded from there.
    LoadedFrom(SymbolId),
    /// A distance between objects, which added to an address takes it out of its own.
    Distance,
    /// It was loaded from an address that is no part of the program.
    Foreign,
    /// At least the stack pointer at the function's entry, plus this.
    Stack(i64),
    /// The stack pointer, less an amount that is not known.
    Allocated,
    /// What the function returns to.
    Return,
}

impl Value {
    pub fn object(self) -> Option<SymbolId> {
        match self {
            Value::Constant(_, symbol) => symbol,
            Value::Within(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// What holds where two paths meet.
    pub fn join(self, other: Value) -> Value {
        match (self, other) {
            _ if self == other => self,
            (Value::Foreign, _) | (_, Value::Foreign) => Value::Foreign,
            (Value::Distance, _) | (_, Value::Distance) => Value::Distance,
            _ if self.object() == other.object() => self.object().map_or(Value::Unknown, Value::Within),
            _ => Value::Unknown,
        }
    }

    /// `operand_mode` is that of the first operand.
    pub fn apply(code: Code, mode: Mode, operand_mode: Mode, operands: &[Value]) -> Value {
        use Value::*;
        let number = |value: &Value| {
            if let Constant(number, _) = *value { Some(u128::from(number) & operand_mode.mask()) } else { None }
        };
        let signed = |number: u64| rcc_machine::evaluate::signed(mode, number.into()) as i64;
        if let Some(numbers) = operands.iter().map(number).collect::<Option<Vec<_>>>()
            && !mode.is_float()
            && !operand_mode.is_float()
        {
            let object = match (code, operands) {
                (Code::Plus, &[left, right]) => left.object().xor(right.object()),
                (Code::Minus, &[_, Constant(_, Some(_))]) => return Distance,
                (Code::Minus | Code::And, &[left, _]) => left.object(),
                _ => None,
            };
            return evaluate(code, mode, operand_mode, &numbers)
                .map_or(Unknown, |outcome| Constant(outcome.bits as u64, object));
        }
        match (code, operands) {
            (Code::Plus, &[Stack(offset), Constant(change, _)] | &[Constant(change, _), Stack(offset)]) => {
                Stack(offset.saturating_add(signed(change)))
            }
            (Code::Minus, &[Stack(offset), Constant(change, _)]) => Stack(offset.saturating_sub(signed(change))),
            (Code::And, &[Stack(offset), Constant(mask, _)] | &[Constant(mask, _), Stack(offset)])
                if (signed(mask).wrapping_neg() as u64).is_power_of_two() =>
            {
                Stack(offset.saturating_add((signed(mask) + LEAST_ALIGNMENT).min(0)))
            }
            (Code::Plus | Code::Minus | Code::And, &[Stack(_) | Allocated, _] | &[_, Stack(_) | Allocated]) => {
                Allocated
            }
            (Code::Plus, &[Distance, _] | &[_, Distance]) | (Code::Minus, &[_, Constant(_, Some(_)) | Within(_)]) => {
                Distance
            }
            // A jump clears the lowest bit, and a move adds zero.
            (Code::Plus, &[Return, Constant(0, None)] | &[Constant(0, None), Return])
            | (Code::And, &[Return, Constant(..)]) => Return,
            (Code::Plus | Code::And, &[Foreign, _] | &[_, Foreign]) => Foreign,
            // The entries of a table may be distances from the table.
            (
                Code::Plus,
                &[LoadedFrom(table), Constant(_, Some(base))] | &[Constant(_, Some(base)), LoadedFrom(table)],
            ) if table == base => LoadedFrom(table),
            (
                Code::Plus,
                &[loaded @ LoadedFrom(_), Constant(0, None)] | &[Constant(0, None), loaded @ LoadedFrom(_)],
            ) => loaded,
            (Code::And, &[loaded @ LoadedFrom(_), Constant(mask, _)]) if signed(mask) == !1 => loaded,
            (Code::SignExtend | Code::ZeroExtend | Code::Truncate, &[loaded @ (LoadedFrom(_) | Foreign)]) => loaded,
            (Code::Plus, &[left, right]) => left.object().xor(right.object()).map_or(Unknown, Within),
            (Code::Minus, &[left, _]) => left.object().map_or(Unknown, Within),
            _ if operands.contains(&Distance) && !code.is_comparison() => Distance,
            _ => Unknown,
        }
    }
}
