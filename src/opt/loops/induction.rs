//! Chooses a loop's induction variables: strength reduction, widening, and replacement of the exit test.
//!
//! A use is a value with an evolution that something else than more such arithmetic needs. Uses whose evolutions differ
//! by a small constant form a group, which one variable can serve, since an access adds its own offset:
//!
//! ```text
//! for (i = 0; i < n; i++)          p = a; end = a + 4 * n;
//!     a[i] += a[i + 1];            do p[0] += p[1]; while (++p != end);
//! ```
//!
//! A group gets a variable if stepping that costs less than computing its members. Then each of the loop's own variables
//! is dropped if what still depends on it, the exit test among that, can do without for less than its step costs.
//! Nothing is deleted here: what is no longer used is dead code.
//!
//! It assumes that the evolutions are right in every turn that runs, and that an address which each turn uses does not
//! go round the address space.

use cranelift_entity::SecondaryMap;
use rcc_base::Arrange;
use rcc_machine::Code;
use rcc_rtl::analysis::use_counts;
use rcc_rtl::{Block, Context, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::evolution::{Evolution, Evolutions};
use super::linear::{Linear, Terms};
use super::nest::{Nest, Shape, at_end, edge_mut};
use super::pressure::Pressure;
use super::trip_count::TripCount;
use crate::analysis::Facts;
use crate::dce;
use crate::duplicate::uses_in;
use crate::simplify::is_small;

/// Further out than this, a loop's own arithmetic is too small a share of its time.
const GREATEST_HEIGHT: u32 = 2;
const MOST_GROUPS: usize = 48;
/// The members of a group lie within this distance of its first, and so within an offset of one another.
const GROUP_REACH: u64 = 1020;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::prepare(function) else { return };
    let mut facts = Facts::new(function, context);
    nest.flow.order.iter().flat_map(|&block| &function[block].insns).for_each(|&insn| facts.learn(function, insn));
    let frequencies = nest.frequencies(function);
    let shapes = nest.shapes(function);
    // What an inner loop now starts from is a use in the loop around it, and what it has dropped is not.
    for level in (0..=GREATEST_HEIGHT).take_while(|&level| shapes.iter().any(|shape| shape.height == level)) {
        let use_counts = use_counts(function);
        let mut is_changed = false;
        for shape in shapes.iter().filter(|shape| shape.height == level) {
            let evolutions = Evolutions::new(function, shape, &facts);
            let plan = Planner::new(evolutions, context, &frequencies, &use_counts).plan();
            if plan.changes_anything() && context.spend_fuel() {
                plan.apply(function, shape);
                is_changed = true;
            }
        }
        if is_changed {
            dce::sweep(function);
        }
    }
}

struct Member {
    value: Value,
    /// The constant of its base.
    constant: i64,
    sources: u64,
    is_only_address: bool,
}

struct Group {
    /// That of the variable that serves it, or would.
    evolution: Evolution,
    members: Vec<Member>,
    /// The column of the header's parameter that has this evolution.
    home: Option<usize>,
    /// What a variable of its own would save in each turn, which may be less than nothing.
    gain: f32,
    is_chosen: bool,
}

impl Group {
    /// The header's parameters that it needs, as things stand.
    fn sources(&self, function: &Function) -> u64 {
        let is_kept = |member: &&Member| !self.is_chosen || function.definition(member.value).is_none();
        let kept = self.members.iter().filter(is_kept).fold(0, |sources, member| sources | member.sources);
        kept | self.home.map_or(0, |column| 1 << column)
    }
}

/// The exit is taken when a group's variable reaches `end`.
struct NewTest {
    count: TripCount,
    group: usize,
    end: Linear,
}

struct Planner<'p, 'a> {
    evolutions: Evolutions<'p>,
    context: &'p Context<'a>,
    frequencies: &'p SecondaryMap<Block, f32>,
    use_counts: &'p SecondaryMap<Value, u32>,
    /// How many turns share the cost of what the preheader does.
    turns: f32,
    count: Option<TripCount>,
    groups: Vec<Group>,
    costs: FxHashMap<Value, f32>,
    test: Option<NewTest>,
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new(
        evolutions: Evolutions<'p>,
        context: &'p Context<'a>,
        frequencies: &'p SecondaryMap<Block, f32>,
        use_counts: &'p SecondaryMap<Value, u32>,
    ) -> Planner<'p, 'a> {
        let count = evolutions.counts.iter().rfind(|count| count.is_exact).cloned();
        let turns = match &count {
            _ if context.options.for_size => 1.0,
            Some(count) => (count.most as f32 + 1.0).min(16.0),
            None => 8.0,
        };
        let (groups, costs) = Default::default();
        Planner { evolutions, context, frequencies, use_counts, turns, count, groups, costs, test: None }
    }

    fn plan(mut self) -> Plan {
        let (function, shape) = (self.evolutions.function, self.evolutions.shape);
        for (value, is_only_address) in self.find_uses() {
            self.add_to_group(value, is_only_address);
        }
        (0..self.groups.len()).for_each(|index| self.weigh(index));
        self.groups.arrange_by(|first, second| second.gain.total_cmp(&first.gain));
        self.choose_gainful();
        for (column, &parameter) in function[shape.header].parameters.iter().enumerate() {
            if self.evolutions.varies(parameter) {
                self.try_to_drop(column);
            }
        }
        self.shorten_test();
        Plan { terms: self.evolutions.terms, groups: self.groups, test: self.test }
    }

    fn varying(&mut self, value: Value) -> Option<Evolution> {
        if self.evolutions.varies(value) { self.evolutions.of(value) } else { None }
    }

    /// Each use, and whether it serves only as an address.
    fn find_uses(&mut self) -> indexmap::IndexMap<Value, bool, rustc_hash::FxBuildHasher> {
        let (function, shape) = (self.evolutions.function, self.evolutions.shape);
        let mut uses = indexmap::IndexMap::default();
        let mut note = |planner: &mut Self, value: Value, is_address: bool| {
            if planner.evolutions.varies(value) {
                *uses.entry(value).or_insert(true) &= is_address;
            }
        };
        let insns = shape.blocks.iter().map(|&block| function[block].insns.len()).sum();
        let mut counts_inside = FxHashMap::<Value, u32>::with_capacity_and_hasher(insns, Default::default());
        let test = self.count.as_ref().map(|count| function.terminator(count.exit.block));
        for &block in shape.blocks {
            uses_in(function, block).for_each(|value| *counts_inside.entry(value).or_default() += 1);
            for &insn in function[block].insns.iter().filter(|&&insn| Some(insn) != test) {
                let data = &function[insn];
                if !matches!(data.op, Op::Pure(_)) || !self.evolutions.varies(data.result()) {
                    let is_access = matches!(data.op, Op::Load | Op::Store);
                    data.arguments()
                        .iter()
                        .zip(0..)
                        .for_each(|(&value, index)| note(self, value, is_access && index == 0));
                }
            }
            for edge in &function[block].edges {
                for (&argument, &parameter) in edge.arguments.iter().zip(&function[edge.target].parameters) {
                    if edge.target != shape.header || !self.evolutions.varies(parameter) {
                        note(self, argument, false);
                    }
                }
            }
        }
        let results = shape.insns(function).flat_map(|insn| function[insn].results());
        for &value in function[shape.header].parameters.iter().chain(results) {
            if self.use_counts[value] > counts_inside.get(&value).copied().unwrap_or(0) {
                note(self, value, false);
            }
        }
        uses
    }

    fn add_to_group(&mut self, value: Value, is_only_address: bool) {
        let Some(evolution) = self.varying(value) else { return };
        let member = Member { value, constant: evolution.base.constant, sources: evolution.sources, is_only_address };
        let is_near = |other: &Evolution| {
            other.step == evolution.step
                && other.base.beyond(&evolution.base).is_some_and(|distance| distance.unsigned_abs() <= GROUP_REACH)
        };
        if let Some(group) = self.groups.iter_mut().take(MOST_GROUPS).find(|group| is_near(&group.evolution)) {
            return group.members.push(member);
        }
        let parameters = &self.evolutions.function[self.evolutions.shape.header].parameters;
        let home = parameters
            .iter()
            .enumerate()
            .find_map(|(column, &parameter)| Some((column, self.varying(parameter).filter(is_near)?)));
        let (home, evolution) = home.map_or((None, evolution), |(column, own)| (Some(column), own));
        self.groups.push(Group { evolution, members: vec![member], home, gain: 0.0, is_chosen: home.is_some() });
    }

    /// Settles where a group's own variable would point, and what it would save.
    fn weigh(&mut self, index: usize) {
        let mut members = std::mem::take(&mut self.groups[index].members);
        if self.groups[index].home.is_none() {
            members.arrange_by_key(|member| member.constant);
            let (least, greatest) = (members[0].constant, members[members.len() - 1].constant);
            let needed_whole = members.iter().find(|member| !member.is_only_address).map(|member| member.constant);
            let anchor = needed_whole.unwrap_or(if least >= -64 && greatest < 128 { 0 } else { least });
            let mut saved = 0.0;
            for member in &members {
                let is_free = member.is_only_address || member.constant == anchor;
                saved += self.cost(member.value, member.is_only_address)
                    - if is_free { 0.0 } else { self.weight(member.value) };
            }
            let group = &mut self.groups[index];
            group.evolution.base = group.evolution.base.with_constant(anchor);
            let setup = [&group.evolution.base, &group.evolution.step].map(|form| self.evolutions.terms.cost(form));
            group.gain = saved - 1.0 - (setup[0] + setup[1]).max(1) as f32 / self.turns;
        }
        self.groups[index].members = members;
    }

    /// How often a value is computed in each turn.
    fn weight(&self, value: Value) -> f32 {
        let block = if !self.context.options.for_size { self.evolutions.function.defining_block(value) } else { None };
        block.map_or(1.0, |block| {
            self.frequencies[block] / self.frequencies[self.evolutions.shape.header].max(f32::MIN_POSITIVE)
        })
    }

    /// What computing a value from the header's parameters costs in each turn. Users share the cost of an operand.
    fn cost(&mut self, value: Value, is_address: bool) -> f32 {
        let (function, shape) = (self.evolutions.function, self.evolutions.shape);
        let Some(data) = function.definition(value).filter(|data| shape.contains(data.block)) else { return 0.0 };
        if function[shape.latch.block].edges[shape.latch.edge as usize].arguments.contains(&value) {
            return 0.0;
        }
        let constant = data.arguments().get(1).and_then(|&second| function.integer(second));
        let own = match data.op {
            Op::Pure(Code::Plus) if is_address && constant.is_some_and(is_small) => 0.0,
            Op::Pure(Code::SignExtend) => 0.0,
            Op::Pure(Code::ZeroExtend) => 2.0,
            Op::Pure(Code::Mult) => 2.5,
            _ => 1.0,
        };
        let mut cost = own * self.weight(value);
        for &argument in data.arguments() {
            let whole = self.costs.get(&argument).copied().unwrap_or_else(|| self.cost(argument, false));
            self.costs.insert(argument, whole);
            cost += whole / self.use_counts[argument].max(1) as f32;
        }
        cost
    }

    /// A new variable mostly takes the register of the base that it replaces, so only a crowded loop is sparing.
    fn choose_gainful(&mut self) {
        let (function, shape) = (self.evolutions.function, self.evolutions.shape);
        if self.groups.iter().all(|group| group.gain <= 0.0) {
            return;
        }
        let mut pressure = Pressure::new(function, self.context, shape, self.frequencies);
        for group in self.groups.iter_mut().take(MOST_GROUPS).filter(|group| group.home.is_none()) {
            let mode = group.evolution.base.mode;
            // One that lives in memory is loaded and stored to be stepped.
            group.is_chosen = group.gain
                > if shape.height == 0 && !pressure.crosses_calls || pressure.has_room(mode) { 0.0 } else { 1.5 };
            if group.is_chosen {
                pressure.take(mode);
            }
        }
    }

    fn try_to_drop(&mut self, column: usize) {
        let function = self.evolutions.function;
        let needs = |group: &Group| group.sources(function) & 1 << column != 0;
        if self.groups.len() > MOST_GROUPS || self.groups.iter().any(|group| group.is_chosen && needs(group)) {
            return;
        }
        let dependents: Vec<usize> = (0..self.groups.len()).filter(|&index| needs(&self.groups[index])).collect();
        let mut gain =
            1.0 + 1.0 / self.turns + dependents.iter().map(|&index| self.groups[index].gain.min(0.0)).sum::<f32>();
        let counter = if self.test.is_none() { self.count.as_ref().map(|count| count.counter) } else { None };
        let mut test = None;
        if counter.and_then(|counter| self.varying(counter)).is_some_and(|counter| counter.sources & 1 << column != 0) {
            let candidates =
                (0..self.groups.len()).filter(|index| self.groups[*index].is_chosen || dependents.contains(index));
            let Some(cheapest) = self.cheapest_test(candidates.collect()) else {
                return if dependents.is_empty() {
                    self.count_down()
                };
            };
            gain -= self.evolutions.terms.cost(&cheapest.end) as f32 / self.turns;
            test = Some(cheapest);
        }
        if gain >= 0.0 {
            dependents.into_iter().for_each(|index| self.groups[index].is_chosen = true);
            self.test = test.or(self.test.take());
        }
    }

    /// Replaces a test such as `i + 3 < n`, whose operand is computed for it alone.
    fn shorten_test(&mut self) {
        let Some(counter) = self.count.as_ref().map(|count| count.counter) else { return };
        if self.test.is_some() {
            return;
        }
        if self.use_counts[counter] == 1 {
            let (saved, chosen) =
                (self.cost(counter, false), (0..self.groups.len()).filter(|&index| self.groups[index].is_chosen));
            let test = self.cheapest_test(chosen.collect());
            self.test = test.filter(|test| saved > self.evolutions.terms.cost(&test.end) as f32 / self.turns);
        }
    }

    fn cheapest_test(&mut self, groups: Vec<usize>) -> Option<NewTest> {
        let tests: Vec<NewTest> = groups.into_iter().filter_map(|index| self.test_by(index)).collect();
        tests.into_iter().min_by_key(|test| self.evolutions.terms.cost(&test.end))
    }

    /// The exit test in terms of a group's variable, if that takes no value twice.
    fn test_by(&mut self, index: usize) -> Option<NewTest> {
        let (function, shape) = (self.evolutions.function, self.evolutions.shape);
        let (count, group) = (self.count.clone()?, &self.groups[index]);
        let step = group.evolution.step.as_constant()?;
        let period = 1u128 << (group.evolution.base.mode.bits() - step.trailing_zeros());
        // An address that is used in every turn cannot go right round the address space.
        let is_accessed = |insn: Insn| {
            let data = &function[insn];
            matches!(data.op, Op::Load | Op::Store)
                && group.members.iter().any(|member| member.value == data.argument(0))
                && shape.always_passes(data.block)
        };
        if u128::from(count.most) >= period
            && !(self.evolutions.must_take_only_exit() && shape.insns(function).any(is_accessed))
        {
            return None;
        }
        let turn = count.last_turn.offset((count.exit.block == shape.latch.block).into());
        let evolution = group.evolution.clone();
        Some(NewTest { end: self.evolutions.in_turn(&evolution, &turn), count, group: index })
    }

    /// A counter that only counts does so down to zero, which needs no register for the bound.
    fn count_down(&mut self) {
        let (function, shape) = (self.evolutions.function, self.evolutions.shape);
        let Some(count) = self.count.clone().filter(|count| count.exit.block == shape.latch.block) else { return };
        let test = &function[function.terminator(count.exit.block)];
        let is_against_zero = test.arguments().iter().any(|&operand| function.integer(operand) == Some(0));
        let base = count.last_turn.offset(1);
        if !is_against_zero && self.evolutions.terms.cost(&base) == 0 {
            let (step, end) = (Linear::constant(base.mode, -1), Linear::constant(base.mode, 0));
            self.test = Some(NewTest { count, group: self.groups.len(), end });
            let evolution = Evolution { base, step, sources: 0 };
            self.groups.push(Group { evolution, members: Vec::new(), home: None, gain: 0.0, is_chosen: true });
        }
    }
}

struct Plan {
    terms: Terms,
    groups: Vec<Group>,
    test: Option<NewTest>,
}

impl Plan {
    fn changes_anything(&self) -> bool {
        let has_stranger = |group: &Group| {
            group.members.iter().any(|member| Some(member.sources) != group.home.map(|column| 1 << column))
        };
        self.test.is_some() || self.groups.iter().any(|group| group.is_chosen && has_stranger(group))
    }

    fn apply(&self, function: &mut Function, shape: &Shape) {
        for (index, group) in self.groups.iter().enumerate().filter(|(_, group)| group.is_chosen) {
            let column = group.home.unwrap_or_else(|| self.add_variable(function, shape, &group.evolution));
            let (variable, [start, next]) =
                (function[shape.header].parameters[column], shape.arguments(function, column));
            for member in
                group.members.iter().filter(|member| member.sources != 1 << column.min(63) || group.home.is_none())
            {
                redefine(function, member.value, variable, member.constant.wrapping_sub(group.evolution.base.constant));
            }
            if let Some(NewTest { count, end, .. }) = self.test.as_ref().filter(|test| test.group == index) {
                let end = at_end(function, shape.preheader, |builder| match end.beyond(&group.evolution.base) {
                    Some(distance) => builder.offset(start, distance),
                    None => self.terms.emit(builder, end),
                });
                let tested = if count.exit.block == shape.latch.block { next } else { variable };
                let terminator = function.terminator(count.exit.block);
                function[terminator]
                    .rewrite(Op::Branch(if count.exit.edge == 0 { Code::Eq } else { Code::Ne }), &[tested, end]);
            }
        }
    }

    /// Returns its column.
    fn add_variable(&self, function: &mut Function, shape: &Shape, evolution: &Evolution) -> usize {
        let forms = [&evolution.base, &evolution.step];
        let [start, step] =
            at_end(function, shape.preheader, |builder| forms.map(|form| self.terms.emit(builder, form)));
        let variable = function.add_parameter(shape.header, evolution.base.mode);
        let next = at_end(function, shape.latch.block, |builder| builder.binary(Code::Plus, variable, step));
        edge_mut(function, shape.entry()).arguments.push(start);
        edge_mut(function, shape.latch).arguments.push(next);
        function[shape.header].parameters.len() - 1
    }
}

/// Makes `value` come from a variable.
fn redefine(function: &mut Function, value: Value, variable: Value, offset: i64) {
    let ValueKind::Result(insn) = function.kind(value) else { return };
    if offset == 0 {
        function.replace(value, variable);
        function.remove(insn);
    } else {
        let offset = function.constant(function.mode(value), offset);
        function[insn].rewrite(Op::Pure(Code::Plus), &[variable, offset]);
    }
}
