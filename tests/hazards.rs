//! Mutation test of the asm checker. Each random statement needs a clobber, an `&`, a `+`, `"memory"` and `volatile`.
//! With all five it must draw no warning, and without any one exactly the warning for that one.

use std::process::Command;

use fastrand::Rng;
use libtest_mimic::{Failed, Trial};

use crate::support::binary;

const STATEMENTS: usize = 60;
const OPERATIONS: [&str; 7] = ["add", "sub", "xor", "or", "sll", "mul", "sltu"];

/// What a mutant lacks.
#[derive(Clone, Copy, PartialEq)]
enum Lack {
    Nothing,
    Clobber,
    Ampersand,
    Plus,
    Memory,
    Volatile,
}

const WARNINGS: [(Lack, &str); 6] = [
    (Lack::Nothing, ""),
    (Lack::Clobber, "clobber"),
    (Lack::Ampersand, "earlyclobber"),
    (Lack::Plus, "uninitialized"),
    (Lack::Memory, "memory"),
    (Lack::Volatile, "volatile"),
];

pub fn trials() -> Vec<Trial> {
    let trial = |(seed, arch): (u64, &'static str)| Trial::test(format!("hazards/{arch}"), move || check(seed, arch));
    [(1, "rv64gc"), (2, "rv32imac_zicsr")].map(trial).into()
}

/// A template and its scratch register. %0 is written early, %1 accumulates, %2 and %3 are inputs, %4 is a pointer.
fn template(random: &mut Rng) -> (String, &'static str) {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let scratch = pick(&["t0", "t3", "t6", "a0", "a7", "s1", "s11", "x7"]);
    let access =
        pick(&["lw S,4(%4)", "lbu S,0(%4)", "sw %2,0(%4)", "sh %3,2(%4)", "amoadd.w S,%2,(%4)", "lr.w S,(%4)"]);
    let status = pick(&["csrr S,mstatus", "csrw mscratch,%2", "csrrs S,sie,%3", "rdcycle S", "csrci mstatus,8"]);
    let mut parts = vec![
        format!("{} S,%2,%3", pick(&OPERATIONS)),
        format!("{} %1,%1,{}", pick(&OPERATIONS), pick(&["%2", "%3"])),
        access.to_owned(),
        status.to_owned(),
    ];
    parts.extend((0..random.usize(..4)).map(|_| "addi %0,%0,1".to_owned()));
    random.shuffle(&mut parts);
    for part in &mut parts {
        *part = match random.u8(..6) {
            0 => format!("beqz %2,1f; {part}; 1:"),
            1 => format!("2: {part}; addi %0,%0,-1; bnez %0,2b"),
            2 => format!(".rept 2; {part}; .endr"),
            3 => format!(".option push; .option norvc; {part}; .option pop"),
            _ => continue,
        };
    }
    (format!("mv %0,%2; {}; xor %0,%0,%3", parts.join("; ")).replace('S', scratch), scratch)
}

fn function(number: usize, template: &str, scratch: &str, lack: Lack) -> String {
    let unless = |missing, text, instead| if lack == missing { instead } else { text };
    let scratch = format!("\"{scratch}\"");
    let clobbers = [unless(Lack::Clobber, scratch.as_str(), "\"cc\""), unless(Lack::Memory, "\"memory\"", "\"cc\"")];
    format!(
        "long f{number}(long sum, long a, long b, int *p) {{ long early; asm {}(\"{template}\" \
         : \"{}\"(early), \"{}\"(sum) : \"r\"(a), \"r\"(b), \"r\"(p) : {}); return early + sum; }}\n",
        unless(Lack::Volatile, "volatile", ""),
        unless(Lack::Ampersand, "=&r", "=r"),
        unless(Lack::Plus, "+&r", "=&r"),
        clobbers.join(", "),
    )
}

fn check(seed: u64, arch: &str) -> Result<(), Failed> {
    let mut random = Rng::with_seed(seed);
    let mut lines = Vec::new();
    for _ in 0..STATEMENTS {
        let (template, scratch) = template(&mut random);
        for (lack, warning) in WARNINGS {
            lines.push((function(lines.len(), &template, scratch, lack), lack, warning));
        }
    }
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("t.c"), lines.iter().map(|line| line.0.as_str()).collect::<String>())?;
    let arguments = ["-c", "-O2", "-fverify-rtl", "-fdiagnostics-plain-output", &format!("-march={arch}"), "t.c"];
    let output = Command::new(binary("rcc")).args(arguments).current_dir(&folder).output()?;
    let messages = String::from_utf8(output.stderr)?;
    assert!(output.status.success(), "{messages}");
    for (index, (source, lack, warning)) in lines.iter().enumerate() {
        let place = format!("t.c:{}:", index + 1);
        let found = messages.lines().filter(|line| line.starts_with(&place));
        let mut found: Vec<_> = found.filter_map(|line| line.split_once("[-Wasm-")?.1.strip_suffix(']')).collect();
        // An accumulator that starts unset may also stay so.
        found.retain(|&name| (*lack, name) != (Lack::Plus, "unwritten-output"));
        assert_eq!(found.join(" "), *warning, "{source}");
    }
    Ok(())
}
