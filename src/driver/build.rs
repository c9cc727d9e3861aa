//! Embeds the sources of `runtime/`.

use std::io;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 4] = ["c", "h", "S", "ld"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../runtime");
    let root = Path::new("../../runtime").canonicalize()?;
    let mut paths = Vec::new();
    collect(&root, &mut paths)?;
    paths.sort();
    let rows = paths.iter().filter_map(|path| {
        let name = path.strip_prefix(&root).ok()?;
        Some(format!("({name:?}, include_str!({path:?})),\n"))
    });
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("runtime.rs"), format!("[\n{}]", rows.collect::<String>()))
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, paths)?;
        } else if path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known)) {
            paths.push(path);
        }
    }
    Ok(())
}
