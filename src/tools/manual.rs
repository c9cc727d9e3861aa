//! `--generate=KIND`, which makes a program print its own man page or shell completions.

use std::ffi::OsString;
use std::io::Write;

use clap::{Arg, Command, Parser, ValueEnum};
use clap_complete::Shell;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Document {
    Man,
    Bash,
    Fish,
    Zsh,
}

pub fn generate(document: Document, mut command: Command) -> Vec<u8> {
    let (mut text, name) = (Vec::new(), command.get_name().to_owned());
    match document {
        Document::Man => clap_mangen::Man::new(command).render(&mut text).expect("memory takes any text"),
        Document::Bash => clap_complete::generate(Shell::Bash, &mut command, name, &mut text),
        Document::Fish => clap_complete::generate(Shell::Fish, &mut command, name, &mut text),
        Document::Zsh => clap_complete::generate(Shell::Zsh, &mut command, name, &mut text),
    }
    text
}

/// Reads the command line of a program other than the compiler. It exits after `--generate`, as after `--help`.
pub fn parse<Arguments: Parser>(words: impl IntoIterator<Item = OsString>) -> Arguments {
    let option = Arg::new("generate")
        .long("generate")
        .value_name("KIND")
        .value_parser(clap::value_parser!(Document))
        .help("Print the man page, or completions for a shell");
    let (command, words) = (Arguments::command().arg(option.clone()), Vec::from_iter(words));
    // Tried alone, since a program's required arguments would otherwise be missed.
    let alone = Command::new("").disable_help_flag(true).arg(option).try_get_matches_from(&words);
    if let Some(&document) = alone.as_ref().ok().and_then(|matches| matches.get_one("generate")) {
        // A reader that stops early is no failure.
        drop(std::io::stdout().write_all(&generate(document, command)));
        std::process::exit(0);
    }
    let parsed = command.try_get_matches_from(words).and_then(|matches| Arguments::from_arg_matches(&matches));
    parsed.unwrap_or_else(|error| {
        // A wrong command line is bad input like any other, so the status is 1 and not clap's 2.
        drop(error.print());
        std::process::exit(error.use_stderr().into())
    })
}
