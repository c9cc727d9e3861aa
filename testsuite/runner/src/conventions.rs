//! What GCC's test folders say in Tcl rather than in directives: the defaults of their `.exp` drivers, and the `.x`
//! script that may stand beside a torture test.

use std::sync::LazyLock;

use regex::Regex;

use crate::plan::{Action, Plan};
use crate::{Target, TestFile, selector, split_options, tcl};

/// Gives `plan` the defaults of the test's folder.
pub fn apply(test: &TestFile, target: &Target, plan: &mut Plan) -> Result<(), String> {
    let folder = test.folder();
    let is_ieee = folder.ends_with("gcc.c-torture/execute/ieee");
    if is_ieee || folder.ends_with("gcc.c-torture/execute") {
        plan.action = Action::Run;
        plan.additional_options.push("-w".to_owned());
    } else if folder.ends_with("gcc.c-torture/compile") {
        plan.action = Action::Assemble;
        plan.additional_options.push("-w".to_owned());
    } else if folder.ends_with("gcc.dg") || folder.ends_with("gcc.dg/cpp") {
        plan.options = split_options("-ansi -pedantic-errors");
    }
    if is_ieee {
        plan.additional_options.push("-fno-inline".to_owned());
        plan.additional_options.extend((!target.linux).then(|| "-DSIGNAL_SUPPRESS".to_owned()));
    }
    if let Ok(script) = std::fs::read_to_string(test.path.with_extension("x")) {
        interpret(&script, target, plan).map_err(|error| format!("in the .x file: {error}"))?;
    }
    Ok(())
}

/// Returns whether the script reached a `return`.
fn interpret(script: &str, target: &Target, plan: &mut Plan) -> Result<bool, String> {
    for command in tcl::script(script)? {
        let words: Vec<&str> = command.iter().map(String::as_str).filter(|word| *word != "then").collect();
        match words[..] {
            ["return", value] => {
                if value.starts_with('1') {
                    plan.skip = Some("skipped by its .x file".to_owned());
                }
                return Ok(true);
            }
            ["if", condition, body] | ["if", condition, body, "else", _] => {
                let body = if holds(condition, target)? { body } else { words.get(4).copied().unwrap_or_default() };
                if interpret(body, target, plan)? {
                    return Ok(true);
                }
            }
            ["set" | "lappend", "additional_flags", ref flags @ ..] => {
                plan.additional_options.extend(flags.iter().flat_map(|flags| split_options(flags)));
            }
            ["set", "torture_compile_xfail", triplets] => plan.compile_xfail = selector::holds(triplets, target)?,
            ["set", "torture_execute_xfail", triplets] => plan.run_xfail = selector::holds(triplets, target)?,
            ["load_lib" | "global", ..] => {}
            _ => return Err(format!("cannot interpret '{}'", words[..words.len().min(2)].join(" "))),
        }
    }
    Ok(false)
}

fn holds(condition: &str, target: &Target) -> Result<bool, String> {
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\[(?:istarget\s+("[^"]*"|[^]]*)|check_effective_target_(\w+))\s*\]"#).unwrap());
    selector::holds(&QUERY.replace_all(condition, "$1$2"), target)
}
