//! The requests of GDB's remote protocol. Each hart is a thread.

use std::convert::Infallible;
use std::num::NonZeroUsize;

use gdbstub::arch::{Arch, RegId, Registers};
use gdbstub::common::{Signal, Tid};
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::multithread::*;
use gdbstub::target::ext::base::single_register_access::{SingleRegisterAccess, SingleRegisterAccessOps};
use gdbstub::target::ext::breakpoints::*;
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps};
use gdbstub::target::ext::target_description_xml_override::*;
use gdbstub::target::{Target, TargetError, TargetResult};

use super::{Session, registers};
use crate::Access;
use crate::access::Watchpoint;

/// Either XLEN, with whatever registers the description has.
pub(super) enum Described {}

#[derive(Clone, Default, PartialEq, Debug)]
pub(super) struct RegisterBytes(Vec<u8>);

#[derive(Debug)]
pub(super) struct RegisterNumber(usize);

impl Arch for Described {
    type Usize = u64;
    type Registers = RegisterBytes;
    type BreakpointKind = usize;
    type RegId = RegisterNumber;
}

impl Registers for RegisterBytes {
    type ProgramCounter = u64;

    /// Only tracepoints ask for it, and there are none.
    fn pc(&self) -> u64 {
        0
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.0.iter().copied().map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.0 = bytes.to_vec();
        Ok(())
    }
}

impl RegId for RegisterNumber {
    fn from_raw_id(number: usize) -> Option<(RegisterNumber, Option<NonZeroUsize>)> {
        Some((RegisterNumber(number), None))
    }
}

pub(super) fn thread_of(hart: usize) -> Tid {
    Tid::MIN.saturating_add(hart)
}

const REFUSED: TargetError<Infallible> = TargetError::NonFatal;

impl Target for Session<'_, '_, '_> {
    type Arch = Described;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, Described, Infallible> {
        BaseOps::MultiThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_target_description_xml_override(&mut self) -> Option<TargetDescriptionXmlOverrideOps<'_, Self>> {
        Some(self)
    }
}

impl MultiThreadBase for Session<'_, '_, '_> {
    fn read_registers(&mut self, bytes: &mut RegisterBytes, thread: Tid) -> TargetResult<(), Self> {
        self.selected = thread.get() - 1;
        let read =
            self.with_hart(|hart, all| Some(registers::basic(all).iter().flat_map(|shown| shown.read(hart)).collect()));
        bytes.0 = read.ok_or(REFUSED)?;
        Ok(())
    }

    fn write_registers(&mut self, bytes: &RegisterBytes, thread: Tid) -> TargetResult<(), Self> {
        self.selected = thread.get() - 1;
        let mut rest = bytes.0.as_slice();
        self.with_hart(|hart, all| {
            registers::basic(all).iter().try_for_each(|shown| shown.write(hart, rest.split_off(..shown.size())?))
        })
        .ok_or(REFUSED)
    }

    fn read_addrs(&mut self, address: u64, bytes: &mut [u8], thread: Tid) -> TargetResult<usize, Self> {
        self.selected = thread.get() - 1;
        self.with_hart(|hart, _| hart.peek(address, bytes)).map(|()| bytes.len()).ok_or(REFUSED)
    }

    fn write_addrs(&mut self, address: u64, bytes: &[u8], thread: Tid) -> TargetResult<(), Self> {
        self.selected = thread.get() - 1;
        self.with_hart(|hart, _| hart.poke(address, bytes)).ok_or(REFUSED)
    }

    fn list_active_threads(&mut self, list: &mut dyn FnMut(Tid)) -> Result<(), Infallible> {
        (0..self.simulator.harts.len()).map(thread_of).for_each(list);
        Ok(())
    }

    fn support_single_register_access(&mut self) -> Option<SingleRegisterAccessOps<'_, Tid, Self>> {
        Some(self)
    }

    fn support_resume(&mut self) -> Option<MultiThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleRegisterAccess<Tid> for Session<'_, '_, '_> {
    fn read_register(&mut self, thread: Tid, number: RegisterNumber, buffer: &mut [u8]) -> TargetResult<usize, Self> {
        self.selected = thread.get() - 1;
        let bytes = self.with_hart(|hart, all| Some(all.get(number.0)?.read(hart))).ok_or(REFUSED)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    fn write_register(&mut self, thread: Tid, number: RegisterNumber, bytes: &[u8]) -> TargetResult<(), Self> {
        self.selected = thread.get() - 1;
        self.with_hart(|hart, all| all.get(number.0)?.write(hart, bytes)).ok_or(REFUSED)
    }
}

impl MultiThreadResume for Session<'_, '_, '_> {
    fn resume(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn clear_resume_actions(&mut self) -> Result<(), Infallible> {
        (self.stepping, self.passes_signal) = (None, false);
        Ok(())
    }

    fn set_resume_action_continue(&mut self, _: Tid, signal: Option<Signal>) -> Result<(), Infallible> {
        self.passes_signal |= signal.is_some();
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<MultiThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_scheduler_locking(&mut self) -> Option<MultiThreadSchedulerLockingOps<'_, Self>> {
        Some(self)
    }
}

impl MultiThreadSingleStep for Session<'_, '_, '_> {
    fn set_resume_action_step(&mut self, thread: Tid, signal: Option<Signal>) -> Result<(), Infallible> {
        (self.stepping, self.passes_signal) = (Some(thread.get() - 1), signal.is_some());
        Ok(())
    }
}

impl MultiThreadSchedulerLocking for Session<'_, '_, '_> {
    /// A step moves only its own hart anyway, and that is what GDB locks the others for.
    fn set_resume_action_scheduler_lock(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Breakpoints for Session<'_, '_, '_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Session<'_, '_, '_> {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.set_breakpoint(address, true);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.set_breakpoint(address, false);
        Ok(true)
    }
}

impl HwBreakpoint for Session<'_, '_, '_> {
    fn add_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

fn watchpoints(address: u64, length: u64, kind: WatchKind) -> impl Iterator<Item = Watchpoint> {
    let accesses: &[Access] = match kind {
        WatchKind::Write => &[Access::Write],
        WatchKind::Read => &[Access::Read],
        WatchKind::ReadWrite => &[Access::Read, Access::Write],
    };
    accesses.iter().map(move |&access| Watchpoint { addresses: address..address.saturating_add(length), access })
}

impl HwWatchpoint for Session<'_, '_, '_> {
    fn add_hw_watchpoint(&mut self, address: u64, length: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        for hart in &mut self.simulator.harts {
            hart.watchpoints.extend(watchpoints(address, length, kind));
            hart.caches.forget_data();
        }
        Ok(true)
    }

    fn remove_hw_watchpoint(&mut self, address: u64, length: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        for hart in &mut self.simulator.harts {
            for removed in watchpoints(address, length, kind) {
                if let Some(index) = hart.watchpoints.iter().position(|watched| *watched == removed) {
                    hart.watchpoints.remove(index);
                }
            }
        }
        Ok(true)
    }
}

impl MonitorCmd for Session<'_, '_, '_> {
    fn handle_monitor_cmd(&mut self, command: &[u8], mut output: ConsoleOutput<'_>) -> Result<(), Infallible> {
        output.write_raw(self.monitor(&String::from_utf8_lossy(command)).as_bytes());
        Ok(())
    }
}

impl TargetDescriptionXmlOverride for Session<'_, '_, '_> {
    fn target_description_xml(
        &self,
        _: &[u8],
        offset: u64,
        length: usize,
        buffer: &mut [u8],
    ) -> TargetResult<usize, Self> {
        let text = registers::description(&self.registers, self.simulator.harts[0].word_mode().bits());
        let rest = text.as_bytes().get(offset as usize..).unwrap_or_default();
        let length = length.min(rest.len()).min(buffer.len());
        buffer[..length].copy_from_slice(&rest[..length]);
        Ok(length)
    }
}
