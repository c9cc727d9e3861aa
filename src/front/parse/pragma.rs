//! The pragmas that the preprocessor leaves to the parser. Each takes effect as its tokens are fetched.

use rcc_base::{Location, LoopHints, Name, Request, Warning};
use rcc_preprocess::TokenKind;

use super::Parser;
use crate::Visibility;

impl Parser<'_> {
    /// A pragma is read one token early, when the scope that it follows may still be open. So its declarations wait for this.
    #[inline]
    pub(super) fn declare_for_pragmas(&mut self) {
        if std::mem::take(&mut self.wants_vector_types) {
            self.check.declare_vector_types();
        }
    }

    #[cold]
    pub(super) fn pragma(&mut self, location: Location) {
        let tokens = std::iter::repeat_with(|| self.source.next_token().unpacked());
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
            ["scalar_storage_order", order @ ("default" | "little" | "big"), ..] => {
                pragmas.is_big_endian = (order != "default").then_some(order == "big");
                true
            }
            ["scalar_storage_order", ..] => false,
            ["message", ..] => {
                let text: String = words.iter().filter_map(|word| word.strip_prefix('"')?.strip_suffix('"')).collect();
                return self.check.diagnostics.note(location, &format!("'#pragma message: {text}'"));
            }
            ["GCC", kind @ ("optimize" | "target"), ref arguments @ ..] => {
                // Strings that stand side by side are one.
                let parts = arguments.iter().filter(|word| !["(", ")"].contains(word));
                let text: String = parts.map(|word| word.trim_matches('"')).collect();
                let request = match kind {
                    "target" => Request { target: Some(Name::new(&text)), optimize: None },
                    _ => Request { optimize: Some(Name::new(&text)), target: None },
                };
                if !text.is_empty() {
                    pragmas.request = pragmas.request.then(request);
                }
                !text.is_empty()
            }
            ["riscv", "intrinsic", "\"vector\""] => return self.wants_vector_types = true,
            ["GCC", "push_options"] => {
                pragmas.saved_requests.push(pragmas.request);
                true
            }
            ["GCC", "pop_options"] => pragmas.saved_requests.pop().map(|saved| pragmas.request = saved).is_some(),
            ["GCC", "reset_options"] => {
                pragmas.request = Request::default();
                true
            }
            ["GCC", "unroll", count] | ["GCC", "unroll", "(", count, ")"] => {
                let count = count.trim_end_matches(['u', 'U', 'l', 'L']).parse::<u16>();
                count.map(|count| pragmas.hints = pragmas.hints.with_unroll(count)).is_ok()
            }
            ["GCC", "unroll", ..] => false,
            ["STDC", "FENV_ACCESS", "ON"] => return self.check.unit.dialect.rounding_math = true,
            ["STDC", "FP_CONTRACT", "OFF"] => return self.check.unit.dialect.keeps_products = true,
            // What these allow, rcc need not do.
            ["STDC", "FENV_ACCESS" | "FP_CONTRACT" | "CX_LIMITED_RANGE", "ON" | "OFF" | "DEFAULT"] => true,
            ["STDC", "FENV_ROUND", mode] if mode != "FE_DYNAMIC" => {
                return self.check.error(location, "'#pragma STDC FENV_ROUND' is not supported");
            }
            ["GCC", "ivdep"] => return pragmas.hints = pragmas.hints.with(LoopHints::INDEPENDENT),
            ["GCC", "novector"] => return pragmas.hints = pragmas.hints.with(LoopHints::SCALAR),
            ["omp", ..] if self.check.dialect.has_simd_pragmas => {
                // With `safelen` or `if`, turns may depend on each other after all.
                if words.contains(&"simd") && !words.contains(&"declare") && !words.contains(&"ordered") {
                    let is_limited = words.iter().any(|word| ["safelen", "if", "inscan"].contains(word));
                    let promise =
                        if is_limited { LoopHints::SIMD } else { LoopHints::SIMD.with(LoopHints::INDEPENDENT) };
                    pragmas.hints = pragmas.hints.with(promise);
                }
                true
            }
            [] => true,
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
