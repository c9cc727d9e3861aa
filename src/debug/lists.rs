//! Range lists and location lists, in the forms of DWARF 5 and of DWARF 4.

use gimli::constants::*;
use rcc_asm::{Address, Label, Stream};
use rcc_codegen::debug::records::Mark;

use crate::buffer::{Buffer, address_of};
use crate::entries::Attribute;

struct Table {
    start: Label,
    buffer: Buffer,
    is_used: bool,
}

impl Table {
    fn next_list(&mut self) -> Attribute {
        self.is_used = true;
        Attribute::Offset(Address::new(self.start, self.buffer.bytes.len() as i64))
    }
}

pub struct Lists {
    is_version_5: bool,
    word: u8,
    ranges: Table,
    locations: Table,
}

impl Lists {
    pub fn new(version: u16, word: u8, stream: &mut dyn Stream) -> Lists {
        let is_version_5 = version >= 5;
        let [ranges, locations] = [(); 2].map(|()| {
            let mut buffer = Buffer::default();
            if is_version_5 {
                // The length, the version, the sizes of an address and a segment, and an empty table of offsets.
                [(4, 0), (2, 5), (1, word.into()), (1, 0), (4, 0)]
                    .into_iter()
                    .for_each(|(size, value)| buffer.integer(size, value));
            }
            Table { start: stream.new_labels(1), buffer, is_used: false }
        });
        Lists { is_version_5, word, ranges, locations }
    }

    pub fn ranges(&mut self, ranges: &[(Mark, Mark)]) -> Attribute {
        let (list, buffer) = (self.ranges.next_list(), &mut self.ranges.buffer);
        for &(start, end) in ranges {
            buffer.bytes.extend(self.is_version_5.then_some(DW_RLE_start_end.0));
            [start, end].into_iter().for_each(|mark| buffer.address(self.word, address_of(mark)));
        }
        end_list(buffer, self.is_version_5, self.word);
        list
    }

    pub fn locations(&mut self, locations: &[((Mark, Mark), Buffer)]) -> Attribute {
        let (list, buffer) = (self.locations.next_list(), &mut self.locations.buffer);
        for ((start, end), expression) in locations {
            buffer.bytes.extend(self.is_version_5.then_some(DW_LLE_start_end.0));
            [start, end].into_iter().for_each(|&mark| buffer.address(self.word, address_of(mark)));
            let length = expression.bytes.len() as u64;
            if self.is_version_5 {
                buffer.unsigned(length)
            } else {
                buffer.integer(2, length)
            }
            buffer.append(expression);
        }
        end_list(buffer, self.is_version_5, self.word);
        list
    }

    pub fn finish(self, stream: &mut dyn Stream) {
        let names =
            if self.is_version_5 { [".debug_rnglists", ".debug_loclists"] } else { [".debug_ranges", ".debug_loc"] };
        for (mut table, name) in [self.ranges, self.locations].into_iter().zip(names).filter(|(table, _)| table.is_used)
        {
            if self.is_version_5 {
                table.buffer.patch_length();
            }
            table.buffer.write(name, table.start, stream);
        }
    }
}

fn end_list(buffer: &mut Buffer, is_version_5: bool, word: u8) {
    buffer.bytes.extend(std::iter::repeat_n(0, if is_version_5 { 1 } else { 2 * usize::from(word) }));
}
