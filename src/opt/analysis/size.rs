//! Estimates of how many machine instructions generic code becomes. An operation on registers has the size that the target
//! gives it. The numbers here are for what the back end builds where the target has no pattern.

use rcc_machine::{Code, Cost, Mode, TargetMachine};
use rcc_rtl::{Block, Function, Insn, InsnData, Op, Value, ValueKind};

const BRANCH_AND_MOVE: u32 = 2;
const SHIFTS_AND_OR: u32 = 3;

pub fn of_function(function: &Function, machine: &TargetMachine) -> u32 {
    function.layout.iter().map(|&block| of_block(function, machine, block)).sum()
}

/// The size of a function, if that is at most `limit`. It does not read all of a large one.
pub fn of_small_function(function: &Function, machine: &TargetMachine, limit: u32) -> Option<u32> {
    let add = |size: u32, &block: &Block| Some(size + of_block(function, machine, block)).filter(|&size| size <= limit);
    function.layout.iter().try_fold(0, add)
}

pub fn of_block(function: &Function, machine: &TargetMachine, block: Block) -> u32 {
    of_insns(function, machine, block, |_| true)
}

/// The size of the insns of `block` that `counts`, which sees each in turn.
pub fn of_insns(
    function: &Function,
    machine: &TargetMachine,
    block: Block,
    mut counts: impl FnMut(&InsnData) -> bool,
) -> u32 {
    let mut size = 0;
    // A sum with a constant is free if it is the address of the next access.
    let mut displaced = None;
    for &insn in &function[block].insns {
        let data = &function[insn];
        if !counts(data) {
            continue;
        }
        size += of_insn(function, machine, insn);
        match data.op {
            Op::Pure(Code::Plus) if function.integer(data.argument(1)).is_some() => displaced = Some(data.result()),
            Op::Load | Op::Store if displaced.take() == Some(data.argument(0)) => size -= 1,
            _ => {}
        }
    }
    size
}

fn of_double_word(function: &Function, code: Code, data: &InsnData) -> u32 {
    let is_extended = |&value: &Value| {
        function.definition(value).is_some_and(|it| matches!(it.op, Op::Pure(Code::ZeroExtend | Code::SignExtend)))
    };
    let moves_words =
        || function.integer(data.argument(1)).is_some_and(|count| count >= function.word_mode().bits().into());
    match code {
        Code::ZeroExtend => 0,
        Code::SignExtend => 1,
        Code::Ashift | Code::Lshiftrt | Code::Ashiftrt if moves_words() => 1,
        Code::And | Code::Ior | Code::Xor | Code::Not => 2,
        Code::Mult if data.arguments().iter().all(is_extended) => 2,
        _ => 4,
    }
}

/// What the target takes for an operation.
pub fn cost_of(function: &Function, machine: &TargetMachine, code: Code, data: &InsnData) -> Option<Cost> {
    machine.cost(code, function.mode(data.result()), function.mode(data.argument(0)))
}

/// Whether the insn is a call, or arithmetic on floats that will become one.
pub fn becomes_call(function: &Function, machine: &TargetMachine, data: &InsnData) -> bool {
    match data.op {
        Op::Call(_) => true,
        Op::Pure(code @ (Code::Plus | Code::Minus | Code::Mult | Code::Div)) => {
            function.mode(data.result()).is_float() && cost_of(function, machine, code, data).is_none()
        }
        _ => false,
    }
}

fn of_operation(function: &Function, machine: &TargetMachine, code: Code, data: &InsnData) -> u32 {
    let call = 1 + data.arguments().len() as u32;
    let is_float = || data.operands.iter().any(|&value| function.mode(value).is_float());
    match (cost_of(function, machine, code, data), code) {
        (_, Code::Bitcast) => 1,
        // A comparison is mostly a part of a branch or a choice, and a constant factor or divisor is taken apart.
        (Some(_), _) if code.is_comparison() => 1,
        (_, Code::Mult | Code::Div | Code::Udiv | Code::Mod | Code::Umod)
            if function.integer(data.argument(1)).is_some() =>
        {
            1
        }
        (Some(cost), _) => cost.bytes.div_ceil(Cost::SIMPLE.bytes),
        (None, Code::Smin | Code::Smax | Code::Umin | Code::Umax | Code::Abs | Code::Neg) => BRANCH_AND_MOVE,
        (None, Code::Rotate | Code::Rotatert) => SHIFTS_AND_OR,
        (None, Code::Mult | Code::Div | Code::Udiv | Code::Mod | Code::Umod) => call,
        (None, Code::Clz | Code::Ctz | Code::Popcount | Code::Bswap) => call,
        (None, _) if is_float() => call,
        (None, _) => 1,
    }
}

pub fn of_insn(function: &Function, machine: &TargetMachine, insn: Insn) -> u32 {
    let data = &function[insn];
    let words = |value: Value| {
        let mode = function.mode(value);
        if mode.is_integer() && mode > function.word_mode() { mode.bytes() / function.word_mode().bytes() } else { 1 }
    };
    let is_symbol = |value: Value| u32::from(matches!(function.kind(value), ValueKind::Symbol(..)));
    // An access that may be misaligned is made piece by piece. That is no reason to keep it out of line for speed: its
    // place may prove to be aligned, or its bytes constant.
    let more_pieces = || {
        let unit = data.access.alignment() as u32;
        if unit < function.word_mode().bytes() { (data.access.mode.bytes() / unit).saturating_sub(1) } else { 0 }
    };
    let is_in_pieces = || function.for_size && function.is_variable(data.argument(0)) && more_pieces() > 0;
    match data.op {
        Op::Load if is_in_pieces() => 1 + 3 * more_pieces(),
        Op::Store if is_in_pieces() => 1 + 2 * more_pieces(),
        Op::Nop | Op::Opaque | Op::LifetimeStart(_) | Op::LifetimeEnd(_) | Op::IsConstant | Op::ObjectSize(_) => 0,
        Op::Jump | Op::Unreachable | Op::VectorPart(_) | Op::VectorJoin => 0,
        Op::Pure(Code::SignExtend) if function.word_mode() == Mode::DI => 0,
        Op::Pure(Code::Truncate | Code::Lo | Code::Hi | Code::Concat) => 0,
        Op::Pure(Code::IfThenElse) => BRANCH_AND_MOVE * words(data.result()),
        Op::Pure(code) if words(data.result()) == 2 => of_double_word(function, code, data),
        Op::Pure(code) => {
            of_operation(function, machine, code, data)
                + data.arguments().iter().map(|&value| is_symbol(value)).sum::<u32>()
        }
        Op::Load => words(data.result()) + is_symbol(data.argument(0)),
        Op::Store => words(data.argument(1)) + is_symbol(data.argument(0)),
        Op::BlockCopy | Op::BlockSet => 5,
        Op::Call(_) | Op::TailCall(_) => 1 + data.arguments().len() as u32,
        Op::Switch(switch) | Op::TableJump(switch) => (2 * function[switch].cases.len() as u32).min(12),
        Op::Asm(asm) => {
            let text = function[asm].template.as_bytes();
            1 + text.iter().filter(|&&byte| byte == b'\n' || byte == b';').count().min(8) as u32
        }
        _ => 1,
    }
}
