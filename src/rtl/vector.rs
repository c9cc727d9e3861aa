//! Insns of the vector unit.
//!
//! A vector value is some whole registers, whatever their size turns out to be, and its mode says only how many. A
//! constant of such a mode has no particular contents. The length, the width of the elements and the policies belong to
//! each insn, so that it can be moved and merged like any other; the back end finds where `vl` and `vtype` must be set.

use rcc_machine::{Field, FieldKind, Id, Mode, OpcodeId, Policy, Register, RegisterSet, TargetMachine, VectorShape};

use crate::{Builder, Effects, Function, Insn, InsnData, Op, Operands, Value};

/// The length that asks for every lane.
pub const ALL_LANES: i64 = -1;

/// The arguments of an [`Op::Vector`] start with these three, and go on with the opcode's sources in the order of its
/// syntax. The first is the length that is asked for, which the unit may cut to what fits.
pub const LENGTH: usize = 0;
pub const MASK: usize = 1;
/// What the result's registers held before.
pub const OLD: usize = 2;
pub const SOURCES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct VectorOp {
    opcode: u16,
    pub shape: VectorShape,
    pub policy: Policy,
    pub rounding: Rounding,
    pub effects: Effects,
}

/// A rounding mode of the insn's own, in the order of the values of `vxrm` and then of `frm`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    Current,
    FixedNearestUp,
    FixedNearestEven,
    FixedDown,
    FixedOdd,
    NearestEven,
    TowardZero,
    Down,
    Up,
    NearestAway,
}

impl Rounding {
    pub const FIXED: [Rounding; 4] =
        [Rounding::FixedNearestUp, Rounding::FixedNearestEven, Rounding::FixedDown, Rounding::FixedOdd];
    pub const FLOAT: [Rounding; 5] =
        [Rounding::NearestEven, Rounding::TowardZero, Rounding::Down, Rounding::Up, Rounding::NearestAway];
}

impl VectorOp {
    pub fn new(machine: &TargetMachine, opcode: OpcodeId, shape: VectorShape) -> VectorOp {
        let effects = &machine[machine[opcode].effects];
        VectorOp {
            opcode: opcode.index() as u16,
            shape,
            policy: Policy::Plain,
            rounding: Rounding::Current,
            effects: Effects::READS.when(effects.loads)
                | Effects::WRITES.when(effects.stores)
                | Effects::VOLATILE.when(effects.is_volatile),
        }
    }

    pub fn opcode(self) -> OpcodeId {
        Id::new(self.opcode.into())
    }

    pub fn with_policy(self, policy: Policy) -> VectorOp {
        VectorOp { policy, ..self }
    }
}

/// An instruction whose vector operands have their registers. It stays where it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct PlacedOp {
    opcode: u16,
    pub effects: Effects,
    /// The vector registers that it writes.
    pub first_written: u8,
    pub written_count: u8,
}

impl PlacedOp {
    pub fn new(opcode: OpcodeId, effects: Effects, (first_written, written_count): (u8, u8)) -> PlacedOp {
        PlacedOp { opcode: opcode.index() as u16, effects: effects | Effects::VOLATILE, first_written, written_count }
    }

    pub fn opcode(self) -> OpcodeId {
        Id::new(self.opcode.into())
    }

    pub fn written(self) -> RegisterSet {
        (self.first_written..).take(self.written_count.into()).map(Register::vector).collect()
    }
}

impl InsnData {
    /// Of an [`Op::Vector`].
    pub fn sources(&self) -> &[Value] {
        &self.arguments()[SOURCES..]
    }
}

impl Function {
    /// Whether the function has ever had a value in vector registers, or asked for a length.
    pub fn has_vectors(&self) -> bool {
        self.modes().any(Mode::is_scalable)
    }
}

/// The operands of a vector insn other than its sources.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub length: Value,
    pub mask: Option<Value>,
    pub old: Option<Value>,
}

impl Lanes {
    pub fn up_to(length: Value) -> Lanes {
        Lanes { length, mask: None, old: None }
    }
}

impl Builder<'_> {
    pub fn undefined(&mut self, mode: Mode) -> Value {
        self.constant(mode, 0)
    }

    pub fn all_lanes(&mut self) -> Value {
        let word = self.word_mode();
        self.constant(word, ALL_LANES)
    }

    pub fn vector_insn(&mut self, op: VectorOp, results: &[Mode], lanes: Lanes, sources: &[Value]) -> Insn {
        debug_assert!(op.policy.is_masked() == lanes.mask.is_some());
        let nothing = self.undefined(Mode::VR1);
        let mut arguments =
            Operands::from_slice(&[lanes.length, lanes.mask.unwrap_or(nothing), lanes.old.unwrap_or(nothing)]);
        arguments.extend_from_slice(sources);
        self.insn(Op::Vector(op), results, &arguments)
    }

    pub fn vector(&mut self, op: VectorOp, mode: Mode, lanes: Lanes, sources: &[Value]) -> Value {
        let insn = self.vector_insn(op, &[mode], lanes, sources);
        self[insn].result()
    }

    /// How many lanes of this shape are used when `wanted` are asked for.
    pub fn vector_length(&mut self, shape: VectorShape, wanted: Value) -> Value {
        self.undefined(Mode::VR1);
        let word = self.word_mode();
        self.value(Op::VectorLength(shape), word, &[wanted])
    }

    /// The bytes of a vector register.
    pub fn vector_bytes(&mut self, machine: &TargetMachine) -> Value {
        let (code, word) = (machine.named_insn("read_vector_bytes").expect("the target has vectors"), self.word_mode());
        self.value(Op::Machine(code, Effects::NONE), word, &[])
    }

    /// Piece number `index` of a value that is cut into pieces of this mode.
    pub fn vector_part(&mut self, whole: Value, mode: Mode, index: u32) -> Value {
        if self.mode(whole) == mode { whole } else { self.value(Op::VectorPart(index as u8), mode, &[whole]) }
    }

    pub fn vector_join(&mut self, parts: &[Value]) -> Value {
        let count = self.mode(parts[0]).vector_registers() * parts.len() as u32;
        if let [only] = parts { *only } else { self.value(Op::VectorJoin, Mode::of_vector_registers(count), parts) }
    }
}

impl Function {
    /// Gives a vector insn the opcode that takes its constant scalar as an immediate, if there is one.
    pub fn prefer_immediate(&mut self, insn: Insn, machine: &TargetMachine) {
        let Op::Vector(op) = self[insn].op else { return };
        let is_scalar = |(field, _): &(&Field, &Value)| field.kind == FieldKind::Register && !field.is_vector();
        let scalar = machine.vector_inputs(op.opcode()).zip(self[insn].sources()).find(is_scalar);
        let Some(integer) = scalar.and_then(|(_, &value)| self.integer(value)) else { return };
        let fits = |field: &Field| field.kind == FieldKind::Integer && field.store(integer, 64).is_some();
        if let Some(opcode) = machine.with_scalar_as(op.opcode(), fits) {
            self[insn].op = Op::Vector(VectorOp { opcode: opcode.index() as u16, ..op });
        }
    }

    /// The value that a part of a vector plainly is.
    pub fn fold_vector_part(&mut self, insn: Insn) -> Option<Value> {
        let Op::VectorPart(index) = self[insn].op else { return None };
        let (mode, whole) = (self.mode(self[insn].result()), self.resolve(self[insn].argument(0)));
        if !self.is_variable(whole) {
            return Some(self.constant(mode, 0));
        }
        let join = self.definition(whole).filter(|data| data.op == Op::VectorJoin)?;
        let part = self.resolve(*join.arguments().get(usize::from(index))?);
        (self.mode(part) == mode).then_some(part)
    }
}
