//! Clean-up after allocation, while moves and spills are still plain `Copy`, `Load` and `Store` insns.
//!
//! It assumes that only the function's own insns change an allocatable register or a spill slot.

mod hoist;
mod propagate;
mod sink;

use std::cell::RefCell;
use std::rc::Rc;

use rcc_machine::{InsnCode, RegisterSet};
use rcc_regalloc::FrameRegisters;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Effects, Function, Insn, Op, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::liveness::{self, Liveness};

/// What the steps share. None of them changes an edge.
struct Cleaner<'a> {
    context: &'a Context<'a>,
    flow: Rc<ControlFlow>,
    /// The other registers may change, or be read, behind the function's back.
    allocatable: RegisterSet,
    /// The serial number of each insn and argument that make a constant, and of zero.
    constants: RefCell<FxHashMap<Option<(InsnCode, Value)>, u32>>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let allocatable = FrameRegisters::of(function, context).allocatable(context);
    let cleaner = Cleaner { context, flow: ControlFlow::of(function), allocatable, constants: RefCell::default() };
    cleaner.propagate(function);
    let mut liveness = Liveness::new(function, &cleaner.flow);
    cleaner.remove_dead(function, &mut liveness);
    if !context.options.for_size {
        cleaner.sink(function, &mut liveness);
    }
    cleaner.hoist(function, &mut liveness);
    // Hoisting puts a constant ahead of each branch that passes it, where it may be already.
    if context.options.for_size {
        cleaner.propagate(function);
    }
}

impl Cleaner<'_> {
    /// Whether the insn only computes one allocatable register from others, and so may run anywhere that they allow.
    fn is_movable(&self, function: &Function, insn: Insn) -> bool {
        let written = liveness::writes(function, insn);
        matches!(function[insn].op, Op::Copy | Op::Machine(..))
            && function.effects(insn) == Effects::NONE
            && function[insn].result_count == 1
            && (written - self.allocatable).is_empty()
            && liveness::clobbers(function, insn, self.context).is_empty()
    }

    /// Also narrows each block's live registers to what is left.
    fn remove_dead(&self, function: &mut Function, liveness: &mut Liveness) {
        for &block in self.flow.order.iter().rev() {
            let mut live = liveness.live_out(function, block);
            let mut insns = std::mem::take(&mut function[block].insns);
            insns.reverse();
            insns.retain(|&insn| {
                let (data, written) = (&function[insn], liveness::writes(function, insn));
                let is_dead = matches!(data.op, Op::Copy | Op::Load | Op::Machine(..))
                    && (written & live).is_empty()
                    && (written - self.allocatable).is_empty()
                    && function.effects(insn).is_removable();
                if !is_dead {
                    live = liveness::live_before(function, insn, live);
                }
                !is_dead
            });
            insns.reverse();
            function[block].insns = insns;
            liveness.live_in[block] = live;
        }
    }
}
