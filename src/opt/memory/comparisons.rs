//! Compares a few bytes or words in line, in place of a call of `memcmp`, or of `strcmp` with a short constant string. To ask
//! whether `strlen` is zero is to compare one byte.
//!
//! Each piece is loaded only if those before it were equal, so nothing is read beyond the end of a string. Words do not
//! keep the order of their bytes, and serve only where the result is tested for zero.
//!
//! It assumes that the functions are the library's, and that `memcmp` may read all the bytes that it is given.

use rcc_base::Sanitizers;
use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, Context, Edge, Function, Insn, InsnData, Op, Value, ValueKind};
use rustc_hash::FxHashSet;

use super::constant;
use crate::analysis::Facts;
use crate::cfg;

const MOST_PIECES: u64 = 4;
/// The probability that a piece differs, given that those before it did not.
const DIFFERS: f32 = 0.3;

struct Comparison {
    call: Insn,
    size: u64,
    /// Both sides are known to have all those bytes.
    is_whole: bool,
}

pub fn run(function: &mut Function, context: &mut Context) {
    // The sanitizer checks these calls in its own library.
    if context.options.instrumentation.sanitizers != Sanitizers::NONE {
        return;
    }
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    let calls: Vec<Insn> = insns.copied().filter(|&insn| matches!(function[insn].op, Op::Call(_))).collect();
    let found: Vec<_> = calls.iter().filter_map(|&call| comparison(function, context, call)).collect();
    let lengths: Vec<_> = calls.into_iter().filter(|&call| is_strlen(function, context, call)).collect();
    if found.is_empty() && lengths.is_empty() {
        return;
    }
    let (ordered, facts) = (not_only_tested(function), Facts::new(function, context));
    for call in lengths {
        let (length, string) = (function[call].result(), function[call].argument(1));
        if !ordered.contains(&length) && context.spend_fuel() {
            cfg::replace_with_blocks(function, call, |builder| {
                let first = builder.load(Mode::SI, string, Access::new(Mode::QI));
                Some(builder.resize(first, builder.word_mode(), false))
            });
        }
    }
    for Comparison { call, size, is_whole } in found.into_iter().rev() {
        let sides = [1, 2].map(|index| function[call].argument(index));
        let wants_order = ordered.contains(&function[call].result());
        let alignment_log2 = sides.map(|side| facts.of(function, side).trailing_zeros()).into_iter().fold(3, u32::min);
        let widest = if context.target.strict_alignment { 1 << alignment_log2 } else { u64::MAX };
        let unit = if is_whole && !wants_order { widest.min(function.word_mode().bytes().into()) } else { 1 };
        if size / unit + u64::from((size % unit).count_ones()) <= MOST_PIECES && context.spend_fuel() {
            let access = Access { alignment_log2: alignment_log2 as u8, ..Access::default() };
            cfg::replace_with_blocks(function, call, |builder| {
                Some(write_chain(builder, sides, access, (size, unit), wants_order))
            });
        }
    }
    function.tidy();
}

fn is_strlen(function: &Function, context: &Context, call: Insn) -> bool {
    let &[length, callee, string] = &function[call].operands[..] else { return false };
    let ValueKind::Symbol(callee, 0) = function.kind(callee) else { return false };
    function[call].result_count == 1
        && [length, string].iter().all(|&value| function.mode(value) == function.word_mode())
        && context.library_name(callee) == Some(b"strlen")
}

fn comparison(function: &Function, context: &Context, call: Insn) -> Option<Comparison> {
    let (data, word) = (&function[call], function.word_mode());
    let (Op::Call(_), &[callee, left, right, ref rest @ ..]) = (data.op, data.arguments()) else { return None };
    let ValueKind::Symbol(callee, 0) = function.kind(callee) else { return None };
    let length = |side: Value| match function.kind(side) {
        ValueKind::Symbol(symbol, offset) => constant::string(context, symbol, offset).map(|text| text.len() as u64),
        _ => None,
    };
    let constant_size = || length(left).or(length(right)).map(|length| length + 1);
    let count = |value: Value| function.integer(value).map(|count| word.unsigned(count));
    let (size, is_whole) = match (context.library_name(callee)?, rest) {
        (b"memcmp" | b"bcmp", &[size]) => (count(size)?, true),
        (b"strcmp", []) => (constant_size()?, false),
        (b"strncmp", &[most]) => (count(most)?.min(constant_size()?), false),
        _ => return None,
    };
    let is_standard = matches!(data.results(), &[result] if function.mode(result) == Mode::SI)
        && data.arguments().iter().all(|&argument| function.mode(argument) == word);
    (is_standard && size > 0).then_some(Comparison { call, size, is_whole })
}

/// The values of which more is wanted than whether they are zero.
fn not_only_tested(function: &Function) -> FxHashSet<Value> {
    let is_test = |data: &InsnData| {
        matches!(data.op, Op::Branch(Code::Eq | Code::Ne) | Op::Pure(Code::Eq | Code::Ne))
            && function.integer(data.argument(1)) == Some(0)
    };
    let mut wanted = FxHashSet::default();
    for block in function.layout.iter().map(|&block| &function[block]) {
        let users = block.insns.iter().map(|&insn| &function[insn]).filter(|data| !is_test(data));
        wanted.extend(users.flat_map(|data| data.arguments()));
        wanted.extend(block.edges.iter().flat_map(|edge| &edge.arguments));
    }
    wanted
}

fn write_chain(
    builder: &mut Builder,
    sides: [Value; 2],
    whole: Access,
    (size, unit): (u64, u64),
    wants_order: bool,
) -> Value {
    let done = builder.new_block();
    let outcome = [(); 2].map(|()| builder.add_parameter(done, Mode::SI));
    let (zero, one) = (builder.constant(Mode::SI, 0), builder.constant(Mode::SI, 1));
    let mut offset = 0;
    while offset < size {
        let bytes = unit.min(1 << (size - offset).ilog2());
        let mode = Mode::integer_of_bytes(bytes).expect("a piece is at most a word");
        let pieces = sides.map(|side| {
            let address = builder.offset(side, offset as i64);
            builder.load(if bytes > 4 { mode } else { Mode::SI }, address, whole.part(mode, offset))
        });
        let (next, last) = (builder.append_block(), if wants_order { pieces } else { [one, zero] });
        let (differs, goes_on) = (Edge::new(done, &last, DIFFERS), Edge::new(next, &[], 1.0 - DIFFERS));
        builder.branch(Code::Ne, pieces[0], pieces[1], differs, goes_on);
        builder.block = next;
        offset += bytes;
    }
    builder.jump(done, &[zero, zero]);
    builder.layout.push(done);
    builder.block = done;
    if wants_order { builder.binary(Code::Minus, outcome[0], outcome[1]) } else { outcome[0] }
}
