//! `VERSION`, and the file of `--version-script`.

use super::Glob;
use super::scanner::{Scanner, is_symbol_byte};
use crate::{Failure, Result};

#[derive(Clone, Debug)]
pub struct Version {
    /// Empty if the script only says what is exported.
    pub name: &'static str,
    pub globals: Vec<Glob>,
    pub locals: Vec<Glob>,
    pub parents: Vec<&'static str>,
}

impl Scanner {
    /// Reads to a closing brace, or to the end.
    pub fn versions(&mut self) -> Result<Vec<Version>> {
        let mut versions = Vec::new();
        while !self.rest.is_empty() && !self.is_at("}") {
            let name = if self.is_at("{") { "" } else { self.name()? };
            let mut version = Version { name, globals: Vec::new(), locals: Vec::new(), parents: Vec::new() };
            self.expect("{")?;
            let mut is_local = false;
            while !self.eat("}") {
                let word = self.word(|byte| is_symbol_byte(byte) || b"*?[]-!^".contains(&byte), "a symbol")?;
                if matches!(word, "global" | "local") && self.eat(":") {
                    is_local = word == "local";
                } else if word == "extern" && self.is_at("\"") {
                    return Err(Failure::Unsupported(format!("{}: 'extern' in a version", self.position())));
                } else {
                    if is_local { &mut version.locals } else { &mut version.globals }.push(Glob::new(word));
                    self.eat(";");
                }
            }
            while !self.eat(";") {
                version.parents.push(self.name()?);
            }
            versions.push(version);
        }
        Ok(versions)
    }
}
