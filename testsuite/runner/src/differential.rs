//! Compares a compiler with GCC on random programs, Csmith's or the project's own, each of which prints a checksum of its state.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::generate::{self, Kind};
use crate::process::{self, Finished, find_program, shell_quoted};
use crate::{Compiler, Runner, Target, parallel, split_options, toolchain};

const HEADERS: &str = "/usr/include/csmith";

/// Smaller programs than Csmith's own default, for more of them in the same time.
pub const DEFAULT_OPTIONS: &str = "--max-funcs 5";

/// Without `-frounding-math`, GCC gives `0.0 - (double) n` the wrong sign where `n` is zero.
const REFERENCE_OPTIONS: &str = "-O0 -w -frounding-math";

/// Some programs never end. One that takes longer than this when GCC builds it is left out.
const REFERENCE_LIMIT: Duration = Duration::from_secs(2);

/// A reduced program must not draw these warnings, the usual signs that reduction has made its behaviour undefined.
const STRICT_OPTIONS: &str = "-O2 -Werror=uninitialized -Werror=maybe-uninitialized -Werror=return-type \
    -Werror=implicit -Werror=int-conversion -Werror=incompatible-pointer-types -Werror=format -Werror=array-bounds \
    -Werror=sequence-point -Werror=shift-count-overflow -Werror=shift-count-negative -Werror=div-by-zero \
    -Werror=return-local-addr -Werror=aggressive-loop-optimizations";

/// The first line of a program that is kept, which the failing target and options follow.
const HEADING: &str = "// fails with:";

/// Where programs come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// With these options.
    Csmith(Vec<String>),
    /// The project's generators. Unless it is given, each seed has a kind, a target and options of its own.
    Own { kind: Option<Kind>, has_targets: bool, has_options: bool },
}

/// How the compiler under test goes wrong on a program.
#[derive(Clone, Copy, PartialEq, Eq, Debug, clap::ValueEnum)]
pub enum Fault {
    Build,
    Output,
}

pub struct Failure {
    pub fault: Fault,
    pub target: Target,
    pub options: Vec<String>,
    /// What the compiler or the program printed.
    pub evidence: String,
}

/// What one seed showed.
#[derive(Default)]
pub struct Trial {
    pub seed: u64,
    /// How many builds were compared with GCC's.
    pub comparisons: usize,
    pub failures: Vec<Failure>,
    pub source: String,
}

/// The Debian package that the comparison lacks, if any.
pub fn missing_tool(source: Option<&Source>, targets: &[Target]) -> Option<&'static str> {
    let for_target = [toolchain::missing_gcc, toolchain::missing_library, toolchain::missing_emulator];
    match source {
        Some(Source::Csmith(_)) if find_program("csmith").is_none() => Some("csmith"),
        Some(Source::Csmith(_)) if !Path::new(HEADERS).exists() => Some("libcsmith-dev"),
        _ => targets.iter().find_map(|target| for_target.iter().find_map(|missing| missing(target))),
    }
}

impl Trial {
    /// Generates the program of `seed`, and compares at every point of the matrix.
    pub fn run(runner: &Runner, seed: u64, source: &Source) -> io::Result<Trial> {
        let scratch = tempfile::tempdir()?;
        let (mut targets, mut option_sets) = (runner.settings.targets.clone(), runner.settings.option_sets.clone());
        let text = match source {
            Source::Csmith(options) => csmith_program(runner, seed, options, scratch.path())?,
            &Source::Own { kind, has_targets, has_options } => {
                let kind = kind.unwrap_or(Kind::of_seed(seed));
                let (target, options) = generate::configuration(seed, kind);
                targets = if has_targets { targets } else { vec![target] };
                option_sets = if has_options { option_sets } else { options };
                generate::program(seed, kind, false)
            }
        };
        let program = Program::new(runner, scratch.path(), &text)?;
        let mut trial = Trial { seed, source: text, ..Trial::default() };
        for target in &targets {
            let Some(expected) = program.reference(target, REFERENCE_OPTIONS)? else { break };
            for options in &option_sets {
                trial.failures.extend(program.compare(target, options, &expected)?);
                trial.comparisons += 1;
            }
        }
        Ok(trial)
    }

    /// A line for each failure, with the start of its evidence.
    pub fn describe(&self) -> String {
        let describe = |Failure { fault, target, options, evidence }: &Failure| {
            let what = if *fault == Fault::Build { "does not build" } else { "differs from GCC" };
            let evidence: String = evidence.lines().take(4).map(|line| format!("    {line}\n")).collect();
            format!("FAIL: seed {} {target} {} {what}\n{evidence}", self.seed, options.join(" "))
        };
        self.failures.iter().map(describe).collect()
    }
}

fn csmith_program(runner: &Runner, seed: u64, options: &[String], folder: &Path) -> io::Result<String> {
    let mut generator = Command::new("csmith");
    generator.current_dir(folder).args(["--seed", &seed.to_string(), "--no-argc"]).args(options);
    let generated = process::run(generator, runner.settings.timeout)?;
    if !generated.succeeded() {
        return Err(io::Error::other(format!("csmith failed on seed {seed}: {generated}")));
    }
    Ok(generated.output)
}

/// The target and the options that a kept program failed with.
pub fn recorded_configuration(file: &Path) -> Option<(Target, Vec<String>)> {
    let text = fs::read_to_string(file).ok()?;
    let mut words = split_options(text.lines().next()?.strip_prefix(HEADING)?).into_iter();
    Some((words.next()?.parse().ok()?, words.collect()))
}

/// Tries each seed, printing failures as they come and keeping their programs as `SEED.c` in `keep`.
pub fn run_all(runner: &Runner, seeds: &[u64], source: &Source, keep: &Path, threads: usize) -> io::Result<Vec<Trial>> {
    let try_seed = |&seed: &u64| {
        let mut trial = Trial::run(runner, seed, source)?;
        let text = std::mem::take(&mut trial.source);
        if let Some(Failure { target, options, .. }) = trial.failures.first() {
            fs::create_dir_all(keep)?;
            fs::write(keep.join(format!("{seed}.c")), format!("{HEADING} {target} {}\n{text}", options.join(" ")))?;
        }
        Ok(trial)
    };
    let announce = |trial: &io::Result<Trial>| trial.as_ref().map(Trial::describe).unwrap_or_default();
    parallel::map(seeds, threads, try_seed, announce).into_iter().collect()
}

/// The first failure of the program in `file`, provided that GCC finds nothing wrong with it and agrees with itself.
pub fn first_failure(runner: &Runner, file: &Path) -> io::Result<Option<Failure>> {
    let scratch = tempfile::tempdir()?;
    let program = Program::new(runner, scratch.path(), &fs::read_to_string(file)?)?;
    for target in &runner.settings.targets {
        let Some(expected) = program.reference(target, REFERENCE_OPTIONS)? else { continue };
        for options in &runner.settings.option_sets {
            if let Some(failure) = program.compare(target, options, &expected)?
                && (failure.fault == Fault::Build
                    || program.reference(target, STRICT_OPTIONS)? == Some(expected.clone()))
            {
                return Ok(Some(failure));
            }
        }
    }
    Ok(None)
}

/// Shrinks a copy of `file` with cvise, which calls back `rcc-test reduce --check`; returns the copy's path.
pub fn reduce(runner: &Runner, file: &Path, threads: usize) -> io::Result<PathBuf> {
    find_program("cvise").ok_or_else(|| io::Error::other("cvise is not installed"))?;
    let failure = first_failure(runner, file)?;
    let failure =
        failure.ok_or_else(|| io::Error::other("the program does not fail, or GCC suspects its behaviour"))?;
    let check = [
        std::env::current_exe()?.display().to_string(),
        "reduce".to_owned(),
        "program.c".to_owned(),
        format!("--check={:?}", failure.fault).to_lowercase(),
        format!("--cc={}", runner.settings.compiler),
        format!("--target={}", failure.target),
        format!("--options={}", [&runner.settings.flags[..], &failure.options].concat().join(" ")),
        "--timeout=10".to_owned(),
    ];
    let scratch = tempfile::tempdir()?;
    let script = scratch.path().join("still-fails");
    fs::write(&script, format!("#!/bin/sh\nexec {}\n", check.map(|word| shell_quoted(&word)).join(" ")))?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
    // cvise improves the copy in place, so an interruption loses nothing.
    let folder = file.with_extension("reduced");
    fs::create_dir_all(&folder)?;
    fs::copy(file, folder.join("program.c"))?;
    let mut cvise = Command::new("cvise");
    cvise.current_dir(&folder).args(["--tidy", "--n", &threads.to_string()]).arg(script).arg("program.c");
    if cvise.status()?.success() { Ok(folder.join("program.c")) } else { Err(io::Error::other("cvise failed")) }
}

/// A source file in a scratch folder.
struct Program<'a> {
    runner: &'a Runner,
    folder: &'a Path,
}

impl<'a> Program<'a> {
    fn new(runner: &'a Runner, folder: &'a Path, source: &str) -> io::Result<Program<'a>> {
        fs::write(folder.join("program.c"), source)?;
        Ok(Program { runner, folder })
    }

    fn run(&self, mut command: Command, limit: Duration) -> io::Result<Finished> {
        command.current_dir(self.folder);
        process::run(command, limit)
    }

    /// The result of the last step tried.
    fn build(&self, compiler: &Compiler, target: &Target, options: &[String]) -> io::Result<Finished> {
        let mut command = compiler.command(target, options);
        // A fused multiply-add rounds differently, and the two compilers need not fuse the same ones.
        command.args(["-ffp-contract=off", "-I", HEADERS, "-c", "program.c", "-o", "program.o"]);
        let compiled = self.run(command, self.runner.settings.timeout)?;
        if !compiled.succeeded() {
            return Ok(compiled);
        }
        let link = self.runner.linker.command(target, options, &["program.o".to_owned()], "program")?;
        self.run(link, self.runner.settings.timeout)
    }

    fn execute(&self, target: &Target, limit: Duration) -> io::Result<Finished> {
        let program = Path::new("./program");
        // On RV32, QEMU 7.2 gives wrong results for some vector instructions with scalar operands.
        if target.xlen() == 32
            && target.has("v")
            && let Some(simulator) = self.runner.settings.compiler.sibling(crate::execution::SIMULATOR)
        {
            let mut command = Command::new(simulator);
            command.arg(program);
            return self.run(command, limit);
        }
        self.run(toolchain::emulator(target, program), limit)
    }

    /// What GCC's build prints, if it builds and ends well.
    fn reference(&self, target: &Target, options: &str) -> io::Result<Option<String>> {
        // GCC need not know the named extensions, which change no result.
        let plain = Target { arch: target.arch.split('_').next().unwrap_or_default().to_owned(), ..target.clone() };
        if !self.build(&Compiler::gcc(), &plain, &split_options(options))?.succeeded() {
            return Ok(None);
        }
        let finished = self.execute(target, REFERENCE_LIMIT)?;
        Ok(finished.succeeded().then_some(finished.output))
    }

    fn compare(&self, target: &Target, options: &[String], expected: &str) -> io::Result<Option<Failure>> {
        let settings = &self.runner.settings;
        let failure = |fault, evidence| Failure { fault, target: target.clone(), options: options.to_vec(), evidence };
        let built =
            self.build(&settings.compiler, target, &[&settings.flags[..], options, &["-w".to_owned()]].concat())?;
        if !built.succeeded() {
            return Ok(Some(failure(Fault::Build, built.to_string())));
        }
        let finished = self.execute(target, settings.timeout.min(10 * REFERENCE_LIMIT))?;
        let agrees = finished.succeeded() && finished.output == expected;
        Ok((!agrees).then(|| failure(Fault::Output, format!("{finished}GCC's build: {expected}"))))
    }
}
