//! Copies a large aggregate with a loop, in a program that has no standard library. GCC does, so some kernels define no
//! `memcpy`, and the one that others define mostly moves a byte at a time.
//!
//! It assumes that a copy's two sides are disjoint or the same, and have the alignment that it states.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, Context, Edge, Function, Insn, InsnData, Op, Value};

use crate::cfg;

/// The back end writes out a copy of up to this many units.
const MOST_WITHOUT_LOOP: i64 = 16;
const UNITS_PER_TURN: i64 = 4;

pub fn run(function: &mut Function, context: &mut Context) {
    if context.options.builtins {
        return;
    }
    let word_bytes = u64::from(function.word_mode().bytes());
    let plan = |&insn: &Insn| {
        let data = &function[insn];
        let size = if data.op == Op::BlockCopy { function.integer(data.argument(2))? } else { return None };
        let unit = data.access.alignment().min(word_bytes) as i64;
        (unit >= Mode::SI.bytes().into() && size > MOST_WITHOUT_LOOP * unit).then_some((insn, size, unit))
    };
    let copies: Vec<_> = function.layout.iter().flat_map(|&block| &function[block].insns).filter_map(plan).collect();
    for (insn, size, unit) in copies.into_iter().rev() {
        if context.spend_fuel() {
            let data = function[insn].clone();
            cfg::replace_with_blocks(function, insn, |builder| {
                write_loop(builder, &data, size, unit);
                None
            });
        }
    }
    function.tidy();
}

fn write_loop(builder: &mut Builder, whole: &InsnData, size: i64, unit: i64) {
    let (word, step) = (builder.word_mode(), UNITS_PER_TURN * unit);
    let access = Access { alignment_log2: unit.ilog2() as u8, volatile: whole.access.volatile, ..Access::default() };
    let copy = |builder: &mut Builder, [destination, source]: [Value; 2], bytes: i64| {
        let bytes = builder.constant(word, bytes);
        let part = builder.insn(Op::BlockCopy, &[], &[destination, source, bytes]);
        builder[part].access = access;
    };
    let (turn, rest) = (builder.append_block(), builder.append_block());
    let end = builder.offset(whole.argument(1), size - size % step);
    builder.jump(turn, &whole.arguments()[..2]);

    builder.block = turn;
    let cursors = [(); 2].map(|()| builder.add_parameter(turn, word));
    copy(builder, cursors, step);
    let next = cursors.map(|cursor| builder.offset(cursor, step));
    let leaves = step as f32 / size as f32;
    builder.branch(Code::Ne, next[1], end, Edge::new(turn, &next, 1.0 - leaves), Edge::new(rest, &[], leaves));

    builder.block = rest;
    if size % step != 0 {
        copy(builder, next, size % step);
    }
}
