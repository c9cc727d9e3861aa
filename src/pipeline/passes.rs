//! The pipeline. A row's name follows `-fdump-rtl-`, `-fdisable-rtl-` and `-frun-rtl-`; rows may share one.

use rcc_codegen as codegen;
use rcc_meaning::select as meaning;
use rcc_opt::control::{
    chains, common_code, conditions, early_returns, if_conversion, lookup_tables, probability, sink, threading,
};
use rcc_opt::interprocedural::{
    arguments, hidden_uses, identical, likely_calls, specialize, statics, tail_calls, unreferenced,
};
use rcc_opt::loops::{
    count_down, full_unroll, hoist, increments, induction, promote, replace, rotate, short_counters, unroll, unswitch,
    version, widen,
};
use rcc_opt::memory::{
    alignments, comparisons, constant_locals, copy_loops, dead_stores, in_place, merge_loads, merge_stores, pieces,
    regions, short_moves, sroa, straddling,
};
use rcc_opt::{cfg, contract, division, gvn, inline, narrow, queries, scale, soft_float, thread_addresses};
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
    pass("check-asm",       Required,       BackEndModule(codegen::inline_asm::hazards::run)),
    pass("hidden-uses",     Required,       Module(hidden_uses::run)),

    // Each function alone, so that the passes across calls see its real size and its constant arguments.
    pass("vector-types",    From(O1),       Function(rcc_vectorize::run_on_vector_types)),
    pass("sroa",            From(O1),       Function(sroa::run)),
    pass("gvn",             From(O1),       Function(gvn::run)),
    pass("conditions",      From(O1),       Function(conditions::run)),
    pass("constant-locals", From(O1),       Function(constant_locals::run)),
    pass("tail-recursion",  From(O2),       Function(tail_calls::loop_recursion)),
    pass("lookup-tables",   From(O2),       Function(lookup_tables::run)),
    pass("probability",     From(O1),       Function(probability::run)),
    pass("likely-calls",    ForSpeed(O2),   Module(likely_calls::run)),
    pass("statics",         From(O1),       Module(statics::run)),
    pass("specialize",      ForSpeed(O2),   Module(specialize::run)),

    pass("inline",          From(O1),       Inlining(inline::run)),
    pass("always-inline",   Required,       Inlining(inline::run_required)),
    pass("summarize",       From(O1),       Inlining(inline::summarize)),
    pass("unreferenced",    Required,       Module(unreferenced::run_after_inlining)),
    pass("check-asm",       Required,       BackEndModule(codegen::inline_asm::hazards::run)),
    pass("statics",         From(O1),       Module(statics::run_on_referenced)),
    pass("arguments",       From(O2),       Module(arguments::run)),

    // Each function in its final shape. A whole program is divided here.
    pass("file",            Required,       ModuleOutput(codegen::output::start)),
    pass("jumps",           Required,       Function(cfg::run_cheaply)),
    pass("naked",           Required,       Function(sroa::run_if_naked)),
    pass("thread-addresses", From(O1),      Function(thread_addresses::run)),
    pass("queries",         Required,       Function(queries::run)),
    pass("short-moves",     ForSpeed(O2),   Function(short_moves::run)),
    pass("sroa",            From(O1),       Function(sroa::run)),
    pass("short-counters",  From(O1),       Function(short_counters::run)),
    pass("gvn",             From(O1),       Function(gvn::run_before_loops)),
    pass("assumptions",     From(O1),       Function(cfg::drop_assumptions)),
    pass("comparisons",     ForSpeed(O2),   Function(comparisons::run)),

    // Loops and branches.
    pass("conditions",      From(O1),       Function(conditions::run)),
    pass("survey",          From(O1),       BackEnd(rcc_meaning::survey::run)),
    pass("meaning-early",   From(O1),       Meaning(meaning::run_early)),
    pass("common-code",     From(O2),       Function(common_code::run)),
    pass("rotate",          From(O1),       Function(rotate::run)),
    pass("thread",          From(O1),       Function(threading::run)),
    pass("probability",     From(O1),       Function(probability::run)),
    pass("if-convert",      From(O1),       Function(if_conversion::run)),
    pass("hoist",           From(O1),       Function(hoist::run)),
    pass("promote",         From(O1),       Function(promote::run)),
    pass("unswitch",        ForSpeed(O2),   Function(unswitch::run)),
    pass("version",         ForSpeed(O3),   Function(version::run)),
    pass("vectorize",       From(O1),       Function(rcc_vectorize::run)),
    pass("loop-replace",    From(O1),       Function(replace::run)),
    pass("unroll-fully",    From(O1),       Function(full_unroll::run)),
    pass("induction",       From(O1),       Function(induction::run)),
    pass("thread",          ForSpeed(O2),   Function(threading::run_on_state_machines)),
    pass("unroll",          From(O1),       Function(unroll::run)),

    pass("widen",           ForSpeed(O2),   Function(widen::run)),
    pass("division",        From(O1),       Function(division::run)),
    pass("narrow",          From(O1),       Function(narrow::run)),
    pass("pieces",          From(O2),       Function(pieces::run)),
    pass("gvn",             From(O1),       Function(gvn::run_thorough)),
    pass("in-place",        From(O1),       Function(in_place::run)),
    pass("dead-stores",     From(O1),       Function(dead_stores::run)),
    pass("vectorize-blocks", From(O1),      Function(rcc_vectorize::run_on_blocks)),
    pass("alignments",      From(O2),       Function(alignments::run)),
    pass("merge-loads",     From(O2),       Function(merge_loads::run)),
    pass("merge-stores",    From(O2),       Function(merge_stores::run)),
    pass("contract",        From(O2),       Function(contract::run)),
    pass("scale",           ForSpeed(O2),   Function(scale::run)),
    pass("soft-float",      ForSpeed(O2),   Function(soft_float::run)),
    pass("widen-loads",     From(O1),       Function(narrow::widen_loads)),
    pass("identical",       ForSize,        Module(identical::run)),
    pass("unreferenced",    From(O1),       Module(unreferenced::run)),

    // From generic operations to the machine's.
    pass("vector-slots",    Required,       BackEnd(codegen::vector::slots::run)),
    pass("instrument",      Required,       BackEnd(codegen::instrument::run)),
    pass("chains",          ForSpeed(O2),   Function(chains::run)),
    pass("switches",        Required,       BackEnd(codegen::switches::run)),
    pass("select-wide",     From(O1),       BackEnd(codegen::select::wide::run)),
    pass("meaning-wide",    From(O1),       Meaning(meaning::run_wide)),
    pass("held",            Required,       Meaning(meaning::run_held)),
    pass("copy-loops",      ForSpeed(O1),   Function(copy_loops::run)),
    pass("legalize",        Required,       BackEnd(codegen::legalize::run)),
    pass("straddling",      From(O2),       Function(straddling::run)),
    pass("expand",          Required,       BackEnd(codegen::expand::run)),
    pass("count-down",      ForSpeed(O2),   Function(count_down::run)),
    pass("gvn-legal",       From(O1),       Function(gvn::run_legalized)),
    pass("meaning",         From(O1),       Meaning(meaning::run_last)),
    pass("tail-calls",      From(O2),       Function(tail_calls::run)),
    pass("sink",            From(O1),       Function(sink::run)),
    pass("increments",      From(O1),       Function(increments::run)),
    pass("regions",         ForSpeed(O2),   Function(regions::run)),
    pass("anchors",         From(O1),       BackEnd(codegen::anchors::run)),
    pass("debug-calls",     From(O1),       BackEnd(codegen::debug::bind_arguments)),
    pass("vregs",           Required,       BackEnd(codegen::vregs::run)),
    pass("select",          Required,       BackEnd(codegen::select::run)),
    pass("hoist-selected",  From(O1),       Function(hoist::run)),
    pass("gvn-selected",    From(O1),       Function(gvn::run_selected)),
    pass("early-returns",   ForSpeed(O2),   Function(early_returns::run)),
    pass("combine",         From(O1),       BackEnd(codegen::combine::run)),

    // Allocation, and what needs hard registers.
    pass("vectors",         Required,       BackEnd(codegen::vector::run)),
    pass("protect-loops",   Required,       BackEnd(codegen::hardware_loops::protect)),
    pass("schedule-early",  ForSpeed(O2),   BackEnd(codegen::schedule::run)),
    pass("allocate",        Required,       BackEnd(codegen::allocate::run)),
    pass("peephole",        From(O1),       BackEnd(codegen::peephole::run)),
    pass("debug-notes",     Required,       BackEnd(codegen::debug::take_notes)),
    pass("rewrite",         Required,       BackEnd(codegen::rewrite::run)),
    pass("schedule",        ForSpeed(O2),   BackEnd(codegen::schedule::run)),
    pass("zero-registers",  Required,       BackEnd(codegen::zero_registers::run)),
    pass("frame",           Required,       BackEnd(codegen::frame::run)),
    pass("cross-jump",      From(O2),        BackEnd(codegen::layout::cross_jump::run)),
    pass("layout",          From(O1),       BackEnd(codegen::layout::run)),
    pass("low-parts",       From(O1),       BackEnd(codegen::low_parts::run)),
    pass("clobbers",        From(O1),       BackEnd(codegen::output::record_clobbers)),
    pass("outline",         ForSize,        BackEndModule(codegen::outline::run)),
    pass("final",           Required,       Output(codegen::output::function)),
    pass("data",            Required,       ModuleOutput(codegen::output::finish)),
    pass("debug-info",      Required,       ModuleOutput(rcc_debug::describe)),
];

/// The optional rows that `-Og` takes. None of them removes or moves a store or a call, or merges lines.
pub(super) const FOR_DEBUGGING: &[&str] = &[
    "sroa",
    "gvn",
    "probability",
    "inline",
    "summarize",
    "division",
    "unreferenced",
    "gvn-legal",
    "debug-calls",
    "gvn-selected",
    "combine",
    "peephole",
];

/// GCC's options that stand for passes: `-fno-NAME` skips them, and a later `-fNAME` takes that back.
pub const FLAGS: &[(&str, &[&str])] = &[
    ("auto-inc-dec", &["increments"]),
    ("branch-count-reg", &["count-down"]),
    ("code-hoisting", &["common-code"]),
    ("crossjumping", &["cross-jump"]),
    ("if-conversion", &["if-convert"]),
    ("ipa-cp-clone", &["specialize"]),
    ("ipa-reference", &["statics"]),
    ("ipa-sra", &["arguments"]),
    ("ipa-profile", &["likely-calls"]),
    ("ivopts", &["induction"]),
    ("move-loop-invariants", &["hoist-selected"]),
    ("move-loop-stores", &["promote"]),
    ("reorder-blocks", &["layout"]),
    ("schedule-insns", &["schedule-early"]),
    ("schedule-insns2", &["schedule"]),
    ("section-anchors", &["anchors"]),
    ("store-merging", &["merge-stores"]),
    ("thread-jumps", &["thread"]),
    ("tree-ch", &["rotate"]),
    ("tree-dse", &["dead-stores"]),
    ("tree-loop-im", &["hoist", "promote"]),
    ("tree-sink", &["sink"]),
    ("unswitch-loops", &["unswitch"]),
];

/// Every row of the first name must come before every row of the second, for this reason.
#[cfg(test)]
const ORDER: &[(&str, &str, &str)] = &[
    ("hidden-uses", "statics", "what an asm names is not private"),
    ("likely-calls", "statics", "it makes direct calls, which are counted there"),
    ("statics", "file", "a part of a program does not see all the uses of a symbol"),
    ("arguments", "file", "a part of a program does not see all the calls of a function"),
    ("specialize", "inline", "a function that is passed as a constant can then be inlined"),
    ("inline", "summarize", "callers judge a body as it ends up"),
    ("always-inline", "queries", "an inlined argument may be constant"),
    ("always-inline", "instrument", "a guard or a profiler's call belongs to the whole function"),
    ("comparisons", "vectorize", "a few bytes are not worth the vector unit"),
    ("rotate", "hoist", "a load may go only to a preheader that the body is sure to follow"),
    ("hoist", "unswitch", "the condition must be computed outside the loop"),
    ("hoist", "version", "the bound must be computed outside the loop"),
    ("version", "vectorize", "that is what the new version is for"),
    ("promote", "vectorize", "a sum that is kept in memory must have become a value"),
    ("vector-types", "sroa", "the lanes of a GNU vector must still be side by side in memory"),
    ("dead-stores", "vectorize-blocks", "alias analysis cannot see into a vector access"),
    ("count-down", "meaning", "a count cannot be read off an added branch"),
    ("vectorize", "unroll-fully", "a short loop may be one group of lanes"),
    ("vectorize", "induction", "the vectorizer makes its own cursors"),
    ("unroll-fully", "induction", "the estimate of what will fold needs the plain counters"),
    ("induction", "unroll", "induction shows how little a turn does, and turns its addresses into offsets"),
    ("select-wide", "legalize", "splitting double words destroys the shapes of wide patterns"),
    ("meaning-early", "thread", "copying a branch takes a region apart"),
    ("meaning-early", "unroll-fully", "a loop is smaller to read than its copies"),
    ("meaning-wide", "legalize", "an instruction may take a double word whole"),
    ("held", "legalize", "a double word that is held whole must not be split"),
    ("soft-float", "legalize", "a comparison must not yet have become a call"),
    ("legalize", "expand", "every value must fit a register"),
    ("expand", "tail-calls", "a call of the library may be a jump too"),
    ("gvn-legal", "increments", "simplification would undo it"),
    ("dead-stores", "anchors", "alias analysis needs to know which object an address is in"),
    ("regions", "anchors", "alias analysis needs to know which object an address is in"),
    ("gvn-legal", "anchors", "alias analysis needs to know which object an address is in"),
    ("legalize", "vregs", "no temporary slot can be made afterwards"),
    ("vregs", "select", "the selector needs the locals' offsets, and each asm's alternative"),
    (
        "gvn-selected",
        "combine",
        "combine leaves upper bits that no present user reads, so values may not be merged after it",
    ),
    ("gvn-selected", "early-returns", "cleaning up would remove its empty blocks"),
    ("vector-slots", "instrument", "a protector must see that the function takes room from the stack"),
    ("select", "vectors", "selection makes calls, which change the vector registers"),
    ("combine", "vectors", "an insn can no longer move or go once its vector registers are chosen"),
    ("debug-notes", "schedule", "moves must still be where the allocator put them"),
    ("schedule", "frame", "a spill slot can be told from all other memory only until then"),
    ("layout", "low-parts", "a low part must stay in the block of its high part"),
    ("layout", "outline", "the outliner needs the final order of the insns"),
    ("data", "debug-info", "only what is in the output has a location"),
];

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(name: &str) -> Vec<usize> {
        let rows: Vec<_> = (0..PASSES.len()).filter(|&row| PASSES[row].name == name).collect();
        assert!(!rows.is_empty(), "there is no pass '{name}'");
        rows
    }

    #[test]
    fn passes_are_in_order() {
        for (earlier, later, reason) in ORDER {
            assert!(rows(earlier).last() < rows(later).first(), "'{earlier}' must precede '{later}': {reason}");
        }
    }

    #[test]
    fn flags_name_optional_passes() {
        for row in FLAGS.iter().flat_map(|flag| flag.1).flat_map(|name| rows(name)) {
            assert!(!matches!(PASSES[row].when, Required), "'{}' cannot be skipped", PASSES[row].name);
        }
    }

    #[test]
    fn debugging_names_optional_passes() {
        for name in FOR_DEBUGGING {
            assert!(rows(name).iter().any(|&row| !matches!(PASSES[row].when, Required)), "'{name}' always runs");
        }
    }
}
