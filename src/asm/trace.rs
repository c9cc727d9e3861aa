//! Runs the assembler over a template and reports what it would write, for the asm checker.
//!
//! Macros, repeats and conditionals are carried out, and aliases, macro instructions and compressed instructions are
//! expanded, so what comes back are plain machine instructions. An operand that has no register yet is written in the
//! text as [`Tracer::stand_in_name`] gives it, and comes back as [`Tracer::stand_in`].

use rcc_base::{Diagnostics, Location};
use rcc_machine::{Decoder, OpcodeId, OpcodeKind, Register, RegisterSet, TargetMachine};

use crate::assembler::Assembler;
use crate::disassemble::operands_of;
use crate::encoder::{Misfit, Piece};
use crate::object::SymbolId;
use crate::{Address, InlineAsm, Operand, Operands, Options, Section, Suspicion, Symbol};

pub(crate) const STAND_IN_PREFIX: &str = "__operand";

#[derive(Clone, Debug)]
pub struct Step {
    pub event: Event,
    /// Where its statement starts in the text. For what a macro or a repeat produced, that is where it was invoked.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// An `.insn` that has a known encoding is given as that instruction, and any other as its format.
    /// [`Symbol::Here`] is the start of the statement.
    Instruction { opcode: OpcodeId, operands: Operands },
    /// By its name, or as a [`Symbol::Entry`] if it is numeric. Operands refer to it in the same way.
    Label(Symbol),
    /// What follows is in another section or subsection. The template starts in `part` 0.
    Section { section: Section, part: u32 },
    /// `None` if the bytes are not all known, or are a string.
    Data(Option<Vec<u8>>),
}

#[derive(Default)]
pub(crate) struct Trace {
    pub steps: Vec<Step>,
    /// Of the statement that is being read.
    pub offset: usize,
    pub has_failed: bool,
}

impl Trace {
    pub fn push(&mut self, event: Event) {
        self.steps.push(Step { event, offset: self.offset });
    }
}

/// Macros, symbols and options last from one template to the next, so file-scope asm should be traced first.
pub struct Tracer<'m>(Assembler<'m>);

impl<'m> Tracer<'m> {
    /// Nothing is reported to `diagnostics`.
    pub fn new(machine: &TargetMachine<'m>, options: &Options, diagnostics: &'m Diagnostics) -> Tracer<'m> {
        let mut assembler = Assembler::new(machine, options, diagnostics);
        assembler.settings.encoder.expands_compressed = true;
        Tracer(assembler)
    }

    pub fn stand_in_name(index: usize) -> String {
        format!("{STAND_IN_PREFIX}{index}")
    }

    /// The register that stands for an operand in the steps. These come after all that the machine has.
    pub fn stand_in(&self, index: usize) -> Option<Register> {
        u8::try_from(self.0.machine().registers.len() + index).ok().map(Register)
    }

    /// `stand_ins` has the registers that each operand may be given. `None` if the text has an error.
    pub fn trace(&mut self, text: &[u8], stand_ins: &[RegisterSet]) -> Option<Vec<Step>> {
        let assembler = &mut self.0;
        assembler.set_stand_ins(stand_ins);
        assembler.object.current = 0;
        assembler.watch.begin_text();
        assembler.trace = Some(Trace::default());
        assembler.read_inline(&InlineAsm { text, location: Location::NONE, substitutions: &[] });
        assembler.check_closed();
        assembler.trace.take().filter(|trace| !trace.has_failed).map(|trace| trace.steps)
    }

    /// What looked wrong in the last text.
    pub fn suspicions(&self) -> Vec<Suspicion> {
        self.0.watch.suspicions.clone()
    }

    /// Whether the texts so far bear a suspicion out. `None` if it is about a symbol that they do not define.
    pub fn judge(&self, suspicion: &Suspicion) -> Option<bool> {
        self.0.judge(suspicion)
    }
}

impl Assembler<'_> {
    pub fn traced_symbol(&self, id: SymbolId) -> Symbol {
        let name = self.object.symbols[id].name;
        if name.is_empty() { id.into() } else { Symbol::Named(name) }
    }

    /// Adds an instruction to the trace, and moves on as if it had been written.
    pub fn trace_instruction(&mut self, opcode: OpcodeId, operands: &[Operand]) -> Result<(), Misfit> {
        let (here, mut events) = (self.object.here(), Vec::new());
        let mut operands = Operands::from_slice(operands);
        for operand in &mut operands {
            if let Operand::Address(Address { symbol, .. }) = operand {
                let id = self.object.symbol(*symbol, here);
                *symbol = if self.reader.dot == Some(id) { Symbol::Here } else { self.traced_symbol(id) };
            }
        }
        let (encoder, object) = (&self.settings.encoder, &mut self.object);
        encoder.lower(opcode, &operands, &mut |piece| {
            object.put(piece.encoded.word, encoder.machine[piece.encoded.opcode].size);
            let (opcode, operands) =
                decoded_format(&encoder.machine, &piece).unwrap_or((piece.encoded.opcode, piece.operands.into()));
            events.push(Event::Instruction { opcode, operands });
        })?;
        self.trace.iter_mut().for_each(|trace| events.drain(..).for_each(|event| trace.push(event)));
        Ok(())
    }
}

/// The instruction that an `.insn` spells out, if all that is not yet known lies in operands of that instruction.
fn decoded_format(machine: &TargetMachine<'_>, piece: &Piece<'_>) -> Option<(OpcodeId, Operands)> {
    let format = Some(&machine[piece.encoded.opcode]).filter(|opcode| opcode.kind == OpcodeKind::Format)?;
    let decoded = Decoder::decode_once(machine, piece.encoded.word)
        .filter(|decoded| machine[decoded.opcode].expansion.is_empty())?;
    let places = &machine[machine[decoded.opcode].operands];
    let mut operands = operands_of(machine, decoded);
    for (written, &operand) in machine[format.operands].iter().zip(piece.operands) {
        let is_stand_in = matches!(operand, Operand::Register(register) if register.index() >= machine.registers.len());
        if is_stand_in || matches!(operand, Operand::Address(_)) {
            operands[places.iter().position(|place| machine[place.runs] == machine[written.runs])?] = operand;
        }
    }
    Some((decoded.opcode, operands))
}
