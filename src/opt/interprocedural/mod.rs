//! The passes that look across calls.

pub mod arguments;
pub mod effects;
pub mod hidden_uses;
pub mod identical;
pub mod likely_calls;
pub mod partition;
pub mod specialize;
pub mod statics;
pub mod tail_calls;
pub mod unreferenced;

use rcc_rtl::{Context, Function, Insn, InsnData, Module, Op, Passed, Signature, Symbol, ValueKind};

/// The function that a call names.
pub(crate) fn direct_callee(function: &Function, data: &InsnData) -> Option<Symbol> {
    if !matches!(data.op, Op::Call(_) | Op::TailCall(_)) {
        return None;
    }
    if let ValueKind::Symbol(callee, 0) = function.kind(function.resolve(data.argument(0))) {
        Some(callee)
    } else {
        None
    }
}

/// Every direct call, and the function that it names.
pub(crate) fn direct_calls(function: &Function) -> impl Iterator<Item = (Insn, Symbol)> + '_ {
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    insns.filter_map(|&insn| Some((insn, direct_callee(function, &function[insn])?)))
}

/// Whether callers may rely on what this unit's body of the function does.
pub(crate) fn is_transparent(context: &Context, symbol: Symbol) -> bool {
    let data = &context.module[symbol];
    data.is_definitive(context.target) && !data.attributes.opaque && data.attributes.interrupt.is_none()
}

/// Whether `values` begins with the values of `start`, in the same places.
pub(crate) fn starts_with(values: &[Passed], start: &[Passed]) -> bool {
    values.len() >= start.len()
        && values.iter().zip(start).all(|(one, other)| (one.mode, one.place) == (other.mode, other.place))
}

/// Whether a call gives the callee every parameter and expects no result that it lacks. C allows calls that do not.
pub(crate) fn agrees(call: &Signature, callee: &Signature) -> bool {
    starts_with(&call.parameters, &callee.parameters) && starts_with(&callee.results, &call.results)
}

/// Whether something that this unit cannot see may use the symbol.
fn is_root(module: &Module, symbol: Symbol) -> bool {
    let data = &module[symbol];
    let is_registered = data.attributes.constructor.or(data.attributes.destructor).is_some();
    data.is_defined && (data.binding != rcc_rtl::Binding::Local || data.used || is_registered)
}

/// The symbols that the initial value of `symbol` holds, or that it is an alias of.
fn referenced_by_data(module: &Module, symbol: Symbol) -> impl Iterator<Item = Symbol> + '_ {
    let pieces = module[symbol].data.iter().flat_map(|data| &data.pieces);
    let held = pieces.flat_map(|piece| match *piece {
        rcc_rtl::Piece::Address(target, _) => [Some(target), None],
        rcc_rtl::Piece::Difference { first, second, .. } => [Some(first), Some(second)],
        _ => [None, None],
    });
    held.flatten().chain(module[symbol].alias_of)
}
