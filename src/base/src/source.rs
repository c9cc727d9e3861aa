//! Source locations. Every file read takes a range of one 32-bit space, so a location is a single word.

use std::rc::Rc;

use crate::Name;

/// A byte of some source file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Location(u32);

impl Location {
    /// For what has no source, such as the command line.
    pub const NONE: Location = Location(0);

    /// The location `bytes` further on in the same file.
    #[inline]
    pub fn advanced(self, bytes: usize) -> Location {
        Location(self.0 + bytes as u32)
    }
}

/// A location as people read it. Lines and columns count from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub file: Name,
    pub line: u32,
    pub column: u32,
}

struct File {
    name: Name,
    start: Location,
    text: Rc<[u8]>,
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
}

impl SourceMap {
    /// Records a file, and returns the location of its first byte.
    pub fn add_file(&mut self, name: Name, text: Rc<[u8]>) -> Location {
        let start = self.files.last().map_or(Location(1), |last| last.start.advanced(last.text.len() + 1));
        self.files.push(File { name, start, text });
        start
    }

    pub fn position(&self, location: Location) -> Option<Position> {
        let file = &self.files[self.files.partition_point(|file| file.start <= location).checked_sub(1)?];
        let before = file.text.get(..(location.0 - file.start.0) as usize)?;
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line = memchr::memchr_iter(b'\n', before).count() as u32 + 1;
        Some(Position { file: file.name, line, column: (before.len() - line_start) as u32 + 1 })
    }
}
