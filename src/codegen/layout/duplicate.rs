//! Replaces a jump that the layout could not avoid with a copy of its target, if that is small enough for how often the
//! jump runs. The dispatcher of computed gotos is always copied, which gives each goto a prediction of its own.

use rcc_base::Arrange;
use rcc_rtl::{Block, Function, Insn, Op};

use super::Frequencies;
use crate::Context;
use crate::notes::{UnwindNotes, is_vast};

const DISPATCHER_LIMIT: usize = 14;
/// The most insns that are copied to end a function, or to go on elsewhere.
const EXIT_LIMIT: usize = 10;
const ONWARD_LIMIT: usize = 6;
/// How often a jump must run, in one call, for each insn that is copied.
const FREQUENCY_PER_INSN: f32 = 0.1;
/// Copies may add this share to the function, and these insns besides.
const GROWTH_SHARE: usize = 8;
const GROWTH: usize = 24;
/// Each copy of the dispatcher has an edge to every label.
const EDGE_BUDGET: usize = 300_000;

pub fn run(function: &mut Function, frequencies: &mut Frequencies, context: &mut Context) -> bool {
    if is_vast(function) {
        return false;
    }
    let is_kept_jump = |&position: &usize| {
        let block = function.layout[position];
        function[function.terminator(block)].op == Op::Jump
            && function.layout.get(position + 1) != Some(&function[block].edges[0].target)
    };
    let mut jumps: Vec<Block> =
        (0..function.layout.len()).filter(is_kept_jump).map(|position| function.layout[position]).collect();
    jumps.arrange_by(|&first, &second| frequencies[second].total_cmp(&frequencies[first]));
    let mut insn_budget =
        GROWTH + function.layout.iter().map(|&block| function[block].insns.len()).sum::<usize>() / GROWTH_SHARE;
    let (mut edge_budget, mut has_changed) = (EDGE_BUDGET, false);
    for block in jumps {
        // A copy may itself end with a jump.
        for _ in 0..3 {
            let Op::Jump = function[function.terminator(block)].op else { break };
            let target = function[block].edges[0].target;
            let (size, edges) = (function[target].insns.len(), function[target].edges.len());
            let is_hot = !context.options.for_size
                && size <= insn_budget
                && frequencies[block] >= FREQUENCY_PER_INSN * size as f32;
            let (pays, is_charged) = match function[function.terminator(target)].op {
                Op::Return | Op::Trap if size == 1 => (true, false),
                Op::IndirectJump => (size <= DISPATCHER_LIMIT && !context.options.for_size, false),
                Op::TableJump(_) => (is_hot && size <= DISPATCHER_LIMIT, true),
                Op::Return | Op::TailCall(_) => (is_hot && size <= EXIT_LIMIT, true),
                Op::Jump | Op::Machine(..) => (is_hot && size <= ONWARD_LIMIT, true),
                _ => (false, false),
            };
            let is_plain = |&insn: &Insn| !matches!(function[insn].op, Op::Asm(_) | Op::Call(_));
            if !pays
                || target == block
                || edges > edge_budget
                || !function[target].insns.iter().all(is_plain)
                || !context.spend_fuel()
            {
                break;
            }
            insn_budget -= if is_charged { size } else { 0 };
            edge_budget -= edges;
            frequencies[target] = (frequencies[target] - frequencies[block]).max(0.0);
            append_copy(function, block, target, &mut context.unit.notes[function.symbol].unwind);
            has_changed = true;
        }
    }
    has_changed
}

fn append_copy(function: &mut Function, block: Block, original: Block, unwind_notes: &mut UnwindNotes) {
    function[block].insns.pop();
    for index in 0..function[original].insns.len() {
        let insn = function[original].insns[index];
        let copy = function.insns.push(rcc_rtl::InsnData { block, ..function[insn].clone() });
        function[block].insns.push(copy);
        if let Some(notes) = unwind_notes.get(&insn).cloned() {
            unwind_notes.insert(copy, notes);
        }
        if let Some(debug) = &mut function.debug {
            let mut note = debug.notes.get(&insn).cloned().unwrap_or_default();
            if index == 0 {
                note.before.extend(debug.arrivals[original].iter().copied());
            }
            debug.notes.insert(copy, note);
        }
    }
    function[block].edges = function[original].edges.clone();
}
