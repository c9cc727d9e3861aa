//! Functions of integers, as lists of RTL's operations.

use std::rc::Rc;

use indexmap::IndexSet;
use rcc_machine::evaluate::{evaluate, on_words};
use rcc_machine::{Code, FormulaKind, FormulaStep, Machine, Mode, StoredFormula};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub type NodeId = u32;
pub type Table = Rc<[u8]>;

/// What an unknown value is taken to be in a trial.
const ARBITRARY: u128 = 0x5bd1_e995_9e37_79b9_7f4a_7c15_c2b2_ae35;

/// Most graphs have no more nodes than this, and are quicker to search than to hash.
const FEW_NODES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Input(u32),
    Constant(u128),
    Operation(Code),
    /// The bytes of that table at the operand's offset, taken modulo a power of two that covers the table.
    Lookup(u32),
    /// What a loop that has not ended gives. Nothing that depends on it can be proved.
    Unknown(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Node {
    pub kind: Kind,
    pub mode: Mode,
    operands: [NodeId; 3],
}

impl std::hash::Hash for Node {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.digest());
    }
}

impl Node {
    /// Searches spend much of their time in hashing and comparing nodes, so each is first folded into one word.
    #[inline]
    fn digest(&self) -> u64 {
        let [first, second, third] = self.operands.map(u64::from);
        let own = match self.kind {
            Kind::Input(number) | Kind::Lookup(number) | Kind::Unknown(number) => !u64::from(number),
            Kind::Constant(bits) => bits as u64 ^ (bits >> 64) as u64,
            Kind::Operation(code) => code as u64,
        };
        own ^ first << 8 ^ second << 24 ^ third << 40 ^ (self.mode as u64) << 56
    }

    pub fn operands(&self) -> &[NodeId] {
        &self.operands[..match self.kind {
            Kind::Operation(code) => code.format().len(),
            Kind::Lookup(_) => 1,
            _ => 0,
        }]
    }
}

/// Nodes follow their operands, and the last gives the value.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Formula {
    pub nodes: Vec<Node>,
    pub tables: Vec<Table>,
}

/// The bytes at an offset, as a number. Those beyond the table are zero.
pub fn read_table(table: &[u8], offset: usize, mode: Mode) -> u128 {
    let byte = |index: usize| u128::from(table.get(offset + index).copied().unwrap_or(0));
    (0..mode.bytes() as usize).rev().fold(0, |bits, index| bits << 8 | byte(index))
}

impl Formula {
    pub fn root(&self) -> &Node {
        &self.nodes[self.nodes.len() - 1]
    }

    /// Whether its value is one of two others.
    pub fn is_choice(&self) -> bool {
        use Code::*;
        let mut node = self.root();
        while let Kind::Operation(SignExtend | ZeroExtend | Truncate) = node.kind {
            node = &self.nodes[node.operands[0] as usize];
        }
        matches!(node.kind, Kind::Operation(IfThenElse | Smin | Smax | Umin | Umax | Abs))
    }

    /// Whether it reads only the low 32 bits of its inputs, and gives the sign extension of 32 bits.
    pub fn is_narrow(&self) -> bool {
        let operands = |node: &Node| node.operands().iter().map(|&id| self.nodes[id as usize]).collect::<Vec<_>>();
        let reads_wide = |node: &Node| {
            let cuts_down = node.kind == Kind::Operation(Code::Truncate) && node.mode <= Mode::SI;
            !cuts_down && operands(node).iter().any(|it| matches!(it.kind, Kind::Input(_)) && it.mode > Mode::SI)
        };
        let root = self.root();
        root.kind == Kind::Operation(Code::SignExtend)
            && operands(root)[0].mode <= Mode::SI
            && !self.nodes.iter().any(reads_wide)
    }

    pub fn operation_count(&self) -> usize {
        self.nodes.iter().filter(|node| !node.operands().is_empty()).count()
    }

    /// Without the changes of width that take no instruction.
    pub fn costly_operation_count(&self) -> usize {
        let is_free = |node: &&Node| matches!(node.kind, Kind::Operation(Code::SignExtend | Code::Truncate));
        self.operation_count() - self.nodes.iter().filter(is_free).count()
    }

    pub fn constants(&self) -> impl Iterator<Item = i64> + '_ {
        self.nodes.iter().filter_map(|node| match node.kind {
            Kind::Constant(bits) => Some(node.mode.wrap(bits as i64)),
            _ => None,
        })
    }

    pub fn products(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.kind == Kind::Operation(Code::Mult))
    }

    pub fn constant_factors(&self) -> impl Iterator<Item = i64> + '_ {
        self.products().filter_map(|product| match self.nodes[product.operands[1] as usize].kind {
            Kind::Constant(bits) => Some(product.mode.wrap(bits as i64)),
            _ => None,
        })
    }

    /// Leaves the value of each node in `values`. `None` means that some operation is not defined for its operands.
    pub fn evaluate(&self, inputs: &[u128], values: &mut Vec<u128>) -> Option<u128> {
        self.evaluate_with(|index| inputs[index], values)
    }

    pub fn evaluate_with(&self, input: impl Fn(usize) -> u128, values: &mut Vec<u128>) -> Option<u128> {
        values.resize(self.nodes.len(), 0);
        let values = &mut values[..self.nodes.len()];
        for (position, node) in self.nodes.iter().enumerate() {
            let bits = match node.kind {
                Kind::Input(index) => input(index as usize),
                Kind::Constant(bits) => {
                    values[position] = bits;
                    continue;
                }
                Kind::Unknown(_) => ARBITRARY,
                Kind::Lookup(table) => {
                    let table = &self.tables[table as usize];
                    read_table(
                        table,
                        values[node.operands[0] as usize] as usize % table.len().next_power_of_two(),
                        node.mode,
                    )
                }
                Kind::Operation(code) => {
                    let operand = |index: usize| values[node.operands[index] as usize];
                    let first = self.nodes[node.operands[0] as usize].mode;
                    match on_words(code, first, operand(0) as u64, operand(1) as u64) {
                        Some(bits) if node.mode <= Mode::DI => bits.into(),
                        _ if code == Code::IfThenElse => operand(if operand(0) != 0 { 1 } else { 2 }),
                        _ => evaluate(code, node.mode, first, &[0, 1, 2].map(operand)[..code.format().len()])?.bits,
                    }
                }
            };
            values[position] = bits & node.mode.mask();
        }
        values.last().copied()
    }

    pub fn store(&self, machine: &mut Machine) -> StoredFormula {
        let tables: Vec<_> = self.tables.iter().map(|table| machine.add_all(table.iter().copied())).collect();
        let step = |node: &Node| {
            let kind = match node.kind {
                Kind::Input(index) => FormulaKind::Input(index),
                Kind::Constant(bits) => FormulaKind::Constant { low: bits as u64, high: (bits >> 64) as u64 },
                Kind::Operation(code) => FormulaKind::Operation(code),
                Kind::Lookup(table) => FormulaKind::Lookup(tables[table as usize]),
                Kind::Unknown(_) => FormulaKind::Unknown,
            };
            FormulaStep { kind, mode: node.mode, operands: node.operands }
        };
        StoredFormula { steps: machine.add_all(self.nodes.iter().map(step)) }
    }

    pub fn load(machine: &Machine, stored: &StoredFormula) -> Formula {
        let mut formula = Formula { nodes: Vec::new(), tables: Vec::new() };
        for step in &machine[stored.steps] {
            let kind = match step.kind {
                FormulaKind::Input(index) => Kind::Input(index),
                FormulaKind::Constant { low, high } => Kind::Constant(u128::from(high) << 64 | u128::from(low)),
                FormulaKind::Operation(code) => Kind::Operation(code),
                FormulaKind::Unknown => Kind::Unknown(formula.nodes.len() as u32),
                FormulaKind::Lookup(bytes) => {
                    formula.tables.push(machine[bytes].into());
                    Kind::Lookup(formula.tables.len() as u32 - 1)
                }
            };
            formula.nodes.push(Node { kind, mode: step.mode, operands: step.operands });
        }
        formula
    }
}

/// Where formulas are built. Equal nodes are one node, and what is constant is folded.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// Of the [first few](FEW_NODES).
    digests: Vec<u64>,
    /// Of all the others.
    numbers: FxHashMap<Node, NodeId>,
    tables: IndexSet<Table, FxBuildHasher>,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Graph {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.digests.clear();
        self.numbers.clear();
        self.tables.clear();
    }

    pub fn table(&self, index: u32) -> &Table {
        &self.tables[index as usize]
    }

    #[inline]
    fn add(&mut self, kind: Kind, mode: Mode, operands: &[NodeId]) -> NodeId {
        let operands = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0));
        let (node, next) = (Node { kind, mode, operands }, self.nodes.len() as NodeId);
        let digest = node.digest();
        let is_equal = |&(id, &other): &(usize, &u64)| other == digest && self.nodes[id] == node;
        if let Some((id, _)) = self.digests.iter().enumerate().find(is_equal) {
            return id as NodeId;
        } else if self.nodes.len() < FEW_NODES {
            self.digests.push(digest);
        } else if let Some(id) = self.number_or(node, next) {
            return id;
        }
        self.nodes.push(node);
        next
    }

    /// The number of a later node. If it has none, it now has `next`.
    #[inline(never)]
    fn number_or(&mut self, node: Node, next: NodeId) -> Option<NodeId> {
        Some(*self.numbers.entry(node).or_insert(next)).filter(|&id| id != next)
    }

    pub fn input(&mut self, index: usize, mode: Mode) -> NodeId {
        self.add(Kind::Input(index as u32), mode, &[])
    }

    pub fn unknown(&mut self, mode: Mode) -> NodeId {
        self.add(Kind::Unknown(self.nodes.len() as u32), mode, &[])
    }

    pub fn bits(&mut self, mode: Mode, bits: u128) -> NodeId {
        self.add(Kind::Constant(bits & mode.mask()), mode, &[])
    }

    pub fn integer(&mut self, mode: Mode, value: i64) -> NodeId {
        self.bits(mode, i128::from(value) as u128)
    }

    pub fn constant_of(&self, id: NodeId) -> Option<u128> {
        if let Kind::Constant(bits) = self[id].kind { Some(bits) } else { None }
    }

    pub fn lookup(&mut self, table: &Table, offset: NodeId, mode: Mode) -> NodeId {
        if let Some(offset) = self.constant_of(offset) {
            return self.bits(mode, read_table(table, offset as usize % table.len().next_power_of_two(), mode));
        }
        let index = self.tables.insert_full(table.clone()).0;
        self.add(Kind::Lookup(index as u32), mode, &[offset])
    }

    pub fn operation(&mut self, code: Code, mode: Mode, operands: &[NodeId]) -> NodeId {
        let first = self[operands[0]];
        match (code, operands, first.kind) {
            (Code::IfThenElse, &[_, then, otherwise], Kind::Constant(condition)) => {
                return if condition != 0 { then } else { otherwise };
            }
            (Code::IfThenElse, &[_, then, otherwise], _) if then == otherwise => return then,
            (Code::SignExtend | Code::ZeroExtend | Code::Truncate, ..) if first.mode == mode => return operands[0],
            (Code::Truncate, _, Kind::Operation(Code::SignExtend | Code::ZeroExtend))
                if self[first.operands[0]].mode == mode =>
            {
                return first.operands[0];
            }
            _ => {}
        }
        if !matches!(first.kind, Kind::Constant(_)) {
            return self.add(Kind::Operation(code), mode, operands);
        }
        let constants: Option<smallvec::SmallVec<[u128; 3]>> =
            operands.iter().map(|&id| self.constant_of(id)).collect();
        match constants.and_then(|constants| evaluate(code, mode, first.mode, &constants)) {
            Some(outcome) => self.bits(mode, outcome.bits),
            None => self.add(Kind::Operation(code), mode, operands),
        }
    }

    pub fn with_constant(&mut self, code: Code, left: NodeId, right: i64) -> NodeId {
        let mode = self[left].mode;
        let right = self.integer(mode, right);
        self.operation(code, if code.is_comparison() { Mode::SI } else { mode }, &[left, right])
    }

    pub fn resize(&mut self, id: NodeId, mode: Mode, is_signed: bool) -> NodeId {
        let extension = if is_signed { Code::SignExtend } else { Code::ZeroExtend };
        self.operation(if mode < self[id].mode { Code::Truncate } else { extension }, mode, &[id])
    }

    /// A copy of a node whose operands are now these.
    pub fn copy(&mut self, node: &Node, tables: &[Table], operands: &[NodeId]) -> NodeId {
        match node.kind {
            Kind::Operation(code) => self.operation(code, node.mode, operands),
            Kind::Lookup(table) => self.lookup(&tables[table as usize], operands[0], node.mode),
            Kind::Unknown(_) => self.unknown(node.mode),
            kind => self.add(kind, node.mode, &[]),
        }
    }

    /// Applies a formula to inputs, which are truncated or sign-extended to the modes in which it reads them.
    pub fn apply(&mut self, formula: &Formula, inputs: &[NodeId]) -> NodeId {
        let mut copies: smallvec::SmallVec<[NodeId; 16]> = smallvec::SmallVec::with_capacity(formula.nodes.len());
        for node in &formula.nodes {
            copies.push(match node.kind {
                Kind::Input(index) => self.resize(inputs[index as usize], node.mode, true),
                _ => {
                    let operands: smallvec::SmallVec<[NodeId; 3]> =
                        node.operands().iter().map(|&id| copies[id as usize]).collect();
                    self.copy(node, &formula.tables, &operands)
                }
            });
        }
        copies[copies.len() - 1]
    }

    /// `root`, made unknown wherever any loop of the graph has not ended, even one whose result it does not need.
    pub fn once_loops_end(&mut self, root: NodeId) -> NodeId {
        if !self.nodes.iter().any(|node| matches!(node.kind, Kind::Unknown(_))) {
            return root;
        }
        let test = |node: &Node| {
            let is_choice = node.kind == Kind::Operation(Code::IfThenElse);
            (is_choice && matches!(self[node.operands[1]].kind, Kind::Unknown(_))).then_some(node.operands[0])
        };
        let outermost = std::iter::successors(Some(&self[root]), |node| test(node).map(|_| &self[node.operands[2]]));
        let guarded: Vec<NodeId> = outermost.filter_map(test).collect();
        let tests: Vec<NodeId> = self.nodes.iter().filter_map(test).filter(|it| !guarded.contains(it)).collect();
        tests.into_iter().fold(root, |root, goes_on| {
            let (mode, unknown) = (self[root].mode, self.unknown(self[root].mode));
            self.operation(Code::IfThenElse, mode, &[goes_on, unknown, root])
        })
    }

    /// For each node up to `root`, whether that depends on it.
    pub fn cone(&self, root: NodeId) -> Vec<bool> {
        let mut is_needed = vec![false; root as usize + 1];
        is_needed[root as usize] = true;
        for id in (0..=root).rev() {
            if is_needed[id as usize] {
                self[id].operands().iter().for_each(|&operand| is_needed[operand as usize] = true);
            }
        }
        is_needed
    }

    pub fn extract(&self, root: NodeId) -> Formula {
        let nodes = Vec::with_capacity(root as usize + 1);
        let mut formula = Formula { nodes, tables: self.tables.iter().cloned().collect() };
        // A graph that was built for one cut is mostly just its formula.
        if root < u64::BITS {
            formula.nodes.extend_from_slice(&self.nodes[..=root as usize]);
            let is_read = formula.nodes.iter().flat_map(Node::operands).fold(0, |bits: u64, &id| bits | 1 << id);
            if is_read.count_ones() == root {
                return formula;
            }
            formula.nodes.clear();
        }
        let mut numbers = vec![0; root as usize + 1];
        for (id, _) in (0..).zip(self.cone(root)).filter(|&(_, is_needed)| is_needed) {
            let mut node = self[id];
            for index in 0..node.operands().len() {
                node.operands[index] = numbers[node.operands[index] as usize];
            }
            numbers[id as usize] = formula.nodes.len() as NodeId;
            formula.nodes.push(node);
        }
        formula
    }
}
