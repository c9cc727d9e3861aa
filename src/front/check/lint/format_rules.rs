//! The conversions that formats may hold: what each takes, which flags it allows, and where it comes from.

use rcc_base::Standard::{self, *};

use crate::FormatKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Nothing,
    Signed,
    Unsigned,
    Real,
    Character,
    Text,
    WideCharacter,
    WideText,
    Pointer,
    /// Where to store the count so far.
    Count,
}

pub(super) struct Rule {
    letters: &'static [u8],
    pub takes: Takes,
    /// Here `w` stands for a width, and `p` for a precision.
    pub flags: &'static [u8],
    /// There is none for an extension.
    pub since: Option<Standard>,
}

const fn rule(letters: &'static [u8], takes: Takes, flags: &'static [u8], since: Option<Standard>) -> Rule {
    Rule { letters, takes, flags, since }
}

#[rustfmt::skip]
const PRINTF: &[Rule] = &[
    rule(b"di",  Takes::Signed,        b"wp-0+ 'I",  Some(C89)),
    rule(b"u",   Takes::Unsigned,      b"wp-0'I",    Some(C89)),
    rule(b"oxX", Takes::Unsigned,      b"wp-0#",     Some(C89)),
    rule(b"bB",  Takes::Unsigned,      b"wp-0#",     Some(C23)),
    rule(b"fgG", Takes::Real,          b"wp-0+ #'I", Some(C89)),
    rule(b"F",   Takes::Real,          b"wp-0+ #'I", Some(C99)),
    rule(b"eE",  Takes::Real,          b"wp-0+ #I",  Some(C89)),
    rule(b"aA",  Takes::Real,          b"wp-0+ #",   Some(C99)),
    rule(b"c",   Takes::Character,     b"w-",        Some(C89)),
    rule(b"s",   Takes::Text,          b"wp-",       Some(C89)),
    rule(b"p",   Takes::Pointer,       b"w-",        Some(C89)),
    rule(b"n",   Takes::Count,         b"",          Some(C89)),
    rule(b"C",   Takes::WideCharacter, b"w-",        None),
    rule(b"S",   Takes::WideText,      b"wp-",       None),
    rule(b"m",   Takes::Nothing,       b"wp-#",      None),
];

#[rustfmt::skip]
const SCANF: &[Rule] = &[
    rule(b"di",    Takes::Signed,   b"*w'I", Some(C89)),
    rule(b"u",     Takes::Unsigned, b"*w'I", Some(C89)),
    rule(b"oxX",   Takes::Unsigned, b"*w",   Some(C89)),
    rule(b"b",     Takes::Unsigned, b"*w",   Some(C23)),
    rule(b"efgEG", Takes::Real,     b"*w'",  Some(C89)),
    rule(b"aAF",   Takes::Real,     b"*w'",  Some(C99)),
    rule(b"c",     Takes::Text,     b"*wm",  Some(C89)),
    rule(b"s[",    Takes::Text,     b"*wma", Some(C89)),
    rule(b"p",     Takes::Pointer,  b"*w",   Some(C89)),
    rule(b"n",     Takes::Count,    b"",     Some(C89)),
    rule(b"C",     Takes::WideText, b"*wm",  None),
    rule(b"S",     Takes::WideText, b"*wma", None),
];

#[rustfmt::skip]
const STRFTIME: &[Rule] = &[
    rule(b"aAZ",        Takes::Nothing, b"^#",     Some(C89)),
    rule(b"bB",         Takes::Nothing, b"^#O",    Some(C89)),
    rule(b"h",          Takes::Nothing, b"^#",     Some(C99)),
    rule(b"cxX",        Takes::Nothing, b"E",      Some(C89)),
    rule(b"dHIjmMSUwW", Takes::Nothing, b"w-_0O",  Some(C89)),
    rule(b"egGuV",      Takes::Nothing, b"w-_0O",  Some(C99)),
    rule(b"kls",        Takes::Nothing, b"w-_0O",  None),
    rule(b"yY",         Takes::Nothing, b"w-_0EO", Some(C89)),
    rule(b"C",          Takes::Nothing, b"w-_0EO", Some(C99)),
    rule(b"p",          Takes::Nothing, b"#",      Some(C89)),
    rule(b"z",          Takes::Nothing, b"O",      Some(C99)),
    rule(b"DFnrRtT",    Takes::Nothing, b"",       Some(C99)),
    rule(b"P",          Takes::Nothing, b"",       None),
];

const STRFMON: &[Rule] = &[rule(b"in", Takes::Real, b"wp#=^+(!-", Some(C89))];

pub(super) fn find(kind: FormatKind, letter: u8) -> Option<&'static Rule> {
    let rules = match kind {
        FormatKind::Printf => PRINTF,
        FormatKind::Scanf => SCANF,
        FormatKind::Strfmon => STRFMON,
        FormatKind::Strftime | FormatKind::Other => STRFTIME,
    };
    rules.iter().find(|rule| rule.letters.contains(&letter))
}

/// The pairs of flags that do not go together.
pub(super) fn conflicts(kind: FormatKind) -> &'static [&'static [u8; 2]] {
    match kind {
        FormatKind::Printf => &[b" +", b"0-"],
        FormatKind::Scanf => &[b"am"],
        FormatKind::Strfmon => &[b"+("],
        FormatKind::Strftime | FormatKind::Other => &[b"EO", b"-_", b"-0", b"_0", b"^#"],
    }
}

/// The standard that brought a flag to a conversion, if any did.
pub(super) fn flag_since(kind: FormatKind, flag: u8, letter: u8) -> Option<Standard> {
    match (kind, flag) {
        (FormatKind::Strftime, b'O') if b"bB".contains(&letter) => Some(C23),
        (FormatKind::Strftime, b'O') if b"CgGjYz".contains(&letter) => None,
        (FormatKind::Strftime, b'E' | b'O') => Some(C99),
        (FormatKind::Strftime, _) | (_, b'\'' | b'I' | b'm' | b'a') => None,
        _ => Some(C89),
    }
}

/// The standard that brought a length modifier to a conversion, if any did.
pub(super) fn length_since(kind: FormatKind, length: &[u8], takes: Takes) -> Option<Standard> {
    match (length, takes) {
        (b"L", Takes::Real) | (b"" | b"h", _) => Some(C89),
        (b"l", Takes::Real) if kind == FormatKind::Printf => Some(C99),
        (b"l", Takes::Character | Takes::Text) => Some(C94),
        (b"l", _) => Some(C89),
        (b"L" | b"q" | b"Z", _) => None,
        ([b'w', ..], _) => Some(C23),
        _ => Some(C99),
    }
}
