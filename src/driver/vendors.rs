//! Loads the vendors' descriptions that a file names for a part of itself, with `.option arch` or `target`.

use std::borrow::Cow;

use memchr::memmem;
use rcc_base::Diagnostics;
use rcc_machine::Machine;

use crate::{Invocation, Result, flush};

/// Whatever changes the instruction set has this word.
const KEYWORD: &[u8] = b"arch";

pub fn names_architecture(text: &[u8]) -> bool {
    memmem::find(text, KEYWORD).is_some()
}

/// The words that follow the keyword on its line, joined as in an architecture string. A description that is loaded for
/// nothing does no harm, since its extension stays off.
fn named_extensions(text: &[u8]) -> String {
    let mut words = String::new();
    let mut rest = text;
    while let Some(start) = memmem::find(rest, KEYWORD) {
        let line;
        (line, rest) = rest[start..].split_at(memchr::memchr(b'\n', &rest[start..]).unwrap_or(rest.len() - start));
        let letter =
            |&byte: &u8| if byte.is_ascii_alphanumeric() { char::from(byte.to_ascii_lowercase()) } else { '_' };
        words.extend(line.iter().map(letter).chain(['_']));
    }
    words
}

impl Invocation<'_> {
    /// Tables only grow when a description is loaded, so what has been made for this machine holds for the new one.
    pub fn with_vendors<'t, T>(
        &self,
        texts: impl IntoIterator<Item = &'t [u8]>,
        diagnostics: &Diagnostics,
        action: impl FnOnce(&Invocation) -> Result<T>,
    ) -> Result<T> {
        let mut machine = Cow::<Machine>::Borrowed(self.machine);
        rcc_tables::load_vendors(
            &mut machine,
            &texts.into_iter().map(named_extensions).collect::<String>(),
            diagnostics,
        );
        let Cow::Owned(machine) = &machine else { return action(self) };
        flush(diagnostics)?;
        action(&Invocation {
            settings: self.settings.clone(),
            machine,
            target_machine: self.target_machine.retargeted(machine, self.target().clone()),
            description_files: self.description_files.clone(),
            toolchain: self.toolchain.clone(),
        })
    }
}
