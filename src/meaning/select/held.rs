//! Double words in registers that hold one whole, such as a 64-bit accumulator on RV32.
//!
//! Only the instructions of that file can touch such a value, so it gets a mode of its own, which legalization leaves
//! alone. It stays in the file from block to block. Wherever it must enter or leave, instructions that do that are found by
//! their meaning, like any others.

use cranelift_entity::SecondaryMap;
use rcc_base::Diagnostic;
use rcc_codegen::Context;
use rcc_machine::{ArgumentKind, Code, Mode, RegisterSet, TargetMachine};
use rcc_rtl::analysis::{ControlFlow, Loops};
use rcc_rtl::{AsmOperandKind, Block, Builder, Effects, Function, Insn, InsnData, Op, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::choose::weight;
use super::rewrite::arguments;
use crate::catalogue::Place;
use crate::cuts::Goal;
use crate::formula::{Graph, NodeId};
use crate::prove::Verdict;
use crate::search::{Question, Searcher};
use crate::trials::Domain;

/// A larger function may go to the local allocator, which keeps nothing in a register between blocks.
const MOST_INSNS: usize = 5000;

pub fn has_file(machine: &TargetMachine) -> bool {
    !machine.target.is_64_bit()
        && machine.register_files.iter().any(|file| file.mode == Mode::DI && machine.holds(file.guard))
}

/// A handler would have to save the registers, and `setjmp` to restore them.
pub fn may_be_chosen(function: &Function, context: &Context, searcher: &Searcher) -> bool {
    has_file(context.machine)
        && searcher.instructions.iter().any(|instruction| !instruction.held().is_empty())
        && context.module[function.symbol].attributes.interrupt.is_none()
        && !function.calls_returns_twice
        && function.insns.len() < MOST_INSNS
}

/// Converts a function in which such instructions have been chosen, and says whether that was worth `gain`.
pub fn pays(function: &mut Function, context: &Context, searcher: &mut Searcher, gain: f32) -> bool {
    convert(function, context, searcher).is_ok_and(|cost| cost < gain) && needs_no_moves(function, context)
}

/// The operands of an insn that are double words in one register, by position, with the registers that they may be in.
fn held_operands(function: &Function, data: &InsnData, machine: &TargetMachine) -> Vec<(usize, RegisterSet)> {
    let mut operands: Vec<(usize, RegisterSet)> = match data.op {
        Op::Machine(code, _) => {
            let results = machine.results(code).iter().map(|slot| slot.constraints);
            let classes = results.chain(machine.arguments(code).iter().map(|slot| slot.constraints)).enumerate();
            classes
                .filter(|&(_, class)| machine.holds_wide(class))
                .map(|(index, class)| (index, machine.registers(class)))
                .collect()
        }
        Op::Asm(asm) => {
            let classes = function[asm]
                .operands
                .iter()
                .flat_map(|operand| &operand.constraint.columns)
                .map(|it| it.registers(machine));
            let all = classes.fold(RegisterSet::EMPTY, |all, class| all | class);
            let wide: RegisterSet =
                all.iter().filter(|&register| machine.register_mode(register) == Mode::DI).collect();
            if wide.is_empty() { Vec::new() } else { (0..data.operands.len()).map(|index| (index, wide)).collect() }
        }
        _ => Vec::new(),
    };
    operands.retain(|&(index, _)| function.mode(data.operands[index]) == Mode::DI);
    operands
}

struct Converter<'a, 'c> {
    context: &'a Context<'c>,
    searcher: &'a mut Searcher,
    /// For each value that is in the file, the value that now stands for it, and the registers that it may be in.
    twins: FxHashMap<Value, (Value, RegisterSet)>,
    /// Of the instructions that have been added to the present insn.
    cost: u32,
}

/// Returns what entering and leaving cost, weighted by how often they run.
pub fn convert(function: &mut Function, context: &Context, searcher: &mut Searcher) -> Result<f32, Diagnostic> {
    let machine = context.machine;
    let flow = rcc_opt::cfg::remove_unreachable(function);
    let insns: Vec<Insn> = flow.order.iter().flat_map(|&block| &function[block].insns).copied().collect();
    if insns.iter().all(|&insn| held_operands(function, &function[insn], machine).is_empty()) {
        return Ok(0.0);
    }
    let held: FxHashMap<Insn, _> =
        insns.iter().map(|&insn| (insn, held_operands(function, &function[insn], machine))).collect();
    let loops = Loops::of(&flow);
    let mut converter = Converter { context, searcher, twins: FxHashMap::default(), cost: 0 };
    for &insn in &insns {
        for &(index, registers) in
            held[&insn].iter().filter(|held| held.0 < function[insn].results().len()).collect::<Vec<_>>()
        {
            let twin = function.new_value(ValueKind::Result(insn), Mode::HeldDI);
            converter.twins.insert(std::mem::replace(&mut function[insn].operands[index], twin), (twin, registers));
        }
        if let (Op::Machine(_, effects), false) = (&mut function[insn].op, held[&insn].is_empty()) {
            // Merging or moving it could keep two values alive, with no way to copy either.
            *effects = *effects | Effects::VOLATILE;
        }
    }
    let classes = converter.carry_along_edges(function, &flow);
    if function.has_bindings() {
        function.unbind(|value, _| converter.twins.contains_key(&value));
    }

    let (mut insertions, mut total) = (FxHashMap::default(), 0.0);
    for insn in insns {
        let mut outcome = Some(());
        let added =
            Builder::aside(function, insn, |builder| outcome = converter.insn(builder, insn, &held[&insn], &classes));
        if outcome.is_none() {
            let message =
                "a 64-bit value must enter or leave an added register here, and no instruction with (select) does that";
            return Err(Diagnostic::error(function[insn].location, message));
        }
        total += std::mem::take(&mut converter.cost) as f32 * weight(&loops, function[insn].block, context);
        insertions.extend((!added.is_empty()).then_some((insn, added)));
    }
    function.insert_before(insertions);
    Ok(total)
}

impl Converter<'_, '_> {
    /// Puts each parameter that some edge gives such a value in the file too. Returns the registers of each.
    fn carry_along_edges(&mut self, function: &mut Function, flow: &ControlFlow) -> FxHashMap<Value, RegisterSet> {
        let mut classes = FxHashMap::default();
        let mut pending: Vec<Block> = flow.order.iter().rev().copied().collect();
        while let Some(block) = pending.pop() {
            for edge in function[block].edges.clone() {
                for (column, argument) in edge.arguments.iter().enumerate() {
                    let parameter = function[edge.target].parameters[column];
                    if let (Some(&(_, registers)), Mode::DI) = (self.twins.get(argument), function.mode(parameter)) {
                        let twin = function.new_value(ValueKind::Parameter(edge.target), Mode::HeldDI);
                        function[edge.target].parameters[column] = twin;
                        self.twins.insert(parameter, (twin, registers));
                        classes.insert(twin, registers);
                        pending = flow.order.iter().rev().copied().collect();
                    }
                }
            }
        }
        classes
    }

    fn insn(
        &mut self,
        builder: &mut Builder,
        insn: Insn,
        held: &[(usize, RegisterSet)],
        classes: &FxHashMap<Value, RegisterSet>,
    ) -> Option<()> {
        let (data, block) = (builder[insn].clone(), builder.block);
        let is_last = builder.terminator(block) == insn;
        for (index, &argument) in data.operands.iter().enumerate().skip(data.results().len()) {
            let registers = held.iter().find(|held| held.0 == index).map(|held| held.1);
            builder[insn].operands[index] = self.operand(builder, argument, registers, halves_read(builder, &data))?;
        }
        // Only one edge is taken, so they may share what has entered the file for them.
        let mut passed = FxHashMap::default();
        for edge in 0..if is_last { builder[block].edges.len() } else { 0 } {
            let (target, arguments) = (builder[block].edges[edge].target, builder[block].edges[edge].arguments.clone());
            for (column, argument) in arguments.into_iter().enumerate() {
                let registers = classes.get(&builder[target].parameters[column]).copied();
                let key = (argument, column, registers);
                let value =
                    passed.get(&key).copied().or_else(|| self.operand(builder, argument, registers, [true; 2]))?;
                passed.insert(key, value);
                builder[block].edges[edge].arguments[column] = value;
            }
        }
        Some(())
    }

    /// The value as it is wanted: in one of the registers if there are any, and otherwise in words.
    fn operand(
        &mut self,
        builder: &mut Builder,
        value: Value,
        registers: Option<RegisterSet>,
        halves: [bool; 2],
    ) -> Option<Value> {
        match (self.twins.get(&value).copied(), registers) {
            (Some((twin, _)), Some(_)) => Some(twin),
            (None, None) => Some(value),
            (None, Some(registers)) => self.enter(builder, value, registers),
            (Some((twin, registers)), None) => {
                let mut words = [builder.constant(Mode::SI, 0); 2];
                for (index, half) in [Code::Lo, Code::Hi].into_iter().enumerate().filter(|&(index, _)| halves[index]) {
                    words[index] = self
                        .bridge(builder, registers, &[twin], |graph, inputs| graph.operation(half, Mode::SI, inputs))?;
                }
                Some(builder.pure(Code::Concat, Mode::DI, &words))
            }
        }
    }

    fn enter(&mut self, builder: &mut Builder, value: Value, registers: RegisterSet) -> Option<Value> {
        let zero = |graph: &mut Graph, _: &[NodeId]| graph.integer(Mode::DI, 0);
        let join = |graph: &mut Graph, words: &[NodeId]| graph.operation(Code::Concat, Mode::DI, words);
        if builder.integer(value) == Some(0)
            && let Some(cleared) = self.bridge(builder, registers, &[], zero)
        {
            return Some(cleared);
        }
        let extension = builder.definition(value).map(|data| (data.op, data.operands[data.operands.len() - 1]));
        if let Some((Op::Pure(code @ (Code::SignExtend | Code::ZeroExtend)), word)) = extension
            && let Some(extended) =
                self.bridge(builder, registers, &[word], |graph, word| graph.operation(code, Mode::DI, word))
        {
            return Some(extended);
        }
        let words = [Code::Lo, Code::Hi].map(|half| builder.unary(half, Mode::SI, value));
        if let Some(whole) = self.bridge(builder, registers, &words, join) {
            return Some(whole);
        }

        // One word at a time.
        let with_word = |is_high: bool| {
            move |graph: &mut Graph, inputs: &[NodeId]| {
                let kept = graph.operation(if is_high { Code::Lo } else { Code::Hi }, Mode::SI, &inputs[..1]);
                join(graph, &if is_high { [kept, inputs[1]] } else { [inputs[1], kept] })
            }
        };
        let mut extensions = [true, false].into_iter();
        let low = extensions.find_map(|is_signed| {
            self.bridge(builder, registers, &words[..1], |graph, word| graph.resize(word[0], Mode::DI, is_signed))
        });
        let low = low.or_else(|| {
            let cleared = self.bridge(builder, registers, &[], zero)?;
            self.bridge(builder, registers, &[cleared, words[0]], with_word(false))
        })?;
        self.bridge(builder, registers, &[low, words[1]], with_word(true))
    }

    /// Appends an instruction of the file that computes this function of the leaves, if there is one.
    fn bridge(
        &mut self,
        builder: &mut Builder,
        registers: RegisterSet,
        leaves: &[Value],
        build: impl Fn(&mut Graph, &[NodeId]) -> NodeId,
    ) -> Option<Value> {
        let (machine, mut graph) = (self.context.machine, Graph::default());
        let mode_of = |&leaf: &Value| if builder.mode(leaf) == Mode::HeldDI { Mode::DI } else { builder.mode(leaf) };
        let inputs: Vec<NodeId> =
            leaves.iter().enumerate().map(|(index, leaf)| graph.input(index, mode_of(leaf))).collect();
        let root = build(&mut graph, &inputs);
        let domains = leaves.iter().map(|leaf| Domain::whole(mode_of(leaf))).collect();
        let question =
            Question { formula: graph.extract(root), domains, goal: Goal::Value(graph[root].mode), may_choose: true };

        let (matches, searcher) = (self.searcher.matches(machine, &question), &*self.searcher);
        let found = matches.iter().find(|found| {
            let instruction = &searcher.instructions[found.candidate.instruction];
            let is_in_place = |(source, place): (&crate::operands::Source, &Place)| {
                matches!(place, Place::Held(_))
                    == source.leaf().is_some_and(|leaf| builder.mode(leaves[usize::from(leaf)]) == Mode::HeldDI)
            };
            !(instruction.held() & registers).is_empty()
                && instruction.outputs.len() == 1
                && !matches!(instruction.outputs[0].result, Some((_, Place::Pair)))
                && found.candidate.sources.iter().zip(&instruction.inputs).all(is_in_place)
                && *searcher.verdict(machine, &question, found) == Verdict::Equal
        })?;
        let instruction = &searcher.instructions[found.candidate.instruction];
        let arguments = arguments(builder, machine, instruction, &found.candidate.sources, leaves);
        let mode_of =
            |slot: &rcc_machine::InsnResult| if machine.holds_wide(slot.constraints) { Mode::HeldDI } else { Mode::SI };
        let (_, results) = builder.whole_insn(machine, (instruction.code, Effects::VOLATILE), &arguments, mode_of);
        self.cost += found.cost;
        instruction.outputs[0].result.as_ref().map(|result| results[result.0])
    }
}

/// Whether an insn needs the low word of its first argument, and the high word.
fn halves_read(function: &Function, data: &InsnData) -> [bool; 2] {
    match (data.op, data.arguments().get(1).and_then(|&count| function.integer(count))) {
        (Op::Pure(Code::Truncate | Code::Lo), _) => [true, false],
        (Op::Pure(Code::Hi), _) | (Op::Pure(Code::Ashiftrt | Code::Lshiftrt), Some(32..64)) => [false, true],
        _ => [true; 2],
    }
}

/// Whether the allocator can keep each value in one register throughout, since it may have no way to move one. That holds if
/// values that flow into each other are never alive together, nothing is alive across a call, and there are registers enough.
fn needs_no_moves(function: &Function, context: &Context) -> bool {
    let (flow, machine) = (ControlFlow::of(function), context.machine);
    let is_held = |value: &&Value| function.mode(**value) == Mode::HeldDI;
    let mut webs: FxHashMap<Value, Value> = FxHashMap::default();
    let head = |webs: &FxHashMap<Value, Value>, value| {
        std::iter::successors(Some(value), |member| webs.get(member).copied()).last().unwrap_or(value)
    };
    let mut fewest = usize::MAX;
    for &block in &flow.order {
        let passed =
            function[block].edges.iter().flat_map(|edge| edge.arguments.iter().zip(&function[edge.target].parameters));
        let mut pairs: Vec<(Value, Value)> =
            passed.filter(|pair| is_held(&pair.0)).map(|(&argument, &parameter)| (argument, parameter)).collect();
        for data in function[block]
            .insns
            .iter()
            .map(|&insn| &function[insn])
            .filter(|data| data.operands.iter().any(|it| is_held(&it)))
        {
            pairs.extend(ties(function, data, machine).into_iter().filter(|pair| is_held(&&pair.0)));
            if let Op::Machine(code, _) = data.op {
                let classes = machine
                    .results(code)
                    .iter()
                    .map(|slot| slot.constraints)
                    .filter(|&class| machine.holds_wide(class));
                fewest = classes.map(|class| machine.registers(class).len()).fold(fewest, usize::min);
            }
        }
        for (first, second) in pairs {
            let (first, second) = (head(&webs, first), head(&webs, second));
            webs.extend((first != second).then_some((first, second)));
        }
    }

    let mut live_in: SecondaryMap<Block, FxHashSet<Value>> = SecondaryMap::new();
    let (mut all_webs, mut most_alive, mut has_changed) = (FxHashSet::default(), 0, true);
    while std::mem::take(&mut has_changed) {
        for &block in flow.order.iter().rev() {
            let edges = function[block].edges.iter();
            let mut live: FxHashSet<Value> = edges
                .flat_map(|edge| live_in[edge.target].iter().chain(edge.arguments.iter().filter(is_held)))
                .copied()
                .collect();
            let steps =
                function[block].insns.iter().rev().map(|&insn| (function[insn].results(), Some(&function[insn])));
            for (defined, data) in steps.chain([(&function[block].parameters[..], None)]) {
                live.extend(defined.iter().filter(is_held));
                let alive: FxHashSet<Value> = live.iter().map(|&value| head(&webs, value)).collect();
                let is_crowded = alive.len() < live.len();
                most_alive = most_alive.max(alive.len());
                all_webs.extend(alive);
                live.retain(|value| !defined.contains(value));
                if is_crowded || !live.is_empty() && data.is_some_and(|data| may_call(function, data, context)) {
                    return false;
                }
                live.extend(data.into_iter().flat_map(|data| data.arguments()).filter(is_held));
            }
            has_changed |= live.len() != live_in[block].len();
            live_in[block] = live;
        }
    }
    most_alive <= 1 || all_webs.len() <= fewest
}

/// The arguments that share the register of a result, with those results.
fn ties(function: &Function, data: &InsnData, machine: &TargetMachine) -> Vec<(Value, Value)> {
    let pair = |(argument, result): (usize, u8)| (data.argument(argument), data.results()[usize::from(result)]);
    match data.op {
        Op::Machine(code, _) => {
            let tie = |(index, slot): (usize, &rcc_machine::InsnArgument)| {
                if let ArgumentKind::Tied(result) = slot.kind { Some((index, result)) } else { None }
            };
            machine.arguments(code).iter().enumerate().filter_map(tie).map(pair).collect()
        }
        Op::Asm(asm) => {
            let tie = |kind| {
                if let AsmOperandKind::Output { result, initial: Some(argument) } = kind {
                    Some((argument.into(), result))
                } else {
                    None
                }
            };
            function[asm].operands.iter().filter_map(|operand| tie(operand.kind)).map(pair).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether the insn is, or may become, something that changes every added register.
fn may_call(function: &Function, data: &InsnData, context: &Context) -> bool {
    let is_integer = |&operand: &Value| function.mode(operand).is_integer();
    match data.op {
        Op::Pure(
            code @ (Code::Mult
            | Code::SmulHighpart
            | Code::UmulHighpart
            | Code::Div
            | Code::Udiv
            | Code::Mod
            | Code::Umod),
        )
        | Op::Pure(code @ (Code::Clz | Code::Ctz | Code::Popcount | Code::Bswap)) => {
            let mode = function.mode(data.result());
            !(mode == Mode::SI || code == Code::Mult && mode == Mode::DI)
                || !context.machine.can(if mode == Mode::DI { Code::SmulHighpart } else { code }, Mode::SI)
        }
        Op::Pure(code) => {
            !data.operands.iter().all(is_integer)
                && context.machine.cost(code, function.mode(data.result()), function.mode(data.argument(0))).is_none()
        }
        Op::Branch(_) => !data.operands.iter().all(is_integer),
        Op::Load | Op::Store => !data.access.is_plain() && !data.access.volatile,
        Op::Machine(..) | Op::Jump | Op::Return | Op::Opaque | Op::LifetimeStart(_) | Op::LifetimeEnd(_) => false,
        _ => true,
    }
}
