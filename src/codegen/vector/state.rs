//! Decides where `vl`, `vtype` and `vxrm` are set.
//!
//! Each insn demands some of the state and leaves the rest open: a load needs only the right number of lanes, and a copy
//! of whole registers only some legal type. Going backwards through a block, each demand is fused with those after it, so
//! that one setting serves a run of insns. What is known is then carried forwards through the function, and a setting is
//! made only where that does not already meet the demand. A loop that needs one setting throughout gets it on the way in.

use cranelift_entity::SecondaryMap;
use rcc_machine::{VectorRole, VectorShape, VectorUnit};
use rcc_rtl::analysis::{ControlFlow, Loops};
use rcc_rtl::vector::{ALL_LANES, LENGTH, OLD};
use rcc_rtl::{Block, Function, Insn, Op, Rounding, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::allocate::Allocation;
use crate::Context;

/// A length that is asked for.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Length {
    All,
    Constant(u64),
    Value(Value),
}

/// The open fields are `None`.
#[derive(Clone, Copy, PartialEq, Default)]
struct Demand {
    length: Option<Length>,
    needs_a_lane: bool,
    ratio: Option<u32>,
    element_bits: Option<u32>,
    keeps_tail: bool,
    keeps_inactive: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub shape: VectorShape,
    pub keeps_tail: bool,
    pub keeps_inactive: bool,
}

/// What is done ahead of an insn. An insn that asks for a length is itself its setting.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// With no length, that stays as it is.
    pub ty: Option<(Option<Length>, Type)>,
    pub rounding: Option<Rounding>,
}

#[derive(Clone, Copy, PartialEq, Default)]
struct State {
    /// Lengths that would each give the present one, at the present ratio.
    lengths: [Option<Length>; 2],
    ratio: Option<u32>,
    ty: Option<Type>,
    is_legal: bool,
    rounding: Option<Rounding>,
}

fn agreed<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<T> {
    if first == second { first } else { None }
}

/// `None` if both are given and they differ.
fn either<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<Option<T>> {
    (first.is_none() || second.is_none() || first == second).then(|| first.or(second))
}

impl Length {
    fn is_positive(self) -> bool {
        matches!(self, Length::All | Length::Constant(1..))
    }
}

impl Demand {
    fn shape(&self, unit: &VectorUnit) -> Option<VectorShape> {
        let shape = match (self.element_bits, self.ratio) {
            (Some(bits), Some(ratio)) => VectorShape::with_ratio(bits, ratio),
            (bits, None) => VectorShape::new(bits.unwrap_or(8), 0),
            (None, Some(ratio)) => VectorShape::with_ratio(ratio.clamp(8, unit.widest_integer), ratio),
        };
        shape.filter(|&shape| unit.has_shape(shape))
    }

    /// One demand that meets both, if there is one.
    fn fused(&self, later: &Demand, unit: &VectorUnit) -> Option<Demand> {
        let fused = Demand {
            length: either(self.length, later.length)?,
            needs_a_lane: self.needs_a_lane || later.needs_a_lane,
            ratio: either(self.ratio, later.ratio)?,
            element_bits: either(self.element_bits, later.element_bits)?,
            keeps_tail: self.keeps_tail || later.keeps_tail,
            keeps_inactive: self.keeps_inactive || later.keeps_inactive,
        };
        let has_lane = !fused.needs_a_lane || fused.length.is_none_or(Length::is_positive);
        (has_lane && fused.shape(unit).is_some()).then_some(fused)
    }
}

impl State {
    fn meet(&self, other: &State) -> State {
        let ratio = agreed(self.ratio, other.ratio);
        State {
            lengths: self.lengths.map(|it| if ratio.is_some() && other.lengths.contains(&it) { it } else { None }),
            ratio,
            ty: agreed(self.ty, other.ty),
            is_legal: self.is_legal && other.is_legal,
            rounding: agreed(self.rounding, other.rounding),
        }
    }

    fn has_length(&self, demand: &Demand) -> bool {
        demand.ratio.is_none_or(|ratio| self.ratio == Some(ratio))
            && (demand.length.is_none() || self.lengths.contains(&demand.length))
            && (!demand.needs_a_lane || self.lengths.iter().flatten().any(|length| length.is_positive()))
    }

    /// Keeping lanes that need not be kept is only slower.
    fn meets(&self, demand: &Demand) -> bool {
        let has = |test: &dyn Fn(Type) -> bool| self.ty.is_some_and(test);
        self.is_legal
            && self.has_length(demand)
            && demand.element_bits.is_none_or(|bits| has(&|ty| ty.shape.element_bits() == bits))
            && (!demand.keeps_tail || has(&|ty| ty.keeps_tail))
            && (!demand.keeps_inactive || has(&|ty| ty.keeps_inactive))
    }
}

/// An insn that bears on the state.
#[derive(Clone, Default)]
struct Step {
    insn: Insn,
    /// It leaves the state unknown.
    is_barrier: bool,
    demand: Option<Demand>,
    /// What to set if the demand is not met.
    wish: Demand,
    rounding: Option<Rounding>,
    /// Its result, which is the length afterwards.
    new_length: Option<Value>,
    /// It is the setting itself.
    asks: bool,
}

struct Planner<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    unit: VectorUnit,
    steps: SecondaryMap<Block, Vec<Step>>,
}

pub type Settings = FxHashMap<Insn, Setting>;

pub fn plan(function: &Function, context: &Context, allocation: &Allocation) -> Settings {
    let Some(unit) = context.machine.vector_unit() else { return Settings::default() };
    let flow = ControlFlow::of(function);
    let mut planner = Planner { function, context, unit, steps: SecondaryMap::new() };
    for &block in &flow.order {
        let steps = function[block].insns.iter().filter_map(|&insn| planner.step(insn, allocation)).collect();
        planner.steps[block] = steps;
    }
    planner.anticipate_loops(&flow);
    flow.order.iter().for_each(|&block| planner.fuse(block));

    let mut entries: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
    entries[function.entry()] = Some(State::default());
    let mut pending = std::collections::BTreeSet::from([0]);
    while let Some(position) = pending.pop_first() {
        let block = flow.order[position as usize];
        let state = planner.follow(block, entries[block].unwrap_or_default(), &mut |_, _| {});
        for edge in &function[block].edges {
            let arriving = planner.along(edge, state);
            let met = entries[edge.target].map_or(arriving, |earlier| earlier.meet(&arriving));
            if entries[edge.target].replace(met) != Some(met) {
                pending.insert(flow.position(edge.target));
            }
        }
    }
    let mut settings = Settings::default();
    for &block in &flow.order {
        planner
            .follow(block, entries[block].unwrap_or_default(), &mut |insn, setting| _ = settings.insert(insn, setting));
    }
    settings
}

impl Planner<'_> {
    /// The plainest name for what asking for `value` lanes gives.
    fn length(&self, value: Value, ratio: u32) -> Length {
        let word = self.function.word_mode();
        match (self.function.kind(value), self.function.definition(value)) {
            (ValueKind::Integer(ALL_LANES), _) => Length::All,
            (ValueKind::Integer(count), _) => Length::Constant(word.unsigned(count)),
            (_, Some(data)) if matches!(data.op, Op::VectorLength(shape) if shape.ratio() == ratio) => {
                match self.length(data.argument(0), ratio) {
                    Length::All => Length::All,
                    _ => Length::Value(value),
                }
            }
            _ => Length::Value(value),
        }
    }

    fn step(&self, insn: Insn, allocation: &Allocation) -> Option<Step> {
        let (function, machine) = (self.function, self.context.machine);
        let data = &function[insn];
        let mut step = Step { insn, ..Step::default() };
        match data.op {
            Op::Call(_) | Op::Asm(_) => step.is_barrier = true,
            Op::VectorLength(shape) => {
                let (length, ratio) = (Some(self.length(data.argument(0), shape.ratio())), Some(shape.ratio()));
                step.demand = Some(Demand { length, ratio, ..Demand::default() });
                (step.new_length, step.asks) = (Some(data.result()), true);
            }
            Op::Vector(op) => {
                use VectorRole::*;
                let has = |role| machine.has_vector_role(op.opcode(), role);
                let has_own_width =
                    [OnMasks, Load, Store, StridedLoad, StridedStore, TrimmingLoad, MaskLoad, MaskStore]
                        .into_iter()
                        .any(has);
                let length = self.length(data.argument(LENGTH), op.shape.ratio());
                let needs_a_lane = has(ToFirst) && length.is_positive();
                let has_length = !needs_a_lane && !has(FromFirst);
                let has_old = function.is_variable(data.argument(OLD));
                step.demand = Some(Demand {
                    length: has_length.then_some(length),
                    needs_a_lane,
                    ratio: has_length.then_some(op.shape.ratio()),
                    element_bits: (!has_own_width).then_some(op.shape.element_bits()),
                    keeps_tail: has_old && op.policy.keeps_tail(),
                    keeps_inactive: has_old && op.policy.keeps_inactive(),
                });
                step.rounding = Rounding::FIXED.contains(&op.rounding).then_some(op.rounding);
                step.new_length = data.results().get(1).copied();
            }
            Op::Machine(code, _) if machine[code].flags.is_call => step.is_barrier = true,
            _ => {
                step.demand =
                    allocation.ends(function, insn).filter(|[from, to]| from != to).map(|_| Some(Demand::default()))?
            }
        }
        Some(step)
    }

    fn anticipate_loops(&mut self, flow: &ControlFlow) {
        let (function, loops) = (self.function, Loops::of(flow));
        for (id, data) in &loops.loops {
            let steps = || data.blocks.iter().flat_map(|&block| self.steps[block].iter());
            let all = steps().try_fold(Demand::default(), |all, step| {
                if step.is_barrier || step.new_length.is_some() {
                    return None;
                }
                all.fused(&step.demand.unwrap_or_default(), &self.unit)
            });
            let is_available = |demand: &Demand| match demand.length {
                Some(Length::Value(value)) => !function.defining_block(value).is_some_and(|it| loops.contains(id, it)),
                _ => true,
            };
            let has_barrier = steps().any(|step| step.is_barrier);
            let mut roundings = steps().filter_map(|step| step.rounding);
            let rounding = roundings.next().filter(|&first| !has_barrier && roundings.all(|other| other == first));
            // Code that the loop may skip must not touch a unit that may be off.
            if self.steps[data.header].is_empty() {
                continue;
            }
            let demand = all.filter(is_available);
            for from in flow.predecessors(data.header).iter().filter(|from| !loops.contains(id, from.block)) {
                let insn = function.terminator(from.block);
                if function[insn].op == Op::Jump && (demand.is_some() || rounding.is_some()) {
                    self.steps[from.block].push(Step { insn, demand, rounding, ..Step::default() });
                }
            }
        }
    }

    fn fuse(&mut self, block: Block) {
        let (unit, mut later) = (self.unit, None::<Demand>);
        for step in self.steps[block].iter_mut().rev() {
            if step.is_barrier {
                later = None;
            }
            let Some(demand) = step.demand else { continue };
            // What follows may ask for this insn's result, which is the same length. It may also ask for a length that
            // has not been computed yet, so a length is taken over only if it is a constant.
            let fitted = later.map(|later| match later.length {
                Some(Length::Value(value)) if Some(value) == step.new_length => Demand { length: None, ..later },
                _ => later,
            });
            let fused = fitted.and_then(|later| demand.fused(&later, &unit));
            let is_known = |fused: &Demand| demand.length.is_some() || !matches!(fused.length, Some(Length::Value(_)));
            step.wish = fused.filter(is_known).unwrap_or(demand);
            later = Some(step.wish);
        }
    }

    /// The state at the end of a block. `decide` is told of each setting.
    fn follow(&self, block: Block, mut state: State, decide: &mut dyn FnMut(Insn, Setting)) -> State {
        for step in self.steps[block].iter() {
            if step.is_barrier {
                state = State::default();
            }
            let mut setting = Setting::default();
            if step.demand.is_some_and(|demand| step.asks || !state.meets(&demand)) {
                let mut wish = step.wish;
                // Where the length is open, the present one saves reading a register.
                let keeping = Demand { ratio: wish.ratio.or(state.ratio), ..wish };
                let keeps_length = !step.asks
                    && state.ratio.is_some()
                    && state.has_length(&keeping)
                    && keeping.shape(&self.unit).is_some();
                if keeps_length {
                    wish = keeping;
                }
                let shape = wish.shape(&self.unit).expect("an insn has a shape that the unit has");
                let ty = Type { shape, keeps_tail: wish.keeps_tail, keeps_inactive: wish.keeps_inactive };
                let length = (!keeps_length).then(|| wish.length.unwrap_or(Length::Constant(1)));
                if !keeps_length {
                    state.lengths = [length, None];
                }
                (state.ratio, state.ty, state.is_legal) = (Some(shape.ratio()), Some(ty), true);
                setting.ty = Some((length, ty));
            }
            if step.rounding.is_some() && state.rounding != step.rounding {
                (state.rounding, setting.rounding) = (step.rounding, step.rounding);
            }
            if let Some(value) = step.new_length {
                state.lengths = [if step.asks { state.lengths[0] } else { None }, Some(Length::Value(value))];
            }
            decide(step.insn, setting);
        }
        state
    }

    /// A length that is passed along an edge goes by the parameter's name from there on.
    fn along(&self, edge: &rcc_rtl::Edge, mut state: State) -> State {
        let parameters = &self.function[edge.target].parameters;
        for length in &mut state.lengths {
            if let Some(Length::Value(value)) = *length {
                let passed = edge.arguments.iter().position(|&argument| argument == value);
                let is_stale = self.function.defining_block(value) == Some(edge.target);
                *length = passed.map(|column| parameters[column]).or((!is_stale).then_some(value)).map(Length::Value);
            }
        }
        state
    }
}
