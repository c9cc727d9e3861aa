//! Which line of which file each address came from.

use std::path::PathBuf;

use addr2line::gimli;
use indexmap::IndexSet;

use crate::{Bytes, Sections};

#[derive(PartialEq, Eq, Hash)]
pub struct SourceFile {
    /// Where the compiler ran.
    pub folder: PathBuf,
    /// As the compiler was given it.
    pub path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SourceLine {
    pub file: usize,
    pub line: usize,
}

struct Row {
    start: u64,
    end: u64,
    line: SourceLine,
}

#[derive(Default)]
pub struct LineTable {
    pub files: IndexSet<SourceFile>,
    /// By their starts.
    rows: Vec<Row>,
}

impl LineTable {
    /// The sections that it reads.
    pub const SECTIONS: [&str; 6] =
        [".debug_abbrev", ".debug_info", ".debug_line", ".debug_line_str", ".debug_str", ".debug_str_offsets"];

    /// A table that is damaged gives the rows before the damage.
    pub fn read(sections: Sections) -> LineTable {
        let mut table = LineTable::default();
        let _ = table.read_units(&crate::dwarf(sections));
        table.rows.sort_by_key(|row| row.start);
        table
    }

    /// The lines of code that a link has left out start at zero, so the row that starts last is the one to believe.
    pub fn at(&self, address: u64) -> Option<SourceLine> {
        let row = self.rows[..self.rows.partition_point(|row| row.start <= address)].last()?;
        (address < row.end).then_some(row.line)
    }

    fn read_units(&mut self, dwarf: &gimli::Dwarf<Bytes>) -> gimli::Result<()> {
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let Some(program) = unit.line_program.clone() else { continue };
            let text = |bytes: Bytes| PathBuf::from(&*bytes.to_string_lossy());
            let (mut rows, mut open) = (program.rows(), None);
            while let Some((header, row)) = rows.next_row()? {
                let ended = open.take().map(|(start, line)| Row { start, end: row.address(), line });
                self.rows.extend(ended.filter(|row| row.start < row.end));
                let (Some(entry), Some(line), false) = (row.file(header), row.line(), row.end_sequence()) else {
                    continue;
                };
                let mut path = PathBuf::new();
                if let (Some(directory), 1..) = (entry.directory(header), entry.directory_index()) {
                    path.push(text(dwarf.attr_string(&unit, directory)?));
                }
                path.push(text(dwarf.attr_string(&unit, entry.path_name())?));
                let (file, _) =
                    self.files.insert_full(SourceFile { folder: unit.comp_dir.map(text).unwrap_or_default(), path });
                open = Some((row.address(), SourceLine { file, line: line.get() as usize }));
            }
        }
        Ok(())
    }
}
