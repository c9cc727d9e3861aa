//! What an instruction may do besides writing registers, as its optimized model shows it.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Effects};
use rcc_rtl::{Function, Module, Op, Symbol, SymbolKind, Value, ValueKind};
use rustc_hash::FxHashSet;

use crate::Entry;

pub fn infer(module: &Module, entry: &Entry) -> Effects {
    let mut effects = Effects {
        read_operands: entry.interface.registers_read,
        written_operands: entry.interface.outputs.iter().map(|output| 1 << output.0).sum(),
        ..Effects::NONE
    };
    let (mut pending, mut seen) = (vec![entry.wrapper], FxHashSet::default());
    while let Some(symbol) = pending.pop() {
        let data = &module[symbol];
        if !seen.insert(symbol) {
            continue;
        }
        // State is kept in order by keeping every instruction that touches any in order.
        effects.is_volatile |= data.kind == SymbolKind::Object && !data.read_only;
        let pieces = data.data.iter().flat_map(|data| &data.pieces);
        pending.extend(
            pieces
                .filter_map(|piece| if let rcc_rtl::Piece::Address(target, _) = piece { Some(*target) } else { None }),
        );
        pending.extend(data.alias_of);
        match &data.function {
            Some(function) => survey(function, symbol == entry.wrapper, &mut effects, &mut pending),
            // One of the routines that move memory.
            None if data.kind == SymbolKind::Function => (effects.loads, effects.stores) = (true, true),
            None => {}
        }
    }
    effects
}

fn survey(function: &Function, is_wrapper: bool, effects: &mut Effects, named: &mut Vec<Symbol>) {
    let may_be_foreign = foreign_addresses(function, is_wrapper);
    let is_foreign = |address: Value| {
        !is_own_constant(function, address) && (!function.is_variable(address) || may_be_foreign[address])
    };
    for &block in &function.layout {
        let passed = function[block].edges.iter().flat_map(|edge| &edge.arguments);
        for &value in function[block].insns.iter().flat_map(|&insn| function[insn].arguments()).chain(passed) {
            named.extend(if let ValueKind::Symbol(symbol, _) = function.kind(value) { Some(symbol) } else { None });
        }
        for data in function[block].insns.iter().map(|&insn| &function[insn]) {
            let (read, written) = match data.op {
                Op::Load => (Some(0), None),
                Op::Store | Op::BlockSet => (None, Some(0)),
                Op::BlockCopy => (Some(1), Some(0)),
                _ => continue,
            };
            let [loads, stores] =
                [read, written].map(|index| index.is_some_and(|index| is_foreign(data.argument(index))));
            effects.loads |= loads;
            effects.stores |= stores;
            effects.is_volatile |= data.access.volatile;
        }
    }
}

fn is_own_constant(function: &Function, value: Value) -> bool {
    matches!(function.kind(value), ValueKind::Symbol(..) | ValueKind::Frame(..))
}

/// For each variable, whether it may be other than the address of one of the model's own objects.
fn foreign_addresses(function: &Function, is_wrapper: bool) -> SecondaryMap<Value, bool> {
    let mut is_foreign = SecondaryMap::new();
    // The wrapper's first parameter is where the results go.
    function[function.entry()]
        .parameters
        .iter()
        .skip(is_wrapper.into())
        .for_each(|&parameter| is_foreign[parameter] = true);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let mut mark = |is_foreign: &mut SecondaryMap<Value, bool>, value: Value| {
            has_changed |= !std::mem::replace(&mut is_foreign[value], true)
        };
        let is_own = |is_foreign: &SecondaryMap<Value, bool>, value: &Value| {
            is_own_constant(function, *value) || function.is_variable(*value) && !is_foreign[*value]
        };
        for &block in &function.layout {
            for data in function[block].insns.iter().map(|&insn| &function[insn]) {
                let stays_own = match data.op {
                    Op::Pure(Code::Plus) => data.arguments().iter().any(|it| is_own(&is_foreign, it)),
                    Op::Pure(Code::Minus) => {
                        is_own(&is_foreign, &data.argument(0)) && !is_own(&is_foreign, &data.argument(1))
                    }
                    Op::Pure(Code::IfThenElse) => data.arguments()[1..].iter().all(|it| is_own(&is_foreign, it)),
                    _ => false,
                };
                if !stays_own {
                    data.results().iter().for_each(|&result| mark(&mut is_foreign, result));
                }
            }
            for edge in &function[block].edges {
                for (argument, &parameter) in edge.arguments.iter().zip(&function[edge.target].parameters) {
                    if !is_own(&is_foreign, argument) {
                        mark(&mut is_foreign, parameter);
                    }
                }
            }
        }
    }
    is_foreign
}
