//! Copies, fills, `memcmp` and `strlen`, done in line by the vector unit.
//!
//! It assumes that the two functions are the library's, and that `memcmp` may read all the bytes that it is given.

use rcc_machine::{Code, Mode, VectorUnit};
use rcc_opt::loops::linear::Terms;
use rcc_rtl::{Access, Builder, Context, Edge, Function, Insn, InsnData, Op, Value, ValueKind};

use crate::graph::Node;
use crate::program::{GROUP, Program, Stage};
use crate::schedule::{self, Schedule, Turns};
use crate::{emit, unit};

/// How many bytes there are taken to be, if that is not known.
const USUAL_BYTES: u64 = 48;
/// No more scalar accesses than this are replaced.
const FEW_ACCESSES: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Routine {
    Copy,
    Fill,
    Compare,
    Length,
}

fn routine(function: &Function, context: &Context, data: &InsnData) -> Option<Routine> {
    let modes = || data.operands.iter().map(|&operand| function.mode(operand));
    let word = function.word_mode();
    match (data.op, data.arguments().first().map(|&callee| function.kind(callee))) {
        (Op::BlockCopy | Op::BlockSet, _) if data.access.is_plain() => {
            let unit = if context.target.strict_alignment { data.access.alignment() } else { u64::MAX }
                .min(word.bytes().into());
            let sides = if data.op == Op::BlockCopy { 2 } else { 1 };
            let accesses = |size: u64| (size / unit + u64::from((size % unit).count_ones())).saturating_mul(sides);
            let is_short = function.integer(data.argument(2)).is_some_and(|size| accesses(size as u64) <= FEW_ACCESSES);
            (!is_short).then_some(if data.op == Op::BlockCopy { Routine::Copy } else { Routine::Fill })
        }
        (Op::Call(_), Some(ValueKind::Symbol(callee, 0))) => match context.library_name(callee)? {
            b"memcmp" if modes().eq([Mode::SI, word, word, word, word]) => Some(Routine::Compare),
            b"strlen" if modes().eq([word; 3]) => Some(Routine::Length),
            _ => None,
        },
        _ => None,
    }
}

/// Returns whether anything changed.
pub fn run(function: &mut Function, context: &Context, unit: VectorUnit) -> bool {
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    let found: Vec<(Insn, Routine)> =
        insns.filter_map(|&insn| Some((insn, routine(function, context, &function[insn])?))).collect();
    let mut has_changed = false;
    // Going backwards, little of a block has to move when it is split.
    for (insn, routine) in found.into_iter().rev() {
        function.resolve_arguments(insn);
        if let Some(schedule) = plan(function, context, unit, insn, routine)
            && context.spend_fuel()
        {
            apply(function, context, insn, routine, &schedule);
            has_changed = true;
        }
    }
    function.tidy();
    has_changed
}

fn plan(function: &Function, context: &Context, unit: VectorUnit, insn: Insn, routine: Routine) -> Option<Schedule> {
    let (data, mut program) = (&function[insn], Program::new(function.word_mode()));
    let arguments = &data.arguments()[matches!(data.op, Op::Call(_)).into()..];
    let nodes: Vec<Node> = arguments.iter().map(|&argument| program.fixed(function, argument)).collect();
    let length = program.length();
    program.remaining = nodes.get(2).map(|&size| program.counter(size, (Code::Minus, length), GROUP));
    let pointers = if matches!(routine, Routine::Copy | Routine::Compare) { 2 } else { 1 };
    let cursors: Vec<usize> =
        nodes[..pointers].iter().map(|&start| program.counter(start, (Code::Plus, length), GROUP)).collect();
    let [first, last] = [0, pointers - 1].map(|index| program.carries[cursors[index]].node);
    let bytes = match routine {
        Routine::Fill => program.graph.resize(nodes[1], Mode::QI, false),
        _ => program.plain_access(false, Mode::QI, &[last]),
    };
    if matches!(routine, Routine::Copy | Routine::Fill) {
        let bytes = program.graph.vector(bytes);
        program.plain_access(true, Mode::QI, &[bytes, first]);
    } else {
        program.accesses[0].trims = routine == Routine::Length;
        let (code, other) = match routine {
            Routine::Length => (Code::Eq, program.graph.constant(Mode::QI, 0)),
            _ => (Code::Ne, program.plain_access(false, Mode::QI, &[first])),
        };
        let stops = program.graph.compare(code, bytes, other);
        let lane = program.first_set(stops);
        program.add_stage(Stage::Cut(lane));
        for carry in cursors.into_iter().chain(program.remaining) {
            let last = program.final_value(carry);
            program.results.push((data.result(), last));
        }
    }
    program.add_stage(Stage::End);
    let size =
        arguments.get(2).and_then(|&size| function.integer(size)).map(|size| function.word_mode().unsigned(size));
    let turns = Turns {
        expected: size.unwrap_or(USUAL_BYTES),
        is_exact: size.is_some(),
        most: size.unwrap_or(u64::MAX),
        is_repeated: false,
    };
    schedule::plan(program, context, unit, turns).ok()
}

fn apply(function: &mut Function, context: &Context, insn: Insn, routine: Routine, schedule: &Schedule) {
    let data = function[insn].clone();
    let lanes = unit::Unit { machine: context.machine, schedule };
    rcc_opt::cfg::replace_with_blocks(function, insn, |builder| {
        let results = emit::emit(builder, &Terms::default(), &lanes, Default::default());
        match routine {
            Routine::Length => Some(builder.binary(Code::Minus, results[0], data.argument(1))),
            Routine::Compare => Some(difference(builder, &results)),
            _ => None,
        }
    });
}

/// Of the bytes at which two cursors have stopped, unless none is left.
fn difference(builder: &mut Builder, results: &[Value]) -> Value {
    let (differs, join, word) = (builder.append_block(), builder.append_block(), builder.word_mode());
    let (none, equal) = (builder.constant(word, 0), builder.constant(Mode::SI, 0));
    builder.branch(Code::Ne, results[2], none, Edge::new(differs, &[], 0.5), Edge::new(join, &[equal], 0.5));
    builder.block = differs;
    let [left, right] = [0, 1].map(|index| builder.load(Mode::SI, results[index], Access::new(Mode::QI)));
    let difference = builder.binary(Code::Minus, left, right);
    builder.jump(join, &[difference]);
    builder.block = join;
    builder.add_parameter(join, Mode::SI)
}
