//! The operations that semantics name with `unspec`, because RTL has no code for them.

mod bits;
mod ciphers;
mod floats;

use rcc_machine::Mode;

use crate::hart::{Current, Hart, Trap};

const FFLAGS: u64 = 0x001;
const FRM: u64 = 0x002;
const FCSR: u64 = 0x003;
const MEPC: u64 = 0x341;
const SEPC: u64 = 0x141;
const CYCLE: u64 = 0xc00;
const TIME: u64 = 0xc01;
const INSTRET: u64 = 0xc02;
const MCYCLE: u64 = 0xb00;
const MINSTRET: u64 = 0xb02;
/// Added to a counter's number, it gives that of the upper half.
const UPPER_HALF: u64 = 0x80;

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
            "read_csr" => return Ok(self.read_csr(first)),
            "write_csr" => self.write_csr(first, second)?,
            "set_csr_bits" | "clear_csr_bits" if second == 0 => {}
            "set_csr_bits" => self.write_csr(first, self.read_csr(first) | second)?,
            "clear_csr_bits" => self.write_csr(first, self.read_csr(first) & !second)?,
            _ => {
                let value = implied_csr(name).map(|number| self.read_csr(number));
                let value = value.or_else(|| self.float_primitive(name, mode, from, operands, current));
                let value = value.or_else(|| bits::primitive(name, mode.bits(), first, second));
                let value =
                    value.or_else(|| ciphers::primitive(name, first, second, operands.get(2).copied().unwrap_or(0)));
                return value.ok_or_else(|| Trap::Undescribed(name.to_owned()));
            }
        }
        Ok(0)
    }

    fn read_csr(&self, number: u64) -> u64 {
        let counter = match number & !UPPER_HALF {
            CYCLE | TIME | MCYCLE => Some(self.cycles),
            INSTRET | MINSTRET => Some(self.retired),
            _ => None,
        };
        match (number, counter) {
            (_, Some(count)) => count >> if number & UPPER_HALF == 0 { 0 } else { 32 },
            (FFLAGS, _) => self.float.flags.into(),
            (FRM, _) => self.float.dynamic_rounding.into(),
            (FCSR, _) => self.read_csr(FRM) << 5 | self.read_csr(FFLAGS),
            _ => self.plain_csrs.get(&number).copied().unwrap_or(0),
        }
    }

    fn write_csr(&mut self, number: u64, value: u64) -> Result<(), Trap> {
        match number {
            FFLAGS => self.float.flags = value as u8 & 31,
            FRM => self.float.dynamic_rounding = value as u8 & 7,
            FCSR => return self.write_csr(FFLAGS, value).and(self.write_csr(FRM, value >> 5)),
            // The top two bits of the number mark a CSR as read-only.
            0xc00.. => return Err(Trap::Illegal),
            _ => drop(self.plain_csrs.insert(number, value)),
        }
        Ok(())
    }
}

/// The CSR that a primitive reads.
fn implied_csr(name: &str) -> Option<u64> {
    Some(match name {
        "mret" => MEPC,
        "sret" => SEPC,
        "read_cycle" => CYCLE,
        "read_time" => TIME,
        "read_instret" => INSTRET,
        _ => implied_csr(name.strip_suffix('h')?)? + UPPER_HALF,
    })
}
