//! HTIF, Spike's interface to the host: the program leaves a command in `tohost`, and finds the answer in `fromhost`.

use super::Host;
use super::errors::{BAD_ADDRESS, BROKEN_PIPE, NOT_IMPLEMENTED, Outcome};
use super::file_calls::{READ, WRITE};
use super::linux::EXIT;
use crate::{Hart, Stop, Trap};

/// The top two bytes of a command are a device and what it is to do.
const PAYLOAD_BITS: u32 = 48;
const SYSTEM_CALL: u64 = 0x0000;
const GET_CHARACTER: u64 = 0x0100;
const PUT_CHARACTER: u64 = 0x0101;
/// In the console's answer, this says that a character is beside it.
const VALID: u64 = 0x100;

impl Host {
    /// A program that has a mailbox waits for the end of a turn at each command.
    pub fn longest_turn(&self) -> u64 {
        const WITH_MAILBOX: u64 = 500;
        if self.to_host.is_some() { WITH_MAILBOX } else { u64::MAX }
    }

    pub fn serve_mailbox(&mut self, hart: &mut Hart) -> Result<(), Stop> {
        let Some(to_host) = self.to_host else { return Ok(()) };
        let command = hart.memory.load(to_host, 8).unwrap_or(0);
        let (request, payload) = (command >> PAYLOAD_BITS, command & ((1 << PAYLOAD_BITS) - 1));
        let mut answer = None;
        match request {
            _ if command == 0 => {}
            // A status that does not fit in a byte must still be a failure.
            SYSTEM_CALL if payload & 1 != 0 => return Err(Stop::Exited(u8::try_from(payload >> 1).unwrap_or(u8::MAX))),
            SYSTEM_CALL => {
                let words = [0, 1, 2, 3].map(|index| hart.memory.load(payload + 8 * index, 8).unwrap_or(0));
                let result = match words {
                    [EXIT, status, ..] => return Err(Stop::Exited(status as u8)),
                    _ => self.physical_transfer(hart, words),
                };
                if result == Err(BROKEN_PIPE) {
                    return Err(Stop::Trapped(Trap::ClosedOutput));
                }
                let _ = hart.memory.store(payload, 8, result.unwrap_or_else(|error| -i64::from(error) as u64));
                answer = Some(1);
            }
            PUT_CHARACTER => drop(self.files.write(1, &[payload as u8]).or(Err(Stop::Trapped(Trap::ClosedOutput)))?),
            GET_CHARACTER => self.awaits_character = true,
            _ => {}
        }
        if command != 0 {
            let _ = hart.memory.store(to_host, 8, 0);
        }
        let Some(from_host) = self.from_host else { return Ok(()) };
        if answer.is_none()
            && self.awaits_character
            && hart.memory.load(from_host, 8) == Ok(0)
            && let Some(byte) = hart.memory.devices.as_mut().and_then(|devices| devices.console.take())
        {
            (self.awaits_character, answer) = (false, Some(GET_CHARACTER << PAYLOAD_BITS | VALID | u64::from(byte)));
        }
        if let Some(answer) = answer {
            let _ = hart.memory.store(from_host, 8, answer);
        }
        Ok(())
    }

    fn physical_transfer(&mut self, hart: &mut Hart, [call, descriptor, address, length]: [u64; 4]) -> Outcome {
        match call {
            READ => {
                let bytes = self.files.read(descriptor, length)?;
                hart.memory.write(address, &bytes).map(|()| bytes.len() as u64).or(Err(BAD_ADDRESS))
            }
            WRITE => {
                let mut bytes = vec![0; length.min(super::LARGEST_TRANSFER) as usize];
                hart.memory.read(address, &mut bytes).or(Err(BAD_ADDRESS))?;
                self.files.write(descriptor, &bytes)
            }
            _ => Err(NOT_IMPLEMENTED),
        }
    }
}
