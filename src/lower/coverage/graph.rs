//! A function's flow as `gcov` sees it, and the arcs of it that need counters.
//!
//! What flows into a node flows out of it. So the arcs of a spanning tree need no counters: their counts follow from the
//! others'. A call may never return, and so ends a node, from which a *fake* arc leads to the exit. Those cannot be
//! counted and go into the tree first; then go the arcs whose counters would cost most.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rcc_base::{Arrange, Name, SourceMap};
use rcc_rtl::{Block, Function, Insn, Op, Purity, checksum};

const ENTRY: usize = 0;
const EXIT: usize = 1;

/// Where an arc's counter would go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    /// Before the insn at this position.
    Before(Block, usize),
    /// In a new block on this edge.
    Edge(Block, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Fake,
    Jump,
    FallThrough,
}

#[derive(Clone, Copy)]
pub struct Arc {
    pub from: usize,
    pub to: usize,
    pub kind: Kind,
    pub site: Site,
    pub is_in_tree: bool,
}

pub struct Graph {
    /// For each node, the files and lines that it has code of.
    pub lines: Vec<Vec<(Name, u32)>>,
    /// In the order of the nodes that they leave.
    pub arcs: Vec<Arc>,
    /// The arcs that stand for the edges of each block that has several.
    branches: Vec<(Block, Range<usize>)>,
}

fn may_not_return(function: &Function, insn: Insn) -> bool {
    matches!(function[insn].op, Op::Call(call) if function[call].purity == Purity::Impure)
}

/// Whether the insn stands for its line. Those that only join things up have the line of whatever came before.
fn has_own_line(op: Op) -> bool {
    !matches!(op, Op::Jump | Op::Unreachable | Op::LifetimeStart(_) | Op::LifetimeEnd(_) | Op::StackRestore)
}

impl Graph {
    pub fn new(function: &Function, sources: &SourceMap) -> Graph {
        let (mut first_nodes, mut predecessors) =
            (SecondaryMap::<Block, usize>::new(), SecondaryMap::<Block, u32>::new());
        let mut count = EXIT + 1;
        for &block in &function.layout {
            first_nodes[block] = count;
            count += 1 + function[block].insns.iter().filter(|&&insn| may_not_return(function, insn)).count();
            function.successors(block).for_each(|successor| predecessors[successor] += 1);
        }
        let mut graph = Graph { lines: vec![Vec::new(); count], arcs: Vec::new(), branches: Vec::new() };
        graph.add(ENTRY, EXIT + 1, Kind::FallThrough, Site::Before(function.entry(), 0));

        for &block in &function.layout {
            let (data, mut node) = (&function[block], first_nodes[block]);
            for (position, &insn) in data.insns.iter().enumerate() {
                if has_own_line(function[insn].op)
                    && let Some(place) = sources.position(function[insn].location)
                    && graph.lines[node].last() != Some(&(place.file, place.line))
                {
                    graph.lines[node].push((place.file, place.line));
                }
                if may_not_return(function, insn) {
                    let after = Site::Before(block, position + 1);
                    graph.add(node, node + 1, Kind::FallThrough, after);
                    graph.add(node, EXIT, Kind::Fake, after);
                    node += 1;
                }
            }
            let (at_end, first) = (Site::Before(block, data.insns.len() - 1), graph.arcs.len());
            if data.edges.is_empty() {
                graph.add(node, EXIT, Kind::Jump, at_end);
            }
            for (index, edge) in data.edges.iter().enumerate() {
                let site = match (function[function.terminator(block)].op, predecessors[edge.target]) {
                    (Op::Jump, _) => at_end,
                    (_, 1) => Site::Before(edge.target, 0),
                    _ => Site::Edge(block, index),
                };
                let target = first_nodes[edge.target];
                graph.add(node, target, if target == node + 1 { Kind::FallThrough } else { Kind::Jump }, site);
            }
            graph.branches.extend((data.edges.len() > 1).then_some((block, first..graph.arcs.len())));
        }
        for lines in &mut graph.lines {
            lines.arrange_by_key(|&(file, line)| (file.as_bytes(), line));
            lines.dedup();
        }
        graph.choose_tree();
        graph
    }

    fn add(&mut self, from: usize, to: usize, kind: Kind, site: Site) {
        self.arcs.push(Arc { from, to, kind, site, is_in_tree: false });
    }

    fn choose_tree(&mut self) {
        fn root(groups: &mut [usize], mut node: usize) -> usize {
            while groups[node] != node {
                groups[node] = groups[groups[node]];
                node = groups[node];
            }
            node
        }
        // All that leaves by the exit came by the entry, as though an arc joined them.
        let mut groups: Vec<usize> = (0..self.lines.len()).collect();
        groups[EXIT] = ENTRY;
        let mut arcs: Vec<&mut Arc> = self.arcs.iter_mut().collect();
        arcs.arrange_by_key(|arc| {
            (arc.kind != Kind::Fake, !matches!(arc.site, Site::Edge(..)), arc.to > arc.from || arc.to == EXIT)
        });
        for arc in arcs {
            let (from, to) = (root(&mut groups, arc.from), root(&mut groups, arc.to));
            (arc.is_in_tree, groups[from]) = (from != to, to);
        }
    }

    /// In the order of their counters.
    pub fn counted(&self) -> impl Iterator<Item = &Arc> {
        self.arcs.iter().filter(|arc| !arc.is_in_tree)
    }

    pub fn branches(&self) -> impl Iterator<Item = (Block, Range<usize>)> {
        self.branches.iter().cloned()
    }

    pub fn checksum(&self) -> u32 {
        let ends = self.arcs.iter().flat_map(|arc| [arc.from, arc.to]);
        checksum(&ends.flat_map(|node| (node as u32).to_le_bytes()).collect::<Vec<u8>>())
    }

    /// The count of every arc, from those of the counted ones. The tree is taken apart from its leaves inwards.
    pub fn solve(&self, counters: &[i64]) -> Vec<i64> {
        let ends = |arc: &Arc| [arc.from, arc.to].map(|node| if node == EXIT { ENTRY } else { node });
        let (mut counts, mut counters) = (vec![0; self.arcs.len()], counters.iter());
        // For each node: its known inflow less its known outflow, how many arcs are unknown, and the xor of their numbers.
        let mut nodes = vec![(0i64, 0, 0); self.lines.len()];
        for (index, arc) in self.arcs.iter().enumerate() {
            counts[index] = if arc.is_in_tree { 0 } else { counters.next().copied().unwrap_or(0) };
            for (node, sign) in ends(arc).into_iter().zip([-1, 1]) {
                let (surplus, unknown, numbers) = &mut nodes[node];
                *surplus = surplus.wrapping_add(counts[index].wrapping_mul(sign));
                if arc.is_in_tree {
                    (*unknown, *numbers) = (*unknown + 1, *numbers ^ index);
                }
            }
        }
        let mut leaves: Vec<usize> = (0..nodes.len()).collect();
        while let Some(leaf) = leaves.pop() {
            let (surplus, 1, index) = nodes[leaf] else { continue };
            let [from, to] = ends(&self.arcs[index]);
            let other = if from == leaf { to } else { from };
            counts[index] = if from == leaf { surplus } else { surplus.wrapping_neg() };
            nodes[leaf].1 = 0;
            nodes[other] = (nodes[other].0.wrapping_add(surplus), nodes[other].1 - 1, nodes[other].2 ^ index);
            leaves.push(other);
        }
        counts
    }
}
