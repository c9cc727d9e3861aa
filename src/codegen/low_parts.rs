//! Puts the low part of a pc-relative address in the accesses that use it, where nothing else does.
//!
//! Such an access refers to the instruction that made the high part, so this runs once no pass can separate the two.
//!
//! It assumes that the address's register is one that only the function's own insns read.

use rcc_machine::{ArgumentKind, Register};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Function, Insn, Op, ValueKind};
use smallvec::SmallVec;

use crate::liveness::{self, Liveness};
use crate::riscv::addresses::{Reach, allows_addend, reach};
use crate::{Context, emit};

/// How far on from an address its uses are sought.
const REACH: usize = 24;

pub fn run(function: &mut Function, context: &mut Context) {
    let (whole, high) = (context.hooks().relative_address, context.hooks().relative_high);
    let is_address = |data: &rcc_rtl::InsnData| matches!(data.op, Op::Machine(code, _) if code == whole);
    if !function.insns.values().any(is_address) {
        return;
    }
    let liveness = Liveness::new(function, &ControlFlow::of(function));
    for block in function.layout.clone() {
        for position in 0..function[block].insns.len() {
            let insn = function[block].insns[position];
            if !is_address(&function[insn]) {
                continue;
            }
            let (ValueKind::Register(base), ValueKind::Symbol(symbol, start)) =
                (function.kind(function[insn].result()), function.kind(function[insn].argument(0)))
            else {
                continue;
            };
            let is_live_out = liveness.live_out(function, block).contains(base);
            let Some(slots) =
                displacements(function, context, &function[block].insns[position + 1..], base, is_live_out)
            else {
                continue;
            };
            let mut offsets = slots.iter().map(|&(access, slot)| function.integer(function[access].argument(slot)));
            let Some(offset) = offsets.next().flatten().filter(|&first| offsets.all(|other| other == Some(first)))
            else {
                continue;
            };
            let offset = start.wrapping_add(offset);
            if allows_addend(&context.module[symbol], context.target, offset) && context.spend_fuel() {
                let address = function.symbol_address(symbol, offset);
                function[insn].rewrite(emit::machine_op(context.machine, high), &[address]);
                slots.into_iter().for_each(|(access, slot)| function[access].arguments_mut()[slot] = address);
            }
        }
    }
}

/// The slots of the displacements that are added to `base`, if it has no other use before it dies.
fn displacements(
    function: &Function,
    context: &Context,
    later: &[Insn],
    base: Register,
    is_live_out: bool,
) -> Option<SmallVec<[(Insn, usize); 2]>> {
    let mut found = SmallVec::new();
    for &insn in later.iter().take(REACH) {
        let data = &function[insn];
        for (index, _) in
            data.arguments().iter().enumerate().filter(|(_, it)| liveness::register_of(function, **it) == Some(base))
        {
            let Op::Machine(code, _) = data.op else { return None };
            let slots = context.machine.arguments(code);
            if slots[index].kind != ArgumentKind::Base
                || slots[index + 1].kind != (ArgumentKind::Displacement { is_allowed: true })
            {
                return None;
            }
            found.push((insn, index + 1));
        }
        if liveness::writes(function, insn).contains(base) {
            return Some(found);
        }
    }
    (later.len() <= REACH && !is_live_out).then_some(found)
}

/// Whether an insn is one of such a pair, and so must stay in its function.
pub fn is_paired(function: &Function, insn: Insn, context: &Context) -> bool {
    let Op::Machine(code, _) = function[insn].op else { return false };
    let is_low_part = |(slot, &value): (&rcc_machine::InsnArgument, &rcc_rtl::Value)| {
        matches!((slot.kind, function.kind(value)), (ArgumentKind::Displacement { .. }, ValueKind::Symbol(symbol, _))
            if reach(&context.module[symbol], context.target) == Reach::Relative)
    };
    code == context.hooks().relative_high
        || context.machine.arguments(code).iter().zip(function[insn].arguments()).any(is_low_part)
}
