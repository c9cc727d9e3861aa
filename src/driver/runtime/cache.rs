//! Keeps the runtime's builds, in one folder for each key.
//!
//! The key has all that a file's bytes depend on, so whoever builds a file builds the same one. A file appears by a
//! rename, and counts only while it matches the digest beside it. So no link is given what a killed build or a failing
//! disk left. The lock only saves work. Where the cache cannot be written, the link's scratch folder stands in.

use std::fs::{self, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::compile::Recipe;
use crate::output::{self, failure};
use crate::{Invocation, Result, scratch};

/// A folder that no link has used for this long is removed.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const LOCK: &str = "lock";

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub fn root() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(caches.join("rcc/runtime"))
}

fn digest_path(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".digest");
    name.into()
}

fn is_whole(path: &Path) -> bool {
    let expected = fs::read_to_string(digest_path(path));
    expected.is_ok_and(|expected| fs::read(path).is_ok_and(|bytes| digest(&bytes[..]) == expected))
}

fn store(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    for (path, bytes) in [(&path, bytes), (&digest_path(&path), digest(bytes).as_bytes())] {
        // Others may read it, as far as the umask lets them: an image is often built by one user and run by another.
        let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        draft.write_all(bytes)?;
        draft.persist(path)?;
    }
    Ok(())
}

/// Opens the lock, whose time says when the folder was last used.
fn open_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::options().create(true).append(true).open(folder.join(LOCK))?;
    lock.set_modified(SystemTime::now())?;
    Ok(lock)
}

fn remove_unused(root: &Path) {
    for folder in root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let last_use = folder.join(LOCK).metadata().and_then(|metadata| metadata.modified());
        if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
            _ = fs::remove_dir_all(folder);
        }
    }
}

impl Invocation<'_> {
    /// A folder that has these files, each made by its recipe.
    pub(super) fn cached(&self, files: &[(&str, Recipe)]) -> Result<PathBuf> {
        if let (Some(root), Ok(key)) = (root(), self.runtime_key()) {
            let folder = root.join(key);
            if self.settings.is_dry_run {
                return Ok(folder);
            }
            let lock = open_lock(&folder);
            if files.iter().all(|file| is_whole(&folder.join(file.0))) {
                return Ok(folder);
            }
            if let Ok(lock) = lock {
                _ = lock.lock();
                remove_unused(&root);
                if self.fill(&folder, files)?.is_ok() {
                    return Ok(folder);
                }
            }
        }
        let folder = scratch::file("runtime")?;
        let stored = match fs::create_dir(&folder) {
            Ok(()) => self.fill(&folder, files)?,
            failed => failed,
        };
        stored.map_err(|error| failure(&folder, &error))?;
        Ok(folder)
    }

    /// Builds the files that a folder lacks. The inner error is of storing them.
    fn fill(&self, folder: &Path, files: &[(&str, Recipe)]) -> Result<io::Result<()>> {
        for (name, recipe) in files.iter().filter(|file| !is_whole(&folder.join(file.0))) {
            if self.settings.is_verbose {
                output::print_error(&format!("Building {}\n", folder.join(name).display()));
            }
            if let Err(error) = store(folder, name, &self.follow(recipe)?) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }

    /// The program's file stands for rcc's own build, and so for the sources and the built-in description.
    fn runtime_key(&self) -> io::Result<String> {
        let program = fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata())?;
        let build = (program.len(), program.ino(), program.mtime(), program.mtime_nsec(), program.ctime());
        let descriptions = self.description_files.iter().map(fs::read).collect::<io::Result<Vec<_>>>()?;
        let options = format!("{:?} {:?}", self.runtime_target(), self.runtime_options());
        Ok(digest((build, descriptions, options)))
    }
}
