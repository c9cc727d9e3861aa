//! The registers that the debugger is shown, which are all that the description and the board have.

use std::fmt::Write;

use rcc_machine::{Mode, Register, RegisterSet};

use crate::Hart;
use crate::privileged::Level;

/// A register of more bytes than this would not fit in a packet.
const LARGEST_SHOWN: usize = 1024;

#[derive(Clone, Copy)]
enum Place {
    Register(Register),
    /// With its size in bytes.
    Vector(Register, usize),
    Pc,
    Csr(u64),
    Level,
}

pub(super) struct Shown {
    name: String,
    feature: &'static str,
    place: Place,
    mode: Mode,
}

/// They are numbered in this order. Those of the first feature are sent at every stop, and the rest on request.
pub(super) fn list(hart: &Hart) -> Vec<Shown> {
    let (machine, word) = (hart.machine, hart.word_mode());
    let other = |name: &str, feature, place| Shown { name: name.to_owned(), feature, place, mode: word };
    let present = |registers: RegisterSet, feature| {
        (registers & machine.present_registers()).iter().map(move |register| Shown {
            mode: machine.register_mode(register),
            ..other(machine.register_name(register), feature, Place::Register(register))
        })
    };
    let mut all: Vec<Shown> = present(RegisterSet::INTEGER, "org.gnu.gdb.riscv.cpu").collect();
    all.push(other("pc", "org.gnu.gdb.riscv.cpu", Place::Pc));
    all.extend(present(RegisterSet::FLOAT, "org.gnu.gdb.riscv.fpu"));
    let vectors =
        RegisterSet::VECTOR.iter().filter_map(|register| Some((register, hart.vector_register(register)?.len())));
    for (register, size) in vectors.filter(|&(_, size)| (1..=LARGEST_SHOWN).contains(&size)) {
        all.push(other(machine.register_name(register), "org.gnu.gdb.riscv.vector", Place::Vector(register, size)));
    }
    let mut seen = Vec::new();
    for (name, number) in hart.named_csrs().filter(|&(name, number)| hart.is_meaningful_csr(name, number)) {
        if !seen.contains(&number) {
            seen.push(number);
            all.push(other(name, "org.gnu.gdb.riscv.csr", Place::Csr(number)));
        }
    }
    if hart.privileged.is_some() {
        all.push(other("priv", "org.gnu.gdb.riscv.virtual", Place::Level));
    }
    let files = machine.register_files.iter().filter(|file| !machine.is_text(file.name, "state"));
    let named = files.fold(RegisterSet::EMPTY, |set, file| set | file.registers());
    let added = present(named - RegisterSet::INTEGER - RegisterSet::FLOAT - RegisterSet::VECTOR, "rcc.added");
    let added: Vec<_> =
        added.filter(|shown| shown.mode.bits() <= 64 && all.iter().all(|other| other.name != shown.name)).collect();
    all.extend(added);
    all
}

pub(super) fn basic(all: &[Shown]) -> &[Shown] {
    all.chunk_by(|left, right| left.feature == right.feature).next().unwrap_or_default()
}

/// GDB's description of the target.
pub(super) fn description(all: &[Shown], xlen: u32) -> String {
    // Told of Linux, GDB would step by breakpoints of its own, which it cannot place after an added branch.
    let mut text = format!("<target><architecture>riscv:rv{xlen}</architecture><osabi>none</osabi>");
    for group in all.chunk_by(|left, right| left.feature == right.feature) {
        let _ = write!(text, "<feature name=\"{}\">", group[0].feature);
        if let Place::Vector(_, size) = group[0].place {
            let mut union = "<union id=\"lanes\">".to_owned();
            for (name, bits) in [("b", 8), ("s", 16), ("w", 32), ("l", 64)].into_iter().filter(|row| row.1 <= 8 * size)
            {
                let _ = write!(text, "<vector id=\"{name}\" type=\"uint{bits}\" count=\"{}\"/>", 8 * size / bits);
                let _ = write!(union, "<field name=\"{name}\" type=\"{name}\"/>");
            }
            text += &(union + "</union>");
        }
        for shown @ Shown { name, place, mode, .. } in group {
            let kind = match (*place, mode) {
                (Place::Vector(..), _) => "lanes",
                (Place::Pc | Place::Register(Register::RETURN_ADDRESS), _) => "code_ptr",
                (Place::Register(Register::STACK_POINTER | Register::FRAME_POINTER), _) => "data_ptr",
                (_, Mode::SF) => "ieee_single",
                (_, Mode::DF) => "ieee_double",
                _ => "int",
            };
            let name = name.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
            let _ = write!(text, "<reg name=\"{name}\" bitsize=\"{}\" type=\"{kind}\"/>", 8 * shown.size());
        }
        text += "</feature>";
    }
    text + "</target>"
}

impl Shown {
    pub fn size(&self) -> usize {
        if let Place::Vector(_, size) = self.place { size } else { self.mode.bytes() as usize }
    }

    pub fn read(&self, hart: &mut Hart) -> Vec<u8> {
        let bits = match self.place {
            Place::Register(register) => hart.registers[register.index()],
            Place::Vector(register, _) => return hart.vector_register(register).unwrap_or_default().to_vec(),
            Place::Pc => hart.pc,
            Place::Csr(number) => hart.peek_csr(number).unwrap_or(0),
            Place::Level => hart.level() as u64,
        };
        bits.to_le_bytes()[..self.size()].to_vec()
    }

    pub fn write(&self, hart: &mut Hart, bytes: &[u8]) -> Option<()> {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self.place {
            Place::Register(register) => hart.write_register(register, self.mode, bits.into()),
            Place::Vector(register, size) => hart.vector.register(register)?.copy_from_slice(bytes.get(..size)?),
            Place::Pc => hart.pc = bits,
            Place::Csr(number) => hart.poke_csr(number, bits)?,
            Place::Level => hart.set_level(Level::from_bits(bits)?),
        }
        Some(())
    }
}
