//! The warnings that follow the flow of data: uninitialized values, bounds, strings, and the lifetimes of objects.
//!
//! Each function's tree becomes a small [`graph`] of its own, which keeps C's names and types and is thrown away
//! afterwards. So the warnings are the same at every level, and cannot change the code.
//!
//! 1. [`build`] makes blocks, values and events, and inlines small callees.
//! 2. [`ssa`] connects each read of a variable with its writes.
//! 3. [`propagate`] goes once over the blocks, and finds which can run and the [`range`] of each value.
//! 4. [`check`] judges each event, by what [`memory`] knows of its pointers.
//!
//! A fault is reported only if it happens for every value that the ranges allow, or on a path for which [`witness`]
//! finds inputs. What is not understood is an unknown value, of which nothing is said.
//!
//! It depends on `rcc-front`, and assumes that the checker has found no error.

mod build;
mod check;
mod graph;
mod memory;
mod propagate;
mod range;
mod ssa;
mod witness;

use rcc_base::{Arrange, Diagnostics, Warning};
use rcc_front::{FunctionId, TranslationUnit};
use rustc_hash::FxHashSet;

/// The analysis runs if one of these is asked for. Those that are on by default do not start it.
#[rustfmt::skip]
const WARNINGS: &[Warning] = {
    use Warning::*;
    &[
        AggressiveLoopOptimizations, AllocSizeLargerThan, AllocZero, AllocaLargerThan, ArrayBounds, DanglingPointer,
        FormatOverflow, FormatTruncation, FreeNonheapObject, InfiniteRecursion, MaybeUninitialized, MismatchedDealloc,
        Nonnull, NonnullCompare, NullDereference, Restrict, ReturnLocalAddr, StringCompare, StringopOverflow,
        StringopOverread, StringopTruncation, Uninitialized, UseAfterFree, VlaLargerThan, ZeroLengthBounds,
    ]
};

/// Warns of the faults in a unit's functions. An inline function is looked at only if another one uses it.
pub fn check(unit: &TranslationUnit, diagnostics: &Diagnostics) {
    if !WARNINGS.iter().any(|&warning| diagnostics.is_requested(warning)) {
        return;
    }
    let is_root = |&id: &FunctionId| {
        unit[id].body.is_some() && (!unit[id].is_inline || unit[id].symbol.emission == rcc_front::Emission::Always)
    };
    let mut pending: Vec<_> = unit.functions.keys().filter(is_root).collect();
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    let (mut shared, mut found) = (build::Shared::new(unit), Vec::new());
    while let Some(function) = pending.pop() {
        if diagnostics.sources().is_in_system_header(diagnostics.sources().expansion_point(unit[function].location)) {
            continue;
        }
        let Some(mut graph) = build::build(unit, function, &mut shared) else { continue };
        pending.extend(graph.mentioned.iter().filter(|&&other| seen.insert(other)));
        if let Some(order) = ssa::construct(&mut graph)
            && let Some(analysis) = propagate::run(unit, graph, order)
        {
            found.extend(check::run(&analysis, function, diagnostics));
        }
    }
    found.arrange_by_key(|diagnostic| diagnostics.sources().expansion_point(diagnostic.location));
    found.into_iter().for_each(|diagnostic| diagnostics.report(diagnostic));
}
