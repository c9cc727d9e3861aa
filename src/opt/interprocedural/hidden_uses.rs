//! Finds the local symbols that are used by name, where no insn shows it, and marks them as used.
//!
//! An asm may spell out a name, and the back end may call a routine of the library that this unit defines for itself.
//! Either expects the symbol to be there with the interface that the source gave it.

use rcc_base::Name;
use rcc_rtl::{Binding, Context, SymbolKind};
use rustc_hash::FxHashSet;

pub fn run(context: &mut Context) {
    let module = &mut *context.module;
    let functions = module.symbols.values().filter_map(|symbol| symbol.function.as_deref());
    let templates = functions.flat_map(|function| function.asms.values().map(|asm| asm.template));
    let texts: FxHashSet<Name> = templates.chain(module.asms.iter().map(|asm| asm.text)).collect();
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || !byte.is_ascii();
    let words: FxHashSet<&[u8]> =
        texts.iter().flat_map(|text| text.as_bytes().split(|byte| !is_in_name(byte))).collect();
    for symbol in module.symbols.values_mut().filter(|symbol| symbol.binding == Binding::Local) {
        let is_routine = symbol.kind == SymbolKind::Function && rcc_rtl::is_runtime_routine(symbol.name.as_bytes());
        symbol.is_named_unseen = is_routine || words.contains(symbol.name.as_bytes());
    }
}
