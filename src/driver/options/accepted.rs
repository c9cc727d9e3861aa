//! GCC's options that rcc does not act on: those that are harmless to pass over, and those that are not.
//!
//! Each list is a file of words. A word that ends in `*` stands for all that start so.

use rcc_base::{Warning, closest_spelling};

use super::{Form, spellings};
use crate::Result;

/// What follows `-f` or `-fno-` in options that only tune the optimizer or the look of messages.
pub const TUNING: &str = include_str!("lists/tuning.txt");
/// Whole options that ask for what rcc does anyway, or for nothing that a program can see.
pub const HARMLESS: &str = include_str!("lists/harmless.txt");
/// What follows `-W` in those of GCC's warnings for C that rcc never gives.
pub const WARNINGS: &str = include_str!("lists/warnings.txt");
/// Whole options that ask for what rcc lacks, on lines that start with the reason. Their `-fno-` forms are harmless.
const UNSUPPORTED: &str = include_str!("lists/unsupported.txt");
/// Whole options of GCC's other languages, which may have `-fno-` forms.
pub const OTHER_LANGUAGES: &str = include_str!("lists/other-languages.txt");
/// The RTL passes that GCC has and rcc lacks, so that there is nothing to dump or disable.
pub const GCC_PASSES: &str = include_str!("lists/gcc-passes.txt");

/// What follows `-f` or `-fno-` in the table's options that can hold for a single function.
pub const PER_FUNCTION: &str = include_str!("lists/per-function.txt");

/// What follows `-f` or `-fno-` in the options that change how source is read, and that Clang has too.
const FOR_SOURCE: &str = "asm builtin* dollars-in-identifiers exceptions fast-math finite-math-only freestanding \
    gnu89-inline hosted lax-vector-conversions ms-extensions pack-struct* PIC PIE pic pie short-enums short-wchar \
    signed-char strict-flex-arrays* unsigned-char";

pub const UNRECOGNIZED: &str = "unrecognized command-line option";

fn is_listed(list: &str, word: &str) -> bool {
    let bytes = list.as_bytes();
    let entry_before = |end: usize| &bytes[memchr::memrchr2(b' ', b'\n', &bytes[..end]).map_or(0, |gap| gap + 1)..end];
    let is_entry = |start: usize| {
        let end = start + word.len();
        bytes.get(end).is_none_or(u8::is_ascii_whitespace) && entry_before(end) == word.as_bytes()
    };
    !word.is_empty() && memchr::memmem::find_iter(bytes, word).any(is_entry)
        || memchr::memchr_iter(b'*', bytes).any(|star| word.as_bytes().starts_with(entry_before(star)))
}

/// What follows `-f` or `-fno-`.
fn feature_of(option: &str) -> Option<&str> {
    option.strip_prefix("-fno-").or_else(|| option.strip_prefix("-f"))
}

pub fn passes_of(option: &str) -> Option<&'static [&'static str]> {
    rcc_pipeline::FLAGS.iter().find(|flag| Some(flag.0) == feature_of(option)).map(|flag| flag.1)
}

/// Each reason for refusing options, with those options.
pub fn refusals() -> impl Iterator<Item = (&'static str, &'static str)> {
    UNSUPPORTED.lines().filter_map(|line| line.split_once(": "))
}

fn refusal(option: &str) -> Option<&'static str> {
    refusals().find(|(_, options)| is_listed(options, option)).map(|(reason, _)| reason)
}

pub fn is_unsupported(option: &str) -> bool {
    refusal(option).is_some()
}

pub fn is_gcc_pass(name: &str) -> bool {
    is_listed(GCC_PASSES, name)
}

/// `--std=` is another spelling of `-std=`.
fn with_one_dash(word: &str) -> &str {
    if word.starts_with("--std=") { &word[1..] } else { word }
}

/// Whether a word that starts as the table's option `name` does is in one of these lists instead.
pub fn is_taken_from_table(name: &str, word: &std::ffi::OsStr) -> bool {
    ["-std=", "--std=", "-ffixed-", "-fdiagnostics-format="].contains(&name)
        && word.to_str().map(with_one_dash).is_some_and(|word| is_listed(OTHER_LANGUAGES, word) || is_unsupported(word))
}

/// Whether the `optimize` attribute takes the option.
pub fn is_per_function(option: &str) -> bool {
    let is_known = |feature| is_listed(PER_FUNCTION, feature) || is_listed(TUNING, feature);
    option.starts_with("-O") || passes_of(option).is_some() || feature_of(option).is_some_and(is_known)
}

/// Judges an option that is not in the table.
pub fn check_other_option(settings: &mut super::Settings, option: &str) -> Result {
    let feature = feature_of(option);
    if is_listed(HARMLESS, option) {
        Ok(())
    } else if let Some(reason) = refusal(option) {
        Err(format!("command-line option '{option}' is not supported: {reason}").into())
    } else if is_listed(OTHER_LANGUAGES, &with_one_dash(option).replacen("-fno-", "-f", 1)) {
        settings.other_languages_options.push(option.to_owned());
        Ok(())
    } else if feature.is_some_and(|feature| is_listed(TUNING, feature) || is_unsupported(&format!("-f{feature}"))) {
        Ok(())
    } else {
        Err(unrecognized(option).into())
    }
}

/// Judges `-Wname`, for a warning that rcc does not have.
pub fn check_other_warning(name: &str) -> Result {
    let stem = name.split('=').next().unwrap_or(name);
    if is_listed(WARNINGS, stem) { Ok(()) } else { Err(unrecognized(&format!("-W{name}")).into()) }
}

/// Every option that rcc acts on, without its value.
pub(super) fn own_options() -> Vec<String> {
    let mut known = Vec::new();
    for (name, row) in spellings() {
        known.push(name.to_owned());
        known.extend((row.form == Form::Toggle).then(|| format!("{}no-{}", &name[..2], &name[2..])));
    }
    known.extend(rcc_pipeline::FLAGS.iter().flat_map(|(name, _)| [format!("-f{name}"), format!("-fno-{name}")]));
    known.extend(Warning::all().map(|warning| format!("-W{}", warning.flag())));
    known
}

/// The `-f` and `-m` options that do not change how source is read, as patterns that may end in `*`.
pub fn options_for_code() -> Vec<String> {
    let tuning = TUNING.split_ascii_whitespace().flat_map(|word| [format!("-f{word}"), format!("-fno-{word}")]);
    let all = own_options().into_iter().chain(tuning).chain(HARMLESS.split_ascii_whitespace().map(String::from));
    let is_for_code = |option: &String| {
        option.starts_with("-m") || feature_of(option).is_some_and(|feature| !is_listed(FOR_SOURCE, feature))
    };
    all.filter(is_for_code).map(|option| if option.ends_with('=') { option + "*" } else { option }).collect()
}

fn unrecognized(option: &str) -> String {
    let mut known = own_options();
    for (prefix, list) in [("-f", TUNING), ("-fno-", TUNING), ("", HARMLESS), ("-W", WARNINGS)] {
        known.extend(list.split_ascii_whitespace().map(|word| format!("{prefix}{}", word.trim_end_matches('*'))));
    }
    let (name, value) = option.split_at(option.find('=').map_or(option.len(), |equals| equals + 1));
    let advice = closest_spelling(name, known.iter().map(String::as_str))
        .map(|found| format!("; did you mean '{found}{}'?", if found.ends_with('=') { value } else { "" }));
    format!("{UNRECOGNIZED} '{option}'{}", advice.unwrap_or_default())
}
