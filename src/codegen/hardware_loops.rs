//! Loops that the hardware counts. The optimizer has given each candidate a counter that only `count_turn` and the loop's
//! branch touch. Where such a loop is still one block of plain instructions, those two are left out of the output.
//!
//! It assumes that the linker leaves alone an instruction that names no symbol.

use rcc_machine::{FieldKind, LoopUsage, OpcodeKind, Register, TemplateLine};
use rcc_rtl::{Block, Builder, Function, Insn, Op, ValueKind};

use crate::{Context, emit, liveness};

/// A loop has no compressed instructions, and starts at a multiple of this.
pub const INSTRUCTION_BYTES: u64 = 4;

pub struct CountedLoop {
    pub usage: LoopUsage,
    pub counter: Register,
    /// The insn that steps the counter.
    pub step: Insn,
    pub exit: Block,
    /// How many instructions must be added, which do nothing.
    pub padding: u64,
}

/// An interrupt handler keeps the loop that it has interrupted from the functions that it calls.
pub fn protect(function: &mut Function, context: &mut Context) {
    let (machine, attributes) = (context.machine, &context.module[function.symbol].attributes);
    let Some(usage) = machine.loop_usage() else { return };
    if attributes.interrupt.is_none() || attributes.naked {
        return;
    }
    let [save, restore] =
        [usage.save, usage.restore].map(|it| machine[it].insns().ids().next().expect("it is an insn"));
    let (entry, word) = (function.entry(), function.word_mode());
    let mut builder = Builder::new(function, entry);
    for block in builder.layout.clone() {
        for insn in builder.rebuild(block) {
            builder.locate_at(insn);
            let is_call = match builder[insn].op {
                Op::Machine(code, _) => machine[code].flags.is_call,
                op => matches!(op, Op::Call(_)),
            };
            let state = is_call.then(|| [(); 3].map(|()| builder.new_variable(word)));
            state.iter().for_each(|state| _ = emit::insn(&mut builder, machine, save, state, &[]));
            builder.keep(insn);
            state.iter().for_each(|state| _ = emit::insn(&mut builder, machine, restore, &[], state));
        }
    }
}

/// How many instructions an insn is, if those may all be in a loop.
fn instruction_count(function: &Function, insn: Insn, context: &Context) -> Option<u64> {
    let (Op::Machine(code, _), machine) = (function[insn].op, context.machine) else { return None };
    let (flags, lines) = (machine[code].flags, &machine[machine[code].template]);
    let names_symbol = function[insn].operands.iter().any(|&it| matches!(function.kind(it), ValueKind::Symbol(..)));
    if flags.is_branch || flags.is_call || flags.is_volatile || names_symbol {
        return None;
    }
    let is_plain = |line: &TemplateLine| {
        let &TemplateLine::Instruction { opcodes, .. } = line else { return false };
        machine.line_opcode(opcodes).is_some_and(|opcode| {
            let opcode = &machine[opcode];
            machine[opcode.effects].flow == rcc_machine::Flow::Next
                && (opcode.kind != OpcodeKind::Instruction || u64::from(opcode.size) == INSTRUCTION_BYTES)
        })
    };
    lines.iter().all(is_plain).then_some(lines.len() as u64)
}

pub fn counted(function: &Function, block: Block, context: &Context) -> Option<CountedLoop> {
    let exit = match &function[block].edges[..] {
        [again, exit] | [exit, again] if again.target == block => exit.target,
        _ => return None,
    };
    let (usage, (&test, body)) = (context.machine.loop_usage()?, function[block].insns.split_last()?);
    let code = emit::standard_insn(context.machine, "count_turn");
    let &step = body.iter().find(|&&insn| matches!(function[insn].op, Op::Machine(own, _) if own == code))?;
    let counter = liveness::writes(function, step).first()?;
    let mut count = 0;
    for &insn in body.iter().filter(|&&insn| insn != step) {
        let touched = liveness::reads(function, insn) | liveness::changes(function, insn, context);
        if touched.contains(counter) {
            return None;
        }
        count += instruction_count(function, insn, context)?;
    }
    // A macro, such as that for a constant, may be several instructions.
    let longest =
        body.iter().filter_map(|&insn| if let Op::Machine(code, _) = function[insn].op { Some(code) } else { None });
    let longest = 2 * longest.map(|code| u64::from(context.machine[code].length)).sum::<u64>();
    let padding = u64::from(usage.least_instructions).saturating_sub(count);
    let reach = context.machine.opcode_fields(usage.setup).find(|field| field.kind == FieldKind::PcRelative)?.maximum;
    let fits = longest + (padding + 1) * INSTRUCTION_BYTES <= reach as u64;
    (fits && liveness::reads(function, test).contains(counter)).then_some(CountedLoop {
        usage,
        counter,
        step,
        exit,
        padding,
    })
}
