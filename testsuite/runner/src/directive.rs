//! Finds the directives in a test's text.

use std::sync::LazyLock;

use regex::Regex;

use crate::tcl;

/// `{ dg-NAME ARGUMENT… }`, or the comment `object-has-word VALUE MASK`.
#[derive(Debug)]
pub struct Directive {
    pub line: usize,
    pub name: String,
    /// An error if the quoting is wrong.
    pub arguments: Result<Vec<String>, String>,
}

static START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{[ \t]*(dg-[-a-z0-9_]+)|(?:/\*|//)[ \t]*(object-has-word)[ \t]").unwrap());

pub fn parse(text: &str) -> Vec<Directive> {
    let lines: Vec<&str> = text.lines().collect();
    let mut directives = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        let mut rest = if line.contains("dg-") || line.contains("object-has-word") { line } else { "" };
        while let Some(found) = START.captures(rest) {
            let (whole, [name]) = found.extract();
            rest = &rest[found.get(0).map_or(0, |start| start.start()) + whole.len()..];
            let arguments = match name {
                "object-has-word" => tcl::list(rest.split("*/").next().unwrap_or(rest)),
                "dg-begin-multiline-output" => arguments(&mut rest).map(|mut arguments| {
                    // The expected lines take the place of the comment, which is the first argument.
                    let body = lines[index + 1..].iter().take_while(|line| !line.contains("dg-end-multiline-output"));
                    let body = body.map(|line| line.trim_end()).collect::<Vec<_>>().join("\n");
                    arguments.splice(..arguments.len().min(1), [body]);
                    arguments
                }),
                _ => arguments(&mut rest),
            };
            directives.push(Directive { line: index + 1, name: name.to_owned(), arguments });
        }
    }
    directives
}

fn arguments(rest: &mut &str) -> Result<Vec<String>, String> {
    let (words, length) = tcl::braced_command(rest)?;
    *rest = &rest[length..];
    Ok(words)
}
