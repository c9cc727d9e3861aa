//! `__builtin_apply_args`, `__builtin_apply` and `__builtin_return`, which pass on a call without knowing its type.
//!
//! A function that uses them takes every argument register as a parameter, and returns every result register. Their
//! values are kept in a *block*: the address of the arguments on the stack, the integer registers, a spare word for the
//! upper half of an argument that is split, and the floating-point registers.

use rcc_front::{ExpressionId, Type};
use rcc_machine::{Abi, Mode, Register};
use rcc_rtl::{ArgumentAssigner, CallData, Passed, Place, Signature, SlotKind, Value};

use super::Convention;
use crate::body::Lowering;
use crate::memory::Memory;

const ENTRY_BYTES: u64 = 8;
const FIRST_FLOAT_ENTRY: u64 = 10;
const BLOCK_BYTES: u64 = (FIRST_FLOAT_ENTRY + 8) * ENTRY_BYTES;
const RESULTS_PER_FILE: usize = 2;

fn whole(register: Register, abi: Abi) -> Passed {
    let mode = match (register.is_float(), abi.xlen(), abi.flen()) {
        (true, _, 64) => Mode::DF,
        (true, ..) => Mode::SF,
        (false, 64, _) => Mode::DI,
        (false, ..) => Mode::SI,
    };
    Passed::new(mode, Place::Register(register))
}

fn result_registers(abi: Abi) -> impl Iterator<Item = Register> {
    let of_file = move |is_float| {
        let all = ArgumentAssigner::new(abi).remaining_registers();
        all.filter(move |register| register.is_float() == is_float).take(RESULTS_PER_FILE)
    };
    of_file(false).chain(of_file(true))
}

impl Convention {
    /// Adds the registers that the function's type leaves unused.
    pub fn take_all_registers(&mut self, abi: Abi) {
        self.signature.parameters.extend(self.assigner.remaining_registers().map(|register| whole(register, abi)));
        for register in result_registers(abi) {
            let is_taken = |passed: &Passed| match passed.place {
                Place::Pair(low, high) => [low, high].contains(&register),
                place => place == Place::Register(register),
            };
            if !self.signature.results.iter().any(is_taken) {
                self.signature.results.push(whole(register, abi));
            }
        }
    }
}

impl Lowering<'_, '_> {
    /// Where a block has what travels in `place`.
    fn entry_for(&self, block: Memory, place: Place) -> Option<Memory> {
        let (Place::Register(register) | Place::Pair(register, _) | Place::Split(register)) = place else {
            return None;
        };
        let mut file = ArgumentAssigner::new(self.target.abi).remaining_registers();
        let position = file.by_ref().filter(|it| it.is_float() == register.is_float()).position(|it| it == register)?;
        Some(match register.is_float() {
            true => block.at((FIRST_FLOAT_ENTRY + position as u64) * ENTRY_BYTES),
            false => block.at((1 + position as u64) * u64::from(self.word.bytes())),
        })
    }

    fn save_registers(&mut self, places: &[Passed], values: &[Value]) -> Memory {
        let block = self.new_slot(BLOCK_BYTES, ENTRY_BYTES as u32).untyped();
        // A narrow float has ones above it.
        let (ones, size) = (self.int_constant(-1), self.word_constant(BLOCK_BYTES));
        self.fill(block, ones, size);
        for (passed, &value) in places.iter().zip(values) {
            let Some(entry) = self.entry_for(block, passed.place) else { continue };
            let mode = if passed.mode.is_float() { passed.mode } else { passed.mode.max(self.word) };
            let value = if mode == passed.mode { value } else { self.rtl.resize(value, mode, true) };
            self.store_raw(entry, mode, value);
        }
        block
    }

    fn saved_registers(&mut self, block: Memory, places: &[Passed]) -> Vec<Value> {
        let load = |passed: &Passed| {
            self.entry_for(block, passed.place).map(|entry| self.load_raw(entry, passed.mode, passed.mode))
        };
        places.iter().filter_map(load).collect()
    }

    fn block_at(&mut self, pointer: ExpressionId) -> Memory {
        Memory::new(self.scalar(pointer), ENTRY_BYTES as u32).untyped()
    }

    pub fn saved_arguments(&mut self) -> Value {
        let values = self.rtl[self.rtl.entry()].parameters.clone();
        let block = self.save_registers(&self.convention.signature.parameters, &values);
        let incoming = self.rtl.argument_area(SlotKind::Incoming);
        let stack = self.rtl.frame_address(incoming, 0);
        self.store_scalar(block, Type::VOID_POINTER, stack);
        block.base
    }

    /// Calls a function with saved arguments, of which `stack_bytes` are on the stack.
    pub fn forward_call(&mut self, callee: ExpressionId, block: ExpressionId, stack_bytes: u32) -> Value {
        let (abi, word) = (self.target.abi, self.word);
        let (callee, block) = (self.scalar(callee), self.block_at(block));
        let mut signature = Signature {
            parameters: ArgumentAssigner::new(abi).remaining_registers().map(|it| whole(it, abi)).collect(),
            results: result_registers(abi).map(|register| whole(register, abi)).collect(),
            stack_bytes: stack_bytes.next_multiple_of(word.bytes()),
        };
        let mut arguments = self.saved_registers(block, &signature.parameters);
        let stack = Memory::new(self.load_scalar(block, Type::VOID_POINTER), word.bytes()).untyped();
        for offset in (0..signature.stack_bytes).step_by(word.bytes() as usize) {
            signature.parameters.push(Passed::new(word, Place::Stack(offset)));
            arguments.push(self.load_raw(stack.at(offset.into()), word, word));
        }
        let places = signature.results.clone();
        let call = self.rtl.call(CallData { signature, ..CallData::default() }, callee, &arguments);
        let results = self.rtl[call].results().to_vec();
        self.save_registers(&places, &results).base
    }

    pub fn forward_results(&mut self, block: ExpressionId) {
        let block = self.block_at(block);
        let results = self.saved_registers(block, &self.convention.signature.results);
        self.leave_function(&results);
    }
}
