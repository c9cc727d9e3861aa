//! Makes read-only data of a local table that is filled with constants and then only read, so that it is not built at each call.
//!
//! It assumes that a read which comes before the filling may see anything, and that read-only data can be reached from the function.
//! The table's address must not escape, since each call's table would have an address of its own.

use std::collections::BTreeMap;

use rcc_base::Arrange;
use rcc_machine::PositionIndependence;
use rcc_rtl::{Block, Context, Data, Function, Insn, Op, Piece, Slot, SlotKind, Symbol, SymbolKind, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::constant;
use crate::analysis::{Aliases, Base, Object, Origin, Reference};
use crate::cfg;

/// Filling it with zeros and a few stores may take fewer bytes than the table would. It may be this many times those that are stated.
const GREATEST_SPARSENESS: u64 = 8;
const LARGEST_TABLE: u64 = 1 << 16;

/// What the writes to one slot have put there.
struct Table {
    /// The block that they are all in.
    block: Block,
    writes: Vec<Insn>,
    bytes: Vec<u8>,
    /// By offset. Each takes the place of a word of `bytes`.
    addresses: BTreeMap<usize, (Symbol, i64)>,
    stated_bytes: u64,
    is_read: bool,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let is_allowed = context.options.switch_conversion && context.options.jump_tables;
    let is_local = |slot: &rcc_rtl::SlotData| slot.kind == SlotKind::Local && (1..=LARGEST_TABLE).contains(&slot.size);
    if !is_allowed || function.converts_addresses || !function.slots.values().any(is_local) {
        return;
    }
    // Most slots are left because their address is passed or stored, which is quick to see.
    let mut tables: FxHashMap<Slot, Option<Table>> = FxHashMap::default();
    let mut is_indexed = Vec::new();
    for data in function.layout.iter().flat_map(|&block| &function[block].insns).map(|&insn| &function[insn]) {
        for slot in data.arguments().iter().filter_map(|&argument| slot_of(function, argument)) {
            match data.op {
                Op::Pure(_) => is_indexed.push(slot),
                Op::Call(_) => _ = tables.insert(slot, None),
                _ => {}
            }
        }
    }
    is_indexed.retain(|slot| !tables.contains_key(slot) && is_local(&function[*slot]) && !function[*slot].is_scalable);
    is_indexed.arrange();
    is_indexed.dedup();
    if is_indexed.is_empty() {
        return;
    }

    let flow = cfg::remove_unreachable(function);
    let aliases = Aliases::new(function, context, &flow);
    for &insn in flow.order.iter().flat_map(|&block| &function[block].insns) {
        let candidate = |reference: &Reference| match reference.origin {
            Origin::Object(Object::Slot(slot)) if is_indexed.binary_search(&slot).is_ok() => Some(slot),
            _ => None,
        };
        if let Some(slot) = aliases.read(function, insn).as_ref().and_then(candidate) {
            match tables.entry(slot).or_default() {
                Some(table) if function[insn].access.is_plain() => table.is_read = true,
                entry => *entry = None,
            }
        }
        if let Some(written) = aliases.written(function, insn)
            && let Some(slot) = candidate(&written)
            && !matches!(function[insn].op, Op::LifetimeStart(_) | Op::LifetimeEnd(_))
        {
            let entry =
                tables.entry(slot).or_insert_with(|| Some(Table::new(function[insn].block, function[slot].size)));
            if entry.as_mut().is_some_and(|table| table.write(function, context, insn, &written).is_none()) {
                *entry = None;
            }
        }
    }
    is_indexed.retain(|&slot| !aliases.has_escaped(function, Object::Slot(slot)));
    for slot in is_indexed {
        if let Some(Some(table)) = tables.remove(&slot)
            && function[slot].size <= GREATEST_SPARSENESS * table.stated_bytes
            && context.spend_fuel()
        {
            replace(function, context, slot, table);
        }
    }
}

fn slot_of(function: &Function, value: Value) -> Option<Slot> {
    if let ValueKind::Frame(slot, _) = function.kind(value) { Some(slot) } else { None }
}

impl Table {
    fn new(block: Block, size: u64) -> Table {
        Table {
            block,
            writes: Vec::new(),
            bytes: vec![0; size as usize],
            addresses: BTreeMap::new(),
            stated_bytes: 0,
            is_read: false,
        }
    }

    /// Fails unless the insn goes on with the filling, and writes constants.
    fn write(&mut self, function: &Function, context: &Context, insn: Insn, written: &Reference) -> Option<()> {
        let (data, start) = (&function[insn], usize::try_from(written.offset).ok()?);
        let (end, word) =
            (start.checked_add(usize::try_from(written.size).ok()?)?, function.word_mode().bytes() as usize);
        let is_over_address = self.addresses.range(start.saturating_sub(word - 1)..end).next().is_some();
        if data.block != self.block || self.is_read || !data.access.is_plain() || is_over_address {
            return None;
        }
        let (Base::Slot(_), place, content) = (written.base, self.bytes.get_mut(start..end)?, data.argument(1)) else {
            return None;
        };
        match (data.op, function.kind(content)) {
            (Op::BlockSet, _) => place.fill(function.integer(content)? as u8),
            (Op::BlockCopy, ValueKind::Symbol(source, 0)) => {
                place.copy_from_slice(constant::bytes(context, source, LARGEST_TABLE)?.get(..place.len())?)
            }
            // A table of addresses would have to be relocated when the program is loaded.
            (Op::Store, ValueKind::Symbol(symbol, offset)) => {
                let is_fixed = context.target.position_independence == PositionIndependence::None
                    && context.module[symbol].tls.is_none()
                    && context.module[symbol].kind != SymbolKind::Label;
                (is_fixed && place.len() == word).then(|| self.addresses.insert(start, (symbol, offset)))?;
            }
            (Op::Store, _) => place.copy_from_slice(function.bits(content)?.to_le_bytes().get(..place.len())?),
            _ => return None,
        }
        self.stated_bytes += if data.op == Op::BlockSet { 0 } else { written.size };
        self.writes.push(insn);
        Some(())
    }

    fn pieces(&self, word: usize) -> Vec<Piece> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (&at, &(symbol, offset)) in &self.addresses {
            pieces.extend((at > done).then(|| Piece::Bytes(self.bytes[done..at].to_vec())));
            pieces.push(Piece::Address(symbol, offset));
            done = at + word;
        }
        pieces.extend((done < self.bytes.len()).then(|| Piece::Bytes(self.bytes[done..].to_vec())));
        pieces
    }
}

fn replace(function: &mut Function, context: &mut Context, slot: Slot, table: Table) {
    let symbol = context.module.anonymous(SymbolKind::Literal);
    let data = &mut context.module[symbol];
    (data.size, data.alignment) = (function[slot].size, function[slot].alignment);
    data.data = Some(Data { pieces: table.pieces(function.word_mode().bytes() as usize) });
    table.writes.into_iter().for_each(|write| function.remove(write));
    let moved = |function: &mut Function, value: Value| match function.kind(value) {
        ValueKind::Frame(own, offset) if own == slot => function.symbol_address(symbol, offset),
        _ => value,
    };
    for block in function.layout.clone() {
        for insn in function[block].insns.clone() {
            if matches!(function[insn].op, Op::LifetimeStart(own) | Op::LifetimeEnd(own) if own == slot) {
                function.remove(insn);
            }
            for index in 0..function[insn].arguments().len() {
                function[insn].arguments_mut()[index] = moved(function, function[insn].argument(index));
            }
        }
        let mut edges = std::mem::take(&mut function[block].edges);
        edges
            .iter_mut()
            .flat_map(|edge| &mut edge.arguments)
            .for_each(|argument| *argument = moved(function, *argument));
        function[block].edges = edges;
    }
    function.distrust_slot(slot);
    (function[slot].size, function[slot].alignment) = (0, 1);
    function.tidy();
}
