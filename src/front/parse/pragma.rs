//! The pragmas that the preprocessor leaves to the parser. Each takes effect as its tokens are fetched.

use rcc_base::{Location, Name, Warning};
use rcc_preprocess::TokenKind;

use super::Parser;
use crate::Visibility;

impl Parser<'_> {
    #[cold]
    pub(super) fn pragma(&mut self, location: Location) {
        let tokens = std::iter::repeat_with(|| self.source.next_token());
        let tokens = tokens.take_while(|token| !matches!(token.kind, TokenKind::PragmaEnd | TokenKind::End));
        let words: Vec<&str> = tokens.map(|token| token.kind.punctuator().unwrap_or(token.text.as_str())).collect();
        let pragmas = &mut self.check.pragmas;
        let is_well_formed = match words[..] {
            ["pack", "(", ref arguments @ .., ")"] => self.pack(arguments).is_some(),
            ["weak", name] => {
                pragmas.weak.push((Name::new(name), None, location));
                true
            }
            ["weak", name, "=", target] => {
                pragmas.weak.push((Name::new(name), Some(Name::new(target)), location));
                true
            }
            ["redefine_extname", old, new] => {
                pragmas.renames.push((Name::new(old), Name::new(new)));
                true
            }
            ["GCC", "visibility", "push", "(", name, ")"] => {
                Visibility::from_name(name).map(|it| pragmas.visibilities.push(it)).is_some()
            }
            ["GCC", "visibility", "pop"] => pragmas.visibilities.pop().is_some(),
            ["pack" | "weak" | "redefine_extname", ..] | ["GCC", "visibility", ..] => false,
            ["scalar_storage_order", "default" | "little", ..] => true,
            ["scalar_storage_order", ..] | ["GCC", "target", ..] => {
                return self.check.error(location, format!("'#pragma {}' is not supported", words.join(" ")));
            }
            ["message", ..] => {
                let text: String = words.iter().filter_map(|word| word.strip_prefix('"')?.strip_suffix('"')).collect();
                return self.check.diagnostics.note(location, &format!("'#pragma message: {text}'"));
            }
            ["GCC", "optimize", ..] => {
                return words.iter().for_each(|word| self.check.optimize(word.trim_matches('"')));
            }
            ["STDC", "FENV_ACCESS", "ON"] => return self.check.optimize("rounding-math"),
            ["STDC", "FP_CONTRACT", "OFF"] => return self.check.optimize("fp-contract=off"),
            // What these allow, rcc need not do.
            ["STDC", "FENV_ACCESS" | "FP_CONTRACT" | "CX_LIMITED_RANGE", "ON" | "OFF" | "DEFAULT"] => true,
            ["STDC", "FENV_ROUND", mode] if mode != "FE_DYNAMIC" => {
                return self.check.error(location, "'#pragma STDC FENV_ROUND' is not supported");
            }
            [] | ["GCC", "push_options" | "pop_options" | "reset_options" | "unroll" | "ivdep", ..] => true,
            _ => {
                let start = words[..words.len().min(2)].join(" ");
                return self.check.warn(Warning::UnknownPragmas, location, format!("ignoring '#pragma {start}'"));
            }
        };
        if !is_well_formed {
            self.check.warn(
                Warning::Pragmas,
                location,
                format!("malformed or unmatched '#pragma {}' - ignored", words.join(" ")),
            );
        }
    }

    /// The arguments of `#pragma pack`: alignment? | 'push' (',' identifier)? (',' alignment)? | 'pop' (',' identifier)?
    fn pack(&mut self, arguments: &[&str]) -> Option<()> {
        let (mut action, mut name, mut alignment) = ("", Name::EMPTY, None);
        for &word in arguments.iter().filter(|&&word| word != ",") {
            if word.starts_with(|first: char| first.is_ascii_digit()) {
                let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
                let value = digits.strip_prefix("0x").map_or(digits.parse(), |hex| u32::from_str_radix(hex, 16)).ok();
                alignment = Some(value.filter(|value| matches!(value, 0 | 1 | 2 | 4 | 8 | 16))?);
            } else if action.is_empty() {
                action = word;
            } else {
                name = Name::new(word);
            }
        }
        let pragmas = &mut self.check.pragmas;
        match action {
            "" => pragmas.pack = None,
            "push" => pragmas.saved_packs.push((name, pragmas.pack)),
            "pop" if alignment.is_none() => {
                let index = pragmas.saved_packs.iter().rposition(|&(saved, _)| name.is_empty() || saved == name)?;
                pragmas.pack = pragmas.saved_packs.drain(index..).next()?.1;
            }
            _ => return None,
        }
        if let Some(alignment) = alignment {
            pragmas.pack = Some(alignment).filter(|&alignment| alignment != 0);
        }
        Some(())
    }
}
