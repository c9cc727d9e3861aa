//! The devices of a board, by their addresses.

use super::clint::Clint;
use super::description::{Board, Kind, Part};
use super::disk::Disk;
use super::plic::Plic;
use super::uart::Uart;
use crate::host::Console;
use crate::{Memory, Trap};

/// What the low half of a word that is written to the finisher asks for. The high half is the status of a failure.
const FAIL: u64 = 0x3333;
pub const PASS: u64 = 0x5555;
pub const RESET: u64 = 0x7777;

enum State {
    None,
    Uart(Uart),
    Disk(Disk),
    /// The time at which a calendar's low word was last read.
    Latched(u64),
}

pub(crate) struct Devices {
    parts: Vec<(Part, State)>,
    pub clint: Clint,
    plic: Plic,
    pub console: Console,
}

/// What a read at an offset gives of a register of eight bytes.
pub fn extract(register: u64, offset: u64) -> u64 {
    register >> (offset % 8 * 8)
}

/// A register of eight bytes, after a write at an offset.
pub fn insert(register: u64, offset: u64, bytes: &[u8]) -> u64 {
    let mut all = register.to_le_bytes();
    all[offset as usize % 8..].iter_mut().zip(bytes).for_each(|(old, &new)| *old = new);
    u64::from_le_bytes(all)
}

impl Devices {
    pub(super) fn new(board: &Board, drives: &mut impl Iterator<Item = Vec<u8>>) -> Devices {
        let with_state = |part: &Part| {
            let state = match part.kind {
                Kind::Ram | Kind::Rom => return None,
                Kind::Uart(_) => State::Uart(Uart::default()),
                Kind::Virtio => State::Disk(Disk::new(drives.next())),
                Kind::Calendar => State::Latched(0),
                _ => State::None,
            };
            Some((part.clone(), state))
        };
        let has_clint = board.parts.iter().any(|part| part.kind == Kind::Clint);
        Devices {
            parts: board.parts.iter().filter_map(with_state).collect(),
            clint: Clint::new(board.harts, board.instructions_per_tick, has_clint),
            plic: Plic::new(board.harts),
            console: Console::default(),
        }
    }

    /// The interrupts that the board raises at a hart, and the value of the timer.
    pub fn signals(&self, hart: usize, now: u64) -> (u64, u64) {
        let ticks = self.clint.ticks(now);
        (self.clint.lines(hart, ticks) | self.plic.lines(hart), ticks)
    }

    /// Tells the interrupt controller what has happened to the devices' lines.
    pub fn update_lines(&mut self) {
        for (part, state) in &mut self.parts {
            let line = match state {
                State::Uart(uart) => uart.line(&mut self.console),
                State::Disk(disk) => disk.line(),
                _ => None,
            };
            if let (Some(source), Some(is_up)) = (part.interrupt, line) {
                self.plic.set_line(source, is_up);
            }
        }
    }

    pub fn interrupts_on_input(&self) -> bool {
        self.parts.iter().any(|(_, state)| matches!(state, State::Uart(uart) if uart.interrupts_on_input()))
    }

    /// The device that has all of an access, and the offset in it.
    fn find(&self, address: u64, size: usize) -> Option<(usize, u64)> {
        let index = self.parts.iter().position(|(part, _)| part.addresses.contains(&address))?;
        let addresses = &self.parts[index].0.addresses;
        (size <= 8 && address + size as u64 <= addresses.end).then_some((index, address - addresses.start))
    }

    /// Gives `None` if nothing answers.
    pub fn read(&mut self, address: u64, size: usize, now: u64) -> Option<u64> {
        let (index, offset) = self.find(address, size)?;
        let (part, state) = &mut self.parts[index];
        let value = match (part.kind, state) {
            (Kind::Clint, _) => self.clint.read(offset, now),
            (Kind::Plic, _) if size != 4 || offset % 4 != 0 => return None,
            (Kind::Plic, _) => self.plic.read(offset).into(),
            (Kind::Uart(stride), State::Uart(uart)) => uart.read(offset / stride, &mut self.console).into(),
            (_, State::Disk(disk)) => disk.read(offset),
            (_, State::Latched(time)) if offset < 8 => {
                *time = if offset == 0 { now } else { *time };
                extract(*time, offset)
            }
            (Kind::Input, _) => self.console.take().map_or(u64::MAX, u64::from),
            (Kind::Counter, _) => extract(self.clint.ticks(now), offset),
            (Kind::Constant(value), _) => extract(value, offset),
            _ => 0,
        };
        self.update_lines();
        Some(value)
    }

    /// Gives `None` if nothing answers.
    pub fn write(&mut self, address: u64, bytes: &[u8], now: u64, memory: &mut Memory) -> Option<Result<(), Trap>> {
        let (index, offset) = self.find(address, bytes.len())?;
        let ((part, state), value) = (&mut self.parts[index], insert(0, 0, bytes));
        let mut outcome = Ok(());
        match (part.kind, state) {
            (Kind::Clint, _) => self.clint.write(offset, bytes, now),
            (Kind::Plic, _) if bytes.len() != 4 || offset % 4 != 0 => return None,
            (Kind::Plic, _) => self.plic.write(offset, value as u32),
            (Kind::Uart(stride), State::Uart(uart)) => {
                outcome = uart.write(offset / stride, bytes[0], &mut self.console)
            }
            (_, State::Disk(disk)) => disk.write(offset, bytes, memory),
            (Kind::Finisher, _) => match value & 0xffff {
                PASS | RESET => outcome = Err(Trap::PowerOff(0)),
                FAIL => outcome = Err(Trap::PowerOff((value >> 16) as u8)),
                _ => {}
            },
            (Kind::Output, _) => outcome = self.console.put(bytes[0]),
            (Kind::Exit, _) => outcome = Err(Trap::PowerOff(bytes[0])),
            _ => {}
        }
        self.update_lines();
        Some(outcome)
    }
}
