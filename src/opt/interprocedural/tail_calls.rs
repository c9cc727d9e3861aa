//! Calls that are the last thing a function does. One of the function itself becomes a loop, even if its result is
//! still to be added to or multiplied; any other becomes a jump, if its arguments are all in registers.
//!
//! It assumes that the callee can reach the caller's frame only through an address that has escaped.

use rcc_machine::{Code, Register};
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Builder, Context, Function, Insn, Op, Operands, Place, Value};

use super::{agrees, direct_callee, direct_calls, is_transparent, starts_with};
use crate::analysis::{Aliases, Object, is_tracked};
use crate::cfg;

#[derive(Clone, Copy)]
struct Site {
    block: Block,
    call: Insn,
    /// The operation that is left to do on the result, and its other operand.
    pending: Option<(Code, Value)>,
}

/// Whether a call may be a jump at all. A far one overwrites a register, which the program may have set aside.
pub(super) fn may_jump(context: &Context) -> bool {
    context.options.sibling_calls && !context.set_aside().contains(Register::CALL_TEMPORARY)
}

pub fn run(function: &mut Function, context: &mut Context) {
    let attributes = &context.module[function.symbol].attributes;
    if !may_jump(context) || attributes.interrupt.is_some() || attributes.naked {
        return;
    }
    // The callee might change the vector registers that this function must give back.
    if attributes.keeps_vectors || function.signature.passes_vectors() {
        return;
    }
    let can_jump = |site: &Site| {
        let Op::Call(call) = function[site.call].op else { return false };
        let signature = &function[call].signature;
        let in_registers =
            signature.parameters.iter().all(|passed| matches!(passed.place, Place::Register(_) | Place::Pair(..)));
        site.pending.is_none()
            && in_registers
            && !signature.catches()
            && starts_with(&signature.results, &function.signature.results)
    };
    let sites: Vec<Site> =
        function.layout.iter().filter_map(|&block| site_in(function, block)).filter(can_jump).collect();
    // A function that restores its registers by a call of the library has no way to go on to another.
    let calls = function
        .layout
        .iter()
        .flat_map(|&block| &function[block].insns)
        .filter(|&&it| matches!(function[it].op, Op::Call(_)));
    if sites.is_empty()
        || context.options.save_restore && calls.count() > sites.len()
        || needs_its_frame(function, context)
    {
        return;
    }
    for Site { block, call, .. } in sites {
        if !context.spend_fuel() {
            break;
        }
        let Op::Call(id) = function[call].op else { continue };
        cut_before(function, block, call);
        let data = &mut function[call];
        data.operands.drain(..usize::from(data.result_count));
        (data.op, data.result_count) = (Op::TailCall(id), 0);
        function[block].insns.push(call);
    }
    cfg::clean(function);
}

pub fn loop_recursion(function: &mut Function, context: &mut Context) {
    let symbol = function.symbol;
    if !context.options.sibling_calls || !direct_calls(function).any(|(_, callee)| callee == symbol) {
        return;
    }
    let is_recursion = |site: &Site| {
        let data = &function[site.call];
        matches!(data.op, Op::Call(call) if agrees(&function[call].signature, &function.signature))
            && direct_callee(function, data) == Some(symbol)
    };
    let mut sites: Vec<Site> =
        function.layout.iter().filter_map(|&block| site_in(function, block)).filter(is_recursion).collect();
    let operation = sites.iter().find_map(|site| site.pending).map(|(code, _)| code);
    sites.retain(|site| site.pending.is_none_or(|(code, _)| Some(code) == operation));
    let is_possible = is_transparent(context, symbol) && function.variadic_from.is_none();
    if sites.is_empty() || !is_possible || needs_its_frame(function, context) || !context.spend_fuel() {
        return;
    }
    let header = function.entry();
    let parameter_count = function[header].parameters.len();
    let total = add_entry(function, operation);
    let mut builder = Builder::new(function, header);
    for site in sites {
        cut_before(builder.function, site.block, site.call);
        builder.block = site.block;
        builder.locate_at(site.call);
        let mut arguments = Operands::from_slice(&builder[site.call].arguments()[1..=parameter_count]);
        arguments
            .extend(total.map(|total| site.pending.map_or(total, |(code, other)| builder.binary(code, total, other))));
        builder.jump(header, &arguments);
    }
    if let Some((code, total)) = operation.zip(total) {
        for block in builder.layout.clone() {
            let exit = builder.terminator(block);
            if builder[exit].op == Op::Return {
                builder.block = block;
                builder.locate_at(exit);
                builder[block].insns.pop();
                builder[exit].operands[0] = builder.binary(code, total, builder[exit].argument(0));
                builder.keep(exit);
            }
        }
    }
    cfg::clean(function);
}

/// Puts a new entry before the old one, which gets a parameter for the running total if there is an `operation`.
fn add_entry(function: &mut Function, operation: Option<Code>) -> Option<Value> {
    let (header, entry) = (function.entry(), function.new_block());
    function.layout.insert(0, entry);
    let passed = function.signature.parameters.clone();
    let mut arguments: Operands = passed.iter().map(|passed| function.add_parameter(entry, passed.mode)).collect();
    let total = operation.map(|code| {
        let mode = function.signature.results[0].mode;
        arguments.push(function.constant(mode, (code == Code::Mult).into()));
        function.add_parameter(header, mode)
    });
    let first = function[header].insns[0];
    let mut builder = Builder::new(function, entry);
    builder.locate_at(first);
    builder.jump(header, &arguments);
    total
}

/// Drops `insn` and the rest of its block.
fn cut_before(function: &mut Function, block: Block, insn: Insn) {
    let data = &mut function[block];
    while data.insns.pop().is_some_and(|last| last != insn) {}
    data.edges.clear();
}

/// Whether a callee may have been given a pointer into the frame.
fn needs_its_frame(function: &Function, context: &Context) -> bool {
    let mut insns = function.layout.iter().flat_map(|&block| &function[block].insns);
    if function.calls_returns_twice
        || insns.any(|&insn| matches!(function[insn].op, Op::StackAllocate | Op::FrameAddress))
    {
        return true;
    }
    function.slots.values().any(|slot| slot.size > 0 || slot.kind != rcc_rtl::SlotKind::Local)
        && Aliases::new(function, context, &ControlFlow::of(function))
            .escaped()
            .any(|object| matches!(object, Object::Slot(_)))
}

/// The insns of a block that do something, last first.
fn work_of(function: &Function, block: Block) -> impl Iterator<Item = Insn> + '_ {
    let is_work = |&insn: &Insn| !matches!(function[insn].op, Op::LifetimeStart(_) | Op::LifetimeEnd(_));
    function[block].insns.iter().rev().copied().filter(is_work)
}

fn site_in(function: &Function, block: Block) -> Option<Site> {
    let mut earlier = work_of(function, block).skip(1);
    let last = earlier.next()?;
    let data = &function[last];
    match data.op {
        Op::Call(_) => data.results().starts_with(&returned_from(function, block)?).then_some(Site {
            block,
            call: last,
            pending: None,
        }),
        Op::Pure(code @ (Code::Plus | Code::Mult)) if is_tracked(function.mode(data.result())) => {
            let call = earlier.next().filter(|&call| matches!(function[call].op, Op::Call(_)))?;
            let &[result] = function[call].results() else { return None };
            let mut others = data.arguments().iter().copied().filter(|&operand| operand != result);
            let other = others.next()?;
            if others.next().is_some() {
                return None;
            }
            (returned_from(function, block)?[..] == [data.result()]).then_some(Site {
                block,
                call,
                pending: Some((code, other)),
            })
        }
        _ => None,
    }
}

/// The values that the function returns straight after `block`.
fn returned_from(function: &Function, block: Block) -> Option<Operands> {
    let exit = &function[function.terminator(block)];
    if exit.op != Op::Jump {
        return (exit.op == Op::Return).then(|| exit.arguments().into());
    }
    let edge = &function[block].edges[0];
    let exit = &function[function.terminator(edge.target)];
    let passed = |&value: &Value| {
        let column = function[edge.target].parameters.iter().position(|&parameter| parameter == value);
        column.map_or(value, |column| edge.arguments[column])
    };
    (exit.op == Op::Return && work_of(function, edge.target).nth(1).is_none())
        .then(|| exit.arguments().iter().map(passed).collect())
}
