//! Cleans up the control-flow graph: decided branches, blocks that only jump, unreachable blocks, needless block
//! parameters, and blocks that always follow one another. It works in every stage, and leaves the function tidy.
//!
//! It assumes that `Unreachable` is never reached, and that a block whose address is taken has a label. It never
//! assumes that a cycle ends.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rcc_machine::{Code, Mode};
use rcc_rtl::analysis::{ControlFlow, Predecessor};
use rcc_rtl::{Block, Builder, Case, Context, Edge, Function, Insn, Op, Stage, SwitchId, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::duplicate::uses_in;

/// Each round exposes more only where code is nested, and later passes clean up again.
const MOST_ROUNDS: u32 = 6;
/// Ends the search in a cycle of empty blocks.
const MOST_HOPS: u32 = 16;

pub fn run(function: &mut Function, _context: &mut Context) {
    clean(function);
}

/// The little that `-O0` needs: code under a constant condition goes, and so do jumps to jumps.
pub fn run_cheaply(function: &mut Function, context: &mut Context) {
    if !context.options.is_optimizing() {
        shorten_edges(function);
        remove_unreachable(function);
    }
}

/// Forgets the edges to `__builtin_unreachable ()`, once their conditions have told all that they can.
pub fn drop_assumptions(function: &mut Function, _context: &mut Context) {
    let mut is_changed = false;
    for index in (0..function.layout.len()).rev() {
        let block = function.layout[index];
        let is_dead_end = |target: Block| function[function[target].insns[0]].op == Op::Unreachable;
        if matches!(function[function.terminator(block)].op, Op::Branch(_))
            && let Some(dead) = function[block].edges.iter().position(|edge| is_dead_end(edge.target))
        {
            keep_only_edge(function, block, 1 - dead);
            is_changed = true;
        }
    }
    if is_changed {
        clean(function);
    }
}

pub fn clean(function: &mut Function) {
    function.tidy();
    clean_tidied(function);
}

/// As [`clean`], for a function that is tidy already.
pub fn clean_tidied(function: &mut Function) {
    for round in 0..MOST_ROUNDS {
        if !shorten_edges(function) && round > 0 {
            break;
        }
        let flow = remove_unreachable(function);
        let mut is_changed = false;
        while remove_needless_parameters(function, &flow) {
            is_changed = true;
        }
        if is_changed {
            function.tidy();
        }
        if !merge_blocks(function, &flow) && !is_changed {
            break;
        }
    }
}

/// Returns the flow of what is left.
pub fn remove_unreachable(function: &mut Function) -> Rc<ControlFlow> {
    let flow = ControlFlow::of(function);
    function.layout.retain(|&block| flow.is_reachable(block));
    flow
}

/// Makes `block` end in a jump along its edge number `index`.
pub fn keep_only_edge(function: &mut Function, block: Block, index: usize) {
    let terminator = function.terminator(block);
    function[terminator].rewrite(Op::Jump, &[]);
    let data = &mut function[block];
    data.edges.swap(0, index);
    data.edges.truncate(1);
    data.edges[0].probability = 1.0;
    data.is_hinted = false;
}

/// Blocks put on edges as they are asked for, at most one on each.
#[derive(Default)]
pub struct EdgeBlocks(FxHashMap<(Block, u32), Block>);

impl EdgeBlocks {
    pub fn on(&mut self, function: &mut Function, from: Predecessor) -> Block {
        *self.0.entry((from.block, from.edge)).or_insert_with(|| function.split_edge(from.block, from.edge as usize))
    }
}

/// Removes the parameters of `block` whose index fails `keep`, and the arguments for them.
pub fn retain_parameters(function: &mut Function, flow: &ControlFlow, block: Block, keep: impl Fn(usize) -> bool) {
    let retain = |values: &mut SmallVec<[Value; 4]>| {
        let mut indexes = 0..;
        values.retain(|_| indexes.next().is_some_and(&keep));
    };
    retain(&mut function[block].parameters);
    for from in flow.predecessors(block) {
        retain(&mut function[from.block].edges[from.edge as usize].arguments);
    }
}

/// Works backwards, so that a diamond that has become a jump is bypassed in its turn.
fn shorten_edges(function: &mut Function) -> bool {
    let is_forwarder = forwardable_blocks(function);
    let mut is_changed = false;
    for position in (0..function.layout.len()).rev() {
        let block = function.layout[position];
        for index in 0..function[block].edges.len() {
            for _ in 0..MOST_HOPS {
                let target = function[block].edges[index].target;
                if !is_forwarder[target] || !only_jumps_on(function, target) {
                    break;
                }
                bypass(function, block, index);
                is_changed = true;
            }
        }
        is_changed |= fold_terminator(function, block);
    }
    is_changed
}

fn only_jumps_on(function: &Function, block: Block) -> bool {
    let data = &function[block];
    data.insns.len() == 1 && function[data.insns[0]].op == Op::Jump && data.edges[0].target != block
}

/// The blocks that are only a terminator, and whose parameters no other block uses.
fn forwardable_blocks(function: &Function) -> SecondaryMap<Block, bool> {
    let mut is_forwardable = rcc_rtl::side_table(function.blocks.len());
    let (mut doubtful, mut first_doubtful) = (0, None);
    for (position, &block) in function.layout.iter().enumerate().skip(1) {
        let data = &function[block];
        if data.insns.len() == 1 && data.label.is_none() && (data.parameters.is_empty() || data.edges.len() == 1) {
            is_forwardable[block] = true;
            if !data.parameters.is_empty() {
                doubtful += 1;
                first_doubtful.get_or_insert(position);
            }
        }
    }
    // A use elsewhere mostly follows soon, and the search can end once each block with parameters has one.
    let (earlier, later) = function.layout.split_at(first_doubtful.unwrap_or_default());
    for &block in later.iter().chain(earlier) {
        if doubtful == 0 {
            break;
        }
        uses_in(function, block).for_each(|value| {
            if let ValueKind::Parameter(home) = function.kind(value)
                && is_forwardable[home]
                && home != block
            {
                is_forwardable[home] = false;
                doubtful -= usize::from(!function[home].parameters.is_empty());
            }
        });
    }
    is_forwardable
}

fn bypass(function: &mut Function, block: Block, index: usize) {
    let first = &function[block].edges[index];
    let middle = &function[first.target];
    let mut edge = Edge { probability: first.probability, ..middle.edges[0].clone() };
    for argument in &mut edge.arguments {
        if let Some(column) = middle.parameters.iter().position(|parameter| parameter == argument) {
            *argument = first.arguments[column];
        }
    }
    function[block].edges[index] = edge;
}

/// Whether it makes no difference which of two edges is taken.
pub fn are_alike(first: &Edge, second: &Edge) -> bool {
    first.target == second.target && first.arguments == second.arguments
}

fn fold_terminator(function: &mut Function, block: Block) -> bool {
    let data = &function[function.terminator(block)];
    let edges = &function[block].edges;
    let taken = match (data.op, data.arguments()) {
        (Op::Branch(_) | Op::Switch(_), _) if edges.iter().all(|edge| are_alike(edge, &edges[0])) => Some(0),
        (Op::Branch(code), &[left, right]) => {
            function.fold(code, Mode::SI, &[left, right]).map(|holds| (function.integer(holds) == Some(0)).into())
        }
        (Op::Switch(switch), &[value]) => match function.integer(value) {
            Some(integer) => Some(function[switch].edge_for(integer)),
            None => return simplify_switch(function, block, switch),
        },
        (Op::IndirectJump, &[address]) => match function.kind(address) {
            ValueKind::Symbol(label, 0) => edges.iter().position(|edge| function[edge.target].label == Some(label)),
            _ => None,
        },
        _ => None,
    };
    taken.inspect(|&index| keep_only_edge(function, block, index)).is_some()
}

/// Leaves one edge for each destination, and no case that goes where the default does.
fn simplify_switch(function: &mut Function, block: Block, switch: SwitchId) -> bool {
    let old_edges = std::mem::take(&mut function[block].edges);
    let mut edges = vec![old_edges[0].clone()];
    let mut numbers = FxHashMap::from_iter([((old_edges[0].target, &old_edges[0].arguments), 0)]);
    let mut renumbered = vec![None; old_edges.len()];
    renumbered[0] = Some(0);
    let mut cases: Vec<Case> = Vec::with_capacity(function[switch].cases.len());
    for &case in &function[switch].cases {
        let old = &old_edges[case.edge as usize];
        let edge = *renumbered[case.edge as usize].get_or_insert_with(|| {
            let number = *numbers.entry((old.target, &old.arguments)).or_insert_with(|| {
                edges.push(Edge { probability: 0.0, ..old.clone() });
                edges.len() - 1
            });
            edges[number].probability += old.probability;
            number as u32
        });
        match cases.last_mut() {
            _ if edge == 0 => {}
            Some(last) if last.edge == edge && last.high + 1 == case.low => last.high = case.high,
            _ => cases.push(Case { edge, ..case }),
        }
    }
    let total: f32 = edges.iter().map(|edge| edge.probability).sum();
    let even_share = 1.0 / edges.len() as f32;
    for edge in &mut edges {
        edge.probability = if total > 0.0 { edge.probability / total } else { even_share };
    }
    let is_changed = edges.len() < old_edges.len();
    function[block].edges = edges;

    let terminator = function.terminator(block);
    let value = function[terminator].argument(0);
    match cases[..] {
        [] => keep_only_edge(function, block, 0),
        [Case { low, high, .. }] if low == high => {
            let constant = function.constant(function.mode(value), low);
            function[terminator].rewrite(Op::Branch(Code::Ne), &[value, constant]);
        }
        // Copies of a block may share one table, so a changed table is a new one.
        _ if cases != function[switch].cases => {
            function[terminator].op =
                Op::Switch(function.switches.push(rcc_rtl::SwitchData { cases, ..Default::default() }));
        }
        _ => {}
    }
    is_changed
}

/// Removes each parameter that always receives one value, or the same values as an earlier parameter.
fn remove_needless_parameters(function: &mut Function, flow: &ControlFlow) -> bool {
    let mut is_changed = false;
    let mut columns = FxHashMap::default();
    for &block in &flow.order[1..] {
        let count = function[block].parameters.len();
        let mut is_needless = SmallVec::<[bool; 32]>::from_elem(false, count);
        columns.clear();
        for index in 0..count {
            let parameter = function[block].parameters[index];
            let Some(first) = incoming(function, flow, block, index).flatten().next() else { continue };
            let equal = if incoming(function, flow, block, index).flatten().all(|other| other == first) {
                // Selected insns take registers where they now take this parameter.
                Some(first).filter(|&first| function.stage == Stage::Generic || function.is_variable(first))
            } else if count > 1 {
                let earlier = *columns.entry(fingerprint(incoming(function, flow, block, index))).or_insert(index);
                let is_same = || incoming(function, flow, block, earlier).eq(incoming(function, flow, block, index));
                (earlier != index && is_same()).then(|| function[block].parameters[earlier])
            } else {
                None
            };
            if let Some(equal) = equal {
                function.replace(parameter, equal);
                is_needless[index] = true;
            }
        }
        if is_needless.contains(&true) {
            retain_parameters(function, flow, block, |index| !is_needless[index]);
            is_changed = true;
        }
    }
    is_changed
}

/// What each edge passes to a parameter; `None` stands for the parameter itself.
fn incoming<'f>(
    function: &'f Function,
    flow: &'f ControlFlow,
    block: Block,
    index: usize,
) -> impl Iterator<Item = Option<Value>> + 'f {
    let parameter = function[block].parameters[index];
    flow.predecessors(block).iter().map(move |from| {
        let argument = function.resolve(function[from.block].edges[from.edge as usize].arguments[index]);
        (argument != parameter).then_some(argument)
    })
}

fn fingerprint(values: impl Iterator<Item = Option<Value>>) -> u64 {
    values.fold(0u64, |hash, value| {
        (hash.rotate_left(5) ^ u64::from(value.map_or(u32::MAX, Value::as_u32))).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

fn merge_blocks(function: &mut Function, flow: &ControlFlow) -> bool {
    let mut is_changed = false;
    for &block in &flow.order {
        while let [Edge { target, .. }] = function[block].edges[..]
            && function[function.terminator(block)].op == Op::Jump
            && flow.predecessors(target).len() == 1
            && function[target].label.is_none()
            && function[target].parameters.is_empty()
        {
            let absorbed = std::mem::take(&mut function[target]);
            absorbed.insns.iter().for_each(|&insn| function[insn].block = block);
            let data = &mut function[block];
            data.insns.pop();
            data.insns.extend(absorbed.insns);
            (data.edges, data.is_hinted) = (absorbed.edges, absorbed.is_hinted);
            is_changed = true;
        }
    }
    let Function { layout, blocks, .. } = function;
    layout.retain(|&block| !blocks[block].insns.is_empty());
    is_changed
}

/// Puts code that may branch in an insn's place. `build` returns what stands for any result, and the function then needs
/// tidying.
pub fn replace_with_blocks(function: &mut Function, insn: Insn, build: impl FnOnce(&mut Builder) -> Option<Value>) {
    let block = function[insn].block;
    let position = function[block].insns.iter().rposition(|&other| other == insn).unwrap_or_default();
    let (rest, edges) = (function[block].insns.split_off(position), std::mem::take(&mut function[block].edges));
    let is_hinted = std::mem::take(&mut function[block].is_hinted);
    let mut builder = Builder::new(function, block);
    builder.locate_at(insn);
    if let Some(value) = build(&mut builder) {
        let result = builder[insn].result();
        builder.replace(result, value);
    }
    rest[1..].iter().for_each(|&later| builder.keep(later));
    let last = builder.block;
    (function[last].edges, function[last].is_hinted) = (edges, is_hinted);
    function.remove(insn);
}
