//! A template as a graph of instructions, each reduced by the description to what the checks need.

use rcc_asm::{Event, Operand, Operands, Step, Symbol};
use rcc_machine::{
    Code, Decoder, FieldKind, Flow, Mode, OpcodeId, OpcodeKind, Register, RegisterSet, TargetMachine, Term, TermKind,
    VectorGroup, instruction_length,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::interface::{EXIT_PREFIX, Interface};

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
    /// The base of what it loads or stores, with the offset.
    pub address: Option<(Register, i64)>,
    pub next: SmallVec<[Next; 2]>,
}

pub struct Program {
    pub instructions: Vec<Instruction>,
    pub entry: Next,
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
                _ => Some(Next::Instruction(index)).filter(|_| target == Symbol::Here),
            });
            self.instructions[index].next =
                at(part, index + 1).filter(|_| falls_through).into_iter().chain(jump).collect();
        }
        Some(Program { entry: at(0, 0)?, instructions: self.instructions })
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
        if let Some(&Operand::Integer(shape)) = operands.last().filter(|_| meaning.sets_vector_shape()) {
            self.vector_shape = ((shape as i32) << 29 >> 29, 3 + (shape as i32 >> 3 & 7));
        }

        let link = instruction
            .writes
            .first()
            .map(|write| write.0)
            .filter(|_| effects.flow == Flow::Jump && !opcode.semantics.is_empty());
        let (falls_through, target) = match (effects.flow, link) {
            (Flow::Next, _) => (!meaning.has_primitive("illegal"), None),
            (Flow::Branch, _) => (true, target),
            (Flow::Jump, None) => (false, target),
            // Where a subroutine of the template's own comes back to cannot be followed.
            (Flow::Jump, Some(_)) if target.is_some_and(|target| self.labels.contains_key(&target)) => return None,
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

/// An instruction's semantics, with its operands in place.
struct Meaning<'a> {
    machine: &'a TargetMachine<'a>,
    interface: &'a Interface,
    opcode: OpcodeId,
    operands: &'a [Operand],
}

impl Meaning<'_> {
    fn effects(&self) -> &[Term] {
        &self.machine[self.machine[self.opcode].semantics]
    }

    fn sets_vector_shape(&self) -> bool {
        let writes = self.machine[self.machine[self.opcode].effects].writes;
        !writes.is_empty() && self.machine.lookup_register("vtype").is_some_and(|vtype| writes.contains(vtype))
    }

    fn has_primitive(&self, wanted: &str) -> bool {
        self.effects()
            .iter()
            .any(|effect| matches!(effect.kind, TermKind::Primitive { name, .. } if self.machine.is_text(name, wanted)))
    }

    /// Fills in what any instruction's summary gives.
    fn registers(&self, instruction: &mut Instruction, (multiplier, element_bits): (i32, i32)) {
        let machine = self.machine;
        let (opcode, effects) = (&machine[self.opcode], &machine[machine[self.opcode].effects]);
        let source = if effects.loads || effects.is_volatile || effects.flow != Flow::Next {
            Source::Unknown
        } else {
            Source::Computed
        };
        let mut offset = 0;
        for (index, (place, &operand)) in machine[opcode.operands].iter().zip(self.operands).enumerate() {
            let register = match operand {
                Operand::Register(register) => register,
                Operand::Integer(integer) => {
                    offset = integer;
                    continue;
                }
                Operand::Address(_) => continue,
            };
            if machine[place.prefix].ends_with('(') {
                instruction.address = Some((register, offset));
            }
            let count = match machine[place.field].group {
                _ if register.index() >= machine.registers.len() => 1,
                VectorGroup::Count(count) => count.max(1),
                VectorGroup::Scaled(power) => 1 << (multiplier + i32::from(power)).clamp(0, 3),
                VectorGroup::Elements(bits) => 1 << (multiplier + bits.ilog2() as i32 - element_bits).clamp(0, 3),
            };
            let segments = if index == 0 && register.index() < machine.registers.len() {
                machine[opcode.notes].segments.max(1)
            } else {
                1
            };
            let group = (0..count * segments).map(|step| Register(register.0.saturating_add(step)));
            instruction.reads.extend(group.clone().filter(|_| effects.reads_operand(index)));
            instruction
                .writes
                .extend(group.filter(|_| effects.writes_operand(index)).map(|register| (register, source)));
        }
        instruction.reads.extend(effects.reads.iter());
        instruction.writes.extend(effects.writes.iter().map(|register| (register, Source::Unknown)));
        instruction.writes.retain(|write| write.0 != Register::ZERO);
        if instruction.loads || instruction.stores {
            let other = || instruction.reads.iter().copied().find(|read| !self.is_stored(*read)).map(|base| (base, 0));
            instruction.address = instruction.address.or_else(other);
        }
        let type_name = &machine[machine[opcode.notes].type_name];
        instruction.kind = match () {
            () if self.has_primitive("ecall") => Kind::SystemCall,
            () if self.has_primitive("ebreak") => Kind::Breakpoint,
            () if type_name == "csr" || effects.is_volatile && opcode.semantics.is_empty() => Kind::Volatile,
            () => Kind::Plain,
        };
    }

    fn is_stored(&self, register: Register) -> bool {
        self.effects().iter().any(|effect| match &self.machine[effect.operands] {
            [destination, source] => {
                destination.kind == TermKind::Operation(Code::Mem) && self.register(source) == Some(register)
            }
            _ => false,
        })
    }

    fn register(&self, term: &Term) -> Option<Register> {
        match term.kind {
            TermKind::Operand(index) => {
                if let Operand::Register(register) = self.operands[usize::from(index)] {
                    Some(register)
                } else {
                    None
                }
            }
            TermKind::Register(register) => Some(register),
            _ => None,
        }
    }

    fn integer(&self, term: &Term) -> Option<i64> {
        match term.kind {
            TermKind::Operand(index) if let Operand::Integer(integer) = self.operands[usize::from(index)] => {
                Some(integer)
            }
            TermKind::Integer(integer) => Some(integer),
            _ => (self.register(term) == Some(Register::ZERO)).then_some(0),
        }
    }

    /// Whether the term covers all the bits of the register.
    fn is_whole(&self, term: &Term, register: Register) -> bool {
        let class = self
            .interface
            .in_register(register)
            .next()
            .map_or(RegisterSet::only(register), |(_, operand)| operand.class);
        let width = class.first().map_or(Mode::TI, |first| self.machine.register_mode(first));
        term.mode_on(&self.machine.target).bits() >= width.bits()
    }

    /// Sharpens the summary with what the semantics say of copies, saves and restores.
    fn refine(&self, instruction: &mut Instruction) {
        let shelf = instruction.address.map(|(base, offset)| Shelf::Memory { base, offset });
        for effect in self.effects() {
            match (effect.kind, &self.machine[effect.operands]) {
                (TermKind::Operation(Code::Set), [destination, source]) => {
                    match (self.register(destination), self.register(source)) {
                        (Some(written), _) => {
                            let found = self
                                .source(source, shelf)
                                .filter(|&found| found == Source::Number || self.is_whole(destination, written));
                            if found == Some(Source::Number) {
                                instruction.reads.clear();
                            }
                            for write in instruction.writes.iter_mut().filter(|write| write.0 == written) {
                                write.1 = found.unwrap_or(write.1);
                            }
                        }
                        (None, Some(saved)) if destination.kind == TermKind::Operation(Code::Mem) => {
                            instruction.saves = shelf.map(|shelf| (saved, shelf, self.is_whole(source, saved)));
                        }
                        _ => {}
                    }
                }
                (TermKind::Primitive { name, .. }, [number, source]) if self.machine.is_text(name, "write_csr") => {
                    instruction.saves = self
                        .register(source)
                        .zip(self.integer(number))
                        .map(|(saved, number)| (saved, Shelf::Csr(number), true));
                }
                _ => {}
            }
        }
    }

    fn source(&self, term: &Term, shelf: Option<Shelf>) -> Option<Source> {
        let copy = |register: &Term, offset| Some(Source::Copy(self.register(register)?, offset));
        match (term.kind, &self.machine[term.operands]) {
            (TermKind::Operation(Code::Mem), _) => shelf.map(Source::Shelf),
            (TermKind::Primitive { name, .. }, [number]) if self.machine.is_text(name, "read_csr") => {
                Some(Source::Shelf(Shelf::Csr(self.integer(number)?)))
            }
            (TermKind::Operation(Code::Bitcast), [only]) => copy(only, 0),
            (TermKind::Operation(code), [left, right]) => match (code, self.integer(left), self.integer(right)) {
                (_, Some(_), Some(_)) | (Code::Div | Code::Udiv, _, Some(0)) => Some(Source::Number),
                (Code::Plus, _, Some(offset)) => copy(left, offset),
                (Code::Ior | Code::Xor, _, Some(0)) => copy(left, 0),
                (Code::Plus | Code::Ior, Some(0), _) => copy(right, 0),
                _ if self.register(left)? != self.register(right)? => None,
                (Code::Xor | Code::Minus, ..) if !term.mode.is_some_and(Mode::is_float) => Some(Source::Number),
                (Code::Copysign | Code::And | Code::Ior, ..) => copy(left, 0),
                _ => None,
            },
            _ => copy(term, 0),
        }
    }
}
