//! Without optimization a pattern covers one insn, so insns of one shape get one choice, which is worked out once.

use std::cell::RefCell;

use rcc_machine::Mode;
use rcc_rtl::{Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::Selector;
use super::choose::Method;
use super::graph::Node;

/// All that a pattern or a price can see of an insn. It is kept in a few words, which are quick to hash and compare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    /// A byte each for the operation, its modes and its access.
    operation: u64,
    /// A byte each for the kind and the mode of each argument.
    arguments: u32,
    integers: (i64, i64),
}

/// A choice with more operands than this is made afresh each time.
const MOST_OPERANDS: usize = 4;

/// A choice, without the values of the insn that it was made for.
#[derive(Clone, Copy)]
struct Outline {
    method: Method,
    count: usize,
    nodes: [Node; MOST_OPERANDS],
    /// Which argument each of the nodes was, if any.
    sources: [Option<u8>; MOST_OPERANDS],
}

#[derive(Default)]
pub struct Remembered(RefCell<FxHashMap<Shape, Outline>>);

impl Selector<'_, '_, '_> {
    /// Returns false if no pattern matches.
    pub(super) fn select_by_pattern(&mut self, insn: Insn) -> bool {
        let Some(Outline { method, count, mut nodes, sources }) = self.recall(insn) else {
            return self.select_afresh(insn);
        };
        let arguments = self.builder[insn].arguments();
        for (node, source) in nodes.iter_mut().zip(sources) {
            if let Some(index) = source {
                *node = Node::Value(arguments[usize::from(index)]);
            }
        }
        self.use_method(insn, method, &nodes[..count]);
        true
    }

    #[inline]
    fn recall(&self, insn: Insn) -> Option<Outline> {
        self.remembered?.0.borrow().get(&self.shape(insn)?).copied()
    }

    #[inline(never)]
    fn select_afresh(&mut self, insn: Insn) -> bool {
        let Some(choice) = self.choose(insn) else { return false };
        if let Some(remembered) = self.remembered
            && let Some(shape) = self.shape(insn)
            && choice.operands.len() <= MOST_OPERANDS
        {
            let arguments = self.builder[insn].arguments();
            let nodes = std::array::from_fn(|index| choice.operands.get(index).copied().unwrap_or(Node::Set));
            let source = |node| (0..).zip(arguments).find(|&(_, &value)| node == Node::Value(value)).map(|it| it.0);
            let outline =
                Outline { method: choice.method, count: choice.operands.len(), nodes, sources: nodes.map(source) };
            remembered.0.borrow_mut().insert(shape, outline);
        }
        self.apply(insn, &choice);
        true
    }

    #[inline(always)]
    fn shape(&self, insn: Insn) -> Option<Shape> {
        let (function, data) = (&*self.builder, &self.builder[insn]);
        let describe = |value: Value| {
            let (kind, integer) = match function.kind(value) {
                ValueKind::Result(_) | ValueKind::Parameter(_) => (1, 0),
                ValueKind::Integer(integer) => (2, integer),
                ValueKind::Symbol(..) => (3, 0),
                ValueKind::Frame(..) => (4, 0),
                _ => return None,
            };
            Some((kind << u8::BITS | function.mode(value) as u32, integer))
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
            0,
        ];
        Some(Shape {
            operation: u64::from_le_bytes(bytes),
            arguments: first.0 << u16::BITS | second.0,
            integers: (first.1, second.1),
        })
    }
}
