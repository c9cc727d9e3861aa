//! What is being compiled for: the instruction set, the ABI and the addressing model.

use crate::Mode;

/// An enabled extension, named in lower case.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Extension {
    pub name: String,
    pub major: u32,
    pub minor: u32,
    /// Nothing named it: it is a part of other extensions, or their sum.
    pub is_derived: bool,
}

/// The meaning of `-march`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Isa {
    pub xlen: u32,
    /// In canonical order, with all that they imply.
    pub extensions: Vec<Extension>,
}

impl Isa {
    pub fn has(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension.name == name)
    }

    /// The width of the floating-point registers, or 0 without any.
    pub fn flen(&self) -> u32 {
        if self.has("d") {
            64
        } else if self.has("f") {
            32
        } else {
            0
        }
    }

    /// The width of the widest float that there is arithmetic for, in registers of either kind, or 0.
    pub fn widest_float(&self) -> u32 {
        if self.has("zdinx") {
            64
        } else if self.has("zfinx") {
            32
        } else {
            self.flen()
        }
    }

    /// Whether every atomic operation on a word can be done without a lock.
    pub fn has_atomics(&self) -> bool {
        self.has("a") || self.has("zalrsc")
    }

    /// Whether instructions may be two bytes long, and start at any even address.
    pub fn has_compressed(&self) -> bool {
        self.has("c") || self.has("zca")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Abi {
    Ilp32,
    Ilp32e,
    Ilp32f,
    Ilp32d,
    Lp64,
    Lp64e,
    Lp64f,
    Lp64d,
}

impl Abi {
    pub const ALL: [Abi; 8] =
        [Abi::Ilp32, Abi::Ilp32e, Abi::Ilp32f, Abi::Ilp32d, Abi::Lp64, Abi::Lp64e, Abi::Lp64f, Abi::Lp64d];

    pub fn name(self) -> &'static str {
        ["ilp32", "ilp32e", "ilp32f", "ilp32d", "lp64", "lp64e", "lp64f", "lp64d"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Abi> {
        Abi::ALL.into_iter().find(|abi| abi.name() == name)
    }

    #[inline]
    pub fn xlen(self) -> u32 {
        if matches!(self, Abi::Lp64 | Abi::Lp64e | Abi::Lp64f | Abi::Lp64d) { 64 } else { 32 }
    }

    /// The widest float that is passed in a floating-point register, or 0.
    pub fn flen(self) -> u32 {
        match self {
            Abi::Ilp32f | Abi::Lp64f => 32,
            Abi::Ilp32d | Abi::Lp64d => 64,
            Abi::Ilp32 | Abi::Ilp32e | Abi::Lp64 | Abi::Lp64e => 0,
        }
    }

    /// Whether it is made for 16 integer registers.
    pub fn is_embedded(self) -> bool {
        matches!(self, Abi::Ilp32e | Abi::Lp64e)
    }

    pub fn stack_alignment(self) -> u32 {
        if self.is_embedded() { self.xlen() / 8 } else { 16 }
    }

    pub fn integer_argument_registers(self) -> u8 {
        if self.is_embedded() { 6 } else { 8 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CodeModel {
    Medlow,
    Medany,
    /// Every address is loaded from a literal beside the code.
    Large,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PositionIndependence {
    None,
    /// `-fpie`.
    Executable,
    /// `-fpic`.
    Library,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum System {
    Linux,
    BareMetal,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Target {
    pub isa: Isa,
    pub abi: Abi,
    pub system: System,
    pub code_model: CodeModel,
    pub position_independence: PositionIndependence,
    /// `-mstrict-align`: a misaligned access may trap.
    pub strict_alignment: bool,
    /// `-mno-div`.
    pub avoids_division: bool,
    /// `-mno-fdiv`, which covers square roots too.
    pub avoids_float_division: bool,
}

impl Target {
    /// A target for the programs that need only an instruction set.
    pub fn bare(isa: Isa) -> Target {
        Target {
            abi: if isa.xlen == 64 { Abi::Lp64 } else { Abi::Ilp32 },
            isa,
            system: System::BareMetal,
            code_model: CodeModel::Medlow,
            position_independence: PositionIndependence::None,
            strict_alignment: true,
            avoids_division: false,
            avoids_float_division: false,
        }
    }

    #[inline]
    pub fn is_64_bit(&self) -> bool {
        self.isa.xlen == 64
    }

    /// The mode of an integer register, and of a pointer.
    #[inline]
    pub fn word_mode(&self) -> Mode {
        if self.is_64_bit() { Mode::DI } else { Mode::SI }
    }

    #[inline]
    pub fn word_bytes(&self) -> u32 {
        self.isa.xlen / 8
    }
}
