//! Operations on values that no register holds whole, but that an instruction takes in a group of registers.

use rcc_machine::{Code, Leaf, Mode};
use rcc_rtl::{Effects, Value};
use smallvec::SmallVec;

use super::{Legalizer, Parts};

impl Legalizer<'_, '_, '_> {
    /// The words of the result, if the description has a pattern for the operation.
    pub(super) fn by_group_pattern(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Option<Parts> {
        let (machine, from) = (self.context.machine, self.builder.mode(arguments[0]));
        if !self.abilities.has_groups {
            return None;
        }
        let leaves: SmallVec<[Leaf; 3]> =
            arguments.iter().map(|&value| Leaf::Value(self.builder.mode(value))).collect();
        let find = |code| machine.find_insn(code, mode, &leaves).filter(|&insn| machine[insn].flags.has_groups);
        if code.is_comparison() && !matches!(code, Code::Eq | Code::Lt | Code::Le) {
            find(Code::Lt)?;
            let holds = self.restate(|builder, _| compare_by_order(builder, code, arguments[0], arguments[1]));
            return Some(self.parts(holds));
        }

        // Later passes see only integers here, and could not tell that it rounds and raises flags.
        let insn = (find(code)?, Effects::VOLATILE.when(mode.is_float() || from.is_float()));
        let (_, results) = self.restate(|builder, _| builder.whole_insn(machine, insn, arguments, |_| mode));
        Some(self.parts(results[0]))
    }
}

/// Makes any comparison of floats from `eq`, `lt` and `le`, which all fail for a NaN.
fn compare_by_order(builder: &mut rcc_rtl::Builder, code: Code, left: Value, right: Value) -> Value {
    let mut test = |code, left, right| builder.pure(code, Mode::SI, &[left, right]);
    match code {
        Code::Gt | Code::Ge => test(code.swapped(), right, left),
        Code::Ordered | Code::Ltgt => {
            let is_ordered = code == Code::Ordered;
            let (first, second) = match is_ordered {
                true => (test(Code::Eq, left, left), test(Code::Eq, right, right)),
                false => (test(Code::Lt, left, right), test(Code::Lt, right, left)),
            };
            builder.binary(if is_ordered { Code::And } else { Code::Ior }, first, second)
        }
        _ => {
            let opposite = test(code.reversed(true), left, right);
            builder.binary_constant(Code::Xor, opposite, 1)
        }
    }
}
