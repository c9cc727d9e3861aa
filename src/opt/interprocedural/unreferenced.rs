//! Removes the local functions and objects that nothing refers to any more.
//!
//! It assumes that `hidden-uses` has marked what is used by name alone.

use rcc_rtl::{Binding, Context, Function, Inlining, Symbol, SymbolData, SymbolKind, Value, ValueKind};

use super::{is_root, referenced_by_data};
use crate::inline::{is_any_required, names_required};

/// Keeps the bodies that are only for inlining, while they are called.
pub fn run(context: &mut Context) {
    let keeps_order = context.keeps_order();
    let module = &mut *context.module;
    // Without optimization, GCC keeps all that the source defines, but for inline functions.
    let keeps_all = !context.options.is_optimizing();
    let is_spelled_out = |data: &SymbolData| {
        data.is_named_unseen && data.is_defined && !rcc_rtl::is_runtime_routine(data.name.as_bytes())
    };
    let is_kept = |&symbol: &Symbol| {
        let data = &module[symbol];
        let is_written = data.kind != SymbolKind::Literal && data.attributes.inlining != Inlining::Always;
        let is_ordered = keeps_order && data.kind == SymbolKind::Object;
        is_root(module, symbol) || is_spelled_out(data) || (keeps_all || is_ordered) && data.is_defined && is_written
    };
    let mut pending: Vec<Symbol> = module.symbols.keys().filter(is_kept).collect();
    let mut is_live = rcc_rtl::side_table(module.symbols.len());
    while let Some(symbol) = pending.pop() {
        if !std::mem::replace(&mut is_live[symbol], true) {
            pending.extend(referenced_by_data(module, symbol));
            match &module[symbol].function {
                // Nothing was inlined here, so what it once named is hardly more than what it names now.
                Some(function) if keeps_all && !names_required(function, module) => pending.extend(function.symbols()),
                Some(function) => for_each_symbol(function, |target| pending.push(target)),
                None => {}
            }
        }
    }
    for (_, data) in module
        .symbols
        .iter_mut()
        .filter(|&(symbol, ref data)| !is_live[symbol] && data.kind != SymbolKind::Label && !data.is_elsewhere)
    {
        (data.function, data.data) = (None, None);
        // A later call of the runtime library may have the same name.
        if std::mem::take(&mut data.is_defined) {
            (data.binding, data.alias_of, data.usage) = (Binding::Global, None, Default::default());
        }
    }
}

/// As [`run`], once inlining is over: what is left of the calls of a body for inlining goes to the real function.
pub fn run_after_inlining(context: &mut Context) {
    if !context.options.is_optimizing() && !is_any_required(context.module) {
        return;
    }
    for data in context.module.symbols.values_mut().filter(|data| data.attributes.inline_only) {
        data.function = None;
    }
    run(context);
}

pub(super) fn for_each_symbol(function: &Function, mut action: impl FnMut(Symbol)) {
    let mut visit = |&value: &Value| {
        if let ValueKind::Symbol(symbol, _) = function.kind(value) {
            action(symbol);
        }
    };
    for &block in &function.layout {
        function[block].insns.iter().flat_map(|&insn| function[insn].arguments()).for_each(&mut visit);
        function[block].edges.iter().flat_map(|edge| &edge.arguments).for_each(&mut visit);
    }
}
