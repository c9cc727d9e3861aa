//! From addresses back to the source: functions, lines, and the calls that led to an instruction.

use std::cell::OnceCell;
use std::fmt::Write;

use rcc_lines::{Call, Calls, Frames, Registers};
use rcc_machine::Register;

use crate::{Hart, Program};

/// A backtrace shows this many frames.
const MOST_FRAMES: usize = 32;

/// The programs in memory. Their debugging information is read when it is first wanted.
pub struct Source<'d> {
    programs: Vec<(&'d Program<'d>, OnceCell<Option<Calls<'d>>>)>,
}

impl<'d> Source<'d> {
    pub fn new(programs: impl IntoIterator<Item = &'d Program<'d>>) -> Source<'d> {
        Source { programs: programs.into_iter().map(|program| (program, OnceCell::new())).collect() }
    }

    /// The function that holds an address, and the offset within it.
    pub fn function_at(&self, address: u64) -> Option<(&'d str, u64)> {
        self.programs.iter().find_map(|(program, _)| program.function_at(address))
    }

    pub(crate) fn address_of(&self, name: &str) -> Option<u64> {
        let mut functions = self.programs.iter().flat_map(|(program, _)| &program.functions);
        functions.find(|function| function.name == name).map(|function| function.start)
    }

    pub(crate) fn function_starts(&self) -> impl Iterator<Item = u64> {
        self.programs.iter().flat_map(|(program, _)| program.functions.iter().map(|function| function.start))
    }

    /// An address, with its function.
    pub fn place(&self, address: u64) -> String {
        match self.function_at(address) {
            Some((function, offset)) => format!("{address:#x} ({function}+{offset:#x})"),
            None => format!("{address:#x}"),
        }
    }

    /// A linker leaves the lines of the functions that it has dropped at address zero, so only a function's own count.
    fn lines(&self, address: u64) -> Option<&Calls<'d>> {
        let (program, lines) = self.programs.iter().find(|(program, _)| program.function_at(address).is_some())?;
        lines.get_or_init(|| Calls::read(&|name| program.section(name).1)).as_ref()
    }

    pub fn line_at(&self, address: u64) -> Option<(&str, u32)> {
        self.lines(address)?.line_at(address)
    }

    /// The functions that an address is in, with their lines, from the last one inlined outwards.
    fn frames_at(&self, address: u64) -> Vec<String> {
        let symbol = self.function_at(address).map_or_else(|| format!("{address:#x}"), |(name, _)| name.to_owned());
        let describe = |call: Call| {
            let name = call.function.unwrap_or_else(|| symbol.clone());
            match call.place {
                Some((file, line)) => format!("{name} at {file}:{line}"),
                None => name,
            }
        };
        let described: Vec<_> =
            self.lines(address).into_iter().flat_map(|lines| lines.at(address)).map(describe).collect();
        if described.is_empty() { vec![symbol] } else { described }
    }

    /// A line for each call that is under way. Without frame descriptions it ends at the first caller.
    pub(crate) fn backtrace(&self, hart: &mut Hart, pc: u64, mut registers: Registers) -> String {
        let (mut address, mut frames, mask) = (pc, Vec::new(), hart.address_mask());
        registers.iter_mut().for_each(|value| *value &= mask);
        while frames.len() <= MOST_FRAMES {
            let (is_first, before) = (frames.is_empty(), registers);
            frames.extend(self.frames_at(address));
            let owner = |address: u64| self.function_at(address).map(|(_, offset)| address - offset);
            let link = registers[Register::RETURN_ADDRESS.index()];
            let caller = match self.programs.iter().find_map(|(program, _)| unwind(program, hart, address, &before)) {
                Some((caller, restored)) => {
                    registers = restored;
                    caller
                }
                None if is_first && owner(link.wrapping_sub(1)) != owner(pc) => link,
                None => break,
            };
            // The call itself is just before where it returns to.
            let call = caller.wrapping_sub(1);
            if owner(call).is_none() || call == address && registers == before {
                break;
            }
            address = call;
        }
        let mut text = String::new();
        for (depth, frame) in frames.iter().enumerate().take(MOST_FRAMES) {
            let _ = writeln!(text, "  #{depth} {frame}");
        }
        text + if frames.len() > MOST_FRAMES { "  ...\n" } else { "" }
    }
}

/// The return address of the frame at an address, and the caller's registers.
fn unwind(program: &Program, hart: &mut Hart, address: u64, registers: &Registers) -> Option<(u64, Registers)> {
    program.function_at(address)?;
    let word = hart.word_mode().bytes();
    let frames = Frames {
        loaded: program.section(".eh_frame"),
        unloaded: program.section(".debug_frame").1,
        word_bytes: word as u8,
    };
    frames.unwind(address, registers, &mut |address| hart.peek_number(address, word).unwrap_or(0))
}
