//! Vector code before it is RTL: a graph, and the order and the loops in which its nodes are computed.
//!
//! A program runs in *stages*. A node is computed in the earliest stage that has all its inputs, so what does not change
//! in a loop is computed before it.

use rcc_base::Location;
use rcc_machine::{Code, Mode, VectorRole};
use rcc_opt::loops::linear::Linear;
use rcc_rtl::Value;

use crate::graph::{Class, Graph, Kind, Node};

/// Why something stays scalar, in the user's terms.
#[derive(Clone)]
pub struct Refusal {
    pub reason: String,
    /// Of the operation that is at fault, if one is.
    pub location: Option<Location>,
}

pub type Outcome<T> = Result<T, Refusal>;

pub fn refusal(reason: impl Into<String>, location: Option<Location>) -> Refusal {
    Refusal { reason: reason.into(), location }
}

/// A comparison of scalars.
#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    pub code: Code,
    pub operands: [Node; 2],
}

#[derive(Clone, Copy)]
pub enum Stage {
    /// Once, on every lane that there can be.
    Start,
    /// It opens the loop over groups of lanes.
    Group,
    Straight,
    /// From here on, the group ends before the lane with this number, unless that is negative. If it is not, no further
    /// group follows.
    Cut(Node),
    /// A loop that repeats while the test holds, about so many times.
    Inner(Option<Test>, f32),
    /// Only if the test holds.
    Conditional(Test),
    /// It closes the loop over groups.
    End,
}

pub const START: usize = 0;
pub const GROUP: usize = 1;

/// A value that goes round a loop.
#[derive(Clone, Copy)]
pub struct Carry {
    pub node: Node,
    pub initial: Node,
    pub next: Node,
    /// The stage that opens its loop.
    pub stage: usize,
    /// The conditional stage without which it stays as it is.
    pub condition: Option<usize>,
}

/// How an address or an integer moves from lane to lane, and from turn to turn of an inner loop.
#[derive(Clone, PartialEq)]
pub struct Walk {
    pub base: Linear,
    pub step: Linear,
    /// That loop's stage, the step there, and the number of its last turn.
    pub inner: Option<(usize, Linear, Linear)>,
}

#[derive(Clone)]
pub struct Access {
    pub node: Node,
    pub is_store: bool,
    pub scalar: rcc_rtl::Access,
    /// `None` if each lane computes its address.
    pub walk: Option<Walk>,
    /// Only the accesses of a loop are compared with one another.
    pub reference: Option<rcc_opt::analysis::Reference>,
    pub stage: usize,
    /// It may be of lanes that the source would not have reached, so it must stop short of a fault.
    pub trims: bool,
    pub location: Location,
}

#[derive(Clone)]
pub struct Program {
    pub graph: Graph,
    pub word: Mode,
    pub stages: Vec<Stage>,
    pub carries: Vec<Carry>,
    pub forms: Vec<Linear>,
    /// In the order of the source.
    pub accesses: Vec<Access>,
    /// The first of each pair must be done before the second.
    pub order: Vec<(Node, Node)>,
    /// If one of these fails, the scalar code runs instead.
    pub preconditions: Vec<Test>,
    /// The carry that counts the turns that are left, if they are counted.
    pub remaining: Option<usize>,
    /// No group may have more lanes.
    pub most_lanes: Option<u64>,
    /// The reductions that go on through the turns of the loop around this one.
    pub held: Vec<usize>,
    /// One group must do everything.
    pub is_once: bool,
    /// What stands for each of these values afterwards.
    pub results: Vec<(Value, Node)>,
}

impl Program {
    pub fn new(word: Mode) -> Program {
        Program {
            graph: Graph::default(),
            word,
            stages: vec![Stage::Start, Stage::Group],
            carries: Vec::new(),
            forms: Vec::new(),
            accesses: Vec::new(),
            order: Vec::new(),
            preconditions: Vec::new(),
            remaining: None,
            most_lanes: None,
            held: Vec::new(),
            is_once: false,
            results: Vec::new(),
        }
    }

    pub fn add_stage(&mut self, stage: Stage) -> usize {
        self.stages.push(stage);
        self.stages.len() - 1
    }

    pub fn form(&mut self, form: &Linear) -> Node {
        if let Some(constant) = form.as_constant() {
            return self.graph.constant(form.mode, constant);
        }
        let index = self.forms.iter().position(|other| other == form).unwrap_or_else(|| {
            self.forms.push(form.clone());
            self.forms.len() - 1
        });
        self.graph.node(Kind::Form(index), form.mode, Class::Scalar, &[])
    }

    pub fn fixed(&mut self, function: &rcc_rtl::Function, value: Value) -> Node {
        match function.bits(value) {
            Some(bits) => self.graph.constant(function.mode(value), bits as i64),
            None => self.graph.node(Kind::Fixed(value), function.mode(value), Class::Scalar, &[]),
        }
    }

    /// A vector access that is known to be in order with all others.
    pub fn plain_access(&mut self, is_store: bool, mode: Mode, operands: &[Node]) -> Node {
        let (access, scalar) = (self.accesses.len(), rcc_rtl::Access::new(mode));
        let kind = if is_store { Kind::Store { access, fields: 1 } } else { Kind::Load { access, fields: 1 } };
        let (node, location) = (self.graph.node(kind, mode, Class::Vector, operands), Location::NONE);
        self.accesses.push(Access {
            node,
            is_store,
            scalar,
            walk: None,
            reference: None,
            stage: GROUP,
            trims: false,
            location,
        });
        node
    }

    pub fn word_constant(&mut self, value: i64) -> Node {
        self.graph.constant(self.word, value)
    }

    pub fn length(&mut self) -> Node {
        self.graph.node(Kind::Length, self.word, Class::Scalar, &[])
    }

    pub fn longest_length(&mut self) -> Node {
        self.graph.node(Kind::LongestLength, self.word, Class::Scalar, &[])
    }

    /// A carry that stays as it starts, until its next value is filled in.
    pub fn carry(&mut self, initial: Node, class: Class, stage: usize) -> usize {
        let index = self.carries.len();
        let node = self.graph.node(Kind::Carried(index), self.graph[initial].mode, class, &[]);
        let initial = if class == Class::Vector { self.graph.vector(initial) } else { initial };
        self.carries.push(Carry { node, initial, next: node, stage, condition: None });
        index
    }

    /// A scalar carry to which each turn adds a step.
    pub fn counter(&mut self, initial: Node, (code, step): (Code, Node), stage: usize) -> usize {
        let index = self.carry(initial, Class::Scalar, stage);
        self.carries[index].next = self.graph.binary(code, self.carries[index].node, step);
        index
    }

    pub fn final_value(&mut self, carry: usize) -> Node {
        let data = &self.graph[self.carries[carry].node];
        self.graph.node(Kind::Final(carry), data.mode, data.class, &[])
    }

    pub fn first_lane(&mut self, vector: Node) -> Node {
        self.graph.node(Kind::Role(VectorRole::FromFirst), self.graph[vector].mode, Class::Scalar, &[vector])
    }

    pub fn in_first_lane(&mut self, scalar: Node) -> Node {
        self.graph.node(Kind::Role(VectorRole::ToFirst), self.graph[scalar].mode, Class::First, &[scalar])
    }

    pub fn slid_down(&mut self, vector: Node, count: Node) -> Node {
        self.graph.node(Kind::Role(VectorRole::SlideDown), self.graph[vector].mode, Class::Vector, &[vector, count])
    }

    pub fn first_set(&mut self, mask: Node) -> Node {
        self.graph.node(Kind::Role(VectorRole::FirstSet), self.word, Class::Scalar, &[mask])
    }

    pub fn require(&mut self, code: Code, left: Node, right: Node) {
        let test = Test { code, operands: [left, right] };
        if !self.preconditions.contains(&test) {
            self.preconditions.push(test);
        }
    }

    /// Every node that the program refers to other than through the graph, its carries aside.
    pub fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let of_stages = self.stages.iter_mut().flat_map(|stage| match stage {
            Stage::Cut(lane) => std::slice::from_mut(lane),
            Stage::Inner(Some(test), _) | Stage::Conditional(test) => &mut test.operands[..],
            _ => &mut [],
        });
        let tests = self.preconditions.iter_mut().flat_map(|test| &mut test.operands);
        let stores = self.accesses.iter_mut().filter(|access| access.is_store).map(|access| &mut access.node);
        tests.chain(of_stages).chain(stores).chain(self.results.iter_mut().map(|result| &mut result.1))
    }

    /// The nodes that the roots need, each after its inputs. `None` means that some depend on each other in a circle.
    pub fn needed(&mut self, inputs: &dyn Fn(&Program, Node) -> crate::graph::Nodes) -> Option<Vec<Node>> {
        let mut roots: Vec<Node> = self.roots_mut().map(|root| *root).collect();
        roots.extend(self.remaining.map(|carry| self.carries[carry].node));
        let (mut order, mut is_done) = (Vec::new(), vec![None; self.graph.len()]);
        let mut next = 0;
        while let Some(&root) = roots.get(next) {
            next += 1;
            let mut stack = vec![(self.graph.resolve(root), false)];
            while let Some((node, is_leaving)) = stack.pop() {
                let state = &mut is_done[cranelift_entity::EntityRef::index(node)];
                match (*state, is_leaving) {
                    (_, true) => {
                        *state = Some(true);
                        order.push(node);
                    }
                    (Some(true), _) => {}
                    (Some(false), _) => return None,
                    (None, _) => {
                        *state = Some(false);
                        stack.push((node, true));
                        stack.extend(inputs(self, node).iter().rev().map(|&input| (self.graph.resolve(input), false)));
                        if let Kind::Carried(index) | Kind::Final(index) = self.graph[node].kind {
                            let carry = self.carries[index];
                            roots.extend([carry.node, carry.initial, carry.next]);
                        }
                    }
                }
            }
        }
        Some(order)
    }
}
