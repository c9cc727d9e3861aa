//! The privileged architecture: levels, traps, interrupts and the returns from them.
//!
//! The description says which primitive an instruction applies, and this module what the primitive does on a board.

mod csr_map;
mod csrs;
mod paging;
mod protection;

use std::rc::Rc;

use rcc_machine::Register;

use crate::hart::{Current, Event};
use crate::{Access, Hart, Trap};
pub(crate) use csr_map::{Change, CsrMap, is_quick_csr};
use csr_map::{Csr, TrapCsr};
use csrs::Counter;
use protection::Protection;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Level {
    User = 0,
    Supervisor = 1,
    Machine = 3,
}

impl Level {
    pub fn from_bits(bits: u64) -> Option<Level> {
        [Level::User, Level::Supervisor, Level::Machine].into_iter().find(|&level| level as u64 == bits)
    }
}

/// The fields of `mstatus`.
mod status {
    pub const SIE: u64 = 1 << 1;
    pub const MIE: u64 = 1 << 3;
    pub const SPIE: u64 = 1 << 5;
    pub const MPIE: u64 = 1 << 7;
    pub const SPP: u64 = 1 << 8;
    pub const VS: u64 = 3 << 9;
    pub const MPP: u64 = 3 << 11;
    pub const FS: u64 = 3 << 13;
    pub const MPRV: u64 = 1 << 17;
    pub const SUM: u64 = 1 << 18;
    pub const MXR: u64 = 1 << 19;
    pub const TVM: u64 = 1 << 20;
    pub const TW: u64 = 1 << 21;
    pub const TSR: u64 = 1 << 22;
}

/// The numbers of the interrupts.
pub(crate) mod interrupt {
    pub const SUPERVISOR_SOFTWARE: u32 = 1;
    pub const MACHINE_SOFTWARE: u32 = 3;
    pub const SUPERVISOR_TIMER: u32 = 5;
    pub const MACHINE_TIMER: u32 = 7;
    pub const SUPERVISOR_EXTERNAL: u32 = 9;
    pub const MACHINE_EXTERNAL: u32 = 11;

    pub const BY_PRIORITY: [u32; 6] =
        [MACHINE_EXTERNAL, MACHINE_SOFTWARE, MACHINE_TIMER, SUPERVISOR_EXTERNAL, SUPERVISOR_SOFTWARE, SUPERVISOR_TIMER];
}

/// The bit of `menvcfg` that turns on `stimecmp`.
const SUPERVISOR_TIMER_ENABLE: u64 = 1 << 63;

/// A trap whose handler has not returned, as the program was when it happened.
#[derive(Clone)]
pub(crate) struct Fault {
    pub trap: Trap,
    pub pc: u64,
    pub registers: [u64; 32],
}

pub(crate) struct Privileged {
    pub hart_id: usize,
    pub level: Level,
    /// It has executed `wfi`.
    pub is_waiting: bool,
    /// The board's time, less the instructions that this hart has run.
    pub time_base: u64,
    pub fault: Option<Fault>,
    /// The interrupts that were pending when its run began. Whatever could add one ends the run.
    pub known_pending: u64,
    csrs: Rc<CsrMap>,
    status: u64,
    /// The supervisor's registers for traps, and the machine's.
    trap_csrs: [[u64; TrapCsr::COUNT]; 2],
    delegated_exceptions: u64,
    delegated_interrupts: u64,
    enabled_interrupts: u64,
    /// Those that software has made pending.
    raised_interrupts: u64,
    translation: u64,
    timer_compare: u64,
    cycles: Counter,
    instructions: Counter,
    protection: Protection,
}

fn field(value: u64, mask: u64) -> u64 {
    (value & mask) >> mask.trailing_zeros()
}

fn with_field(value: u64, mask: u64, bits: u64) -> u64 {
    value & !mask | bits << mask.trailing_zeros() & mask
}

/// The fields of `mstatus` that hold a level's interrupt enable, its value before a trap, and the level before a trap.
fn trap_fields(level: Level) -> [u64; 3] {
    if level == Level::Machine {
        [status::MIE, status::MPIE, status::MPP]
    } else {
        [status::SIE, status::SPIE, status::SPP]
    }
}

impl Privileged {
    pub fn new(hart_id: usize, csrs: Rc<CsrMap>) -> Privileged {
        Privileged {
            hart_id,
            level: Level::Machine,
            is_waiting: false,
            time_base: 0,
            fault: None,
            known_pending: 0,
            csrs,
            status: 0,
            trap_csrs: Default::default(),
            delegated_exceptions: 0,
            delegated_interrupts: 0,
            enabled_interrupts: 0,
            raised_interrupts: 0,
            translation: 0,
            timer_compare: u64::MAX,
            cycles: Counter::default(),
            instructions: Counter::default(),
            protection: Protection::default(),
        }
    }

    fn trap_csr(&mut self, level: Level, which: TrapCsr) -> &mut u64 {
        &mut self.trap_csrs[usize::from(level == Level::Machine)][which as usize]
    }

    fn has(&self, flag: u64) -> bool {
        self.status & flag != 0
    }

    /// Whether supervisor instructions of the kind that a flag of `mstatus` can forbid are allowed.
    fn allows(&self, forbidding_flag: u64) -> Result<(), Trap> {
        match self.level {
            Level::Machine => Ok(()),
            Level::Supervisor if !self.has(forbidding_flag) => Ok(()),
            _ => Err(Trap::Illegal),
        }
    }

    /// The value of the timer from which `stimecmp` interrupts, if it is on.
    pub fn supervisor_timer(&self) -> Option<u64> {
        let environment = self.trap_csrs[1][TrapCsr::Environment as usize];
        (environment & SUPERVISOR_TIMER_ENABLE != 0).then_some(self.timer_compare)
    }

    /// The interrupts that are pending, given those that the board raises and the value of its timer.
    pub fn pending(&self, (lines, ticks): (u64, u64)) -> u64 {
        let pending = self.raised_interrupts | lines;
        match self.supervisor_timer() {
            Some(due) => with_field(pending, 1 << interrupt::SUPERVISOR_TIMER, (ticks >= due).into()),
            None => pending,
        }
    }

    /// The interrupts that would end a `wfi`.
    pub fn enabled(&self) -> u64 {
        self.enabled_interrupts
    }

    /// The interrupts that would be taken now.
    pub fn unmasked(&self) -> u64 {
        let is_open = |level: Level| self.level < level || self.level == level && self.has(trap_fields(level)[0]);
        let for_machine = if is_open(Level::Machine) { !self.delegated_interrupts } else { 0 };
        let for_supervisor = if is_open(Level::Supervisor) { self.delegated_interrupts } else { 0 };
        self.enabled_interrupts & (for_machine | for_supervisor)
    }

    /// The one of the pending interrupts that is to be taken, if any.
    pub fn due_interrupt(&self, pending: u64) -> Option<u32> {
        let due = pending & self.unmasked();
        let due = if due & !self.delegated_interrupts != 0 { due & !self.delegated_interrupts } else { due };
        interrupt::BY_PRIORITY.into_iter().find(|number| due >> number & 1 != 0)
    }
}

/// The number of a trap's cause, and the address that goes with it. A trap of the simulator's own has none.
fn cause(trap: &Trap, level: Level, pc: u64) -> Option<(u32, u64)> {
    let by_access = |access: Access, numbers: [u32; 3]| numbers[access as usize];
    Some(match *trap {
        Trap::Misaligned(access, address) => (by_access(access, [0, 4, 6]), address),
        Trap::BadAccess(access, address) => (by_access(access, [1, 5, 7]), address),
        Trap::PageFault(access, address) => (by_access(access, [12, 13, 15]), address),
        Trap::Illegal => (2, 0),
        Trap::Breakpoint => (3, pc),
        Trap::EnvironmentCall => (8 + level as u32, 0),
        Trap::Interrupt(number) => (number, 0),
        _ => return None,
    })
}

impl Hart<'_> {
    /// The board's time, which counts the instructions of all its harts and the time that they have all slept.
    pub(crate) fn now(&self) -> u64 {
        self.privileged.as_ref().map_or(self.cycles, |state| state.time_base.wrapping_add(self.retired))
    }

    pub(crate) fn level(&self) -> Level {
        self.privileged.as_ref().map_or(Level::User, |state| state.level)
    }

    pub(crate) fn set_level(&mut self, level: Level) {
        let Some(state) = &mut self.privileged else { return };
        let old = std::mem::replace(&mut state.level, level);
        if old != level {
            self.caches.forget_all();
            self.record(Event::Level(old));
        }
    }

    #[inline(always)]
    pub(crate) fn is_float_unit_dirty(&self) -> bool {
        self.privileged.as_ref().is_none_or(|state| state.status & status::FS == status::FS)
    }

    pub(crate) fn is_float_unit_off(&self) -> bool {
        self.privileged.as_ref().is_some_and(|state| !state.has(status::FS))
            && self.machine.is_present(Register::float(0))
    }

    pub(crate) fn dirty_float_unit(&mut self) {
        if let Some(state) = &mut self.privileged
            && self.machine.is_present(Register::float(0))
        {
            state.status |= status::FS;
        }
    }

    pub(crate) fn is_vector_unit_off(&self) -> bool {
        self.privileged.as_ref().is_some_and(|state| !state.has(status::VS))
    }

    pub(crate) fn dirty_vector_unit(&mut self) {
        self.privileged.iter_mut().for_each(|state| state.status |= status::VS);
    }

    fn notice_unmasked(&mut self) {
        if self.privileged.as_ref().is_some_and(|state| state.known_pending & state.unmasked() != 0) {
            self.ask_for_attention();
        }
    }

    fn set_status(&mut self, value: u64) {
        let Some(state) = &mut self.privileged else { return };
        let changed = std::mem::replace(&mut state.status, value) ^ value;
        if changed & (status::MPRV | status::SUM | status::MXR) != 0 || state.has(status::MPRV) {
            self.caches.forget_data();
        }
    }

    /// Enters the handler of a trap at `pc`. If there is none that could run, this changes nothing and gives the trap back.
    pub(crate) fn take_trap(&mut self, trap: Trap) -> Result<(), Trap> {
        let (from, pc, xlen) = (self.level(), self.pc, self.word_mode().bits());
        let Some((number, mut value)) = cause(&trap, from, pc) else { return Err(trap) };
        if trap == Trap::Illegal {
            value = self.peek_instruction(pc).unwrap_or(0) & self.address_mask();
        }
        let Some(state) = &mut self.privileged else { return Err(trap) };
        let (is_interrupt, exceptions) = (matches!(trap, Trap::Interrupt(_)), state.delegated_exceptions);
        let is_delegated = if is_interrupt { state.delegated_interrupts } else { exceptions } >> number & 1 != 0;
        let level = if is_delegated && from < Level::Machine { Level::Supervisor } else { Level::Machine };
        let vector = *state.trap_csr(level, TrapCsr::Vector);
        let offset = if is_interrupt && vector & 1 != 0 { 4 * u64::from(number) } else { 0 };
        let handler = (vector & !3).wrapping_add(offset) & self.address_mask();

        let comes_back = |fault: Trap| {
            level == Level::Machine
                || cause(&fault, level, handler).is_some_and(|(next, _)| exceptions >> next & 1 != 0)
        };
        if !is_interrupt && (handler, level) == (pc, from) || self.check_fetch(handler, level).is_err_and(comes_back) {
            return Err(trap);
        }
        let registers = std::array::from_fn(|index| self.registers[index]);
        let Some(state) = &mut self.privileged else { return Err(trap) };
        *state.trap_csr(level, TrapCsr::Pc) = pc;
        *state.trap_csr(level, TrapCsr::Cause) = u64::from(number) | u64::from(is_interrupt) << (xlen - 1);
        *state.trap_csr(level, TrapCsr::Value) = value;
        if !is_interrupt {
            state.instructions.skip_one();
        }
        state.fault = Some(Fault { trap, pc, registers });
        let [enable, was_enabled, previous] = trap_fields(level);
        let status = with_field(state.status, was_enabled, field(state.status, enable)) & !enable;
        self.set_status(with_field(status, previous, from as u64));
        self.set_level(level);

        (self.pc, self.reservation, self.pipeline) = (handler, None, Default::default());
        Ok(())
    }

    /// Returns the address to go on from.
    fn return_from_trap(&mut self, level: Level) -> Result<u64, Trap> {
        let state = self.privileged.as_mut().ok_or(Trap::Illegal)?;
        if state.level < level {
            return Err(Trap::Illegal);
        }
        state.allows(status::TSR)?;
        state.fault = None;
        let [enable, was_enabled, previous] = trap_fields(level);
        let to = Level::from_bits(field(state.status, previous)).unwrap_or(Level::User);
        let status = with_field(state.status, enable, field(state.status, was_enabled)) & !previous | was_enabled;

        self.set_status(if to == Level::Machine { status } else { status & !status::MPRV });
        self.set_level(to);
        self.record(Event::Status);
        self.notice_unmasked();
        self.read_system_csr(Csr::Trap(level, TrapCsr::Pc)).ok_or(Trap::Illegal)
    }

    /// Applies a primitive to which a board gives a meaning of its own. Any other gives `None`.
    pub(crate) fn system_primitive(
        &mut self,
        name: &str,
        operands: &[u64],
        current: &Current,
    ) -> Result<Option<u64>, Trap> {
        let Some(state) = &mut self.privileged else {
            if name == "wait_for_interrupt" {
                return Ok(Some(0));
            }
            let is_for_vectors = operands.first().is_some_and(|&number| self.vector.csr(number).is_some());
            return if is_for_vectors { self.csr_primitive(name, operands, current) } else { Ok(None) };
        };
        match name {
            "mret" => return self.return_from_trap(Level::Machine).map(Some),
            "sret" => return self.return_from_trap(Level::Supervisor).map(Some),
            "uret" | "dret" => return Err(Trap::Illegal),
            "wait_for_interrupt" => {
                state.allows(status::TW)?;
                state.is_waiting = true;
                self.ask_for_attention();
            }
            "fence_translation" => {
                state.allows(status::TVM)?;
                self.caches.forget_all();
            }
            _ => return self.csr_primitive(name, operands, current),
        }
        Ok(Some(0))
    }
}
