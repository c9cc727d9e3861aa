//! Patterns: the RTL that a `define_insn`, `define_expand`, `define_split` or `define_peephole2` matches, and what is
//! done when it does.

use crate::table::plain;
use crate::{
    Code, Expression, Field, Guard, Id, Insn, Machine, Mode, Opcode, Origin, Predicate, Span, TargetMachine, Text,
};

plain! {
    /// A node of a pattern's RTL, in canonical form.
    pub struct Rtx {
        pub code: Code,
        /// `Void` matches any.
        pub mode: Mode,
        /// An integer's value, the number of a register, an unspec or an operand, or the index of an expression.
        pub value: i64,
        pub children: Span<Rtx>,
    }

    pub struct Pattern {
        pub name: Text,
        /// One effect, or a `Parallel` of them. A peephole has a `Parallel` of its insns.
        pub rtl: Id<Rtx>,
        /// The same before it was put in canonical form.
        pub written: Id<Rtx>,
        /// Indexed by operand number.
        pub operands: Span<PatternOperand>,
        /// The part of the condition that depends only on the target.
        pub guard: Id<Guard>,
        /// The rest of it.
        pub condition: Id<Expression>,
        pub condition_source: Text,
        pub action: Action,
        /// It is not built in, so `-fopt-info-md` reports on it.
        pub is_extension: bool,
        /// It is preferred to an earlier pattern of the same cost.
        pub wins_ties: bool,
        pub origin: Origin,
    }

    pub struct PatternOperand {
        pub mode: Mode,
        pub predicate: Option<Id<Predicate>>,
        pub role: OperandRole,
    }

    pub enum OperandRole {
        Input,
        /// The source of a store, which may have any integer mode from its own up to a word.
        Stored,
        Output,
        /// Memory written with `+`. Such a register has been made an output, and a last operand that is tied to it.
        InputOutput,
        Scratch,
        Label,
        /// A `match_operator`. The pattern has been copied for each code that it allows.
        Operator,
    }

    pub enum Action {
        /// The alternatives of a `define_insn`.
        Insns(Span<Insn>),
        /// The operations of a `define_expand`. The last gives the result.
        Expand(Span<Step>),
        /// The insns that replace those of a `define_split`.
        Split(Span<Rtx>),
        Peephole(Span<Rtx>),
    }

    /// A generic operation that an expander emits. The code `Set` stands for a copy of its one input.
    pub struct Step {
        pub code: Code,
        pub mode: Mode,
        pub inputs: Span<StepInput>,
    }

    /// From an opcode's `builtin` clause.
    pub struct DescribedBuiltin {
        pub name: Text,
        pub prototype: Text,
        /// The header that gives it a name without `__builtin`, or nothing.
        pub header: Text,
        pub opcode: Id<Opcode>,
        /// It has one insn. The first result is what is returned, and the arguments are the parameters.
        pub pattern: Id<Pattern>,
        pub parameters: Span<Id<Field>>,
        /// Its last argument chooses among namesakes. This one is for that number, or takes what is beyond it in a field.
        pub choice: Option<i64>,
    }

    pub enum StepInput {
        Operand(u8),
        /// The result of an earlier step of the same expander.
        Step(u8),
        /// Evaluate it over the matched operands and wrap it to the mode. Of a floating mode, it gives the bits.
        Constant { mode: Mode, value: Id<Expression> },
    }
}

/// How many operands a pattern may have.
pub const MAX_OPERANDS: usize = 16;

impl Pattern {
    /// Empty unless it is a `define_insn`.
    #[inline]
    pub fn insns(&self) -> Span<Insn> {
        if let Action::Insns(insns) = self.action { insns } else { Span::EMPTY }
    }
}

impl Machine {
    /// The first pattern of that name, enabled or not. This is a scan.
    pub fn lookup_pattern(&self, name: &str) -> Option<Id<Pattern>> {
        self.patterns.iter().position(|pattern| self.is_text(pattern.name, name)).map(Id::new)
    }

    /// Writes RTL in GCC's notation, on one line. `operand` writes a `match_operand`, `match_scratch` or `match_dup`.
    pub fn write_rtx(&self, output: &mut String, rtx: &Rtx, operand: &mut dyn FnMut(&mut String, &Rtx)) {
        if matches!(rtx.code, Code::MatchOperand | Code::MatchScratch | Code::MatchDup) {
            return operand(output, rtx);
        }
        output.push('(');
        output.push_str(rtx.code.name());
        if rtx.mode != Mode::Void {
            output.push(':');
            output.push_str(rtx.mode.name());
        }
        let is_vector = rtx.code.format().starts_with('E');
        output.push_str(if is_vector { " [" } else { "" });
        for (index, child) in self[rtx.children].iter().enumerate() {
            output.push_str(if is_vector && index == 0 { "" } else { " " });
            self.write_rtx(output, child, operand);
        }
        output.push_str(if is_vector { "]" } else { "" });
        if rtx.code.format().contains('i') {
            let name = match rtx.code {
                Code::Reg => Some(self.register_name(crate::Register(rtx.value as u8))),
                Code::Unspec | Code::UnspecVolatile => self.unspec_name(rtx.value),
                _ => None,
            };
            output.push(' ');
            output.push_str(&name.map_or_else(|| rtx.value.to_string(), str::to_owned));
        }
        output.push(')');
    }
}

impl TargetMachine<'_> {
    /// The first pattern of that name that this target has. This is a scan.
    pub fn enabled_pattern(&self, name: &str) -> Option<Id<Pattern>> {
        let is_wanted = |pattern: &Pattern| self.is_text(pattern.name, name) && self.holds(pattern.guard);
        self.machine.patterns.iter().position(is_wanted).map(Id::new)
    }
}
