//! Value numbering without rewriting, for machine insns as well as generic ones.

use rcc_rtl::analysis::Dominators;
use rcc_rtl::{Context, Effects, Function, Insn, Op, Value, ValueKind};

use super::table::Table;
use crate::cfg;

/// Merges equal insns that have no effects, and leaves the function tidy.
pub fn run_selected(function: &mut Function, context: &mut Context) {
    merge_equal_insns(function, |_, _, _| context.spend_fuel());
}

/// As [`run_selected`], but asks `is_wanted (function, earlier, later)` before each merge. Where the answer is no, the
/// later insn stays and stands for those after it.
pub fn merge_equal_insns(function: &mut Function, mut is_wanted: impl FnMut(&Function, Insn, Insn) -> bool) {
    let dominators = Dominators::of(&cfg::remove_unreachable(function));
    let (mut table, mut has_merged) = (Table::for_blocks(function, &dominators.order), false);
    for &block in &dominators.order {
        for position in 0..function[block].insns.len() - 1 {
            let insn = function[block].insns[position];
            function.resolve_arguments(insn);
            if !is_mergeable(function, insn) {
                continue;
            }
            match table.find(function, &dominators, insn).filter(|&earlier| is_wanted(function, earlier, insn)) {
                Some(earlier) => {
                    function[earlier].no_signed_wrap &= function[insn].no_signed_wrap;
                    for index in 0..function[insn].results().len() {
                        function.replace(function[insn].results()[index], function[earlier].results()[index]);
                    }
                    function.remove(insn);
                    has_merged = true;
                }
                None => table.insert(function, insn),
            }
        }
    }
    if has_merged {
        function.tidy();
    }
}

fn is_mergeable(function: &Function, insn: Insn) -> bool {
    let data = &function[insn];
    // The stack pointer moves, so an insn that reads it may not give the same twice. Zero is always zero.
    let is_changing = |&value: &Value| match function.kind(value) {
        ValueKind::Register(register) => register != rcc_machine::Register::ZERO,
        _ => false,
    };
    matches!(data.op, Op::Pure(_) | Op::Machine(_, Effects::NONE))
        && data.result_count > 0
        && data.results().iter().all(|&result| function.is_variable(result))
        && !data.arguments().iter().any(is_changing)
}
