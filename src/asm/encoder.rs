//! From an opcode and its operands to machine instructions.
//!
//! Encoding an operand and checking it are one step, so the first variant that encodes is the one chosen. A compressed
//! form is then tried, and an alias or a macro is expanded and its lines treated in the same way.

use rcc_machine::{
    AddressPart, BitRun, Field, FieldKind, OPERAND_LIMIT, Opcode, OpcodeId, OpcodeKind, OpcodeOperand,
    PositionIndependence, Register, RegisterSet, Role, Span, Supply, TargetMachine,
};

use crate::operand::Operands;
use crate::{Address, Operand, Symbol};

/// How deeply expansions may nest. A variant that is defined later can make one refer to itself.
const DEPTH_LIMIT: u8 = 24;

#[derive(Clone)]
pub struct Encoder<'m> {
    pub machine: TargetMachine<'m>,
    pub compresses: bool,
    pub is_pic: bool,
    /// Give a compressed instruction as the one that it stands for.
    pub(crate) expands_compressed: bool,
    /// What the registers after the machine's last may turn out to be, when a template is traced.
    pub(crate) stand_ins: Vec<RegisterSet>,
}

/// An instruction, with zeros in place of any address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoded {
    pub opcode: OpcodeId,
    pub word: u64,
}

/// One of the machine instructions that an opcode comes to.
pub(crate) struct Piece<'a> {
    pub encoded: Encoded,
    /// Empty if it was compressed.
    pub operands: &'a [Operand],
    /// A compressed form that may be used if the target proves near enough.
    pub short: Option<Encoded>,
}

/// An instruction that has one address among its operands, and is encoded alike whatever the symbol and the addend.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub encoded: Encoded,
    /// As a [`Piece`]'s.
    pub short: Option<Encoded>,
    /// Which of the operands of `encoded` the address is.
    pub index: usize,
}

/// No variant of an opcode is on and takes its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Misfit;

#[derive(Clone, Copy, Default)]
struct Context {
    depth: u8,
    /// An alias has had its own compressed forms tried, with this outcome.
    short: Option<Option<Encoded>>,
}

impl<'m> Encoder<'m> {
    pub fn new(machine: TargetMachine<'m>) -> Encoder<'m> {
        let is_pic = machine.target.position_independence != PositionIndependence::None;
        Encoder { machine, compresses: true, is_pic, expands_compressed: false, stand_ins: Vec::new() }
    }

    /// The bytes that an instruction takes, or `None` if it cannot be assembled. A branch or jump is counted in its
    /// ordinary form, neither compressed nor lengthened.
    pub fn size(&self, opcode: OpcodeId, operands: &[Operand]) -> Option<u32> {
        let mut size = 0;
        self.lower(opcode, operands, &mut |piece| size += u32::from(self.machine[piece.encoded.opcode].size)).ok()?;
        Some(size)
    }

    /// The encoding, if it is that of a single instruction which refers to no address.
    pub(crate) fn as_one_instruction(&self, opcode: OpcodeId, operands: &[Operand]) -> Option<Encoded> {
        let (mut only, mut count) = (None, 0);
        let mut note = |piece: Piece| {
            let has_address = piece.operands.iter().any(|operand| matches!(operand, Operand::Address(_)));
            (only, count) = ((!has_address).then_some(piece.encoded), count + 1);
        };
        self.lower(opcode, operands, &mut note).ok()?;
        if count == 1 { only } else { None }
    }

    /// The encoding, if it is that of a single instruction which refers to `address` just as it is given, and to no other.
    pub(crate) fn as_one_reference(
        &self,
        opcode: OpcodeId,
        operands: &[Operand],
        address: Address,
    ) -> Option<Reference> {
        let (mut only, mut count) = (None, 0);
        let mut note = |piece: Piece| {
            let addresses = piece.operands.iter().filter(|operand| matches!(operand, Operand::Address(_))).count();
            let index = piece.operands.iter().position(|&operand| operand == Operand::Address(address));
            only = index.map(|index| Reference { encoded: piece.encoded, short: piece.short, index });
            count += addresses.max(1);
        };
        self.lower(opcode, operands, &mut note).ok()?;
        if count == 1 { only } else { None }
    }

    #[inline]
    pub(crate) fn lower(
        &self,
        opcode: OpcodeId,
        operands: &[Operand],
        emit: &mut impl FnMut(Piece<'_>),
    ) -> Result<(), Misfit> {
        self.lower_within(opcode, operands, Context::default(), emit)
    }

    /// The first variant that is on and takes the operands.
    #[inline]
    pub(crate) fn choose(&self, opcode: OpcodeId, operands: &[Operand]) -> Option<Encoded> {
        let takes_count = |&id: &OpcodeId| self.machine[id].operands.len() == operands.len();
        self.machine.variants(opcode).filter(takes_count).find_map(|id| self.encode(id, |index| &operands[index]))
    }

    fn lower_within(
        &self,
        opcode: OpcodeId,
        operands: &[Operand],
        context: Context,
        emit: &mut impl FnMut(Piece<'_>),
    ) -> Result<(), Misfit> {
        let has_address = || operands.iter().any(|operand| matches!(operand, Operand::Address(_)));
        let may_compress =
            |row: &Opcode| row.compression.is_some() && context.short.is_none() && !self.expands_compressed;
        // Most instructions are compressed, and then the long form need not be encoded at all.
        let first = &self.machine[opcode];
        let is_tried = may_compress(first) && self.machine.holds(first.guard) && first.operands.len() == operands.len();
        let first_short = if is_tried { self.compress(first, operands) } else { None };
        if let Some(encoded) = first_short
            && !has_address()
        {
            emit(Piece { encoded, operands: &[], short: None });
            return Ok(());
        }
        if context.depth >= DEPTH_LIMIT {
            return Err(Misfit);
        }
        let encoded = self.choose(opcode, operands).ok_or(Misfit)?;
        let row = &self.machine[encoded.opcode];
        let is_compressed = row.size != 0 && !row.expansion.is_empty();
        let short = match context.short {
            None if is_compressed && !self.expands_compressed => Some(Some(encoded)),
            None if may_compress(row) => {
                Some(if encoded.opcode == opcode { first_short } else { self.compress(row, operands) })
            }
            decided => decided,
        };
        match short.flatten() {
            Some(encoded) if !has_address() => emit(Piece { encoded, operands: &[], short: None }),
            short if row.size != 0 && !is_compressed => emit(Piece { encoded, operands, short }),
            _ => self.expand(row, operands, Context { depth: context.depth + 1, short }, emit)?,
        }
        Ok(())
    }

    fn expand(
        &self,
        opcode: &Opcode,
        operands: &[Operand],
        context: Context,
        emit: &mut impl FnMut(Piece<'_>),
    ) -> Result<(), Misfit> {
        let pic_lines = self.machine[opcode.notes].pic_expansion;
        let lines = if self.is_pic && !pic_lines.is_empty() { pic_lines } else { opcode.expansion };
        if let (true, &[Operand::Register(register), Operand::Integer(value)]) = (lines.is_empty(), operands) {
            return self.load_constant(register, value, context, emit);
        }
        for line in &self.machine[lines] {
            let supplied: Operands =
                self.machine[line.operands].iter().map(|supply| supplied(supply, operands)).collect();
            self.lower_within(line.opcode, &supplied, context, emit)?;
        }
        if lines.is_empty() { Err(Misfit) } else { Ok(()) }
    }

    /// `li`, in the steps that GNU as takes: the upper 32 bits or fewer, then a shift and an addition for each 12 more.
    fn load_constant(
        &self,
        register: Register,
        value: i64,
        context: Context,
        emit: &mut impl FnMut(Piece<'_>),
    ) -> Result<(), Misfit> {
        let step = |role, operands: &[Operand], emit: &mut _| {
            self.lower_within(self.machine.opcode_with_role(role).ok_or(Misfit)?, operands, context, emit)
        };
        let (is_64_bit, target) = (self.machine.target.is_64_bit(), Operand::Register(register));
        let value = if is_64_bit || !matches!(value >> 32, 0 | -1) { value } else { i64::from(value as i32) };
        let low = AddressPart::Low.of(value);
        let upper = value.wrapping_sub(low);
        let mut add = (Role::AddImmediate, target);
        if i32::try_from(value).is_ok() {
            add.0 = if is_64_bit { Role::AddWordImmediate } else { Role::AddImmediate };
            match upper {
                0 => add.1 = Operand::Register(Register::ZERO),
                _ => step(Role::LoadUpper, &[target, Operand::Integer(AddressPart::High.of(value))], emit)?,
            }
        } else if is_64_bit {
            let shift = upper.trailing_zeros();
            self.load_constant(register, upper >> shift, context, emit)?;
            step(Role::ShiftLeft, &[target, target, Operand::Integer(shift.into())], emit)?;
        } else {
            return Err(Misfit);
        }
        if low != 0 || upper == 0 { step(add.0, &[target, add.1, Operand::Integer(low)], emit) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn compress(&self, opcode: &Opcode, operands: &[Operand]) -> Option<Encoded> {
        if !self.compresses {
            return None;
        }
        self.machine.compressions(opcode).find_map(|compression| {
            let sources = self.bind(compression.pattern, operands)?;
            self.encode(compression.short, |index| &operands[usize::from(sources[index])])
        })
    }

    /// Matches operands to a pattern, and tells which of them each of the pattern's own operands is.
    #[inline]
    pub(crate) fn bind(&self, pattern: Span<Supply>, operands: &[Operand]) -> Option<[u8; OPERAND_LIMIT]> {
        let mut sources = [u8::MAX; OPERAND_LIMIT];
        for (index, (supply, operand)) in self.machine[pattern].iter().zip(operands).enumerate() {
            match (*supply, operand) {
                (Supply::Operand(own), _) => match operands.get(usize::from(sources[usize::from(own)])) {
                    Some(earlier) if earlier != operand => return None,
                    _ => sources[usize::from(own)] = index as u8,
                },
                (Supply::Register(wanted), &Operand::Register(register)) if register == wanted => {}
                (Supply::Integer(wanted), &Operand::Integer(value)) if value == wanted => {}
                _ => return None,
            }
        }
        Some(sources)
    }

    /// Encodes exactly this opcode, if it is on and takes the operands.
    #[inline]
    pub(crate) fn encode<'o>(&self, id: OpcodeId, operand: impl Fn(usize) -> &'o Operand) -> Option<Encoded> {
        let opcode = &self.machine[id];
        if !self.machine.holds(opcode.guard) {
            return None;
        }
        let mut word = opcode.bits;
        for (index, place) in self.machine[opcode.operands].iter().enumerate() {
            word |= BitRun::scatter(&self.machine[place.runs], self.store(opcode, place, operand(index))?);
        }
        Some(Encoded { opcode: id, word })
    }

    #[inline]
    fn may_stand_in(&self, field: &Field, register: Register) -> bool {
        let possible =
            register.index().checked_sub(self.machine.registers.len()).and_then(|index| self.stand_ins.get(index));
        possible.is_some_and(|&possible| !(possible & self.machine.field_registers(field)).is_empty())
    }

    /// What is stored for an operand, if it fits.
    #[inline(always)]
    pub(crate) fn store(&self, opcode: &Opcode, place: &OpcodeOperand, operand: &Operand) -> Option<i64> {
        let (machine, field) = (&self.machine, &self.machine[place.field]);
        match (*operand, field.kind) {
            (Operand::Register(register), FieldKind::Register) => {
                if machine.field_takes(field, register) {
                    return Some(machine.store_register(field, register));
                }
                self.may_stand_in(field, register).then_some(0)
            }
            (Operand::Integer(value), FieldKind::Integer | FieldKind::PcRelative) => {
                field.store(value, machine.target.isa.xlen)
            }
            (Operand::Integer(value), FieldKind::Keyword) => machine.is_keyword(field, value).then_some(value),
            (Operand::Address(Address { operator, .. }), kind) => {
                let fits = match (kind, opcode.kind) {
                    (FieldKind::PcRelative, _) => operator.is_none(),
                    (_, OpcodeKind::Instruction | OpcodeKind::Format) => {
                        machine[place.relocations].iter().any(|&id| machine[id].operator == operator)
                    }
                    (FieldKind::Symbol, _) => operator.is_none(),
                    _ => kind == FieldKind::Integer && field.bits < 64 && operator.is_some(),
                };
                fits.then_some(0)
            }
            _ => None,
        }
    }
}

fn supplied(supply: &Supply, operands: &[Operand]) -> Operand {
    match *supply {
        Supply::Operand(index) => operands[usize::from(index)],
        Supply::Register(register) => Operand::Register(register),
        Supply::Integer(value) => Operand::Integer(value),
        Supply::RelocatedStart(operator) => Operand::Address(Address::new(Symbol::Here, 0).under(operator)),
        Supply::Relocated { relocation, operand } => Operand::Address(match operands[usize::from(operand)] {
            Operand::Address(address) => address.under(relocation),
            Operand::Integer(distance) => Address::new(Symbol::Here, distance).under(relocation),
            register => return register,
        }),
    }
}
