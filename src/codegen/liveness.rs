//! Which hard registers an allocated insn touches, and which are live. Callee-saved registers do not count as live at a
//! return, so this serves until the prologue and epilogues are in place.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Function, Insn, Op, Value, ValueKind};

use crate::Context;

#[inline]
pub fn register_of(function: &Function, value: Value) -> Option<Register> {
    if let ValueKind::Register(register) = function.kind(value) { Some(register) } else { None }
}

#[inline]
fn registers_among(function: &Function, values: &[Value]) -> RegisterSet {
    values.iter().filter_map(|&value| register_of(function, value)).collect()
}

#[inline]
pub fn reads(function: &Function, insn: Insn) -> RegisterSet {
    registers_among(function, function[insn].arguments())
}

#[inline]
pub fn writes(function: &Function, insn: Insn) -> RegisterSet {
    registers_among(function, function[insn].results())
}

/// What an insn may change besides its results.
#[inline]
pub fn clobbers(function: &Function, insn: Insn, context: &Context) -> RegisterSet {
    match function[insn].op {
        Op::Machine(code, _) => context.machine.clobbers(code),
        Op::Asm(asm) => function[asm].clobbers,
        Op::Placed(op) => op.written(),
        Op::Call(call) | Op::TailCall(call) => rcc_regalloc::call_clobbers(&function[call], context),
        _ => RegisterSet::EMPTY,
    }
}

#[inline]
pub fn changes(function: &Function, insn: Insn, context: &Context) -> RegisterSet {
    writes(function, insn) | clobbers(function, insn, context)
}

/// What is live before an insn, given what is after it.
#[inline]
pub fn live_before(function: &Function, insn: Insn, after: RegisterSet) -> RegisterSet {
    (after - writes(function, insn)) | reads(function, insn)
}

pub struct Liveness {
    pub live_in: SecondaryMap<Block, RegisterSet>,
}

impl Liveness {
    pub fn new(function: &Function, flow: &ControlFlow) -> Liveness {
        let mut liveness = Liveness { live_in: rcc_rtl::side_table(function.blocks.len()) };
        let mut written = vec![RegisterSet::EMPTY; flow.order.len()];
        for (&block, written) in flow.order.iter().zip(&mut written) {
            let mut live = RegisterSet::EMPTY;
            for &insn in &function[block].insns {
                live |= reads(function, insn) - *written;
                *written |= writes(function, insn);
            }
            liveness.live_in[block] = live;
        }
        let mut is_pending = vec![true; flow.order.len()];
        let mut pending: Vec<usize> = (0..flow.order.len()).collect();
        while let Some(position) = pending.pop() {
            is_pending[position] = false;
            let block = flow.order[position];
            for from in flow.predecessors(block) {
                let source = flow.position(from.block) as usize;
                let live = liveness.live_in[from.block] | (liveness.live_in[block] - written[source]);
                if std::mem::replace(&mut liveness.live_in[from.block], live) != live
                    && !std::mem::replace(&mut is_pending[source], true)
                {
                    pending.push(source);
                }
            }
        }
        liveness
    }

    pub fn live_out(&self, function: &Function, block: Block) -> RegisterSet {
        function.successors(block).fold(RegisterSet::EMPTY, |live, successor| live | self.live_in[successor])
    }
}
