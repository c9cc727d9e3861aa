//! A 16550 UART on the console. It sends at once, and holds input back until the program takes it, so none is lost.

use std::collections::VecDeque;

use crate::Trap;
use crate::host::Console;

const DATA: u64 = 0;
const INTERRUPT_ENABLE: u64 = 1;
/// It is the FIFO control register when written.
const INTERRUPT_CAUSE: u64 = 2;
const LINE_CONTROL: u64 = 3;
const MODEM_CONTROL: u64 = 4;
const LINE_STATUS: u64 = 5;
const MODEM_STATUS: u64 = 6;

const ON_RECEIVED: u8 = 1;
const ON_SENT: u8 = 2;
const INTERRUPT_KINDS: u8 = 0x0f;
const CAUSE_NONE: u8 = 1;
const CAUSE_SENT: u8 = 2;
const CAUSE_RECEIVED: u8 = 4;
const FIFOS_ARE_ON: u8 = 0xc0;
const ENABLE_FIFOS: u8 = 1;
const CLEAR_RECEIVED: u8 = 2;
const DIVISOR_LATCH: u8 = 0x80;
const LOOPBACK: u8 = 0x10;
const DATA_READY: u8 = 1;
const TRANSMITTER_EMPTY: u8 = 0x60;
/// Carrier, data set ready, and clear to send.
const MODEM_READY: u8 = 0xb0;
const FIFO_SIZE: usize = 16;

#[derive(Default)]
pub(super) struct Uart {
    enabled: u8,
    line_control: u8,
    modem_control: u8,
    scratch: u8,
    divisor: [u8; 2],
    has_fifos: bool,
    has_sent: bool,
    /// The program has been told that there is input. A read without that only clears the register.
    has_shown_input: bool,
    looped: VecDeque<u8>,
    /// The interrupt line is to be told to the controller again.
    is_line_new: bool,
}

impl Uart {
    fn has_input(&self, console: &mut Console) -> bool {
        !self.looped.is_empty() || self.modem_control & LOOPBACK == 0 && console.has_input()
    }

    pub fn interrupts_on_input(&self) -> bool {
        self.enabled & ON_RECEIVED != 0
    }

    fn cause(&mut self, console: &mut Console) -> u8 {
        if self.interrupts_on_input() && self.has_input(console) {
            self.has_shown_input = true;
            CAUSE_RECEIVED
        } else if self.enabled & ON_SENT != 0 && self.has_sent {
            CAUSE_SENT
        } else {
            CAUSE_NONE
        }
    }

    /// The state of the interrupt line, if something has happened to it.
    pub fn line(&mut self, console: &mut Console) -> Option<bool> {
        let has_arrived = self.interrupts_on_input() && !self.has_shown_input && self.has_input(console);
        (std::mem::take(&mut self.is_line_new) || has_arrived).then(|| self.cause(console) != CAUSE_NONE)
    }

    pub fn read(&mut self, register: u64, console: &mut Console) -> u8 {
        match register {
            DATA | INTERRUPT_ENABLE if self.line_control & DIVISOR_LATCH != 0 => self.divisor[register as usize],
            DATA if !std::mem::take(&mut self.has_shown_input) => 0,
            DATA => {
                self.is_line_new = true;
                self.looped.pop_front().or_else(|| console.take()).unwrap_or(0)
            }
            INTERRUPT_ENABLE => self.enabled,
            INTERRUPT_CAUSE => {
                let cause = self.cause(console);
                if cause == CAUSE_SENT {
                    (self.has_sent, self.is_line_new) = (false, true);
                }
                cause | if self.has_fifos { FIFOS_ARE_ON } else { 0 }
            }
            LINE_CONTROL => self.line_control,
            MODEM_CONTROL => self.modem_control,
            LINE_STATUS => {
                let has_input = self.has_input(console);
                self.is_line_new |= has_input && !self.has_shown_input;
                self.has_shown_input = has_input;
                TRANSMITTER_EMPTY | if has_input { DATA_READY } else { 0 }
            }
            // The four outputs come back as the four inputs, with the first two exchanged.
            MODEM_STATUS if self.modem_control & LOOPBACK != 0 => {
                let outputs = self.modem_control;
                (outputs & 0b1100 | outputs >> 1 & 1 | outputs << 1 & 2) << 4
            }
            MODEM_STATUS => MODEM_READY,
            _ => self.scratch,
        }
    }

    pub fn write(&mut self, register: u64, byte: u8, console: &mut Console) -> Result<(), Trap> {
        match register {
            DATA | INTERRUPT_ENABLE if self.line_control & DIVISOR_LATCH != 0 => self.divisor[register as usize] = byte,
            DATA => {
                (self.has_sent, self.is_line_new) = (true, true);
                if self.modem_control & LOOPBACK == 0 {
                    console.put(byte)?;
                } else if self.looped.len() < FIFO_SIZE {
                    self.looped.push_back(byte);
                }
            }
            INTERRUPT_ENABLE => {
                self.has_sent |= byte & !self.enabled & ON_SENT != 0;
                (self.enabled, self.is_line_new) = (byte & INTERRUPT_KINDS, true);
            }
            INTERRUPT_CAUSE => {
                self.has_fifos = byte & ENABLE_FIFOS != 0;
                if byte & CLEAR_RECEIVED != 0 {
                    self.looped.clear();
                }
            }
            LINE_CONTROL => self.line_control = byte,
            MODEM_CONTROL => self.modem_control = byte,
            LINE_STATUS | MODEM_STATUS => {}
            _ => self.scratch = byte,
        }
        Ok(())
    }
}
