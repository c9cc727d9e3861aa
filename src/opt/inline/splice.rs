//! Copies a callee's body into its caller.

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_base::Location;
use rcc_machine::Code;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::debug::{Binding, Held, Home, ScopeData};
use rcc_rtl::{
    Block, Builder, Context, Edge, Function, Insn, Op, Operands, Purity, Scope, Slot, Symbol, SymbolKind, Value,
    ValueKind,
};
use rustc_hash::FxHashMap;

use crate::interprocedural::direct_calls;

/// Replaces each call with the body of its callee. It leaves the function tidy, but maybe with unreachable blocks.
pub fn inline_calls(function: &mut Function, context: &mut Context, calls: &[(Insn, Symbol)]) {
    let callees: FxHashMap<Insn, Symbol> = calls.iter().copied().collect();
    let mut has_call = SecondaryMap::new();
    calls.iter().for_each(|&(call, _)| has_call[function[call].block] = true);
    let entry = function.entry();
    let mut builder = Builder::new(function, entry);
    for block in std::mem::take(&mut builder.layout) {
        builder.layout.push(block);
        if !has_call[block] {
            continue;
        }
        let (edges, is_hinted) = (std::mem::take(&mut builder[block].edges), builder[block].is_hinted);
        for insn in builder.rebuild(block) {
            match callees.get(&insn) {
                Some(&callee) => inline_call(&mut builder, context, insn, callee),
                None => builder.keep(insn),
            }
        }
        let last = builder.block;
        (builder[last].edges, builder[last].is_hinted) = (edges, is_hinted);
    }
    function.tidy();
}

fn inline_call(builder: &mut Builder, context: &mut Context, call: Insn, callee: Symbol) {
    let body = context.module[callee].function.take().expect("a call is chosen only if it has a body");
    let labels = body.labels.iter().map(|&label| (label, context.module.anonymous(SymbolKind::Label))).collect();
    let site = (builder[call].location, builder[call].scope);
    let values = vec![None; body.value_count()];
    Splicer {
        builder,
        body: &body,
        values,
        labels,
        slots: SecondaryMap::new(),
        blocks: rcc_rtl::side_table(body.blocks.len()),
        scopes: SecondaryMap::new(),
        site,
    }
    .splice(call);

    // The calls that the body makes are now made in one more place, unless the body is no longer needed.
    let usage = &mut context.module[callee].usage;
    usage.calls = usage.calls.saturating_sub(1);
    if !usage.is_private || usage.calls > 0 {
        direct_calls(&body).for_each(|(_, inner)| context.module[inner].usage.calls += 1);
    }
    context.module[callee].function = Some(body);
}

struct Splicer<'a, 'f> {
    builder: &'a mut Builder<'f>,
    body: &'a Function,
    values: Vec<Option<Value>>,
    labels: Vec<(Symbol, Symbol)>,
    slots: SecondaryMap<Slot, Option<Slot>>,
    blocks: SecondaryMap<Block, Block>,
    scopes: SecondaryMap<Scope, Option<Scope>>,
    /// Of the call.
    site: (Location, Scope),
}

impl Splicer<'_, '_> {
    fn splice(&mut self, call: Insn) {
        let body = self.body;
        let order = ControlFlow::of(body).order.clone();
        self.builder.labels.extend(self.labels.iter().map(|&(_, copy)| copy));
        for (index, parameter) in body[body.entry()].parameters.iter().enumerate() {
            self.values[parameter.index()] = Some(self.builder.resolve(self.builder[call].argument(index + 1)));
        }
        self.blocks[body.entry()] = self.builder.block;
        for &block in &order[1..] {
            let copy = self.builder.append_block();
            self.blocks[block] = copy;
            self.builder[copy].label = body[block].label.map(|label| self.symbol(label));
            for &parameter in &body[block].parameters {
                self.values[parameter.index()] = Some(self.builder.add_parameter(copy, body.mode(parameter)));
            }
        }
        self.builder.locate_at(call);
        self.builder.converts_addresses |= body.converts_addresses;
        let slots = self.copy_slots(&order);
        // A return frees what the callee has taken from the stack.
        let mut insns = order.iter().flat_map(|&block| &body[block].insns);
        let has_array = insns.any(|&insn| body[insn].op == Op::StackSave);
        let stack = has_array.then(|| self.builder.value(Op::StackSave, body.word_mode(), &[]));

        let results = Operands::from_slice(self.builder[call].results());
        let last = &body[body.terminator(body.entry())];
        let catches = matches!(self.builder[call].op, Op::Call(call) if self.builder[call].signature.catches());
        let returned: Operands = if last.op == Op::Return && !catches {
            let (_, insns) = body[body.entry()].insns.split_last().expect("a block has a terminator");
            insns.iter().for_each(|&insn| self.copy_insn(insn));
            last.arguments().iter().map(|&value| self.value(value)).collect()
        } else {
            let after = self.builder.append_block();
            order.iter().for_each(|&block| self.copy_block(block, after, &results, catches));
            self.builder.block = after;
            results
                .iter()
                .map(|&result| self.builder.function.add_parameter(after, self.builder.function.mode(result)))
                .collect()
        };
        for (result, value) in results.into_iter().zip(returned) {
            self.builder.replace(result, value);
        }
        self.copy_variables();
        self.builder.locate_at(call);
        if let Some(stack) = stack {
            self.builder.insn(Op::StackRestore, &[], &[stack]);
        }
        slots.into_iter().for_each(|slot| _ = self.builder.insn(Op::LifetimeEnd(slot), &[], &[]));
    }

    /// Tells the debugger of the callee's variables, once all its values and slots have their copies.
    fn copy_variables(&mut self) {
        let (body, Some(debug)) = (self.body, &self.body.debug) else { return };
        for home in &debug.homes {
            if let Some((slot, body)) = self.slots[home.slot].zip(self.scopes[home.owner.0]) {
                let copy = Home { owner: (body, home.owner.1), slot, ..*home };
                self.builder.debug.iter_mut().for_each(|debug| debug.homes.push(copy));
            }
        }
        let mut bindings = self.builder.scopes[self.site.1].bindings().to_vec();
        let inherited = bindings.len();
        for (scope, copy) in self.scopes.iter().filter_map(|(scope, &copy)| Some((scope, copy?))) {
            bindings.truncate(inherited);
            bindings.extend(body.scopes[scope].bindings().iter().filter_map(|&binding| self.binding(binding)));
            self.builder.set_bindings(copy, &bindings);
        }
    }

    fn binding(&self, binding: Binding) -> Option<Binding> {
        let Binding { owner: (body, variable), held, .. } = self.body.settled(binding)?;
        let held = match held {
            Held::Value(value) => Held::Value(self.values[value.index()]?),
            Held::Frame(slot, offset) => Held::Frame(self.slots[slot]?, offset),
            Held::Symbol(symbol, offset) => Held::Symbol(self.symbol(symbol), offset),
            number => number,
        };
        Some(Binding { owner: (self.scopes[body]?, variable), held, ..binding })
    }

    /// Gives the caller the callee's slots, and starts the life of those that lived throughout the callee.
    fn copy_slots(&mut self, order: &[Block]) -> Vec<Slot> {
        let body = self.body;
        let mut has_start = SecondaryMap::new();
        for &insn in order.iter().flat_map(|&block| &body[block].insns) {
            if let Op::LifetimeStart(slot) = body[insn].op {
                has_start[slot] = true;
            }
        }
        let mut copies = Vec::new();
        for (slot, _) in body.slots.iter().filter(|(_, data)| data.size > 0) {
            let copy = self.slot(slot);
            if !has_start[slot] {
                self.builder.insn(Op::LifetimeStart(copy), &[], &[]);
            }
            copies.push(copy);
        }
        copies
    }

    /// Where the inlined call catches exceptions, so must each call of the body, which then leaves for `after`.
    fn catch_at(&mut self, insn: Insn, after: Block, results: &[Value]) {
        const THROWS: f32 = 0.0001;
        let builder = &mut *self.builder;
        let (Op::Call(call), word) = (builder[insn].op, builder.word_mode()) else { return };
        if builder[call].purity != Purity::Impure || builder[call].signature.catches() {
            return;
        }
        builder[call].signature.catch(word);
        let (exception, position) = (builder.new_value(ValueKind::Result(insn), word), builder[insn].result_count);
        builder[insn].operands.insert(position.into(), exception);
        builder[insn].result_count += 1;

        let mut arguments = Operands::new();
        for &result in &results[..results.len() - 1] {
            let mode = builder.mode(result);
            arguments.push(builder.constant(mode, 0));
        }
        arguments.push(exception);
        let (head, next, null) = (builder.block, builder.append_block(), builder.constant(word, 0));
        builder.branch(
            Code::Ne,
            exception,
            null,
            Edge::new(after, &arguments, THROWS),
            Edge::new(next, &[], 1.0 - THROWS),
        );
        builder[head].is_hinted = true;
        builder.block = next;
    }

    /// Returns become jumps to `after`, with a value for each of the call's `results`.
    fn copy_block(&mut self, block: Block, after: Block, results: &[Value], catches: bool) {
        let data = &self.body[block];
        self.builder.block = self.blocks[block];
        for &insn in &data.insns {
            self.copy_insn(insn);
            if catches && matches!(self.body[insn].op, Op::Call(_)) {
                self.catch_at(self.builder.terminator(self.builder.block), after, results);
            }
        }
        let copy = self.builder.block;
        let terminator = self.builder.terminator(copy);
        self.builder[copy].is_hinted = data.is_hinted;
        self.builder[copy].edges = if self.builder[terminator].op == Op::Return {
            let returned = &self.builder[terminator].arguments()[..results.len() - usize::from(catches)];
            let mut edge = Edge::new(after, returned, 1.0);
            if catches {
                edge.arguments.push(self.builder.constant(self.body.word_mode(), 0));
            }
            self.builder[terminator].rewrite(Op::Jump, &[]);
            vec![edge]
        } else {
            let copy_edge = |edge: &Edge| Edge {
                target: self.blocks[edge.target],
                arguments: edge.arguments.iter().map(|&value| self.value(value)).collect(),
                probability: edge.probability,
            };
            data.edges.iter().map(copy_edge).collect()
        };
    }

    fn copy_insn(&mut self, insn: Insn) {
        let body = self.body;
        let data = &body[insn];
        let arguments: Operands = data.arguments().iter().map(|&value| self.value(value)).collect();
        if let Op::Pure(code) = data.op
            && let Some(folded) = self.builder.fold(code, body.mode(data.result()), &arguments)
        {
            self.values[data.result().index()] = Some(folded);
            return;
        }
        let op = match data.op {
            Op::Call(call) => Op::Call(self.builder.calls.push(body[call].clone())),
            Op::Asm(asm) => Op::Asm(self.builder.asms.push(body[asm].clone())),
            Op::Switch(switch) => Op::Switch(self.builder.switches.push(body[switch].clone())),
            Op::LifetimeStart(slot) => Op::LifetimeStart(self.slot(slot)),
            Op::LifetimeEnd(slot) => Op::LifetimeEnd(self.slot(slot)),
            op => op,
        };
        let mut results = Operands::new();
        for &result in data.results() {
            results.push(self.builder.new_variable(body.mode(result)));
            self.values[result.index()] = results.last().copied();
        }
        (self.builder.location, self.builder.scope) = (data.location, self.scope(data.scope));
        let copy = self.builder.insn_defining(op, &results, &arguments);
        (self.builder[copy].access, self.builder[copy].no_signed_wrap) = (data.access, data.no_signed_wrap);
        self.builder[copy].hints = data.hints;
    }

    /// Blocks are copied in reverse postorder, so a variable has its copy before it is used.
    fn value(&mut self, value: Value) -> Value {
        if let Some(copy) = self.values[value.index()] {
            return copy;
        }
        let mode = self.body.mode(value);
        let copy = match (self.body.kind(value), self.body.bits(value)) {
            (_, Some(bits)) => self.builder.constant_bits(mode, bits),
            (ValueKind::Symbol(symbol, offset), _) => {
                let symbol = self.symbol(symbol);
                self.builder.symbol_address(symbol, offset)
            }
            (ValueKind::Frame(slot, offset), _) => {
                let slot = self.slot(slot);
                self.builder.frame_address(slot, offset)
            }
            (kind @ ValueKind::Register(_), _) => self.builder.intern(kind, mode),
            (kind, _) => unreachable!("{kind:?} is used before it is defined"),
        };
        *self.values[value.index()].insert(copy)
    }

    fn symbol(&self, symbol: Symbol) -> Symbol {
        self.labels.iter().find(|&&(label, _)| label == symbol).map_or(symbol, |&(_, copy)| copy)
    }

    fn slot(&mut self, slot: Slot) -> Slot {
        *self.slots[slot].get_or_insert_with(|| self.builder.slots.push(self.body[slot]))
    }

    fn scope(&mut self, scope: Scope) -> Scope {
        if let Some(copy) = self.scopes[scope] {
            return copy;
        }
        let ScopeData { function, body, call, block, .. } = self.body.scopes[scope];
        let call = call.map_or(self.site, |(location, caller)| (location, self.scope(caller)));
        let body = if body == scope { self.builder.scopes.next_key() } else { self.scope(body) };
        *self.scopes[scope].insert(self.builder.scopes.push(ScopeData::new(function, body, Some(call), block)))
    }
}
