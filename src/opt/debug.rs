//! Keeps the scopes' bindings right when variables go into SSA form, and when definitions are copied.
//!
//! Both need the definition that reaches each block, and neither may add a parameter for it. So where definitions meet
//! and the code has no use for a parameter, the variable is lost.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::debug::{Binding, Held, MOST_BINDINGS};
use rcc_rtl::declarations::Declarations;
use rcc_rtl::{Block, Function, Insn, Lexical, Scope, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Variables times blocks. Beyond it, a variable is known only in the blocks that set it.
const BUDGET: usize = 4_000_000;

/// The number of a variable, a block, and a value that it has there.
pub type Definition = (usize, Block, Value);

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// No path has been followed here yet.
    Unexplored,
    Value(Value),
    Lost,
}

/// What each variable holds on entry to each block.
struct Entries {
    flow: Rc<ControlFlow>,
    /// A row for each variable, by the blocks' positions.
    rows: Vec<Vec<Reach>>,
}

impl Entries {
    /// Of the `definitions` in one block, the last counts. `parameters` define on entry.
    fn new(function: &Function, count: usize, definitions: &[Definition], parameters: &[Definition]) -> Entries {
        let flow = ControlFlow::of(function);
        let count = if count * flow.order.len() > BUDGET { 0 } else { count };
        let table = |definitions: &[Definition]| {
            let mut rows = vec![vec![Reach::Unexplored; flow.order.len()]; count];
            for &(variable, block, value) in definitions.iter().filter(|it| it.0 < count && flow.is_reachable(it.1)) {
                rows[variable][flow.position(block) as usize] = Reach::Value(function.resolve(value));
            }
            rows
        };
        let mut rows = table(parameters);
        rows.iter_mut().zip(table(definitions)).for_each(|(row, exits)| propagate(&flow, row, &exits));
        Entries { flow, rows }
    }

    fn value(&self, variable: usize, block: Block) -> Option<Value> {
        let Reach::Value(value) = self.rows.get(variable)?[self.flow.position(block) as usize] else { return None };
        Some(value)
    }
}

fn propagate(flow: &ControlFlow, entries: &mut [Reach], exits: &[Reach]) {
    let open: Vec<usize> = (1..entries.len()).filter(|&position| entries[position] == Reach::Unexplored).collect();
    entries[0] = Reach::Lost;
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for &position in &open {
            let mut met = Reach::Unexplored;
            for from in flow.predecessors(flow.order[position]).iter().map(|from| flow.position(from.block) as usize) {
                match if exits[from] == Reach::Unexplored { entries[from] } else { exits[from] } {
                    Reach::Unexplored => {}
                    leaving => met = if met == Reach::Unexplored || met == leaving { leaving } else { Reach::Lost },
                }
            }
            is_changed |= std::mem::replace(&mut entries[position], met) != met;
        }
    }
}

/// What SROA has done to the variables that were in memory.
#[derive(Default)]
pub struct Promotion {
    /// By the number of a piece: the part of a variable that it is, bound to no value in particular.
    pub parts: Vec<Binding>,
    /// The stores that went, in order. Each has the position, in what is left of its block, of the insn after it.
    pub stores: Vec<(Definition, usize)>,
}

impl Promotion {
    pub fn bind(&self, function: &mut Function, debug: &Declarations, parameters: &[Definition]) {
        let definitions: Vec<Definition> = self.stores.iter().map(|store| store.0).collect();
        let entries = Entries::new(function, self.parts.len(), &definitions, parameters);
        let mut stores: SecondaryMap<Block, &[(Definition, usize)]> = SecondaryMap::new();
        self.stores.chunk_by(|first, second| first.0.1 == second.0.1).for_each(|run| stores[run[0].0.1] = run);
        let mut declared: FxHashMap<(Scope, Option<Lexical>), Vec<usize>> = FxHashMap::default();
        for (number, part) in self.parts.iter().enumerate() {
            declared.entry((part.owner.0, debug.variables[part.owner.1].block)).or_default().push(number);
        }
        let (mut stored, mut bindings, mut latest) = (FxHashMap::default(), Vec::new(), 0);
        for &block in &entries.flow.order {
            let (mut stores, mut last) = (stores[block], None);
            stored.clear();
            for position in 0..function[block].insns.len() {
                while let Some(&((part, _, value), _)) = stores.first().filter(|store| store.1 <= position) {
                    stored.insert(part, value);
                    (stores, last, latest) = (&stores[1..], None, part);
                }
                let insn = function[block].insns[position];
                rescope(function, insn, &mut last, &mut bindings, |function, scope, bindings| {
                    bindings.extend(function.scopes[scope].bindings());
                    let visible =
                        enclosing(function, debug, scope).take(MOST_BINDINGS).filter_map(|key| declared.get(&key));
                    for &part in visible.flat_map(|parts| nearest(parts, latest)).take(MOST_BINDINGS) {
                        let value = stored.get(&part).copied().or_else(|| entries.value(part, block));
                        bindings.extend(value.and_then(|value| self.binding(function, part, value)));
                    }
                });
            }
        }
        self.bind_prologue(function, debug, stores[function.entry()]);
    }

    fn binding(&self, function: &Function, part: usize, value: Value) -> Option<Binding> {
        function.settled(Binding { held: Held::Value(value), ..self.parts[part] })
    }

    /// The prologue sees the parameters as they arrive.
    fn bind_prologue(&self, function: &mut Function, debug: &Declarations, stores: &[(Definition, usize)]) {
        let mut bindings = function.scopes[Scope::default()].bindings().to_vec();
        for &((part, _, value), _) in stores {
            let Binding { owner, offset, .. } = self.parts[part];
            if owner.0 == Scope::default()
                && debug.variables[owner.1].is_parameter()
                && !bindings.iter().any(|bound| (bound.owner, bound.offset) == (owner, offset))
                && function[function.entry()].parameters.contains(&function.resolve(value))
            {
                bindings.extend(self.binding(function, part, value));
            }
        }
        function.set_bindings(Scope::default(), &bindings);
    }
}

/// As many of a block's parts as a scope can bind: those that were declared about when `latest` was.
fn nearest(parts: &[usize], latest: usize) -> &[usize] {
    let end = (parts.partition_point(|&part| part <= latest) + MOST_BINDINGS / 4).max(MOST_BINDINGS).min(parts.len());
    &parts[end.saturating_sub(MOST_BINDINGS)..end]
}

/// The blocks whose variables a scope can see, with those of its callers.
fn enclosing<'a>(
    function: &'a Function,
    debug: &'a Declarations,
    scope: Scope,
) -> impl Iterator<Item = (Scope, Option<Lexical>)> + 'a {
    function.callers(scope).flat_map(move |data| {
        std::iter::successors(Some(data.block), |&block| debug.blocks[block].parent)
            .map(|block| (data.body, Some(block)))
    })
}

/// Gives an insn the bindings that `fill` makes for its scope, unless the `last` change was of the same scope.
fn rescope(
    function: &mut Function,
    insn: Insn,
    last: &mut Option<(Scope, Scope)>,
    bindings: &mut Vec<Binding>,
    fill: impl FnOnce(&Function, Scope, &mut Vec<Binding>),
) {
    let old = function[insn].scope;
    let new = match *last {
        _ if old == Scope::default() => old,
        Some((same, new)) if same == old => new,
        _ => {
            bindings.clear();
            fill(function, old, bindings);
            function.scope_with(old, bindings)
        }
    };
    (*last, function[insn].scope) = (Some((old, new)), new);
}

/// The bound values that have been copied. Each, with its copies, is one variable.
pub struct Families {
    numbers: FxHashMap<Value, usize>,
    definitions: Vec<Definition>,
    count: usize,
}

impl Families {
    /// `copies` are as [`ssa::repair`](crate::ssa::repair) takes them.
    pub fn new(function: &mut Function, copies: &[(Value, Block, Value)]) -> Families {
        let is_bound = function.bound_values();
        let mut families = Families { numbers: FxHashMap::default(), definitions: Vec::new(), count: 0 };
        for &(original, block, copy) in copies {
            if is_bound[original]
                && !families.numbers.contains_key(&original)
                && let Some(home) = function.defining_block(original)
            {
                families.numbers.insert(original, families.count);
                families.definitions.push((families.count, home, original));
                families.count += 1;
            }
            if let Some(&number) = families.numbers.get(&original) {
                families.numbers.insert(copy, number);
                families.definitions.push((number, block, copy));
            }
        }
        families
    }

    /// Binds the member of each family that reaches each insn. `parameters` are those that were added for originals.
    pub fn rebind(&self, function: &mut Function, parameters: impl Iterator<Item = (Value, Block, Value)>) {
        if self.count == 0 {
            return;
        }
        let parameters: Vec<Definition> = parameters
            .filter_map(|(original, block, value)| Some((*self.numbers.get(&original)?, block, value)))
            .collect();
        let entries = Entries::new(function, self.count, &self.definitions, &parameters);
        let own: FxHashMap<(usize, Block), Value> =
            self.definitions.iter().map(|&(family, block, value)| ((family, block), value)).collect();
        let mut bindings = Vec::new();
        for &block in &entries.flow.order {
            let reaching = |&binding: &Binding| {
                let Held::Value(value) = binding.held else { return Some(binding) };
                let Some(&family) = self.numbers.get(&value) else { return Some(binding) };
                let value = own.get(&(family, block)).copied().or_else(|| entries.value(family, block))?;
                Some(Binding { held: Held::Value(value), ..binding })
            };
            let mut last = None;
            for insn in SmallVec::<[Insn; 16]>::from_slice(&function[block].insns) {
                rescope(function, insn, &mut last, &mut bindings, |function, scope, bindings| {
                    bindings.extend(function.scopes[scope].bindings().iter().filter_map(reaching));
                });
            }
        }
    }
}
