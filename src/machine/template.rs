//! Output templates, as they are once parsed: opcodes and recipes for their operands, never text.

use crate::table::plain;
use crate::{Expression, Id, Opcode, Register, Relocation, Span, TargetMachine};

plain! {
    pub enum TemplateLine {
        /// `1:`, a label of this one use of the template.
        Label(u8),
        /// There is a recipe for each field of the opcode's syntax, in order. [`TargetMachine::line_opcode`] picks among
        /// opcodes that differ only in their conditions.
        Instruction { opcodes: Span<Id<Opcode>>, operands: Span<Recipe> },
    }

    pub enum Recipe {
        /// The register of that result.
        Result(u8),
        /// What is in that slot: a register, an integer or a symbol. In a displacement's slot, a symbol means its `%lo`.
        Argument(u8),
        /// `%z`: the slot's register, or `zero` if it holds a constant.
        ArgumentOrZero(u8),
        /// `%{EXPRESSION}`; see [`TargetMachine::compute`].
        Computed(Id<Expression>),
        Register(Register),
        /// A number, or the value of a field's keyword.
        Integer(i64),
        /// `%hi(%1)`: an operator applied to the symbol in that slot.
        Relocated { relocation: Id<Relocation>, argument: u8 },
        /// `%pcrel_lo(1b)`.
        RelocatedLabel { relocation: Id<Relocation>, label: u8 },
        /// `1b` or `1f`. A template defines each number once.
        LocalLabel(u8),
        /// The insn's label operand.
        BranchTarget,
    }
}

impl TargetMachine<'_> {
    /// The one of a line's opcodes that this target has, if any.
    #[inline]
    pub fn line_opcode(&self, opcodes: Span<Id<Opcode>>) -> Option<Id<Opcode>> {
        self.machine[opcodes].iter().copied().find(|&opcode| self.holds(self.machine[opcode].guard))
    }
}
