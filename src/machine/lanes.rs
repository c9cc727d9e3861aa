//! What a vector instruction does, from `define_lanes`: RTL for one lane, whose modes follow the element width.

use crate::table::plain;
use crate::{Code, Id, Machine, Mode, Opcode, OpcodeId, Span, Text};

plain! {
    pub struct LaneRule {
        pub opcode: Id<Opcode>,
        /// Effects that happen in order: once, then for each active lane, and then once more.
        pub before: Span<LaneTerm>,
        pub each: Span<LaneTerm>,
        pub after: Span<LaneTerm>,
        /// How many lanes there are, if that is not `vl`.
        pub count: Option<LaneTerm>,
        /// A fault in any lane but the first only shortens `vl`.
        pub trims: bool,
    }

    pub struct LaneTerm {
        pub kind: LaneKind,
        /// `None` is whatever the term's place suggests.
        pub mode: Option<LaneMode>,
        pub operands: Span<LaneTerm>,
    }

    pub enum LaneMode {
        /// As wide as an element times two to this power.
        Integer(u8),
        Float(u8),
        /// As wide as an integer register.
        Word,
        Fixed(Mode),
    }

    pub enum LaneKind {
        /// That operand. Of a group of vector registers it is the lane's element, and of a single one the lane's bit.
        Operand(u8),
        /// The element of that operand whose index is the term's own operand.
        Element(u8),
        /// The number of that operand's register.
        RegisterNumber(u8),
        Integer(i64),
        Quantity(LaneQuantity),
        Operation(Code),
        Primitive(Text),
    }

    pub enum LaneQuantity {
        Lane,
        /// Which field of a structure a load or a store is at.
        Segment,
        /// What is carried from one lane to the next. It starts as zero.
        Total,
        Length,
        LongestLength,
        ElementBits,
        RegisterBytes,
    }
}

impl LaneMode {
    /// Gives `None` for a float of a width that there is none of.
    pub fn resolve(self, element_bits: u32, word: Mode) -> Option<Mode> {
        match self {
            LaneMode::Integer(scale) => Mode::integer_of_bytes(u64::from(element_bits << scale) / 8),
            LaneMode::Float(scale) => {
                [Mode::HF, Mode::SF, Mode::DF].into_iter().find(|mode| mode.bits() == element_bits << scale)
            }
            LaneMode::Word => Some(word),
            LaneMode::Fixed(mode) => Some(mode),
        }
    }
}

impl Machine {
    /// This is a scan.
    pub fn lane_rule(&self, opcode: OpcodeId) -> Option<Id<LaneRule>> {
        self.rows::<LaneRule>().find(|(_, rule)| rule.opcode == opcode).map(|(id, _)| id)
    }
}
