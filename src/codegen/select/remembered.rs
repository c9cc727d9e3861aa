//! Without optimization a pattern covers one insn, so insns of one shape get one choice, which is worked out once.

use std::cell::RefCell;

use rcc_machine::Mode;
use rcc_rtl::{Insn, Op, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selector;
use super::choose::Choice;
use super::graph::Node;

/// All that a pattern or a price can see of an insn. It is kept in a few words, which are quick to hash and compare.
#[derive(PartialEq, Eq, Hash, Default)]
struct Shape {
    /// A byte each for the operation, its modes, its access and the kinds of its arguments.
    traits: u128,
    integers: [i64; 2],
}

/// Which argument each of a choice's operands was, if any.
type Sources = SmallVec<[Option<u8>; 4]>;

#[derive(Default)]
pub struct Remembered(RefCell<FxHashMap<Shape, (Choice, Sources)>>);

impl Selector<'_, '_, '_> {
    pub(super) fn recall_or_choose(&self, insn: Insn) -> Option<Choice> {
        let Some((remembered, shape)) = self.remembered.as_ref().and_then(|it| Some((it, self.shape(insn)?))) else {
            return self.choose(insn);
        };
        let arguments = self.builder[insn].arguments();
        if let Some((choice, sources)) = remembered.0.borrow().get(&shape) {
            let operand = |(&node, source): (&Node, &Option<u8>)| {
                source.map_or(node, |index| Node::Value(arguments[usize::from(index)]))
            };
            let mut operands = SmallVec::new();
            choice.operands.iter().zip(sources).for_each(|pair| operands.push(operand(pair)));
            return Some(Choice { operands, ..*choice });
        }
        let choice = self.choose(insn)?;
        let source = |&node: &Node| (0..).zip(arguments).find(|&(_, &value)| node == Node::Value(value)).map(|it| it.0);
        remembered.0.borrow_mut().insert(shape, (choice.clone(), choice.operands.iter().map(source).collect()));
        Some(choice)
    }

    fn shape(&self, insn: Insn) -> Option<Shape> {
        let (function, data) = (&*self.builder, &self.builder[insn]);
        let (mut shape, mut arguments) = (Shape::default(), [(0, Mode::Void); 2]);
        for (index, &value) in data.arguments().iter().enumerate() {
            let kind = match function.kind(value) {
                ValueKind::Result(_) | ValueKind::Parameter(_) => 1,
                ValueKind::Integer(integer) => {
                    *shape.integers.get_mut(index)? = integer;
                    2
                }
                ValueKind::Symbol(..) => 3,
                ValueKind::Frame(..) => 4,
                _ => return None,
            };
            *arguments.get_mut(index)? = (kind, function.mode(value));
        }
        let (class, code) = match data.op {
            Op::Pure(code) => (0, code as u8),
            Op::Load => (1, 0),
            Op::Store => (2, 0),
            Op::Branch(code) => (3, code as u8),
            _ => return None,
        };
        let result = data.results().first().map_or(Mode::Void, |&result| function.mode(result));
        let are_same = matches!(data.arguments(), [first, second] if first == second);
        let ([(first, first_mode), (second, second_mode)], access) = (arguments, data.access);
        #[rustfmt::skip]
        let bytes = [
            class, code, result as u8, access.mode as u8, access.signed.into(), access.alignment_log2,
            first, first_mode as u8, second, second_mode as u8, are_same.into(), 0, 0, 0, 0, 0,
        ];
        Some(Shape { traits: u128::from_ne_bytes(bytes), ..shape })
    }
}
