//! `.debug_macro`. The texts go among the strings, where the linker keeps one copy of each for the whole program.

use gimli::constants::*;
use rcc_asm::{Address, Contents, Directive, Section};
use rcc_base::{MacroAction, Name};

use crate::Describer;
use crate::buffer::Buffer;
use crate::entries::{Attribute, Entry};

/// The header's flag that says that the line table's offset follows.
const HAS_LINE_TABLE: u8 = 2;

impl Describer<'_> {
    /// Writes the section, and makes the unit's entry refer to it.
    pub fn with_macros(&mut self, unit: Entry) -> Entry {
        let notes = &self.module.declarations.macros;
        if notes.is_empty() {
            return unit;
        }
        let (start, mut table) = (self.stream.new_labels(1), Buffer::default());
        table.integer(2, self.options.version.into());
        table.byte(HAS_LINE_TABLE);
        table.address(4, self.entries.line_table());
        self.stream.directive(Directive::Section(Section::new(Name::new(".debug_str"), Contents::UnloadedStrings)));
        for note in notes {
            let operation = match note.action {
                MacroAction::Define => DW_MACRO_define_strp,
                MacroAction::Undefine => DW_MACRO_undef_strp,
                MacroAction::Include => DW_MACRO_start_file,
                MacroAction::EndInclude => {
                    table.byte(DW_MACRO_end_file.0);
                    continue;
                }
            };
            table.byte(operation.0);
            table.unsigned(note.line.into());
            if note.action == MacroAction::Include {
                let number =
                    rcc_codegen::debug::file_number(note.text, &mut self.unit.records, self.options, self.stream);
                table.unsigned(number.into());
            } else {
                let text = self.stream.new_labels(1);
                self.stream.label(text.into());
                self.stream.directive(Directive::Bytes(&[note.text.as_bytes(), b"\0"].concat()));
                table.address(4, Address::new(text, 0));
            }
        }
        table.byte(0);
        table.write(".debug_macro", start, self.stream);
        unit.with(self.by_version(DW_AT_macros, DW_AT_GNU_macros), Attribute::Offset(Address::new(start, 0)))
    }
}
