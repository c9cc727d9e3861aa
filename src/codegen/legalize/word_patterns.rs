//! Operations on floats that no register holds whole, but whose words an instruction takes.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Effects, Op, Value};

use super::{Legalizer, Parts};
use crate::emit::{self, Operand};

impl Legalizer<'_, '_, '_> {
    /// The words of the result, if the description has a pattern for the operation.
    pub(super) fn by_word_pattern(&mut self, code: Code, mode: Mode, arguments: &[Value]) -> Option<Parts> {
        let (machine, from) = (self.context.machine, self.builder.mode(arguments[0]));
        if !machine.abilities().has_float_state {
            return None;
        }
        let pattern_for = |code: Code| machine.enabled_pattern(&format!("words_{code}.{mode}.{from}"));
        if code.is_comparison() && !matches!(code, Code::Eq | Code::Lt | Code::Le) {
            pattern_for(Code::Lt)?;
            let holds = self.restate(|builder, _| compare_by_order(builder, code, arguments[0], arguments[1]));
            return Some(self.parts(holds));
        }
        let pattern = pattern_for(code)?;
        let result_count = if self.is_legal_mode(mode) { 1 } else { self.shape(mode).1 as usize };
        let mut operands = vec![Operand::Output; result_count];
        for &argument in arguments {
            let words = if self.is_legal(argument) { Parts::from_slice(&[argument]) } else { self.parts(argument) };
            operands.extend(words.into_iter().map(Operand::Input));
        }
        let insn = emit::pattern(&mut self.builder, machine, pattern, &operands);
        // Later passes see only integers here, and could not tell that it rounds and raises flags.
        if let Op::Machine(_, effects) = &mut self.builder[insn].op {
            *effects = Effects::VOLATILE;
        }
        let results = Parts::from_slice(self.builder[insn].results());
        Some(if result_count == 1 { self.parts(results[0]) } else { results })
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
