//! Estimates how many registers a loop leaves free.
//!
//! A value from outside that the loop uses takes a register throughout. One from inside takes it from its definition
//! to its last use, with the blocks laid end to end. A value that only passes by is not counted: it can wait in memory.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Mode, RegisterSet};
use rcc_rtl::{Block, Context, Function, Op, Value};
use rustc_hash::FxHashMap;

use super::nest::Shape;

/// If fewer turns than this make a call, saving registers around the calls is cheap enough.
const RARE_CALLS: f32 = 0.2;

pub struct Pressure<'a> {
    /// The loop, until it has been measured. Many users never ask for room.
    unmeasured: Option<(&'a Function, &'a Shape<'a>)>,
    /// Of integer registers, then of floating-point ones. Negative where values already live in memory.
    free: [i32; 2],
    float_bits: u32,
    word_bits: u32,
    /// Only registers that survive calls were counted, and each that is used must be saved and restored.
    pub crosses_calls: bool,
}

impl<'a> Pressure<'a> {
    pub fn new(
        function: &'a Function,
        context: &Context,
        shape: &'a Shape,
        frequencies: &SecondaryMap<Block, f32>,
    ) -> Pressure<'a> {
        let calls = shape.insns(function).filter(|&insn| matches!(function[insn].op, Op::Call(_)));
        let call_frequency: f32 = calls.map(|call| frequencies[function[call].block]).sum();
        let crosses_calls = call_frequency > RARE_CALLS * frequencies[shape.header];
        let mut registers = context.machine.allocatable_registers();
        if crosses_calls {
            registers &= context.machine.callee_saved_registers();
        }
        let free = [RegisterSet::INTEGER, RegisterSet::FLOAT].map(|file| (registers & file).len() as i32);
        let (float_bits, word_bits) = (context.target.isa.flen(), context.target.isa.xlen);
        Pressure { unmeasured: Some((function, shape)), free, float_bits, word_bits, crosses_calls }
    }

    /// The register file that holds a mode, and how many registers it takes.
    fn demand(&self, mode: Mode) -> (usize, i32) {
        if mode.is_float() && mode.bits() <= self.float_bits {
            (1, 1)
        } else {
            (0, mode.bits().div_ceil(self.word_bits) as i32)
        }
    }

    pub fn has_room(&mut self, mode: Mode) -> bool {
        if let Some((function, shape)) = self.unmeasured.take() {
            self.measure(function, shape);
        }
        let (file, count) = self.demand(mode);
        self.free[file] >= count
    }

    pub fn take(&mut self, mode: Mode) {
        let (file, count) = self.demand(mode);
        self.free[file] -= count;
    }

    /// Walks backward, so that a value comes alive at its last use.
    fn measure(&mut self, function: &Function, shape: &Shape) {
        let mut live = Live::default();
        let mut peak = [0; 2];
        for &block in shape.blocks.iter().rev() {
            for &argument in function[block].edges.iter().flat_map(|edge| &edge.arguments) {
                self.note_use(function, shape, &mut live, argument);
            }
            for data in function[block].insns.iter().rev().map(|&insn| &function[insn]) {
                data.results().iter().for_each(|&result| live.end(result));
                if !self.crosses_calls || matches!(data.op, Op::Call(_)) {
                    peak = [0, 1].map(|file| peak[file].max(live.inside[file]));
                }
                data.arguments().iter().for_each(|&argument| self.note_use(function, shape, &mut live, argument));
            }
            function[block].parameters.iter().for_each(|&parameter| live.end(parameter));
        }
        // One is for the operand that the peak leaves out, or for a constant.
        let spare = i32::from(!self.crosses_calls);
        self.free = [0, 1].map(|file| self.free[file] - peak[file] - spare);
    }

    fn note_use(&mut self, function: &Function, shape: &Shape, live: &mut Live, value: Value) {
        let value = function.resolve(value);
        let (file, count) = self.demand(function.mode(value));
        if function.is_variable(value) && live.values.insert(value, (file, count)).is_none() {
            if shape.defines(function, value) { live.inside[file] += count } else { self.free[file] -= count }
        }
    }
}

#[derive(Default)]
struct Live {
    values: FxHashMap<Value, (usize, i32)>,
    inside: [i32; 2],
}

impl Live {
    fn end(&mut self, value: Value) {
        if let Some((file, count)) = self.values.remove(&value) {
            self.inside[file] -= count;
        }
    }
}
