//! Runs a program to its end: the engine runs a hart to its deadline or to a trap, and this decides what comes next.

use std::fmt::Write;
use std::path::PathBuf;

use rcc_machine::TargetMachine;

use crate::board::Turns;
use crate::engine::Engine;
use crate::host::Host;
use crate::{Board, Boot, Hart, Observer, Program, Source, Trap};

/// A program that is not on a board runs this many instructions between looks at the debugger.
const LONGEST_TURN: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct Settings {
    /// The program's name, and its arguments.
    pub arguments: Vec<String>,
    /// The folders in which it may use files.
    pub allowed_folders: Vec<PathBuf>,
    pub instruction_limit: Option<u64>,
    /// VLEN, if it is not to be the usual one.
    pub vector_length: Option<u32>,
    /// No code is to be made for the host.
    pub interprets: bool,
}

/// Why the program is no longer running.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Stop {
    Exited(u8),
    /// It sent itself this signal, as `abort` does, or a debugger killed it.
    Signalled(u8),
    /// At the hart's `pc`, and nothing handles it.
    Trapped(Trap),
    LimitReached,
    /// Every hart waits for an interrupt that cannot come.
    Stuck,
}

impl Stop {
    /// The status with which a shell's command ends if it dies of the matching signal, or runs out of time.
    pub fn exit_status(&self) -> u8 {
        const SIGNAL_BASE: u8 = 128;
        const OUT_OF_TIME: u8 = 124;
        match self {
            Stop::Exited(status) => *status,
            Stop::Signalled(signal) => SIGNAL_BASE | signal,
            Stop::Trapped(trap) => SIGNAL_BASE | trap.signal(),
            Stop::LimitReached | Stop::Stuck => OUT_OF_TIME,
        }
    }
}

pub struct Simulator<'m> {
    pub(crate) harts: Vec<Hart<'m>>,
    /// The hart that has the memory.
    pub(crate) current: usize,
    pub(crate) engine: Engine<'m>,
    pub(crate) host: Host,
    pub(crate) turns: Turns,
    /// A debugger has stopped the hart where no interrupt would have been taken.
    pub(crate) is_within_trace: bool,
    limit: u64,
}

impl<'m> Simulator<'m> {
    /// Starts a program as Linux would.
    pub fn new(
        machine: &'m TargetMachine<'m>,
        program: &Program,
        settings: &Settings,
    ) -> Result<Simulator<'m>, String> {
        if !program.is_static {
            return Err("it is not a static executable; link it with -static".to_owned());
        }
        let (mut hart, mut host) = (Hart::new(machine), Host::new(Some(program), settings));
        host.start(&mut hart, program, settings).ok_or("it does not fit in four gibibytes of memory")?;
        Simulator::with(vec![hart], Engine::new(machine, false, !settings.interprets), host, settings)
    }

    pub fn on_board(
        machine: &'m TargetMachine<'m>,
        board: &Board,
        boot: Boot,
        settings: &Settings,
    ) -> Result<Simulator<'m>, String> {
        let mut host =
            Host::new(boot.firmware.as_ref().or(boot.kernel.as_ref()).and_then(|image| image.program), settings);
        let harts;
        (harts, host.spare_memory) = board.reset(machine, boot)?;
        Simulator::with(harts, Engine::new(machine, board.traps_misaligned, !settings.interprets), host, settings)
    }

    fn with(
        mut harts: Vec<Hart<'m>>,
        engine: Engine<'m>,
        host: Host,
        settings: &Settings,
    ) -> Result<Simulator<'m>, String> {
        harts.iter_mut().try_for_each(|hart| hart.add_vector_unit(settings.vector_length))?;
        let limit = settings.instruction_limit.unwrap_or(u64::MAX);
        Ok(Simulator { harts, current: 0, engine, host, turns: Turns::default(), is_within_trace: false, limit })
    }

    /// The hart that ran last.
    pub fn hart(&mut self) -> &mut Hart<'m> {
        &mut self.harts[self.current]
    }

    /// With any observers, the interpreter does everything.
    pub fn run(&mut self, observers: &mut [Box<Observer>]) -> Stop {
        loop {
            if let Err(stop) = self.advance(false, observers) {
                return stop;
            }
        }
    }

    /// Runs a hart for a while, or for one instruction, or lets time pass with every hart asleep.
    pub(crate) fn advance(&mut self, is_single_step: bool, observers: &mut [Box<Observer>]) -> Result<(), Stop> {
        let hart = &self.harts[self.current];
        if !self.is_within_trace && hart.retired >= hart.deadline && !self.schedule()? {
            return Ok(());
        }
        let outcome = self.engine.run(&mut self.harts[self.current], is_single_step, observers);
        self.is_within_trace = matches!(outcome, Ok(false) | Err(Trap::Halted | Trap::Watched(..)));
        outcome.map(drop).or_else(|trap| self.serve(trap))
    }

    fn schedule(&mut self) -> Result<bool, Stop> {
        let allowance = self.limit.saturating_sub(self.harts.iter().map(|hart| hart.retired).sum());
        let hart = &mut self.harts[self.current];
        if allowance == 0 {
            return Err(Stop::LimitReached);
        } else if hart.privileged.is_some() {
            return self.schedule_board(allowance);
        }
        hart.deadline = hart.retired + allowance.min(LONGEST_TURN).min(self.host.longest_turn());
        self.host.serve_mailbox(&mut self.harts[self.current]).map(|()| true)
    }

    fn serve(&mut self, trap: Trap) -> Result<(), Stop> {
        let hart = &mut self.harts[self.current];
        match trap {
            Trap::Halted | Trap::Watched(..) => Err(Stop::Trapped(trap)),
            Trap::PowerOff(status) => Err(Stop::Exited(status)),
            Trap::Breakpoint if Host::is_semihosting(hart) => self.host.semihosting(hart),
            _ if hart.privileged.is_some() => {
                hart.ask_for_attention();
                hart.take_trap(trap).map_err(Stop::Trapped)
            }
            Trap::EnvironmentCall => self.host.system_call(hart),
            _ => self.host.signal_trap(hart, trap),
        }
    }

    /// What to tell the user of a stop: what happened, where, and how the program came there.
    pub fn explain(&mut self, stop: &Stop, source: &Source) -> String {
        let (is_one_of_many, index) = (self.harts.len() > 1, self.current);
        let hart = self.hart();
        let what = match stop {
            Stop::Exited(_) | Stop::Trapped(Trap::ClosedOutput) => return String::new(),
            Stop::Signalled(signal) => format!("the program raised signal {signal}"),
            Stop::LimitReached => "the instruction limit was reached".to_owned(),
            Stop::Stuck => "the program waits for an interrupt that cannot come".to_owned(),
            Stop::Trapped(trap @ (Trap::Undescribed(_) | Trap::WrongModel(_))) => trap.to_string(),
            Stop::Trapped(trap) if hart.privileged.is_some() => format!("unhandled trap: {trap}"),
            Stop::Trapped(trap) => trap.to_string(),
        };
        let whose = if is_one_of_many { format!(" on hart {index}") } else { String::new() };
        let mut text = format!("rcc-sim: {what}, at {}{whose}\n", source.place(hart.pc));
        let registers = std::array::from_fn(|index| hart.registers[index]);
        text += &source.backtrace(hart, hart.pc, registers);
        if let Some(fault) = hart.privileged.as_ref().and_then(|state| state.fault.clone()) {
            let _ = writeln!(text, "rcc-sim: it was handling a trap: {}, at {}", fault.trap, source.place(fault.pc));
            text += &source.backtrace(hart, fault.pc, fault.registers);
        }
        text
    }
}
