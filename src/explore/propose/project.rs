//! A project's compilations, from a `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// Options that would write over the project's own files: those with a separate value, and those without.
const OUTPUTS_WITH_VALUE: [&str; 4] = ["-o", "-MF", "-MT", "-MQ"];
const OUTPUTS: [&str; 3] = ["-MD", "-MMD", "-MP"];
/// The starts of the options that a link needs too.
const FOR_LINK: [&str; 6] = ["-m", "-O", "-flto", "--target=", "--libc=", "--specs="];

pub struct Compilation {
    pub folder: PathBuf,
    /// Without the compiler's name, or any output's.
    pub arguments: Vec<String>,
}

impl Compilation {
    fn from_entry(entry: &Value) -> Option<Compilation> {
        let words: Vec<String> = match entry.get("arguments") {
            Some(arguments) => serde_json::from_value(arguments.clone()).ok()?,
            None => shlex::split(entry.get("command")?.as_str()?)?,
        };
        let folder = PathBuf::from(entry.get("directory")?.as_str()?);
        // A launcher such as ccache may stand before the compiler.
        let mut words = words.into_iter().skip_while(|word| !word.starts_with('-') && !is_source(entry, word));
        let mut arguments = Vec::new();
        while let Some(word) = words.next() {
            if OUTPUTS_WITH_VALUE.contains(&word.as_str()) {
                words.next();
            } else if let Some(description) = word.strip_prefix("-fmd=") {
                arguments.push(format!("-fmd={}", folder.join(description).display()));
            } else if !OUTPUTS.contains(&word.as_str()) && !OUTPUTS_WITH_VALUE.iter().any(|it| word.starts_with(it)) {
                arguments.push(word);
            }
        }
        Some(Compilation { folder, arguments })
    }

    pub fn link_options(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().filter(|word| FOR_LINK.iter().any(|start| word.starts_with(start)))
    }
}

fn is_source(entry: &Value, word: &str) -> bool {
    entry.get("file").and_then(Value::as_str).is_some_and(|file| Path::new(file).ends_with(word))
}

pub fn read(path: &Path) -> Result<Vec<Compilation>, String> {
    let complain = |reason: String| format!("{}: {reason}", path.display());
    let text = std::fs::read_to_string(path).map_err(|error| complain(rcc_base::describe_io_error(&error)))?;
    let entries: Vec<Value> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| complain(error.to_string()))?;
    if entries.is_empty() {
        return Err(complain("it lists no compilation".into()));
    }
    let compilation = |(entry, number): (&Value, usize)| {
        Compilation::from_entry(entry)
            .ok_or_else(|| complain(format!("entry {number} needs a 'directory', and 'arguments' or a 'command'")))
    };
    entries.iter().zip(1..).map(compilation).collect()
}
