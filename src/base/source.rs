//! Source locations, each a single word.
//!
//! Every inclusion of a file takes a range of the lower half of a 32-bit space. Every macro expansion takes a range of
//! the upper half, as long as the text of the macro's body, so a token of the body keeps its offset. Such a location
//! leads two ways: to its *spelling* in the `#define`, and to the *invocation*, which may itself lie in an expansion.
//! The tokens of a macro's arguments keep the locations that they had.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Name;

/// A byte of some source file, or of a macro's expansion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Location(u32);

const FIRST_EXPANSION: u32 = 1 << 31;

/// Expansions past this many are not recorded, which bounds the memory that they take.
const RECORDED_EXPANSIONS: usize = 1 << 22;

impl Location {
    /// For what has no source, such as the command line.
    pub const NONE: Location = Location(0);

    /// This with a name, as one number.
    #[inline]
    pub fn with_name(self, name: crate::Name) -> NamedLocation {
        NamedLocation(u64::from(self.0) << u32::BITS | u64::from(name.0))
    }

    /// The location `bytes` further on in the same file.
    #[inline]
    pub fn advanced(self, bytes: usize) -> Location {
        Location(self.0 + bytes as u32)
    }

    /// How far this is past `start`, which is in the same file.
    #[inline]
    pub fn offset_from(self, start: Location) -> usize {
        (self.0 - start.0) as usize
    }

    /// Whether this is in the body of an expanded macro.
    #[inline]
    pub fn is_in_macro(self) -> bool {
        self.0 >= FIRST_EXPANSION
    }
}

/// A name and a location, in a form that is passed in one register.
#[derive(Clone, Copy)]
pub struct NamedLocation(u64);

impl NamedLocation {
    #[inline]
    pub fn parts(self) -> (crate::Name, Location) {
        (crate::Name(self.0 as u32), Location((self.0 >> u32::BITS) as u32))
    }
}

/// A location as people read it, after any `#line`. Lines and columns count from 1, and a column is a byte.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

/// What `#line`, a line marker or `#pragma GCC system_header` says of the text from `start` on.
#[derive(Clone, Copy, Debug)]
pub struct LineMark {
    pub start: Location,
    pub file: Name,
    pub line: u32,
    pub is_system: bool,
    /// The directive that included this text, if any did.
    pub included_from: Location,
}

struct File {
    text: Rc<[u8]>,
    /// Describes the text before any of `marks`.
    first: LineMark,
    marks: Vec<LineMark>,
    line_starts: OnceCell<Vec<u32>>,
    /// If it has any, the file's text is not at hand, and each of its locations stands for one of these.
    positions: Vec<Position>,
}

impl File {
    fn offset(&self, location: Location) -> usize {
        location.offset_from(self.first.start).min(self.text.len())
    }

    fn mark(&self, location: Location) -> &LineMark {
        let count = self.marks.partition_point(|mark| mark.start <= location);
        self.marks[..count].last().unwrap_or(&self.first)
    }

    /// The index of the physical line that holds `location`, and the offset at which that line starts.
    fn line(&self, location: Location) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', &self.text).map(|end| end as u32 + 1)).collect()
        });
        let offset = self.offset(location) as u32;
        let index = starts.partition_point(|&start| start <= offset) - 1;
        (index as u32, starts[index] as usize)
    }
}

struct Expansion {
    start: Location,
    name: Name,
    body: Location,
    invocation: Location,
}

/// Whether a text starts with a parenthesis that it does not close.
fn is_open_list(text: &[u8]) -> bool {
    let (mut depth, mut quote, mut bytes) = (0, None, text.iter());
    while let Some(&byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            _ if quote == Some(byte) || byte == b'\n' => quote = None,
            _ if quote.is_some() => {}
            b'"' | b'\'' => quote = Some(byte),
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return false;
        }
    }
    depth > 0
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    expansions: Vec<Expansion>,
    expansion_bytes: u32,
    /// The literals that make up each asm template, by the location of the first.
    pub(crate) joined_strings: FxHashMap<Location, Vec<(Location, Name)>>,
}

impl SourceMap {
    /// Records a file, and returns the location of its first byte.
    pub fn add_file(&mut self, name: Name, text: Rc<[u8]>) -> Location {
        self.add_included_file(name, text, Location::NONE, false)
    }

    pub fn add_included_file(&mut self, name: Name, text: Rc<[u8]>, from: Location, is_system: bool) -> Location {
        let start = self.next_file_start();
        let first = LineMark { start, file: name, line: 1, is_system, included_from: from };
        self.files.push(File { text, first, marks: Vec::new(), line_starts: OnceCell::new(), positions: Vec::new() });
        start
    }

    /// Gives a location to each of the positions that a stored module refers to, and returns the first.
    pub fn add_positions(&mut self, name: Name, positions: Vec<Position>) -> Location {
        let start = self.add_file(name, vec![b'\n'; positions.len()].into());
        self.files.last_mut().expect("it has just been added").positions = positions;
        start
    }

    /// Whether there are locations left for a file of this size.
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.next_file_start().0 as usize + bytes + 1 < FIRST_EXPANSION as usize
    }

    fn next_file_start(&self) -> Location {
        self.files.last().map_or(Location(1), |last| last.first.start.advanced(last.text.len() + 1))
    }

    /// Renumbers the rest of a file. A file's marks must come in order.
    pub fn add_line_mark(&mut self, mark: LineMark) {
        if let Some(index) = self.file_index(mark.start) {
            self.files[index].marks.push(mark);
        }
    }

    /// Records an expansion of the macro whose body is `length` bytes at `body`, and returns the location that stands
    /// for `body` in it. Returns `None` once the locations are used up.
    #[inline]
    pub fn add_expansion(&mut self, name: Name, body: Location, length: u32, invocation: Location) -> Option<Location> {
        let end = self.expansion_bytes.checked_add(length + 1).filter(|&end| end < FIRST_EXPANSION)?;
        if self.expansions.len() == RECORDED_EXPANSIONS {
            return None;
        }
        let start = Location(FIRST_EXPANSION + self.expansion_bytes);
        self.expansion_bytes = end;
        self.expansions.push(Expansion { start, name, body, invocation });
        Some(start)
    }

    fn expansion(&self, location: Location) -> Option<&Expansion> {
        if !location.is_in_macro() {
            return None;
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= location)].last()
    }

    /// The macro whose body holds `location`, and where it was invoked.
    pub fn invocation(&self, location: Location) -> Option<(Name, Location)> {
        self.expansion(location).map(|expansion| (expansion.name, expansion.invocation))
    }

    /// Whether a token that was lately read came out of a macro: from its body, or from one of its arguments.
    pub fn is_from_macro(&self, location: Location) -> bool {
        /// How many of the latest expansions may be the one.
        const SEARCHED: usize = 2048;
        let mut latest = self.expansions.iter().rev().take(SEARCHED);
        location.is_in_macro() || latest.any(|it| self.is_argument(location, it.name, it.invocation))
    }

    /// Whether a token is written between the parentheses of an invocation of a macro.
    pub fn is_argument(&self, location: Location, name: Name, invocation: Location) -> bool {
        if location.is_in_macro() || invocation >= location || self.file_index(invocation) != self.file_index(location)
        {
            return false;
        }
        let Some((text, offset)) = self.text_around(location) else { return false };
        let name_end = offset.saturating_sub(location.offset_from(invocation)) + name.as_bytes().len();
        text.get(name_end..offset).is_some_and(|between| is_open_list(between.trim_ascii_start()))
    }

    /// The place in the user's own text that a system header's macro was used at, or else the location itself.
    pub fn outside_system_macros(&self, mut location: Location) -> Location {
        while let Some((_, invocation)) = self.invocation(location)
            && self.is_in_system_header(location)
        {
            location = invocation;
        }
        location
    }

    /// The outermost invocation that led to `location`, or itself if it is in no macro.
    pub fn expansion_point(&self, mut location: Location) -> Location {
        while let Some(expansion) = self.expansion(location) {
            location = expansion.invocation;
        }
        location
    }

    /// Where the text at `location` is written.
    pub fn spelling(&self, location: Location) -> Location {
        self.expansion(location)
            .map_or(location, |expansion| expansion.body.advanced(location.offset_from(expansion.start)))
    }

    fn file_index(&self, location: Location) -> Option<usize> {
        self.files.partition_point(|file| file.first.start <= location).checked_sub(1)
    }

    fn file(&self, location: Location) -> Option<&File> {
        self.file_index(location).map(|index| &self.files[index])
    }

    /// Each inclusion so far, in order, with how deeply it was nested.
    pub fn inclusions(&self) -> impl Iterator<Item = (usize, Name)> {
        let includer = |file: &&File| self.file(file.first.included_from);
        let with_depth = move |file| (std::iter::successors(Some(file), includer).count() - 1, file.first.file);
        self.files.iter().map(with_depth).filter(|&(depth, _)| depth > 0)
    }

    /// The first byte of the file that holds the expansion point of `location`.
    pub fn file_start(&self, location: Location) -> Option<Location> {
        self.file(self.expansion_point(location)).map(|file| file.first.start)
    }

    /// The mark that describes the expansion point of `location`.
    pub fn line_mark(&self, location: Location) -> Option<LineMark> {
        let location = self.expansion_point(location);
        self.file(location).map(|file| *file.mark(location))
    }

    /// The position of the expansion point of `location`: the one for `__LINE__` and for debuggers.
    pub fn position(&self, location: Location) -> Option<Position> {
        let location = self.expansion_point(location);
        let file = self.file(location)?;
        if !file.positions.is_empty() {
            return file.positions.get(file.offset(location)).copied();
        }
        let mark = file.mark(location);
        let (line, line_start) = file.line(location);
        Some(Position {
            file: mark.file,
            line: mark.line.wrapping_add(line - file.line(mark.start).0),
            column: (file.offset(location) - line_start) as u32 + 1,
        })
    }

    /// Whether the file that holds `location` has a `#line` or a line marker, as generated files do.
    pub fn is_renumbered(&self, location: Location) -> bool {
        self.file(self.expansion_point(location)).is_some_and(|file| !file.marks.is_empty())
    }

    /// Whether the text at `location` is written in a system header.
    pub fn is_in_system_header(&self, location: Location) -> bool {
        self.line_mark(self.spelling(location)).is_some_and(|mark| mark.is_system)
    }

    /// The text of the file in which `location` is spelled, and its offset there.
    pub fn text_around(&self, location: Location) -> Option<(&[u8], usize)> {
        let location = self.spelling(location);
        self.file(location).filter(|file| file.positions.is_empty()).map(|file| (&*file.text, file.offset(location)))
    }
}
