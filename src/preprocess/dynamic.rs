//! The macros and operators whose values the preprocessor works out at each use.

use std::time::{SystemTime, UNIX_EPOCH};

use rcc_base::{Location, Name, Warning};

use crate::files::as_path;
use crate::macros::{Form, Macro};
use crate::preprocessor::Outcome;
use crate::{Feature, Preprocessor, Token, TokenKind, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dynamic {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    Has(Feature),
}

const NAMES: &[(&str, Dynamic)] = &[
    ("__LINE__", Dynamic::Line),
    ("__FILE__", Dynamic::File),
    ("__FILE_NAME__", Dynamic::FileName),
    ("__BASE_FILE__", Dynamic::BaseFile),
    ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
    ("__COUNTER__", Dynamic::Counter),
    ("__DATE__", Dynamic::Date),
    ("__TIME__", Dynamic::Time),
    ("__TIMESTAMP__", Dynamic::Timestamp),
    ("_Pragma", Dynamic::Pragma),
    ("__has_include", Dynamic::HasInclude),
    ("__has_include_next", Dynamic::HasIncludeNext),
    ("__has_embed", Dynamic::HasEmbed),
    ("__has_attribute", Dynamic::Has(Feature::Attribute)),
    ("__has_cpp_attribute", Dynamic::Has(Feature::Attribute)),
    ("__has_c_attribute", Dynamic::Has(Feature::StandardAttribute)),
    ("__has_builtin", Dynamic::Has(Feature::Builtin)),
];

impl Preprocessor<'_> {
    pub(crate) fn define_dynamic_macros(&mut self) {
        for &(name, dynamic) in NAMES {
            let (name, location, form) = (Name::new(name), Location::NONE, Form::Dynamic(dynamic));
            self.macros.define(Macro {
                name,
                location,
                form,
                is_active: false,
                parameters: 0..0,
                body: 0..0,
                unread: None,
                extent: 0,
            });
        }
    }

    /// The token that stands for `name`, if any does.
    pub(crate) fn expand_dynamic(&mut self, dynamic: Dynamic, name: Token) -> Option<Token> {
        let number = |value: u32| Token { kind: TokenKind::Number, text: Name::new(&value.to_string()), ..name };
        let string =
            |bytes: &[u8]| Token { kind: TokenKind::String, text: Name::from_bytes(&text::quoted(bytes)), ..name };
        let file =
            || self.diagnostics.sources().line_mark(name.location).map_or(Name::EMPTY, |mark| mark.file).as_bytes();
        Some(match dynamic {
            Dynamic::Line => number(self.diagnostics.sources().position(name.location).map_or(0, |at| at.line)),
            Dynamic::File => string(&self.options.prefix_map.apply(file())),
            Dynamic::FileName => string(file().rsplit(|&byte| byte == b'/').next().unwrap_or_default()),
            Dynamic::BaseFile => string(&self.options.prefix_map.apply(self.files.all[0].path.as_bytes())),
            Dynamic::IncludeLevel => number(self.includers.len() as u32),
            Dynamic::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Dynamic::Date | Dynamic::Time | Dynamic::Timestamp => string(self.time_text(dynamic, name).as_bytes()),
            // In an argument, it waits until the argument takes its place in the stream.
            Dynamic::Pragma if self.expander.argument_depth > 0 || self.lexer.in_directive || self.is_in_operator => {
                name
            }
            Dynamic::Pragma => return self.pragma_operator(name).err().map(|_| name),
            _ if self.is_in_operator => name,
            _ => {
                self.is_in_operator = true;
                let value = self.has_operator(dynamic, name);
                self.is_in_operator = false;
                number(value.unwrap_or(0))
            }
        })
    }

    fn has_operator(&mut self, operator: Dynamic, name: Token) -> Outcome<u32> {
        self.expect(TokenKind::LeftParenthesis)?;
        let value = match operator {
            Dynamic::HasEmbed => return self.has_embed(name),
            Dynamic::Has(feature) => {
                let first = self.expanded_token();
                let name = self.scoped_name(first)?;
                let mut described = self.options.builtins.iter().filter(|builtin| builtin.is_on);
                let is_described = feature == crate::Feature::Builtin && described.any(|it| it.name.as_str() == name);
                (self.options.has_feature)(feature, &name, &self.options.dialect).max(is_described.into())
            }
            _ => {
                if !self.lexer.in_directive {
                    self.diagnostics
                        .error(name.location, format!("\"{}\" used outside of preprocessing directive", name.text));
                }
                let header = self.header_name(name.word())?;
                let search = self.search_for(&header, operator == Dynamic::HasIncludeNext);
                matches!(self.files.find(&self.options.search_path, search, &header.name), Ok(Some(_))).into()
            }
        };
        self.expect(TokenKind::RightParenthesis).map(|()| value)
    }

    /// Whether the next token is `kind`. It is left to be read.
    pub(crate) fn is_next(&mut self, kind: TokenKind) -> bool {
        let token = self.expanded_token();
        if token.kind != TokenKind::End {
            self.expander.pending.push(token);
        }
        token.kind == kind
    }

    /// `identifier` or `identifier :: identifier`, which starts at `first`.
    pub(crate) fn scoped_name(&mut self, first: Token) -> Outcome<String> {
        if first.kind != TokenKind::Identifier {
            return self.expected(first, "an identifier");
        } else if !self.is_next(TokenKind::Colon) {
            return Ok(first.word().to_owned());
        }
        self.expect(TokenKind::Colon)?;
        self.expect(TokenKind::Colon)?;
        match self.expanded_token() {
            second if second.kind == TokenKind::Identifier => Ok(format!("{}::{}", first.text, second.text)),
            other => self.expected(other, "an identifier"),
        }
    }

    fn time_text(&mut self, dynamic: Dynamic, name: Token) -> String {
        let message = format!("macro \"{}\" might prevent reproducible builds", name.text);
        self.diagnostics.warning(Warning::DateTime, name.location, message);
        let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs());
        let now = *self.start_time.get_or_insert_with(|| seconds(SystemTime::now()));
        let modified = || as_path(self.files.all[self.file.index].path.as_bytes()).metadata()?.modified();
        let is_of_file = dynamic == Dynamic::Timestamp && self.options.fixed_time.is_none();
        let moment = if is_of_file { modified().map_or(now, seconds) } else { now };
        let (days, second) = (moment / 86400, moment % 86400);
        let (year, month, day) = calendar_date(days);
        let time = format!("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
        let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(days % 7) as usize];
        match dynamic {
            Dynamic::Date => format!("{month} {day:2} {year}"),
            Dynamic::Time => time,
            _ => format!("{weekday} {month} {day:2} {time} {year}"),
        }
    }
}

/// The year, month and day that are `days` after the first of January 1970.
fn calendar_date(mut days: u64) -> (u64, &'static str, u64) {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let (mut year, mut month) = (1970u64, 0);
    loop {
        let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            return (year, MONTHS[month], days + 1);
        }
        days -= length;
        (year, month) = (year + month as u64 / 11, (month + 1) % 12);
    }
}
