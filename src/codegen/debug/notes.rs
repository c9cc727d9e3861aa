//! Notes what each insn does to the values of variables, while moves are still plain to see and before they are shuffled.

use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::debug::Holder;
use rcc_rtl::{Function, Op, Value, ValueKind};

use crate::Context;
use crate::liveness::{Liveness, register_of};

pub fn run(function: &mut Function, _context: &mut Context) {
    if !function.has_bindings() {
        return;
    }
    let liveness = Liveness::new(function, &ControlFlow::of(function));
    let Some(mut debug) = function.debug.take() else { return };
    for (insn, position, value) in std::mem::take(&mut debug.definitions) {
        if let Some(register) =
            function[insn].results().get(usize::from(position)).and_then(|&it| register_of(function, it))
        {
            debug.notes.entry(insn).or_default().after.push((Holder::Register(register), value));
        }
    }
    let holder = |value: Value| match function.kind(value) {
        ValueKind::Register(register) => Some(Holder::Register(register)),
        ValueKind::Frame(slot, _) => Some(Holder::Slot(slot)),
        _ => None,
    };
    for &block in &function.layout {
        // The moves into a parameter that nothing reads have been removed.
        let is_set =
            |holder| !matches!(holder, Holder::Register(register) if !liveness.live_in[block].contains(register));
        debug.arrivals[block].retain(|arrival| block == function.entry() || is_set(arrival.0));
        for &insn in &function[block].insns {
            if let (Op::Copy | Op::Load | Op::Store, &[to, from]) = (function[insn].op, &function[insn].operands[..]) {
                debug.notes.entry(insn).or_default().moves = holder(to).map(|to| (to, holder(from)));
            }
        }
    }
    function.debug = Some(debug);
}
