//! Turns the tree of a function into a [`Graph`], in one walk.

mod call;
mod expression;
mod place;
mod statement;

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_base::Location;
use rcc_front::{FunctionId, IntegerFormat, LabelId, ObjectId, TranslationUnit, Type};
use rustc_hash::FxHashMap;

use crate::graph::{Block, BlockData, Event, EventKind, Graph, Guard, Node, Step, Value, ValueData, Variable};

/// A function with more values than this is not looked at.
const VALUE_LIMIT: usize = 1 << 19;

/// What is found out once for a unit.
pub struct Shared {
    is_inlinable: SecondaryMap<FunctionId, Option<bool>>,
}

impl Shared {
    pub fn new(unit: &TranslationUnit) -> Shared {
        Shared { is_inlinable: SecondaryMap::with_capacity(unit.functions.len()) }
    }
}

/// Where the jumps of the statement at hand go.
#[derive(Clone, Copy, Default)]
struct Targets {
    on_break: Option<Block>,
    on_continue: Option<Block>,
    /// In an inlined function, with the variable for its result.
    on_return: Option<(Block, Variable)>,
}

struct Builder<'a> {
    unit: &'a TranslationUnit,
    shared: &'a mut Shared,
    function: FunctionId,
    graph: Graph,
    block: Block,
    /// By the object, and the offset of the member if it is taken apart.
    variables: FxHashMap<(ObjectId, Option<u64>), Variable>,
    /// The latest value of each variable, and the block in which it has it.
    latest: SecondaryMap<Variable, Option<(Block, Value)>>,
    labels: FxHashMap<LabelId, Block>,
    targets: Targets,
    /// The functions being inlined.
    inlined: Vec<FunctionId>,
    /// The locals of the open blocks.
    locals: Vec<ObjectId>,
    /// The old value and the operand of the compound assignment at hand.
    update: Option<(Value, Value)>,
    /// How many jumps, labels and calls that end the program there have been.
    departures: usize,
    dispatcher: Option<Block>,
}

/// Whether a function's locals change only where its own statements say so.
fn can_follow(function: &rcc_front::Function) -> bool {
    let is_plain = |body: &rcc_front::Body| !body.calls_returns_twice && body.shared.objects.is_empty();
    function.nesting.is_none() && !function.attributes.naked && function.body.as_deref().is_some_and(is_plain)
}

/// Yields nothing for a function that this analysis cannot follow.
pub fn build(unit: &TranslationUnit, function: FunctionId, shared: &mut Shared) -> Option<Graph> {
    can_follow(&unit[function]).then_some(())?;
    let body = unit[function].body.as_ref()?;
    let mut graph = Graph::default();
    let block = graph.blocks.push(BlockData::default());
    let (variables, labels, latest) = Default::default();
    let (inlined, locals, targets) = Default::default();
    let mut builder = Builder {
        unit,
        shared,
        function,
        graph,
        block,
        variables,
        latest,
        labels,
        targets,
        inlined,
        locals,
        update: None,
        departures: 0,
        dispatcher: None,
    };
    for (position, &parameter) in unit[body.parameters].iter().enumerate() {
        let value = builder.value(Node::Parameter(position), unit[parameter].ty);
        builder.set_whole(parameter, value);
    }
    builder.statement(body.block);
    builder.graph.blocks[builder.block].returns = true;
    builder.start_unreached();
    (builder.graph.values.len() < VALUE_LIMIT).then_some(builder.graph)
}

impl Builder<'_> {
    fn format(&self, ty: Type) -> Option<IntegerFormat> {
        let types = &self.unit.types;
        types
            .integer_format(if types.is_pointer(ty) { types.size_type } else { ty })
            .filter(|format| format.width <= 64)
    }

    fn value(&mut self, node: Node, ty: Type) -> Value {
        self.graph.values.push(ValueData { node, format: self.format(ty), block: self.block })
    }

    fn constant(&mut self, bits: u128, ty: Type) -> Value {
        self.value(if self.format(ty).is_some() { Node::Constant(bits as i64) } else { Node::Unknown }, ty)
    }

    /// Of an inlined function's events only the effects count: its faults are reported where it is defined.
    fn event(&mut self, mut kind: EventKind, location: Location) {
        if !self.inlined.is_empty() {
            let (EventKind::Store { .. } | EventKind::Call(_) | EventKind::Hidden) = kind else { return };
            kind = EventKind::Hidden;
        }
        self.graph.events.push(Event { kind, block: self.block, location });
    }

    fn new_block(&mut self) -> Block {
        self.graph.blocks.push(BlockData::default())
    }

    /// Ends the current block. Each block is started once.
    fn start(&mut self, block: Block) {
        let graph = &mut self.graph;
        let (values, steps, events) = (graph.values.len() as u32, graph.steps.len(), graph.events.len());
        let old = &mut graph.blocks[self.block];
        (old.values.end, old.steps.end, old.events.end) = (values, steps, events);
        let new = &mut graph.blocks[block];
        (new.values, new.steps, new.events) = (values..values, steps..steps, events..events);
        self.block = block;
    }

    fn start_unreached(&mut self) {
        let block = self.new_block();
        self.start(block);
    }

    fn connect(&mut self, from: Block, to: Block) {
        self.graph.blocks[from].successors.push(to);
        self.graph.blocks[to].predecessors.push(from);
    }

    fn jump(&mut self, to: Block) {
        self.connect(self.block, to);
    }

    fn fall_into(&mut self, block: Block) {
        self.jump(block);
        self.start(block);
    }

    fn jump_if(&mut self, guard: Guard, to: Block) {
        let edge = self.graph.blocks.push(BlockData { guard, ..BlockData::default() });
        self.jump(edge);
        self.connect(edge, to);
    }

    fn label(&mut self, label: LabelId) -> Block {
        *self.labels.entry(label).or_insert_with(|| self.graph.blocks.push(BlockData::default()))
    }

    fn new_variable(&mut self, ty: Type) -> Variable {
        self.graph.variables.push(self.format(ty))
    }

    fn read(&mut self, variable: Variable) -> Value {
        if let Some((block, value)) = self.latest[variable]
            && block == self.block
        {
            return value;
        }
        let value = self.graph.values.push(ValueData {
            node: Node::Unknown,
            format: self.graph.variables[variable],
            block: self.block,
        });
        self.graph.steps.push(Step::Read(variable, value));
        self.latest[variable] = Some((self.block, value));
        value
    }

    fn write(&mut self, variable: Variable, value: Value) {
        self.graph.steps.push(Step::Write(variable, value));
        self.latest[variable] = Some((self.block, value));
    }

    /// Runs `inner` as a block, at whose end its locals die.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (first_local, first_event) = (self.locals.len(), self.graph.events.len());
        let result = inner(self);
        let lifetime = first_event..self.graph.events.len();
        self.graph.lifetimes.extend(self.locals.drain(first_local..).map(|object| (object, lifetime.clone())));
        result
    }

    fn is_large(&self) -> bool {
        self.block.index() > VALUE_LIMIT / 32
    }
}
