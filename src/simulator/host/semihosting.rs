//! Semihosting: the calls that firmware makes of a debugger, with an `ebreak` between two marker instructions.

use std::cell::RefCell;
use std::fs::OpenOptions;
use std::io::SeekFrom;
use std::rc::Rc;

use super::files::Open;
use super::{CYCLES_PER_SECOND, ErrorNumber, Host};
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
const IS_TERMINAL: u64 = 0x09;
const SEEK: u64 = 0x0a;
const FILE_LENGTH: u64 = 0x0c;
const REMOVE: u64 = 0x0e;
const CLOCK: u64 = 0x10;
const TIME: u64 = 0x11;
const LAST_ERROR: u64 = 0x13;
const COMMAND_LINE: u64 = 0x15;
const EXIT: u64 = 0x18;
const EXIT_WITH_STATUS: u64 = 0x20;
const ELAPSED: u64 = 0x30;
const TICK_FREQUENCY: u64 = 0x31;

const APPLICATION_EXIT: u64 = 0x2_0026;
/// The magic number, and the bits for an exit status and for a separate standard error.
const FEATURES: &[u8] = b"SHFB\x03";
const INVALID: ErrorNumber = 22;

impl Host {
    pub fn breakpoint(&mut self, hart: &mut Hart) -> Result<(), Stop> {
        let around = [hart.pc.wrapping_sub(4), hart.pc + 4].map(|address| hart.memory.load(address, 4).unwrap_or(0));
        if around != MARKERS {
            return Err(Stop::Trapped(Trap::Breakpoint));
        }
        let (operation, parameter) = (hart.argument(0), hart.argument(1));
        let block = [0, 1, 2].map(|index| hart.load_word(parameter, index).unwrap_or(0));
        match operation {
            EXIT if !hart.machine.target.is_64_bit() => {
                return Err(Stop::Exited((parameter != APPLICATION_EXIT).into()));
            }
            EXIT | EXIT_WITH_STATUS => {
                return Err(Stop::Exited(if block[0] == APPLICATION_EXIT { block[1] as u8 } else { 1 }));
            }
            _ => {}
        }
        let result =
            self.semihosting_call(hart, operation, parameter, block).inspect_err(|&error| self.last_error = error);
        hart.set_result(result.unwrap_or(u64::MAX));
        Ok(())
    }

    fn semihosting_call(
        &mut self,
        hart: &mut Hart,
        operation: u64,
        parameter: u64,
        block: [u64; 3],
    ) -> Result<u64, ErrorNumber> {
        let [first, second, third] = block;
        match operation {
            OPEN => self.open(&hart.load_bytes(first, third)?, second),
            CLOSE => self.files.close(first),
            WRITE_CHARACTER => self.files.write(1, &hart.load_bytes(parameter, 1)?),
            WRITE_STRING => self.files.write(1, &hart.load_string(parameter)?),
            // These two return what was left undone.
            WRITE => Ok(third - self.files.write(first, &hart.load_bytes(second, third)?)?),
            READ => Ok(third - hart.store_bytes(second, &self.files.read(first, third)?)?),
            READ_CHARACTER => Ok(self.files.read(0, 1)?.first().map_or(u64::MAX, |&byte| byte.into())),
            IS_TERMINAL => Ok(self.files.size(first)?.is_none().into()),
            SEEK => self.files.seek(first, SeekFrom::Start(second)).map(|_| 0),
            FILE_LENGTH => self.files.size(first)?.ok_or(INVALID),
            REMOVE => self.files.remove(&hart.load_bytes(first, second)?),
            CLOCK => Ok(hart.cycles / (CYCLES_PER_SECOND / 100)),
            TIME => Ok(hart.cycles / CYCLES_PER_SECOND),
            ELAPSED => hart.store_bytes(parameter, &hart.cycles.to_le_bytes()).map(|_| 0),
            TICK_FREQUENCY => Ok(CYCLES_PER_SECOND),
            LAST_ERROR => Ok(self.last_error as u64),
            COMMAND_LINE if (self.command_line.len() as u64) < second => {
                hart.store_bytes(first, format!("{}\0", self.command_line).as_bytes())?;
                hart.store_words(parameter, &[first, self.command_line.len() as u64])
            }
            _ => Err(INVALID),
        }
    }

    /// The modes are `fopen`'s "r", "w" and "a", each plain, with "b", with "+" and with both.
    fn open(&mut self, name: &[u8], mode: u64) -> Result<u64, ErrorNumber> {
        let (kind, updates) = (mode / 4, mode & 2 != 0);
        match (name, kind) {
            (b":tt", 0) => Ok(self.files.add(Open::Input)),
            (b":tt", 1) => Ok(self.files.add(Open::Output)),
            (b":tt", _) => Ok(self.files.add(Open::Errors)),
            (b":semihosting-features", _) => {
                Ok(self.files.add(Open::Pipe(Rc::new(RefCell::new(FEATURES.iter().copied().collect())))))
            }
            _ => {
                let mut options = OpenOptions::new();
                options
                    .read(kind == 0 || updates)
                    .write(kind != 0 || updates)
                    .create(kind != 0)
                    .truncate(kind == 1)
                    .append(kind == 2);
                self.files.open(name, &options)
            }
        }
    }
}
