//! The forbidden bytes that `-fsanitize=kernel-address` puts around objects, so that an overrun lands in them.
//!
//! A *shadow* byte stands for eight bytes of memory: it is 0 if all may be used, N if only the first N may, and otherwise
//! says what kind of zone they are in. The kernel marks the zones of globals, which a constructor tells it of. A function
//! marks those of its own locals.

use std::fmt::Write;

use rcc_base::{Arrange, Sanitizers};
use rcc_front::{ObjectId, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Binding, Symbol, SymbolKind};

use crate::body::Lowering;
use crate::memory::Memory;
use crate::symbols::Symbols;
use crate::synthetic::{Layout, Moment};

const GRANULE: u64 = 8;
/// The least size of a zone, and the multiple at which objects start.
const ZONE: u64 = 32;

const LEFT_OF_FRAME: u8 = 0xf1;
const WITHIN_FRAME: u8 = 0xf2;
const RIGHT_OF_FRAME: u8 = 0xf3;
/// Starts a guarded frame. The list of its objects and the function's address follow.
const FRAME_MAGIC: u64 = 0x41b5_8ab3;

/// Before the constructors that a program may write itself.
const PRIORITY: u16 = 99;

impl Lowering<'_, '_> {
    /// Puts the locals whose addresses are taken into one slot, with zones between them.
    pub fn guard_locals(&mut self) {
        if !self.checks(Sanitizers::KERNEL_ADDRESS) || !self.input.options.instrumentation.guards_locals {
            return;
        }
        let is_exposed = |id: &ObjectId| {
            let object = &self.unit[*id];
            object.is_address_taken && object.size > 0 && !object.name.is_empty() && !self.locals.contains_key(id)
        };
        let objects: Vec<_> = self.unit[self.body.locals].iter().copied().filter(is_exposed).collect();
        if objects.is_empty() {
            return;
        }
        let (mut end, mut alignment, mut offsets) = (0, GRANULE as u32, Vec::new());
        let mut listing = objects.len().to_string();
        for &id in &objects {
            let object = &self.unit[id];
            alignment = alignment.max(self.local_alignment(object));
            let start = (end + ZONE).next_multiple_of(ZONE.max(object.alignment.into()));
            self.add_zone(end, start, if end == 0 { LEFT_OF_FRAME } else { WITHIN_FRAME });
            let _ = write!(listing, " {start} {} {} {}", object.size, object.name.as_bytes().len(), object.name);
            offsets.push(start);
            end = start + object.size;
        }
        let size = (end + ZONE).next_multiple_of(ZONE);
        self.add_zone(end, size, RIGHT_OF_FRAME);

        let frame = self.new_slot(size, alignment).untyped();
        self.assess_closure(frame.base, &objects);
        for (id, offset) in objects.into_iter().zip(offsets) {
            let address = self.address(frame.at(offset));
            self.locals.insert(id, address);
        }
        let symbols = [self.symbols.text(listing.as_bytes()), self.symbols.function(self.function)];
        let [listing, function] = symbols.map(|symbol| self.rtl.symbol_address(symbol, 0));
        for (index, word) in (0..).zip([self.word_constant(FRAME_MAGIC), listing, function]) {
            self.store_scalar(frame.at(index * u64::from(self.word.bytes())), Type::VOID_POINTER, word);
        }
        self.sanitizing.guarded_frame = Some(frame.base);
        self.mark_zones(true);
    }

    fn add_zone(&mut self, start: u64, end: u64, kind: u8) {
        let partial = (!start.is_multiple_of(GRANULE)).then_some((start / GRANULE, (start % GRANULE) as u8));
        let whole = (start.div_ceil(GRANULE)..end / GRANULE).map(|index| (index, kind));
        self.sanitizing.poison.extend(partial.into_iter().chain(whole));
    }

    /// Writes the shadow of the function's zones, or clears it.
    pub fn mark_zones(&mut self, are_forbidden: bool) {
        let Some(frame) = self.sanitizing.guarded_frame else { return };
        let scaled = self.rtl.binary_constant(Code::Lshiftrt, frame, GRANULE.ilog2().into());
        let start = self.rtl.offset(scaled, self.input.options.instrumentation.shadow_offset.unwrap_or(0) as i64);
        self.rtl.converts_addresses = true;
        let shadow = Memory { is_volatile: true, ..Memory::new(start, 1) };
        for (index, kind) in self.sanitizing.poison.clone() {
            let byte = self.int_constant(if are_forbidden { kind.into() } else { 0 });
            self.store_raw(shadow.at(index), Mode::QI, byte);
        }
    }
}

/// Adds a zone after each object that the source defines, unless a section or the linker decides its neighbours.
pub fn guard_globals(symbols: &mut Symbols) {
    let options = &symbols.input.options.instrumentation;
    if !options.sanitizers.has(Sanitizers::KERNEL_ADDRESS) || !options.guards_globals {
        return;
    }
    let objects = symbols.input.unit.objects.values().filter(|object| !object.name.is_empty());
    let mut guarded: Vec<(Symbol, _)> = objects
        .filter(|object| object.storage == rcc_front::Storage::Static)
        .filter_map(|object| Some((symbols.module.lookup(object.symbol.name)?, object.name)))
        .collect();
    guarded.arrange_by_key(|row| row.0);
    guarded.dedup_by_key(|row| row.0);
    guarded.retain(|&(symbol, _)| {
        let data = &symbols.module[symbol];
        let is_own = data.kind == SymbolKind::Object && data.data.is_some() && data.binding != Binding::Weak;
        is_own && data.size > 0 && !data.common && data.section.is_none()
    });
    if guarded.is_empty() {
        return;
    }
    let word = symbols.input.machine.target.word_mode();
    let (mut table, file) = (Layout::new(word), symbols.text(symbols.module.source_name.as_bytes()));
    for &(symbol, name) in &guarded {
        let data = &mut symbols.module[symbol];
        let size = data.size;
        (data.size, data.alignment) = ((size + ZONE).next_multiple_of(ZONE), data.alignment.max(ZONE));
        table.pointer(Some(symbol));
        [size, data.size].into_iter().for_each(|size| table.integer(word.bytes(), size));
        // The last three are for C++, for a position and for finding duplicates.
        let name = symbols.text(name.as_bytes());
        [Some(name), Some(file), None, None, None].into_iter().for_each(|target| table.pointer(target));
    }
    let (table, count) = (table.define(&mut symbols.module), Some(guarded.len() as u64));
    symbols.call_at(Moment::Start, PRIORITY, "__asan_register_globals", Some(table), count);
    symbols.call_at(Moment::Exit, PRIORITY, "__asan_unregister_globals", Some(table), count);
}
