//! Straight-line code. Stores to neighbouring elements are the *seed*. The values that they store are followed back, for
//! as long as all are made in the same way, to loads or to scalars. The vector code goes where the last store was.
//!
//! It assumes nothing of the order of the other insns: each load and store that moves is checked against all that it passes.

use rcc_base::LoopHints;
use rcc_machine::{Code, Mode};
use rcc_opt::analysis::{Aliases, Base, Facts, is_tracked, size, split_address};
use rcc_opt::loops::linear::Terms;
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Access, Block, Builder, Context, Effects, Function, Insn, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Class, Kind, Node, Nodes};
use crate::program::{GROUP, Program, Stage};
use crate::schedule::{Schedule, Turns};
use crate::{Backend, emit, narrow};

/// How many insns a load or a store may move past.
const WINDOW: usize = 2000;
const GREATEST_DEPTH: u32 = 24;
const MOST_LANES: usize = 256;
/// The vector code must be this many times as fast.
const LEAST_GAIN: f32 = 1.3;

/// Which stores are seeds.
#[derive(Clone, Copy, PartialEq)]
pub enum Seeds {
    /// Those of an operator on a GNU vector, which is vectorized whatever that costs.
    OfVectorTypes,
    Any,
}

struct Plan {
    schedule: Schedule,
    stores: Vec<Insn>,
    place: Insn,
    /// Scalars that must first be stored side by side, at an address in a slot that has no size yet.
    gathers: Vec<(Value, Mode, Vec<Value>)>,
}

/// Returns whether anything changed.
pub fn run(function: &mut Function, context: &Context, backend: &Backend, seeds: Seeds) -> bool {
    let runs: Vec<Vec<Insn>> = function.layout.iter().flat_map(|&block| runs(function, block, seeds)).collect();
    if runs.is_empty() {
        return false;
    }
    let flow = rcc_opt::cfg::remove_unreachable(function);
    let (aliases, facts) = (Aliases::new(function, context, &flow), Facts::new(function, context));
    let all = function.layout.iter().flat_map(|&block| function[block].insns.iter().copied().zip(0..));
    let (positions, uses) = (all.collect(), use_counts(function));
    let mut planner = Planner { function, context, backend, aliases, facts, positions, uses, seeds, plans: Vec::new() };
    for run in runs.iter().filter(|run| planner.positions.contains_key(&run[0])).collect::<Vec<_>>() {
        planner.divide(run);
    }
    let mut lists = FxHashMap::default();
    let plans = planner.plans;
    for plan in &plans {
        let insns = Builder::aside(function, plan.place, |builder| {
            for (start, mode, values) in &plan.gathers {
                if let (Base::Slot(slot), _) = split_address(builder, *start) {
                    builder[slot].size = u64::from(mode.bytes()) * values.len() as u64;
                }
                for (offset, &value) in (0..).step_by(mode.bytes() as usize).zip(values) {
                    let address = builder.offset(*start, offset);
                    builder.store(address, value, Access::new(*mode));
                }
            }
            let lanes = backend.writer(context, &plan.schedule);
            emit::emit(builder, &Terms::default(), &*lanes, Default::default());
        });
        lists.insert(plan.place, insns);
        if context.options.reports_vectorized && seeds == Seeds::Any {
            let text = format!("{} stores vectorized together", plan.stores.len());
            context.diagnostics.note(function[plan.place].location, &text);
        }
    }
    function.insert_before(lists);
    plans.iter().flat_map(|plan| &plan.stores).for_each(|&store| function.remove(store));
    function.tidy();
    !plans.is_empty()
}

fn is_simple(access: Access) -> bool {
    access.is_plain() && access.mode.bits() <= 64 && access.alignment() >= access.mode.bytes().into()
}

/// The lists of stores to neighbouring elements, each in the order of its addresses.
fn runs(function: &Function, block: Block, seeds: Seeds) -> Vec<Vec<Insn>> {
    let mut groups: Vec<(Mode, std::collections::BTreeMap<i64, Insn>)> = Vec::new();
    let mut open = FxHashMap::default();
    for (&insn, data) in function[block].insns.iter().map(|insn| (insn, &function[*insn])) {
        if data.op == Op::Store && is_simple(data.access) && (seeds == Seeds::Any || data.hints.has(LoopHints::SIMD)) {
            let (base, offset) = split_address(function, data.argument(0));
            let index = open.entry((base, data.access.mode)).or_insert(groups.len());
            if groups.get(*index).is_none_or(|group| group.1.contains_key(&offset)) {
                *index = groups.len();
                groups.push((data.access.mode, Default::default()));
            }
            groups[*index].1.insert(offset, insn);
        }
    }
    let mut runs = Vec::new();
    for (mode, stores) in groups.into_iter().filter(|group| group.1.len() > 1) {
        let stores: Vec<(i64, Insn)> = stores.into_iter().collect();
        let chunks = stores.chunk_by(|low, high| low.0.checked_add(mode.bytes().into()) == Some(high.0));
        runs.extend(chunks.filter(|run| run.len() > 1).map(|run| run.iter().map(|store| store.1).collect()));
    }
    runs
}

struct Planner<'p> {
    function: &'p mut Function,
    context: &'p Context<'p>,
    backend: &'p Backend<'p>,
    aliases: Aliases<'p>,
    facts: Facts<'p>,
    positions: FxHashMap<Insn, usize>,
    uses: cranelift_entity::SecondaryMap<Value, u32>,
    seeds: Seeds,
    plans: Vec<Plan>,
}

/// The graph of one seed, as it grows.
struct Tree<'t> {
    program: Program,
    stores: &'t [Insn],
    place: Insn,
    nodes: FxHashMap<Vec<Value>, Node>,
    /// The scalar insns that it stands for, each after its operands.
    covered: Vec<Insn>,
    gathers: Vec<(Value, Mode, Vec<Value>)>,
}

impl Planner<'_> {
    /// Takes all the stores together if that pays, and otherwise tries each half.
    fn divide(&mut self, stores: &[Insn]) {
        if stores.len() < 2 {
            return;
        }
        match self.plan(stores) {
            Some(plan) if self.context.spend_fuel() => self.plans.push(plan),
            _ => {
                let (low, high) = stores.split_at(stores.len().next_power_of_two() / 2);
                self.divide(low);
                self.divide(high);
            }
        }
    }

    /// The insns after this one and before the place, other than the seed's own, unless there are too many.
    fn passed<'a>(&'a self, insn: Insn, tree: &'a Tree) -> Option<impl Iterator<Item = Insn> + 'a> {
        let (block, from, to) = (self.function[insn].block, self.positions[&insn], self.positions[&tree.place]);
        let is_near = block == self.function[tree.place].block && to <= from + WINDOW;
        let between = || self.function[block].insns[from..to].iter().copied().skip(1);
        is_near
            .then(|| between().filter(|&it| self.function.effects(it) != Effects::NONE && !tree.stores.contains(&it)))
    }

    fn may_sink(&self, insn: Insn, tree: &Tree) -> bool {
        let (function, aliases) = (&*self.function, &self.aliases);
        let Some(mut passed) = self.passed(insn, tree) else { return false };
        match (aliases.written(function, insn), aliases.read(function, insn)) {
            (Some(written), _) => passed.all(|other| {
                !function.effects(other).intersects(Effects::VOLATILE)
                    && !aliases.may_read(function, other, &written)
                    && !aliases.may_write(function, other, &written.untyped())
            }),
            (_, read) => {
                read.is_some_and(|read| passed.all(|other| !aliases.may_write(function, other, &read.untyped())))
            }
        }
    }

    /// Packed lanes fill a word, which may have to be aligned.
    fn is_reachable(&self, first: Insn) -> bool {
        let Backend::Packed(packer) = self.backend else { return true };
        let (data, word) = (&self.function[first], u64::from(self.function.word_mode().bytes()));
        let (alignment, offset) = match split_address(self.function, data.argument(0)) {
            (Base::Slot(slot), offset) => (self.function[slot].alignment, offset),
            (Base::Symbol(symbol), offset) => (self.context.module[symbol].sure_alignment(self.context.target), offset),
            _ => (1, 0),
        };
        packer.is_alignment_free || data.access.alignment() >= word || (alignment | offset as u64).is_multiple_of(word)
    }

    fn plan(&mut self, stores: &[Insn]) -> Option<Plan> {
        let (first, lanes) = (self.function[stores[0]].clone(), stores.len() as u64);
        let mode = first.access.mode;
        let is_size = match self.backend {
            Backend::Unit(unit) => {
                stores.len() <= MOST_LANES && lanes * u64::from(mode.bits()) <= 8 * u64::from(unit.least_bits)
            }
            Backend::Packed(packer) => packer.lanes(mode) == Some(lanes),
        };
        let place = *stores.iter().max_by_key(|&store| self.positions[store])?;
        let program = Program::new(self.function.word_mode());
        let mut tree =
            Tree { program, stores, place, nodes: FxHashMap::default(), covered: Vec::new(), gathers: Vec::new() };
        if !is_size || !self.is_reachable(stores[0]) || !stores.iter().all(|&store| self.may_sink(store, &tree)) {
            return None;
        }
        let values: Vec<Value> = stores.iter().map(|&store| self.function[store].argument(1)).collect();
        let value = self.node(&values, &mut tree, 0)?;
        let value = tree.program.graph.resize(value, mode, false);
        let operands = [tree.program.graph.vector(value), tree.program.fixed(self.function, first.argument(0))];
        tree.program.plain_access(true, mode, &operands);

        let scalar_cost = self.dying_cost(&tree);
        let Tree { mut program, gathers, .. } = tree;
        let (count, length) = (program.word_constant(lanes as i64), program.length());
        program.remaining = Some(program.counter(count, (Code::Minus, length), GROUP));
        program.add_stage(Stage::End);
        narrow::run(&mut program)?;
        let turns = Turns { expected: lanes, is_exact: true, most: lanes, is_repeated: false };
        let schedule = self.backend.plan_once(program, self.context, mode, turns).ok()?;
        let cost = schedule.cost(turns) + gathers.iter().map(|gather| gather.2.len() + 2).sum::<usize>() as f32;
        let pays = if self.seeds == Seeds::Any { cost * LEAST_GAIN < scalar_cost } else { gathers.is_empty() };
        pays.then(|| Plan { schedule, stores: stores.to_vec(), place, gathers })
    }

    /// The cycles of the insns that nothing else needs.
    fn dying_cost(&self, tree: &Tree) -> f32 {
        let (mut lost, mut seen, mut total) = (FxHashMap::<Value, u32>::default(), FxHashSet::default(), 0.0);
        for &insn in tree.stores.iter().chain(tree.covered.iter().rev()) {
            let data = &self.function[insn];
            let dies = data.results().iter().all(|result| lost.get(result) == Some(&self.uses[*result]));
            if dies && seen.insert(insn) {
                data.arguments().iter().for_each(|&argument| *lost.entry(argument).or_default() += 1);
                total += size::of_insn(self.function, self.context.machine, insn).max(u32::from(data.op == Op::Store))
                    as f32;
            }
        }
        total
    }

    fn node(&mut self, values: &[Value], tree: &mut Tree, depth: u32) -> Option<Node> {
        let mode = self.function.mode(values[0]);
        if let Some(&node) = tree.nodes.get(values) {
            return Some(node);
        } else if !(is_tracked(mode) || mode.is_float() && mode <= Mode::DF)
            || values.iter().any(|&it| self.function.mode(it) != mode)
        {
            return None;
        }
        let definition = |&value: &Value| match self.function.kind(value) {
            rcc_rtl::ValueKind::Result(insn) if self.function[insn].block == self.function[tree.place].block => {
                Some(insn)
            }
            _ => None,
        };
        let insns: Option<Vec<Insn>> = values.iter().map(definition).collect();
        let insns = insns.filter(|insns| {
            depth < GREATEST_DEPTH && insns.iter().all(|&it| self.function[it].op == self.function[insns[0]].op)
        });
        let node = if values.iter().all(|&value| value == values[0]) {
            tree.program.fixed(self.function, values[0])
        } else if let Some(node) = insns.as_ref().and_then(|insns| self.alike(insns, tree, depth)) {
            tree.covered.extend(insns.iter().flatten());
            node
        } else {
            self.progression(values, tree).or_else(|| self.gather(values, tree))?
        };
        if is_tracked(mode) {
            let known =
                values.iter().map(|&value| self.facts.of(self.function, value)).reduce(|all, one| all.join(one))?;
            tree.program.graph.learn(node, known);
        }
        tree.nodes.insert(values.to_vec(), node);
        Some(node)
    }

    fn alike(&mut self, insns: &[Insn], tree: &mut Tree, depth: u32) -> Option<Node> {
        let first = self.function[insns[0]].clone();
        let (Op::Pure(code), mode) = (first.op, self.function.mode(first.result())) else {
            return self.load(insns, tree);
        };
        let mut rows: Vec<Vec<Value>> = insns.iter().map(|&insn| self.function[insn].arguments().to_vec()).collect();
        if code.is_commutative() {
            let sort = |value: Value| {
                self.function.definition(value).map(|data| {
                    (data.op, (data.op == Op::Load).then(|| split_address(self.function, data.argument(0)).0))
                })
            };
            let model = [0, 1].map(|index| first.argument(index));
            let likeness = |pair: [Value; 2]| {
                (0..2)
                    .map(|it| u32::from(pair[it] == model[it]) + u32::from(sort(pair[it]) == sort(model[it])))
                    .sum::<u32>()
            };
            rows.iter_mut()
                .filter(|row| likeness([row[1], row[0]]) > likeness([row[0], row[1]]))
                .for_each(|row| row.swap(0, 1));
        }
        let column = |index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
        let mut operands: Nodes =
            (0..rows[0].len()).map(|index| self.node(&column(index), tree, depth + 1)).collect::<Option<_>>()?;
        let graph = &mut tree.program.graph;
        if code.is_comparison() {
            let mask = graph.compare(code, operands[0], operands[1]);
            return Some(graph.truth(mask, mode));
        } else if code == Code::IfThenElse {
            let zero = graph.constant(graph[operands[0]].mode, 0);
            operands[0] = graph.compare(Code::Ne, operands[0], zero);
        }
        Some(graph.operation(code, mode, &operands))
    }

    fn load(&mut self, loads: &[Insn], tree: &mut Tree) -> Option<Node> {
        let first = Some(&self.function[loads[0]]).filter(|data| data.op == Op::Load)?;
        let place = |load: Insn| split_address(self.function, self.function[load].argument(0));
        let ((base, start), access) = (place(loads[0]), first.access);
        let stride = place(loads[1]).1.wrapping_sub(start);
        let is_in_step = |(&load, lane): (&Insn, i64)| {
            let own = self.function[load].access;
            place(load) == (base, start.wrapping_add(stride.wrapping_mul(lane)))
                && (own.mode, own.signed) == (access.mode, access.signed)
                && is_simple(own)
                && self.may_sink(load, tree)
        };
        if !loads.iter().zip(0..).all(is_in_step) || !self.is_reachable(loads[0]) {
            return None;
        }
        let mut operands = vec![tree.program.fixed(self.function, first.argument(0))];
        if stride != i64::from(access.mode.bytes()) {
            operands.push(tree.program.word_constant(stride));
        }
        let loaded = tree.program.plain_access(false, access.mode, &operands);
        Some(tree.program.graph.resize(loaded, self.function.mode(first.result()), access.signed))
    }

    fn progression(&self, values: &[Value], tree: &mut Tree) -> Option<Node> {
        let integers: Vec<i64> = values.iter().map(|&value| self.function.integer(value)).collect::<Option<_>>()?;
        let (step, graph) = (integers[1].wrapping_sub(integers[0]), &mut tree.program.graph);
        integers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step).then(|| {
            let lane = graph.node(Kind::Lane, self.function.mode(values[0]), Class::Vector, &[]);
            let ramp = graph.with_constant(Code::Mult, lane, step);
            graph.with_constant(Code::Plus, ramp, integers[0])
        })
    }

    fn gather(&mut self, values: &[Value], tree: &mut Tree) -> Option<Node> {
        if self.seeds != Seeds::Any || matches!(self.backend, Backend::Packed(_)) {
            return None;
        }
        let mode = self.function.mode(values[0]);
        let slot = self.function.new_local(0, mode.bytes().into());
        let start = self.function.frame_address(slot, 0);
        tree.gathers.push((start, mode, values.to_vec()));
        let address = tree.program.fixed(self.function, start);
        Some(tree.program.plain_access(false, mode, &[address]))
    }
}
