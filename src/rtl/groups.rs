//! Machine insns whose operands are wider than a register. Such an operand is a *group* of neighbouring registers, and
//! has a slot for each word.

use rcc_machine::{Code, InsnCode, InsnResult, Mode, TargetMachine};
use smallvec::SmallVec;

use crate::{Builder, Effects, Insn, Op, Operands, Value};

impl Builder<'_> {
    /// Appends an insn, given one argument for each of its operands' first slots, and returns its results in the same
    /// way. `mode_of` gives the mode of a whole result.
    pub fn whole_insn(
        &mut self,
        machine: &TargetMachine,
        (code, effects): (InsnCode, Effects),
        arguments: &[Value],
        mode_of: impl Fn(&InsnResult) -> Mode,
    ) -> (Insn, Operands) {
        let word = self.word_mode();
        let double = Mode::integer_of_bytes((2 * word.bytes()).into()).unwrap_or(word);
        let mut words = Operands::new();
        for (slot, &argument) in machine.arguments(code).iter().filter(|slot| slot.word.index == 0).zip(arguments) {
            if slot.word.is_alone() {
                words.push(argument);
            } else {
                let whole = self.recast(argument, double);
                words.extend([Code::Lo, Code::Hi].map(|half| self.unary(half, word, whole)));
            }
        }

        let slots = machine.results(code);
        let modes: SmallVec<[Mode; 4]> =
            slots.iter().map(|slot| if slot.word.is_alone() { mode_of(slot) } else { word }).collect();
        let insn = self.insn(Op::Machine(code, effects), &modes, &words);
        let written = Operands::from_slice(self[insn].results());
        let mut results = Operands::new();
        for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.word.index == 0) {
            results.push(if slot.word.is_alone() {
                written[index]
            } else {
                let whole = self.pure(Code::Concat, double, &written[index..index + 2]);
                self.recast(whole, mode_of(slot))
            });
        }
        (insn, results)
    }

    /// The same bits in a mode of the same size, or an integer extended to the mode.
    fn recast(&mut self, value: Value, mode: Mode) -> Value {
        if self.mode(value).is_float() == mode.is_float() {
            self.resize(value, mode, true)
        } else {
            self.unary(Code::Bitcast, mode, value)
        }
    }
}
