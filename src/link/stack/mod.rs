//! `--print-stack-usage` and `--stack-limit`: the deepest path from each entry point and interrupt handler.
//!
//! The linked code itself is read, through the semantics of the description, so libraries and assembly count just as
//! compiled code does. `scan` finds how deep one function goes and what it calls from what depth; this adds those up.

mod program;
mod scan;
mod step;
mod value;

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use self::program::Program;
use self::scan::{Call, Scanner};
use crate::output::Contents;
use crate::relocate::Rules;
use crate::state::Link;

/// Longer chains of calls are not followed.
const DEPTH_LIMIT: usize = 1000;

/// The deepest path from a function.
#[derive(Clone, Copy, Default)]
struct Deepest {
    bytes: u64,
    /// The call that it goes on through.
    next: Option<Call>,
}

struct Graph<'p> {
    scanner: Scanner<'p>,
    /// What a pointer may lead to, if it is to a function of this program.
    pointed_to: Vec<u64>,
    /// What the entry points reach. Where one of these returns from a trap, it starts the program or a task.
    ordinary: FxHashSet<u64>,
    deepest: FxHashMap<u64, Deepest>,
    /// The calls that are being followed.
    path: Vec<Call>,
    /// For each function that closes a cycle, the cycle in words.
    cycles: FxHashMap<u64, String>,
}

/// What is known of one entry point or handler.
struct Bound {
    name: String,
    is_handler: bool,
    bytes: u64,
    path: String,
    /// Why there is no bound.
    doubts: BTreeSet<String>,
    /// The functions that call through a pointer whose value is not known.
    pointer_users: BTreeSet<String>,
}

impl Graph<'_> {
    /// The greatest depth from which a function goes to a place that is not known.
    fn open_depth(&mut self, function: u64) -> Option<u64> {
        let summary = self.scanner.summary(function);
        if summary.returns_from_trap && self.ordinary.contains(&function) {
            Some(summary.depth)
        } else {
            summary.open_depth
        }
    }

    fn reached(&mut self, roots: &[u64]) -> FxHashSet<u64> {
        let (mut seen, mut pending) = (FxHashSet::from_iter(roots.iter().copied()), roots.to_vec());
        while let Some(function) = pending.pop() {
            pending
                .extend(self.calls(function).into_iter().map(|call| call.callee).filter(|&callee| seen.insert(callee)));
        }
        seen
    }

    fn calls(&mut self, function: u64) -> Vec<Call> {
        let summary = self.scanner.summary(function);
        let open = self
            .open_depth(function)
            .into_iter()
            .flat_map(|depth| self.pointed_to.iter().map(move |&callee| Call { callee, depth, is_open: true }));
        summary.calls.iter().copied().chain(open).collect()
    }

    fn measure(&mut self, call: Call) -> u64 {
        let (function, program) = (call.callee, self.scanner.program);
        if let Some(known) = self.deepest.get(&function) {
            return known.bytes;
        } else if let Some(start) = self.path.iter().position(|earlier| earlier.callee == function) {
            let names: Vec<_> =
                self.path[start..].iter().chain([&call]).map(|call| program.name(call.callee)).collect();
            let is_open = self.path[start + 1..].iter().chain([&call]).any(|call| call.is_open);
            let what = if is_open { "there may be recursion through a pointer" } else { "recursion" };
            self.cycles.entry(function).or_insert_with(|| format!("{what}: {}", names.join(" -> ")));
            return 0;
        } else if self.path.len() >= DEPTH_LIMIT {
            self.cycles
                .insert(function, format!("calls are more than {DEPTH_LIMIT} deep at {}", program.name(function)));
            return 0;
        }
        self.path.push(call);
        let mut best = Deepest { bytes: self.scanner.summary(function).depth, next: None };
        for call in self.calls(function) {
            let bytes = call.depth.saturating_add(self.measure(call));
            if bytes > best.bytes {
                best = Deepest { bytes, next: Some(call) };
            }
        }
        self.path.pop();
        self.deepest.insert(function, best);
        best.bytes
    }

    fn bound(&mut self, root: u64, is_handler: bool) -> Bound {
        let program = self.scanner.program;
        let mut step = Some(Call { callee: root, depth: 0, is_open: false });
        let bytes = step.map_or(0, |first| self.measure(first));
        let mut bound = Bound {
            name: program.name(root),
            is_handler,
            bytes,
            path: String::new(),
            doubts: BTreeSet::new(),
            pointer_users: BTreeSet::new(),
        };
        while let Some(call) = step {
            let deepest = self.deepest.get(&call.callee).copied().unwrap_or_default();
            let own = deepest.next.map_or(deepest.bytes, |next| next.depth);
            let _ = writeln!(
                bound.path,
                "{own:10}  {}{}",
                program.name(call.callee),
                if call.is_open { " (through a pointer)" } else { "" }
            );
            step = deepest.next;
        }
        for function in self.reached(&[root]) {
            let summary = self.scanner.summary(function);
            bound.doubts.extend(self.cycles.get(&function).cloned());
            bound.doubts.extend(summary.doubts.iter().map(|&(address, doubt)| {
                format!("{} {}, at {address:#x}", program.name_around(address), doubt.text())
            }));
            bound.pointer_users.extend(self.open_depth(function).map(|_| program.name(function)));
        }
        bound
    }
}

impl Bound {
    fn figure(&self) -> String {
        match (self.doubts.is_empty(), self.pointer_users.is_empty()) {
            (false, _) => format!("no bound, and the part that is known takes {} bytes", self.bytes),
            (true, false) => format!("{} bytes, if pointers lead only to this program's functions", self.bytes),
            (true, true) => format!("{} bytes", self.bytes),
        }
    }

    fn caveats(&self) -> String {
        let doubts = self.doubts.iter().map(|doubt| format!("  unbounded: {doubt}\n"));
        doubts
            .chain(self.pointer_users.iter().map(|user| format!("  unknown pointer: {user} calls through one\n")))
            .collect()
    }

    fn text(&self) -> String {
        let role = if self.is_handler { "interrupt handler" } else { "entry point" };
        format!("{} ({role}): {}\n{}{}", self.name, self.figure(), self.path, self.caveats())
    }
}

impl Link {
    pub fn check_stack(&mut self, rules: &Rules, contents: &Contents, entry: u64) {
        let mut roots = vec![entry];
        for &name in &self.options.stack_entries {
            match self.symbols.values().find(|symbol| symbol.name == name && self.output_of(symbol).is_some()) {
                Some(symbol) => roots.push(self.target(symbol, 0)),
                None => self.errors.push(format!("--stack-entry: there is no function '{name}'")),
            }
        }
        let target = Program::target(self, rules);
        let program = Program::new(self, rules, &target, contents);
        let mut graph = Graph {
            scanner: Scanner::new(&program),
            pointed_to: Vec::new(),
            ordinary: FxHashSet::default(),
            deepest: FxHashMap::default(),
            path: Vec::new(),
            cycles: FxHashMap::default(),
        };
        graph.ordinary = graph.reached(&roots);
        let mut handlers = BTreeSet::from_iter(program.starts());
        handlers.retain(|start| !graph.ordinary.contains(start) && graph.scanner.summary(*start).returns_from_trap);
        let installers = graph.ordinary.iter().map(|&function| graph.scanner.summary(function)).collect::<Vec<_>>();
        let vectors: BTreeSet<_> = installers.iter().flat_map(|summary| summary.vectors.iter().copied()).collect();
        // No pointer leads to one whose address is taken only to make it the vector.
        let is_out_of_reach =
            |start: u64| handlers.contains(&start) || (vectors.contains(&start) && program.takers(start) == 1);
        graph.pointed_to = program.pointed_to().filter(|&start| start != entry && !is_out_of_reach(start)).collect();
        handlers.extend(vectors);
        let all =
            roots.into_iter().map(|root| (root, false)).chain(handlers.into_iter().map(|handler| (handler, true)));
        let bounds: Vec<_> = all.map(|(root, is_handler)| graph.bound(root, is_handler)).collect();

        // A handler runs on top of whatever it interrupts.
        let deepest = |is_handler| {
            bounds.iter().rev().filter(|bound| bound.is_handler == is_handler).max_by_key(|bound| bound.bytes)
        };
        let worst: Vec<_> = [deepest(false), deepest(true)].into_iter().flatten().collect();
        let total: u64 = worst.iter().map(|bound| bound.bytes).sum();
        if self.options.prints_stack {
            self.printed.extend(bounds.iter().map(Bound::text));
            if let ([base, handler], true) = (&worst[..], bounds.iter().all(|bound| bound.doubts.is_empty())) {
                let _ = writeln!(self.printed, "{} interrupted by {}: {total} bytes", base.name, handler.name);
            }
        }
        let Some(limit) = self.stack_limit() else { return };
        if total > limit {
            let paths: String = worst.iter().map(|bound| bound.text()).collect();
            self.errors
                .push(format!("the stack may take {total} bytes, and the limit is {limit}\n{}", paths.trim_end()));
        }
        for bound in &bounds {
            if !bound.doubts.is_empty() {
                self.errors.push(format!("the stack of {} has no bound\n{}", bound.name, bound.caveats().trim_end()));
            } else if !bound.pointer_users.is_empty() && !self.options.trusts_pointers {
                let advice =
                    "  if every pointer leads to a function of this program, say so with --stack-trust-pointers";
                self.errors.push(format!("the stack of {} has no bound\n{}{advice}", bound.name, bound.caveats()));
            }
        }
    }

    /// It is a number, or the name of a symbol such as `__stack_size`.
    fn stack_limit(&mut self) -> Option<u64> {
        let text = self.options.stack_limit?;
        let symbol = || self.lookup(text).filter(|&id| self.symbols[id].is_defined()).map(|id| self.address(id));
        let limit = crate::script::number(text).or_else(symbol);
        if limit.is_none() {
            self.errors.push(format!("--stack-limit needs a number or a defined symbol, and '{text}' is neither"));
        }
        limit
    }
}
