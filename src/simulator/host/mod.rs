//! What a program gets from outside: its stack and arguments, memory, files and the time.

mod files;
mod linux;
mod semihosting;

use rcc_machine::Register;

use crate::memory::PAGE;
use crate::{Hart, Program, Settings};
use files::Files;

const STACK_TOP: u64 = 0x7f00_0000;
const STACK_SIZE: u64 = 64 << 20;
/// The heap grows up to here, and mappings grow up from here to the stack.
const MAPPINGS_START: u64 = 0x4000_0000;

/// The modelled clock, by which the program tells the time.
const CYCLES_PER_SECOND: u64 = 1_000_000_000;

/// A number from `errno.h`.
type ErrorNumber = i32;

pub struct Host {
    files: Files,
    command_line: String,
    is_embedded_abi: bool,
    heap_end: u64,
    mappings_end: u64,
    last_error: ErrorNumber,
}

impl Host {
    /// Loads the program, and gives it the stack with which Linux would start it.
    pub fn start(hart: &mut Hart, program: &Program, settings: &Settings) -> Option<Host> {
        let heap_end = program.load(&mut hart.memory)?.next_multiple_of(PAGE);
        hart.memory.map(STACK_TOP - STACK_SIZE, STACK_SIZE, true)?;
        // The zeros at the top serve as the random bytes, so that runs repeat.
        let random_bytes = STACK_TOP - 16;
        let mut top = random_bytes;
        let mut words = vec![settings.arguments.len() as u64];
        for argument in &settings.arguments {
            top -= argument.len() as u64 + 1;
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
        Some(Host {
            files: Files::new(&settings.allowed_folders),
            command_line: settings.arguments.get(1..).unwrap_or_default().join(" "),
            is_embedded_abi: program.is_embedded_abi,
            heap_end,
            mappings_end: MAPPINGS_START,
            last_error: 0,
        })
    }
}

const BAD_ADDRESS: ErrorNumber = 14;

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
    fn load_word(&mut self, array: u64, index: u64) -> Result<u64, ErrorNumber> {
        let size = self.word_mode().bytes();
        self.memory.load(array.wrapping_add(index * u64::from(size)), size).map_err(|_| BAD_ADDRESS)
    }

    fn store_words(&mut self, array: u64, words: &[u64]) -> Result<u64, ErrorNumber> {
        let size = self.word_mode().bytes() as usize;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(size)).collect();
        self.store_bytes(array, &bytes).map(|_| 0)
    }

    fn load_bytes(&mut self, address: u64, length: u64) -> Result<Vec<u8>, ErrorNumber> {
        let mut bytes = vec![0; length.min(LARGEST_TRANSFER) as usize];
        self.memory.read(address, &mut bytes).map(|()| bytes).map_err(|_| BAD_ADDRESS)
    }

    /// Returns how many bytes there were.
    fn store_bytes(&mut self, address: u64, bytes: &[u8]) -> Result<u64, ErrorNumber> {
        self.memory.write(address, bytes).map(|()| bytes.len() as u64).map_err(|_| BAD_ADDRESS)
    }

    fn load_string(&mut self, address: u64) -> Result<Vec<u8>, ErrorNumber> {
        self.memory.string(address).map_err(|_| BAD_ADDRESS)
    }
}
