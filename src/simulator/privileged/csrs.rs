//! The control and status registers of a hart on a board: what reading and writing each does.

use rcc_machine::{FieldKind, Register};

use super::csr_map::*;
use super::interrupt::{BY_PRIORITY, SUPERVISOR_EXTERNAL, SUPERVISOR_SOFTWARE, SUPERVISOR_TIMER};
use super::{Level, Privileged, SUPERVISOR_TIMER_ENABLE, field, status, with_field};
use crate::hart::{Current, Event};
use crate::{Hart, Trap};

/// The fields of a register's number that give the least level that may use it, and whether it is read-only.
const LEVEL_FIELD: u64 = 3 << 8;
const READ_ONLY: u64 = 3 << 10;

const SUPERVISOR_STATUS: u64 =
    status::SIE | status::SPIE | status::SPP | status::FS | status::VS | status::SUM | status::MXR;
const MACHINE_STATUS: u64 = SUPERVISOR_STATUS
    | status::MIE
    | status::MPIE
    | status::MPP
    | status::MPRV
    | status::TVM
    | status::TW
    | status::TSR;
/// On RV64, the fields UXL and SXL say that the other levels have 64 bits too.
const USER_WIDTH: u64 = 2 << 32;
const SUPERVISOR_WIDTH: u64 = 2 << 34;
const SUPERVISOR_INTERRUPTS: u64 = 1 << SUPERVISOR_SOFTWARE | 1 << SUPERVISOR_TIMER | 1 << SUPERVISOR_EXTERNAL;
/// Every exception but a call from machine mode.
const DELEGABLE_EXCEPTIONS: u64 = 0b1011_0011_1111_1111;
/// The bits of `menvcfg` and `senvcfg` about fences and cache blocks.
const ENVIRONMENT_FLAGS: u64 = 0b1111_0001;

/// A counter that can be set and stopped, kept as its distance from one that always runs.
#[derive(Default)]
pub(super) struct Counter {
    offset: u64,
    stopped_at: Option<u64>,
}

impl Counter {
    fn read(&self, running: u64) -> u64 {
        self.stopped_at.unwrap_or(running.wrapping_add(self.offset))
    }

    fn set(&mut self, value: u64, running: u64, is_stopped: bool) {
        *self = Counter { offset: value.wrapping_sub(running), stopped_at: is_stopped.then_some(value) };
    }

    pub fn skip_one(&mut self) {
        self.offset = self.offset.wrapping_sub(1);
    }
}

impl Privileged {
    fn may_use(&mut self, number: u64, csr: Csr) -> bool {
        let counter = match csr {
            _ if field(number, LEVEL_FIELD) > self.level as u64 => return false,
            _ if self.level == Level::Machine => return true,
            Csr::Translation => return !self.has(status::TVM),
            Csr::TimerCompare if self.supervisor_timer().is_none() => return false,
            Csr::TimerCompare => TIME,
            Csr::Counter(index) => index,
            _ => return true,
        };
        let mut enabled = *self.trap_csr(Level::Machine, TrapCsr::CounterEnable);
        if self.level == Level::User {
            enabled &= *self.trap_csr(Level::Supervisor, TrapCsr::CounterEnable);
        }
        enabled >> counter & 1 != 0
    }

    fn visible_interrupts(&self, level: Level) -> u64 {
        if level == Level::Machine {
            BY_PRIORITY.iter().map(|number| 1 << number).sum()
        } else {
            self.delegated_interrupts
        }
    }
}

fn merged(old: u64, new: u64, mask: u64) -> u64 {
    old & !mask | new & mask
}

impl Hart<'_> {
    fn csr_entry(&self, number: u64) -> Option<(Csr, u32)> {
        if let Some(csr) = self.vector.csr(number) {
            return Some((Csr::Vector(csr), 0));
        }
        self.privileged.as_ref().map_or(Some((Csr::Unprivileged, 0)), |state| state.csrs.0.get(&number).copied())
    }

    /// Reads a register whatever the level, as a debugger does.
    pub(crate) fn peek_csr(&mut self, number: u64) -> Option<u64> {
        let value = match self.csr_entry(number)? {
            (Csr::Unprivileged | Csr::Float, _) => self.apply_primitive("read_csr", &[number]).ok()?,
            (Csr::Vector(csr), _) => self.vector.read_csr(csr, self.machine.target.isa.xlen),
            (csr, shift) => self.read_system_csr(csr)? >> shift,
        };
        Some(value & self.address_mask())
    }

    /// Writes a register whatever the level.
    pub(crate) fn poke_csr(&mut self, number: u64, value: u64) -> Option<()> {
        match self.csr_entry(number)? {
            _ if number & READ_ONLY == READ_ONLY => None,
            (Csr::Unprivileged | Csr::Float, _) => self.apply_primitive("write_csr", &[number, value]).ok().map(drop),
            (Csr::Vector(csr), _) => {
                self.vector.write_csr(csr, value);
                self.dirty_vector_unit();
                Some(())
            }
            (csr, shift) => {
                let others = if csr.has_upper_half() { self.read_system_csr(csr)? } else { 0 };
                self.write_system_csr(csr, with_field(others, self.address_mask() << shift, value))
            }
        }
    }

    pub(super) fn csr_primitive(
        &mut self,
        name: &str,
        operands: &[u64],
        current: &Current,
    ) -> Result<Option<u64>, Trap> {
        let [mut number, bits] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(0));
        let change = if let Some(change) = Change::named(name) {
            // Naming any register but zero as the source is a write, whatever it holds.
            let fields = self.machine.opcode_fields(current.decoded.opcode).zip(current.decoded.operands);
            let names_register = fields.last().is_some_and(|(field, at)| field.kind == FieldKind::Register && at != 0);
            (change == Change::Replace || bits != 0 || names_register).then_some((change, bits))
        } else if name == "read_csr" {
            None
        } else if let Some(implied) = name.strip_prefix("read_").and_then(|name| self.csr_number(name)) {
            number = implied;
            None
        } else {
            return Ok(None);
        };
        self.access_csr(number, change).map(Some).ok_or(Trap::Illegal)
    }

    /// Reads a register as an instruction does, and perhaps changes it. If that is illegal, nothing changes.
    pub(crate) fn access_csr(&mut self, number: u64, change: Option<(Change, u64)>) -> Option<u64> {
        let (csr, _) = self.csr_entry(number)?;
        let is_off =
            csr == Csr::Float && self.is_float_unit_off() || matches!(csr, Csr::Vector(_)) && self.is_vector_unit_off();
        if is_off || self.privileged.as_mut().is_some_and(|state| !state.may_use(number, csr)) {
            return None;
        }
        let old = self.peek_csr(number)?;
        let Some((change, bits)) = change else { return Some(old) };
        let base = match (csr, &self.privileged) {
            // What the board raises does not take part in setting or clearing bits.
            (Csr::Pending(_), Some(state)) => state.raised_interrupts,
            _ => old,
        };
        let new = match change {
            Change::Replace => bits,
            Change::Set => base | bits,
            Change::Clear => base & !bits,
        };
        self.poke_csr(number, new & self.address_mask())?;
        self.record(Event::Csr(number));
        if csr == Csr::Float {
            self.dirty_float_unit();
        }
        Some(old)
    }

    /// The names and numbers of the registers in the description. Of those that share a number, the first is current.
    pub(crate) fn named_csrs(&self) -> impl Iterator<Item = (&str, u64)> {
        let machine = self.machine.machine;
        keywords(machine).iter().map(|keyword| (&machine[keyword.name], keyword.value as u64))
    }

    pub(crate) fn csr_number(&self, name: &str) -> Option<u64> {
        self.named_csrs().find(|csr| csr.0 == name).map(|csr| csr.1)
    }

    /// Whether the register means more here than a place that keeps what is written to it.
    pub(crate) fn is_meaningful_csr(&self, name: &str, number: u64) -> bool {
        match (&self.privileged, Csr::named(name)) {
            _ if self.vector.csr(number).is_some() => true,
            (Some(state), _) => state.csrs.0.contains_key(&number),
            (None, Some(Csr::Float)) => self.machine.target.isa.widest_float() > 0,
            (None, Some(Csr::Counter(index))) => index <= INSTRUCTIONS && field(number, LEVEL_FIELD) == 0,
            (None, _) => is_custom(number),
        }
    }

    fn isa_register(&self) -> u64 {
        let isa = &self.machine.target.isa;
        let is_present = |letter: char| {
            matches!(letter, 's' | 'u')
                || isa.has(letter.encode_utf8(&mut [0]))
                || letter == 'c' && isa.has_compressed()
        };
        let letters: u64 = ('a'..='z').enumerate().map(|(index, letter)| u64::from(is_present(letter)) << index).sum();
        u64::from(isa.xlen / 32) << (isa.xlen - 2) | letters
    }

    /// All 64 bits, even on RV32.
    pub(super) fn read_system_csr(&mut self, csr: Csr) -> Option<u64> {
        let (now, xlen) = (self.now(), self.machine.target.isa.xlen);
        let (state, devices) = (self.privileged.as_mut()?, self.memory.devices.as_ref()?);
        Some(match csr {
            Csr::Isa => self.isa_register(),
            Csr::HartId => state.hart_id as u64,
            Csr::Status(level) => {
                let is_dirty = [status::FS, status::VS].into_iter().any(|unit| state.status & unit == unit);
                let dirty = u64::from(is_dirty) << (xlen - 1);
                let (fields, widths) = match level {
                    Level::Machine => (MACHINE_STATUS, USER_WIDTH | SUPERVISOR_WIDTH),
                    _ => (SUPERVISOR_STATUS, USER_WIDTH),
                };
                state.status & fields | dirty | if xlen == 64 { widths } else { 0 }
            }
            Csr::Enabled(level) => state.enabled_interrupts & state.visible_interrupts(level),
            Csr::Pending(level) => state.pending(devices.signals(state.hart_id, now)) & state.visible_interrupts(level),
            Csr::Trap(level, which) => *state.trap_csr(level, which),
            Csr::DelegatedExceptions => state.delegated_exceptions,
            Csr::DelegatedInterrupts => state.delegated_interrupts,
            Csr::Translation => state.translation,
            Csr::TimerCompare => state.timer_compare,
            Csr::Counter(CYCLES) => state.cycles.read(self.cycles),
            Csr::Counter(TIME) => devices.clint.ticks(now),
            Csr::Counter(INSTRUCTIONS) => state.instructions.read(self.retired),
            Csr::Inhibit => {
                let bit = |counter: &Counter, place: u32| u64::from(counter.stopped_at.is_some()) << place;
                bit(&state.cycles, CYCLES) | bit(&state.instructions, INSTRUCTIONS)
            }
            Csr::ProtectionFlags(first) => state.protection.flags(first, xlen as usize / 8),
            Csr::ProtectionAddress(index) => state.protection.address(index),
            Csr::Zero | Csr::Counter(_) | Csr::Unprivileged | Csr::Float | Csr::Vector(_) => 0,
        })
    }

    fn write_system_csr(&mut self, csr: Csr, value: u64) -> Option<()> {
        let (machine, xlen) = (self.machine, self.word_mode().bits());
        // The next instruction is to read the value that is written.
        let (cycles, instructions) = (self.cycles, self.retired + 1);
        let state = self.privileged.as_mut()?;
        match csr {
            Csr::Status(level) => {
                let mut fields = if level == Level::Machine { MACHINE_STATUS } else { SUPERVISOR_STATUS };
                if Level::from_bits(field(value, status::MPP)).is_none() {
                    fields &= !status::MPP;
                }
                if !machine.is_present(Register::float(0)) {
                    fields &= !status::FS;
                }
                if !self.vector.is_present() {
                    fields &= !status::VS;
                }
                let status = merged(state.status, value, fields);
                self.set_status(status);
            }
            Csr::Enabled(level) => {
                state.enabled_interrupts = merged(state.enabled_interrupts, value, state.visible_interrupts(level));
            }
            Csr::Pending(level) => {
                let writable = if level == Level::Machine { SUPERVISOR_INTERRUPTS } else { 1 << SUPERVISOR_SOFTWARE };
                let writable = writable & state.visible_interrupts(level);
                state.raised_interrupts = merged(state.raised_interrupts, value, writable);
            }
            Csr::Trap(level, which) => {
                *state.trap_csr(level, which) = value
                    & match which {
                        TrapCsr::Vector => !2,
                        TrapCsr::Pc if machine.target.isa.has_compressed() => !1,
                        TrapCsr::Pc => !3,
                        TrapCsr::CounterEnable => u32::MAX.into(),
                        TrapCsr::Environment if level == Level::Machine => ENVIRONMENT_FLAGS | SUPERVISOR_TIMER_ENABLE,
                        TrapCsr::Environment => ENVIRONMENT_FLAGS,
                        TrapCsr::Scratch | TrapCsr::Cause | TrapCsr::Value => u64::MAX,
                    };
            }
            Csr::DelegatedExceptions => state.delegated_exceptions = value & DELEGABLE_EXCEPTIONS,
            Csr::DelegatedInterrupts => state.delegated_interrupts = value & SUPERVISOR_INTERRUPTS,
            Csr::Translation if super::paging::is_supported(value, xlen) => {
                state.translation = value;
                self.caches.forget_all();
            }
            Csr::TimerCompare => state.timer_compare = value,
            Csr::Counter(CYCLES) => state.cycles.set(value, cycles, state.cycles.stopped_at.is_some()),
            Csr::Counter(INSTRUCTIONS) => {
                state.instructions.set(value, instructions, state.instructions.stopped_at.is_some());
            }
            Csr::Inhibit => {
                for (counter, running, place) in
                    [(&mut state.cycles, cycles, CYCLES), (&mut state.instructions, instructions, INSTRUCTIONS)]
                {
                    counter.set(counter.read(running), running, value >> place & 1 != 0);
                }
            }
            Csr::ProtectionFlags(first) => {
                state.protection.set_flags(first, &value.to_le_bytes()[..xlen as usize / 8]);
                self.caches.forget_all();
            }
            Csr::ProtectionAddress(index) => {
                state.protection.set_address(index, value);
                self.caches.forget_all();
            }
            _ => {}
        }
        match csr {
            Csr::Pending(_) | Csr::TimerCompare | Csr::Trap(_, TrapCsr::Environment) => self.ask_for_attention(),
            _ => self.notice_unmasked(),
        }
        Some(())
    }
}
