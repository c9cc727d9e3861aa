//! Tests of the simulator. Its agreement with QEMU is what shows the description's semantics to be right.

mod vectors;

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};

use fastrand::Rng;
use libtest_mimic::{Completion, Failed, Trial};
use rcc_machine::{Decoded, Decoder, FieldKind, Flow, OpcodeId, Register, Target, TargetMachine};
use rcc_tables::MACHINE;

use crate::support::{binary, project, skip_for_lack_of};

const BARE_GCC: &str = "/usr/bin/riscv64-unknown-elf-gcc";
const LINUX_GCC: &str = "/usr/bin/riscv64-linux-gnu-gcc";
const QEMU: &str = "/usr/bin/qemu-riscv64";

/// The extensions with semantics that QEMU 7.2 has.
const EXTENSIONS: &str = "gc_zfh_zba_zbb_zbc_zbs_zbkb_zbkc_zbkx_zknd_zkne_zknh_zksed_zksh";
const QEMU_OPTIONS: &str = "Zfh=true,zbkb=true,zbkc=true,zbkx=true,zknd=true,zkne=true,zknh=true,zksed=true,zksh=true";
const CASES_PER_OPCODE: usize = 40;
/// A case leaves the register that it wrote, the flags, and the memory that it could have touched.
const RECORD_BYTES: usize = 24;

pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, needs: [&'static str; 2], test: fn(&Path) -> Result<(), Failed>| {
        Trial::ignorable_test(format!("simulator/{name}"), move || {
            match needs.iter().find(|tool| !Path::new(tool).exists()) {
                Some(missing) => skip_for_lack_of(missing),
                None => test(tempfile::tempdir()?.path()).map(|()| Completion::Completed),
            }
        })
    };
    vec![
        trial("opcodes-rv32", [BARE_GCC, QEMU], |folder| opcodes_agree_with_qemu(folder, 32)),
        trial("opcodes-rv64", [BARE_GCC, QEMU], |folder| opcodes_agree_with_qemu(folder, 64)),
        trial("vectors-rv32", [BARE_GCC, QEMU], |folder| vectors::agree_with_qemu(folder, 32, 256)),
        trial("vectors-rv64", [BARE_GCC, QEMU], |folder| vectors::agree_with_qemu(folder, 64, 128)),
        trial("linux", [LINUX_GCC, QEMU], linux_programs_are_confined),
        trial("semihosting", [BARE_GCC, QEMU], firmware_runs_by_semihosting),
    ]
}

fn run(folder: &Path, program: impl AsRef<Path>, arguments: &str) -> Output {
    Command::new(program.as_ref()).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn build(folder: &Path, compiler: &str, arguments: &str) {
    let output = run(folder, compiler, &format!("{arguments} -o program"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn outcome(folder: &Path, arguments: &str) -> (Option<i32>, String) {
    let output = run(folder, binary("rcc-sim"), arguments);
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn linux_programs_are_confined(folder: &Path) -> Result<(), Failed> {
    std::fs::copy(project("tests/simulator/guest.c"), folder.join("guest.c"))?;
    build(folder, LINUX_GCC, "-O1 -static guest.c");
    assert_eq!(outcome(folder, "program print"), (Some(7), "0.333 of 2\n".to_owned()));
    assert_eq!(outcome(folder, "program write made").0, Some(1));
    assert_eq!(outcome(folder, "--allow . program write ../made").0, Some(1));
    assert!(!folder.join("made").exists());
    assert_eq!(outcome(folder, "--allow . program write made").0, Some(0));
    assert_eq!(std::fs::read_to_string(folder.join("made"))?, "written");
    let (status, report) = outcome(folder, "program crash");
    assert!(
        status == Some(139) && report.contains("cannot write address 0x8") && report.contains("(main+"),
        "{report}"
    );
    let (status, report) = outcome(folder, "--limit 100000 --profile program spin");
    let busiest = report.lines().skip_while(|row| !row.ends_with("function")).nth(1);
    assert!(status == Some(124) && busiest.is_some_and(|row| row.ends_with("main")), "{report}");
    Ok(())
}

fn firmware_runs_by_semihosting(folder: &Path) -> Result<(), Failed> {
    std::fs::copy(project("tests/simulator/guest.c"), folder.join("guest.c"))?;
    build(
        folder,
        BARE_GCC,
        "-O1 -march=rv32imac -mabi=ilp32 --specs=picolibc.specs --oslib=semihost --crt0=semihost guest.c",
    );
    assert_eq!(outcome(folder, "program print"), (Some(7), "0.333 of 2\n".to_owned()));
    let (status, report) = outcome(folder, "--march rv32ic program print");
    assert!(status == Some(132) && report.contains("illegal instruction"), "{report}");
    Ok(())
}

/// Mostly the values at which integer and floating-point operations change their behaviour.
fn interesting(random: &mut Rng, is_float: bool) -> u64 {
    let (exponent_bits, width) = [(5, 16), (8, 32), (11, 64)][random.usize(..3)];
    let (fraction_bits, above) = (width - 1 - exponent_bits, !(u64::MAX >> (64 - width)));
    let edge = |random: &mut Rng, bits: u32| {
        let top = u64::MAX >> (64 - bits);
        let noise = random.u64(..);
        [0, 1, top, top - 1, top / 2, top / 2 + 1, noise, noise, noise >> random.u32(..64), noise << random.u32(..bits)]
            [random.usize(..10)]
            & top
    };
    if !is_float {
        return edge(random, width) | if random.bool() { 0 } else { above };
    }
    let near_one = (1 << (exponent_bits - 1)) - 3 + random.u64(..(1 << (exponent_bits - 1)).min(70));
    let exponent = if random.bool() { near_one } else { edge(random, exponent_bits) };
    above | random.u64(..2) << (width - 1) | exponent << fraction_bits | edge(random, fraction_bits)
}

/// Assembly that sets up the instruction's operands, runs it, and appends a record. It owns x30 and x31.
fn case(machine: &TargetMachine, random: &mut Rng, word: u64, decoded: &Decoded) -> Option<String> {
    let expanded = decoded.expanded(machine);
    let (opcode, store) = (&machine[expanded.opcode], if machine.target.is_64_bit() { "sd" } else { "sw" });
    let effects = &machine[opcode.effects];
    let operands = || machine[opcode.operands].iter().zip(expanded.operands).enumerate();
    let offset = operands()
        .find(|(_, (operand, _))| machine[operand.field].kind == FieldKind::Integer)
        .map_or(0, |(_, (_, offset))| offset);
    let (mut before, mut base, mut after) =
        (format!("fsrmi {}\nfsflagsi {}\n", random.u8(..5), random.u8(..2)), String::new(), String::new());
    for (index, (operand, number)) in
        operands().filter(|(_, (operand, _))| machine[operand.field].kind == FieldKind::Register)
    {
        let register = Register(number as u8);
        let name = machine.register_name(register);
        let is_base = (effects.loads || effects.stores) && machine[operand.prefix].ends_with('(');
        if number == 30 || number == 31 || is_base && number == 0 {
            return None;
        } else if is_base {
            base = format!("li {name},{}\nadd {name},{name},x31\n", 16 - offset);
        }
        let load = if register.is_float() { "fld" } else { &store.replace('s', "l") };
        let value = interesting(random, register.is_float());
        // QEMU 7.2 counts on into the upper word, against the specification.
        if value as u32 == 0 && machine.is_text(opcode.mnemonic, "ctzw") {
            return None;
        }
        write!(before, ".data\n1: .8byte {value}\n.text\nlla x30,1b\n{load} {name},0(x30)\n").unwrap();
        if effects.writes_operand(index) {
            after = format!("{} {name},0(x31)\n", if register.is_float() { "fsd" } else { store });
        }
    }
    let memory = format!("li x30,{0}\nsw x30,16(x31)\nli x30,{1}\nsw x30,20(x31)\n", random.i32(..), random.i32(..));
    let size = machine[decoded.opcode].size;
    Some(format!(
        "{before}{memory}{base}.{size}byte {word}\n{after}frflags x30\nsw x30,8(x31)\naddi x31,x31,{RECORD_BYTES}\n"
    ))
}

fn opcodes_agree_with_qemu(folder: &Path, xlen: u32) -> Result<(), Failed> {
    let arch = format!("rv{xlen}{EXTENSIONS}");
    let machine = TargetMachine::new(&MACHINE, Target::bare(MACHINE.parse_arch(&arch)?));
    let decoder = Decoder::new(&machine);
    let mut random = Rng::with_seed(xlen.into());
    let (mut text, mut cases) = (String::new(), Vec::new());
    for id in (0..machine.opcodes.len()).map(OpcodeId::new).filter(|&id| machine[id].size > 0) {
        let opcode = &machine[id];
        let attempt = |_| {
            let word = (random.u64(..) & !opcode.mask | opcode.bits) & u64::MAX >> (64 - 8 * opcode.size);
            let decoded = decoder.decode(word).filter(|decoded| decoded.opcode == id)?;
            let meaning = &machine[decoded.expanded(&machine).opcode];
            let effects = &machine[meaning.effects];
            let is_comparable = effects.flow == Flow::Next && !effects.is_volatile && !meaning.semantics.is_empty();
            Some((decoded, case(&machine, &mut random, word, &decoded).filter(|_| is_comparable)?))
        };
        for (decoded, assembly) in (0..CASES_PER_OPCODE * 2).filter_map(attempt).take(CASES_PER_OPCODE) {
            text += &assembly;
            cases.push((decoded, assembly));
        }
    }
    let size = cases.len() * RECORD_BYTES;
    let start = format!(".option norelax\n.lcomm records,{size}\n.globl _start\n_start: lla x31,records\n");
    let end = format!("li a0,1\nlla a1,records\nli a2,{size}\nli a7,64\necall\nli a0,0\nli a7,93\necall\n");
    std::fs::write(folder.join("cases.s"), start + &text + &end)?;
    build(folder, BARE_GCC, &format!("-march=rv{xlen}gc -mabi={} -nostdlib cases.s", machine.target.abi.name()));

    let expected = run(folder, format!("qemu-riscv{xlen}"), &format!("-cpu rv{xlen},{QEMU_OPTIONS} program"));
    assert_eq!(expected.stdout.len(), size, "{}", String::from_utf8_lossy(&expected.stderr));
    assert!(cases.len() > 200 * CASES_PER_OPCODE);
    // These run the host's code, the operations' handlers, and the interpreter of semantics.
    for options in ["", "--interpret ", "--trace "] {
        let ours = run(folder, binary("rcc-sim"), &format!("{options}--march {arch} program"));
        assert_eq!(ours.stdout.len(), size, "{:?}", String::from_utf8_lossy(&ours.stderr).lines().last());
        let records = expected.stdout.chunks(RECORD_BYTES).zip(ours.stdout.chunks(RECORD_BYTES));
        let faults = cases.iter().zip(records).filter(|(_, (expected, ours))| expected != ours);
        let faults: Vec<_> = faults
            .map(|((decoded, assembly), (expected, ours))| {
                format!("{}\n{assembly}QEMU {expected:02x?}\nrcc  {ours:02x?}", decoded.text(&machine))
            })
            .collect();
        assert!(
            faults.is_empty(),
            "{} cases differ, such as\n{}",
            faults.len(),
            faults[..faults.len().min(8)].join("\n\n")
        );
    }
    Ok(())
}
