//! An interpreter for the functions that the generator makes.

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_machine::evaluate::{evaluate, signed};
use rcc_machine::{Code, Mode};
use rcc_rtl::{Function, InsnData, Op, Value, ValueKind};

use super::generate::{OBJECT_BYTES, Random};

/// The objects, each at a multiple of this: nothing, the global, what the pointer parameter may point to, the slots.
const SPACING: usize = 256;
const GLOBAL: usize = SPACING;
const FIRST_SLOT: usize = 3 * SPACING;
const MOST_STEPS: u32 = 10_000;

/// All that the function's caller can see.
#[derive(PartialEq, Eq)]
pub struct Outcome {
    results: Vec<u128>,
    memory: Vec<u8>,
}

struct State<'f> {
    function: &'f Function,
    values: SecondaryMap<Value, u128>,
    memory: Vec<u8>,
}

/// Runs the function on inputs drawn from `seed`, and shows `observe` each value that it computes.
/// Returns `None` if an insn breaks its promise not to overflow.
pub fn interpret(function: &Function, seed: u64, mut observe: impl FnMut(Value, u128)) -> Option<Outcome> {
    let mut random = Random::new(seed);
    let mut state =
        State { function, values: SecondaryMap::new(), memory: vec![0; FIRST_SLOT + function.slots.len() * SPACING] };
    for word in
        state.memory[..FIRST_SLOT].chunks_mut(SPACING).flat_map(|object| object[..OBJECT_BYTES as usize].chunks_mut(8))
    {
        word.copy_from_slice(&random.integer().to_le_bytes());
    }
    let mut block = function.entry();
    let mut arguments: Vec<u128> =
        function[block].parameters.iter().map(|&parameter| random.bits(function.mode(parameter))).collect();
    arguments[0] = random.pick(&[GLOBAL, 2 * SPACING]) as u128;
    for _ in 0..MOST_STEPS {
        for (&parameter, &bits) in function[block].parameters.iter().zip(&arguments) {
            state.values[parameter] = bits;
            observe(parameter, bits);
        }
        let mut taken = 0;
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            let operands: Vec<u128> = data.arguments().iter().map(|&argument| state.bits(argument)).collect();
            let operand_mode = data.arguments().first().map_or(Mode::Void, |&first| function.mode(first));
            match data.op {
                Op::Return => return Some(Outcome { results: operands, memory: state.memory[..FIRST_SLOT].to_vec() }),
                Op::Branch(code) => taken = usize::from(evaluate(code, Mode::SI, operand_mode, &operands)?.bits == 0),
                Op::Switch(switch) => taken = function[switch].edge_for(signed(operand_mode, operands[0]) as i64),
                _ => {
                    let bits = state.execute(data, operand_mode, &operands)?;
                    for &result in data.results() {
                        state.values[result] = bits;
                        observe(result, bits);
                    }
                }
            }
        }
        let edge = &function[block].edges[taken];
        (block, arguments) = (edge.target, edge.arguments.iter().map(|&argument| state.bits(argument)).collect());
    }
    panic!("the function does not return");
}

impl State<'_> {
    fn bits(&self, value: Value) -> u128 {
        let address = |start: usize, offset: i64| self.function.word_mode().unsigned(start as i64 + offset).into();
        match self.function.kind(value) {
            ValueKind::Symbol(_, offset) => address(GLOBAL, offset),
            ValueKind::Frame(slot, offset) => address(FIRST_SLOT + slot.index() * SPACING, offset),
            _ => self.function.bits(value).unwrap_or(self.values[value]),
        }
    }

    fn execute(&mut self, data: &InsnData, operand_mode: Mode, operands: &[u128]) -> Option<u128> {
        let mode = data.results().first().map_or(Mode::Void, |&result| self.function.mode(result));
        let (address, size) = (operands.first().map_or(0, |&first| first as usize), data.access.mode.bytes() as usize);
        match (data.op, operands) {
            (Op::Pure(code), _) if data.no_signed_wrap && overflows(code, mode, operands) => return None,
            (Op::Pure(code), _) => {
                let bits = evaluate(code, mode, operand_mode, operands).expect("the operation has a meaning").bits;
                // Rewrites may change which NaN an operation gives.
                let is_nan = mode.is_float() && evaluate(Code::Unordered, Mode::SI, mode, &[bits, bits])?.bits != 0;
                return (!is_nan).then_some(bits);
            }
            (Op::Load, _) => {
                let mut bytes = [0; 16];
                bytes[..size].copy_from_slice(&self.memory[address..][..size]);
                let bits = u128::from_le_bytes(bytes);
                return Some(if data.access.signed {
                    signed(data.access.mode, bits) as u128 & mode.mask()
                } else {
                    bits
                });
            }
            (Op::Store, &[_, value]) => self.memory[address..][..size].copy_from_slice(&value.to_le_bytes()[..size]),
            (Op::BlockSet, &[_, byte, size]) => self.memory[address..][..size as usize].fill(byte as u8),
            (Op::BlockCopy, &[_, source, size]) => {
                self.memory.copy_within(source as usize..(source + size) as usize, address)
            }
            // The callee stirs the global into what it is given.
            (Op::Call(_), &[_, object]) => {
                for offset in 0..OBJECT_BYTES as usize {
                    let sum = self.memory[GLOBAL + offset].wrapping_add(self.memory[object as usize + offset]);
                    (self.memory[GLOBAL + offset], self.memory[object as usize + offset]) = (sum, sum ^ 1);
                }
            }
            _ => {}
        }
        Some(0)
    }
}

fn overflows(code: Code, mode: Mode, operands: &[u128]) -> bool {
    let (left, right) = (signed(mode, operands[0]), signed(mode, operands[operands.len() - 1]));
    let exact = match code {
        Code::Plus => left + right,
        Code::Minus => left - right,
        Code::Mult => left * right,
        Code::Neg => -left,
        _ => left << (right as u32 % mode.bits()),
    };
    signed(mode, exact as u128) != exact
}
