//! The code that options add to a function once inlining has settled its shape: the profiler's call and the stack guard.
//!
//! A guarded function copies a secret word into a slot on entry, and compares the two again on each way out. `vregs`
//! puts that slot above the other locals, with the arrays next to it, so an overflow reaches it before the saved
//! registers. Compiler barriers keep the body's accesses between the copy and the comparison.
//!
//! It assumes that no later pass moves an access across a barrier, or adds a way out of the function.

use rcc_base::Name;
use rcc_machine::Code;
use rcc_rtl::{Builder, Edge, Function, Insn, MemoryOrder, Op, Purity, Risk, StackProtector, SymbolKind, Value};

use crate::Context;
use crate::emit::{self, Operand, standard_pattern};
use crate::{library, vregs};

pub fn run(function: &mut Function, context: &mut Context) {
    if context.module[function.symbol].attributes.naked {
        return;
    }
    if needs_guard(function, context) {
        guard(function, context);
    }
    if context.options.probes_stack {
        probe_allocations(function, context);
    }
    if context.module[function.symbol].attributes.is_profiled {
        at_entry(function, |builder| {
            let caller = builder.value(Op::ReturnAddress, context.target.word_mode(), &[]);
            library::call(builder, context, "_mcount", Purity::Impure, None, &[caller]);
        });
    }
}

/// Touches the stack that each `alloca` is about to take.
fn probe_allocations(function: &mut Function, context: &Context) {
    let (word, entry) = (function.word_mode(), function.entry());
    let mut builder = Builder::new(function, entry);
    for block in builder.layout.clone() {
        for insn in builder.rebuild(block) {
            if builder[insn].op == Op::StackAllocate {
                builder.locate_at(insn);
                let (top, size) = (builder.value(Op::StackSave, word, &[]), builder[insn].argument(0));
                let limit = builder.binary(Code::Minus, top, size);
                protect(&mut builder, context, "probe_stack", &[Operand::Output, Operand::Input(limit)]);
            }
            builder.keep(insn);
        }
    }
}

fn needs_guard(function: &Function, context: &Context) -> bool {
    let least = match context.module[function.symbol].attributes.stack_protector {
        StackProtector::Off | StackProtector::Explicit => return false,
        StackProtector::Buffers => Risk::Buffer,
        StackProtector::Strong => Risk::Addressed,
        StackProtector::All => return true,
    };
    let is_used = vregs::used_slots(function);
    let mut insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    function.slots.iter().any(|(slot, data)| is_used[slot] && data.risk >= least)
        || insns.any(|&insn| function[insn].op == Op::StackAllocate)
}

fn guard(function: &mut Function, context: &mut Context) {
    let word = function.word_mode();

    let slot = function.new_local(word.bytes().into(), word.bytes().into());
    function[slot].risk = Risk::Guard;
    let copy = function.frame_address(slot, 0);
    at_entry(function, |builder| {
        let secret = secret_address(builder, context);
        protect(builder, context, "stack_protect_set", &[Operand::Memory(copy), Operand::Memory(secret)]);
        barrier(builder);
    });

    let is_exit = |&block: &_| matches!(function[function.terminator(block)].op, Op::Return | Op::TailCall(_));
    let exits: Vec<_> = function.layout.iter().copied().filter(is_exit).collect();
    if exits.is_empty() {
        return;
    }
    let failure = function.append_block();
    let mut builder = Builder::new(function, failure);
    let mut followers = Vec::new();
    for &block in &exits {
        let (exit, rest) = (builder.terminator(block), builder.new_block());
        builder.block = block;
        builder.locate_at(exit);
        builder[block].insns.pop();
        barrier(&mut builder);
        let operands = [Operand::Output, Operand::Memory(copy), Operand::Memory(secret_address(&mut builder, context))];
        let test = protect(&mut builder, context, "stack_protect_test", &operands);
        let (difference, zero) = (builder[test].result(), builder.constant(word, 0));
        builder.branch(Code::Ne, difference, zero, Edge::new(failure, &[], 0.001), Edge::new(rest, &[], 0.999));
        builder.block = rest;
        builder.keep(exit);
        followers.push((block, rest));
    }
    builder.block = failure;
    library::call(&mut builder, context, "__stack_chk_fail", Purity::Impure, None, &[]);
    builder.terminate(Op::Unreachable, &[], Vec::new());
    function.place_after(&followers);
}

fn protect(builder: &mut Builder, context: &Context, name: &str, operands: &[Operand]) -> Insn {
    emit::pattern(builder, context.machine, standard_pattern(context.machine, name), operands)
}

fn secret_address(builder: &mut Builder, context: &mut Context) -> Value {
    match context.options.stack_guard {
        Some((register, offset)) => {
            let base = builder.value(Op::ReadRegister(register), context.target.word_mode(), &[]);
            builder.offset(base, offset)
        }
        None => builder.symbol_address(context.module.declare(Name::new("__stack_chk_guard"), SymbolKind::Object), 0),
    }
}

fn barrier(builder: &mut Builder) {
    let fence = builder.insn(Op::Fence, &[], &[]);
    builder[fence].access.order = MemoryOrder::Relaxed;
}

fn at_entry(function: &mut Function, add: impl FnOnce(&mut Builder)) {
    let entry = function.entry();
    let mut builder = Builder::new(function, entry);
    let body = builder.rebuild(entry);
    builder.locate_at(body[0]);
    add(&mut builder);
    builder[entry].insns.extend(body);
}
