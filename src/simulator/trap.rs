//! The reasons for which an instruction does not simply complete.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Fetch,
    Read,
    Write,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Trap {
    EnvironmentCall,
    Breakpoint,
    /// The code may have changed. The instruction has completed.
    InstructionFence,
    Illegal,
    /// Nothing is there, or it is protected.
    BadAccess(Access, u64),
    Misaligned(Access, u64),
    PageFault(Access, u64),
    /// The interrupt of this number, which is between instructions.
    Interrupt(u32),
    /// Nobody reads what the simulator writes any longer.
    ClosedOutput,
    /// The description does not say enough to simulate this.
    Undescribed(String),
    /// The instruction's model is at fault, as this report says.
    WrongModel(String),
    /// A device has ended the run, with this status.
    PowerOff(u8),
    /// The debugger has a breakpoint here. The instruction has not started.
    Halted,
    /// The debugger watches this address. The instruction has not started.
    Watched(Access, u64),
}

/// The numbers of Linux's signals.
pub(crate) mod signal {
    pub const ILLEGAL: u8 = 4;
    pub const TRAP: u8 = 5;
    pub const BUS: u8 = 7;
    pub const KILL: u8 = 9;
    pub const SEGMENTATION: u8 = 11;
    pub const PIPE: u8 = 13;
}

impl Trap {
    /// The signal with which Linux would answer it.
    pub(crate) fn signal(&self) -> u8 {
        match self {
            Trap::BadAccess(..) | Trap::PageFault(..) => signal::SEGMENTATION,
            Trap::Misaligned(..) => signal::BUS,
            Trap::Breakpoint | Trap::Halted | Trap::Watched(..) => signal::TRAP,
            Trap::ClosedOutput => signal::PIPE,
            _ => signal::ILLEGAL,
        }
    }

    /// An instruction that reads a place in order to write it reports every fault as a store's.
    pub(crate) fn of_update(self) -> Trap {
        match self {
            Trap::BadAccess(Access::Read, address) => Trap::BadAccess(Access::Write, address),
            Trap::Misaligned(Access::Read, address) => Trap::Misaligned(Access::Write, address),
            Trap::PageFault(Access::Read, address) => Trap::PageFault(Access::Write, address),
            other => other,
        }
    }
}

impl fmt::Display for Access {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Access::Fetch => "execute",
            Access::Read => "read",
            Access::Write => "write",
        })
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Trap::EnvironmentCall => formatter.write_str("environment call"),
            Trap::Breakpoint | Trap::Halted => formatter.write_str("breakpoint"),
            Trap::InstructionFence => formatter.write_str("instruction fence"),
            Trap::Illegal => formatter.write_str("illegal instruction"),
            Trap::BadAccess(access, address) => write!(formatter, "cannot {access} address {address:#x}"),
            Trap::Misaligned(access, address) => write!(formatter, "cannot {access} misaligned address {address:#x}"),
            Trap::PageFault(access, address) => write!(formatter, "page fault: cannot {access} address {address:#x}"),
            Trap::Interrupt(number) => write!(formatter, "interrupt {number}"),
            Trap::ClosedOutput => formatter.write_str("the output is closed"),
            Trap::Undescribed(what) => write!(formatter, "the description gives no semantics for '{what}'"),
            Trap::WrongModel(report) => write!(formatter, "{report}rcc-sim: the instruction cannot be run"),
            Trap::PowerOff(status) => write!(formatter, "power off with status {status}"),
            Trap::Watched(_, address) => write!(formatter, "watchpoint at address {address:#x}"),
        }
    }
}
