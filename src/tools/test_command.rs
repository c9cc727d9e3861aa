//! The command line of the test runner.

use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use rcc_runner::differential::Source;
use rcc_runner::generate::{self, Kind};
use rcc_runner::summary::{self, Changes, print};
use rcc_runner::{Action, Compiler, Report, Runner, Settings, Target, differential, discover, split_options};

/// Runs C files that carry DejaGnu's directives through a RISC-V compiler.
///
/// Exits with 1 if any result is unexpected, and with 2 if the tests could not be run.
#[derive(Parser)]
#[command(name = "rcc-test", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct CommandLine {
    #[command(subcommand)]
    tool: Option<Tool>,
    #[command(flatten)]
    suite: Suite,
    #[command(flatten)]
    matrix: Matrix,
}

#[derive(Subcommand)]
enum Tool {
    /// Compare the compiler with GCC on Csmith's random programs, by default in the full matrix
    Csmith {
        /// The first seed
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// How many programs to try
        #[arg(long, default_value_t = 20)]
        count: usize,
        /// Options for Csmith
        #[arg(long, value_name = "OPTIONS", default_value = differential::DEFAULT_OPTIONS, allow_hyphen_values = true)]
        generator_options: String,
        /// Where to keep the programs that fail
        #[arg(long, value_name = "FOLDER", default_value = "csmith-failures")]
        keep: PathBuf,
        #[command(flatten)]
        matrix: Matrix,
    },
    /// Compare the compiler with GCC on the project's own random programs, by default with random targets and options
    Random {
        /// The first seed
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// How many programs to try
        #[arg(long, default_value_t = 100)]
        count: usize,
        /// What the programs have most of [default: each kind in turn]
        #[arg(long)]
        kind: Option<Kind>,
        /// Only print the program of the first seed
        #[arg(long)]
        print: bool,
        /// Where to keep the programs that fail
        #[arg(long, value_name = "FOLDER", default_value = "random-failures")]
        keep: PathBuf,
        #[command(flatten)]
        matrix: Matrix,
    },
    /// Shrink, with cvise, a program on which the compiler and GCC disagree
    Reduce {
        file: PathBuf,
        /// Only tell, by exiting with 0, whether the program still has this fault
        #[arg(long, value_name = "FAULT")]
        check: Option<differential::Fault>,
        #[command(flatten)]
        matrix: Matrix,
    },
}

#[derive(Args)]
struct Suite {
    /// Test files, and folders to search for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Use the full matrix: -O0, -O2 and -Os, on rv64gc and rv32imac
    #[arg(long)]
    full: bool,
    /// What to do with a test that has no dg-do [default: compile]
    #[arg(long, value_name = "ACTION")]
    default_action: Option<Action>,
    /// The options of a test that has no dg-options
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    default_options: Option<String>,
    /// Compare only the lines and kinds of errors and warnings
    #[arg(long)]
    ignore_wording: bool,
    /// Fail the tests whose tools are missing, as RCC_TEST_REQUIRE_TOOLS=1 does
    #[arg(long)]
    require_tools: bool,
    /// Write STEM.sum and STEM.log
    #[arg(short, long, value_name = "STEM", default_value = "rcc")]
    output: PathBuf,
    /// List the changes since an earlier .sum file, and fail only on regressions
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    /// Print the commands and output of each test that fails
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Args)]
struct Matrix {
    /// The compiler under test; `gcc` is the cross GCC of each target [default: the rcc beside this program]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<Compiler>,
    /// ARCH or ARCH/ABI; may be repeated [default: rv64gc]
    #[arg(short, long = "target", value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<Target>,
    /// A set of options to run each test with; may be repeated
    #[arg(long = "options", value_name = "OPTIONS", allow_hyphen_values = true)]
    option_sets: Vec<String>,
    /// Short for --options=-OLEVEL
    #[arg(short = 'O', value_name = "LEVEL", value_delimiter = ',')]
    levels: Vec<String>,
    /// Options for every compilation
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    flags: Vec<String>,
    /// The time limit of each command [default: 60]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZero<u32>>,
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZero<usize>>,
}

impl Matrix {
    /// A dimension that the command line leaves open is the standard one if `full`, and otherwise a single point.
    fn settings(&self, full: bool) -> io::Result<Settings> {
        let mut settings = Settings::standard(self.cc.clone().map_or_else(rcc_beside_this_program, Ok)?);
        if !full {
            settings.targets.truncate(1);
            settings.option_sets = vec![Vec::new()];
        }
        if !self.targets.is_empty() {
            settings.targets = self.targets.clone();
        }
        if self.has_options() {
            let levels = self.levels.iter().map(|level| vec![format!("-O{level}")]);
            settings.option_sets = levels.chain(self.option_sets.iter().map(|set| split_options(set))).collect();
        }
        settings.flags = split_options(&self.flags.join(" "));
        settings.timeout = self.timeout.map_or(settings.timeout, |seconds| Duration::from_secs(seconds.get().into()));
        Ok(settings)
    }

    fn has_options(&self) -> bool {
        !self.option_sets.is_empty() || !self.levels.is_empty()
    }

    fn threads(&self) -> usize {
        self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}

fn rcc_beside_this_program() -> io::Result<Compiler> {
    let path = std::env::current_exe()?.with_file_name("rcc");
    if !path.is_file() {
        return Err(io::Error::other(format!("there is no {}; name a compiler with --cc", path.display())));
    }
    Ok(Compiler::at(path))
}

fn run_suite(suite: &Suite, matrix: &Matrix) -> io::Result<bool> {
    let mut settings = matrix.settings(suite.full)?;
    settings.default_action = suite.default_action;
    settings.default_options = suite.default_options.as_deref().map(split_options);
    settings.ignore_wording = suite.ignore_wording;
    settings.require_tools |= suite.require_tools;
    // Read first, since this run may write the same file.
    let read = |path: &PathBuf| {
        std::fs::read_to_string(path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
    };
    let earlier = suite.compare.as_ref().map(read).transpose()?;
    let mut tests = discover(&suite.paths)?;
    tests.retain(|test| suite.filter.as_ref().is_none_or(|text| test.name.contains(text)));
    if tests.is_empty() {
        return Err(io::Error::other("found no tests"));
    }

    let announce = |report: &Report| match report.unexpected().next() {
        Some(_) if suite.verbose => format!("{}\n", report.log),
        _ => report.unexpected().map(|verdict| format!("{verdict}\n")).collect(),
    };
    let reports = Runner::new(settings).run_all(&tests, matrix.threads(), announce);
    print(&summary::totals(&reports));
    summary::write(&suite.output, &reports)?;
    let Some(earlier) = earlier else {
        return Ok(!summary::verdicts(&reports).any(|verdict| verdict.status.is_unexpected()));
    };
    let changes = Changes::between(&earlier, summary::verdicts(&reports));
    print(&changes.to_string());
    Ok(changes.regressions.is_empty())
}

fn comparing_runner(source: Option<&Source>, settings: Settings) -> io::Result<Runner> {
    match differential::missing_tool(source, &settings.targets) {
        Some(package) => Err(io::Error::other(format!("the package {package} is not installed"))),
        None => Ok(Runner::new(settings)),
    }
}

/// A kept program says where it failed, which holds unless the command line says otherwise.
fn reducing_runner(file: &Path, matrix: &Matrix) -> io::Result<Runner> {
    let mut settings = matrix.settings(true)?;
    if let Some((target, options)) = differential::recorded_configuration(file) {
        settings.targets = if matrix.targets.is_empty() { vec![target] } else { settings.targets };
        settings.option_sets = if matrix.has_options() { settings.option_sets } else { vec![options] };
    }
    comparing_runner(None, settings)
}

fn compare(first: u64, count: usize, source: &Source, keep: &Path, matrix: &Matrix) -> io::Result<bool> {
    let runner = comparing_runner(Some(source), matrix.settings(true)?)?;
    let seeds: Vec<u64> = (first..=u64::MAX).take(count).collect();
    let trials = differential::run_all(&runner, &seeds, source, keep, matrix.threads())?;
    let compared = trials.iter().filter(|trial| trial.comparisons > 0).count();
    let failed = trials.iter().filter(|trial| !trial.failures.is_empty()).count();
    let left_out = trials.len() - compared;
    print(&format!("{} programs agree with GCC, {failed} fail, {left_out} gave no reference\n", compared - failed));
    if failed > 0 {
        print(&format!("They are in {0}; `rcc-test reduce {0}/SEED.c` shrinks one.\n", keep.display()));
    }
    Ok(failed == 0 && compared > 0)
}

fn run(command_line: CommandLine) -> io::Result<bool> {
    match command_line.tool {
        None => run_suite(&command_line.suite, &command_line.matrix),
        Some(Tool::Csmith { seed, count, generator_options, keep, matrix }) => {
            compare(seed, count, &Source::Csmith(split_options(&generator_options)), &keep, &matrix)
        }
        Some(Tool::Random { seed, kind, print: true, .. }) => {
            print(&generate::program(seed, kind.unwrap_or(Kind::of_seed(seed)), false));
            Ok(true)
        }
        Some(Tool::Random { seed, count, kind, keep, matrix, .. }) => {
            let source =
                Source::Own { kind, has_targets: !matrix.targets.is_empty(), has_options: matrix.has_options() };
            compare(seed, count, &source, &keep, &matrix)
        }
        Some(Tool::Reduce { file, check: Some(fault), matrix }) => {
            Ok(differential::first_failure(&reducing_runner(&file, &matrix)?, &file)?
                .is_some_and(|failure| failure.fault == fault))
        }
        Some(Tool::Reduce { file, check: None, matrix }) => {
            let reduced = differential::reduce(&reducing_runner(&file, &matrix)?, &file, matrix.threads())?;
            print(&format!("The reduced program is {}\n", reduced.display()));
            Ok(true)
        }
    }
}

pub fn main() -> ExitCode {
    match run(crate::manual::parse(std::env::args_os())) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("rcc-test: error: {error}");
            ExitCode::from(2)
        }
    }
}
