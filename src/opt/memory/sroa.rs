//! Scalar replacement of aggregates: moves into SSA values each local whose address is only used for accesses at
//! constant offsets. A scalar is the case of one piece. It leaves the function tidy.
//!
//! It assumes that no address of one slot reaches another, and that what was never stored may be any fixed value.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_machine::Mode;
use rcc_rtl::debug::{Binding, Held, Home};
use rcc_rtl::{Access, Block, Builder, Context, Function, Insn, Op, Slot, Value, ValueKind};
use smallvec::SmallVec;

use super::bytes::{self, Part};
use super::partition::{Piece, alignment_at, partition};
use crate::cfg;
use crate::debug::Promotion;
use crate::ssa::{SsaUpdater, Variable};

/// A naked function has no frame, so its locals go into registers at every level.
pub fn run_if_naked(function: &mut Function, context: &mut Context) {
    if context.module[function.symbol].attributes.naked {
        run(function, context);
        crate::dce::sweep(function);
    }
}

pub fn run(function: &mut Function, context: &mut Context) {
    // `longjmp` would bring back registers as they were at some unknown time.
    if function.calls_returns_twice || function.slots.values().all(|slot| slot.size == 0) {
        return;
    }
    // Under `-Og` each variable keeps its place in the frame, where the debugger can always find it.
    let attributes = &context.module[function.symbol].attributes;
    if context.options.for_debugging && attributes.inlining != rcc_rtl::Inlining::Always && !attributes.naked {
        return;
    }
    cfg::remove_unreachable(function);
    let mut updater = SsaUpdater::default();
    let mut cells = Vec::new();
    let mut slots = rcc_rtl::side_table(function.slots.len());
    for (slot, pieces) in partition(function, context).iter() {
        if let Some(pieces) = pieces.as_ref()
            && context.spend_fuel()
        {
            slots[slot] = Some(cells.len()..cells.len() + pieces.len());
            for &piece in pieces {
                let variable = updater.variable(bytes::raw_mode(piece.mode));
                cells.push(Cell { piece, variable, current: None, part: None });
            }
        }
    }
    if slots.is_empty() {
        return;
    }
    let (entry, promotion) = (function.entry(), take_homes(function, &slots, &mut cells));
    let builder = Builder::new(function, entry);
    let mut splitter = Splitter { builder, context, updater, cells, slots, touched: Vec::new(), promotion };
    for position in 0..splitter.builder.layout.len() {
        splitter.rewrite_block(splitter.builder.layout[position]);
    }
    let Splitter { updater, slots, cells, promotion, .. } = splitter;
    for (slot, _) in slots.iter().filter(|(_, cells)| cells.is_some()) {
        (function[slot].size, function[slot].alignment) = (0, 1);
    }
    let added = updater.finish(function).into_iter();
    if !promotion.parts.is_empty() {
        let added: Vec<_> =
            added.filter_map(|(variable, block, value)| Some((cells[variable.index()].part?, block, value))).collect();
        promotion.bind(function, &context.module.declarations, &added);
    }
}

/// Makes parts of the source's variables of the cells that hold them.
fn take_homes(
    function: &mut Function,
    slots: &SecondaryMap<Slot, Option<Range<usize>>>,
    cells: &mut [Cell],
) -> Promotion {
    let mut promotion = Promotion::default();
    let Some(debug) = &mut function.debug else { return promotion };
    for Home { owner, slot, is_address, .. } in debug.homes.extract_if(.., |home| slots[home.slot].is_some()) {
        for cell in &mut cells[slots[slot].clone().unwrap_or_default()] {
            let (Ok(offset), size) = (u32::try_from(cell.piece.offset), cell.piece.mode.bytes() as u8) else { break };
            cell.part = Some(promotion.parts.len());
            promotion.parts.push(Binding { owner, offset, size, is_address, held: Held::Number(0) });
        }
    }
    promotion
}

/// A piece of a slot, and what it holds in the block being rewritten.
struct Cell {
    piece: Piece,
    variable: Variable,
    /// The value, and whether this block wrote it.
    current: Option<(Value, bool)>,
    /// Its number among the parts of variables that the debugger knows.
    part: Option<usize>,
}

struct Splitter<'f> {
    builder: Builder<'f>,
    context: &'f Context<'f>,
    updater: SsaUpdater,
    cells: Vec<Cell>,
    slots: SecondaryMap<Slot, Option<Range<usize>>>,
    touched: Vec<usize>,
    promotion: Promotion,
}

/// A place in a slot that is being split.
#[derive(Clone, Copy)]
struct Place {
    slot: Slot,
    offset: u64,
}

impl Splitter<'_> {
    fn rewrite_block(&mut self, block: Block) {
        for insn in self.builder.rebuild(block) {
            if !self.rewrite(insn) {
                self.builder.keep(insn);
            }
        }
        for index in self.touched.drain(..) {
            if let Some((value, true)) = self.cells[index].current.take() {
                self.updater.define(self.cells[index].variable, block, value);
            }
        }
    }

    /// Returns whether the insn has been replaced. Addresses are not resolved: the slots were chosen by what they are now.
    fn rewrite(&mut self, insn: Insn) -> bool {
        let data = &self.builder[insn];
        let access = data.access;
        match data.op {
            Op::Load => {
                let (result, Some(place)) = (data.result(), self.place(data.argument(0))) else { return false };
                self.builder.locate_at(insn);
                let raw = self.read(place, access.mode);
                let mode = self.builder.mode(result);
                let value = bytes::extend(&mut self.builder, raw, access, mode);
                self.builder.replace(result, value);
            }
            Op::Store => {
                let (value, Some(place)) = (data.argument(1), self.place(data.argument(0))) else { return false };
                self.builder.locate_at(insn);
                let value = self.builder.resolve(value);
                self.write(place, access.mode.bytes().into(), |this, position, mode| {
                    bytes::extract(&mut this.builder, value, position, mode)
                });
            }
            Op::BlockSet => {
                let (byte, Some(place)) = (data.argument(1), self.place(data.argument(0))) else { return false };
                self.builder.locate_at(insn);
                self.write(place, self.size_of_block(insn), |this, _, mode| {
                    bytes::splat(&mut this.builder, byte, mode)
                });
            }
            Op::BlockCopy => return self.copy(insn),
            // Nothing from before the start is live after it.
            Op::LifetimeStart(slot) if self.slots[slot].is_some() => {
                let size = self.builder[slot].size;
                self.write(Place { slot, offset: 0 }, size, |this, _, mode| {
                    this.builder.constant(bytes::raw_mode(mode), 0)
                });
            }
            Op::LifetimeEnd(slot) => return self.slots[slot].is_some(),
            _ => return false,
        }
        true
    }

    fn place(&self, address: Value) -> Option<Place> {
        let ValueKind::Frame(slot, offset) = self.builder.kind(address) else { return None };
        self.slots[slot].is_some().then_some(Place { slot, offset: offset as u64 })
    }

    fn size_of_block(&self, insn: Insn) -> u64 {
        self.builder.integer(self.builder[insn].argument(2)).expect("a split slot is copied in constant sizes") as u64
    }

    fn copy(&mut self, insn: Insn) -> bool {
        let data = &self.builder[insn];
        let (destination, source) = (data.argument(0), data.argument(1));
        let in_memory = |address: Value| {
            let alignment = alignment_at(&self.builder, self.context, data, address);
            Access { alignment_log2: alignment.ilog2() as u8, ..Access::default() }
        };
        let (destination_access, source_access) = (in_memory(destination), in_memory(source));
        self.builder.locate_at(insn);
        match (self.place(destination), self.place(source)) {
            (None, None) => return false,
            (Some(to), Some(from)) => self.write(to, self.size_of_block(insn), |this, position, mode| {
                this.read(Place { offset: from.offset + position, ..from }, mode)
            }),
            (Some(to), None) => self.write(to, self.size_of_block(insn), |this, position, mode| {
                let address = this.builder.offset(source, position as i64);
                this.builder.load(bytes::raw_mode(mode), address, source_access.part(mode, position))
            }),
            (None, Some(from)) => {
                for index in self.overlapping(from, self.size_of_block(insn)) {
                    let (piece, value) = (self.cells[index].piece, self.value_of(index));
                    let position = piece.offset - from.offset;
                    let address = self.builder.offset(destination, position as i64);
                    self.builder.store(address, value, destination_access.part(piece.mode, position));
                }
            }
        }
        true
    }

    fn overlapping(&self, place: Place, size: u64) -> Range<usize> {
        let all = self.slots[place.slot].clone().unwrap_or_default();
        let cells = &self.cells[all.clone()];
        let first = cells.partition_point(|cell| cell.piece.end() <= place.offset);
        let end = cells.partition_point(|cell| cell.piece.offset < place.offset + size);
        all.start + first..all.start + end
    }

    fn value_of(&mut self, index: usize) -> Value {
        let cell = &mut self.cells[index];
        let (value, _) = *cell.current.get_or_insert_with(|| {
            self.touched.push(index);
            (self.updater.value_on_entry(self.builder.function, cell.variable, self.builder.block), false)
        });
        value
    }

    /// The raw value of `mode` at `place`.
    fn read(&mut self, place: Place, mode: Mode) -> Value {
        let (start, end) = (place.offset, place.offset + u64::from(mode.bytes()));
        let mut parts = SmallVec::<[Part; 2]>::new();
        for index in self.overlapping(place, mode.bytes().into()) {
            let piece = self.cells[index].piece;
            let first = piece.offset.max(start);
            let size = piece.end().min(end) - first;
            parts.push(Part { value: self.value_of(index), from: first - piece.offset, to: first - start, size });
        }
        bytes::assemble(&mut self.builder, &parts, mode)
    }

    /// Gives each piece in the range what `content` makes of its position in the range and its mode.
    fn write(&mut self, place: Place, size: u64, mut content: impl FnMut(&mut Self, u64, Mode) -> Value) {
        for index in self.overlapping(place, size) {
            let piece = self.cells[index].piece;
            let value = content(self, piece.offset - place.offset, piece.mode);
            if let Some(part) = self.cells[index].part {
                let block = self.builder.block;
                self.promotion.stores.push(((part, block, value), self.builder[block].insns.len()));
            }
            if self.cells[index].current.replace((value, true)).is_none() {
                self.touched.push(index);
            }
        }
    }
}
