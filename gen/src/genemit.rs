//! What expanders, splits and peepholes emit.

use rcc_machine::{Code, Id, Mode, OperandRole, Rtx, Span, Step, StepInput};

use crate::Generator;
use crate::pattern::{Source, Tree};
use crate::syntax::Result;

/// The insns of a split or a peephole, which are recognized afresh when they are emitted.
pub fn replacement(generator: &mut Generator<'_>, source: &Source) -> Span<Rtx> {
    let insns: Vec<_> = source.replacement.iter().map(|insn| insn.to_rtx(generator.machine)).collect();
    generator.machine.add_all(insns)
}

/// Flattens an expander's `set`s into single operations. Each `set` but the last defines a `match_scratch`.
pub fn steps(generator: &mut Generator<'_>, source: &Source) -> Result<Span<Step>> {
    let output = source.rtl.single_set().and_then(|(destination, _)| destination.operand());
    let output = output.filter(|&number| source.operands[number].codes.only() == Some(Code::Reg));
    let output = output.ok_or_else(|| source.rtl.error("an expander's pattern must set one register"))?;
    let is_input = |number: usize| !source.operands[number].is_written();
    let values = (0..source.operands.len()).map(|number| is_input(number).then_some(StepInput::Operand(number as u8)));
    let mut flattener = Flattener { generator, values: values.collect(), steps: Vec::new() };
    for (index, effect) in source.replacement.iter().enumerate() {
        let is_last = index + 1 == source.replacement.len();
        let is_wanted = |&number: &usize| {
            if is_last { number == output } else { source.operands[number].role == OperandRole::Scratch }
        };
        let set = effect
            .single_set()
            .and_then(|(destination, value)| Some((destination.operand().filter(is_wanted)?, value)));
        let Some((number, value)) = set else {
            return Err(effect.error(if is_last {
                format!("an expander must end by setting operand {output}")
            } else {
                "expected a set of a match_scratch".into()
            }));
        };
        let mode = source.operands[number].mode;
        let mut input = flattener.input(value, mode)?;
        if is_last && (value.operand().is_some() || !matches!(input, StepInput::Step(_))) {
            input = flattener.step(value, Code::Set, mode, vec![input])?;
        }
        flattener.values[number] = Some(input);
    }
    match flattener.steps {
        steps if steps.is_empty() => Err(source.rtl.error("an expander must emit something")),
        steps => Ok(generator.machine.add_all(steps)),
    }
}

struct Flattener<'g, 'a> {
    generator: &'g mut Generator<'a>,
    /// What each operand stands for, once it has a value.
    values: Vec<Option<StepInput>>,
    steps: Vec<Step>,
}

impl Flattener<'_, '_> {
    /// `context` is the mode for a node that has none.
    fn input(&mut self, tree: &Tree, context: Mode) -> Result<StepInput> {
        if let Some(number) = tree.operand() {
            return self.values[number].ok_or_else(|| tree.error(format!("operand {number} has no value yet")));
        }
        let mode = if tree.mode == Mode::Void { context } else { tree.mode };
        match tree.code {
            _ if mode == Mode::Void => Err(tree.error("this needs a mode")),
            Code::ConstInt | Code::ConstDouble => {
                Ok(StepInput::Constant { mode, value: self.generator.integer(mode.wrap(tree.value)) })
            }
            Code::Computed => Ok(StepInput::Constant { mode, value: Id::new(tree.value as usize) }),
            code if !code.is_operation() => Err(tree.error(format!("an expander cannot emit '{code}'"))),
            code => {
                let sibling = tree.children.iter().map(|child| child.mode).find(|&mode| mode != Mode::Void);
                let context = |index| match code {
                    Code::IfThenElse if index == 0 => Mode::SI,
                    _ if code.is_comparison() => sibling.unwrap_or_default(),
                    _ => mode,
                };
                let inputs = tree.children.iter().enumerate().map(|(index, child)| self.input(child, context(index)));
                let inputs = inputs.collect::<Result<_>>()?;
                self.step(tree, code, mode, inputs)
            }
        }
    }

    fn step(&mut self, at: &Tree, code: Code, mode: Mode, inputs: Vec<StepInput>) -> Result<StepInput> {
        let index = u8::try_from(self.steps.len()).map_err(|_| at.error("this expander emits too many operations"))?;
        self.steps.push(Step { code, mode, inputs: self.generator.machine.add_all(inputs) });
        Ok(StepInput::Step(index))
    }
}
