//! Preprocessing tokens, which the parser pulls one at a time.

use rcc_base::{Location, Name};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: u8,
    /// The spelling of an identifier or literal, with any prefix and quotes, after line splicing.
    pub text: Name,
    pub location: Location,
}

const _: () = assert!(size_of::<Token>() == 12);

/// What the parser reads from. After the end, it yields [`TokenKind::End`] for ever.
pub trait TokenSource {
    fn next_token(&mut self) -> Token;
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
