//! Asks the recognizer about one operation, for callers that have no value graph to show it.

use rcc_machine::{Action, Code, InsnCode, Leaf, Leaves, Mode, Register, Subject, TargetMachine};

/// `(set (reg:MODE) (CODE:MODE leaves…))`, or with the code `Set`, `(set (reg:MODE) leaf)`.
struct Probe<'a> {
    code: Code,
    mode: Mode,
    leaves: &'a [Leaf],
}

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Set,
    Operation,
    Leaf(Leaf),
}

impl Probe<'_> {
    fn ask<T>(&self, node: Node, inner: T, of_leaf: impl FnOnce(&Leaves, Leaf) -> T) -> T {
        if let Node::Leaf(leaf) = node { of_leaf(&Leaves, leaf) } else { inner }
    }
}

impl Subject for Probe<'_> {
    type Node = Node;

    fn code(&self, node: Node) -> Code {
        self.ask(node, if node == Node::Set { Code::Set } else { self.code }, Leaves::code)
    }

    fn mode(&self, node: Node) -> Mode {
        self.ask(node, if node == Node::Set { Mode::Void } else { self.mode }, Leaves::mode)
    }

    fn child(&self, node: Node, index: usize) -> Node {
        match (node, index) {
            (Node::Set, 0) => Node::Leaf(Leaf::Value(self.mode)),
            (Node::Set, _) if self.code == Code::Set => Node::Leaf(self.leaves[0]),
            (Node::Set, _) => Node::Operation,
            (Node::Operation, _) => Node::Leaf(self.leaves[index]),
            (Node::Leaf(leaf), _) => Node::Leaf(Leaves.child(leaf, index)),
        }
    }

    fn integer(&self, node: Node) -> i64 {
        self.ask(node, 0, Leaves::integer)
    }

    fn is_value(&self, node: Node) -> bool {
        self.ask(node, false, Leaves::is_value)
    }

    fn same(&self, _left: Node, _right: Node) -> bool {
        false
    }

    fn hard_register(&self, node: Node) -> Option<Register> {
        self.ask(node, None, Leaves::hard_register)
    }
}

/// Whether an insn or an expander does the operation on values in registers.
pub fn is_supported(machine: &TargetMachine, code: Code, mode: Mode, operand_mode: Mode) -> bool {
    let mut is_found = false;
    machine
        .recognize(&Probe { code, mode, leaves: &[Leaf::Value(operand_mode); 3] }, Node::Set, |_, _| is_found = true);
    is_found
}

/// The cheapest insn that does the operation with the leaves as its arguments, in that order, and has one result.
/// A constant leaf must fit an immediate slot.
pub fn find_insn(machine: &TargetMachine, code: Code, mode: Mode, leaves: &[Leaf]) -> Option<InsnCode> {
    let probe = Probe { code, mode, leaves };
    let mut best: Option<InsnCode> = None;
    machine.recognize(&probe, Node::Set, |pattern, operands| {
        if matches!(machine[pattern].action, Action::Insns(_))
            && let Some(insn) = machine.choose_alternative(pattern, &probe, operands)
            && machine.results(insn).len() == 1
            && machine.arguments(insn).len() == leaves.len()
            && machine.arguments(insn).iter().zip(leaves).all(|(slot, &leaf)| {
                operands[slot.operand as usize] == Node::Leaf(leaf)
                    && slot.kind.can_be_register() != matches!(leaf, Leaf::Integer(_) | Leaf::Float(..))
            })
            && best.is_none_or(|best| machine[insn].cost < machine[best].cost)
        {
            best = Some(insn);
        }
    });
    best
}
