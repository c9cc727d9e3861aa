//! What a test's directives ask for, on one target with one set of options.

use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;

use crate::diagnostics::{Expectation, Kind, Message};
use crate::directive::Directive;
use crate::scan::Scan;
use crate::selector::{self, Selection};
use crate::{Settings, Target, TestFile, conventions, effective_target, pattern, split_options, tcl};

/// Options that name a file or folder, which a test gives relative to itself.
const PATH_OPTIONS: [&str; 7] = ["-fmd=", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"];

/// How far a test goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Debug, Default, clap::ValueEnum)]
pub enum Action {
    Preprocess,
    #[default]
    Compile,
    Assemble,
    Link,
    Run,
}

#[derive(Default)]
pub struct Plan {
    pub action: Action,
    /// Why the test does not apply.
    pub skip: Option<String>,
    /// What `dg-options` replaces.
    pub options: Vec<String>,
    pub additional_options: Vec<String>,
    pub additional_sources: Vec<PathBuf>,
    pub compiler_environment: Vec<(String, String)>,
    pub program_environment: Vec<(String, String)>,
    pub timeout: Duration,
    pub compile_xfail: bool,
    pub run_xfail: bool,
    pub should_fail: bool,
    pub expectations: Vec<Expectation>,
    pub pruned: Vec<Regex>,
    /// The pattern for the program's output.
    pub output: Option<String>,
    pub output_xfail: bool,
    pub scans: Vec<Scan>,
}

impl Plan {
    /// `flags` are the options that the matrix adds.
    pub fn read(test: &TestFile, settings: &Settings, target: &Target, flags: &[String]) -> Result<Plan, String> {
        let mut plan = Plan { timeout: settings.timeout, ..Plan::default() };
        conventions::apply(test, target, &mut plan)?;
        plan.action = settings.default_action.unwrap_or(plan.action);
        plan.options = settings.default_options.clone().unwrap_or(plan.options);
        let mut reader = Reader { test, target, flags, plan, action_applies: None, timeout_factor: 1.0 };
        for directive in &test.directives {
            reader.read(directive).map_err(|error| format!("line {}: {}: {error}", directive.line, directive.name))?;
        }
        let Reader { mut plan, action_applies, timeout_factor, .. } = reader;
        if action_applies == Some(false) {
            plan.skip = Some("not for this target".to_owned());
        }
        plan.timeout = Duration::try_from_secs_f64(plan.timeout.as_secs_f64() * timeout_factor)
            .map_err(|_| "the time limit is out of range")?;
        Ok(plan)
    }

    pub fn own_options(&self) -> Vec<String> {
        [&self.options[..], &self.additional_options].concat()
    }
}

struct Reader<'a> {
    test: &'a TestFile,
    target: &'a Target,
    flags: &'a [String],
    plan: Plan,
    /// Whether any `dg-do` so far applies, once there is one.
    action_applies: Option<bool>,
    timeout_factor: f64,
}

impl Reader<'_> {
    fn read(&mut self, directive: &Directive) -> Result<(), String> {
        let arguments = directive.arguments.as_ref()?;
        let first = || arguments.first().ok_or("an argument is missing");
        let name = directive.name.trim_start_matches("dg-");
        match name {
            "do" => self.read_action(first()?, self.select(arguments.get(1))?)?,
            "options" | "additional-options" | "additional-sources" | "timeout" | "timeout-factor" | "output" => {
                let selection = self.select(arguments.get(1))?;
                if selection.applies {
                    self.read_setting(name, first()?, selection.xfail)?;
                }
            }
            "error" => self.read_message(Kind::Error, directive.line, arguments)?,
            "warning" => self.read_message(Kind::Warning, directive.line, arguments)?,
            "note" => self.read_message(Kind::Note, directive.line, arguments)?,
            "message" | "optimized" | "missed" => self.read_message(Kind::Any, directive.line, arguments)?,
            "bogus" => self.read_message(Kind::Bogus, directive.line, arguments)?,
            "regexp" => self.read_text(directive.line, pattern::regex(first()?)?, arguments.get(2))?,
            "begin-multiline-output" => {
                self.read_text(directive.line, multiline_pattern(first()?)?, arguments.get(1))?;
            }
            "prune-output" => self.plan.pruned.push(pattern::regex(first()?)?),
            "excess-errors" => {
                // Both `target` and `xfail` say where the errors are expected.
                let Selection { applies, xfail } = self.select(arguments.get(1))?;
                let names_xfail = arguments.get(1).is_some_and(|selector| selector.contains("xfail"));
                self.plan.compile_xfail |= if names_xfail { xfail } else { applies };
            }
            "skip-if" if self.condition(arguments)? => self.plan.skip = Some(format!("dg-skip-if \"{}\"", first()?)),
            "xfail-if" => self.plan.compile_xfail |= self.condition(arguments)?,
            "xfail-run-if" => self.plan.run_xfail |= self.condition(arguments)?,
            "shouldfail" => self.plan.should_fail |= arguments.len() < 2 || self.condition(arguments)?,
            "require-effective-target" => {
                if self.select(arguments.get(1))?.applies && !selector::holds(first()?, self.target)? {
                    self.plan.skip = Some(format!("requires {}", first()?));
                }
            }
            "add-options" => self.plan.additional_options.extend(feature_options(first()?)?),
            "set-compiler-env-var" => self.plan.compiler_environment.push(pair(arguments)?),
            "set-target-env-var" => self.plan.program_environment.push(pair(arguments)?),
            "final" => {
                for command in tcl::script(first()?)? {
                    self.plan.scans.extend(Scan::read(&command, self.target)?);
                }
            }
            "object-has-word" => self.plan.scans.push(Scan::word(pair(arguments)?)?),
            "skip-if" | "line" | "end-multiline-output" | "allow-blank-lines-in-output" | "additional-files" => {}
            _ => {
                let feature = name.strip_prefix("require-").ok_or("unknown directive")?;
                if !effective_target::holds(&feature.replace('-', "_"), self.target)? {
                    self.plan.skip = Some(format!("requires {feature}"));
                }
            }
        }
        Ok(())
    }

    fn select(&self, selector: Option<&String>) -> Result<Selection, String> {
        selector::select(selector, self.target)
    }

    /// `COMMENT SELECTOR [INCLUDE [EXCLUDE]]`.
    fn condition(&self, arguments: &[String]) -> Result<bool, String> {
        let options = [&self.target.options()[..], self.flags, &self.plan.own_options()].concat();
        selector::holds_with_options(arguments.get(1..).unwrap_or_default(), self.target, &options)
    }

    fn read_action(&mut self, name: &str, selection: Selection) -> Result<(), String> {
        let action = clap::ValueEnum::from_str(name, false).map_err(|_| format!("unknown action '{name}'"))?;
        self.action_applies = Some(selection.applies || self.action_applies == Some(true));
        if selection.applies {
            self.plan.action = action;
            *(if action == Action::Run { &mut self.plan.run_xfail } else { &mut self.plan.compile_xfail }) |=
                selection.xfail;
        }
        Ok(())
    }

    fn read_setting(&mut self, name: &str, value: &str, xfail: bool) -> Result<(), String> {
        let not_a_number = || format!("'{value}' is not a number");
        let folder = self.test.folder();
        match name {
            "options" => self.plan.options = options_in(folder, value),
            "additional-options" => self.plan.additional_options.extend(options_in(folder, value)),
            "additional-sources" => {
                self.plan.additional_sources.extend(value.split_whitespace().map(|name| folder.join(name)));
            }
            "timeout" => self.plan.timeout = Duration::from_secs(value.parse().map_err(|_| not_a_number())?),
            "timeout-factor" => self.timeout_factor = value.parse().map_err(|_| not_a_number())?,
            _ => {
                self.plan.output.get_or_insert_default().push_str(value);
                self.plan.output_xfail |= xfail;
            }
        }
        Ok(())
    }

    /// `PATTERN [COMMENT [SELECTOR [LINE]]]`.
    fn read_message(&mut self, kind: Kind, here: usize, arguments: &[String]) -> Result<(), String> {
        let pattern = arguments.first().map_or("", String::as_str);
        if pattern.contains('\n') && kind == Kind::Any && arguments.get(3).is_some_and(|line| line == "0") {
            return self.read_text(here, pattern::regex(&format!("[^\n]*(?:{pattern})[^\n]*"))?, arguments.get(2));
        }
        let selection = self.select(arguments.get(2))?;
        if selection.applies {
            let line = arguments.get(3).map_or(Ok(here), |line| self.line_number(line, here))?;
            let comment = arguments.get(1).map_or("", String::as_str);
            let message = Message::new(kind, line, pattern, comment, selection.xfail)?;
            self.plan.expectations.push(Expectation::Message(message));
        }
        Ok(())
    }

    fn read_text(&mut self, line: usize, regex: Regex, selector: Option<&String>) -> Result<(), String> {
        let Selection { applies, xfail } = self.select(selector)?;
        self.plan.expectations.extend(applies.then_some(Expectation::Text { line, regex, xfail }));
        Ok(())
    }

    /// A number, `.` with an optional offset, or a name given by `dg-line`.
    fn line_number(&self, text: &str, here: usize) -> Result<usize, String> {
        let names_it = |directive: &&Directive| {
            directive.name == "dg-line" && directive.arguments.as_ref().is_ok_and(|arguments| *arguments == [text])
        };
        let line = match text.trim().strip_prefix('.') {
            Some("") => Some(here),
            Some(offset) => offset.parse().ok().and_then(|offset| here.checked_add_signed(offset)),
            None => text.trim().parse().ok().or_else(|| Some(self.test.directives.iter().find(names_it)?.line)),
        };
        line.ok_or(format!("'{text}' is not a line"))
    }
}

/// A quoted line of source may go on, since it often ends in a directive; a line of carets may not.
fn multiline_pattern(text: &str) -> Result<Regex, String> {
    let pattern = |line: &str| regex::escape(line) + if line.ends_with(['^', '~', '|']) { " *\n" } else { ".*\n" };
    Regex::new(&text.lines().map(pattern).collect::<String>()).map_err(|error| error.to_string())
}

fn pair(arguments: &[String]) -> Result<(String, String), String> {
    match arguments {
        [first, second] => Ok((first.clone(), second.clone())),
        _ => Err("two arguments are needed".to_owned()),
    }
}

/// What `dg-add-options` adds. RISC-V needs nothing for most features.
fn feature_options(feature: &str) -> Result<Vec<String>, String> {
    match feature {
        "ieee" | "stack_size" | "tls" | "c99_runtime" | "bind_pic_locally" | "sqrt_insn" | "weak_undefined" => {
            Ok(vec![])
        }
        _ if feature.trim_start_matches('_').starts_with("float") => Ok(vec![]),
        _ => Err(format!("unknown feature '{feature}'")),
    }
}

/// Splits options, and makes their paths absolute, since the compiler runs in a scratch folder.
fn options_in(folder: &Path, text: &str) -> Vec<String> {
    let suite = folder.ancestors().find(|ancestor| ancestor.ends_with("testsuite")).unwrap_or(folder);
    let variables = [("srcdir", suite), ("subdir", folder.strip_prefix(suite).unwrap_or(folder))];
    let mut options = split_options(text);
    let mut follows_path_option = false;
    for option in &mut options {
        for (name, value) in variables {
            let value = value.to_string_lossy();
            *option = option.replace(&format!("${{{name}}}"), &value).replace(&format!("${name}"), &value);
        }
        let prefix = PATH_OPTIONS.into_iter().find(|prefix| option.starts_with(prefix));
        let prefix = if follows_path_option { Some("") } else { prefix };
        follows_path_option = prefix == Some(option);
        if let Some(prefix) = prefix
            && !follows_path_option
        {
            let path = folder.join(&option[prefix.len()..]);
            if path.exists() {
                *option = format!("{prefix}{}", path.display());
            }
        }
    }
    options
}
