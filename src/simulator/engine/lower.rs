//! Lowers one instruction's semantics to operations.
//!
//! Shapes are recognized in the RTL, never by name, so a user's instruction runs as quickly as a built-in one. Whatever is
//! not recognized is left to the general interpreter.
//!
//! Any operation may hand its instruction over to that interpreter, which starts it again. So values are first worked out in
//! temporaries, which are the register numbers that the description does not use. Stores follow, and registers are written
//! last, by operations that cannot fail.

use rcc_machine::{Code, Decoded, FieldKind, Mode, Register, TargetMachine, Term, TermKind};
use smallvec::SmallVec;

use super::operations::{Kind, Operation};
use crate::privileged::{Change, is_quick_csr};

/// A register plus a number, one of which is zero, unless it is an address.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub register: u8,
    pub number: u64,
    /// An integer is known to be sign-extended from its mode, or a float to be boxed.
    pub is_clean: bool,
}

impl Value {
    pub fn constant(number: u64) -> Value {
        Value { register: 0, number, is_clean: true }
    }

    pub fn in_register(register: u8, is_clean: bool) -> Value {
        Value { register, number: 0, is_clean }
    }

    pub fn clean_if(self, is_clean: bool) -> Value {
        Value { is_clean, ..self }
    }

    fn as_constant(self) -> Option<u64> {
        (self.register == 0).then_some(self.number)
    }
}

/// How an instruction may change `pc`, once its operations have run.
pub(super) enum Control {
    Next,
    /// The operation lacks only what its trace knows.
    Branch(Operation, u64),
    Go(u64),
    Jump(Operation),
}

pub(super) struct Lowering<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub decoded: &'a Decoded,
    pub pc: u64,
    pub next_pc: u64,
    pub requires_alignment: bool,
    pub operations: &'a mut Vec<Operation>,
    pub temporaries: std::ops::Range<usize>,
}

/// An instruction's effects, with their values worked out.
#[derive(Default)]
struct Pending {
    stores: SmallVec<[(Mode, Value, u8); 1]>,
    writes: SmallVec<[(Register, Value); 2]>,
    reservation: Option<Operation>,
    target: Option<Value>,
    condition: Option<(Kind, [u8; 2])>,
}

impl<'a> Lowering<'a> {
    pub fn instruction(&mut self) -> Option<Control> {
        let (machine, start) = (self.machine, self.operations.len());
        let opcode = &machine[self.decoded.opcode];
        if self.csr_access(&machine.machine[opcode.semantics]).is_some() {
            return Some(Control::Next);
        }
        self.operations.truncate(start);
        let mut pending = Pending::default();
        machine[opcode.semantics].iter().try_for_each(|effect| self.effect(effect, &mut pending))?;
        // Such an instruction could not be started again after its first store.
        let rereads_store = machine[opcode.effects].loads && pending.stores.len() > 1;
        if opcode.semantics.is_empty() || rereads_store {
            return None;
        }
        for &(mode, address, right) in &pending.stores {
            self.operations.push(Operation { right, ..Self::at(Kind::Store(mode.bytes() as u8), address) });
        }
        self.operations.extend(pending.reservation);
        let mut writes = pending.writes;
        writes.retain(|(register, _)| *register != Register::ZERO);
        let written: SmallVec<[u8; 2]> = writes.iter().map(|(register, _)| register.0).collect();
        let control = self.control(pending.target, pending.condition, &written)?;
        if let &[(register, value)] = writes.as_slice()
            && let Some(last) = self.operations[start..].last_mut()
            && matches!(control, Control::Next)
            && usize::from(value.register) >= machine.registers.len()
            && last.destination == value.register
        {
            last.destination = register.0;
            return Some(control);
        }
        for (index, (_, value)) in writes.iter_mut().enumerate() {
            value.register = self.kept(value.register, &written[..index])?;
        }
        for (register, value) in writes {
            let kind = if value.register == 0 { Kind::Constant } else { Kind::whole(Code::Plus) };
            self.operations.push(Operation { destination: register.0, ..Self::at(kind, value) });
        }
        Some(control)
    }

    /// Semantics that read a control register, and then change the same one.
    fn csr_access(&mut self, semantics: &[Term]) -> Option<()> {
        let [read, write] = semantics else { return None };
        let (TermKind::Operation(Code::Set), [destination, source]) = (read.kind, self.children(read)) else {
            return None;
        };
        let (Some(("read_csr", [csr])), Some((name, [same, bits]))) = (self.primitive(source), self.primitive(write))
        else {
            return None;
        };
        let (change, number) = (Change::named(name)?, self.value(csr)?.as_constant()?);
        let register = self.named_register(destination).filter(|register| register.is_integer())?;
        if csr.kind != same.kind || self.mode(destination) != self.word_mode() || !is_quick_csr(self.machine, number) {
            return None;
        }
        let bits = self.value(bits)?;
        let kind = Kind::Csr((change == Change::Replace || bits.as_constant() != Some(0)).then_some(change));
        let left = self.register(bits)?;
        self.emit(Operation { left, number, ..Operation::new(kind) })?;
        if register != Register::ZERO {
            self.operations.last_mut()?.destination = register.0;
        }
        Some(())
    }

    pub fn primitive(&self, term: &Term) -> Option<(&'a str, &'a [Term])> {
        let TermKind::Primitive { name, .. } = term.kind else { return None };
        Some((&self.machine.machine[name], self.children(term)))
    }

    fn control(
        &mut self,
        target: Option<Value>,
        condition: Option<(Kind, [u8; 2])>,
        written: &[u8],
    ) -> Option<Control> {
        let Some(target) = target else { return Some(Control::Next) };
        let alignment = if self.machine.target.isa.has_compressed() { 2 } else { 4 };
        match (target.as_constant().map(|address| self.word_mode().unsigned(address as i64)), condition) {
            (Some(address), _) if !address.is_multiple_of(alignment) => None,
            (Some(address), None) => Some(Control::Go(address)),
            (Some(address), Some((kind, [left, right]))) => {
                let (left, right) = (self.kept(left, written)?, self.kept(right, written)?);
                Some(Control::Branch(Operation { left, right, ..Operation::new(kind) }, address))
            }
            (None, None) => {
                if alignment == 4 {
                    self.operations.push(Operation { count: 2, ..Self::at(Kind::RequireAlignment, target) });
                }
                let register = self.kept(target.register, written)?;
                Some(Control::Jump(Self::at(Kind::Jump, Value { register, ..target })))
            }
            (None, Some(_)) => None,
        }
    }

    /// A register that will have this one's value even after those have been written.
    fn kept(&mut self, register: u8, written: &[u8]) -> Option<u8> {
        if !written.contains(&register) {
            return Some(register);
        }
        Some(self.emit(Operation { left: register, ..Operation::new(Kind::whole(Code::Plus)) })?.register)
    }

    pub fn at(kind: Kind, address: Value) -> Operation {
        Operation { left: address.register, number: address.number, ..Operation::new(kind) }
    }

    pub fn word_mode(&self) -> Mode {
        self.machine.target.word_mode()
    }

    pub fn mode(&self, term: &Term) -> Mode {
        term.mode_on(&self.machine.target)
    }

    pub fn children(&self, term: &Term) -> &'a [Term] {
        &self.machine.machine[term.operands]
    }

    fn effect(&mut self, effect: &Term, pending: &mut Pending) -> Option<()> {
        match (effect.kind, self.children(effect)) {
            (TermKind::Operation(Code::Parallel), effects) => {
                effects.iter().try_for_each(|effect| self.effect(effect, pending))?;
            }
            (TermKind::Operation(Code::If), [condition, then]) => {
                let (TermKind::Operation(Code::Set), [destination, _]) = (then.kind, self.children(then)) else {
                    return None;
                };
                if destination.kind == TermKind::Pc {
                    pending.condition = Some(self.condition(condition)?);
                    return self.effect(then, pending);
                }
                let holds = self.clean_value(condition).and_then(|value| self.register(value))?;
                let Some(register) = self.named_register(destination) else {
                    // A store that may not happen usually does.
                    self.operations.push(Operation { left: holds, ..Operation::new(Kind::Require) });
                    return self.effect(then, pending);
                };
                self.effect(then, pending)?;
                let (_, value) = pending.writes.pop()?;
                let earlier = pending.writes.iter().rfind(|write| write.0 == register).map(|write| write.1);
                let (left, right) =
                    (self.register(value)?, earlier.map_or(Some(register.0), |value| self.register(value))?);
                let chosen =
                    self.emit(Operation { left, right, number: holds.into(), ..Operation::new(Kind::Select) })?;
                pending.writes.push((register, chosen));
            }
            (TermKind::Operation(Code::Set), [Term { kind: TermKind::Pc, .. }, _]) if pending.target.is_some() => {
                return None;
            }
            (TermKind::Operation(Code::Set), [Term { kind: TermKind::Pc, .. }, source]) => {
                pending.target = Some(match (source.kind, self.children(source)) {
                    (TermKind::Operation(Code::And), [address, Term { kind: TermKind::Integer(-2), .. }]) => {
                        self.address(address)?
                    }
                    _ => Value::constant(self.value(source)?.as_constant()?),
                });
            }
            (TermKind::Operation(Code::Set), [destination, source]) => {
                let (mode, value) = (self.mode(destination), self.value(source)?);
                if mode != self.mode(source) {
                    return None;
                } else if let (TermKind::Operation(Code::Mem), [address]) =
                    (destination.kind, self.children(destination))
                {
                    let value = if mode.is_float() { self.cleaned(value, mode)? } else { value };
                    pending.stores.push((mode, self.accessed_address(address, mode)?, self.register(value)?));
                } else {
                    let register = self.named_register(destination)?;
                    pending.writes.push((register, self.as_held_in(register, value, mode)?));
                }
            }
            (TermKind::Operation(Code::Use), _) => {}

            _ => match self.primitive(effect)? {
                // Harts take turns, so every access is already in order.
                ("fence", _) => {}
                ("reserve", [address]) => pending.reservation = Some(Self::at(Kind::Reserve, self.address(address)?)),
                ("release", []) => pending.reservation = Some(Operation::new(Kind::Release)),
                _ => return None,
            },
        }
        Some(())
    }

    fn as_held_in(&mut self, register: Register, value: Value, mode: Mode) -> Option<Value> {
        match (register.is_float(), mode.is_float()) {
            (true, true) | (false, false) => self.cleaned(value, mode),
            (true, false) => self.binary(Kind::whole(Code::Ior), value, Value::constant(!mode.mask() as u64)),
            (false, true) => {
                let bits = self.cleaned(value, mode)?.clean_if(false);
                self.cleaned(bits, Mode::integer_of_bytes(mode.bytes().into())?)
            }
        }
    }

    /// The register that a term is, if it is one and holds all of the term's mode.
    pub fn named_register(&self, term: &Term) -> Option<Register> {
        let register = match term.kind {
            TermKind::Register(register) => register,
            TermKind::Operand(index) if self.is_register_operand(index) => {
                Register(self.decoded.operands[usize::from(index)] as u8)
            }
            _ => return None,
        };
        (self.mode(term).bits() <= self.machine.register_mode(register).bits().min(64)).then_some(register)
    }

    pub fn is_register_operand(&self, index: u8) -> bool {
        let field = self.machine.opcode_fields(self.decoded.opcode).nth(index.into());
        field.is_some_and(|field| field.kind == FieldKind::Register)
    }

    /// Adds an operation whose result is a new temporary.
    pub fn emit(&mut self, operation: Operation) -> Option<Value> {
        let destination = self.temporaries.next()? as u8;
        self.operations.push(Operation { destination, ..operation });
        Some(Value::in_register(destination, true))
    }

    pub fn register(&mut self, value: Value) -> Option<u8> {
        if value.number == 0 {
            Some(value.register)
        } else {
            Some(self.emit(Self::at(Kind::Constant, value))?.register)
        }
    }

    pub fn binary(&mut self, kind: Kind, left: Value, right: Value) -> Option<Value> {
        let left = self.register(left)?;
        self.emit(Operation { left, right: right.register, number: right.number, ..Operation::new(kind) })
    }

    pub fn cleaned(&mut self, value: Value, mode: Mode) -> Option<Value> {
        if value.is_clean || mode.bits() == 64 {
            Some(value.clean_if(true))
        } else if mode.is_float() {
            self.flipped(value, mode, 0)
        } else {
            self.binary(Kind::SignExtend, value, Value::constant((64 - mode.bits()).into()))
        }
    }

    pub fn clean_value(&mut self, term: &Term) -> Option<Value> {
        let value = self.value(term)?;
        self.cleaned(value, self.mode(term))
    }

    pub fn address(&mut self, term: &Term) -> Option<Value> {
        if self.mode(term) != self.word_mode() {
            return None;
        }
        let (TermKind::Operation(Code::Plus), [base, offset]) = (term.kind, self.children(term)) else {
            return self.clean_value(term);
        };
        let (base, offset) = (self.clean_value(base)?, self.clean_value(offset)?);
        match offset.as_constant() {
            Some(offset) => Some(Value { number: base.number.wrapping_add(offset), ..base }),
            None => {
                self.binary(Kind::Arithmetic { code: Code::Plus, is_word: self.word_mode() == Mode::SI }, base, offset)
            }
        }
    }

    pub fn accessed_address(&mut self, term: &Term, mode: Mode) -> Option<Value> {
        let address = self.address(term)?;
        if self.requires_alignment && mode.bytes() > 1 {
            let count = mode.bytes() as u8 - 1;
            self.operations.push(Operation { count, ..Self::at(Kind::RequireAlignment, address) });
        }
        Some(address)
    }
}
