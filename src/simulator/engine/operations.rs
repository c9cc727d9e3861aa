//! The small operations that semantics are lowered to.
//!
//! An operation never traps. Where anything is unusual it changes nothing and ends in [`Exit::General`], and the general
//! interpreter then does the whole instruction. The second operand is a register plus a number, one of which is zero, so
//! each operation needs only one form.

use rcc_machine::evaluate::evaluate;
use rcc_machine::{Code, Mode};

use super::float_operations::FloatKind;
use crate::Hart;
use crate::privileged::Change;
use crate::timing::PipelineId;

/// It is given the operations from its own on, and all that there are.
pub type Handler = fn(&mut Hart, &[Operation], &Operations) -> Exit;

#[derive(Default)]
pub struct Operations(pub Vec<Operation>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Sign,
    Zero,
    /// That of a single, with ones.
    Box,
}

/// What an operation does. Each is explained at its handler.
#[derive(Clone, Copy)]
pub enum Kind {
    General,
    Constant,
    Arithmetic {
        code: Code,
        is_word: bool,
    },
    Compare(Code),
    SignExtend,
    Select,
    Evaluation,
    Float {
        kind: FloatKind,
        is_single: bool,
    },
    /// Of so many bytes.
    Load(u8, Extension),
    Store(u8),
    Csr(Option<Change>),
    Reserve,
    IsReserved,
    Release,
    Require,
    RequireAlignment,
    RequireFloatUnit,
    Go,
    GoIf(Code),
    Jump,
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub kind: Kind,
    pub handler: Handler,
    /// In a branch, the index of the operation that it goes to.
    pub number: u64,
    pub destination: u8,
    pub left: u8,
    pub right: u8,
    /// For a way out of a trace: the instructions and cycles since its start, and the pipeline that it leaves.
    pub count: u8,
    pub cycles: u16,
    pub pipeline: PipelineId,
}

const _: () = assert!(size_of::<Operation>() <= 32);

/// The `number` of a branch whose target has not been looked up.
pub const UNLINKED: u64 = u64::MAX;

/// Why operations stopped running. The hart's `operations_left` tells at which one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// Its instruction has not happened.
    General,
    /// It is a branch that was taken.
    Branched,
    /// It is a jump, and has set `pc`.
    Jumped,
}

impl Kind {
    /// An operation on whole registers.
    pub const fn whole(code: Code) -> Kind {
        Kind::Arithmetic { code, is_word: false }
    }
}

impl Operation {
    #[inline]
    pub fn new(kind: Kind) -> Operation {
        let (handler, pipeline) =
            (kind.handler().expect("lowering makes only operations that exist"), PipelineId::default());
        Operation { kind, handler, number: 0, destination: 0, left: 0, right: 0, count: 0, cycles: 0, pipeline }
    }

    #[inline(always)]
    pub fn left(&self, hart: &Hart) -> u64 {
        hart.registers[usize::from(self.left)]
    }

    #[inline(always)]
    pub fn right(&self, hart: &Hart) -> u64 {
        hart.registers[usize::from(self.right)]
    }

    #[inline(always)]
    pub fn address(&self, hart: &Hart) -> u64 {
        self.left(hart).wrapping_add(self.number)
    }
}

/// An operation on integers that has no handler of its own. It fits in a `number`.
pub struct Evaluation {
    pub code: Code,
    pub mode: Mode,
    pub operand_modes: [Mode; 3],
    pub operand_count: u8,
    pub third: u8,
}

impl Evaluation {
    pub fn pack(&self) -> u64 {
        let index = |mode: Mode| Mode::ALL.iter().position(|&other| other == mode).unwrap_or_default() as u8;
        let [first, second, third] = self.operand_modes.map(index);
        u64::from_le_bytes([self.code as u8, index(self.mode), first, second, third, self.operand_count, self.third, 0])
    }

    #[inline(never)]
    pub fn run(hart: &Hart, operation: &Operation) -> Option<u64> {
        let [code, mode, first, second, third, count, register, _] = operation.number.to_le_bytes().map(usize::from);
        let values =
            [(operation.left(hart), first), (operation.right(hart), second), (hart.registers[register], third)];
        let operands = values.map(|(bits, mode)| u128::from(bits) & Mode::ALL[mode].mask());
        Some(evaluate(Code::ALL[code], Mode::ALL[mode], Mode::ALL[first], &operands[..count])?.bits as u64)
    }
}
