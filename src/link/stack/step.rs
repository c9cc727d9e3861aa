//! What one instruction does to what is known, by its semantics.

use rcc_machine::{Code, Decoded, FieldKind, Flow, Mode, Register, Term, TermKind};

use super::program::Program;
use super::value::Value;
use crate::relocate::Reference;
use crate::state::Place;

pub const RA: usize = 1;
pub const SP: usize = 2;
pub const GP: usize = 3;

pub type Registers = [Value; 32];

/// One instruction, and what it is found to do.
pub struct Step<'p> {
    pub program: &'p Program<'p>,
    pub decoded: Decoded,
    pub address: u64,
    pub next: u64,
    pub reference: Option<&'p Reference>,
    pub writes: Vec<(usize, Value)>,
    /// Where it may go, and whether it may also go on.
    pub target: Option<Value>,
    pub is_conditional: bool,
    pub link: Option<usize>,
    pub is_return: bool,
    pub is_trap_return: bool,
    /// The address that it makes the trap vector.
    pub vector: Option<u64>,
}

fn mentions(machine: &rcc_machine::Machine, term: &Term, test: &impl Fn(TermKind) -> bool) -> bool {
    test(term.kind) || machine[term.operands].iter().any(|inner| mentions(machine, inner, test))
}

impl<'p> Step<'p> {
    pub fn new(program: &'p Program<'p>, decoded: Decoded, address: u64, next: u64, registers: &Registers) -> Step<'p> {
        let reference = program.references.get(&address);
        let mut step = Step {
            program,
            decoded,
            address,
            next,
            reference,
            writes: Vec::new(),
            target: None,
            is_conditional: false,
            link: None,
            is_return: false,
            is_trap_return: false,
            vector: None,
        };
        step.perform(registers);
        step
    }

    /// The number of the integer register that a term names.
    fn register(&self, kind: TermKind) -> Option<usize> {
        let machine = self.program.machine;
        let register = match kind {
            TermKind::Register(register) => register,
            TermKind::Operand(index) => {
                let field = machine.opcode_fields(self.decoded.opcode).nth(index.into())?;
                (field.kind == FieldKind::Register)
                    .then_some(Register(self.decoded.operands[usize::from(index)] as u8))?
            }
            _ => return None,
        };
        register.is_integer().then_some(register.0.into())
    }

    fn constant(&self, number: i64) -> Value {
        Value::Constant(number as u64 & self.program.machine.target.word_mode().mask() as u64, None)
    }

    fn evaluate(&self, term: &Term, registers: &Registers) -> Value {
        let machine = self.program.machine;
        let operands = &machine[term.operands];
        match term.kind {
            kind if let Some(register) = self.register(kind) => registers[register],
            TermKind::Operand(index) => {
                match machine.opcode_fields(self.decoded.opcode).nth(index.into()).map(|field| field.kind) {
                    Some(FieldKind::Register) => Value::Unknown,
                    _ => self.constant(self.decoded.operands[usize::from(index)]),
                }
            }
            TermKind::Integer(integer) => self.constant(integer),
            TermKind::Pc => self.constant(self.address as i64),
            TermKind::NextPc => self.constant(self.next as i64),
            TermKind::Operation(Code::Mem) => match self.evaluate(&operands[0], registers) {
                _ if let Some(slot) = self.reference.filter(|it| it.is_slot) => {
                    Value::Constant(slot.target, Some(slot.symbol))
                }
                Value::Constant(_, None) | Value::Foreign => Value::Foreign,
                address => match address.object() {
                    Some(symbol) if self.program.link.symbols[symbol].place == Place::Absolute => Value::Foreign,
                    object => object.map_or(Value::Unknown, Value::LoadedFrom),
                },
            },
            TermKind::Operation(code) if !operands.is_empty() => {
                let mut values: Vec<_> = operands.iter().map(|operand| self.evaluate(operand, registers)).collect();
                // The distance between a script's two bounds is only a size.
                let is_bound =
                    |value: &Value| value.object().is_some_and(|id| self.program.link.symbols[id].is_assigned);
                if let (Code::Minus, &[Value::Constant(end, _), Value::Constant(start, _)]) = (code, &values[..])
                    && values.iter().all(is_bound)
                {
                    values = vec![Value::Constant(end, None), Value::Constant(start, None)];
                }
                let [mode, operand_mode] = [term, &operands[0]].map(|term| term.mode_on(&machine.target));
                let value = if mode.bits() > 64 || mode == Mode::Void {
                    Value::Unknown
                } else {
                    Value::apply(code, mode, operand_mode, &values)
                };
                // This sum is what the relocation completes.
                match (self.reference.filter(|it| code == Code::Plus && it.completes && !it.is_slot), value) {
                    (Some(reference), Value::Constant(number, _)) => Value::Constant(number, Some(reference.symbol)),
                    (Some(reference), _) => Value::Within(reference.symbol),
                    (None, _) => value,
                }
            }
            _ => Value::Unknown,
        }
    }

    fn effect(&mut self, term: &Term, registers: &Registers, is_conditional: bool) {
        let machine = self.program.machine;
        match (term.kind, &machine[term.operands]) {
            (TermKind::Operation(Code::Set), [destination, source]) if destination.kind == TermKind::Pc => {
                (self.target, self.is_conditional) = (Some(self.evaluate(source, registers)), is_conditional);
                let is_popped = mentions(machine, source, &|kind| kind == TermKind::Operation(Code::Mem))
                    && mentions(machine, source, &|kind| self.register(kind) == Some(SP));
                self.is_return = is_popped || mentions(machine, source, &|kind| self.register(kind) == Some(RA));
                self.is_trap_return = matches!(source.kind, TermKind::Primitive { .. })
                    && self.reference.is_none()
                    && source.operands.is_empty();
            }
            (TermKind::Operation(Code::Set), [destination, source]) => {
                let Some(register) = self.register(destination.kind).filter(|&register| register != 0) else { return };
                let (mode, word) = (destination.mode_on(&machine.target), machine.target.word_mode());
                let mut value = self.evaluate(source, registers);
                if mode != word {
                    value = if mode.is_float() {
                        Value::Unknown
                    } else {
                        Value::apply(Code::SignExtend, word, mode, &[value])
                    };
                }
                self.link = if source.kind == TermKind::NextPc { Some(register) } else { self.link };
                self.writes.push((register, if is_conditional { value.join(registers[register]) } else { value }));
            }
            (TermKind::Operation(Code::If), [_, effects @ ..]) => {
                effects.iter().for_each(|effect| self.effect(effect, registers, true))
            }
            (_, effects) => effects.iter().for_each(|effect| self.effect(effect, registers, is_conditional)),
        }
    }

    fn perform(&mut self, registers: &Registers) {
        let machine = self.program.machine;
        let (opcode, decoded) = (&machine[self.decoded.opcode], self.decoded);
        machine[opcode.semantics].iter().for_each(|term| self.effect(term, registers, false));
        let fields = || machine.opcode_fields(decoded.opcode).zip(decoded.operands);
        if fields().any(|(field, value)| machine.keyword_name(field, value).is_some_and(|name| name.ends_with("tvec")))
        {
            let read = (0..opcode.operands.len()).filter(|&index| machine[opcode.effects].reads_operand(index));
            self.vector = read.filter_map(|index| self.register(TermKind::Operand(index as u8))).find_map(|register| {
                if let Value::Constant(address, Some(_)) = registers[register] { Some(address) } else { None }
            });
        }
        // What the semantics do not spell out is known from the effects alone.
        let effects = &machine[opcode.effects];
        let operands = (0..opcode.operands.len())
            .filter(|&index| effects.writes_operand(index))
            .map(|index| TermKind::Operand(index as u8));
        for kind in operands.chain(effects.writes.iter().map(TermKind::Register)) {
            if let Some(register) = self
                .register(kind)
                .filter(|&register| register != 0 && self.writes.iter().all(|write| write.0 != register))
            {
                self.writes.push((register, Value::Unknown));
            }
        }
        if self.target.is_none() && effects.flow != Flow::Next {
            let distance = machine.opcode_fields(decoded.opcode).position(|field| field.kind == FieldKind::PcRelative);
            self.target = Some(distance.map_or(Value::Unknown, |index| {
                self.constant(decoded.operands[index].wrapping_add(self.address as i64))
            }));
            self.link = self.writes.iter().map(|write| write.0).find(|&register| register == RA);
            self.is_conditional = self.link.is_none() && (effects.flow == Flow::Branch || distance.is_some());
        }
        // The instruction itself does not say where a jump through a table goes.
        if let Some(reference) = self.reference.filter(|it| it.is_transfer && self.target.is_some()) {
            self.target = Some(self.constant(reference.target as i64));
        }
    }
}
