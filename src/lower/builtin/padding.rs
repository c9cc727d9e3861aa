//! `__builtin_clear_padding`.

use rcc_front::{ExpressionId, Record, Type};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Edge, Value};

use crate::body::Lowering;
use crate::memory::Memory;

impl Lowering<'_, '_> {
    pub fn clear_padding(&mut self, pointer: ExpressionId, size: ExpressionId) {
        let ty = self.element_type(self.unit[pointer].ty);
        let (memory, size) = (self.pointed_to(pointer, ty).untyped(), self.scalar(size));
        self.clear_padding_of_each(memory, ty, size);
    }

    /// In `size` bytes that are filled with objects of the type, or of its innermost element.
    fn clear_padding_of_each(&mut self, memory: Memory, ty: Type, size: Value) {
        let types = self.types;
        let Some(record) = types.record(types.innermost_element(ty)).filter(|record| record.size > 0) else { return };
        if self.rtl.integer(size) == Some(record.size as i64) {
            return self.clear_record_padding(memory, record);
        }
        self.for_each_offset(size, record.size, |this, offset| {
            let base = this.rtl.binary(Code::Plus, memory.base, offset);
            this.clear_record_padding(Memory { base, alignment: memory.at(record.size).alignment, ..memory }, record);
        });
    }

    fn clear_record_padding(&mut self, memory: Memory, record: &Record) {
        let mut used = vec![0; record.size as usize];
        self.mark_used_bits(record, record.is_union, &mut used);
        let mut offset = 0;
        for run in used.chunk_by(|first, second| first == second && matches!(*first, 0 | u8::MAX)) {
            let place = memory.at(offset);
            if run[0] == 0 {
                let (zero, size) = (self.int_constant(0), self.word_constant(run.len() as u64));
                self.fill(place, zero, size);
            } else if run[0] != u8::MAX {
                let byte = self.load_raw(place, Mode::QI, Mode::SI);
                let kept = self.rtl.binary_constant(Code::And, byte, run[0].into());
                self.store_raw(place, Mode::QI, kept);
            }
            offset += run.len() as u64;
        }
        for field in record.fields().map(|field| self.types.fields[field]) {
            if !record.is_union {
                let size = self.word_constant(self.types.size(field.ty));
                self.clear_padding_of_each(memory.at(field.offset), field.ty, size);
            }
        }
    }

    /// Sets the bits that some member holds. Unless `looks_inside`, a member that is a record holds all of its own.
    fn mark_used_bits(&self, record: &Record, looks_inside: bool, used: &mut [u8]) {
        for field in record.fields().map(|field| &self.types.fields[field]) {
            let (bytes, size) = (&mut used[field.offset as usize..], self.types.size(field.ty) as usize);
            match (field.bit_field, self.types.record(self.types.innermost_element(field.ty))) {
                (Some(_), _) if field.name.is_empty() => {}
                (Some(bits), _) => {
                    for bit in (0..usize::from(bits.width)).map(|bit| bit + usize::from(bits.shift)) {
                        bytes[bit / 8] |= if record.is_big_endian { 0x80 >> (bit % 8) } else { 1 << (bit % 8) };
                    }
                }
                (None, Some(inner)) if looks_inside && inner.size > 0 => {
                    let elements = bytes[..size].chunks_mut(inner.size as usize);
                    elements.for_each(|element| self.mark_used_bits(inner, true, element));
                }
                (None, _) => bytes[..size].fill(u8::MAX),
            }
        }
    }

    /// Makes a loop over the multiples of `stride` below `size`.
    pub fn for_each_offset(&mut self, size: Value, stride: u64, body: impl FnOnce(&mut Self, Value)) {
        const REPEATS: f32 = 0.9;
        if !self.is_reachable() {
            return;
        }
        let [head, turn, end] = [(); 3].map(|()| self.rtl.new_block());
        let (offset, zero) = (self.rtl.add_parameter(head, self.word), self.word_constant(0));
        self.jump(head, &[zero]);
        self.place_block(head);
        self.branch(Code::Ltu, offset, size, Edge::new(turn, &[], REPEATS), Edge::new(end, &[], 1.0 - REPEATS));
        self.start(turn);
        body(self, offset);
        let next = self.rtl.offset(offset, stride as i64);
        self.jump(head, &[next]);
        self.start(end);
    }
}
