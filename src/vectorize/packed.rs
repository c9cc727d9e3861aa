//! Lanes that are packed in an integer register.
//!
//! The description says what one lane of each such instruction computes. A few cuts of the graph below a node become
//! formulas, which are tried against those, and a match is taken only once it has been proved. So a saturation or a dot
//! product is found however it is spelt. Only elements of one width, side by side in memory, are handled.

use rcc_base::Arrange;
use rcc_machine::{Code, Field, FieldKind, InsnCode, Mode, OpcodeId, PackedRule, TargetMachine, VectorRole};
use rcc_meaning::catalogue;
use rcc_meaning::formula::{self, Formula, NodeId};
use rcc_meaning::prove::{Verdict, prove};
use rcc_meaning::trials::{self, Domain};
use rcc_rtl::{Access, Builder, Context, Effects, Operands, Value};
use rustc_hash::FxHashMap;

use crate::emit::{Emitter, Lanes};
use crate::graph::{Class, Graph, Kind, MASK, Node, Nodes, bounds, fits};
use crate::program::{GROUP, Outcome, Program, refusal};
use crate::schedule::{self, Schedule};
use crate::select::{Choice, Method};

const MOST_LEAVES: usize = 3;
const MOST_CUTS: usize = 12;
const MOST_CONSTANTS: usize = 4;
/// In cycles: a load with its share of a step and a wait, and a taken branch.
const ACCESS_CYCLES: f32 = 1.5;
const LOOP_CYCLES: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Lanes,
    Scalar,
    Immediate(Field),
    /// What a sum is added to.
    Total,
}

struct Rule {
    row: PackedRule,
    inputs: Vec<Input>,
    each: Formula,
}

/// The target's instructions on packed lanes.
pub struct Packer<'m> {
    machine: &'m TargetMachine<'m>,
    rules: Vec<Rule>,
    /// Words may be loaded and stored at any address.
    pub is_alignment_free: bool,
}

fn insn_of(machine: &TargetMachine, opcode: OpcodeId) -> Option<InsnCode> {
    let meaning = machine.meanings.iter().find(|meaning| meaning.opcode == Some(opcode))?;
    machine[meaning.pattern].insns().ids().find(|&code| machine.holds(machine[code].guard))
}

impl<'m> Packer<'m> {
    pub fn new(context: &Context<'m>) -> Option<Packer<'m>> {
        let machine = context.machine;
        let rule = |&row: &PackedRule| {
            let fills_word = row.lane.bits() * u32::from(row.lanes) == machine.target.word_mode().bits();
            let term = machine[row.each].first()?;
            if !fills_word {
                return None;
            }
            insn_of(machine, row.opcode)?;
            let fields: Vec<&Field> = machine.opcode_fields(row.opcode).collect();
            let input = |index: usize| match fields[index].kind {
                _ if row.addend == Some(index as u8) => Input::Total,
                _ if row.packed_operands >> index & 1 != 0 => Input::Lanes,
                FieldKind::Register => Input::Scalar,
                _ => Input::Immediate(*fields[index]),
            };
            let inputs = machine.opcode_inputs(row.opcode).into_iter().map(input).collect();
            Some(Rule { row, inputs, each: catalogue::formula_of(machine, row.opcode, term)? })
        };
        let rules: Vec<Rule> = machine.packed_rules.iter().filter_map(rule).collect();
        let is_alignment_free = !machine.target.strict_alignment
            || !context.options.insists_on_alignment && machine.named_value("PACKED_LOADS_ANYWHERE") != 0;
        (!rules.is_empty()).then_some(Packer { machine, rules, is_alignment_free })
    }

    /// How many elements of this mode a register holds, if any instruction works on such.
    pub fn lanes(&self, mode: Mode) -> Option<u64> {
        self.rules.iter().find(|rule| rule.row.lane == mode).map(|rule| rule.row.lanes.into())
    }

    pub fn plan(&self, mut program: Program, lane: Mode, is_single: bool) -> Outcome<Schedule> {
        let mut selector = Selector { packer: self, graph: &mut program.graph, lane, methods: FxHashMap::default() };
        let mut roots: Vec<Node> = program.accesses.iter().filter(|it| it.is_store).map(|it| it.node).collect();
        roots.extend(
            program.carries.iter().map(|carry| carry.next).filter(|&it| selector.graph[it].class == Class::First),
        );
        roots.into_iter().for_each(|root| _ = selector.cost(root));
        let methods: FxHashMap<Node, Method> =
            selector.methods.into_iter().filter_map(|(node, method)| Some((node, method?.0))).collect();
        let stages = schedule::arrange(&mut program, &methods)?;
        let mut costs = [program.preconditions.len() as f32, if is_single { 0.0 } else { LOOP_CYCLES }];
        for (stage, &node) in
            stages.iter().enumerate().flat_map(|(stage, nodes)| nodes.iter().map(move |it| (stage, it)))
        {
            let data = &program.graph[node];
            let is_free = matches!(data.kind, Kind::Carried(_) | Kind::Final(_) | Kind::Role(VectorRole::ToFirst))
                && data.class == Class::First
                || data.class == Class::Scalar && (data.operands.is_empty() || stage == GROUP);
            costs[usize::from(stage == GROUP)] += match (methods.get(&node), data.kind) {
                _ if is_free => 0.0,
                (None, _) if data.class != Class::Scalar => {
                    return Err(refusal("the instructions on packed lanes cannot do all that it does", None));
                }
                (Some(Method::Same(_)), _) => 0.0,
                (_, Kind::Load { .. } | Kind::Store { .. }) => ACCESS_CYCLES,
                _ => 1.0,
            };
        }
        let ([fixed_cost, group_cost], lanes) = (costs, (program.word.bits() / lane.bits()) as f32);
        Ok(Schedule { program, methods, stages, ratio: 0, is_single, fixed_cost, group_cost, lanes })
    }
}

struct Selector<'s> {
    packer: &'s Packer<'s>,
    graph: &'s mut Graph,
    lane: Mode,
    /// With the cost of all that a node needs. `None` if there is no way, or the node is being worked on.
    methods: FxHashMap<Node, Option<(Method, u32)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Leaf(usize),
    Constant(i64),
}

/// What one lane of a cut computes.
struct Question<'q> {
    leaves: &'q [Node],
    domains: Vec<Domain>,
    formula: Formula,
    /// Some inputs, with what each gives.
    trials: Vec<(trials::Inputs, Option<u128>)>,
}

impl Selector<'_> {
    fn cost(&mut self, node: Node) -> Option<u32> {
        if self.graph.is_scalar(node)
            || matches!(self.graph[node].kind, Kind::Carried(_) | Kind::Role(VectorRole::ToFirst))
        {
            return Some(0);
        } else if let Some(known) = self.methods.get(&node) {
            return known.as_ref().map(|method| method.1);
        }
        self.methods.insert(node, None);
        let mut best: Option<(Method, u32)> = None;
        for method in self.candidates(node) {
            let (inputs, own) = match &method {
                Method::Instruction(choice) => (choice.inputs(), 2 + 2 * u32::from(choice.old.is_some())),
                Method::Same(other) => (Nodes::from_slice(&[*other]), 0),
                Method::Direct => (self.graph.inputs(node), if self.graph[node].kind == Kind::Spread { 1 } else { 2 }),
            };
            // A constant in a register takes that register.
            let own = own + u32::from(matches!(&method, Method::Instruction(choice) if self.loads_constant(choice)));
            let cost =
                inputs.into_iter().try_fold(own, |total: u32, input| Some(total.saturating_add(self.cost(input)?)));
            if let Some(cost) = cost.filter(|&cost| best.as_ref().is_none_or(|best| cost < best.1)) {
                best = Some((method, cost));
            }
        }
        self.methods.insert(node, best.clone());
        best.map(|method| method.1)
    }

    fn loads_constant(&self, choice: &Choice) -> bool {
        let rule = self.packer.rules.iter().find(|rule| rule.row.opcode == choice.opcode);
        let mut operands = rule.into_iter().flat_map(|rule| rule.inputs.iter().zip(&choice.sources));
        operands.any(|(&input, &source)| input == Input::Scalar && self.graph.integer(source).is_some())
    }

    fn candidates(&mut self, node: Node) -> Vec<Method> {
        let (data, lane) = (self.graph[node].clone(), self.lane);
        match (data.kind, &data.operands[..]) {
            _ if data.guard.is_some() => Vec::new(),
            (Kind::Reduce { code: Code::Plus, .. }, &[term, total]) => self.instructions(term, Some(total)),
            _ if data.mode != lane || data.class != Class::Vector => Vec::new(),
            (Kind::Load { fields: 1, .. }, [_]) | (Kind::Store { fields: 1, .. }, [_, _]) | (Kind::Spread, _) => {
                vec![Method::Direct]
            }
            (Kind::Operation(code), operands) => {
                let mut methods = self.instructions(node, None);
                if matches!(code, Code::And | Code::Ior | Code::Xor | Code::Not) {
                    let vectors: Nodes = operands.iter().map(|&operand| self.graph.vector(operand)).collect();
                    let same = self.graph.plain(code, lane, &vectors);
                    methods.insert(0, if same == node { Method::Direct } else { Method::Same(same) });
                } else if let (Code::IfThenElse, &[mask, then, otherwise]) = (code, operands) {
                    let graph = &mut *self.graph;
                    let [ones, zero] = [-1, 0].map(|value| graph.constant(lane, value));
                    let (is_chosen, change) = (
                        graph.plain(code, lane, &[mask, ones, zero]),
                        graph.plain(Code::Xor, lane, &[then, otherwise]),
                    );
                    let changed = graph.plain(Code::And, lane, &[is_chosen, change]);
                    methods.extend(
                        (is_chosen != node).then(|| Method::Same(graph.plain(Code::Xor, lane, &[changed, otherwise]))),
                    );
                }
                methods
            }
            (Kind::Saturate { is_signed }, &[wide]) => {
                let clamped = self.with_room(wide, is_signed).map(Method::Same);
                self.instructions(node, None).into_iter().chain(clamped).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A sum or difference that saturates, as one whose second operand is first limited to the room that the first leaves.
    fn with_room(&mut self, wide: Node, is_signed: bool) -> Option<Node> {
        use Code::*;
        let (graph, lane) = (&mut *self.graph, self.lane);
        let code = [Plus, Minus].into_iter().find(|&code| graph[wide].kind == Kind::Operation(code))?;
        let operands: [Node; 2] =
            graph.as_operation(wide, code).filter(|it| it.iter().all(|&it| fits(graph.known(it), lane, is_signed)))?;
        let [left, right] = operands.map(|operand| graph.resize(operand, lane, is_signed));
        let (left, (low, high)) = (graph.vector(left), bounds(lane, is_signed));
        let [low, high, edge] =
            [low as i64, high as i64, if code == Plus { 0 } else { -1 }].map(|it| graph.constant(lane, it));
        let limited = if is_signed {
            let [below, above] = [Smin, Smax].map(|side| graph.plain(side, lane, &[left, edge]));
            let [least, most] =
                if code == Plus { [[low, below], [high, above]] } else { [[above, high], [below, low]] };
            let [least, most] = [least, most].map(|pair| graph.plain(Minus, lane, &pair));
            let raised = graph.plain(Smax, lane, &[right, least]);
            graph.plain(Smin, lane, &[raised, most])
        } else {
            let room = if code == Plus { graph.plain(Not, lane, &[left]) } else { left };
            graph.plain(Umin, lane, &[room, right])
        };
        Some(graph.plain(code, lane, &[left, limited]))
    }

    fn is_open(&self, node: Node) -> bool {
        let data = &self.graph[node];
        matches!(data.kind, Kind::Operation(_) | Kind::Saturate { .. } | Kind::Spread)
            && data.class == Class::Vector
            && data.guard.is_none()
    }

    /// Adds the values in registers that a node is made from. `None` if it needs what no register can hold.
    fn gather(&self, node: Node, leaves: &mut Vec<Node>, budget: &mut u32) -> Option<()> {
        let data = &self.graph[node];
        *budget = budget.checked_sub(1)?;
        let is_held = data.mode.is_integer() && data.mode <= self.packer.machine.target.word_mode();
        if is_held && (self.graph.is_scalar(node) || data.mode == self.lane && data.kind != Kind::Spread) {
            if self.graph.integer(node).is_none() && !leaves.contains(&node) {
                leaves.push(node);
            }
            return Some(());
        }
        self.is_open(node).then_some(())?;
        data.operands.iter().try_for_each(|&operand| self.gather(operand, leaves, budget))
    }

    /// The leaves of each cut. One that is summed may be the term itself.
    fn cuts(&self, root: Node, is_summed: bool) -> Vec<Vec<Node>> {
        let opened = |nodes: &[Node], mut leaves: Vec<Node>| {
            let mut budget = 64;
            nodes.iter().try_for_each(|&node| self.gather(node, &mut leaves, &mut budget))?;
            leaves.arrange();
            Some(leaves)
        };
        let first = if is_summed { std::slice::from_ref(&root) } else { &self.graph[root].operands };
        let mut cuts = Vec::from_iter(opened(first, Vec::new()));
        let mut next = 0;
        while let Some(cut) = cuts.get(next).cloned()
            && cuts.len() < MOST_CUTS
        {
            for &leaf in cut.iter().filter(|&&leaf| self.is_open(leaf)) {
                let others = cut.iter().copied().filter(|&other| other != leaf).collect();
                let grown = opened(&self.graph[leaf].operands, others);
                cuts.extend(grown.filter(|grown| grown.len() <= MOST_LEAVES + 1 && !cuts.contains(grown)));
            }
            next += 1;
        }
        cuts.retain(|cut| cut.len() <= MOST_LEAVES);
        cuts
    }

    /// A leaf's input has a whole word's mode, and is the leaf extended by its sign.
    fn translate(&self, node: Node, leaves: &[Node], formulas: &mut formula::Graph) -> NodeId {
        let data = &self.graph[node];
        if let Some(index) = leaves.iter().position(|&leaf| leaf == node) {
            let input = formulas.input(index, data.mode.max(Mode::SI));
            return formulas.resize(input, data.mode, true);
        }
        let operands: Vec<NodeId> = data.operands.iter().map(|&it| self.translate(it, leaves, formulas)).collect();
        match data.kind {
            Kind::Constant(value) => formulas.integer(data.mode, value),
            Kind::Operation(Code::Not) if data.mode == MASK => formulas.with_constant(Code::Xor, operands[0], 1),
            Kind::Operation(code) => {
                formulas.operation(code, if data.mode == MASK { Mode::SI } else { data.mode }, &operands)
            }
            Kind::Saturate { is_signed } => {
                let (low, high) = bounds(data.mode, is_signed);
                let above = formulas.with_constant(Code::Smax, operands[0], low as i64);
                let within = formulas.with_constant(Code::Smin, above, high as i64);
                formulas.resize(within, data.mode, true)
            }
            _ => operands[0],
        }
    }

    fn instructions(&mut self, root: Node, total: Option<Node>) -> Vec<Method> {
        let (packer, mut methods) = (self.packer, Vec::new());
        for leaves in self.cuts(root, total.is_some()) {
            let mut formulas = formula::Graph::default();
            let value = self.translate(root, &leaves, &mut formulas);
            let formula = formulas.extract(value);
            let domain = |&leaf: &Node| Domain::of(self.graph[leaf].mode.max(Mode::SI), self.graph.known(leaf));
            let domains: Vec<Domain> = leaves.iter().map(domain).collect();
            let inputs = trials::quick(&domains).into_iter().chain(trials::thorough(&domains, &formula));
            let trials = inputs.map(|inputs| (inputs.clone(), formula.evaluate(&inputs, &mut Vec::new()))).collect();
            let question = Question { leaves: &leaves, domains, formula, trials };
            let suits = |rule: &&Rule| {
                (rule.row.lane, rule.row.is_summed) == (self.lane, total.is_some())
                    && rule.each.root().mode >= question.formula.root().mode
            };
            for rule in packer.rules.iter().filter(suits).collect::<Vec<_>>() {
                if let Some(sources) = self.assign(rule, &question, &mut Vec::new()) {
                    methods.push(self.method(rule, &sources, &leaves, total));
                }
            }
        }
        methods
    }

    /// Operands that make the rule compute what the cut does, of which these are the first.
    fn assign(&self, rule: &Rule, question: &Question, sources: &mut Vec<Source>) -> Option<Vec<Source>> {
        let unused = (0..question.leaves.len()).filter(|&leaf| !sources.contains(&Source::Leaf(leaf))).count();
        if unused > rule.inputs.len() - sources.len() {
            return None;
        }
        let Some(&input) = rule.inputs.get(sources.len()) else {
            return agrees(rule, question, sources).then(|| sources.clone());
        };
        let may_take = |&leaf: &usize| {
            input == Input::Lanes || input == Input::Scalar && self.graph.is_scalar(question.leaves[leaf])
        };
        let constants =
            [0, 1].into_iter().chain(question.formula.constants().take(MOST_CONSTANTS)).filter(|&value| match input {
                Input::Immediate(field) => field.store(value, self.packer.machine.target.isa.xlen).is_some(),
                Input::Total => value == 0,
                _ => Mode::SI.wrap(value) == value,
            });
        (0..question.leaves.len()).filter(may_take).map(Source::Leaf).chain(constants.map(Source::Constant)).find_map(
            |source| {
                sources.push(source);
                let found = self.assign(rule, question, sources);
                sources.pop();
                found
            },
        )
    }

    fn method(&mut self, rule: &Rule, sources: &[Source], leaves: &[Node], total: Option<Node>) -> Method {
        let (graph, word) = (&mut *self.graph, self.packer.machine.target.word_mode());
        let mut operand = |(&source, &input): (&Source, &Input)| {
            let node = match source {
                Source::Leaf(leaf) => leaves[leaf],
                Source::Constant(value) => graph.constant(word, value),
            };
            match (input, total) {
                (Input::Total, Some(total)) => total,
                (Input::Lanes, _) => {
                    let narrow = graph.resize(node, rule.row.lane, true);
                    graph.vector(narrow)
                }
                _ => graph.resize(node, word, true),
            }
        };
        let sources = sources.iter().zip(&rule.inputs).map(&mut operand).collect();
        // A total that the instruction does not take is added afterwards.
        let old = if rule.row.addend.is_none() { total } else { None };
        Method::Instruction(Choice { sources, old, ..Choice::new(rule.row.opcode, rule.row.lane.bits()) })
    }
}

fn agrees(rule: &Rule, question: &Question, sources: &[Source]) -> bool {
    let (mode, mut values) = (question.formula.root().mode, Vec::new());
    let passes = question.trials.iter().all(|(inputs, expected)| {
        let value = |source: &Source| match *source {
            Source::Leaf(leaf) => inputs[leaf],
            Source::Constant(value) => i128::from(value) as u128,
        };
        let operands: trials::Inputs = sources.iter().map(value).collect();
        expected.is_some() && rule.each.evaluate(&operands, &mut values).map(|bits| bits & mode.mask()) == *expected
    });
    if !passes {
        return false;
    }
    let mut graph = formula::Graph::default();
    let leaves: Vec<NodeId> =
        question.domains.iter().enumerate().map(|(index, it)| it.input(&mut graph, index)).collect();
    let node = |source: &Source| match *source {
        Source::Leaf(leaf) => leaves[leaf],
        Source::Constant(value) => graph.integer(Mode::DI, value),
    };
    let operands: Vec<NodeId> = sources.iter().map(node).collect();
    let (wanted, given) = (graph.apply(&question.formula, &leaves), graph.apply(&rule.each, &operands));
    let sides = [wanted, graph.resize(given, mode, true)];
    let modes: Vec<Mode> = question.domains.iter().map(|domain| domain.mode).collect();
    prove(&mut graph, sides, &modes) == Verdict::Equal
}

/// Writes the nodes of a schedule as insns on words.
pub struct Words<'a> {
    pub machine: &'a TargetMachine<'a>,
    pub schedule: &'a Schedule,
}

impl Lanes for Words<'_> {
    fn mode(&self, program: &Program, node: Node) -> Mode {
        let data = &program.graph[node];
        match data.class {
            Class::Vector => program.word,
            _ if data.mode.is_integer() => data.mode.max(Mode::SI),
            _ => data.mode,
        }
    }

    fn length(&self, builder: &mut Builder, _: Option<Value>) -> Value {
        self.longest_length(builder)
    }

    fn longest_length(&self, builder: &mut Builder) -> Value {
        builder.constant(self.schedule.program.word, self.schedule.lanes as i64)
    }

    fn node(&self, emitter: &mut Emitter, node: Node) -> Option<Value> {
        let (program, word) = (emitter.program, emitter.program.word);
        let data = &program.graph[node];
        let values = |nodes: &[Node]| nodes.iter().map(|&it| emitter.value(it)).collect::<Operands>();
        if let Some(Method::Instruction(choice)) = self.schedule.methods.get(&node) {
            let (code, old) = (insn_of(self.machine, choice.opcode)?, choice.old.map(|old| emitter.value(old)));
            let (mut sources, builder) = (values(&choice.sources), &mut *emitter.builder);
            sources.iter_mut().for_each(|source| *source = builder.resize(*source, word, true));
            let result = builder.whole_insn(self.machine, (code, Effects::NONE), &sources, |_| word).1[0];
            let result = builder.resize(result, self.mode(program, node), true);
            return Some(old.map_or(result, |old| builder.binary(Code::Plus, result, old)));
        } else if let Some(&Method::Same(other)) = self.schedule.methods.get(&node) {
            return Some(emitter.value(other));
        }
        let (operands, builder) = (values(&data.operands), &mut *emitter.builder);
        Some(match data.kind {
            Kind::Role(_) => operands[0],
            _ if data.class == Class::Scalar => return None,
            Kind::Load { .. } => builder.load(word, operands[0], Access::new(word)),
            Kind::Store { .. } => {
                builder.store(operands[1], operands[0], Access::new(word));
                operands[0]
            }
            Kind::Operation(code) => builder.pure(code, word, &operands),
            _ => {
                let wide = builder.resize(operands[0], word, false);
                let low = builder.extend_low_bits(wide, data.mode.bits(), false);
                builder.binary_constant(Code::Mult, low, word.wrap((word.mask() / data.mode.mask()) as i64))
            }
        })
    }

    fn schedule(&self) -> &Schedule {
        self.schedule
    }
}
