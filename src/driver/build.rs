//! Embeds the sources of `runtime/`, and names the form of RTL that this build stores in objects.

use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 4] = ["c", "h", "S", "ld"];

/// The folders whose files decide what the text of a module means.
const RTL_SOURCES: [&str; 5] = ["../rtl", "../text", "../lower", "../machine", "../../md"];

fn rtl_digest() -> io::Result<u64> {
    let (mut paths, mut hasher) = (Vec::new(), DefaultHasher::new());
    for folder in RTL_SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        collect(Path::new(folder), &["rs", "md"], &mut paths)?;
    }
    paths.sort();
    for path in paths {
        hasher.write(&std::fs::read(path)?);
    }
    Ok(hasher.finish())
}

fn main() -> io::Result<()> {
    println!("cargo::rustc-env=RCC_RTL_DIGEST={:016x}", rtl_digest()?);
    println!("cargo::rerun-if-changed=../../runtime");
    let root = Path::new("../../runtime").canonicalize()?;
    let mut paths = Vec::new();
    collect(&root, &EXTENSIONS, &mut paths)?;
    paths.sort();
    let rows = paths.iter().filter_map(|path| {
        let name = path.strip_prefix(&root).ok()?;
        Some(format!("({name:?}, include_str!({path:?})),\n"))
    });
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("runtime.rs"), format!("[\n{}]", rows.collect::<String>()))
}

fn collect(folder: &Path, extensions: &[&str], paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, extensions, paths)?;
        } else if path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known)) {
            paths.push(path);
        }
    }
    Ok(())
}
