//! GCC's long spellings of its short options.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

const LONG_OPTIONS: &[(&str, &str)] = &[
    ("all-warnings", "-Wall"),
    ("ansi", "-ansi"),
    ("assemble", "-S"),
    ("assert", "-A"),
    ("comments", "-C"),
    ("comments-in-macros", "-CC"),
    ("compile", "-c"),
    ("debug", "-g"),
    ("define-macro", "-D"),
    ("dependencies", "-M"),
    ("dumpbase", "-dumpbase"),
    ("dumpdir", "-dumpdir"),
    ("extra-warnings", "-Wextra"),
    ("for-assembler", "-Xassembler"),
    ("for-linker", "-Xlinker"),
    ("force-link", "-u"),
    ("include-directory", "-I"),
    ("include-directory-after", "-idirafter"),
    ("include-prefix", "-iprefix"),
    ("include-with-prefix", "-iwithprefix"),
    ("include-with-prefix-after", "-iwithprefix"),
    ("include-with-prefix-before", "-iwithprefixbefore"),
    ("language", "-x"),
    ("library-directory", "-L"),
    ("no-canonical-prefixes", "-no-canonical-prefixes"),
    ("no-line-commands", "-P"),
    ("no-standard-includes", "-nostdinc"),
    ("no-standard-libraries", "-nostdlib"),
    ("optimize", "-O"),
    ("pass-exit-codes", "-pass-exit-codes"),
    ("pie", "-pie"),
    ("pipe", "-pipe"),
    ("prefix", "-B"),
    ("preprocess", "-E"),
    ("print-missing-file-dependencies", "-MG"),
    ("shared", "-shared"),
    ("static", "-static"),
    ("static-pie", "-static-pie"),
    ("symbolic", "-symbolic"),
    ("time", "-time"),
    ("trace-includes", "-H"),
    ("traditional-cpp", "-traditional-cpp"),
    ("trigraphs", "-trigraphs"),
    ("undefine-macro", "-U"),
    ("user-dependencies", "-MM"),
    ("write-dependencies", "-MD"),
    ("write-user-dependencies", "-MMD"),
];

/// The short form of a word such as `--define-macro=NAME`.
pub fn shortened(word: &OsString) -> Option<OsString> {
    let mut parts = word.as_bytes().strip_prefix(b"--")?.splitn(2, |&byte| byte == b'=');
    let name = parts.next()?;
    let (_, short) = LONG_OPTIONS.iter().find(|row| row.0.as_bytes() == name)?;
    Some(OsString::from_vec([short.as_bytes(), parts.next().unwrap_or_default()].concat()))
}
