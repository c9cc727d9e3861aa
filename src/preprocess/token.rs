//! Preprocessing tokens, which the parser pulls one at a time.

use std::borrow::Cow;

use rcc_base::{Location, Name, NamedLocation};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: u8,
    /// The spelling of an identifier or literal, with any prefix and quotes, after line splicing.
    pub text: Name,
    pub location: Location,
}

const _: () = assert!(size_of::<Token>() == 12);

/// A token as two numbers, which a function returns in registers. Returned through memory, it would be written field by
/// field and then read whole, and a processor stalls on that.
#[derive(Clone, Copy)]
pub struct PackedToken(NamedLocation, u16);

impl PackedToken {
    #[inline]
    pub fn is(self, kind: TokenKind) -> bool {
        self.1 as u8 == kind as u8
    }

    #[inline]
    pub(crate) fn text(self) -> Name {
        self.0.parts().0
    }

    #[inline]
    pub fn unpacked(self) -> Token {
        let ((text, location), [kind, flags]) = (self.0.parts(), self.1.to_le_bytes());
        Token { kind: TokenKind::ALL[usize::from(kind)], flags, text, location }
    }
}

impl Token {
    #[inline]
    pub(crate) fn packed(self) -> PackedToken {
        PackedToken(self.location.with_name(self.text), u16::from_le_bytes([self.kind as u8, self.flags]))
    }
}

impl Token {
    pub const SPACE_BEFORE: u8 = 1;
    pub const STARTS_LINE: u8 = 2;
    pub(crate) const SPACING: u8 = Token::SPACE_BEFORE | Token::STARTS_LINE;
    /// The name of a macro, met within that macro's expansion, or a token of a pragma.
    pub(crate) const NEVER_EXPANDS: u8 = 4;
    pub(crate) const DIGRAPH: u8 = 8;

    #[inline]
    pub(crate) fn new(kind: TokenKind, text: Name, location: Location) -> Token {
        Token { kind, flags: 0, text, location }
    }

    #[inline]
    pub(crate) fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(crate) fn set_spacing(&mut self, flags: u8) {
        self.flags = self.flags & !Token::SPACING | flags & Token::SPACING;
    }

    pub fn spelling(self) -> &'static [u8] {
        if self.has(Token::DIGRAPH) {
            DIGRAPHS.iter().find(|digraph| digraph.1 == self.kind).map_or(b"", |digraph| digraph.0)
        } else {
            self.kind.punctuator().map_or_else(|| self.text.as_bytes(), str::as_bytes)
        }
    }

    /// The spelling, for a message.
    pub(crate) fn shown(self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.spelling())
    }

    /// The text of an identifier, and nothing for any other token.
    pub(crate) fn word(self) -> &'static str {
        if self.kind == TokenKind::Identifier { self.text.as_str() } else { "" }
    }
}

/// Longest first.
pub(crate) const DIGRAPHS: [(&[u8], TokenKind); 6] = [
    (b"%:%:", TokenKind::HashHash),
    (b"%:", TokenKind::Hash),
    (b"<:", TokenKind::LeftBracket),
    (b":>", TokenKind::RightBracket),
    (b"<%", TokenKind::LeftBrace),
    (b"%>", TokenKind::RightBrace),
];

/// The spellings of `tokens`, with one space where there was any between them.
pub(crate) fn spell(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.has(Token::SPACE_BEFORE) && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.spelling());
    }
    text
}

/// What the parser reads from. After the end, it yields [`TokenKind::End`] for ever.
pub trait TokenSource {
    fn next_token(&mut self) -> PackedToken;

    /// Whether the last token was a comma between the numbers of an `#embed`.
    fn is_embedding(&self) -> bool {
        false
    }

    /// Takes up to `most` of the numbers that come next, each with the comma after it.
    fn take_embedded(&mut self, _most: u64) -> Vec<u8> {
        Vec::new()
    }
}

macro_rules! token_kinds {
    ($($variant:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum TokenKind {
            End,
            /// Keywords too: the parser tells them apart.
            Identifier,
            /// A preprocessing number, which may be no valid constant.
            Number,
            Character,
            String,
            /// A character that starts no other token.
            Other,
            /// Opens a pragma that is the parser's business; its tokens follow, up to `PragmaEnd`.
            Pragma,
            PragmaEnd,
            $($variant,)*
        }

        impl TokenKind {
            const ALL: &[TokenKind] = {
                use TokenKind::*;
                &[End, Identifier, Number, Character, String, Other, Pragma, PragmaEnd, $($variant,)*]
            };

            /// The usual spelling of a punctuator.
            pub fn punctuator(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$variant => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    LeftBracket "[" RightBracket "]" LeftParenthesis "(" RightParenthesis ")" LeftBrace "{" RightBrace "}"
    Dot "." Arrow "->" PlusPlus "++" MinusMinus "--" Ampersand "&" Star "*" Plus "+" Minus "-" Tilde "~" Bang "!"
    Slash "/" Percent "%" ShiftLeft "<<" ShiftRight ">>" Less "<" Greater ">" LessEqual "<=" GreaterEqual ">="
    EqualEqual "==" BangEqual "!=" Caret "^" Bar "|" AmpersandAmpersand "&&" BarBar "||" Question "?" Colon ":"
    Semicolon ";" Ellipsis "..." Equal "=" StarEqual "*=" SlashEqual "/=" PercentEqual "%=" PlusEqual "+="
    MinusEqual "-=" ShiftLeftEqual "<<=" ShiftRightEqual ">>=" AmpersandEqual "&=" CaretEqual "^=" BarEqual "|="
    Comma "," Hash "#" HashHash "##"
}
