//! Runs each vector opcode that has a meaning on random state, in QEMU and in the simulator.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;
use libtest_mimic::Failed;
use rcc_machine::{Decoded, Decoder, FieldKind, OpcodeId, Register, RegisterSet, Target, TargetMachine};
use rcc_tables::MACHINE;

use super::{BARE_GCC, build, interesting, run};
use crate::support::binary;

const CASES_PER_OPCODE: usize = 5;
/// Bytes of random data, from which registers and memory are filled.
const POOL: usize = 1 << 16;
/// The memory that a load or a store may touch. Its base is in the middle.
const MEMORY: usize = 1024;
/// A record has the scalar results, then eight vector registers from the first operand's group, and then the memory.
const SCALARS: usize = 48;
/// The handler of an illegal instruction goes on at x29, with the stack that x28 has.
const START: &str = "
    .option norelax
    .globl _start
    _start: lla x31,records; mv x28,sp; li a0,4; lla a1,action; li a2,0; li a3,8; li a7,134; ecall; j cases
    handler: mv sp,x28; jr x29
    cases:
";

/// Assembly that fills the registers, runs the instruction and appends a record, which stays zero if that is illegal. It owns
/// x27 to x31.
fn case(machine: &TargetMachine, random: &mut Rng, word: u64, decoded: &Decoded, bytes: usize) -> Option<String> {
    let (opcode, store) = (&machine[decoded.opcode], if machine.target.is_64_bit() { "sd" } else { "sw" });
    let effects = &machine[opcode.effects];
    let uses_memory = effects.loads || effects.stores;
    let from_pool =
        |random: &mut Rng| format!("lla x30,pool+{}\n", 8 * random.usize(..(POOL - 8 * bytes.max(MEMORY)) / 8));
    let mut before = String::new();
    for first in [0, 8, 16, 24] {
        writeln!(before, "{}vl8re8.v v{first},(x30)", from_pool(random)).unwrap();
    }
    let (mut after, mut group) = (String::new(), 0);
    for (index, (operand, number)) in machine[opcode.operands].iter().zip(decoded.operands).enumerate() {
        let register = Register(number as u8);
        if machine[operand.field].kind != FieldKind::Register {
            continue;
        }
        let (name, number) = (machine.register_name(register), machine.register_number(register));
        if RegisterSet::VECTOR.contains(register) {
            group = if index == 0 { number / 8 * 8 } else { group };
            if uses_memory && index == 2 {
                // Indexes are small at every width, since only each eighth byte has any bits.
                write!(before, "vsetvli x30,x0,e64,m8,ta,ma\nvand.vi v{0},v{0},15\n", number / 8 * 8).unwrap();
            }
            continue;
        } else if register.is_integer() && (number >= 27 || number == 2 || uses_memory && number == 0) {
            return None;
        }
        if register.is_float() {
            write!(before, ".data\n1: .8byte {}\n.text\nlla x30,1b\nfld {name},0(x30)\n", interesting(random, true))
                .unwrap();
        } else if machine[operand.prefix].ends_with('(') {
            write!(before, "li {name},{}\nadd {name},{name},x31\n", SCALARS + 8 * bytes + MEMORY / 4).unwrap();
        } else if uses_memory && decoded.operands[1] == decoded.operands[2] {
            return None;
        } else {
            let (small, any) = (random.i64(-8..24), machine.target.word_mode().wrap(interesting(random, false) as i64));
            writeln!(before, "li {name},{}", if uses_memory || random.bool() { small } else { any }).unwrap();
        }
        if effects.writes_operand(index) {
            after = format!("{} {name},8(x31)\n", if register.is_float() { "fsd" } else { store });
        }
    }
    if uses_memory {
        before += &from_pool(random);
        write!(before, "li x29,{}\nadd x29,x29,x31\nli x27,{MEMORY}\n", SCALARS + 8 * bytes).unwrap();
        before += "2: lw x28,0(x30); sw x28,0(x29); addi x30,x30,4; addi x29,x29,4; addi x27,x27,-4; bnez x27,2b; mv x28,sp\n";
    }
    let (kind, length) = (random.u8(..4) << 3 | [0, 0, 0, 1, 1, 2, 3, 7, 6][random.usize(..9)], random.u8(..12));
    write!(before, "li x30,{length}\nli x29,{kind}\nvsetvl x0,x30,x29\n").unwrap();
    write!(before, "fsrmi {}\nfsflagsi 0\ncsrwi vcsr,{}\nlla x29,3f\n", random.u8(..5), 2 * random.u8(..4)).unwrap();
    for (index, csr) in ["fflags", "vcsr", "vl", "vtype"].into_iter().enumerate() {
        write!(after, "csrr x30,{csr}\n{store} x30,{}(x31)\n", 16 + 8 * index).unwrap();
    }
    write!(after, "li x30,1\nsw x30,0(x31)\naddi x30,x31,{SCALARS}\nvs8r.v v{group},(x30)\n").unwrap();
    Some(format!("{before}.4byte {word}\n{after}3: li x30,{}\nadd x31,x31,x30\n", SCALARS + 8 * bytes + MEMORY))
}

/// Elements of each width that are mostly at the edges of integers and floats.
fn pool(random: &mut Rng) -> String {
    let mut bytes = Vec::new();
    while bytes.len() < POOL {
        let (is_float, size) = (random.bool(), 2 << random.usize(..3));
        (0..16 / size).for_each(|_| bytes.extend(&interesting(random, is_float).to_le_bytes()[..size]));
    }
    bytes.chunks(8).map(|word| format!(".8byte {}\n", u64::from_le_bytes(word.try_into().unwrap()))).collect()
}

pub fn agree_with_qemu(folder: &Path, xlen: u32, vlen: usize) -> Result<(), Failed> {
    let arch = format!("rv{xlen}gcv_zfh_zvfh");
    let machine = TargetMachine::new(&MACHINE, Target::bare(MACHINE.parse_arch(&arch)?));
    let (decoder, mut random) = (Decoder::new(&machine), Rng::with_seed(xlen.into()));
    let (mut text, mut cases) = (String::new(), Vec::new());
    for rule in machine.lane_rules.iter() {
        let (id, opcode): (OpcodeId, _) = (rule.opcode, &machine[rule.opcode]);
        // QEMU 7.2 aborts on the conversions that have a rounding of their own.
        if [".rtz.", ".rod."].iter().any(|part| machine[opcode.mnemonic].contains(part)) {
            continue;
        }
        let attempt = |_| {
            // Most groups are aligned, as they must be.
            let aligned =
                if random.u8(..4) == 0 { 0 } else { 7 << 7 | 7 << 20 | if random.bool() { 7 << 15 } else { 0 } };
            let word = (random.u64(..) & !aligned & !opcode.mask | opcode.bits) & u64::from(u32::MAX);
            let decoded = decoder.decode(word).filter(|decoded| decoded.opcode == id)?;
            Some((decoded, case(&machine, &mut random, word, &decoded, vlen / 8)?))
        };
        let count = if machine[opcode.notes].segments > 1 { 1 } else { CASES_PER_OPCODE };
        for (decoded, assembly) in (0..4 * CASES_PER_OPCODE).filter_map(attempt).take(count) {
            text += &assembly;
            cases.push((decoded, assembly));
        }
    }
    let record = SCALARS + vlen + MEMORY;
    let (size, word) = (cases.len() * record, xlen / 8);
    let end = format!("li a0,1; lla a1,records; li a2,{size}; li a7,64; ecall; li a0,0; li a7,93; ecall\n");
    // The flag is SA_NODEFER.
    let data = format!(".data\n.balign 8\naction: .{word}byte handler,0x40000000,0,0\npool:\n{}", pool(&mut random));
    std::fs::write(folder.join("cases.s"), format!("{START}{text}{end}{data}.comm records,{size},8\n"))?;
    build(folder, BARE_GCC, &format!("-march=rv{xlen}gcv -mabi={} -nostdlib cases.s", machine.target.abi.name()));

    let processor = format!("-cpu rv{xlen},v=true,vlen={vlen},vext_spec=v1.0,Zfh=true program");
    let expected = run(folder, format!("qemu-riscv{xlen}"), &processor);
    let ours = run(folder, binary("rcc-sim"), &format!("--march {arch} --vlen {vlen} program"));
    for output in [&expected, &ours] {
        assert_eq!(output.stdout.len(), size, "{}", String::from_utf8_lossy(&output.stderr));
    }
    // The simulator runs a few encodings that are only reserved.
    let records = expected.stdout.chunks(record).zip(ours.stdout.chunks(record));
    let legal: Vec<_> = cases.iter().zip(records).filter(|(_, (expected, _))| expected[0] != 0).collect();
    assert!(legal.len() > cases.len() / 3, "only {} cases are legal", legal.len());
    let describe = |(decoded, assembly): &(Decoded, String), expected: &[u8], ours: &[u8]| {
        let at = expected.iter().zip(ours).position(|(left, right)| left != right)? / 8 * 8;
        let (expected, ours) = (&expected[at..][..8], &ours[at..][..8]);
        Some(format!("{} at {at}: QEMU {expected:02x?}, rcc {ours:02x?}\n{assembly}", decoded.text(&machine)))
    };
    let faults: Vec<_> = legal.iter().filter_map(|&(case, (expected, ours))| describe(case, expected, ours)).collect();
    assert!(faults.is_empty(), "{} cases differ, such as\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
    Ok(())
}
