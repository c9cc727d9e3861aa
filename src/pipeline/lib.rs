//! Runs the table of passes over a module.
//!
//! Neighbouring rows that work on functions form a group, and each function goes through a whole group before the next
//! one starts. Callees go first, so that the inliner sees finished bodies and the allocator knows what a call clobbers.

mod call_order;
mod observer;
mod passes;

use std::cell::Cell;

use rcc_asm::{Directive, OptionChange, Stream};
use rcc_base::{Diagnostics, Name};
use rcc_machine::TargetMachine;
use rcc_rtl::{AsmVerdict, Context, Function, Level, Module, Options, text};

use observer::Observer;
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
    ForLeastSize,
    /// From that level, unless optimizing for size.
    ForSpeed(Level),
}

#[derive(Clone, Copy)]
enum Action {
    Module(fn(&mut Context)),
    Function(fn(&mut Function, &mut Context)),
    /// Writes the function out, after which its body is dropped.
    Output(fn(&mut Function, &mut Context, &mut dyn Stream)),
    ModuleOutput(fn(&mut Context, &mut dyn Stream)),
}

impl Pass {
    fn is_enabled(&self, options: &Options) -> bool {
        let is_wanted = match self.when {
            When::Required => return true,
            When::From(level) => options.level >= level,
            When::ForSize => options.for_size,
            When::ForLeastSize => options.outlines,
            When::ForSpeed(level) => options.level >= level && !options.for_size,
        };
        is_wanted && !options.disabled_passes.iter().any(|name| name == self.name)
    }

    fn works_on_functions(&self) -> bool {
        matches!(self.action, Action::Function(_) | Action::Output(_))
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

pub fn compile(
    module: &mut Module,
    machine: &TargetMachine,
    options: &Options,
    diagnostics: &Diagnostics,
    stream: &mut dyn Stream,
) {
    let passes: Vec<&Pass> = PASSES.iter().filter(|pass| pass.is_enabled(options)).collect();
    run(&passes, &mut Context::new(module, machine, options, diagnostics), Some(stream));
}

/// Runs the passes up to the last one that checks asm, or up to the first if that leaves nothing unknown.
pub fn check_asm(module: &mut Module, machine: &TargetMachine, options: &Options, diagnostics: &Diagnostics) {
    let passes: Vec<&Pass> = PASSES.iter().filter(|pass| pass.is_enabled(options)).collect();
    let is_check = |pass: &&Pass| pass.name == "check-asm";
    for stretch in passes.split_inclusive(is_check).filter(|stretch| stretch.last().is_some_and(is_check)) {
        run(stretch, &mut Context::new(module, machine, options, diagnostics), None);
        if module.vector_asms.is_empty() && module.asm_verdicts.values().all(|&verdict| verdict != AsmVerdict::Unknown)
        {
            break;
        }
    }
}

/// Runs just the passes of `-frun-rtl-NAME`, and returns the RTL that they leave.
pub fn run_only(module: &mut Module, machine: &TargetMachine, options: &Options, diagnostics: &Diagnostics) -> String {
    let named = |name: &String| PASSES.iter().find(|pass| pass.name == name);
    let passes: Vec<&Pass> = options.only_passes.iter().filter_map(named).collect();
    run(&passes, &mut Context::new(module, machine, options, diagnostics), None);
    text::print_module(module, machine)
}

/// Is called after each pass, with the function that it worked on. That one is missing from the module meanwhile.
pub type Watcher<'w> = &'w mut dyn FnMut(&'static str, Option<&mut Function>, &Module);

/// Runs the passes that come before the one named `end`.
pub fn run_before(end: &str, context: &mut Context, watcher: Watcher) {
    let passes = PASSES.iter().take_while(|pass| pass.name != end).filter(|pass| pass.is_enabled(context.options));
    run_watched(&passes.collect::<Vec<_>>(), context, None, watcher);
}

fn run(passes: &[&Pass], context: &mut Context, stream: Option<&mut dyn Stream>) {
    run_watched(passes, context, stream, &mut |_, _, _| {});
}

fn run_watched(passes: &[&Pass], context: &mut Context, stream: Option<&mut dyn Stream>, watcher: Watcher) {
    let mut runner = Runner { observer: Observer::new(context.options), stream, watcher };
    for group in passes.chunk_by(|first, second| first.works_on_functions() && second.works_on_functions()) {
        if context.diagnostics.has_errors() {
            break;
        } else if group[0].works_on_functions() {
            runner.run_group(group, context);
        } else {
            runner.run_on_module(group[0], context);
        }
    }
    CURRENT_WORK.set(None);
    runner.observer.finish(context.diagnostics);
}

struct Runner<'s, 'w> {
    watcher: Watcher<'w>,
    observer: Observer,
    stream: Option<&'s mut dyn Stream>,
}

impl Runner<'_, '_> {
    fn run_on_module(&mut self, pass: &Pass, context: &mut Context) {
        CURRENT_WORK.set(Some((pass.name, context.module.source_name)));
        let start = self.observer.start();
        match (pass.action, &mut self.stream) {
            (Action::Module(action), _) => action(context),
            (Action::ModuleOutput(action), Some(stream)) => action(context, *stream),
            _ => return,
        }
        self.observer.stop(pass.name, start);
        (self.watcher)(pass.name, None, context.module);
        for function in context.module.symbols.values().filter_map(|symbol| symbol.function.as_deref()) {
            CURRENT_WORK.set(Some((pass.name, context.module[function.symbol].name)));
            self.observer.inspect(pass.name, function, context);
        }
    }

    fn run_group(&mut self, group: &[&Pass], context: &mut Context) {
        let writes_out = self.stream.is_some() && group.iter().any(|pass| matches!(pass.action, Action::Output(_)));
        let keeps_source_order = writes_out && context.options.keeps_order;
        let order = if keeps_source_order { call_order::source_order } else { call_order::callees_first };
        for symbol in order(context.module) {
            let Some(mut function) = context.module[symbol].function.take() else { continue };
            match context.module[symbol].attributes.target {
                Some(attribute) => self.run_for_own_target(group, &mut function, attribute, context),
                None => self.run_on_function(group, &mut function, context),
            }
            context.module[symbol].function = (!writes_out).then_some(function);
        }
    }

    /// A function with the `target` attribute is compiled, and assembled, for an instruction set of its own.
    fn run_for_own_target(&mut self, group: &[&Pass], function: &mut Function, attribute: Name, context: &mut Context) {
        let machine = match context.machine.with_target_attribute(attribute.as_str()) {
            Ok(machine) => machine,
            Err(reason) => {
                let location = context.module[function.symbol].location;
                return context.diagnostics.error(location, format!("attribute 'target(\"{attribute}\")': {reason}"));
            }
        };
        let arch = machine.target.isa.arch_string();
        let is_written = group.iter().any(|pass| matches!(pass.action, Action::Output(_)));
        let change = |runner: &mut Self, change| {
            runner
                .stream
                .iter_mut()
                .filter(|_| is_written)
                .for_each(|stream| stream.directive(Directive::Option(change)));
        };
        change(self, OptionChange::Push);
        change(self, OptionChange::Arch(&arch));
        // The linker compresses whatever it relaxes, if the object as a whole may have compressed instructions.
        if context.target.isa.has_compressed() && !machine.target.isa.has_compressed() {
            change(self, OptionChange::Relax(false));
        }
        self.run_on_function(
            group,
            function,
            &mut Context::new(context.module, &machine, context.options, context.diagnostics),
        );
        change(self, OptionChange::Pop);
    }

    fn run_on_function(&mut self, group: &[&Pass], function: &mut Function, context: &mut Context) {
        let errors_before = context.diagnostics.error_count();
        for pass in group {
            CURRENT_WORK.set(Some((pass.name, context.module[function.symbol].name)));
            let start = self.observer.start();
            match (pass.action, &mut self.stream) {
                (Action::Function(action), _) => action(function, context),
                (Action::Output(action), Some(stream)) => action(function, context, *stream),
                _ => continue,
            }
            self.observer.stop(pass.name, start);
            if context.diagnostics.error_count() > errors_before {
                return;
            }
            self.observer.inspect(pass.name, function, context);
            (self.watcher)(pass.name, Some(function), context.module);
        }
    }
}
