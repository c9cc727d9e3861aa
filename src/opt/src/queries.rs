//! Gives `__builtin_constant_p` and `__builtin_object_size` their final answers, once inlining can tell no more.

use rcc_rtl::{Context, Function, Insn, Op, SlotKind, Value};

use crate::analysis::{Base, split_address};
use crate::{cfg, dce};

pub fn run(function: &mut Function, context: &mut Context) {
    let is_query = |&insn: &Insn| matches!(function[insn].op, Op::IsConstant | Op::ObjectSize(_));
    let queries: Vec<Insn> =
        function.layout.iter().flat_map(|&block| &function[block].insns).copied().filter(is_query).collect();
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
