//! The order in which functions go through the passes.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_rtl::{Function, Module, Op, Symbol, ValueKind};

/// The functions that have a body, as they stand in the source.
pub fn source_order(module: &Module) -> Vec<Symbol> {
    let mut symbols: Vec<Symbol> = module.symbols.keys().filter(|&symbol| module[symbol].function.is_some()).collect();
    symbols.arrange_by_key(|&symbol| module[symbol].position);
    symbols
}

/// A postorder of the call graph: each function follows those that it calls, unless they call it too.
pub fn callees_first(module: &Module) -> Vec<Symbol> {
    callees_first_where(module, &|_| true)
}

/// The same, but only the calls of the functions that `waits` picks count.
pub fn callees_first_where(module: &Module, waits: &dyn Fn(&Function) -> bool) -> Vec<Symbol> {
    let mut order = Vec::new();
    let mut is_seen = SecondaryMap::new();
    let mut stack = vec![(None, source_order(module).into_iter())];
    while let Some((caller, callees)) = stack.last_mut() {
        match callees.next() {
            Some(callee) if std::mem::replace(&mut is_seen[callee], true) => {}
            Some(callee) => stack.push((Some(callee), direct_callees(module, callee, waits).into_iter())),
            None => {
                order.extend(*caller);
                stack.pop();
            }
        }
    }
    order
}

fn direct_callees(module: &Module, caller: Symbol, waits: &dyn Fn(&Function) -> bool) -> Vec<Symbol> {
    let Some(function) = &module[caller].function else { return Vec::new() };
    if function.calls.is_empty() || !waits(function) {
        return Vec::new();
    }
    let mut callees = Vec::new();
    for &block in &function.layout {
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            if matches!(data.op, Op::Call(_) | Op::TailCall(_))
                && let ValueKind::Symbol(callee, _) = function.kind(data.argument(0))
                && module[callee].function.is_some()
            {
                callees.push(callee);
            }
        }
    }
    callees
}
