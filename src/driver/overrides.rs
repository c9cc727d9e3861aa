//! Works out the options of the functions that ask for their own, with `optimize` or `target`.

use rcc_base::{Diagnostics, Dialect, Location, Request, Warning};
use rcc_rtl::{Override, Overrides};

use crate::options::{self, Settings};
use crate::{Error, Invocation, Result};

impl<'m> Invocation<'m> {
    /// Each request comes with the place of a function that makes it. `dialect` is the unit's.
    pub fn overrides(
        &self,
        requests: impl Iterator<Item = (Request, Location)>,
        dialect: &Dialect,
        diagnostics: &Diagnostics,
    ) -> Overrides<'m> {
        let mut overrides = Overrides::default();
        for (request, location) in requests {
            if !request.is_empty() && !overrides.contains_key(&request) {
                overrides.insert(request, self.resolve(request, location, dialect, diagnostics));
            }
        }
        overrides
    }

    fn resolve(
        &self,
        request: Request,
        location: Location,
        dialect: &Dialect,
        diagnostics: &Diagnostics,
    ) -> Override<'m> {
        let mut settings = Settings { dialect: dialect.clone(), skips_faulty_options: false, ..self.settings.clone() };
        let words = request.optimize.map_or("", |text| text.as_str()).split([',', ' ']).filter(|word| !word.is_empty());
        for option in words.map(as_option) {
            match apply(&mut settings, &option) {
                Ok(true) | Err(Error::Reported) => {}
                Ok(false) => {
                    let message = format!("bad option '{option}' to attribute 'optimize'");
                    diagnostics.warning(Warning::Attributes, location, message);
                }
                Err(Error::Message(reason)) => diagnostics.error(location, format!("attribute 'optimize': {reason}")),
            }
        }
        settings.settle_function_options();
        // The product is then marked as one to keep, which lasts even where the function has to be inlined.
        settings.dialect.keeps_products |= self.settings.code.fuse_multiply_add && !settings.code.fuse_multiply_add;

        let mut machine = self.target_machine.clone();
        if let Some(target) = request.target {
            match machine.with_target_attribute(target.as_str()) {
                Ok(own) => (settings.code.arch, machine) = (None, own),
                Err(reason) => diagnostics.error(location, format!("attribute 'target(\"{target}\")': {reason}")),
            }
        }
        Override { machine, options: settings.code, dialect: settings.dialect }
    }
}

/// As GCC reads it, a word is a level, a whole option, or what follows `-f`.
fn as_option(word: &str) -> String {
    match word.as_bytes() {
        [b'-', ..] => word.to_owned(),
        [b'O', ..] => format!("-{word}"),
        [b'0'..=b'9', ..] | b"s" | b"z" => format!("-O{word}"),
        _ => format!("-f{word}"),
    }
}

/// Returns whether the option is one that can hold for a single function. One that rcc lacks is an error.
fn apply(settings: &mut Settings, option: &str) -> Result<bool> {
    let is_taken = options::is_per_function(option);
    if is_taken || options::is_unsupported(option) {
        options::parse(settings, vec![option.into()])?;
    }
    Ok(is_taken)
}
