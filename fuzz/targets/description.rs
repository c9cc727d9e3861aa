//! Any text gives an error, or tables that can be checked, shown and decoded with.
#![no_main]

use rcc_base::Diagnostics;
use rcc_fuzz::{MACHINE, may_read_files, target};
use rcc_machine::Decoder;
use rcc_tools::report;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if may_read_files(text.as_bytes()) {
        return;
    }
    let (mut machine, diagnostics) = (MACHINE.clone(), Diagnostics::default());
    let description = rcc_gen::load_text(&mut machine, "input.md", text, &diagnostics);
    if diagnostics.has_errors() {
        return;
    }
    let Some(target) = target(&machine, ["rv32gc", "rv64gcv"][text.len() % 2]) else { return };
    rcc_gen::check_overlaps(&target, &description, &diagnostics);
    report::check(&target, MACHINE.patterns.len(), &[]);
    let added = &machine.opcodes[MACHINE.opcodes.len()..];
    if let Some(opcode) = added.last() {
        let _ = report::show(&target, &machine[opcode.mnemonic]);
        Decoder::new(&target)
            .decode(opcode.bits | !opcode.mask)
            .map(|decoded| decoded.expanded(&machine).text(&machine));
    }
});
