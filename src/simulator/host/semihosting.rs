//! Semihosting: the calls that firmware makes of a debugger, with an `ebreak` between two marker instructions.

use std::io::{Cursor, SeekFrom};

use rcc_machine::Register;

use super::errors::*;
use super::files::{Open, WORKING_FOLDER};
use super::linux::CALL_LENGTH;
use super::{CYCLES_PER_SECOND, Host};
use crate::privileged::Level;
use crate::{Hart, Stop, Trap};

/// What the specification puts before and after the breakpoint.
const MARKERS: [u64; 2] = [0x01f0_1013, 0x4070_5013];

const OPEN: u64 = 0x01;
const CLOSE: u64 = 0x02;
const WRITE_CHARACTER: u64 = 0x03;
const WRITE_STRING: u64 = 0x04;
const WRITE: u64 = 0x05;
const READ: u64 = 0x06;
const READ_CHARACTER: u64 = 0x07;
const IS_ERROR: u64 = 0x08;
const IS_TERMINAL: u64 = 0x09;
const SEEK: u64 = 0x0a;
const FILE_LENGTH: u64 = 0x0c;
const TEMPORARY_NAME: u64 = 0x0d;
const REMOVE: u64 = 0x0e;
const RENAME: u64 = 0x0f;
const CLOCK: u64 = 0x10;
const TIME: u64 = 0x11;
const LAST_ERROR: u64 = 0x13;
const COMMAND_LINE: u64 = 0x15;
const HEAP_INFORMATION: u64 = 0x16;
const EXIT: u64 = 0x18;
const EXIT_WITH_STATUS: u64 = 0x20;
const ELAPSED: u64 = 0x30;
const TICK_FREQUENCY: u64 = 0x31;

const APPLICATION_EXIT: u64 = 0x2_0026;
/// The magic number, and the bits for an exit status and for a separate standard error.
const FEATURES: &[u8] = b"SHFB\x03";
/// Linux's flags for `fopen`'s "r", "r+", "w", "w+", "a" and "a+". A mode is twice the index, and one more with "b".
const OPEN_FLAGS: [u64; 6] = [0, 0o2, 0o1101, 0o1102, 0o2101, 0o2102];
const HEAP_SIZE: u64 = 128 << 20;

impl Host {
    /// Whether the breakpoint at `pc` is a call. On a board, user mode may make none.
    pub fn is_semihosting(hart: &mut Hart) -> bool {
        let around = [hart.pc.wrapping_sub(CALL_LENGTH), hart.pc.wrapping_add(CALL_LENGTH)];
        (hart.privileged.is_none() || hart.level() > Level::User)
            && around.map(|address| hart.peek_instruction(address)) == MARKERS.map(Some)
    }

    pub fn semihosting(&mut self, hart: &mut Hart) -> Result<(), Stop> {
        let (operation, parameter) = (hart.argument(0), hart.argument(1));
        let block = [0, 1, 2, 3].map(|index| hart.load_word(parameter, index).unwrap_or(0));
        match operation {
            EXIT if !hart.machine.target.is_64_bit() => {
                return Err(Stop::Exited((parameter != APPLICATION_EXIT).into()));
            }
            EXIT | EXIT_WITH_STATUS => {
                return Err(Stop::Exited(if block[0] == APPLICATION_EXIT { block[1] as u8 } else { 1 }));
            }
            _ => {}
        }
        let result = match self.semihosting_call(hart, operation, parameter, block) {
            Ok(result) => result,
            Err(BROKEN_PIPE) => return Err(Stop::Trapped(Trap::ClosedOutput)),
            Err(error) => {
                self.last_error = error;
                if matches!(operation, READ | WRITE) { block[2] } else { u64::MAX }
            }
        };
        hart.set_result(result);
        hart.pc = hart.pc.wrapping_add(CALL_LENGTH);
        Ok(())
    }

    fn semihosting_call(&mut self, hart: &mut Hart, operation: u64, parameter: u64, block: [u64; 4]) -> Outcome {
        let ([first, second, third, fourth], now) = (block, hart.now());
        match operation {
            OPEN => self.open(&hart.load_bytes(first, third)?, second),
            CLOSE => self.files.close(first),
            WRITE_CHARACTER => self.files.write(1, &hart.load_bytes(parameter, 1)?),
            WRITE_STRING => self.files.write(1, &hart.load_string(parameter)?),
            // These two return what was left undone.
            WRITE => Ok(third - self.files.write(first, &hart.load_bytes(second, third)?)?),
            READ => Ok(third - hart.store_bytes(second, &self.files.read(first, third)?)?),
            READ_CHARACTER => Ok(self.files.read(0, 1)?.first().map_or(u64::MAX, |&byte| byte.into())),
            IS_ERROR => Ok((hart.word_mode().wrap(first as i64) < 0).into()),
            IS_TERMINAL => Ok(self.files.size(first)?.is_none().into()),
            SEEK => self.files.seek(first, SeekFrom::Start(second)).map(|_| 0),
            FILE_LENGTH => self.files.size(first)?.ok_or(INVALID),
            TEMPORARY_NAME => {
                let name = format!("rcc-sim-{:02x}.tmp\0", second as u8);
                if name.len() as u64 > third {
                    Err(NAME_TOO_LONG)
                } else {
                    hart.store_bytes(first, name.as_bytes()).map(|_| 0)
                }
            }
            REMOVE => self.files.remove(&hart.load_bytes(first, second)?),
            RENAME => {
                let (from, to) = (hart.load_bytes(first, second)?, hart.load_bytes(third, fourth)?);
                self.files.rename([(WORKING_FOLDER, &from), (WORKING_FOLDER, &to)])
            }
            CLOCK => Ok(now / (CYCLES_PER_SECOND / 100)),
            TIME => Ok(now / CYCLES_PER_SECOND),
            ELAPSED => hart.store_bytes(parameter, &now.to_le_bytes()).map(|_| 0),
            TICK_FREQUENCY => Ok(CYCLES_PER_SECOND),
            LAST_ERROR => Ok(self.last_error as u64),
            COMMAND_LINE if (self.command_line.len() as u64) < second => {
                hart.store_bytes(first, format!("{}\0", self.command_line).as_bytes())?;
                hart.store_words(parameter, &[first, self.command_line.len() as u64])
            }
            HEAP_INFORMATION => {
                let layout = self.heap_and_stack(hart);
                hart.store_words(first, &layout)
            }
            _ => Err(INVALID),
        }
    }

    /// The heap's start and end, and the stack's top and bottom. Zero means that the program must choose.
    fn heap_and_stack(&mut self, hart: &mut Hart) -> [u64; 4] {
        if hart.privileged.is_some() {
            return [self.spare_memory.start, self.spare_memory.end, self.spare_memory.end, self.spare_memory.start];
        }
        if self.spare_memory.is_empty()
            && let Some(start) = hart.memory.find_room(super::MAPPINGS, HEAP_SIZE)
        {
            hart.memory.map(start, HEAP_SIZE, true);
            self.spare_memory = start..start + HEAP_SIZE;
        }
        [self.spare_memory.start, self.spare_memory.end, hart.word(Register::STACK_POINTER) & !15, 0]
    }

    fn open(&mut self, name: &[u8], mode: u64) -> Outcome {
        let flags = *OPEN_FLAGS.get(mode as usize / 2).ok_or(INVALID)?;
        match (name, mode / 4) {
            (b":tt", 0) => self.files.add(Open::Input, flags),
            (b":tt", 1) => self.files.add(Open::Output, flags),
            (b":tt", _) => self.files.add(Open::Errors, flags),
            (b":semihosting-features", _) if flags != 0 => Err(NOT_ALLOWED),
            (b":semihosting-features", _) => self.files.add(Open::Constant(Cursor::new(FEATURES)), flags),
            _ => self.files.open(WORKING_FOLDER, name, flags, 0o644),
        }
    }
}
