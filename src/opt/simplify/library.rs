//! Rules for calls of library functions whose arguments have become constant strings.

use rcc_rtl::{Insn, Value, ValueKind};

use super::Simplifier;
use crate::memory::constant;

impl Simplifier<'_> {
    /// The result of a call that has one, if it is a constant.
    pub fn simplify_library_call(&mut self, call: Insn) -> Option<Value> {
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
}
