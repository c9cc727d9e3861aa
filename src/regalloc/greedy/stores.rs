//! Where a split web is stored to its slot.
//!
//! Every path from a definition to a place where the value is only in memory must pass a store. Once stored, the value
//! stays good in the slot through any number of reloads and block parameters. The cheapest set of stores is a minimum
//! cut, of which the inside is where the slot is good; of equal ones the latest is taken, which helps shrink-wrapping.

use rustc_hash::FxHashMap;

use super::assign::Segment;
use super::cost;
use super::cut::Network;
use super::program::Program;
use super::ranges::{AFTER, Point, floor};
use super::webs::Web;

/// More than any frequency.
const CERTAIN: f32 = 1e30;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Site {
    /// After the insn or label whose last point this is.
    After(Point),
    Edge(u32),
}

/// A stretch of one block over which the value is in registers and is not defined again.
struct Run {
    start: Point,
    end: Point,
    is_definition: bool,
}

fn runs(program: &Program, web: &Web, segments: &[Segment]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut definitions = web.uses.iter().filter(|used| used.defines()).map(|used| used.point).peekable();
    for (number, mut start, end) in segments.iter().flat_map(|segment| program.parts(segment.start, segment.end)) {
        while start < end {
            while definitions.next_if(|&point| point < start).is_some() {}
            let is_definition = definitions.next_if_eq(&start).is_some();
            let stop = definitions.peek().map_or(end, |&point| point.min(end));
            match runs.last_mut() {
                Some(last) if last.end == start && !is_definition && start != program.stretch(number).start => {
                    last.end = stop
                }
                _ => runs.push(Run { start, end: stop, is_definition }),
            }
            start = stop;
        }
    }
    runs
}

pub fn place(program: &Program, web: &Web, segments: &[Segment], network: &mut Network) -> Vec<Site> {
    network.clear();
    // Each possible store, with the nodes before and after it.
    let mut sites = Vec::new();
    let mut offer = |network: &mut Network, site, before, after, cost| {
        network.join(before, after, 0.0, cost);
        sites.push((site, before, after));
    };
    let (stale, good) = (network.add_node(f32::NEG_INFINITY), network.add_node(CERTAIN));
    let (mut entries, mut exits) = (FxHashMap::default(), FxHashMap::default());
    let mut blocks = Vec::new();
    for run in runs(program, web, segments) {
        let number = program.number_at(run.start);
        let stretch = program.stretch(number);
        if !run.is_definition && run.start != stretch.start {
            continue;
        }
        let head = if run.is_definition { stale } else { *entries.entry(number).or_insert(network.add_node(0.0)) };
        let is_redefined = || web.uses_between(run.end, run.end + 1).iter().any(|used| used.defines());
        let tail = if run.end == stretch.end {
            Some(*exits.entry(number).or_insert(network.add_node(0.0)))
        } else {
            (web.ranges.contains(run.end) && !is_redefined()).then_some(good)
        };
        if let Some(tail) = tail {
            offer(network, Site::After(floor(run.start) + AFTER), head, tail, stretch.frequency * cost::STORE);
        }
        blocks.push(number);
    }
    blocks.dedup();
    for number in blocks {
        let cost = |edge| program.edge(edge).frequency * cost::STORE + program.edge(edge).detour;
        if let Some(&entry) = entries.get(&number) {
            for &edge in program.arrivals(number) {
                let before = if web.flows_along(edge) { exits.get(&program.edge(edge).from) } else { Some(&stale) };
                before.into_iter().for_each(|&before| offer(network, Site::Edge(edge), before, entry, cost(edge)));
            }
        }
        let Some(&exit) = exits.get(&number) else { continue };
        for edge in program.departures(number).filter(|&edge| web.flows_along(edge)) {
            if !entries.contains_key(&program.edge(edge).to) && web.ranges.contains(program.ends_of(edge).1) {
                offer(network, Site::Edge(edge), exit, good, cost(edge));
            }
        }
    }
    network.solve(f32::NEG_INFINITY);
    sites
        .into_iter()
        .filter(|&(_, before, after)| !network.is_inside(before) && network.is_inside(after))
        .map(|(site, ..)| site)
        .collect()
}
