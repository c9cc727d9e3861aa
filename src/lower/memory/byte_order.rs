//! The scalars of a record whose `scalar_storage_order` is big-endian. Each goes through a temporary, which the
//! optimizer removes.

use rcc_front::Type;
use rcc_machine::{Code, Mode};
use rcc_rtl::Value;

use super::Memory;
use crate::body::{Lowering, register_mode};

impl Lowering<'_, '_> {
    pub(super) fn load_big_endian(&mut self, memory: Memory, ty: Type) -> Value {
        let copy = self.temporary(ty).untyped();
        self.copy_reversed(copy, memory, ty);
        self.load_scalar(copy, ty)
    }

    pub(super) fn store_big_endian(&mut self, memory: Memory, ty: Type, value: Value) {
        let copy = self.temporary(ty).untyped();
        self.store_scalar(copy, ty, value);
        self.copy_reversed(memory, copy, ty);
    }

    fn copy_reversed(&mut self, to: Memory, from: Memory, ty: Type) {
        let size = self.types.size(ty);
        let step = size.min(self.word.bytes().into());
        let mode = Mode::integer_of_bytes(step).expect("the size of a scalar is a power of two");
        for offset in (0..size).step_by(step as usize) {
            let part = self.load_raw(from.at(offset), mode, register_mode(mode));
            let part = self.reverse_bytes(part, mode);
            self.store_raw(to.at(size - step - offset), mode, part);
        }
    }

    /// Reverses the low bytes of a value, as many as `mode` has, and clears the rest.
    pub(super) fn reverse_bytes(&mut self, value: Value, mode: Mode) -> Value {
        if mode >= Mode::SI {
            return self.rtl.unary(Code::Bswap, mode, value);
        }
        let low = self.rtl.extend_low_bits(value, 8, false);
        if mode == Mode::QI {
            return low;
        }
        let high = self.rtl.binary_constant(Code::Lshiftrt, value, 8);
        let (high, low) = (self.rtl.extend_low_bits(high, 8, false), self.rtl.binary_constant(Code::Ashift, low, 8));
        self.rtl.binary(Code::Ior, low, high)
    }
}
