//! The operations that semantics name with `unspec`, because RTL has no code for them.

mod bits;
mod csrs;
mod floats;

use rcc_machine::{Mode, Register};

use crate::hart::{Current, Hart, Trap};

const INTEGER_REGISTERS: u64 = 32;

impl Hart<'_> {
    /// The first operand has the mode `from`.
    pub(crate) fn primitive(
        &mut self,
        name: &str,
        mode: Mode,
        from: Mode,
        operands: &[u64],
        current: &Current,
    ) -> Result<u64, Trap> {
        let [first, second] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(0));
        match name {
            "ecall" => return Err(Trap::EnvironmentCall),
            "ebreak" => return Err(Trap::Breakpoint),
            "illegal" => return Err(Trap::Illegal),
            "fence_instructions" => return Err(Trap::InstructionFence),
            // There is one hart, with no caches, translation or interrupts.
            "fence" | "fence_translation" | "manage_cache_block" | "wait" => {}
            "reserve" => self.reservation = Some(first),
            "release" => self.reservation = None,
            "is_reserved" => return Ok((self.reservation == Some(first)).into()),
            "load_registers" | "store_registers" => self.transfer(first, second, name == "load_registers", current)?,
            "read_csr" => return Ok(self.read_csr(first)),
            "write_csr" => self.write_csr(first, second)?,
            "set_csr_bits" | "clear_csr_bits" if second == 0 => {}
            "set_csr_bits" => self.write_csr(first, self.read_csr(first) | second)?,
            "clear_csr_bits" => self.write_csr(first, self.read_csr(first) & !second)?,
            _ => {
                let value = self.implied_csr(name);
                let value = value.or_else(|| self.float_primitive(name, mode, from, operands, current));
                let value = value.or_else(|| bits::primitive(name, mode.bits(), first, second));
                return value.ok_or_else(|| Trap::Undescribed(name.to_owned()));
            }
        }
        Ok(0)
    }

    /// Loads or stores a run of integer registers, which starts with the instruction's first operand.
    fn transfer(&mut self, address: u64, count: u64, loads: bool, current: &Current) -> Result<(), Trap> {
        let (word, first) = (self.word_mode(), current.decoded.operands.first().map_or(0, |&number| number as u64));
        let end = first.checked_add(count).filter(|&end| end <= INTEGER_REGISTERS).ok_or(Trap::Illegal)?;
        for number in first..end {
            let (register, size) = (Register(number as u8), word.bytes() as usize);
            let place = address.wrapping_add((number - first) * size as u64) & self.address_mask();
            let mut bytes = self.word(register).to_le_bytes();
            if loads {
                self.read_memory(place, &mut bytes[..size])?;
                self.write_register(register, word, u64::from_le_bytes(bytes).into());
            } else {
                self.write_memory(place, &bytes[..size])?;
            }
        }
        Ok(())
    }
}
