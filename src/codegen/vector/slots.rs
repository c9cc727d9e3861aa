//! Prepares vector code for selection. The vector variables that are still in memory get their room, which is taken from
//! the stack on entry since its size is known only then. Constant scalars become immediates where they can.

use rcc_machine::Code;
use rcc_rtl::{Access, Builder, Function, Op, Slot, Value, ValueKind};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::vregs::used_slots;

pub fn run(function: &mut Function, context: &mut Context) {
    let has_slots = function.slots.values().any(|slot| slot.is_scalable);
    if !has_slots && !function.has_vectors() {
        return;
    }
    for insn in function.layout.iter().flat_map(|&block| function[block].insns.clone()).collect::<Vec<_>>() {
        function.prefer_immediate(insn, context.machine);
    }
    let is_used = used_slots(function);
    let slots: Vec<Slot> = function.slots.keys().filter(|&slot| function[slot].is_scalable && is_used[slot]).collect();
    if slots.is_empty() {
        return;
    } else if context.machine.vector_unit().is_none() {
        let message = "a variable of a vector type needs the 'v' extension, or a 'zve' one";
        return context.diagnostics.error(context.module[function.symbol].location, message);
    }
    let (entry, word) = (function.entry(), function.word_mode());
    let mut builder = Builder::new(function, entry);
    let body = builder.rebuild(entry);
    builder.locate_at(body[0]);
    let counts: Vec<i64> =
        slots.iter().map(|&slot| (builder[slot].size / u64::from(rcc_machine::Mode::VR1.bytes())) as i64).collect();
    let bytes = builder.vector_bytes(context.machine);
    let size = builder.binary_constant(Code::Mult, bytes, counts.iter().sum());
    let mut next = builder.value(Op::StackAllocate, word, &[size]);
    let mut starts = FxHashMap::default();
    for (&slot, &count) in slots.iter().zip(&counts) {
        starts.insert(slot, next);
        let size = builder.binary_constant(Code::Mult, bytes, count);
        next = builder.binary(Code::Plus, next, size);
    }
    let prologue = std::mem::replace(&mut builder[entry].insns, body);
    for block in builder.layout.clone() {
        relocate(&mut builder, block, &starts);
    }
    builder.block = entry;
    let body = std::mem::replace(&mut builder[entry].insns, prologue);
    builder.locate_at(body[0]);
    slots.iter().for_each(|&slot| leave_address(&mut builder, slot, starts[&slot]));
    builder[entry].insns.extend(body);
}

fn relocate(builder: &mut Builder, block: rcc_rtl::Block, starts: &FxHashMap<Slot, Value>) {
    let moved = |builder: &mut Builder, value: Value| match builder.kind(value) {
        ValueKind::Frame(slot, offset) if starts.contains_key(&slot) => builder.offset(starts[&slot], offset),
        _ => value,
    };
    let insns = builder.rebuild(block);
    for &insn in &insns {
        builder.locate_at(insn);
        if matches!(builder[insn].op, Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) if starts.contains_key(&slot)) {
            continue;
        }
        for index in 0..builder[insn].operands.len() {
            let operand = builder[insn].operands[index];
            builder[insn].operands[index] = moved(builder, operand);
        }
        if Some(&insn) == insns.last() {
            let mut edges = std::mem::take(&mut builder[block].edges);
            edges.iter_mut().flat_map(|edge| &mut edge.arguments).for_each(|it| *it = moved(builder, *it));
            builder[block].edges = edges;
        }
        builder.keep(insn);
    }
}

/// The slot shrinks to a word, in which a debugger finds where its variable has gone.
fn leave_address(builder: &mut Builder, slot: Slot, start: Value) {
    let word = builder.word_mode();
    builder[slot] = rcc_rtl::SlotData::new(builder[slot].kind, word.bytes().into(), word.bytes().into());
    let homes = builder.debug.iter_mut().flat_map(|debug| &mut debug.homes).filter(|home| home.slot == slot);
    if homes.map(|home| home.is_address = true).count() > 0 {
        let address = builder.frame_address(slot, 0);
        builder.store(address, start, Access::new(word));
    }
}
