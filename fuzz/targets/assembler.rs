//! Any text gives an error or an object that can be read back, and can be traced as a template is.
#![no_main]

use std::sync::LazyLock;

use rcc_asm::{Options, Tracer};
use rcc_base::{Diagnostics, Name};
use rcc_fuzz::{MACHINE, may_read_files, target};
use rcc_machine::TargetMachine;

static TARGETS: LazyLock<[TargetMachine<'static>; 3]> =
    LazyLock::new(|| ["rv64gcv_zbb_zfa", "rv32gc", "rv32e_zca_zcmp"].map(|arch| target(&MACHINE, arch).unwrap()));

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGETS); }, |text: &[u8]| {
    if may_read_files(text) {
        return;
    }
    let (machine, diagnostics) = (&TARGETS[text.len() % 3], Diagnostics::default());
    let definitions = vec![("XLEN".into(), machine.target.isa.xlen.into()), ("COMPRESSED".into(), 1)];
    let options = Options { definitions, relax: text.len().is_multiple_of(2), ..Options::default() };
    if text.len().is_multiple_of(5) {
        Tracer::new(machine, &options, &diagnostics).trace(text, &[]);
    }
    let object = rcc_asm::assemble(machine, &options, Name::new("input.s"), text.into(), &diagnostics);
    assert!(diagnostics.has_errors() || object::File::parse(&object[..]).is_ok());
});
