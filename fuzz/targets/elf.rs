//! Any bytes give an error, or can be disassembled and laid out in the simulator's memory.
#![no_main]

use rcc_asm::{ListingOptions, list_object};
use rcc_fuzz::{MACHINE, target};
use rcc_machine::{Target, TargetMachine};
use rcc_simulator::{Program, Settings, Simulator};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let options =
        ListingOptions { shows_relocations: true, all_sections: data.len().is_multiple_of(2), ..Default::default() };
    let for_isa = |isa| TargetMachine::new(&MACHINE, Target::bare(isa));
    let _ = list_object(&mut std::io::sink(), ("input", data), &MACHINE, for_isa, &options);
    if let Ok(program) = Program::parse(data) {
        let machine = target(&MACHINE, &format!("rv{}gc", program.xlen)).unwrap();
        let _ = Simulator::new(&machine, &program, &Settings::default());
    }
});
