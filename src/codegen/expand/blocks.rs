//! Block copies and fills: a few loads and stores where that is enough, and otherwise a call.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, Insn, Op, Purity, Value};
use smallvec::SmallVec;

use super::known_alignment;
use crate::Context;
use crate::library;

/// How many loads go ahead of their stores, to hide their latency without taking many registers.
const LOADS_IN_FLIGHT: usize = 4;

/// The offset and mode of each access.
type Pieces = SmallVec<[(u64, Mode); 16]>;

pub fn expand(builder: &mut Builder, context: &mut Context, insn: Insn) {
    let (destination, source, size) = (builder[insn].argument(0), builder[insn].argument(1), builder[insn].argument(2));
    let is_copy = builder[insn].op == Op::BlockCopy;
    let access = builder[insn].access;
    let mut alignment = known_alignment(builder, context, destination);
    if is_copy {
        alignment = alignment.min(known_alignment(builder, context, source));
    }
    let alignment = alignment.max(access.alignment());
    let access = Access { alignment_log2: alignment.ilog2() as u8, volatile: access.volatile, ..Access::default() };
    let word_bytes = u64::from(context.target.word_bytes());
    let unit = if context.target.strict_alignment { alignment.min(word_bytes) } else { word_bytes };
    let most = match (context.options.for_size, is_copy) {
        (true, true) => 3,
        (true, false) => 5,
        (false, true) => 16,
        (false, false) => 24,
    };
    match builder.integer(size).and_then(|size| pieces(size as u64, unit, most)) {
        Some(pieces) if is_copy => copy(builder, destination, source, &pieces, access),
        Some(pieces) => fill(builder, destination, source, &pieces, access),
        None => {
            let name = if is_copy { "memcpy" } else { "memset" };
            library::call(builder, context, name, Purity::Impure, None, &[destination, source, size]);
        }
    }
}

/// Covers `size` bytes with accesses of at most `unit`, if `most` are enough.
pub(super) fn pieces(size: u64, mut unit: u64, most: usize) -> Option<Pieces> {
    let mut pieces = Pieces::new();
    let mut offset = 0;
    while offset < size {
        while unit > size - offset {
            unit /= 2;
        }
        if pieces.len() == most {
            return None;
        }
        pieces.push((offset, Mode::integer_of_bytes(unit)?));
        offset += unit;
    }
    Some(pieces)
}

pub(super) fn copy(builder: &mut Builder, destination: Value, source: Value, pieces: &[(u64, Mode)], access: Access) {
    for group in pieces.chunks(LOADS_IN_FLIGHT) {
        let load = |&(offset, mode): &(u64, Mode)| {
            let address = builder.offset(source, offset as i64);
            builder.load(mode.max(Mode::SI), address, access.part(mode, offset))
        };
        let values: SmallVec<[Value; LOADS_IN_FLIGHT]> = group.iter().map(load).collect();
        for (&(offset, mode), value) in group.iter().zip(values) {
            let address = builder.offset(destination, offset as i64);
            builder.store(address, value, access.part(mode, offset));
        }
    }
}

fn fill(builder: &mut Builder, destination: Value, byte: Value, pieces: &[(u64, Mode)], access: Access) {
    let Some(&(_, widest)) = pieces.first() else { return };
    let byte = builder.extend_low_bits(byte, 8, false);
    let mut pattern = builder.resize(byte, widest.max(Mode::SI), true);
    for shift in [8, 16, 32].into_iter().take_while(|&shift| shift < widest.bits()) {
        let raised = builder.binary_constant(Code::Ashift, pattern, shift.into());
        pattern = builder.binary(Code::Ior, pattern, raised);
    }
    for &(offset, mode) in pieces {
        let address = builder.offset(destination, offset as i64);
        builder.store(address, pattern, access.part(mode, offset));
    }
}
