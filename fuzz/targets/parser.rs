//! Any text gives errors or RTL.
#![no_main]

use std::sync::LazyLock;

use rcc_base::{Diagnostics, Name};
use rcc_fuzz::{MACHINE, dialect, may_read_files, target, with_large_stack};
use rcc_machine::TargetMachine;
use rcc_preprocess::{Options, Preprocessor};

static TARGETS: LazyLock<[TargetMachine<'static>; 2]> =
    LazyLock::new(|| ["rv64gc", "rv32imac"].map(|arch| target(&MACHINE, arch).unwrap()));

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGETS); }, |text: &[u8]| {
    if may_read_files(text) {
        return;
    }
    with_large_stack(|| {
        let (machine, diagnostics) = (&TARGETS[text.len() % 2], Diagnostics::default());
        let options = Options { dialect: dialect(text.len()), has_feature: rcc_front::has_feature, ..Options::default() };
        let mut preprocessor = Preprocessor::new(Name::new("input.c"), text.to_vec(), &options, &diagnostics);
        let unit = rcc_front::parse(&mut preprocessor, &options.dialect, machine, &diagnostics);
        if !diagnostics.has_errors() {
            rcc_lower::lower(&unit, Name::new("input.c"), machine, &Default::default(), &Default::default(), &diagnostics);
        }
    });
});
