//! Linux's signals, for a process that is alone: it sends them to itself, or causes them by a fault.

use rcc_machine::Register;

use super::errors::*;
use super::{Host, SIGNAL_RETURN};
use crate::trap::signal;
use crate::{Hart, Stop, Trap};

const SIGNALS: usize = 64;
const STOP: u8 = 19;
/// By default these are ignored: those for a child, to continue, for urgent data and for a window's size.
const HARMLESS: [u8; 4] = [17, 18, 23, 28];

const DEFAULT: u64 = 0;
const IGNORE: u64 = 1;
const SA_ONSTACK: u64 = 0x0800_0000;
const SA_NODEFER: u64 = 0x4000_0000;
const SA_RESETHAND: u64 = 0x8000_0000;
const SS_ONSTACK: u64 = 1;
const SS_DISABLE: u64 = 2;
/// The codes of `siginfo_t` for a signal that a thread sent, and for a fault.
const SENT: i32 = -6;
const FAULT: i32 = 1;

/// A handler's frame is a `siginfo_t` and then a `ucontext_t`, which has five words, the mask and the registers.
const INFORMATION_SIZE: u64 = 128;
const MASK_SIZE: u64 = 128;
const FLOAT_STATE_SIZE: u64 = 528;

#[derive(Clone, Copy, Default)]
struct Action {
    handler: u64,
    flags: u64,
    mask: u64,
}

pub(super) struct Signals {
    actions: [Action; SIGNALS],
    blocked: u64,
    pending: u64,
    /// The start and size of the stack for handlers.
    stack: (u64, u64),
}

impl Default for Signals {
    fn default() -> Signals {
        Signals { actions: [Action::default(); _], blocked: 0, pending: 0, stack: (0, 0) }
    }
}

fn bit(number: u8) -> u64 {
    1 << (number - 1)
}

fn blockable(mask: u64) -> u64 {
    mask & !bit(signal::KILL) & !bit(STOP)
}

/// The offsets in a handler's frame of the mask, of the integer registers and of the floating-point ones.
fn frame_layout(hart: &Hart) -> [u64; 3] {
    let word = u64::from(hart.word_mode().bytes());
    let mask = INFORMATION_SIZE + 5 * word;
    let integers = (mask + MASK_SIZE).next_multiple_of(16);
    [mask, integers, integers + 32 * word]
}

impl Signals {
    pub fn send(&mut self, number: u64) -> Outcome {
        match number {
            0 => {}
            1..=64 => self.pending |= bit(number as u8),
            _ => return Err(INVALID),
        }
        Ok(0)
    }

    pub fn set_action(&mut self, hart: &mut Hart, number: u64, new: u64, old: u64) -> Outcome {
        let action = self.actions.get_mut(number.wrapping_sub(1) as usize).ok_or(INVALID)?;
        let (before, mask_offset) = (*action, 2 * u64::from(hart.word_mode().bytes()));
        if new != 0 && blockable(bit(number as u8)) == 0 {
            return Err(INVALID);
        } else if new != 0 {
            let mask = blockable(hart.load_double(new.wrapping_add(mask_offset))?);
            *action = Action { handler: hart.load_word(new, 0)?, flags: hart.load_word(new, 1)?, mask };
        }
        if old != 0 {
            hart.store_words(old, &[before.handler, before.flags])?;
            hart.store_bytes(old.wrapping_add(mask_offset), &before.mask.to_le_bytes())?;
        }
        Ok(0)
    }

    pub fn set_mask(&mut self, hart: &mut Hart, how: u64, new: u64, old: u64) -> Outcome {
        let before = self.blocked;
        if new != 0 {
            let mask = hart.load_double(new)?;
            self.blocked = blockable(*[before | mask, before & !mask, mask].get(how as usize).ok_or(INVALID)?);
        }
        if old == 0 { Ok(0) } else { hart.store_bytes(old, &before.to_le_bytes()).map(|_| 0) }
    }

    pub fn store_pending(&self, hart: &mut Hart, address: u64) -> Outcome {
        hart.store_bytes(address, &self.pending.to_le_bytes()).map(|_| 0)
    }

    pub fn set_stack(&mut self, hart: &mut Hart, new: u64, old: u64) -> Outcome {
        let (start, size) = self.stack;
        let flags = if size == 0 { SS_DISABLE } else { SS_ONSTACK * u64::from(self.is_on_stack(hart)) };
        if new != 0 {
            let is_disabled = hart.load_word(new, 1)? & SS_DISABLE != 0;
            self.stack = if is_disabled { (0, 0) } else { (hart.load_word(new, 0)?, hart.load_word(new, 2)?) };
        }
        if old == 0 { Ok(0) } else { hart.store_words(old, &[start, flags, size]) }
    }

    fn is_on_stack(&self, hart: &Hart) -> bool {
        hart.word(Register::STACK_POINTER).wrapping_sub(self.stack.0) < self.stack.1
    }

    /// Acts on the signals that are pending and not blocked.
    pub fn deliver(&mut self, hart: &mut Hart) -> Result<(), Stop> {
        while self.pending & !self.blocked != 0 {
            let number = (self.pending & !self.blocked).trailing_zeros() as u8 + 1;
            self.pending &= !bit(number);
            match self.actions[usize::from(number) - 1].handler {
                IGNORE => {}
                DEFAULT if HARMLESS.contains(&number) => {}
                DEFAULT if number == signal::PIPE => return Err(Stop::Trapped(Trap::ClosedOutput)),
                DEFAULT => return Err(Stop::Signalled(number)),
                _ => self.enter_handler(hart, number, SENT, 1).or(Err(Stop::Signalled(signal::SEGMENTATION)))?,
            }
        }
        Ok(())
    }

    /// `detail` is the address of a fault, or the sender.
    fn enter_handler(&mut self, hart: &mut Hart, number: u8, code: i32, detail: u64) -> Outcome<()> {
        let (action, [mask, integers, floats]) = (self.actions[usize::from(number) - 1], frame_layout(hart));
        let changes_stack = action.flags & SA_ONSTACK != 0 && self.stack.1 != 0 && !self.is_on_stack(hart);
        let top =
            if changes_stack { self.stack.0.wrapping_add(self.stack.1) } else { hart.word(Register::STACK_POINTER) };
        let frame = top.checked_sub(floats + FLOAT_STATE_SIZE).ok_or(BAD_ADDRESS)? & !15;
        hart.store_bytes(frame, &vec![0; (floats + FLOAT_STATE_SIZE) as usize])?;
        hart.store_bytes(frame, [number.into(), 0, code].map(i32::to_le_bytes).as_flattened())?;
        hart.store_words(frame + 12_u64.next_multiple_of(hart.word_mode().bytes().into()), &[detail])?;
        hart.store_bytes(frame + mask, &self.blocked.to_le_bytes())?;
        hart.store_words(frame + integers, &[&[hart.pc], &hart.registers[1..32]].concat())?;
        let status = hart.csr_number("fcsr").and_then(|number| hart.peek_csr(number)).unwrap_or(0);
        let saved: Vec<u8> =
            hart.registers[32..64].iter().chain([&status]).flat_map(|bits| bits.to_le_bytes()).collect();
        hart.store_bytes(frame + floats, &saved)?;

        self.blocked |= action.mask | if action.flags & SA_NODEFER == 0 { bit(number) } else { 0 };
        if action.flags & SA_RESETHAND != 0 {
            self.actions[usize::from(number) - 1].handler = DEFAULT;
        }
        for (index, value) in [number.into(), frame, frame + INFORMATION_SIZE].into_iter().enumerate() {
            hart.set_word(Register::integer(10 + index as u8), value);
        }
        hart.set_word(Register::STACK_POINTER, frame);
        hart.set_word(Register::RETURN_ADDRESS, SIGNAL_RETURN);
        hart.pc = action.handler & !1;
        Ok(())
    }

    pub fn leave_handler(&mut self, hart: &mut Hart) -> Outcome<()> {
        let [mask, integers, floats] =
            frame_layout(hart).map(|offset| hart.word(Register::STACK_POINTER).wrapping_add(offset));
        self.blocked = blockable(hart.load_double(mask)?);
        hart.pc = hart.load_word(integers, 0)?;
        for number in 0..32 {
            let value = hart.load_word(integers, number.into())?;
            hart.set_word(Register::integer(number), value);
            hart.registers[Register::float(number).index()] =
                hart.load_double(floats.wrapping_add(8 * u64::from(number)))?;
        }
        let status = hart.load_double(floats.wrapping_add(8 * 32))?;
        hart.csr_number("fcsr").and_then(|number| hart.poke_csr(number, status));
        Ok(())
    }
}

impl Host {
    /// Gives a fault to the program's handler, if it has one.
    pub fn signal_trap(&mut self, hart: &mut Hart, trap: Trap) -> Result<(), Stop> {
        let address = match trap {
            Trap::BadAccess(_, address) | Trap::Misaligned(_, address) => address,
            Trap::Illegal | Trap::Breakpoint => hart.pc,
            _ => return Err(Stop::Trapped(trap)),
        };
        let (signals, number) = (&mut self.signals, trap.signal());
        if signals.actions[usize::from(number) - 1].handler <= IGNORE || signals.blocked & bit(number) != 0 {
            return Err(Stop::Trapped(trap));
        }
        signals.enter_handler(hart, number, FAULT, address).or(Err(Stop::Trapped(trap)))
    }
}
