//! What a program gets from outside: its stack and arguments, memory, files and the time.

mod console;
mod errors;
mod file_calls;
mod files;
mod linux;
mod mailbox;
mod mappings;
mod semihosting;
mod signals;

use std::ops::Range;

use rcc_machine::Register;

use crate::memory::{PAGE, Permission};
use crate::{Hart, Program, Settings};
pub(crate) use console::Console;
use errors::*;
use files::Files;
use signals::Signals;

const STACK_TOP: u64 = 0x7f00_0000;
const STACK_SIZE: u64 = 64 << 20;
/// Nothing is mapped this far below the stack, so that an overflow faults.
const STACK_GUARD: u64 = 1 << 20;
/// The heap grows up to the mappings, which go wherever there is room.
const MAPPINGS: Range<u64> = 0x4000_0000..0xffff_0000;
/// Where a signal's handler returns to.
const SIGNAL_RETURN: u64 = STACK_TOP;
/// What is there. Debuggers and unwinders know a handler's frame by exactly these bits, which make the call `sigreturn`.
const SIGNAL_RETURN_CODE: [u32; 2] = [0x08b0_0893, 0x0000_0073];

/// The modelled clock, by which the program tells the time.
pub const CYCLES_PER_SECOND: u64 = 1_000_000_000;

pub struct Host {
    files: Files,
    signals: Signals,
    command_line: String,
    is_embedded_abi: bool,
    heap: Range<u64>,
    /// What semihosting offers for a heap.
    pub spare_memory: Range<u64>,
    /// The nanoseconds that have passed with no cycles.
    slept: u64,
    random: fastrand::Rng,
    last_error: ErrorNumber,
    to_host: Option<u64>,
    from_host: Option<u64>,
    awaits_character: bool,
}

impl Host {
    pub fn new(program: Option<&Program>, settings: &Settings) -> Host {
        Host {
            files: Files::new(&settings.allowed_folders),
            signals: Signals::default(),
            command_line: settings.arguments.get(1..).unwrap_or_default().join(" "),
            is_embedded_abi: program.is_some_and(|program| program.is_embedded_abi),
            heap: 0..0,
            spare_memory: 0..0,
            slept: 0,
            random: fastrand::Rng::with_seed(0),
            last_error: 0,
            to_host: program.and_then(|program| program.to_host),
            from_host: program.and_then(|program| program.from_host),
            awaits_character: false,
        }
    }

    /// Loads the program, and gives it the stack with which Linux would start it.
    pub fn start(&mut self, hart: &mut Hart, program: &Program, settings: &Settings) -> Option<()> {
        let stack = STACK_TOP - STACK_SIZE;
        hart.memory.protect(stack - STACK_GUARD..stack, Some(Permission::Reserved));
        hart.memory.map(SIGNAL_RETURN, PAGE, false)?;
        hart.memory.initialize(SIGNAL_RETURN, SIGNAL_RETURN_CODE.map(u32::to_le_bytes).as_flattened()).ok()?;
        let end = program.load(&mut hart.memory)?.next_multiple_of(PAGE);
        self.heap = end..end;
        hart.memory.map(stack, STACK_SIZE, true)?;
        // The zeros at the top serve as the random bytes, so that runs repeat.
        let random_bytes = STACK_TOP - 16;
        let mut top = random_bytes;
        let mut words = vec![settings.arguments.len() as u64];
        for argument in &settings.arguments {
            top = top.checked_sub(argument.len() as u64 + 1)?;
            hart.memory.write(top, argument.as_bytes()).ok()?;
            words.push(top);
        }
        let [headers, header_size, header_count] = program.headers;
        words.extend([0, 0]);
        // AT_PHDR, AT_PHENT, AT_PHNUM, AT_PAGESZ, AT_RANDOM and AT_NULL.
        words.extend([3, headers, 4, header_size, 5, header_count, 6, PAGE, 25, random_bytes, 0, 0]);
        top = (top - 8 * words.len() as u64) & !15;
        hart.store_words(top, &words).ok()?;
        hart.set_word(Register::STACK_POINTER, top);
        hart.pc = program.entry;
        Some(())
    }
}

/// No single transfer is larger than this; a program asks again for the rest.
const LARGEST_TRANSFER: u64 = 1 << 24;

impl Hart<'_> {
    fn argument(&self, index: u8) -> u64 {
        self.word(Register::integer(10 + index))
    }

    fn set_result(&mut self, value: u64) {
        self.set_word(Register::integer(10), value);
    }

    /// Word `index` of an array.
    fn load_word(&mut self, array: u64, index: u64) -> Outcome {
        let size = self.word_mode().bytes();
        self.peek_number(array.wrapping_add(index * u64::from(size)), size).ok_or(BAD_ADDRESS)
    }

    fn load_double(&mut self, address: u64) -> Outcome {
        self.peek_number(address, 8).ok_or(BAD_ADDRESS)
    }

    fn store_words(&mut self, array: u64, words: &[u64]) -> Outcome {
        let size = self.word_mode().bytes() as usize;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(size)).collect();
        self.store_bytes(array, &bytes).map(|_| 0)
    }

    fn load_bytes(&mut self, address: u64, length: u64) -> Outcome<Vec<u8>> {
        let mut bytes = vec![0; length.min(LARGEST_TRANSFER) as usize];
        self.peek(address, &mut bytes).map(|()| bytes).ok_or(BAD_ADDRESS)
    }

    /// On a board the host is a debugger, and may write anywhere.
    fn check_writable(&self, address: u64, length: u64) -> Outcome<()> {
        let is_writable = self.privileged.is_some() || self.memory.permits(address, length, Permission::Write);
        if is_writable { Ok(()) } else { Err(BAD_ADDRESS) }
    }

    /// Returns how many bytes there were.
    fn store_bytes(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        self.check_writable(address, bytes.len() as u64)?;
        self.poke(address, bytes).map(|()| bytes.len() as u64).ok_or(BAD_ADDRESS)
    }

    /// The bytes up to the next zero.
    fn load_string(&mut self, address: u64) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        for offset in 0..LARGEST_TRANSFER {
            match self.peek_number(address.wrapping_add(offset), 1).ok_or(BAD_ADDRESS)? {
                0 => return Ok(bytes),
                byte => bytes.push(byte as u8),
            }
        }
        Err(NAME_TOO_LONG)
    }
}
