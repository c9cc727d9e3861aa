//! Damages the assembler's test sources, and sees that it gives an object or an error and never panics.
//!
//! `RCC_FUZZ_SEEDS=FIRST..LAST` runs more cases than the few that are run by default.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use libtest_mimic::Failed;
use rcc_asm::{ListingOptions, Options, Tracer, list_object};
use rcc_base::{Diagnostics, Name};
use rcc_machine::{Target, TargetMachine};
use rcc_tables::MACHINE;

use super::{sources, target};

const WORDS: [&str; 32] = [
    "0",
    "1",
    "-1",
    "2047",
    "4097",
    "0x7fffffff",
    "0x8000000000000000",
    "0x7fffffffffffffff",
    ".",
    "1b",
    "1f",
    "_start",
    "-",
    "+",
    "*",
    "/",
    "<<",
    "(",
    ")",
    ",",
    "\"",
    "'",
    "\\",
    "%",
    ";",
    ":",
    "=",
    "<",
    "\n",
    " ",
    "v0.t",
    "\0",
];

pub fn damaged_sources_do_no_harm() -> Result<(), Failed> {
    let seeds = std::env::var("RCC_FUZZ_SEEDS").unwrap_or("0..1000".into());
    let (first, last) = seeds.split_once("..").ok_or("RCC_FUZZ_SEEDS must be FIRST..LAST")?;
    let texts: Vec<String> = sources().iter().map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    let sources: Vec<Vec<&str>> = texts.iter().map(|text| text.lines().collect()).collect();
    let machines = ["rv64gcv_zbb_zfa", "rv32gc", "rv32e"].map(target);
    let mut assembled = 0;
    for seed in first.parse()?..last.parse()? {
        let mut random = Rng::with_seed(seed);
        let (machine, text) = (&machines[random.usize(..5) / 2], damaged(&sources, &mut random));
        let outcome = catch_unwind(AssertUnwindSafe(|| exercise(machine, &text, &mut random)));
        assembled +=
            u32::from(outcome.map_err(|_| format!("seed {seed} panics on:\n{}", String::from_utf8_lossy(&text)))?);
    }
    // Layout and output are tested only by the cases that get that far.
    assert!(assembled > 0);
    Ok(())
}

/// A whole source or a few of its lines, with a few changes.
fn damaged(sources: &[Vec<&str>], random: &mut Rng) -> Vec<u8> {
    let any_line =
        |random: &mut Rng| random.choice(sources).and_then(|lines| random.choice(lines)).unwrap().as_bytes().to_vec();
    let source = random.choice(sources).unwrap();
    let start = random.usize(..source.len());
    let kept = if random.bool() { &source[..] } else { &source[start..source.len().min(start + random.usize(1..12))] };
    let mut lines: Vec<Vec<u8>> = kept.iter().map(|line| line.as_bytes().to_vec()).collect();
    for _ in 0..random.usize(1..4) {
        let (index, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
        let line = &mut lines[index];
        let at = random.usize(..=line.len());
        let word = at..at + line[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        match random.u8(..8) {
            0 => line.truncate(at),
            1 => line.insert(at, random.u8(..)),
            2 => lines.swap(index, other),
            3 => lines.insert(index, any_line(random)),
            4 => {
                let donor = any_line(random);
                line.splice(at.., donor[random.usize(..=donor.len())..].iter().copied());
            }
            _ => _ = line.splice(word, random.choice(WORDS).unwrap().bytes()),
        }
    }
    lines.join(&b'\n')
}

/// Assembles and traces the text, and disassembles a damaged copy of any object. Returns whether there was one.
fn exercise(machine: &TargetMachine<'_>, text: &[u8], random: &mut Rng) -> bool {
    const LISTED_LIMIT: usize = 8 << 10;
    let definitions = vec![("XLEN".into(), machine.target.isa.xlen.into()), ("COMPRESSED".into(), 1)];
    let (options, diagnostics) =
        (Options { definitions, relax: random.bool(), ..Options::default() }, Diagnostics::default());
    Tracer::new(machine, &options, &diagnostics).trace(text, &[]);
    let mut object = rcc_asm::assemble(machine, &options, Name::new("damaged.s"), text.into(), &diagnostics);
    if diagnostics.has_errors() {
        return false;
    }
    assert!(object::File::parse(&object[..]).is_ok());
    if object.len() < LISTED_LIMIT {
        let at = random.usize(..object.len());
        object[at] = random.u8(..);
        let options =
            ListingOptions { shows_relocations: true, all_sections: random.bool(), ..ListingOptions::default() };
        let _ = list_object(
            &mut std::io::sink(),
            ("damaged.o", &object),
            &MACHINE,
            |isa| TargetMachine::new(&MACHINE, Target::bare(isa)),
            &options,
        );
    }
    true
}
