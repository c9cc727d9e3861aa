//! The one integration test binary. Each module lists its own trials.

mod allocation;
mod assembler;
mod checkers;
mod commands;
mod debug;
mod description;
mod driver;
mod golden;
mod hazards;
mod linker;
mod manual;
mod options;
mod passes;
mod runner;
mod simulator;
mod support;
mod testsuite;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let modules = [
        description::trials,
        allocation::trials,
        assembler::trials,
        checkers::trials,
        commands::trials,
        debug::trials,
        driver::trials,
        golden::trials,
        hazards::trials,
        linker::trials,
        manual::trials,
        options::trials,
        passes::trials,
        runner::trials,
        simulator::trials,
        testsuite::trials,
    ];
    let conclusion = libtest_mimic::run(&Arguments::from_args(), modules.iter().flat_map(|trials| trials()).collect());
    support::report_skipped();
    conclusion.exit_code()
}
