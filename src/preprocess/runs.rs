//! The lengths of runs of bytes. Sixteen bytes are tested at once, so that the end of a run is seldom a branch that the
//! processor guesses wrong.

use wide::u8x16;

/// How many letters, digits and underscores start the text.
#[inline(always)]
pub(crate) fn word_length(text: &[u8]) -> usize {
    let within = |bytes: u8x16, first: u8, last: u8| {
        let offsets = bytes - u8x16::splat(first);
        offsets.min(u8x16::splat(last - first)).cmp_eq(offsets)
    };
    length_before(text, |bytes| {
        !(within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'0', b'9') | among(bytes, *b"_"))
    })
}

/// How many spaces and tabs start the text.
#[inline(always)]
pub(crate) fn blank_length(text: &[u8]) -> usize {
    length_before(text, |bytes| !among(bytes, *b" \t"))
}

/// How many bytes come before the first that may end a line, or start a comment, a literal or a splice.
#[inline(always)]
pub(crate) fn plain_length(text: &[u8]) -> usize {
    length_before(text, |bytes| among(bytes, *b"\n/\\\"'"))
}

/// The same, where also `#`, `%:` and the `V` of `__VA_ARGS__` end the run.
#[inline(always)]
pub(crate) fn plain_body_length(text: &[u8]) -> usize {
    length_before(text, |bytes| among(bytes, *b"\n/\\\"'#%V"))
}

#[inline(always)]
fn among<const COUNT: usize>(bytes: u8x16, members: [u8; COUNT]) -> u8x16 {
    members.iter().fold(u8x16::splat(0), |found, &member| found | bytes.cmp_eq(u8x16::splat(member)))
}

/// `ends` marks the bytes that end the run. A newline must be one of them.
#[inline(always)]
fn length_before(text: &[u8], ends: impl Fn(u8x16) -> u8x16) -> usize {
    let marks = |chunk| ends(u8x16::new(chunk)).move_mask();
    let (chunks, rest) = text.as_chunks::<16>();
    for (index, &chunk) in chunks.iter().enumerate() {
        if let marks @ 1.. = marks(chunk) {
            return 16 * index + marks.trailing_zeros() as usize;
        }
    }
    if rest.is_empty() { text.len() } else { 16 * chunks.len() + marks(padded(rest)).trailing_zeros() as usize }
}

#[cold]
#[inline(never)]
fn padded(end: &[u8]) -> [u8; 16] {
    let mut chunk = [b'\n'; 16];
    chunk[..end.len()].copy_from_slice(end);
    chunk
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_place() {
        for (byte, place) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |place| (byte, place))) {
            let check = |length: fn(&[u8]) -> usize, filler: u8, goes_on: bool| {
                let mut text = [filler; 40];
                text[place] = byte;
                assert_eq!(length(&text), if goes_on { text.len() } else { place }, "{byte} at {place}");
            };
            check(word_length, b'a', byte.is_ascii_alphanumeric() || byte == b'_');
            check(blank_length, b' ', b" \t".contains(&byte));
            check(plain_body_length, b'a', !b"\n/\\\"'#%V".contains(&byte));
            check(plain_length, b'a', !b"\n/\\\"'".contains(&byte));
        }
    }
}
