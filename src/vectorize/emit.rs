//! Writes a program as RTL. The stages and the scalars are the same for every kind of vector.

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_opt::loops::linear::Terms;
use rcc_opt::loops::nest::{Shape, edge_mut};
use rcc_rtl::{Block, Builder, Edge, Operands, Value};
use rustc_hash::FxHashMap;

use crate::graph::{Class, Kind, Node, Nodes};
use crate::program::{Carry, GROUP, Program, Stage, Test};
use crate::schedule::{self, Schedule};

const PRECONDITION_HOLDS: f32 = 0.95;
const REPEATS: f32 = 0.9;
const CONDITION_HOLDS: f32 = 0.2;

/// What differs between the vector unit and lanes that are packed in a word.
pub trait Lanes {
    /// The mode of the value that stands for a node.
    fn mode(&self, program: &Program, node: Node) -> Mode;
    /// The length of a group, given how many turns are left.
    fn length(&self, builder: &mut Builder, remaining: Option<Value>) -> Value;
    fn longest_length(&self, builder: &mut Builder) -> Value;
    /// `None` leaves a scalar node to the caller.
    fn node(&self, emitter: &mut Emitter, node: Node) -> Option<Value>;
    fn schedule(&self) -> &Schedule;

    fn inputs(&self, node: Node) -> Nodes {
        schedule::own_inputs(&self.schedule().program, &self.schedule().methods, node)
    }
}

pub struct Emitter<'e, 'f> {
    pub builder: &'e mut Builder<'f>,
    pub program: &'e Program,
    pub length: Value,
    terms: &'e Terms,
    values: SecondaryMap<Node, Option<Value>>,
    /// The value of each carry for the next turn, where that is not its node's.
    joined: FxHashMap<usize, Value>,
    /// The value that a carry starts with, where that is not its node's.
    starts: FxHashMap<usize, Value>,
    /// The carries that are used.
    carries: Vec<(usize, Carry)>,
}

/// What lies around the vector code.
#[derive(Clone, Copy, Default)]
pub struct Setting<'s> {
    /// The way to the scalar code.
    pub fallback: Option<&'s Edge>,
    /// The loop that holds some of the program's reductions.
    pub outer: Option<&'s Shape<'s>>,
}

/// Leaves the builder in the block that follows, and returns the program's results.
pub fn emit(
    builder: &mut Builder,

    terms: &Terms,
    lanes: &dyn Lanes,
    Setting { fallback, outer }: Setting,
) -> Vec<Value> {
    let Schedule { program, stages, .. } = lanes.schedule();
    let is_used = |carry: &Carry| stages.iter().flatten().any(|&node| node == carry.node);
    let carries = program.carries.iter().copied().enumerate().filter(|(_, carry)| is_used(carry)).collect();
    // Outside the groups, all lanes count. But where there is one group of a fixed length, no others ever do.
    let count = program.remaining.and_then(|carry| program.graph.integer(program.carries[carry].initial));
    let folds_halves =
        program.stages.iter().skip_while(|it| !matches!(it, Stage::End)).any(|it| matches!(it, Stage::Inner(..)));
    let length = match count {
        Some(count) if lanes.schedule().is_single && !folds_halves => builder.constant(program.word, count),
        _ => builder.all_lanes(),
    };
    let (joined, starts) = Default::default();
    let mut emitter = Emitter { builder, program, length, terms, values: SecondaryMap::new(), joined, starts, carries };
    outer.into_iter().for_each(|outer| emitter.start_held(outer, lanes));
    for test in &program.preconditions {
        test.operands.iter().for_each(|&operand| emitter.on_demand(operand, lanes));
        let next = emitter.builder.append_block();
        let fallback = fallback.expect("there is scalar code wherever there are preconditions");
        emitter.branch(*test, Edge::new(next, &[], PRECONDITION_HOLDS), fallback.clone());
        emitter.builder.block = next;
    }
    let mut header = None;
    for (index, (&stage, nodes)) in program.stages.iter().zip(stages).enumerate() {
        let all = |emitter: &mut Emitter| nodes.iter().for_each(|&node| emitter.node(node, lanes));
        match stage {
            Stage::Start | Stage::Straight => all(&mut emitter),
            Stage::Group => {
                header = emitter.open_loop(GROUP, !lanes.schedule().is_single, lanes);
                let remaining = program.remaining.map(|carry| emitter.value(program.carries[carry].node));
                emitter.length = lanes.length(emitter.builder, remaining);
                all(&mut emitter);
            }
            Stage::Cut(lane) => {
                let lane = emitter.value(lane);
                emitter.length = emitter.builder.binary(Code::Umin, lane, emitter.length);
                all(&mut emitter);
            }
            Stage::Inner(test, _) => {
                let inner = emitter.open_loop(index, true, lanes).expect("it is a loop");
                all(&mut emitter);
                let (again, after) = (emitter.back_edge(index, inner), emitter.builder.append_block());
                emitter.branch(test.expect("a finished loop has its test"), again, Edge::new(after, &[], 0.0));
                emitter.builder.block = after;
            }
            Stage::Conditional(test) => emitter.conditional(index, test, lanes, all),
            Stage::End => {
                header.into_iter().for_each(|header| emitter.close_groups(header));
                emitter.length = length;
                all(&mut emitter);
            }
        }
    }
    for (outer, carry) in outer.into_iter().flat_map(|outer| program.held.iter().map(move |&it| (outer, it))) {
        let next = emitter.next(carry);
        edge_mut(emitter.builder, outer.latch).arguments.push(next);
    }
    program.results.iter().map(|&(_, node)| emitter.value(node)).collect()
}

impl Emitter<'_, '_> {
    pub fn value(&self, node: Node) -> Value {
        self.values[self.program.graph.resolve(node)].expect("a node is emitted before its users")
    }

    /// Each held reduction becomes a parameter of the outer loop.
    fn start_held(&mut self, outer: &Shape, lanes: &dyn Lanes) {
        let (own, jump) = (self.builder.block, self.builder.terminator(outer.preheader));
        self.builder[outer.preheader].insns.pop();
        self.builder.block = outer.preheader;
        for &index in &self.program.held {
            let carry = self.program.carries[index];
            self.on_demand(carry.initial, lanes);
            let initial = self.value(carry.initial);
            edge_mut(self.builder, outer.entry()).arguments.push(initial);
            self.starts.insert(index, self.builder.add_parameter(outer.header, lanes.mode(self.program, carry.node)));
        }
        self.builder.keep(jump);
        self.builder.block = own;
    }

    fn on_demand(&mut self, node: Node, lanes: &dyn Lanes) {
        if self.values[node].is_none() {
            lanes.inputs(node).into_iter().for_each(|input| self.on_demand(input, lanes));
            self.node(node, lanes);
        }
    }

    fn branch(&mut self, test: Test, then: Edge, otherwise: Edge) {
        let [left, right] = test.operands.map(|operand| self.value(operand));
        let otherwise = Edge { probability: 1.0 - then.probability, ..otherwise };
        self.builder.branch(test.code, left, right, then, otherwise);
    }

    fn of_stage(&self, stage: usize) -> Vec<(usize, Carry)> {
        self.carries.iter().copied().filter(|(_, carry)| carry.stage == stage).collect()
    }

    fn open_loop(&mut self, stage: usize, repeats: bool, lanes: &dyn Lanes) -> Option<Block> {
        let carries = self.of_stage(stage);
        let start =
            |(index, carry): &(usize, Carry)| self.starts.get(index).copied().unwrap_or(self.value(carry.initial));
        let mut values: Operands = carries.iter().map(start).collect();
        let header = repeats.then(|| self.builder.append_block());
        if let Some(header) = header {
            self.builder.jump(header, &values);
            self.builder.block = header;
            values = carries
                .iter()
                .map(|(_, it)| self.builder.add_parameter(header, lanes.mode(self.program, it.node)))
                .collect();
        }
        carries.iter().zip(values).for_each(|((_, carry), value)| self.values[carry.node] = Some(value));
        header
    }

    fn next(&self, index: usize) -> Value {
        self.joined.get(&index).copied().unwrap_or_else(|| self.value(self.program.carries[index].next))
    }

    fn back_edge(&self, stage: usize, header: Block) -> Edge {
        let arguments: Operands = self.of_stage(stage).iter().map(|&(index, _)| self.next(index)).collect();
        Edge::new(header, &arguments, REPEATS)
    }

    fn conditional(&mut self, stage: usize, test: Test, lanes: &dyn Lanes, all: impl Fn(&mut Self)) {
        let carries: Vec<_> =
            self.carries.iter().copied().filter(|(_, carry)| carry.condition == Some(stage)).collect();
        let (taken, join) = (self.builder.append_block(), self.builder.append_block());
        let old: Operands = carries.iter().map(|(_, carry)| self.value(carry.node)).collect();
        self.branch(test, Edge::new(taken, &[], CONDITION_HOLDS), Edge::new(join, &old, 0.0));
        self.builder.block = taken;
        all(self);
        let new: Operands = carries.iter().map(|(_, carry)| self.value(carry.next)).collect();
        self.builder.jump(join, &new);
        self.builder.block = join;
        for (index, carry) in carries {
            self.joined.insert(index, self.builder.add_parameter(join, lanes.mode(self.program, carry.node)));
        }
    }

    fn close_groups(&mut self, header: Block) {
        let (again, after) = (self.back_edge(GROUP, header), self.builder.append_block());
        let zero = self.builder.constant(self.program.word, 0);
        let cuts = self
            .program
            .stages
            .iter()
            .filter_map(|stage| if let Stage::Cut(lane) = stage { Some(*lane) } else { None });
        let mut tests: Vec<(Code, Value)> = cuts.map(|lane| (Code::Lt, self.value(lane))).collect();
        tests.extend(self.program.remaining.map(|carry| (Code::Ne, self.next(carry))));
        for (index, &(code, value)) in tests.iter().enumerate() {
            let onward = if index + 1 == tests.len() {
                again.clone()
            } else {
                Edge::new(self.builder.append_block(), &[], REPEATS)
            };
            let next = onward.target;
            self.builder.branch(code, value, zero, onward, Edge::new(after, &[], 1.0 - REPEATS));
            self.builder.block = next;
        }
        self.builder.block = after;
    }

    fn node(&mut self, node: Node, lanes: &dyn Lanes) {
        if self.values[node].is_some() {
            return;
        }
        let data = &self.program.graph[node];
        // A scalar that is narrower than a register has anything in the bits above it.
        let mode = if data.mode.is_integer() { data.mode.max(Mode::SI) } else { data.mode };
        let value = match data.kind {
            Kind::Final(carry) => self.next(carry),
            Kind::Later(_) => self.value(data.operands[0]),
            Kind::Fixed(value) => value,
            Kind::Form(index) => self.terms.emit(self.builder, &self.program.forms[index]),
            Kind::Constant(value) => self.builder.constant(mode, value),
            Kind::Length => self.length,
            Kind::LongestLength => lanes.longest_length(self.builder),
            _ => lanes.node(self, node).unwrap_or_else(|| self.scalar(node, mode)),
        };
        self.values[node] = Some(value);
    }

    fn scalar(&mut self, node: Node, mode: Mode) -> Value {
        let (graph, data) = (&self.program.graph, &self.program.graph[node]);
        debug_assert!(data.class == Class::Scalar);
        let mut operands: Operands = data.operands.iter().map(|&operand| self.value(operand)).collect();
        match data.kind {
            Kind::Load { access, .. } => self.builder.load(mode, operands[0], self.program.accesses[access].scalar),
            Kind::Operation(code @ (Code::SignExtend | Code::ZeroExtend | Code::Truncate)) => {
                let (from, is_signed) = (graph[data.operands[0]].mode, code == Code::SignExtend);
                if from < Mode::SI && code != Code::Truncate {
                    operands[0] = self.builder.extend_low_bits(operands[0], from.bits(), is_signed);
                }
                self.builder.resize(operands[0], mode, is_signed)
            }
            Kind::Operation(code) if code.is_commutative() => self.builder.binary(code, operands[0], operands[1]),
            Kind::Operation(code) => self.builder.pure(code, mode, &operands),
            kind => unreachable!("{kind:?} is no scalar operation"),
        }
    }
}
