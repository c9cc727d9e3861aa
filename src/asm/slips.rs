//! Assembly that is valid, and seldom what its author meant.
//!
//! The parser tells the [`Watch`] of each instruction, label and alignment that it reads. Two of the slips depend on
//! symbols that may be defined later, so they are only suspected at first, and judged once the text has been read.

use ::object::elf;
use rcc_base::{Diagnostic, Location, Name, Severity, Warning};
use rcc_machine::{FieldKind, OpcodeId, Register};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assembler::Assembler;
use crate::object::{Site, SymbolId};
use crate::{Operand, Symbol};

/// The low two bits of a trap vector register hold its mode.
pub const TRAP_VECTOR_ALIGNMENT: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slip {
    /// An instruction is in this section, which takes no room in memory.
    UnloadedCode(Name),
    /// A jump goes to a symbol that has a register's name.
    RegisterAsTarget(Name),
    /// A trap vector is set to this label, which has no name if it is numeric.
    TrapVector(Name),
    /// A trap vector is set to what this register held before the text.
    TrapVectorFrom(Register),
}

impl Slip {
    pub fn warning(self) -> Warning {
        match self {
            Slip::UnloadedCode(_) => Warning::AsmSection,
            Slip::RegisterAsTarget(_) => Warning::AsmJump,
            Slip::TrapVector(_) | Slip::TrapVectorFrom(_) => Warning::AsmTrapVector,
        }
    }

    pub fn diagnostic(self, location: Location) -> Diagnostic {
        let handler = |name: &str| {
            format!("the trap handler{name} may not be at a multiple of 4, as mtvec and stvec need; align it")
        };
        let message = match self {
            Slip::UnloadedCode(section) => {
                format!("this code is in the section '{section}', which is not loaded; give it the flags \"ax\"")
            }
            Slip::RegisterAsTarget(name) => {
                format!("this jumps to a symbol named '{name}', and not through that register; use jr or jalr")
            }
            Slip::TrapVector(name) if !name.is_empty() => handler(&format!(" '{name}'")),
            Slip::TrapVector(_) | Slip::TrapVectorFrom(_) => handler(""),
        };
        Diagnostic::new(Severity::Warning(self.warning()), location, message)
    }
}

#[derive(Clone, Copy)]
pub struct Suspicion {
    slip: Slip,
    symbol: Option<SymbolId>,
    site: Site,
    offset: usize,
}

impl Suspicion {
    pub fn slip(&self) -> Slip {
        self.slip
    }

    /// Of its statement, in the text that was traced.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

#[derive(Clone, Copy)]
enum Held {
    Address(SymbolId),
    Initial(Register),
    Other,
}

#[derive(Default)]
pub(crate) struct Watch {
    pub suspicions: Vec<Suspicion>,
    /// What the registers hold, if the text runs straight through. One that is absent has not been written.
    held: FxHashMap<Register, Held>,
    /// The parts that have had an instruction of unsure size since they were last aligned.
    unaligned_parts: FxHashSet<u32>,
    unaligned_labels: FxHashSet<SymbolId>,
    unloaded_parts: FxHashSet<u32>,
}

impl Watch {
    pub fn begin_text(&mut self) {
        self.suspicions.clear();
        self.held.clear();
        self.unloaded_parts.clear();
    }

    pub fn note_alignment(&mut self, part: u32, alignment: u64) {
        if alignment >= TRAP_VECTOR_ALIGNMENT {
            self.unaligned_parts.remove(&part);
        }
    }

    pub fn note_label(&mut self, part: u32, label: SymbolId) {
        if self.unaligned_parts.contains(&part) {
            self.unaligned_labels.insert(label);
        }
    }

    pub fn is_unaligned(&self, label: SymbolId) -> bool {
        self.unaligned_labels.contains(&label)
    }

    fn held(&self, register: Register) -> Held {
        self.held.get(&register).copied().unwrap_or(Held::Initial(register))
    }
}

impl Assembler<'_> {
    pub fn watch_instruction(&mut self, id: OpcodeId, operands: &[Operand], site: Site) {
        let machine = self.settings.encoder.machine.machine;
        let (part, section) = (self.object.current, self.object.section());
        let (mut slips, mut source, mut is_vector) = (Vec::new(), None, false);
        let is_lost = section.flags & elf::SHF_ALLOC == 0 && !section.name.as_bytes().starts_with(b".discard");
        if is_lost && self.watch.unloaded_parts.insert(part) {
            slips.push((Slip::UnloadedCode(section.name), None));
        }
        let effects = &machine[machine[id].effects];
        let (mut has_address, mut is_small_step) = (false, true);
        for (index, (field, &operand)) in machine.opcode_fields(id).zip(operands).enumerate() {
            match operand {
                Operand::Address(address) if matches!(address.symbol, Symbol::Entry(_)) => {
                    let symbol = self.object.symbol(address.symbol, self.object.here());
                    let name = self.object.symbols[symbol].name;
                    if field.kind == FieldKind::PcRelative
                        && self.reader.register(name.as_bytes()).is_some_and(Register::is_integer)
                    {
                        slips.push((Slip::RegisterAsTarget(name), Some(symbol)));
                    }
                    // The low part of a relative address names the instruction before, and not the symbol.
                    let is_base = |other: &Operand| match other {
                        Operand::Register(base) => matches!(self.watch.held(*base), Held::Address(_)),
                        _ => false,
                    };
                    if !operands.iter().skip(1).any(is_base) {
                        source = Some(Held::Address(symbol));
                    }
                    has_address = true;
                }
                Operand::Register(register) if effects.reads_operand(index) && register != Register::ZERO => {
                    source =
                        Some(if source.is_none() || has_address { self.watch.held(register) } else { Held::Other });
                }
                Operand::Integer(value) => {
                    is_vector |= machine.keyword_name(field, value).is_some_and(|name| name.ends_with("tvec"));
                    is_small_step &= (0..TRAP_VECTOR_ALIGNMENT as i64).contains(&value);
                }
                _ => {}
            }
        }
        match source {
            Some(Held::Address(label)) if is_vector => {
                slips.push((Slip::TrapVector(self.object.symbols[label].name), Some(label)));
            }
            Some(Held::Initial(register)) if is_vector => slips.push((Slip::TrapVectorFrom(register), None)),
            _ => {}
        }
        if let Some(&Operand::Register(register)) = operands.first()
            && effects.writes_operand(0)
        {
            let is_copy = is_small_step && (!effects.loads || machine[id].size == 0);
            self.watch.held.insert(register, if is_copy { source.unwrap_or(Held::Other) } else { Held::Other });
        }
        let may_shrink = self.settings.encoder.compresses || (has_address && self.settings.relaxes);
        if may_shrink && self.settings.has_short_instructions {
            self.watch.unaligned_parts.insert(part);
        }
        let offset = self.trace.as_ref().map_or(0, |trace| trace.offset);
        self.watch.suspicions.extend(slips.into_iter().map(|(slip, symbol)| Suspicion { slip, symbol, site, offset }));
    }

    /// Whether what is known of the symbols bears a suspicion out. `None` if it names one that the text has not defined.
    pub fn judge(&self, suspicion: &Suspicion) -> Option<bool> {
        let Some(symbol) = suspicion.symbol else { return Some(true) };
        let is_faulty = matches!(suspicion.slip, Slip::TrapVector(_)) && self.watch.is_unaligned(symbol);
        self.object.symbols[symbol].is_defined().then_some(is_faulty)
    }

    /// Warns of the slips in a whole file.
    pub fn report_slips(&self) {
        for suspicion in &self.watch.suspicions {
            let is_declared = suspicion.symbol.is_some_and(|symbol| self.object.symbols[symbol].binding.is_some());
            let is_faulty = match suspicion.slip {
                Slip::TrapVectorFrom(_) => false,
                Slip::RegisterAsTarget(_) => self.judge(suspicion).unwrap_or(!is_declared),
                _ => self.judge(suspicion).unwrap_or(false),
            };
            if is_faulty && !self.options.hides_warnings {
                self.diagnostics.report(suspicion.slip.diagnostic(suspicion.site.location(self.diagnostics)));
            }
        }
    }
}
