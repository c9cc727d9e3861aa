//! The section that each function and object goes in.

use rcc_asm::{Contents, Section};
use rcc_base::Name;
use rcc_machine::PositionIndependence;
use rcc_rtl::{Piece, SymbolData, SymbolKind};

use crate::Context;

/// `stem`, or if each symbol is to have a section `stem.name`.
fn section(stem: &str, owner: Option<&SymbolData>, contents: Contents) -> Section {
    let name = owner.map_or_else(|| Name::new(stem), |owner| Name::new(&format!("{stem}.{}", owner.name)));
    Section::new(name, contents)
}

pub fn of_function(symbol: &SymbolData, context: &Context) -> Section {
    let is_apart = context.options.function_sections || symbol.is_retained;
    let section = match symbol.section {
        Some(name) => Section::new(name, Contents::Code),
        None => section(".text", is_apart.then_some(symbol), Contents::Code),
    };
    if symbol.is_retained { section.retained() } else { section }
}

/// A function's jump tables must not keep it from being collected.
pub fn of_tables(symbol: &SymbolData, context: &Context) -> Section {
    // An entry is a distance of 32 bits, and data may be farther from the code than that.
    if context.target.code_model == rcc_machine::CodeModel::Large {
        return of_function(symbol, context);
    }
    section(".rodata", context.options.function_sections.then_some(symbol), Contents::ReadOnly)
}

/// `.init_array` or `.fini_array`, which the linker sorts by the number in the name.
pub fn of_priority(stem: &str, priority: u16) -> Section {
    let name = if priority == u16::MAX { stem.to_owned() } else { format!("{stem}.{priority:05}") };
    Section::named(Name::new(&name))
}

pub fn pieces(symbol: &SymbolData) -> &[Piece] {
    symbol.data.as_ref().map_or(&[], |data| &data.pieces)
}

pub fn is_zero(symbol: &SymbolData) -> bool {
    pieces(symbol).iter().all(|piece| match piece {
        Piece::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        Piece::Zeros(_) => true,
        Piece::Address(..) | Piece::Difference { .. } => false,
    })
}

fn is_position_independent(context: &Context) -> bool {
    context.target.position_independence != PositionIndependence::None
}

/// Whether the program or the dynamic linker may write it.
pub fn is_written(symbol: &SymbolData, context: &Context) -> bool {
    !symbol.read_only
        || is_position_independent(context) && pieces(symbol).iter().any(|piece| matches!(piece, Piece::Address(..)))
}

/// For an object that has no `section` attribute.
pub fn of_object(symbol: &SymbolData, context: &Context) -> Section {
    let is_small = (1..=context.options.small_data_limit).contains(&symbol.size) && !is_position_independent(context);
    if let Some(section) = mergeable(symbol, is_small, context) {
        return section;
    }
    let by_size = |small, large| if is_small { small } else { large };
    let (stem, contents) = match (symbol.tls.is_some(), is_zero(symbol) && !symbol.has_written_zeros) {
        (true, true) => (".tbss", Contents::ThreadLocal),
        (true, false) => (".tdata", Contents::ThreadLocal),
        _ if !is_written(symbol, context) => (by_size(".srodata", ".rodata"), Contents::ReadOnly),
        _ if symbol.read_only => (".data.rel.ro", Contents::Writable),
        (false, true) => (by_size(".sbss", ".bss"), Contents::Writable),
        (false, false) => (by_size(".sdata", ".data"), Contents::Writable),
    };
    section(stem, (context.options.data_sections || symbol.is_retained).then_some(symbol), contents)
}

/// The section in which the linker shares a literal with its equals.
fn mergeable(symbol: &SymbolData, is_small: bool, context: &Context) -> Option<Section> {
    let (SymbolKind::Literal, [Piece::Bytes(bytes)]) = (symbol.kind, pieces(symbol)) else { return None };
    let size = bytes.len() as u64;
    // Its own section lets it be collected with the last function that uses it.
    let owner = context.options.data_sections.then_some(symbol);
    if size != symbol.size || !context.options.is_optimizing() {
        None
    } else if matches!(size, 4 | 8 | 16) && symbol.alignment == size {
        let stem = if is_small { ".srodata" } else { ".rodata" };
        Some(section(&format!("{stem}.cst{size}"), None, Contents::Constants(size as u32)))
    } else {
        let is_string = bytes.iter().position(|&byte| byte == 0).is_some_and(|end| end + 1 == bytes.len());
        is_string.then(|| section(&format!(".rodata.str1.{}", symbol.alignment), owner, Contents::Strings(1)))
    }
}
