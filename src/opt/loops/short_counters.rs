//! Counts in one word where a loop's counter is a double word that never needs its upper half.
//!
//! The parameter becomes a word, which is extended for its old uses, and so does each sum with it that is as small. Value
//! numbering then removes the extensions that it can, and the loop passes find an ordinary counter.
//!
//! It assumes that the range which is found for a value holds wherever that value is defined.

use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::{Dominators, Loops};
use rcc_rtl::{Builder, Context, Function, Insn, Op, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Facts;
use crate::cfg;

pub fn run(function: &mut Function, context: &mut Context) {
    if function.word_mode() != Mode::SI || !function.modes().any(|mode| mode == Mode::DI) {
        return;
    }
    let flow = cfg::remove_unreachable(function);
    let loops = Loops::of(&flow);
    // An argument may be a result of an `asm goto`, after which nothing can be put.
    let follows_asm = |block| {
        flow.predecessors(block).iter().any(|from| matches!(function[function.terminator(from.block)].op, Op::Asm(_)))
    };
    let headers = flow.order.iter().filter(|&&block| loops.is_header(block) && !follows_asm(block));
    let parameters = headers.flat_map(|&block| (0..function[block].parameters.len()).map(move |index| (block, index)));
    let mut counters: Vec<_> =
        parameters.filter(|&(block, index)| function.mode(function[block].parameters[index]) == Mode::DI).collect();
    if counters.is_empty() {
        return;
    }
    let facts = Facts::analyze(function, context, &flow, &Dominators::of(&flow));
    let is_short = |value: Value| {
        let known = facts.of(function, value);
        i32::try_from(known.min).is_ok() && i32::try_from(known.max).is_ok()
    };
    counters.retain(|&(block, index)| is_short(function[block].parameters[index]) && context.spend_fuel());
    if counters.is_empty() {
        return;
    }
    let shortened: FxHashSet<Value> =
        counters.iter().map(|&(block, index)| function[block].parameters[index]).collect();
    let is_step = |&insn: &Insn| {
        let data = &function[insn];
        data.op == Op::Pure(Code::Plus) && shortened.contains(&data.argument(0)) && is_short(data.result())
    };
    let steps: Vec<Insn> =
        flow.order.iter().flat_map(|&block| &function[block].insns).copied().filter(is_step).collect();

    let mut added = FxHashMap::default();
    for step in steps {
        let before = Builder::aside(function, step, |builder| {
            let [left, right] = [0, 1].map(|index| {
                let operand = builder[step].argument(index);
                builder.unary(Code::Truncate, Mode::SI, operand)
            });
            let sum = builder.binary(Code::Plus, left, right);
            builder[step].rewrite(Op::Pure(Code::SignExtend), &[sum]);
            builder[step].no_signed_wrap = false;
        });
        added.insert(step, before);
    }
    function.insert_before(added);
    for (header, index) in counters {
        for from in flow.predecessors(header) {
            let mut builder = Builder::new(function, from.block);
            let terminator = builder[from.block].insns.pop().expect("a block has a terminator");
            builder.locate_at(terminator);
            let argument = builder[from.block].edges[from.edge as usize].arguments[index];
            let short = builder.unary(Code::Truncate, Mode::SI, argument);
            builder[from.block].edges[from.edge as usize].arguments[index] = short;
            builder.keep(terminator);
        }
        let short = function.new_variable(Mode::SI);
        function.redefine(short, ValueKind::Parameter(header));
        let wide = std::mem::replace(&mut function[header].parameters[index], short);
        let mut builder = Builder::new(function, header);
        let insns = builder.rebuild(header);
        builder.locate_at(insns[0]);
        builder.insn_defining(Op::Pure(Code::SignExtend), &[wide], &[short]);
        builder[header].insns.extend(insns);
    }
}
