//! Copies a function for the calls that give it constants worth knowing: a function that it calls, a divisor in a loop, or
//! the objects that a nest of loops works on. The copy has those constants in place of its parameters.
//!
//! A parameter that is only handed on is worth what it is to the callee, so a copy may lead to more.
//!
//! It assumes that the body in sight is the one that the call would reach, and that nothing tells a copy from it. So it
//! leaves alone a function with an asm, a label whose address is taken, or a section of its own.

use std::cell::LazyCell;

use cranelift_entity::SecondaryMap;
use rcc_base::Name;
use rcc_machine::Code;
use rcc_rtl::Block;
use rcc_rtl::analysis::frequencies;
use rcc_rtl::analysis::{ControlFlow, Loops};
use rcc_rtl::{
    Binding, Context, Function, FunctionAttributes, Inlining, Insn, Module, Op, Symbol, SymbolData, SymbolKind, Value,
    ValueKind,
};
use rustc_hash::FxHashMap;

use super::{agrees, direct_calls, is_transparent};
use crate::analysis::size;

/// In instructions. A function that is smaller than the least is left to the inliner, unless it hands a constant on.
const LEAST: u32 = 12;
const LARGEST: u32 = 2500;
const LARGEST_NEST: u32 = 150;
/// In a larger loop, a call takes too little of the time.
const LARGEST_CALLING_LOOP: u32 = 60;
const MOST_COPIES: u32 = 2;
/// The unit may grow by this much, and by a tenth.
const LEAST_GROWTH: u32 = 3000;
/// How many calls deep a parameter is followed.
const MOST_HANDOVERS: usize = 4;

/// A bit for each parameter, by the kind of constant that it would gain from.
#[derive(Clone, Copy, Default, PartialEq)]
struct Wishes {
    functions: u32,
    numbers: u32,
    objects: u32,
}

type Constants = Vec<(usize, ValueKind)>;

fn parameter_bit(function: &Function, value: Value) -> u32 {
    let position = function[function.entry()].parameters.iter().position(|&parameter| parameter == value);
    position.and_then(|position| 1_u32.checked_shl(position as u32)).unwrap_or(0)
}

fn is_copyable(context: &Context, data: &SymbolData, function: &Function) -> bool {
    let attributes = &data.attributes;
    !function.signature.parameters.is_empty()
        && is_transparent(context, function.symbol)
        && !(attributes.keeps_interface || attributes.cold || attributes.inlining == Inlining::Always)
        && attributes.error.or(attributes.warning).is_none()
        && data.section.is_none()
        && !data.is_named_unseen
        && !(function.for_size || function.calls_returns_twice)
        && function.variadic_from.is_none()
        && function.asms.is_empty()
        && function.labels.is_empty()
        && context.choices_of(function.symbol).1.is_optimizing()
}

fn own_wishes(function: &Function, context: &Context) -> Wishes {
    let flow = ControlFlow::of(function);
    let (loops, mut wishes) = (Loops::of(&flow), Wishes::default());
    let frequencies = LazyCell::new(|| frequencies(function, &flow, &loops));
    let is_in_most_turns = |block: Block| {
        loops.loop_of(block).map(|id| &loops.loops[id]).is_some_and(|data| {
            let size: u32 = data.blocks.iter().map(|&block| size::of_block(function, context.machine, block)).sum();
            size <= LARGEST_CALLING_LOOP && frequencies[block] >= 0.5 * frequencies[data.header]
        })
    };
    for &block in flow.order.iter().filter(|&&block| loops.depth(block) > 0) {
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            match data.op {
                Op::Call(_) if function.is_variable(data.argument(0)) && is_in_most_turns(block) => {
                    wishes.functions |= parameter_bit(function, data.argument(0))
                }
                Op::Pure(Code::Div | Code::Udiv | Code::Mod | Code::Umod) => {
                    wishes.numbers |= parameter_bit(function, data.argument(1));
                }
                Op::Store if loops.depth(block) > 1 => wishes.objects = u32::MAX,
                _ => {}
            }
        }
    }
    if wishes.objects != 0 && size::of_small_function(function, context.machine, LARGEST_NEST).is_none() {
        wishes.objects = 0;
    }
    wishes
}

fn all_wishes(context: &Context) -> SecondaryMap<Symbol, Wishes> {
    let bodies = context.module.symbols.values().filter_map(|data| Some((data, data.function.as_deref()?)));
    let sized = |(_, body)| Some((body, size::of_small_function(body, context.machine, LARGEST)?));
    let copyable: Vec<_> = bodies.filter(|(data, body)| is_copyable(context, data, body)).filter_map(sized).collect();
    let mut wishes = SecondaryMap::<Symbol, Wishes>::new();
    for &(function, size) in &copyable {
        if size >= LEAST && crate::loops::nest::has_backward_edge(function) {
            wishes[function.symbol] = own_wishes(function, context);
        }
    }
    for _ in 0..MOST_HANDOVERS {
        let mut has_grown = false;
        for &(function, size) in &copyable {
            for (call, callee) in direct_calls(function) {
                let (wanted, before) = (wishes[callee], wishes[function.symbol]);
                let arguments = function[call].arguments()[1..].iter().zip(0..u32::BITS);
                for (&argument, position) in arguments {
                    let bit =
                        |wanted: u32| if wanted >> position & 1 != 0 { parameter_bit(function, argument) } else { 0 };
                    wishes[function.symbol].functions |= bit(wanted.functions);
                    if size <= LARGEST_NEST {
                        wishes[function.symbol].objects |= bit(wanted.objects);
                    }
                }
                has_grown |= wishes[function.symbol] != before;
            }
        }
        if !has_grown {
            break;
        }
    }
    wishes
}

/// The arguments of a call that a copy would be made for.
fn wished_constants(module: &Module, caller: &Function, call: Insn, wishes: Wishes) -> Constants {
    let arguments =
        caller[call].arguments()[1..].iter().map(|&it| caller.kind(it)).take(u32::BITS as usize).enumerate();
    let is_of = |kind: ValueKind, wanted| matches!(kind, ValueKind::Symbol(symbol, _) if module[symbol].kind == wanted);
    // One object alone says nothing of what overlaps.
    let has_objects = arguments.clone().filter(|&(_, kind)| is_of(kind, SymbolKind::Object)).count() > 1;
    let is_wished = |&(position, kind): &(usize, ValueKind)| {
        let wanted = match kind {
            ValueKind::Integer(_) => wishes.numbers,
            ValueKind::Symbol(symbol, 0) if module[symbol].function.is_some() => wishes.functions,
            _ if has_objects && is_of(kind, SymbolKind::Object) => wishes.objects,
            _ => 0,
        };
        wanted >> position & 1 != 0
    };
    arguments.filter(is_wished).collect()
}

fn copy(module: &mut Module, original: Symbol, constants: &Constants) -> Symbol {
    let mut data = module[original].clone();
    data.name = Name::new(&format!("{}.specialized.{}", data.name, module.symbols.len()));
    let symbol = module.declare(data.name, SymbolKind::Function);
    if let Some(function) = &mut data.function {
        function.symbol = symbol;
        function.scopes.values_mut().for_each(|scope| scope.function = symbol);
        for &(position, constant) in constants {
            let entry = function.entry();
            let mode = function.mode(function[entry].parameters[position]);
            let unused = function.new_value(ValueKind::Parameter(entry), mode);
            let parameter = std::mem::replace(&mut function[entry].parameters[position], unused);
            let value = match constant {
                ValueKind::Symbol(target, offset) => function.symbol_address(target, offset),
                ValueKind::Integer(integer) => function.constant(mode, integer),
                _ => unreachable!("only constants are wished for"),
            };
            function.replace(parameter, value);
        }
        function.tidy();
    }
    module[symbol] = SymbolData {
        binding: Binding::Local,
        visibility: rcc_rtl::Visibility::Default,
        used: false,
        is_retained: false,
        attributes: FunctionAttributes { constructor: None, destructor: None, ..data.attributes },
        usage: Default::default(),
        ..data
    };
    symbol
}

pub fn run(context: &mut Context) {
    let wishes = all_wishes(context);
    if wishes.values().all(|&wishes| wishes == Wishes::default()) {
        return;
    }
    let bodies = || context.module.symbols.values().filter_map(|data| data.function.as_deref());
    let mut room = LEAST_GROWTH + bodies().map(|body| size::of_function(body, context.machine)).sum::<u32>() / 10;
    let mut pending: Vec<Symbol> = bodies().filter(|body| !body.for_size).map(|body| body.symbol).collect();
    let mut copies: FxHashMap<(Symbol, Constants), Symbol> = FxHashMap::default();
    let mut counts = SecondaryMap::<Symbol, u32>::new();
    while let Some(symbol) = pending.pop() {
        let calls: Vec<_> = context.module[symbol].function.iter().flat_map(|body| direct_calls(body)).collect();
        for (call, callee) in calls.into_iter().filter(|&(_, callee)| wishes[callee] != Wishes::default()) {
            let module = &*context.module;
            let (Some(caller), Some(body)) = (&module[symbol].function, &module[callee].function) else { continue };
            let is_ordinary = matches!(caller[call].op, Op::Call(id) if agrees(&caller[id].signature, &body.signature));
            let mut constants = wished_constants(module, caller, call, wishes[callee]);
            constants.retain(|&(position, _)| position < body.signature.parameters.len());
            if !is_ordinary || constants.is_empty() {
                continue;
            }
            let (key, size) = ((callee, constants), size::of_function(body, context.machine));
            if !copies.contains_key(&key) && counts[callee] < MOST_COPIES && size <= room && context.spend_fuel() {
                (counts[callee], room) = (counts[callee] + 1, room - size);
                let made = copy(context.module, callee, &key.1);
                copies.insert(key.clone(), made);
                pending.push(made);
            }
            if let (Some(&made), Some(caller)) = (copies.get(&key), &mut context.module[symbol].function) {
                let address = caller.symbol_address(made, 0);
                caller[call].arguments_mut()[0] = address;
            }
        }
    }
    if !copies.is_empty() {
        super::statics::run(context);
    }
}
