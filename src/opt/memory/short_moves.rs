//! Does `memmove` of a few aligned pieces in line: all the loads, and then all the stores.
//!
//! It assumes that the function is the library's. A pointer's type says nothing of its alignment here.

use rcc_base::Sanitizers;
use rcc_machine::Mode;
use rcc_rtl::{Access, Builder, Context, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use crate::analysis::Facts;

/// Each takes a register.
const MOST_PIECES: u64 = 8;

pub fn run(function: &mut Function, context: &mut Context) {
    // The sanitizer checks these calls in its own library.
    if context.options.instrumentation.sanitizers != Sanitizers::NONE {
        return;
    }
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    let found: Vec<_> = insns.filter_map(|&insn| Some((insn, constant_move(function, context, insn)?))).collect();
    if found.is_empty() {
        return;
    }
    let (facts, mut added) = (Facts::new(function, context), FxHashMap::default());
    for (call, ([destination, source], size)) in found {
        let [destination, source] = [destination, source].map(|side| function.resolve(side));
        let alignment_log2 = [destination, source].map(|side| facts.of(function, side).trailing_zeros());
        let alignment_log2 = alignment_log2.into_iter().fold(function.word_mode().bytes().ilog2(), u32::min);
        let unit = if context.target.strict_alignment { 1 << alignment_log2 } else { function.word_mode().bytes() };
        let unit = u64::from(unit).min(1 << size.trailing_zeros());
        if size / unit > MOST_PIECES || !context.spend_fuel() {
            continue;
        }
        let mode = Mode::integer_of_bytes(unit).expect("a piece is at most a word");
        let whole = Access { alignment_log2: alignment_log2 as u8, ..Access::default() };
        let insns = Builder::aside(function, call, |builder| {
            let load = |offset: u64| {
                let address = builder.offset(source, offset as i64);
                (offset, builder.load(mode.max(Mode::SI), address, whole.part(mode, offset)))
            };
            for (offset, piece) in (0..size).step_by(unit as usize).map(load).collect::<Vec<_>>() {
                let address = builder.offset(destination, offset as i64);
                builder.store(address, piece, whole.part(mode, offset));
            }
        });
        function.replace(function[call].result(), destination);
        function.remove(call);
        added.insert(call, insns);
    }
    function.insert_before(added);
    function.tidy();
}

/// The destination, the source and the size of a call that moves some bytes.
fn constant_move(function: &Function, context: &Context, call: Insn) -> Option<([Value; 2], u64)> {
    let (data, word) = (&function[call], function.word_mode());
    let (Op::Call(_), &[callee, destination, source, size]) = (data.op, data.arguments()) else { return None };
    let ValueKind::Symbol(callee, 0) = function.kind(callee) else { return None };
    let size = word.unsigned(function.integer(size)?);
    let is_standard = context.library_name(callee)? == b"memmove"
        && data.result_count == 1
        && data.operands.iter().all(|&operand| function.mode(operand) == word);
    (is_standard && size > 0).then_some(([destination, source], size))
}
