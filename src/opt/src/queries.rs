//! Gives `__builtin_constant_p` and `__builtin_object_size` their final answers, once inlining can tell no more.

use rcc_rtl::{Context, Function, Insn, Op, SlotKind, Value};

use crate::analysis::{Base, split_address};
use crate::memory::sroa;
use crate::{cfg, dce, gvn};

pub fn run(function: &mut Function, context: &mut Context) {
    // Without optimization, lowering has answered them.
    if !context.options.is_optimizing() {
        return;
    }
    if queries(function).next().is_none() {
        return;
    }
    // Linux compiles only if every constant has been found by now.
    sroa::run(function, context);
    gvn::run_thorough(function, context);
    let queries: Vec<Insn> = queries(function).collect();
    for &query in &queries {
        let (operand, result) = (function.resolve(function[query].argument(0)), function[query].result());
        let answer = match function[query].op {
            // The size of the whole object is an upper bound for a member's, but no lower one.
            Op::ObjectSize(0 | 1) => bytes_left(function, context, operand).unwrap_or(-1),
            Op::ObjectSize(2) => bytes_left(function, context, operand).unwrap_or(0),
            Op::ObjectSize(_) => 0,
            _ => function.bits(operand).is_some().into(),
        };
        let answer = function.constant(function.mode(result), answer);
        function.replace(result, answer);
        function.remove(query);
    }
    if !queries.is_empty() {
        cfg::clean(function);
        dce::sweep(function);
    }
}

fn queries(function: &Function) -> impl Iterator<Item = Insn> + '_ {
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    insns.filter(|&insn| matches!(function[insn].op, Op::IsConstant | Op::ObjectSize(_)))
}

fn bytes_left(function: &Function, context: &Context, address: Value) -> Option<i64> {
    let (size, offset) = match split_address(function, address) {
        (Base::Slot(slot), offset) if function[slot].kind == SlotKind::Local => (function[slot].size, offset),
        (Base::Symbol(symbol), offset) if context.module[symbol].data.is_some() => {
            (context.module[symbol].size, offset)
        }
        _ => return None,
    };
    Some(size.saturating_sub(offset as u64) as i64)
}
