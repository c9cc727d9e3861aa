//! Does in registers what storing a value and loading some of its bytes would do.
//!
//! A raw value holds the bytes of a memory mode in its low bits. The bits above them are unspecified.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Builder, Value};

/// The mode of a raw value.
pub fn raw_mode(memory: Mode) -> Mode {
    if memory.is_integer() { container(memory) } else { memory }
}

/// The integer mode that holds the bits of `mode`.
pub fn container(mode: Mode) -> Mode {
    Mode::integer_of_bytes(mode.bytes().max(4).into()).expect("a scalar has an integer's size")
}

/// Whether the bytes of such a value cannot be reached through an integer mode.
pub fn is_opaque(mode: Mode, word: Mode) -> bool {
    mode.is_scalable() || mode.bytes() > 2 * word.bytes()
}

fn reinterpret(builder: &mut Builder, value: Value, mode: Mode) -> Value {
    if builder.mode(value) == mode { value } else { builder.unary(Code::Bitcast, mode, value) }
}

/// The raw value of the `memory` mode that starts at byte `position` of `value`.
pub fn extract(builder: &mut Builder, value: Value, position: u64, memory: Mode) -> Value {
    if position == 0 && builder.mode(value) == raw_mode(memory) {
        return value;
    }
    let bits = reinterpret(builder, value, container(builder.mode(value)));
    let lowered = shift(builder, Code::Lshiftrt, bits, position);
    let resized = builder.resize(lowered, container(memory), false);
    reinterpret(builder, resized, raw_mode(memory))
}

/// `size` bytes, from byte `from` of `value`, that go to byte `to` of a larger whole.
pub struct Part {
    pub value: Value,
    pub from: u64,
    pub to: u64,
    pub size: u64,
}

/// The raw value of the `memory` mode that is made of `parts`. Any other bytes are unspecified.
pub fn assemble(builder: &mut Builder, parts: &[Part], memory: Mode) -> Value {
    if let [Part { value, from, to: 0, size }] = *parts
        && size == u64::from(memory.bytes())
    {
        return extract(builder, value, from, memory);
    }
    let mode = container(memory);
    let mut whole = builder.constant(mode, 0);
    for part in parts {
        let bits = reinterpret(builder, part.value, container(builder.mode(part.value)));
        let mut bits = shift(builder, Code::Lshiftrt, bits, part.from);
        if part.size < builder.mode(bits).bytes().into() {
            bits = builder.extend_low_bits(bits, part.size as u32 * 8, false);
        }
        let resized = builder.resize(bits, mode, false);
        let placed = shift(builder, Code::Ashift, resized, part.to);
        whole = if builder.bits(whole) == Some(0) { placed } else { builder.binary(Code::Ior, whole, placed) };
    }
    reinterpret(builder, whole, raw_mode(memory))
}

/// What a load with this access, giving a value of `mode`, makes of a raw value.
pub fn extend(builder: &mut Builder, mut raw: Value, access: Access, mode: Mode) -> Value {
    if !mode.is_integer() {
        return raw;
    }
    if access.mode < builder.mode(raw) {
        raw = builder.extend_low_bits(raw, access.mode.bits(), access.signed);
    }
    builder.resize(raw, mode, access.signed)
}

/// The raw value of the `memory` mode whose every byte is the low byte of the SI value `byte`.
pub fn splat(builder: &mut Builder, byte: Value, memory: Mode) -> Value {
    const ONE_IN_EACH_BYTE: u128 = u128::MAX / 0xff;
    if let Some(byte) = builder.integer(byte) {
        return builder.constant_bits(raw_mode(memory), (ONE_IN_EACH_BYTE * u128::from(byte as u8)) & memory.mask());
    }
    let byte = builder.extend_low_bits(byte, 8, false);
    let byte = builder.resize(byte, container(memory), false);
    let ones = builder.constant_bits(container(memory), ONE_IN_EACH_BYTE & memory.mask());
    let bits = builder.binary(Code::Mult, byte, ones);
    reinterpret(builder, bits, raw_mode(memory))
}

fn shift(builder: &mut Builder, code: Code, value: Value, bytes: u64) -> Value {
    if bytes == 0 { value } else { builder.binary_constant(code, value, bytes as i64 * 8) }
}
