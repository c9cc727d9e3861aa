//! Tcl's regular expressions and globs.

use regex::Regex;

/// Compiles a Tcl regular expression. Back-references and look-ahead are errors.
pub fn regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(&translate(pattern)).map_err(|error| {
        let reason = error.to_string();
        format!("cannot use the pattern {pattern:?} ({})", reason.lines().last().unwrap_or_default())
    })
}

fn translate(pattern: &str) -> String {
    // In Tcl a dot matches a newline, unless the pattern asks to be sensitive to lines.
    let (flags, pattern) = pattern.strip_prefix("(?n)").map_or(("(?s)", pattern), |rest| ("(?m)", rest));
    let mut result = String::from(flags);
    let mut chars = pattern.chars().peekable();
    let (mut in_set, mut in_named_class, mut in_bound) = (false, false, false);
    let literal = |c: char| regex::escape(c.encode_utf8(&mut [0; 4]));
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next().unwrap_or('\\') {
                'm' => result += r"\b{start}",
                'M' => result += r"\b{end}",
                'y' => result += r"\b",
                'Y' => result += r"\B",
                'Z' => result += r"\z",
                c if c.is_ascii_alphanumeric() => result.extend(['\\', c]),
                c => result += &literal(c),
            },
            '[' if !in_set => {
                in_set = true;
                result.push('[');
                let negated = chars.next_if_eq(&'^');
                result.extend(negated);
                result.extend(chars.next_if_eq(&']').map(literal));
                if negated.is_some() && flags == "(?m)" {
                    result += r"\n";
                }
            }
            '[' if chars.peek() == Some(&':') => {
                in_named_class = true;
                result.push(c);
            }
            ']' if in_set => {
                in_set = std::mem::take(&mut in_named_class);
                result.push(c);
            }
            '[' | '&' | '~' => result += &literal(c),
            '{' if chars.peek().is_some_and(char::is_ascii_digit) => {
                in_bound = true;
                result.push(c);
            }
            '}' if std::mem::take(&mut in_bound) => result.push(c),
            '{' | '}' => result += &literal(c),
            c => result.push(c),
        }
    }
    result
}

/// Whether all of `text` matches a pattern with `*`, `?` and `[sets]`.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tcl_syntax_is_translated() {
        let cases = [
            ("a.b", "a\nb", true),
            ("(?n)a.b", "a\nb", false),
            ("(?n)^b$", "a\nb\nc", true),
            (r"\mmul\M", "mulw", false),
            (r"\<x\>", "<x>", true),
            ("{ a{2} }", "{ aa }", true),
            ("[][]x[[:digit:]&]", "[x&", true),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(regex(pattern).unwrap().is_match(text), expected, "{pattern}");
        }
    }

    #[test]
    fn globs_match_whole_words() {
        assert!(glob_matches("riscv[3-6]?-*-*", "riscv64-unknown-elf"));
        assert!(!glob_matches("*-*-linux", "riscv64-unknown-linux-gnu"));
    }
}
