//! Runs `testsuite/`, seeded random programs and one seed of the ABI check through rcc, with the verifier on.

use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::{Completion, Failed, Trial};
use rcc_runner::differential::Source;
use rcc_runner::generate::Kind;
use rcc_runner::{Compiler, Job, Runner, Settings, Target, differential, discover, split_options};

use crate::support::{binary, project, skip_for_lack_of};

const CSMITH_SEEDS: [u64; 4] = [1, 2, 3, 4];
/// About a minute's worth, on one core.
const OWN_SEEDS: std::ops::Range<u64> = 0..180;

const VECTOR_SEEDS: std::ops::Range<u64> = 0..16;

static RUNNER: LazyLock<Runner> = LazyLock::new(|| {
    Runner::new(Settings { flags: split_options("-fverify-rtl"), ..Settings::standard(Compiler::at(binary("rcc"))) })
});

pub fn trials() -> Vec<Trial> {
    let tests = discover(&[project("testsuite")]).unwrap();
    let jobs = tests.iter().flat_map(|test| RUNNER.jobs(test)).filter(Job::applies);
    let files = jobs.map(|job| Trial::ignorable_test(format!("testsuite/{}", job.name), move || run(&job)));
    files
        .chain(
            CSMITH_SEEDS
                .map(|seed| comparison("csmith", seed, Source::Csmith(split_options(differential::DEFAULT_OPTIONS)))),
        )
        .chain(
            OWN_SEEDS.map(|seed| {
                comparison("random", seed, Source::Own { kind: None, has_targets: false, has_options: false })
            }),
        )
        .chain([("vectors", Kind::Vectors), ("intrinsics", Kind::Intrinsics)].into_iter().flat_map(|(group, kind)| {
            let source = Source::Own { kind: Some(kind), has_targets: false, has_options: false };
            VECTOR_SEEDS.map(move |seed| comparison(group, seed, source.clone()))
        }))
        .chain([Trial::ignorable_test("abi-check", check_abi)])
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

fn comparison(group: &str, seed: u64, source: Source) -> Trial {
    Trial::ignorable_test(format!("{group}/{seed}"), move || compare(seed, &source))
}

fn compare(seed: u64, source: &Source) -> Result<Completion, Failed> {
    if let Some(tool) = differential::missing_tool(Some(source), &Target::standard()) {
        return skip_for_lack_of(tool);
    }
    let trial = differential::Trial::run(&RUNNER, seed, source)?;
    assert!(trial.comparisons > 0, "GCC's build gave no reference");
    if trial.failures.is_empty() { Ok(Completion::Completed) } else { Err(trial.describe().into()) }
}

/// Calls between rcc's code and GCC's, both ways round, on every ABI.
fn check_abi() -> Result<Completion, Failed> {
    let tools = ["python3", "riscv64-unknown-elf-gcc", "qemu-riscv32", "qemu-riscv64"];
    if let Some(tool) = tools.into_iter().find(|tool| Command::new(tool).arg("--version").output().is_err()) {
        return skip_for_lack_of(tool);
    }
    let compiler = format!("'{}' -fverify-rtl", binary("rcc").display());
    let output =
        Command::new(project("testsuite/checks/abi-check")).args(["--cc", &compiler, "--count", "8"]).output()?;
    let log = [output.stdout, output.stderr].concat();
    if output.status.success() { Ok(Completion::Completed) } else { Err(String::from_utf8_lossy(&log).into()) }
}
