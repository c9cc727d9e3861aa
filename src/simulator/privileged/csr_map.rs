//! Which control and status registers exist. The description gives their numbers, and their names their behaviour.

use rcc_machine::{Keyword, KeywordSet, Machine, TargetMachine};
use rustc_hash::FxHashMap;

use super::Level;
use super::protection::ENTRIES;
use crate::vector::VectorCsr;

/// The places of the counters, in `mcounteren` and the like.
pub(super) const CYCLES: u32 = 0;
pub(super) const TIME: u32 = 1;
pub(super) const INSTRUCTIONS: u32 = 2;

/// The registers that the supervisor and the machine each have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TrapCsr {
    Vector,
    Scratch,
    Pc,
    Cause,
    Value,
    CounterEnable,
    Environment,
}

impl TrapCsr {
    pub const COUNT: usize = 7;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Csr {
    /// It behaves as it does with no board.
    Unprivileged,
    /// So does it, while the floating-point unit is on.
    Float,
    Vector(VectorCsr),
    /// It reads as zero, whatever is written.
    Zero,
    Isa,
    HartId,
    Status(Level),
    Enabled(Level),
    Pending(Level),
    Trap(Level, TrapCsr),
    DelegatedExceptions,
    DelegatedInterrupts,
    Translation,
    TimerCompare,
    Counter(u32),
    Inhibit,
    ProtectionFlags(usize),
    ProtectionAddress(usize),
}

impl Csr {
    pub fn named(name: &str) -> Option<Csr> {
        let (stem, index) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let index: usize = index.parse().unwrap_or(0);
        let level = if name.starts_with('s') { Level::Supervisor } else { Level::Machine };
        Some(match stem {
            "fflags" | "frm" | "fcsr" => Csr::Float,
            "mvendorid" | "marchid" | "mimpid" | "mconfigptr" | "mhpmevent" | "tselect" | "tdata" => Csr::Zero,
            "jvt" => Csr::Unprivileged,
            "misa" => Csr::Isa,
            "mhartid" => Csr::HartId,
            "mstatus" | "sstatus" => Csr::Status(level),
            "mie" | "sie" => Csr::Enabled(level),
            "mip" | "sip" => Csr::Pending(level),
            "mtvec" | "stvec" => Csr::Trap(level, TrapCsr::Vector),
            "mscratch" | "sscratch" => Csr::Trap(level, TrapCsr::Scratch),
            "mepc" | "sepc" => Csr::Trap(level, TrapCsr::Pc),
            "mcause" | "scause" => Csr::Trap(level, TrapCsr::Cause),
            "mtval" | "stval" => Csr::Trap(level, TrapCsr::Value),
            "mcounteren" | "scounteren" => Csr::Trap(level, TrapCsr::CounterEnable),
            "menvcfg" | "senvcfg" => Csr::Trap(level, TrapCsr::Environment),
            "medeleg" => Csr::DelegatedExceptions,
            "mideleg" => Csr::DelegatedInterrupts,
            "satp" => Csr::Translation,
            "stimecmp" => Csr::TimerCompare,
            "cycle" | "mcycle" => Csr::Counter(CYCLES),
            "time" => Csr::Counter(TIME),
            "instret" | "minstret" => Csr::Counter(INSTRUCTIONS),
            "hpmcounter" | "mhpmcounter" => Csr::Counter(index as u32),
            "mcountinhibit" => Csr::Inhibit,
            "pmpcfg" if 4 * index < ENTRIES => Csr::ProtectionFlags(4 * index),
            "pmpaddr" if index < ENTRIES => Csr::ProtectionAddress(index),
            _ => return None,
        })
    }

    pub fn has_upper_half(self) -> bool {
        matches!(self, Csr::Status(_) | Csr::Trap(_, TrapCsr::Environment) | Csr::TimerCompare | Csr::Counter(_))
    }
}

/// What an instruction does to a register with its bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Replace,
    Set,
    Clear,
}

impl Change {
    /// That of a primitive.
    pub fn named(name: &str) -> Option<Change> {
        match name {
            "write_csr" => Some(Change::Replace),
            "set_csr_bits" => Some(Change::Set),
            "clear_csr_bits" => Some(Change::Clear),
            _ => None,
        }
    }
}

/// Whether a register has nothing to do with the time or with translation, so that an operation may reach it.
pub(crate) fn is_quick_csr(machine: &TargetMachine, number: u64) -> bool {
    let name = keywords(machine.machine).iter().find(|keyword| keyword.value as u64 == number);
    let csr = name.and_then(|keyword| Csr::named(&machine[keyword.name]));
    matches!(csr, Some(Csr::Float | Csr::HartId | Csr::Status(_) | Csr::Enabled(_) | Csr::Trap(..)))
}

pub(super) fn keywords(machine: &Machine) -> &[Keyword] {
    machine.find::<KeywordSet>("csr_names").map_or(&[], |names| &machine[machine[names].keywords])
}

/// The registers that exist, by number, each with the place in it of the bits that the number names.
pub(crate) struct CsrMap(pub(super) FxHashMap<u64, (Csr, u32)>);

/// The specification leaves these numbers to those who add registers.
pub(super) fn is_custom(number: u64) -> bool {
    number >> 8 == 8 || number >> 10 != 0 && number >> 6 & 3 == 3
}

impl CsrMap {
    /// The registers whose numbers are in `plain` keep what is written to them.
    pub fn new(machine: &TargetMachine, plain: &[u64]) -> CsrMap {
        let (mut map, is_64_bit) = (FxHashMap::default(), machine.target.is_64_bit());
        for keyword in keywords(machine) {
            let (name, number) = (&machine[keyword.name], keyword.value as u64);
            let upper = name.strip_suffix('h').and_then(Csr::named).filter(|csr| csr.has_upper_half() && !is_64_bit);
            let entry = match (Csr::named(name), upper) {
                (Some(Csr::Float), _) if machine.target.isa.widest_float() == 0 => continue,
                (Some(Csr::ProtectionFlags(first)), _) if is_64_bit && first % 8 != 0 => continue,
                (Some(csr), _) => (csr, 0),
                (None, Some(csr)) => (csr, 32),
                (None, None) if is_custom(number) => (Csr::Unprivileged, 0),
                (None, None) => continue,
            };
            map.insert(number, entry);
        }
        map.extend(plain.iter().map(|&number| (number, (Csr::Unprivileged, 0))));
        CsrMap(map)
    }
}
