//! Expands the generic operations that stand for a sequence rather than an instruction: block moves, misaligned and
//! atomic accesses, and addresses of thread-local variables. Every value must already fit a register.
//!
//! It assumes that each access has the alignment that it states, and that a block copy's two sides are disjoint or the
//! same.

mod blocks;
mod misaligned;

use rcc_rtl::{Builder, Effects, Function, Insn, MemoryOrder, Op, SlotKind, Value, ValueKind};

use crate::Context;
use crate::riscv::{addresses, atomics};

pub fn run(function: &mut Function, context: &mut Context) {
    let has_thread_locals = context.unit.has_thread_locals;
    let entry = function.entry();
    let mut builder = Builder::new(function, entry);
    let mut has_changed = false;
    for index in 0..builder.layout.len() {
        let block = builder.layout[index];
        if !has_thread_locals && !builder[block].insns.iter().any(|&insn| needs_expansion(&builder, context, insn)) {
            continue;
        }
        has_changed = true;
        for insn in builder.rebuild(block) {
            builder.locate_at(insn);
            builder.resolve_arguments(insn);
            if builder[insn].op == Op::ThreadAddress {
                let (result, symbol) = (builder[insn].result(), builder[insn].argument(0));
                let address = thread_address(&mut builder, context, symbol, Effects::READS);
                builder.replace(result, address);
                continue;
            }
            if has_thread_locals {
                expand_thread_locals(&mut builder, context, insn);
            }
            if needs_expansion(&builder, context, insn) {
                expand(&mut builder, context, insn);
            } else {
                builder.keep(insn);
            }
        }
    }
    if has_changed {
        function.tidy();
    }
}

#[inline]
fn needs_expansion(function: &Function, context: &Context, insn: Insn) -> bool {
    let access = function[insn].access;
    match function[insn].op {
        Op::Load | Op::Store if access.mode.is_scalable() => false,
        Op::Load | Op::Store => {
            access.order != MemoryOrder::NotAtomic
                || access.alignment() < access.mode.bytes().into() && context.target.strict_alignment
        }
        Op::Fence => !matches!(access.order, MemoryOrder::NotAtomic | MemoryOrder::Relaxed),
        Op::BlockCopy | Op::BlockSet | Op::Atomic(_) | Op::CompareAndSwap => true,
        _ => false,
    }
}

fn expand(builder: &mut Builder, context: &mut Context, insn: Insn) {
    let order = builder[insn].access.order;
    match builder[insn].op {
        Op::Load | Op::Store if order != MemoryOrder::NotAtomic => {
            atomics::load_or_store(builder, context.machine, insn)
        }
        Op::Load | Op::Store => misaligned::expand(builder, context, insn),
        Op::Fence => atomics::fence(builder, context.machine, order),
        Op::BlockCopy | Op::BlockSet => blocks::expand(builder, context, insn),
        _ => {
            let result = builder[insn].result();
            let mode = builder.mode(result);
            let old = atomics::read_modify_write(builder, context.machine, insn, mode);
            builder.replace(result, old);
        }
    }
}

/// Computes a value if it is a thread-local address, by insns that have these effects.
fn thread_address(builder: &mut Builder, context: &mut Context, value: Value, effects: Effects) -> Value {
    let ValueKind::Symbol(symbol, offset) = builder.kind(value) else { return value };
    let Some(model) = context.module[symbol].tls else { return value };
    let address = addresses::thread_local(builder, context, symbol, model, effects);
    builder.offset(address, offset)
}

/// Computes each thread-local address that the insn uses, or for a terminator, that its edges pass.
fn expand_thread_locals(builder: &mut Builder, context: &mut Context, insn: Insn) {
    let mut expanded = |builder: &mut Builder, value: Value| thread_address(builder, context, value, Effects::NONE);
    for index in 0..builder[insn].operands.len() {
        let operand = builder[insn].operands[index];
        builder[insn].operands[index] = expanded(builder, operand);
    }
    let is_goto = matches!(builder[insn].op, Op::Asm(asm) if !builder[asm].labels.is_empty());
    if is_goto || builder[insn].op.always_terminates() {
        let block = builder.block;
        let mut edges = std::mem::take(&mut builder[block].edges);
        for argument in edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = expanded(builder, *argument);
        }
        builder[block].edges = edges;
    }
}

/// The alignment that an address is sure to have. A local is given a word's, which costs little.
fn known_alignment(function: &mut Function, context: &Context, address: Value) -> u64 {
    let (alignment, offset) = match function.kind(address) {
        ValueKind::Symbol(symbol, offset) => (context.module[symbol].sure_alignment(context.target), offset),
        ValueKind::Frame(slot, offset) => {
            let slot = &mut function[slot];
            if slot.kind == SlotKind::Local {
                slot.alignment = slot.alignment.max(context.target.word_bytes().into());
            }
            (slot.alignment, offset)
        }
        _ => return 1,
    };
    alignment.min(1 << offset.trailing_zeros().min(32))
}
