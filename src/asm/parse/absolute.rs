//! The absolute section of `.struct` and `.offset`, in which a label is a number and data only counts bytes.
//!
//! Its directives write to `.bss` as any would. What each wrote is then measured, and taken back.

use rcc_base::Name;

use super::{Parser, Result};
use crate::Section;
use crate::object::Place;

impl Parser<'_, '_> {
    /// `.struct OFFSET`
    pub(super) fn enter_absolute_section(&mut self) -> Result {
        let offset = if self.cursor.is_at_end() { 0 } else { self.constant()? };
        if self.assembler.absolute_offset.is_none() {
            let part = self.assembler.object.part_of(Section::named(Name::new(".bss")));
            self.assembler.switch_to(part);
        }
        self.assembler.absolute_offset = Some(offset);
        Ok(())
    }

    /// Moves the offset past what a directive has written since `start`.
    pub(super) fn count_absolute_bytes(&mut self, start: Place) -> Result {
        let size = self.assembler.object.take_back(start).ok_or_else(|| self.fault("this size is not a constant"))?;
        self.assembler.absolute_offset = self.assembler.absolute_offset.map(|offset| offset.wrapping_add(size));
        Ok(())
    }
}
