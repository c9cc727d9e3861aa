//! A board: harts that share memory and devices, and take turns.
//!
//! Time is the count of the instructions that all harts have run, a nanosecond each. When every hart sleeps, it jumps to
//! the next timer. Nothing depends on the host but input from a terminal or a pipe, so runs repeat exactly.

mod boot;
mod clint;
mod description;
mod devices;
mod disk;
mod plic;
mod tree;
mod uart;

use std::time::Duration;

use crate::privileged::interrupt::{MACHINE_EXTERNAL, MACHINE_TIMER, SUPERVISOR_EXTERNAL, SUPERVISOR_TIMER};
use crate::{Simulator, Stop, Trap};
pub use boot::{Boot, Image};
pub use description::{Board, parse_size};
pub(crate) use devices::Devices;

/// How many instructions a hart runs before the next has its turn, and the outside world is looked at.
const TURN: u64 = 10_000;

/// How long to wait for input before seeing whether a debugger wants something.
const INPUT_PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Turns {
    end: u64,
    /// A bit for each hart that was at a jump to itself when its turn ended.
    spinning: u64,
}

impl Simulator<'_> {
    fn devices(&mut self) -> &mut Devices {
        self.harts[self.current].memory.devices.as_mut().expect("a board has devices")
    }

    /// The interrupts that would make a hart go on, or `None` if it needs none.
    fn awaited(&self, index: usize) -> Option<u64> {
        let state = self.harts[index].privileged.as_ref()?;
        if state.is_waiting {
            Some(state.enabled())
        } else {
            (self.turns.spinning >> index & 1 != 0).then(|| state.unmasked())
        }
    }

    fn pending(&mut self, index: usize, now: u64) -> u64 {
        let signals = self.devices().signals(index, now);
        self.harts[index].privileged.as_ref().map_or(0, |state| state.pending(signals))
    }

    /// When one of these interrupts will next be raised at a hart by a timer.
    fn next_timer(&mut self, index: usize, interrupts: u64, now: u64) -> Option<u64> {
        let supervisor = self.harts[index].privileged.as_ref()?.supervisor_timer();
        let clint = &self.devices().clint;
        let timers = [(MACHINE_TIMER, Some(clint.comparator(index))), (SUPERVISOR_TIMER, supervisor)];
        let wanted = timers.into_iter().filter(|(number, _)| interrupts >> number & 1 != 0);
        wanted.filter_map(|(_, ticks)| clint.time_of(ticks?, now)).min()
    }

    /// Hands the memory, and the time, to a hart.
    pub(crate) fn switch_to(&mut self, index: usize, now: u64) {
        if index != self.current {
            self.harts[index].memory = std::mem::take(&mut self.harts[self.current].memory);
            self.current = index;
        }
        let hart = &mut self.harts[index];
        if let Some(state) = &mut hart.privileged {
            state.time_base = now.wrapping_sub(hart.retired);
        }
    }

    /// Lets the current hart go on, since a debugger has moved it.
    pub(crate) fn wake(&mut self) {
        self.turns.spinning &= !(1 << self.current);
        if let Some(state) = &mut self.hart().privileged {
            state.is_waiting = false;
        }
    }

    /// Chooses the hart to run, and its deadline, and lets it take an interrupt. Returns whether any can run yet.
    pub(crate) fn schedule_board(&mut self, allowance: u64) -> Result<bool, Stop> {
        let (now, count) = (self.hart().now(), self.harts.len());
        let is_turn_over = now >= self.turns.end;
        if is_turn_over {
            self.look_outside()?;
            if self.engine.is_spinning(&mut self.harts[self.current]) {
                self.turns.spinning |= 1 << self.current;
            }
        }
        let first = self.current + usize::from(is_turn_over);
        let can_run =
            |&index: &usize| self.awaited(index).is_none_or(|awaited| awaited & self.pending(index, now) != 0);
        let Some(next) = (first..first + count).map(|index| index % count).find(can_run) else {
            return self.sleep(now).map(|()| false);
        };
        if next != self.current {
            // Another hart may now store to what this one has reserved.
            self.hart().reservation = None;
        }
        if is_turn_over || next != self.current {
            self.turns.end = now + TURN.min(self.host.longest_turn());
        }
        self.switch_to(next, now);
        self.wake();
        let (pending, timer) = (self.pending(next, now), self.next_timer(next, u64::MAX, now));
        let run = (timer.unwrap_or(u64::MAX).min(self.turns.end) - now).min(allowance);
        let hart = self.hart();
        hart.deadline = hart.retired + run;
        let Some(state) = &mut hart.privileged else { return Ok(true) };
        state.known_pending = pending;
        if let Some(number) = state.due_interrupt(pending) {
            hart.take_trap(Trap::Interrupt(number)).map_err(Stop::Trapped)?;
        }
        Ok(true)
    }

    fn look_outside(&mut self) -> Result<(), Stop> {
        self.host.serve_mailbox(&mut self.harts[self.current])?;
        self.devices().console.flush().map_err(Stop::Trapped)?;
        self.devices().update_lines();
        Ok(())
    }

    /// Lets time pass until something could wake a hart.
    fn sleep(&mut self, now: u64) -> Result<(), Stop> {
        self.look_outside()?;
        let awaited: Vec<u64> = (0..self.harts.len()).map(|index| self.awaited(index).unwrap_or(0)).collect();
        if (0..awaited.len()).any(|index| awaited[index] & self.pending(index, now) != 0) {
            return Ok(());
        }
        let timer = (0..awaited.len()).filter_map(|index| self.next_timer(index, awaited[index], now)).min();
        let external = 1 << MACHINE_EXTERNAL | 1 << SUPERVISOR_EXTERNAL;
        let listens = self.devices().interrupts_on_input() && awaited.iter().any(|awaited| awaited & external != 0);
        let console = &mut self.devices().console;
        match timer {
            // Someone at a terminal expects the board's time to pass as their own does.
            Some(time) if listens && console.is_terminal() && !console.has_input() => {
                let pause = Duration::from_nanos(time - now).min(INPUT_PATIENCE);
                console.wait(pause);
                self.switch_to(self.current, now + pause.as_nanos() as u64);
            }
            Some(time) => self.switch_to(self.current, time),
            None if listens && console.may_get_input() => console.wait(INPUT_PATIENCE),
            None => return Err(Stop::Stuck),
        }
        Ok(())
    }
}
