//! Without optimization a pattern covers one insn, so insns of one shape get one choice, which is worked out once.

use std::cell::RefCell;

use rcc_machine::Mode;
use rcc_rtl::{Insn, Op, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selector;
use super::choose::Choice;
use super::graph::Node;

/// All that a pattern or a price can see of an argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
enum Argument {
    #[default]
    Absent,
    Register(Mode),
    Integer(Mode, i64),
    Symbol,
    Frame,
}

#[derive(PartialEq, Eq, Hash)]
struct Shape {
    op: Op,
    result: Option<Mode>,
    access: (Mode, bool, u8),
    arguments: [Argument; 2],
    are_arguments_same: bool,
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
            return Some(Choice { operands: choice.operands.iter().zip(sources).map(operand).collect(), ..*choice });
        }
        let choice = self.choose(insn)?;
        let source = |&node: &Node| (0..).zip(arguments).find(|&(_, &value)| node == Node::Value(value)).map(|it| it.0);
        remembered.0.borrow_mut().insert(shape, (choice.clone(), choice.operands.iter().map(source).collect()));
        Some(choice)
    }

    fn shape(&self, insn: Insn) -> Option<Shape> {
        let (function, data) = (&*self.builder, &self.builder[insn]);
        let mut arguments = [Argument::Absent; 2];
        for (index, &value) in data.arguments().iter().enumerate() {
            *arguments.get_mut(index)? = match function.kind(value) {
                ValueKind::Result(_) | ValueKind::Parameter(_) => Argument::Register(function.mode(value)),
                ValueKind::Integer(integer) => Argument::Integer(function.mode(value), integer),
                ValueKind::Symbol(..) => Argument::Symbol,
                ValueKind::Frame(..) => Argument::Frame,
                _ => return None,
            };
        }
        Some(Shape {
            op: data.op,
            result: data.results().first().map(|&result| function.mode(result)),
            access: (data.access.mode, data.access.signed, data.access.alignment_log2),
            arguments,
            are_arguments_same: matches!(data.arguments(), [first, second] if first == second),
        })
    }
}
