//! What the inliner keeps about each finished function.

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Function, Op, Symbol};

use crate::analysis::size;
use crate::interprocedural::direct_calls;

/// Each link of a chain of calls copies all those below it, so a chain is cut into lengths of this many.
const MOST_DEPTH: usize = 24;

#[derive(Clone)]
pub struct Summary {
    pub size: u32,
    pub frame_bytes: u64,
    /// Its blocks, in reverse postorder.
    pub order: Vec<Block>,
    /// The calls that were inlined in it lie too deep within one another for it to be inlined in its turn.
    pub is_too_deep: bool,
    pub is_recursive: bool,
    pub calls_indirectly: bool,
    /// It would behave differently in another's frame, or burden it: it is inlined only if it must be.
    pub needs_own_frame: bool,
}

#[derive(Default)]
pub struct Summaries(SecondaryMap<Symbol, Option<Summary>>);

impl Summaries {
    pub fn of(&self, symbol: Symbol) -> Option<&Summary> {
        self.0[symbol].as_ref()
    }

    pub fn record(&mut self, function: &Function, context: &rcc_rtl::Context) {
        let insns = || function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]);
        let uses_frame = insns().any(|data| match data.op {
            Op::StackAllocate | Op::FrameAddress | Op::ReturnAddress => true,
            Op::IndirectJump => function[data.block].edges.is_empty(),
            _ => false,
        });
        self.0[function.symbol] = Some(Summary {
            size: size::of_function(function, context.machine),
            frame_bytes: frame_bytes(function),
            order: ControlFlow::of(function).order.clone(),
            is_too_deep: function.scopes.keys().any(|scope| function.callers(scope).nth(MOST_DEPTH).is_some()),
            is_recursive: direct_calls(function).any(|(_, callee)| callee == function.symbol),
            calls_indirectly: insns()
                .any(|data| matches!(data.op, Op::Call(_)) && function.is_variable(data.argument(0))),
            needs_own_frame: uses_frame,
        });
    }
}

pub fn frame_bytes(function: &Function) -> u64 {
    function.slots.values().fold(0, |total: u64, slot| total.saturating_add(slot.size))
}
