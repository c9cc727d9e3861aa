//! Turns a small diamond or triangle into selects.
//!
//! The selector turns a select that nothing matches back into a branch, with both arms already computed, and a branch
//! over one instruction is cheap on RISC-V. So a machine without selects gets only those that become something better:
//! a minimum, a maximum, an absolute value, or arithmetic on a comparison's 0 or 1.
//!
//! It assumes nothing of an arm that would not have run: only what may be speculated leaves one, and it loses its
//! promises.

use rcc_machine::{Code, Mode, Selections};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Builder, Context, Function, Insn, Op, Operands, Value};
use smallvec::SmallVec;

use crate::analysis::{is_tracked, size, speculate};
use crate::{cfg, gvn};

/// Each round takes one level of nested choices.
const MOST_ROUNDS: u32 = 3;
/// In instructions, for both arms together.
const LARGEST_ARMS: u32 = 2;
const LARGEST_COMPOUND_ARMS: u32 = 4;
/// A branch that goes one way more often than this is well predicted.
const PREDICTABLE: f32 = 0.85;

pub fn run(function: &mut Function, context: &mut Context) {
    let selections = context.machine.selections();
    for _ in 0..MOST_ROUNDS {
        if function.layout.len() < 2 || !convert_all(function, context, selections) {
            break;
        }
        // Only a machine with such instructions gains from a choice among choices.
        if !(selections.selects || selections.clamps || selections.compound_selects) {
            return cfg::clean(function);
        }
        gvn::run(function, context);
    }
}

fn convert_all(function: &mut Function, context: &Context, selections: Selections) -> bool {
    let flow = ControlFlow::of(function);
    let mut is_changed = false;
    for &block in &flow.order {
        if let Some(diamond) = Diamond::at(function, &flow, block)
            && let Some(form) = diamond.form(function, context, selections)
            && context.spend_fuel()
        {
            diamond.convert(function, form);
            is_changed = true;
        }
    }
    is_changed
}

struct Diamond {
    head: Block,
    code: Code,
    operands: [Value; 2],
    /// What the arms compute.
    insns: SmallVec<[Insn; 4]>,
    /// Where they meet, or `None` if both return.
    join: Option<Block>,
    /// What each takes there.
    ends: [Operands; 2],
}

#[derive(Clone, Copy)]
enum Form {
    Select,
    /// `base code (operands[0] test operands[1])`, where `code` adds or subtracts.
    Count {
        base: Value,
        code: Code,
        test: Code,
    },
    /// `code (inner, bound)`, where `inner` is the opposite extremum of the value tested.
    Clamp {
        code: Code,
        inner: Value,
        bound: Value,
    },
}

impl Diamond {
    fn at(function: &Function, flow: &ControlFlow, head: Block) -> Option<Diamond> {
        let test = &function[function.terminator(head)];
        let Op::Branch(code) = test.op else { return None };
        let mut insns = SmallVec::new();
        let ends = [0, 1].map(|index| {
            let edge = &function[head].edges[index];
            let arm = &function[edge.target];
            let (&last, body) = arm.insns.split_last()?;
            let is_arm = flow.predecessors(edge.target).len() == 1 && arm.parameters.is_empty() && arm.label.is_none();
            let is_small = is_arm && body.len() <= 4 && body.iter().all(|&insn| is_cheap(function, insn));
            let end = match function[last].op {
                Op::Jump if is_small => (Some(arm.edges[0].target), &arm.edges[0].arguments[..]),
                Op::Return if is_small => (None, function[last].arguments()),
                _ => return Some((Some(edge.target), &edge.arguments[..])),
            };
            insns.extend_from_slice(body);
            Some(end)
        });
        let (then, otherwise) = ends[0].zip(ends[1]).filter(|(then, otherwise)| then.0 == otherwise.0)?;
        let (operands, ends) = ([test.argument(0), test.argument(1)], [then.1, otherwise.1].map(Operands::from_slice));
        Some(Diamond { head, code, operands, insns, join: then.0, ends })
    }

    fn form(&self, function: &Function, context: &Context, selections: Selections) -> Option<Form> {
        let pairs = self.ends[0].iter().copied().zip(self.ends[1].iter().copied());
        let choices: SmallVec<[(Value, Value); 4]> = pairs.filter(|(then, otherwise)| then != otherwise).collect();
        let &[(then, otherwise)] = &choices[..] else { return None };
        let (mode, compared) = (function.mode(then), function.mode(self.operands[0]));
        let is_native = is_tracked(mode)
            && mode <= function.word_mode()
            && (compared.is_float() || compared <= function.word_mode());
        let size: u32 = self.insns.iter().map(|&insn| size::of_insn(function, context.machine, insn)).sum();
        let both_ways = [(self.code, then, otherwise), (self.code.reversed(compared.is_float()), otherwise, then)];
        let special_form = |(code, then, otherwise)| self.special_form(function, selections, code, then, otherwise);
        let special = if is_native { both_ways.into_iter().find_map(special_form) } else { None };
        let is_unpredictable = function[self.head].edges.iter().all(|edge| edge.probability <= PREDICTABLE);
        let is_plain_select = is_native && selections.selects && is_unpredictable && size <= LARGEST_ARMS
            || selections.compound_selects && size <= LARGEST_COMPOUND_ARMS;
        special.or(is_plain_select.then_some(Form::Select))
    }

    /// The form of `operands[0] code operands[1] ? then : otherwise`, if it needs no select in the end.
    fn special_form(
        &self,
        function: &Function,
        selections: Selections,
        code: Code,
        then: Value,
        otherwise: Value,
    ) -> Option<Form> {
        let [left, right] = self.operands;
        let is_ordered = !matches!(code, Code::Eq | Code::Ne) && function.mode(left).is_integer();
        let is_about = |first: Value, second: Value| {
            first == second
                || function
                    .integer(first)
                    .zip(function.integer(second))
                    .is_some_and(|(first, second)| first.abs_diff(second) == 1)
        };
        let [only] = self.insns[..] else {
            let step = function
                .integer(then)
                .zip(function.integer(otherwise))
                .map(|(then, otherwise)| (then.wrapping_sub(otherwise), otherwise));
            let is_arithmetic =
                step.is_some_and(|(step, base)| step == 1 || base == 0 && (step == -1 || step.count_ones() == 1));
            let is_extremum = is_ordered && then == left && is_about(otherwise, right);
            let is_the_same =
                code == Code::Ne && (then, otherwise) == (left, right) && function.integer(right).is_some();
            return (self.insns.is_empty() && (is_arithmetic || is_extremum || is_the_same)).then_some(Form::Select);
        };
        let data = Some(&function[only]).filter(|data| data.result() == then)?;
        let (first, constant) =
            (data.argument(0), data.arguments().get(1).and_then(|&second| function.integer(second)));
        let is_against_zero = function.integer(right) == Some(0);
        match (data.op, constant) {
            (Op::Pure(Code::Neg), _) => {
                (first == left && otherwise == left && is_against_zero && matches!(code, Code::Lt | Code::Le))
                    .then_some(Form::Select)
            }
            (Op::Pure(Code::Plus), Some(step @ (1 | -1))) if first == otherwise && function.mode(left).is_integer() => {
                let is_one_insn =
                    matches!(code, Code::Lt | Code::Gt | Code::Ltu | Code::Gtu) || !is_ordered && is_against_zero;
                is_one_insn.then_some(Form::Count {
                    base: first,
                    code: if step > 0 { Code::Plus } else { Code::Minus },
                    test: code,
                })
            }
            (Op::Pure(inner), Some(limit)) if selections.clamps && first == left => {
                let (compared, bound) = function.integer(right).zip(function.integer(otherwise))?;
                let (outer, holds) = match (inner, code) {
                    (Code::Smin, Code::Ge) => {
                        (Code::Smax, bound <= limit && (0..=1).contains(&compared.checked_sub(bound)?))
                    }
                    (Code::Smin, Code::Gt) => {
                        (Code::Smax, bound <= limit && (-1..=0).contains(&compared.checked_sub(bound)?))
                    }
                    (Code::Smax, Code::Le) => {
                        (Code::Smin, bound >= limit && (-1..=0).contains(&compared.checked_sub(bound)?))
                    }
                    (Code::Smax, Code::Lt) => {
                        (Code::Smin, bound >= limit && (0..=1).contains(&compared.checked_sub(bound)?))
                    }
                    _ => return None,
                };
                holds.then_some(Form::Clamp { code: outer, inner: then, bound: otherwise })
            }
            _ => None,
        }
    }

    fn convert(&self, function: &mut Function, form: Form) {
        for &insn in &self.insns {
            let arm = function[insn].block;
            function[arm].insns.retain(|&other| other != insn);
        }
        let terminator = function.terminator(self.head);
        function[self.head].insns.pop();
        function[self.head].is_hinted = false;
        let mut builder = Builder::new(function, self.head);
        builder.locate_at(terminator);
        for &insn in &self.insns {
            speculate(&mut builder, insn);
            builder.keep(insn);
        }
        let chosen = |(&then, &otherwise): (&Value, &Value)| match form {
            _ if then == otherwise => then,
            // `x < 0` alone would become a shift, which hides what the select is.
            Form::Select if self.code == Code::Lt && builder.integer(self.operands[1]) == Some(0) => {
                let condition = builder.pure(Code::Ge, Mode::SI, &self.operands);
                builder.select(condition, otherwise, then)
            }
            Form::Select => {
                let condition = builder.pure(self.code, Mode::SI, &self.operands);
                builder.select(condition, then, otherwise)
            }
            Form::Count { base, code, test } => {
                let mode = builder.mode(base);
                let bit = builder.pure(test, mode, &self.operands);
                builder.binary(code, base, bit)
            }
            Form::Clamp { code, inner, bound } => builder.binary(code, inner, bound),
        };
        let arguments: Operands = self.ends[0].iter().zip(&self.ends[1]).map(chosen).collect();
        match self.join {
            Some(join) => builder.jump(join, &arguments),
            None => builder.terminate(Op::Return, &arguments, Vec::new()),
        };
    }
}

/// Whether the insn may as well be done where it is not needed. These are among those that may be speculated.
fn is_cheap(function: &Function, insn: Insn) -> bool {
    use Code::*;
    let data = &function[insn];
    match data.op {
        Op::Pure(Div | Udiv | Mod | Umod) => false,
        Op::Pure(code) => {
            matches!(code, Neg | Abs) || data.operands.iter().all(|&operand| function.mode(operand).is_integer())
        }
        _ => false,
    }
}
