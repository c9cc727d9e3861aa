//! Writes instructions and their parts as text. `-S` prints a great deal, so this avoids the formatting machinery.

use rcc_machine::{Field, FieldKind, Machine, OpcodeId};

use crate::{Address, Operand, Symbol};

/// Something that can be appended to assembly text.
pub(crate) trait Print {
    fn print(self, text: &mut Vec<u8>);
}

/// Appends each of its arguments to the first.
macro_rules! put {
    ($text:expr, $($item:expr),+) => {{ $($crate::print::Print::print($item, $text);)+ }};
}
pub(crate) use put;

impl Print for &[u8] {
    #[inline]
    fn print(self, text: &mut Vec<u8>) {
        text.extend_from_slice(self);
    }
}

impl Print for &str {
    #[inline]
    fn print(self, text: &mut Vec<u8>) {
        text.extend_from_slice(self.as_bytes());
    }
}

impl Print for rcc_base::Name {
    fn print(self, text: &mut Vec<u8>) {
        text.extend_from_slice(self.as_bytes());
    }
}

impl Print for u64 {
    fn print(mut self, text: &mut Vec<u8>) {
        let start = text.len();
        loop {
            text.push(b'0' + (self % 10) as u8);
            self /= 10;
            if self == 0 {
                return text[start..].reverse();
            }
        }
    }
}

impl Print for u32 {
    fn print(self, text: &mut Vec<u8>) {
        u64::from(self).print(text);
    }
}

impl Print for i64 {
    fn print(self, text: &mut Vec<u8>) {
        put!(text, if self < 0 { "-" } else { "" }, self.unsigned_abs());
    }
}

impl Print for Symbol {
    fn print(self, text: &mut Vec<u8>) {
        match self {
            Symbol::Named(name) => put!(text, name),
            Symbol::Label(label) => put!(text, ".L", label.0),
            Symbol::Here => put!(text, "."),
            Symbol::Entry(index) => put!(text, ".Lentry", index),
        }
    }
}

/// Without its operator.
impl Print for Address {
    fn print(self, text: &mut Vec<u8>) {
        self.symbol.print(text);
        if self.addend != 0 {
            put!(text, if self.addend > 0 { "+" } else { "" }, self.addend);
        }
    }
}

/// Bytes as a string literal.
pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl Print for Quoted<'_> {
    fn print(self, text: &mut Vec<u8>) {
        text.push(b'"');
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' => text.extend([b'\\', byte]),
                b'\n' => text.extend(b"\\n"),
                b'\t' => text.extend(b"\\t"),
                b' '..=b'~' => text.push(byte),
                _ => text.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
            }
        }
        text.push(b'"');
    }
}

/// Writes the mnemonic, a tab and the operands. `number` writes those that are numbers and have no keyword.
pub(crate) fn instruction(
    text: &mut Vec<u8>,
    machine: &Machine,
    opcode: OpcodeId,
    operands: &[Operand],
    mut number: impl FnMut(&mut Vec<u8>, &Field, i64),
) {
    let opcode = &machine[opcode];
    put!(text, &machine[opcode.mnemonic], if operands.is_empty() { "" } else { "\t" });
    let places = &machine[opcode.operands];
    // An optional operand is left out only if it is the only one, as a rounding mode or a mask is.
    let mut optional = places.iter().filter_map(|place| machine[place.field].default);
    let last_default = places.last().and_then(|place| machine[place.field].default).map(Operand::Integer);
    let is_omitted = last_default.is_some() && operands.last().copied() == last_default && optional.nth(1).is_none();
    for (place, &operand) in places.iter().zip(&operands[..operands.len() - usize::from(is_omitted)]) {
        let field = &machine[place.field];
        put!(text, &machine[place.prefix]);
        match operand {
            Operand::Register(register) => put!(text, machine.register_name(register)),
            Operand::Integer(value) => match machine.keyword_name(field, value) {
                Some(keyword) => put!(text, keyword),
                None => number(text, field, value),
            },
            Operand::Address(address) => match address.operator {
                Some(operator) => put!(text, "%", &machine[machine[operator].name], "(", address, ")"),
                None => put!(text, address),
            },
        }
    }
    let last_prefix = match places.last() {
        Some(place) if is_omitted => machine.split_prefix(place).0,
        _ => "",
    };
    put!(text, last_prefix, &machine[opcode.suffix]);
}

/// Writes a number as an assembler reads it back.
pub(crate) fn plain_number(text: &mut Vec<u8>, field: &Field, value: i64) {
    match field.kind {
        FieldKind::PcRelative => put!(text, Address::new(Symbol::Here, value)),
        _ => put!(text, value),
    }
}

/// An instruction as an assembler reads it.
pub fn instruction_text(machine: &Machine, opcode: OpcodeId, operands: &[Operand]) -> String {
    let mut text = Vec::new();
    instruction(&mut text, machine, opcode, operands, plain_number);
    String::from_utf8_lossy(&text).replace('\t', " ")
}
