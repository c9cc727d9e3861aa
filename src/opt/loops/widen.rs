//! Carries a 32-bit index round a loop as a whole word, where each turn would otherwise have to clear its upper half.
//!
//! It assumes nothing: the word is the index with zeros above it, on every edge.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::{Builder, Context, Function, Op, Value};

use super::nest::{Nest, at_end, edge_mut};

pub fn run(function: &mut Function, context: &mut Context) {
    let extensions = || function.insns.values().filter(|data| data.op == Op::Pure(Code::ZeroExtend));
    if context.machine.cost(Code::ZeroExtend, Mode::DI, Mode::SI).is_none() || extensions().next().is_none() {
        return;
    }
    let mut is_extended = SecondaryMap::<Value, bool>::new();
    for data in extensions() {
        let masked = function.definition(data.argument(0)).filter(|source| source.op == Op::Pure(Code::And));
        masked.map_or(data.arguments(), |and| and.arguments()).iter().for_each(|&it| is_extended[it] = true);
    }
    let is_candidate = |value: &Value| is_extended[*value] && function.mode(*value) == Mode::SI;
    if !function.layout[1..].iter().any(|&block| function[block].parameters.iter().any(is_candidate)) {
        return;
    }
    let Some(nest) = Nest::prepare(function) else { return };
    for shape in nest.shapes(function) {
        for column in 0..function[shape.header].parameters.len() {
            let (narrow, arguments) = (function[shape.header].parameters[column], shape.arguments(function, column));
            let is_loaded =
                function.definition(arguments[1]).is_some_and(|data| data.op == Op::Load && !data.access.signed);
            if !is_extended[narrow] || function.mode(narrow) != Mode::SI || !is_loaded || !context.spend_fuel() {
                continue;
            }
            let wide = function.add_parameter(shape.header, Mode::DI);
            for (from, argument) in [shape.entry(), shape.latch].into_iter().zip(arguments) {
                let extended = at_end(function, from.block, |builder| builder.resize(argument, Mode::DI, false));
                edge_mut(function, from).arguments.push(extended);
            }
            let first = function[shape.header].insns[0];
            let unused = function.new_value(rcc_rtl::ValueKind::Parameter(shape.header), Mode::SI);
            function[shape.header].parameters[column] = unused;
            let insns = Builder::aside(function, first, |builder| {
                builder.insn_defining(Op::Pure(Code::Truncate), &[narrow], &[wide]);
            });
            function[shape.header].insns.splice(..0, insns);
        }
    }
}
