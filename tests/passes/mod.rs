//! Random tests of the passes, on the real description. The interpreter runs a function or a program before and after
//! each pass, and the pass must keep its behaviour defined and the same.
//!
//! `RCC_RANDOM_SCALE=N` tries N times as many.

mod functions;
mod generate;
mod interpret;
mod memory;
mod programs;

use libtest_mimic::Trial;
use rcc_machine::{Target, TargetMachine};
use rcc_tables::MACHINE;

use self::generate::Shape;
pub use self::programs::lowered;

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("passes/expressions", || functions::check_passes(Shape::Expressions)),
        Trial::test("passes/statements", || functions::check_passes(Shape::Statements)),
        Trial::test("passes/facts", functions::check_facts),
        Trial::test("passes/programs", programs::every_pass_keeps_their_meaning),
        Trial::test("passes/kept-promise-is-found", programs::a_promise_kept_past_its_guard_is_found),
    ]
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("RCC_RANDOM_SCALE").map_or(1, |scale| scale.parse().expect("a number"))
}

pub fn machines() -> Vec<TargetMachine<'static>> {
    let machine = |arch| TargetMachine::new(&MACHINE, Target::bare(MACHINE.parse_arch(arch).expect("it is valid")));
    ["rv64gc", "rv32imac", "rv64gc_zba_zbb_zicond", "rv32i", "rv32imafc_zbb_zicond"].map(machine).into()
}
