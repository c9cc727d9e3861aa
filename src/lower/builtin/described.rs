//! Builtins that a machine description declares. Each is one insn, which needs no selecting.

use rcc_front::{ExpressionId, Type};
use rcc_machine::{DescribedBuiltin, Mode};
use rcc_rtl::{Effects, Op, Operands, Value};
use smallvec::SmallVec;

use crate::body::Lowering;
use crate::operation::Rvalue;

impl Lowering<'_, '_> {
    pub fn described_builtin(&mut self, index: u16, arguments: &[ExpressionId], ty: Type) -> Rvalue {
        let machine = self.input.machine;
        let builtin = &machine.described_builtins[usize::from(index)];
        let name = &machine[builtin.name];
        // Each XLEN may have an instruction of its own for one builtin.
        let namesakes = machine.described_builtins.iter().rev().filter(|other| machine[other.name] == *name);
        let alike = namesakes.filter(|other| machine[other.prototype] == machine[builtin.prototype]);
        let mut codes = alike.flat_map(|other| machine[other.pattern].insns().ids());
        let Some(code) = codes.find(|&code| machine.holds(machine[code].guard)) else {
            return self.unsupported(&format!("on this target, '{name}' is"), ty);
        };
        let mut types = arguments.iter().map(|&argument| self.unit[argument].ty).chain([ty]);
        if !types.all(|ty| self.types.is_void(ty) || self.fits_one_register(ty)) {
            return self.unsupported(&format!("'{name}' has a type that does not fit a register, which is"), ty);
        }
        let values: Operands =
            (0..arguments.len()).map(|number| self.described_argument(builtin, arguments, number)).collect();
        // A register that the semantics give no mode is a word, or the float that the prototype says.
        let returned = if self.types.is_void(ty) { self.word } else { self.mode(ty) };
        let mode = |mode: Mode| match mode {
            Mode::Void if returned.is_float() => returned,
            Mode::Void => self.word,
            mode => mode,
        };
        let modes: SmallVec<[Mode; 2]> = machine.results(code).iter().map(|result| mode(result.mode)).collect();
        // An instruction that is handed a pointer may reach whatever the pointer's type allows.
        let pointees = arguments.iter().filter_map(|&argument| self.types.pointee(self.unit[argument].ty));
        let reach = |pointee: Type| Effects::READS | Effects::WRITES.when(!pointee.is_const());
        let effects = pointees.fold(Effects::of(machine[code].flags), |effects, pointee| effects | reach(pointee));
        let insn = self.rtl.insn(Op::Machine(code, effects), &modes, &values);
        if self.types.is_void(ty) {
            return Rvalue::Void;
        }
        let result = self.rtl[insn].result();
        Rvalue::Scalar(match (modes[0].is_float(), returned.is_float()) {
            _ if modes[0] == returned && returned.is_float() => result,
            (false, false) if modes[0] < returned => self.rtl.resize(result, returned, self.types.is_signed(ty)),
            (false, false) => self.narrowed(result, ty),
            _ => return self.unsupported(&format!("'{name}' returns a type unlike its instruction's, which is"), ty),
        })
    }

    fn fits_one_register(&self, ty: Type) -> bool {
        let widest =
            if self.mode(ty).is_float() { self.target.isa.flen().max(self.word.bits()) } else { self.word.bits() };
        self.types.is_scalar(ty) && !self.types.is_complex(ty) && self.mode(ty).bits() <= widest
    }

    fn described_argument(&mut self, builtin: &DescribedBuiltin, arguments: &[ExpressionId], number: usize) -> Value {
        let machine = self.input.machine;
        let value = self.scalar(arguments[number]);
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
