//! The range of the usual immediate, which is also that of a displacement. Too many rewrites ask for it to look it up each
//! time, so it is read from the description when rcc is built.

const DEFINITION: &[u8] = include_bytes!("../../md/opcodes/immediate.md");

/// The number at the end of the definition.
pub const BITS: u32 = match DEFINITION.trim_ascii_end() {
    [.., b' ', tens, ones, b')', b')'] => 10 * (*tens - b'0') as u32 + (*ones - b'0') as u32,
    _ => panic!("the immediate's definition must end in its width"),
};

/// The least positive number that does not fit.
pub const LIMIT: i64 = 1 << (BITS - 1);

#[inline]
pub fn is_small(integer: i64) -> bool {
    (-LIMIT..LIMIT).contains(&integer)
}

/// The part of an integer that an immediate can add, so that the rest has those bits clear.
#[inline]
pub fn low_part(integer: i64) -> i64 {
    integer << (64 - BITS) >> (64 - BITS)
}
