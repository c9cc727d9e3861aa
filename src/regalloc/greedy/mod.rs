//! The greedy allocator.
//!
//! Variables that flow into each other through block parameters and ties are coalesced into *webs*. A web starts as one
//! *piece*, which wants a single register for all its live ranges. Pieces are served largest first: one takes a free
//! register, or evicts pieces that are used less densely, or else is split. Wherever a web is live and no piece of it has
//! a register, it is in its spill slot, or for a constant nowhere at all.
//!
//! Two decisions are minimum cuts over the web's part of the flow graph, weighted by frequency: which part of a piece
//! should take what is free of a register, and where the stores to the slot go. That is what moves spill code out of
//! loops and onto cold paths, with no rule for either.
//!
//! The function is not touched until every decision has been made.

mod assign;
mod cut;
mod landings;
mod occupancy;
mod prefer;
mod program;
mod ranges;
mod region;
mod rewrite;
mod split;
mod stores;
mod webs;

use rcc_rtl::Function;

use crate::ShortForms;
use crate::constraints::Rules;
use landings::Landings;
use program::Program;
use webs::Webs;

/// What things cost, in executed instructions. A load may also stall.
mod cost {
    pub const LOAD: f32 = 1.25;
    pub const STORE: f32 = 1.0;
    pub const MOVE: f32 = 1.0;
    /// For code on a critical edge, which needs a block of its own.
    pub const DETOUR: f32 = 1.5;
}

/// Returns false, having changed nothing, if the function is over budget or some insn needs too many registers.
pub fn allocate(function: &mut Function, rules: &Rules, short_form: ShortForms) -> bool {
    let program = Program::new(function, rules, short_form);
    let landings = Landings::new(function, rules.context, &program);
    let place = |is_cautious: bool| {
        let webs = Webs::new(function, rules, &program, &landings, is_cautious)?;
        Some((assign::run(&program, &webs, rules)?, webs))
    };
    let Some((mut placements, mut webs)) = place(false) else { return false };
    if webs.webs.iter().any(|(id, web)| web.exposure.is_torn() && !placements.always_holds(id, web)) {
        let Some(cautious) = place(true) else { return false };
        (placements, webs) = cautious;
    }
    rewrite::run(function, rules, &program, &webs, &placements);
    true
}
