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

use rcc_base::Diagnostic;
use rcc_rtl::{Context, Function, Inlining, Insn, Op, Symbol, SymbolKind, ValueKind};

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

pub fn run(function: &mut Function, context: &mut Context) {
    let summaries = Summaries::shared(context);
    effects::apply(function, context);
    for _ in 0..MOST_ROUNDS {
        let calls = cost::choose(function, context, &summaries.borrow());
        if calls.is_empty() {
            break;
        }
        let may_expose_call =
            |&(_, callee): &(Insn, Symbol)| summaries.borrow().of(callee).is_none_or(|callee| callee.calls_indirectly);
        let may_expose_calls = calls.iter().any(may_expose_call)
            && calls.iter().any(|&(call, _)| passes_function(function, context, call));
        splice::inline_calls(function, context, &calls);
        if may_expose_calls || size::of_function(function) <= GREATEST_SIMPLIFIED {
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
pub(crate) fn is_any_required(context: &Context) -> bool {
    struct Answer(bool);
    context
        .cached(|| Answer(context.module.symbols.values().any(|data| data.attributes.inlining == Inlining::Always)))
        .0
}

/// Notes what the callers of a finished function need to know of it.
pub fn summarize(function: &mut Function, context: &mut Context) {
    effects::infer(function, context);
    Summaries::shared(context).borrow_mut().record(function);
}

/// Inlines the calls of `always_inline` functions that are left, and reports those that cannot be.
pub fn run_required(function: &mut Function, context: &mut Context) {
    while is_any_required(context) {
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

/// Why a call cannot be inlined, however much it is wanted.
fn obstacle(function: &Function, context: &Context, call: Insn, callee: Symbol) -> Option<&'static str> {
    let data = &context.module[callee];
    if function.callers(function[call].scope).any(|scope| scope.function == callee) {
        return Some("it is recursive");
    }
    let (Some(body), Op::Call(id)) = (&data.function, function[call].op) else {
        return Some("function body not available");
    };
    let target = context.module[function.symbol].attributes.target;
    Some(match () {
        _ if body.variadic_from.is_some() => "it uses variable argument lists",
        _ if body.calls_returns_twice => "it uses setjmp",
        _ if data.attributes.naked || data.attributes.interrupt.is_some() => "it has a calling convention of its own",
        _ if data.attributes.target.is_some() && data.attributes.target != target => "target specific option mismatch",
        _ if !agrees(&function[id].signature, &body.signature) => "mismatched arguments",
        _ if function.insns.len() + body.insns.len() > MOST_INSNS => "the caller has grown too large",
        _ => return None,
    })
}
