//! Lets the accesses of a block learn their alignment from one another. If a word is loaded from `p`, the byte at `p + 4` starts
//! a word too, and so may be merged with the next three.
//!
//! It assumes that an access which is sure to run has the alignment that it states.

use rcc_rtl::{Context, Effects, Function, Insn, Op, Value};
use smallvec::SmallVec;

use crate::analysis::{Base, split_address};

/// How many bases are remembered in a block.
const MOST_BASES: usize = 16;

/// The address `base + offset` is a multiple of two to this power.
#[derive(Clone, Copy)]
struct Witness {
    base: Value,
    offset: i64,
    alignment_log2: u8,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let word_log2 = function.word_mode().bytes().ilog2() as u8;
    let mut witnesses = SmallVec::<[Witness; MOST_BASES]>::new();
    let mut pending: Vec<(Insn, Value, i64)> = Vec::new();
    for block in function.layout.clone() {
        witnesses.clear();
        for position in 0..function[block].insns.len() {
            let insn = function[block].insns[position];
            let data = &function[insn];
            if function.effects(insn).intersects(Effects::VOLATILE) {
                // What follows may never run, and so tells nothing of what came before.
                for (access, base, offset) in pending.drain(..) {
                    let Some(witness) = witnesses.iter().find(|witness| witness.base == base) else { continue };
                    let known = witness.alignment_log2.min(offset.wrapping_sub(witness.offset).trailing_zeros() as u8);
                    if known > function[access].access.alignment_log2 && context.spend_fuel() {
                        function[access].access.alignment_log2 = known;
                    }
                }
            } else if matches!(data.op, Op::Load | Op::Store)
                && let (Base::Value(base), offset) = split_address(function, data.argument(0))
            {
                let own = Witness { base, offset, alignment_log2: data.access.alignment_log2.min(word_log2) };
                pending.extend((own.alignment_log2 < word_log2).then_some((insn, base, offset)));
                match witnesses.iter().position(|witness| witness.base == base) {
                    Some(index) if witnesses[index].alignment_log2 < own.alignment_log2 => witnesses[index] = own,
                    None if own.alignment_log2 > 0 && witnesses.len() < MOST_BASES => witnesses.push(own),
                    _ => {}
                }
            }
        }
    }
}
