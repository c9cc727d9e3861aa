//! Finds the local symbols that are used by name, where no insn shows it, and marks them as used.
//!
//! An asm may spell out a name, and the back end may call a routine of the library that this unit defines for itself.
//! Either expects the symbol to be there with the interface that the source gave it.

use rcc_rtl::{Binding, Context, SymbolKind};

pub fn run(context: &mut Context) {
    let module = &mut *context.module;
    let words = module.asm_words();
    for symbol in module.symbols.values_mut().filter(|symbol| symbol.binding == Binding::Local) {
        let is_routine = symbol.kind == SymbolKind::Function && rcc_rtl::is_runtime_routine(symbol.name.as_bytes());
        symbol.is_named_unseen = is_routine || words.contains(symbol.name.as_bytes());
    }
}
