//! Debugging information: GDB drives programs under QEMU, LLVM verifies the tables, and `-g` must change no code.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::{Completion, Failed, Trial};
use object::{Object, ObjectSection};

use crate::support::{binary, files_under, project, skip_for_lack_of};

const TOOLS: [&str; 5] =
    ["gdb-multiarch", "llvm-dwarfdump-19", "qemu-riscv32", "riscv64-linux-gnu-gcc", "riscv64-unknown-elf-gcc"];
/// The options, and the least share of the variables that must have a value.
const BUILDS: [(&str, f64); 8] = [
    ("-march=rv64gc -O0 -g", 1.0),
    ("-march=rv32imac -O0 -gdwarf-4", 1.0),
    ("-march=rv64gc -Og -g3", 1.0),
    ("-march=rv64gc -O2 -g", 0.6),
    ("-march=rv64gc -O3 -g -fno-integrated-as", 0.6),
    ("-march=rv64gc -Os -gdwarf-4 -fno-omit-frame-pointer", 0.6),
    ("-march=rv32imac -O2 -g", 0.6),
    ("-march=rv32imac -Os -g -msave-restore", 0.6),
];
const OPTIMIZED_OUT: &str = "<optimized out>";

/// A test, given a folder of its own.
type Test = Box<dyn FnOnce(&Path) -> Result<(), Failed> + Send>;

pub fn trials() -> Vec<Trial> {
    let needing_tools = |name: String, test: Test| {
        Trial::ignorable_test(format!("debug/{name}"), move || {
            match TOOLS.into_iter().find(|tool| Command::new(tool).arg("--version").output().is_err()) {
                Some(tool) => skip_for_lack_of(tool),
                None => test(tempfile::tempdir()?.path()).map(|()| Completion::Completed),
            }
        })
    };
    let variables = BUILDS.map(|(options, share)| {
        needing_tools(
            format!("variables {options}"),
            Box::new(move |folder| variables_agree_with_gcc(folder, options, share)),
        )
    });
    let same_code = ["-O0", "-O2", "-Os -march=rv32imac"].map(|options| {
        needing_tools(format!("same-code {options}"), Box::new(move |folder| code_is_unchanged(folder, options)))
    });
    [needing_tools("stepping".into(), Box::new(commands_print_what_they_should))]
        .into_iter()
        .chain(variables)
        .chain(same_code)
        .collect()
}

fn run(command: &mut Command) -> Result<String, Failed> {
    let output = command.output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(text) } else { Err(format!("{command:?}\n{text}").into()) }
}

/// Compiles and links a program that starts at `main`, with no C library. The linker relaxes it.
fn build(compiler: &Path, options: &str, source: &Path, program: PathBuf) -> Result<PathBuf, Failed> {
    let target =
        if options.contains("rv32") { ["-march=rv32imac", "-mabi=ilp32"] } else { ["-march=rv64gc", "-mabi=lp64d"] };
    let object = program.with_extension("o");
    run(Command::new(compiler).args(target).args(options.split(' ')).args(["-c", "-o"]).args([&object, source]))?;
    let mut link = Command::new("riscv64-unknown-elf-gcc");
    link.args(target).args(["-nostdlib", "-o"]).args([&program, &object, &project("tests/debug/start.S")]);
    // The verifier goes round in circles on libgcc's own entries, so it sees a link without them.
    run(link.arg("-Wl,--noinhibit-exec"))?;
    run(Command::new("llvm-dwarfdump-19").arg("--verify").arg(&program))?;
    run(link.arg("-lgcc"))?;
    Ok(program)
}

fn debug(program: &Path, is_32_bit: bool, commands: &str) -> Result<String, Failed> {
    let (socket, script) = (program.with_extension("socket"), program.with_extension("gdb"));
    let emulator = if is_32_bit { "qemu-riscv32" } else { "qemu-riscv64" };
    let mut emulator = Command::new(emulator).arg("-g").args([&socket, program]).stderr(Stdio::null()).spawn()?;
    while !socket.exists() && emulator.try_wait()?.is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::fs::write(&script, format!("set print address off\ntarget remote {}\n{commands}", socket.display()))?;
    let output = run(Command::new("gdb-multiarch").args(["-batch", "-nx", "-x"]).args([&script, program]));
    emulator.kill()?;
    emulator.wait()?;
    output
}

/// For each frame at each stop, its function and line, and then its variables in order of name.
fn frames(program: &Path, is_32_bit: bool) -> Result<Vec<Vec<String>>, Failed> {
    let show = "frame apply all -s info args\nframe apply all -s info locals";
    let commands =
        format!("set print frame-arguments none\nbreak probe\ncommands\nsilent\n{show}\ncontinue\nend\ncontinue\n");
    let mut frames: Vec<Vec<String>> = Vec::new();
    for line in debug(program, is_32_bit, &commands)?.lines() {
        match line.strip_prefix('#').and_then(|line| line.split_once(" (")) {
            Some((function, rest)) => frames.push(vec![format!("{function} {}", rest.rsplit(':').next().unwrap())]),
            None if line.contains(" = ") => frames.last_mut().unwrap().push(line.to_owned()),
            None => {}
        }
    }
    frames.retain(|frame| !frame[0].contains("probe"));
    frames.iter_mut().for_each(|frame| frame[1..].sort_by_key(|line| line.split(" = ").next().map(str::to_owned)));
    Ok(frames)
}

/// Whether `shown` is `expected`, but for the parts that it says are optimized out.
fn agrees(shown: &str, expected: &str) -> bool {
    let mut parts = shown.split(OPTIMIZED_OUT);
    let start = expected.strip_prefix(parts.next().unwrap());
    let rest = start.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.is_empty() || shown.contains(OPTIMIZED_OUT))
}

fn variables_agree_with_gcc(folder: &Path, options: &str, least_share: f64) -> Result<(), Failed> {
    let (source, is_32_bit) = (project("tests/debug/variables.c"), options.contains("rv32"));
    let reference = format!("{} -O0 -g", options.split(' ').next().unwrap());
    let expected =
        frames(&build("riscv64-unknown-elf-gcc".as_ref(), &reference, &source, folder.join("gcc"))?, is_32_bit)?;
    let options = format!("{options} -fverify-rtl -fno-optimize-sibling-calls");
    let shown = frames(&build(&binary("rcc"), &options, &source, folder.join("rcc"))?, is_32_bit)?;
    assert!(expected.len() > 100, "GDB saw only {expected:?}");
    for (shown, expected) in shown.iter().zip(&expected) {
        // Where the ends of two branches are shared, the line is that of either.
        let is_same_place = shown[0] == expected[0]
            || options.contains("-Os") && shown[0].split(' ').rev().skip(1).eq(expected[0].split(' ').rev().skip(1));
        if !is_same_place
            || shown.len() != expected.len()
            || !shown.iter().zip(expected).skip(1).all(|(shown, expected)| agrees(shown, expected))
        {
            return Err(format!("GDB shows {shown:#?}\nbut with GCC {expected:#?}").into());
        }
    }
    assert_eq!(shown.len(), expected.len());
    let variables = || shown.iter().flat_map(|frame| &frame[1..]);
    let share = variables().filter(|line| !line.contains(OPTIMIZED_OUT)).count() as f64 / variables().count() as f64;
    if share >= least_share {
        Ok(())
    } else {
        Err(format!("only {share:.2} of the variables are shown: {shown:#?}").into())
    }
}

fn commands_print_what_they_should(folder: &Path) -> Result<(), Failed> {
    let source = project("tests/debug/stepping.c");
    let text = std::fs::read_to_string(&source)?;
    let script = || text.lines().skip(1).map(str::trim).take_while(|&line| line != "*/");
    let commands: String = script().filter_map(|line| Some(format!("{}\n", line.strip_prefix("> ")?))).collect();
    let output = debug(&build(&binary("rcc"), "-O0 -g", &source, folder.join("rcc"))?, false, &commands)?;
    let mut rest = &output[..];
    for expected in script().filter(|line| !line.starts_with('>')) {
        rest = rest.split_once(expected).ok_or_else(|| format!("'{expected}' is missing from\n{output}"))?.1;
    }
    Ok(())
}

fn code_is_unchanged(folder: &Path, options: &str) -> Result<(), Failed> {
    let mut sources = files_under(&project("testsuite/execute"));
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    let mut compared = 0;
    for source in sources {
        let code = |level: &str| {
            let object = folder.join("object.o");
            let mut command = Command::new(binary("rcc"));
            command.args(options.split(' ')).args([level, "-w", "-c", "-o"]).args([&object, &source]);
            let status = command.stderr(Stdio::null()).status().unwrap();
            assert!(status.code() != Some(4), "{command:?} met an internal error");
            let bytes = std::fs::read(&object).ok()?;
            Some(object::File::parse(&bytes[..]).ok()?.section_by_name(".text")?.data().ok()?.to_vec())
        };
        let plain = code("-g0");
        compared += usize::from(plain.is_some());
        if plain != code("-g") {
            return Err(format!("-g changes the code of {}", source.display()).into());
        }
    }
    assert!(compared > 20);
    Ok(())
}
