//! Shares the addresses of thread-local objects, between the points at which the thread pointer may change.
//!
//! It assumes that inlining is over, and that only a call, an asm or a write to the register changes that pointer.

use rcc_rtl::{Context, Function, Insn, Op, Value};
use rustc_hash::FxHashMap;

pub fn run(function: &mut Function, _context: &mut Context) {
    let insns = || function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    if !insns().any(|insn| function[insn].op == Op::ThreadAddress) {
        return;
    }
    let is_fixed = !insns().any(|insn| may_switch_threads(function, insn));
    let mut known = FxHashMap::<Value, Value>::default();
    for block in function.layout.clone() {
        known.clear();
        for insn in function[block].insns.clone() {
            if may_switch_threads(function, insn) {
                known.clear();
            } else if function[insn].op == Op::ThreadAddress {
                let (address, symbol) = (function[insn].result(), function[insn].argument(0));
                let equal = if is_fixed { symbol } else { *known.entry(symbol).or_insert(address) };
                if equal != address {
                    function.replace(address, equal);
                    function.remove(insn);
                }
            }
        }
    }
    function.tidy();
}

pub(crate) fn may_switch_threads(function: &Function, insn: Insn) -> bool {
    matches!(function[insn].op, Op::Call(_) | Op::Asm(_) | Op::WriteRegister(_))
        && !function.effects(insn).is_removable()
}
