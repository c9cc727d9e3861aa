//! Copies of volatile aggregates. They may be the registers of a device, so each byte is read once and written once, by
//! accesses as wide as the type's alignment, and never by a routine of the library.

use rcc_front::Type;
use rcc_machine::{Code, Mode};
use rcc_rtl::Edge;

use super::Memory;
use crate::body::{Lowering, register_mode};
use crate::operation::Rvalue;

/// A longer copy is a loop.
const MOST_ACCESSES: u64 = 16;
const REPEATS: f32 = 0.9;

impl Lowering<'_, '_> {
    /// The value, read now if reading it has an effect.
    pub fn read_once(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        match value {
            Rvalue::Memory(memory) if memory.is_watched() => self.snapshot(value, ty),
            _ => value,
        }
    }

    pub(super) fn copy_volatile(&mut self, destination: Memory, source: Memory, ty: Type) {
        let size = self.types.size(ty);
        let alignment = [destination.alignment, source.alignment, self.word.bytes()]
            .into_iter()
            .fold(self.types.alignment(ty), u32::min);
        let unit = u64::from(alignment).min(1 << size.trailing_zeros().min(u32::BITS));
        let mode = Mode::integer_of_bytes(unit).expect("an alignment is a power of two");
        let [destination, source] =
            [destination, source].map(|memory| Memory { is_volatile: memory.is_watched(), ..memory });
        let transfer = |this: &mut Self, to: Memory, from: Memory| {
            let value = this.load_raw(from, mode, register_mode(mode));
            this.store_raw(to, mode, value);
        };
        if size <= MOST_ACCESSES * unit {
            return (0..size).step_by(unit as usize).for_each(|at| transfer(self, destination.at(at), source.at(at)));
        }
        let (turn, end) = (self.rtl.new_block(), self.rtl.new_block());
        let (offset, zero, size) =
            (self.rtl.add_parameter(turn, self.word), self.word_constant(0), self.word_constant(size));
        if !self.is_reachable() {
            return;
        }
        self.jump(turn, &[zero]);
        self.place_block(turn);
        let [to, from] = [destination, source].map(|memory| Memory {
            base: self.rtl.binary(Code::Plus, memory.base, offset),
            alignment: unit as u32,
            ..memory
        });
        transfer(self, to, from);
        let next = self.rtl.offset(offset, unit as i64);
        self.branch(Code::Ne, next, size, Edge::new(turn, &[next], REPEATS), Edge::new(end, &[], 1.0 - REPEATS));
        self.start(end);
    }
}
