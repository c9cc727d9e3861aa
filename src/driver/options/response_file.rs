//! `@file`, which stands for the words in the file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::Result;
use crate::output::failure;

/// How many response files one command may read. It ends a file that names itself.
const FILE_LIMIT: usize = 2000;

pub fn expand(mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let (mut expanded, mut files) = (Vec::new(), 0);
    words.reverse();
    while let Some(word) = words.pop() {
        let path = word.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)));
        let Some(path) = path.filter(|path| path.exists()) else {
            expanded.push(word);
            continue;
        };
        files += 1;
        if files > FILE_LIMIT {
            return Err(format!("more than {FILE_LIMIT} response files; does {} name itself?", path.display()).into());
        }
        let text = std::fs::read(path).map_err(|error| failure(path, &error))?;
        words.extend(split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)).into_iter().rev());
    }
    Ok(expanded)
}

/// White space parts words, unless it is in quotes of either kind. A backslash takes the next byte as it is.
fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}
