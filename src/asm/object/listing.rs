//! Listings, as `-a` asks for them: each line of the source beside its offset and its bytes, in GNU as's columns.

use std::ffi::OsStr;
use std::io::Write;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use rustc_hash::FxHashMap;

use super::image::Image;
use super::{Definition, Knowledge, Object, Place, Value};

const BYTES_PER_ROW: usize = 4;
/// A line that makes more bytes than these rows hold shows only the first.
const MOST_ROWS: usize = 5;

/// The letters after `-a`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListingStyle {
    /// `l`.
    pub has_assembly: bool,
    /// `h`: the lines that `.loc` names.
    pub has_source: bool,
    /// `m`.
    pub has_expansions: bool,
    /// `s`.
    pub has_symbols: bool,
    /// `c`: the lines that a conditional skips are left out.
    pub omits_skipped: bool,
    /// `d`: so are the directives for debuggers.
    pub omits_debugging: bool,
}

enum Entry {
    Line { number: usize, text: Vec<u8>, is_expansion: bool, spans: Vec<Range<Place>> },
    Source { file: u32, line: u32 },
}

#[derive(Default)]
pub(crate) struct Listing {
    pub style: ListingStyle,
    /// How many more `.nolist` there have been than `.list`.
    pub suppression: i32,
    /// The files that `.file` has numbered.
    pub files: FxHashMap<u32, Vec<u8>>,
    entries: Vec<Entry>,
    pub text: Vec<u8>,
}

/// A file that `.loc` names, and the last of its lines that has been shown.
struct SourceFile {
    lines: Vec<Vec<u8>>,
    shown: usize,
}

impl Listing {
    pub fn new(style: ListingStyle) -> Listing {
        Listing { style, ..Listing::default() }
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Returns whether the line is listed.
    pub fn add_line(&mut self, number: usize, text: &[u8], is_expansion: bool) -> bool {
        let is_debugging = [&b".loc"[..], b".cfi_"].iter().any(|start| text.trim_ascii_start().starts_with(start));
        let is_listed = self.suppression <= 0
            && (self.style.has_expansions || !is_expansion)
            && !(self.style.omits_debugging && is_debugging);
        if is_listed {
            self.entries.push(Entry::Line {
                number,
                text: text.trim_ascii_end().into(),
                is_expansion,
                spans: Vec::new(),
            });
        }
        is_listed
    }

    /// Gives the latest line what one of its statements wrote.
    pub fn add_bytes(&mut self, span: Range<Place>) {
        if let Some(Entry::Line { spans, .. }) = self.entries.last_mut()
            && span.start.part == span.end.part
            && span.start < span.end
        {
            spans.push(span);
        }
    }

    pub fn add_source(&mut self, file: u32, line: u32) {
        if self.style.has_source {
            self.entries.push(Entry::Source { file, line });
        }
    }

    /// Shows a line of a source file, and those before it that have not been shown.
    fn write_source(&self, text: &mut Vec<u8>, sources: &mut FxHashMap<u32, SourceFile>, file: u32, line: usize) {
        let Some(name) = self.files.get(&file).map(|name| OsStr::from_bytes(name)) else { return };
        let source = sources.entry(file).or_insert_with(|| {
            let bytes = std::fs::read(name).unwrap_or_default();
            SourceFile { lines: bytes.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect(), shown: 0 }
        });
        let first = if line == source.shown { line } else { source.shown.min(line.saturating_sub(1)) };
        for (index, content) in source.lines.iter().enumerate().take(line).skip(first) {
            let _ = write!(text, "{:4}:{:<14} **** ", index + 1, name.to_string_lossy());
            text.extend(content.trim_ascii_end().iter().chain(b"\n"));
        }
        source.shown = source.shown.max(line);
    }
}

impl Object<'_> {
    pub(super) fn write_listing(&self, listing: &mut Listing, images: &[Image]) {
        let (mut text, mut sources) = (Vec::new(), FxHashMap::default());
        for entry in &listing.entries {
            match entry {
                &Entry::Source { file, line } => listing.write_source(&mut text, &mut sources, file, line as usize),
                Entry::Line { number, text: line, is_expansion, spans } if listing.style.has_assembly => {
                    let pieces = spans.iter().flat_map(|span| self.bytes_of(span, images));
                    let bytes: Vec<u8> = pieces.take(BYTES_PER_ROW * MOST_ROWS).collect();
                    let mut rows = bytes.chunks(BYTES_PER_ROW).map(hexadecimal);
                    let offset = spans.first().map(|span| format!("{:04x}", self.address(span.start)));
                    let (first, mark) = (rows.next().unwrap_or_default(), if *is_expansion { "> " } else { "" });
                    let _ = write!(text, "{number:4} {:4} {first:8} \t{mark}", offset.unwrap_or_default());
                    text.extend(line.iter().chain(b"\n"));
                    rows.for_each(|row| _ = writeln!(text, "{number:4}      {row}"));
                }
                Entry::Line { .. } => {}
            }
        }
        if listing.style.has_symbols {
            self.list_symbols(&mut text);
        }
        listing.text = text;
    }

    fn bytes_of<'i>(&self, span: &Range<Place>, images: &'i [Image]) -> impl Iterator<Item = u8> + 'i {
        let image = &images[self.section_of(span.start)].bytes;
        let (start, end) = (self.address(span.start) as usize, self.address(span.end) as usize);
        // A section of zeros has no image.
        (start..end).map(|offset| image.get(offset).copied().unwrap_or(0))
    }

    fn list_symbols(&self, text: &mut Vec<u8>) {
        let (mut defined, mut undefined) = (String::new(), String::new());
        for id in self.symbol_ids() {
            let (name, width) = (self.symbols[id].name.as_str(), 2 * usize::from(self.word_size()));
            if name.is_empty() || name.starts_with(".L") || name.starts_with('$') {
                continue;
            } else if matches!(self.symbols[id].definition, Definition::Undefined) {
                undefined += &format!("{name}\n");
            } else if let Some(value) = self.evaluate(Value::symbol(id, 0), Knowledge::LAYOUT) {
                let place = value.plus.and_then(|id| self.place_of(id));
                let home = if value.plus.is_none() { "*ABS*" } else { "*COM*" };
                let section = place.map_or(home, |place| self.sections[self.section_of(place)].header.name.as_str());
                let address = place.map_or(0, |place| self.address(place)).wrapping_add_signed(value.constant);
                defined += &format!("{section:>24}:{address:0width$x} {name}\n");
            }
        }
        for (title, names) in [("DEFINED", defined), ("UNDEFINED", undefined)] {
            let _ = write!(text, "\n{}{title} SYMBOLS\n{names}", if names.is_empty() { "NO " } else { "" });
        }
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}
