//! Single functions of random RTL, which reach the rules for values and memory far more often than C does.

use libtest_mimic::Failed;
use rcc_base::Diagnostics;
use rcc_machine::Target;
use rcc_opt::analysis::{Facts, is_tracked};
use rcc_opt::control::conditions;
use rcc_opt::memory::{alignments, dead_stores, merge_stores, pieces, sroa};
use rcc_opt::{division, gvn, narrow};
use rcc_rtl::analysis::{ControlFlow, Dominators};
use rcc_rtl::{Context, Function, Level, Module, Options, Value, verify};

use super::generate::{OBJECT_BYTES, Random, Shape, random_function};
use super::interpret::{Data, Interpreter};
use super::{machines, seeds};

type Pass = fn(&mut Function, &mut Context);

const PASSES: [(&str, Pass); 12] = [
    ("sroa", sroa::run),
    ("gvn", gvn::run_thorough),
    ("dead-stores", dead_stores::run),
    ("gvn", gvn::run_thorough),
    ("conditions", conditions::run),
    ("pieces", pieces::run),
    ("alignments", alignments::run),
    ("merge-stores", merge_stores::run),
    ("division", division::run),
    ("narrow", narrow::run),
    ("gvn", gvn::run),
    ("widen-loads", narrow::widen_loads),
];
const INPUTS: u64 = 12;

/// The results, and then the objects that the caller can see, for the inputs of `seed`.
fn run(
    function: &Function,
    module: &Module,
    target: &Target,
    seed: u64,
    observer: Option<&dyn Fn(Value, u128)>,
) -> Result<Data, String> {
    let mut random = Random::new(seed);
    let mut interpreter = Interpreter::new(module, Some(function), target)?;
    interpreter.observer = observer;
    let objects = [interpreter.address_of("global"), interpreter.memory.allocate(OBJECT_BYTES, 8)];
    for address in objects.iter().flat_map(|&start| [start, start + 8]) {
        interpreter.memory.store(address, 8, Some(random.integer() as u128))?;
    }
    let parameters = function[function.entry()].parameters.iter();
    let mut arguments: Data = parameters.map(|&parameter| Some(random.bits(function.mode(parameter)))).collect();
    arguments[0] = Some(random.pick(&objects).into());
    let mut seen = interpreter.call(interpreter.address_of("random"), arguments)?;
    for address in objects {
        seen.push(interpreter.memory.load(address, OBJECT_BYTES)?);
    }
    // Rewrites may change which NaN an operation gives.
    if interpreter.has_made_nan { Err("it makes a NaN".into()) } else { Ok(seen) }
}

fn for_each_function(shape: Shape, mut check: impl FnMut(u64, Function, &mut Context)) {
    let (diagnostics, options) = (Diagnostics::default(), Options { level: Level::O2, ..Options::default() });
    for (seed, machine) in seeds(1000).zip(machines().iter().cycle()) {
        let mut module = Module::default();
        let function = random_function(&mut module, machine.target.abi, shape, Random::new(seed));
        check(seed, function, &mut Context::new(&mut module, machine, &options, &diagnostics));
    }
}

pub fn check_passes(shape: Shape) -> Result<(), Failed> {
    let mut compared = 0;
    for_each_function(shape, |seed, mut function, context| {
        let run = |function: &Function, context: &Context, input| {
            run(function, context.module, context.target, seed * INPUTS + input, None)
        };
        let expected: Vec<_> =
            (0..INPUTS).filter_map(|input| Some((input, run(&function, context, input).ok()?))).collect();
        compared += expected.len();
        for (name, pass) in PASSES {
            let before = function.clone();
            pass(&mut function, context);
            // What was poison may become anything.
            let difference = |(input, old): &(u64, Data)| match run(&function, context, *input) {
                Ok(new) if old.iter().zip(&new).all(|(old, new)| old.is_none() || old == new) => None,
                other => Some(format!("input {input} gave {old:x?}, and now {other:x?}")),
            };
            if let Some(fault) = verify(&function).err().or_else(|| expected.iter().find_map(difference)) {
                let [before, after] = [&before, &function]
                    .map(|function| rcc_text::print_function(function, context.module, context.machine));
                panic!("seed {seed}, {name}: {fault}\n{before}\n{after}");
            }
        }
    });
    assert!(compared > 3000, "only {compared} runs were defined");
    Ok(())
}

pub fn check_facts() -> Result<(), Failed> {
    for_each_function(Shape::Statements, |seed, mut function, context| {
        sroa::run(&mut function, context);
        let flow = ControlFlow::of(&function);
        let facts = Facts::analyze(&function, context, &flow, &Dominators::of(&flow));
        let check = |value, bits: u128| {
            let (mode, known) = (function.mode(value), facts.of(&function, value));
            assert!(
                !is_tracked(mode) || known.contains(mode.wrap(bits as i64)),
                "seed {seed}: {value} is {bits:#x}, not {known:x?}"
            );
        };
        (0..INPUTS)
            .for_each(|input| _ = run(&function, context.module, context.target, seed * INPUTS + input, Some(&check)));
    });
    Ok(())
}
