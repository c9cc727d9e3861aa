//! The command line. Options are read in order against one table, which also gives `--help` and the manual.

mod accepted;
pub mod defaults;
mod help;
mod instrumentation;
mod long;
mod meaning;
pub mod response_file;
mod settings;
mod table;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use accepted::{is_per_function, is_unsupported, options_for_code};
pub use help::{completions, document, manual, usage};
pub use settings::{Settings, Stage, Switch, TargetOptions, working_directory};

use self::table::GROUPS;
use super::input::{Input, Kind};
use super::{Error, Result};

/// How an option is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Flag,
    /// A flag that `no-`, after its first letter, turns off.
    Toggle,
    /// The value follows in the same word.
    Joined,
    /// The value is in the same word or the next; for a name with two dashes, after `=` or in the next.
    Valued,
    /// The value is the next word.
    Separate,
}

struct Row {
    form: Form,
    /// The usual spelling comes first.
    names: &'static [&'static str],
    letters: Letters,
    /// What stands for the value in the manual. In brackets, it may be empty.
    placeholder: &'static str,
    help: &'static str,
    action: fn(&mut Settings, Value) -> Result,
}

struct Group {
    title: &'static str,
    letters: Letters,
    rows: &'static [Row],
}

/// The letters that follow the dash in some names, as a set. With these, the search for an option passes over most of the table.
type Letters = u128;

const fn letters(names: &[&str]) -> Letters {
    let [name, others @ ..] = names else { return 0 };
    let (first_half, second_half) = others.split_at(others.len() / 2);
    1 << name.as_bytes()[1] | letters(first_half) | letters(second_half)
}

/// What an option was given.
#[derive(Clone, Copy)]
struct Value<'a> {
    /// The spelling that matched.
    name: &'static str,
    raw: &'a OsStr,
    /// A toggle was not negated.
    on: bool,
}

impl<'a> Value<'a> {
    fn text(self) -> Result<&'a str> {
        self.raw.to_str().ok_or_else(|| "the value is not UTF-8".into())
    }

    fn string(self) -> Result<String> {
        self.text().map(str::to_owned)
    }

    fn bytes(self) -> Vec<u8> {
        self.raw.as_bytes().to_vec()
    }

    fn path(self) -> PathBuf {
        self.raw.into()
    }

    fn number<T: std::str::FromStr>(self) -> Result<T> {
        self.text()?.parse().map_err(|_| "the value must be a non-negative integer".into())
    }

    fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let names =
            || choices.iter().map(|choice| choice.0).filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", ");
        let chosen = choices.iter().find(|choice| self.raw == choice.0);
        chosen.map(|choice| choice.1).ok_or_else(|| format!("the choices are {}", names()).into())
    }

    /// The parts between commas.
    fn list(self) -> impl Iterator<Item = OsString> {
        self.raw.as_bytes().split(|&byte| byte == b',').map(|part| OsStr::from_bytes(part).to_owned())
    }
}

fn rows() -> impl Iterator<Item = &'static Row> {
    GROUPS.iter().flat_map(|group| group.rows)
}

/// Every spelling of every option.
fn spellings() -> impl Iterator<Item = (&'static str, &'static Row)> {
    rows().flat_map(|row| row.names.iter().map(move |&name| (name, row)))
}

/// The option that a word spells, and its value. Where two fit, the one with the longer name has it.
fn option_of(word: &[u8]) -> Option<(Value<'_>, &'static Row)> {
    let letter = Letters::checked_shl(1, (*word.get(1)?).into())?;
    let groups = GROUPS.iter().filter(|group| group.letters & letter != 0);
    let rows = groups.flat_map(|group| group.rows).filter(|row| row.letters & letter != 0);
    let mut best: Option<(Value, _)> = None;
    for row in rows {
        for value in row.names.iter().filter_map(|name| matched(word, name, row.form)) {
            if best.is_none_or(|(other, _)| value.raw.len() < other.raw.len()) {
                best = Some((value, row));
            }
        }
    }
    best
}

/// The value that `word` gives the option `name`, if it is that option.
fn matched<'a>(word: &'a [u8], name: &'static str, form: Form) -> Option<Value<'a>> {
    let value = |rest: &'a [u8], on| Some(Value { name, raw: OsStr::from_bytes(rest), on });
    let (start, end) = name.as_bytes().split_at(2);
    match (form, word.strip_prefix(name.as_bytes())) {
        (_, Some(b"")) => value(b"", true),
        (Form::Valued, Some(rest)) if name.starts_with("--") => value(rest.strip_prefix(b"=")?, true),
        (Form::Joined | Form::Valued, Some(rest)) => value(rest, true),
        (Form::Toggle, None) if word.strip_prefix(start)?.strip_prefix(b"no-")? == end => value(b"", false),
        _ => None,
    }
}

pub fn parse_command_line(settings: &mut Settings, mut words: Vec<OsString>) -> Result {
    if !words.is_empty() {
        let first = defaults::read_program_name(settings, Path::new(&words[0]));
        words.splice(..1, first);
    }
    parse(settings, response_file::expand(words)?)?;
    if settings.is_preprocessor {
        defaults::take_preprocessors_files(settings)?;
    }
    for input in &mut settings.inputs {
        if let (true, Input::Source(source)) = (settings.is_for_cxx && settings.kind.is_none(), &mut *input) {
            source.kind = source.kind.as_cxx();
        }
        if input.path().is_some_and(|path| path.as_os_str() == "-") && matches!(input, Input::Object(_)) {
            if settings.stage != Stage::Preprocess {
                return Err("-E or -x is required when the input is standard input".into());
            }
            *input = Input::new(OsStr::new("-"), Some(Kind::C))?;
        }
    }
    Ok(())
}

/// Applies options and inputs in order.
pub fn parse(settings: &mut Settings, words: Vec<OsString>) -> Result {
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let word = long::shortened(&word).unwrap_or(word);
        let outcome = match word.as_bytes() {
            b"--" if settings.skips_faulty_options => Ok(()),
            b"--" => {
                settings.program_arguments.extend(words);
                break;
            }
            [b'-', _, ..] => apply(settings, &word, &mut words),
            _ => Input::new(&word, settings.kind).map(|input| settings.inputs.push(input)),
        };
        if !settings.skips_faulty_options {
            outcome?;
        }
    }
    Ok(())
}

impl Settings {
    /// Records an option for the conditions of spec files. `-fname` and `-fno-name` cancel each other there too.
    fn note_switch(&mut self, word: &OsStr, value: Option<Value>) {
        let word = &word.to_string_lossy()[1..];
        if let Some((letter @ ("f" | "m" | "W"), name)) = word.split_at_checked(1) {
            let opposite =
                name.strip_prefix("no-").map_or(format!("{letter}no-{name}"), |name| format!("{letter}{name}"));
            self.switches.retain(|switch| opposite.strip_prefix(switch.name) != Some(&switch.value));
        }
        self.switches.push(match value {
            Some(value) => Switch { name: &value.name[1..], value: value.raw.to_string_lossy().into_owned() },
            None => Switch { name: "", value: word.to_owned() },
        });
    }
}

fn apply(settings: &mut Settings, word: &OsStr, rest: &mut impl Iterator<Item = OsString>) -> Result {
    let spelling = &word.as_bytes()[usize::from(word.as_bytes().starts_with(b"--print-"))..];
    let is_listed = |value: &Value| !value.raw.is_empty() && accepted::is_taken_from_table(value.name, word);
    let Some((mut value, row)) = option_of(spelling).filter(|(value, _)| !is_listed(value)) else {
        settings.note_switch(word, None);
        settings.gcc_words.push(word.to_owned());
        let word = word.to_string_lossy();
        return if settings.choose_passes(&word) { Ok(()) } else { accepted::check_other_option(settings, &word) };
    };
    let next = if matches!(row.form, Form::Valued | Form::Separate) && word == value.name { rest.next() } else { None };
    value.raw = next.as_deref().unwrap_or(value.raw);
    if value.raw.is_empty() && next.is_none() && !row.placeholder.is_empty() && !row.placeholder.starts_with('[') {
        return Err(format!("missing argument to '{}'", value.name).into());
    }
    settings.note_switch(word, value.on.then_some(value));
    if crate::foreign::is_passed_on(value.name) {
        settings.gcc_words.extend([word.to_owned()].into_iter().chain(next.clone()));
    }
    if ["-f", "-m", "-O", "-g", "-std=", "-D", "-U"].iter().any(|start| value.name.starts_with(start))
        && value.name != "-fmd="
    {
        settings.overriding_words.extend([word.to_owned()].into_iter().chain(next.clone()));
    }
    (row.action)(settings, value).map_err(|error| match error {
        Error::Message(reason) if !reason.starts_with(accepted::UNRECOGNIZED) => {
            let separate = next.iter().map(|next| format!(" {}", next.display())).collect::<String>();
            format!("'{}{separate}': {reason}", word.display()).into()
        }
        other => other,
    })
}
