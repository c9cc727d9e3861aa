//! Section anchors. Objects that a function uses together are laid out side by side, so that one base reaches them all.
//!
//! An object gets its place the first time that a function wants it. A function then names either every member of a
//! block by the anchor, or none: alias analysis takes different symbols for different memory.
//!
//! It assumes that the linker keeps a block whole, so it takes only objects that this unit defines for good and has not
//! placed.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rcc_base::Name;
use rcc_rtl::{Binding, Function, Op, Symbol, SymbolKind, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Context;
use crate::riscv::addresses::{Reach, reach};
use crate::sections;

/// How far a load's displacement reaches from the anchor.
const BLOCK_SIZE: u64 = rcc_machine::immediate::LIMIT as u64;
/// A larger object would leave little room for others, and is mostly indexed.
const LARGEST_MEMBER: u64 = 256;

#[derive(Default)]
pub(crate) struct Anchors {
    pub blocks: Vec<Anchor>,
    /// The anchor that each object has been placed after, and how far.
    pub places: SecondaryMap<Symbol, Option<(Symbol, u64)>>,
    /// The symbols that have a second name, which would not be seen to overlap the anchor.
    aliased: OnceCell<FxHashSet<Symbol>>,
}

/// Objects of one section that follow a label, in this order.
pub(crate) struct Anchor {
    pub symbol: Symbol,
    section: Name,
    size: u64,
    pub members: Vec<Symbol>,
}

impl Anchors {
    /// Whether the addresses of a symbol's members are better had from its own than made afresh.
    pub fn serves_addresses(&self, symbol: Symbol, context: &Context) -> bool {
        reach(&context.module[symbol], context.target) == Reach::Relative
            && self.blocks.binary_search_by_key(&symbol, |block| block.symbol).is_ok()
    }
}

pub fn run(function: &mut Function, context: &mut Context) {
    // An asm may spell out the name of its operand.
    if context.options.data_sections || context.keeps_order() || !function.asms.is_empty() {
        return;
    }
    let accessed = accessed_objects(function, context);
    if accessed.len() < 2 || !context.spend_fuel() {
        return;
    }
    let mut counts: FxHashMap<Symbol, u32> = FxHashMap::default();
    for &object in &accessed {
        let (anchor, _) = context.unit.anchors.places[object].unwrap_or_else(|| place(object, context));
        *counts.entry(anchor).or_default() += 1;
    }
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let anchored = |function: &mut Function, value| {
            let ValueKind::Symbol(symbol, offset) = function.kind(value) else { return value };
            match context.unit.anchors.places[symbol].filter(|(anchor, _)| counts.get(anchor) > Some(&1)) {
                Some((anchor, start)) => function.symbol_address(anchor, offset.wrapping_add(start as i64)),
                None => value,
            }
        };
        for insn in function[block].insns.clone() {
            for index in 0..function[insn].operands.len() {
                function[insn].operands[index] = anchored(function, function[insn].operands[index]);
            }
        }
        for edge in 0..function[block].edges.len() {
            for index in 0..function[block].edges[edge].arguments.len() {
                let argument = function[block].edges[edge].arguments[index];
                function[block].edges[edge].arguments[index] = anchored(function, argument);
            }
        }
    }
}

/// The objects that may have an anchor, and that are loaded or stored at a constant offset, or passed by a pc-relative address.
fn accessed_objects(function: &Function, context: &Context) -> IndexSet<Symbol, FxBuildHasher> {
    let aliased = context
        .unit
        .anchors
        .aliased
        .get_or_init(|| context.module.symbols.values().filter_map(|data| data.alias_of).collect());
    let is_suitable = |&symbol: &Symbol| {
        let data = &context.module[symbol];
        // The linker reaches small data from the global pointer, which is better still.
        (context.options.small_data_limit + 1..=LARGEST_MEMBER).contains(&data.size)
            && data.kind == SymbolKind::Object
            && data.is_definitive(context.target)
            && (data.alias_of, data.section, data.tls) == (None, None, None)
            && !(data.read_only || data.is_retained || data.is_elsewhere)
            && data.alignment <= LARGEST_MEMBER
            && !aliased.contains(&symbol)
    };
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]);
    let is_relative = |symbol: Symbol| reach(&context.module[symbol], context.target) == Reach::Relative;
    let objects = insns.flat_map(|data| {
        let (is_access, is_call) =
            (matches!(data.op, Op::Load | Op::Store), matches!(data.op, Op::Call(_) | Op::TailCall(_)));
        let addresses = data.arguments().iter().take(if is_call { usize::MAX } else { is_access.into() });
        addresses.filter_map(move |&address| match function.kind(address) {
            ValueKind::Symbol(symbol, _) if is_access || is_relative(symbol) => Some(symbol),
            _ => None,
        })
    });
    objects.filter(is_suitable).collect()
}

/// Appends the object to the last block of its section, or to a new one if that is full.
fn place(object: Symbol, context: &mut Context) -> (Symbol, u64) {
    let data = &context.module[object];
    let (section, size, alignment) = (sections::of_object(data, context).name, data.size, data.alignment);
    let (module, Anchors { blocks, places, .. }) = (&mut *context.common.module, &mut context.unit.anchors);
    let last = blocks.iter().rposition(|block| block.section == section);
    let has_room = |&index: &usize| blocks[index].size.next_multiple_of(alignment) + size <= BLOCK_SIZE;
    let index = last.filter(has_room).unwrap_or_else(|| {
        let symbol = module.declare(Name::new(&format!(".LANCHOR{}", blocks.len())), SymbolKind::Object);
        module[symbol].binding = Binding::Local;
        blocks.push(Anchor { symbol, section, size: 0, members: Vec::new() });
        blocks.len() - 1
    });
    let block = &mut blocks[index];
    let place = (block.symbol, block.size.next_multiple_of(alignment));
    block.size = place.1 + size;
    block.members.push(object);
    places[object] = Some(place);
    place
}
