//! Inlining. Callees have been through this pass first, so a body is judged and copied as it is once optimized.
//!
//! A round chooses among the function's calls, the best bargains first, and splices them all in. The function is then
//! simplified, which may make more calls direct or more arguments constant, and another round follows.

mod cost;
mod splice;
mod summary;

use rcc_base::Diagnostic;
use rcc_rtl::{Context, Function, Inlining, Insn, Op, Scope, Symbol};

use self::summary::Summaries;
use crate::interprocedural::{agrees, direct_calls, effects};
use crate::memory::sroa;
use crate::{cfg, gvn};

const MOST_ROUNDS: u32 = 3;
/// Functions that must be inlined can multiply one another without end.
const MOST_INSNS: usize = 8_000_000;

pub fn run(function: &mut Function, context: &mut Context) {
    let summaries = Summaries::shared(context);
    let mut is_changed = effects::apply(function, context);
    for _ in 0..MOST_ROUNDS {
        let calls = cost::choose(function, context, &summaries.borrow());
        if calls.is_empty() && !is_changed {
            break;
        }
        is_changed = false;
        splice::inline_calls(function, context, &calls);
        cfg::clean(function);
        sroa::run(function, context);
        gvn::run(function, context);
    }
}

/// Notes what the callers of a finished function need to know of it.
pub fn summarize(function: &mut Function, context: &mut Context) {
    effects::infer(function, context);
    Summaries::shared(context).borrow_mut().record(function);
}

/// Inlines the calls of `always_inline` functions that are left, and reports those that cannot be.
pub fn run_required(function: &mut Function, context: &mut Context) {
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

/// Why a call cannot be inlined, however much it is wanted.
fn obstacle(function: &Function, context: &Context, call: Insn, callee: Symbol) -> Option<&'static str> {
    let data = &context.module[callee];
    let outer = |&scope: &Scope| (scope != Scope::default()).then(|| function.scopes[scope].parent);
    let mut scopes = std::iter::successors(Some(function[call].scope), outer);
    if scopes.any(|scope| function.scopes[scope].function == callee) {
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
