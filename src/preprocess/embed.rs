//! `#embed` and `__has_embed` (C23 6.10.4).

use rcc_base::{Location, Name, Standard, describe_io_error};

use crate::files::{joined, read};
use crate::include::HeaderName;
use crate::preprocessor::{Failed, Outcome};
use crate::{Preprocessor, Token, TokenKind, limits};

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    offset: u64,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    unknown: Option<Token>,
}

struct Resource {
    path: Name,
    is_system: bool,
    bytes: Vec<u8>,
}

/// The numbers of an `#embed` after its first. They become tokens one at a time, unless the parser takes them as bytes.
pub(crate) struct Embedding {
    bytes: Vec<u8>,
    position: usize,
    numbers: [Name; 256],
    location: Location,
    suffix: Vec<Token>,
}

impl Embedding {
    /// The last number always stays, since what follows it may make it part of a longer expression.
    pub fn take(&mut self, most: u64) -> Vec<u8> {
        let start = self.position;
        self.position += (self.bytes.len() - 1 - start).min(most.try_into().unwrap_or(usize::MAX));
        self.bytes[start..self.position].to_vec()
    }
}

impl Preprocessor<'_> {
    /// The next number. The comma or the suffix after it is left pending.
    #[cold]
    pub(crate) fn embedded_token(&mut self) -> Token {
        let mut embedding = self.expander.embedding.take().expect("an #embed is being read");
        let (byte, location) = (embedding.bytes[embedding.position], embedding.location);
        let number = Token::new(TokenKind::Number, embedding.numbers[usize::from(byte)], location);
        embedding.position += 1;
        if embedding.position == embedding.bytes.len() {
            self.expander.pending.extend(embedding.suffix.iter().rev());
        } else {
            self.expander.pending.push(Token::new(TokenKind::Comma, Name::EMPTY, location));
            self.expander.embedding = Some(embedding);
        }
        number
    }

    pub(crate) fn embed(&mut self, directive: Token) {
        self.extension_before(Standard::C23, directive, "#embed before C23 is a GCC extension");
        let (mut tokens, embedding) = self.embedded_tokens(directive).unwrap_or_default();
        self.leave_directive();
        if embedding.is_some() {
            self.expander.embedding = embedding;
            tokens.push(self.embedded_token());
            tokens.extend(self.expander.pending.drain(..).rev());
        }
        if let Some(first) = tokens.first_mut() {
            first.set_spacing(Token::STARTS_LINE);
        }
        tokens.reverse();
        self.expander.pending = tokens;
    }

    /// The tokens that come first, and then the numbers.
    fn embedded_tokens(&mut self, directive: Token) -> Outcome<(Vec<Token>, Option<Box<Embedding>>)> {
        let header = self.header_name("#embed")?;
        let parameters = self.embed_parameters(TokenKind::End)?;
        if let Some(name) = parameters.unknown {
            return self.fail(name, format!("unknown embed parameter '{}'", name.text));
        }
        let Some(resource) = self.resource(&header, &parameters, limits::EMBEDDED_BYTES + 1, directive)? else {
            self.missing_file(&header, directive.location);
            return Err(Failed);
        };
        self.add_dependency(resource.path, resource.is_system);
        if resource.bytes.is_empty() {
            return Ok((parameters.if_empty, None));
        } else if resource.bytes.len() as u64 > limits::EMBEDDED_BYTES {
            return self.fail(directive, format!("#embed may yield at most {} bytes", limits::EMBEDDED_BYTES));
        }
        let numbers: [Name; 256] = std::array::from_fn(|byte| Name::new(&byte.to_string()));
        let embedding = Embedding {
            bytes: resource.bytes,
            position: 0,
            numbers,
            location: directive.location,
            suffix: parameters.suffix,
        };
        Ok((parameters.prefix, Some(Box::new(embedding))))
    }

    /// The value of `__has_embed`, whose opening parenthesis has been read: not found, found or empty.
    pub(crate) fn has_embed(&mut self, operator: Token) -> Outcome<u32> {
        let header = self.header_name("__has_embed")?;
        let parameters = self.embed_parameters(TokenKind::RightParenthesis)?;
        Ok(match self.resource(&header, &parameters, 1, operator)? {
            Some(resource) if parameters.unknown.is_none() => 1 + u32::from(resource.bytes.is_empty()),
            _ => 0,
        })
    }

    fn resource(
        &self,
        header: &HeaderName,
        parameters: &Parameters,
        most: u64,
        at: Token,
    ) -> Outcome<Option<Resource>> {
        let end = parameters.offset + parameters.limit.map_or(most, |limit| limit.min(most));
        let found = self.search_for(header, false).run(&self.options.search_path, &header.name, |directory| {
            let path = joined(directory, &header.name);
            Ok(read(&path, end)?.map(|bytes| (Name::from_bytes(&path), bytes)))
        });
        let found =
            found.or_else(|error| self.fail(at, format!("{}: {}", header.shown(), describe_io_error(&error))))?;
        Ok(found.map(|((path, mut bytes), _, is_system)| {
            bytes.drain(..bytes.len().min(parameters.offset as usize));
            Resource { path, is_system, bytes }
        }))
    }

    fn embed_parameters(&mut self, closer: TokenKind) -> Outcome<Parameters> {
        let mut parameters = Parameters::default();
        let mut seen = Vec::new();
        let mut token = self.expanded_token();
        while token.kind != closer {
            let name = token;
            let spelling = self.scoped_name(name)?;
            let words: Vec<_> = spelling.split("::").map(|word| word.trim_matches('_')).collect();
            let word = words.join("::");
            match &word[..] {
                _ if seen.contains(&word) => return self.fail(name, format!("duplicate embed parameter '{word}'")),
                "limit" => parameters.limit = Some(self.embed_count(name, u64::MAX)?),
                "gnu::offset" | "clang::offset" => parameters.offset = self.embed_count(name, limits::FILE_BYTES)?,
                "prefix" => parameters.prefix = self.balanced_tokens()?,
                "suffix" => parameters.suffix = self.balanced_tokens()?,
                "if_empty" => parameters.if_empty = self.balanced_tokens()?,
                _ => {
                    parameters.unknown = Some(name);
                    if self.is_next(TokenKind::LeftParenthesis) {
                        self.balanced_tokens()?;
                    }
                }
            }
            seen.push(word);
            token = self.expanded_token();
        }
        Ok(parameters)
    }

    fn embed_count(&mut self, name: Token, most: u64) -> Outcome<u64> {
        match u64::try_from(self.parenthesized_expression()?) {
            Ok(count) if count <= most => Ok(count),
            _ => self.fail(name, format!("embed parameter '{}' is out of range", name.text)),
        }
    }

    /// `( balanced-token-sequence )`
    fn balanced_tokens(&mut self) -> Outcome<Vec<Token>> {
        self.expect(TokenKind::LeftParenthesis)?;
        let (mut tokens, mut depth) = (Vec::new(), 0);
        loop {
            let token = self.expanded_token();
            match token.kind {
                TokenKind::End => return self.expected(token, "')'"),
                TokenKind::RightParenthesis if depth == 0 => return Ok(tokens),
                TokenKind::RightParenthesis => depth -= 1,
                TokenKind::LeftParenthesis => depth += 1,
                _ => {}
            }
            tokens.push(Token { flags: token.flags | Token::NEVER_EXPANDS, ..token });
        }
    }
}
