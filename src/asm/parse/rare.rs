//! The directives that come from other assemblers and older tools, and that few sources use.

use ::object::elf;
use rcc_base::Name;
use rustc_apfloat::Float;

use super::{Parser, Result, lossy};
use crate::object::{Pattern, Value};
use crate::{Contents, Section, SymbolType};

/// `.fail` with a number from this one on is only a warning.
const LEAST_WARNING_NUMBER: i64 = 500;
const BASE64_DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BASE64_DIGIT_BITS: u32 = 6;

impl Parser<'_, '_> {
    /// `.ds COUNT, FILL` and `.dcb COUNT, FILL`, with units of `width` bytes.
    pub(super) fn block(&mut self, width: u8) -> Result {
        let (count, value) = (self.expression()?, self.optional_constant()?.unwrap_or(0));
        self.repeat_pattern(count, Pattern { value: value as u64, width })
    }

    /// `.ds.x COUNT`, whose units are of 12 bytes.
    pub(super) fn extended_block(&mut self) -> Result {
        let count = self.constant()?;
        self.repeat_pattern(Value::constant(count.saturating_mul(12)), Pattern::ZERO)
    }

    pub(super) fn float_block<F: Float>(&mut self) -> Result {
        let count = self.expression()?;
        let value = if self.cursor.eat(b',') { self.float_bits::<F>()? as u64 } else { 0 };
        self.repeat_pattern(count, Pattern { value, width: (F::BITS / 8) as u8 })
    }

    pub(super) fn base64(&mut self) -> Result {
        self.list(|parser| {
            let (mut bytes, mut bits, mut count) = (Vec::new(), 0u32, 0);
            for letter in parser.string()?.into_iter().filter(|&letter| letter != b'=') {
                let digit = BASE64_DIGITS.iter().position(|&digit| digit == letter);
                let digit = digit.ok_or_else(|| parser.fault("this is not Base64"))?;
                (bits, count) = (bits << BASE64_DIGIT_BITS | digit as u32, count + BASE64_DIGIT_BITS);
                if count >= u8::BITS {
                    count -= u8::BITS;
                    bytes.push((bits >> count) as u8);
                }
            }
            parser.assembler.object.data(&bytes);
            Ok(())
        })
    }

    pub(super) fn fail(&mut self) -> Result {
        let number = self.constant()?;
        let message = format!(".fail {number} encountered");
        if number >= LEAST_WARNING_NUMBER { self.warn(self.start, message) } else { Err(self.fault(message)) }
    }

    /// `.errif` and `.warnif`.
    pub(super) fn complain_if(&mut self, is_error: bool) -> Result {
        let message = format!("'{}' holds", lossy(self.cursor.rest().trim_ascii_end()));
        match self.constant()? {
            0 => Ok(()),
            _ if is_error => Err(self.fault(message)),
            _ => self.warn(self.start, message),
        }
    }

    /// `.tls_common NAME, SIZE, ALIGNMENT`
    pub(super) fn thread_common(&mut self) -> Result {
        let before = self.cursor;
        let name = self.symbol_name()?;
        self.assembler.object.symbols.entry(name).kind = SymbolType::ThreadLocal;
        self.cursor = before;
        self.common(false)
    }

    pub(super) fn attach_to_group(&mut self) -> Result {
        let name = self.symbol_name()?;
        self.assembler.object.join_group(name, false);
        Ok(())
    }

    /// The linker is to keep one section of this name.
    pub(super) fn link_once(&mut self) -> Result {
        let name = self.assembler.object.section().name;
        self.assembler.object.join_group(name, true);
        self.ignore_rest()
    }

    /// `.version "TEXT"`: a note with that name.
    pub(super) fn version_note(&mut self) -> Result {
        const NT_VERSION: u32 = 1;
        let (mut name, object) = (self.string()?, &mut self.assembler.object);
        name.push(0);
        let header = [name.len() as u32, 0, NT_VERSION].map(u32::to_le_bytes).concat();
        name.resize(name.len().next_multiple_of(4), 0);
        let part =
            object.part_of(Section { kind: elf::SHT_NOTE, ..Section::new(Name::new(".note"), Contents::Unloaded) });
        let previous = std::mem::replace(&mut object.current, part);
        object.align(4, Some(Pattern::ZERO), u64::MAX, false);
        object.data(&[header, name].concat());
        object.current = previous;
        Ok(())
    }

    /// `.gnu_attribute TAG, VALUE`
    pub(super) fn gnu_attribute(&mut self) -> Result {
        self.warn(self.start, "no GNU attribute is defined for RISC-V, so this is left out".into())?;
        self.ignore_rest()
    }

    pub(super) fn stabs(&mut self) -> Result {
        self.warn(self.start, "stabs are left out; only DWARF is written".into())?;
        self.ignore_rest()
    }

    /// `.mri` and `.bundle_align_mode`, of which only the setting 0 exists for RISC-V.
    pub(super) fn absent_mode(&mut self) -> Result {
        self.constant_in(0..=0).map(drop)
    }

    /// `.list` and `.nolist`.
    pub(super) fn suppress_listing(&mut self, change: i32) -> Result {
        if let Some(listing) = &mut self.assembler.listing {
            listing.suppression = listing.suppression.saturating_add(change);
        }
        self.ignore_rest()
    }
}
