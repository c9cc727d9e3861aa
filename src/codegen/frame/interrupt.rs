//! The state that only an interrupt handler has to save: the floating-point flags and mode, and the vector unit.
//!
//! Vector registers have no fixed size, so they go below the frame, as `alloca` would put them, and a slot of the frame
//! remembers where. Everything here runs while the integer registers are saved, and uses two of them as scratch.

use rcc_machine::{Code, Leaf, Register, RegisterSet};
use rcc_rtl::{Builder, Value};

use super::plan::Frame;
use super::transfer::{Transfers, word};
use crate::emit::{self, standard_insn};

/// The words that the frame keeps for the vector unit.
pub const VECTOR_WORDS: i64 = 5;

/// In the order of saving. The start must come first, since it governs the stores of the registers.
const VECTOR_READS: [&str; 4] = ["take_vector_start", "read_vector_state", "read_vector_length", "read_vector_type"];

pub struct Handler<'a> {
    pub frame: &'a Frame,
    pub transfers: &'a Transfers<'a>,
    pub scratch: [Register; 2],
}

impl Handler<'_> {
    fn emit(&self, builder: &mut Builder, name: &str, results: &[Register], arguments: &[Register]) {
        let [results, arguments] = [results, arguments]
            .map(|registers| registers.iter().map(|&register| builder.register(register)).collect::<Vec<Value>>());
        emit::insn(builder, self.transfers.machine, standard_insn(self.transfers.machine, name), &results, &arguments);
    }

    /// The address of a saved word, at the end of the prologue or the start of an epilogue.
    fn slot(&self, builder: &Builder, offset: i64, index: usize) -> (Register, i64) {
        self.frame.address_from_top(offset + index as i64 * i64::from(builder.word_mode().bytes()))
    }

    pub fn save_vectors(&self, builder: &mut Builder, offset: i64, registers: RegisterSet) {
        let (transfers, mode, [address, step]) = (self.transfers, builder.word_mode(), self.scratch);
        for (index, name) in VECTOR_READS.into_iter().enumerate() {
            self.emit(builder, name, &[address], &[]);
            transfers.store(builder, self.slot(builder, offset, index), address, mode);
        }
        if registers.is_empty() {
            return;
        }
        self.emit(builder, "read_vector_bytes", &[step], &[]);
        let shift = transfers.machine.find_insn(Code::Ashift, mode, &[Leaf::Value(mode), Leaf::Integer(1)]);
        let count = word(builder, registers.len().next_power_of_two().ilog2().max(1).into());
        transfers.operate(builder, shift.expect("every target can shift"), address, step, count);
        let size = builder.register(address);
        transfers.operate(builder, transfers.hooks.subtract, address, Register::STACK_POINTER, size);
        let mask = word(builder, -self.frame.alignment.min(16));
        transfers.operate(builder, transfers.hooks.and_immediate, Register::STACK_POINTER, address, mask);
        transfers.add(builder, address, Register::STACK_POINTER, self.frame.outgoing_size, || address);
        transfers.store(builder, self.slot(builder, offset, VECTOR_READS.len()), address, mode);
        for register in registers.iter() {
            self.emit(builder, "save_vector", &[], &[register, address]);
            self.advance(builder);
        }
    }

    pub fn restore_vectors(&self, builder: &mut Builder, offset: i64, registers: RegisterSet) {
        let (transfers, mode, [first, second]) = (self.transfers, builder.word_mode(), self.scratch);
        let load = |builder: &mut Builder, to: Register, index: usize| {
            transfers.load(builder, to, self.slot(builder, offset, index), mode);
        };
        if !registers.is_empty() {
            load(builder, first, VECTOR_READS.len());
            self.emit(builder, "read_vector_bytes", &[second], &[]);
        }
        for register in registers.iter() {
            self.emit(builder, "restore_vector", &[register], &[first]);
            self.advance(builder);
        }
        load(builder, first, 2);
        load(builder, second, 3);
        self.emit(builder, "write_vector_shape", &[], &[first, second]);
        for (index, name) in [(1, "write_vector_state"), (0, "write_vector_start")] {
            load(builder, first, index);
            self.emit(builder, name, &[], &[first]);
        }
    }

    fn advance(&self, builder: &mut Builder) {
        let [address, step] = self.scratch;
        let step = builder.register(step);
        self.transfers.operate(builder, self.transfers.hooks.add, address, address, step);
    }

    pub fn save_float_state(&self, builder: &mut Builder, slot: (Register, i64)) {
        self.emit(builder, "read_float_state", &self.scratch[..1], &[]);
        self.transfers.store(builder, slot, self.scratch[0], builder.word_mode());
    }

    pub fn restore_float_state(&self, builder: &mut Builder, slot: (Register, i64)) {
        self.transfers.load(builder, self.scratch[0], slot, builder.word_mode());
        self.emit(builder, "write_float_state", &[], &self.scratch[..1]);
    }
}
