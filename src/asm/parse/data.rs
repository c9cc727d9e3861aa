//! Directives that write data or padding.

use rcc_machine::{RelocationType, Role};
use rustc_apfloat::{Float, Round};

use super::explain::unknown;
use super::expression::parse_number;
use super::{Parser, Result, fault_at, lossy};
use crate::object::{Pattern, SIZE_LIMIT, Value};

/// The greatest alignments, as powers of two. Code is padded in full, for the linker to trim.
const DATA_ALIGNMENT_LIMIT: i64 = 31;
const CODE_ALIGNMENT_LIMIT: i64 = 24;

/// A decimal or hexadecimal floating-point number, `inf` or `nan`.
pub(super) fn parse_float<F: Float>(text: &[u8]) -> Option<F> {
    const LENGTH_LIMIT: usize = 2000;
    let text = std::str::from_utf8(text).ok().filter(|text| text.len() <= LENGTH_LIMIT)?.to_ascii_lowercase();
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let number = match magnitude {
        "inf" | "infinity" => F::INFINITY,
        "snan" => F::from_bits((1 << (F::BITS - 1)) - 1 - (1 << (F::PRECISION - 2))),
        // GNU as sets every bit of the fraction.
        "nan" | "qnan" => F::from_bits((1 << (F::BITS - 1)) - 1),
        _ if magnitude.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            F::from_str_r(magnitude, Round::NearestTiesToEven).ok()?.value
        }
        _ => return None,
    };
    Some(if text.starts_with('-') { -number } else { number })
}

impl Parser<'_, '_> {
    pub(super) fn integers(&mut self, size: u8) -> Result {
        self.list(|parser| {
            // As in GNU as, an operand that is left out between commas is zero.
            let (start, is_empty) = (parser.cursor.position, parser.cursor.peek() == Some(b','));
            let value = if is_empty { Value::default() } else { parser.expression()? };
            if let Some(constant) =
                value.as_constant().filter(|constant| size < 8 && !matches!(constant >> (8 * size), 0 | -1))
            {
                parser.warn(start, format!("{constant:#x} is truncated to {} bits", 8 * size))?;
            }
            let site = parser.site(start);
            parser.assembler.object.datum(size, value, site);
            Ok(())
        })
    }

    pub(super) fn octas(&mut self) -> Result {
        self.list(|parser| {
            let mut after = parser.cursor;
            let value = match parse_number(after.word()) {
                Some(number) if matches!(after.peek(), None | Some(b',')) => {
                    parser.cursor = after;
                    number
                }
                _ => i128::from(parser.constant()?) as u128,
            };
            parser.assembler.object.data(&value.to_le_bytes());
            Ok(())
        })
    }

    pub(super) fn thread_offsets(&mut self, size: u8) -> Result {
        self.list(|parser| parser.expression().map(|value| parser.assembler.object.thread_offset(size, value)))
    }

    pub(super) fn leb128s(&mut self, is_signed: bool) -> Result {
        self.list(|parser| {
            let (site, value) = (parser.site(parser.cursor.position), parser.expression()?);
            parser.assembler.object.leb128(value, is_signed, site);
            Ok(())
        })
    }

    pub(super) fn floats<F: Float>(&mut self) -> Result {
        self.list(|parser| {
            let bits = parser.float_bits::<F>()?;
            parser.assembler.object.data(&bits.to_le_bytes()[..F::BITS / 8]);
            Ok(())
        })
    }

    /// A number, perhaps after a prefix such as `0f`, or `:` and its bits in hexadecimal, the highest first.
    pub(super) fn float_bits<F: Float>(&mut self) -> Result<u128> {
        let (start, item) = (self.cursor.position, self.cursor.item());
        let text = match item {
            [b'0', letter, rest @ ..] if letter.is_ascii_alphabetic() && !b"xX".contains(letter) => rest,
            [b'0', _, rest @ ..] if rest.starts_with(b":") => rest,
            _ => item,
        };
        let bits = match text.strip_prefix(b":").map(|digits| lossy(digits).replace('_', "")) {
            Some(digits) => (F::BITS.checked_sub(4 * digits.len()))
                .and_then(|missing| Some(u128::from_str_radix(&digits, 16).ok()? << missing)),
            None => parse_float::<F>(text).map(F::to_bits),
        };
        bits.ok_or_else(|| fault_at(start, format!("'{}' is not a floating-point number", lossy(item))))
    }

    /// Strings with no comma between them are joined.
    pub(super) fn strings(&mut self, width: usize, is_terminated: bool) -> Result {
        self.list(|parser| {
            let mut bytes = parser.string()?;
            while parser.cursor.peek() == Some(b'"') {
                bytes.extend(parser.string()?);
            }
            bytes.extend(is_terminated.then_some(0));
            if width > 1 {
                bytes =
                    bytes.into_iter().flat_map(|byte| u64::from(byte).to_le_bytes().into_iter().take(width)).collect();
            }
            parser.assembler.object.data(&bytes);
            Ok(())
        })
    }

    /// The next operand, unless it is left out.
    pub(super) fn optional_constant(&mut self) -> Result<Option<i64>> {
        let is_given = self.cursor.eat(b',') && !matches!(self.cursor.peek(), None | Some(b','));
        is_given.then(|| self.constant()).transpose()
    }

    fn optional_byte(&mut self) -> Result<Pattern> {
        Ok(Pattern { value: self.optional_constant()?.unwrap_or(0) as u64 & 0xff, width: 1 })
    }

    /// `.space COUNT, BYTE`
    pub(super) fn space(&mut self) -> Result {
        let (count, pattern) = (self.expression()?, self.optional_byte()?);
        self.repeat_pattern(count, pattern)
    }

    /// `.fill COUNT, SIZE, VALUE`. Only the value's low four bytes count.
    pub(super) fn fill(&mut self) -> Result {
        let (count, width) = (self.expression()?, self.optional_constant()?.unwrap_or(1).clamp(0, 8) as u8);
        let value = u64::from(self.optional_constant()?.unwrap_or(0) as u32);
        if width == 0 { Ok(()) } else { self.repeat_pattern(count, Pattern { value, width }) }
    }

    pub(super) fn repeat_pattern(&mut self, count: Value, pattern: Pattern) -> Result {
        let (count, site) = (self.known(count).map_or(count, Value::constant), self.site(self.start));
        if let Some(..0) = count.as_constant() {
            return self.warn(self.start, "the count is negative, so nothing is written".into());
        }
        self.assembler.object.fill(count, pattern, site);
        Ok(())
    }

    /// `.nop SIZE`: at least one instruction that does nothing, and at least that many bytes of them.
    pub(super) fn nops(&mut self) -> Result {
        let size = if self.cursor.is_at_end() { 1 } else { self.constant_in(0..=1 << 16)?.max(1) as u32 };
        let Some(nop) = self.machine.opcode_with_role(Role::NoOperation) else { return Ok(()) };
        self.spend(2 * size as usize)?;
        for _ in 0..size.div_ceil(self.assembler.settings.encoder.size(nop, &[]).unwrap_or(4)) {
            let _ = self.assembler.instruction(nop, &[], Default::default());
        }
        Ok(())
    }

    /// `.org PLACE, BYTE`
    pub(super) fn origin(&mut self) -> Result {
        let (target, pattern) = (self.expression()?, self.optional_byte()?);
        self.move_to(target, pattern)
    }

    pub(super) fn move_to(&mut self, target: Value, pattern: Pattern) -> Result {
        let site = self.site(self.start);
        if self.assembler.absolute_offset.is_some() {
            let offset = self.known(target).ok_or_else(|| self.fault("this offset is not a constant"))?;
            self.assembler.absolute_offset = Some(offset);
        } else if self.assembler.trace.is_none() {
            self.assembler.object.origin(target, pattern, site);
        }
        Ok(())
    }

    /// `.balign BYTES, FILL, MOST`, or with a power of two.
    pub(super) fn align(&mut self, is_power: bool, width: u8) -> Result {
        let (start, is_code) = (self.cursor.position, self.assembler.object.section().is_code());
        let limit = if is_code { CODE_ALIGNMENT_LIMIT } else { DATA_ALIGNMENT_LIMIT };
        let alignment = match is_power {
            _ if self.cursor.is_at_end() => 1,
            true => 1 << self.constant_in(0..=limit)?,
            false => self.constant_in(0..=1 << limit)?.max(1) as u64,
        };
        if !alignment.is_power_of_two() {
            return Err(fault_at(start, format!("the alignment {alignment} is not a power of two")));
        }
        let pattern = self.optional_constant()?.map(|value| Pattern { value: value as u64, width });
        let most = self.optional_constant()?.filter(|&most| most > 0).map_or(u64::MAX, |most| most as u64);
        if let Some(offset) = &mut self.assembler.absolute_offset {
            let padding = offset.wrapping_neg() as u64 & (alignment - 1);
            *offset = offset.wrapping_add_unsigned(if padding <= most { padding } else { 0 });
            return Ok(());
        }
        self.spend(if is_code { alignment as usize / 4 } else { 0 })?;
        self.assembler.watch.note_alignment(self.assembler.object.current, alignment);
        if self.assembler.trace.is_none() {
            self.assembler.object.align(alignment, pattern, most, self.assembler.settings.relaxes);
        }
        Ok(())
    }

    /// `.incbin "FILE", SKIP, COUNT`
    pub(super) fn include_binary(&mut self) -> Result {
        let (_, bytes) = self.read_named_file(SIZE_LIMIT)?;
        let (skip, count) = (self.optional_constant()?.unwrap_or(0), self.optional_constant()?);
        let rest = usize::try_from(skip).ok().and_then(|skip| bytes.get(skip..));
        let wanted = rest.and_then(|rest| count.map_or(Some(rest), |count| rest.get(..usize::try_from(count).ok()?)));
        let wanted = wanted.ok_or_else(|| self.fault(format!("the file has only {} bytes", bytes.len())))?;
        self.spend(bytes.len() / 32)?;
        self.assembler.object.data(wanted);
        Ok(())
    }

    /// `.reloc PLACE, TYPE, VALUE`
    pub(super) fn relocation(&mut self) -> Result {
        let offset = self.expression()?;
        self.expect(b',')?;
        let (start, name) = (self.cursor.position, lossy(self.cursor.word()).replace("BFD_RELOC_", "R_RISCV_"));
        let kind = self.machine.find::<RelocationType>(&name);
        let kind = kind
            .ok_or_else(|| fault_at(start, unknown("relocation", &name, "", self.machine.names::<RelocationType>())))?;
        let value = if self.cursor.eat(b',') { self.expression()? } else { Value::default() };
        let site = self.site(self.start);
        self.assembler.object.explicit_relocation(offset, self.machine[kind], value, site);
        Ok(())
    }
}
