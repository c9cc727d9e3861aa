//! The pipeline. A row's name follows `-fdump-rtl-`, `-fdisable-rtl-` and `-frun-rtl-`; rows may share one.

use rcc_codegen as codegen;
use rcc_opt::control::{if_conversion, lookup_tables, probability, sink, threading};
use rcc_opt::interprocedural::{arguments, hidden_uses, identical, statics, tail_calls, unreferenced};
use rcc_opt::loops::{full_unroll, hoist, increments, induction, promote, replace, rotate, unroll, unswitch};
use rcc_opt::memory::{dead_stores, merge_stores, sroa};
use rcc_opt::{cfg, conditions, contract, division, gvn, inline, narrow, queries, thread_addresses};
use rcc_rtl::Level::*;

use super::Action::*;
use super::When::*;
use super::{Action, Pass, When};

const fn pass(name: &'static str, when: When, action: Action) -> Pass {
    Pass { name, when, action }
}

#[rustfmt::skip]
pub(super) const PASSES: &[Pass] = &[
    // Does nothing, so that what lowering made can be dumped and verified.
    pass("lower",           Required,       Module(|_| {})),
    pass("check-asm",       Required,       Module(codegen::inline_asm::hazards::run)),
    pass("hidden-uses",     Required,       Module(hidden_uses::run)),
    pass("file",            Required,       ModuleOutput(codegen::output::start)),

    // Each function alone, so that the passes across calls see its real size and its constant arguments.
    pass("sroa",            From(O1),       Function(sroa::run)),
    pass("gvn",             From(O1),       Function(gvn::run)),
    pass("conditions",      From(O1),       Function(conditions::run)),
    pass("tail-recursion",  From(O2),       Function(tail_calls::loop_recursion)),
    pass("lookup-tables",   From(O2),       Function(lookup_tables::run)),
    pass("probability",     From(O1),       Function(probability::run)),
    pass("statics",         From(O1),       Module(statics::run)),

    pass("inline",          From(O1),       Function(inline::run)),
    pass("always-inline",   Required,       Function(inline::run_required)),
    pass("summarize",       From(O1),       Function(inline::summarize)),
    pass("unreferenced",    Required,       Module(unreferenced::run_after_inlining)),
    pass("check-asm",       Required,       Module(codegen::inline_asm::hazards::run)),
    pass("statics",         From(O1),       Module(statics::run)),
    pass("arguments",       From(O2),       Module(arguments::run)),

    // Each function in its final shape.
    pass("jumps",           Required,       Function(cfg::run_cheaply)),
    pass("naked",           Required,       Function(sroa::run_if_naked)),
    pass("thread-addresses", From(O1),      Function(thread_addresses::run)),
    pass("queries",         Required,       Function(queries::run)),
    pass("sroa",            From(O1),       Function(sroa::run)),
    pass("gvn",             From(O1),       Function(gvn::run_before_loops)),
    pass("assumptions",     From(O1),       Function(cfg::drop_assumptions)),

    // Loops and branches.
    pass("conditions",      From(O1),       Function(conditions::run)),
    pass("rotate",          From(O1),       Function(rotate::run)),
    pass("thread",          From(O1),       Function(threading::run)),
    pass("probability",     From(O1),       Function(probability::run)),
    pass("if-convert",      From(O1),       Function(if_conversion::run)),
    pass("hoist",           From(O1),       Function(hoist::run)),
    pass("promote",         From(O1),       Function(promote::run)),
    pass("unswitch",        ForSpeed(O2),   Function(unswitch::run)),
    pass("loop-replace",    From(O1),       Function(replace::run)),
    pass("unroll-fully",    From(O1),       Function(full_unroll::run)),
    pass("induction",       From(O1),       Function(induction::run)),
    pass("thread",          ForSpeed(O2),   Function(threading::run_on_state_machines)),
    // After induction, which shows how little a turn does and turns its addresses into offsets.
    pass("unroll",          ForSpeed(O2),   Function(unroll::run)),

    pass("division",        From(O1),       Function(division::run)),
    pass("narrow",          From(O1),       Function(narrow::run)),
    pass("gvn",             From(O1),       Function(gvn::run_thorough)),
    pass("dead-stores",     From(O1),       Function(dead_stores::run)),
    pass("merge-stores",    From(O2),       Function(merge_stores::run)),
    pass("contract",        From(O2),       Function(contract::run)),
    pass("widen-loads",     From(O1),       Function(narrow::widen_loads)),
    pass("tail-calls",      From(O2),       Function(tail_calls::run)),
    pass("identical",       ForSize,        Module(identical::run)),
    pass("unreferenced",    From(O1),       Module(unreferenced::run)),

    // From generic operations to the machine's.
    pass("instrument",      Required,       Function(codegen::instrument::run)),
    pass("switches",        Required,       Function(codegen::switches::run)),
    pass("select-early",    From(O1),       Function(codegen::select::early::run)),
    pass("legalize",        Required,       Function(codegen::legalize::run)),
    pass("expand",          Required,       Function(codegen::expand::run)),
    pass("gvn-legal",       From(O1),       Function(gvn::run_legalized)),
    pass("sink",            From(O1),       Function(sink::run)),
    // After the last simplification, which would undo it.
    pass("increments",      From(O1),       Function(increments::run)),
    // After the last pass that needs to know which object an address is in.
    pass("anchors",         From(O1),       Function(codegen::anchors::run)),
    pass("vregs",           Required,       Function(codegen::vregs::run)),
    pass("select",          Required,       Function(codegen::select::run)),
    pass("hoist-selected",  From(O1),       Function(hoist::run)),
    pass("gvn-selected",    From(O1),       Function(gvn::run_selected)),
    // After the last pass that merges values, since it leaves upper bits that no present user reads.
    pass("combine",         From(O1),       Function(codegen::combine::run)),

    // Allocation, and what needs hard registers.
    pass("schedule-early",  ForSpeed(O2),   Function(codegen::schedule::run)),
    pass("allocate",        Required,       Function(codegen::allocate::run)),
    pass("peephole",        From(O1),       Function(codegen::peephole::run)),
    pass("debug-notes",     Required,       Function(codegen::debug::take_notes)),
    pass("rewrite",         Required,       Function(codegen::rewrite::run)),
    // Before the frame, while a spill slot can still be told from all other memory.
    pass("schedule",        ForSpeed(O2),   Function(codegen::schedule::run)),
    pass("frame",           Required,       Function(codegen::frame::run)),
    pass("cross-jump",      ForSize,        Function(codegen::layout::cross_jump::run)),
    pass("layout",          From(O1),       Function(codegen::layout::run)),
    pass("clobbers",        From(O1),       Function(codegen::output::record_clobbers)),
    pass("outline",         ForLeastSize,   Module(codegen::outline::run)),
    pass("final",           Required,       Output(codegen::output::function)),
    pass("data",            Required,       ModuleOutput(codegen::output::finish)),
];
