//! A function as blocks of values and events.
//!
//! A *value* is an integer, a pointer, or something opaque. An *event* is something that may be a fault. Each edge
//! that a condition chooses leads to a block of its own, whose [`Guard`] says what holds there.

use cranelift_entity::{PrimaryMap, entity_impl};
use rcc_base::Location;
use rcc_front::{BinaryOperator, ExpressionId, FieldId, FunctionId, IntegerFormat, ObjectId, StringId, SwitchId, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::range::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Value(u32);
entity_impl!(Value);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Block(u32);
entity_impl!(Block);

/// A scalar local or member whose address is not taken, or else whether a local has been given any value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Variable(u32);
entity_impl!(Variable);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallId(u32);
entity_impl!(CallId);

/// What a load reads, roughly. Two loads of the same cell may give the same value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Cell {
    Object(ObjectId),
    Field(FieldId),
    Of(Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Unknown,
    /// What a local holds before it is given a value.
    Undefined(ObjectId),
    Parameter(usize),
    Load(Cell),
    Result(CallId),
    /// An array of variable length, or what `alloca` gives, with its size.
    Stack(Value, Option<ObjectId>),
    /// Its operands are in [`Graph::phis`].
    Phi,
    /// Another name for a value.
    Copy(Value),
    Constant(i64),
    Convert(Value),
    Binary(BinaryOperator, Value, Value),
    /// The other comparisons are made of these two and `Not`.
    Differs(Value, Value),
    Less(Value, Value),
    /// Of a value that is 0 or 1.
    Not(Value),
    Object(ObjectId),
    String(StringId),
    Function(FunctionId),
    /// The address of a member of what a pointer points to.
    Member(Value, FieldId),
    Offset(Value, Value),
}

impl Node {
    pub fn with_operands(self, mut map: impl FnMut(Value) -> Value) -> Node {
        match self {
            Node::Stack(size, object) => Node::Stack(map(size), object),
            Node::Convert(one) => Node::Convert(map(one)),
            Node::Not(one) => Node::Not(map(one)),
            Node::Member(base, field) => Node::Member(map(base), field),
            Node::Binary(operator, left, right) => Node::Binary(operator, map(left), map(right)),
            Node::Differs(left, right) => Node::Differs(map(left), map(right)),
            Node::Less(left, right) => Node::Less(map(left), map(right)),
            Node::Offset(pointer, bytes) => Node::Offset(map(pointer), map(bytes)),
            other => other,
        }
    }
}

#[derive(Clone, Copy)]
pub struct ValueData {
    pub node: Node,
    /// That of `size_t` for a pointer. There is none for what is neither an integer nor a pointer.
    pub format: Option<IntegerFormat>,
    pub block: Block,
}

/// What holds on the only edge to a block.
#[derive(Clone, Copy, Default)]
pub enum Guard {
    #[default]
    Nothing,
    /// The value is 1 or 0.
    Is(Value, bool),
    Case(Value, Range),
    /// No case of the switch has the value.
    Default(Value, SwitchId),
    /// The edge is one of several, and what chooses it is not known.
    Unknown,
}

#[derive(Clone, Copy)]
pub enum Step {
    Read(Variable, Value),
    Write(Variable, Value),
}

#[derive(Default)]
pub struct BlockData {
    pub predecessors: SmallVec<[Block; 2]>,
    pub successors: SmallVec<[Block; 2]>,
    pub guard: Guard,
    pub phis: SmallVec<[(Variable, Value); 2]>,
    /// Consecutive numbers of values, steps and events.
    pub values: std::ops::Range<u32>,
    pub steps: std::ops::Range<usize>,
    pub events: std::ops::Range<usize>,
    /// It calls something that may not return, though it does not say so.
    pub may_stop: bool,
    pub returns: bool,
}

pub struct Call {
    pub callee: ExpressionId,
    pub library: Option<&'static str>,
    /// Without those that only a `_chk` function has.
    pub arguments: SmallVec<[Value; 4]>,
    pub written: SmallVec<[ExpressionId; 4]>,
    pub result: Value,
    /// The size of the destination that a `_chk` function is told.
    pub stated_size: Option<Value>,
}

#[derive(Clone, Copy)]
pub enum EventKind {
    /// A variable's value is needed.
    Use(Value),
    /// A local is copied whole. The value stands for its contents.
    Copied(Value),
    /// The same, where its address is given to a function that only reads it.
    Shown(Value),
    Load {
        pointer: Value,
        size: u64,
    },
    Store {
        pointer: Value,
        size: u64,
        value: Value,
    },
    /// `array` points to an array of type `ty`.
    Subscript {
        array: Value,
        ty: Type,
        bytes: Value,
        is_accessed: bool,
    },
    Call(CallId),
    /// A comparison for equality, or a test for zero.
    Test(Value, Value),
    Return(Value, ExpressionId),
    /// The value is a [`Node::Stack`].
    Allocate(Value),
    /// An asm, or a store or call of an inlined function.
    Hidden,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub kind: EventKind,
    pub block: Block,
    pub location: Location,
}

#[derive(Default)]
pub struct Graph {
    /// The first is the entry.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, ValueData>,
    /// In the order of the source.
    pub events: Vec<Event>,
    pub steps: Vec<Step>,
    pub calls: PrimaryMap<CallId, Call>,
    pub variables: PrimaryMap<Variable, Option<IntegerFormat>>,
    /// An operand for each predecessor.
    pub phis: FxHashMap<Value, SmallVec<[Value; 4]>>,
    /// The events during which each local of an inner block lives.
    pub lifetimes: FxHashMap<ObjectId, std::ops::Range<usize>>,
    pub stored_cells: FxHashSet<Cell>,
    /// The block in which a turn ends, by the header, for each loop that only its test can leave.
    pub plain_loops: FxHashMap<Block, Block>,
    /// The functions with bodies that it names.
    pub mentioned: Vec<FunctionId>,
}

impl Graph {
    /// The value that another one is a name for.
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Node::Copy(original) = self.values[value].node {
            value = original;
        }
        value
    }

    pub fn node(&self, value: Value) -> Node {
        self.values[self.resolve(value)].node
    }
}
