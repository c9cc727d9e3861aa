//! Lanes that are packed in an integer register, and loops that the hardware counts.

use std::borrow::Cow;

use crate::table::plain;
use crate::{Guard, Id, Machine, Mode, Opcode, OpcodeId, Pattern, Register, Span, TargetMachine, Term};

plain! {
    /// An opcode whose semantics were written with modes such as `V4QI`.
    pub struct PackedRule {
        pub opcode: Id<Opcode>,
        /// Of the lanes of its operands.
        pub lane: Mode,
        pub lanes: u8,
        /// What any one lane gives. It is empty unless all lanes are treated alike and apart.
        pub each: Span<Term>,
        /// A bit for each operand that has lanes. Any other is the same in all.
        pub packed_operands: u8,
        /// The result is the sum of what the lanes give, and of this operand if there is one.
        pub is_summed: bool,
        pub addend: Option<u8>,
    }

    /// From `define_hardware_loop`.
    pub struct HardwareLoop {
        pub guard: Id<Guard>,
        /// The address of the first instruction, the address after the last, and the turns that are left.
        pub start: Register,
        pub end: Register,
        pub count: Register,
        /// Without this, the compiler leaves the loop to the user.
        pub usage: Option<LoopUsage>,
    }

    pub struct LoopUsage {
        /// It comes just before the loop. Its register is the count, its target is the end, and any number is this one.
        pub setup: Id<Opcode>,
        pub number: i64,
        pub least_instructions: u8,
        /// For an interrupt handler. One gives three values and stops the loop, and the other takes them back.
        pub save: Id<Pattern>,
        pub restore: Id<Pattern>,
    }
}

impl Machine {
    /// This is a scan.
    pub fn packed_rule(&self, opcode: OpcodeId) -> Option<&PackedRule> {
        self.packed_rules.iter().rfind(|rule| rule.opcode == opcode)
    }
}

impl TargetMachine<'_> {
    /// Whether there is a vector unit, or any instruction on packed lanes.
    pub fn has_lanes(&self) -> bool {
        self.is_present(Register::vector(0)) || self.packed_rules.iter().any(|rule| self.holds(self[rule.opcode].guard))
    }

    pub fn enabled_loops(&self) -> impl Iterator<Item = &HardwareLoop> {
        self.hardware_loops.iter().filter(|it| self.holds(it.guard))
    }

    /// The hardware loop that the compiler uses.
    pub fn loop_usage(&self) -> Option<LoopUsage> {
        self.enabled_loops().find_map(|it| it.usage)
    }
}

/// A builtin's prototype, in which each `__attribute__((vector_size(N)))` has become the one word `__vectorN`.
pub fn plain_prototype(prototype: &str) -> Cow<'_, str> {
    if !prototype.contains("__") {
        return prototype.into();
    }
    let mut pieces = prototype.split("__attribute__");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let parts: Vec<&str> = piece.splitn(7, ['(', ')']).map(str::trim).collect();
        match parts[..] {
            ["", "", "vector_size" | "__vector_size__", size, "", "", rest] => {
                plain += &format!(" __vector{size} {rest}")
            }
            _ => plain += &format!("__attribute__{piece}"),
        }
    }
    plain.into()
}
