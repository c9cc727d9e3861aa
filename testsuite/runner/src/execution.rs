//! Carries out one job in a scratch folder: compile, link, run, scan.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::plan::{Action, Plan};
use crate::process::{self, Finished};
use crate::scan::{self, Question, Scan, Subject};
use crate::{Job, Report, Runner, Status, Verdict, diagnostics, pattern, toolchain};

const PROGRAM: &str = "./program.exe";

/// Runs programs that use instructions from a user's machine description.
pub(crate) const SIMULATOR: &str = "rcc-sim";

pub fn run(runner: &Runner, job: &Job) -> Report {
    let mut report = Report::default();
    match &job.plan {
        Err(error) => record(&mut report, job, Status::Unresolved, &format!("({error})")),
        Ok(Plan { skip: Some(reason), .. }) => record(&mut report, job, Status::Unsupported, &format!("({reason})")),
        Ok(plan) => {
            let outcome = tempfile::tempdir()
                .and_then(|scratch| Execution { runner, job, plan, folder: scratch.path(), report: &mut report }.run());
            if let Err(error) = outcome {
                report.log += &format!("{error}\n");
                let error = error.to_string();
                record(
                    &mut report,
                    job,
                    Status::Unresolved,
                    &format!("({})", error.lines().next().unwrap_or_default()),
                );
            }
        }
    }
    report
}

fn record(report: &mut Report, job: &Job, status: Status, name: &str) {
    let verdict = Verdict { status, name: format!("{} {name}", job.name) };
    report.log += &format!("{verdict}\n");
    report.verdicts.push(verdict);
}

struct Execution<'a> {
    runner: &'a Runner,
    job: &'a Job,
    plan: &'a Plan,
    folder: &'a Path,
    report: &'a mut Report,
}

impl Execution<'_> {
    fn run(&mut self) -> io::Result<()> {
        if let Some(tool) = self.missing_tool() {
            self.lacks(tool);
            return Ok(());
        }
        let built = self.build()?;
        if let Some(tool) = self.tool_to_blame(&built) {
            self.lacks(tool);
            return Ok(());
        }
        self.judge_diagnostics(&built);
        if self.plan.action == Action::Run && built.succeeded() {
            self.execute()?;
        } else if self.plan.action == Action::Run && !self.plan.compile_xfail {
            self.record(Status::Unresolved, "execution test");
        }
        if built.succeeded() || !self.plan.compile_xfail {
            self.plan.scans.iter().try_for_each(|scan| self.scan(scan))?;
        }
        Ok(())
    }

    fn record(&mut self, status: Status, name: &str) {
        record(self.report, self.job, status, name);
    }

    fn check(&mut self, name: &str, passed: bool, xfail: bool) {
        self.record(Status::of(passed, xfail), name);
    }

    fn lacks(&mut self, tool: &str) {
        let status = if self.runner.settings.require_tools { Status::Fail } else { Status::Unsupported };
        self.record(status, &format!("(needs {tool})"));
        self.report.missing = Some(tool.to_owned());
    }

    fn descriptions(&self) -> Vec<&String> {
        self.job.options.iter().filter(|option| option.starts_with("-fmd=")).collect()
    }

    fn missing_tool(&self) -> Option<&'static str> {
        let target = &self.job.target;
        let to_link = || toolchain::missing_gcc(target).or(toolchain::missing_library(target));
        match self.plan.action {
            Action::Preprocess | Action::Compile | Action::Assemble => {
                if self.runner.settings.compiler.is_cross_gcc() {
                    toolchain::missing_gcc(target)
                } else {
                    None
                }
            }
            Action::Link => to_link(),
            Action::Run if !self.needs_simulator() => to_link().or(toolchain::missing_emulator(target)),
            Action::Run => {
                to_link().or(self.runner.settings.compiler.sibling(SIMULATOR).is_none().then_some(SIMULATOR))
            }
        }
    }

    /// Only trying tells whether a compilation needs the C library's headers, or an outside assembler.
    fn tool_to_blame(&self, built: &Finished) -> Option<&'static str> {
        let says = |words: &[&str]| !built.succeeded() && words.iter().any(|words| built.output.contains(words));
        let library =
            if says(&["No such file", "file not found"]) { toolchain::missing_library(&self.job.target) } else { None };
        library.or_else(|| says(&["binutils", "gcc-riscv64"]).then(|| toolchain::missing_gcc(&self.job.target))?)
    }

    fn run_command(&mut self, mut command: Command) -> io::Result<Finished> {
        command.current_dir(self.folder);
        self.report.log += &format!("$ {}\n", process::command_line(&command));
        let finished = process::run(command, self.plan.timeout)?;
        self.report.log += &finished.to_string();
        Ok(finished)
    }

    fn stem(&self) -> String {
        self.job.source.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Takes `source` as far as `action`, but no further than an object file; returns the output's name too.
    fn compile(&mut self, source: &Path, stem: &str, action: Action) -> io::Result<(Finished, String)> {
        let (stage, output) = stage_and_output(action, stem);
        let mut options = self.job.options.clone();
        options.retain(|option| !toolchain::is_link_option(option));
        let mut command = self.runner.settings.compiler.command(&self.job.target, &options);
        command.envs(self.plan.compiler_environment.iter().cloned()).arg(stage).arg(source).args(["-o", &output]);
        Ok((self.run_command(command)?, output))
    }

    /// Compiles every source and links, as far as that goes well. The result has the output of all the steps.
    fn build(&mut self) -> io::Result<Finished> {
        let (job, plan) = (self.job, self.plan);
        let (mut built, object) = self.compile(&job.source, &self.stem(), plan.action)?;
        let mut objects = vec![object];
        let join = |earlier: Finished, step: Finished| Finished { output: earlier.output + &step.output, ..step };
        for (index, source) in plan.additional_sources.iter().enumerate() {
            if built.succeeded() {
                let (step, object) = self.compile(source, &format!("additional-source-{index}"), plan.action)?;
                built = join(built, step);
                objects.push(object);
            }
        }
        if built.succeeded() && plan.action >= Action::Link {
            let mut options = job.options.clone();
            // The simulator, which runs what QEMU cannot, has no dynamic linker.
            options.extend(self.needs_simulator().then(|| "-static".into()));
            let compiler = &self.runner.settings.compiler;
            let command = if compiler.has_own_library(&options) {
                let mut command = compiler.command(&job.target, &options);
                command.args(["-x", "none"]).args(&objects).args(["-o", PROGRAM]);
                command
            } else {
                self.runner.linker.command(&job.target, &options, &objects, PROGRAM)?
            };
            let mut step = self.run_command(command)?;
            if step.succeeded() {
                // The C library warns of functions such as `tmpnam`, which says nothing about the compiler.
                step.output.clear();
            }
            built = join(built, step);
        }
        Ok(built)
    }

    fn judge_diagnostics(&mut self, built: &Finished) {
        let Plan { expectations, pruned, compile_xfail, .. } = self.plan;
        let Some(status) = built.status else { return self.check("(compilation timed out)", false, *compile_xfail) };
        let crash_reports = ["internal compiler error", "panicked at"];
        let crashed =
            !matches!(status.code(), Some(0 | 1)) || crash_reports.iter().any(|text| built.output.contains(text));
        if crashed {
            self.check("(internal compiler error)", false, *compile_xfail);
        }
        let comparison = diagnostics::compare(&built.output, expectations, pruned, self.runner.settings.ignore_wording);
        for check in &comparison.checks {
            self.record(check.status, &check.name);
        }
        let mut excess = comparison.excess;
        if comparison.has_errors == status.success() {
            excess.push(format!("the messages do not agree with {status}"));
        }
        if !excess.is_empty() {
            self.report.log += &format!("Excess errors:\n{}\n", excess.join("\n"));
        }
        self.check("(test for excess errors)", excess.is_empty(), *compile_xfail);
    }

    /// The `-march` option, if it names an extension that QEMU lacks: a vendor's, or Zcmp.
    fn simulated_arch(&self) -> Option<&String> {
        let arch = self.job.options.iter().rfind(|option| option.starts_with("-march="));
        arch.filter(|arch| arch.contains("_x") || arch.contains("_zcmp"))
    }

    fn needs_simulator(&self) -> bool {
        !self.descriptions().is_empty() || self.simulated_arch().is_some()
    }

    fn execute(&mut self) -> io::Result<()> {
        let plan = self.plan;
        let mut command = toolchain::emulator(&self.job.target, Path::new(PROGRAM));
        if let Some(simulator) = self.runner.settings.compiler.sibling(SIMULATOR)
            && self.needs_simulator()
        {
            command = Command::new(simulator);
            command.args(self.descriptions()).args(self.simulated_arch().map(|arch| format!("-{arch}"))).arg(PROGRAM);
        }
        command.envs(plan.program_environment.iter().cloned());
        let finished = self.run_command(command)?;
        let passed = finished.status.is_some_and(|status| status.success() != plan.should_fail);
        self.check("execution test", passed, plan.run_xfail);
        if let Some(expected) = plan.output.as_ref()
            && passed
        {
            let regex = pattern::regex(expected).map_err(io::Error::other)?;
            self.check("output pattern test", regex.is_match(&finished.output), plan.output_xfail);
        }
        Ok(())
    }

    /// The test's assembly or object file, made now if the test's action did not leave one.
    fn product(&mut self, action: Action) -> io::Result<PathBuf> {
        let path = self.folder.join(stage_and_output(action, &self.stem()).1);
        if !path.exists() {
            self.compile(&self.job.source, &self.stem(), action)?;
        }
        Ok(path)
    }

    fn scan(&mut self, scan: &Scan) -> io::Result<()> {
        let answer = match &scan.question {
            Question::Unsupported => {
                self.record(Status::Unsupported, &scan.name);
                return Ok(());
            }
            Question::Word { value, mask } => {
                let object = fs::read(self.product(Action::Assemble)?).ok();
                object.and_then(|object| scan::has_word(&object, *value, *mask).ok())
            }
            Question::Text { subject, regex, count } => {
                let path = match subject {
                    Subject::Assembly => Some(self.product(Action::Compile)?),
                    Subject::Dump(pass) => scan::find_dump(self.folder, &self.stem(), pass),
                    Subject::File(name) => Some(self.folder.join(name)),
                };
                path.and_then(|path| fs::read(path).ok()).map(|bytes| {
                    let found = regex.find_iter(&String::from_utf8_lossy(&bytes)).count();
                    self.report.log += &format!("matches: {found}\n");
                    count.admits(found)
                })
            }
        };
        match answer {
            Some(passed) => self.check(&scan.name, passed, scan.xfail),
            None => {
                self.report.log += "the file to scan is missing or unreadable\n";
                self.record(Status::Unresolved, &scan.name);
            }
        }
        Ok(())
    }
}

/// The compiler's option for `action`, and the name of the file that it writes.
fn stage_and_output(action: Action, stem: &str) -> (&'static str, String) {
    match action {
        Action::Preprocess => ("-E", format!("{stem}.i")),
        Action::Compile => ("-S", format!("{stem}.s")),
        Action::Assemble | Action::Link | Action::Run => ("-c", format!("{stem}.o")),
    }
}
