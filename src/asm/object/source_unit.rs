//! The compilation unit that leads a debugger to the line table of an assembly source. It is DWARF 4.

use gimli::constants::*;
use rcc_base::Name;

use super::{Object, Place, Site, Value, push_leb128};
use crate::{Contents, Section};

impl Object<'_> {
    /// Returns the sections that it has written.
    pub(super) fn write_source_unit(
        &mut self,
        texts: [&[u8]; 2],
        line_table: Place,
        code: &[(Place, Place)],
    ) -> Vec<usize> {
        let word = self.word_size();
        let ranges = self.start_unloaded(".debug_ranges");
        code.iter().flat_map(|&(start, end)| [start, end]).for_each(|place| self.refer_to(word, place));
        (0..2).for_each(|_| self.put(0, word));

        let abbreviations = self.start_unloaded(".debug_abbrev");
        let attributes = [
            (DW_AT_stmt_list, DW_FORM_sec_offset),
            (DW_AT_ranges, DW_FORM_sec_offset),
            (DW_AT_low_pc, DW_FORM_addr),
            (DW_AT_language, DW_FORM_data2),
            (DW_AT_name, DW_FORM_string),
            (DW_AT_comp_dir, DW_FORM_string),
        ];
        self.data(&[1, DW_TAG_compile_unit.0 as u8, DW_CHILDREN_no.0]);
        for number in attributes.into_iter().flat_map(|(name, form)| [name.0, form.0]).chain([0; 3]) {
            push_leb128(&mut self.part_mut().bytes, number.into(), false);
        }

        let unit = self.start_unloaded(".debug_info");
        self.record(0, 1, |object| {
            object.put(4, 2);
            object.refer_to(4, abbreviations);
            object.data(&[word, 1]);
            [line_table, ranges].into_iter().for_each(|place| object.refer_to(4, place));
            object.put(0, word);
            object.put(DW_LANG_Mips_Assembler.0.into(), 2);
            texts.into_iter().for_each(|text| object.data(&[text, b"\0"].concat()));
        });
        [ranges, abbreviations, unit].map(|place| self.section_of(place)).into()
    }

    pub(super) fn start_unloaded(&mut self, name: &str) -> Place {
        self.current = self.part_of(Section::new(Name::new(name), Contents::Unloaded));
        self.here()
    }

    pub(super) fn refer_to(&mut self, size: u8, place: Place) {
        let address = Value::symbol(self.mark(place), 0);
        self.datum(size, address, Site::default());
    }
}
