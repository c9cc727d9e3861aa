//! Which operations may run where the source would not have run them.
//!
//! Every pass that moves an operation ahead of a branch asks here, and then calls [`speculate`].

use rcc_machine::{Code, Machine, Mode, Rtx};
use rcc_rtl::{Context, Effects, Function, Insn, Op};

/// Whether the insn cannot trap, raise a floating-point flag or become a call that might do either.
pub fn may_speculate(function: &Function, context: &Context, insn: Insn) -> bool {
    let data = &function[insn];
    match data.op {
        Op::Pure(code @ (Code::Div | Code::Udiv | Code::Mod | Code::Umod)) if !has_float(function, insn) => {
            // The library's routine may trap or loop on a divisor of zero, and on the one quotient that overflows.
            let is_harmless = function
                .integer(data.argument(1))
                .is_some_and(|divisor| divisor != 0 && (divisor != -1 || matches!(code, Code::Udiv | Code::Umod)));
            is_harmless || context.machine.can(code, function.mode(data.result()))
        }
        Op::Pure(code) | Op::Branch(code) if has_float(function, insn) && !only_moves_bits(code) => {
            // A machine that can order floats can make every comparison of them.
            let (code, mode) =
                if code.is_comparison() { (Code::Lt, Mode::SI) } else { (code, function.mode(data.result())) };
            !may_raise(function, context, insn)
                && context.machine.cost(code, mode, function.mode(data.argument(0))).is_some()
        }
        Op::Pure(_) | Op::Branch(_) | Op::Copy => true,
        Op::Machine(_, effects) => effects == Effects::NONE && !may_raise(function, context, insn),
        _ => false,
    }
}

/// Prepares an insn to run ahead of its guard, which may have been all that kept it from overflowing.
pub fn speculate(function: &mut Function, insn: Insn) {
    function[insn].no_signed_wrap = false;
}

/// Whether the insn may set a floating-point flag that the program can test.
pub fn may_raise(function: &Function, context: &Context, insn: Insn) -> bool {
    let (data, options) = (&function[insn], context.options);
    if !options.trapping_math || !has_float(function, insn) || !context.machine.abilities().has_float_state {
        return false;
    }
    match data.op {
        // A double holds every 32-bit integer.
        Op::Pure(Code::Float | Code::UnsignedFloat) => {
            function.mode(data.result()) < Mode::DF || function.mode(data.argument(0)) > Mode::SI
        }
        Op::Pure(code) | Op::Branch(code) => raises(code, options.signaling_nans),
        Op::Machine(code, _) => {
            let machine = context.machine;
            tree_raises(machine, &machine[machine[machine[code].pattern].rtl], options.signaling_nans)
        }
        _ => false,
    }
}

fn has_float(function: &Function, insn: Insn) -> bool {
    function[insn].operands.iter().any(|&operand| function.mode(operand).is_float())
}

fn only_moves_bits(code: Code) -> bool {
    use Code::*;
    matches!(code, Neg | Abs | Copysign | Bitcast | IfThenElse | Lo | Hi | Concat)
}

fn raises(code: Code, signaling_nans: bool) -> bool {
    use Code::*;
    let is_quiet = code.is_quiet_comparison() || matches!(code, Smin | Smax | FloatExtend);
    !only_moves_bits(code) && (signaling_nans || !is_quiet)
}

fn tree_raises(machine: &Machine, rtx: &Rtx, signaling_nans: bool) -> bool {
    let children = &machine[rtx.children];
    let is_float = rtx.mode.is_float() || children.iter().any(|child| child.mode.is_float());
    let computes = rtx.code.is_operation() || matches!(rtx.code, Code::Unspec | Code::MatchOperator);
    is_float && computes && raises(rtx.code, signaling_nans)
        || children.iter().any(|child| tree_raises(machine, child, signaling_nans))
}
