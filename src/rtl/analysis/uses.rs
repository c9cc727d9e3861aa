//! How often each value is used.

use cranelift_entity::SecondaryMap;

use crate::{Function, Value};

/// Counts the uses by insns and by edges.
pub fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = SecondaryMap::new();
    counts.resize(function.value_count());
    for &block in &function.layout {
        for &insn in &function[block].insns {
            function[insn].arguments().iter().for_each(|&argument| counts[argument] += 1);
        }
        for edge in &function[block].edges {
            edge.arguments.iter().for_each(|&argument| counts[argument] += 1);
        }
    }
    counts
}
