//! Puts the chosen instructions in, and takes out what they replace.

use rcc_codegen::Context;
use rcc_machine::{Code, Mode, TargetMachine};
use rcc_rtl::{Builder, Edge, Effects, Function, Insn, Op, Operands, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outcome;
use super::choose::{Decision, Replacement};
use crate::catalogue::{Instruction, Place, double_word};
use crate::cuts::{Goal, Part};
use crate::operands::Source;
use crate::regions::{Output, Region};
use crate::search::Searcher;

/// The arguments of an instruction.
pub fn arguments(
    builder: &mut Builder,
    machine: &TargetMachine,
    instruction: &Instruction,
    sources: &[Source],
    leaves: &[Value],
) -> Operands {
    let word = builder.word_mode();
    let argument =
        |(&source, place): (&Source, &Place)| match (source, source.leaf().map(|leaf| leaves[usize::from(leaf)])) {
            (Source::Unsigned(_), Some(leaf)) => builder.resize(leaf, word, false),
            (Source::Low(_), Some(leaf)) => builder.unary(Code::Lo, word, leaf),
            (Source::High(_), Some(leaf)) => builder.unary(Code::Hi, word, leaf),
            (_, Some(leaf)) => leaf,
            (_, None) => {
                let mode = if matches!(place, Place::Pair | Place::Held(_)) { double_word(machine) } else { word };
                builder.constant(mode, source.constant().unwrap_or_default())
            }
        };
    sources.iter().zip(&instruction.inputs).map(argument).collect()
}

pub fn apply(
    function: &mut Function,
    context: &Context,
    searcher: &Searcher,
    decision: Decision,
    outcome: &mut Outcome,
) {
    let Decision { regions, replacements, .. } = decision;
    let swallowed = |replacement: &Replacement| {
        let inner = replacement.cut.dying.iter().filter(|&&part| part != replacement.root);
        inner
            .filter_map(|&part| if let Part::Region(index) = part { Some(&regions[index]) } else { None })
            .collect::<Vec<_>>()
    };
    let swallowed: Vec<&Region> = replacements.iter().flatten().flat_map(swallowed).collect();
    if function.has_bindings() {
        let lost: FxHashSet<Value> = swallowed.iter().filter_map(|region| Some(region.value?.0)).collect();
        function.unbind(|value, _| lost.contains(&value));
    }
    for region in swallowed {
        let unused = function.constant(region.formula.root().mode, 0);
        remove_region(function, region, unused);
    }

    let mut insertions = FxHashMap::default();
    for bundle in &replacements {
        let place = match bundle[0].root {
            Part::Insn(insn) => insn,
            Part::Region(index) => function.terminator(regions[index].head),
        };
        let instruction = &searcher.instructions[bundle[0].candidate.instruction];
        outcome.used.push((function[place].location, instruction.code));
        outcome.gain += bundle.iter().map(|replacement| replacement.gain).sum::<f32>();
        let mut values = Vec::new();
        let insns = Builder::aside(function, place, |builder| {
            values = emit(builder, context.machine, instruction, bundle, place)
        });
        insertions.insert(place, insns);
        for (replacement, value) in bundle.iter().zip(values) {
            match (replacement.root, replacement.goal) {
                (Part::Region(index), _) => remove_region(function, &regions[index], value),
                (Part::Insn(store), Goal::Stored(_)) => function[store].arguments_mut()[1] = value,
                (Part::Insn(insn), _) => {
                    function.replace(function[insn].result(), value);
                    function.remove(insn);
                }
            }
        }
    }
    function.insert_before(insertions);
    rcc_opt::dce::sweep(function);
    rcc_opt::cfg::clean_tidied(function);
}

/// Returns the value for each root. A branch is rewritten where it stands, and has none.
fn emit(
    builder: &mut Builder,
    machine: &TargetMachine,
    instruction: &Instruction,
    bundle: &[Replacement],
    place: Insn,
) -> Vec<Value> {
    let (first, word) = (&bundle[0], builder.word_mode());
    let arguments = arguments(builder, machine, instruction, &first.candidate.sources, &first.cut.leaves);
    let insn = (instruction.code, Effects::of(machine[instruction.code].flags));
    if first.goal == Goal::Condition {
        let (branch, _) = builder.whole_insn(machine, insn, &arguments, |_| word);
        let (block, new) = (builder.block, builder[branch].clone());
        builder[block].insns.pop();
        builder[place].rewrite(new.op, new.arguments());
        if instruction.outputs[first.candidate.output].is_reversed {
            builder[block].edges.swap(0, 1);
        }
        return Vec::new();
    }

    let position = |replacement: &Replacement| {
        instruction.outputs[replacement.candidate.output].result.as_ref().map_or(0, |it| it.0)
    };
    let leading: Vec<u8> =
        machine.results(insn.0).iter().filter(|slot| slot.word.index == 0).map(|slot| slot.operand).collect();
    let (_, results) = builder.whole_insn(machine, insn, &arguments, |slot| {
        let mut takers = bundle.iter().filter(|replacement| leading[position(replacement)] == slot.operand).peekable();
        if !slot.word.is_alone() || machine.holds_wide(slot.constraints) {
            double_word(machine)
        } else if takers.peek().is_some() && takers.all(|it| it.goal == Goal::Value(Mode::SI) && !it.needs_extension) {
            Mode::SI
        } else {
            word
        }
    });
    let value = |replacement: &Replacement| match replacement.goal {
        Goal::Value(mode) => builder.resize(results[position(replacement)], mode, true),
        _ => results[position(replacement)],
    };
    bundle.iter().map(value).collect()
}

/// Makes the region's head go straight to its end.
fn remove_region(function: &mut Function, region: &Region, computed: Value) {
    let value = |function: &mut Function, output: Output, mode: Mode| match output {
        Output::Computed => computed,
        Output::Constant(bits) => function.constant_bits(mode, bits),
        Output::Unchanged(value) => value,
    };
    for &(kept, output) in &region.kept {
        let new = value(function, output, function.mode(kept));
        function.replace(kept, new);
    }
    let passed: Operands = region.passed.iter().map(|&(output, mode)| value(function, output, mode)).collect();
    let terminator = function.terminator(region.head);
    match region.end {
        Some(_) => function[terminator].rewrite(Op::Jump, &[]),
        None => function[terminator].rewrite(Op::Return, &passed),
    }
    function[region.head].edges = region.end.map(|end| Edge::new(end, &passed, 1.0)).into_iter().collect();
    function[region.head].is_hinted = false;
}

/// Makes each choice test the strict form of its comparison, which takes one instruction where the other takes two.
pub fn turn_choices(function: &mut Function) {
    let (uses, mut turned) = (rcc_rtl::analysis::use_counts(function), FxHashSet::default());
    for insn in function.layout.iter().flat_map(|&block| &function[block].insns).copied().collect::<Vec<_>>() {
        if function[insn].op == Op::Pure(Code::IfThenElse)
            && let rcc_rtl::ValueKind::Result(test) = function.kind(function[insn].argument(0))
            && let Op::Pure(code @ (Code::Ge | Code::Le | Code::Geu | Code::Leu)) = function[test].op
            && uses[function[test].result()] == 1
            && function.mode(function[test].argument(0)).is_integer()
        {
            turned.insert(function[test].result());
            function[test].op = Op::Pure(code.reversed(false));
            function[insn].arguments_mut().swap(1, 2);
        }
    }
    if function.has_bindings() && !turned.is_empty() {
        function.unbind(|value, _| turned.contains(&value));
    }
}

/// Works out the instructions that were chosen earlier and whose operands have since become constants.
pub fn fold_constants(function: &mut Function, context: &Context, searcher: &Searcher) {
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    let chosen: Vec<Insn> = insns.filter(|&insn| matches!(function[insn].op, Op::Machine(_, Effects::NONE))).collect();
    let mut has_folded = false;
    for insn in chosen {
        function.resolve_arguments(insn);
        let data = function[insn].clone();
        let instruction = searcher.instructions.iter().find(|it| data.op == Op::Machine(it.code, Effects::NONE));
        let constants: Option<Vec<u128>> =
            data.arguments().iter().map(|&it| Some(i128::from(function.integer(it)?) as u128)).collect();
        let (Some(instruction), Some(constants)) = (instruction, constants) else { continue };
        let is_whole = |formula: &crate::formula::Formula| {
            !formula.nodes.iter().any(|node| matches!(node.kind, crate::formula::Kind::Unknown(_)))
        };
        if let ([output], &[result]) = (&instruction.outputs[..], data.results())
            && constants.len() == instruction.inputs.len()
            && is_whole(&output.formula)
            && let Some(bits) = output.formula.evaluate(&constants, &mut Vec::new())
            && instruction.held().is_empty()
            && context.spend_fuel()
        {
            let constant = function.constant_bits(function.mode(result), bits);
            function.replace(result, constant);
            function.remove(insn);
            has_folded = true;
        }
    }
    if has_folded {
        function.tidy();
    }
}
