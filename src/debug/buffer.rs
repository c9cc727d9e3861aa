//! Bytes with relocations among them, on their way to the assembler.

use rcc_asm::{Address, Contents, Directive, Label, Section, Stream, push_leb128};
use rcc_base::{Arrange, Name};
use rcc_codegen::debug::records::Mark;

#[derive(Default)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    /// In order, each with the offset of the bytes that it stands for.
    relocations: Vec<(usize, u8, Directive<'static>)>,
}

pub fn address_of((label, offset): Mark) -> Address {
    Address::new(Label(label), offset.into())
}

impl Buffer {
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    pub fn integer(&mut self, size: u8, value: u64) {
        self.bytes.extend_from_slice(&value.to_le_bytes()[..size.into()]);
    }

    pub fn unsigned(&mut self, value: u64) {
        push_leb128(&mut self.bytes, value as i64, false);
    }

    pub fn signed(&mut self, value: i64) {
        push_leb128(&mut self.bytes, value, true);
    }

    pub fn address(&mut self, size: u8, address: Address) {
        self.relocated(size, Directive::Address { size, address });
    }

    pub fn relocated(&mut self, size: u8, datum: Directive<'static>) {
        self.relocations.push((self.bytes.len(), size, datum));
        self.integer(size, 0);
    }

    pub fn append(&mut self, other: &Buffer) {
        let start = self.bytes.len();
        self.relocations.extend(other.relocations.iter().map(|&(offset, size, datum)| (start + offset, size, datum)));
        self.bytes.extend_from_slice(&other.bytes);
    }

    pub fn patch(&mut self, offset: usize, value: usize) {
        self.bytes[offset..offset + 4].copy_from_slice(&(value as u32).to_le_bytes());
    }

    /// Makes each four bytes at an offset the place of a label.
    pub fn relocate(&mut self, places: impl Iterator<Item = (usize, Label)>) {
        let datum = |label| Directive::Address { size: 4, address: Address::new(label, 0) };
        self.relocations.extend(places.map(|(offset, label)| (offset, 4, datum(label))));
        self.relocations.arrange_by_key(|relocation| relocation.0);
    }

    /// Fills in the length that a unit starts with.
    pub fn patch_length(&mut self) {
        self.patch(0, self.bytes.len() - 4);
    }

    /// Makes it the contents of a section, from `start` on.
    pub fn write(&self, section: &str, start: Label, stream: &mut dyn Stream) {
        stream.directive(Directive::Section(Section::new(Name::new(section), Contents::Unloaded)));
        stream.label(start.into());
        let mut written = 0;
        for &(offset, size, datum) in &self.relocations {
            stream.directive(Directive::Bytes(&self.bytes[written..offset]));
            stream.directive(datum);
            written = offset + usize::from(size);
        }
        stream.directive(Directive::Bytes(&self.bytes[written..]));
    }
}
