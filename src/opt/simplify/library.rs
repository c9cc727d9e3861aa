//! Rules for calls of library functions of whose arguments enough has become known.

use rcc_machine::{Code, Mode};
use rcc_rtl::{Insn, Value, ValueKind};

use super::Simplifier;
use crate::memory::constant;

const MOST_SQUARES: u32 = 5;

impl Simplifier<'_> {
    /// The result of a call that has one, if it can be had without the call.
    pub fn simplify_library_call(&mut self, call: Insn) -> Option<Value> {
        if let Some(root) = self.root_without_errno(call) {
            return Some(root);
        }
        let (context, data) = (self.context, &self[call]);
        let string = |value: Value| match self.kind(value) {
            ValueKind::Symbol(symbol, offset) => constant::string(context, symbol, offset),
            _ => None,
        };
        let text = string(*data.arguments().get(1)?)?;
        let ValueKind::Symbol(callee, 0) = self.kind(data.argument(0)) else { return None };
        let mode = self.mode(data.result());
        if !mode.is_integer() {
            return None;
        }
        let result = match (context.library_name(callee)?, &data.arguments()[2..]) {
            (b"strlen", []) => text.len() as i64,
            (b"strcmp", &[other]) => text.cmp(string(other)?) as i64,
            _ => return None,
        };
        Some(self.constant(mode, result))
    }

    /// The library is called for a square root only to set `errno`, which a sum of squares never needs.
    fn root_without_errno(&mut self, call: Insn) -> Option<Value> {
        let &[callee, square] = self[call].arguments() else { return None };
        let (ValueKind::Symbol(callee, 0), mode) = (self.kind(callee), self.mode(square)) else { return None };
        let is_plain = mode == self.mode(self[call].result())
            && matches!((mode, self.context.library_name(callee)?), (Mode::SF, b"sqrtf") | (Mode::DF, b"sqrt"))
            && self.context.machine.can(Code::Sqrt, mode)
            && self.is_sum_of_squares(square, MOST_SQUARES);
        is_plain.then(|| self.same_mode(Code::Sqrt, square))
    }

    fn is_sum_of_squares(&self, value: Value, most: u32) -> bool {
        match self.operation_of(value) {
            Some((Code::Mult, &[left, right])) => left == right,
            Some((Code::Plus | Code::FloatExtend, terms)) if most > 1 => {
                terms.iter().all(|&term| self.is_sum_of_squares(term, most - 1))
            }
            _ => false,
        }
    }
}
