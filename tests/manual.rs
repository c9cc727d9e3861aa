//! The manual is true: its generated pages are current, its sessions print what they show, and the archive works.
//!
//! A page's blocks are taken in order, in an empty folder. One whose fence names a file, as in "```c dot.c", is written
//! there. In one marked `console`, each line after `$ ` is run, and the lines below it are its output.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use goldenfile::Mint;
use libtest_mimic::{Completion, Failed, Trial};

use crate::golden::compare;
use crate::support::{binary, files_under, project, skip_for_lack_of};

/// A session that links needs this.
const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf/picolibc.specs";
const PROGRAMS: [&str; 6] = ["rcc", "rcc-ld", "rcc-md", "rcc-objdump", "rcc-sim", "rcc-test"];

pub fn trials() -> Vec<Trial> {
    let reference = |page: &'static str| {
        Trial::test(format!("manual/{page}"), move || {
            let text = shell(&format!("rcc-md doc {page}"), &project(""), &binary(""))?;
            expect_page(&project(&format!("docs/reference/{page}.md")), &text)
        })
    };
    let mut trials = vec![
        Trial::test("manual/options", || expect_page(&project("docs/options.md"), &rcc_driver::options_manual())),
        reference("constraints"),
        reference("instructions"),
        reference("operations"),
        Trial::test("manual/exit-status", a_wrong_command_line_gives_status_one),
        Trial::test("manual/archive", the_archive_works_elsewhere),
    ];
    for page in files_under(&project("docs")).into_iter().chain([project("README.md")]) {
        if let Some(text) = fs::read_to_string(&page).ok().filter(|text| text.contains("\n```console\n")) {
            let name = format!("manual/{}", page.file_name().unwrap().display());
            trials.push(Trial::ignorable_test(name, move || replay(&page, &text)));
        }
    }
    trials
}

fn expect_page(path: &Path, text: &str) -> Result<(), Failed> {
    let mut mint = Mint::new(path.parent().unwrap());
    Ok(mint.new_goldenfile_with_differ(path.file_name().unwrap(), Box::new(compare))?.write_all(text.as_bytes())?)
}

/// All that a command prints, with `programs` first on the path.
fn shell(command: &str, folder: &Path, programs: &Path) -> Result<String, Failed> {
    let path = format!("{}:{}", programs.display(), std::env::var("PATH")?);
    let script = format!("exec 2>&1; {command}");
    let output = Command::new("sh").args(["-c", &script]).env("PATH", path).current_dir(folder).output()?;
    Ok(String::from_utf8(output.stdout)?)
}

fn replay(page: &Path, text: &str) -> Result<Completion, Failed> {
    if text.contains("--oslib=") && !Path::new(PICOLIBC).exists() {
        return skip_for_lack_of(PICOLIBC);
    }
    let folder = tempfile::tempdir()?;
    let mut pieces: Vec<String> = text.split("\n```").map(str::to_owned).collect();
    for block in pieces.iter_mut().skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').ok_or("a block is empty")?;
        if let Some((_, name)) = fence.split_once(' ') {
            fs::write(folder.path().join(name), format!("{body}\n"))?;
        } else if fence == "console" {
            let mut session = "console\n".to_owned();
            for command in body.lines().filter_map(|line| line.strip_prefix("$ ")) {
                session += &format!("$ {command}\n{}", shell(command, folder.path(), &binary(""))?);
            }
            *block = session.trim_end().to_owned();
        }
    }
    expect_page(page, &pieces.join("\n```")).map(|()| Completion::Completed)
}

fn a_wrong_command_line_gives_status_one() -> Result<(), Failed> {
    for program in PROGRAMS {
        let status = |option| Command::new(binary(program)).arg(option).output().map(|output| output.status.code());
        assert_eq!((status("--no-such-option")?, status("--help")?), (Some(1), Some(0)), "{program}");
    }
    Ok(())
}

fn the_archive_works_elsewhere() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let status = Command::new(project("dist/archive")).arg(folder.path().join("rcc.tar")).arg(binary("")).status()?;
    assert!(status.success());
    let home = folder.path().join("moved");
    let run = |command| shell(command, folder.path(), &home.join("bin"));
    assert_eq!(run("mkdir moved && tar -xf rcc.tar -C moved --strip-components=1")?, "");
    for program in PROGRAMS {
        let page = fs::read_to_string(home.join(format!("share/man/man1/{program}.1")))?;
        let completions = fs::read_to_string(home.join(format!("share/bash-completion/completions/{program}")))?;
        assert!(page.contains("\\-\\-generate") && completions.contains("complete "), "{program}");
    }
    assert_eq!(run("rcc --completion=-fwra")?, "-fwrapv\n-fwrapv-pointer\n");
    fs::write(folder.path().join("t.c"), "#include <stdint.h>\nint32_t f(int s, int a, int b) { return s + a * b; }")?;
    let own = "md=-fmd=moved/share/doc/rcc/examples/xmac.md; rcc -O2 $md -c t.c && rcc-objdump $md -d t.o";
    assert!(run(own)?.contains("x.mac\ta0,a1,a2"));
    assert!(run("rcc -O2 -march=rv32imc_xcvmac -c t.c && rcc-objdump -d t.o")?.contains("cv.mac\ta0,a1,a2"));
    Ok(())
}
