//! Puts the places and the text of the source among the instructions, for `-l` and `-S`.

use std::io::{self, Write};

use ::object::File;
use rcc_lines::SourceLine;
use rustc_hash::FxHashMap;

use super::ListingOptions;
use super::source_lines::SourceLines;

/// How many lines that have not been shown may come before the one that an instruction is for.
const CONTEXT_LINES: usize = 5;

struct SourceText {
    lines: Vec<String>,
    /// The latest line that has been shown.
    shown: usize,
}

pub(super) struct Annotator {
    lines: SourceLines,
    texts: FxHashMap<usize, SourceText>,
    last: Option<SourceLine>,
}

impl Annotator {
    pub fn new(file: &File<'_>) -> Annotator {
        Annotator { lines: SourceLines::read(file), texts: FxHashMap::default(), last: None }
    }

    /// `function` is the name that starts at the address, if one does.
    pub fn write(
        &mut self,
        out: &mut dyn Write,
        (section, address): (usize, u64),
        function: Option<&str>,
        options: &ListingOptions,
    ) -> io::Result<()> {
        let Some(place) = self.lines.at(section, address) else { return Ok(()) };
        if self.last.replace(place) == Some(place) && function.is_none() {
            return Ok(());
        }
        let file = &self.lines.table.files[place.file];
        let path = &file.folder.join(&file.path);
        if options.shows_lines {
            function.iter().try_for_each(|name| writeln!(out, "{name}():"))?;
            writeln!(out, "{}:{}", path.display(), place.line)?;
        }
        if options.shows_source {
            let text = self.texts.entry(place.file).or_insert_with(|| {
                let bytes = if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
                SourceText { lines: String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect(), shown: 0 }
            });
            let first = text.shown.clamp(place.line.saturating_sub(CONTEXT_LINES + 1), place.line - 1);
            text.lines.iter().take(place.line).skip(first).try_for_each(|line| writeln!(out, "{line}"))?;
            text.shown = text.shown.max(place.line);
        }
        Ok(())
    }
}
