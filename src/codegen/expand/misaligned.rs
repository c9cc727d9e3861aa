//! Splits a load or store that may be misaligned into aligned ones.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, Insn, Op, Value};

use super::{blocks, known_alignment};
use crate::Context;
use crate::library;

pub fn expand(builder: &mut Builder, context: &Context, insn: Insn) {
    let (address, mut access) = (builder[insn].argument(0), builder[insn].access);
    access.alignment_log2 = access.alignment_log2.max(known_alignment(builder, context, address).ilog2() as u8);
    builder[insn].access = access;
    if access.alignment() >= access.mode.bytes().into() {
        return builder.keep(insn);
    }
    let unit = access.alignment().min(context.target.word_bytes().into());
    let pieces = blocks::pieces(access.mode.bytes().into(), unit, usize::MAX).unwrap_or_default();
    let is_load = builder[insn].op == Op::Load;
    if access.mode.bytes() > context.target.word_bytes() {
        // No integer register could gather it, so it goes through an aligned copy.
        let copy = library::temporary(builder, access.mode);
        let bytes = Access { type_tag: 0, member_tag: 0, ..access };
        if is_load {
            blocks::copy(builder, copy, address, &pieces, bytes);
        }
        builder[insn].arguments_mut()[0] = copy;
        builder[insn].access = Access::new(access.mode);
        builder.keep(insn);
        if !is_load {
            blocks::copy(builder, address, copy, &pieces, bytes);
        }
        library::release(builder, copy);
    } else if is_load {
        let result = builder[insn].result();
        let mode = builder.mode(result);
        let value = load(builder, mode, address, &pieces, access);
        builder.replace(result, value);
    } else {
        let value = builder[insn].argument(1);
        store(builder, address, value, &pieces, access);
    }
}

fn integer_mode(mode: Mode) -> Mode {
    if mode.bytes() > 4 { Mode::DI } else { Mode::SI }
}

fn load(builder: &mut Builder, mode: Mode, address: Value, pieces: &[(u64, Mode)], access: Access) -> Value {
    let integer = integer_mode(mode);
    let mut value = builder.constant(integer, 0);
    for (index, &(offset, piece_mode)) in pieces.iter().enumerate() {
        let piece_address = builder.offset(address, offset as i64);
        let signed = access.signed && index + 1 == pieces.len();
        let piece = builder.load(integer, piece_address, Access { signed, ..access.part(piece_mode, offset) });
        let placed = builder.binary_constant(Code::Ashift, piece, 8 * offset as i64);
        value = builder.binary(Code::Ior, placed, value);
    }
    if mode.is_float() { builder.unary(Code::Bitcast, mode, value) } else { value }
}

fn store(builder: &mut Builder, address: Value, mut value: Value, pieces: &[(u64, Mode)], access: Access) {
    if access.mode.is_float() {
        value = builder.unary(Code::Bitcast, integer_mode(access.mode), value);
    }
    for &(offset, mode) in pieces {
        let piece = builder.binary_constant(Code::Lshiftrt, value, 8 * offset as i64);
        let piece_address = builder.offset(address, offset as i64);
        builder.store(piece_address, piece, access.part(mode, offset));
    }
}
