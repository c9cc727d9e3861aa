//! Tcl's quoting, in which directives are written.
//!
//! Braces keep their contents as they are; quoted and bare words have backslash escapes replaced. Nothing is evaluated:
//! `$name` and `[command]` stay in the word.

use std::iter::Peekable;
use std::str::Chars;

/// The elements of a list.
pub fn list(text: &str) -> Result<Vec<String>, String> {
    Reader::new(text).words_until(None)
}

/// The words of a command that a `}` closes, and its length with that brace.
pub fn braced_command(text: &str) -> Result<(Vec<String>, usize), String> {
    let mut reader = Reader::new(text);
    let words = reader.words_until(Some('}'))?;
    reader.chars.next().ok_or("the closing brace is missing")?;
    Ok((words, text.len() - reader.chars.map(char::len_utf8).sum::<usize>()))
}

/// The commands of a script, each as its words.
pub fn script(text: &str) -> Result<Vec<Vec<String>>, String> {
    let mut reader = Reader::new(text);
    let mut commands = Vec::new();
    loop {
        while reader.chars.next_if(|c| c.is_whitespace()).is_some() {}
        match reader.chars.peek() {
            None => return Ok(commands),
            Some('#') => while reader.chars.next_if(|&c| c != '\n').is_some() {},
            Some(_) => commands.push(reader.words_until(Some('\n'))?),
        }
    }
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Reader { chars: text.chars().peekable() }
    }

    fn words_until(&mut self, end: Option<char>) -> Result<Vec<String>, String> {
        let mut words = Vec::new();
        loop {
            while self.chars.next_if(|&c| c.is_whitespace() && Some(c) != end).is_some() {}
            words.push(match self.chars.next_if(|&c| Some(c) != end) {
                None => return Ok(words),
                Some('{') => self.braced()?,
                Some('"') => self.quoted()?,
                Some(first) => self.bare(first, end),
            });
        }
    }

    fn braced(&mut self) -> Result<String, String> {
        let mut word = String::new();
        let mut depth = 0;
        loop {
            let c = self.chars.next().ok_or("a brace is not closed")?;
            match c {
                '}' if depth == 0 => return Ok(word),
                '}' => depth -= 1,
                '{' => depth += 1,
                _ => {}
            }
            word.push(c);
            if c == '\\' {
                word.extend(self.chars.next());
            }
        }
    }

    fn quoted(&mut self) -> Result<String, String> {
        let mut word = String::new();
        loop {
            match self.chars.next().ok_or("a quotation mark is not closed")? {
                '"' => return Ok(word),
                '\\' => word.push(self.escape()),
                c => word.push(c),
            }
        }
    }

    fn bare(&mut self, first: char, end: Option<char>) -> String {
        let mut word = String::new();
        let mut brackets = 0;
        let mut next = Some(first);
        while let Some(c) = next {
            brackets += i32::from(c == '[') - i32::from(c == ']');
            word.push(if c == '\\' { self.escape() } else { c });
            next = self.chars.next_if(|&c| brackets > 0 || !(c.is_whitespace() || Some(c) == end));
        }
        word
    }

    /// The character that a backslash, just read, introduces.
    fn escape(&mut self) -> char {
        if let Some(c) = self.code_point(8, 3) {
            return c;
        }
        match self.chars.next().unwrap_or('\\') {
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            '\n' => ' ',
            'x' => self.code_point(16, 2).unwrap_or('x'),
            'u' => self.code_point(16, 4).unwrap_or('u'),
            c => c,
        }
    }

    fn code_point(&mut self, radix: u32, most_digits: usize) -> Option<char> {
        let digits = std::iter::from_fn(|| self.chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        digits.take(most_digits).reduce(|value, digit| value * radix + digit).and_then(char::from_u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_substitute_and_braces_do_not() {
        let words = list(r#"a "b\t\[\\s\x41\101" {c\t {d \}}} "" e\ f"#).unwrap();
        assert_eq!(words, ["a", "b\t[\\sAA", r"c\t {d \}}", "", "e f"]);
    }

    #[test]
    fn a_command_ends_at_its_own_brace() {
        let (words, length) = braced_command(r#"dg-error "}" { target x } } */"#).unwrap();
        assert_eq!((words, length), (vec!["dg-error".into(), "}".into(), " target x ".into()], 27));
        assert!(braced_command("dg-error \"open }").is_err());
    }
}
