//! The control and status registers. Their numbers come from the description, and their behaviour goes by their names.

use rcc_machine::{Keyword, KeywordSet};

use crate::hart::{Hart, Trap};

/// In `fcsr`, the flags have this many bits, and the rounding mode follows.
const FLAG_BITS: u32 = 5;
const ROUNDING_BITS: u32 = 3;
/// The top two bits of a number mark a register as read-only.
const FIRST_READ_ONLY: u64 = 0b11 << 10;

impl<'m> Hart<'m> {
    fn csr_names(&self) -> &'m [Keyword] {
        let machine = self.machine.machine;
        machine.find::<KeywordSet>("csr_names").map_or(&[], |names| &machine[machine[names].keywords])
    }

    fn csr_name(&self, number: u64) -> &'m str {
        let machine = self.machine.machine;
        self.csr_names().iter().find(|csr| csr.value as u64 == number).map_or("", |csr| &machine[csr.name])
    }

    fn is_of_loop(&self, register: rcc_machine::Register) -> bool {
        self.machine.enabled_loops().any(|it| [it.start, it.end, it.count].contains(&register))
    }

    pub(super) fn read_csr(&self, number: u64) -> u64 {
        match self.csr_name(number) {
            "cycle" | "time" | "mcycle" => self.cycles,
            "cycleh" | "timeh" | "mcycleh" => self.cycles >> 32,
            "instret" | "minstret" => self.retired,
            "instreth" | "minstreth" => self.retired >> 32,
            "fflags" => self.float.flags.into(),
            "frm" => self.float.dynamic_rounding.into(),
            "fcsr" => u64::from(self.float.dynamic_rounding) << FLAG_BITS | u64::from(self.float.flags),
            name => match self.machine.lookup_register(name).filter(|&it| self.is_of_loop(it)) {
                Some(register) => self.word(register),
                None => self.plain_csrs.get(&number).copied().unwrap_or(0),
            },
        }
    }

    pub(super) fn write_csr(&mut self, number: u64, value: u64) -> Result<(), Trap> {
        let low = |value: u64, bits: u32| value as u8 & ((1 << bits) - 1);
        match self.csr_name(number) {
            "fflags" => self.float.flags = low(value, FLAG_BITS),
            "frm" => self.float.dynamic_rounding = low(value, ROUNDING_BITS),
            "fcsr" => {
                self.float.flags = low(value, FLAG_BITS);
                self.float.dynamic_rounding = low(value >> FLAG_BITS, ROUNDING_BITS);
            }
            _ if number >= FIRST_READ_ONLY => return Err(Trap::Illegal),
            _ => drop(self.plain_csrs.insert(number, value)),
        }
        Ok(())
    }

    /// The value of the register that a primitive reads, if it reads one.
    pub(super) fn implied_csr(&self, primitive: &str) -> Option<u64> {
        let name = match primitive {
            "mret" => "mepc",
            "sret" => "sepc",
            _ => primitive.strip_prefix("read_")?,
        };
        let csr = self.csr_names().iter().find(|csr| self.machine.is_text(csr.name, name))?;
        Some(self.read_csr(csr.value as u64))
    }
}
