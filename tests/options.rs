//! Every option that chooses the target, the language or the code changes what rcc writes.
//!
//! A line of `effects.txt` has some options, a bar, and one more. The assembly and the macros for `sample.c` must differ
//! with that one.

use std::process::Command;

use libtest_mimic::{Failed, Trial};

use crate::support::{binary, project};

const EFFECTS: &str = include_str!("options/effects.txt");
const GROUPS: [&str; 5] = ["Target", "Language", "Code", "Debugging", "Hardening and instrumentation"];
/// These need other files or leave them. The scripts under `tests/commands` and the extensions' tests have them.
const TESTED_ELSEWHERE: &[&str] =
    &["-fcallgraph-info", "-fcallgraph-info=", "-flax-vector-conversions", "-fmd=", "-fmd-insn", "-fstack-usage"];

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    EFFECTS.lines().filter_map(|line| line.split_once('|')).map(|(base, option)| (base, option.trim()))
}

pub fn trials() -> Vec<Trial> {
    let effects =
        cases().map(|(base, option)| Trial::test(format!("options/{option}"), move || has_effect(base, option)));
    effects.chain([Trial::test("options/all-are-tried", all_are_tried)]).collect()
}

fn has_effect(base: &str, option: &str) -> Result<(), Failed> {
    let written = |more: &str| {
        ["-S -o -", "-E -dM"].map(|stage| {
            let words = format!("{stage} -w -nostdinc -O2 {base} {more} sample.c");
            let mut command = Command::new(binary("rcc"));
            let output = command.args(words.split_whitespace()).current_dir(project("tests/options")).output().unwrap();
            assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
            output.stdout
        })
    };
    if written("") == written(option) { Err("it changes nothing".into()) } else { Ok(()) }
}

fn all_are_tried() -> Result<(), Failed> {
    let manual = rcc_driver::options_manual();
    let sections =
        manual.split("\n## ").filter(|section| GROUPS.iter().any(|title| section.starts_with(&format!("{title}\n"))));
    let names = sections.flat_map(str::lines).filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let stems = names
        .map(|name| name.replace("[no-]", ""))
        .map(|name| name[..name.find([' ', '[']).unwrap_or(name.len())].to_owned());
    let is_tried = |stem: &String| {
        let start = if stem.starts_with("-fP") || stem.len() == 2 {
            stem
        } else {
            stem.trim_end_matches(|letter: char| letter.is_ascii_uppercase())
        };
        let start = start.split_inclusive('=').next().unwrap_or(start);
        let mut tried = cases().map(|case| case.1).chain(TESTED_ELSEWHERE.iter().copied());
        tried.any(|option| option.starts_with(start) || option.replacen("no-", "", 1).starts_with(start))
    };
    let untried: Vec<String> = stems.filter(|stem| !is_tried(stem)).collect();
    if untried.is_empty() { Ok(()) } else { Err(format!("effects.txt has no line for {untried:?}").into()) }
}
