//! Values that are used before they are set.

use rcc_base::Warning;
use rcc_front::ObjectId;

use super::Judge;
use crate::graph::{Block, Guard, Node, Value};
use crate::witness::Origin;

impl Judge<'_> {
    pub(super) fn check_use(&mut self, value: Value) {
        let (analysis, value) = (self.analysis, self.analysis.graph.resolve(value));
        if let Node::Undefined(object) = analysis.graph.node(value) {
            let home = analysis.graph.values[value].block;
            if !self.is_guarded_since(home) {
                self.report_unset(object, true);
            } else if !self.reported_objects.contains(&object)
                && self.search().and_then(|mut it| it.find(self.event.block, Origin::Value(value, &|_| true))).is_some()
            {
                self.report_unset(object, false);
            }
            return;
        }
        if !analysis.may_be_undefined[value] || self.level(Warning::MaybeUninitialized).is_none() {
            return;
        }
        let Some(mut search) = self.search() else { return };
        // GCC takes a variable that is one constant or nothing to be that constant, so any doubt must be resolved here.
        let mut ranges =
            analysis.incoming(value).filter(|it| !analysis.may_be_undefined[it.1]).map(|it| analysis.range(it.1, it.0));
        let is_constant = ranges.next().is_some_and(|first| first.constant().is_some() && ranges.all(|it| it == first));
        if is_constant && self.is_guarded_since(analysis.graph.values[value].block) {
            return;
        }
        let is_undefined = |it| matches!(analysis.graph.node(it), Node::Undefined(_));
        let Some(source) = search.find(self.block(), Origin::Value(value, &is_undefined)) else { return };
        // Which elements of an array a loop has set is not known, and GCC lets a structure be set in part on some paths.
        if let Node::Undefined(object) = analysis.graph.node(source)
            && (analysis.unit.types.is_scalar(analysis.unit[object].ty) || !search.offers_choice(value, self.block()))
        {
            self.report_unset(object, false);
        }
    }

    pub(super) fn check_copied(&mut self, contents: Value) {
        if let Node::Undefined(object) = self.analysis.graph.node(contents) {
            self.report_unset(object, false);
        }
    }

    /// GCC takes any earlier call to have set an object whose address escapes, and programs that write out a buffer of
    /// whatever is there rely on that. In a loop, this call is an earlier one.
    pub(super) fn check_shown(&mut self, contents: Value) {
        let is_in_loop = || self.dominators().any(|block| self.analysis.is_loop_header(block));
        let is_first = self.time <= self.first_call;
        if is_first && matches!(self.analysis.graph.node(contents), Node::Undefined(_)) && !is_in_loop() {
            self.check_copied(contents);
        }
    }

    /// The event's block, and then those that dominate it.
    fn dominators(&self) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(self.block()), |&it| {
            Some(self.analysis.order.parent(it)).filter(|&parent| parent != it)
        })
    }

    /// Whether a condition lies between a block and the event, which it dominates.
    pub(super) fn is_guarded_since(&self, top: Block) -> bool {
        let mut blocks = self.dominators().take_while(|&it| it != top);
        blocks.any(|block| !matches!(self.analysis.graph.blocks[block].guard, Guard::Nothing))
    }

    fn report_unset(&mut self, id: ObjectId, is_certain: bool) {
        let object = &self.analysis.unit[id];
        let (warning, verb) =
            if is_certain { (Warning::Uninitialized, "is") } else { (Warning::MaybeUninitialized, "may be") };
        if !object.name.is_empty() && self.reported_objects.insert(id) {
            self.reported_lines.retain(|entry| entry.0 != warning);
            let note = (object.location, format!("'{}' was declared here", object.name));
            self.report_with_note(warning, format!("'{}' {verb} used uninitialized", object.name), Some(note));
        }
    }
}
