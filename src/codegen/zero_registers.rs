//! `-fzero-call-used-regs`: a function clears scratch registers as it returns, so that they tell nothing of its work.
//!
//! It runs after allocation, and assumes that no later pass removes an insn whose result is unused. A tail call clears
//! nothing, as in GCC.

use rcc_machine::{Mode, Register, RegisterSet};
use rcc_rtl::{ArgumentAssigner, Builder, Function, Op, Zeroing};

use crate::{Context, liveness};

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(zeroing) = context.options.zeroing else { return };
    let attributes = &context.module[function.symbol].attributes;
    if attributes.naked || attributes.interrupt.is_some() {
        return;
    }
    let cleared = chosen_registers(function, zeroing, context);
    for block in function.layout.clone() {
        let exit = function.terminator(block);
        if function[exit].op != Op::Return {
            continue;
        }
        let mut builder = Builder::new(function, block);
        builder.locate_at(exit);
        builder[block].insns.pop();
        for register in (cleared - liveness::reads(&builder, exit)).iter() {
            let word = builder.word_mode();
            let mode = match context.machine.register_mode(register) {
                Mode::DF if word == Mode::SI => Mode::SF,
                mode => mode,
            };
            let (target, zero) = (builder.register(register), builder.constant(mode, 0));
            let copy = builder.insn_defining(Op::Copy, &[target], &[zero]);
            builder[copy].access.mode = mode;
        }
        builder.keep(exit);
    }
}

fn chosen_registers(function: &Function, zeroing: Zeroing, context: &Context) -> RegisterSet {
    let (machine, abi) = (context.machine, context.target.abi);
    let files = if zeroing.only_integers { RegisterSet::INTEGER } else { RegisterSet::INTEGER | RegisterSet::FLOAT };
    let mut chosen = (machine.allocatable_registers() & files) - machine.callee_saved_registers() - context.set_aside();
    chosen.remove(Register::RETURN_ADDRESS);
    if zeroing.only_arguments {
        chosen &= ArgumentAssigner::new(abi).remaining_registers().collect();
    }
    let insns = || function.layout.iter().flat_map(|&block| &function[block].insns).copied();
    let is_leaf = !insns().any(|insn| matches!(function[insn].op, Op::Call(_)));
    if if is_leaf { zeroing.is_limited_in_leaf } else { zeroing.is_limited_in_caller } {
        chosen &= insns().fold(RegisterSet::EMPTY, |used, insn| {
            let own = match function[insn].op {
                Op::Call(_) | Op::TailCall(_) => liveness::writes(function, insn),
                _ => liveness::changes(function, insn, context),
            };
            used | own | liveness::reads(function, insn)
        });
    }
    chosen
}
