//! The Linux system calls that a single-threaded C library makes. Any other fails with `ENOSYS`.

use rcc_machine::Register;

use super::errors::*;
use super::files::MOST_DESCRIPTORS;
use super::mappings::{BRK, MADVISE, MMAP, MPROTECT, MREMAP, MUNMAP};
use super::{CYCLES_PER_SECOND, Host, LARGEST_TRANSFER, STACK_SIZE};
use crate::trap::signal;
use crate::{Hart, Stop};

pub const EXIT: u64 = 93;
const EXIT_GROUP: u64 = 94;
const SET_TID_ADDRESS: u64 = 96;
const FUTEX: u64 = 98;
const NANOSLEEP: u64 = 101;
const CLOCK_GETTIME: u64 = 113;
const CLOCK_GETRES: u64 = 114;
const CLOCK_NANOSLEEP: u64 = 115;
const SCHED_YIELD: u64 = 124;
const KILL: u64 = 129;
const TKILL: u64 = 130;
const TGKILL: u64 = 131;
const SIGALTSTACK: u64 = 132;
const SIGACTION: u64 = 134;
const SIGPROCMASK: u64 = 135;
const SIGPENDING: u64 = 136;
pub const SIGRETURN: u64 = 139;
const TIMES: u64 = 153;
const UNAME: u64 = 160;
const GETTIMEOFDAY: u64 = 169;
const GETPID: u64 = 172;
const GETPPID: u64 = 173;
const GETEGID: u64 = 177;
const GETTID: u64 = 178;
const FLUSH_ICACHE: u64 = 259;
const PRLIMIT: u64 = 261;
const GETRANDOM: u64 = 278;
const CLOCK_GETTIME64: u64 = 403;

const PROCESS: u64 = 1;
const TIMER_ABSTIME: u64 = 1;
const TICKS_PER_SECOND: u64 = 100;
const RLIMIT_STACK: u64 = 3;
const RLIMIT_NOFILE: u64 = 7;
/// The length of `ecall` and of semihosting's `ebreak`.
pub const CALL_LENGTH: u64 = 4;

impl Host {
    pub fn system_call(&mut self, hart: &mut Hart) -> Result<(), Stop> {
        let number = hart.word(Register::integer(if self.is_embedded_abi { 5 } else { 17 }));
        let (arguments, site) = (std::array::from_fn(|index| hart.argument(index as u8)), hart.pc);
        match number {
            EXIT | EXIT_GROUP => return Err(Stop::Exited(arguments[0] as u8)),
            SIGRETURN => self.signals.leave_handler(hart).or(Err(Stop::Signalled(signal::SEGMENTATION)))?,
            _ => {
                let result = self.returning_call(hart, number, arguments);
                if result == Err(BROKEN_PIPE) {
                    let _ = self.signals.send(signal::PIPE.into());
                }
                hart.set_result(result.unwrap_or_else(|error| -i64::from(error) as u64));
                hart.pc = site.wrapping_add(CALL_LENGTH);
            }
        }
        self.signals.deliver(hart).inspect_err(|_| hart.pc = site)
    }

    pub(super) fn returning_call(&mut self, hart: &mut Hart, number: u64, arguments: [u64; 6]) -> Outcome {
        let [first, second, third, fourth, ..] = arguments;
        let now = hart.cycles.saturating_add(self.slept);
        let (seconds, nanoseconds) = (now / CYCLES_PER_SECOND, now % CYCLES_PER_SECOND);
        match number {
            BRK | MUNMAP | MREMAP | MMAP | MPROTECT | MADVISE => self.mapping_call(hart, number, arguments),
            KILL | TKILL if first > PROCESS => Err(NO_PROCESS),
            KILL | TKILL => self.signals.send(second),
            TGKILL if [first, second] != [PROCESS; 2] => Err(NO_PROCESS),
            TGKILL => self.signals.send(third),
            SIGALTSTACK => self.signals.set_stack(hart, first, second),
            SIGACTION => self.signals.set_action(hart, first, second, third),
            SIGPROCMASK => self.signals.set_mask(hart, first, second, third),
            SIGPENDING => self.signals.store_pending(hart, first),
            CLOCK_GETTIME => hart.store_words(second, &[seconds, nanoseconds]),
            CLOCK_GETTIME64 => {
                hart.store_bytes(second, [seconds, nanoseconds].map(u64::to_le_bytes).as_flattened()).map(|_| 0)
            }
            CLOCK_GETRES if second != 0 => hart.store_words(second, &[0, 1]),
            GETTIMEOFDAY if first != 0 => hart.store_words(first, &[seconds, nanoseconds / 1000]),
            NANOSLEEP => self.sleep(hart, first, 0),
            CLOCK_NANOSLEEP => self.sleep(hart, third, if second & TIMER_ABSTIME != 0 { now } else { 0 }),
            TIMES => {
                let ticks = |time| time / (CYCLES_PER_SECOND / TICKS_PER_SECOND);
                if first != 0 {
                    hart.store_words(first, &[ticks(hart.cycles), 0, 0, 0])?;
                }
                Ok(ticks(now))
            }
            UNAME => {
                let machine = format!("riscv{}", hart.word_mode().bits());
                let fields = ["Linux", "rcc-sim", "6.1.0", "", &machine, ""].map(|text| format!("{text:\0<65}"));
                hart.store_bytes(first, fields.concat().as_bytes()).map(|_| 0)
            }
            PRLIMIT if fourth != 0 => {
                let limit = match second {
                    RLIMIT_STACK => STACK_SIZE,
                    RLIMIT_NOFILE => MOST_DESCRIPTORS,
                    _ => u64::MAX,
                };
                hart.store_bytes(fourth, [limit.to_le_bytes(); 2].as_flattened()).map(|_| 0)
            }
            GETRANDOM => {
                let mut bytes = vec![0; second.min(LARGEST_TRANSFER) as usize];
                self.random.fill(&mut bytes);
                hart.store_bytes(first, &bytes)
            }
            GETPID | GETTID | SET_TID_ADDRESS => Ok(PROCESS),
            // The parent, the user and the group are all number zero.
            GETPPID..=GETEGID | FUTEX | SCHED_YIELD | FLUSH_ICACHE | CLOCK_GETRES | GETTIMEOFDAY => Ok(0),
            _ => self.file_call(hart, number, arguments),
        }
    }

    /// Moves the clock on by a `struct timespec`, less `elapsed`.
    fn sleep(&mut self, hart: &mut Hart, address: u64, elapsed: u64) -> Outcome {
        let (seconds, nanoseconds) = (hart.load_word(address, 0)?, hart.load_word(address, 1)?);
        if nanoseconds >= CYCLES_PER_SECOND || hart.word_mode().wrap(seconds as i64) < 0 {
            return Err(INVALID);
        }
        let time = seconds.saturating_mul(CYCLES_PER_SECOND).saturating_add(nanoseconds);
        self.slept = self.slept.saturating_add(time.saturating_sub(elapsed));
        Ok(0)
    }
}
