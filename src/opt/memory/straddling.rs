//! Loads a word that may be misaligned from the two aligned words that it lies across, and not byte by byte.
//!
//! ```text
//! low = *(p & -8), high = *(p + 7 & -8);    value = low >> 8 * p | high << -8 * p
//! ```
//!
//! In a run of such words, the high half of one is the low half of the next, and the counts are the same for all.
//!
//! It assumes that all of an aligned word can be read if one of its bytes can, and that nothing notices.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, Context, Effects, Function, Insn, Op, Value};
use rustc_hash::FxHashMap;

use crate::analysis::{Base, split_address};

/// With fewer pieces than this in a run, loading those is as quick.
const FEWEST_PIECES: u64 = 8;

/// The words of one mode at `base + phase + n * size`.
type Stream = (Value, i64, Mode);

/// The loads between two insns that might not come back, each with its stream and its offset.
type Stretch = Vec<(Insn, Stream, i64)>;

pub fn run(function: &mut Function, context: &mut Context) {
    let is_suitable = |data: &rcc_rtl::InsnData| {
        data.op == Op::Load
            && matches!(data.access.mode, Mode::SI | Mode::DI)
            && data.access.is_plain()
            && data.access.alignment() < 4
    };
    if !context.target.strict_alignment || !function.insns.values().any(is_suitable) {
        return;
    }
    let mut added = FxHashMap::default();
    for block in function.layout.clone() {
        let (mut stretch, mut writes) = (Stretch::new(), Vec::new());
        for position in 0..function[block].insns.len() {
            let insn = function[block].insns[position];
            if function.effects(insn).intersects(Effects::VOLATILE) {
                if !stretch.is_empty() && context.spend_fuel() {
                    rewrite(function, &stretch, &writes, &mut added);
                }
                stretch.clear();
                writes.clear();
            } else if function.effects(insn).intersects(Effects::WRITES) {
                writes.push(stretch.len());
            } else if is_suitable(&function[insn])
                && let (Base::Value(base), offset) = split_address(function, function[insn].argument(0))
                && i32::try_from(offset).is_ok()
            {
                let mode = function[insn].access.mode;
                let phase = offset.rem_euclid(mode.bytes().into());
                stretch.push((insn, (base, phase, mode), offset - phase));
            }
        }
    }
    if !added.is_empty() {
        function.insert_before(added);
        function.tidy();
        crate::gvn::run_after_legalizing(function, context);
    }
}

/// `writes` has the number of loads that come before each write.
fn rewrite(function: &mut Function, stretch: &Stretch, writes: &[usize], added: &mut FxHashMap<Insn, Vec<Insn>>) {
    let mut offsets: FxHashMap<Stream, rustc_hash::FxHashSet<i64>> = FxHashMap::default();
    stretch.iter().for_each(|&(_, stream, offset)| _ = offsets.entry(stream).or_default().insert(offset));
    let mut loaded: FxHashMap<(Stream, i64), Value> = FxHashMap::default();
    for (number, &(insn, stream, offset)) in stretch.iter().enumerate() {
        if writes.binary_search(&number).is_ok() {
            loaded.clear();
        }
        let (word, size) = (stream.2, i64::from(stream.2.bytes()));
        let (own, pieces) = (&offsets[&stream], size as u64 / function[insn].access.alignment());
        if own.len() as u64 * pieces < FEWEST_PIECES {
            continue;
        }
        let insns = Builder::aside(function, insn, |builder| {
            let start = builder.offset(stream.0, stream.1);
            let (floor, bytes) = (builder.binary_constant(Code::And, start, -size), builder.resize(start, word, false));
            let count = builder.binary_constant(Code::Ashift, bytes, 3);
            let mut aligned = |builder: &mut Builder, offset: i64| {
                *loaded.entry((stream, offset)).or_insert_with(|| {
                    let address = builder.offset(floor, offset);
                    builder.load(word, address, Access::new(word))
                })
            };
            let low = aligned(builder, offset);
            let low = builder.binary(Code::Lshiftrt, low, count);
            let high = if own.contains(&(offset + size)) {
                // If the word is aligned, none of the next is wanted, and no one shift would drop it all.
                let next = aligned(builder, offset + size);
                let (doubled, rest) =
                    (builder.binary_constant(Code::Ashift, next, 1), builder.unary(Code::Not, word, count));
                builder.binary(Code::Ashift, doubled, rest)
            } else {
                let last_byte = builder.offset(start, size - 1);
                let ceiling = builder.binary_constant(Code::And, last_byte, -size);
                let address = builder.offset(ceiling, offset);
                let (last, rest) =
                    (builder.load(word, address, Access::new(word)), builder.unary(Code::Neg, word, count));
                builder.binary(Code::Ashift, last, rest)
            };
            let (value, result) = (builder.binary(Code::Ior, low, high), builder[insn].result());
            let value = builder.resize(value, builder.mode(result), builder[insn].access.signed);
            builder.replace(result, value);
        });
        function.remove(insn);
        added.insert(insn, insns);
    }
}
