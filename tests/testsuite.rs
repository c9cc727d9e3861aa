//! Runs `testsuite/` and a few Csmith programs through rcc, in the standard matrix, with the verifier on.

use std::sync::LazyLock;

use libtest_mimic::{Completion, Failed, Trial};
use rcc_runner::{Compiler, Job, Runner, Settings, Target, csmith, discover, split_options};

use crate::support::{binary, project, skip_for_lack_of};

const CSMITH_SEEDS: [u64; 4] = [1, 2, 3, 4];

static RUNNER: LazyLock<Runner> = LazyLock::new(|| {
    Runner::new(Settings { flags: split_options("-fverify-rtl"), ..Settings::standard(Compiler::at(binary("rcc"))) })
});

pub fn trials() -> Vec<Trial> {
    let tests = discover(&[project("testsuite")]).unwrap();
    let jobs = tests.iter().flat_map(|test| RUNNER.jobs(test)).filter(Job::applies);
    let files = jobs.map(|job| Trial::ignorable_test(format!("testsuite/{}", job.name), move || run(&job)));
    files
        .chain(CSMITH_SEEDS.map(|seed| Trial::ignorable_test(format!("csmith/{seed}"), move || compare(seed))))
        .collect()
}

fn run(job: &Job) -> Result<Completion, Failed> {
    let report = RUNNER.run(job);
    match &report.missing {
        Some(tool) => skip_for_lack_of(tool),
        None if report.unexpected().next().is_some() => Err(report.log.as_str().into()),
        None => Ok(Completion::Completed),
    }
}

fn compare(seed: u64) -> Result<Completion, Failed> {
    if let Some(tool) = csmith::missing_tool(&Target::standard()) {
        return skip_for_lack_of(tool);
    }
    let trial = csmith::Trial::run(&RUNNER, seed, &split_options(csmith::DEFAULT_OPTIONS))?;
    assert!(trial.comparisons > 0, "GCC's build gave no reference");
    if trial.failures.is_empty() { Ok(Completion::Completed) } else { Err(trial.describe().into()) }
}
