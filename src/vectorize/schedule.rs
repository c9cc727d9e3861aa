//! Puts a program's nodes in order, and chooses how many lanes a group has.
//!
//! The unit is taken to work beside the scalar pipeline, which waits only to give it the next instruction. Wider groups
//! hide more scalar work, but waste more in the last group and take more registers.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode, OpcodeId, TargetMachine, VectorRole, VectorShape, VectorUnit};
use rcc_rtl::Context;
use rustc_hash::FxHashMap;

use crate::graph::{Class, Kind, MASK, Node, Nodes};
use crate::program::{GROUP, Outcome, Program, START, Stage, refusal};
use crate::select::{self, Method, Selector};

/// How long the pipeline waits for a scalar from the unit, beyond the unit's own time.
const SCALAR_DELAY: f32 = 4.0;
const TAKEN_BRANCH_CYCLES: f32 = 2.0;
/// The share of what is done before and after a held reduction's loop that is still done each time.
const HELD_SHARE: f32 = 0.1;
/// Testing whether to go on, and shortening the group.
const CUT_CYCLES: f32 = 3.0;
/// For each run of the expected length, a loop of unknown length is taken to make this many of one group, times the bytes
/// of its narrowest elements. Arrays of words are often short, and those of bytes seldom.
const SHORT_RUNS: f32 = 0.25;
/// The innermost loop of a nest often goes over a pixel's channels or a filter's taps, and makes this many whatever its elements.
const SHORT_RUNS_IN_NEST: f32 = 4.0;
/// The share of groups that is taken to run a conditional stage.
const CONDITIONAL_SHARE: f32 = 0.2;
/// How many scalar steps are put after each vector instruction.
const STEPS_IN_SHADOW: usize = 3;

pub struct Schedule {
    pub program: Program,
    pub methods: FxHashMap<Node, Method>,
    /// The nodes of each stage, in order.
    pub stages: Vec<Vec<Node>>,
    pub ratio: u32,
    /// One group is sure to do all the turns.
    pub is_single: bool,
    /// In cycles: what is done once, and for each group. And the lanes that a group is expected to have.
    pub fixed_cost: f32,
    pub group_cost: f32,
    pub lanes: f32,
}

/// How many turns there are, and whether that is exact.
#[derive(Clone, Copy)]
pub struct Turns {
    pub expected: u64,
    pub is_exact: bool,
    pub most: u64,
    /// The loop is within another.
    pub is_repeated: bool,
}

pub fn own_inputs(program: &Program, methods: &FxHashMap<Node, Method>, node: Node) -> Nodes {
    match methods.get(&node) {
        Some(Method::Instruction(choice)) => choice.inputs(),
        Some(&Method::Same(other)) => Nodes::from_slice(&[other]),
        _ => program.graph.inputs(node),
    }
}

/// The inputs of a node, and the accesses that must come before it.
pub fn predecessors(program: &Program, methods: &FxHashMap<Node, Method>, node: Node) -> Nodes {
    let earlier = program.order.iter().filter(|pair| pair.1 == node && pair.0 != node).map(|pair| pair.0);
    own_inputs(program, methods, node).into_iter().chain(earlier).collect()
}

pub fn circle() -> crate::program::Refusal {
    refusal("a turn needs what the one before it stores", None)
}

pub fn plan(mut program: Program, context: &Context, unit: VectorUnit, turns: Turns) -> Outcome<Schedule> {
    let methods = choose_methods(&mut program, context, unit)?;
    let stages = arrange(&mut program, &methods)?;
    let mut schedule =
        Schedule { program, methods, stages, ratio: 0, is_single: false, fixed_cost: 0.0, group_cost: 0.0, lanes: 0.0 };
    let narrowest = schedule.program.accesses.iter().map(|access| access.scalar.mode.bytes()).min().unwrap_or(1);
    let short_runs = match turns {
        Turns { is_exact: true, .. } => 0.0,
        Turns { is_repeated: true, .. } => SHORT_RUNS_IN_NEST,
        _ => SHORT_RUNS * narrowest as f32,
    };
    let mut best: Option<(f32, u32)> = None;
    for ratio in (0..=unit.widest_integer.ilog2()).rev().map(|power| 1 << power) {
        if schedule.fits(context, unit, ratio) {
            schedule.take_ratio(context.machine, unit, ratio, turns);
            let cost = schedule.cost(turns) + short_runs * schedule.group_cost;
            if best.is_none_or(|best| cost < best.0) && (schedule.is_single || !schedule.program.is_once) {
                best = Some((cost, ratio));
            }
        }
    }
    let (_, ratio) = best.ok_or_else(|| refusal("it needs more vector registers than there are", None))?;
    schedule.take_ratio(context.machine, unit, ratio, turns);
    Ok(schedule)
}

fn choose_methods(program: &mut Program, context: &Context, unit: VectorUnit) -> Outcome<FxHashMap<Node, Method>> {
    let needed = program.needed(&|program, node| program.graph.inputs(node)).ok_or_else(circle)?;
    let mut users: SecondaryMap<Node, u32> = SecondaryMap::new();
    let mut roots: Vec<Node> = program.roots_mut().map(|root| *root).collect();
    for &node in &needed {
        // A value that is only kept in the other lanes is not computed twice by being read here too.
        let mut inputs = program.graph.inputs(node);
        inputs.truncate(if program.graph[node].kind == Kind::Update { 1 } else { inputs.len() });
        inputs.into_iter().for_each(|input| users[input] += 1);
        if let Kind::Carried(carry) = program.graph[node].kind {
            roots.extend([program.carries[carry].initial, program.carries[carry].next]);
        }
    }
    roots.iter().for_each(|&root| users[root] += 1);
    let (rules, may_fuse) = (select::rules(context.machine), context.options.fuse_multiply_add);
    let mut selector = Selector {
        machine: context.machine,
        unit,
        graph: &mut program.graph,
        users,
        may_fuse,
        rules: &rules,
        methods: FxHashMap::default(),
    };
    // Taking them in order keeps the search shallow.
    needed.iter().for_each(|&node| _ = selector.method(node));
    if roots.iter().any(|&root| selector.method(root).is_none()) {
        let lacking = needed.iter().copied().find(|&node| selector.method(node).is_none());
        let data = &selector.graph[lacking.unwrap_or(roots[0])];
        let what = if let Kind::Operation(code) = data.kind { format!("'{code}'") } else { "an operation".to_owned() };
        let sort = if data.mode.is_float() { "floats" } else { "integers" };
        let elements = if data.mode == MASK { String::new() } else { format!(" on {}-bit {sort}", data.mode.bits()) };
        return Err(refusal(format!("the vector unit has no instruction for {what}{elements}"), None));
    }
    Ok(selector.methods.into_iter().filter_map(|(node, method)| Some((node, method?.0))).collect())
}

/// The nodes of each stage, each after all that must precede it.
pub fn arrange(program: &mut Program, methods: &FxHashMap<Node, Method>) -> Outcome<Vec<Vec<Node>>> {
    let order = program.needed(&|program, node| predecessors(program, methods, node)).ok_or_else(circle)?;
    let graph = &program.graph;
    let cut = program
        .stages
        .iter()
        .enumerate()
        .find_map(|(index, stage)| if let Stage::Cut(lane) = stage { Some((index, *lane)) } else { None });
    // The nodes that the test for leaving needs come first, since that is the first root after the preconditions.
    let early =
        cut.and_then(|(_, lane)| order.iter().position(|&node| node == graph.resolve(lane))).map_or(0, |last| last + 1);
    let end = program.stages.iter().position(|stage| matches!(stage, Stage::End)).unwrap_or(GROUP);
    let (mut stages, mut homes) = (vec![Vec::new(); program.stages.len()], SecondaryMap::<Node, usize>::new());
    for (position, &node) in order.iter().enumerate() {
        let floor = match graph[node].kind {
            Kind::Carried(carry) => program.carries[carry].stage,
            Kind::Load { access, .. } | Kind::Store { access, .. } => program.accesses[access].stage,
            Kind::Later(stage) => stage,
            Kind::Final(_) => end,
            Kind::Length | Kind::Reduce { .. } => GROUP,
            _ => START,
        };
        homes[node] = predecessors(program, methods, node)
            .iter()
            .map(|&input| homes[graph.resolve(input)])
            .fold(floor, usize::max);
        if let Some((stage, _)) = cut {
            let has_effect =
                matches!(graph[node].kind, Kind::Store { .. } | Kind::Length | Kind::Update | Kind::Reduce { .. });
            if position < early && has_effect {
                return Err(refusal("whether it is left early depends on what it has just stored", None));
            } else if position >= early && homes[node] == GROUP && !matches!(graph[node].kind, Kind::Carried(_)) {
                homes[node] = stage;
            }
        }
        stages[homes[node]].push(node);
    }
    stages.iter_mut().skip(GROUP).for_each(|nodes| *nodes = interleave(program, methods, nodes));
    Ok(stages)
}

/// Moves the steps of the cursors up to just after their last uses, where the unit is still busy with those.
fn interleave(program: &Program, methods: &FxHashMap<Node, Method>, nodes: &[Node]) -> Vec<Node> {
    let graph = &program.graph;
    let inputs: Vec<Nodes> = nodes.iter().map(|&node| predecessors(program, methods, node)).collect();
    let is_movable = |node: Node| {
        graph.is_scalar(node) && matches!(graph[node].kind, Kind::Operation(_) | Kind::Length | Kind::Carried(_))
    };
    let (mut order, mut waiting) = (Vec::new(), (0..nodes.len()).collect::<Vec<usize>>());
    while !waiting.is_empty() {
        let node = nodes[waiting.remove(0)];
        order.push(node);
        let mut room = if graph.is_scalar(node) { 0 } else { STEPS_IN_SHADOW };
        while room > 0 {
            let is_ready = |&index: &usize| {
                let stepped = program.carries.iter().find(|carry| carry.next == nodes[index]).map(|carry| carry.node);
                is_movable(nodes[index])
                    && waiting.iter().all(|&other| {
                        !inputs[index].contains(&nodes[other])
                            && (other == index || stepped.is_none_or(|it| !inputs[other].contains(&it)))
                    })
            };
            let Some(position) = waiting.iter().position(is_ready) else { break };
            let step = nodes[waiting.remove(position)];
            room -= usize::from(matches!(graph[step].kind, Kind::Operation(_)));
            order.push(step);
        }
    }
    order
}

/// The opcode of a vector load or store.
pub fn access_opcode(program: &Program, machine: &TargetMachine, node: Node) -> Option<OpcodeId> {
    use VectorRole::*;
    let (graph, data) = (&program.graph, &program.graph[node]);
    let (roles, fields, address) = match data.kind {
        _ if data.class == Class::Scalar => return None,
        Kind::Load { access, fields } if program.accesses[access].trims => ([TrimmingLoad; 3], fields, 0),
        Kind::Load { fields, .. } => ([Load, StridedLoad, IndexedLoad], fields, 0),
        Kind::Store { fields, .. } => ([Store, StridedStore, IndexedStore], fields, usize::from(fields)),
        _ => return None,
    };
    let (role, mode) = match data.operands.get(address + 1) {
        None => (roles[0], data.mode),
        Some(&stride) if graph.is_scalar(stride) => (roles[1], data.mode),
        Some(&offsets) => (roles[2], graph[offsets].mode),
    };
    Some(machine.vector_access(role, mode.bits(), fields.into()))
}

fn fields(kind: Kind) -> u32 {
    if let Kind::Load { fields, .. } | Kind::Store { fields, .. } = kind { fields.into() } else { 1 }
}

impl Schedule {
    pub fn cost(&self, turns: Turns) -> f32 {
        let groups = turns.expected as f32 / self.lanes;
        let groups = if turns.is_exact || self.is_single { groups.ceil() } else { (groups + 0.5).max(1.0) };
        self.fixed_cost + groups * self.group_cost
    }

    /// How many registers a node takes, unless the unit lacks its shape.
    fn registers(&self, node: Node, unit: VectorUnit, ratio: u32) -> Option<u32> {
        let data = &self.program.graph[node];
        match data.class {
            Class::Scalar => Some(0),
            Class::First => Some(1),
            Class::Vector if data.mode == MASK => Some(1),
            Class::Vector => {
                let shape = VectorShape::with_ratio(data.mode.bits(), ratio).filter(|&shape| unit.has_shape(shape))?;
                Some(shape.registers() * fields(data.kind)).filter(|&count| count <= Mode::VR8.vector_registers())
            }
        }
    }

    /// Whether the values that are alive together fit the registers.
    fn fits(&self, context: &Context, unit: VectorUnit, ratio: u32) -> bool {
        let (program, graph) = (&self.program, &self.program.graph);
        let order: Vec<(usize, Node)> = self
            .stages
            .iter()
            .enumerate()
            .flat_map(|(stage, nodes)| nodes.iter().map(move |&it| (stage, it)))
            .collect();
        let Some(sizes) =
            order.iter().map(|&(_, node)| self.registers(node, unit, ratio)).collect::<Option<Vec<u32>>>()
        else {
            return false;
        };
        let own_size = |index: usize| sizes[index] / fields(graph[order[index].1].kind);
        let largest = (0..order.len()).map(own_size).max().unwrap_or(1).max(1);
        if largest > context.options.largest_vector_group {
            return false;
        }
        let positions: FxHashMap<Node, usize> =
            order.iter().enumerate().map(|(position, it)| (it.1, position)).collect();
        let end_of = |stage: usize| order.partition_point(|it| it.0 <= stage);
        let last_in_loop = program
            .stages
            .iter()
            .position(|stage| matches!(stage, Stage::End))
            .map_or(order.len(), |end| end_of(end - 1));
        let mut ends: Vec<usize> = (1..=order.len()).collect();
        for (position, &(stage, node)) in order.iter().enumerate() {
            for input in own_inputs(program, &self.methods, node) {
                let index = positions[&input];
                let is_apart = sizes[index] != sizes[position] || matches!(graph[node].kind, Kind::Role(_));
                let end = match program.stages[stage] {
                    _ if order[index].0 == START && stage != START => last_in_loop.max(position),
                    Stage::Inner(..) if order[index].0 < stage => end_of(stage),
                    _ => position + usize::from(is_apart),
                };
                ends[index] = ends[index].max(end);
            }
        }
        let mut starts: Vec<usize> = (0..order.len()).collect();
        for carry in &program.carries {
            let (Some(&own), Some(&next)) = (positions.get(&carry.node), positions.get(&carry.next)) else { continue };
            starts[own] = end_of(carry.stage - 1);
            ends[next] = ends[next].max(if carry.stage == GROUP { last_in_loop } else { end_of(carry.stage) });
        }
        (0..order.len()).all(|now| {
            let alive = || (0..order.len()).filter(|&it| starts[it] <= now && now < ends[it]);
            let large: u32 = alive().filter(|&it| own_size(it) == largest).map(|it| sizes[it]).sum();
            // The group that has the mask's register is of no use for the largest values.
            alive().map(|it| sizes[it]).sum::<u32>() < 32 && large <= 32 - largest
        })
    }

    fn take_ratio(&mut self, machine: &TargetMachine, unit: VectorUnit, ratio: u32, turns: Turns) {
        let limit = self.program.most_lanes.unwrap_or(u64::MAX);
        let is_cut = self.program.stages.iter().any(|stage| matches!(stage, Stage::Cut(_)));
        self.ratio = ratio;
        self.is_single = !is_cut && turns.most <= u64::from(unit.least_bits / ratio).min(limit);
        self.lanes = u64::from(unit.usual_bits / ratio).min(limit).max(1) as f32;
        let (mut outside, mut group, mut in_loop) = (Clock::default(), Clock::default(), false);
        for (stage, nodes) in self.program.stages.iter().zip(&self.stages) {
            in_loop = matches!(stage, Stage::Group) || in_loop && !matches!(stage, Stage::End);
            let clock = if in_loop { &mut group } else { &mut outside };
            let alone = |overhead: f32| {
                let mut own = Clock::default();
                self.run(&mut own, machine, unit, nodes, turns);
                own.period(overhead)
            };
            match stage {
                Stage::Inner(_, turns) => clock.now += turns * alone(TAKEN_BRANCH_CYCLES),
                Stage::Conditional(_) => clock.now += TAKEN_BRANCH_CYCLES + CONDITIONAL_SHARE * alone(0.0),
                _ => {
                    clock.now += if matches!(stage, Stage::Cut(_)) { CUT_CYCLES } else { 0.0 };
                    self.run(clock, machine, unit, nodes, turns);
                }
            }
        }
        let share = if self.program.held.is_empty() { 1.0 } else { HELD_SHARE };
        self.fixed_cost = self.program.preconditions.len() as f32 + share * outside.period(0.0);
        self.group_cost = group.period(if self.is_single { 1.0 } else { 1.0 + TAKEN_BRANCH_CYCLES });
    }

    fn run(&self, clock: &mut Clock, machine: &TargetMachine, unit: VectorUnit, nodes: &[Node], turns: Turns) {
        let (program, lanes) = (&self.program, (unit.usual_bits / self.ratio).max(1));
        for &node in nodes {
            let data = &program.graph[node];
            let (opcode, bits) = match (self.methods.get(&node), access_opcode(program, machine, node)) {
                (_, Some(opcode)) => (opcode, data.mode.bits()),
                (Some(Method::Instruction(choice)), _) => {
                    let earlier = std::mem::replace(&mut clock.element_bits, choice.element_bits);
                    clock.now += f32::from(choice.widest_bits > 1 && ![0, choice.element_bits].contains(&earlier));
                    (choice.opcode, choice.widest_bits)
                }
                _ => {
                    let is_free = matches!(data.kind, Kind::Operation(Code::Truncate | Code::Bitcast));
                    clock.now += f32::from(
                        !is_free && matches!(data.kind, Kind::Operation(_) | Kind::Load { .. } | Kind::Form(_)),
                    );
                    continue;
                }
            };
            let cost = machine.vector_cost(opcode);
            let plain = (bits * lanes / unit.bits_per_cycle).max(1) * u32::from(cost.times);
            let active = if self.is_single && turns.is_exact { turns.expected as u32 } else { lanes };
            let cycles = if cost.per_lane > 0 { u32::from(cost.per_lane) * active } else { plain };
            let start = clock.now.max(clock.unit_free);
            clock.unit_free = start + (cycles * fields(data.kind) + u32::from(cost.extra)) as f32;
            clock.now = start + if data.class == Class::Scalar { SCALAR_DELAY } else { 1.0 };
        }
    }
}

/// When the pipeline can start another instruction, and when the unit can.
#[derive(Default)]
struct Clock {
    now: f32,
    unit_free: f32,
    element_bits: u32,
}

impl Clock {
    /// The time of a turn, if the pipeline has this much more to do in each.
    fn period(&self, overhead: f32) -> f32 {
        self.unit_free.max(self.now + overhead)
    }
}
