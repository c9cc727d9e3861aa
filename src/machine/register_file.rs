//! What the description says of registers: their files, names, classes and roles.

use crate::table::plain;
use crate::{Guard, Id, Machine, Mode, Origin, Register, RegisterSet, Text};

plain! {
    pub struct RegisterFile {
        /// The prefix of its registers' names.
        pub name: Text,
        pub first: Register,
        pub count: u8,
        /// The widest mode that one register holds. `Void` is XLEN.
        pub mode: Mode,
        /// When the registers exist.
        pub guard: Id<Guard>,
    }

    /// Indexed by register number.
    pub struct RegisterDefinition {
        /// The name that is printed.
        pub name: Text,
        pub file: Id<RegisterFile>,
    }

    /// Any name that is accepted.
    pub struct RegisterName {
        pub name: Text,
        pub register: Register,
    }

    pub struct RegisterClass {
        pub name: Text,
        pub registers: RegisterSet,
        pub origin: Origin,
    }

    pub enum RegisterRole {
        /// The target does not have them.
        Absent,
        /// They are never allocated.
        Fixed,
        CalleeSaved,
    }

    pub struct RegisterUse {
        pub role: RegisterRole,
        pub registers: RegisterSet,
        pub guard: Id<Guard>,
    }
}

impl RegisterClass {
    /// The empty class, which every description starts with.
    pub const NO_REGS: Id<RegisterClass> = Id::new(0);
}

impl RegisterFile {
    pub fn registers(&self) -> RegisterSet {
        (0..self.count).map(|index| Register(self.first.0 + index)).collect()
    }
}

impl Machine {
    /// The ABI name.
    #[inline]
    pub fn register_name(&self, register: Register) -> &str {
        &self[self.registers[register.index()].name]
    }

    /// Finds a register by any of its names. This is a scan.
    pub fn lookup_register(&self, name: &str) -> Option<Register> {
        self.find::<RegisterName>(name).map(|id| self[id].register)
    }

    /// Those of the names that are registers'.
    pub fn registers_named(&self, names: &[&str]) -> RegisterSet {
        names.iter().filter_map(|name| self.lookup_register(name)).collect()
    }

    #[inline]
    pub fn register_file(&self, register: Register) -> &RegisterFile {
        &self[self.registers[register.index()].file]
    }

    /// The register's number within its file: 10 for both `a0` and `fa0`.
    #[inline]
    pub fn register_number(&self, register: Register) -> u8 {
        register.0 - self.register_file(register).first.0
    }
}
