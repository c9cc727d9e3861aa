//! Remembers which values the operands were, so that the debugger can be told the registers of variables.

use rcc_rtl::Function;
use rcc_rtl::debug::Holder;

use crate::constraints::register_of;

pub fn note_definitions(function: &mut Function) {
    let is_bound = function.bound_values();
    let Some(mut debug) = function.debug.take() else { return };
    for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
        let bound = function[insn].results().iter().zip(0..).filter(|(result, _)| is_bound[**result]);
        debug.definitions.extend(bound.map(|(&result, position)| (insn, position, result)));
    }
    let received = function[function.entry()].parameters.iter().zip(&function.signature.parameters);
    debug.arrivals[function.entry()] =
        received.map(|(&parameter, passed)| (Holder::Register(register_of(passed)), parameter)).collect();
    function.debug = Some(debug);
}
