//! Runs a program, one block of decoded instructions at a time.

use std::path::PathBuf;

use rcc_machine::{Decoded, Decoder, Flow, OpcodeId, TargetMachine, Timing, instruction_length};
use rustc_hash::FxHashMap;

use crate::host::Host;
use crate::shortcut::Shortcut;
use crate::timing::{Clock, Schedule};
use crate::{Hart, Program, Trap};

const LONGEST_BLOCK: usize = 256;
const RECENT_BLOCKS: usize = 1 << 12;

#[derive(Clone, Default)]
pub struct Settings {
    /// The program's name, and its arguments.
    pub arguments: Vec<String>,
    /// The folders in which it may use files.
    pub allowed_folders: Vec<PathBuf>,
    pub instruction_limit: Option<u64>,
}

/// Why the program is no longer running.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Stop {
    Exited(u8),
    /// It sent itself this signal, as `abort` does.
    Signalled(u8),
    /// At the hart's `pc`.
    Trapped(Trap),
    LimitReached,
}

pub(crate) struct Step {
    pub address: u64,
    pub length: u8,
    /// As it is encoded, which may be compressed.
    pub written: Decoded,
    pub expanded: Decoded,
    pub timing: Timing,
    /// What it takes when nothing from an earlier block holds it up, and what such waits have added in all.
    pub cycles: u64,
    pub further_cycles: i64,
}

/// Instructions of which only the last may jump or have an effect that is not in its RTL.
pub(crate) struct Block {
    pub steps: Vec<Step>,
    shortcuts: Vec<Option<Shortcut>>,
    start: u64,
    end: u64,
    schedule: Schedule,
    pub runs: u64,
    /// How often it did not fall through.
    pub jumps: u64,
}

pub struct Simulator<'m> {
    pub hart: Hart<'m>,
    pub(crate) program: &'m Program<'m>,
    host: Host,
    decoder: Decoder<'m>,
    pub(crate) clock: Clock<'m>,
    pub(crate) blocks: Vec<Block>,
    by_address: FxHashMap<u64, usize>,
    /// A direct-mapped cache in front of `by_address`.
    recent: Vec<usize>,
    limit: u64,
}

impl<'m> Simulator<'m> {
    pub fn new(
        machine: &'m TargetMachine<'m>,
        program: &'m Program<'m>,
        settings: &Settings,
    ) -> Result<Simulator<'m>, String> {
        let mut hart = Hart::new(machine);
        let host = Host::start(&mut hart, program, settings).ok_or("it does not fit in four gibibytes of memory")?;
        Ok(Simulator {
            hart,
            program,
            host,
            decoder: Decoder::new(machine),
            clock: Clock::new(machine),
            blocks: Vec::new(),
            by_address: FxHashMap::default(),
            recent: vec![usize::MAX; RECENT_BLOCKS],
            limit: settings.instruction_limit.unwrap_or(u64::MAX),
        })
    }

    pub fn run(&mut self) -> Stop {
        self.run_with(|hart, block| block.run(hart))
    }

    /// Runs without shortcuts, and shows `observe` each instruction and its address once it has been executed.
    pub fn trace(&mut self, mut observe: impl FnMut(&Hart, u64, &Decoded)) -> Stop {
        self.run_with(|hart, block| {
            block.steps.iter().try_for_each(|step| {
                let outcome = hart.execute(&step.expanded, step.length);
                observe(hart, step.address, &step.written);
                outcome
            })
        })
    }

    #[inline]
    fn run_with(&mut self, mut run_block: impl FnMut(&mut Hart, &Block) -> Result<(), Trap>) -> Stop {
        let taken_branch = self.clock.taken_branch();
        while self.hart.retired < self.limit {
            let index = match self.block_at(self.hart.pc) {
                Ok(index) => index,
                Err(trap) => return Stop::Trapped(trap),
            };
            let block = &mut self.blocks[index];
            let outcome = run_block(&mut self.hart, block);
            let jumped = u64::from(self.hart.pc != block.end && outcome.is_ok());
            (block.runs, block.jumps) = (block.runs + 1, block.jumps + jumped);
            self.hart.retired += block.steps.len() as u64;
            self.hart.cycles =
                self.clock.run(&block.schedule, &mut block.steps, self.hart.cycles) + jumped * taken_branch;
            let end = block.end;
            if let Err(trap) = outcome {
                if let Err(stop) = self.serve(trap) {
                    return stop;
                }
                self.hart.pc = end;
            }
        }
        Stop::LimitReached
    }

    fn serve(&mut self, trap: Trap) -> Result<(), Stop> {
        match trap {
            Trap::EnvironmentCall => self.host.system_call(&mut self.hart),
            Trap::Breakpoint => self.host.breakpoint(&mut self.hart),
            Trap::InstructionFence => {
                self.by_address.clear();
                self.recent.fill(usize::MAX);
                Ok(())
            }
            _ => Err(Stop::Trapped(trap)),
        }
    }

    #[inline]
    fn block_at(&mut self, address: u64) -> Result<usize, Trap> {
        let slot = (address / 2) as usize % RECENT_BLOCKS;
        if self.blocks.get(self.recent[slot]).is_none_or(|block| block.start != address) {
            self.recent[slot] = match self.by_address.get(&address) {
                Some(&index) => index,
                None => self.decode_block(address)?,
            };
        }
        Ok(self.recent[slot])
    }

    #[cold]
    fn decode_block(&mut self, start: u64) -> Result<usize, Trap> {
        let mut steps = vec![self.decode(start)?];
        // A fault further on is reported only if execution gets there.
        while let Some(last) =
            steps.last().filter(|last| !self.ends_block(last.expanded.opcode) && steps.len() < LONGEST_BLOCK)
            && let Ok(step) = self.decode(last.address + u64::from(last.length))
        {
            steps.push(step);
        }
        let schedule = self.clock.schedule(&mut steps);
        self.by_address.insert(start, self.blocks.len());
        self.blocks.push(Block {
            shortcuts: steps
                .iter()
                .map(|step| Shortcut::new(self.hart.machine, &step.expanded, step.address))
                .collect(),
            start,
            end: start + steps.iter().map(|step| u64::from(step.length)).sum::<u64>(),
            schedule,
            steps,
            runs: 0,
            jumps: 0,
        });
        Ok(self.blocks.len() - 1)
    }

    fn ends_block(&self, opcode: OpcodeId) -> bool {
        let effects = &self.hart.machine[self.hart.machine[opcode].effects];
        effects.flow != Flow::Next || effects.is_volatile
    }

    fn decode(&mut self, address: u64) -> Result<Step, Trap> {
        let length = instruction_length(self.hart.memory.load(address, 2)? as u16);
        let written = self.decoder.decode(self.hart.memory.load(address, length.into())?).ok_or(Trap::Illegal)?;
        let expanded = written.expanded(self.hart.machine);
        let timing = self.clock.timing(expanded.opcode);
        Ok(Step { address, length, written, expanded, timing, cycles: 1, further_cycles: 0 })
    }
}

impl Block {
    #[inline]
    fn run(&self, hart: &mut Hart) -> Result<(), Trap> {
        let address_mask = hart.word_mode().mask() as u64;
        let mut next_pc = self.end;
        for (shortcut, step) in self.shortcuts.iter().zip(&self.steps) {
            if let Some(shortcut) = shortcut {
                shortcut.run(hart, address_mask, &mut next_pc).inspect_err(|_| hart.pc = step.address)?;
            } else {
                hart.pc = step.address;
                hart.execute(&step.expanded, step.length)?;
                next_pc = if hart.pc == step.address + u64::from(step.length) { self.end } else { hart.pc };
            }
        }
        hart.pc = next_pc;
        Ok(())
    }
}
