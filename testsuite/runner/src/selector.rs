//! Selectors, which say on what targets a directive applies or is expected to fail.

use crate::pattern::glob_matches;
use crate::{Target, effective_target, tcl};

/// The meaning of `target EXPRESSION`, `xfail EXPRESSION`, or both, on one target.
#[derive(Clone, Copy)]
pub struct Selection {
    pub applies: bool,
    pub xfail: bool,
}

pub fn select(selector: Option<&String>, target: &Target) -> Result<Selection, String> {
    let mut selection = Selection { applies: true, xfail: false };
    let words = tcl::list(selector.map_or("", String::as_str))?;
    for clause in words.chunk_by(|_, next| next != "target" && next != "xfail") {
        match clause[0].as_str() {
            "target" => selection.applies = evaluate(&clause[1..], target)?,
            "xfail" => selection.xfail = evaluate(&clause[1..], target)?,
            other => return Err(format!("a selector starts with 'target' or 'xfail', not '{other}'")),
        }
    }
    Ok(selection)
}

/// Evaluates triplet globs and effective targets, joined by `!`, `&&`, `||` and braces. A plain list means any of them.
pub fn holds(expression: &str, target: &Target) -> Result<bool, String> {
    let words = tcl::list(expression)?;
    if words != [expression] {
        evaluate(&words, target)
    } else if let Some(operand) = expression.strip_prefix('!') {
        Ok(!holds(operand, target)?)
    } else if expression.contains(['-', '*']) {
        Ok(glob_matches(expression, &target.triplet()))
    } else {
        effective_target::holds(expression, target)
    }
}

fn evaluate(words: &[String], target: &Target) -> Result<bool, String> {
    let around = |operator| words.iter().position(|word| word == operator).map(|at| (&words[..at], &words[at + 1..]));
    if let Some((left, right)) = around("||") {
        return Ok(evaluate(left, target)? || evaluate(right, target)?);
    }
    if let Some((left, right)) = around("&&") {
        return Ok(evaluate(left, target)? && evaluate(right, target)?);
    }
    match words {
        [] => Err("a selector lacks an operand".to_owned()),
        [not, rest @ ..] if not == "!" => Ok(!evaluate(rest, target)?),
        _ => words.iter().try_fold(false, |any, word| Ok(any || holds(word, target)?)),
    }
}

/// The condition of `dg-skip-if` and its kin: `EXPRESSION [INCLUDE [EXCLUDE]]`. Those are lists of option groups, and a
/// group is present if each of its globs matches one of `options`.
pub fn holds_with_options(arguments: &[String], target: &Target, options: &[String]) -> Result<bool, String> {
    let any_present = |groups: &String| -> Result<bool, String> {
        let present = |glob: &str| options.iter().any(|option| glob_matches(glob, option));
        Ok(tcl::list(groups)?.iter().any(|group| !group.is_empty() && group.split_whitespace().all(present)))
    };
    let [expression, groups @ ..] = arguments else { return Err("the selector is missing".to_owned()) };
    let is_empty = |groups: &&String| groups.trim_matches([' ', '"']).is_empty();
    Ok(holds(expression, target)?
        && groups.first().filter(|groups| !is_empty(groups)).map_or(Ok(true), any_present)?
        && !groups.get(1).map_or(Ok(false), any_present)?)
}
