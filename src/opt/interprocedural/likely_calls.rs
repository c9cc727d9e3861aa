//! Where a profile has seen an indirect call go mostly to one function, tests for that function and calls it directly.
//! That call can then be inlined.
//!
//! The test makes it right whatever the profile says. It assumes only that the function has an address, and so leaves
//! alone one that must be inlined.

use rcc_machine::Code;
use rcc_rtl::{Builder, Context, Edge, Function, Inlining, Insn, LikelyTarget, Op, Operands, Symbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::{agrees, direct_callee};

pub fn run(context: &mut Context) {
    let module = &*context.module;
    let bodies = || module.symbols.values().filter_map(|data| data.function.as_deref());
    if bodies().all(|function| function.calls.values().all(|call| call.likely_target.is_none())) {
        return;
    }
    let mut namesakes = FxHashMap::<u32, Vec<&Function>>::default();
    for function in bodies() {
        let (data, attributes) = (&module[function.symbol], &module[function.symbol].attributes);
        let has_address = data.kind == SymbolKind::Function && data.is_defined && !attributes.inline_only;
        let is_marked = attributes.error.or(attributes.warning).is_some() || attributes.interrupt.is_some();
        if has_address && !is_marked && attributes.inlining != Inlining::Always {
            namesakes.entry(LikelyTarget::number_of(data.name)).or_default().push(function);
        }
    }
    let mut sites = Vec::new();
    for function in bodies().filter(|function| !function.for_size) {
        for &insn in function.layout.iter().flat_map(|&block| &function[block].insns) {
            if let Op::Call(call) = function[insn].op
                && let Some(likely) = function[call].likely_target
                && direct_callee(function, &function[insn]).is_none()
                && let signature = &function[call].signature
                && !(function[call].returns_twice || signature.catches())
                && let Some([callee]) = namesakes.get(&likely.number).map(Vec::as_slice)
                && agrees(signature, &callee.signature)
                && context.spend_fuel()
            {
                sites.push((function.symbol, insn, callee.symbol, f32::from(likely.percent) / 100.0));
            }
        }
    }
    for sites in sites.chunk_by(|first, second| first.0 == second.0) {
        let Some(function) = context.module[sites[0].0].function.as_deref_mut() else { continue };
        // Backwards, so that no insn moves twice.
        sites.iter().rev().for_each(|&(_, call, callee, probability)| guard(function, call, callee, probability));
        function.tidy();
    }
}

fn guard(function: &mut Function, call: Insn, callee: Symbol, probability: f32) {
    let (head, Op::Call(id)) = (function[call].block, function[call].op) else { return };
    let [direct, indirect, tail] = [(); 3].map(|()| function.append_block());
    let position = function[head].insns.iter().rposition(|&insn| insn == call).expect("an insn is in its block");
    let rest = function[head].insns.split_off(position + 1);
    function[head].insns.pop();
    function[tail].edges = std::mem::take(&mut function[head].edges);
    function[tail].is_hinted = std::mem::replace(&mut function[head].is_hinted, true);
    function[id].likely_target = None;

    let mut builder = Builder::new(function, tail);
    builder.locate_at(call);
    rest.into_iter().for_each(|insn| builder.keep(insn));
    let arguments = Operands::from_slice(builder[call].arguments());
    let (pointer, address) = (arguments[0], builder.symbol_address(callee, 0));
    builder.block = head;
    let edges = [Edge::new(direct, &[], probability), Edge::new(indirect, &[], 1.0 - probability)];
    builder.terminate(Op::Branch(Code::Eq), &[pointer, address], edges.into());
    for (block, target) in [(direct, address), (indirect, pointer)] {
        builder.block = block;
        let data = builder[id].clone();
        let copy = builder.call(data, target, &arguments[1..]);
        let results = Operands::from_slice(builder[copy].results());
        builder.jump(tail, &results);
    }
    for result in Operands::from_slice(function[call].results()) {
        let joined = function.add_parameter(tail, function.mode(result));
        function.replace(result, joined);
    }
    function.remove(call);
}
