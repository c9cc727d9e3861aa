//! Bit-fields of wide types. The bytes that hold one are copied whole, and shifted in a temporary.

use rcc_front::{FieldId, Type};
use rcc_machine::{Code, Mode};

use super::Wide;
use crate::body::Lowering;
use crate::memory::Memory;
use crate::operation::Rvalue;

/// Where a field lies.
struct Extent {
    memory: Memory,
    bytes: u64,
    shift: u32,
    width: u32,
}

impl Lowering<'_, '_> {
    fn extent(&self, record: Memory, id: FieldId) -> Extent {
        let (field, bits) = (&self.types.fields[id], self.bit_field(id));
        let (shift, width) = (u32::from(bits.shift), u32::from(bits.width));
        Extent { memory: record.at(field.offset).untyped(), bytes: (shift + width).div_ceil(8).into(), shift, width }
    }

    /// With a word more than the type has, for the bits that a shift moves out.
    fn longer_temporary(&mut self, ty: Type) -> Wide {
        let word = self.word.bytes();
        Wide { memory: self.new_slot(self.types.size(ty) + u64::from(word), word).untyped(), ty }
    }

    pub fn load_wide_bit_field(&mut self, record: Memory, field: FieldId, ty: Type) -> Rvalue {
        let (extent, raw) = (self.extent(record, field), self.longer_temporary(ty));
        let (zero, size) =
            (self.int_constant(0), self.word_constant(self.types.size(ty) + u64::from(self.word.bytes())));
        self.fill(raw.memory, zero, size);
        let bytes = self.word_constant(extent.bytes);
        self.copy(raw.memory, extent.memory, bytes);
        let last = raw.memory.at(self.types.size(ty));
        let (above, count) = (self.load_raw(last, self.word, self.word), self.word_constant(extent.shift.into()));
        let number = self.shifted_down(raw, count, above);
        self.as_wide_bit_field(Rvalue::Memory(number.memory), field, ty)
    }

    /// What a field holds once `value` has been stored in it.
    pub fn as_wide_bit_field(&mut self, value: Rvalue, field: FieldId, ty: Type) -> Rvalue {
        let unused = 8 * self.types.size(ty) as i64 - i64::from(self.bit_field(field).width);
        let [up, down, zero] = [-unused, unused, 0].map(|count| self.rtl.constant(self.word, count));
        let number = self.as_wide(value, ty);
        let raised = self.shifted_down(number, up, zero);
        let sign = self.sign_of(raised);
        Rvalue::Memory(self.shifted_down(raised, down, sign).memory)
    }

    pub fn store_wide_bit_field(&mut self, record: Memory, field: FieldId, ty: Type, value: Rvalue) {
        let (number, extent) = (self.as_wide(value, ty), self.extent(record, field));
        let (raw, size, zero) = (self.longer_temporary(ty), self.types.size(ty), self.word_constant(0));
        let up = self.rtl.constant(self.word, -i64::from(extent.shift));
        let (shifted, size_value) = (self.shifted_down(number, up, zero), self.word_constant(size));
        self.copy(raw.memory, shifted.memory, size_value);
        let top = self.load_raw(number.memory.at(size - 1), Mode::QI, Mode::SI);
        let top = self.rtl.extend_low_bits(top, 8, false);
        let spilled = self.rtl.binary_constant(Code::Lshiftrt, top, (8 - extent.shift).into());
        self.store_raw(raw.memory.at(size), Mode::QI, spilled);

        // The first byte and the last may have bits of other fields.
        let end = (extent.shift + extent.width - 1) % 8 + 1;
        for (offset, others) in [(0, (1 << extent.shift) - 1), (extent.bytes - 1, 0xff >> end << end)] {
            if others != 0 {
                let [old, new] = [extent.memory, raw.memory].map(|it| self.load_raw(it.at(offset), Mode::QI, Mode::SI));
                let [old, new] =
                    [(old, others), (new, !others)].map(|it| self.rtl.binary_constant(Code::And, it.0, it.1));
                let merged = self.rtl.binary(Code::Ior, old, new);
                self.store_raw(raw.memory.at(offset), Mode::QI, merged);
            }
        }
        let bytes = self.word_constant(extent.bytes);
        self.copy(extent.memory, raw.memory, bytes);
    }
}
