//! Decides which slots can live in registers, and in what pieces.
//!
//! A slot is cut wherever a write begins or ends, so a write always replaces whole pieces. A load may take part of a
//! piece or span several. A slot that is copied to or from another borrows that one's shape.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::Mode;
use rcc_rtl::{Context, Function, InsnData, Op, Slot, SlotKind, Value, ValueKind};
use smallvec::SmallVec;

use super::bytes::is_opaque;

const MOST_DISTINCT_USES: usize = 160;
/// A larger copy is better left to a loop or to `memcpy`.
const MOST_BYTES_COPIED: u64 = 64;
/// Beyond this, moving misaligned pieces byte by byte costs more than the slot does.
const MOST_MISALIGNED_BYTES: u64 = 8;
/// How many copies in a row a shape is passed through.
const BORROWING_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub mode: Mode,
}

impl Piece {
    pub fn end(self) -> u64 {
        self.offset + u64::from(self.mode.bytes())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Write,
    /// An access to the slot at the other end of a copy.
    Borrowed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Use {
    start: u64,
    end: u64,
    /// BLK for a block.
    mode: Mode,
    kind: Kind,
    /// For a copy, the alignment of the other end.
    alignment: Option<u64>,
}

impl Use {
    fn is_block(&self) -> bool {
        self.mode == Mode::BLK
    }
}

#[derive(Clone, Default)]
struct Uses {
    list: SmallVec<[Use; 2]>,
    is_rejected: bool,
}

struct Survey<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    slots: SecondaryMap<Slot, Uses>,
    /// Both ends of each copy between slots, and its size.
    copies: Vec<([(Slot, u64); 2], u64)>,
}

/// The pieces, in order, of each slot that can be split. Bytes that are never read have none.
pub fn partition(function: &Function, context: &Context) -> SecondaryMap<Slot, Option<SmallVec<[Piece; 2]>>> {
    let mut survey = Survey { function, context, slots: SecondaryMap::new(), copies: Vec::new() };
    for &block in &function.layout {
        function[block].insns.iter().for_each(|&insn| survey.visit(&function[insn]));
        function[block].edges.iter().for_each(|edge| survey.reject(&edge.arguments));
    }
    survey.borrow_shapes();
    let mut pieces = SecondaryMap::new();
    for (slot, uses) in survey.slots.iter() {
        if !uses.is_rejected && !uses.list.is_empty() && function[slot].kind == SlotKind::Local {
            pieces[slot] = cut(&uses.list, function.word_mode());
        }
    }
    pieces
}

/// The alignment that a block operation can count on at one of its ends.
pub fn alignment_at(function: &Function, context: &Context, data: &InsnData, address: Value) -> u64 {
    let (alignment, offset) = match function.kind(address) {
        ValueKind::Frame(slot, offset) => (function[slot].alignment, offset),
        ValueKind::Symbol(symbol, offset) => (context.module[symbol].sure_alignment(context.target), offset),
        _ => (1, 0),
    };
    data.access.alignment().max(1 << (alignment | offset as u64 | 16).trailing_zeros())
}

impl Survey<'_> {
    fn visit(&mut self, data: &InsnData) {
        let function = self.function;
        let access = data.access;
        let size = |size: Value| function.integer(size).map(|size| size as u64);
        match (data.op, data.arguments()) {
            _ if !access.is_plain() => self.reject(data.arguments()),
            (Op::Load, &[address]) => _ = self.add(address, access.mode.bytes().into(), access.mode, Kind::Read, None),
            (Op::Store, &[address, value]) => {
                self.add(address, access.mode.bytes().into(), access.mode, Kind::Write, None);
                self.reject(&[value]);
            }
            (Op::BlockSet, &[address, byte, bytes]) => {
                self.add(address, size(bytes).unwrap_or(u64::MAX), Mode::BLK, Kind::Write, None);
                self.reject(&[byte, bytes]);
            }
            (Op::BlockCopy, &[destination, source, bytes]) => {
                self.reject(&[bytes]);
                let bytes = size(bytes).unwrap_or(u64::MAX);
                let alignment = |other| Some(alignment_at(function, self.context, data, other));
                let (source_alignment, destination_alignment) = (alignment(source), alignment(destination));
                let to = self.add(destination, bytes, Mode::BLK, Kind::Write, source_alignment);
                let from = self.add(source, bytes, Mode::BLK, Kind::Read, destination_alignment);
                self.copies.extend(to.zip(from).map(|(to, from)| ([to, from], bytes)));
            }
            (_, arguments) => self.reject(arguments),
        }
    }

    fn reject(&mut self, values: &[Value]) {
        for &value in values {
            if let ValueKind::Frame(slot, _) = self.function.kind(value) {
                self.slots[slot].is_rejected = true;
            }
        }
    }

    fn add(
        &mut self,
        address: Value,
        size: u64,
        mode: Mode,
        kind: Kind,
        alignment: Option<u64>,
    ) -> Option<(Slot, u64)> {
        let ValueKind::Frame(slot, offset) = self.function.kind(address) else { return None };
        let start = offset as u64;
        let uses = &mut self.slots[slot];
        let Some(end) = start.checked_add(size).filter(|&end| end <= self.function[slot].size) else {
            uses.is_rejected = true;
            return None;
        };
        let new = Use { start, end, mode, kind, alignment };
        if !uses.is_rejected && !uses.list.contains(&new) {
            uses.list.push(new);
            uses.is_rejected = uses.list.len() > MOST_DISTINCT_USES;
        }
        Some((slot, start))
    }

    fn borrow_shapes(&mut self) {
        for _ in 0..BORROWING_ROUNDS {
            for &([first, second], size) in &self.copies {
                for ((lender, from), (borrower, to)) in [(first, second), (second, first)] {
                    let is_lent = |lent: &&Use| !lent.is_block() && lent.start >= from && lent.end <= from + size;
                    let lent: SmallVec<[Use; 8]> = self.slots[lender].list.iter().filter(is_lent).copied().collect();
                    let list = &mut self.slots[borrower].list;
                    for lent in lent {
                        let (start, end) = (lent.start - from + to, lent.end - from + to);
                        let borrowed = Use { start, end, kind: Kind::Borrowed, ..lent };
                        if list.len() < MOST_DISTINCT_USES && !list.contains(&borrowed) {
                            list.push(borrowed);
                        }
                    }
                }
            }
            self.copies.reverse();
        }
    }
}

fn cut(uses: &[Use], word: Mode) -> Option<SmallVec<[Piece; 2]>> {
    let first = uses[0];
    if !first.is_block() && uses.iter().all(|other| (other.start, other.mode) == (first.start, first.mode)) {
        return Some(SmallVec::from_elem(Piece { offset: first.start, mode: first.mode }, 1));
    }
    if uses.iter().any(|any| is_opaque(any.mode, word)) {
        return None;
    }
    let splits_store = |at: u64| {
        uses.iter().any(|store| store.kind == Kind::Write && !store.is_block() && store.start < at && at < store.end)
    };
    let mut cuts = SmallVec::<[u64; 16]>::new();
    for any in uses {
        let must_cut = any.is_block() || any.kind == Kind::Write;
        cuts.extend([any.start, any.end].into_iter().filter(|&at| must_cut || !splits_store(at)));
    }
    cuts.arrange();
    cuts.dedup();

    let mut pieces = SmallVec::new();
    for (&start, &end) in cuts.iter().zip(&cuts[1..]) {
        let overlapping = || uses.iter().filter(|any| any.start < end && start < any.end);
        let is_written = overlapping().any(|any| any.kind == Kind::Write);
        if !overlapping().any(|any| any.kind == Kind::Read && (is_written || !any.is_block())) {
            continue;
        }
        if end - start > MOST_BYTES_COPIED {
            return None;
        }
        let exact = || overlapping().filter(|any| !any.is_block() && (any.start, any.end) == (start, end));
        // A value is cheapest kept in the form that it is stored in.
        let mut modes = exact().filter(|any| any.kind == Kind::Write).map(|any| any.mode).peekable();
        let mode = if modes.peek().is_some() { modes.min() } else { exact().map(|any| any.mode).min() };
        match mode {
            Some(mode) => pieces.push(Piece { offset: start, mode }),
            None if overlapping().any(|any| any.alignment == Some(4)) => fill(&mut pieces, start, end, Mode::SI),
            None => fill(&mut pieces, start, end, word),
        }
    }
    uses.iter().all(|any| is_affordable(any, &pieces, word)).then_some(pieces)
}

/// Covers the bytes with aligned integers, none wider than `widest`.
fn fill(pieces: &mut SmallVec<[Piece; 2]>, mut offset: u64, end: u64, widest: Mode) {
    while offset < end {
        let size = 1 << (end - offset).ilog2().min((offset | u64::from(widest.bytes())).trailing_zeros());
        pieces.extend(Mode::integer_of_bytes(size).map(|mode| Piece { offset, mode }));
        offset += size;
    }
}

/// Whether a copy is still cheap when it is done piece by piece.
fn is_affordable(copy: &Use, pieces: &[Piece], word: Mode) -> bool {
    let Some(alignment) = copy.alignment else { return true };
    let (mut moved, mut misaligned) = (0, 0);
    for piece in pieces.iter().filter(|piece| (copy.start..copy.end).contains(&piece.offset)) {
        let size = u64::from(piece.mode.bytes());
        moved += size;
        // Two aligned halves are not much worse than a whole.
        let needed = size.min(word.bytes().into()).min(4);
        misaligned += if (alignment | (piece.offset - copy.start)).is_multiple_of(needed) { 0 } else { size };
    }
    moved <= MOST_BYTES_COPIED && misaligned <= MOST_MISALIGNED_BYTES
}
