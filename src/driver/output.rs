//! Writing results. A file appears whole or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rcc_base::describe_io_error;

use super::{Error, Result};

pub fn failure(path: &Path, error: &io::Error) -> Error {
    format!("{}: {}", path.display(), describe_io_error(error)).into()
}

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Writes to standard error. There is nowhere to report a failure of that.
pub fn print_error(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn print(bytes: &[u8]) -> Result {
    let mut output = io::stdout().lock();
    output.write_all(bytes).and_then(|()| output.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Error::Reported,
        _ => failure(Path::new("standard output"), &error),
    })
}

/// Writes beside `path`, and then renames. A device, a pipe or a link is written through.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    if is_standard_output(path) {
        return print(bytes);
    }
    let draft = path.with_file_name(format!(".rcc-{}.tmp", std::process::id()));
    let is_special = fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file());
    let written = match (!is_special).then(|| fs::File::create_new(&draft).ok()).flatten() {
        Some(mut file) => {
            let renamed = file.write_all(bytes).and_then(|()| {
                // Some file systems wait for the disk when a rename replaces a file.
                discard(path);
                fs::rename(&draft, path)
            });
            renamed.inspect_err(|_| discard(&draft))
        }
        None => fs::write(path, bytes).inspect_err(|_| discard(path)),
    };
    written.map_err(|error| failure(path, &error))
}

/// Removes an ordinary file, so that no build takes it for a result.
pub fn discard(path: &Path) {
    if !is_standard_output(path) && fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file()) {
        let _ = fs::remove_file(path);
    }
}

/// Whether two paths name one ordinary file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}
