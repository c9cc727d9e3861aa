//! The asm statements that survive optimization: checking their operands, and filling in their templates.

mod check;
mod explain;
pub mod hazards;
mod registers;
mod substitute;

pub use check::check_asm_operands;
pub use substitute::substitute;

use rcc_machine::{Leaf, Mode};
use rcc_rtl::{AsmData, AsmOperandKind, Function, Insn, Value, ValueKind};

/// One asm insn.
#[derive(Clone, Copy)]
struct Statement<'f> {
    function: &'f Function,
    insn: Insn,
    asm: &'f AsmData,
}

impl Statement<'_> {
    /// An operand's result or argument. For memory it is the base.
    fn value(self, operand: usize) -> Value {
        let data = &self.function[self.insn];
        match self.asm.operands[operand].kind {
            AsmOperandKind::Output { result, .. } => data.results()[usize::from(result)],
            AsmOperandKind::Input { argument, .. } | AsmOperandKind::Memory { argument, .. } => {
                data.argument(argument.into())
            }
        }
    }

    /// The value of an operand that is an integer constant, in one word or two.
    fn integer(self, operand: usize) -> Option<i64> {
        let low = self.function.integer(self.value(operand))?;
        let Some(high) = self.asm.high_word(operand) else { return Some(low) };
        let high = self.function.integer(self.value(high))?;
        match self.function.word_mode() {
            Mode::SI => Some(high << 32 | i64::from(low as u32)),
            _ => (high == low >> 63).then_some(low),
        }
    }

    /// An input as constraints see it.
    fn leaf(self, operand: usize) -> Leaf {
        let value = self.value(operand);
        let mode = self.function.mode(value);
        match (self.integer(operand), self.function.kind(value), self.function.bits(value)) {
            (Some(integer), ..) => Leaf::Integer(integer),
            (_, ValueKind::Symbol(..), _) => Leaf::Symbol,
            (_, _, Some(bits)) if mode.is_float() => Leaf::Float(mode, bits as i64),
            _ => Leaf::Value(mode),
        }
    }
}
