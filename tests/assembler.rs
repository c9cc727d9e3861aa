//! Tests of the assembler and disassembler. What is expected comes from llvm-mc and GNU as.

#[path = "assembler/fuzz.rs"]
mod fuzz;
#[path = "assembler/opcodes.rs"]
mod opcodes;

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Completion, Failed, Trial};
use rcc_asm::{Event, Operand, Options, Tracer};
use rcc_base::Diagnostics;
use rcc_machine::{RegisterSet, Target, TargetMachine};
use rcc_tables::MACHINE;

use crate::support::{binary, files_under, project, skip_for_lack_of, trial_name};

const GNU_AS: &str = "/usr/bin/riscv64-linux-gnu-as";
const GNU_LD: &str = "/usr/bin/riscv64-linux-gnu-ld";
const OBJCOPY: &str = "/usr/bin/riscv64-linux-gnu-objcopy";
const GCC: &str = "/usr/bin/riscv64-linux-gnu-gcc";
const LLD: &str = "/usr/bin/ld.lld-19";

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        Trial::test("assembler/fuzz", fuzz::damaged_sources_do_no_harm),
        Trial::test("assembler/trace", templates_are_traced),
        Trial::test("assembler/opcodes/recorded", opcodes::recorded_words_match),
        needing(GCC, "assembler/compiled-programs".into(), compiled_programs_match_gnu_as),
    ];
    for &set in opcodes::SETS {
        trials.push(needing(opcodes::LLVM_MC, format!("assembler/opcodes/{}", set.name), move |folder| {
            set.check(folder)
        }));
    }
    for (source, linker) in sources().into_iter().flat_map(|source| [(source.clone(), GNU_LD), (source, LLD)]) {
        let name = format!("{}/{}", trial_name(&source), if linker == LLD { "lld" } else { "ld" });
        trials.push(needing(linker, name, move |folder| links_as_gnu_as_does(folder, &source, linker)));
    }
    trials
}

fn needing(tool: &'static str, name: String, test: impl FnOnce(&Path) -> Result<(), Failed> + Send + 'static) -> Trial {
    Trial::ignorable_test(name, move || match [tool, GNU_AS].into_iter().find(|tool| !Path::new(tool).exists()) {
        Some(missing) => skip_for_lack_of(missing),
        None => test(tempfile::tempdir()?.path()).map(|()| Completion::Completed),
    })
}

fn sources() -> Vec<PathBuf> {
    files_under(&project("tests/assembler/sources"))
}

fn target(arch: &str) -> TargetMachine<'static> {
    TargetMachine::new(&MACHINE, Target::bare(MACHINE.parse_arch(arch).unwrap()))
}

fn run(command: &mut Command) -> Result<(), Failed> {
    let output = command.output()?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(()) } else { Err(format!("{command:?}\n{printed}").into()) }
}

/// A source may test `XLEN` and `COMPRESSED`.
fn links_as_gnu_as_does(folder: &Path, source: &Path, linker: &str) -> Result<(), Failed> {
    for (xlen, extensions, abi) in [(64, "gc", "lp64d"), (32, "gc", "ilp32d"), (32, "g", "ilp32d")] {
        let target = format!("-march=rv{xlen}{extensions} -mabi={abi} -fno-pic");
        let symbols = format!("-Wa,--defsym,XLEN={xlen},--defsym,COMPRESSED={}", u8::from(extensions == "gc"));
        let loaded = |assembler: &str| -> Result<Vec<u8>, Failed> {
            let in_folder = |program: &Path, arguments: &str| {
                let mut command = Command::new(program);
                command.current_dir(folder).args(arguments.split(' '));
                command
            };
            run(in_folder(&binary("rcc"), &format!("{target} {symbols} {assembler} -c -o object")).arg(source))?;
            run(&mut in_folder(linker.as_ref(), &format!("-melf{xlen}lriscv object -o program")))?;
            run(&mut in_folder(OBJCOPY.as_ref(), "-O binary program loaded"))?;
            Ok(std::fs::read(folder.join("loaded"))?)
        };
        let (ours, theirs) = (loaded("-fintegrated-as")?, loaded("-fno-integrated-as")?);
        let first = ours.iter().zip(&theirs).position(|(ours, theirs)| ours != theirs);
        assert!(ours == theirs && !ours.is_empty(), "with {target}, the programs differ at offset {first:x?}");
    }
    Ok(())
}

fn compiled_programs_match_gnu_as(_: &Path) -> Result<(), Failed> {
    let programs = files_under(&project("testsuite/execute"));
    let sample = programs.iter().filter(|path| path.extension().is_some_and(|extension| extension == "c")).step_by(8);
    run(Command::new(project("testsuite/checks/same-bytes")).arg("--cc").arg(binary("rcc")).args(sample.take(5)))
}

fn templates_are_traced() -> Result<(), Failed> {
    let (machine, diagnostics) = (target("rv64gc"), Diagnostics::default());
    let mut tracer = Tracer::new(&machine, &Options::default(), &diagnostics);
    let (operand, stand_in) = (Tracer::stand_in_name(0), tracer.stand_in(0).map(Operand::Register));
    assert!(tracer.trace(b".macro twice r; .rept 2; c.addi \\r, 1; .endr; .endm", &[]).is_some());
    let text = format!(
        "1: twice {operand}; .pushsection .x; .word 1b; .popsection; .insn r 0x33, 0, 32, {operand}, a0, a1; bnez {operand}, 1b"
    );
    let steps = tracer.trace(text.as_bytes(), &[RegisterSet::INTEGER]).unwrap();
    let summary = steps.iter().map(|step| match &step.event {
        Event::Instruction { opcode, operands } if operands.first().copied() == stand_in => {
            &machine[machine[*opcode].mnemonic]
        }
        Event::Instruction { .. } => "another instruction",
        Event::Label(_) => "label",
        Event::Section { section, .. } => section.name.as_str(),
        Event::Data(_) => "data",
    });
    assert_eq!(summary.collect::<Vec<_>>(), ["label", "addi", "addi", ".x", "data", ".text", "sub", "bne"]);
    assert!(tracer.trace(format!("neg {operand}, a0").as_bytes(), &[RegisterSet::FLOAT]).is_none());
    assert!(!diagnostics.has_errors());
    Ok(())
}
