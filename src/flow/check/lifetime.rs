//! Pointers that outlive their object, and releases of what was not allocated so.

use rcc_base::Warning;
use rcc_front::{ExpressionId, FunctionId, Storage};

use super::Judge;
use crate::graph::{Call, Event, EventKind, Node, Value};
use crate::memory::{Base, Target};
use crate::range::Range;
use crate::witness::Origin;

/// How many of the latest releases of a pointer are considered, and how many blocks may follow a store that escapes.
const RELEASE_LIMIT: usize = 4;
const TAIL_LIMIT: usize = 16;

impl Judge<'_> {
    /// The position of the argument that a call releases.
    fn released(&self, call: &Call) -> Option<usize> {
        let by_contract = || self.analysis.unit.contract(call.callee)?.releases.filter(|&it| it < call.arguments.len());
        if matches!(call.library, Some("free" | "realloc")) { Some(0) } else { by_contract() }
    }

    pub(super) fn check_pointer_arguments(&mut self, call: &Call) {
        let (analysis, unit) = (self.analysis, self.analysis.unit);
        let released = self.released(call);
        let is_visible =
            call.library.is_none() && unit.direct_callee(call.callee).is_some_and(|it| unit[it].body.is_some());
        for (position, (&value, &written)) in call.arguments.iter().zip(&call.written).enumerate() {
            if unit.types.is_pointer(unit[written].ty) && (!is_visible || released == Some(position)) {
                self.check_lifetime(value, &analysis.targets(value, self.block()));
            }
        }
        let Some(pointer) = released.map(|position| call.arguments[position]) else { return };
        let targets = analysis.targets(pointer, self.block());
        let problems: Option<Vec<_>> = targets.iter().map(|&target| self.misuse(call, target)).collect();
        if let Some((warning, problem)) = problems.and_then(|mut all| all.pop()) {
            self.report(warning, format!("{} called on {problem}", self.callee_name(call)));
        }
        if let [Target { base: Base::Value(value), offset: Range::ZERO, .. }] = targets[..] {
            self.releases.entry(value).or_default().push(self.time);
        }
    }

    /// Why a call must not release a target.
    fn misuse(&self, call: &Call, target: Target) -> Option<(Warning, String)> {
        let (unit, graph) = (self.analysis.unit, &self.analysis.graph);
        let source = match target.base {
            Base::Null => return None,
            Base::Value(value) if !matches!(graph.node(value), Node::Stack(..) | Node::Function(_)) => {
                if let Node::Result(source) = graph.node(value) {
                    &graph.calls[source]
                } else {
                    return None;
                }
            }
            base => return Some((Warning::FreeNonheapObject, format!("unallocated object {}", self.described(base)))),
        };
        let is_standard =
            matches!(source.library, Some("malloc" | "calloc" | "realloc" | "aligned_alloc" | "strdup" | "strndup"));
        let stated = unit.contract(source.callee).map_or(&[][..], |it| &it.deallocators);
        let is_free = |function: FunctionId| matches!(unit[function].library, Some("free" | "realloc"));
        let releaser = unit.direct_callee(call.callee)?;
        // A function that reallocates goes with whatever may release its own result.
        let partners = unit.contract(call.callee).map_or(&[][..], |it| &it.deallocators);
        let suits = |other: FunctionId| {
            other == releaser || is_free(other) && is_free(releaser) || partners.iter().any(|it| it.0 == other)
        };
        let is_matched = stated.iter().any(|it| suits(it.0))
            || is_standard && (is_free(releaser) || partners.iter().any(|it| is_free(it.0)));
        if !is_standard && stated.is_empty() {
            None
        } else if !is_matched {
            Some((Warning::MismatchedDealloc, "pointer returned from a mismatched allocation function".to_owned()))
        } else {
            (!target.offset.contains(Range::ZERO))
                .then(|| (Warning::FreeNonheapObject, format!("pointer with nonzero offset {}", target.offset)))
        }
    }

    /// A use of a pointer.
    pub(super) fn check_lifetime(&mut self, value: Value, targets: &[Target]) {
        let (analysis, block, time) = (self.analysis, self.block(), self.time);
        let dead = |target: &Target| {
            let object = analysis.local(target.base).flatten()?;
            analysis.graph.lifetimes.get(&object).is_some_and(|it| !it.contains(&time)).then_some(target.base)
        };
        if let Some(base) = targets.iter().find_map(dead) {
            let is_dead = |source| analysis.targets(source, block).iter().all(|it| dead(it).is_some());
            let origin = Origin::Value(analysis.graph.resolve(value), &is_dead);
            if is_dead(value) {
                self.report(Warning::DanglingPointer, format!("using a dangling pointer to {}", self.described(base)));
            } else if self.level(Warning::DanglingPointer) > Some(1)
                && self.search().and_then(|mut it| it.find(block, origin)).is_some()
            {
                self.report(
                    Warning::DanglingPointer,
                    format!("a dangling pointer to {} may be used", self.described(base)),
                );
            }
        }
        let [Target { base: Base::Value(pointer), .. }] = *targets else { return };
        let Some(releases) = self.releases.get(&pointer) else { return };
        for time in releases.iter().rev().take(RELEASE_LIMIT).copied().collect::<Vec<_>>() {
            self.check_use_after(time, pointer);
        }
    }

    fn check_use_after(&mut self, time: usize, pointer: Value) {
        let (analysis, release) = (self.analysis, self.analysis.graph.events[time]);
        let (EventKind::Call(id), Some(level)) = (release.kind, self.level(Warning::UseAfterFree)) else { return };
        let call = &analysis.graph.calls[id];
        // A reallocation that fails leaves the old object.
        let result = analysis.graph.values[call.result].format.is_some()
            && call.library != Some("free")
            && analysis.unit.allocation_size(call.callee).is_some();
        let is_certain =
            analysis.order.dominates(release.block, self.block()) && (!result || self.range(call.result).low > 0);
        if self.range(pointer) == Range::ZERO
            || level < 2 && is_certain && !result && self.is_guarded_since(release.block)
            || !is_certain && (level < 2 || analysis.order.precedes(self.block(), release.block))
        {
            return;
        }
        if !is_certain {
            let Some(mut search) = self.search() else { return };
            search.nonzero = result.then_some(call.result);
            if search.find(self.block(), Origin::Block(release.block)).is_none() {
                return;
            }
        }
        let (name, verb) = (self.callee_name(call), if is_certain { "" } else { "may be " });
        let note = (release.location, format!("call to {name} here"));
        self.report_with_note(Warning::UseAfterFree, format!("pointer {verb}used after {name}"), Some(note));
    }

    pub(super) fn check_return(&mut self, value: Value, written: ExpressionId) {
        let (analysis, block, value) = (self.analysis, self.block(), self.analysis.graph.resolve(value));
        // The checker has reported what is plain to see.
        if !analysis.unit.types.is_pointer(analysis.unit[written].ty)
            || analysis.unit.plainly_addressed_local(written).is_some()
        {
            return;
        }
        let targets = analysis.targets(value, block);
        let is_local = |target: &Target| analysis.local(target.base).is_some();
        let accepts = |source| analysis.targets(source, block).iter().all(is_local);
        if targets.iter().all(is_local) {
            self.report(Warning::ReturnLocalAddr, "function returns address of local variable");
        } else if !targets.iter().any(is_local) {
            self.check_lifetime(value, &targets);
        } else if self.search().and_then(|mut search| search.find(block, Origin::Value(value, &accepts))).is_some() {
            self.report(Warning::ReturnLocalAddr, "function may return address of local variable");
        }
    }

    /// A store of a local's address in what outlives the function, after which the function only returns.
    pub(super) fn check_escape(&mut self, pointer: Value, value: Value) {
        let (analysis, graph, mut block) = (self.analysis, &self.analysis.graph, self.block());
        let Some(source) = analysis.target(value, block).filter(|it| analysis.local(it.base).is_some()) else { return };
        let Some(destination) = analysis.target(pointer, block) else { return };
        let outlives = match destination.base {
            // GCC 12 is quiet about a member, so programs that note the top of their stack in one turn the warning off
            // only for later versions, which rcc does not claim to be.
            Base::Object(object) => {
                analysis.unit[object].storage != Storage::Automatic
                    && analysis.unit.types.is_scalar(analysis.unit[object].ty)
            }
            Base::Value(value) => matches!(graph.node(value), Node::Parameter(_)),
            _ => false,
        };
        let is_elsewhere = |target: Target| match target.base {
            _ if target.base == destination.base => false,
            Base::Value(value) => matches!(graph.node(value), Node::Parameter(_)),
            _ => true,
        };
        let may_undo = |event: &Event| match event.kind {
            EventKind::Store { pointer, .. } => !analysis.target(pointer, event.block).is_some_and(is_elsewhere),
            kind => matches!(kind, EventKind::Call(_) | EventKind::Hidden),
        };
        let mut events = self.time + 1..graph.blocks[block].events.end;
        for _ in 0..TAIL_LIMIT {
            if !outlives || graph.events[events].iter().any(may_undo) {
                return;
            } else if graph.blocks[block].returns {
                let place = if let Base::Object(_) = destination.base {
                    self.described(destination.base)
                } else {
                    "what a parameter points to".to_owned()
                };
                return self.report(
                    Warning::DanglingPointer,
                    format!("storing the address of {}, which is local, in {place}", self.described(source.base)),
                );
            }
            let [next] = graph.blocks[block].successors[..] else { return };
            (block, events) = (next, graph.blocks[next].events.clone());
        }
    }
}
