//! Reads a loop as a program in which each lane does one turn.
//!
//! Branches become masks and choices. An inner loop stays a loop, which all lanes go round together. A value that moves
//! by a steady step is kept as a scalar for the first lane. Any other parameter of the header is left as a carry, for
//! [`cycles`](crate::cycles) to explain.

mod accesses;
mod paths;
mod walks;

use rcc_base::Arrange;
use rcc_machine::{Code, Mode};
use rcc_opt::analysis::{Aliases, Facts, is_tracked, may_raise};
use rcc_opt::loops::evolution::Evolutions;
use rcc_opt::loops::linear::{Linear, Term};
use rcc_opt::loops::nest::Shape;
use rcc_rtl::analysis::Predecessor;
use rcc_rtl::{Block, Context, Function, Insn, Op, Value};
use rustc_hash::FxHashMap;

use self::paths::Paths;
use crate::graph::{Class, Kind, Node};
use crate::program::{GROUP, Outcome, Program, Stage, Test, Walk, refusal};

/// How many turns an inner loop is taken to make, if that is not known.
pub const USUAL_INNER_TURNS: u64 = 16;

/// The function, and what is known of it.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub function: &'a Function,
    pub context: &'a Context<'a>,
    pub facts: &'a Facts<'a>,
    pub aliases: &'a Aliases<'a>,
}

struct Inner<'a> {
    shape: &'a Shape<'a>,
    evolutions: Evolutions<'a>,
    last_turn: Linear,
    stage: usize,
    /// The carry of each column of its header that is a vector.
    carries: Vec<(usize, usize)>,
}

pub struct Body<'a> {
    pub around: Surroundings<'a>,
    pub shape: &'a Shape<'a>,
    pub evolutions: Evolutions<'a>,
    pub program: Program,
    /// The exit whose turn is known, the number of that turn, and the most that it can be.
    pub count: Option<(Predecessor, Linear, u64)>,
    /// The other exits whose turns are known. The count is the least of them all.
    pub other_counted: Vec<Predecessor>,
    /// The lanes that leave by another exit.
    pub leaving: Option<Node>,
    /// The columns of the header that do not move by a step, each with its carry.
    pub cycles: Vec<(usize, usize)>,
    /// The last turn of a group is in its first lane, so that addresses which go down are read upwards.
    pub is_reversed: bool,
    inners: Vec<Inner<'a>>,
    paths: Paths,
    nodes: FxHashMap<Value, Node>,
    cursors: Vec<(Walk, Node)>,
    /// For each access, its block, and the lanes that have left before it.
    places: Vec<(Block, Option<Node>)>,
    block: Block,
    stage: usize,
}

impl<'a> Body<'a> {
    pub fn read(
        around: Surroundings<'a>,
        shape: &'a Shape<'a>,
        inners: &[&'a Shape<'a>],
        is_reversed: bool,
    ) -> Outcome<Body<'a>> {
        let function = around.function;
        let mut evolutions = Evolutions::new(function, shape, around.facts);
        let mut exact: Vec<_> = evolutions.counts.iter().filter(|count| count.is_exact).cloned().collect();
        exact.arrange_by_key(|count| count.most);
        let mut count = exact.first().map(|count| (count.exit, count.last_turn.clone(), count.most));
        if let Some((_, last_turn, _)) = &mut count {
            for other in &exact[1..] {
                *last_turn =
                    evolutions.terms.form(last_turn.mode, Term::Least(last_turn.clone(), other.last_turn.clone()));
            }
        }
        let mut body = Body {
            other_counted: exact.iter().skip(1).map(|count| count.exit).collect(),
            around,
            shape,
            evolutions,
            program: Program::new(function.word_mode()),
            count,
            leaving: None,
            cycles: Vec::new(),
            is_reversed,
            inners: Vec::new(),
            paths: Paths::default(),
            nodes: FxHashMap::default(),
            cursors: Vec::new(),
            places: Vec::new(),
            block: shape.header,
            stage: GROUP,
        };
        let options = around.context.options;
        body.program.graph.has_plain_floats = options.finite_math && options.reassociates;
        if body.count.is_none() {
            body.count = body.count_by_division();
        }
        inners.iter().try_for_each(|inner| body.add_inner(inner))?;
        body.find_paths()?;
        body.find_cycles()?;
        for block in body.paths.blocks.clone() {
            body.read_block(block)?;
        }
        for (column, carry) in body.cycles.clone() {
            let next = body.node(shape.arguments(function, column)[1])?;
            body.program.carries[carry].next = next;
        }
        body.guard_early_loads()?;
        Ok(body)
    }

    fn add_inner(&mut self, shape: &'a Shape<'a>) -> Outcome<()> {
        let mut evolutions = Evolutions::new(self.around.function, shape, self.around.facts);
        let is_simple = shape.exits.len() == 1 && shape.exits[0].block == shape.latch.block;
        let count = evolutions.counts.pop().filter(|count| count.is_exact && is_simple);
        let last_turn = count.and_then(|count| self.lift(&evolutions, &count.last_turn)).filter(|it| it.is_invariant());
        let Some(last_turn) = last_turn else {
            return Err(refusal("a loop within it does not make the same number of turns each time", None));
        };
        self.inners.push(Inner { shape, evolutions, last_turn: last_turn.base, stage: 0, carries: Vec::new() });
        Ok(())
    }

    fn inner_of(&self, block: Block) -> Option<usize> {
        self.inners.iter().position(|inner| inner.shape.contains(block))
    }

    pub fn is_nest(&self) -> bool {
        !self.inners.is_empty()
    }

    fn find_cycles(&mut self) -> Outcome<()> {
        let function = self.around.function;
        for (column, &parameter) in function[self.shape.header].parameters.iter().enumerate() {
            if self.evolutions.of(parameter).is_none() {
                let initial = self.node(self.shape.arguments(function, column)[0])?;
                let carry = self.program.carry(initial, Class::Vector, GROUP);
                if carry >= 64 || self.is_nest() {
                    return Err(refusal("a value is carried from one turn to the next", None));
                }
                self.define(parameter, self.program.carries[carry].node);
                self.cycles.push((column, carry));
            }
        }
        Ok(())
    }

    /// For a parameter, whose range holds on every path.
    fn define(&mut self, value: Value, node: Node) {
        if is_tracked(self.around.function.mode(value)) {
            self.program.graph.learn(node, self.around.facts.of(self.around.function, value));
        }
        self.nodes.insert(value, node);
    }

    /// A value as the present block sees it.
    pub fn node(&mut self, value: Value) -> Outcome<Node> {
        let (function, value) = (self.around.function, self.around.function.resolve(value));
        let mode = function.mode(value);
        if !(mode.is_float() && mode <= Mode::DF || is_tracked(mode)) {
            return Err(refusal("it computes with a type that no vector holds", None));
        }
        if !self.nodes.contains_key(&value) {
            let graph = &mut self.program.graph;
            let node = match function.bits(value) {
                Some(bits) => graph.constant(mode, bits as i64),
                None if !self.shape.defines(function, value) => {
                    graph.node(Kind::Fixed(value), mode, Class::Scalar, &[])
                }
                None => self
                    .sequence(value)
                    .ok_or_else(|| refusal("a value comes from a path that it cannot follow", None))?,
            };
            self.define(value, node);
        }
        let home = function.defining_block(value).and_then(|block| self.inner_of(block));
        Ok(match home.filter(|&inner| self.inner_of(self.block) != Some(inner)) {
            Some(inner) => self.program.graph.later(self.nodes[&value], self.inners[inner].stage + 1),
            None => self.nodes[&value],
        })
    }

    fn read_block(&mut self, block: Block) -> Outcome<()> {
        let function = self.around.function;
        let (inner, is_header) = (self.inner_of(block), self.shape.nest.loops.is_header(block));
        self.find_mask(block);
        match inner {
            Some(inner) if is_header => self.enter_inner(inner)?,
            _ if is_header => {}
            _ => self.join(block)?,
        }
        self.block = block;
        for &insn in &function[block].insns {
            self.insn(insn).map_err(|mut refusal| {
                refusal.location.get_or_insert(function[insn].location);
                refusal
            })?;
        }
        if let Some(inner) = inner.filter(|&inner| self.inners[inner].shape.latch.block == block) {
            for (column, carry) in self.inners[inner].carries.clone() {
                let next = self.node(self.inners[inner].shape.arguments(function, column)[1])?;
                self.program.carries[carry].next = self.program.graph.vector(next);
            }
            self.stage = self.program.add_stage(Stage::Straight);
        }
        Ok(())
    }

    fn enter_inner(&mut self, index: usize) -> Outcome<()> {
        let (function, shape) = (self.around.function, self.inners[index].shape);
        let last_turn = self.inners[index].last_turn.clone();
        // Where no lane enters the loop, only a constant is sure to be a true count.
        if self.paths.mask(shape.header).is_some() && last_turn.as_constant().is_none() || self.stage.is_multiple_of(2)
        {
            return Err(refusal("a loop within it runs only in some turns", None));
        }
        let turns = last_turn.as_constant().map_or(USUAL_INNER_TURNS as f32, |last| last as u64 as f32 + 1.0);
        self.stage = self.program.add_stage(Stage::Inner(None, turns));
        self.inners[index].stage = self.stage;
        let (count, one) = (self.program.form(&last_turn.offset(1)), self.program.word_constant(1));
        let counter = self.program.counter(count, (Code::Minus, one), self.stage);
        let operands = [self.program.carries[counter].next, self.program.word_constant(0)];
        self.program.stages[self.stage] = Stage::Inner(Some(Test { code: Code::Ne, operands }), turns);
        self.block = shape.preheader;
        for (column, &parameter) in function[shape.header].parameters.iter().enumerate() {
            if self.walk(parameter).is_none() {
                let initial = self.node(shape.arguments(function, column)[0])?;
                let carry = self.program.carry(initial, Class::Vector, self.stage);
                self.define(parameter, self.program.carries[carry].node);
                self.inners[index].carries.push((column, carry));
            }
        }
        Ok(())
    }

    fn insn(&mut self, insn: Insn) -> Outcome<()> {
        let (function, data) = (self.around.function, &self.around.function[insn]);
        let reason = match data.op {
            Op::Pure(code) => {
                let node = self.operation(insn, code)?;
                self.nodes.insert(data.result(), node);
                return Ok(());
            }
            Op::Load | Op::Store if data.access.is_plain() => return self.access(insn),
            Op::Jump | Op::Branch(_) | Op::Switch(_) => return self.leave(insn),
            Op::Load | Op::Store => "it makes a volatile or atomic access",
            Op::Call(_) => match function.kind(data.argument(0)) {
                rcc_rtl::ValueKind::Symbol(callee, _) => {
                    let name = self.around.context.module[callee].name;
                    let is_root = name.as_str().starts_with("sqrt");
                    let advice = if is_root {
                        "'-fno-math-errno' would make an instruction of it"
                    } else {
                        "inlining that would help"
                    };
                    return Err(refusal(format!("it calls '{name}'; {advice}"), None));
                }
                _ => "it calls a function through a pointer",
            },
            Op::Asm(_) => "it has an asm statement",
            Op::Strict(_) => "its floating-point operations must stay in order under '-frounding-math'",
            Op::BlockCopy | Op::BlockSet | Op::LifetimeStart(_) | Op::LifetimeEnd(_) => {
                "it copies a structure, or has a variable that must stay in memory"
            }
            _ => "it has an operation that has no vector form",
        };
        Err(refusal(reason, None))
    }

    /// The lanes in which the present block may do what could raise a flag.
    fn guard(&self, insn: Insn) -> Option<Node> {
        let Surroundings { function, context, .. } = self.around;
        if may_raise(function, context, insn) { self.paths.mask(self.block) } else { None }
    }

    fn comparison(&mut self, insn: Insn, code: Code) -> Outcome<Node> {
        let data = &self.around.function[insn];
        let (left, right, guard) = (self.node(data.argument(0))?, self.node(data.argument(1))?, self.guard(insn));
        let graph = &mut self.program.graph;
        let mask = graph.compare(code, left, right);
        Ok(match graph.as_operation(mask, Code::Not) {
            _ if guard.is_none() => mask,
            Some([opposite]) => {
                let opposite = graph.guarded(opposite, guard);
                graph.not(opposite)
            }
            None => graph.guarded(mask, guard),
        })
    }

    fn operation(&mut self, insn: Insn, code: Code) -> Outcome<Node> {
        let (data, mode) =
            (&self.around.function[insn], self.around.function.mode(self.around.function[insn].result()));
        if !(mode.is_float() && mode <= Mode::DF || is_tracked(mode)) {
            return Err(refusal("it computes with a type that no vector holds", None));
        } else if code.is_comparison() {
            let mask = self.comparison(insn, code)?;
            return Ok(self.program.graph.truth(mask, mode));
        }
        let mut operands: Vec<Node> = data.arguments().iter().map(|&it| self.node(it)).collect::<Outcome<_>>()?;
        let is_conditional = self.paths.mask(self.block).is_some() || self.leaving.is_some();
        let is_risky =
            is_conditional && !rcc_opt::analysis::may_speculate(self.around.function, self.around.context, insn);
        let (guard, graph) = (self.guard(insn), &mut self.program.graph);
        if code == Code::IfThenElse {
            let zero = graph.constant(graph[operands[0]].mode, 0);
            operands[0] = graph.compare(Code::Ne, operands[0], zero);
        } else if is_risky && operands.iter().all(|&operand| graph.is_scalar(operand)) {
            operands[0] = graph.vector(operands[0]);
        }
        let node = graph.operation(code, mode, &operands);
        Ok(if guard.is_some() { graph.guarded(node, guard) } else { node })
    }
}
