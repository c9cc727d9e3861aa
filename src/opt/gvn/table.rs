//! The computations that a preorder walk of the dominator tree has passed.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rcc_rtl::analysis::Dominators;
use rcc_rtl::{Function, Insn, InsnData, Op};
use rustc_hash::FxHasher;

/// An entry that does not dominate the walk never will again, so it is overwritten and nothing is ever removed.
#[derive(Default)]
pub struct Table {
    entries: HashTable<(u64, Insn)>,
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Table {
        Table { entries: HashTable::with_capacity(capacity) }
    }

    /// An earlier insn that computes what `insn` does, and dominates it.
    pub fn find(&self, function: &Function, dominators: &Dominators, insn: Insn) -> Option<Insn> {
        let data = &function[insn];
        let hash = hash(data);
        let &(_, earlier) = self.entries.find(hash, |entry| entry.0 == hash && are_equal(function, entry.1, insn))?;
        dominators.dominates(function[earlier].block, data.block).then_some(earlier)
    }

    pub fn insert(&mut self, function: &Function, insn: Insn) {
        let hash = hash(&function[insn]);
        match self.entries.entry(hash, |entry| entry.0 == hash && are_equal(function, entry.1, insn), |entry| entry.0) {
            Entry::Occupied(mut entry) => entry.get_mut().1 = insn,
            Entry::Vacant(entry) => _ = entry.insert((hash, insn)),
        }
    }
}

/// The operation that gives the same with its two operands exchanged.
fn mirrored(op: Op) -> Option<Op> {
    match op {
        Op::Pure(code) if code.is_commutative() || code.is_comparison() => Some(Op::Pure(code.swapped())),
        _ => None,
    }
}

fn hash(data: &InsnData) -> u64 {
    let mut hasher = FxHasher::default();
    match (data.op, mirrored(data.op), data.arguments()) {
        (_, Some(op), &[left, right]) if left > right => (op, right, left).hash(&mut hasher),
        (op, _, &[left, right]) if !matches!(op, Op::Call(_)) => (op, left, right).hash(&mut hasher),
        (Op::Call(_), _, arguments) => arguments.hash(&mut hasher),
        (op, _, arguments) => (op, arguments).hash(&mut hasher),
    }
    hasher.finish()
}

fn are_equal(function: &Function, first: Insn, second: Insn) -> bool {
    let (first, second) = (&function[first], &function[second]);
    let modes = |data: &'_ InsnData| {
        data.results().iter().map(|&result| function.mode(result)).collect::<smallvec::SmallVec<[_; 4]>>()
    };
    let is_same_operation = match (first.op, second.op) {
        (Op::Call(first), Op::Call(second)) => function[first].signature == function[second].signature,
        (first, second) => first == second,
    };
    let is_same = is_same_operation && first.arguments() == second.arguments();
    let is_mirror = || mirrored(first.op) == Some(second.op) && first.arguments().iter().rev().eq(second.arguments());
    (is_same || is_mirror()) && first.access == second.access && modes(first) == modes(second)
}
