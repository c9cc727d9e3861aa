//! Turns allocated vector insns into instructions, and takes the vector values out of the function.

use rcc_machine::{Field, FieldKind, OpcodeId, Register, VectorGroup, VectorRole};
use rcc_rtl::vector::PlacedOp;
use rcc_rtl::{
    AsmOperandKind, Block, Builder, Effects, Function, Insn, Op, Operands, Rounding, Signature, Value, ValueKind,
    VectorOp,
};

use super::allocate::Allocation;
use super::state::{Length, Setting, Settings, Type};
use crate::Context;
use crate::emit::{self, standard_insn};

pub fn run(function: &mut Function, context: &Context, allocation: &Allocation, settings: &Settings) {
    let entry = function.entry();
    let mut placer = Placer { builder: Builder::new(function, entry), context, allocation, spills: None };
    for block in placer.builder.layout.clone() {
        let insns = placer.builder.rebuild(block);
        if block == entry {
            placer.builder.locate_at(insns[0]);
            placer.open_frame();
        }
        for insn in insns {
            placer.builder.locate_at(insn);
            placer.insn(insn, settings.get(&insn).copied().unwrap_or_default());
        }
        placer.drop_parameters(block);
    }
    function.signature = without_vectors(&function.signature);
}

fn without_vectors(signature: &Signature) -> Signature {
    let mut scalars = signature.clone();
    scalars.parameters.retain(|passed| !passed.mode.is_scalable());
    scalars.results.retain(|passed| !passed.mode.is_scalable());
    scalars
}

/// Cuts `count` registers into the groups that one instruction moves, given the registers at which they start. Each
/// piece is an offset and a size.
fn pieces(count: u32, starts: [u32; 2]) -> Vec<(u32, u32)> {
    let (mut pieces, mut offset) = (Vec::new(), 0);
    while offset < count {
        let alignment = ((starts[0] + offset) | (starts[1] + offset) | 8).trailing_zeros();
        let size = 1 << alignment.min((count - offset).ilog2());
        pieces.push((offset, size));
        offset += size;
    }
    pieces
}

struct Placer<'f, 'c> {
    builder: Builder<'f>,
    context: &'c Context<'c>,
    allocation: &'c Allocation,
    /// The address of the area for spills, which the saved registers follow.
    spills: Option<Value>,
}

impl Placer<'_, '_> {
    fn word(&mut self, integer: i64) -> Value {
        let word = self.builder.word_mode();
        self.builder.constant(word, integer)
    }

    fn register(&mut self, number: u32) -> Value {
        self.builder.register(Register::vector(number as u8))
    }

    fn scalar(&mut self, code: rcc_machine::InsnCode, arguments: &[Value]) -> Value {
        let word = self.builder.word_mode();
        self.builder.value(emit::machine_op(self.context.machine, code), word, arguments)
    }

    /// The size of this many registers, by shifts and additions.
    fn size_of(&mut self, count: u32) -> Value {
        let (hooks, bytes) = (self.context.hooks(), self.builder.vector_bytes(self.context.machine));
        let mut size = bytes;
        for bit in (0..count.ilog2()).rev() {
            size = self.scalar(hooks.add, &[size, size]);
            if count >> bit & 1 != 0 {
                size = self.scalar(hooks.add, &[size, bytes]);
            }
        }
        size
    }

    fn beyond(&mut self, address: Value, count: u32) -> Value {
        if count == 0 {
            return address;
        }
        let size = self.size_of(count);
        self.scalar(self.context.hooks().add, &[address, size])
    }

    fn open_frame(&mut self) {
        let count = self.allocation.spilled_registers + self.allocation.saved.count_ones();
        if count > 0 {
            let (size, word) = (self.size_of(count), self.builder.word_mode());
            self.spills = Some(self.builder.value(Op::StackAllocate, word, &[size]));
            self.transfer_saved(VectorRole::WholeStore);
        }
    }

    fn transfer_saved(&mut self, role: VectorRole) {
        let (mut rest, mut offset) = (u64::from(self.allocation.saved), self.allocation.spilled_registers);
        while let Some(area) = self.spills
            && rest != 0
        {
            let (first, count) = (rest.trailing_zeros(), (rest >> rest.trailing_zeros()).trailing_ones());
            let address = self.beyond(area, offset);
            self.transfer(role, (first, count), address);
            (rest, offset) = (rest >> (first + count) << (first + count), offset + count);
        }
    }

    fn whole_opcode(&self, role: VectorRole, count: u32) -> OpcodeId {
        let machine = self.context.machine;
        let is_sized = |field: &Field| field.group == VectorGroup::Count(count as u8);
        machine.vector_opcode(role, |opcode| machine.opcode_fields(opcode).next().is_some_and(is_sized))
    }

    fn emit(&mut self, opcode: OpcodeId, written: (u32, u32), results: &[Value], arguments: &[Value]) {
        let effects = &self.context.machine[self.context.machine[opcode].effects];
        let effects = Effects::READS.when(effects.loads) | Effects::WRITES.when(effects.stores);
        let op = PlacedOp::new(opcode, effects, (written.0 as u8, written.1 as u8));
        self.builder.insn_defining(Op::Placed(op), results, arguments);
    }

    fn transfer(&mut self, role: VectorRole, (first, count): (u32, u32), address: Value) {
        for (offset, size) in pieces(count, [first; 2]) {
            let operands = [self.register(first + offset), self.beyond(address, offset)];
            let written = (first + offset, if role == VectorRole::WholeLoad { size } else { 0 });
            self.emit(self.whole_opcode(role, size), written, &[], &operands);
        }
    }

    fn copy(&mut self, [from, to]: [u32; 2], count: u32) {
        let mut pieces = if from == to { Vec::new() } else { pieces(count, [from, to]) };
        if to > from {
            pieces.reverse();
        }
        for (offset, size) in pieces {
            let operands = [to, from].map(|first| self.register(first + offset));
            self.emit(self.whole_opcode(VectorRole::WholeCopy, size), (to + offset, size), &[], &operands);
        }
    }

    fn group(&self, value: Value) -> (u32, u32) {
        (self.allocation.places[&value], self.builder.mode(value).vector_registers())
    }

    fn is_vector(&self, value: Value) -> bool {
        self.builder.mode(value).is_scalable()
    }

    fn set_type(&mut self, length: Option<Length>, ty: Type, result: Option<Value>) {
        let (machine, word) = (self.context.machine, self.builder.word_mode());
        let has_keywords =
            |opcode: OpcodeId| machine.opcode_fields(opcode).any(|field| field.kind == FieldKind::Keyword);
        let short = machine.vector_opcode(VectorRole::SetShortLength, has_keywords);
        let fits =
            |count: u64| machine.vector_inputs(short).next().is_some_and(|it| it.store(count as i64, 64).is_some());
        let (mut opcode, zero) =
            (machine.vector_opcode(VectorRole::SetLength, has_keywords), self.builder.register(Register::ZERO));
        let wanted = match length {
            None | Some(Length::All) => zero,
            Some(Length::Value(value)) => value,
            Some(Length::Constant(count)) if fits(count) => {
                opcode = short;
                self.word(count as i64)
            }
            Some(Length::Constant(count)) => {
                let value = self.builder.new_variable(word);
                self.context.hooks().load_integer(&mut self.builder, machine, value, count as i64);
                value
            }
        };
        // With zero for both registers, the length would stay as it is.
        let result = result.or_else(|| (length == Some(Length::All)).then(|| self.builder.new_variable(word)));
        let mut arguments: Operands = result.is_none().then_some(zero).into_iter().chain([wanted]).collect();
        let fields = ty.shape.fields().into_iter().chain([!ty.keeps_tail, !ty.keeps_inactive].map(i64::from));
        arguments.extend(fields.map(|field| self.word(field)));
        self.emit(opcode, (0, 0), result.as_slice(), &arguments);
    }

    /// Appends the insn of the pattern with this name, and returns any result.
    fn named(&mut self, name: &str, result: Option<Value>, arguments: &[Value]) {
        let machine = self.context.machine;
        emit::insn(&mut self.builder, machine, standard_insn(machine, name), result.as_slice(), arguments);
    }

    fn insn(&mut self, insn: Insn, setting: Setting) {
        let data = self.builder[insn].clone();
        if let Some((length, ty)) = setting.ty {
            self.set_type(length, ty, matches!(data.op, Op::VectorLength(_)).then(|| data.result()));
        }
        if let Some(mode) = Rounding::FIXED.iter().position(|&mode| Some(mode) == setting.rounding) {
            let mode = self.word(mode as i64);
            self.named("set_fixed_rounding", None, &[mode]);
        }
        if let Some(ends) = self.allocation.ends(&self.builder, insn) {
            return self.copy(ends, self.builder.mode(data.result()).vector_registers());
        }
        match data.op {
            Op::VectorLength(_) | Op::VectorJoin => {}
            Op::Vector(op) => self.instruction(&data, op),
            Op::Load | Op::Store if data.access.mode.is_scalable() => {
                let (role, value) = match data.op {
                    Op::Load => (VectorRole::WholeLoad, data.result()),
                    _ => (VectorRole::WholeStore, data.argument(1)),
                };
                let address = match (self.builder.kind(data.argument(0)), self.spills) {
                    (ValueKind::Frame(slot, offset), Some(area)) if slot == self.allocation.spills => {
                        self.beyond(area, offset as u32)
                    }
                    _ => data.argument(0),
                };
                self.transfer(role, self.group(value), address);
            }
            Op::Call(_) | Op::TailCall(_) | Op::Return => self.leave(insn),
            Op::Asm(_) => self.asm(insn),
            _ => self.builder.keep(insn),
        }
    }

    fn instruction(&mut self, data: &rcc_rtl::InsnData, op: VectorOp) {
        let (machine, word) = (self.context.machine, self.builder.word_mode());
        let result = data.results().first().copied();
        let (vector, scalar) = (result.filter(|&it| self.is_vector(it)), result.filter(|&it| !self.is_vector(it)));
        let mut values = vector.iter().chain(data.sources());
        let mut arguments = Operands::new();
        for field in machine.opcode_fields(op.opcode()).skip(scalar.is_some().into()) {
            arguments.push(match if field.is_masking() { None } else { values.next() } {
                None => self.word((!op.policy.is_masked()).into()),
                Some(&value) if self.is_vector(value) => self.register(self.allocation.places[&value]),
                Some(&value) => value,
            });
        }
        let saved = Rounding::FLOAT.iter().position(|&mode| mode == op.rounding).map(|mode| {
            let (saved, mode) = (self.builder.new_variable(word), self.word(mode as i64));
            self.named("exchange_rounding", Some(saved), &[mode]);
            saved
        });
        self.emit(op.opcode(), vector.map_or((0, 0), |vector| self.group(vector)), scalar.as_slice(), &arguments);
        saved.into_iter().for_each(|saved| self.named("restore_rounding", None, &[saved]));
        data.results().get(1).into_iter().for_each(|&length| self.named("read_vector_length", Some(length), &[]));
    }

    fn leave(&mut self, insn: Insn) {
        let data = self.builder[insn].clone();
        if !matches!(data.op, Op::Call(_)) {
            self.transfer_saved(VectorRole::WholeLoad);
        }
        if data.operands.iter().any(|&operand| self.is_vector(operand)) {
            self.builder[insn].result_count = data.results().iter().filter(|&&it| !self.is_vector(it)).count() as u8;
            self.builder[insn].operands = data.operands.iter().copied().filter(|&it| !self.is_vector(it)).collect();
            if let Op::Call(call) | Op::TailCall(call) = data.op {
                let mut own = self.builder[call].clone();
                own.signature = without_vectors(&own.signature);
                // Its vector results are out of sight from here on.
                own.purity = rcc_rtl::Purity::Impure;
                let own = self.builder.calls.push(own);
                self.builder[insn].op = if data.op == Op::Call(call) { Op::Call(own) } else { Op::TailCall(own) };
            }
        }
        self.builder.keep(insn);
    }

    fn asm(&mut self, insn: Insn) {
        let data = self.builder[insn].clone();
        if let (Op::Asm(asm), true) = (data.op, data.operands.iter().any(|&operand| self.is_vector(operand))) {
            let mut own = self.builder[asm].clone();
            for (index, &value) in data.operands.iter().enumerate() {
                if self.is_vector(value) {
                    let (first, count) = self.group(value);
                    self.builder[insn].operands[index] = self.register(first);
                    if index < data.results().len() {
                        own.clobbers |= (first..first + count).map(|it| Register::vector(it as u8)).collect();
                    }
                }
            }
            for operand in own.operands.iter_mut().filter(|it| !matches!(it.kind, AsmOperandKind::Memory { .. })) {
                operand.pinned.take_if(|register| register.is_vector());
            }
            own.is_volatile = true;
            self.builder[insn].op = Op::Asm(self.builder.asms.push(own));
        }
        self.builder.keep(insn);
    }

    fn drop_parameters(&mut self, block: Block) {
        let mut data = std::mem::take(&mut self.builder[block]);
        let is_scalar = |value: &mut Value| !self.is_vector(*value);
        data.parameters.retain(is_scalar);
        data.edges.iter_mut().for_each(|edge| edge.arguments.retain(is_scalar));
        self.builder[block] = data;
    }
}
