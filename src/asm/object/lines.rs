//! The line table, `.debug_line`: in DWARF 5 if there is a file 0, and otherwise in DWARF 4.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rcc_base::{Arrange, Name, Position};

use super::{Knowledge, Object, Place, Site, Value, push_leb128};
use crate::{Line, SourcePaths};

const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const OPCODE_BASE: u8 = OPERAND_COUNTS.len() as u8 + 1;

/// DWARF's `DW_LNS_` operations, then its `DW_LNE_` ones.
mod operation {
    pub const ADVANCE_PC: u8 = 2;
    pub const ADVANCE_LINE: u8 = 3;
    pub const SET_FILE: u8 = 4;
    pub const SET_COLUMN: u8 = 5;
    pub const NEGATE_STATEMENT: u8 = 6;
    pub const FIXED_ADVANCE_PC: u8 = 9;
    pub const SET_PROLOGUE_END: u8 = 10;
    pub const SET_EPILOGUE_BEGIN: u8 = 11;

    pub const END_SEQUENCE: u8 = 1;
    pub const SET_ADDRESS: u8 = 2;
    pub const SET_DISCRIMINATOR: u8 = 4;
}

#[derive(Default)]
pub(crate) struct Lines {
    /// Directories and names, by number.
    files: BTreeMap<u32, (Vec<u8>, Vec<u8>)>,
    rows: Vec<(Place, Line)>,
    /// If the rows are those of the assembly source itself: its files, and where it was assembled.
    source_files: IndexSet<Name>,
    source_directory: Vec<u8>,
}

impl Lines {
    /// The table has an entry for every number up to the greatest.
    const FILE_LIMIT: u32 = 1 << 20;

    pub fn add_file(&mut self, number: u32, directory: &[u8], name: &[u8]) -> Result<(), String> {
        if number > Lines::FILE_LIMIT {
            return Err(format!("a file's number may be at most {}", Lines::FILE_LIMIT));
        }
        match self.files.insert(number, (directory.to_vec(), name.to_vec())) {
            Some((_, old)) if old != name => {
                Err(format!("file {number} is already '{}'", String::from_utf8_lossy(&old)))
            }
            _ => Ok(()),
        }
    }

    pub fn add_row(&mut self, here: Place, line: Line) -> Result<(), String> {
        if !self.files.contains_key(&line.file) {
            return Err(format!("no .file has the number {}", line.file));
        }
        self.rows.push((here, line));
        Ok(())
    }

    pub fn add_source_row(&mut self, here: Place, position: Position, paths: &SourcePaths) {
        let (index, is_new) = self.source_files.insert_full(position.file);
        let line = Line { file: index as u32 + 1, line: position.line, is_statement: true, ..Line::default() };
        if is_new {
            self.files.insert(line.file, (Vec::new(), paths.prefix_map.apply(position.file.as_bytes())));
            self.source_directory = paths.prefix_map.apply(&paths.directory);
        }
        if self.rows.last().is_none_or(|last| last.1 != line || last.0.part != here.part) {
            self.rows.push((here, line));
        }
    }

    pub fn last(&self) -> Option<Line> {
        self.rows.last().map(|row| row.1)
    }

    /// How many rows there are already at this place.
    pub fn view(&self, here: Place) -> usize {
        self.rows.iter().rev().take_while(|row| row.0 == here).count()
    }

    fn file_tables(&self, is_version_5: bool) -> Vec<u8> {
        const PATH_AS_STRING: [u8; 2] = [1, 0x08];
        const DIRECTORY_AS_NUMBER: [u8; 2] = [2, 0x0f];
        let unknown = (Vec::new(), b"<unknown>".to_vec());
        let last = self.files.keys().next_back().copied().unwrap_or(0);
        let files = (u32::from(!is_version_5)..=last).map(|number| self.files.get(&number).unwrap_or(&unknown));
        // Directory 0 is where the compiler ran.
        let mut directories: IndexSet<&[u8]> = IndexSet::from([self.files.get(&0).map_or(&[][..], |file| &file.0)]);
        let mut entries = Vec::new();
        for (directory, name) in files {
            entries.extend(if name.is_empty() { &unknown.1 } else { name }.iter().chain(b"\0"));
            let index = if directory.is_empty() { 0 } else { directories.insert_full(directory).0 };
            push_leb128(&mut entries, index as i64, false);
            entries.extend(if is_version_5 { &[][..] } else { &[0, 0] });
        }
        let paths = directories.iter().skip(usize::from(!is_version_5)).flat_map(|path| path.iter().chain(b"\0"));
        if !is_version_5 {
            return paths.chain(b"\0").chain(&entries).chain(b"\0").copied().collect();
        }
        let mut tables = [&[1][..], &PATH_AS_STRING].concat();
        push_leb128(&mut tables, directories.len() as i64, false);
        tables.extend(paths.chain(&[2]).chain(&PATH_AS_STRING).chain(&DIRECTORY_AS_NUMBER));
        push_leb128(&mut tables, i64::from(last) + 1, false);
        [tables, entries].concat()
    }
}

impl Object<'_> {
    /// Writes the table, unless the source has no use for one or has written its own, and returns the new sections.
    pub(super) fn write_lines(&mut self) -> Vec<usize> {
        let mut lines = std::mem::take(&mut self.lines);
        if lines.files.is_empty() {
            return Vec::new();
        }
        let start = self.start_unloaded(".debug_line");
        if lines.rows.is_empty() && !self.part().bytes.is_empty() {
            return Vec::new();
        }
        lines.rows.arrange_by_key(|&(place, _)| (self.section_of(place), self.address(place)));
        let sequences: Vec<_> =
            lines.rows.chunk_by(|one, other| self.section_of(one.0) == self.section_of(other.0)).collect();
        self.record(0, 1, |object| {
            let is_version_5 = lines.files.contains_key(&0);
            match is_version_5 {
                true => object.data(&[5, 0, object.word_size(), 0]),
                false => object.data(&[4, 0]),
            }
            object.record(0, 1, |object| {
                // Instructions are counted in bytes, one operation each, and are statements by default.
                object.data(&[1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE]);
                object.data(&OPERAND_COUNTS);
                object.data(&lines.file_tables(is_version_5));
            });
            sequences.iter().for_each(|rows| object.write_sequence(rows));
        });
        let mut sections = vec![self.section_of(start)];
        if !lines.source_files.is_empty() {
            let code: Vec<_> = sequences.iter().map(|rows| (rows[0].0, self.end_of_section(rows[0].0))).collect();
            sections.extend(self.write_source_unit([&lines.files[&1].1, &lines.source_directory], start, &code));
        }
        sections
    }

    fn end_of_section(&self, place: Place) -> Place {
        let parts = &self.sections[self.section_of(place)].parts;
        let part = parts[parts.len() - 1].1;
        let last = &self.parts[part as usize];
        Place { part, offset: last.bytes.len() as u32, fragments: last.fragments.len() as u32 }
    }

    fn write_sequence(&mut self, rows: &[(Place, Line)]) {
        use operation::*;
        let (mut place, mut state) = (rows[0].0, Line { file: 1, line: 1, is_statement: true, ..Line::default() });
        self.set_line_address(place);
        for &(next_place, line) in rows {
            if line.file != state.file {
                self.line_operation(SET_FILE, line.file.into());
            }
            if line.column != state.column {
                self.line_operation(SET_COLUMN, line.column.into());
            }
            if line.discriminator != 0 {
                let mut operand = Vec::new();
                push_leb128(&mut operand, line.discriminator.into(), false);
                self.data(&[&[0, 1 + operand.len() as u8, SET_DISCRIMINATOR][..], &operand].concat());
            }
            let flags = [
                (line.is_statement != state.is_statement, NEGATE_STATEMENT),
                (line.is_prologue_end, SET_PROLOGUE_END),
                (line.is_epilogue_begin, SET_EPILOGUE_BEGIN),
            ];
            self.part_mut().bytes.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
            let distance = self.advance_if_relaxed(place, next_place);
            self.add_line_row(distance, i64::from(line.line) - i64::from(state.line));
            (place, state) = (next_place, line);
        }
        let distance = self.advance_if_relaxed(place, self.end_of_section(place));
        self.line_operation(ADVANCE_PC, distance);
        self.data(&[0, 1, END_SEQUENCE]);
    }

    fn line_operation(&mut self, code: u8, operand: i64) {
        self.data(&[code]);
        push_leb128(&mut self.part_mut().bytes, operand, code == operation::ADVANCE_LINE);
    }

    fn set_line_address(&mut self, place: Place) {
        self.data(&[0, 1 + self.word_size(), operation::SET_ADDRESS]);
        self.refer_to(self.word_size(), place);
    }

    /// Returns the distance if it is certain. Otherwise advances by way of relocations, and returns zero.
    fn advance_if_relaxed(&mut self, from: Place, to: Place) -> i64 {
        if let Some(distance) = self.distance(from, to, Knowledge::FINAL) {
            return distance;
        }
        if self.address(to).wrapping_sub(self.address(from)) > u16::MAX.into() {
            self.set_line_address(to);
        } else {
            self.data(&[operation::FIXED_ADVANCE_PC]);
            let difference = Value { plus: Some(self.mark(to)), minus: Some(self.mark(from)), constant: 0 };
            self.datum(2, difference, Site::default());
        }
        0
    }

    /// Ends with a special opcode, which does as much of the advancing as it can.
    fn add_line_row(&mut self, mut distance: i64, mut lines: i64) {
        if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines) {
            self.line_operation(operation::ADVANCE_LINE, std::mem::take(&mut lines));
        }
        let base = lines - LINE_BASE + i64::from(OPCODE_BASE);
        if !(0..=(255 - base) / LINE_RANGE).contains(&distance) {
            self.line_operation(operation::ADVANCE_PC, std::mem::take(&mut distance));
        }
        self.data(&[(base + LINE_RANGE * distance) as u8]);
    }
}
