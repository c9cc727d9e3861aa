//! Keeps one copy of functions that have the same code. The calls of the others go to that one. Another whose address
//! may be compared keeps its symbol, and becomes a jump.
//!
//! It assumes that functions with equal insns and equal attributes cannot be told apart, but by their addresses.

use cranelift_entity::SecondaryMap;
use rcc_machine::Mode;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Access, Builder, CallData, Context, Function, Op, Place, Signature, Symbol, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::{direct_calls, is_transparent};
use crate::analysis::size;

/// A function of this size is no larger than a jump to its twin.
const JUMP_SIZE: u32 = 3;

/// A function's code, free of the numbers of its own values and blocks.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Operation(Op, Access, bool),
    Number(u64),
    Constant(Mode, u128),
    Address(ValueKind),
    Variable(Mode, u32),
    Signature(Signature),
}

pub fn run(context: &mut Context) {
    if !context.options.folds_identical_code {
        return;
    }
    let mut originals = FxHashMap::default();
    let mut twins = SecondaryMap::<Symbol, Option<Symbol>>::new();
    for (symbol, data) in context.module.symbols.iter() {
        let attributes = &data.attributes;
        let is_marked = !attributes.request.is_empty() || attributes.error.or(attributes.warning).is_some();
        // Whoever traces or patches one function does not mean its twin.
        let is_watched = attributes.is_profiled || attributes.patchable_entry.0 > 0;
        let is_ordinary = is_transparent(context, symbol) && !is_marked && !is_watched && !attributes.keeps_code;
        if is_ordinary && let Some(tokens) = data.function.as_deref().and_then(tokens) {
            let original = *originals.entry((data.section, data.attributes.stack_protector, tokens)).or_insert(symbol);
            if original != symbol && context.spend_fuel() {
                twins[symbol] = Some(original);
            }
        }
    }
    if twins.is_empty() {
        return;
    }
    let may_jump = super::tail_calls::may_jump(context);
    for (symbol, data) in context.module.symbols.iter_mut() {
        let Some(function) = data.function.as_deref_mut() else { continue };
        let calls: Vec<_> = direct_calls(function).filter_map(|(call, callee)| Some((call, twins[callee]?))).collect();
        for (call, original) in calls {
            function[call].arguments_mut()[0] = function.symbol_address(original, 0);
        }
        if let Some(original) = twins[symbol]
            && may_jump
            && size::of_function(function, context.machine) > JUMP_SIZE
        {
            become_jump(function, original);
        }
    }
}

fn become_jump(function: &mut Function, original: Symbol) {
    let in_registers =
        function.signature.parameters.iter().all(|passed| matches!(passed.place, Place::Register(_) | Place::Pair(..)));
    if !in_registers {
        return;
    }
    let first = function[function.entry()].insns[0];
    let mut jump = Function::new(function.symbol, function.signature.clone(), function.word_mode());
    if function.debug.is_some() {
        jump.start_debugging(function.scopes[Default::default()].block);
    }
    let entry = jump.entry();
    let mut arguments = vec![jump.symbol_address(original, 0)];
    arguments.extend(&jump[entry].parameters);
    let call = jump.calls.push(CallData { signature: function.signature.clone(), ..CallData::default() });
    let mut builder = Builder::new(&mut jump, entry);
    builder.location = function[first].location;
    builder.terminate(Op::TailCall(call), &arguments, Vec::new());
    (jump.for_size, jump.end) = (function.for_size, function.end);
    *function = jump;
}

/// `None` for a function that is never shared.
fn tokens(function: &Function) -> Option<Vec<Token>> {
    if !function.labels.is_empty() || function.variadic_from.is_some() || function.calls_returns_twice {
        return None;
    }
    let flow = ControlFlow::of(function);
    let (mut numbers, mut count) = (SecondaryMap::<Value, Option<u32>>::new(), 0..);
    let mut token = |&value: &Value| match function.bits(value) {
        Some(bits) => Token::Constant(function.mode(value), bits),
        None if !function.is_variable(value) => Token::Address(function.kind(value)),
        None => Token::Variable(
            function.mode(value),
            *numbers[value].get_or_insert_with(|| count.next().unwrap_or_default()),
        ),
    };
    let mut tokens = vec![Token::Signature(function.signature.clone())];
    tokens.extend(function.slots.iter().filter(|(_, data)| data.size > 0).flat_map(|(slot, data)| {
        [slot.as_u32().into(), data.kind as u64, data.risk as u64, data.size, data.alignment].map(Token::Number)
    }));
    for &block in &flow.order {
        tokens.extend(function[block].parameters.iter().map(&mut token));
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            let op = match data.op {
                Op::Asm(_) | Op::ReturnAddress => return None,
                Op::Call(call) | Op::TailCall(call) => {
                    tokens.push(Token::Signature(function[call].signature.clone()));
                    if data.op == Op::Call(call) {
                        Op::Call(Default::default())
                    } else {
                        Op::TailCall(Default::default())
                    }
                }
                Op::Switch(switch) => {
                    let cases = function[switch].cases.iter();
                    tokens.extend(
                        cases.flat_map(|case| [case.low as u64, case.high as u64, case.edge.into()].map(Token::Number)),
                    );
                    Op::Switch(Default::default())
                }
                op => op,
            };
            tokens.push(Token::Operation(op, data.access, data.no_signed_wrap));
            tokens.extend(data.operands.iter().map(&mut token));
        }
        for edge in &function[block].edges {
            tokens.push(Token::Number(flow.position(edge.target).into()));
            tokens.extend(edge.arguments.iter().map(&mut token));
        }
    }
    Some(tokens)
}
