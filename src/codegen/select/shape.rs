//! What makes two insns alike to the recognizer, and a match in a form that serves them both.

use rcc_machine::{Id, Mode, Pattern};
use rcc_rtl::{Function, InsnData, Op, Value, ValueKind};

use super::choose::Method;
use super::graph::Node;

/// All that a pattern can see of an insn without looking into its arguments. It is kept in a few words, which are quick to
/// hash and compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    /// A byte each for the operation, its modes and its access.
    operation: u64,
    /// A byte each for the kind and the mode of each argument.
    arguments: u32,
    /// The value of each constant, or the operation that a pattern would see in place of a variable.
    details: (i64, i64),
}

impl Shape {
    /// Only the usual operations have one.
    #[inline(always)]
    pub fn of(function: &Function, data: &InsnData, variable_detail: impl Fn(Value) -> i64) -> Option<Shape> {
        let describe = |value: Value| {
            let (kind, detail) = match function.kind(value) {
                ValueKind::Result(_) | ValueKind::Parameter(_) => (1, variable_detail(value)),
                ValueKind::Integer(integer) => (2, integer),
                ValueKind::Symbol(..) => (3, 0),
                ValueKind::Frame(..) => (4, 0),
                _ => return None,
            };
            Some((kind << u8::BITS | function.mode(value) as u32, detail))
        };
        let (first, second, are_same) = match *data.arguments() {
            [only] => (describe(only)?, (0, 0), false),
            [first, second] => (describe(first)?, describe(second)?, first == second),
            _ => return None,
        };
        let (class, code) = match data.op {
            Op::Pure(code) => (0, code as u8),
            Op::Load => (1, 0),
            Op::Store => (2, 0),
            Op::Branch(code) => (3, code as u8),
            _ => return None,
        };
        let (result, access) =
            (data.results().first().map_or(Mode::Void, |&result| function.mode(result)), data.access);
        let bytes = [
            class,
            code,
            result as u8,
            access.mode as u8,
            access.signed.into(),
            access.alignment_log2,
            are_same.into(),
            u8::from(access.volatile) | (access.order as u8) << 1,
        ];
        Some(Shape {
            operation: u64::from_le_bytes(bytes),
            arguments: first.0 << u16::BITS | second.0,
            details: (first.1, second.1),
        })
    }
}

/// A match with more operands than this is found afresh each time.
pub const MOST_OPERANDS: usize = 4;

/// A match, without the values of the insn that it was found for.
#[derive(Clone, Copy)]
pub struct Outline {
    pub pattern: Id<Pattern>,
    pub method: Method,
    pub count: u8,
    nodes: [Node; MOST_OPERANDS],
    /// Which argument each of the nodes was, if any.
    sources: [Option<u8>; MOST_OPERANDS],
}

impl Outline {
    pub fn new(pattern: Id<Pattern>, method: Method, operands: &[Node], arguments: &[Value]) -> Option<Outline> {
        let nodes = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(Node::Set));
        let source = |node| (0..).zip(arguments).find(|&(_, &value)| node == Node::Value(value)).map(|it| it.0);
        let outline = Outline { pattern, method, count: operands.len() as u8, nodes, sources: nodes.map(source) };
        (operands.len() <= MOST_OPERANDS).then_some(outline)
    }

    /// The operands for another insn. Only the first `count` mean anything.
    #[inline]
    pub fn nodes_for(&self, arguments: &[Value]) -> [Node; MOST_OPERANDS] {
        let mut nodes = self.nodes;
        for (node, source) in nodes.iter_mut().zip(self.sources) {
            if let Some(index) = source {
                *node = Node::Value(arguments[usize::from(index)]);
            }
        }
        nodes
    }
}
