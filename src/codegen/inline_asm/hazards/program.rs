//! A template as a graph of instructions, each reduced by the description to what the checks need.

use rcc_asm::{Event, Operand, Operands, Step, Symbol};
use rcc_machine::{Decoder, FieldKind, Flow, OpcodeId, OpcodeKind, Register, TargetMachine, instruction_length};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::interface::{EXIT_PREFIX, Interface};
use super::meaning::Meaning;

/// Somewhere that a register can be put aside.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shelf {
    Memory { base: Register, offset: i64 },
    Csr(i64),
}

/// Where the value of a written register comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    /// The whole of a register, plus a number.
    Copy(Register, i64),
    /// The whole of what is there.
    Shelf(Shelf),
    Number,
    /// The address of a symbol, which is the template's own or else the program's.
    Symbol {
        is_own: bool,
    },
    /// Arithmetic on the registers that are read.
    Computed,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Next {
    Instruction(usize),
    /// Back to C: 0 falls through, and the others are the labels of an `asm goto`.
    Exit(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Kind {
    #[default]
    Plain,
    /// Nothing is known of it, so it may read and write any declared operand.
    Opaque,
    SystemCall,
    Breakpoint,
    /// A call that follows the ABI.
    Call,
    /// It has an effect besides its results, as any access to a CSR may.
    Volatile,
}

#[derive(Clone, Default, Debug)]
pub struct Instruction {
    /// Of its statement, in the text.
    pub offset: usize,
    pub kind: Kind,
    pub reads: SmallVec<[Register; 4]>,
    pub writes: SmallVec<[(Register, Source); 2]>,
    /// The register that it puts aside, and whether it puts all of it there.
    pub saves: Option<(Register, Shelf, bool)>,
    pub loads: bool,
    pub stores: bool,
    /// One of its register operands stands for that register and the next.
    pub takes_pairs: bool,
    /// The base of what it loads or stores, with the offset.
    pub address: Option<(Register, i64)>,
    pub next: SmallVec<[Next; 2]>,
}

pub struct Program {
    pub instructions: Vec<Instruction>,
    pub entry: Next,
    /// It calls its own subroutines more than once, and so has paths that return to the wrong caller.
    pub has_false_paths: bool,
}

struct Builder<'a> {
    machine: &'a TargetMachine<'a>,
    interface: &'a Interface,
    instructions: Vec<Instruction>,
    /// The part of each instruction, whether it may fall through, and where else it may go.
    flows: Vec<(u32, bool, Option<Symbol>)>,
    /// The part of each label, and how many instructions come before it.
    labels: FxHashMap<Symbol, (u32, usize)>,
    part: u32,
    /// The symbol whose high part the last instruction put in a register.
    high_part: Option<(Register, Symbol)>,
    /// The logarithms of LMUL and of the element width, as the last instruction to set them has left them.
    vector_shape: (i32, i32),
    /// The instructions that call one of the template's own labels, and those that jump to where a register points.
    calls: Vec<usize>,
    returns: Vec<usize>,
}

/// Fails where control cannot be followed.
pub fn build(steps: &[Step], interface: &Interface, machine: &TargetMachine) -> Option<Program> {
    let labels =
        steps.iter().filter_map(|step| if let Event::Label(label) = step.event { Some((label, (0, 0))) } else { None });
    let mut builder = Builder {
        machine,
        interface,
        instructions: Vec::new(),
        flows: Vec::new(),
        labels: labels.collect(),
        part: 0,
        high_part: None,
        vector_shape: (0, 3),
        calls: Vec::new(),
        returns: Vec::new(),
    };
    for step in steps {
        match &step.event {
            Event::Instruction { opcode, operands } => builder.instruction(*opcode, operands, step.offset)?,
            Event::Label(label) => drop(builder.labels.insert(*label, (builder.part, builder.instructions.len()))),
            Event::Section { part, .. } => builder.part = *part,
            Event::Data(bytes) => builder.data(bytes.as_deref(), step.offset)?,
        }
    }
    builder.link()
}

impl Builder<'_> {
    fn push(&mut self, instruction: Instruction, falls_through: bool, target: Option<Symbol>) {
        self.instructions.push(instruction);
        self.flows.push((self.part, falls_through, target));
    }

    fn link(mut self) -> Option<Program> {
        // What follows each position in its own part: the end of the first part is the way out.
        let mut by_part: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        self.flows.iter().enumerate().for_each(|(index, flow)| by_part.entry(flow.0).or_default().push(index));
        let at = |part: u32, position: usize| {
            let indices = by_part.get(&part).map_or(&[][..], Vec::as_slice);
            let next = indices.get(indices.partition_point(|&index| index < position));
            next.map(|&index| Next::Instruction(index)).or((part == 0).then_some(Next::Exit(0)))
        };
        for (index, &(part, falls_through, target)) in self.flows.iter().enumerate() {
            let jump = target.and_then(|target| match (self.labels.get(&target), target) {
                (Some(&(part, position)), _) => at(part, position),
                (_, Symbol::Named(name)) => name.as_str().strip_prefix(EXIT_PREFIX)?.parse().ok().map(Next::Exit),
                _ => (target == Symbol::Here).then_some(Next::Instruction(index)),
            });
            self.instructions[index].next =
                falls_through.then(|| at(part, index + 1)).flatten().into_iter().chain(jump).collect();
        }
        let after_calls: SmallVec<[Next; 2]> =
            self.calls.iter().filter_map(|&call| at(self.flows[call].0, call + 1)).collect();
        self.returns.iter().for_each(|&index| self.instructions[index].next = after_calls.clone());
        Some(Program { entry: at(0, 0)?, instructions: self.instructions, has_false_paths: self.calls.len() > 1 })
    }

    fn data(&mut self, bytes: Option<&[u8]>, offset: usize) -> Option<()> {
        if bytes.is_some_and(<[u8]>::is_empty) {
            return Some(());
        }
        let whole =
            bytes.filter(|bytes| self.part == 0 && !self.interface.builds_words && matches!(bytes.len(), 2 | 4));
        let word =
            whole.map(|bytes| (bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)), bytes.len()));
        let word = word.filter(|&(word, length)| usize::from(instruction_length(word as u16)) == length);
        match word
            .and_then(|(word, _)| Decoder::new(self.machine).decode(word))
            .map(|decoded| decoded.expanded(self.machine))
        {
            Some(decoded) if self.machine[self.machine[decoded.opcode].effects].flow == Flow::Next => {
                let fields = self.machine.opcode_fields(decoded.opcode).zip(decoded.operands);
                let operand = |(field, value): (&rcc_machine::Field, i64)| match field.kind {
                    FieldKind::Register => Operand::Register(Register(value as u8)),
                    _ => Operand::Integer(value),
                };
                self.instruction(decoded.opcode, &fields.map(operand).collect::<Operands>(), offset)
            }
            _ => {
                self.push(Instruction { offset, kind: Kind::Opaque, ..Instruction::default() }, true, None);
                Some(())
            }
        }
    }

    fn instruction(&mut self, id: OpcodeId, operands: &[Operand], offset: usize) -> Option<()> {
        let machine = self.machine;
        let (opcode, effects) = (&machine[id], &machine[machine[id].effects]);
        let high_part = self.high_part.take();
        let mut fields = machine.opcode_fields(id).zip(operands);
        let target = fields.find(|(field, _)| field.kind == FieldKind::PcRelative).map(|(_, &operand)| operand);
        let target = match target {
            Some(Operand::Address(address)) if address.addend == 0 => Some(address.symbol),
            Some(_) => return None,
            None => {
                high_part.filter(|&(base, _)| operands.contains(&Operand::Register(base))).map(|(_, symbol)| symbol)
            }
        };
        if opcode.kind == OpcodeKind::Format || self.interface.builds_words && opcode.semantics.is_empty() {
            self.push(Instruction { offset, kind: Kind::Opaque, ..Instruction::default() }, true, target);
            return Some(());
        }

        let mut instruction =
            Instruction { offset, loads: effects.loads, stores: effects.stores, ..Instruction::default() };
        let meaning = Meaning { machine, interface: self.interface, opcode: id, operands };
        meaning.registers(&mut instruction, self.vector_shape);
        meaning.refine(&mut instruction);
        self.note_symbol(&mut instruction, operands);
        self.vector_shape = meaning.vector_shape().unwrap_or(self.vector_shape);

        let link = if effects.flow == Flow::Jump && !opcode.semantics.is_empty() {
            instruction.writes.first().map(|write| write.0)
        } else {
            None
        };
        let (falls_through, target) = match (effects.flow, link) {
            (Flow::Next, _) => (!meaning.has_primitive("illegal"), None),
            (Flow::Branch, _) => (true, target),
            (Flow::Jump, None) => {
                self.returns.extend(target.is_none().then_some(self.instructions.len()));
                (false, target)
            }
            (Flow::Jump, Some(_)) if target.is_some_and(|target| self.labels.contains_key(&target)) => {
                self.calls.push(self.instructions.len());
                instruction.writes[0].1 = Source::Symbol { is_own: true };
                (false, target)
            }
            (Flow::Jump, Some(link)) => {
                instruction.kind = if link == Register::RETURN_ADDRESS { Kind::Call } else { Kind::Opaque };
                (true, None)
            }
        };
        self.push(instruction, falls_through, target);
        Some(())
    }

    /// Marks the result of an instruction that takes a symbol as an address, if it is not what was loaded from there.
    fn note_symbol(&mut self, instruction: &mut Instruction, operands: &[Operand]) {
        let symbol = operands
            .iter()
            .find_map(|operand| if let Operand::Address(address) = operand { Some(address.symbol) } else { None });
        let (Some(symbol), [(register, source)]) = (symbol, instruction.writes.as_mut_slice()) else { return };
        if instruction.reads.is_empty() {
            *source = Source::Symbol { is_own: symbol == Symbol::Here || self.labels.contains_key(&symbol) };
            self.high_part = Some((*register, symbol));
        }
    }
}
