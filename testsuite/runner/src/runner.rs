//! Turns test files into jobs, and runs them.

use std::path::PathBuf;
use std::time::Duration;

use crate::plan::{Action, Plan};
use crate::toolchain::Linker;
use crate::{Compiler, Report, Target, TestFile, execution, parallel, split_options};

/// When this is set in the environment, a test whose tools are missing fails.
pub const REQUIRE_TOOLS_VARIABLE: &str = "RCC_TEST_REQUIRE_TOOLS";

pub fn tools_are_required() -> bool {
    std::env::var_os(REQUIRE_TOOLS_VARIABLE).is_some_and(|value| !value.is_empty() && value != "0")
}

pub struct Settings {
    pub compiler: Compiler,
    pub targets: Vec<Target>,
    pub option_sets: Vec<Vec<String>>,
    /// Given to every compilation.
    pub flags: Vec<String>,
    /// For tests without `dg-do`.
    pub default_action: Option<Action>,
    /// For tests without `dg-options`.
    pub default_options: Option<Vec<String>>,
    /// For each command.
    pub timeout: Duration,
    pub ignore_wording: bool,
    pub require_tools: bool,
}

impl Settings {
    /// The matrix that the project's own tests run in.
    pub fn standard(compiler: Compiler) -> Settings {
        Settings {
            compiler,
            targets: Target::standard(),
            option_sets: ["-O0", "-O2", "-Os"].map(split_options).to_vec(),
            flags: Vec::new(),
            default_action: None,
            default_options: None,
            timeout: Duration::from_secs(60),
            ignore_wording: false,
            require_tools: tools_are_required(),
        }
    }
}

/// One test, on one target, with one set of options.
pub struct Job {
    /// The file's name, the target and the option set.
    pub name: String,
    pub(crate) source: PathBuf,
    pub(crate) target: Target,
    /// Those of the settings, then the test's own.
    pub(crate) options: Vec<String>,
    pub(crate) plan: Result<Plan, String>,
}

impl Job {
    /// False if the test's directives rule out this target or these options.
    pub fn applies(&self) -> bool {
        !self.plan.as_ref().is_ok_and(|plan| plan.skip.is_some())
    }
}

pub struct Runner {
    pub(crate) settings: Settings,
    pub(crate) linker: Linker,
}

impl Runner {
    pub fn new(settings: Settings) -> Runner {
        Runner { settings, linker: Linker::default() }
    }

    /// A job for each point of the matrix, less those that the test's own `-march`, `-mabi` or `-O` make the same.
    pub fn jobs(&self, test: &TestFile) -> Vec<Job> {
        let mut jobs: Vec<Job> = Vec::new();
        for target in &self.settings.targets {
            for option_set in &self.settings.option_sets {
                let job = self.job(test, target, option_set);
                if !jobs.iter().any(|earlier| earlier.name == job.name) {
                    jobs.push(job);
                }
            }
        }
        jobs
    }

    fn job(&self, test: &TestFile, matrix_target: &Target, matrix_set: &[String]) -> Job {
        let flags = |option_set: &[String]| [&self.settings.flags, option_set].concat();
        let read = |target, option_set| Plan::read(test, &self.settings, target, &flags(option_set));
        let own_options = |plan: &Result<Plan, String>| plan.as_ref().map(Plan::own_options).unwrap_or_default();

        let mut plan = read(matrix_target, matrix_set);
        let own = own_options(&plan);
        let target = matrix_target.overridden_by(&[flags(matrix_set), own.clone()].concat());
        let is_level = |option: &&String| option.starts_with("-O");
        let own_level = own.iter().rfind(is_level);
        let option_set: Vec<String> =
            matrix_set.iter().filter(|option| own_level.is_none() || !is_level(option)).cloned().collect();
        if target != *matrix_target || option_set != matrix_set {
            // Selectors speak of what the test is really compiled for.
            plan = read(&target, &option_set);
        }

        let mut name = vec![test.name.clone(), target.to_string()];
        name.extend(own_level.into_iter().chain(&option_set).cloned());
        let options = [flags(&option_set), own_options(&plan)].concat();
        Job { name: name.join(" "), source: test.path.clone(), target, options, plan }
    }

    pub fn run(&self, job: &Job) -> Report {
        execution::run(self, job)
    }

    /// Runs every job of `tests`, printing what `announce` says of each report as it comes.
    pub fn run_all(
        &self,
        tests: &[TestFile],
        threads: usize,
        announce: impl Fn(&Report) -> String + Sync,
    ) -> Vec<Report> {
        let jobs: Vec<Job> = tests.iter().flat_map(|test| self.jobs(test)).collect();
        parallel::map(&jobs, threads, |job| self.run(job), announce)
    }
}
