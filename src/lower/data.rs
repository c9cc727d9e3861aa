//! The initial values of static objects.

use rcc_front::{Address, Initializer, ObjectId, Relocation, Run};
use rcc_rtl::{Data, Piece, Symbol};

use crate::symbols::Symbols;

/// Lays pieces end to end, taking the bytes between relocations from an image's runs.
struct Writer<'a> {
    runs: &'a [Run],
    pieces: Vec<Piece>,
    position: u64,
}

impl Writer<'_> {
    fn pad_to(&mut self, offset: u64) {
        if offset > self.position {
            self.pieces.push(Piece::Zeros(offset - self.position));
            self.position = offset;
        }
    }

    /// Writes what the runs hold before `limit`.
    fn copy_until(&mut self, limit: u64) {
        while let [run, rest @ ..] = self.runs {
            let run_end = run.offset + run.bytes.len() as u64;
            let (start, end) = (run.offset.max(self.position), run_end.min(limit));
            if start < end {
                self.pad_to(start);
                let bytes = &run.bytes[(start - run.offset) as usize..(end - run.offset) as usize];
                self.pieces.push(Piece::Bytes(bytes.to_vec()));
                self.position = end;
            }
            if run_end > limit {
                return;
            }
            self.runs = rest;
        }
    }
}

impl Symbols<'_> {
    pub fn initial_value(&mut self, object: ObjectId) -> Data {
        let image = match &self.input.unit[object].initializer {
            Initializer::Static(image) if !image.is_all_zeros() => image,
            _ => return Data::default(),
        };
        let mut writer = Writer { runs: &image.runs, pieces: Vec::new(), position: 0 };
        for relocation in &image.relocations {
            writer.copy_until(relocation.offset);
            writer.pad_to(relocation.offset);
            writer.pieces.push(self.relocated(relocation));
            writer.position += u64::from(relocation.size);
        }
        writer.copy_until(u64::MAX);
        Data { pieces: writer.pieces }
    }

    fn relocated(&mut self, &Relocation { target, minus, addend, size, .. }: &Relocation) -> Piece {
        let first = self.address(target);
        match minus {
            None => Piece::Address(first, addend),
            Some(label) => Piece::Difference { first, second: self.label(label), addend, size },
        }
    }

    fn address(&mut self, address: Address) -> Symbol {
        match address {
            Address::Object(object) => self.object(object),
            Address::Function(function) => self.function(function),
            Address::String(string) => self.string(string),
            Address::Label(label) => {
                // The label exists only if its function is written out.
                let function = self.function(self.input.unit[label].function);
                self.module[function].used = true;
                self.label(label)
            }
        }
    }
}
