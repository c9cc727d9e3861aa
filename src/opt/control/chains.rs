//! Makes a switch of a long chain of branches that compare one value with constants, so that it can become a mask or a table.
//!
//! It assumes that nothing else leads into the chain. What its blocks compute for their tests moves to the first, without promises.

use rcc_base::Arrange;
use rcc_machine::Code;
use rcc_rtl::analysis::ControlFlow;
use rcc_rtl::{Block, Builder, Case, Context, Edge, Function, Insn, Op, SwitchData, Value};
use smallvec::{SmallVec, smallvec};

use crate::analysis::speculate;
use crate::simplify::Interval;
use crate::{cfg, dce};

/// So many tests are slower than a mask, if they lead to one place and their values fit in a word.
const FEWEST_FOR_MASK: usize = 3;
/// So many are slower than a table or a search.
const FEWEST_TESTS: usize = 7;
/// Bounds the comparing of each test with the earlier ones.
const MOST_TESTS: usize = 256;

/// A block whose edge number `edge` is taken when `value` is in one of the `ranges`, which include their ends.
struct Link {
    block: Block,
    edge: usize,
    value: Value,
    ranges: SmallVec<[(i64, i64); 2]>,
    /// What is computed on the way from the value to the operand of the branch.
    steps: SmallVec<[Value; 2]>,
}

impl Link {
    fn exit<'f>(&self, function: &'f Function) -> &'f Edge {
        &function[self.block].edges[self.edge]
    }

    fn onward<'f>(&self, function: &'f Function) -> &'f Edge {
        &function[self.block].edges[1 - self.edge]
    }

    fn overlaps(&self, other: &Link) -> bool {
        self.ranges.iter().any(|own| other.ranges.iter().any(|theirs| own.0 <= theirs.1 && theirs.0 <= own.1))
    }
}

pub fn run(function: &mut Function, context: &mut Context) {
    if function.layout.len() <= FEWEST_FOR_MASK {
        return;
    }
    let flow = ControlFlow::of(function);
    let mut is_absorbed = rcc_rtl::side_table::<Block, bool>(function.blocks.len());
    let mut is_changed = false;
    for &head in &flow.order {
        if !is_absorbed[head]
            && let Some(links) = chain_from(function, &flow, head)
            && pays(function, &links)
            && context.spend_fuel()
        {
            links.iter().for_each(|link| is_absorbed[link.block] = true);
            make_switch(function, &links);
            is_changed = true;
        }
    }
    if is_changed {
        cfg::remove_unreachable(function);
        dce::sweep(function);
    }
}

/// Reads the tests that `conditions` makes too: a range after an addition, and two ranges after one bit is set.
fn link_at(function: &Function, block: Block) -> Option<Link> {
    let branch = &function[function.terminator(block)];
    let Op::Branch(code) = branch.op else { return None };
    let (mut value, constant) = (branch.argument(0), function.integer(branch.argument(1))?);
    let mode = function.mode(value);
    if mode > function.word_mode() || function[block].is_hinted {
        return None;
    }
    let mut steps = SmallVec::new();
    let [addend, bit] = [Code::Plus, Code::Ior].map(|code| {
        let step = function.definition(value).filter(|step| step.op == Op::Pure(code))?;
        let operand = function.integer(step.argument(1))?;
        steps.push(std::mem::replace(&mut value, step.argument(0)));
        Some(operand)
    });
    let taken = Interval::of(code, mode, addend.unwrap_or(0), constant);
    [taken, taken.complement()].into_iter().enumerate().find_map(|(edge, interval)| {
        let (low, high) = interval.signed_bounds().filter(|&(low, high)| high.abs_diff(low) < mode.bits().into())?;
        let ranges = match bit {
            None => smallvec![(low, high)],
            Some(bit) if bit > 0 && bit.count_ones() == 1 && (low..=high).all(|number| number & bit != 0) => {
                smallvec![(low - bit, high - bit), (low, high)]
            }
            Some(_) => return None,
        };
        Some(Link { block, edge, value, ranges, steps: steps.clone() })
    })
}

fn chain_from(function: &Function, flow: &ControlFlow, head: Block) -> Option<Vec<Link>> {
    let next_link = |last: &Link| {
        let next = last.onward(function).target;
        let data = &function[next];
        if flow.predecessors(next).len() > 1 || !data.parameters.is_empty() || data.label.is_some() {
            return None;
        }
        let link = link_at(function, next)?;
        let is_step = |&insn: &Insn| matches!(function[insn].results(), [result] if link.steps.contains(result));
        (link.value == last.value && data.insns[..data.insns.len() - 1].iter().all(is_step)).then_some(link)
    };
    let first = link_at(function, head)?;
    let second = next_link(&first)?;
    let mut links = vec![first];
    for link in std::iter::successors(Some(second), next_link).take(MOST_TESTS) {
        if links.iter().any(|earlier| earlier.overlaps(&link)) {
            break;
        }
        links.push(link);
    }
    Some(links)
}

fn pays(function: &Function, links: &[Link]) -> bool {
    let ranges = links.iter().flat_map(|link| &link.ranges);
    let (low, high) = ranges.fold((i64::MAX, i64::MIN), |(low, high), range| (low.min(range.0), high.max(range.1)));
    let is_mask = high.abs_diff(low) < function.mode(links[0].value).bits().into()
        && links.iter().all(|link| cfg::are_alike(link.exit(function), links[0].exit(function)));
    links.len() >= if is_mask { FEWEST_FOR_MASK } else { FEWEST_TESTS }
}

fn make_switch(function: &mut Function, links: &[Link]) {
    let mut edges = vec![links[links.len() - 1].onward(function).clone()];
    let (mut cases, mut reached) = (Vec::new(), 1.0);
    for link in links {
        let exit = link.exit(function);
        let edge = (1..edges.len()).find(|&index| cfg::are_alike(&edges[index], exit)).unwrap_or(edges.len());
        if edge == edges.len() {
            edges.push(Edge { probability: 0.0, ..exit.clone() });
        }
        edges[edge].probability += reached * exit.probability;
        reached *= 1.0 - exit.probability;
        cases.extend(link.ranges.iter().map(|&(low, high)| Case { low, high, edge: edge as u32 }));
    }
    edges[0].probability = reached;
    cases.arrange_by_key(|case| case.low);
    let switch = function.switches.push(SwitchData { cases, ..Default::default() });

    let mut builder = Builder::new(function, links[0].block);
    let branch = builder[links[0].block].insns.pop().expect("it ends in a branch");
    builder.locate_at(branch);
    for link in &links[1..] {
        let last = builder[link.block].insns.len() - 1;
        for step in builder[link.block].insns.drain(..last).collect::<Vec<_>>() {
            speculate(&mut builder, step);
            builder.keep(step);
        }
    }
    builder.terminate(Op::Switch(switch), &[links[0].value], edges);
}
