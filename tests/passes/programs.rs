//! Whole programs from the C generators, through the real table of passes up to the back end.

use std::collections::{BTreeSet, HashMap};

use libtest_mimic::Failed;
use rcc_base::{Diagnostics, Dialect, Name};
use rcc_machine::{Target, TargetMachine};
use rcc_preprocess::Preprocessor;
use rcc_rtl::{Context, Function, Insn, Level, Module, Options};
use rcc_runner::generate::{self, Kind};

use super::interpret::{Event, Interpreter};
use super::{machines, seeds};

/// The first pass that leaves generic RTL.
const BACK_END: &str = "switches";
/// These check or annotate, or are for `-O0` or for what the generators do not write. `testsuite/` has tests of each.
const IDLE_PASSES: &[&str] = &[
    "jumps",
    "likely-calls",
    "lower",
    "meaning-early",
    "survey",
    "check-asm",
    "hidden-uses",
    "always-inline",
    "summarize",
    "naked",
    "thread-addresses",
    "queries",
    "assumptions",
    "contract",
    "instrument",
    "widen",
    "comparisons",
    "short-moves",
    "in-place",
    "merge-loads",
    "scale",
    "vector-slots",
    "vector-types",
    "vectorize",
    "version",
    "vectorize-blocks",
];

pub fn lowered(source: &str, machine: &TargetMachine, options: &Options, diagnostics: &Diagnostics) -> Module {
    let dialect = Dialect { optimizing: true, ..Dialect::default() };
    let reading = rcc_preprocess::Options { dialect: dialect.clone(), ..Default::default() };
    let mut preprocessor = Preprocessor::new(Name::new("random.c"), source.into(), &reading, diagnostics);
    let unit = rcc_front::parse(&mut preprocessor, &dialect, machine, diagnostics);
    assert!(!diagnostics.has_errors(), "{}", diagnostics.take_output());
    rcc_lower::lower(&unit, Name::new("random.c"), machine, options, &Default::default(), diagnostics)
}

/// What `main` shows, and whether it raises a floating-point flag.
fn behaviour(module: &Module, current: Option<&Function>, target: &Target) -> Result<(Vec<Event>, bool), String> {
    let mut interpreter = Interpreter::new(module, current, target)?;
    interpreter.call(interpreter.address_of("main"), Default::default())?;
    Ok((interpreter.events, interpreter.raised > 0 && target.isa.flen() > 0))
}

/// Runs the program after each pass that changes it, and notes those passes. `meddle` may add to what a pass does.
fn check(
    seed: u64,
    kind: Kind,
    machine: &TargetMachine,
    has_changed: &mut HashMap<&'static str, bool>,
    mut meddle: impl FnMut(&str, &mut Function),
) -> Result<(), String> {
    let (level, for_size) = [(Level::O2, false), (Level::O3, false), (Level::O2, false), (Level::O2, true)]
        [(seed / Kind::ALL.len() as u64 % 4) as usize];
    let options = Options { level, for_size, verify: true, fuse_multiply_add: false, ..Options::default() };
    let diagnostics = Diagnostics::default();
    let mut module = lowered(&generate::program(seed, kind, true), machine, &options, &diagnostics);
    let (events, raises) =
        behaviour(&module, None, &machine.target).map_err(|fault| format!("seed {seed}, as lowered: {fault}"))?;
    let (mut texts, mut outcome) = (HashMap::new(), Ok(()));
    let mut watch = |pass: &'static str, mut current: Option<&mut Function>, module: &Module| {
        current.iter_mut().for_each(|function| meddle(pass, function));
        let current = current.as_deref();
        let mut changes = Vec::new();
        for (symbol, data) in module.symbols.iter().filter(|&(symbol, _)| current.is_none_or(|it| it.symbol == symbol))
        {
            let new = current
                .or(data.function.as_deref())
                .map(|function| rcc_text::print_function(function, module, machine));
            let new = (new.unwrap_or_default(), data.read_only);
            changes.extend(texts.insert(symbol, new.clone()).filter(|old| *old != new).map(|old| old.0 + &new.0));
        }
        *has_changed.entry(pass).or_default() |= !changes.is_empty();
        // A fault in the functions that every program has shows at the next change of any other.
        let is_common = current.is_some_and(|it| {
            ["show", "show_state", "fill_arrays", "mix", "bits_of"].contains(&module[it.symbol].name.as_str())
        });
        if changes.is_empty() || outcome.is_err() || is_common {
            return;
        }
        let fault = match behaviour(module, current, &machine.target) {
            Err(fault) => fault,
            Ok((new, _)) if new != events => "the program shows something else".to_owned(),
            Ok((_, true)) if !raises => "the program raises a new floating-point flag".to_owned(),
            Ok(_) => return,
        };
        outcome = Err(format!("seed {seed}, after {pass}: {fault}\n{}", changes.concat()));
    };
    rcc_pipeline::run_before(BACK_END, &mut Context::new(&mut module, machine, &options, &diagnostics), &mut watch);
    outcome
}

pub fn every_pass_keeps_their_meaning() -> Result<(), Failed> {
    let mut has_changed = HashMap::new();
    for (seed, machine) in seeds(30).zip(machines().iter().cycle()) {
        check(seed, Kind::of_seed(seed), machine, &mut has_changed, |_, _| {})?;
    }
    let idle: BTreeSet<_> =
        has_changed.into_iter().filter(|&(pass, changed)| !changed && !IDLE_PASSES.contains(&pass)).collect();
    assert!(idle.is_empty(), "these passes changed nothing, and so were not tested: {idle:?}");
    Ok(())
}

/// Makes `hoist` keep the promises of the operations that it moves. Unswitching then branches on one outside its guard.
pub fn a_promise_kept_past_its_guard_is_found() -> Result<(), Failed> {
    let machines = machines();
    let faults = (0..30).filter_map(|seed| {
        let mut promising: Vec<Insn> = Vec::new();
        let keep_promises = |pass: &str, function: &mut Function| {
            if pass == "hoist" {
                promising.iter().for_each(|&insn| function[insn].no_signed_wrap = true);
            }
            promising = function.insns.keys().filter(|&insn| function[insn].no_signed_wrap).collect();
        };
        check(seed, Kind::Guards, &machines[0], &mut HashMap::new(), keep_promises).err()
    });
    let is_the_fault =
        |fault: String| fault.contains("after unswitch") && fault.contains("a branch's condition is poison");
    assert!(faults.into_iter().any(is_the_fault));
    Ok(())
}
