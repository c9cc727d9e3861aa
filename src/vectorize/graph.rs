//! What is computed for a group of lanes, as a graph. A node is a scalar, which is the same in every lane, or a vector.
//!
//! Unlike RTL, a vector may have elements as narrow as a byte, and a comparison gives a mask. Equal nodes are one node.
//! [`rewrite`](crate::rewrite) has the constructors that simplify.

use cranelift_entity::{EntityRef, entity_impl};
use indexmap::IndexMap;
use rcc_machine::{Code, Mode, VectorRole};
use rcc_rtl::Value;
use rcc_rtl::analysis::Known;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Node(u32);
entity_impl!(Node, "node");

pub type Nodes = SmallVec<[Node; 3]>;

/// The mode of a truth in each lane.
pub const MASK: Mode = Mode::Void;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Class {
    Scalar,
    Vector,
    /// A vector of which only the first lane counts.
    First,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    /// A value of the function that is there before the vector code.
    Fixed(Value),
    /// The same, for that linear form of the program's.
    Form(usize),
    /// Of an integer, sign-extended, or the bits of a float.
    Constant(i64),
    /// How many lanes the present group has, and how many any can have.
    Length,
    LongestLength,
    /// That carry of the program's, as its loop starts a turn and once it has ended.
    Carried(usize),
    Final(usize),
    /// Its operand, for use from that stage on.
    Later(usize),
    /// The number of each lane.
    Lane,
    Spread,
    Operation(Code),
    /// The nearest number to the operand, which is signed and twice as wide.
    Saturate {
        is_signed: bool,
    },
    /// `[new, old]`: the first in the lanes of the group that the guard allows, and the second in all others.
    Update,
    /// `[vector, start]`: the start combined with the lanes that the guard allows.
    Reduce {
        code: Code,
        is_ordered: bool,
    },
    /// An instruction, whose sources are the operands.
    Role(VectorRole),
    /// That access of the program's. The operands are any values to store, an address, and then any stride or offsets.
    Load {
        access: usize,
        fields: u8,
    },
    Store {
        access: usize,
        fields: u8,
    },
    /// Of a load that has several.
    Field(u8),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct NodeData {
    pub kind: Kind,
    pub mode: Mode,
    pub class: Class,
    pub operands: Nodes,
    /// The lanes outside this mask are not computed, because they might fault or raise a flag.
    pub guard: Option<Node>,
}

#[derive(Clone, Copy)]
struct Facts {
    /// Of an integer, read as signed.
    known: Known,
    /// A bit for each of the first carries that it depends on.
    carries: u64,
}

#[derive(Clone, Default)]
pub struct Graph {
    nodes: IndexMap<NodeData, Facts, FxBuildHasher>,
    /// Nodes that have turned out to be others.
    aliases: FxHashMap<Node, Node>,
    /// Floats may be taken to be numbers, and their zeros to be alike.
    pub has_plain_floats: bool,
}

impl std::ops::Index<Node> for Graph {
    type Output = NodeData;

    fn index(&self, node: Node) -> &NodeData {
        self.nodes.get_index(self.resolve(node).index()).expect("a node is of this graph").0
    }
}

/// All the values of an integer mode.
pub fn any(mode: Mode) -> Known {
    if mode < Mode::SI { Known::extended(Mode::SI, mode.bits().max(1), true) } else { Known::any(mode) }
}

/// The least and the greatest number of a mode, read as signed or not.
pub fn bounds(mode: Mode, is_signed: bool) -> (i128, i128) {
    let count = 1_i128 << mode.bits();
    if is_signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

pub fn fits(known: Known, mode: Mode, is_signed: bool) -> bool {
    let (low, high) = bounds(mode, is_signed);
    low <= known.min.into() && i128::from(known.max) <= high
}

pub const INTEGERS: [Mode; 4] = [Mode::QI, Mode::HI, Mode::SI, Mode::DI];

/// The integer mode of twice the width, or with a negative power of half.
pub fn scaled(mode: Mode, power: i32) -> Option<Mode> {
    Mode::integer_of_bytes((u64::from(mode.bytes()) << 3 << power.max(0) >> (-power).max(0)) >> 3)
}

impl Graph {
    pub fn resolve(&self, mut node: Node) -> Node {
        while let Some(&other) = self.aliases.get(&node) {
            node = other;
        }
        node
    }

    pub fn alias(&mut self, node: Node, other: Node) {
        let (node, other) = (self.resolve(node), self.resolve(other));
        if node != other {
            self.aliases.insert(node, other);
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The operands and the guard.
    pub fn inputs(&self, node: Node) -> Nodes {
        self[node].operands.iter().chain(&self[node].guard).map(|&input| self.resolve(input)).collect()
    }

    pub fn is_scalar(&self, node: Node) -> bool {
        self[node].class == Class::Scalar
    }

    pub fn known(&self, node: Node) -> Known {
        self.nodes[node.index()].known
    }

    /// Adds to what is known of a node. It must hold in every lane that matters to any user.
    pub fn learn(&mut self, node: Node, known: Known) {
        let mode = self[node].mode.max(Mode::SI);
        let facts = &mut self.nodes[node.index()];
        facts.known = facts.known.meet(mode, known).unwrap_or(facts.known);
    }

    pub fn carries(&self, node: Node) -> u64 {
        self.nodes[node.index()].carries
    }

    pub fn integer(&self, node: Node) -> Option<i64> {
        if let (Kind::Constant(value), true) = (self[node].kind, self[node].mode.is_integer()) {
            Some(value)
        } else {
            None
        }
    }

    /// The operands, if the node is this operation.
    pub fn as_operation<const COUNT: usize>(&self, node: Node, code: Code) -> Option<[Node; COUNT]> {
        if self[node].kind == Kind::Operation(code) { self[node].operands[..].try_into().ok() } else { None }
    }

    /// The operand of an extension, and whether that is by its sign.
    pub fn as_extension(&self, node: Node) -> Option<(Node, bool)> {
        match self[node].kind {
            Kind::Operation(code @ (Code::SignExtend | Code::ZeroExtend)) => {
                Some((self[node].operands[0], code == Code::SignExtend))
            }
            _ => None,
        }
    }

    pub fn add(&mut self, data: NodeData) -> Node {
        if let Some(index) = self.nodes.get_index_of(&data) {
            return Node::new(index);
        }
        let own = if let Kind::Carried(index @ ..64) = data.kind { 1 << index } else { 0 };
        let carries = data.operands.iter().chain(&data.guard).fold(own, |all, &input| all | self.carries(input));
        let known = self.range(&data).unwrap_or(any(data.mode));
        Node::new(self.nodes.insert_full(data, Facts { known, carries }).0)
    }

    pub fn node(&mut self, kind: Kind, mode: Mode, class: Class, operands: &[Node]) -> Node {
        self.add(NodeData { kind, mode, class, operands: operands.into(), guard: None })
    }

    /// An operation just as it is given.
    pub fn plain(&mut self, code: Code, mode: Mode, operands: &[Node]) -> Node {
        let is_scalar = mode != MASK && operands.iter().all(|&operand| self.is_scalar(operand));
        self.node(Kind::Operation(code), mode, if is_scalar { Class::Scalar } else { Class::Vector }, operands)
    }

    pub fn guarded(&mut self, node: Node, guard: Option<Node>) -> Node {
        self.add(NodeData { guard, ..self[node].clone() })
    }

    pub fn constant(&mut self, mode: Mode, value: i64) -> Node {
        self.node(Kind::Constant(mode.wrap(value)), mode, Class::Scalar, &[])
    }

    pub fn later(&mut self, node: Node, stage: usize) -> Node {
        self.node(Kind::Later(stage), self[node].mode, self[node].class, &[node])
    }

    pub fn vector(&mut self, node: Node) -> Node {
        if self.is_scalar(node) { self.node(Kind::Spread, self[node].mode, Class::Vector, &[node]) } else { node }
    }

    fn range(&self, data: &NodeData) -> Option<Known> {
        let mode = Some(data.mode).filter(|mode| mode.is_integer())?;
        let of = |index: usize| self.known(data.operands[index]);
        let known = match data.kind {
            Kind::Constant(value) => Known::constant(value),
            Kind::Later(_) | Kind::Spread => of(0),
            Kind::Operation(Code::IfThenElse) => of(1).join(of(2)),
            Kind::Operation(_) if data.operands.iter().any(|&it| !self[it].mode.is_integer()) => return None,
            Kind::Operation(Code::SignExtend | Code::Truncate) => {
                Known::range(mode.max(Mode::SI), of(0).min, of(0).max)
            }
            Kind::Operation(Code::ZeroExtend) if of(0).is_nonnegative() => {
                Known::range(mode.max(Mode::SI), of(0).min, of(0).max)
            }
            Kind::Operation(Code::ZeroExtend) => {
                Known::extended(mode.max(Mode::SI), self[data.operands[0]].mode.bits(), false)
            }
            Kind::Operation(code) => {
                use Code::*;
                let operands: SmallVec<[Known; 3]> = (0..data.operands.len()).map(of).collect();
                let has_count = operands.get(1).is_some_and(|it| it.is_nonnegative() && it.max < mode.bits().into());
                let is_as_in_words = match code {
                    Plus | Minus | Mult | Neg | Not | And | Ior | Xor | Smin | Smax => true,
                    Ashift | Ashiftrt => has_count,
                    Lshiftrt => has_count && operands[0].is_nonnegative(),
                    _ => false,
                };
                if mode < Mode::SI && !is_as_in_words {
                    return None;
                }
                Known::of_operation(code, mode.max(Mode::SI), &operands, false)
            }
            _ => return None,
        };
        let is_cut = data.kind == Kind::Operation(Code::Truncate) && !fits(of(0), mode, true);
        (fits(known, mode, true) && !is_cut).then_some(known)
    }
}
