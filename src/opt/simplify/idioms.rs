//! Recognizes rotates and byte swaps that were written with shifts and masks.

use rcc_machine::Code::*;
use rcc_machine::Mode;
use rcc_rtl::{Context, Value};

use super::{Binary, Simplifier};
use crate::analysis::is_tracked;

/// Enough for a chain of eight bytes, each masked, extended and shifted.
const SHUFFLE_DEPTH: u32 = 12;

/// The least that it takes to swap two bytes by shifts.
const SHIFTED_SWAP_BYTES: u32 = 12;

/// For each byte of a value, which byte of another value it is. `None` is a zero.
type Bytes = [Option<(Value, u32)>; 8];

/// Whether the machine has an instruction, or little more, that reverses the bytes of a word.
pub fn has_quick_swap(context: &Context, mode: Mode) -> bool {
    let word = mode.min(context.target.word_mode());
    context.machine.cost(Bswap, word, word).is_some_and(|cost| cost.bytes <= SHIFTED_SWAP_BYTES)
}

impl Simplifier<'_> {
    /// Matches `x << a` combined with `x >> b`, where `a + b` is the width.
    pub(super) fn rotation(&mut self, operation: Binary) -> Option<Value> {
        let width = i64::from(operation.mode.bits());
        let (x, up, down) = operation.orders().into_iter().find_map(|(first, second)| {
            let ((x, up), (y, down)) = (self.binary_of(first, Ashift)?, self.binary_of(second, Lshiftrt)?);
            (x == y && operation.code != And).then_some((x, up, down))
        })?;
        if let Some((up_count, down_count)) = self.integer(up).zip(self.integer(down)) {
            return ((1..width).contains(&up_count) && down_count == width - up_count)
                .then(|| self.binary(Rotatert, x, down));
        }
        // With a count of zero both halves are `x`, which only `ior` makes `x` again.
        match operation.code {
            Ior if self.are_opposite_counts(down, up, width) => Some(self.binary(Rotate, x, up)),
            Ior if self.are_opposite_counts(up, down, width) => Some(self.binary(Rotatert, x, down)),
            _ => None,
        }
    }

    /// Whether `negated` is `-count`, modulo the width.
    fn are_opposite_counts(&self, negated: Value, count: Value, width: i64) -> bool {
        let essence = |value: Value| {
            let narrow = self.unary_of(value, SignExtend).or_else(|| self.unary_of(value, ZeroExtend));
            self.stripped(narrow.unwrap_or(value), width - 1)
        };
        match self.operation_of(essence(negated)) {
            Some((Neg, &[x])) => essence(x) == essence(count),
            Some((Minus, &[minuend, x])) => {
                self.integer(minuend).is_some_and(|minuend| minuend % width == 0) && essence(x) == essence(count)
            }
            _ => false,
        }
    }

    /// Matches a value put together from the bytes of one other, in their order or the reverse.
    pub(super) fn byte_shuffle(&mut self, operation: Binary) -> Option<Value> {
        let Binary { code, mode, left, right, .. } = operation;
        let (left_bits, right_bits) = (self.known(left).possible(), self.known(right).possible());
        if code == And || left_bits & right_bits != 0 || (left_bits | right_bits) & 0xffff != 0xffff {
            return None;
        }
        let bytes = self.merged_bytes(left, right, SHUFFLE_DEPTH)?;
        let count = bytes.iter().position(Option::is_none).unwrap_or(8);
        let (source, _) = bytes[0]?;
        let takes = |position: &dyn Fn(usize) -> usize| {
            let expected = |index: usize| (index < count).then(|| (source, position(index) as u32));
            bytes.iter().enumerate().all(|(index, &byte)| byte == expected(index))
        };
        let bits = count as u32 * 8;
        if takes(&|index| index) {
            let whole = self.resize(source, mode, false);
            return Some(if bits < mode.bits() { self.extend_low_bits(whole, bits, false) } else { whole });
        }
        // Without an instruction for it, swapping a whole word to keep half would be dearer than the shifts.
        if !takes(&|index| count - 1 - index) || bits < mode.bits() && !has_quick_swap(self.context, mode) {
            return None;
        }
        let whole = self.resize(source, mode, false);
        let swapped = self.same_mode(Bswap, whole);
        Some(self.binary_constant(Lshiftrt, swapped, (mode.bits() - bits).into()))
    }

    fn merged_bytes(&self, left: Value, right: Value, depth: u32) -> Option<Bytes> {
        let mut bytes = self.bytes_of(left, depth);
        for (byte, other) in bytes.iter_mut().zip(self.bytes_of(right, depth)) {
            if byte.and(other).is_some() {
                return None;
            }
            *byte = byte.or(other);
        }
        Some(bytes)
    }

    fn bytes_of(&self, value: Value, depth: u32) -> Bytes {
        let mut bytes =
            self.traced_bytes(value, depth).unwrap_or_else(|| std::array::from_fn(|index| Some((value, index as u32))));
        let possible = self.mode(value).unsigned(self.known(value).possible());
        for (byte, bits) in bytes.iter_mut().zip(possible.to_le_bytes()) {
            if bits == 0 {
                *byte = None;
            }
        }
        bytes
    }

    /// Follows an operation that only moves and clears whole bytes.
    fn traced_bytes(&self, value: Value, depth: u32) -> Option<Bytes> {
        let (code, operands) = self.operation_of(value)?;
        if depth == 0 {
            return None;
        }
        let (first, size) = (operands[0], self.mode(value).bytes() as usize);
        if !is_tracked(self.mode(first)) {
            return None;
        }
        let constant = operands.get(1).and_then(|&right| self.integer(right));
        let count = constant
            .filter(|&count| count % 8 == 0 && (0..size as i64 * 8).contains(&count))
            .map(|count| count as usize / 8);
        let moved = |from: &dyn Fn(usize) -> Option<usize>| {
            let bytes = self.bytes_of(first, depth - 1);
            Some(std::array::from_fn(|index| if index < size { *bytes.get(from(index)?)? } else { None }))
        };
        match (code, constant, count) {
            (Ior | Xor | Plus, None, _) if self.known(first).possible() & self.known(operands[1]).possible() == 0 => {
                self.merged_bytes(first, operands[1], depth - 1)
            }
            (And, Some(mask), _) if mask.to_le_bytes().iter().all(|&byte| byte == 0 || byte == 0xff) => {
                moved(&|index| (mask.to_le_bytes()[index] != 0).then_some(index))
            }
            (Ashift, _, Some(count)) => moved(&|index| index.checked_sub(count)),
            (Lshiftrt, _, Some(count)) => moved(&|index| Some(index + count)),
            (Rotatert, _, Some(count)) => moved(&|index| Some((index + count) % size)),
            (Bswap, ..) => moved(&|index| (size - 1).checked_sub(index)),
            (ZeroExtend | Truncate, ..) => moved(&Some),
            (SignExtend, ..) if self.known(first).is_nonnegative() => moved(&Some),
            _ => None,
        }
    }
}
