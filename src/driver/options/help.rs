//! `--help`, the man page, completions and the manual's page of options, all made from the table.

use std::fmt::Write;

use rcc_base::{Arrange, Warning};

use super::table::GROUPS;
use super::{Form, Row, accepted};
use rcc_tools::manual::Document;

const NAME_WIDTH: usize = 32;
const PAGE_WIDTH: usize = 120;

fn forms(row: &Row) -> impl Iterator<Item = String> {
    row.names.iter().map(|&name| match row.form {
        Form::Flag => name.to_owned(),
        Form::Toggle => format!("{}[no-]{}", &name[..2], &name[2..]),
        Form::Valued if name.starts_with("--") => format!("{name}={}", row.placeholder),
        Form::Valued | Form::Separate => format!("{name} {}", row.placeholder),
        Form::Joined => format!("{name}{}", row.placeholder),
    })
}

/// Fills lines with `words`, starting each but the first with `indent` spaces.
fn filled(words: impl Iterator<Item = impl AsRef<str>>, indent: usize) -> String {
    let (mut text, mut width) = (String::new(), indent);
    for word in words {
        let length = word.as_ref().chars().count();
        if width + 1 + length > PAGE_WIDTH {
            let _ = write!(text, "\n{:indent$}", "");
            width = indent;
        } else if !text.is_empty() {
            text.push(' ');
            width += 1;
        }
        text += word.as_ref();
        width += length;
    }
    text
}

pub fn usage() -> String {
    let mut text = "Usage: rcc [OPTION | FILE | @RESPONSE-FILE]...\n".to_owned();
    for group in GROUPS {
        let _ = writeln!(text, "\n{}:", group.title);
        for row in group.rows {
            let mut names = format!("  {}", forms(row).collect::<Vec<_>>().join(", "));
            if names.len() >= NAME_WIDTH {
                text += &(std::mem::take(&mut names) + "\n");
            }
            let _ = writeln!(text, "{names:NAME_WIDTH$}{}", filled(row.help.replace('`', "").split(' '), NAME_WIDTH));
        }
    }
    text
}

pub fn completions(start: &str) -> String {
    let mut options = accepted::own_options();
    options.retain(|option| option.starts_with(start));
    options.arrange();
    options.dedup();
    options.join("\n")
}

/// A shell's completions ask `--completion=` for options, and otherwise offer files.
pub fn document(document: Document) -> String {
    let script = match document {
        Document::Man => return man_page(),
        Document::Bash => {
            "_rcc() { if [[ $2 == -* ]]; then mapfile -t COMPREPLY < <(\"$1\" --completion=\"$2\"); fi; }\n\
             complete -o default -F _rcc rcc"
        }
        Document::Fish => "complete -c rcc -n 'string match -q -- \"-*\" (commandline -ct)' -a '(rcc --completion=-)'",
        Document::Zsh => {
            "#compdef rcc\n\
             if [[ $PREFIX == -* ]]; then compadd -- ${(f)\"$($words[1] --completion=-)\"}; else _files; fi"
        }
    };
    script.to_owned()
}

fn man_page() -> String {
    let escaped = |text: &str| format!("\\&{}", text.replace('\\', "\\e").replace('-', "\\-").replace('`', ""));
    let mut text = format!(
        ".TH RCC 1 \"\" \"rcc {}\"\n.SH NAME\nrcc \\- an optimizing GNU C compiler for RISC\\-V\n\
         .SH SYNOPSIS\n.B rcc\n[OPTION | FILE | @RESPONSE\\-FILE]...\n.SH OPTIONS\n",
        env!("CARGO_PKG_VERSION")
    );
    for group in GROUPS {
        let _ = writeln!(text, ".SS\n{}", escaped(group.title));
        for row in group.rows {
            let names = escaped(&forms(row).collect::<Vec<_>>().join(", "));
            let _ = writeln!(text, ".TP\n\\fB{names}\\fR\n{}", escaped(row.help));
        }
    }
    text + ".SH EXIT STATUS\n0, or 1 after an error, or 4 after an internal error.\n\
            .SH SEE ALSO\nrcc\\-md(1), rcc\\-objdump(1), rcc\\-sim(1), rcc\\-test(1)\n"
}

/// The text of `docs/options.md`.
pub fn manual() -> String {
    let mut text = "# Options\n\n\
        rcc takes GCC's command line; [the driver's page](driver.md) explains targets and linking. An option that is not on\n\
        this page is an error. The page is generated from `src/driver/options/`:\n\
        `UPDATE_GOLDENFILES=1 cargo test --test main manual/` rewrites it.\n"
        .to_owned();
    for group in GROUPS {
        let _ = writeln!(text, "\n## {}\n\n| option | meaning |\n|---|---|", group.title);
        for row in group.rows {
            let _ = writeln!(text, "| `{}` | {} |", forms(row).collect::<Vec<_>>().join("`, `"), row.help);
        }
    }
    text += "\n## Passes\n\nEach of these follows `-fno-` to skip some of [the optimizer's passes](optimizer.md), and `-f` to take that \
    back.\n\n| option | passes |\n|---|---|\n";
    for (name, passes) in rcc_pipeline::FLAGS {
        let _ = writeln!(text, "| `{name}` | `{}` |", passes.join("`, `"));
    }
    let own: Vec<_> = Warning::all().map(Warning::flag).filter(|flag| !flag.is_empty()).collect();
    let words = |list: &'static str| list.split_ascii_whitespace().collect::<Vec<_>>();
    for (heading, list) in [
        (
            "## For one function\n\nThe `optimize` attribute and pragma take a level, the options that stand for passes, those that are \
  accepted\nwithout effect, and these, each after `-f` or `-fno-`:",
            words(accepted::PER_FUNCTION),
        ),
        ("## Warnings\n\nThe warnings that rcc gives, each after `-W`:", own),
        (
            "GCC's other warnings are accepted, and never given. In every list, `*` stands for any ending.",
            words(accepted::WARNINGS),
        ),
        (
            "## Accepted without effect\n\nThese only tune GCC's optimizer or its messages. Each follows `-f` or `-fno-`:",
            words(accepted::TUNING),
        ),
        ("These ask for what rcc does anyway, or for nothing that a program can see.", words(accepted::HARMLESS)),
        (
            "rcc has no such passes as these of GCC, so `-fdump-rtl-` and `-fdisable-rtl-` do nothing for them.",
            words(accepted::GCC_PASSES),
        ),
        (
            "## For other languages\n\nThese go to GCC with [its files](driver.md#other-languages). For C each is a warning.",
            words(accepted::OTHER_LANGUAGES),
        ),
    ] {
        let _ = writeln!(text, "\n{heading}\n\n```\n{}\n```", filled(list.iter(), 0));
    }
    text += "\n## Refused\n\nEach of these is an error. The `-fno-` form of a `-f` option is accepted.\n\n\
        | options | reason |\n|---|---|\n";
    for (reason, options) in accepted::refusals() {
        let _ = writeln!(text, "| `{}` | {reason} |", options.replace(' ', "`, `"));
    }
    text
}
