//! What patterns, predicates and constraints are tested against.
//!
//! No RTL is built for matching. The selector shows its value graph through [`Subject`] as though it were a tree, and
//! one node may be two things at once: an operation that a larger pattern can swallow, and a value in a register.

use crate::{Code, Mode, Register, RegisterSet};

pub trait Subject {
    type Node: Copy;

    /// The node's operation, or `Reg` for a value that may not be looked into. A destination is `Reg`, `Mem` or `Pc`.
    fn code(&self, node: Self::Node) -> Code;

    fn mode(&self, node: Self::Node) -> Mode;

    /// Asked only for an index that the node's code has.
    fn child(&self, node: Self::Node, index: usize) -> Self::Node;

    /// The value of a `ConstInt`, the bits of a `ConstDouble`, or the number of an `Unspec`.
    fn integer(&self, node: Self::Node) -> i64;

    /// Whether the node is, or can be put, in a register. Constants can. The `Mem` inside an extending load cannot.
    fn is_value(&self, node: Self::Node) -> bool;

    /// Whether two nodes are the same value, for `match_dup`.
    fn same(&self, left: Self::Node, right: Self::Node) -> bool;

    /// How many children a `Parallel` or an `Unspec` has.
    fn arity(&self, _node: Self::Node) -> usize {
        0
    }

    /// The known alignment of a `Mem`, in bytes.
    fn alignment(&self, _node: Self::Node) -> u32 {
        1
    }

    /// The register that the value has been given, after allocation.
    fn hard_register(&self, _node: Self::Node) -> Option<Register> {
        None
    }

    /// Where the value would best be, before allocation.
    fn preferred_registers(&self, node: Self::Node) -> RegisterSet {
        if self.mode(node).is_float() { RegisterSet::FLOAT } else { RegisterSet::INTEGER }
    }

    /// Whether a register is dead before that one of the matched insns, for `peep2_reg_dead_p`.
    fn is_dead_before(&self, _node: Self::Node, _position: usize) -> bool {
        false
    }
}

/// An operand with no structure, for callers that have no graph to show.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Leaf {
    /// A value that has no register yet.
    Value(Mode),
    Register(Mode, Register),
    Integer(i64),
    Float(Mode, i64),
    Symbol,
    Label,
    /// Aligned memory, addressed by a register.
    Memory(Mode),
    /// The same, with its alignment in bytes.
    AlignedMemory(Mode, u32),
}

/// The subject whose nodes are [`Leaf`]s.
pub struct Leaves;

impl Subject for Leaves {
    type Node = Leaf;

    fn code(&self, leaf: Leaf) -> Code {
        match leaf {
            Leaf::Value(_) | Leaf::Register(..) => Code::Reg,
            Leaf::Integer(_) => Code::ConstInt,
            Leaf::Float(..) => Code::ConstDouble,
            Leaf::Symbol => Code::SymbolRef,
            Leaf::Label => Code::LabelRef,
            Leaf::Memory(_) | Leaf::AlignedMemory(..) => Code::Mem,
        }
    }

    fn mode(&self, leaf: Leaf) -> Mode {
        match leaf {
            Leaf::Value(mode)
            | Leaf::Register(mode, _)
            | Leaf::Float(mode, _)
            | Leaf::Memory(mode)
            | Leaf::AlignedMemory(mode, _) => mode,
            Leaf::Integer(_) | Leaf::Symbol | Leaf::Label => Mode::Void,
        }
    }

    fn child(&self, _leaf: Leaf, _index: usize) -> Leaf {
        Leaf::Value(Mode::Void)
    }

    fn integer(&self, leaf: Leaf) -> i64 {
        if let Leaf::Integer(value) | Leaf::Float(_, value) = leaf { value } else { 0 }
    }

    fn is_value(&self, leaf: Leaf) -> bool {
        self.code(leaf) != Code::Mem
    }

    fn alignment(&self, leaf: Leaf) -> u32 {
        if let Leaf::AlignedMemory(_, bytes) = leaf { bytes } else { self.mode(leaf).bytes() }
    }

    fn same(&self, left: Leaf, right: Leaf) -> bool {
        left == right
    }

    fn hard_register(&self, leaf: Leaf) -> Option<Register> {
        if let Leaf::Register(_, register) = leaf { Some(register) } else { None }
    }
}
