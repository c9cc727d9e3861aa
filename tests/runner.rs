//! Tests of the runner itself.
//!
//! A fixture's first line lists the statuses that it must give, in order. Those in `runner/fake` go through a script
//! that prints what they tell it to; those in `runner/gcc` are really built and run.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::{Completion, Failed, Trial};
use rcc_runner::{Compiler, Runner, Settings, Target, discover};
use similar_asserts::assert_eq;
use tempfile::TempDir;

use crate::support::{binary, files_under, first_line_field, project, skip_for_lack_of, trial_name};

const FAKE_COMPILER: &str = "tests/runner/fake-cc";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (folder, compiler) in [("fake", Compiler::at(project(FAKE_COMPILER))), ("gcc", Compiler::gcc())] {
        for path in files_under(&project("tests/runner").join(folder)) {
            let Some(expected) = first_line_field(&path, "expect:") else { continue };
            let compiler = compiler.clone();
            trials.push(Trial::ignorable_test(trial_name(&path), move || fixture(&path, compiler, &expected)));
        }
    }
    let in_folders: [(&str, FolderTest); _] = [
        ("matrix", own_options_narrow_the_matrix),
        ("comparison", comparison_fails_only_on_regressions),
        ("line-ends", byte_order_mark_and_crlf_are_read),
        ("wording", wording_may_be_ignored),
        ("missing-tools", missing_tools_are_unsupported_unless_required),
        ("discovery", extra_sources_and_marked_folders_are_no_tests),
        ("torture-script", scripts_beside_tests_are_heeded),
    ];
    trials.extend(in_folders.map(|(name, test)| {
        Trial::test(format!("runner/{name}"), move || {
            test(&Folder(tempfile::tempdir()?));
            Ok(())
        })
    }));
    trials
}

fn fixture(path: &Path, compiler: Compiler, expected: &str) -> Result<Completion, Failed> {
    let targets = Target::standard()[..1].to_vec();
    let runner = Runner::new(Settings { targets, option_sets: vec![vec![]], ..Settings::standard(compiler) });
    let report = runner.run(&runner.jobs(&discover(&[path.to_owned()])?[0])[0]);
    if let Some(tool) = &report.missing {
        return skip_for_lack_of(tool);
    }
    let statuses: Vec<&str> = report.verdicts.iter().map(|verdict| verdict.status.name()).collect();
    assert_eq!(statuses.join(" "), expected, "{}", report.log);
    Ok(Completion::Completed)
}

/// A folder in which `rcc-test` is run with the fake compiler.
struct Folder(TempDir);

type FolderTest = fn(&Folder);

impl Folder {
    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary("rcc-test"));
        command.current_dir(&self.0).env_remove(rcc_runner::REQUIRE_TOOLS_VARIABLE);
        command.arg("--cc").arg(project(FAKE_COMPILER)).arg(".").args(arguments);
        command
    }

    /// The exit status and what was printed.
    fn run(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.command(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    /// The results in the `.sum` file, without the commonest of suffixes.
    fn results(&self) -> Vec<String> {
        let sum = fs::read_to_string(self.0.path().join("rcc.sum")).unwrap();
        sum.lines()
            .take_while(|line| !line.is_empty())
            .map(|line| line.replace(" (test for excess errors)", ""))
            .collect()
    }
}

fn own_options_narrow_the_matrix(folder: &Folder) {
    folder.write("arch.c", r#"{ dg-options "-march=rv32imafc" }"#);
    folder.write("both.c", r#"{ dg-options "-mabi=lp64 -O1" }"#);
    folder.write("level.c", r#"{ dg-additional-options "-O3" }"#);
    assert_eq!(folder.run(&["--target=rv64gc,rv32imac", "-O0,2"]).0, 0);
    let expected = [
        "PASS: arch.c rv32imafc -O0",
        "PASS: arch.c rv32imafc -O2",
        "PASS: both.c rv64imac -O1",
        "PASS: level.c rv64gc -O3",
        "PASS: level.c rv32imac -O3",
    ];
    assert_eq!(folder.results(), expected);
}

fn comparison_fails_only_on_regressions(folder: &Folder) {
    folder.write("a.c", "say: error: old");
    folder.write("b.c", "");
    assert_eq!(folder.run(&[]).0, 1);
    assert_eq!(folder.run(&["--compare=rcc.sum"]).0, 0);
    folder.write("a.c", "");
    folder.write("b.c", "say: error: new");
    let (status, printed) = folder.run(&["--compare=rcc.sum"]);
    assert_eq!(status, 1);
    assert!(printed.contains("Regressions: 1\n  PASS -> FAIL: b.c"), "{printed}");
    assert!(printed.contains("Fixed: 1\n  FAIL -> PASS: a.c"), "{printed}");
    assert_eq!(folder.run(&["--compare=absent.sum"]).0, 2);
}

fn byte_order_mark_and_crlf_are_read(folder: &Folder) {
    folder.write("a.c", "\u{feff}// { dg-warning \"late\" \"\" { target *-*-* } .+1 }\r\n/* say: warning: late */\r\n");
    folder.run(&[]);
    assert_eq!(folder.results(), ["PASS: a.c rv64gc (test for warnings, line 2)", "PASS: a.c rv64gc"]);
}

fn wording_may_be_ignored(folder: &Folder) {
    folder.write("a.c", r#"/* say: error: ours */ { dg-error "9:theirs" } { dg-message "a note" }"#);
    assert_eq!(folder.run(&[]).0, 1);
    assert_eq!(folder.run(&["--ignore-wording"]).0, 0);
    folder.write("a.c", r#"/* say: warning: same */ { dg-error "same" }"#);
    assert_eq!(folder.run(&["--ignore-wording"]).0, 1);
}

fn missing_tools_are_unsupported_unless_required(folder: &Folder) {
    folder.write("a.c", "");
    for (arguments, code, status) in [(&[][..], 0, "UNSUPPORTED"), (&["--require-tools"], 1, "FAIL")] {
        let output =
            folder.command(arguments).arg("--default-action=run").env("PATH", folder.0.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert_eq!(folder.results(), [format!("{status}: a.c rv64gc (needs gcc-riscv64-linux-gnu)")]);
    }
}

fn extra_sources_and_marked_folders_are_no_tests(folder: &Folder) {
    assert_eq!(folder.run(&[]).0, 2);
    folder.write("deep/a.c", r#"{ dg-additional-sources "extra.c" }"#);
    folder.write("deep/extra.c", "");
    folder.write("other/.no-tests", "");
    folder.write("other/b.c", "");
    folder.run(&[]);
    assert_eq!(folder.results(), ["PASS: deep/a.c rv64gc"]);
}

fn scripts_beside_tests_are_heeded(folder: &Folder) {
    folder.write("a.c", "");
    folder.write(
        "a.x",
        "# Not here.\nif { [istarget \"*-linux*\"] && ![check_effective_target_ilp32] } {\n return 1\n}\n",
    );
    folder.run(&["--target=rv64gc,rv32imac"]);
    assert_eq!(folder.results(), ["UNSUPPORTED: a.c rv64gc (skipped by its .x file)", "PASS: a.c rv32imac"]);
}
