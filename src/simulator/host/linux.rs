//! The Linux system calls that a single-threaded C library makes. Any other fails with `ENOSYS`.

use std::fs::OpenOptions;
use std::io::SeekFrom;
use std::rc::Rc;

use rcc_machine::Register;

use super::files::Open;
use super::{CYCLES_PER_SECOND, ErrorNumber, Host, MAPPINGS_START, STACK_SIZE, STACK_TOP};
use crate::memory::PAGE;
use crate::{Hart, Stop};

const UNLINKAT: u64 = 35;
const IOCTL: u64 = 29;
const OPENAT: u64 = 56;
const CLOSE: u64 = 57;
const PIPE2: u64 = 59;
const LSEEK: u64 = 62;
const READ: u64 = 63;
const WRITE: u64 = 64;
const WRITEV: u64 = 66;
const FSTATAT: u64 = 79;
const FSTAT: u64 = 80;
const EXIT: u64 = 93;
const EXIT_GROUP: u64 = 94;
const SET_TID_ADDRESS: u64 = 96;
const FUTEX: u64 = 98;
const CLOCK_GETTIME: u64 = 113;
const KILL: u64 = 129;
const TKILL: u64 = 130;
const TGKILL: u64 = 131;
const SIGACTION: u64 = 134;
const SIGPROCMASK: u64 = 135;
const UNAME: u64 = 160;
const GETTIMEOFDAY: u64 = 169;
const GETPID: u64 = 172;
const GETTID: u64 = 178;
const BRK: u64 = 214;
const MUNMAP: u64 = 215;
const MMAP: u64 = 222;
const MPROTECT: u64 = 226;
const MADVISE: u64 = 233;

const OUT_OF_MEMORY: ErrorNumber = 12;
const NO_DEVICE: ErrorNumber = 19;
const NOT_A_TERMINAL: ErrorNumber = 25;
const NOT_IMPLEMENTED: ErrorNumber = 38;

const MAP_ANONYMOUS: u64 = 0x20;
const AT_EMPTY_PATH: u64 = 0x1000;

impl Host {
    pub fn system_call(&mut self, hart: &mut Hart) -> Result<(), Stop> {
        let number = hart.word(Register::integer(if self.is_embedded_abi { 5 } else { 17 }));
        let result = match number {
            EXIT | EXIT_GROUP => return Err(Stop::Exited(hart.argument(0) as u8)),
            KILL | TKILL => return Err(Stop::Signalled(hart.argument(1) as u8)),
            TGKILL => return Err(Stop::Signalled(hart.argument(2) as u8)),
            _ => self.returning_call(hart, number),
        };
        hart.set_result(result.unwrap_or_else(|error| -i64::from(error) as u64));
        Ok(())
    }

    fn returning_call(&mut self, hart: &mut Hart, number: u64) -> Result<u64, ErrorNumber> {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| hart.argument(index));
        let (seconds, nanoseconds) = (hart.cycles / CYCLES_PER_SECOND, hart.cycles % CYCLES_PER_SECOND);
        match number {
            READ => hart.store_bytes(second, &self.files.read(first, third)?),
            WRITE => self.files.write(first, &hart.load_bytes(second, third)?),
            WRITEV => (0..third.min(1024)).try_fold(0, |total, index| {
                let (address, length) = (hart.load_word(second, 2 * index)?, hart.load_word(second, 2 * index + 1)?);
                Ok(total + self.files.write(first, &hart.load_bytes(address, length)?)?)
            }),
            OPENAT => self.files.open(&hart.load_string(second)?, &open_options(third)),
            UNLINKAT => self.files.remove(&hart.load_string(second)?),
            CLOSE => self.files.close(first),
            LSEEK => {
                let offset = hart.word_mode().wrap(second as i64);
                let positions = [SeekFrom::Start(second), SeekFrom::Current(offset), SeekFrom::End(offset)];
                self.files.seek(first, positions[third.min(2) as usize])
            }
            PIPE2 => {
                let pipe = Rc::default();
                let ends = [0, 1].map(|_| (self.files.add(Open::Pipe(Rc::clone(&pipe))) as u32).to_le_bytes());
                hart.store_bytes(first, ends.as_flattened()).map(|_| 0)
            }
            FSTAT => self.status(hart, first, second),
            FSTATAT if fourth & AT_EMPTY_PATH != 0 => self.status(hart, first, third),
            IOCTL => Err(NOT_A_TERMINAL),
            BRK => {
                if (self.heap_end..MAPPINGS_START).contains(&first) {
                    hart.memory.map(self.heap_end, first - self.heap_end, true);
                    self.heap_end = first;
                }
                Ok(self.heap_end)
            }
            MMAP if fourth & MAP_ANONYMOUS == 0 => Err(NO_DEVICE),
            MMAP if second > STACK_TOP - STACK_SIZE - self.mappings_end => Err(OUT_OF_MEMORY),
            MMAP => {
                let start = self.mappings_end;
                self.mappings_end += second.next_multiple_of(PAGE);
                hart.memory.map(start, second, true).map(|()| start).ok_or(OUT_OF_MEMORY)
            }
            CLOCK_GETTIME => hart.store_words(second, &[seconds, nanoseconds]),
            GETTIMEOFDAY => hart.store_words(first, &[seconds, nanoseconds / 1000]),
            UNAME => {
                let fields = ["Linux", "rcc-sim", "6.1.0", "", "riscv", ""].map(|text| format!("{text:\0<65}"));
                hart.store_bytes(first, fields.concat().as_bytes()).map(|_| 0)
            }
            GETPID | GETTID | SET_TID_ADDRESS => Ok(1),
            MUNMAP | MPROTECT | MADVISE | FUTEX | SIGACTION | SIGPROCMASK => Ok(0),
            _ => Err(NOT_IMPLEMENTED),
        }
    }

    /// Fills a `struct stat` with the kind of file, its size and its block size.
    fn status(&mut self, hart: &mut Hart, descriptor: u64, address: u64) -> Result<u64, ErrorNumber> {
        let size = self.files.size(descriptor)?;
        let kind: u32 = if size.is_some() { 0o100_644 } else { 0o010_644 };
        let mut bytes = [0; 128];
        bytes[16..20].copy_from_slice(&kind.to_le_bytes());
        bytes[48..56].copy_from_slice(&size.unwrap_or(0).to_le_bytes());
        bytes[56..64].copy_from_slice(&PAGE.to_le_bytes());
        hart.store_bytes(address, &bytes).map(|_| 0)
    }
}

fn open_options(flags: u64) -> OpenOptions {
    let has = |flag: u64| flags & flag != 0;
    let mut options = OpenOptions::new();
    options.read(flags & 3 != 1).write(flags & 3 != 0).append(has(0o2000)).truncate(has(0o1000));
    options.create(has(0o100)).create_new(has(0o100) && has(0o200));
    options
}
