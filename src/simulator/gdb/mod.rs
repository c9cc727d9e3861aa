//! Lets GDB drive the simulator. Breakpoints and watchpoints are the engine's, so memory never changes for them.

mod connection;
mod registers;
mod target;

use std::convert::Infallible;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::marker::PhantomData;

use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, MultiThreadStopReason};
use gdbstub::target::ext::breakpoints::WatchKind;
use rcc_machine::{Decoder, instruction_length};

use crate::trap::signal;
use crate::{Access, Hart, Observer, Simulator, Source, Stop, Trap, parse_size};
use connection::Connection;
pub use connection::Listener;
use registers::Shown;
use target::thread_of;

const MONITOR_HELP: &str = "monitor disassemble [ADDRESS | FUNCTION] [COUNT]  show instructions, added ones included\n\
                            monitor counters                                  show instructions and modelled cycles\n";
const USUAL_LISTING: u64 = 8;
const LONGEST_LISTING: u64 = 1000;

type Reason = MultiThreadStopReason<u64>;

struct Session<'s, 'm, 'd> {
    simulator: &'s mut Simulator<'m>,
    source: &'s Source<'d>,
    observers: Vec<Box<Observer<'s>>>,
    registers: Vec<Shown>,
    /// The hart that GDB last asked about.
    selected: usize,
    breakpoints: Vec<u64>,
    /// How the program is to go on.
    stepping: Option<usize>,
    passes_signal: bool,
    /// What would have ended the program, had GDB not been shown it first.
    ending: Option<Stop>,
}

impl<'m> Simulator<'m> {
    /// Waits for GDB, and runs the program as it says. If it detaches, the program runs on.
    pub fn debug(
        &mut self,
        listener: Listener,
        source: &Source,
        observers: &mut Vec<Box<Observer>>,
    ) -> io::Result<Stop> {
        let observers = std::mem::take(observers);
        let registers = registers::list(self.hart());
        let mut session = Session {
            simulator: self,
            source,
            observers,
            registers,
            selected: 0,
            breakpoints: Vec::new(),
            stepping: None,
            passes_signal: false,
            ending: None,
        };
        match GdbStub::new(listener.accept()?).run_blocking::<EventLoop>(&mut session) {
            Ok(DisconnectReason::Kill) => Ok(Stop::Exited(Stop::Signalled(signal::KILL).exit_status())),
            Ok(_) => {
                while let Some(&address) = session.breakpoints.last() {
                    session.set_breakpoint(address, false);
                }
                session.simulator.harts.iter_mut().for_each(|hart| hart.watchpoints.clear());
                Ok(session.ending.unwrap_or_else(|| session.simulator.run(&mut session.observers)))
            }
            Err(error) => Err(io::Error::other(error.to_string())),
        }
    }
}

/// GDB has numbers of its own for some signals.
fn for_gdb(number: u8) -> Signal {
    match number {
        signal::BUS => Signal::SIGBUS,
        10 => Signal::SIGUSR1,
        12 => Signal::SIGUSR2,
        ..16 => Signal(number),
        _ => Signal::UNKNOWN,
    }
}

impl<'m> Session<'_, 'm, '_> {
    /// Lends the memory to the selected hart for a moment.
    fn with_hart<T>(&mut self, work: impl FnOnce(&mut Hart<'m>, &[Shown]) -> Option<T>) -> Option<T> {
        let (running, now) = (self.simulator.current, self.simulator.hart().now());
        self.simulator.harts.get(self.selected)?;
        self.simulator.switch_to(self.selected, now);
        let pc = self.simulator.hart().pc;
        let result = work(self.simulator.hart(), &self.registers);
        if self.simulator.hart().pc != pc {
            self.simulator.wake();
        }
        self.simulator.switch_to(running, now);
        result
    }

    fn set_breakpoint(&mut self, address: u64, is_set: bool) {
        if is_set {
            self.breakpoints.push(address);
        } else if let Some(index) = self.breakpoints.iter().position(|&other| other == address) {
            self.breakpoints.remove(index);
        }
        let Simulator { engine, harts, current, .. } = &mut *self.simulator;
        engine.set_breakpoint(&mut harts[*current], address, self.breakpoints.contains(&address));
    }

    /// Runs for a while, and gives the reason if the program has then stopped.
    fn advance(&mut self) -> Option<Reason> {
        match self.ending.take() {
            // Without its signal, a faulting instruction is tried again.
            Some(Stop::Trapped(_) | Stop::Stuck) if !self.passes_signal => {}
            Some(stop) => {
                let reason = Reason::Terminated(self.signal_of(&stop));
                self.ending = Some(stop);
                return Some(reason);
            }
            None => {}
        }
        if let Some(index) = self.stepping.filter(|&index| index < self.simulator.harts.len()) {
            let now = self.simulator.hart().now();
            self.simulator.switch_to(index, now);
            self.simulator.wake();
            // Neither an interrupt nor another hart comes between steps.
            self.simulator.is_within_trace = true;
        }
        let outcome = self.simulator.advance(self.stepping.is_some(), &mut self.observers);
        let tid = thread_of(self.simulator.current);
        let stop = match outcome {
            Ok(()) => return self.stepping.map(|_| Reason::SignalWithThread { tid, signal: Signal::SIGTRAP }),
            Err(Stop::Trapped(Trap::Halted)) => return Some(Reason::SwBreak(tid)),
            Err(Stop::Trapped(Trap::Watched(access, addr))) => {
                let kind = if access == Access::Write { WatchKind::Write } else { WatchKind::Read };
                return Some(Reason::Watch { tid, kind, addr });
            }
            Err(stop) => stop,
        };
        let reason = match stop {
            Stop::Exited(status) => Reason::Exited(status),
            _ => Reason::SignalWithThread { tid, signal: self.signal_of(&stop) },
        };
        self.ending = Some(stop);
        Some(reason)
    }

    fn signal_of(&self, stop: &Stop) -> Signal {
        match stop {
            Stop::Signalled(number) => for_gdb(*number),
            Stop::Trapped(trap) => for_gdb(trap.signal()),
            _ => Signal::SIGXCPU,
        }
    }

    fn monitor(&mut self, command: &str) -> String {
        let (source, words) = (self.source, command.split_whitespace().collect::<Vec<_>>());
        let answer = self.with_hart(|hart, _| match words.as_slice() {
            ["counters"] => Some(format!("{} instructions, {} cycles\n", hart.retired, hart.cycles)),
            [verb, rest @ ..] if "disassemble".starts_with(verb) && rest.len() <= 2 => {
                let address = |word: &&str| source.address_of(word).or_else(|| parse_size(word).ok());
                let start = rest.first().filter(|&&word| word != "$pc").map_or(Some(hart.pc), address)?;
                let count = rest.get(1).map_or(Some(USUAL_LISTING), |word| word.parse().ok())?;
                Some(listing(hart, source, start, count.min(LONGEST_LISTING)))
            }
            _ => None,
        });
        answer.unwrap_or_else(|| MONITOR_HELP.to_owned())
    }
}

fn listing(hart: &mut Hart, source: &Source, mut address: u64, count: u64) -> String {
    let mut text = String::new();
    for _ in 0..count {
        let Some(word) = hart.peek_instruction(address) else {
            return text + &format!("cannot read address {address:#x}\n");
        };
        let decoded = Decoder::decode_once(hart.machine, word);
        let spelling = decoded.map_or_else(|| format!(".insn {word:#x}"), |decoded| decoded.text(hart.machine));
        let _ =
            writeln!(text, "{} {}:\t{spelling}", if address == hart.pc { "=>" } else { "  " }, source.place(address));
        address = address.wrapping_add(instruction_length(word as u16).into());
    }
    text
}

struct EventLoop<'s, 'm, 'd>(PhantomData<Session<'s, 'm, 'd>>);

impl<'s, 'm, 'd> BlockingEventLoop for EventLoop<'s, 'm, 'd> {
    type Target = Session<'s, 'm, 'd>;
    type Connection = Connection;
    type StopReason = Reason;

    fn wait_for_stop_reason(
        session: &mut Session,
        connection: &mut Connection,
    ) -> Result<Event<Reason>, WaitForStopReasonError<Infallible, io::Error>> {
        loop {
            if connection.peek().map_err(WaitForStopReasonError::Connection)?.is_some() {
                return connection.read().map(Event::IncomingData).map_err(WaitForStopReasonError::Connection);
            } else if let Some(reason) = session.advance() {
                let _ = io::stdout().flush();
                return Ok(Event::TargetStopped(reason));
            }
        }
    }

    fn on_interrupt(session: &mut Session) -> Result<Option<Reason>, Infallible> {
        Ok(Some(Reason::SignalWithThread { tid: thread_of(session.simulator.current), signal: Signal::SIGINT }))
    }
}
