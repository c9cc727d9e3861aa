//! Merges the parameters of a block that are equal only by way of a loop. Forwarding makes such a set for each load of one
//! place.
//!
//! All the parameters of a block that have one mode are first supposed equal. Those that then receive different values are
//! parted, until nothing changes. What is still supposed equal is so, by induction over the edges that a run takes.

use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Context, Function, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::cfg;

/// If parameters are still being parted after so many rounds, none is merged.
const MOST_ROUNDS: usize = 8;

/// For each parameter that is supposed to equal an earlier one, the first such.
type Leaders = FxHashMap<Value, Value>;

pub fn merge_equal(function: &mut Function, context: &Context) {
    let flow = ControlFlow::of(function);
    let mut blocks: Vec<Block> =
        flow.order[1..].iter().copied().filter(|&block| function[block].parameters.len() > 1).collect();
    let mut leaders = Leaders::default();
    for parameters in blocks.iter().map(|&block| &function[block].parameters) {
        for &parameter in parameters {
            let first = parameters.iter().find(|&&other| function.mode(other) == function.mode(parameter));
            leaders.extend(first.filter(|&&first| first != parameter).map(|&first| (parameter, first)));
        }
    }
    let is_settled = (0..MOST_ROUNDS).any(|_| {
        let has_parted = blocks.iter().fold(false, |any, &block| part(function, &flow, block, &mut leaders) | any);
        blocks.retain(|&block| function[block].parameters.iter().any(|parameter| leaders.contains_key(parameter)));
        !has_parted
    });
    if !is_settled || blocks.is_empty() || !context.spend_fuel() {
        return;
    }
    for block in blocks {
        let parameters = function[block].parameters.clone();
        for (&parameter, &leader) in parameters.iter().filter_map(|parameter| leaders.get_key_value(parameter)) {
            function.replace(parameter, leader);
        }
        cfg::retain_parameters(function, &flow, block, |index| !leaders.contains_key(&parameters[index]));
    }
    function.tidy();
}

/// Returns whether any parameter of the block got another leader.
fn part(function: &Function, flow: &ControlFlow, block: Block, leaders: &mut Leaders) -> bool {
    let parameters = &function[block].parameters;
    let leader = |value: Value| leaders.get(&value).copied().unwrap_or(value);
    let mut firsts: FxHashMap<SmallVec<[Value; 4]>, Value> = FxHashMap::default();
    let mut changes = SmallVec::<[_; 8]>::new();
    for (index, &parameter) in parameters.iter().enumerate() {
        let edges = flow.predecessors(block).iter().map(|from| &function[from.block].edges[from.edge as usize]);
        let key = std::iter::once(parameter).chain(edges.map(|edge| edge.arguments[index])).map(leader).collect();
        let first = *firsts.entry(key).or_insert(parameter);
        changes.extend((first != leader(parameter)).then_some((parameter, first)));
    }
    for &(parameter, first) in &changes {
        if first == parameter {
            leaders.remove(&parameter);
        } else {
            leaders.insert(parameter, first);
        }
    }
    !changes.is_empty()
}
