//! Asm statements, and asm at file scope.

use rcc_base::{Location, Name};
use rcc_preprocess::TokenKind;

use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::{Asm, AsmOperand, Qualifiers};

impl Parser<'_> {
    /// 'asm' '(' string-literal ')' ';'
    pub(super) fn file_scope_asm(&mut self) -> Parsed<()> {
        self.advance();
        let location = self.peek(1).location;
        let text = self.parenthesized(Self::template)?;
        self.check.file_scope_asm(text, location);
        self.expect(TokenKind::Semicolon)
    }

    /// After 'asm': ('volatile' | 'inline' | 'goto')* '(' string-literal (':' outputs (':' inputs (':' clobbers
    /// (':' labels)?)?)?)? ')'
    pub(super) fn asm_statement(&mut self, location: Location) -> Parsed<()> {
        let mut asm = Asm::default();
        self.asm_qualifiers(&mut asm);
        let location = self.level_with(location, self.token.location);
        self.expect(TokenKind::LeftParenthesis)?;
        asm.template_location = self.token.location;
        asm.template = self.template()?;
        asm.is_basic = !self.at(TokenKind::Colon);
        self.asm_section(|parser| parser.asm_operand().map(|operand| asm.outputs.push(operand)))?;
        self.asm_section(|parser| parser.asm_operand().map(|operand| asm.inputs.push(operand)))?;
        self.asm_section(|parser| {
            let location = parser.token.location;
            parser.string_text().map(|name| asm.clobbers.push((name, location)))
        })?;
        if asm.is_goto {
            self.expect(TokenKind::Colon)?;
            self.separated(|parser| {
                parser.identifier().map(|name| asm.labels.extend(parser.check.jump_target(name.text, name.location)))
            })?;
        }
        self.expect(TokenKind::RightParenthesis)?;
        self.check.asm_statement(asm, location);
        Ok(())
    }

    /// Where the keyword stands beside its parenthesis, though it may come from a macro such as `#define asm __asm__`.
    fn level_with(&self, keyword: Location, parenthesis: Location) -> Location {
        let sources = self.check.diagnostics.sources();
        let mut trail = std::iter::successors(Some(keyword), |&inner| Some(sources.invocation(inner)?.1));
        trail.find(|&place| sources.invocation(place) == sources.invocation(parenthesis)).unwrap_or(keyword)
    }

    fn template(&mut self) -> Parsed<Name> {
        let tokens = self.string_tokens()?;
        if tokens.len() > 1 {
            let literals = tokens.iter().map(|token| (token.location, token.text)).collect();
            self.check.diagnostics.sources_mut().add_joined_string(literals);
        }
        Ok(self.check.string_text(&tokens))
    }

    fn asm_qualifiers(&mut self, asm: &mut Asm) {
        loop {
            let flag = match self.keyword {
                Some(Keyword::Qualifier(Qualifiers::VOLATILE)) => &mut asm.is_volatile,
                Some(Keyword::Inline) => &mut asm.is_inline,
                Some(Keyword::Goto) => &mut asm.is_goto,
                _ => return,
            };
            let qualifier = self.advance();
            if std::mem::replace(flag, true) {
                self.check.error(qualifier.location, format!("duplicate 'asm' qualifier '{}'", qualifier.text));
            }
        }
    }

    /// (':' (item (',' item)*)?)?
    fn asm_section(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let has_items =
            self.eat(TokenKind::Colon) && !self.at(TokenKind::Colon) && !self.at(TokenKind::RightParenthesis);
        if has_items { self.separated(item) } else { Ok(()) }
    }

    /// ('[' identifier ']')? string-literal '(' expression ')'
    fn asm_operand(&mut self) -> Parsed<AsmOperand> {
        let mut name = Name::EMPTY;
        if self.eat(TokenKind::LeftBracket) {
            name = self.identifier()?.text;
            self.expect(TokenKind::RightBracket)?;
        }
        let location = self.token.location;
        // The checker fills in the constraint, once it has the names of all the operands.
        let (spelling, constraint) = (self.string_text()?, Default::default());
        Ok(AsmOperand { name, spelling, constraint, location, expression: self.parenthesized(Self::expression)? })
    }
}
