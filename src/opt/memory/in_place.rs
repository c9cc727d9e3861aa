//! Builds an aggregate where it is wanted, and not in a temporary that is then copied there.
//!
//! The writes to the temporary are done at the place of the copy, so they may change what their own values were read from.
//!
//! It assumes that the destination of a plain copy may be written piece by piece, and more than once.

use cranelift_entity::SecondaryMap;
use rcc_rtl::{Access, Builder, Context, Function, Insn, Op, Slot, SlotKind, ValueKind};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
struct Temporary {
    writes: Vec<(Insn, u64)>,
    copy: Option<Insn>,
    has_other_use: bool,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let is_copy_of_local = |data: &rcc_rtl::InsnData| {
        data.op == Op::BlockCopy && matches!(function.kind(data.argument(1)), ValueKind::Frame(_, 0))
    };
    if function.calls_returns_twice || !function.insns.values().any(is_copy_of_local) {
        return;
    }
    let mut added = FxHashMap::default();
    for (slot, temporary) in survey(function).iter() {
        let Some(copy) = temporary.copy else { continue };
        if temporary.has_other_use {
            continue;
        }
        let (destination, size) = (function[copy].argument(0), function[slot].size);
        let is_whole = function.integer(function[copy].argument(2)) == Some(size as i64);
        let is_in_block = temporary.writes.iter().all(|&(write, _)| function[write].block == function[copy].block);
        if function[slot].kind != SlotKind::Local || !is_whole || !is_in_block || !context.spend_fuel() {
            continue;
        }
        let alignment_log2 = function[copy].access.alignment_log2;
        let insns = Builder::aside(function, copy, |builder| {
            for &(write, offset) in &temporary.writes {
                let address = builder.offset(destination, offset as i64);
                let data = &mut builder[write];
                let (op, mode, mut arguments) = (data.op, data.access.mode, data.operands.clone());
                arguments[0] = address;
                let moved = builder.insn(op, &[], &arguments);
                builder[moved].access = Access { alignment_log2, ..Access::default() }.part(mode, offset);
                builder.remove(write);
            }
        });
        function.remove(copy);
        function.distrust_slot(slot);
        added.insert(copy, insns);
    }
    function.insert_before(added);
    function.tidy();
}

fn survey(function: &Function) -> SecondaryMap<Slot, Temporary> {
    let mut temporaries = SecondaryMap::<Slot, Temporary>::new();
    for &block in &function.layout {
        for &insn in &function[block].insns {
            let data = &function[insn];
            for (index, &argument) in data.arguments().iter().enumerate() {
                let ValueKind::Frame(slot, offset) = function.kind(argument) else { continue };
                let temporary = &mut temporaries[slot];
                let size = match (data.op, index) {
                    _ if !data.access.is_plain() || temporary.copy.is_some() => None,
                    (Op::BlockCopy, 1) if offset == 0 => {
                        temporary.copy = Some(insn);
                        continue;
                    }
                    (Op::Store, 0) if !data.access.mode.is_scalable() => Some(data.access.mode.bytes().into()),
                    (Op::BlockSet, 0) => function.integer(data.argument(2)).and_then(|size| u64::try_from(size).ok()),
                    _ => None,
                };
                match u64::try_from(offset).ok().zip(size) {
                    Some((offset, size)) if offset + size <= function[slot].size => {
                        temporary.writes.push((insn, offset))
                    }
                    _ => temporary.has_other_use = true,
                }
            }
        }
        for &argument in function[block].edges.iter().flat_map(|edge| &edge.arguments) {
            if let ValueKind::Frame(slot, _) = function.kind(argument) {
                temporaries[slot].has_other_use = true;
            }
        }
    }
    // In a loop, a byte that is not written in every turn might keep the value of an earlier one.
    for (slot, temporary) in temporaries.iter_mut() {
        let starts_blank = temporary.writes.first().is_some_and(|&(first, _)| {
            function[first].op == Op::BlockSet
                && function.integer(function[first].argument(2)) == Some(function[slot].size as i64)
        });
        temporary.has_other_use |= !starts_blank;
    }
    temporaries
}
