//! Insns of one shape match the same patterns, so the recognizer is asked once for each shape.
//!
//! That fails where it looks into the operation that makes an argument, and then nothing is remembered.

use std::cell::RefCell;
use std::ops::Range;

use rcc_machine::{Id, Pattern, Subject, TargetMachine};
use rustc_hash::FxHashMap;

use super::choose::Method;
use super::graph::{Graph, Node};
use super::shape::{Outline, Shape};

#[derive(Default)]
pub struct Matches {
    by_shape: RefCell<FxHashMap<Shape, Range<usize>>>,
    outlines: RefCell<Vec<Outline>>,
}

impl Matches {
    /// Reports each pattern that the root of a new graph matches, with the way to emit it and its operands.
    pub(super) fn for_each(
        &self,
        machine: &TargetMachine,
        graph: &Graph,
        mut found: impl FnMut(Id<Pattern>, Method, &[Node]),
    ) {
        let (mut by_shape, mut outlines) = (self.by_shape.borrow_mut(), self.outlines.borrow_mut());
        let arguments = graph.root.arguments();
        let mut shape = Shape::of(graph.function, graph.root, |value| graph.code(Node::Value(value)) as i64);
        if let Some(range) = shape.and_then(|shape| by_shape.get(&shape)) {
            for outline in &outlines[range.clone()] {
                found(outline.pattern, outline.method, &outline.nodes_for(arguments)[..outline.count.into()]);
            }
            return;
        }
        let start = outlines.len();
        machine.recognize(graph, Node::Set, |pattern, operands| {
            let Some(method) = Method::of(machine, graph, pattern, operands) else { return };
            found(pattern, method, operands);
            if shape.is_some() && !graph.was_entered.get() {
                match Outline::new(pattern, method, operands, arguments) {
                    Some(outline) => outlines.push(outline),
                    None => shape = None,
                }
            }
        });
        match shape {
            Some(shape) if !graph.was_entered.get() => _ = by_shape.insert(shape, start..outlines.len()),
            _ => outlines.truncate(start),
        }
    }
}
