//! Runs register allocation, and tells it which registers would let each insn be compressed. That is found by trying
//! sample registers on the assembler's encoder, so it holds for whatever the description says.
//!
//! It assumes that a call changes only its stated clobbers, and that any call may return a second time as `setjmp`
//! does, declared so or not.

use rcc_asm::{Encoder, Operand};
use rcc_machine::{InsnCode, Recipe, Register, TemplateLine};
use rcc_regalloc::ShortForm;
use rcc_rtl::{CallData, Function, Insn, Op, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Context;

/// No compressed instruction has more operands.
const MOST_OPERANDS: usize = 3;
/// The first of several registers in a row that the narrow fields can name, and the first of several that they cannot.
const COMPRESSIBLE: u8 = 10;
const INCOMPRESSIBLE: u8 = 18;
/// Stands for an offset in the frame, which is not known yet.
const FRAME_OFFSET: i64 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Variable,
    Register(Register),
    Integer(i64),
}

type Shapes = [Shape; MOST_OPERANDS];

pub(crate) type ShortForms = FxHashMap<(InsnCode, Shapes), ShortForm>;

pub fn run(function: &mut Function, context: &mut Context) {
    let context = &*context;
    note_clobbers(function, context);
    let encoder = std::cell::LazyCell::new(|| Encoder::new(context.machine.clone()));
    let short_form = |function: &Function, insn: Insn| {
        let Some((code, shapes)) = shapes(function, insn) else { return ShortForm::default() };
        *context
            .facts
            .short_forms
            .borrow_mut()
            .entry((code, shapes))
            .or_insert_with(|| Probe { encoder: &encoder, code, shapes }.short_form())
    };
    rcc_regalloc::allocate(function, context, &short_form);
}

/// Tells each direct call what its callee has been seen to change.
fn note_clobbers(function: &mut Function, context: &Context) {
    if context.unit.clobbers.is_empty() {
        return;
    }
    // A callee for another instruction set knows nothing of the registers that it lacks, which its own callees may have.
    let own_target = &context.module[function.symbol].attributes.request.target;
    let is_for_same_target = |callee: rcc_rtl::Symbol| context.module[callee].attributes.request.target == *own_target;
    for insn in function.layout.iter().flat_map(|&block| &function.blocks[block].insns).copied().collect::<Vec<_>>() {
        if let Op::Call(call) | Op::TailCall(call) = function[insn].op
            && let ValueKind::Symbol(callee, 0) = function.kind(function[insn].argument(0))
            && is_for_same_target(callee)
            && let Some(clobbers) = context.unit.clobbers[callee]
        {
            // Copies of the insn may share its `CallId`, and have other callees by now.
            let own = function.calls.push(CallData { clobbers: Some(clobbers), ..function[call].clone() });
            function[insn].op = if function[insn].op == Op::Call(call) { Op::Call(own) } else { Op::TailCall(own) };
        }
    }
}

/// Whether an allocated insn takes two bytes.
pub(crate) fn is_compressed(function: &Function, insn: Insn, encoder: &Encoder) -> bool {
    shapes(function, insn).is_some_and(|(code, shapes)| Probe { encoder, code, shapes }.is_short([0; MOST_OPERANDS]))
}

fn shapes(function: &Function, insn: Insn) -> Option<(InsnCode, Shapes)> {
    let data = &function[insn];
    let Op::Machine(code, _) = data.op else { return None };
    let mut shapes = [Shape::Integer(0); MOST_OPERANDS];
    let mut is_in_frame = false;
    for (index, &operand) in data.operands.iter().enumerate() {
        *shapes.get_mut(index)? = match function.kind(operand) {
            ValueKind::Result(_) | ValueKind::Parameter(_) => Shape::Variable,
            ValueKind::Register(register) => Shape::Register(register),
            ValueKind::Frame(..) => Shape::Register(Register::STACK_POINTER),
            ValueKind::Integer(_) if is_in_frame => Shape::Integer(FRAME_OFFSET),
            ValueKind::Integer(integer) => Shape::Integer(integer),
            _ => return None,
        };
        is_in_frame = matches!(function.kind(operand), ValueKind::Frame(..));
    }
    Some((code, shapes))
}

struct Probe<'a> {
    encoder: &'a Encoder<'a>,
    code: InsnCode,
    shapes: Shapes,
}

impl Probe<'_> {
    fn short_form(&self) -> ShortForm {
        let apart: [u8; MOST_OPERANDS] = std::array::from_fn(|index| COMPRESSIBLE + index as u8);
        let variables = || (0..MOST_OPERANDS).filter(|&index| self.shapes[index] == Shape::Variable);
        let tied = |index: usize| std::array::from_fn(|other| apart[if other == index { 0 } else { other }]);
        let has_result = !self.encoder.machine.results(self.code).is_empty();
        let ties: u8 = match self.is_short(apart) {
            true => 0,
            false => variables()
                .filter(|&index| has_result && index > 0 && self.is_short(tied(index)))
                .map(|index| 1 << index)
                .sum(),
        };
        let sample = if ties == 0 { apart } else { tied(ties.trailing_zeros() as usize) };
        if !self.is_short(sample) {
            return ShortForm::default();
        }
        let is_narrow = |&index: &usize| {
            !self.is_short(sample.map(|number| if number == sample[index] { INCOMPRESSIBLE } else { number }))
        };
        ShortForm { exists: true, ties, narrow: variables().filter(is_narrow).map(|index| 1 << index).sum() }
    }

    /// Whether the insn is compressed when each variable is in the register of that number in its file.
    fn is_short(&self, numbers: [u8; MOST_OPERANDS]) -> bool {
        let machine = &self.encoder.machine;
        let &[TemplateLine::Instruction { opcodes, operands }] = &machine[machine[self.code].template] else {
            return false;
        };
        let (results, arguments) = (machine.results(self.code), machine.arguments(self.code));
        let operand = |index: usize| {
            let slot = index.checked_sub(results.len()).map(|slot| arguments[slot]);
            let class = machine.registers(slot.map_or_else(|| results[index].constraints, |slot| slot.constraints));
            match self.shapes[index] {
                Shape::Variable if class.first().is_some_and(Register::is_float) => {
                    Operand::Register(Register::float(numbers[index]))
                }
                Shape::Variable => Operand::Register(Register::integer(numbers[index])),
                Shape::Register(register) => Operand::Register(register),
                Shape::Integer(0) if slot.is_some_and(|slot| slot.kind.can_be_register()) => {
                    Operand::Register(Register::ZERO)
                }
                Shape::Integer(integer) => Operand::Integer(integer),
            }
        };
        let number = |slot: usize| {
            if let Shape::Integer(integer) = self.shapes[results.len() + slot] { Some(integer) } else { None }
        };
        let fields = machine[operands].iter().map(|&recipe| match recipe {
            Recipe::Result(index) => Some(operand(index.into())),
            Recipe::Argument(slot) | Recipe::ArgumentOrZero(slot) => Some(operand(results.len() + usize::from(slot))),
            Recipe::Computed(expression) => Some(Operand::Integer(machine.compute(self.code, expression, number))),
            Recipe::Register(register) => Some(Operand::Register(register)),
            Recipe::Integer(integer) => Some(Operand::Integer(integer)),
            Recipe::BranchTarget => Some(Operand::Integer(0)),
            _ => None,
        });
        let fields: Option<SmallVec<[Operand; 4]>> = fields.collect();
        machine.line_opcode(opcodes).zip(fields).and_then(|(opcode, fields)| self.encoder.size(opcode, &fields))
            == Some(2)
    }
}
