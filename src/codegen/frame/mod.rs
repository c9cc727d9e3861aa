//! The stack frame: lays it out, turns frame addresses and the allocator's moves into instructions, and adds the prologue
//! and epilogues. Afterwards only jumps, calls, returns, traps and asms are not `Machine` insns.
//!
//! It assumes that the stack is aligned as the ABI says on entry, and that nothing may be kept below the stack pointer.
//! It takes no register that the program has reserved.

mod interrupt;
mod limits;
mod plan;
mod prologue;
mod pushes;
mod resolve;
mod shrink_wrap;
mod transfer;

use rcc_base::Diagnostic;
use rcc_machine::{Register, RegisterSet};
use rcc_regalloc::FrameRegisters;
use rcc_rtl::{Function, Op, Place};

use plan::Frame;

use crate::Context;
use crate::notes::StackUsage;
pub(crate) use pushes::Pushes;
pub(crate) use transfer::FoundTransfers;

pub fn run(function: &mut Function, context: &mut Context) {
    let registers = FrameRegisters::of(function, context);
    if let Some((register, role)) = needed_but_set_aside(function, registers, context) {
        let name = context.machine.register_name(register);
        let message = format!("this function needs {name} as the {role}, but the program has set it aside");
        return context.diagnostics.error(context.module[function.symbol].location, message);
    }
    if let Err(diagnostic) = check_asms(function, registers, context) {
        return context.diagnostics.report(diagnostic);
    }
    let frame = match Frame::plan(function, registers, context) {
        Ok(frame) => frame,
        Err(diagnostic) => return context.diagnostics.report(diagnostic),
    };
    let slack = if registers.is_realigned { frame.alignment } else { 0 };
    let usage = StackUsage { bytes: (frame.size + slack) as u64, is_dynamic: registers.is_dynamic };
    context.unit.stack_usage[function.symbol] = Some(usage);
    limits::check(function, &frame, usage, context);
    if let Some(mut debug) = function.debug.take() {
        function.slots.keys().for_each(|slot| debug.slot_addresses[slot] = frame.lasting_address(function, slot));
        function.debug = Some(debug);
    }
    if context.options.records_calls {
        context.unit.call_sites[function.symbol] = crate::notes::CallSites::of(function);
    }
    let regions = shrink_wrap::regions(function, &frame, context);
    resolve::run(function, &frame, context);
    prologue::insert(function, &frame, &regions, context);
}

/// A register that the function cannot help writing, and what it is for.
fn needed_but_set_aside(
    function: &Function,
    frame: FrameRegisters,
    context: &Context,
) -> Option<(Register, &'static str)> {
    let set_aside = context.set_aside();
    if set_aside.is_empty() {
        return None;
    }
    if let Some(register) = (frame.registers() & set_aside).first() {
        return Some((register, role(register)));
    }
    let insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    let signatures = insns.filter_map(|&insn| match function[insn].op {
        Op::Call(call) | Op::TailCall(call) => Some(&function.calls[call].signature),
        _ => None,
    });
    let passed = signatures.flat_map(|signature| signature.parameters.iter().chain(&signature.results));
    let mut registers = passed.chain(&function.signature.results).flat_map(|passed| match passed.place {
        Place::Register(register) | Place::Split(register) => [Some(register), None],
        Place::Pair(low, high) => [Some(low), Some(high)],
        Place::Stack(_) => [None, None],
    });
    let register = registers.find_map(|register| register.filter(|&it| set_aside.contains(it)))?;
    Some((register, "place of an argument or a result"))
}

fn role(register: Register) -> &'static str {
    if register == Register::FRAME_POINTER { "frame pointer" } else { "base of its aligned objects" }
}

/// An asm may not overwrite a register through which the frame is addressed.
fn check_asms(function: &Function, registers: FrameRegisters, context: &Context) -> Result<(), Diagnostic> {
    if function.asms.is_empty() {
        return Ok(());
    }
    for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
        let Op::Asm(asm) = function[insn].op else { continue };
        let pinned: RegisterSet = function[asm].operands.iter().filter_map(|operand| operand.pinned).collect();
        if let Some(register) = ((pinned | function[asm].clobbers) & registers.registers()).first() {
            let (name, role) = (context.machine.register_name(register), role(register));
            let message = format!("{name} cannot be used in 'asm' here: this function needs it as the {role}");
            return Err(Diagnostic::error(function[insn].location, message));
        }
    }
    Ok(())
}
