//! Where scalars are passed, as the psABI has it.
//!
//! Lowering takes aggregates apart, so a signature holds only scalars of at most two words. The optimizer sees whole
//! values, and legalization later splits those that need two places.

use rcc_machine::{Abi, Mode, Register};
use smallvec::SmallVec;

/// Stack offsets count from the stack pointer at the call.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Place {
    /// It may be an integer register even for a float.
    Register(Register),
    Stack(u32),
    /// The low word, then the high word.
    Pair(Register, Register),
    /// The low word in the last argument register, and the high word at stack offset 0.
    Split(Register),
}

/// On RV64 an SI value arrives sign-extended, so a piece of an aggregate, whose upper bits are unspecified, is DI.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Passed {
    pub mode: Mode,
    pub place: Place,
    /// The sender has extended it from this many bits, if it is not 0.
    pub significant_bits: u8,
    pub signed: bool,
    /// A `restrict` pointer parameter.
    pub restrict: bool,
}

impl Passed {
    pub fn new(mode: Mode, place: Place) -> Passed {
        Passed { mode, place, significant_bits: 0, signed: false, restrict: false }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Signature {
    pub parameters: SmallVec<[Passed; 4]>,
    pub results: SmallVec<[Passed; 2]>,
    /// The size of the stack arguments.
    pub stack_bytes: u32,
}

/// Where a nested function is passed the frame of the function around it.
pub const STATIC_CHAIN: Register = Register::integer(7);

/// The code that trampolines are copied from. A unit that refers to it needs an executable stack.
pub const TRAMPOLINE: &str = "__rcc_trampoline";

/// Where a call that [catches](Signature::catches) has its last result.
pub const EXCEPTION_REGISTER: Register = Register::CALL_TEMPORARY;

impl Signature {
    /// Whether the call comes back even if the stack is unwound through it. Its last result is then the exception, and
    /// the others mean nothing. After an ordinary return, that result is zero.
    pub fn catches(&self) -> bool {
        self.results.last().is_some_and(|result| result.place == Place::Register(EXCEPTION_REGISTER))
    }

    /// Such a function follows the vector calling convention.
    pub fn passes_vectors(&self) -> bool {
        self.parameters.iter().chain(&self.results).any(|passed| passed.mode.is_scalable())
    }

    /// Makes the call catch.
    pub fn catch(&mut self, word: Mode) {
        self.results.push(Passed::new(word, Place::Register(EXCEPTION_REGISTER)));
    }

    /// The signature of a function of scalars, none wider than two words.
    pub fn of_scalars(abi: Abi, parameters: &[Mode], result: Option<Mode>) -> Signature {
        let mut assigner = ArgumentAssigner::new(abi);
        let parameters = parameters.iter().map(|&mode| assigner.scalar(mode, false)).collect();
        let results = result.map(|mode| ArgumentAssigner::new(abi).scalar(mode, false)).into_iter().collect();
        Signature { parameters, results, stack_bytes: assigner.stack_bytes }
    }
}

/// Hands out argument registers and stack space in order. Results use a fresh one.
#[derive(Clone, Debug)]
pub struct ArgumentAssigner {
    abi: Abi,
    pub integers_used: u8,
    pub floats_used: u8,
    /// A bit for each vector register.
    vectors_used: u32,
    pub stack_bytes: u32,
}

const FIRST_ARGUMENT_REGISTER: u8 = 10;
const FLOAT_ARGUMENT_REGISTERS: u8 = 8;
const VECTOR_ARGUMENT_REGISTERS: std::ops::Range<u32> = 8..24;

impl ArgumentAssigner {
    pub fn new(abi: Abi) -> ArgumentAssigner {
        ArgumentAssigner { abi, integers_used: 0, floats_used: 0, vectors_used: 0, stack_bytes: 0 }
    }

    /// The integer register that holds argument word `index`.
    pub fn integer_register(index: u8) -> Register {
        Register::integer(FIRST_ARGUMENT_REGISTER + index)
    }

    pub fn integers_left(&self) -> u8 {
        self.abi.integer_argument_registers() - self.integers_used
    }

    pub fn floats_left(&self) -> u8 {
        if self.abi.flen() == 0 { 0 } else { FLOAT_ARGUMENT_REGISTERS - self.floats_used }
    }

    /// The argument registers that have not been handed out, the integer ones first.
    pub fn remaining_registers(&self) -> impl Iterator<Item = Register> + use<> {
        let integers = (self.integers_used..).take(self.integers_left().into()).map(ArgumentAssigner::integer_register);
        let floats = (FIRST_ARGUMENT_REGISTER + self.floats_used..).take(self.floats_left().into());
        integers.chain(floats.map(Register::float))
    }

    /// The first mask goes in the mask's register, and anything else in the first free ones that are aligned for a field.
    pub fn vector(&mut self, ty: rcc_machine::VectorType) -> Option<Passed> {
        let (mode, is_mask) = (ty.mode(), ty.kind == rcc_machine::ElementKind::Mask);
        let (count, alignment) = (mode.vector_registers(), if is_mask { 1 } else { ty.shape.registers() });
        let starts =
            (VECTOR_ARGUMENT_REGISTERS.start..=VECTOR_ARGUMENT_REGISTERS.end - count).step_by(alignment as usize);
        let group = |start: u32| ((1 << count) - 1) << start;
        let start =
            is_mask.then_some(0).into_iter().chain(starts).find(|&start| self.vectors_used & group(start) == 0)?;
        self.vectors_used |= group(start);
        Some(Passed::new(mode, Place::Register(Register::vector(start as u8))))
    }

    /// Places a naturally aligned scalar of at most two words.
    pub fn scalar(&mut self, mode: Mode, is_variadic: bool) -> Passed {
        if mode.is_float() && mode.bits() <= self.abi.flen() && !is_variadic && self.floats_left() > 0 {
            self.floats_used += 1;
            return Passed::new(mode, Place::Register(Register::float(FIRST_ARGUMENT_REGISTER + self.floats_used - 1)));
        }
        self.align(mode.bytes(), is_variadic);
        let first = self.word();
        if mode.bits() <= self.abi.xlen() {
            return Passed::new(mode, first);
        }
        let place = match (first, self.word()) {
            (Place::Register(low), Place::Register(high)) => Place::Pair(low, high),
            (Place::Register(low), _) => Place::Split(low),
            _ => first,
        };
        Passed::new(mode, place)
    }

    /// Prepares for an argument of this alignment that follows the integer convention.
    pub fn align(&mut self, alignment: u32, is_variadic: bool) {
        let alignment = alignment.min(self.abi.stack_alignment());
        if alignment * 8 <= self.abi.xlen() {
            return;
        }
        if is_variadic && self.integers_left() > 0 {
            self.integers_used = self.integers_used.next_multiple_of(2);
        }
        if self.integers_left() == 0 {
            self.stack_bytes = self.stack_bytes.next_multiple_of(alignment);
        }
    }

    /// The next integer register, or the next word of the stack.
    pub fn word(&mut self) -> Place {
        if self.integers_left() > 0 {
            self.integers_used += 1;
            return Place::Register(ArgumentAssigner::integer_register(self.integers_used - 1));
        }
        let offset = self.stack_bytes;
        self.stack_bytes += self.abi.xlen() / 8;
        Place::Stack(offset)
    }
}
