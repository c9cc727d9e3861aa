//! Replaces a counted loop by its result: the last values of its variables, and a block fill or copy if that is all it
//! does. Where the loop must stay, what follows it still takes a last value that is known without any work.
//!
//! It assumes that a loop ends only if its count or `-ffinite-loops` shows that, and has no cycle within it. It calls the
//! library only where the options allow, and never in a unit that defines the routine.

use cranelift_entity::SecondaryMap;
use rcc_base::Name;
use rcc_machine::{Mode, System};
use rcc_rtl::analysis::Loop;
use rcc_rtl::{Access, Block, Builder, Context, Edge, Function, Insn, Op, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::evolution::Evolutions;
use super::linear::{Linear, Terms};
use super::nest::{Nest, Shape, at_end, edge, edge_mut};
use super::trip_count::TripCount;
use crate::analysis::{Aliases, Facts};
use crate::duplicate::uses_in;
use crate::{cfg, dce};

/// Each round takes one level of a nest.
const MOST_ROUNDS: u32 = 4;
/// A call of the library does not pay for fewer bytes than this.
const FEWEST_BYTES: u64 = 96;
/// A unit that defines one of these may write it with the very loops that would become calls of it.
const LIBRARY_FUNCTIONS: [&str; 5] = ["memset", "memcpy", "memmove", "bzero", "bcopy"];

/// A `BlockSet` or a `BlockCopy`.
struct Transfer {
    destination: Linear,
    source: Source,
    size: Linear,
    access: Access,
}

enum Source {
    Byte(Value),
    Repeated(u8),
    Memory(Linear),
}

struct Plan {
    terms: Terms,
    last_values: Vec<(Value, Linear)>,
    is_deleted: bool,
    transfer: Option<Transfer>,
}

pub fn run(function: &mut Function, context: &mut Context) {
    for _ in 0..MOST_ROUNDS {
        if !replace_innermost(function, context) {
            break;
        }
        dce::sweep(function);
        cfg::clean(function);
    }
}

/// Returns whether a loop went.
fn replace_innermost(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let mut shapes = nest.innermost_shapes(function);
    shapes.retain(|shape| shape.exits.len() == 1 && !shape.has_inner_cycle(function));
    if shapes.is_empty() {
        return false;
    }
    let (facts, results) = (Facts::new(function, context), results_of_loops(function, &nest));

    let plans: Vec<_> = shapes
        .iter()
        .filter_map(|shape| Some((shape, plan(function, context, &facts, shape, &results[shape.id])?)))
        .filter(|_| context.spend_fuel())
        .collect();

    let mut replacements = FxHashMap::default();
    for (shape, plan) in &plans {
        at_end(function, shape.preheader, |builder| {
            replacements.extend(plan.last_values.iter().map(|(value, last)| (*value, plan.terms.emit(builder, last))));
            plan.transfer.iter().for_each(|transfer| transfer.emit(builder, &plan.terms));
        });
    }
    // The loops go only now, since one may lead straight into the next.
    for (shape, _) in plans.iter().filter(|(_, plan)| plan.is_deleted) {
        *edge_mut(function, shape.entry()) = Edge { probability: 1.0, ..edge(function, shape.exits[0]).clone() };
    }
    if !replacements.is_empty() {
        rename_outside(function, &nest, &replacements);
    }
    plans.iter().any(|(_, plan)| plan.is_deleted)
}

/// For each loop, the values of its own blocks that are used beyond it.
fn results_of_loops(function: &Function, nest: &Nest) -> SecondaryMap<Loop, Vec<Value>> {
    let mut results = SecondaryMap::<Loop, Vec<Value>>::new();
    let mut is_listed = SecondaryMap::<Value, bool>::new();
    for &block in &function.layout {
        let here = uses_in(function, block).map(|value| (value, block));
        let passed =
            function[block].edges.iter().flat_map(|edge| edge.arguments.iter().map(|&value| (value, edge.target)));
        for (value, user) in here.chain(passed) {
            if let Some(id) = home_left_by(function, nest, value, user)
                && !is_listed[value]
            {
                is_listed[value] = true;
                results[id].push(value);
            }
        }
    }
    results
}

/// The innermost loop that defines the value, if `user` is not in it.
fn home_left_by(function: &Function, nest: &Nest, value: Value, user: Block) -> Option<Loop> {
    nest.loops.loop_of(function.defining_block(value)?).filter(|&id| !nest.loops.contains(id, user))
}

fn rename_outside(function: &mut Function, nest: &Nest, replacements: &FxHashMap<Value, Value>) {
    // One loop's last value may be that of a loop before it.
    let renamed = |function: &Function, mut value: Value, user| {
        while let Some(&last) = replacements.get(&value)
            && home_left_by(function, nest, value, user).is_some()
        {
            value = last;
        }
        value
    };
    for block in function.layout.clone() {
        for insn in function[block].insns.clone() {
            for index in 0..function[insn].arguments().len() {
                function[insn].arguments_mut()[index] = renamed(function, function[insn].argument(index), block);
            }
        }
        let mut edges = std::mem::take(&mut function[block].edges);
        for Edge { target, arguments, .. } in &mut edges {
            arguments.iter_mut().for_each(|argument| *argument = renamed(function, *argument, *target));
        }
        function[block].edges = edges;
    }
}

fn plan(function: &Function, context: &Context, facts: &Facts, shape: &Shape, results: &[Value]) -> Option<Plan> {
    let effects: Vec<Insn> = shape.effectful_insns(function).take(2).collect();
    if effects.len() > 1 && results.is_empty() {
        return None;
    }
    let mut evolutions = Evolutions::new(function, shape, facts);
    if context.options.finite_loops && effects.is_empty() && results.is_empty() {
        return Some(Plan { terms: evolutions.terms, last_values: Vec::new(), is_deleted: true, transfer: None });
    }
    let count = evolutions.counts.pop().filter(|count| count.is_exact)?;
    let last_value = |&value: &Value| {
        let evolution = evolutions.of(value)?;
        Some((value, evolutions.in_turn(&evolution, &count.last_turn)))
    };
    let mut last_values: Vec<_> = results.iter().filter_map(last_value).collect();
    let knows_all = last_values.len() == results.len();
    let transfer = match effects[..] {
        [store] if knows_all => Transfer::find(&mut evolutions, context, &count, store),
        _ => None,
    };
    let is_deleted = knows_all && (effects.is_empty() || transfer.is_some());
    last_values.retain(|(_, last)| is_deleted || evolutions.terms.cost(last) == 0);
    (is_deleted || !last_values.is_empty()).then_some(Plan {
        terms: evolutions.terms,
        last_values,
        is_deleted,
        transfer,
    })
}

impl Transfer {
    fn find(evolutions: &mut Evolutions, context: &Context, count: &TripCount, store: Insn) -> Option<Transfer> {
        let (function, shape) = (evolutions.function, evolutions.shape);
        let data = &function[store];
        let bytes = data.access.mode.bytes();
        let is_in_every_turn = count.exit.block == shape.latch.block && shape.always_passes(data.block);
        if data.op != Op::Store
            || !is_in_every_turn
            || !is_library_better(context, count.most.saturating_mul(bytes.into()))
        {
            return None;
        }
        let mut lowest_address = |insn: Insn| {
            let address = evolutions.of(function[insn].argument(0))?;
            if !function[insn].access.is_plain() {
                return None;
            }
            let step = address.step.as_constant().filter(|step| step.unsigned_abs() == u64::from(bytes))?;
            Some((if step > 0 { address.base } else { evolutions.in_turn(&address, &count.last_turn) }, step))
        };
        let (destination, step) = lowest_address(store)?;
        let mut access = Access { alignment_log2: data.access.alignment_log2, mode: Mode::BLK, ..Access::default() };
        let value = data.argument(1);
        let source = match (function.bits(value), function.kind(value)) {
            (Some(bits), _) => {
                let pattern = &bits.to_le_bytes()[..bytes as usize];
                pattern.iter().all(|&byte| byte == pattern[0]).then_some(Source::Repeated(pattern[0]))?
            }
            _ if !shape.defines(function, value) => (bytes == 1).then_some(Source::Byte(value))?,
            (_, ValueKind::Result(load))
                if function[load].op == Op::Load && function[load].access.mode == data.access.mode =>
            {
                let (source, _) = lowest_address(load).filter(|&(_, other)| other == step)?;
                let aliases = Aliases::new(function, context, &shape.nest.flow);
                let (read, written) = (aliases.read(function, load)?, aliases.written(function, store)?);
                access.alignment_log2 = access.alignment_log2.min(function[load].access.alignment_log2);
                (read.base != written.base && !read.untyped().may_alias(&written)).then_some(Source::Memory(source))?
            }
            _ => return None,
        };
        Some(Transfer { destination, source, size: count.last_turn.offset(1).times(bytes.into()), access })
    }

    fn emit(&self, builder: &mut Builder, terms: &Terms) {
        let (op, source) = match &self.source {
            Source::Byte(value) => (Op::BlockSet, builder.resize(*value, Mode::SI, false)),
            Source::Repeated(byte) => (Op::BlockSet, builder.constant(Mode::SI, (*byte).into())),
            Source::Memory(address) => (Op::BlockCopy, terms.emit(builder, address)),
        };
        let arguments = [terms.emit(builder, &self.destination), source, terms.emit(builder, &self.size)];
        let insn = builder.insn(op, &[], &arguments);
        builder[insn].access = self.access;
    }
}

/// The libraries for bare metal are mostly built for size, and move a byte at a time.
fn is_library_better(context: &Context, most_bytes: u64) -> bool {
    let is_defined =
        |name: &&str| context.module.lookup(Name::new(name)).is_some_and(|symbol| context.module[symbol].is_defined);
    context.options.builtins
        && context.options.loop_patterns
        && !context.options.for_size
        && context.target.system != System::BareMetal
        && most_bytes >= FEWEST_BYTES
        && !LIBRARY_FUNCTIONS.iter().any(is_defined)
}
