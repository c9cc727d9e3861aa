//! The linker on random scripts, beside GNU ld, and on damaged inputs. Its other tests are `tests/commands/link-*`.

mod scripts;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use fastrand::Rng;
use libtest_mimic::{Completion, Failed, Trial};
use rcc_runner::process::find_program;

use crate::support::{binary, project, skip_for_lack_of};

const GNU_LD: &str = "riscv64-unknown-elf-ld";
const SCRIPT_COUNT: u64 = 40;
const DAMAGE_COUNT: u64 = 600;
/// What `same-link` exits with when both linkers refuse.
const BOTH_REFUSE: i32 = 2;

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::ignorable_test("linker/random scripts link as with GNU ld", random_scripts),
        Trial::ignorable_test("linker/damaged inputs get an error", damaged_inputs),
    ]
}

fn scale() -> u64 {
    std::env::var("RCC_RANDOM_SCALE").ok().and_then(|text| text.parse().ok()).unwrap_or(1)
}

fn run(program: impl AsRef<Path>, arguments: &str, folder: &Path) -> Result<Output, Failed> {
    let mut command = Command::new(program.as_ref());
    Ok(command.args(arguments.split_whitespace()).env("RCC_LD", binary("rcc-ld")).current_dir(folder).output()?)
}

fn assemble(name: &str, text: &str, options: &str, folder: &Path) -> Result<(), Failed> {
    fs::write(folder.join(name), text)?;
    let output = run(binary("rcc"), &format!("{options} -c {name}"), folder)?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

fn random_scripts() -> Result<Completion, Failed> {
    if find_program(GNU_LD).is_none() {
        return skip_for_lack_of(GNU_LD);
    }
    let (mut linked, mut faults) = (0, Vec::new());
    for seed in 0..SCRIPT_COUNT * scale() {
        let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir()?);
        for name in ["a", "b"] {
            assemble(&format!("{name}.s"), &scripts::object(&mut random, name), "-march=rv32imc", folder.path())?;
        }
        fs::write(folder.path().join("script.ld"), scripts::script(&mut random))?;
        let arguments =
            format!("-melf32lriscv a.o b.o -T script.ld {}", if random.bool() { "--gc-sections" } else { "" });
        let output = run(project("testsuite/checks/same-link"), &arguments, folder.path())?;
        linked += u64::from(output.status.success());
        if !output.status.success() && output.status.code() != Some(BOTH_REFUSE) {
            let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            faults.push(format!("seed {seed}, in {}: {arguments}\n{said}", folder.keep().display()));
        }
    }
    if !faults.is_empty() {
        return Err(faults.join("\n").into());
    }
    assert!(linked * 2 > SCRIPT_COUNT * scale(), "only {linked} of the scripts link");
    Ok(Completion::Completed)
}

fn damage(random: &mut Rng, bytes: &mut Vec<u8>) {
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            2..5 => bytes[at] = bytes[random.usize(..bytes.len())],
            5..8 => bytes[at] ^= 1 << random.u8(..8),
            _ => bytes[at] = random.u8(..),
        }
    }
}

/// A link either works or ends with a message, status 1 and no output.
fn damaged_inputs() -> Result<Completion, Failed> {
    const ARCHIVER: &str = "riscv64-unknown-elf-ar";
    const MODES: [&str; 6] =
        ["-T script.ld", "--gc-sections -Map map", "-r", "-q --eh-frame-hdr", "--print-stack-usage", "-shared"];
    if find_program(ARCHIVER).is_none() {
        return skip_for_lack_of(ARCHIVER);
    }
    let folder = tempfile::tempdir()?;
    let (path, mut random) = (|name| folder.path().join(name), Rng::with_seed(1));
    for name in ["a", "b"] {
        assemble(&format!("{name}.s"), &scripts::object(&mut random, name), "-march=rv32imc", folder.path())?;
    }
    run(ARCHIVER, "rcs b.a b.o", folder.path())?;
    let mut refused = 0;
    for seed in 0..DAMAGE_COUNT * scale() {
        let mut random = Rng::with_seed(seed);
        fs::write(path("script.ld"), scripts::script(&mut random))?;
        let victim = ["a.o", "a.o", "b.a", "script.ld"][random.usize(..4)];
        let mode = MODES[if victim == "script.ld" { 0 } else { random.usize(..MODES.len()) }];
        let whole = fs::read(path(victim))?;
        let mut damaged = whole.clone();
        damage(&mut random, &mut damaged);
        fs::write(path(victim), damaged)?;
        let output = run(binary("rcc-ld"), &format!("a.o b.a {mode} -o out"), folder.path())?;
        let said = String::from_utf8_lossy(&output.stderr);
        let is_refusal = output.status.code() == Some(1) && said.contains("rcc-ld: error: ") && !path("out").exists();
        if !output.status.success() && !is_refusal {
            return Err(
                format!("seed {seed}, in {}: {mode}: {}\n{said}", folder.keep().display(), output.status).into()
            );
        }
        refused += u64::from(is_refusal);
        fs::write(path(victim), whole)?;
    }
    assert!((1..DAMAGE_COUNT * scale()).contains(&refused));
    Ok(Completion::Completed)
}
