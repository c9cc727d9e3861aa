//! The syntax of the conversions in formats of `printf`, `scanf`, `strftime` and `strfmon`.

use crate::FormatKind;

/// A width or a precision.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Amount {
    #[default]
    Absent,
    Fixed(u64),
    /// `*`, with any `N$`.
    Argument(Option<usize>),
}

/// A conversion specification, as written.
#[derive(Default)]
pub struct Conversion<'a> {
    /// From the `%` on.
    pub spelling: &'a [u8],
    /// `N$`.
    pub operand: Option<usize>,
    /// With `strftime`'s `E` and `O`, and `scanf`'s `*` and `m`.
    pub flags: Vec<u8>,
    pub width: Amount,
    pub precision: Amount,
    pub length: &'a [u8],
    /// There is none if the format ends first.
    pub letter: Option<u8>,
    /// A `[` that no `]` closes.
    pub is_unclosed: bool,
}

fn take_number(text: &mut &[u8]) -> Option<u64> {
    let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    let append = |number: u64, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    (!digits.is_empty()).then(|| digits.iter().fold(0, append))
}

fn take_operand(text: &mut &[u8]) -> Option<usize> {
    let mut rest = *text;
    let number = take_number(&mut rest)?;
    *text = rest.strip_prefix(b"$")?;
    Some(number as usize)
}

fn take_amount(text: &mut &[u8], allows_star: bool) -> Amount {
    if allows_star && let Some(rest) = text.strip_prefix(b"*") {
        *text = rest;
        return Amount::Argument(take_operand(text));
    }
    take_number(text).map_or(Amount::Absent, Amount::Fixed)
}

impl<'a> Conversion<'a> {
    /// Reads the conversion at the start of `text`, and moves past it. With `allocates_by_a`, `%as` is `%ms`.
    pub fn read(text: &mut &'a [u8], kind: FormatKind, allocates_by_a: bool) -> Conversion<'a> {
        const LENGTHS: [&[u8]; 16] =
            [b"hh", b"h", b"ll", b"l", b"L", b"q", b"j", b"z", b"Z", b"t", b"H", b"DD", b"D", b"wf", b"w", b""];
        let whole = *text;
        *text = &whole[1..];
        let mut it = Conversion::default();
        let (flags, late_flags): (&[u8], &[u8]) = match kind {
            FormatKind::Scanf => (b"*'I", b"m"),
            FormatKind::Strftime => (b"_-0^#", b"EO"),
            FormatKind::Strfmon => (b"^+(!-", b"#"),
            _ => (b" +#0-'I", b""),
        };
        if !matches!(kind, FormatKind::Strftime | FormatKind::Strfmon) {
            it.operand = take_operand(text);
        }
        it.take_flags(text, flags);
        // Any character may follow, as the one to fill with.
        while let (FormatKind::Strfmon, [b'=', _, rest @ ..]) = (kind, *text) {
            it.flags.push(b'=');
            *text = rest;
            it.take_flags(text, flags);
        }
        it.width = take_amount(text, kind == FormatKind::Printf);
        if kind == FormatKind::Strfmon && matches!(text, [b'#', b'0'..=b'9', ..]) {
            it.take_flags(text, late_flags);
            take_number(text);
        }
        if matches!(kind, FormatKind::Printf | FormatKind::Strfmon)
            && let Some(rest) = text.strip_prefix(b".")
        {
            *text = rest;
            it.precision = match take_amount(text, kind == FormatKind::Printf) {
                Amount::Absent => Amount::Fixed(0),
                amount => amount,
            };
        }
        if kind != FormatKind::Strfmon {
            it.take_flags(text, late_flags);
        }
        if allocates_by_a && kind == FormatKind::Scanf && matches!(text, [b'a', b's' | b'S' | b'[', ..]) {
            it.take_flags(text, b"a");
        }
        if kind != FormatKind::Strftime {
            let letters = LENGTHS.iter().find(|length| text.starts_with(length)).map_or(0, |length| length.len());
            let is_sized = text.starts_with(b"w");
            let digits = text[letters..].iter().take_while(|byte| is_sized && byte.is_ascii_digit()).count();
            if !is_sized || matches!(&text[letters..letters + digits], b"8" | b"16" | b"32" | b"64") {
                it.length = text.split_off(..letters + digits).unwrap_or_default();
            }
        }
        it.letter = text.split_off_first().copied();
        if kind == FormatKind::Scanf && it.letter == Some(b'[') {
            let start = 1 + usize::from(text.starts_with(b"^"));
            let end = text.iter().skip(start).position(|&byte| byte == b']');
            it.is_unclosed = end.is_none();
            *text = end.map_or(&[], |end| &text[start + end + 1..]);
        }
        it.spelling = &whole[..whole.len() - text.len()];
        it
    }

    fn take_flags(&mut self, text: &mut &[u8], set: &[u8]) {
        let count = text.iter().take_while(|byte| set.contains(byte)).count();
        self.flags.extend(text.split_off(..count).unwrap_or_default());
    }

    pub fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }
}
