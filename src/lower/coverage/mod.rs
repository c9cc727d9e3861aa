//! Counts how often each edge of each function is taken, for coverage and for profiles.
//!
//! The counters are put in as a function is lowered, so they mean the same at every level. They stay in memory, in the
//! structures that GCC 12 gives them, and `runtime/coverage` or a kernel's own code writes them out. [`graph`] chooses
//! the edges, and [`files`] writes the notes that `gcov` needs, and reads counts back. [`targets`] follows indirect calls.

mod files;
mod graph;
mod targets;

use std::cmp::Reverse;

use rcc_base::{Arrange, Name, Warning};
use rcc_front::FunctionId;
use rcc_machine::{Code, Mode};
use rcc_rtl::{
    Access, AtomicOperation, Builder, CallData, Data, Function, Insn, MemoryOrder, Op, Symbol, SymbolKind, Value,
    ValueKind, checksum,
};

pub use files::Profile;
use files::{Identity, Records};
use graph::{Graph, Site};

use crate::body::Lowering;
use crate::symbols::Symbols;
use crate::synthetic::{Layout, Moment};

const COUNTER_BYTES: u64 = 8;
/// GCC 12 has this many kinds of counter. Those of edges are the first.
const COUNTER_KINDS: usize = 8;
const TARGET_KIND: usize = 4;
/// Around the constructors and destructors that a program may write itself.
const PRIORITY: u16 = 100;

/// What the driver knows of a unit's files, and what lowering leaves for them.
#[derive(Default)]
pub struct Coverage {
    /// The major and minor version of the `gcov` that is to read them.
    pub version: (u32, u32),
    pub directory: Vec<u8>,
    /// Where the program is to write its counts.
    pub counts_path: Vec<u8>,
    /// The counts of earlier runs.
    pub profile: Option<Profile>,
    /// The contents of the file of notes, afterwards.
    pub notes: Vec<u8>,
    records: Records,
    functions: Vec<Counted>,
}

struct Counted {
    identity: Identity,
    /// The counters of each kind that is in use, and how many there are.
    counters: Vec<(Symbol, u64)>,
}

impl Symbols<'_> {
    /// Whether the function's graph is wanted.
    pub fn is_covered(&self, id: FunctionId) -> bool {
        let (options, function) = (&self.input.options.instrumentation, &self.input.unit[id]);
        (options.counts_edges || options.writes_notes || options.uses_profile)
            && function.body.is_some()
            && !function.attributes.no_profile_instrument_function
            && !function.attributes.naked
    }

    /// Once every function has been lowered.
    pub fn finish_coverage(&mut self) {
        let options = &self.input.options.instrumentation;
        if !options.counts_edges && !options.writes_notes {
            return;
        }
        let coverage = &mut self.coverage;
        let (version, stamp) = (files::version_word(coverage.version), coverage.records.stamp());
        coverage.notes = coverage.records.notes_file(version, &coverage.directory);
        if !options.counts_edges || coverage.functions.is_empty() {
            return;
        }
        let unit = self.describe_counters(version, stamp);
        match &options.counter_section {
            Some(section) => {
                let mut entry = Layout::new(self.input.machine.target.word_mode());
                entry.pointer(Some(unit));
                let entry = entry.define(&mut self.module);
                (self.module[entry].section, self.module[entry].used) = (Some(Name::new(section)), true);
            }
            None => {
                self.call_at(Moment::Start, PRIORITY, "__gcov_init", Some(unit), None);
                self.call_at(Moment::Exit, PRIORITY, "__gcov_exit", None, None);
            }
        }
    }

    fn new_counters(&mut self, count: u64) -> Symbol {
        let counters = self.module.anonymous(SymbolKind::Object);
        let data = &mut self.module[counters];
        (data.size, data.alignment, data.declared_alignment) = (count * COUNTER_BYTES, COUNTER_BYTES, COUNTER_BYTES);
        (data.data, data.read_only, data.position) = (Some(Data::default()), false, u32::MAX - 1);
        counters
    }

    /// The `struct gcov_info` of `runtime/coverage/counters.h`, with all that it points to.
    fn describe_counters(&mut self, version: u32, stamp: u32) -> Symbol {
        let (word, unit) = (self.input.machine.target.word_mode(), self.module.anonymous(SymbolKind::Object));
        let (mut functions, mut offsets) = (Layout::new(word), Vec::new());
        for function in &self.coverage.functions {
            offsets.push(functions.next_word());
            functions.pointer(Some(unit));
            function.identity.words().into_iter().for_each(|word| functions.integer(4, word.into()));
            // Each kind of counter is described by an inner structure, which starts on a word.
            for &(counters, count) in &function.counters {
                functions.integer(word.bytes(), count);
                functions.pointer(Some(counters));
            }
        }
        let (functions, mut list) = (functions.define(&mut self.module), Layout::new(word));
        offsets.iter().for_each(|&offset| list.pointer_into(functions, offset));

        let mut layout = Layout::new(word);
        layout.integer(4, version.into());
        layout.pointer(None);
        layout.integer(4, stamp.into());
        layout.integer(4, stamp.into());
        layout.pointer(Some(self.text(&self.coverage.counts_path.clone())));
        layout.pointer(Some(self.library_function("__gcov_merge_add")));
        for kind in 1..COUNTER_KINDS {
            let is_used = kind == TARGET_KIND && self.input.options.instrumentation.counts_targets;
            layout.pointer(is_used.then(|| self.library_function("__gcov_merge_topn")));
        }
        layout.integer(4, offsets.len() as u64);
        layout.pointer(Some(list.define(&mut self.module)));
        layout.fill(unit, &mut self.module);
        unit
    }
}

impl Lowering<'_, '_> {
    /// Puts the present line in the graph, though it may have no code. The mark goes once the graph is made.
    #[inline]
    pub fn mark_line(&mut self) {
        if self.is_covered {
            self.rtl.insn(Op::Nop, &[], &[]);
        }
    }

    /// When the function's blocks are all there.
    pub fn cover(&mut self) {
        if !self.is_covered {
            return;
        }
        let (options, declared) = (&self.input.options.instrumentation, &self.unit[self.function]);
        let graph = Graph::new(&self.rtl, &self.input.diagnostics.sources());
        let name = declared.symbol.name;
        let number = checksum(name.as_bytes()) & i32::MAX as u32;
        let identity = Identity { number: number.max(1), name: number, shape: graph.checksum() };
        let span = [declared.location, self.body.end].map(|it| self.input.diagnostics.sources().position(it));
        if let [Some(start), Some(end)] = span {
            self.symbols.coverage.records.function(identity, name, [start, end], &graph);
        }
        if options.uses_profile {
            self.apply_profile(identity, &graph);
        }
        if options.counts_edges {
            let mut counters = vec![self.count_edges(&graph)];
            if options.counts_targets {
                counters.push(self.count_targets());
            }
            self.symbols.coverage.functions.push(Counted { identity, counters });
            self.keep_counts_across_processes();
        }
        self.rtl.tidy();
    }

    fn count_edges(&mut self, graph: &Graph) -> (Symbol, u64) {
        let mut sites: Vec<(Site, u64)> = graph.counted().map(|arc| arc.site).zip(0..).collect();
        let (counters, count) = (self.symbols.new_counters(sites.len() as u64), sites.len() as u64);
        let is_atomic = self.input.options.instrumentation.counts_atomically;
        if is_atomic && Op::Atomic(AtomicOperation::Add).atomic_pattern(self.input.machine, self.word).is_none() {
            self.error(self.body.end, "-fprofile-update=atomic needs atomic instructions");
            return (counters, count);
        }
        // Backwards, so that each position is still right when its turn comes.
        sites.arrange_by_key(|&(site, _)| Reverse(site));
        for (site, index) in sites {
            let (block, position) = match site {
                Site::Before(block, position) => (block, position),
                Site::Edge(block, edge) => (self.rtl.split_edge(block, edge), 0),
            };
            let mut builder = Builder::new(&mut self.rtl, block);
            let rest = builder[block].insns.split_off(position);
            builder.locate_at(rest[0]);
            let counter = builder.symbol_address(counters, (index * COUNTER_BYTES) as i64);
            if is_atomic {
                increment_atomically(&mut builder, counter)
            } else {
                increment(&mut builder, counter)
            }
            builder[block].insns.extend(rest);
        }
        (counters, count)
    }

    /// A child must not count again what its parent has, and a new program would lose the counts of the old.
    fn keep_counts_across_processes(&mut self) {
        const EXECUTORS: [&str; 6] = ["execl", "execle", "execlp", "execv", "execve", "execvp"];
        for block in self.rtl.layout.clone() {
            let mut builder = Builder::new(&mut self.rtl, block);
            for insn in builder.rebuild(block) {
                let callee = callee_of(&builder, insn).map(|symbol| &self.symbols.module[symbol]);
                let name = callee.filter(|callee| !callee.is_defined).map(|callee| callee.name.to_string());
                let name = name.unwrap_or_default();
                let mut routine =
                    |builder: &mut Builder, name| builder.symbol_address(self.symbols.library_function(name), 0);
                let executes = EXECUTORS.contains(&name.as_str());
                builder.locate_at(insn);
                if name == "fork" {
                    builder[insn].arguments_mut()[0] = routine(&mut builder, "__gcov_fork");
                } else if executes {
                    let dump = routine(&mut builder, "__gcov_dump");
                    builder.call(CallData::default(), dump, &[]);
                }
                builder.keep(insn);
                if executes {
                    let reset = routine(&mut builder, "__gcov_reset");
                    builder.call(CallData::default(), reset, &[]);
                }
            }
        }
    }

    /// Gives each branch the odds that it had in the runs, and marks a function that never ran as cold.
    fn apply_profile(&mut self, identity: Identity, graph: &Graph) {
        /// No edge is taken to be impossible, since the runs may have missed it.
        const PRIOR: f64 = 0.01;
        let declared = &self.unit[self.function];
        let Some(counted) = self.symbols.coverage.profile.as_ref().and_then(|it| it.of(identity)) else { return };
        if counted.shape != identity.shape || counted.edges.len() != graph.counted().count() {
            let message = format!("the profile of '{}' is out of date, and is not used", declared.name);
            return self.input.diagnostics.warning(Warning::CoverageMismatch, declared.location, message);
        }
        targets::mark_likely(&mut self.rtl, &counted.targets);
        let counts = graph.solve(&counted.edges);
        if counts.iter().all(|&count| count == 0) {
            self.symbols.module[self.rtl.symbol].attributes.cold |= !declared.attributes.hot;
            return;
        }
        for (block, arcs) in graph.branches() {
            let weights: Vec<f64> = counts[arcs].iter().map(|&count| count.max(0) as f64 + PRIOR).collect();
            let total: f64 = weights.iter().sum();
            if total >= 1.0 {
                let data = &mut self.rtl[block];
                data.edges
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(edge, weight)| edge.probability = (weight / total) as f32);
                data.is_hinted = true;
            }
        }
    }
}

fn callee_of(function: &Function, insn: Insn) -> Option<Symbol> {
    let Op::Call(_) = function[insn].op else { return None };
    let ValueKind::Symbol(symbol, 0) = function.kind(function[insn].argument(0)) else { return None };
    Some(symbol)
}

fn increment(builder: &mut Builder, counter: Value) {
    let old = builder.load(Mode::DI, counter, Access::new(Mode::DI));
    let new = builder.offset(old, 1);
    builder.store(counter, new, Access::new(Mode::DI));
}

/// On RV32, the thread that takes the low word round to zero carries into the high one.
fn increment_atomically(builder: &mut Builder, counter: Value) {
    let word = builder.word_mode();
    let add = |builder: &mut Builder, address, amount| {
        let insn = builder.insn(Op::Atomic(AtomicOperation::Add), &[word], &[address, amount]);
        builder[insn].access = Access { order: MemoryOrder::Relaxed, ..Access::new(word) };
        builder[insn].result()
    };
    let [one, last] = [1, -1].map(|number| builder.constant(word, number));
    let old = add(builder, counter, one);
    if word != Mode::DI {
        let (high, carry) = (builder.offset(counter, word.bytes().into()), builder.compare(Code::Eq, old, last));
        add(builder, high, carry);
    }
}
