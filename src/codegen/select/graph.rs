//! Shows an insn, and the operations that feed it, to the recognizer as a tree of RTL.

use std::cell::Cell;

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode, Subject};
use rcc_rtl::{Function, InsnData, Op, Value, ValueKind};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Node {
    /// The whole insn.
    Set,
    /// The register that it writes.
    Destination,
    /// What it computes: an operation, an extension of `Memory`, or a branch's choice of labels.
    Source,
    /// What it loads or stores.
    Memory,
    Pc,
    Label,
    /// A branch's comparison.
    Comparison,
    Value(Value),
    /// `(ne value 0)`: the condition of a select, where that is not itself a comparison.
    NonZero(Value),
    Zero,
}

pub struct Graph<'a> {
    pub function: &'a Function,
    pub root: &'a InsnData,
    /// The values whose operations a pattern may swallow, if they are in the root's block.
    pub is_visible: &'a SecondaryMap<Value, bool>,
    /// Something has asked for an operand of one of those.
    pub was_entered: Cell<bool>,
}

impl Graph<'_> {
    #[inline]
    fn operation(&self, value: Value) -> Option<(Code, &InsnData)> {
        if !self.is_visible[value] {
            return None;
        }
        let data = self.function.definition(value)?;
        if let (Op::Pure(code), true) = (data.op, data.block == self.root.block) { Some((code, data)) } else { None }
    }

    #[inline]
    fn operand(&self, data: &InsnData, index: usize) -> Node {
        let value = data.argument(index);
        let is_condition = index == 0 && data.op == Op::Pure(Code::IfThenElse);
        if is_condition && !self.code(Node::Value(value)).is_comparison() {
            Node::NonZero(value)
        } else {
            Node::Value(value)
        }
    }
}

impl Subject for Graph<'_> {
    type Node = Node;

    #[inline]
    fn code(&self, node: Node) -> Code {
        match (node, self.root.op) {
            (Node::Value(value), _) => match self.function.kind(value) {
                ValueKind::Integer(_) => Code::ConstInt,
                ValueKind::Bits(_) => Code::ConstDouble,
                ValueKind::Symbol(..) => Code::SymbolRef,
                _ => self.operation(value).map_or(Code::Reg, |(code, _)| code),
            },
            (Node::Set, _) => Code::Set,
            (Node::Destination, _) => Code::Reg,
            (Node::Source, Op::Pure(code)) | (Node::Comparison, Op::Branch(code)) => code,
            (Node::Source, Op::Load) if self.root.access.signed => Code::SignExtend,
            (Node::Source, Op::Load) => Code::ZeroExtend,
            (Node::Source | Node::Comparison, _) => Code::IfThenElse,
            (Node::Memory, _) => Code::Mem,
            (Node::Pc, _) => Code::Pc,
            (Node::Label, _) => Code::LabelRef,
            (Node::NonZero(_), _) => Code::Ne,
            (Node::Zero, _) => Code::ConstInt,
        }
    }

    #[inline]
    fn mode(&self, node: Node) -> Mode {
        match node {
            Node::Value(value) => self.function.mode(value),
            Node::Destination | Node::Source => {
                self.root.results().first().map_or(Mode::Void, |&result| self.function.mode(result))
            }
            Node::Memory => self.root.access.mode,
            Node::NonZero(_) => Mode::SI,
            Node::Set | Node::Pc | Node::Label | Node::Comparison | Node::Zero => Mode::Void,
        }
    }

    #[inline]
    fn child(&self, node: Node, index: usize) -> Node {
        let root = self.root;
        match (node, root.op, index) {
            (Node::Value(value), ..) => self.operation(value).map_or(node, |(_, data)| {
                self.was_entered.set(true);
                self.operand(data, index)
            }),
            (Node::Set, Op::Store, 0) => Node::Memory,
            (Node::Set, Op::Store, _) => Node::Value(root.argument(1)),
            (Node::Set, Op::Branch(_), 0) => Node::Pc,
            (Node::Set, _, 0) => Node::Destination,
            (Node::Set, Op::Load, _) if self.mode(Node::Destination) == root.access.mode => Node::Memory,
            (Node::Set, ..) => Node::Source,
            (Node::Source, Op::Load, _) => Node::Memory,
            (Node::Source, Op::Branch(_), _) => [Node::Comparison, Node::Label, Node::Pc][index],
            (Node::Source | Node::Comparison | Node::Memory, ..) => self.operand(root, index),
            (Node::NonZero(value), _, 0) => Node::Value(value),
            (Node::NonZero(_), ..) => Node::Zero,
            (Node::Destination | Node::Pc | Node::Label | Node::Zero, ..) => node,
        }
    }

    #[inline]
    fn integer(&self, node: Node) -> i64 {
        let Node::Value(value) = node else { return 0 };
        self.function.integer(value).or_else(|| self.function.bits(value).map(|bits| bits as i64)).unwrap_or(0)
    }

    #[inline]
    fn is_value(&self, node: Node) -> bool {
        matches!(node, Node::Value(_) | Node::Destination | Node::Zero)
    }

    fn alignment(&self, _node: Node) -> u32 {
        self.root.access.alignment() as u32
    }

    fn same(&self, left: Node, right: Node) -> bool {
        left == right
    }
}
