//! The syntax of an asm template: text, and references to operands and labels.

use std::ops::Range;

use super::{AsmData, AsmOperandKind};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TemplatePart {
    Text(&'static [u8]),
    /// `%=`: a number that is different for each asm in the output.
    UniqueNumber,
    Operand {
        index: usize,
        modifier: Option<char>,
    },
    /// By its position among the statement's labels.
    Label(usize),
}

/// A fault, at a byte of the template.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct TemplateError {
    pub offset: usize,
    pub message: String,
}

impl AsmData {
    /// Each part, with the bytes of the template that it stands for.
    pub fn template_parts(&self) -> Result<Vec<(TemplatePart, Range<usize>)>, TemplateError> {
        let template = self.template.as_bytes();
        let mut parts = Vec::new();
        let mut offset = 0;
        while offset < template.len() {
            let rest = &template[offset..];
            let (part, length) = match rest.iter().position(|&byte| byte == b'%' && !self.is_basic) {
                Some(0) => self.escape(rest).map_err(|message| TemplateError { offset, message })?,
                Some(length) => (TemplatePart::Text(&rest[..length]), length),
                None => (TemplatePart::Text(rest), rest.len()),
            };
            parts.push((part, offset..offset + length));
            offset += length;
        }
        Ok(parts)
    }

    /// Reads what starts with `%`, and returns it with its length.
    fn escape(&self, text: &'static [u8]) -> Result<(TemplatePart, usize), String> {
        let (modifier, start) = match text.get(1) {
            Some(b'%' | b'{' | b'|' | b'}') => return Ok((TemplatePart::Text(&text[1..2]), 2)),
            Some(b'=') => return Ok((TemplatePart::UniqueNumber, 2)),
            Some(&letter) if letter.is_ascii_alphabetic() => (Some(char::from(letter)), 2),
            _ => (None, 1),
        };
        let rest = &text[start..];
        let (part, length) = match rest.first() {
            Some(b'[') => {
                let end = rest.iter().position(|&byte| byte == b']').ok_or("missing close brace for named operand")?;
                (self.named(&rest[1..end])?, end + 1)
            }
            Some(b'0'..=b'9') => {
                let digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
                let number = digits.clone().fold(0, |number, digit| (number * 10 + usize::from(digit - b'0')).min(999));
                (self.numbered(number)?, digits.count())
            }
            _ if modifier.is_some() => {
                return Err(
                    "invalid 'asm': operand number missing after %-letter; write '%%' for a percent sign".into()
                );
            }
            _ => return Err("invalid 'asm': invalid %-code".into()),
        };
        match part {
            TemplatePart::Operand { index, .. } => Ok((TemplatePart::Operand { index, modifier }, start + length)),
            label => Ok((label, start + length)),
        }
    }

    fn named(&self, name: &[u8]) -> Result<TemplatePart, String> {
        let operand = self.written_operands().iter().position(|operand| operand.name.as_bytes() == name);
        match (operand, self.labels.iter().position(|label| label.as_bytes() == name)) {
            (Some(index), _) if !name.is_empty() => Ok(TemplatePart::Operand { index, modifier: None }),
            (_, Some(label)) => Ok(TemplatePart::Label(label)),
            _ => Err(format!("undefined named operand '{}'", String::from_utf8_lossy(name))),
        }
    }

    /// As in GCC, each `+` operand has a second number after the inputs, and labels come last.
    fn numbered(&self, number: usize) -> Result<TemplatePart, String> {
        let operands = self.written_operands();
        let updated = (0..operands.len()).filter(|&index| {
            matches!(
                operands[index].kind,
                AsmOperandKind::Output { initial: Some(_), .. }
                    | AsmOperandKind::Memory { read: true, written: true, .. }
            )
        });
        let numbered = (0..operands.len()).chain(updated);
        let numbered = numbered.map(|index| TemplatePart::Operand { index, modifier: None });
        let part = numbered.chain((0..self.labels.len()).map(TemplatePart::Label)).nth(number);
        part.ok_or_else(|| "invalid 'asm': operand number out of range".into())
    }
}
