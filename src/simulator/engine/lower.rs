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

use super::operations::{self as op, Evaluation, Handler, Operation};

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
    target: Option<Value>,
    condition: Option<(Handler, [u8; 2])>,
}

impl<'a> Lowering<'a> {
    pub fn instruction(&mut self) -> Option<Control> {
        let (machine, start) = (self.machine, self.operations.len());
        let opcode = &machine[self.decoded.opcode];
        let mut pending = Pending::default();
        machine[opcode.semantics].iter().try_for_each(|effect| self.effect(effect, &mut pending))?;
        // Such an instruction could not be started again after its first store.
        let rereads_store = machine[opcode.effects].loads && pending.stores.len() > 1;
        if opcode.semantics.is_empty() || rereads_store {
            return None;
        }
        for &(mode, address, right) in &pending.stores {
            let handler = by_size(mode, [op::store_byte, op::store_half, op::store_word, op::store_double])?;
            self.operations.push(Operation { right, ..Self::at(handler, address) });
        }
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
            let handler: Handler = if value.register == 0 { op::constant } else { op::add };
            self.operations.push(Operation { destination: register.0, ..Self::at(handler, value) });
        }
        Some(control)
    }

    fn control(
        &mut self,
        target: Option<Value>,
        condition: Option<(Handler, [u8; 2])>,
        written: &[u8],
    ) -> Option<Control> {
        let Some(target) = target else { return Some(Control::Next) };
        let alignment = if self.machine.target.isa.has_compressed() { 2 } else { 4 };
        match (target.as_constant().map(|address| self.word_mode().unsigned(address as i64)), condition) {
            (Some(address), _) if !address.is_multiple_of(alignment) => None,
            (Some(address), None) => Some(Control::Go(address)),
            (Some(address), Some((handler, [left, right]))) => {
                let (left, right) = (self.kept(left, written)?, self.kept(right, written)?);
                Some(Control::Branch(Operation { left, right, ..Operation::new(handler) }, address))
            }
            (None, None) => {
                if alignment == 4 {
                    self.operations.push(Operation { count: 2, ..Self::at(op::require_alignment, target) });
                }
                let register = self.kept(target.register, written)?;
                Some(Control::Jump(Self::at(op::jump, Value { register, ..target })))
            }
            (None, Some(_)) => None,
        }
    }

    /// A register that will have this one's value even after those have been written.
    fn kept(&mut self, register: u8, written: &[u8]) -> Option<u8> {
        if !written.contains(&register) {
            return Some(register);
        }
        Some(self.emit(Operation { left: register, ..Operation::new(op::add) })?.register)
    }

    fn at(handler: Handler, address: Value) -> Operation {
        Operation { left: address.register, number: address.number, ..Operation::new(handler) }
    }

    fn word_mode(&self) -> Mode {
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
                let (TermKind::Operation(Code::Set), [Term { kind: TermKind::Pc, .. }, _]) =
                    (then.kind, self.children(then))
                else {
                    return None;
                };
                pending.condition = Some(self.condition(condition)?);
                self.effect(then, pending)?;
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
            // Harts take turns, so every access is already in order.
            (TermKind::Primitive { name, .. }, _) if self.machine.is_text(name, "fence") => {}
            _ => return None,
        }
        Some(())
    }

    fn as_held_in(&mut self, register: Register, value: Value, mode: Mode) -> Option<Value> {
        match (register.is_float(), mode.is_float()) {
            (true, true) | (false, false) => self.cleaned(value, mode),
            (true, false) => self.binary(op::or, value, Value::constant(!mode.mask() as u64)),
            (false, true) => {
                let bits = self.cleaned(value, mode)?.clean_if(false);
                self.cleaned(bits, Mode::integer_of_bytes(mode.bytes().into())?)
            }
        }
    }

    /// The register that a term is, if it is one and holds all of the term's mode.
    fn named_register(&self, term: &Term) -> Option<Register> {
        let register = match term.kind {
            TermKind::Register(register) => register,
            TermKind::Operand(index) if self.is_register_operand(index) => {
                Register(self.decoded.operands[usize::from(index)] as u8)
            }
            _ => return None,
        };
        (self.mode(term).bits() <= self.machine.register_mode(register).bits().min(64)).then_some(register)
    }

    fn is_register_operand(&self, index: u8) -> bool {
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
        if value.number == 0 { Some(value.register) } else { Some(self.emit(Self::at(op::constant, value))?.register) }
    }

    pub fn binary(&mut self, handler: Handler, left: Value, right: Value) -> Option<Value> {
        let left = self.register(left)?;
        self.emit(Operation { left, right: right.register, number: right.number, ..Operation::new(handler) })
    }

    pub fn cleaned(&mut self, value: Value, mode: Mode) -> Option<Value> {
        if value.is_clean || mode.bits() == 64 {
            Some(value.clean_if(true))
        } else if mode.is_float() {
            self.flipped(value, mode, 0)
        } else {
            self.binary(op::sign_extend, value, Value::constant((64 - mode.bits()).into()))
        }
    }

    pub fn clean_value(&mut self, term: &Term) -> Option<Value> {
        let value = self.value(term)?;
        self.cleaned(value, self.mode(term))
    }

    fn address(&mut self, term: &Term) -> Option<Value> {
        if self.mode(term) != self.word_mode() {
            return None;
        }
        let (TermKind::Operation(Code::Plus), [base, offset]) = (term.kind, self.children(term)) else {
            return self.clean_value(term);
        };
        let (base, offset) = (self.clean_value(base)?, self.clean_value(offset)?);
        match offset.as_constant() {
            Some(offset) => Some(Value { number: base.number.wrapping_add(offset), ..base }),
            None => self.binary(if self.word_mode() == Mode::SI { op::add_word } else { op::add }, base, offset),
        }
    }

    fn accessed_address(&mut self, term: &Term, mode: Mode) -> Option<Value> {
        let address = self.address(term)?;
        if self.requires_alignment && mode.bytes() > 1 {
            let count = mode.bytes() as u8 - 1;
            self.operations.push(Operation { count, ..Self::at(op::require_alignment, address) });
        }
        Some(address)
    }

    fn load(&mut self, memory: &Term, handlers: [Handler; 4]) -> Option<Value> {
        let mode = self.mode(memory);
        let address = self.accessed_address(self.children(memory).first()?, mode)?;
        self.emit(Self::at(by_size(mode, handlers)?, address))
    }

    /// The handlers that compute a comparison of integers and that branch on it, and their operands.
    fn comparison(&mut self, term: &Term) -> Option<([Handler; 2], [Value; 2])> {
        let (TermKind::Operation(code), [left, right]) = (term.kind, self.children(term)) else { return None };
        let handlers: [Handler; 2] = match code {
            Code::Eq => [op::equal, op::go_if_equal],
            Code::Ne => [op::unequal, op::go_if_unequal],
            Code::Lt | Code::Gt => [op::less, op::go_if_less],
            Code::Ge | Code::Le => [op::not_less, op::go_if_not_less],
            Code::Ltu | Code::Gtu => [op::below, op::go_if_below],
            Code::Geu | Code::Leu => [op::not_below, op::go_if_not_below],
            _ => return None,
        };
        let (left, right) = (self.clean_value(left)?, self.clean_value(right)?);
        let is_swapped = matches!(code, Code::Gt | Code::Le | Code::Gtu | Code::Leu);
        Some((handlers, if is_swapped { [right, left] } else { [left, right] }))
    }

    fn condition(&mut self, term: &Term) -> Option<(Handler, [u8; 2])> {
        let compares = matches!(term.kind, TermKind::Operation(code) if code.is_comparison());
        let (handler, [left, right]): (Handler, _) = if compares && self.mode(self.children(term).first()?).is_integer()
        {
            self.comparison(term).map(|([_, branch], operands)| (branch, operands))?
        } else {
            (op::go_if_unequal, [self.clean_value(term)?, Value::constant(0)])
        };
        Some((handler, [self.register(left)?, self.register(right)?]))
    }

    /// The bits of a term that is known once the instruction's address is.
    fn constant(&self, term: &Term) -> Option<u128> {
        let (mode, children) = (self.mode(term), self.children(term));
        let bits = match term.kind {
            _ if !mode.is_integer() => return None,
            TermKind::Operand(index) if !self.is_register_operand(index) => {
                self.decoded.operands[usize::from(index)] as u128
            }
            TermKind::Integer(integer) => integer as u128,
            TermKind::Pc => self.pc.into(),
            TermKind::NextPc => self.next_pc.into(),
            TermKind::Operation(code) => {
                let operands: SmallVec<[u128; 3]> =
                    children.iter().map(|child| self.constant(child)).collect::<Option<_>>()?;
                rcc_machine::evaluate::evaluate(code, mode, self.mode(children.first()?), &operands)?.bits
            }
            _ => return None,
        };
        Some(bits & mode.mask())
    }

    pub fn value(&mut self, term: &Term) -> Option<Value> {
        let (mode, children) = (self.mode(term), self.children(term));
        if !matches!(mode, Mode::QI | Mode::HI | Mode::SI | Mode::DI | Mode::SF | Mode::DF) {
            return None;
        } else if let Some(bits) = self.constant(term) {
            return Some(Value::constant(mode.wrap(bits as i64) as u64));
        } else if let Some(register) = self.named_register(term) {
            let is_whole = mode.bits() == 64 || register.is_integer() && mode == self.word_mode();
            let value = Value::in_register(register.0, is_whole);
            let needs_box = mode.is_float() && !register.is_float();
            return if needs_box { self.boxed(value, mode) } else { Some(value) };
        }
        match (term.kind, children) {
            (TermKind::Operation(Code::Mem), _) => {
                let word: Handler = if mode.is_float() { op::load_boxed_word } else { op::load_word };
                self.load(term, [op::load_byte, op::load_half, word, op::load_double])
            }
            (TermKind::Operation(Code::IfThenElse), [condition, then, otherwise]) => {
                let [condition, left, right] = [condition, then, otherwise].map(|term| {
                    let value = self.clean_value(term)?;
                    self.register(value)
                });
                let number = condition?.into();
                self.emit(Operation { left: left?, right: right?, number, ..Operation::new(op::select) })
            }
            _ if mode.is_float() || children.iter().any(|child| self.mode(child).is_float()) => self.float_value(term),
            (TermKind::Operation(code), [operand]) => self.unary(code, term, operand),
            (TermKind::Operation(code), _) if code.is_comparison() => {
                let ([handler, _], [left, right]) = self.comparison(term)?;
                self.binary(handler, left, right)
            }
            (TermKind::Operation(code), [left, right]) => self.arithmetic(code, term, left, right),
            (TermKind::Operation(code), _) => self.evaluation(code, term),
            _ => None,
        }
    }

    fn unary(&mut self, code: Code, term: &Term, operand: &Term) -> Option<Value> {
        match code {
            Code::SignExtend => self.clean_value(operand),
            Code::ZeroExtend if self.mode(operand) >= self.mode(term) => None,
            Code::ZeroExtend if operand.kind == TermKind::Operation(Code::Mem) => self.load(
                operand,
                [op::load_unsigned_byte, op::load_unsigned_half, op::load_unsigned_word, op::load_double],
            ),
            Code::ZeroExtend => {
                let value = self.value(operand)?;
                self.binary(op::and, value, Value::constant(self.mode(operand).mask() as u64))
            }
            Code::Truncate | Code::Lo => Some(self.value(operand)?.clean_if(false)),
            Code::Not => {
                let value = self.value(operand)?;
                Some(self.binary(op::xor, value, Value::constant(u64::MAX))?.clean_if(value.is_clean))
            }
            _ => self.evaluation(code, term),
        }
    }

    fn arithmetic(&mut self, code: Code, term: &Term, left: &Term, right: &Term) -> Option<Value> {
        let mode = self.mode(term);
        if self.mode(left) != mode || self.mode(right) != mode {
            return self.evaluation(code, term);
        }
        if let Some(handler) = bitwise(code) {
            let (left, right) = (self.value(left)?, self.value(right)?);
            return Some(self.binary(handler, left, right)?.clean_if(left.is_clean && right.is_clean));
        } else if let Some(handler) = extreme(code) {
            let (left, right) = (self.clean_value(left)?, self.clean_value(right)?);
            return self.binary(handler, left, right);
        }
        let (handler, is_clean) = match (by_width(code), mode) {
            (Some([word, _]), Mode::SI) => (word, true),
            (Some([_, double]), Mode::DI) => (double, true),
            // The low bits of these depend only on those of their operands.
            (Some([word, _]), _) if matches!(code, Code::Plus | Code::Minus | Code::Mult) => (word, false),
            _ => return self.evaluation(code, term),
        };
        let (left, right) = (self.value(left)?, self.value(right)?);
        Some(self.binary(handler, left, right)?.clean_if(is_clean))
    }

    fn evaluation(&mut self, code: Code, term: &Term) -> Option<Value> {
        let (mut registers, mut operand_modes, children) = ([0; 3], [Mode::Void; 3], self.children(term));
        for (index, child) in children.iter().enumerate() {
            let value = self.value(child)?;
            *registers.get_mut(index)? = self.register(value)?;
            operand_modes[index] = self.mode(child);
        }
        let ([left, right, third], operand_count) = (registers, children.len() as u8);
        let number = Evaluation { code, mode: self.mode(term), operand_modes, operand_count, third }.pack();
        Some(self.emit(Operation { left, right, number, ..Operation::new(op::evaluation) })?.clean_if(false))
    }
}

/// The handlers are for one, two, four and eight bytes.
fn by_size(mode: Mode, handlers: [Handler; 4]) -> Option<Handler> {
    handlers.get(mode.bytes().trailing_zeros() as usize).copied()
}

fn bitwise(code: Code) -> Option<Handler> {
    Some(match code {
        Code::And => op::and,
        Code::Ior => op::or,
        Code::Xor => op::xor,
        _ => return None,
    })
}

fn extreme(code: Code) -> Option<Handler> {
    Some(match code {
        Code::Smin => op::minimum,
        Code::Smax => op::maximum,
        Code::Umin => op::unsigned_minimum,
        Code::Umax => op::unsigned_maximum,
        _ => return None,
    })
}

/// The handlers for SI and for DI.
fn by_width(code: Code) -> Option<[Handler; 2]> {
    Some(match code {
        Code::Plus => [op::add_word, op::add],
        Code::Minus => [op::subtract_word, op::subtract],
        Code::Mult => [op::multiply_word, op::multiply],
        Code::SmulHighpart => [op::high_product_word, op::high_product],
        Code::UmulHighpart => [op::unsigned_high_product_word, op::unsigned_high_product],
        Code::Div => [op::divide_word, op::divide],
        Code::Mod => [op::remainder_word, op::remainder],
        Code::Udiv => [op::unsigned_divide_word, op::unsigned_divide],
        Code::Umod => [op::unsigned_remainder_word, op::unsigned_remainder],
        Code::Ashift => [op::shift_left_word, op::shift_left],
        Code::Ashiftrt => [op::shift_right_word, op::shift_right],
        Code::Lshiftrt => [op::unsigned_shift_right_word, op::unsigned_shift_right],
        Code::Rotate => [op::rotate_left_word, op::rotate_left],
        Code::Rotatert => [op::rotate_right_word, op::rotate_right],
        _ => return None,
    })
}
