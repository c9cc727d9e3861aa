//! Runs seeded random functions before and after the passes, with the evaluator giving each operation its meaning.
//!
//! `RCC_RANDOM_FUNCTIONS=N` tries more of them than the default.

mod generate;
mod interpret;

use rcc_base::Diagnostics;
use rcc_machine::{Abi, CodeModel, Extension, Isa, Machine, PositionIndependence, System, Target, TargetMachine};
use rcc_rtl::analysis::{ControlFlow, Dominators};
use rcc_rtl::{Context, Function, Level, Module, Options, text, verify};

use self::generate::{Random, Shape, random_function};
use self::interpret::interpret;
use crate::analysis::{Facts, is_tracked};
use crate::memory::{dead_stores, merge_stores, sroa};
use crate::{conditions, division, gvn, narrow};

type Pass = fn(&mut Function, &mut Context);

const PASSES: &[(&str, Pass)] = &[
    ("sroa", sroa::run),
    ("gvn", gvn::run_thorough),
    ("dead-stores", dead_stores::run),
    ("gvn", gvn::run_thorough),
    ("conditions", conditions::run),
    ("merge-stores", merge_stores::run),
    ("division", division::run),
    ("narrow", narrow::run),
    ("gvn", gvn::run),
    ("widen-loads", narrow::widen_loads),
];
const INPUTS_PER_FUNCTION: u64 = 12;

fn target(abi: Abi) -> Target {
    let extensions = ["i", "m", "zbb"].map(|name| Extension { name: name.to_owned(), major: 2, minor: 0 });
    Target {
        isa: Isa { xlen: abi.xlen(), extensions: extensions.into() },
        abi,
        system: System::BareMetal,
        code_model: CodeModel::Medlow,
        position_independence: PositionIndependence::None,
        strict_alignment: false,
    }
}

/// Calls `check` with each random function of a shape, for both word sizes in turn.
fn for_each_function(shape: Shape, check: impl Fn(u64, Function, &mut Context)) {
    let count = std::env::var("RCC_RANDOM_FUNCTIONS").map_or(1000, |count| count.parse().expect("a number"));
    let (tables, diagnostics) = (Machine::default(), Diagnostics::default());
    let machines = [Abi::Lp64, Abi::Ilp32].map(|abi| TargetMachine::new(&tables, target(abi)));
    let options = Options { level: Level::O2, ..Options::default() };
    for (seed, machine) in (0..count).zip(machines.iter().cycle()) {
        let mut module = Module::default();
        let function = random_function(&mut module, machine.target.abi, shape, Random::new(seed));
        check(seed, function, &mut Context::new(&mut module, machine, &options, &diagnostics));
    }
}

fn check_passes(seed: u64, mut function: Function, context: &mut Context) {
    let run = |function: &Function, input: u64| interpret(function, seed * INPUTS_PER_FUNCTION + input, |_, _| {});
    let expected: Vec<_> = (0..INPUTS_PER_FUNCTION).filter_map(|input| Some((input, run(&function, input)?))).collect();
    for (name, pass) in PASSES {
        let before = function.clone();
        pass(&mut function, context);
        let differing = || expected.iter().find(|(input, outcome)| run(&function, *input).as_ref() != Some(outcome));
        if let Some(fault) = verify(&function).err().or_else(|| Some(format!("input {} differs", differing()?.0))) {
            let [before, after] =
                [&before, &function].map(|function| text::print_function(function, context.module, context.machine));
            panic!("seed {seed}, {name}: {fault}\n{before}\n{after}");
        }
    }
}

#[test]
fn passes_keep_the_values_of_expressions() {
    for_each_function(Shape::Expressions, check_passes);
}

#[test]
fn passes_keep_the_meaning_of_branches_loops_and_memory() {
    for_each_function(Shape::Statements, check_passes);
}

#[test]
fn facts_hold_whenever_a_value_is_computed() {
    for_each_function(Shape::Statements, |seed, mut function, context| {
        sroa::run(&mut function, context);
        let flow = ControlFlow::new(&function);
        let facts = Facts::analyze(&function, context, &flow, &Dominators::new(&flow));
        for input in 0..INPUTS_PER_FUNCTION {
            interpret(&function, seed * INPUTS_PER_FUNCTION + input, |value, bits| {
                let (mode, known) = (function.mode(value), facts.of(&function, value));
                assert!(
                    !is_tracked(mode) || known.contains(mode.wrap(bits as i64)),
                    "seed {seed}: {value} is {bits:#x}, not {known:x?}"
                );
            });
        }
    });
}
