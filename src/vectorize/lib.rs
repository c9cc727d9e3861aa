//! The vectorizer: loops, straight-line code, and the library's routines on strings of bytes.
//!
//! A loop's [`body`] is read as a [`graph`] in which each lane does one turn. What turns hand on to each other must be one of
//! a few [`cycles`], and their accesses must keep their [`dependence`]. The arithmetic is then made [`narrow`], its
//! instructions are [selected](select) by their meaning, and the [`schedule`] with the best size of group is
//! [emitted](emit), if it beats the scalar loop.
//!
//! It assumes that no walk goes round the end of the address space, and that a function whose asm touches the
//! vector unit may keep state there, so it leaves such a function, and any interrupt handler, alone.

mod blocks;
mod body;
mod cycles;
mod dependence;
mod emit;
mod graph;
mod longhand;
mod loops;
mod matching;
mod narrow;
mod packed;
mod program;
mod registers;
mod rewrite;
mod schedule;
mod segments;
mod select;
mod strings;
mod unit;

use cranelift_entity::SecondaryMap;
use rcc_base::{Location, LoopHints};
use rcc_machine::{Code, Mode, RegisterSet, VectorUnit};
use rcc_opt::analysis::{Aliases, Facts, size};
use rcc_opt::duplicate::uses_in;
use rcc_opt::loops::evolution::Evolutions;
use rcc_opt::loops::nest::{Nest, Shape};
use rcc_rtl::analysis::Loop;
use rcc_rtl::{Block, Context, Function, Level, Op, Value};

use self::body::{Surroundings, USUAL_INNER_TURNS};
use self::loops::{Candidate, Plan};
use self::program::{Outcome, Program, refusal};
use self::schedule::{Schedule, Turns};

/// A loop of more insns than this is not looked at.
const LARGEST_BODY: usize = 600;

/// Where the lanes are.
enum Backend<'m> {
    Unit(VectorUnit),
    Packed(packed::Packer<'m>),
}

impl<'m> Backend<'m> {
    fn new(function: &Function, context: &Context<'m>) -> Option<Backend<'m>> {
        unit_for(function, context).map(Backend::Unit).or_else(|| packed::Packer::new(context).map(Backend::Packed))
    }

    /// For a program of one group, whose elements in memory have this mode.
    fn plan_once(&self, program: Program, context: &Context, mode: Mode, turns: Turns) -> Outcome<Schedule> {
        match self {
            Backend::Unit(unit) => schedule::plan(Program { is_once: true, ..program }, context, *unit, turns),
            Backend::Packed(packer) => packer.plan(program, mode, true),
        }
    }

    fn writer<'s>(&self, context: &'s Context, schedule: &'s Schedule) -> Box<dyn emit::Lanes + 's> {
        match self {
            Backend::Unit(_) => Box::new(unit::Unit { machine: context.machine, schedule }),
            Backend::Packed(_) => Box::new(packed::Words { machine: context.machine, schedule }),
        }
    }
}

fn unit_state(context: &Context) -> RegisterSet {
    RegisterSet::VECTOR | context.machine.registers_named(&["vl", "vtype", "vxrm", "vxsat"])
}

/// Whether an asm of the function may keep something in the vector unit.
fn keeps_state(function: &Function, context: &Context) -> bool {
    function.asms.values().any(|asm| {
        // Every instruction of the unit starts so, and so do the names of its registers.
        let mut words = asm.template.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"._%".contains(byte));
        !(asm.clobbers & unit_state(context)).is_empty()
            || words.any(|word| word.starts_with(b"v") || word.starts_with(b".") && word != b".")
    })
}

/// The vector unit, if the function may be given code for it without asking.
fn unit_for(function: &Function, context: &Context) -> Option<VectorUnit> {
    let (unit, attributes) = (context.machine.vector_unit()?, &context.module[function.symbol].attributes);
    let is_free = attributes.interrupt.is_none()
        && !attributes.naked
        && (context.set_aside() & unit_state(context)).is_empty()
        && !keeps_state(function, context);
    is_free.then_some(unit)
}

fn is_wanted(choice: Option<bool>, context: &Context) -> bool {
    choice.unwrap_or(context.options.level >= Level::O2 && !context.options.for_size)
}

/// The operators on GNU vectors, just as lowering has left them.
pub fn run_on_vector_types(function: &mut Function, context: &mut Context) {
    let is_marked = |data: &rcc_rtl::InsnData| data.op == Op::Store && data.hints.has(LoopHints::SIMD);
    if !context.machine.has_lanes()
        || context.options.vectorizes_blocks == Some(false)
        || !function.insns.values().any(is_marked)
    {
        return;
    }
    let Some(backend) = Backend::new(function, context) else { return };
    // The function may yet be inlined into any other.
    let is_guarded =
        |symbol: &rcc_rtl::SymbolData| symbol.function.as_deref().is_some_and(|other| keeps_state(other, context));
    let is_in_unit = matches!(backend, Backend::Unit(_));
    if !(is_in_unit && context.module.symbols.values().any(is_guarded))
        && blocks::run(function, context, &backend, blocks::Seeds::OfVectorTypes)
    {
        rcc_opt::dce::sweep(function);
        if is_in_unit {
            registers::run(function, context.machine);
        }
    }
}

pub fn run_on_blocks(function: &mut Function, context: &mut Context) {
    if !context.machine.has_lanes() || !is_wanted(context.options.vectorizes_blocks, context) {
        return;
    }
    let Some(backend) = Backend::new(function, context) else { return };
    let has_packed = blocks::run(function, context, &backend, blocks::Seeds::Any);
    let has_inlined = matches!(backend, Backend::Unit(unit) if strings::run(function, context, unit));
    if has_packed || has_inlined {
        rcc_opt::gvn::run(function, context);
    }
}

pub fn run(function: &mut Function, context: &mut Context) {
    if !context.machine.has_lanes() {
        return;
    }
    let has_pragma = |&block: &Block| function[function.terminator(block)].hints.has(LoopHints::SIMD);
    let is_on = is_wanted(context.options.vectorizes_loops, context);
    if !is_on && !function.layout.iter().any(has_pragma) || Nest::find(function).is_none() {
        return;
    }
    let Some(backend) = Backend::new(function, context) else { return };
    // A multiplication is as much quicker than a division in lanes as it is alone.
    rcc_opt::division::run(function, context);
    rcc_opt::gvn::run_thorough(function, context);
    let Some(nest) = Nest::prepare(function) else { return };
    let shapes = nest.shapes(function);
    let plans = plan_all(function, context, &nest, &shapes, &backend, is_on);
    let mut copies = Vec::new();
    for (index, plan) in &plans {
        plan.apply(
            function,
            (&shapes[*index], outer_of(&shapes[*index], &shapes)),
            &*backend.writer(context, &plan.schedule),
            &mut copies,
        );
    }
    if !plans.is_empty() {
        rcc_opt::ssa::repair(function, &copies);
        rcc_opt::gvn::run(function, context);
    }
}

fn plan_all(
    function: &Function,
    context: &Context,
    nest: &Nest,
    shapes: &[Shape],
    backend: &Backend,
    is_on: bool,
) -> Vec<(usize, Plan)> {
    let (facts, aliases) =
        (Facts::analyze(function, context, &nest.flow, &nest.dominators), Aliases::new(function, context, &nest.flow));
    let (around, kept, frequencies) = (
        Surroundings { function, context, facts: &facts, aliases: &aliases },
        kept_values(function, nest),
        nest.frequencies(function),
    );
    let mut outcomes: Vec<Option<Outcome<Plan>>> = Vec::new();
    // For each loop, what a turn costs at best, and how many it makes.
    let mut costs: Vec<(f32, f32)> = Vec::new();
    for shape in shapes {
        let is_child = |&index: &usize| nest.loops.loops[shapes[index].id].parent == Some(shape.id);
        let children: Vec<usize> = (0..outcomes.len()).filter(is_child).collect();
        let hints = loops::hints(function, shape);
        if shape.height > 1
            || shape.insns(function).count() > LARGEST_BODY
            || hints.has(LoopHints::SCALAR)
            || !is_on && !hints.has(LoopHints::SIMD)
        {
            outcomes.push(
                (shape.height == 0 && is_on && !hints.has(LoopHints::SPARE))
                    .then(|| Err(refusal("it is too large, or a pragma keeps it scalar", None))),
            );
            costs.push((0.0, 0.0));
            continue;
        }
        let mut evolutions = Evolutions::new(function, shape, &facts);
        let constant = evolutions.counts.iter().find(|count| count.last_turn.as_constant().is_some());
        let turns = constant.map_or(USUAL_INNER_TURNS, |count| count.most.saturating_add(1)) as f32;
        let run_cost = |&child: &usize| {
            let scalar = costs[child].0 * costs[child].1;
            let turns = |plan: &Plan| schedule::Turns { expected: costs[child].1 as u64, ..plan.division.turns };
            outcomes[child].iter().flatten().map(|plan| plan.schedule.cost(turns(plan))).fold(scalar, f32::min)
        };
        let turn_cost =
            scalar_cost(&mut evolutions, context, &frequencies) + children.iter().map(run_cost).sum::<f32>();
        let inners = children.iter().map(|&child| &shapes[child]).collect();
        let outer = if let Backend::Unit(_) = backend { outer_of(shape, shapes) } else { None };
        let outer = outer.map(|outer| {
            let counts = Evolutions::new(function, outer, &facts).counts;
            let exact = counts.iter().filter(|count| count.is_exact);
            (outer, exact.map(|count| count.most.saturating_add(1)).min().unwrap_or(u64::MAX))
        });
        let candidate = Candidate { around, shape, inners, outer, kept: &kept[shape.id], turn_cost };
        let outcome = match backend {
            Backend::Unit(unit) => candidate.plan(*unit),
            Backend::Packed(packer) => candidate.plan_packed(packer),
        };
        if outcome.is_ok() {
            children.iter().for_each(|&child| outcomes[child] = None);
        }
        // Why a loop around others stays scalar is of interest only if they all do.
        let is_telling = outcome.is_ok() || children.iter().all(|&child| matches!(outcomes[child], Some(Err(_))));
        outcomes.push(is_telling.then_some(outcome));
        costs.push((turn_cost, turns));
    }
    let mut plans = Vec::new();
    for (index, outcome) in outcomes.into_iter().enumerate().filter_map(|(index, outcome)| Some((index, outcome?))) {
        let location = function[function.terminator(shapes[index].latch.block)].location;
        report(context, location, outcome.as_ref().map(|plan| loops::description(plan, context)));
        if let Ok(plan) = outcome
            && context.spend_fuel()
        {
            plans.push((index, plan));
        }
    }
    plans
}

fn outer_of<'s, 'n>(shape: &Shape, shapes: &'s [Shape<'n>]) -> Option<&'s Shape<'n>> {
    let parent = shape.nest.loops.loops[shape.id].parent?;
    shapes.iter().find(|other| other.id == parent)
}

fn report(context: &Context, location: Location, outcome: Result<String, &program::Refusal>) {
    match outcome {
        Ok(text) if context.options.reports_vectorized => context.diagnostics.note(location, &text),
        Err(refusal) if context.options.reports_not_vectorized => {
            let place = refusal.location.filter(|&it| it != Location::NONE).unwrap_or(location);
            context.diagnostics.note(place, &format!("loop not vectorized: {}", refusal.reason));
        }
        _ => {}
    }
}

/// For each loop, its values that are used beyond it.
fn kept_values(function: &Function, nest: &Nest) -> SecondaryMap<Loop, Vec<Value>> {
    let mut kept = SecondaryMap::<Loop, Vec<Value>>::new();
    for &block in &function.layout {
        let here = uses_in(function, block).map(|value| (value, block));
        let passed =
            function[block].edges.iter().flat_map(|edge| edge.arguments.iter().map(|&value| (value, edge.target)));
        for (value, user) in here.chain(passed) {
            let home = function.defining_block(value).and_then(|block| nest.loops.loop_of(block));
            let around = std::iter::successors(home, |&id| nest.loops.loops[id].parent);
            for id in around.take(2).take_while(|&id| !nest.loops.contains(id, user)) {
                if !kept[id].contains(&value) {
                    kept[id].push(value);
                }
            }
        }
    }
    kept
}

/// About how many cycles the loop's own blocks take in a turn, once its counters have been tidied.
fn scalar_cost(evolutions: &mut Evolutions, context: &Context, frequencies: &SecondaryMap<Block, f32>) -> f32 {
    let (function, shape) = (evolutions.function, evolutions.shape);
    let mut total = 1.0;
    for insn in shape.insns(function).filter(|&insn| shape.owns(function[insn].block)) {
        let data = &function[insn];
        let cycles = match data.op {
            Op::Pure(_) if evolutions.of(data.result()).is_some() => 0.0,
            Op::Pure(code) => {
                let cost = context.machine.cost(code, function.mode(data.result()), function.mode(data.argument(0)));
                // Other work hides about half of a short wait.
                let is_long = matches!(code, Code::Div | Code::Udiv | Code::Mod | Code::Umod | Code::Sqrt);
                cost.map_or(size::of_insn(function, context.machine, insn) as f32, |it| {
                    if is_long { it.cycles as f32 } else { (1 + it.cycles) as f32 / 2.0 }
                })
            }
            // With its share of a step of its address.
            Op::Load | Op::Store => 1.5,
            Op::Branch(_) if function.mode(data.argument(0)).is_float() => 5.0,
            Op::Branch(_) | Op::Switch(_) => 1.5,
            _ => 0.0,
        };
        total += cycles * (frequencies[data.block] / frequencies[shape.header]).clamp(0.5, 1.0);
    }
    total
}
