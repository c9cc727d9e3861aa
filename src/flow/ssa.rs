//! Dominators, and the construction of SSA form by their frontiers (Cytron and others; Cooper, Harvey and Kennedy).

use cranelift_entity::{EntityRef, SecondaryMap};
use rcc_base::Arrange;
use smallvec::{SmallVec, smallvec};

use crate::graph::{Block, Graph, Node, Step, Value, ValueData, Variable};

/// How many steps of work each block and value is allowed, so that the time stays linear.
const WORK_FACTOR: usize = 64;
const UNREACHED: u32 = u32::MAX;

/// The blocks that edges lead to from the entry.
pub struct Order {
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    position: SecondaryMap<Block, u32>,
    /// By position.
    parents: Vec<u32>,
    /// The numbers that a walk of the dominator tree gives a block and those under it.
    spans: SecondaryMap<Block, (u32, u32)>,
}

impl Order {
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.spans[above];
        (start..end).contains(&self.spans[below].0)
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.position[block] != UNREACHED
    }

    pub fn precedes(&self, first: Block, second: Block) -> bool {
        self.position[first] < self.position[second]
    }

    /// The immediate dominator, or for the entry itself.
    pub fn parent(&self, block: Block) -> Block {
        self.blocks[self.parents[self.position[block] as usize] as usize]
    }
}

struct Budget(usize);

impl Budget {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.0 = self.0.checked_sub(work)?;
        Some(())
    }
}

fn find_order(graph: &Graph, budget: &mut Budget) -> Option<Order> {
    let mut position = SecondaryMap::with_default(UNREACHED);
    let (mut blocks, mut stack) = (Vec::new(), vec![(Block::new(0), 0)]);
    while let Some((block, next)) = stack.pop() {
        position[block] = 0;
        // Going backward leaves the blocks near the order of the source.
        match graph.blocks[block].successors.iter().rev().nth(next) {
            Some(&successor) if position[successor] == UNREACHED => stack.extend([(block, next + 1), (successor, 0)]),
            Some(_) => stack.push((block, next + 1)),
            None => blocks.push(block),
        }
    }
    blocks.reverse();
    blocks.iter().zip(0..).for_each(|(&block, index)| position[block] = index);
    let mut parents = vec![UNREACHED; blocks.len()];
    parents[0] = 0;
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (index, &block) in blocks.iter().enumerate().skip(1) {
            let mut parent = UNREACHED;
            for mut other in graph.blocks[block].predecessors.iter().rev().map(|&it| position[it]) {
                if parents.get(other as usize).is_none_or(|&it| it == UNREACHED) {
                    continue;
                } else if parent == UNREACHED {
                    parent = other;
                }
                while parent != other {
                    let deeper = if parent > other { &mut parent } else { &mut other };
                    *deeper = parents[*deeper as usize];
                    budget.spend(1)?;
                }
            }
            has_changed |= std::mem::replace(&mut parents[index], parent) != parent;
        }
        budget.spend(blocks.len())?;
    }
    let mut sizes = vec![1; blocks.len()];
    (1..blocks.len()).rev().for_each(|index| sizes[parents[index] as usize] += sizes[index]);
    let (mut spans, mut free) = (SecondaryMap::with_default((UNREACHED, UNREACHED)), vec![0; blocks.len()]);
    for (index, &block) in blocks.iter().enumerate() {
        let start = free[parents[index] as usize];
        free[parents[index] as usize] += sizes[index];
        (spans[block], free[index]) = ((start, start + sizes[index]), start + 1);
    }
    Some(Order { blocks, position, parents, spans })
}

fn place_phis(graph: &mut Graph, order: &Order, unknown: Value, budget: &mut Budget) -> Option<()> {
    let mut frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>> = SecondaryMap::new();
    let mut writers: SecondaryMap<Variable, SmallVec<[Block; 4]>> = SecondaryMap::new();
    let mut readers: SecondaryMap<Variable, Option<Block>> = SecondaryMap::new();
    for &block in &order.blocks {
        for mut runner in graph.blocks[block].predecessors.iter().copied().filter(|&it| order.is_reached(it)) {
            while runner != order.parent(block) && frontiers[runner].last() != Some(&block) {
                frontiers[runner].push(block);
                runner = order.parent(runner);
                budget.spend(1)?;
            }
        }
        for &step in &graph.steps[graph.blocks[block].steps.clone()] {
            match step {
                Step::Read(variable, _) => readers[variable] = Some(block),
                Step::Write(variable, _) if writers[variable].last() != Some(&block) => writers[variable].push(block),
                Step::Write(..) => {}
            }
        }
    }
    for (variable, &format) in graph.variables.iter().filter(|&(variable, _)| readers[variable].is_some()) {
        let mut pending = std::mem::take(&mut writers[variable]);
        // A phi that the first write does not dominate lies outside the variable's scope, or before it is declared.
        let Some(&home) = pending.first() else { continue };
        let is_declared_first = pending.iter().all(|&it| order.dominates(home, it));
        while let Some(writer) = pending.pop() {
            budget.spend(frontiers[writer].len())?;
            for &block in &frontiers[writer] {
                let data = &mut graph.blocks[block];
                let is_in_scope = !is_declared_first || block != home && order.dominates(home, block);
                if is_in_scope && data.phis.last().is_none_or(|last| last.0 != variable) {
                    budget.spend(data.predecessors.len())?;
                    let phi = graph.values.push(ValueData { node: Node::Phi, format, block });
                    data.phis.push((variable, phi));
                    graph.phis.insert(phi, smallvec![unknown; data.predecessors.len()]);
                    pending.push(block);
                }
            }
        }
    }
    Some(())
}

/// Makes each read a copy of the write or the phi that reaches it. Yields nothing if that takes too long.
pub fn construct(graph: &mut Graph) -> Option<Order> {
    let mut budget = Budget(WORK_FACTOR * (graph.blocks.len() + graph.values.len()));
    let order = find_order(graph, &mut budget)?;
    let unknown = graph.values.push(ValueData { node: Node::Unknown, format: None, block: Block::new(0) });
    place_phis(graph, &order, unknown, &mut budget)?;
    // An edge to a block with phis is the only one from its source.
    let mut edge_numbers = SecondaryMap::<Block, usize>::new();
    for data in graph.blocks.values().filter(|data| !data.phis.is_empty()) {
        data.predecessors.iter().enumerate().for_each(|(number, &from)| edge_numbers[from] = number);
    }
    let mut walk = order.blocks.clone();
    walk.arrange_by_key(|&block| order.spans[block].0);
    let mut current = SecondaryMap::<Variable, Option<Value>>::new();
    let mut undo: Vec<(Block, Variable, Option<Value>)> = Vec::new();
    for block in walk {
        while let Some((_, variable, old)) = undo.pop_if(|entry| !order.dominates(entry.0, block)) {
            current[variable] = old;
        }
        let data = &graph.blocks[block];
        let phis = data.phis.iter().map(|&(variable, phi)| Step::Write(variable, phi));
        for step in phis.chain(graph.steps[data.steps.clone()].iter().copied()) {
            match step {
                Step::Write(variable, value) => undo.push((block, variable, current[variable].replace(value))),
                Step::Read(variable, value) => {
                    graph.values[value].node = current[variable].map_or(Node::Unknown, Node::Copy)
                }
            }
        }
        for &(variable, phi) in data.successors.iter().flat_map(|&successor| &graph.blocks[successor].phis) {
            graph.phis.get_mut(&phi)?[edge_numbers[block]] = current[variable].unwrap_or(unknown);
        }
    }
    Some(order)
}
