//! `.file`, `.loc` and the `.cfi_` directives.

use rcc_base::Name;
use rcc_machine::Field;

use super::{Parser, Result, fault_at};
use crate::object::{Definition, Frames, Insertion, Place, Pointer, Procedure, Value};
use crate::{Cfi, Line, dwarf_number};

/// The registers from this one on, such as `vl`, are also CSRs.
const FIRST_CONTROL_REGISTER: usize = 96;

impl Parser<'_, '_> {
    /// `.file "NAME"`, or `.file NUMBER "DIRECTORY" "NAME" md5 SUM`.
    pub(super) fn file(&mut self) -> Result {
        if self.cursor.peek() == Some(b'"') {
            self.assembler.object.file_name = Some(Name::from_bytes(&self.string()?));
            return Ok(());
        }
        let (number, first) = (self.unsigned()?, self.string()?);
        let (directory, name) =
            if self.cursor.peek() == Some(b'"') { (first, self.string()?) } else { (Vec::new(), first) };
        if self.cursor.eat_word(b"md5") {
            self.cursor.word();
        }
        // A source that describes itself is a compiler's output, and its own lines are of no interest.
        if self.assembler.options.source_lines.take().is_some() {
            self.assembler.object.lines = Default::default();
        }
        if let Some(listing) = &mut self.assembler.listing {
            let is_whole = directory.is_empty() || name.starts_with(b"/");
            listing.files.insert(number, if is_whole { name.clone() } else { [&directory[..], &name].join(&b'/') });
        }
        let outcome = self.assembler.object.lines.add_file(number, &directory, &name);
        self.check(outcome)
    }

    /// Under `-g`, gives the instruction that follows the line of the assembly source.
    #[inline]
    pub(super) fn note_source_line(&mut self) {
        if let Some(paths) = &self.assembler.options.source_lines
            && let Some(position) = self.assembler.diagnostics.sources().position(self.site(self.start).location)
        {
            let object = &mut self.assembler.object;
            object.lines.add_source_row(object.here(), position, paths);
        }
    }

    /// `.loc FILE LINE COLUMN OPTION...`
    pub(super) fn line(&mut self) -> Result {
        let is_statement = self.assembler.object.lines.last().is_none_or(|last| last.is_statement);
        let mut line = Line { file: self.unsigned()?, line: self.unsigned()?, is_statement, ..Line::default() };
        if self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            line.column = self.unsigned()?;
        }
        while !self.cursor.is_at_end() {
            let start = self.cursor.position;
            match self.cursor.word() {
                b"is_stmt" => line.is_statement = self.constant_in(0..=1)? != 0,
                b"discriminator" => line.discriminator = self.unsigned()?,
                b"prologue_end" => line.is_prologue_end = true,
                b"epilogue_begin" => line.is_epilogue_begin = true,
                b"view" => self.view()?,
                b"isa" => _ = self.unsigned()?,
                b"basic_block" => {}
                _ => return Err(fault_at(start, "unknown option of .loc")),
            }
        }
        self.assembler.listing.iter_mut().for_each(|listing| listing.add_source(line.file, line.line));
        let object = &mut self.assembler.object;
        let outcome = object.lines.add_row(object.here(), line);
        self.check(outcome)
    }

    /// A symbol that is to hold the row's number among those at its address, or a number that only asserts it.
    fn view(&mut self) -> Result {
        if matches!(self.cursor.peek(), Some(b'-' | b'0'..=b'9')) {
            return self.constant().map(drop);
        }
        let (name, object) = (self.symbol_name()?, &mut self.assembler.object);
        let (id, view) = (object.symbols.named(name), Value::constant(object.lines.view(object.here()) as i64));
        let outcome = object.symbols.define(id, Definition::Equal(view), false);
        self.check(outcome)
    }

    /// `name` is what follows `.cfi_`. `None` if there is no such directive.
    pub(super) fn frame_directive(&mut self, name: &str) -> Option<Result> {
        let cfa_offset = self.assembler.object.frames.cfa_offset;
        Some(match name {
            // A template is traced outside the procedure that the compiler will put round it.
            _ if self.assembler.trace.is_some() => self.ignore_rest(),
            "sections" => self.frame_sections(),
            "startproc" => self.start_procedure(),
            "endproc" => self.cfi(Cfi::EndProcedure),
            "remember_state" => self.cfi(Cfi::RememberState),
            "restore_state" => self.cfi(Cfi::RestoreState),
            "def_cfa" => self.with_offset(|register, offset| Cfi::DefineCfa { register, offset }),
            "def_cfa_register" => self.for_registers(Cfi::DefineCfaRegister),
            "def_cfa_offset" => self.define_cfa_offset(0),
            "adjust_cfa_offset" => self.define_cfa_offset(cfa_offset),
            "offset" => self.with_offset(|register, offset| Cfi::Offset { register, offset }),
            "rel_offset" => {
                self.with_offset(|register, offset| Cfi::Offset { register, offset: offset.wrapping_sub(cfa_offset) })
            }
            "val_offset" => self.with_offset(|register, offset| Cfi::ValueOffset { register, offset }),
            "restore" => self.for_registers(Cfi::Restore),
            "undefined" => self.for_registers(Cfi::Undefined),
            "same_value" => self.for_registers(Cfi::SameValue),
            "register" => self.held_in(),
            "escape" => self.list(Self::escape),
            "label" => self.symbol_name().and_then(|name| {
                let id = self.assembler.object.symbols.named(name);
                self.frames(|frames, here| frames.insert(here, Insertion::Label(id)))
            }),
            "val_encoded_addr" => self.encoded_address(),
            "signal_frame" => self.describe_procedure(Ok(true), |procedure| &mut procedure.common.is_signal_frame),
            "return_column" => {
                let column = self.frame_register();
                self.describe_procedure(column, |procedure| &mut procedure.common.return_column)
            }
            "personality" => {
                let pointer = self.pointer();
                self.describe_procedure(pointer, |procedure| &mut procedure.common.personality)
            }
            "lsda" => {
                let pointer = self.pointer();
                self.describe_procedure(pointer, |procedure| &mut procedure.language_data)
            }
            _ => return None,
        })
    }

    fn frames(&mut self, action: impl FnOnce(&mut Frames, Place) -> std::result::Result<(), &'static str>) -> Result {
        let here = self.assembler.object.here();
        let outcome = action(&mut self.assembler.object.frames, here);
        self.check(outcome)
    }

    fn cfi(&mut self, cfi: Cfi) -> Result {
        self.frames(|frames, here| frames.apply(cfi, here))
    }

    fn start_procedure(&mut self) -> Result {
        self.assembler.reader.procedure_site = self.site(self.start);
        if self.cursor.eat_word(b"simple") { self.frames(Frames::start) } else { self.cfi(Cfi::StartProcedure) }
    }

    fn describe_procedure<T>(&mut self, value: Result<T>, property: impl FnOnce(&mut Procedure) -> &mut T) -> Result {
        let value = value?;
        self.frames(|frames, _| frames.procedure().map(|procedure| *property(procedure) = value))
    }

    fn frame_sections(&mut self) -> Result {
        let frames = &mut self.assembler.object.frames;
        (frames.omits_eh_frame, frames.has_debug_frame) = (true, false);
        self.list(|parser| {
            if parser.cursor.eat_word(b".eh_frame") {
                parser.assembler.object.frames.omits_eh_frame = false;
            } else if parser.cursor.eat_word(b".debug_frame") {
                parser.assembler.object.frames.has_debug_frame = true;
            } else if !parser.cursor.eat_word(b".sframe") {
                return Err(parser.expected("'.eh_frame' or '.debug_frame'"));
            }
            Ok(())
        })
    }

    /// The name of a register or of a CSR, or its number in DWARF.
    fn frame_register(&mut self) -> Result<u32> {
        const FIRST_CSR: u32 = 4096;
        let (machine, word) = (self.machine, super::lossy(self.cursor.peek_word()));
        if word.starts_with(|first: char| first.is_ascii_lowercase())
            && self.register_named(word.as_bytes()).is_none_or(|register| register.index() >= FIRST_CONTROL_REGISTER)
            && let Some(number) =
                machine.find::<Field>("csr").and_then(|csr| machine.keyword_value(&machine[csr], &word))
        {
            self.cursor.word();
            return Ok(FIRST_CSR + number as u32);
        }
        let Some(register) = self.register_named(self.cursor.peek_word()) else { return self.unsigned() };
        self.cursor.word();
        Ok(dwarf_number(register))
    }

    fn for_registers(&mut self, cfi: fn(u32) -> Cfi) -> Result {
        self.list(|parser| parser.frame_register().and_then(|register| parser.cfi(cfi(register))))
    }

    fn with_offset(&mut self, cfi: impl Fn(u32, i64) -> Cfi) -> Result {
        let register = self.frame_register()?;
        self.expect(b',')?;
        let offset = self.constant()?;
        self.cfi(cfi(register, offset))
    }

    fn define_cfa_offset(&mut self, base: i64) -> Result {
        let offset = self.constant()?;
        self.cfi(Cfi::DefineCfaOffset(base.wrapping_add(offset)))
    }

    fn held_in(&mut self) -> Result {
        let register = self.frame_register()?;
        self.expect(b',')?;
        let holder = self.frame_register()?;
        self.cfi(Cfi::HeldIn { register, holder })
    }

    fn encoded_address(&mut self) -> Result {
        let register = self.frame_register()?;
        self.expect(b',')?;
        let pointer = self.pointer()?.ok_or_else(|| self.fault("this needs an address"))?;
        self.frames(|frames, here| frames.insert(here, Insertion::Address { register, pointer }))
    }

    fn escape(&mut self) -> Result {
        let byte = self.constant()? as u8;
        self.frames(|frames, here| frames.escape(here, &[byte]))
    }

    /// An encoding and an address, or the encoding that means none.
    fn pointer(&mut self) -> Result<Option<Pointer>> {
        const OMITTED: u8 = 0xff;
        let (start, encoding) = (self.cursor.position, self.constant_in(0..=0xff)? as u8);
        if encoding == OMITTED {
            return Ok(None);
        } else if Pointer::size(encoding, true).is_none() {
            return Err(fault_at(start, format!("the encoding {encoding:#x} is not supported")));
        }
        self.expect(b',')?;
        Ok(Some(Pointer { encoding, value: self.expression()? }))
    }
}
