//! Changes the interface of each function whose every call is in sight. A parameter that is always the same constant
//! becomes that constant; one that is unused goes, and so do results that no caller uses.
//!
//! The other parameters keep their registers. It needs [`statics`] to have just run.
//!
//! It assumes that no other caller can appear, so it leaves alone what an asm names or the back end may call.

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Context, Function, Insn, Module, Op, Symbol, Value, ValueKind};

use super::{agrees, direct_calls, is_transparent, statics};

/// A constant, free of the function that it stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Constant {
    Bits(u128),
    Address(Symbol, i64),
}

#[derive(Clone, Default)]
struct Interface {
    /// Each call, with the function that makes it.
    calls: Vec<(Symbol, Insn)>,
    is_result_used: bool,
    /// Whether the body uses each parameter.
    is_used: Vec<bool>,
}

pub fn run(context: &mut Context) {
    let mut interfaces = SecondaryMap::<Symbol, Interface>::new();
    for function in context.module.symbols.values().filter_map(|data| data.function.as_deref()) {
        let uses = use_counts(function);
        let parameters = &function[function.entry()].parameters;
        interfaces[function.symbol].is_used = parameters.iter().map(|&parameter| uses[parameter] > 0).collect();
        for (insn, callee) in direct_calls(function) {
            interfaces[callee].calls.push((function.symbol, insn));
            interfaces[callee].is_result_used |= function[insn].results().iter().any(|&result| uses[result] > 0);
        }
    }
    // A function gets its symbol when it is first mentioned, so this goes mostly from callers to callees.
    let mut has_moved_address = false;
    for (symbol, interface) in interfaces.iter() {
        if is_changeable(context, symbol, interface) && context.spend_fuel() {
            let indexes = 0..interface.is_used.len();
            let constants: Vec<_> =
                indexes.map(|index| constant_argument(context.module, symbol, interface, index)).collect();
            has_moved_address |= constants.iter().any(|constant| matches!(constant, Some(Constant::Address(..))));
            change(context.module, symbol, interface, &constants);
        }
    }
    // An object that escaped only as such an argument now has every use in sight.
    if has_moved_address {
        statics::run(context);
    }
}

fn body(module: &Module, symbol: Symbol) -> &Function {
    module[symbol].function.as_deref().expect("it was surveyed")
}

fn body_mut(module: &mut Module, symbol: Symbol) -> &mut Function {
    module[symbol].function.as_deref_mut().expect("it was surveyed")
}

fn is_changeable(context: &Context, symbol: Symbol, interface: &Interface) -> bool {
    let data = &context.module[symbol];
    let Some(function) = data.function.as_deref() else { return false };
    if !data.usage.is_private {
        return false;
    }
    let is_ordinary = |&(caller, insn): &(Symbol, Insn)| {
        let caller = body(context.module, caller);
        matches!(caller[insn].op, Op::Call(call) if agrees(&caller[call].signature, &function.signature))
    };
    is_transparent(context, symbol)
        && !data.attributes.keeps_interface
        && function.variadic_from.is_none()
        && interface.calls.iter().all(is_ordinary)
}

fn constant_argument(module: &Module, symbol: Symbol, interface: &Interface, index: usize) -> Option<Constant> {
    let function = body(module, symbol);
    let parameter = function[function.entry()].parameters[index];
    let mut arguments = interface.calls.iter().filter_map(|&(name, insn)| {
        let caller = body(module, name);
        let argument = caller.resolve(caller[insn].argument(index + 1));
        let constant = match caller.kind(argument) {
            ValueKind::Symbol(target, offset) => Some(Constant::Address(target, offset)),
            _ => caller.bits(argument).map(Constant::Bits),
        };
        (name != symbol || argument != parameter).then_some(constant)
    });
    let first = arguments.next()??;
    arguments.all(|other| other == Some(first)).then_some(first)
}

fn change(module: &mut Module, symbol: Symbol, interface: &Interface, constants: &[Option<Constant>]) {
    let is_kept =
        |index: usize| constants.get(index).is_some_and(|constant| constant.is_none() && interface.is_used[index]);
    let function = body_mut(module, symbol);
    let drops_results = !interface.is_result_used && !function.signature.results.is_empty();
    if !drops_results && (0..constants.len()).all(is_kept) {
        return;
    }
    let entry = function.entry();
    for (index, constant) in constants.iter().enumerate() {
        let parameter = function[entry].parameters[index];
        let value = match *constant {
            Some(Constant::Bits(bits)) => function.constant_bits(function.mode(parameter), bits),
            Some(Constant::Address(target, offset)) => function.symbol_address(target, offset),
            None => continue,
        };
        function.replace(parameter, value);
    }
    function[entry].parameters = kept(&function[entry].parameters, is_kept).collect();
    function.signature.parameters = kept(&function.signature.parameters, is_kept).collect();
    if drops_results {
        function.signature.results.clear();
        for position in 0..function.layout.len() {
            let terminator = function.terminator(function.layout[position]);
            if function[terminator].op == Op::Return {
                function[terminator].operands.clear();
            }
        }
    }
    function.tidy();

    for &(caller, insn) in &interface.calls {
        let caller = body_mut(module, caller);
        let Op::Call(call) = caller[insn].op else { continue };
        let mut call = caller[call].clone();
        call.size_arguments.clear();
        call.signature.parameters = kept(&call.signature.parameters, is_kept).collect();
        let arguments: Vec<Value> = kept(caller[insn].arguments(), |index| index == 0 || is_kept(index - 1)).collect();
        if drops_results {
            call.signature.results.clear();
            caller[insn].result_count = 0;
        }
        let call = caller.calls.push(call);
        caller[insn].rewrite(Op::Call(call), &arguments);
    }
}

fn kept<T: Copy>(items: &[T], is_kept: impl Fn(usize) -> bool) -> impl Iterator<Item = T> {
    items.iter().enumerate().filter(move |&(index, _)| is_kept(index)).map(|(_, &item)| item)
}
