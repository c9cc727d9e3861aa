//! What an instruction does: its RTL, and the summary that is inferred from it.

use crate::table::plain;
use crate::{Code, Id, Machine, Mode, Opcode, OpcodeId, Register, RegisterSet, Span, Target, Text};

plain! {
    /// A node of an opcode's semantics. Every value has a mode, even where the description left it out.
    pub struct Term {
        pub kind: TermKind,
        /// `None` is `X`, as wide as an integer register. An effect is `Void`.
        pub mode: Option<Mode>,
        pub operands: Span<Term>,
    }

    pub enum TermKind {
        /// That operand of the opcode. A register is read in its low bits; written in an integer mode it is
        /// sign-extended, and in a floating mode NaN-boxed. A number is as written, and a branch target is its distance.
        Operand(u8),
        Register(Register),
        Integer(i64),
        Pc,
        /// The address of the next instruction, which depends on whether this one was compressed.
        NextPc,
        Operation(Code),
        /// `(unspec [...] NAME)`: something that RTL has no code for.
        Primitive { name: Text, is_volatile: bool },
    }

    pub struct Effects {
        /// A bit for each register operand.
        pub read_operands: u8,
        pub written_operands: u8,
        /// Registers that no operand names.
        pub reads: RegisterSet,
        pub writes: RegisterSet,
        pub loads: bool,
        pub stores: bool,
        pub flow: Flow,
        pub is_volatile: bool,
    }

    pub enum Flow {
        Next,
        Branch,
        Jump,
    }
}

impl Term {
    pub fn mode_on(&self, target: &Target) -> Mode {
        self.mode.unwrap_or(target.word_mode())
    }
}

impl Effects {
    pub const NONE: Effects = Effects {
        read_operands: 0,
        written_operands: 0,
        reads: RegisterSet::EMPTY,
        writes: RegisterSet::EMPTY,
        loads: false,
        stores: false,
        flow: Flow::Next,
        is_volatile: false,
    };

    pub fn reads_operand(&self, index: usize) -> bool {
        self.read_operands >> index & 1 != 0
    }

    pub fn writes_operand(&self, index: usize) -> bool {
        self.written_operands >> index & 1 != 0
    }
}

impl Machine {
    /// The branch that has the same operands and is taken exactly when this one is not. This is a scan.
    pub fn opposite_branch(&self, branch: OpcodeId) -> Option<OpcodeId> {
        let (code, compared) = self.branch_condition(branch)?;
        let is_opposite = |id: Id<Opcode>| {
            (self[id].guard, self[id].operands) == (self[branch].guard, self[branch].operands)
                && self.branch_condition(id) == Some((code.reversed(false), compared))
        };
        self.rows::<Opcode>().map(|(id, _)| id).find(|&id| is_opposite(id))
    }

    /// The integer comparison of an opcode that does nothing but branch on it.
    fn branch_condition(&self, opcode: OpcodeId) -> Option<(Code, &[Term])> {
        let [effect] = &self[self[opcode].semantics] else { return None };
        let condition = self[effect.operands].first()?;
        if effect.kind != TermKind::Operation(Code::If) {
            return None;
        }
        let TermKind::Operation(code) = condition.kind else { return None };
        let compared = &self[condition.operands];
        (code.is_comparison() && !compared[0].mode.is_some_and(Mode::is_float)).then_some((code, compared))
    }
}
