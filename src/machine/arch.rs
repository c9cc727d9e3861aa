//! ISA extensions and the `-march` string.

use std::fmt::Write;

use rcc_base::Arrange;

use crate::table::plain;
use crate::{Core, Extension, Id, Isa, Machine, Origin, Span, Text};

plain! {
    pub struct ExtensionDefinition {
        pub name: Text,
        pub major: u32,
        pub minor: u32,
        pub implies: Span<Text>,
        pub conflicts: Span<Text>,
        /// It is on wherever one of these lists holds. A list has extensions, `!` before one that is off, and an XLEN.
        pub given_by: Span<Text>,
        /// It came from a file that the user loaded, which turns it on.
        pub is_automatic: bool,
        pub origin: Origin,
    }

    /// A name that stands for the start of an architecture string: `rv64g`, or a profile.
    pub struct ArchShorthand {
        pub name: Text,
        pub expansion: Text,
    }

    /// What `-mcpu` names.
    pub struct Processor {
        pub name: Text,
        pub arch: Text,
        pub core: Id<Core>,
    }
}

/// The order of single-letter extensions, which also orders the `z` extensions by their second letter.
const LETTER_ORDER: &str = "iemafdqlcbkjtpvnh";

type Version = Option<(u32, u32)>;

impl Machine {
    /// Reads an architecture string, and adds the extensions that the user's files define. The error completes a message
    /// that begins with the option and its value.
    pub fn parse_arch(&self, text: &str) -> Result<Isa, String> {
        let mut isa = self.named_extensions(text)?;
        for extension in self.extensions.iter().filter(|extension| extension.is_automatic) {
            self.add_extension(&mut isa, &self[extension.name], None)?;
        }
        self.finish_arch(isa)
    }

    /// The architecture string of a processor. It has those of the vendor's extensions that are loaded, or that
    /// `can_load` promises.
    pub fn processor_arch(&self, name: &str, can_load: impl Fn(&str) -> bool) -> Option<String> {
        let words = self[self[self.find::<Processor>(name)?].arch].split('_');
        let is_known = |word: &&str| !word.starts_with('x') || self.extension_named(word).is_ok() || can_load(word);
        Some(words.filter(is_known).collect::<Vec<_>>().join("_"))
    }

    fn named_extensions(&self, text: &str) -> Result<Isa, String> {
        if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Err("an ISA string must be in lower case".into());
        }
        let mut isa = Isa { xlen: 0, extensions: Vec::new() };
        let shorthand = self.arch_shorthands.iter().find(|shorthand| text.starts_with(&self[shorthand.name]));
        let (start, rest) = match shorthand {
            Some(shorthand) => (&self[shorthand.expansion], skip_version(&text[shorthand.name.len()..]).1),
            None => (text, ""),
        };
        isa.xlen = match start.get(..4) {
            Some("rv32") => 32,
            Some("rv64") => 64,
            _ => return Err("an ISA string must begin with rv32, rv64 or the name of a profile".into()),
        };
        if !start[4..].starts_with(['i', 'e']) {
            return Err("the first extension must be 'i', 'e' or 'g'".into());
        }
        for word in start[4..].split('_').chain(rest.split('_')) {
            self.add_arch_word(&mut isa, word)?;
        }
        Ok(isa)
    }

    /// Applies a list such as `+zbb,-c`, or a whole architecture string, as `.option arch` and `target("arch=")` do.
    pub fn modify_arch(&self, isa: &Isa, changes: &str) -> Result<Isa, String> {
        let mut isa = isa.clone();
        isa.extensions.retain(|extension| !extension.is_derived);
        for change in changes.split(',').map(str::trim) {
            if let Some(word) = change.strip_prefix('+') {
                let (name, version) = split_version(word);
                self.add_extension(&mut isa, name, version)?;
            } else if let Some(word) = change.strip_prefix('-') {
                let name = split_version(word).0;
                self.extension_named(name)?;
                if matches!(name, "i" | "e") {
                    return Err(format!("the base '{name}' cannot be removed"));
                }
                isa.extensions.retain(|extension| extension.name != name);
            } else {
                isa = self.named_extensions(change.trim_start_matches('='))?;
            }
        }
        self.finish_arch(isa)
    }

    /// Adds a run of single letters, which may end in one longer name.
    fn add_arch_word(&self, isa: &mut Isa, mut word: &str) -> Result<(), String> {
        while let Some(letter) = word.chars().next() {
            if matches!(letter, 'z' | 's' | 'x') {
                let (name, version) = split_version(word);
                return self.add_extension(isa, name, version);
            }
            let (name, after) = word.split_at(letter.len_utf8());
            let (version, rest) = skip_version(after);
            self.add_extension(isa, name, version)?;
            word = rest;
        }
        Ok(())
    }

    fn extension_named(&self, name: &str) -> Result<&ExtensionDefinition, String> {
        self.find(name).map(|id| &self[id]).ok_or_else(|| match name.starts_with('x') {
            true => format!("extension '{name}' is unknown; load its description with -fmd=FILE"),
            false => format!("extension '{name}' is unknown"),
        })
    }

    fn add_extension(&self, isa: &mut Isa, name: &str, version: Version) -> Result<(), String> {
        let definition = self.extension_named(name)?;
        let (major, minor) = version.unwrap_or((definition.major, definition.minor));
        if let Some(present) = isa.extensions.iter_mut().find(|extension| extension.name == name) {
            if version.is_some() {
                (present.major, present.minor) = (major, minor);
            }
            return Ok(());
        }
        isa.extensions.push(Extension { name: name.into(), major, minor, is_derived: false });
        self[definition.implies].iter().try_for_each(|&implied| self.add_extension(isa, &self[implied], None))
    }

    fn finish_arch(&self, mut isa: Isa) -> Result<Isa, String> {
        for extension in &isa.extensions {
            let conflicts = &self[self.extension_named(&extension.name)?.conflicts];
            if let Some(&other) = conflicts.iter().find(|&&other| isa.has(&self[other])) {
                return Err(format!("extensions '{}' and '{}' conflict", extension.name, &self[other]));
            }
        }
        while let Some(&ExtensionDefinition { name, major, minor, .. }) = self.next_derived(&isa) {
            isa.extensions.push(Extension { name: self[name].into(), major, minor, is_derived: true });
        }
        isa.extensions.arrange_by(|left, right| rank(&left.name).cmp(&rank(&right.name)));
        Ok(isa)
    }

    fn next_derived(&self, isa: &Isa) -> Option<&ExtensionDefinition> {
        let holds = |word: &str| match word {
            "rv32" => isa.xlen == 32,
            "rv64" => isa.xlen == 64,
            _ => word.strip_prefix('!').map_or_else(|| isa.has(word), |name| !isa.has(name)),
        };
        let is_given =
            |row: &ExtensionDefinition| self[row.given_by].iter().any(|&list| self[list].split(',').all(holds));
        self.extensions.iter().find(|row| !row.given_by.is_empty() && !isa.has(&self[row.name]) && is_given(row))
    }
}

impl Isa {
    /// What an object's attribute states, whether or not the description has those extensions.
    pub fn from_attribute(text: &str) -> Option<Isa> {
        let xlen = text.strip_prefix("rv")?.get(..2)?.parse().ok()?;
        let mut extensions = Vec::new();
        for mut word in text[4..].split('_') {
            while let Some(letter) = word.chars().next() {
                let (name, version);
                if matches!(letter, 'z' | 's' | 'x') {
                    (name, version) = split_version(std::mem::take(&mut word));
                } else {
                    (name, word) = word.split_at(letter.len_utf8());
                    (version, word) = skip_version(word);
                }
                let (major, minor) = version.unwrap_or_default();
                extensions.push(Extension { name: name.into(), major, minor, is_derived: false });
            }
        }
        Some(Isa { xlen, extensions })
    }

    /// Adds the extensions of another, and takes the later version of any that both have.
    pub fn include(&mut self, other: &Isa) {
        self.extensions.extend_from_slice(&other.extensions);
        self.extensions.arrange_by(|a, b| (rank(&a.name), b.major, b.minor).cmp(&(rank(&b.name), a.major, a.minor)));
        self.extensions.dedup_by(|later, first| later.name == first.name);
    }

    /// The general extensions alone, in a string that every assembler and compiler reads.
    pub fn oldest_spelling(&self) -> String {
        let known = ["i", "e", "m", "a", "f", "d", "c", "_zicsr", "_zifencei"];
        let present: String = known.into_iter().filter(|name| self.has(name.trim_start_matches('_'))).collect();
        format!("rv{}{present}", self.xlen)
    }

    /// The canonical string, with versions, as the ELF attribute holds it.
    pub fn arch_string(&self) -> String {
        let mut text = format!("rv{}", self.xlen);
        let named = self.extensions.iter().filter(|extension| !extension.is_derived);
        for (index, Extension { name, major, minor, .. }) in named.enumerate() {
            let _ = write!(text, "{}{name}{major}p{minor}", if index == 0 { "" } else { "_" });
        }
        text
    }
}

/// The string under `Tag_RISCV_arch` in a `.riscv.attributes` section, which is tag 5 and starts with "rv".
pub fn arch_attribute(section: &[u8]) -> Option<&str> {
    let start = section.windows(3).position(|window| window == b"\x05rv")? + 1;
    std::ffi::CStr::from_bytes_until_nul(&section[start..]).ok()?.to_str().ok()
}

fn rank(name: &str) -> (u8, usize, &str) {
    let letter = |index: usize| name.get(index..=index).and_then(|letter| LETTER_ORDER.find(letter));
    match name.as_bytes() {
        [_] => (0, letter(0).unwrap_or(usize::MAX), name),
        [b'z', ..] => (1, letter(1).unwrap_or(usize::MAX), name),
        [b's', ..] => (2, 0, name),
        _ => (3, 0, name),
    }
}

/// Takes `2` or `2p1` off the front.
fn skip_version(text: &str) -> (Version, &str) {
    fn number(text: &str) -> Option<(u32, &str)> {
        let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
        Some((text[..text.len() - rest.len()].parse().ok()?, rest))
    }
    let Some((major, rest)) = number(text) else { return (None, text) };
    let (minor, rest) = rest.strip_prefix('p').and_then(number).unwrap_or((0, rest));
    (Some((major, minor)), rest)
}

/// Takes `2` or `2p1` off the end of a longer name, which may have digits of its own, as `zvl128b` has.
fn split_version(word: &str) -> (&str, Version) {
    let is_digit = |character: char| character.is_ascii_digit();
    let mut name = word.trim_end_matches(is_digit);
    if let Some(before) = name.strip_suffix('p').filter(|before| name != word && before.ends_with(is_digit)) {
        name = before.trim_end_matches(is_digit);
    }
    (name, skip_version(&word[name.len()..]).0)
}
