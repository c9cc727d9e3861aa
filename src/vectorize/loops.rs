//! Plans the vector form of one loop, and puts it in the function.
//!
//! Where the vector code cannot do every turn, the scalar loop stays behind it and does the rest: the turn that leaves
//! early, or a last turn whose values are wanted afterwards. It also does all of them if a precondition fails.

use rcc_base::LoopHints;
use rcc_machine::{Code, Mode, VectorUnit};
use rcc_opt::loops::linear::{Linear, Terms};
use rcc_opt::loops::nest::{Shape, edge};
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Block, Builder, Context, Edge, Function, Level, Op, Value};

use crate::body::{Body, Surroundings};
use crate::cycles::{self, Strategy};
use crate::emit::{self, Lanes};
use crate::packed::Packer;
use crate::program::{GROUP, Outcome, Program, Stage, refusal};
use crate::schedule::{self, Schedule, Turns};
use crate::{dependence, narrow, segments};

/// How many turns a loop is taken to make, if that is not known: one that is counted, and one that is left early.
const USUAL_TURNS: u64 = 200;
const USUAL_TURNS_BEFORE_LEAVING: u64 = 64;
const MOST_TESTS: usize = 12;
/// At `-O2`, the vector code must be this many times as fast.
const SURE_GAIN: f32 = 1.5;
const ANY_GAIN: f32 = 1.05;
/// Below this many turns at which the two forms cost the same, testing for few turns would cost more than it saves.
const LEAST_THRESHOLD: f32 = 3.5;

/// How the loop's turns are shared between the two forms.
pub struct Division {
    /// The scalar loop takes over where the vector code ends.
    pub resumes: bool,
    pub turns: Turns,
    /// The count means something only once this many of the preconditions hold.
    pub premises: usize,
}

pub struct Plan {
    pub schedule: Schedule,
    pub terms: Terms,
    pub division: Division,
    exit: Option<Predecessor>,
    /// In cycles, for a run of the whole loop.
    pub cost: f32,
}

pub struct Candidate<'a> {
    pub around: Surroundings<'a>,
    pub shape: &'a Shape<'a>,
    pub inners: Vec<&'a Shape<'a>>,
    /// The loop around this one, and the most turns that it makes.
    pub outer: Option<(&'a Shape<'a>, u64)>,
    /// The values of the loop that are used after it.
    pub kept: &'a [Value],
    /// In cycles, for one turn as the loop would otherwise run.
    pub turn_cost: f32,
}

pub fn hints(function: &Function, shape: &Shape) -> LoopHints {
    let own = shape.exits.iter().filter(|exit| shape.owns(exit.block));
    own.fold(LoopHints::default(), |all, exit| all.with(function[function.terminator(exit.block)].hints))
}

impl<'a> Candidate<'a> {
    pub fn hints(&self) -> LoopHints {
        hints(self.around.function, self.shape)
    }

    fn is_nested(&self) -> bool {
        self.shape.nest.loops.loops[self.shape.id].parent.is_some()
    }

    fn is_bold(&self) -> bool {
        self.around.context.options.level == Level::O3
            || self.hints().has(LoopHints::SIMD)
            || self.around.context.options.vectorizes_loops == Some(true)
    }

    /// Reads the loop in each direction that may be worth having.
    pub fn bodies(&self) -> Outcome<Vec<Body<'a>>> {
        let forward = Body::read(self.around, self.shape, &self.inners, false)?;
        let goes_down = |access: &crate::program::Access| {
            access.walk.as_ref().and_then(|walk| walk.step.as_constant())
                == Some(-i64::from(access.scalar.mode.bytes()))
        };
        let accesses = &forward.program.accesses;
        // The lanes of a scattering store are written in order.
        let may_reverse =
            forward.leaving.is_none() && accesses.iter().all(|access| access.walk.is_some() || !access.is_store);
        let reversed = (may_reverse && accesses.iter().any(goes_down))
            .then(|| Body::read(self.around, self.shape, &self.inners, true));
        Ok([forward].into_iter().chain(reversed.and_then(Result::ok)).collect())
    }

    /// The columns whose values go round the outer loop too, each with what it is before that.
    fn held_columns(&self, body: &Body) -> Vec<(usize, Value)> {
        let (function, Some((outer, _))) = (self.around.function, self.outer) else { return Vec::new() };
        let held = |&(column, _): &(usize, usize)| {
            let [start, next] = self.shape.arguments(function, column);
            let outer_column = function[outer.header].parameters.iter().position(|&parameter| parameter == start)?;
            let [first, outer_next] = outer.arguments(function, outer_column);
            (outer_next == next && !self.shape.contains(outer.latch.block)).then_some((column, first))
        };
        body.cycles.iter().filter_map(held).collect()
    }

    /// A reduction stays in the unit from one run of the loop to the next, if the scalar loop is never needed.
    pub fn plan(&self, unit: VectorUnit) -> Outcome<Plan> {
        let held = self.outer.and_then(|_| self.plan_in_unit(unit).ok()).filter(|plan| !plan.keeps_scalar_loop());
        held.map_or_else(|| Candidate { outer: None, inners: self.inners.clone(), ..*self }.plan_in_unit(unit), Ok)
    }

    fn plan_in_unit(&self, unit: VectorUnit) -> Outcome<Plan> {
        let (context, mut best, mut first_refusal) = (self.around.context, None::<Plan>, None);
        for mut body in self.bodies()? {
            if !self.is_bold() && body.leaving.is_some() {
                return Err(refusal(
                    "it may be left early, which pays only if it runs for long; '-O3' would take the chance",
                    None,
                ));
            }
            if self.outer.is_some() && self.held_columns(&body).is_empty() {
                return Err(schedule::circle());
            }
            let mut found: Vec<(Schedule, Division)> = Vec::new();
            let strategies = [Strategy::InLanes, Strategy::EachGroup];
            for &strategy in &strategies[..if body.cycles.is_empty() { 1 } else { 2 }] {
                for may_reorder in [true, false] {
                    let (count, lanes) = (found.len(), (unit.least_bits / unit.widest_integer).into());
                    let outcome = self.complete(&mut body, strategy, may_reorder, (None, lanes)).and_then(
                        |(program, division)| {
                            let mut grouped = program.clone();
                            let mut last = Ok(());
                            for mut program in
                                segments::group(&mut grouped).then_some(grouped).into_iter().chain([program])
                            {
                                let schedule = narrow::run(&mut program)
                                    .ok_or_else(schedule::circle)
                                    .and_then(|()| schedule::plan(program, context, unit, division.turns));
                                last = schedule.map(|schedule| found.push((schedule, Division { ..division })));
                            }
                            last
                        },
                    );
                    if !may_reorder {
                        first_refusal = first_refusal.or(outcome.err());
                    }
                    if found.len() > count {
                        break;
                    }
                }
            }
            let cost = |(schedule, division): &(Schedule, Division)| {
                schedule.cost(division.turns) + if division.resumes { self.turn_cost } else { 0.0 }
            };
            if let Some(cheapest) = found.into_iter().min_by(|first, second| cost(first).total_cmp(&cost(second)))
                && best.as_ref().is_none_or(|best| cost(&cheapest) < best.cost)
            {
                let (cost, (schedule, division)) = (cost(&cheapest), cheapest);
                best = Some(Plan::new(body, schedule, division, cost));
            }
        }
        let plan = best.ok_or_else(|| first_refusal.unwrap_or_else(schedule::circle))?;
        self.judge(plan)
    }

    pub fn plan_packed(&self, packer: &Packer) -> Outcome<Plan> {
        if !self.inners.is_empty() {
            return Err(refusal("it has a loop within it", None));
        }
        let mut body = Body::read(self.around, self.shape, &[], false)?;
        let moves = |access: &&crate::program::Access| !body.program.graph.is_scalar(access.node);
        let lane = body.program.accesses.iter().find(moves).map_or(Mode::Void, |access| access.scalar.mode);
        let (Some(lanes), None, Some(_)) = (packer.lanes(lane), body.leaving, &body.count) else {
            return Err(refusal(
                "packed lanes are only for counted loops over elements of a width that they have",
                None,
            ));
        };
        let (mut program, division) = self.complete(&mut body, Strategy::EachGroup, true, (Some(lanes), lanes))?;
        if program.most_lanes.is_some_and(|most| most < lanes) {
            return Err(schedule::circle());
        }
        for access in program.accesses.clone() {
            if let Some(walk) = access.walk
                && !packer.is_alignment_free
                && !program.graph.is_scalar(access.node)
            {
                let (start, zero) = (program.form(&walk.base), program.word_constant(0));
                let excess = program.graph.with_constant(Code::And, start, i64::from(program.word.bytes()) - 1);
                program.require(Code::Eq, excess, zero);
            }
        }
        narrow::run(&mut program).ok_or_else(schedule::circle)?;
        let schedule = packer.plan(program, lane, false)?;
        let cost =
            schedule.cost(division.turns) + if division.resumes { self.turn_cost * lanes as f32 / 2.0 } else { 0.0 };
        self.judge(Plan::new(body, schedule, division, cost))
    }

    /// Refuses a plan that does not pay, and leaves a short run to the scalar loop.
    pub fn judge(&self, mut plan: Plan) -> Outcome<Plan> {
        let (turns, gain) = (plan.division.turns, if self.is_bold() { ANY_GAIN } else { SURE_GAIN });
        let scalar = self.turn_cost * (turns.expected + u64::from(plan.division.resumes && turns.is_exact)) as f32;
        if plan.cost * gain > scalar {
            let reason = format!(
                "it would not pay: about {:.0} cycles against {scalar:.0}, for {} turns",
                plan.cost, turns.expected
            );
            return Err(refusal(reason, None));
        }
        let Schedule { program, stages, fixed_cost, group_cost, .. } = &mut plan.schedule;
        let threshold = (*fixed_cost + *group_cost - program.preconditions.len() as f32) / self.turn_cost;
        if let Some(remaining) = program.remaining
            && !turns.is_exact
            && program.held.is_empty()
            && threshold >= LEAST_THRESHOLD
        {
            let (total, least) = (program.carries[remaining].initial, program.word_constant(threshold as i64));
            program
                .preconditions
                .insert(plan.division.premises, crate::program::Test { code: Code::Geu, operands: [total, least] });
            stages[0].push(least);
        }
        Ok(plan)
    }

    /// Makes a whole program of a body. `fixed` is the number of lanes, if every group has just that many, and `fewest`
    /// the least that a group can hold.
    pub fn complete(
        &self,
        body: &mut Body,
        strategy: Strategy,
        may_reorder: bool,
        (fixed, fewest): (Option<u64>, u64),
    ) -> Outcome<(Program, Division)> {
        let (function, options, hints) = (self.around.function, self.around.context.options, self.hints());
        let (mut program, count, word) = (body.program.clone(), body.count.clone(), function.word_mode());
        let columns = || 0..function[self.shape.header].parameters.len();
        let cycle_of = |value: Value| {
            body.cycles.iter().position(|&(column, _)| self.shape.arguments(function, column)[1] == value)
        };
        let cycles: Vec<Option<usize>> = self.kept.iter().map(|&value| cycle_of(value)).collect();
        let knows_all =
            self.kept.iter().zip(&cycles).all(|(&value, cycle)| cycle.is_some() || body.evolutions.of(value).is_some());
        let constant = count.as_ref().and_then(|count| count.1.as_constant()).map(|last| word.unsigned(last));
        let divides = fixed.is_none_or(|lanes| constant.is_some_and(|last| last % lanes == lanes - 1));
        let resumes = body.leaving.is_some()
            || !body.other_counted.is_empty()
            || !knows_all
            || !divides
            || count.as_ref().is_none_or(|count| count.0.block != self.shape.latch.block);
        if count.is_none() && body.leaving.is_none() {
            return Err(refusal("it never ends", None));
        }
        let most = count.as_ref().map_or(u64::MAX, |count| count.2.saturating_add((!resumes).into()));
        let usual = if body.leaving.is_some() { USUAL_TURNS_BEFORE_LEAVING } else { USUAL_TURNS };
        let is_exact = constant.is_some() && body.leaving.is_none();
        let turns = Turns {
            expected: if is_exact { most } else { usual.min(most / 2 + 1) },
            is_exact,
            most,
            is_repeated: self.is_nested(),
        };

        let mut total = None;
        if let Some((_, last_turn, most)) = &count {
            let mut all = program.form(&last_turn.offset((!resumes).into()));
            if let Some(lanes) = fixed {
                all = program.graph.with_constant(Code::And, all, -(lanes as i64));
            }
            let (length, zero) = (program.length(), program.word_constant(0));
            program.remaining = Some(program.counter(all, (Code::Minus, length), GROUP));
            let may_be_none = if resumes {
                fixed.is_some() || !body.cycles.is_empty()
            } else {
                *most == word.unsigned(-1) && word == Mode::SI
            };
            if may_be_none && program.graph.integer(all).is_none_or(|all| all == 0) {
                program.require(Code::Ne, all, zero);
            }
            total = Some(all);
        }
        if let Some(leaving) = body.leaving {
            let lane = program.first_set(leaving);
            program.add_stage(Stage::Cut(lane));
        }
        let mut held = 0_u64;
        for (column, first) in self.held_columns(body) {
            let carry = body.cycles.iter().find(|cycle| cycle.0 == column).map_or(0, |cycle| cycle.1);
            let first = program.fixed(function, first);
            program.carries[carry].initial = program.graph.vector(first);
            held |= 1 << carry;
        }
        let terms = cycles::Terms {
            strategy,
            held: (held, self.outer.map_or(1, |outer| outer.1)),
            may_reorder_floats: options.reassociates || hints.has(LoopHints::SIMD),
            is_in_order: !body.is_reversed,
            leaves_early: body.leaving.is_some(),
            most_turns: if fixed.is_some() { u64::MAX } else { most },
            has_several_lanes: fewest > 1 && fixed.is_none(),
        };
        let carries: Vec<usize> = body.cycles.iter().map(|cycle| cycle.1).collect();
        let endings = cycles::explain(&mut program, &carries, terms, body.leaving.as_slice())?;
        if program.held.len() != held.count_ones() as usize {
            return Err(schedule::circle());
        }
        program.add_stage(Stage::End);
        let endings: Vec<_> = endings.iter().map(|ending| ending.value(&mut program)).collect();

        if resumes {
            let done = self.turns_done(&mut program, total, body.leaving.is_some());
            for column in columns() {
                let parameter = function[self.shape.header].parameters[column];
                let value =
                    match (body.cycles.iter().position(|cycle| cycle.0 == column), body.evolutions.of(parameter)) {
                        (Some(index), _) => endings[index],
                        (None, evolution) => {
                            let evolution = evolution.expect("a parameter is a counter or a cycle");
                            let (base, step) = (program.form(&evolution.base), program.form(&evolution.step));
                            let done = program.graph.resize(done, evolution.base.mode, false);
                            let travel = program.graph.binary(Code::Mult, done, step);
                            program.graph.binary(Code::Plus, travel, base)
                        }
                    };
                program.results.push((parameter, value));
            }
        } else {
            let last_turn: &Linear = &count.as_ref().expect("a loop that is not counted resumes").1;
            for (&value, cycle) in self.kept.iter().zip(cycles) {
                let last = body.evolutions.of(value).map(|evolution| body.evolutions.in_turn(&evolution, last_turn));
                let node = cycle.map(|index| endings[index]).or(last.map(|last| program.form(&last)));
                program.results.extend(node.map(|node| (value, node)));
            }
        }

        let is_independent = hints.has(LoopHints::INDEPENDENT);
        let terms = dependence::Terms {
            count: count.as_ref().map(|count| (&count.1, count.2)),
            may_reorder,
            is_independent,
            is_nest: body.is_nest(),
        };
        let tests = dependence::check(&mut program, terms)?;
        if tests > if self.is_bold() { MOST_TESTS } else { 0 } {
            let advice = if self.is_bold() {
                "'restrict' would rule it out"
            } else {
                "'restrict' would rule that out, and '-O3' would test for it"
            };
            return Err(refusal(format!("its pointers may overlap; {advice}"), None));
        }
        Ok((program, Division { resumes, turns, premises: body.program.preconditions.len() }))
    }

    fn turns_done(
        &self,
        program: &mut Program,
        total: Option<crate::graph::Node>,
        leaves_early: bool,
    ) -> crate::graph::Node {
        match (total, program.remaining) {
            (Some(total), Some(remaining)) if leaves_early => {
                let left = program.final_value(remaining);
                program.graph.binary(Code::Minus, total, left)
            }
            (Some(total), _) => program.graph.later(total, program.stages.len() - 1),
            _ => {
                let (zero, length) = (program.word_constant(0), program.length());
                let counter = program.counter(zero, (Code::Plus, length), GROUP);
                program.final_value(counter)
            }
        }
    }
}

impl Plan {
    pub fn new(body: Body, schedule: Schedule, division: Division, cost: f32) -> Plan {
        Plan { schedule, terms: body.evolutions.terms, division, exit: body.count.map(|count| count.0), cost }
    }

    pub fn keeps_scalar_loop(&self) -> bool {
        self.division.resumes || !self.schedule.program.preconditions.is_empty()
    }

    /// `copies` gets what now also stands for the loop's values, for the repair of SSA form.
    pub fn apply(
        &self,
        function: &mut Function,
        (shape, outer): (&Shape, Option<&Shape>),
        lanes: &dyn Lanes,
        copies: &mut Vec<(Value, Block, Value)>,
    ) {
        let (way_in, program) = (edge(function, shape.entry()).clone(), &self.schedule.program);
        let (jump, test) = (function.terminator(shape.preheader), function.terminator(shape.latch.block));
        function[shape.preheader].insns.pop();
        function.remove(jump);
        let mut builder = Builder::new(function, shape.preheader);
        builder.locate_at(test);
        // Constants that the scalar loop starts with are then loaded in one place.
        let way_in = if program.preconditions.len() > 1 {
            builder.block = builder.append_block();
            builder.jump(way_in.target, &way_in.arguments);
            Edge::new(std::mem::replace(&mut builder.block, shape.preheader), &[], 1.0)
        } else {
            way_in
        };
        let setting =
            emit::Setting { fallback: Some(&way_in), outer: if program.held.is_empty() { None } else { outer } };
        let results = emit::emit(&mut builder, &self.terms, lanes, setting);
        if self.division.resumes {
            builder.jump(shape.header, &results);
        } else {
            let Edge { target, mut arguments, .. } =
                edge(&builder, self.exit.expect("a loop that is not counted resumes")).clone();
            let pairs = || program.results.iter().map(|result| result.0).zip(results.iter().copied());
            for argument in &mut arguments {
                *argument = pairs().find(|pair| pair.0 == *argument).map_or(*argument, |pair| pair.1);
            }
            builder.jump(target, &arguments);
            copies.extend(pairs().map(|(original, copy)| (original, builder.block, copy)));
        }
        // What is left for the scalar loop is not worth more code.
        for &block in shape.blocks {
            let terminator = function.terminator(block);
            if matches!(function[terminator].op, Op::Branch(_)) {
                function[terminator].hints = LoopHints::SCALAR.with_unroll(1);
            }
        }
    }
}

/// Says in the user's terms what has been done.
pub fn description(plan: &Plan, context: &Context) -> String {
    let of_unit = context.machine.vector_unit().and_then(|unit| unit.least_bits.checked_div(plan.schedule.ratio));
    let lanes = of_unit.unwrap_or(plan.schedule.lanes as u32);
    let mut text = format!(
        "loop vectorized, with at least {} lanes",
        lanes.min(plan.schedule.program.most_lanes.unwrap_or(u64::MAX).min(u32::MAX.into()) as u32)
    );
    if plan.keeps_scalar_loop() {
        text += "; the scalar loop stays for what that cannot do";
    }
    text
}
