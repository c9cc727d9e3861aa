//! A line for each instruction that completes, as Spike's `--log-commits` writes it.

use std::fmt::Write as _;
use std::io::Write;

use rcc_base::Arrange;
use rcc_machine::Register;

use crate::hart::Event;
use crate::{Hart, Instruction, Observer};

/// Spike lists what is written by its number, and then by its kind.
const INTEGER: u8 = 0;
const OTHER_REGISTER: u8 = 1;
const CSR: u8 = 4;

pub fn commit_log<'o>(mut log: impl Write + 'o) -> Box<Observer<'o>> {
    Box::new(
        move |hart, address, instruction, completed| {
            if completed { writeln!(log, "{}", line(hart, address, instruction)) } else { Ok(()) }
        },
    )
}

fn hexadecimal(value: u128, bits: u32) -> String {
    format!("0x{:01$x}", value & u128::MAX >> (128 - bits.clamp(8, 128)), bits as usize / 4)
}

fn line(hart: &mut Hart, address: u64, instruction: &Instruction) -> String {
    let (machine, xlen) = (hart.machine, hart.word_mode().bits());
    let word = |value: u64| hexadecimal(value.into(), xlen);
    let (mut level, mut writes, mut loads, mut stores) = (hart.level(), Vec::new(), Vec::new(), String::new());
    let csr = |hart: &mut Hart, number: u64| {
        let value = word(hart.peek_csr(number).unwrap_or(0));
        let name = hart.named_csrs().find(|csr| csr.1 == number).map_or("unknown-csr", |csr| csr.0);
        (number, CSR, format!(" c{number}_{name} {value}"))
    };
    for event in hart.journal.replace(Vec::new()).unwrap_or_default() {
        match event {
            Event::Register(Register::ZERO) => {}
            Event::Register(register) => {
                let (file, number) =
                    (&machine[machine.register_file(register).name], machine.register_number(register));
                let value =
                    hexadecimal(hart.registers[register.index()].into(), machine.register_mode(register).bits());
                let kind = if register.is_integer() { INTEGER } else { OTHER_REGISTER };
                writes.push((number.into(), kind, format!(" {file}{number:<2} {value}")));
            }
            Event::Csr(number) => writes.push(csr(hart, number)),
            Event::FloatFlags => writes.extend(hart.csr_number("fflags").map(|number| csr(hart, number))),
            Event::Status => writes.extend(hart.csr_number("mstatus").map(|number| csr(hart, number))),
            Event::Level(before) => level = before,
            Event::Load(address) => loads.push(format!(" mem {}", word(address))),
            Event::Store(address, mode, bits) => {
                let _ = write!(stores, " mem {} {}", word(address), hexadecimal(bits, mode.bits()));
            }
        }
    }
    writes.arrange();
    // Semantics may name one place twice, as an atomic operation's do.
    loads.dedup();
    let writes: String = writes.into_iter().map(|write| write.2).collect();
    let id = hart.privileged.as_ref().map_or(0, |state| state.hart_id);
    let bits = hexadecimal(instruction.word.into(), 8 * u32::from(instruction.length));
    format!("core{id:4}: {} {} ({bits}){writes}{}{stores}", level as u8, word(address), loads.concat())
}
