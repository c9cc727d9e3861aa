//! Warns of text that does not mean what it shows: trigraphs, and Unicode's controls of the direction of writing.

use rcc_base::{Diagnostics, Location, Warning, bidi};

/// The first byte of every control in UTF-8.
const LEAD_BYTE: u8 = 0xe2;

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Code,
    LineComment,
    BlockComment,
    Quoted(u8),
}

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Embedding,
    Isolate,
    EndEmbedding,
    EndIsolate,
    Mark,
}

fn control(code: u32) -> Option<Control> {
    Some(match code {
        0x202a | 0x202b | 0x202d | 0x202e => Control::Embedding,
        0x202c => Control::EndEmbedding,
        0x2066..=0x2068 => Control::Isolate,
        0x2069 => Control::EndIsolate,
        0x200e | 0x200f => Control::Mark,
        _ => return None,
    })
}

/// The character that a text starts with, if it may be a control.
fn leading_code(text: &[u8], reads_escapes: bool) -> Option<u32> {
    let digits = match text {
        [LEAD_BYTE, ..] => return str::from_utf8(text.get(..3)?).ok()?.chars().next().map(u32::from),
        _ if !reads_escapes => return None,
        [b'\\', b'u', b'{', rest @ ..] => &rest[..rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count()],
        [b'\\', b'u', rest @ ..] => rest.get(..4)?,
        [b'\\', b'U', rest @ ..] => rest.get(..8)?,
        _ => return None,
    };
    u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// Each warning about a text, with its offset.
fn find(text: &[u8], controls: u64, minds_trigraphs: bool) -> Vec<(Warning, usize, String)> {
    let (mut found, mut open, mut context, mut offset) = (Vec::new(), Vec::new(), Context::Code, 0);
    while let rest @ [byte, ..] = &text[offset.min(text.len())..] {
        let is_comment = matches!(context, Context::LineComment | Context::BlockComment);
        if let [b'?', b'?', last, after @ ..] = rest
            && minds_trigraphs
            && b"=/'()!<>-".contains(last)
            && (!is_comment || *last == b'/' && after.starts_with(b"\n"))
        {
            let message = format!("trigraph ??{} ignored, use -trigraphs to enable", char::from(*last));
            found.push((Warning::Trigraphs, offset, message));
        }
        if let Some(code) = leading_code(rest, controls & bidi::ESCAPES != 0 && !is_comment)
            && let Some(control) = control(code)
        {
            if controls & bidi::ANY != 0 {
                found.push((Warning::BidiChars, offset, format!("found problematic Unicode character U+{code:04X}")));
            }
            let is_escape = *byte == b'\\';
            let closed = match control {
                Control::Embedding | Control::Isolate => {
                    open.push((control, is_escape));
                    None
                }
                Control::EndEmbedding => open.pop_if(|last| last.0 == Control::Embedding),
                Control::EndIsolate => {
                    let start = open.iter().rposition(|it| it.0 == Control::Isolate);
                    open.drain(start.unwrap_or(open.len())..).next()
                }
                Control::Mark => None,
            };
            // An editor obeys only the one that is no escape.
            if closed.is_some_and(|(_, was_escape)| was_escape != is_escape) && controls & bidi::ANY == 0 {
                found.push((
                    Warning::BidiChars,
                    offset,
                    "only one of a pair of bidirectional controls is an escape".to_owned(),
                ));
            }
        }
        let (next, length) = match (context, rest) {
            (Context::Code, [b'/', b'/', ..]) => (Context::LineComment, 2),
            (Context::Code, [b'/', b'*', ..]) => (Context::BlockComment, 2),
            (Context::Code, [quote @ (b'"' | b'\''), ..]) => (Context::Quoted(*quote), 1),
            (Context::BlockComment, [b'*', b'/', ..]) => (Context::Code, 2),
            (Context::BlockComment, _) => (context, 1),
            (_, [b'\\', b'\n', ..]) | (Context::Quoted(_), [b'\\', b'\\' | b'"' | b'\'', ..]) => (context, 2),
            (_, [b'\n', ..]) => (Context::Code, 1),
            (Context::Quoted(quote), _) if quote == *byte => (Context::Code, 1),
            _ => (context, 1),
        };
        let ends_word =
            context == Context::Code && byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_\\{}".contains(byte);
        if (next != context || *byte == b'\n' || ends_word)
            && !std::mem::take(&mut open).is_empty()
            && controls & bidi::ANY == 0
            && controls != 0
        {
            found.push((Warning::BidiChars, offset, "unpaired bidirectional control character detected".to_owned()));
        }
        (context, offset) = (next, offset + length);
    }
    found
}

/// Checks the file that holds `end`, once it has been read and its pragmas are known.
pub(crate) fn check_file(diagnostics: &Diagnostics, end: Location) {
    let sources = diagnostics.sources();
    let (Some(start), Some((text, _))) = (sources.file_start(end), sources.text_around(end)) else { return };
    let controls = diagnostics.value(Warning::BidiChars, end).unwrap_or(0);
    let has_trigraphs = diagnostics.is_enabled(Warning::Trigraphs, end) && memchr::memmem::find(text, b"??").is_some();
    if has_trigraphs || controls & bidi::ESCAPES != 0 || controls != 0 && memchr::memchr(LEAD_BYTE, text).is_some() {
        for (warning, offset, message) in find(text, controls, has_trigraphs) {
            diagnostics.warning(warning, start.advanced(offset), message);
        }
    }
}
