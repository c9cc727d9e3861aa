//! A DejaGnu-like test runner for RISC-V C compilers.
//!
//! [`discover`] finds test files. [`Runner::jobs`] reads a file's directives once for each target and option set, which
//! gives a plan for each. [`Runner::run`] carries one out, and its [`Report`] holds a verdict for every expectation.
//!
//! It depends on no other crate of rcc.

mod compiler;
mod conventions;
mod diagnostics;
pub mod differential;
mod directive;
mod discover;
mod effective_target;
mod execution;
pub mod generate;
mod parallel;
mod pattern;
mod plan;
pub mod process;
mod runner;
mod scan;
mod selector;
pub mod summary;
mod target;
mod tcl;
mod toolchain;
mod verdict;

pub use compiler::Compiler;
pub use discover::{TestFile, discover};
pub use plan::Action;
pub use runner::{Job, REQUIRE_TOOLS_VARIABLE, Runner, Settings, tools_are_required};
pub use target::Target;
pub use verdict::{Report, Status, Verdict};

/// Splits options at white space. Double quotes around a whole option keep it together; others stay in it.
pub fn split_options(text: &str) -> Vec<String> {
    let mut options = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let (option, after) = quoted.or_else(|| rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        options.push(option.to_owned());
        rest = after.trim_start();
    }
    options
}
