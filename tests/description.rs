//! The machine description as a library: architecture strings, what each target has, and damaged files.

use std::path::Path;
use std::process::Command;

use libtest_mimic::{Failed, Trial};
use rcc_base::Diagnostics;
use rcc_tables::MACHINE;

use crate::support::{binary, files_under, project};

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("description/architecture-strings", architecture_strings),
        Trial::test("description/bad-architecture-strings", bad_architecture_strings),
        Trial::test("description/damaged-files", damaged_files),
        Trial::test("description/verify", patterns_do_what_they_say),
    ]
}

fn patterns_do_what_they_say() -> Result<(), Failed> {
    // The others only name registers, or other vendors' files.
    let mut vendors = files_under(&project("md/vendor"));
    vendors.retain(|file| std::fs::read_to_string(file).is_ok_and(|text| text.contains("define_opcode")));
    for files in std::iter::once(&[][..]).chain(vendors.chunks(1)) {
        let output = Command::new(binary("rcc-md")).arg("verify").args(files).output()?;
        if !output.status.success() {
            return Err(
                format!("{files:?}: {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat())).into()
            );
        }
    }
    Ok(())
}

/// The expected strings are what GCC 12 writes for the same extensions in canonical order, but for two things that
/// were ratified later: E is 2.0, and Zve32x implies Zicsr.
fn architecture_strings() -> Result<(), Failed> {
    let general = "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0";
    let cases = [
        ("rv64gc", general),
        ("rv64icdam_zifencei", general),
        (general, general),
        ("rv32ec", "rv32e2p0_c2p0"),
        ("rv32i2p0m2", "rv32i2p0_m2p0"),
        ("rv32imzbs_zba1p0_c", "rv32i2p1_m2p0_c2p0_zba1p0_zbs1p0"),
        ("rv64i_zvl64b1p0_zve32x", "rv64i2p1_zicsr2p0_zve32x1p0_zvl32b1p0_zvl64b1p0"),
    ];
    for (written, canonical) in cases {
        assert_eq!(MACHINE.parse_arch(written)?.arch_string(), canonical);
    }
    let profile = MACHINE.parse_arch("rva22u64_zicond")?;
    assert!(["d", "zbb", "zfhmin", "zicond"].iter().all(|name| profile.has(name)) && !profile.has("v"));
    let changed = MACHINE.modify_arch(&MACHINE.parse_arch("rv32imc")?, "+zbb, -c")?;
    assert_eq!(changed.arch_string(), "rv32i2p1_m2p0_zbb1p0");
    Ok(())
}

fn bad_architecture_strings() -> Result<(), Failed> {
    let cases = [
        ("", "must begin with"),
        ("rv128i", "must begin with"),
        ("RV32I", "lower case"),
        ("rv32mac", "first extension"),
        ("rv32ié", "'é' is unknown"),
        ("rv32i_zbq", "'zbq' is unknown"),
        ("rv32i_xmine", "-fmd=FILE"),
        ("rv32if_zfinx", "conflict"),
        ("rv32ie", "conflict"),
    ];
    for (written, complaint) in cases {
        let message = MACHINE.parse_arch(written).expect_err(written);
        assert!(message.contains(complaint), "{written}: {message}");
    }
    Ok(())
}

/// Loads files whose words have been deleted, repeated or exchanged. Each must load or be refused, with no panic.
/// `RCC_DAMAGE_ROUNDS` asks for more than the few that are quick.
fn damaged_files() -> Result<(), Failed> {
    let rounds = std::env::var("RCC_DAMAGE_ROUNDS").map_or(Ok(500), |text| text.parse())?;
    let is_description =
        |path: &Path| path.extension().is_some_and(|extension| extension == "md") && !path.ends_with("README.md");
    let paths =
        ["tests/golden/md", "testsuite/extensions"].into_iter().flat_map(|folder| files_under(&project(folder)));
    let texts =
        paths.filter(|path| is_description(path)).map(std::fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let files: Vec<Vec<&str>> = texts.iter().map(|text| words(text)).collect();
    let extremes = ["0", "-1", "64", "255", "0x8000000000000000", "\"\"", "[]", "()", "é"];

    let mut random = fastrand::Rng::with_seed(1);
    let mut below = |limit: usize| random.usize(..limit);
    let scratch = tempfile::tempdir()?;
    let path = scratch.path().join("damaged.md");
    let mut refused = 0;
    for _ in 0..rounds {
        let mut words = files[below(files.len())].clone();
        for _ in 0..=below(3) {
            let (place, other) = (below(words.len()), &files[below(files.len())]);
            // Damage to the brackets stops the reader, and so tests nothing after it.
            let is_name = |word: &str| word.starts_with(char::is_alphanumeric);
            let replacement =
                [other[below(other.len())], words[below(words.len())], extremes[below(extremes.len())], ""][below(4)];
            if below(8) == 0 || is_name(words[place]) && (is_name(replacement) || replacement.len() != 1) {
                words[place] = replacement;
            }
        }
        std::fs::write(&path, words.concat())?;
        let load = || rcc_tables::load(std::slice::from_ref(&path), &Diagnostics::default()).is_none();
        refused += usize::from(
            std::panic::catch_unwind(load).map_err(|_| format!("this caused a panic:\n{}", words.concat()))?,
        );
    }
    assert!(0 < refused && refused < rounds, "{refused} of {rounds} were refused");
    Ok(())
}

/// Runs of letters and digits, and every other character alone.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let name = text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(name.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}
