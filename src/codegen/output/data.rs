//! The end of the file: objects, aliases, constructors, and what must be said of the symbols that are only used.

use cranelift_entity::SecondaryMap;
use rcc_asm::{Address, Contents, Directive, Section, Stream, SymbolType};
use rcc_base::{Arrange, Name};
use rcc_machine::System;
use rcc_rtl::{Binding, FunctionAttributes, Module, Piece, Symbol, SymbolData, SymbolKind};
use rustc_hash::FxHashSet;

use super::{declare, sections};
use crate::Context;
use crate::anchors::Anchor;

/// Where the source's order is kept, writes the file-scope asms that come before a position, each after the objects that
/// precede it.
pub(super) fn catch_up(position: u32, context: &mut Context, stream: &mut dyn Stream) {
    let (module, start) = (&*context.module, context.unit.written_up_to);
    let [first, end] = [start, position].map(|limit| module.asms.partition_point(|asm| asm.position < limit));
    if !context.keeps_order() || first >= end {
        return;
    }
    let asms = &module.asms[first..end];
    let end = asms[asms.len() - 1].position + 1;
    let is_due = |symbol: &&SymbolData| is_ordered(symbol) && (start..end).contains(&symbol.position);
    let mut objects: Vec<&SymbolData> = module.symbols.values().filter(is_due).collect();
    objects.arrange_by_key(|symbol| std::cmp::Reverse(symbol.position));
    let mut writer = Writer::new(context, stream);
    for (index, asm) in asms.iter().enumerate() {
        while let Some(object) = objects.pop_if(|object| object.position < asm.position) {
            writer.object(object);
        }
        // An asm that follows another goes on in the section that the other chose.
        if index == 0 || writer.section.is_some() {
            writer.enter(Section::new(Name::new(".text"), Contents::Code));
        }
        super::file_scope_asm(asm, writer.stream);
        writer.section = None;
    }
    context.unit.written_up_to = end;
}

/// Whether it is an object that has a place among the file's definitions.
fn is_ordered(symbol: &SymbolData) -> bool {
    is_object(symbol) && symbol.kind == SymbolKind::Object
}

pub fn finish(context: &mut Context, stream: &mut dyn Stream) {
    catch_up(u32::MAX, context, stream);
    let mut is_referenced = std::mem::take(&mut context.unit.is_in_output);
    let mut functions = context.unit.written_functions.clone();
    let module = &*context.module;
    let anchors: Vec<&Anchor> =
        context.unit.anchors.blocks.iter().filter(|block| is_referenced[block.symbol]).collect();
    anchors.iter().flat_map(|block| &block.members).for_each(|&member| is_referenced[member] = true);
    mark_wanted(context, &mut is_referenced);
    let is_anchored = |symbol| context.unit.anchors.places[symbol].is_some_and(|(anchor, _)| is_referenced[anchor]);
    let alone = module.symbols.iter().filter(|&(symbol, _)| is_referenced[symbol] && !is_anchored(symbol));
    let mut symbols: Vec<&SymbolData> = alone.map(|(_, data)| data).filter(|data| !data.is_elsewhere).collect();
    symbols.arrange_by_key(|symbol| symbol.location);
    symbols.retain(|symbol| !is_ordered(symbol) || symbol.position >= context.unit.written_up_to);
    if context.keeps_order() {
        symbols.arrange_by_key(|symbol| symbol.position);
    }
    let mut writer = Writer::new(context, stream);
    anchors.iter().for_each(|block| writer.block(block));
    for symbol in symbols {
        match symbol.alias_of {
            Some(target) => writer.alias(symbol, &module[target]),
            None if is_object(symbol) => writer.object(symbol),
            None if !symbol.is_defined => declare(symbol, writer.stream),
            None => {}
        }
    }
    functions.arrange_by_key(|&symbol| module[symbol].location);
    writer.function_list(&functions, ".init_array", |attributes| attributes.constructor);
    writer.function_list(&functions, ".fini_array", |attributes| attributes.destructor);
    writer.stream.directive(Directive::Ident(concat!("rcc ", env!("CARGO_PKG_VERSION"))));
    if context.target.system == System::Linux {
        let mut note = Section::named(Name::new(".note.GNU-stack"));
        if module.lookup(Name::new(rcc_rtl::TRAMPOLINE)).is_some() {
            note.flags = EXECUTABLE;
        }
        writer.enter(note);
    }
    context.unit.is_in_output = is_referenced;
}

/// ELF's `SHF_EXECINSTR`, by which the note asks for an executable stack.
const EXECUTABLE: u32 = 4;

/// Whether this unit gives the symbol storage.
fn is_object(symbol: &SymbolData) -> bool {
    symbol.is_defined && symbol.alias_of.is_none() && matches!(symbol.kind, SymbolKind::Object | SymbolKind::Literal)
}

/// Adds to the symbols that the code refers to those that are wanted anyway, and all that these refer to.
fn mark_wanted(context: &Context, is_wanted: &mut SecondaryMap<Symbol, bool>) {
    let module: &Module = context.module;
    let is_root = |symbol: &SymbolData| {
        let is_kept_local =
            symbol.kind != SymbolKind::Literal && (context.keeps_order() || !context.options.is_optimizing());
        symbol.is_defined
            && !symbol.is_elsewhere
            && (symbol.binding != Binding::Local || symbol.used || symbol.is_named_unseen || is_kept_local)
    };
    let mut pending: Vec<Symbol> =
        module.symbols.keys().filter(|&symbol| is_wanted[symbol] || is_root(&module[symbol])).collect();
    pending.iter().for_each(|&symbol| is_wanted[symbol] = true);
    while let Some(symbol) = pending.pop() {
        if module[symbol].is_elsewhere {
            continue;
        }
        let mentioned = sections::pieces(&module[symbol]).iter().flat_map(|piece| match *piece {
            Piece::Address(symbol, _) => [Some(symbol), None],
            Piece::Difference { first, second, .. } => [Some(first), Some(second)],
            Piece::Bytes(_) | Piece::Zeros(_) => [None, None],
        });
        let mentioned = mentioned.flatten().chain(module[symbol].alias_of);
        pending.extend(mentioned.filter(|&symbol| !std::mem::replace(&mut is_wanted[symbol], true)));
    }
}

struct Writer<'a> {
    context: &'a Context<'a>,
    stream: &'a mut dyn Stream,
    section: Option<Section>,
    /// The sections named by attributes that hold something writable. A section has one set of flags.
    written_sections: FxHashSet<Name>,
}

impl<'a> Writer<'a> {
    fn new(context: &'a Context<'a>, stream: &'a mut dyn Stream) -> Writer<'a> {
        let placed = context.module.symbols.values().filter(|symbol| symbol.section.is_some() && is_object(symbol));
        let written = placed.filter(|symbol| sections::is_written(symbol, context));
        Writer {
            context,
            stream,
            section: None,
            written_sections: written.filter_map(|symbol| symbol.section).collect(),
        }
    }

    fn enter(&mut self, section: Section) {
        if self.section.replace(section) != Some(section) {
            self.stream.directive(Directive::Section(section));
        }
    }

    /// Each member's alignment puts it at the offset that it was promised.
    fn block(&mut self, block: &Anchor) {
        let module = &*self.context.module;
        let members = || block.members.iter().map(|&member| &module[member]);
        self.enter(sections::of_object(&module[block.members[0]], self.context));
        self.stream.directive(Directive::Align(members().map(|member| member.alignment).max().unwrap_or(1)));
        self.stream.label(module[block.symbol].name.into());
        members().for_each(|member| self.object(member));
    }

    fn alias(&mut self, symbol: &SymbolData, target: &SymbolData) {
        if symbol.is_defined {
            declare(symbol, self.stream);
            if symbol.is_indirect {
                self.stream.directive(Directive::Type(symbol.name, SymbolType::IndirectFunction));
            }
            self.stream.directive(Directive::Set(symbol.name.into(), Address::new(target.name, 0)));
        } else {
            self.stream.directive(Directive::Weakref { alias: symbol.name, target: target.name });
        }
    }

    fn object(&mut self, symbol: &SymbolData) {
        let SymbolData { name, size, alignment, .. } = *symbol;
        self.stream.locate(symbol.location);
        declare(symbol, self.stream);
        if symbol.common {
            return self.stream.directive(Directive::Common { name, size, alignment });
        }
        let section = match symbol.section {
            Some(name) if symbol.tls.is_some() => Section::new(name, Contents::ThreadLocal),
            Some(name) if self.written_sections.contains(&name) => Section::new(name, Contents::Writable),
            Some(name) => Section::new(name, Contents::ReadOnly),
            None => sections::of_object(symbol, self.context),
        };
        if section.is_zeroed() && !sections::is_zero(symbol) {
            let message = format!("only zero initializers are allowed in section '{}'", section.name);
            return self.context.diagnostics.error(symbol.location, message);
        }
        self.enter(if symbol.is_retained { section.retained() } else { section });
        if alignment > 1 {
            self.stream.directive(Directive::Align(alignment));
        }
        if symbol.kind == SymbolKind::Object {
            self.stream.directive(Directive::Type(name, SymbolType::Object));
            self.stream.directive(Directive::Size(name, size));
        }
        self.stream.label(name.into());
        let pieces = if section.is_zeroed() { &[] } else { sections::pieces(symbol) };
        let filled: u64 = pieces.iter().map(|piece| self.piece(piece)).sum();
        self.stream.directive(Directive::Zeros(size.saturating_sub(filled)));
    }

    /// Returns its size.
    fn piece(&mut self, piece: &Piece) -> u64 {
        let address = |symbol: Symbol, addend| Address::new(self.context.module[symbol].name, addend);
        let word = self.context.target.word_bytes() as u8;
        let (directive, size) = match *piece {
            Piece::Bytes(ref bytes) => (Directive::Bytes(bytes), bytes.len() as u64),
            Piece::Zeros(count) => (Directive::Zeros(count), count),
            Piece::Address(symbol, addend) => {
                (Directive::Address { size: word, address: address(symbol, addend) }, word.into())
            }
            Piece::Difference { first, second, addend, size } => (
                Directive::Difference { size, address: address(first, addend), base: address(second, 0).symbol },
                size.into(),
            ),
        };
        self.stream.directive(directive);
        size
    }

    fn function_list(&mut self, functions: &[Symbol], stem: &str, priority: fn(&FunctionAttributes) -> Option<u16>) {
        for &function in functions {
            let Some(priority) = priority(&self.context.module[function].attributes) else { continue };
            self.enter(sections::of_priority(stem, priority));
            self.stream.directive(Directive::Align(self.context.target.word_bytes().into()));
            self.piece(&Piece::Address(function, 0));
        }
    }
}
