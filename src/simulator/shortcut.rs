//! Quick forms of the instructions whose semantics have a simple shape.
//!
//! Shapes are recognized in the RTL, never by name, so a user's instruction gets a shortcut as a built-in one does. The
//! second operand is always a register plus a number, one of which is zero, so each operation needs only one form.

use rcc_machine::{Code, Decoded, FieldKind, FieldPurpose, Mode, Register, TargetMachine, Term, TermKind};

use crate::{Hart, Trap};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Less,
    Below,
    LoadSigned,
    LoadUnsigned,
    LoadFloat,
    Store,
    BranchEqual,
    BranchUnequal,
    BranchLess,
    BranchNotLess,
    BranchBelow,
    BranchNotBelow,
    /// Also leaves the return address.
    Jump,
    /// An operation on two floats, with its rounding field.
    Float(Code, Option<u8>),
}

#[derive(Clone, Copy)]
pub struct Shortcut {
    kind: Kind,
    /// That of the operation, or of memory.
    mode: Mode,
    /// 64 less its width.
    unused_bits: u8,
    destination: Register,
    left: Register,
    right: Register,
    number: u64,
}

/// A register plus a number.
type Sum = (Register, u64);

struct Shapes<'a> {
    machine: &'a TargetMachine<'a>,
    decoded: &'a Decoded,
    pc: u64,
}

impl Shortcut {
    pub fn new(machine: &TargetMachine, decoded: &Decoded, pc: u64) -> Option<Shortcut> {
        let shapes = Shapes { machine, decoded, pc };
        match &machine[machine[decoded.opcode].semantics] {
            [only] => match shapes.parts(only)? {
                (Code::Set, [destination, source]) => shapes.assignment(destination, source),
                (Code::If, [condition, then]) => shapes.branch(condition, then),
                _ => None,
            },
            [link, jump] => shapes.jump(link, jump),
            _ => None,
        }
    }

    /// Runs it. `next_pc` comes as the address that follows the block, which a branch or jump always ends.
    #[inline(always)]
    pub fn run(&self, hart: &mut Hart, address_mask: u64, next_pc: &mut u64) -> Result<(), Trap> {
        let (left, other) = (hart.registers[self.left.index()], hart.registers[self.right.index()]);
        let right = other.wrapping_add(self.number);
        let address = left.wrapping_add(self.number) & address_mask;
        let unused = u32::from(self.unused_bits);
        let extend = |value: u64| ((value << unused) as i64 >> unused) as u64;
        let count = right as u32 & 63 >> (unused / 32);
        let mut branch = |is_taken: bool| {
            *next_pc = if is_taken { self.number } else { *next_pc };
            Ok(())
        };
        hart.registers[self.destination.index()] = match self.kind {
            Kind::Add => extend(left.wrapping_add(right)),
            Kind::Subtract => extend(left.wrapping_sub(right)),
            Kind::Multiply => extend(left.wrapping_mul(right)),
            Kind::And => extend(left & right),
            Kind::Or => extend(left | right),
            Kind::Xor => extend(left ^ right),
            Kind::ShiftLeft => extend(left << count),
            Kind::ShiftRight => extend(left << unused >> unused >> count),
            Kind::ShiftRightSigned => (extend(left) as i64 >> count) as u64,
            Kind::Less => ((left as i64) < right as i64).into(),
            Kind::Below => (left < right).into(),
            Kind::LoadSigned => extend(hart.memory.load(address, 8 - unused / 8)?),
            Kind::LoadUnsigned => hart.memory.load(address, 8 - unused / 8)?,
            Kind::LoadFloat => hart.memory.load(address, 8 - unused / 8)? | !(u64::MAX >> unused),
            Kind::Store => return hart.memory.store(address, 8 - unused / 8, other),
            Kind::BranchEqual => return branch(left == other),
            Kind::BranchUnequal => return branch(left != other),
            Kind::BranchLess => return branch((left as i64) < other as i64),
            Kind::BranchNotLess => return branch(left as i64 >= other as i64),
            Kind::BranchBelow => return branch(left < other),
            Kind::BranchNotBelow => return branch(left >= other),
            Kind::Jump => extend(std::mem::replace(next_pc, address & !1)),
            Kind::Float(code, rounding) => return self.run_float(hart, code, rounding),
        };
        hart.registers[Register::ZERO.index()] = 0;
        Ok(())
    }

    fn run_float(&self, hart: &mut Hart, code: Code, rounding: Option<u8>) -> Result<(), Trap> {
        hart.float.choose_rounding(rounding)?;
        let operands = [self.left, self.right].map(|register| hart.read_register(register, self.mode));
        let mode = if code.is_comparison() { hart.word_mode() } else { self.mode };
        let bits = hart.float.operation(code, mode, self.mode, &operands).ok_or(Trap::Illegal)?;
        hart.write_register(self.destination, mode, bits.into());
        Ok(())
    }
}

impl Shapes<'_> {
    fn mode(&self, term: &Term) -> Mode {
        term.mode_on(&self.machine.target)
    }

    fn parts(&self, term: &Term) -> Option<(Code, &[Term])> {
        if let TermKind::Operation(code) = term.kind { Some((code, &self.machine[term.operands])) } else { None }
    }

    fn make(
        &self,
        kind: Kind,
        mode: Mode,
        destination: Register,
        left: Register,
        (right, number): Sum,
    ) -> Option<Shortcut> {
        let unused_bits = 64_u32.checked_sub(mode.bits())? as u8;
        Some(Shortcut { kind, mode, unused_bits, destination, left, right, number })
    }

    /// A register, or a number that is known once the instruction's address is.
    fn leaf(&self, term: &Term) -> Option<Sum> {
        let number = |value: i64| Some((Register::ZERO, self.mode(term).wrap(value) as u64));
        match term.kind {
            TermKind::Operand(index) => {
                let (field, value) = (
                    self.machine.opcode_fields(self.decoded.opcode).nth(index.into())?,
                    self.decoded.operands[usize::from(index)],
                );
                if field.kind == FieldKind::Register { Some((Register(value as u8), 0)) } else { number(value) }
            }
            TermKind::Register(register) => Some((register, 0)),
            TermKind::Integer(integer) => number(integer),
            TermKind::Pc => number(self.pc as i64),
            TermKind::Operation(code) => {
                let children = &self.machine[term.operands];
                let bits = |child| self.number(child).map(|value| u128::from(self.mode(child).unsigned(value as i64)));
                let operands: Vec<u128> = children.iter().map(bits).collect::<Option<_>>()?;
                let from = self.mode(children.first()?);
                let outcome = rcc_machine::evaluate::evaluate(code, self.mode(term), from, &operands)?;
                number(outcome.bits as i64)
                    .filter(|_| from.is_integer() && self.mode(term).is_integer() && self.mode(term) <= Mode::DI)
            }
            TermKind::NextPc | TermKind::Primitive { .. } => None,
        }
    }

    fn number(&self, term: &Term) -> Option<u64> {
        self.leaf(term).filter(|&(register, _)| register == Register::ZERO).map(|(_, number)| number)
    }

    fn register(&self, term: &Term) -> Option<Register> {
        self.leaf(term).filter(|&(_, number)| number == 0).map(|(register, _)| register)
    }

    fn is_word(&self, term: &Term) -> bool {
        self.mode(term) == self.machine.target.word_mode()
    }

    fn address(&self, term: &Term) -> Option<Sum> {
        let sum = || match self.parts(term)? {
            (Code::Plus, [base, offset]) => Some((self.register(base)?, self.number(offset)?)),
            _ => None,
        };
        self.leaf(term).or_else(sum).filter(|_| self.is_word(term))
    }

    /// The mode and address of a `mem`.
    fn memory(&self, term: &Term) -> Option<(Mode, Sum)> {
        if let (Code::Mem, [address]) = self.parts(term)? {
            Some((self.mode(term), self.address(address)?))
        } else {
            None
        }
    }

    fn assignment(&self, destination: &Term, source: &Term) -> Option<Shortcut> {
        let (zero, mode) = (Register::ZERO, self.mode(source));
        if let Some((mode, (base, offset))) = self.memory(destination) {
            let value = self
                .register(source)
                .filter(|&value| mode.is_integer() && (value.is_float() || mode <= self.machine.target.word_mode()))?;
            return self.make(Kind::Store, mode, zero, base, (value, offset));
        }
        let destination = self.register(destination).filter(|_| destination.kind != TermKind::Pc)?;
        let load = |kind, memory| {
            self.memory(memory)
                .and_then(|(mode, (base, offset))| self.make(kind, mode, destination, base, (zero, offset)))
        };
        let operation = self.parts(source);
        if let Some((code, [left, right])) = operation
            && self.mode(left).is_float()
        {
            let mut fields = self.machine.opcode_fields(self.decoded.opcode);
            let rounding = fields
                .position(|field| field.purpose == FieldPurpose::Rounding)
                .map(|index| self.decoded.operands[index] as u8);
            let operands = (self.register(right).filter(|_| code != Code::Copysign)?, 0);
            return self.make(
                Kind::Float(code, rounding),
                self.mode(left),
                destination,
                self.register(left)?,
                operands,
            );
        } else if destination.is_float() {
            return load(Kind::LoadFloat, source);
        } else if !matches!(mode, Mode::SI | Mode::DI) || mode > self.machine.target.word_mode() {
            return None;
        } else if let Some(value) = self.leaf(source) {
            return self.make(Kind::Add, mode, destination, zero, value);
        }
        let (kind, left, right) = match operation? {
            (Code::Mem, _) => return load(Kind::LoadSigned, source),
            (Code::SignExtend, [memory]) => return load(Kind::LoadSigned, memory),
            (Code::ZeroExtend, [memory]) => return load(Kind::LoadUnsigned, memory),
            (Code::Lt, [left, right]) if self.is_word(left) => (Kind::Less, left, right),
            (Code::Ltu, [left, right]) if self.is_word(left) => (Kind::Below, left, right),
            (code, [left, right]) => (arithmetic(code)?, left, right),
            _ => return None,
        };
        self.make(kind, mode, destination, self.register(left)?, self.leaf(right)?)
    }

    /// The source of a `(set pc …)`.
    fn target<'t>(&'t self, effect: &Term) -> Option<&'t Term> {
        match self.parts(effect)? {
            (Code::Set, [destination, target]) if destination.kind == TermKind::Pc => Some(target),
            _ => None,
        }
    }

    fn branch(&self, condition: &Term, then: &Term) -> Option<Shortcut> {
        let word = self.machine.target.word_mode();
        let target = word.unsigned(self.number(self.target(then)?)? as i64);
        let (code, [left, right]) = self.parts(condition)? else { return None };
        let kind = match code {
            _ if !self.is_word(left) => return None,
            Code::Eq => Kind::BranchEqual,
            Code::Ne => Kind::BranchUnequal,
            Code::Lt => Kind::BranchLess,
            Code::Ge => Kind::BranchNotLess,
            Code::Ltu => Kind::BranchBelow,
            Code::Geu => Kind::BranchNotBelow,
            _ => return None,
        };
        self.make(kind, word, Register::ZERO, self.register(left)?, (self.register(right)?, target))
    }

    fn jump(&self, link: &Term, jump: &Term) -> Option<Shortcut> {
        let (Code::Set, [destination, Term { kind: TermKind::NextPc, .. }]) = self.parts(link)? else { return None };
        let target = self.target(jump)?;
        let (base, offset) = match self.parts(target) {
            Some((Code::And, [sum, mask])) if self.number(mask) == Some(!1) => self.address(sum)?,
            _ => (Register::ZERO, self.number(target).filter(|target| target % 2 == 0)?),
        };
        self.make(
            Kind::Jump,
            self.machine.target.word_mode(),
            self.register(destination)?,
            base,
            (Register::ZERO, offset),
        )
    }
}

fn arithmetic(code: Code) -> Option<Kind> {
    Some(match code {
        Code::Plus => Kind::Add,
        Code::Minus => Kind::Subtract,
        Code::Mult => Kind::Multiply,
        Code::And => Kind::And,
        Code::Ior => Kind::Or,
        Code::Xor => Kind::Xor,
        Code::Ashift => Kind::ShiftLeft,
        Code::Lshiftrt => Kind::ShiftRight,
        Code::Ashiftrt => Kind::ShiftRightSigned,
        _ => return None,
    })
}
