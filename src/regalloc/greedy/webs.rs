//! Liveness and coalescing.
//!
//! A variable is live in the blocks found by walking back from its uses to its definition. Variables that a move would
//! join are then merged, most frequent move first, unless they are live at the same time.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rcc_machine::{Mode, Register};
use rcc_rtl::{Function, Insn, Op, Value};
use smallvec::SmallVec;

use super::cost;
use super::landings::{Exposure, Landings};
use super::program::Program;
use super::ranges::{AFTER, BEFORE, PHASES, Point, READ, Ranges, WRITE, floor};
use crate::constraints::{Demand, Operand, Role, Rules, register_of};
use crate::registers::{Bank, Mask};

/// How many blocks all variables together may be live in, for each insn and in any case.
const LIVENESS_BUDGET_PER_INSN: usize = 100;
const LIVENESS_BUDGET: usize = 2_000_000;
/// So many points of one block count as a block, since the search for a free register takes about as long over them.
const POINTS_PER_BLOCK: u32 = 512;
const MANY_RANGES: usize = 32;
/// The cost of a simple instruction in the description.
const INSN_COST: u16 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WebId(u32);
entity_impl!(WebId, "web");

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UseKind {
    Read,
    Write,
    /// A move reads it from anywhere, just before the insn.
    Source,
    /// A move defines it anywhere, just after the insn.
    Target,
    /// A move on an edge reads it, or defines it.
    Departure,
    Arrival,
}

/// The register that would make a move needless, or an instruction shorter.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hint {
    None,
    Register(Register),
    /// Whichever this variable has at this point.
    Follow(Value, Point),
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub point: Point,
    pub kind: UseKind,
    pub allowed: Mask,
    pub frequency: f32,
    pub hint: Hint,
    /// What following the hint saves.
    pub saving: f32,
}

impl Use {
    #[inline]
    pub fn needs_register(&self) -> bool {
        matches!(self.kind, UseKind::Read | UseKind::Write)
    }

    /// Whether an insn gives the web a new value here.
    #[inline]
    pub fn defines(&self) -> bool {
        matches!(self.kind, UseKind::Write | UseKind::Target)
    }

    /// The least that a register must cover to serve the use.
    #[inline]
    pub fn span(&self) -> (Point, Point) {
        let start = floor(self.point);
        match self.kind {
            UseKind::Read | UseKind::Source => (start, self.point + 1),
            UseKind::Write | UseKind::Target => (self.point, start + PHASES),
            UseKind::Departure | UseKind::Arrival => (start, start + PHASES),
        }
    }
}

pub struct Web {
    pub bank: Bank,
    pub mode: Mode,
    pub ranges: Ranges,
    /// In order.
    pub uses: SmallVec<[Use; 2]>,
    /// The insn that makes it, if it is a constant.
    pub recipe: Option<Insn>,
    /// What it costs to get it back into a register.
    pub reload_cost: f32,
    /// The edges, in order, on which a move gives it a new value.
    pub entrances: Vec<u32>,
    pub exposure: Exposure,
}

impl Web {
    /// Whether the value that the web has after an edge is the one that it had before.
    #[inline]
    pub fn flows_along(&self, edge: u32) -> bool {
        self.entrances.binary_search(&edge).is_err()
    }

    pub fn uses_between(&self, start: Point, end: Point) -> &[Use] {
        // Most ranges reach one end of their web, or both.
        let mut uses = &self.uses[..];
        if uses.first().is_some_and(|used| used.point < start) {
            uses = &uses[uses.partition_point(|used| used.point < start)..];
        }
        if uses.last().is_some_and(|used| used.point >= end) {
            uses = &uses[..uses.iter().take_while(|used| used.point < end).count()];
        }
        uses
    }

    /// Whether making it again costs no more than a move.
    #[inline]
    pub fn is_trivial(&self) -> bool {
        self.recipe.is_some() && self.reload_cost <= cost::MOVE
    }
}

pub struct Webs {
    /// Those that were merged into others have no ranges, and nor has a variable that never needs a home.
    pub webs: PrimaryMap<WebId, Web>,
    of_value: SecondaryMap<Value, PackedOption<WebId>>,
}

/// A move between two variables that coalescing would remove.
struct Affinity {
    frequency: f32,
    values: [Value; 2],
}

impl Webs {
    /// `None` if liveness is over budget. If `is_cautious`, no web is left [torn](Exposure::is_torn).
    pub fn new(
        function: &Function,
        rules: &Rules,
        program: &Program,
        landings: &Landings,
        is_cautious: bool,
    ) -> Option<Webs> {
        let mut builder = WebBuilder {
            function,
            rules,
            program,
            webs: Webs {
                webs: PrimaryMap::with_capacity(function.insns.len()),
                of_value: rcc_rtl::side_table(function.value_count()),
            },
            definitions: Vec::with_capacity(function.insns.len()),
            affinities: Vec::new(),
        };
        builder.webs.of_value.resize(function.value_count());
        builder.gather_uses();
        builder.find_ranges()?;
        for (web, &definition) in builder.webs.webs.values_mut().zip(&builder.definitions) {
            web.exposure = landings.exposure(program, &web.ranges, definition);
        }
        builder.coalesce(is_cautious);
        builder.note_edge_moves();
        Some(builder.webs)
    }

    /// The web of a variable.
    #[inline]
    pub fn of(&self, value: Value) -> Option<WebId> {
        self.of_value[value].expand()
    }
}

struct WebBuilder<'a> {
    function: &'a Function,
    rules: &'a Rules<'a>,
    program: &'a Program,
    webs: Webs,
    /// By web, while each is one variable.
    definitions: Vec<Point>,
    affinities: Vec<Affinity>,
}

impl WebBuilder<'_> {
    fn define(&mut self, value: Value, point: Point) {
        let recipe = self.rules.recipe(self.function, value);
        let reload_cost = match recipe.map(|insn| self.function[insn].op) {
            Some(_) if self.program.for_size && self.program.short_form(point).exists => cost::MOVE,
            Some(Op::Machine(code, _)) if self.program.for_size => {
                f32::from(self.rules.registers.machine[code].length) / 2.0
            }
            Some(Op::Machine(code, _)) => f32::from(self.rules.registers.machine[code].cost) / f32::from(INSN_COST),
            _ if self.program.for_size => cost::MOVE,
            _ => cost::LOAD,
        };
        let web = self.webs.webs.push(Web {
            bank: self.rules.bank(self.function, value),
            mode: self.rules.storage_mode(self.function, value),
            ranges: Ranges::default(),
            uses: SmallVec::new(),
            recipe,
            reload_cost,
            entrances: Vec::new(),
            exposure: Exposure::default(),
        });
        self.webs.of_value[value] = web.into();
        self.definitions.push(point);
    }

    fn add_use(&mut self, value: Value, used: Use) {
        let Some(web) = self.webs.of(value) else { return };
        let web = &mut self.webs.webs[web];
        if used.needs_register() || !web.is_trivial() {
            // An insn may read a value, and have it moved into place for a later operand, which happens first.
            let place = web.uses.iter().rposition(|earlier| earlier.point <= used.point).map_or(0, |last| last + 1);
            web.uses.insert(place, used);
        }
    }

    fn gather_uses(&mut self) {
        let (function, program) = (self.function, self.program);
        for (number, stretch) in (0..).zip(program.stretches()) {
            for (index, &parameter) in function[stretch.block].parameters.iter().enumerate() {
                self.define(parameter, stretch.start + if number == 0 { AFTER } else { BEFORE });
                if number == 0 {
                    let hint = Hint::Register(register_of(&function.signature.parameters[index]));
                    self.add_use(parameter, moved(AFTER, UseKind::Target, stretch.frequency, hint));
                }
            }
            for start in (stretch.start + PHASES..stretch.end).step_by(PHASES as usize) {
                let operands = program.operands(start);
                operands.iter().for_each(|operand| self.gather_operand(operands, operand, start, stretch.frequency));
            }
            for (edge, data) in program.departures(number).zip(&function[stretch.block].edges) {
                let frequency = program.edge(edge).frequency + program.edge(edge).detour;
                for (&argument, &parameter) in data.arguments.iter().zip(&function[data.target].parameters) {
                    let hint = Hint::Follow(parameter, program.ends_of(edge).1);
                    self.add_use(argument, moved(stretch.end - 1, UseKind::Departure, frequency, hint));
                    self.affinities.push(Affinity { frequency, values: [argument, parameter] });
                }
            }
        }
    }

    fn gather_operand(&mut self, operands: &[Operand], operand: &Operand, start: Point, frequency: f32) {
        let used = match (operand.demand, operand.role) {
            (Demand::Fixed(register), Role::Read) => moved(start, UseKind::Source, frequency, Hint::Register(register)),
            (Demand::Fixed(register), _) => moved(start + AFTER, UseKind::Target, frequency, Hint::Register(register)),
            (Demand::Tied(result), _) => {
                let result = operands.iter().find(|other| other.index == result).expect("a tie names a result");
                if matches!(result.demand, Demand::Class(bank, mask) if mask == self.rules.whole(bank)) {
                    self.affinities.push(Affinity { frequency, values: [operand.value, result.value] });
                }
                moved(start, UseKind::Source, frequency, Hint::Follow(result.value, start + READ))
            }
            (Demand::Class(_, allowed), Role::Read) => {
                Use { point: start + READ, kind: UseKind::Read, allowed, frequency, hint: Hint::None, saving: 0.0 }
            }
            (Demand::Class(_, allowed), role) => {
                let point = start + if role == Role::EarlyWrite { READ } else { WRITE };
                let tied = operands.iter().find(|other| other.demand == Demand::Tied(operand.index));
                let hint = tied.map_or(Hint::None, |tied| Hint::Follow(tied.value, start));
                Use { point, kind: UseKind::Write, allowed, frequency, hint, saving: frequency * cost::MOVE }
            }
        };
        if operand.role != Role::Read {
            self.define(operand.value, used.point);
        }
        self.add_use(operand.value, used);
    }

    fn find_ranges(&mut self) -> Option<()> {
        let program = self.program;
        let mut budget = LIVENESS_BUDGET + LIVENESS_BUDGET_PER_INSN * (program.end() / PHASES) as usize;
        // By block: the last web found to be live there, and the point up to which it is.
        let mut visitors = vec![usize::MAX; program.stretches().len()];
        let mut ends = vec![0; program.stretches().len()];
        let mut blocks = Vec::new();
        for (index, (web, &definition)) in self.webs.webs.values_mut().zip(&self.definitions).enumerate() {
            let home = program.number_at(definition);
            let (least_end, last) = (floor(definition) + PHASES, web.uses.last().map_or(definition, |used| used.point));
            if matches!(web.uses[..], [only] if only.kind == UseKind::Target || web.recipe.is_some()) {
                web.uses.clear();
                continue;
            } else if program.number_at(last) == home {
                web.ranges.push(definition, least_end.max(last + 1));
                budget = budget.checked_sub((web.ranges.size() / POINTS_PER_BLOCK) as usize)?;
                continue;
            }
            blocks.clear();
            blocks.push(home);
            (visitors[home as usize], ends[home as usize]) = (index, least_end);
            let mut reach = |blocks: &mut Vec<u32>, number: u32, end: Point| {
                if std::mem::replace(&mut visitors[number as usize], index) != index {
                    ends[number as usize] = 0;
                    blocks.push(number);
                }
                ends[number as usize] = ends[number as usize].max(end);
            };
            web.uses.iter().for_each(|used| reach(&mut blocks, program.number_at(used.point), used.point + 1));
            let mut next = 1;
            while let Some(&number) = blocks.get(next) {
                for &edge in program.arrivals(number) {
                    let from = program.edge(edge).from;
                    reach(&mut blocks, from, program.stretch(from).end);
                }
                next += 1;
            }
            budget = budget.checked_sub(blocks.len())?;
            blocks.sort_unstable();
            for &number in &blocks {
                web.ranges.push(
                    if number == home { definition } else { program.stretch(number).start },
                    ends[number as usize],
                );
            }
        }
        Some(())
    }

    fn coalesce(&mut self, is_cautious: bool) {
        // A web has one slot, and after a second return from `setjmp` that must still hold the first member's value.
        if self.function.calls_returns_twice {
            return;
        }
        self.affinities.sort_by(|first, second| second.frequency.total_cmp(&first.frequency));
        let webs = &mut self.webs.webs;
        let mut parents: SecondaryMap<WebId, PackedOption<WebId>> = SecondaryMap::new();
        let root = |parents: &SecondaryMap<WebId, PackedOption<WebId>>, web| {
            std::iter::successors(Some(web), |&web| parents[web].expand()).last().unwrap_or(web)
        };
        // What has joined a web of many ranges lately. Merging each newcomer at once would copy them all each time.
        let mut newcomers: SecondaryMap<WebId, Ranges> = SecondaryMap::new();
        for affinity in &self.affinities {
            let [Some(first), Some(second)] = affinity.values.map(|value| self.webs.of_value[value].expand()) else {
                continue;
            };
            let mut pair = [root(&parents, first), root(&parents, second)];
            if webs[pair[0]].uses.len() > webs[pair[1]].uses.len() {
                pair.reverse();
            }
            let [small, large] = pair;
            let kind = |web: WebId| webs[web].recipe.is_none().then_some((webs[web].bank, webs[web].mode));
            let parts = |web: WebId| [&webs[web].ranges, &newcomers[web]];
            let overlap = || parts(small).iter().any(|ranges| parts(large).iter().any(|other| ranges.overlaps(other)));
            if small == large || kind(small).is_none() || kind(small) != kind(large) || overlap() {
                continue;
            }
            let exposure = webs[small].exposure.joined(webs[large].exposure);
            if is_cautious && exposure.is_torn() {
                continue;
            }
            webs[large].exposure = exposure;
            let (ranges, uses) = (std::mem::take(&mut webs[small].ranges), std::mem::take(&mut webs[small].uses));
            let recent = ranges.union(&newcomers[small]).union(&newcomers[large]);
            for web in pair {
                if !newcomers[web].0.is_empty() {
                    newcomers[web] = Ranges::default();
                }
            }
            if recent.0.len().pow(2) + MANY_RANGES < webs[large].ranges.0.len() {
                newcomers[large] = recent;
            } else {
                webs[large].ranges = webs[large].ranges.union(&recent);
            }
            webs[large].uses.extend_from_slice(&uses);
            parents[small] = large.into();
        }
        for (web, recent) in newcomers.iter().filter(|(_, recent)| !recent.0.is_empty()) {
            webs[web].ranges = webs[web].ranges.union(recent);
        }
        for web in self.webs.of_value.values_mut() {
            *web = web.map(|web| root(&parents, web)).into();
        }
    }

    /// Now that the webs are known, keeps a use for each end of every move that remains on an edge, and no others.
    fn note_edge_moves(&mut self) {
        let (function, program) = (self.function, self.program);
        for (number, stretch) in (0..).zip(program.stretches()) {
            for (edge, data) in program.departures(number).zip(&function[stretch.block].edges) {
                for (&argument, &parameter) in data.arguments.iter().zip(&function[data.target].parameters) {
                    let Some(web) = self.webs.of(parameter).filter(|&web| self.webs.of(argument) != Some(web)) else {
                        continue;
                    };
                    let (departure, arrival) = program.ends_of(edge);
                    let frequency = program.edge(edge).frequency + program.edge(edge).detour;
                    self.add_use(
                        parameter,
                        moved(arrival, UseKind::Arrival, frequency, Hint::Follow(argument, departure)),
                    );
                    self.webs.webs[web].entrances.push(edge);
                }
            }
        }
        let Webs { webs, of_value } = &mut self.webs;
        for (id, web) in webs.iter_mut() {
            let is_internal = |hint| matches!(hint, Hint::Follow(other, _) if of_value[other].expand() == Some(id));
            web.uses.retain(|used| used.kind != UseKind::Departure || !is_internal(used.hint));
            if !web.uses.is_sorted_by_key(|used| used.point) {
                web.uses.sort_by_key(|used| used.point);
            }
        }
    }
}

fn moved(point: Point, kind: UseKind, frequency: f32, hint: Hint) -> Use {
    Use { point, kind, allowed: Mask::MAX, frequency, hint, saving: frequency * cost::MOVE }
}
