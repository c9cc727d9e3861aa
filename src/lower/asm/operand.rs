//! Turns a C value into what a register of the constraint's kind can hold, and back.

use rcc_front::{AsmOperand, Type};
use rcc_machine::{Code, Column, Constraint, Leaf, Leaves, Mode, RegisterSet};
use rcc_rtl::Value;
use smallvec::SmallVec;

use super::Carrier;
use crate::body::Lowering;
use crate::operation::Rvalue;

fn integer_mode(bytes: u64) -> Option<Mode> {
    Mode::integer_of_bytes(bytes.max(4).next_power_of_two())
}

impl Lowering<'_, '_> {
    pub(super) fn carrier(&self, operand: &AsmOperand, column: &Column) -> Carrier {
        let machine = self.input.machine;
        let ty = self.unit[operand.expression].ty;
        if let Some(mode) = self.mode_for_registers(ty, column.registers(machine)) {
            return Carrier::Value(mode);
        }

        if column.any(machine, Constraint::allows_memory) && !self.is_immediate(operand, column) {
            return Carrier::Memory;
        }
        // It is a constant, or else `vregs` will say what is wrong.
        match self.mode(ty) {
            Mode::BLK | Mode::Void => {
                self.mode_for_registers(ty, RegisterSet::INTEGER).map_or(Carrier::Memory, Carrier::Value)
            }
            Mode::TF if !self.target.is_64_bit() => Carrier::Memory,
            mode if mode.is_scalable() => Carrier::Value(mode),
            mode if mode.bits() > self.word.bits().max(self.target.isa.flen()) => {
                integer_mode(mode.bytes().into()).map_or(Carrier::Memory, Carrier::Value)
            }
            mode => Carrier::Value(mode),
        }
    }

    /// Whether the operand is already known to be an integer that the alternative takes as it is.
    pub(super) fn is_immediate(&self, operand: &AsmOperand, column: &Column) -> bool {
        let takes = |bits: u128| {
            column
                .members
                .iter()
                .any(|&member| self.input.machine.satisfies(member, &Leaves, Leaf::Integer(bits as i64)))
        };
        self.types.is_integer(self.unit[operand.expression].ty)
            && self.unit.constant(operand.expression).is_some_and(takes)
    }

    /// The mode in which some of the registers can hold a value. A real prefers floating-point ones.
    fn mode_for_registers(&self, ty: Type, registers: RegisterSet) -> Option<Mode> {
        let (size, word_bytes) = (self.types.size(ty), u64::from(self.word.bytes()));
        let takes_vectors = !(registers & RegisterSet::VECTOR).is_empty();
        if let Some(vector) = self.types.scalable(ty) {
            return takes_vectors.then(|| vector.mode());
        }
        let fits_float = !(registers & RegisterSet::FLOAT).is_empty() && size * 8 <= self.target.isa.flen().into();
        if fits_float && self.types.is_real(ty) {
            return Some(self.mode(ty));
        }
        if !(registers & RegisterSet::INTEGER).is_empty() && size <= 2 * word_bytes {
            return integer_mode(size);
        }
        if fits_float {
            return Some(if size <= 4 { Mode::SF } else { Mode::DF });
        }
        let other = (registers - RegisterSet::INTEGER - RegisterSet::FLOAT).first()?;
        if takes_vectors {
            return self.shape_for_bytes(size).map(|shape| shape.mode(1));
        }
        let mode = self.input.machine.register_mode(other);
        (size <= mode.bytes().into()).then_some(if mode == Mode::DI && mode > self.word { Mode::HeldDI } else { mode })
    }

    /// The mode and number of the registers that a value takes.
    pub(super) fn word_shape(&self, mode: Mode) -> (Mode, usize) {
        match mode {
            // It gets that mode only once the optimizer is done.
            Mode::HeldDI => (Mode::DI, 1),
            _ if mode.is_integer() && mode > self.word => (self.word, 2),
            _ => (mode, 1),
        }
    }

    pub(super) fn operand_words(&mut self, value: Rvalue, ty: Type, mode: Mode) -> SmallVec<[Value; 2]> {
        let whole = match value {
            _ if mode == Mode::HeldDI => {
                let words = self.operand_words(value, ty, Mode::DI);
                self.rtl.pure(Code::Concat, Mode::DI, &words)
            }
            _ if mode.is_scalable() && self.types.scalable(ty).is_none() => {
                let memory = self.spill(value, ty);
                self.move_bytes(memory, self.types.size(ty), None).expect("the registers were found for this size")
            }
            Rvalue::Scalar(value) => self.recast(value, mode, self.types.is_signed(ty)),
            _ => {
                let memory = self.new_slot(self.types.size(ty).max(mode.bytes().into()), mode.bytes()).untyped();
                self.store_memory(memory, ty, value);
                self.load_raw(memory, mode, mode)
            }
        };
        match self.word_shape(mode) {
            (_, 1) => SmallVec::from_slice(&[whole]),
            (word, _) => SmallVec::from_buf([Code::Lo, Code::Hi].map(|half| self.rtl.unary(half, word, whole))),
        }
    }

    /// The C value in an output, whose bits above the type's are anything at all.
    pub(super) fn operand_value(&mut self, whole: Value, ty: Type) -> Rvalue {
        let (from, to) = (self.rtl.mode(whole), self.mode(ty));
        if to.is_scalable() {
            return Rvalue::Scalar(whole);
        } else if from.is_scalable() {
            let memory = self.temporary(ty).untyped();
            self.move_bytes(memory, self.types.size(ty), Some(whole));
            return self.load_memory(memory, ty);
        } else if to == Mode::BLK {
            let memory = self.new_slot(self.types.size(ty).max(from.bytes().into()), from.bytes()).untyped();
            self.store_raw(memory, from, whole);
            return self.load_memory(memory, ty);
        }
        let value = self.recast(whole, to, false);
        // A `_Bool` is the template's whole low byte, as in GCC.
        let is_bool = self.types.canonical(ty) == Type::BOOL;
        Rvalue::Scalar(self.narrowed(value, if is_bool { Type::UNSIGNED_CHAR } else { ty }))
    }

    /// The same low bits in another mode.
    fn recast(&mut self, mut value: Value, mode: Mode, is_signed: bool) -> Value {
        let from = self.rtl.mode(value);
        if from == mode {
            return value;
        }
        let bits_of = |mode: Mode| integer_mode(mode.bytes().into()).unwrap_or(mode);
        if from.is_float() {
            value = self.rtl.unary(Code::Bitcast, bits_of(from), value);
        }
        // In a register of RV64 an `unsigned` is sign-extended too, so that costs nothing.
        let is_free = bits_of(from) == Mode::SI && bits_of(mode) == self.word;
        value = self.rtl.resize(value, bits_of(mode), is_signed || is_free);
        if mode.is_float() { self.rtl.unary(Code::Bitcast, mode, value) } else { value }
    }
}
