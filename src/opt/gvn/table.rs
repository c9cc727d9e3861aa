//! The computations that a preorder walk of the dominator tree has passed.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rcc_rtl::analysis::Dominators;
use rcc_rtl::{Block, Function, Insn, InsnData, Op, Value};
use rustc_hash::FxBuildHasher;

/// An entry that does not dominate the walk never will again, so it is overwritten and nothing is ever removed.
pub struct Table {
    entries: HashTable<(u64, Insn)>,
}

impl Table {
    /// Has room for about as many computations as the blocks hold.
    pub fn for_blocks(function: &Function, blocks: &[Block]) -> Table {
        let capacity = blocks.iter().map(|&block| function[block].insns.len() / 2).sum();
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

/// It is the same for an insn and its mirror image.
#[inline]
fn hash(data: &InsnData) -> u64 {
    match (data.op, data.arguments()) {
        (Op::Pure(code), &[left, right]) => {
            let operation = if code.is_comparison() { 0 } else { code as u8 };
            FxBuildHasher.hash_one((operation, left.min(right), left.max(right)))
        }
        (Op::Pure(code), &[only]) => FxBuildHasher.hash_one((code as u8, only)),
        (Op::Call(_), arguments) => FxBuildHasher.hash_one(arguments),
        general => FxBuildHasher.hash_one(general),
    }
}

fn are_equal(function: &Function, first: Insn, second: Insn) -> bool {
    let (first, second) = (&function[first], &function[second]);
    let mode = |&result: &Value| function.mode(result);
    let is_same_operation = match (first.op, second.op) {
        (Op::Call(first), Op::Call(second)) => function[first].signature == function[second].signature,
        (first, second) => first == second,
    };
    let is_same = is_same_operation && first.arguments() == second.arguments();
    let is_mirror = || mirrored(first.op) == Some(second.op) && first.arguments().iter().rev().eq(second.arguments());
    (is_same || is_mirror())
        && first.access == second.access
        && first.results().iter().map(mode).eq(second.results().iter().map(mode))
}
