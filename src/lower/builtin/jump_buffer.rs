//! `__builtin_setjmp` and `__builtin_longjmp`, which are calls of two routines that the unit carries with it.
//!
//! Their buffer has no room for the callee-saved registers. None is needed: a function that calls something which
//! returns twice keeps nothing in a register across that call, and saves them all for its own caller.

use rcc_base::{Location, Name};
use rcc_front::{ExpressionId, Type};
use rcc_machine::{Register, RegisterSet};
use rcc_rtl::{FileScopeAsm, Op, Value};

use crate::abi::Argument;
use crate::body::Lowering;

const SET_JUMP: &str = "__rcc_setjmp";
const LONG_JUMP: &str = "__rcc_longjmp";

impl Lowering<'_, '_> {
    pub fn set_jump(&mut self, buffer: ExpressionId) -> Value {
        let buffer = self.jump_buffer(buffer);
        self.clobber(self.input.machine.callee_saved_registers() - RegisterSet::only(Register::FRAME_POINTER));
        let outcome = self.call_library(SET_JUMP, &[buffer], Type::INT).scalar();
        if let Some(call) = self.rtl.calls.values_mut().next_back() {
            call.returns_twice = true;
        }
        self.rtl.calls_returns_twice = true;
        outcome
    }

    pub fn long_jump(&mut self, buffer: ExpressionId) {
        let buffer = self.jump_buffer(buffer);
        self.call_library(LONG_JUMP, &[buffer], Type::VOID);
        self.terminate(Op::Unreachable, &[], Vec::new());
    }

    /// Evaluates the buffer's address, and adds the routines to the unit if this is their first use.
    fn jump_buffer(&mut self, buffer: ExpressionId) -> Argument {
        let buffer = Argument::pointer(self.scalar(buffer));
        let module = &mut self.symbols.module;
        if [SET_JUMP, LONG_JUMP].iter().all(|name| module.lookup(Name::new(name)).is_none()) {
            let text = format!(".set .Lword, {}\n{}", self.word.bytes(), include_str!("jump_buffer.s"));
            module.asms.push(FileScopeAsm { text: Name::new(&text), location: Location::NONE, position: u32::MAX - 1 });
        }
        buffer
    }
}
