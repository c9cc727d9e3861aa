//! Compares what a compiler printed with what a test expects.
//!
//! As in DejaGnu, each expectation in turn takes every line that it matches. What is left, apart from notes, source
//! excerpts and pruned lines, is excess.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Status, Verdict, pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Error,
    Warning,
    Note,
    Any,
    /// Of any kind, and must not appear.
    Bogus,
}

pub enum Expectation {
    Message(Message),
    /// Any part of the output, perhaps of several lines.
    Text {
        line: usize,
        regex: Regex,
        xfail: bool,
    },
}

pub struct Message {
    kind: Kind,
    /// Zero for a message about no line in particular.
    line: usize,
    column: Option<usize>,
    regex: Regex,
    comment: String,
    xfail: bool,
}

impl Message {
    /// The pattern may start with `COLUMN:`, or with `-:` for a message that has none.
    pub fn new(kind: Kind, line: usize, pattern: &str, comment: &str, xfail: bool) -> Result<Message, String> {
        let (column, pattern) = match pattern.split_once(':') {
            Some(("-", rest)) => (None, rest),
            Some((column, rest)) if line != 0 && column.parse::<usize>().is_ok() => (column.parse().ok(), rest),
            _ => (None, pattern),
        };
        Ok(Message { kind, line, column, regex: pattern::regex(pattern)?, comment: comment.to_owned(), xfail })
    }

    fn matches(&self, printed: &Printed, ignore_wording: bool) -> bool {
        let is_of_kind = matches!(self.kind, Kind::Any | Kind::Bogus) || self.kind == printed.kind;
        let text = if self.line == 0 { printed.whole } else { printed.after_location };
        let is_worded = || self.column.is_none_or(|column| printed.column == Some(column)) && self.regex.is_match(text);
        is_of_kind && (self.line == 0 || self.line == printed.line) && (ignore_wording || is_worded())
    }

    fn check(&self, found: bool) -> Verdict {
        let subject = match self.kind {
            Kind::Error => "errors",
            Kind::Bogus => "bogus messages",
            Kind::Warning | Kind::Note | Kind::Any => "warnings",
        };
        let name = format!("{} (test for {subject}, line {})", self.comment, self.line);
        Verdict {
            status: Status::of(found != (self.kind == Kind::Bogus), self.xfail),
            name: name.trim_start().to_owned(),
        }
    }
}

/// A line of the compiler's output.
struct Printed<'a> {
    whole: &'a str,
    after_location: &'a str,
    line: usize,
    column: Option<usize>,
    kind: Kind,
    is_expected: bool,
}

impl<'a> Printed<'a> {
    fn parse(whole: &'a str) -> Printed<'a> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^.*?(?::(\d+))?(?::(\d+))?:( (?:fatal )?([Ee]rror|[Ww]arning|note|help|sorry)[:,].*)").unwrap()
        });
        static OTHER_FORM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^.*?:(\d+)(?::(\d+))?:( .*)").unwrap());
        let parts = FORM.captures(whole).or_else(|| OTHER_FORM.captures(whole));
        let part = |index| Some(parts.as_ref()?.get(index)?.as_str());
        let number = |index| part(index)?.parse().ok();
        let kind = match part(4) {
            Some("error" | "Error" | "sorry") => Kind::Error,
            Some("warning" | "Warning") => Kind::Warning,
            Some(_) => Kind::Note,
            None => Kind::Any,
        };
        let after_location = part(3).unwrap_or(whole);
        Printed { whole, after_location, line: number(1).unwrap_or(0), column: number(2), kind, is_expected: false }
    }
}

/// Source excerpts, with their carets and labels.
static EXCERPT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\s|$|\d+ +[|+~-]|\.\.\.|\|)").unwrap());

/// Lines that only introduce or close other messages.
static CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(^|: )(In|At) (file included|(inlined |member )?function|top level|global scope)",
        r"^compilation terminated",
        r": (all|some) warnings being treated as errors",
        r": Assembler messages:",
        r"^\d+ (warning|error).* generated\.",
        r"^(note|help):",
    ];
    Regex::new(&forms.join("|")).unwrap()
});

pub struct Comparison {
    pub checks: Vec<Verdict>,
    pub excess: Vec<String>,
    pub has_errors: bool,
}

/// With `ignore_wording`, only the lines and kinds of errors and warnings count.
pub fn compare(output: &str, expectations: &[Expectation], pruned: &[Regex], ignore_wording: bool) -> Comparison {
    let mut checks = Vec::new();
    let mut output = output.to_owned();
    let has_errors = lines(&output).iter().any(|printed| printed.kind == Kind::Error);
    for expectation in expectations {
        if let Expectation::Text { line, regex, xfail } = expectation {
            let found = regex.find(&output).map(|found| found.range());
            let check =
                Verdict { status: Status::of(found.is_some(), *xfail), name: format!("(test for text, line {line})") };
            checks.extend((!ignore_wording).then_some(check));
            output.replace_range(found.unwrap_or_default(), "");
        }
    }

    let mut printed = lines(&output);
    for expectation in expectations {
        let Expectation::Message(message) = expectation else { continue };
        if ignore_wording && message.kind == Kind::Bogus && !message.xfail {
            continue;
        }
        let mut found = false;
        for line in &mut printed {
            if (ignore_wording || !line.is_expected) && message.matches(line, ignore_wording) {
                (line.is_expected, found) = (true, true);
            }
        }
        if !ignore_wording || (matches!(message.kind, Kind::Error | Kind::Warning) && !message.xfail) {
            checks.push(message.check(found));
        }
    }

    let is_context =
        |line: &Printed| line.kind == Kind::Note || (line.kind == Kind::Any && CONTEXT.is_match(line.whole));
    printed.retain(|line| {
        !line.is_expected && !is_context(line) && !pruned.iter().any(|regex| regex.is_match(line.whole))
    });
    Comparison { checks, excess: printed.iter().map(|line| line.whole.to_owned()).collect(), has_errors }
}

fn lines(output: &str) -> Vec<Printed<'_>> {
    output.lines().filter(|line| !EXCERPT.is_match(line)).map(Printed::parse).collect()
}
