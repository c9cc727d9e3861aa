//! The text of diagnostics, in the layout of GCC's, which editors and build tools read.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

use crate::{Location, SourceMap};

/// How diagnostics look.
#[derive(Clone, Copy, Debug)]
pub struct Appearance {
    pub color: bool,
    /// Quote the source line, with a caret.
    pub source_lines: bool,
    /// End a warning with the option that controls it.
    pub option_names: bool,
}

impl Default for Appearance {
    fn default() -> Appearance {
        Appearance { color: false, source_lines: true, option_names: true }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Label {
    FatalError,
    Error,
    Warning,
    Note,
}

impl Label {
    fn text_and_color(self) -> (&'static str, &'static str) {
        match self {
            Label::FatalError => ("fatal error:", "1;31"),
            Label::Error => ("error:", "1;31"),
            Label::Warning => ("warning:", "1;35"),
            Label::Note => ("note:", "1;36"),
        }
    }
}

const BOLD: &str = "1";
const TAB_STOP: usize = 8;
/// How many bytes of a line are quoted on either side of the caret.
const QUOTED_BYTES: usize = 200;
/// How many of the innermost macros are named, besides the outermost.
const MACRO_TRAIL: usize = 8;

pub(crate) struct Renderer {
    appearance: Appearance,
    pub output: String,
    /// The inclusion whose trail was shown last, which is not shown again.
    last_inclusion: Location,
}

impl Renderer {
    pub fn new(appearance: Appearance) -> Renderer {
        Renderer { appearance, output: String::new(), last_inclusion: Location::NONE }
    }

    /// Writes a message at the spelling of `location`, then the macros that were expanded to reach it.
    pub fn message(&mut self, sources: &SourceMap, label: Label, location: Location, text: &str, option: &str) {
        // People cannot mend a system header's macro, so its use is shown instead.
        let location = sources.outside_system_macros(location);
        self.one_message(sources, label, location, text, option);
        let trail: Vec<_> =
            std::iter::successors(sources.invocation(location), |&(_, outer)| sources.invocation(outer)).collect();
        for (index, &(name, invocation)) in trail.iter().enumerate() {
            if index < MACRO_TRAIL || index + 1 == trail.len() {
                self.one_message(sources, Label::Note, invocation, &format!("in expansion of macro '{name}'"), "");
            }
        }
    }

    fn one_message(&mut self, sources: &SourceMap, label: Label, location: Location, text: &str, option: &str) {
        let location = sources.spelling(location);
        let (label, color) = label.text_and_color();
        let mut quotation = None;
        match sources.position(location).zip(sources.text_around(location)) {
            None => self.painted(BOLD, "rcc:"),
            Some((at, _)) if matches!(at.file.as_str(), "<built-in>" | "<command-line>") => {
                self.painted(BOLD, &format!("{}:", at.file));
            }
            Some((at, (source, offset))) => {
                self.include_trail(sources, location);
                let quoted = Quotation::new(source, offset, at.column as usize - 1);
                self.painted(BOLD, &format!("{}:{}:{}:", at.file, at.line, quoted.column));
                quotation = Some((at.line, quoted));
            }
        }
        self.output.push(' ');
        self.painted(color, label);
        self.output.push(' ');
        self.output.extend(text.chars().map(|character| if character == '\n' { '\n' } else { printable(character) }));
        if self.appearance.option_names && !option.is_empty() {
            self.output.push_str(" [");
            self.painted(color, option);
            self.output.push(']');
        }
        self.output.push('\n');
        if let Some((line, quoted)) = quotation
            && self.appearance.source_lines
        {
            let margin = format!("{line:5}");
            let _ = write!(self.output, "{margin} | {}\n{:2$} | ", quoted.text, "", margin.len());
            self.output.extend(std::iter::repeat_n(' ', quoted.caret));
            self.painted(color, &format!("^{}", "~".repeat(quoted.underline)));
            self.output.push('\n');
        }
    }

    fn include_trail(&mut self, sources: &SourceMap, location: Location) {
        let includer = |location| sources.line_mark(location).map_or(Location::NONE, |mark| mark.included_from);
        let mut directive = includer(location);
        if std::mem::replace(&mut self.last_inclusion, directive) == directive {
            return;
        }
        let mut lead = "In file included";
        while let Some(at) = sources.position(directive) {
            directive = includer(directive);
            let end = if directive == Location::NONE { ':' } else { ',' };
            let _ = writeln!(self.output, "{lead:16} from {}:{}{end}", at.file, at.line);
            lead = "";
        }
    }

    fn painted(&mut self, color: &str, text: &str) {
        if self.appearance.color {
            let _ = write!(self.output, "\x1b[{color}m{text}\x1b[m");
        } else {
            self.output.push_str(text);
        }
    }
}

/// A source line made fit for a terminal.
struct Quotation {
    text: String,
    /// The column of the place in the whole line, as it is displayed.
    column: usize,
    /// The width of `text` before the place.
    caret: usize,
    underline: usize,
}

impl Quotation {
    /// Quotes around `offset`, which is `bytes_before` into its line.
    fn new(source: &[u8], offset: usize, bytes_before: usize) -> Quotation {
        let shown_before = bytes_before.min(QUOTED_BYTES);
        let after = &source[offset..source.len().min(offset + QUOTED_BYTES)];
        let after = &after[..memchr::memchr(b'\n', after).unwrap_or(after.len())];
        let mut text = String::new();
        let caret = display(&mut text, 0, &source[offset - shown_before..offset]);
        display(&mut text, caret, after);
        let word = after.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        Quotation { text, column: bytes_before - shown_before + caret + 1, caret, underline: word.saturating_sub(1) }
    }
}

/// Appends `bytes` to a line that is `width` wide, and returns its new width.
fn display(line: &mut String, mut width: usize, bytes: &[u8]) -> usize {
    for character in String::from_utf8_lossy(bytes).chars() {
        if character == '\t' {
            let spaces = TAB_STOP - width % TAB_STOP;
            line.extend(std::iter::repeat_n(' ', spaces));
            width += spaces;
        } else {
            line.push(printable(character));
            width += printable(character).width().unwrap_or(1);
        }
    }
    width
}

/// Keeps a file's control characters from commanding the terminal.
fn printable(character: char) -> char {
    if character.is_control() && character != '\t' { char::REPLACEMENT_CHARACTER } else { character }
}
