//! Finds the symbols whose every use is in sight, and records it as their [`Usage`]. Such an object is a constant if
//! nothing writes it, and needs no stores if nothing reads it.
//!
//! It assumes that nothing outside the unit can name a local symbol, unless that is marked as used or lies in a named
//! section.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Binding, Context, Function, Insn, Symbol, SymbolKind, Usage};

use super::unreferenced::{self, for_each_symbol};
use super::{direct_calls, is_root, referenced_by_data};
use crate::analysis::{Aliases, Object, Origin, Reference};

/// A larger object that is all zeros stays writable, where it takes no room in the file.
const GREATEST_ZERO_CONSTANT: u64 = 64;

#[derive(Clone, Default)]
struct Uses {
    mentions: u32,
    calls: u32,
    has_escaped: bool,
    is_read: bool,
    is_volatile: bool,
    /// Each insn that writes it, with its function.
    writes: Vec<(Symbol, Insn)>,
}

pub fn run(context: &mut Context) {
    unreferenced::run(context);
    run_on_referenced(context);
}

/// As [`run`], where nothing unreferenced is left.
pub fn run_on_referenced(context: &mut Context) {
    let mut uses = SecondaryMap::<Symbol, Uses>::new();
    for (symbol, data) in context.module.symbols.iter() {
        referenced_by_data(context.module, symbol).for_each(|target| uses[target].has_escaped = true);
        if let Some(function) = &data.function {
            survey(function, context, &mut uses);
        }
    }
    let mut changed = Vec::new();
    for symbol in context.module.symbols.keys() {
        let (uses, data) = (&uses[symbol], &context.module[symbol]);
        let is_only_called = data.kind != SymbolKind::Function || uses.mentions == uses.calls;
        let is_hidden = data.binding == Binding::Local
            && data.alias_of.is_none()
            && !data.is_named_unseen
            && !is_root(context.module, symbol);
        // What the user has placed in a section may be reached through the linker's symbols for it.
        let is_placed = data.kind != SymbolKind::Function && data.section.is_some();
        let is_private = is_hidden && is_only_called && !is_placed && !uses.has_escaped && context.spend_fuel();
        let data = &mut context.module[symbol];
        data.usage = Usage { is_private, calls: uses.calls };
        if !is_private || data.kind != SymbolKind::Object || uses.is_volatile || data.tls.is_some() {
            continue;
        }
        let has_content = data.data.as_ref().is_some_and(|data| !data.pieces.is_empty());
        data.read_only |= uses.writes.is_empty() && (has_content || data.size <= GREATEST_ZERO_CONSTANT);
        if !uses.is_read {
            for &(writer, insn) in uses.writes.iter() {
                context.module[writer].function.iter_mut().for_each(|function| function.remove(insn));
                changed.push(writer);
            }
        }
    }
    changed.arrange();
    changed.dedup();
    for writer in changed {
        context.module[writer].function.iter_mut().for_each(|function| function.tidy());
    }
}

fn survey(function: &Function, context: &Context, uses: &mut SecondaryMap<Symbol, Uses>) {
    let mut names_static = false;
    for_each_symbol(function, |symbol| {
        uses[symbol].mentions += 1;
        let data = &context.module[symbol];
        names_static |= data.binding == Binding::Local && data.kind == SymbolKind::Object;
        uses[symbol].has_escaped |= matches!(data.kind, SymbolKind::Literal | SymbolKind::Label);
    });
    direct_calls(function).for_each(|(_, callee)| uses[callee].calls += 1);
    if !names_static {
        return;
    }
    let flow = ControlFlow::of(function);
    let aliases = Aliases::new(function, context, &flow);
    for object in aliases.escaped() {
        if let Object::Symbol(symbol) = object {
            uses[symbol].has_escaped = true;
        }
    }
    let symbol_of = |reference: Option<Reference>| match reference?.origin {
        Origin::Object(Object::Symbol(symbol)) => Some(symbol),
        _ => None,
    };
    for &insn in flow.order.iter().flat_map(|&block| &function[block].insns) {
        let is_volatile = !function[insn].access.is_plain();
        if let Some(symbol) = symbol_of(aliases.read(function, insn)) {
            uses[symbol].is_read = true;
            uses[symbol].is_volatile |= is_volatile;
        }
        let written = aliases.written(function, insn);
        if let Some(symbol) = symbol_of(written) {
            // A write that may stray must stay, as if something read it.
            uses[symbol].is_read |= written.is_some_and(|written| written.may_stray);
            uses[symbol].writes.push((function.symbol, insn));
            uses[symbol].is_volatile |= is_volatile;
        }
    }
}
