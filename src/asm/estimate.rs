//! How many bytes an asm statement may come to, judged from its template alone.

use crate::parse::cursor::{Cursor, statement_end};
use crate::parse::parse_number;

/// The longest that a line's instructions are, which is a `li` of 64 bits.
const LINE_BYTES: u64 = 32;
/// What is assumed of a count that depends on an operand or a symbol.
const UNKNOWN_COUNT: u64 = 64;

/// At least the size of the code, unless a count is unknown and large, or macros multiply it.
pub fn size_bound(template: &[u8]) -> u64 {
    let (mut total, mut position) = (0u64, 0);
    let mut repeats = vec![1u64];
    while position < template.len() {
        let (end, next) = statement_end(template, position);
        let mut cursor = Cursor::new(&template[..end], position);
        let mut word = cursor.word();
        while cursor.eat(b':') {
            word = cursor.word();
        }
        let times = repeats.last().copied().unwrap_or(1);
        let size = match word {
            b".rept" | b".rep" => {
                repeats.push(times.saturating_mul(count(cursor.item())));
                0
            }
            b".irp" | b".irpc" => {
                repeats.push(times.saturating_mul(cursor.rest().len() as u64));
                0
            }
            b".endr" => {
                repeats.pop();
                0
            }
            b".space" | b".skip" | b".zero" | b".nop" | b".nops" | b".balign" => count(cursor.item()),
            b".fill" => count(cursor.item()).saturating_mul(8),
            _ => LINE_BYTES.max((end - position) as u64),
        };
        total = total.saturating_add(size.saturating_mul(times));
        position = next;
    }
    total
}

/// A bound for an expression of numbers: their product, with the right side of `<<` as a power of two.
fn count(expression: &[u8]) -> u64 {
    let (mut cursor, mut bound, mut is_shift) = (Cursor::new(expression, 0), 1u64, false);
    while !cursor.is_at_end() {
        let word = cursor.word();
        if word.is_empty() {
            is_shift |= cursor.peek() == Some(b'<');
            if cursor.peek() == Some(b'%') {
                return UNKNOWN_COUNT;
            }
            cursor.advance(1);
            continue;
        }
        let Some(number) = parse_number(word).and_then(|number| u64::try_from(number).ok()) else {
            return UNKNOWN_COUNT;
        };
        bound = bound.saturating_mul(if std::mem::take(&mut is_shift) { 1 << number.min(63) } else { number.max(1) });
    }
    bound
}
