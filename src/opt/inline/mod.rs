//! Inlining. Callees have been through this pass first, so a body is judged and copied as it is once optimized.
//!
//! A round chooses among the function's calls, the best bargains first, and splices them all in. If that may have made
//! an indirect call direct, the function is simplified and another round follows.
//!
//! It assumes that the body in sight is the one that the call would reach, unless the linker may replace it, and that
//! the callee does not depend on having a frame of its own.

mod cost;
mod splice;
mod summary;

use std::borrow::Cow;

use rcc_base::Diagnostic;
use rcc_machine::Code;
use rcc_rtl::{Context, Function, Inlining, Insn, Module, Op, Signature, Symbol, SymbolKind, ValueKind};

use self::summary::Summaries;
use crate::analysis::size;
use crate::interprocedural::{agrees, direct_calls, effects};
use crate::memory::sroa;
use crate::{cfg, gvn};

const MOST_ROUNDS: u32 = 3;
/// A larger function is seldom inlined in its turn, so simplifying it can wait for the later passes.
const GREATEST_SIMPLIFIED: u32 = 150;
/// Functions that must be inlined can multiply one another without end.
const MOST_INSNS: usize = 8_000_000;

/// What the inliner keeps from function to function.
pub struct Inliner {
    summaries: Summaries,
    is_any_required: bool,
}

impl Inliner {
    pub fn new(module: &Module) -> Inliner {
        Inliner { summaries: Summaries::default(), is_any_required: is_any_required(module) }
    }

    /// Whether the function may have a call that must be inlined.
    pub fn may_be_required(&self, function: &Function, module: &Module) -> bool {
        self.is_any_required && names_required(function, module)
    }
}

pub fn run(function: &mut Function, context: &mut Context, Inliner { summaries, .. }: &mut Inliner) {
    effects::apply(function, context);
    for _ in 0..MOST_ROUNDS {
        let calls = cost::choose(function, context, summaries);
        if calls.is_empty() {
            break;
        }
        let may_expose_call =
            |&(_, callee): &(Insn, Symbol)| summaries.of(callee).is_none_or(|callee| callee.calls_indirectly);
        let may_expose_calls = calls.iter().any(may_expose_call)
            && calls.iter().any(|&(call, _)| passes_function(function, context, call));
        splice::inline_calls(function, context, &calls);
        if may_expose_calls || size::of_small_function(function, context.machine, GREATEST_SIMPLIFIED).is_some() {
            sroa::run(function, context);
            gvn::run(function, context);
        } else {
            cfg::clean_tidied(function);
        }
        if !may_expose_calls {
            break;
        }
    }
}

/// Whether an argument is the address of a function, or of something that may hold one.
fn passes_function(function: &Function, context: &Context, call: Insn) -> bool {
    function[call].arguments()[1..].iter().any(|&argument| match function.kind(argument) {
        ValueKind::Symbol(symbol, _) => context.module[symbol].kind != SymbolKind::Literal,
        kind => matches!(kind, ValueKind::Frame(..)),
    })
}

/// Whether the unit has an `always_inline` function.
pub(crate) fn is_any_required(module: &Module) -> bool {
    module.symbols.values().any(|data| data.attributes.inlining == Inlining::Always)
}

/// Whether the function names one that must be inlined, or once did.
pub(crate) fn names_required(function: &Function, module: &Module) -> bool {
    function.symbols().any(|symbol| module[symbol].attributes.inlining == Inlining::Always)
}

/// Notes what the callers of a finished function need to know of it.
pub fn summarize(function: &mut Function, context: &mut Context, inliner: &mut Inliner) {
    effects::infer(function, context);
    inliner.summaries.record(function, context);
}

/// Inlines the calls of `always_inline` functions that are left, and reports those that cannot be.
pub fn run_required(function: &mut Function, context: &mut Context, inliner: &mut Inliner) {
    if !inliner.may_be_required(function, context.module) {
        return;
    }
    loop {
        let is_required =
            |&(_, callee): &(Insn, Symbol)| context.module[callee].attributes.inlining == Inlining::Always;
        let calls: Vec<_> = direct_calls(function).filter(is_required).collect();
        if calls.is_empty() {
            return;
        }
        let mut has_failed = false;
        for &(call, callee) in &calls {
            if let Some(reason) = obstacle(function, context, call, callee) {
                let data = &context.module[callee];
                let message = format!("inlining failed in call to 'always_inline' '{}': {reason}", data.name);
                context.diagnostics.report(
                    Diagnostic::error(data.location, message).with_note(function[call].location, "called from here"),
                );
                has_failed = true;
            }
        }
        if has_failed {
            return;
        }
        splice::inline_calls(function, context, &calls);
        cfg::remove_unreachable(function);
    }
}

/// Whether a body that was lowered for a richer instruction set can be compiled for this one.
fn is_portable(body: &Function, context: &Context, trusts_asm: bool) -> bool {
    let machine = context.machine;
    body.layout.iter().flat_map(|&block| &body[block].insns).all(|&insn| match body[insn].op {
        Op::Asm(_) => trusts_asm,
        Op::Vector(op) => trusts_asm && machine.holds(machine[op.opcode()].guard),
        Op::VectorLength(_) => trusts_asm && machine.vector_unit().is_some(),
        Op::Machine(code, _) => machine.holds(machine[code].guard),
        op @ (Op::Atomic(_) | Op::CompareAndSwap) => op.atomic_pattern(machine, body[insn].access.mode).is_some(),
        // The library's routine would set errno.
        Op::Pure(Code::Sqrt) | Op::Strict(Code::Sqrt) => {
            trusts_asm || machine.can(Code::Sqrt, body.mode(body[insn].result()))
        }
        _ => true,
    })
}

fn without_exception(signature: &Signature) -> Cow<'_, Signature> {
    let mut signature = Cow::Borrowed(signature);
    if signature.catches() {
        signature.to_mut().results.pop();
    }
    signature
}

/// Why a call cannot be inlined, however much it is wanted.
fn obstacle(function: &Function, context: &Context, call: Insn, callee: Symbol) -> Option<&'static str> {
    let data = &context.module[callee];
    if function.callers(function[call].scope).any(|scope| scope.function == callee) {
        return Some("it is recursive");
    }
    let (Some(body), Op::Call(id)) = (&data.function, function[call].op) else {
        return Some("function body not available");
    };
    let (machine, options) = context.choices_of(callee);
    let is_required = data.attributes.inlining == Inlining::Always;
    let is_like_caller = data.attributes.request == context.module[function.symbol].attributes.request;
    let suits_target = || {
        machine.target.isa.extensions.iter().all(|extension| context.target.isa.has(&extension.name))
            || data.attributes.request.target.is_none() && is_portable(body, context, is_required)
    };
    Some(match () {
        _ if body.variadic_from.is_some() => "it uses variable argument lists",
        _ if body.calls_returns_twice => "it uses setjmp",
        _ if data.attributes.naked || data.attributes.interrupt.is_some() => "it has a calling convention of its own",
        _ if !is_like_caller && !suits_target() => "target specific option mismatch",
        _ if !is_like_caller && !is_required && !context.options.is_as_careful_as(options) => {
            "optimization options mismatch"
        }
        _ if !agrees(&without_exception(&function[id].signature), &body.signature) => "mismatched arguments",
        _ if function.insns.len() + body.insns.len() > MOST_INSNS => "the caller has grown too large",
        _ => return None,
    })
}
