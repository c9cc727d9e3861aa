//! Builtins that a machine description declares. Each is one insn, which needs no selecting.

use rcc_front::{ExpressionId, Type};
use rcc_machine::{DescribedBuiltin, GroupWord, InsnResult, Mode};
use rcc_rtl::{Effects, Op, Operands, Value};

use crate::body::Lowering;
use crate::operation::Rvalue;

impl Lowering<'_, '_> {
    pub fn described_builtin(&mut self, index: u16, mut arguments: &[ExpressionId], ty: Type) -> Rvalue {
        let machine = self.input.machine;
        let builtin = &machine.described_builtins[usize::from(index)];
        let name = &machine[builtin.name];
        // Each XLEN may have an instruction of its own for one builtin.
        let namesakes = machine.described_builtins.iter().rev().filter(|other| machine[other.name] == *name);
        let alike = namesakes.filter(|other| machine[other.prototype] == machine[builtin.prototype]);
        let (mut alike, mut chosen): (Vec<&DescribedBuiltin>, _) = (alike.collect(), None);
        if let Some(&last) = builtin.choice.and_then(|_| arguments.split_off_last()) {
            let value = self.scalar(last);
            let beyond = |other: &DescribedBuiltin| self.rtl.integer(value)?.checked_sub(other.choice?);
            let has_field = builtin.parameters.len() > arguments.len();
            alike.retain(|other| match beyond(other) {
                rest if has_field => machine.builtin_argument_fault(other, arguments.len(), rest).is_none(),
                rest => rest == Some(0),
            });
            let Some(rest) = alike.first().and_then(|other| beyond(other)) else {
                self.error(
                    self.unit[last].location,
                    format!("the last argument of '{name}' must be a constant in its range"),
                );
                return Rvalue::Scalar(self.int_constant(0));
            };
            chosen = has_field.then(|| self.int_constant(rest));
        }
        let mut codes = alike.iter().flat_map(|other| machine[other.pattern].insns().ids());
        let Some(code) = codes.find(|&code| machine.holds(machine[code].guard)) else {
            return self.unsupported(&format!("on this target, '{name}' is"), ty);
        };
        let slots = machine
            .arguments(code)
            .iter()
            .filter(|slot| slot.word.index == 0)
            .map(|slot| (slot.word, slot.constraints));
        let written = machine.results(code).first().map(|slot| (slot.word, slot.constraints));
        let is_double = |(word, class): (GroupWord, _)| !word.is_alone() || machine.holds_wide(class);
        let types =
            arguments.iter().map(|&argument| self.unit[argument].ty).zip(slots).chain([ty].into_iter().zip(written));
        if !types.into_iter().all(|(ty, slot)| self.types.is_void(ty) || self.fits_registers(ty, is_double(slot))) {
            return self.unsupported(&format!("'{name}' has a type that does not fit its register, which is"), ty);
        }
        let mut values: Operands =
            (0..arguments.len()).map(|number| self.described_argument(builtin, arguments, number)).collect();
        // The parameters that receive further results come last.
        let slots = machine.arguments(code).iter().filter(|slot| slot.word.index == 0);
        let receivers: Operands = values.drain(slots.clone().count() - usize::from(chosen.is_some())..).collect();
        for (value, slot) in values.iter_mut().zip(slots) {
            if machine.holds_wide(slot.constraints) {
                *value = self.rtl.resize(*value, Mode::DI, true);
            }
        }
        // A register that the semantics give no mode is a word, or the float that the prototype says.
        let returned =
            if self.types.is_void(ty) || self.types.vector(ty).is_some() { self.word } else { self.mode(ty) };
        let word = self.word;
        let double = if word == Mode::SI { Mode::DI } else { Mode::TI };
        let mode_of = |slot: &InsnResult| match slot.mode {
            _ if is_double((slot.word, slot.constraints)) => {
                if returned.is_float() {
                    returned
                } else {
                    double
                }
            }
            Mode::Void if returned.is_float() => returned,
            Mode::Void => word,
            mode => mode,
        };
        // An instruction that is handed a pointer may reach whatever the pointer's type allows.
        let (arguments, pointers) = arguments.split_at(values.len());
        let pointees = arguments.iter().filter_map(|&argument| self.types.pointee(self.unit[argument].ty));
        let reach = |pointee: Type| Effects::READS | Effects::WRITES.when(!pointee.is_const());
        let effects = pointees.fold(Effects::of(machine[code].flags), |effects, pointee| effects | reach(pointee));
        let all: Operands = values.iter().copied().chain(chosen).collect();
        let (_, results) = self.rtl.whole_insn(machine, (code, effects), &all, mode_of);
        let (outputs, fields) = (machine.opcode_outputs(builtin.opcode), &machine[machine[builtin.opcode].operands]);
        for ((&address, &pointer), &field) in
            receivers.iter().zip(pointers).zip(&machine[builtin.parameters][values.len()..])
        {
            let number = outputs.iter().position(|&output| fields[output].field == field).unwrap_or_default();
            let Some(pointee) = self
                .types
                .pointee(self.unit[pointer].ty)
                .filter(|&it| self.types.is_integer(it) || self.types.is_pointer(it))
            else {
                return self.unsupported(
                    &format!("a result of '{name}' that goes to anything but an integer or a pointer is"),
                    ty,
                );
            };
            let memory = Mode::integer_of_bytes(self.types.size(pointee)).unwrap_or(word);
            let value = self.rtl.resize(results[number], memory.max(Mode::SI), self.types.is_signed(pointee));
            self.rtl.store(address, value, rcc_rtl::Access::new(memory));
        }
        if self.types.is_void(ty) {
            return Rvalue::Void;
        } else if let Some(mode) = self.lanes_mode(ty) {
            let memory = self.temporary(ty);
            self.store_raw(memory, mode, results[0]);
            return Rvalue::Memory(memory);
        }
        let (result, mode) = (results[0], self.rtl.mode(results[0]));
        Rvalue::Scalar(match (mode.is_float(), returned.is_float()) {
            _ if mode == returned && returned.is_float() => result,
            (false, false) if mode < returned => self.rtl.resize(result, returned, self.types.is_signed(ty)),
            (false, false) => self.narrowed(result, ty),
            _ => return self.unsupported(&format!("'{name}' returns a type unlike its instruction's, which is"), ty),
        })
    }

    /// The mode of all the lanes of a GNU vector together.
    fn lanes_mode(&self, ty: Type) -> Option<Mode> {
        self.types.vector(ty).and_then(|_| Mode::integer_of_bytes(self.types.size(ty)))
    }

    fn fits_registers(&self, ty: Type, is_double: bool) -> bool {
        if let Some(mode) = self.lanes_mode(ty) {
            return mode <= self.word && !is_double;
        }
        let widest =
            if self.mode(ty).is_float() { self.target.isa.flen().max(self.word.bits()) } else { self.word.bits() };
        self.types.is_scalar(ty)
            && !self.types.is_complex(ty)
            && self.mode(ty).bits() <= if is_double { 2 * self.word.bits() } else { widest }
    }

    fn described_argument(&mut self, builtin: &DescribedBuiltin, arguments: &[ExpressionId], number: usize) -> Value {
        let machine = self.input.machine;
        let value = match (self.value(arguments[number]), self.lanes_mode(self.unit[arguments[number]].ty)) {
            (Rvalue::Memory(memory), Some(mode)) => self.load_raw(memory, mode, self.word),
            (value, _) => value.scalar(),
        };
        let integer = self.rtl.integer(value);
        // Inlining may yet make it a constant, so selection has the last word.
        if !self.is_optimizing()
            && let Some(message) = machine.builtin_argument_fault(builtin, number, integer)
        {
            self.error(self.unit[arguments[number]].location, message);
        }
        value
    }

    /// `__builtin_prefetch`, which does nothing on a target that cannot.
    pub fn prefetch(&mut self, arguments: &[ExpressionId]) {
        let (machine, address) = (self.input.machine, self.scalar(arguments[0]));
        let plain = if self.constant_argument(arguments[1]) == 0 { "prefetch_r" } else { "prefetch_w" };
        let hinted = format!("{plain}_{}", self.constant_argument(arguments[2]));
        if let Some(code) = machine.named_insn(&hinted).or_else(|| machine.named_insn(plain)) {
            self.rtl.insn(Op::Machine(code, Effects::VOLATILE), &[], &[address]);
        }
    }
}
