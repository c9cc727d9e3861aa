//! Binds the arguments of each call as though they were variables, so that they are followed as those are. What is
//! still in sight after the call is what the debugger is told that the callee was passed.

use rcc_machine::Register;
use rcc_rtl::debug::{Binding, Held};
use rcc_rtl::{Function, Op, Place, Scope, Variable};

use crate::Context;

/// The variables from this one on stand for the integer registers. That of `zero` is for the address that is called.
const FIRST_ARGUMENT: u32 = u32::MAX - 64;

/// The register that a binding stands for, unless it is of a real variable.
pub fn passed_in(binding: &Binding) -> Option<Register> {
    binding.owner.1.as_u32().checked_sub(FIRST_ARGUMENT).map(|number| Register::integer(number as u8))
}

pub fn run(function: &mut Function, context: &mut Context) {
    if function.debug.is_none() || context.options.debug.level < 2 {
        return;
    }
    for insn in function.insns.keys() {
        let (Op::Call(call) | Op::TailCall(call), scope) = (function[insn].op, function[insn].scope) else { continue };
        let places = function[call].signature.parameters.iter().map(|passed| passed.place);
        let passed = [Place::Register(Register::ZERO)].into_iter().chain(places).zip(function[insn].arguments());
        let mut bindings = function.scopes[scope].bindings().to_vec();
        for (place, &value) in passed {
            if let Place::Register(register) = place
                && register.is_integer()
                && function.mode(value).is_integer()
            {
                let owner = (Scope::default(), Variable::from_u32(FIRST_ARGUMENT + register.index() as u32));
                let size = function.mode(value).bytes() as u8;
                bindings.extend(function.settled(Binding {
                    owner,
                    offset: 0,
                    size,
                    is_address: false,
                    held: Held::Value(value),
                }));
            }
        }
        function[insn].scope = function.scope_with(scope, &bindings);
    }
}
