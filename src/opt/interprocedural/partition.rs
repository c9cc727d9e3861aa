//! Divides a large module into parts that can be compiled apart, once the passes that look across calls have run.
//!
//! Every part keeps all the symbols, with all that is known of them, but writes out only those that it owns. The division
//! depends on the module alone, so the output is the same however many parts are compiled at once.
//!
//! It assumes that a later pass names no local symbol but those that the part's functions name, and those that the
//! contents of these lead to, and those that are marked as named unseen.

use cranelift_entity::SecondaryMap;
use rcc_base::Name;
use rcc_rtl::{Binding, Context, Module, Piece, Symbol, SymbolKind, Visibility};

use super::referenced_by_data;
use super::unreferenced::for_each_symbol;

/// The least number of insns in a part. One of this size takes about a tenth of a second, beside which it is cheap to
/// start a thread and read its text.
const PART_SIZE: usize = 20_000;
/// Code is folded and outlined only within a part, so they are this much larger where size comes first.
const FACTOR_FOR_SIZE: usize = 8;
/// Each part reads all the declarations.
const MOST_PARTS: usize = 16;

pub struct Partition {
    pub owners: SecondaryMap<Symbol, usize>,
    /// For each part, the symbols whose code or contents it needs.
    pub needs: Vec<SecondaryMap<Symbol, bool>>,
    /// The local symbols that have become global, because another part names them.
    pub shared: Vec<Name>,
}

fn size(module: &Module, symbol: Symbol) -> usize {
    let Some(function) = &module[symbol].function else { return 0 };
    function.layout.iter().map(|&block| function[block].insns.len()).sum()
}

pub fn count_parts(context: &Context) -> usize {
    let total: usize = context.module.symbols.keys().map(|symbol| size(context.module, symbol)).sum();
    let factor = if context.options.for_size { FACTOR_FOR_SIZE } else { 1 };
    (total / context.options.part_size.unwrap_or(PART_SIZE * factor)).clamp(1, MOST_PARTS)
}

fn references(module: &Module, symbol: Symbol) -> Vec<Symbol> {
    let mut targets: Vec<_> = referenced_by_data(module, symbol).collect();
    if let Some(function) = &module[symbol].function {
        for_each_symbol(function, |target| targets.push(target));
    }
    targets
}

/// The symbols that must stay together, and so go to the first part.
fn bound_symbols(module: &Module) -> SecondaryMap<Symbol, bool> {
    let mut is_bound = SecondaryMap::new();
    let mut users = SecondaryMap::<Symbol, Vec<Symbol>>::new();
    for (symbol, data) in module.symbols.iter() {
        references(module, symbol).into_iter().for_each(|target| users[target].push(symbol));
        // An asm may use the labels and macros of another.
        let has_asm_or_labels = data.function.as_ref().is_some_and(|it| !it.asms.is_empty() || !it.labels.is_empty());
        let keeps_order =
            data.section.is_some() || data.attributes.constructor.or(data.attributes.destructor).is_some();
        is_bound[symbol] |= has_asm_or_labels || keeps_order;
        let mut pieces = data.data.iter().flat_map(|data| &data.pieces);
        if data.alias_of.is_some() || pieces.any(|piece| matches!(piece, Piece::Difference { .. })) {
            referenced_by_data(module, symbol).chain([symbol]).for_each(|member| is_bound[member] = true);
        }
    }
    // A label has no name outside its object, and whoever can read its address from a constant may come to name it.
    let mut pending: Vec<_> = module.symbols.keys().filter(|&it| module[it].kind == SymbolKind::Label).collect();
    let mut is_seen = SecondaryMap::new();
    while let Some(symbol) = pending.pop() {
        is_bound[symbol] = true;
        if module[symbol].kind != SymbolKind::Function && !std::mem::replace(&mut is_seen[symbol], true) {
            pending.extend(&users[symbol]);
        }
    }
    is_bound
}

/// The roots, what they name, and what the contents of those lead to.
fn reached(module: &Module, roots: impl Iterator<Item = Symbol>) -> SecondaryMap<Symbol, bool> {
    let mut pending: Vec<_> = roots.flat_map(|root| references(module, root).into_iter().chain([root])).collect();
    let mut is_reached = SecondaryMap::new();
    while let Some(symbol) = pending.pop() {
        if !std::mem::replace(&mut is_reached[symbol], true) {
            pending.extend(referenced_by_data(module, symbol));
        }
    }
    is_reached
}

/// `functions` has callees ahead of their callers. Each part takes a run of them, so that most calls stay within one.
pub fn divide(context: &mut Context, functions: &[Symbol]) -> Partition {
    let (count, module) = (count_parts(context), &mut *context.module);
    let is_bound = bound_symbols(module);
    let share = functions.iter().map(|&symbol| size(module, symbol)).sum::<usize>() / count + 1;
    let (bound, free): (Vec<Symbol>, Vec<Symbol>) = functions.iter().partition(|&&symbol| is_bound[symbol]);
    let mut filled: usize = bound.iter().map(|&symbol| size(module, symbol)).sum();
    let mut owners = SecondaryMap::<Symbol, usize>::new();
    for symbol in free {
        owners[symbol] = (filled / share).min(count - 1);
        filled += size(module, symbol);
    }
    // An object goes to the earliest part that uses it.
    let is_free_object = |symbol: Symbol| module[symbol].kind != SymbolKind::Function && !is_bound[symbol];
    for part in (0..count).rev() {
        let is_used = reached(module, functions.iter().copied().filter(|&symbol| owners[symbol] == part));
        module.symbols.keys().filter(|&it| is_used[it] && is_free_object(it)).for_each(|it| owners[it] = part);
    }
    let of_part = |part| reached(module, module.symbols.keys().filter(|&symbol| owners[symbol] == part));
    let mut needs: Vec<_> = (0..count).map(of_part).collect();

    let mut shared = Vec::new();
    for symbol in module.symbols.keys() {
        let data = &module[symbol];
        let is_named_abroad = (0..count).any(|part| part != owners[symbol] && needs[part][symbol]);
        if data.function.is_some() {
            (0..count).for_each(|part| needs[part][symbol] = part == owners[symbol]);
        }
        if data.is_defined && data.binding == Binding::Local && (is_named_abroad || data.is_named_unseen) {
            // The assembler keeps such a name to itself.
            if data.name.as_bytes().starts_with(b".L") {
                module.rename(symbol, Name::new(&format!("shared{}", data.name)));
            }
            (module[symbol].binding, module[symbol].visibility) = (Binding::Global, Visibility::Hidden);
            shared.push(module[symbol].name);
        }
    }
    Partition { owners, needs, shared }
}
