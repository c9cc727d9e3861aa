//! Runs the table of passes over a module.
//!
//! Neighbouring rows that work on functions form a group, and each function goes through a whole group before the next
//! one starts. Callees go first, so that the inliner sees finished bodies and the allocator knows what a call clobbers.
//! A function's own options say which rows of a group it takes, and the command line's which of the others are run.

mod call_order;
mod observer;
mod passes;

use std::cell::Cell;

use rcc_asm::Stream;
use rcc_base::Name;
use rcc_codegen::{self as codegen, Facts, Unit};
use rcc_meaning::Selector;
use rcc_opt::inline::Inliner;
use rcc_opt::interprocedural::partition::{self, Partition};
use rcc_rtl::{Context, Function, Level, Module, Options};
use rustc_hash::FxHashMap;

use observer::Observer;
pub use passes::FLAGS;
use passes::PASSES;

struct Pass {
    name: &'static str,
    when: When,
    action: Action,
}

#[derive(Clone, Copy)]
enum When {
    /// At every level, and it cannot be disabled.
    Required,
    From(Level),
    ForSize,
    /// From that level, unless optimizing for size.
    ForSpeed(Level),
}

#[derive(Clone, Copy)]
enum Action {
    Module(fn(&mut Context)),
    Function(fn(&mut Function, &mut Context)),
    Inlining(fn(&mut Function, &mut Context, &mut Inliner)),
    Meaning(fn(&mut Function, &mut codegen::Context, &mut Selector)),
    BackEndModule(fn(&mut codegen::Context)),
    BackEnd(fn(&mut Function, &mut codegen::Context)),
    /// Writes the function out, after which its body is dropped.
    Output(fn(&mut Function, &mut codegen::Context, &mut dyn Stream)),
    ModuleOutput(fn(&mut codegen::Context, &mut dyn Stream)),
}

impl Pass {
    fn is_enabled(&self, options: &Options) -> bool {
        let is_wanted = match self.when {
            When::Required => return true,
            When::From(level) => options.level >= level,
            When::ForSize => options.for_size,

            When::ForSpeed(level) => options.level >= level && !options.for_size,
        };
        let hides = options.for_debugging && !passes::FOR_DEBUGGING.contains(&self.name);
        is_wanted && !hides && !options.disabled_passes.iter().any(|name| name == self.name)
    }

    fn works_on_functions(&self) -> bool {
        !matches!(self.action, Action::Module(_) | Action::BackEndModule(_) | Action::ModuleOutput(_))
    }
}

thread_local! {
    static CURRENT_WORK: Cell<Option<(&'static str, Name)>> = const { Cell::new(None) };
}

/// The pass that is running on this thread, and the function or file that it was given.
pub fn current_work() -> Option<(&'static str, Name)> {
    CURRENT_WORK.get()
}

/// Whether `name` may follow `-fdump-rtl-`.
pub fn is_pass(name: &str) -> bool {
    name == "all" || PASSES.iter().any(|pass| pass.name == name)
}

/// The rows that anything in the module takes.
fn wanted_passes(context: &Context) -> Vec<&'static Pass> {
    let is_wanted = |pass: &&Pass| match pass.works_on_functions() {
        true => context.all_options().any(|options| pass.is_enabled(options)),
        false => pass.is_enabled(context.options),
    };
    PASSES.iter().filter(is_wanted).collect()
}

/// The first pass that needs no more than a part of the module.
const FIRST_FOR_PARTS: &str = "file";

pub fn compile(context: &mut Context, stream: &mut dyn Stream) -> Unit {
    let (mut passes, mut runner) = (wanted_passes(context), Runner::new(context, Some(stream)));
    if context.module.part.is_some() {
        passes.drain(..passes.iter().take_while(|pass| pass.name != FIRST_FOR_PARTS).count());
    }
    runner.run(&passes, context, &mut |_, _, _| {});
    runner.finish(context)
}

/// If the module is large, runs the passes that need all of it, and divides it into parts for [`compile`].
pub fn divide(context: &mut Context) -> Option<Partition> {
    if partition::count_parts(context) == 1 {
        return None;
    }
    run_before(FIRST_FOR_PARTS, context, &mut |_, _, _| {});
    let functions = call_order::callees_first(context.module);
    Some(partition::divide(context, &functions))
}

/// Runs the passes up to the last one that checks asm, or up to the first if that leaves nothing unknown.
pub fn check_asm(context: &mut Context) -> Unit {
    let (passes, mut runner) = (wanted_passes(context), Runner::new(context, None));
    let is_check = |pass: &&Pass| pass.name == "check-asm";
    for stretch in passes.split_inclusive(is_check).filter(|stretch| stretch.last().is_some_and(is_check)) {
        runner.run(stretch, context, &mut |_, _, _| {});
        if runner.unit.asm_checks.is_complete() {
            break;
        }
    }
    runner.finish(context)
}

/// Runs just the passes of `-frun-rtl-NAME`.
pub fn run_only(context: &mut Context) {
    let named = |name: &String| PASSES.iter().find(|pass| pass.name == name);
    let passes: Vec<&Pass> = context.options.only_passes.iter().filter_map(named).collect();
    let mut runner = Runner::new(context, None);
    runner.run(&passes, context, &mut |_, _, _| {});
    runner.finish(context);
}

/// Is called after each pass, with the function that it worked on. That one is missing from the module meanwhile.
pub type Watcher<'w> = &'w mut dyn FnMut(&'static str, Option<&mut Function>, &Module);

/// Runs the passes that come before the one named `end`.
pub fn run_before(end: &str, context: &mut Context, watcher: Watcher) {
    let passes: Vec<&Pass> = wanted_passes(context).into_iter().take_while(|pass| pass.name != end).collect();
    Runner::new(context, None).run(&passes, context, watcher);
}

struct Runner<'s> {
    observer: Observer,
    stream: Option<&'s mut dyn Stream>,
    inliner: Inliner,
    selector: Selector,
    unit: Unit,
    /// For each string of the `target` attribute.
    facts: FxHashMap<Option<Name>, Facts>,
}

impl<'s> Runner<'s> {
    fn new(context: &Context, stream: Option<&'s mut dyn Stream>) -> Runner<'s> {
        let (inliner, unit) = (Inliner::new(context.module), Unit::new(context.module));
        Runner {
            observer: Observer::new(context.options),
            stream,
            inliner,
            selector: Selector::default(),
            unit,
            facts: FxHashMap::default(),
        }
    }

    fn run(&mut self, passes: &[&Pass], context: &mut Context, watcher: Watcher) {
        for group in passes.chunk_by(|first, second| first.works_on_functions() && second.works_on_functions()) {
            if context.diagnostics.has_errors() {
                break;
            } else if group[0].works_on_functions() {
                self.run_group(group, context, watcher);
            } else {
                self.run_on_module(group[0], context, watcher);
            }
        }
        CURRENT_WORK.set(None);
    }

    fn finish(self, context: &Context) -> Unit {
        self.selector.answer(context, &self.unit);
        self.observer.finish(context.diagnostics);
        self.unit
    }

    fn run_on_module(&mut self, pass: &Pass, context: &mut Context, watcher: Watcher) {
        CURRENT_WORK.set(Some((pass.name, context.module.source_name)));
        let facts = self.facts.entry(None).or_default();
        let context = &mut codegen::Context { common: context.focused_on(None), unit: &mut self.unit, facts };
        let start = self.observer.start();
        match (pass.action, &mut self.stream) {
            (Action::Module(action), _) => action(context),
            (Action::BackEndModule(action), _) => action(context),
            (Action::ModuleOutput(action), Some(stream)) => action(context, *stream),
            _ => return,
        }
        self.observer.stop(pass.name, start);
        watcher(pass.name, None, context.module);
        self.observer.dump_module(pass.name, context);
        for function in context.module.symbols.values().filter_map(|symbol| symbol.function.as_deref()) {
            CURRENT_WORK.set(Some((pass.name, context.module[function.symbol].name)));
            self.observer.verify(function, context);
        }
    }

    fn run_group(&mut self, group: &[&Pass], context: &mut Context, watcher: Watcher) {
        let writes_out = self.stream.is_some() && group.iter().any(|pass| matches!(pass.action, Action::Output(_)));
        let order = match group {
            _ if writes_out && context.keeps_order() => call_order::source_order(context.module),
            // Without optimization, a function waits for its callees only if it must inline some.
            [Pass { when: When::Required, action: Action::Inlining(_), .. }] => {
                call_order::callees_first_where(context.module, &|it| self.inliner.may_be_required(it, context.module))
            }
            _ => call_order::callees_first(context.module),
        };
        for symbol in order {
            let Some(mut function) = context.module[symbol].function.take() else { continue };
            self.run_on_function(group, &mut function, context, watcher);
            context.module[symbol].function = (!writes_out).then_some(function);
        }
    }

    fn run_on_function(&mut self, group: &[&Pass], function: &mut Function, context: &mut Context, watcher: Watcher) {
        let symbol = function.symbol;
        let facts = self.facts.entry(context.module[symbol].attributes.request.target).or_default();
        let context = &mut codegen::Context { common: context.focused_on(Some(symbol)), unit: &mut self.unit, facts };
        let (options, errors_before) = (context.options, context.diagnostics.error_count());
        function.for_size |= options.for_size;
        for pass in group.iter().filter(|pass| pass.is_enabled(options) || !options.only_passes.is_empty()) {
            CURRENT_WORK.set(Some((pass.name, context.module[symbol].name)));
            let start = self.observer.start();
            match (pass.action, &mut self.stream) {
                (Action::Function(action), _) => action(function, context),
                (Action::Inlining(action), _) => action(function, context, &mut self.inliner),
                (Action::BackEnd(action), _) => action(function, context),
                (Action::Meaning(action), _) => action(function, context, &mut self.selector),
                (Action::Output(action), Some(stream)) => action(function, context, *stream),
                _ => continue,
            }
            self.observer.stop(pass.name, start);
            if context.diagnostics.error_count() > errors_before {
                return;
            }
            self.observer.dump_function(pass.name, function, context);
            self.observer.verify(function, context);
            watcher(pass.name, Some(function), context.module);
        }
    }
}
