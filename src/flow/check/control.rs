//! A function that calls itself on every path.

use cranelift_entity::SecondaryMap;
use rcc_base::Warning;
use rcc_front::FunctionId;

use super::Judge;
use crate::graph::{Block, EventKind};

impl Judge<'_> {
    pub(super) fn check_recursion(&mut self) {
        let (analysis, graph, unit) = (self.analysis, &self.analysis.graph, self.analysis.unit);
        let function = &unit[self.function];
        // An inline definition that is only for inlining calls the real one.
        if !graph.mentioned.contains(&self.function) || function.symbol.emission == rcc_front::Emission::InlineOnly {
            return;
        }
        let calls = |block: Block, is_wanted: &dyn Fn(FunctionId) -> bool| {
            let is_call = |kind| match kind {
                EventKind::Call(id) => unit.direct_callee(graph.calls[id].callee).is_some_and(is_wanted),
                _ => false,
            };
            graph.events[graph.blocks[block].events.clone()].iter().find(|event| is_call(event.kind))
        };
        let (mut pending, mut is_seen, mut first) =
            (vec![analysis.order.blocks[0]], SecondaryMap::<Block, bool>::new(), None);
        while let Some(block) = pending.pop() {
            if let Some(call) = calls(block, &|it| it == self.function) {
                first.get_or_insert(call.location);
            } else if graph.blocks[block].successors.is_empty()
                || graph.blocks[block].may_stop
                || calls(block, &|it| unit[it].name.as_str().ends_with("longjmp")).is_some()
            {
                return;
            } else {
                pending.extend(
                    graph.blocks[block].successors.iter().filter(|&&next| !std::mem::replace(&mut is_seen[next], true)),
                );
            }
        }
        if let Some(call) = first {
            self.event.location = function.location;
            self.report_with_note(
                Warning::InfiniteRecursion,
                "infinite recursion detected".to_owned(),
                Some((call, "recursive call".to_owned())),
            );
        }
    }
}
