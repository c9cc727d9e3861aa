//! The source lines of addresses, for messages.

use addr2line::gimli::{self, DebugLine, DebugLineOffset, Dwarf, EndianSlice, LittleEndian};

use crate::relocate::Rules;
use crate::state::Link;

const SECTIONS: [&str; 3] = [".debug_line", ".debug_line_str", ".debug_str"];

/// From an address up to another, `FILE:LINE`.
type Row = (u64, u64, String);

fn read_rows(
    lines: &[u8],
    dwarf: &Dwarf<EndianSlice<LittleEndian>>,
    word_bytes: u8,
    rows: &mut Vec<Row>,
) -> gimli::Result<()> {
    let mut offset = 0;
    while offset < lines.len() {
        let program = DebugLine::new(lines, LittleEndian).program(DebugLineOffset(offset), word_bytes, None, None)?;
        offset += program.header().unit_length() + usize::from(program.header().format().initial_length_size());
        let (mut reader, mut open) = (program.rows(), None);
        while let Some((header, row)) = reader.next_row()? {
            rows.extend(open.take().map(|(start, text)| (start, row.address(), text)));
            if let (Some(file), Some(line), false) = (row.file(header), row.line(), row.end_sequence()) {
                let name = dwarf.attr_line_string(file.path_name())?.to_string_lossy();
                let folder =
                    if file.directory_index() > 0 && !name.starts_with('/') { file.directory(header) } else { None };
                let folder = folder.map(|folder| dwarf.attr_line_string(folder)).transpose()?;
                let folder = folder.map_or_else(String::new, |folder| format!("{}/", folder.to_string_lossy()));
                open = Some((row.address(), format!("{folder}{name}:{line}")));
            }
        }
    }
    Ok(())
}

impl Link {
    pub(super) fn line_finder(&self, rules: &Rules) -> impl Fn(u64) -> Option<String> + use<> {
        let (contents, _) = self.render(Some(rules), |name| SECTIONS.contains(&name));
        let [lines, line_names, names] =
            SECTIONS.map(|name| self.output_named(name).map_or(&[][..], |id| &contents[id]));
        let slice = |bytes| EndianSlice::new(bytes, LittleEndian);
        let dwarf =
            Dwarf { debug_line_str: slice(line_names).into(), debug_str: slice(names).into(), ..Dwarf::default() };
        let mut rows = Vec::new();
        // A message is only poorer for what cannot be read.
        let _ = read_rows(lines, &dwarf, self.word_bytes() as u8, &mut rows);
        // The lines of code that is left out start at zero, so they lose to those of code that is there.
        move |address| {
            rows.iter().filter(|row| (row.0..row.1).contains(&address)).max_by_key(|row| row.0).map(|row| row.2.clone())
        }
    }
}
