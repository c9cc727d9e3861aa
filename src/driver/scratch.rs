//! The folder for products that only a later stage needs. It goes however the process ends, short of `SIGKILL`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use super::Result;
use super::output::failure;

struct Folder {
    directory: TempDir,
    files: usize,
}

static FOLDER: Mutex<Option<Folder>> = Mutex::new(None);

fn folder() -> MutexGuard<'static, Option<Folder>> {
    FOLDER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A new path that ends with `name`.
pub fn file(name: impl AsRef<Path>) -> Result<PathBuf> {
    static WATCH: Once = Once::new();
    WATCH.call_once(remove_on_signal);
    let mut slot = folder();
    let folder = match &mut *slot {
        Some(folder) => folder,
        None => {
            // GCC too looks further if `TMPDIR` is of no use.
            let elsewhere =
                |error| ["/tmp", "."].iter().find_map(|it| TempDir::with_prefix_in("rcc-", it).ok()).ok_or(error);
            let directory = TempDir::with_prefix("rcc-")
                .or_else(elsewhere)
                .map_err(|error| failure(&std::env::temp_dir(), &error))?;
            slot.insert(Folder { directory, files: 0 })
        }
    };
    let mut file = OsString::from(format!("{}-", folder.files));
    file.push(name.as_ref());
    folder.files += 1;
    Ok(folder.directory.path().join(file))
}

pub fn remove() {
    *folder() = None;
}

fn remove_on_signal() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in &mut signals {
            // The lock is held to the end, so that no other folder is made.
            let mut slot = folder();
            *slot = None;
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
