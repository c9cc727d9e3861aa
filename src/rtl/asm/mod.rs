//! Inline asm statements.

mod template;

use rcc_base::{Location, Name};
use rcc_machine::{AsmConstraint, Mode, Register, RegisterSet};

pub use self::template::{TemplateError, TemplatePart};

#[derive(Clone, Debug, Default)]
pub struct AsmData {
    pub template: Name,
    pub template_location: Location,
    /// Written without colons, so that `%` is an ordinary character.
    pub is_basic: bool,
    pub is_volatile: bool,
    /// The outputs and then the inputs, as the template numbers them, and then any high words.
    pub operands: Vec<AsmOperand>,
    /// The C names of the labels of an `asm goto`.
    pub labels: Vec<Name>,
    pub clobbers: RegisterSet,
    pub clobbers_memory: bool,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    /// Empty if it has none.
    pub name: Name,
    /// As it was written, for messages.
    pub spelling: Name,
    pub constraint: AsmConstraint,
    pub location: Location,
    pub kind: AsmOperandKind,
    /// The register of a local register variable.
    pub pinned: Option<Register>,
    /// The registers that the chosen alternative allows. Empty until `vregs` has run.
    pub registers: RegisterSet,
    pub early_clobber: bool,
    /// For memory: the chosen alternative allows more than a bare register.
    pub may_displace: bool,
    /// For memory: its mode and its alignment in bytes, if they are known.
    pub access: Option<(Mode, u32)>,
    /// This is the high word of that double-word operand, and must be in the register after its low word.
    pub high_word_of: Option<u8>,
    pub pointee: Pointee,
}

/// What an operand of a pointer type points to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Pointee {
    /// It is no pointer.
    #[default]
    None,
    Plain,
    Volatile,
}

/// What the checker has made of a statement. Of several copies, the greatest verdict counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum AsmVerdict {
    Unknown,
    Clean,
    Faulty,
}

/// Where an operand is found among the insn's results and arguments.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmOperandKind {
    /// An output in a register. With `+`, it starts as the value of an argument.
    Output { result: u8, initial: Option<u8> },
    /// A register or a constant. With a matching digit, it shares the register of a result.
    Input { argument: u8, tied_result: Option<u8> },
    /// Two arguments, a base and a displacement, which is zero until selection.
    Memory { argument: u8, read: bool, written: bool },
}

impl AsmData {
    /// The operands that the source wrote.
    pub fn written_operands(&self) -> &[AsmOperand] {
        &self.operands[..self.operands.partition_point(|operand| operand.high_word_of.is_none())]
    }

    /// The index of an operand's high word, if it has two.
    pub fn high_word(&self, operand: usize) -> Option<usize> {
        self.operands.iter().position(|other| other.high_word_of == Some(operand as u8))
    }

    pub fn reads_memory(&self) -> bool {
        self.clobbers_memory
            || self.operands.iter().any(|operand| matches!(operand.kind, AsmOperandKind::Memory { read: true, .. }))
    }

    pub fn writes_memory(&self) -> bool {
        self.clobbers_memory
            || self.operands.iter().any(|operand| matches!(operand.kind, AsmOperandKind::Memory { written: true, .. }))
    }
}
