//! The small cuts of a function's values: the pieces of code that one instruction might replace.
//!
//! A cut has a *root*, whose value it gives, and a few *leaves*, which it reads. It grows back from the root, always
//! through its latest leaf. By then all the users of that leaf within the cut are known, and so is whether it would die
//! with the root. At each step there is also the choice to leave that leaf as it is for good.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_codegen::select::estimate::Estimator;
use rcc_machine::{Code, Mode, SIMPLE_COST};
use rcc_rtl::{Block, Insn, Op, Value, side_table};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::flatten::Reader;
use crate::formula::{Formula, Graph, NodeId};
use crate::regions::Region;

/// For one root.
const MOST_STEPS: usize = 250;
const MOST_CUTS: usize = 40;
/// How many values a cut may compute again that other code still needs.
const MOST_SHARED: u8 = 4;

/// How many operations above and below a cut are priced with it.
const SURROUNDINGS: usize = 3;

/// What gives a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Part {
    /// An operation or a load from a table. As a root it may also be a narrow store or a branch.
    Insn(Insn),
    Region(usize),
}

/// How much of a root's value matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Goal {
    Value(Mode),
    /// The low bits, which are stored.
    Stored(Mode),
    /// Whether a branch is taken.
    Condition,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub leaves: usize,
    pub parts: usize,
}

#[derive(Default)]
pub struct Cut {
    pub leaves: SmallVec<[Value; 4]>,
    /// What is no longer needed once the root has been replaced, latest first. The root is among them.
    pub dying: SmallVec<[Part; 8]>,
    /// No less than what those cost.
    pub worth: u32,
    /// Something in it can tell two cases apart, if only by isolating a bit.
    pub may_choose: bool,
}

/// Cuts are copied at every step, and a `SmallVec` would clone itself an element at a time.
impl Clone for Cut {
    fn clone(&self) -> Cut {
        Cut { leaves: SmallVec::from_slice(&self.leaves), dying: SmallVec::from_slice(&self.dying), ..*self }
    }
}

#[derive(Clone, Default)]
struct Growth {
    /// Its leaves are those that stay leaves.
    cut: Cut,
    /// The other leaves, latest last, each with how many of its uses are by what dies.
    frontier: SmallVec<[(Value, u32); 8]>,
    shared: u8,
}

pub struct Cutter<'a> {
    pub reader: &'a Reader<'a>,
    pub regions: &'a [Region],
    pub estimator: Estimator<'a>,
    uses: &'a SecondaryMap<Value, u32>,
    /// Each value ranks above those that it is made from.
    ranks: SecondaryMap<Value, u32>,
    regions_giving: FxHashMap<Value, SmallVec<[usize; 2]>>,
    /// For an operation that one pattern might cover together with its only user, that user.
    only_users: SecondaryMap<Value, Option<Insn>>,
    /// The operations on integers, and the loads from tables.
    is_readable: SecondaryMap<Insn, bool>,
    prices: SecondaryMap<Insn, Option<u32>>,
    graph: Graph,
}

impl<'a> Cutter<'a> {
    pub fn new(
        reader: &'a Reader<'a>,
        regions: &'a [Region],
        uses: &'a SecondaryMap<Value, u32>,
        estimator: Estimator<'a>,
    ) -> Cutter<'a> {
        let function = reader.function;
        let (mut ranks, mut latest_rank) = (side_table(function.value_count()), 0);
        let mut rank = |&value: &Value| {
            latest_rank += 1;
            ranks[value] = latest_rank;
        };
        for &block in &reader.flow.order {
            function[block].parameters.iter().for_each(&mut rank);
            function[block].insns.iter().for_each(|&insn| function[insn].results().iter().for_each(&mut rank));
        }
        let mut regions_giving: FxHashMap<Value, SmallVec<_>> = FxHashMap::default();
        for (index, region) in regions.iter().enumerate() {
            region.value.into_iter().for_each(|(value, _)| regions_giving.entry(value).or_default().push(index));
        }
        let mut only_users = side_table(function.value_count());
        let mut is_readable = side_table(function.insns.len());
        for &insn in reader.flow.order.iter().flat_map(|&block| &function[block].insns) {
            let data = &function[insn];
            is_readable[insn] = match data.op {
                Op::Pure(_) => reader.is_operation(data),
                Op::Load => reader.table_load(data).is_some(),
                Op::Store => false,
                _ => continue,
            };
            let is_operation = |&value: &Value| {
                function.definition(value).is_some_and(|it| it.block == data.block && matches!(it.op, Op::Pure(_)))
            };
            for &argument in data.arguments().iter().filter(|&&it| uses[it] == 1 && is_operation(&it)) {
                only_users[argument] = Some(insn);
            }
        }
        Cutter {
            reader,
            regions,
            estimator,
            uses,
            ranks,
            regions_giving,
            only_users,
            is_readable,
            prices: side_table(function.insns.len()),
            graph: Graph::default(),
        }
    }

    /// The parts whose values an instruction might give, in order.
    pub fn roots(&self) -> Vec<(Part, Goal)> {
        let function = self.reader.function;
        let insns = || self.reader.flow.order.iter().flat_map(|&block| &function[block].insns).copied();
        let mut is_address = side_table(function.value_count());
        for data in insns().map(|insn| &function[insn]).filter(|data| matches!(data.op, Op::Load | Op::Store)) {
            is_address[data.argument(0)] = true;
        }
        let goal = |insn: Insn| {
            let data = &function[insn];
            if !self.is_readable[insn] && !matches!(data.op, Op::Branch(_) | Op::Store) {
                return None;
            }
            let last = function.mode(*data.operands.last()?);
            match data.op {
                Op::Branch(_) => (last.is_integer() && last <= function.word_mode()).then_some(Goal::Condition),
                Op::Store => (last.is_integer() && data.access.mode < last).then_some(Goal::Stored(data.access.mode)),
                // The access adds that for nothing.
                Op::Pure(Code::Plus) if is_address[data.result()] && !function.is_variable(data.argument(1)) => None,
                _ => Some(Goal::Value(function.mode(data.result()))),
            }
        };
        let mut roots = Vec::new();
        insns().for_each(|insn| roots.extend(goal(insn).map(|goal| (Part::Insn(insn), goal))));
        let of_regions = self.regions.iter().enumerate().rev();
        roots.extend(of_regions.map(|(index, region)| (Part::Region(index), Goal::Value(region.formula.root().mode))));
        roots
    }

    /// Drops the roots whose cuts can have no value that is wider than a register.
    pub fn keep_those_with_double_words(&self, roots: &mut Vec<(Part, Goal)>) {
        let function = self.reader.function;
        let is_double = |mode: Mode| mode.is_integer() && mode > function.word_mode();
        let mut follows_double: SecondaryMap<Value, bool> = side_table(function.value_count());
        let has_double = |part: Part, follows_double: &SecondaryMap<Value, bool>| {
            let is_own = match part {
                Part::Insn(insn) => function[insn].operands.iter().any(|&value| is_double(function.mode(value))),
                Part::Region(index) => self.regions[index].formula.nodes.iter().any(|node| is_double(node.mode)),
            };
            is_own || self.reads(part).iter().any(|&(value, _)| follows_double[value])
        };
        let mut givers: Vec<(Value, Part)> =
            roots.iter().filter_map(|&(part, _)| Some((self.value_of(part)?, part))).collect();
        givers.arrange_by_key(|&(value, _)| self.ranks[value]);
        for (value, part) in givers {
            follows_double[value] |= has_double(part, &follows_double);
        }
        roots.retain(|&(root, _)| has_double(root, &follows_double));
    }

    /// The insn before which a part's value can be computed.
    pub fn place(&self, part: Part) -> Insn {
        match part {
            Part::Insn(insn) => insn,
            Part::Region(index) => self.reader.function.terminator(self.regions[index].head),
        }
    }

    pub fn value_of(&self, part: Part) -> Option<Value> {
        match part {
            Part::Insn(insn) => self.reader.function[insn].results().first().copied(),
            Part::Region(index) => self.regions[index].value.map(|value| value.0),
        }
    }

    /// What gives a value, as code in `block` sees it, and how many uses the value has there.
    fn source(&self, value: Value, block: Block) -> Option<(Part, u32)> {
        if let Some(giving) = self.regions_giving.get(&value)
            && let Some(&index) = giving.iter().find(|&&index| !self.regions[index].blocks.contains(&block))
        {
            return Some((Part::Region(index), self.regions[index].value?.1));
        }
        let rcc_rtl::ValueKind::Result(insn) = self.reader.function.kind(value) else { return None };
        self.is_readable[insn].then_some((Part::Insn(insn), self.uses[value]))
    }

    /// What a part reads, each with the number of its uses that go with the part.
    fn reads(&self, part: Part) -> SmallVec<[(Value, u32); 4]> {
        let function = self.reader.function;
        let mut reads = SmallVec::new();
        let mut read = |(value, uses): (Value, u32)| {
            if function.bits(value).is_none() {
                reads.push((value, uses));
            }
        };
        match part {
            Part::Region(index) => self.regions[index].inputs.iter().flatten().copied().for_each(read),
            Part::Insn(insn) if function[insn].op == Op::Load => {
                let load = self.reader.table_load(&function[insn]).expect("no other load is a part");
                read((load.index, u32::from(self.uses[function[insn].argument(0)] == 1)));
            }
            Part::Insn(insn) => {
                let data = &function[insn];
                data.arguments()[usize::from(data.op == Op::Store)..].iter().for_each(|&value| read((value, 1)));
            }
        }
        reads
    }

    fn price(&mut self, part: Part) -> u32 {
        match part {
            Part::Region(index) => self.regions[index].cost,
            Part::Insn(insn) => *self.prices[insn].get_or_insert_with(|| match self.reader.function[insn].op {
                Op::Store => 0,
                // With the table's address.
                Op::Load => self.estimator.cover(&[insn]) + 2 * SIMPLE_COST,
                _ => self.estimator.alone(insn),
            }),
        }
    }

    /// What the selector would pay for the code that dies with a cut. The operations around that count on both sides, since
    /// a pattern may cover some of each.
    pub fn saving(&mut self, cut: &Cut) -> u32 {
        let function = self.reader.function;
        let (mut dying, mut others) = (Vec::new(), 0);
        for &part in &cut.dying {
            match part {
                Part::Insn(insn) if matches!(function[insn].op, Op::Pure(_)) => dying.push(insn),
                _ => others += self.price(part),
            }
        }
        let mut around = Vec::new();
        if let Some(&root) = dying.first().filter(|&&first| cut.dying[0] == Part::Insn(first)) {
            let user = |&insn: &Insn| self.only_users[*function[insn].results().first()?];
            around.extend(std::iter::successors(user(&root), user).take(SURROUNDINGS));
        }
        for _ in 0..SURROUNDINGS {
            let read = around.iter().chain(&dying).flat_map(|&insn| function[insn].arguments());
            let sources = read.filter(|&&value| self.only_users[value].is_some()).filter_map(|&value| {
                match function.kind(value) {
                    rcc_rtl::ValueKind::Result(insn) if !dying.contains(&insn) && !around.contains(&insn) => Some(insn),
                    _ => None,
                }
            });
            around.extend(sources.collect::<Vec<_>>());
        }
        dying.extend(&around);
        let [before, after] = [dying, around].map(|mut insns| {
            insns.arrange_by_key(|&insn| {
                function[insn].results().first().map_or(u32::MAX, |&result| self.ranks[result])
            });
            self.estimator.cover(&insns)
        });
        (others + before).saturating_sub(after)
    }

    /// Whether a part only adds, or moves and masks whole runs of bits, as most arithmetic on addresses does.
    fn is_plain(&self, part: Part) -> bool {
        let function = self.reader.function;
        let Part::Insn(insn) = part else { return false };
        let data = &function[insn];
        let constant = || function.integer(data.argument(1));
        match data.op {
            Op::Store => true,
            Op::Pure(Code::Plus | Code::Minus | Code::SignExtend | Code::ZeroExtend | Code::Truncate) => true,
            Op::Pure(Code::Ashift | Code::Ior) => constant().is_some(),
            Op::Pure(Code::And) => {
                constant().is_some_and(|mask| function.mode(data.result()).unsigned(mask).count_ones() > 1)
            }
            // These counts bring down the top bit of some width.
            Op::Pure(Code::Lshiftrt | Code::Ashiftrt) => constant().is_some_and(|count| count % 8 != 7),
            _ => false,
        }
    }

    fn take(&mut self, growth: &mut Growth, part: Part, dies: bool) {
        growth.cut.may_choose = growth.cut.may_choose || !self.is_plain(part);
        if dies {
            growth.cut.dying.push(part);
            growth.cut.worth += self.price(part);
        } else {
            growth.shared += 1;
        }
        for (value, count) in self.reads(part) {
            let count = if dies { count } else { 0 };
            match growth
                .frontier
                .binary_search_by_key(&(self.ranks[value], value), |&(other, _)| (self.ranks[other], other))
            {
                Ok(index) => growth.frontier[index].1 += count,
                Err(index) => growth.frontier.insert(index, (value, count)),
            }
        }
    }

    pub fn cuts(&mut self, root: Part, limits: Limits, least_worth: u32) -> Vec<Cut> {
        let (function, loops) = (self.reader.function, self.reader.loops);
        let block = function[self.place(root)].block;
        let mut first = Growth::default();
        self.take(&mut first, root, true);
        let (mut cuts, mut queue, mut steps) = (Vec::new(), VecDeque::new(), 0);
        let record = |growth: &Growth, cuts: &mut Vec<Cut>| {
            if growth.cut.worth >= least_worth
                && (1..=limits.leaves).contains(&(growth.cut.leaves.len() + growth.frontier.len()))
            {
                let mut cut = growth.cut.clone();
                cut.leaves.extend(growth.frontier.iter().map(|leaf| leaf.0));
                cuts.push(cut);
            }
        };
        record(&first, &mut cuts);

        let mut first = Some(first);
        while let Some(mut growth) = first.take().or_else(|| queue.pop_front()) {
            while let Some((value, dying_uses)) = growth.frontier.pop() {
                steps += 1;
                if steps > MOST_STEPS || cuts.len() >= MOST_CUTS {
                    return cuts;
                }
                // What is computed outside the root's loop is not worth saving.
                let source = self.source(value, block).map(|(part, uses)| {
                    (
                        part,
                        uses == dying_uses && loops.loop_of(function[self.place(part)].block) == loops.loop_of(block),
                    )
                });
                let has_room = growth.cut.dying.len() < limits.parts;
                let source = source.filter(|&(_, dies)| has_room && (dies || growth.shared < MOST_SHARED));
                let may_stay = growth.cut.leaves.len() < limits.leaves;
                match source {
                    None if may_stay => growth.cut.leaves.push(value),
                    None => break,
                    Some((part, dies)) => {
                        if may_stay && !growth.frontier.is_empty() {
                            let mut other = growth.clone();
                            other.cut.leaves.push(value);
                            queue.push_back(other);
                        }
                        self.take(&mut growth, part, dies);
                        record(&growth, &mut cuts);
                    }
                }
            }
        }
        cuts
    }

    /// What a cut computes from its leaves. Those are put in the order in which it first reads them, so that code of one
    /// shape gives one formula.
    pub fn formula(&mut self, root: Part, leaves: &mut SmallVec<[Value; 4]>) -> Formula {
        let mut graph = std::mem::take(&mut self.graph);
        graph.clear();
        let block = self.reader.function[self.place(root)].block;
        let mut walk = Walk { cutter: self, block, leaves, read: SmallVec::new(), nodes: SmallVec::new() };
        let node = walk.part(&mut graph, root);
        *leaves = walk.read;
        let node = graph.once_loops_end(node);
        let formula = graph.extract(node);
        self.graph = graph;
        formula
    }
}

struct Walk<'a> {
    cutter: &'a Cutter<'a>,
    block: Block,
    leaves: &'a [Value],
    read: SmallVec<[Value; 4]>,
    nodes: SmallVec<[(Value, NodeId); 16]>,
}

impl Walk<'_> {
    fn part(&mut self, graph: &mut Graph, part: Part) -> NodeId {
        let reader = self.cutter.reader;
        let insn = match part {
            Part::Insn(insn) => &reader.function[insn],
            Part::Region(index) => {
                let region = &self.cutter.regions[index];
                let inputs: SmallVec<[NodeId; 4]> =
                    region.inputs.iter().map(|input| input.map_or(0, |it| self.value(graph, it.0))).collect();
                return graph.apply(&region.formula, &inputs);
            }
        };
        match insn.op {
            Op::Store => {
                let stored = self.value(graph, insn.argument(1));
                graph.resize(stored, insn.access.mode, false)
            }
            Op::Branch(code) => {
                let operands = [0, 1].map(|index| self.value(graph, insn.argument(index)));
                graph.operation(code, Mode::SI, &operands)
            }
            _ => reader.formula(insn, graph, |graph, value| self.value(graph, value)).expect("a part can be read"),
        }
    }

    fn value(&mut self, graph: &mut Graph, value: Value) -> NodeId {
        let function = self.cutter.reader.function;
        if let Some(&(_, node)) = self.nodes.iter().find(|known| known.0 == value) {
            return node;
        }
        let node = if let Some(bits) = function.bits(value) {
            graph.bits(function.mode(value), bits)
        } else if self.leaves.contains(&value) {
            self.read.push(value);
            graph.input(self.read.len() - 1, function.mode(value))
        } else {
            self.part(graph, self.cutter.source(value, self.block).expect("what is no leaf has a source").0)
        };
        self.nodes.push((value, node));
        node
    }
}
