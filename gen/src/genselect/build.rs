//! Makes the nodes of a derived definition. They get their place in the source once it is whole.

use std::fmt::Display;

use rcc_base::Location;
use rcc_machine::{Code, Mode};

use crate::syntax::{Kind, Node};

fn node(kind: Kind) -> Node {
    Node { location: Location::NONE, kind }
}

pub fn atom(text: impl Display) -> Node {
    Node::new_atom(Location::NONE, &text.to_string())
}

pub fn string(text: &str) -> Node {
    Node::new_string(Location::NONE, text)
}

pub fn vector(items: Vec<Node>) -> Node {
    node(Kind::Vector(items))
}

/// `(CODE:MODE operands…)`, with no mode if that is `Void`.
pub fn rtx(code: Code, mode: Mode, operands: impl IntoIterator<Item = Node>) -> Node {
    let head = if mode == Mode::Void { atom(code) } else { atom(format_args!("{code}:{mode}")) };
    node(Kind::List(std::iter::once(head).chain(operands).collect()))
}

pub fn modeless(code: Code, operands: impl IntoIterator<Item = Node>) -> Node {
    rtx(code, Mode::Void, operands)
}

pub fn set(place: Node, value: Node) -> Node {
    modeless(Code::Set, [place, value])
}

pub fn integer(value: i64) -> Node {
    modeless(Code::ConstInt, [atom(value)])
}

pub fn operand(mode: Mode, number: usize, predicate: &str, constraint: &str) -> Node {
    rtx(Code::MatchOperand, mode, [atom(number), string(predicate), string(constraint)])
}

/// A `define_insn` that only the matcher can ask for.
pub fn insn(name: &str, effects: Vec<Node>, condition: &str, template: &str) -> Node {
    let name = string(&format!("*{name}"));
    node(Kind::List(vec![atom("define_insn"), name, vector(effects), string(condition), string(template)]))
}
