//! Bit-fields. A field is reached through the narrowest aligned access that holds it and stays clear of the members
//! that are not bit-fields (C17 3.14). A packed field may have none, and is then gathered from several.

use rcc_front::{BitField, FieldId, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Access, Value};
use smallvec::SmallVec;

use super::Memory;
use crate::body::{Lowering, register_mode};

/// The part of a field that one access holds.
struct Slice {
    memory: Memory,
    mode: Mode,
    /// Where the part starts in the access, and in the field.
    shift: u32,
    position: u32,
    width: u32,
    is_big_endian: bool,
}

impl Lowering<'_, '_> {
    pub fn load_bit_field(&mut self, record: Memory, field: FieldId, ty: Type) -> Value {
        let (slices, mode) = (self.slices(record, field), self.mode(ty));
        let mut value = self.rtl.constant(mode, 0);
        for slice in &slices {
            let signed =
                slice.position + slice.width == u32::from(self.bit_field(field).width) && self.types.is_signed(ty);
            let part = self.load_slice(slice, signed);
            let part = self.rtl.resize(part, mode, signed);
            let part = self.rtl.binary_constant(Code::Ashift, part, slice.position.into());
            value = self.rtl.binary(Code::Ior, value, part);
        }
        value
    }

    fn load_slice(&mut self, slice: &Slice, signed: bool) -> Value {
        let mode = register_mode(slice.mode);
        let end = slice.shift + slice.width;
        let is_topmost = end == slice.mode.bits() && !slice.is_big_endian;
        let access = Access { signed: signed && is_topmost && mode != slice.mode, ..slice.memory.access(slice.mode) };
        let address = self.address(slice.memory);
        let unit = self.rtl.load(mode, address, access);
        let unit = self.in_order(unit, slice);
        if signed && !is_topmost {
            let raised = self.rtl.binary_constant(Code::Ashift, unit, (mode.bits() - end).into());
            return self.rtl.binary_constant(Code::Ashiftrt, raised, (mode.bits() - slice.width).into());
        }
        let shift = if signed { Code::Ashiftrt } else { Code::Lshiftrt };
        let lowered = self.rtl.binary_constant(shift, unit, slice.shift.into());
        if is_topmost { lowered } else { self.rtl.extend_low_bits(lowered, slice.width, false) }
    }

    pub fn store_bit_field(&mut self, record: Memory, field: FieldId, value: Value) {
        for slice in self.slices(record, field) {
            let mode = register_mode(slice.mode);
            let part = self.rtl.binary_constant(Code::Lshiftrt, value, slice.position.into());
            let mut unit = self.rtl.resize(part, mode, false);
            if slice.width < slice.mode.bits() {
                if slice.shift + slice.width < slice.mode.bits() {
                    unit = self.rtl.extend_low_bits(unit, slice.width, false);
                }
                let placed = self.rtl.binary_constant(Code::Ashift, unit, slice.shift.into());
                let old = self.load_raw(slice.memory, slice.mode, mode);
                let old = self.in_order(old, &slice);
                let others = self.rtl.constant_bits(mode, !(((1 << slice.width) - 1) << slice.shift));
                let kept = self.rtl.binary(Code::And, old, others);
                unit = self.rtl.binary(Code::Ior, kept, placed);
            }
            let unit = self.in_order(unit, &slice);
            self.store_raw(slice.memory, slice.mode, unit);
        }
    }

    fn in_order(&mut self, unit: Value, slice: &Slice) -> Value {
        if slice.is_big_endian { self.reverse_bytes(unit, slice.mode) } else { unit }
    }

    /// What a field holds once `value` has been stored in it.
    pub fn as_bit_field(&mut self, value: Value, field: FieldId, ty: Type) -> Value {
        self.rtl.extend_low_bits(value, self.bit_field(field).width.into(), self.types.is_signed(ty))
    }

    pub fn bit_field(&self, field: FieldId) -> BitField {
        self.types.fields[field].bit_field.expect("the field is a bit-field")
    }

    fn slices(&self, record: Memory, id: FieldId) -> SmallVec<[Slice; 2]> {
        let (field, bits) = (&self.types.fields[id], self.bit_field(id));
        let first_bit = field.offset * 8 + u64::from(bits.shift);
        let end_bit = first_bit + u64::from(bits.width);
        let (first, end) = (field.offset, end_bit.div_ceil(8));
        let slice = |offset: u64, size: u64| {
            let (low, high) = (first_bit.max(offset * 8), end_bit.min((offset + size) * 8));
            let is_big_endian = self.types.is_big_endian(id);
            let (shift, position) = if is_big_endian {
                ((offset + size) * 8 - high, end_bit - high)
            } else {
                (low - offset * 8, low - first_bit)
            };
            Slice {
                is_big_endian,
                memory: record.at(offset),
                mode: Mode::integer_of_bytes(size).expect("the size is a power of two"),
                shift: shift as u32,
                position: position as u32,
                width: (high - low) as u32,
            }
        };
        let widest = u64::from(record.alignment.min(self.word.bytes()));
        let holding = |size: u64| Some(first & !(size - 1)).filter(|start| size <= widest && start + size >= end);

        let allowed = first - u64::from(bits.bytes_before)..first + u64::from(bits.bytes_from);
        // A device register is accessed at the width that it was declared with, unless that covers another member.
        let declared = self.types.size(field.ty);
        for size in record.is_volatile.then_some(declared).into_iter().chain([1, 2, 4, 8]) {
            if let Some(start) = holding(size).filter(|&start| allowed.start <= start && start + size <= allowed.end) {
                return SmallVec::from_iter([slice(start, size)]);
            }
        }
        let mut slices = SmallVec::new();
        let mut offset = first;
        while offset < end {
            let size = widest.min(record.at(offset).alignment.into()).min(1 << (end - offset).ilog2());
            slices.push(slice(offset, size));
            offset += size;
        }
        slices
    }
}
