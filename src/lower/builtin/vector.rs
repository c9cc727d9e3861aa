//! The intrinsics of `riscv_vector.h`, and the loads and stores of their types.

use rcc_front::{ExpressionId, Type};
use rcc_machine::{
    Code, ElementKind, Field, IntrinsicAction, IntrinsicUse, Mode, OpcodeId, PairMethod, Parameter, Policy,
    RoundingParameter, TypeForm, VectorRole, VectorShape, VectorType,
};
use rcc_rtl::vector::Lanes;
use rcc_rtl::{Access, Effects, Operands, Rounding, Value, VectorOp};

use crate::body::Lowering;
use crate::memory::Memory;
use crate::operation::Rvalue;

/// The arguments of an intrinsic that is an instruction.
struct Call {
    op: VectorOp,
    lanes: Lanes,
    sources: Operands,
    new_length: Option<Value>,
}

impl Lowering<'_, '_> {
    pub fn vector_intrinsic(&mut self, number: u16, arguments: &[ExpressionId], ty: Type) -> Rvalue {
        let (machine, function) = (self.input.machine, self.unit.intrinsics[usize::from(number)]);
        let prototype = machine.prototype(function).expect("the checker found the types");
        let values: Operands = arguments.iter().map(|&argument| self.scalar(argument)).collect();
        let mode = self.mode(ty);
        if let Some(lack) = self.lack(function, &prototype) {
            self.error(self.rtl.location, format!("'__riscv_{}' needs {lack}", &machine[machine[function.row].name]));
            return if mode == Mode::Void { Rvalue::Void } else { Rvalue::Scalar(self.rtl.constant(mode, 0)) };
        }
        let index = |this: &Self| this.rtl.integer(values[1]).unwrap_or(0) as u32;
        Rvalue::Scalar(match machine[function.row].action {
            IntrinsicAction::Instruction(opcode) => return self.instruction(function, opcode, &prototype, &values, ty),
            IntrinsicAction::Length => {
                let wanted = values.first().copied().unwrap_or_else(|| self.rtl.all_lanes());
                self.rtl.vector_length(function.base.shape, wanted)
            }
            IntrinsicAction::Undefined => self.rtl.undefined(mode),
            IntrinsicAction::Recast if mode <= self.rtl.mode(values[0]) => self.rtl.vector_part(values[0], mode, 0),
            IntrinsicAction::Recast => {
                let mut parts = vec![self.rtl.undefined(function.base.mode()); function.part_count() as usize];
                parts[0] = values[0];
                self.rtl.vector_join(&parts)
            }
            IntrinsicAction::Get => {
                let index = index(self);
                self.rtl.vector_part(values[0], mode, index)
            }
            IntrinsicAction::Set => {
                let index = index(self);
                let part = |it| {
                    if it == index { values[2] } else { self.rtl.vector_part(values[0], function.base.mode(), it) }
                };
                let parts: Vec<Value> = (0..function.part_count()).map(part).collect();
                self.rtl.vector_join(&parts)
            }
            IntrinsicAction::Create => self.rtl.vector_join(&values),
        })
    }

    /// What the target lacks for a type, if anything.
    pub fn vector_lack(&self, ty: VectorType, computes: bool) -> Option<&'static str> {
        let Some(unit) = self.input.machine.vector_unit() else { return Some("the 'v' extension, or a 'zve' one") };
        match (ty.kind, ty.shape.element_bits()) {
            (ElementKind::Float, 16) if computes && !unit.computes_halves => Some("the 'zvfh' extension"),
            (ElementKind::Float, 16) if !unit.holds_halves => Some("the 'zvfhmin' extension"),
            (ElementKind::Float, 32) if unit.widest_float < 32 => Some("the 'zve32f' extension"),
            (ElementKind::Float, 64) if unit.widest_float < 64 => Some("the 'zve64d' extension"),
            _ if !unit.has_shape(ty.shape) => Some("the 'zve64x' extension"),
            _ => None,
        }
    }

    fn lack(&self, function: IntrinsicUse, prototype: &[Parameter]) -> Option<String> {
        let (machine, row) = (self.input.machine, &self.input.machine[function.row]);
        let mut types = prototype.iter().filter_map(|parameter| parameter.vector()).chain([function.base]);
        if let Some(lack) =
            types.find_map(|ty| Some(format!("{} for '{ty}'", self.vector_lack(ty, !row.takes_any_halves)?)))
        {
            return Some(lack);
        }
        let extension = || machine.lack(machine[row.guard].test).extension.unwrap_or("v");
        (!machine.holds(row.guard)).then(|| format!("the '{}' extension", extension()))
    }

    fn instruction(
        &mut self,
        function: IntrinsicUse,
        opcode: OpcodeId,
        prototype: &[Parameter],
        values: &[Value],
        ty: Type,
    ) -> Rvalue {
        let row = &self.input.machine[function.row];
        let mut call = Call {
            op: self.operation(opcode, function),
            lanes: Lanes::up_to(self.rtl.all_lanes()),
            sources: Operands::new(),
            new_length: None,
        };
        for (&parameter, &value) in prototype[1..].iter().zip(values) {
            match parameter {
                Parameter::Mask(_) => call.lanes.mask = Some(value),
                Parameter::Destination(_) => call.lanes.old = Some(value),
                Parameter::Plain(TypeForm::Length) => call.lanes.length = value,
                Parameter::Plain(TypeForm::NewLength) => call.new_length = Some(value),
                Parameter::Rounding => {
                    let modes: &[Rounding] =
                        if row.rounding == RoundingParameter::Fixed { &Rounding::FIXED } else { &Rounding::FLOAT };
                    call.op.rounding = modes[self.rtl.integer(value).unwrap_or(0) as usize];
                }
                _ => call.sources.push(value),
            }
        }
        let is_float = |parameter: &Parameter| parameter.vector().is_some_and(|it| it.kind == ElementKind::Float);
        if self.input.dialect.rounding_math && prototype.iter().any(is_float) {
            call.op.effects = call.op.effects | Effects::VOLATILE;
        }
        let mode = self.mode(ty);
        if mode == Mode::Void {
            call.sources.rotate_right(1);
            self.rtl.vector_insn(call.op, &[], call.lanes, &call.sources);
            return Rvalue::Void;
        } else if mode.is_integer() {
            return Rvalue::Scalar(self.integer_from_vector(call, ty));
        }
        let is_pair = |&value: &Value| self.rtl.mode(value) == Mode::DI && self.word == Mode::SI;
        if let Some(position) = call.sources.iter().position(is_pair) {
            return Rvalue::Scalar(self.with_pair(function, call, position, mode));
        }
        let modes = [mode, self.word];
        let insn = self.rtl.vector_insn(
            call.op,
            &modes[..1 + usize::from(call.new_length.is_some())],
            call.lanes,
            &call.sources,
        );
        if let Some(address) = call.new_length {
            let length = self.rtl[insn].results()[1];
            self.store_scalar(Memory::new(address, self.word.bytes()), self.types.size_type, length);
        }
        Rvalue::Scalar(self.rtl[insn].result())
    }

    fn operation(&self, opcode: OpcodeId, function: IntrinsicUse) -> VectorOp {
        let machine = self.input.machine;
        let masked = if function.policy.is_masked() { machine.masked_form(opcode) } else { None };
        VectorOp::new(machine, masked.unwrap_or(opcode), function.base.shape).with_policy(function.policy)
    }

    fn integer_from_vector(&mut self, call: Call, ty: Type) -> Value {
        let machine = self.input.machine;
        let low = self.rtl.vector(call.op, self.word, call.lanes, &call.sources);
        if self.mode(ty) <= self.word {
            return self.narrowed(low, ty);
        }
        let shift = VectorOp::new(machine, machine.vector_opcode_for(VectorRole::ShiftRight, false), call.op.shape);
        let (count, one) = (self.word_constant(self.word.bits().into()), Lanes::up_to(self.word_constant(1)));
        let shifted = self.rtl.vector(shift, call.op.shape.mode(1), one, &[call.sources[0], count]);
        let high = self.rtl.vector(call.op, self.word, call.lanes, &[shifted]);
        self.rtl.pure(Code::Concat, Mode::DI, &[low, high])
    }

    /// An instruction whose scalar, at this position, does not fit a register.
    fn with_pair(&mut self, function: IntrinsicUse, mut call: Call, position: usize, mode: Mode) -> Value {
        let (machine, shape, scalar) = (self.input.machine, call.op.shape, call.sources[position]);
        // The instruction extends a register's sign.
        if let Some(integer) = self.rtl.integer(scalar).filter(|&integer| Mode::SI.wrap(integer) == integer) {
            call.sources[position] = self.int_constant(integer);
            return self.rtl.vector(call.op, mode, call.lanes, &call.sources);
        }
        let method = machine[function.row].on_pairs;
        if let PairMethod::SlideHalves(is_up) = method {
            return self.slide_halves(call, is_up, mode);
        }
        let (memory, zero) = (self.new_slot(8, 8), self.word_constant(0));
        self.rtl.store(memory.base, scalar, Access::new(Mode::DI));
        let load = VectorOp::new(machine, machine.vector_access(VectorRole::StridedLoad, 64, 1), shape);
        call.sources[position] =
            self.rtl.vector(load, shape.mode(1), Lanes::up_to(call.lanes.length), &[memory.base, zero]);
        let opcode = match method {
            PairMethod::SpreadFor(opcode) => Some(opcode),
            PairMethod::Exchanged(opcode) => {
                call.sources.swap(0, 1);
                Some(opcode)
            }
            PairMethod::FirstLane => {
                call.lanes.length = self.rtl.binary_constant(Code::Umin, call.lanes.length, 1);
                Some(machine.opcode_on_vectors(VectorRole::Copy))
            }
            _ => machine.with_scalar_as(call.op.opcode(), Field::is_vector),
        };
        let Some(opcode) = opcode else {
            self.error(self.rtl.location, "this intrinsic cannot take a scalar that is wider than a register");
            return self.rtl.undefined(mode);
        };
        let mut op = self.operation(opcode, function);
        op.rounding = call.op.rounding;
        self.rtl.vector(op, mode, call.lanes, &call.sources)
    }

    fn slide_halves(&mut self, call: Call, is_up: bool, mode: Mode) -> Value {
        let (machine, shape) = (self.input.machine, call.op.shape);
        let halves = VectorShape::new(32, shape.group_log2()).expect("there are groups of words of every whole size");
        let length = self.rtl.vector_length(shape, call.lanes.length);
        let doubled = Lanes::up_to(self.rtl.binary(Code::Plus, length, length));
        let mut slid = call.sources[0];
        for half in if is_up { [Code::Hi, Code::Lo] } else { [Code::Lo, Code::Hi] } {
            let word = self.rtl.unary(half, Mode::SI, call.sources[1]);
            slid = self.rtl.vector(VectorOp::new(machine, call.op.opcode(), halves), mode, doubled, &[slid, word]);
        }
        let Some(old) = call.lanes.old else { return slid };
        let lanes = Lanes { length, mask: None, old: Some(old) };
        let (role, sources) = match call.lanes.mask {
            Some(mask) => (VectorRole::Choose, vec![old, slid, mask]),
            None => (VectorRole::Copy, vec![slid]),
        };
        let op = VectorOp::new(machine, machine.opcode_on_vectors(role), shape).with_policy(Policy::KeepsTail);
        self.rtl.vector(op, mode, lanes, &sources)
    }

    /// The accesses to each field of a type that does not fill its registers, with their addresses.
    fn field_accesses(&mut self, memory: Memory, ty: VectorType, is_load: bool) -> Vec<(VectorOp, Value)> {
        let machine = self.input.machine;
        let opcode = match (ty.kind, is_load) {
            (ElementKind::Mask, true) => machine.vector_opcode(VectorRole::MaskLoad, |_| true),
            (ElementKind::Mask, false) => machine.vector_opcode(VectorRole::MaskStore, |_| true),
            (_, true) => machine.vector_access(VectorRole::Load, ty.shape.element_bits(), 1),
            (_, false) => machine.vector_access(VectorRole::Store, ty.shape.element_bits(), 1),
        };
        let mut op = VectorOp::new(machine, opcode, ty.shape);
        op.effects = op.effects | Effects::VOLATILE.when(memory.is_volatile);
        let mut accesses = vec![(op, self.address(memory))];
        for field in 1..usize::from(ty.fields) {
            let bytes = self.rtl.vector_bytes(machine);
            let size = self.rtl.binary_constant(Code::Lshiftrt, bytes, (-ty.shape.group_log2()).into());
            accesses.push((op, self.rtl.binary(Code::Plus, accesses[field - 1].1, size)));
        }
        accesses
    }

    /// Whether a value is moved as whole registers. If the target lacks its type, that is reported.
    pub fn is_moved_whole(&self, memory: Memory, ty: VectorType) -> bool {
        let lack = self.vector_lack(ty, false);
        if let Some(lack) = lack
            && !self.input.diagnostics.has_errors()
        {
            self.error(self.rtl.location, format!("'{ty}' needs {lack}"));
        }
        ty.is_whole() || memory.holds_whole_registers || lack.is_some()
    }

    pub fn load_partial(&mut self, memory: Memory, ty: VectorType) -> Value {
        let (accesses, lanes) = (self.field_accesses(memory, ty, true), Lanes::up_to(self.rtl.all_lanes()));
        let fields: Vec<Value> =
            accesses.into_iter().map(|(op, address)| self.rtl.vector(op, Mode::VR1, lanes, &[address])).collect();
        self.rtl.vector_join(&fields)
    }

    pub fn store_partial(&mut self, memory: Memory, ty: VectorType, value: Value) {
        let (accesses, lanes) = (self.field_accesses(memory, ty, false), Lanes::up_to(self.rtl.all_lanes()));
        for (index, (op, address)) in (0..).zip(accesses) {
            let field = self.rtl.vector_part(value, Mode::VR1, index);
            self.rtl.vector_insn(op, &[], lanes, &[field, address]);
        }
    }

    /// The shape of the fewest registers that are sure to hold this many bytes.
    pub fn shape_for_bytes(&self, size: u64) -> Option<VectorShape> {
        let register = u64::from(self.input.machine.vector_unit()?.least_bits / 8);
        VectorShape::new(8, size.div_ceil(register).next_power_of_two().ilog2() as i32)
    }

    /// Moves the bytes of a value of any other type to or from vector registers.
    pub fn move_bytes(&mut self, memory: Memory, size: u64, stored: Option<Value>) -> Option<Value> {
        let (machine, shape) = (self.input.machine, self.shape_for_bytes(size)?);
        let (lanes, address) = (Lanes::up_to(self.word_constant(size)), self.address(memory));
        let op = |role| VectorOp::new(machine, machine.vector_access(role, 8, 1), shape);
        match stored {
            Some(value) => _ = self.rtl.vector_insn(op(VectorRole::Store), &[], lanes, &[value, address]),
            None => return Some(self.rtl.vector(op(VectorRole::Load), shape.mode(1), lanes, &[address])),
        }
        None
    }

    /// A value whose every byte is this one.
    pub fn filled_vector(&mut self, ty: VectorType, byte: u8) -> Value {
        let (machine, field) = (self.input.machine, VectorType { fields: 1, ..ty }.mode());
        let shape = VectorShape::new(8, field.vector_registers().ilog2() as i32).unwrap_or(VectorShape::BYTES);
        let op = VectorOp::new(machine, machine.vector_opcode_for(VectorRole::Copy, false), shape);
        let (lanes, byte) = (Lanes::up_to(self.rtl.all_lanes()), self.int_constant(byte.into()));
        let filled = self.rtl.vector(op, field, lanes, &[byte]);
        self.rtl.vector_join(&vec![filled; ty.fields.into()])
    }
}
