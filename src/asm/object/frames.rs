//! Call frame information: `.eh_frame` and `.debug_frame`.
//!
//! An operation is encoded as it arrives. The advances between operations wait until the code is laid out, and carry
//! relocations wherever the linker may shorten it.

use std::ops::Range;

use ::object::elf;
use rcc_base::Name;
use rcc_machine::Register;

use super::{Definition, FixupKind, Knowledge, Object, Place, Site, SymbolId, Value, push_leb128};
use crate::{Cfi, Contents, Section, dwarf_number};

const DATA_ALIGNMENT: i64 = -4;

/// DWARF's `DW_CFA_` operations. The first three hold an operand in their low six bits.
mod operation {
    pub const ADVANCE: u8 = 0x40;
    pub const OFFSET: u8 = 0x80;
    pub const RESTORE: u8 = 0xc0;
    pub const ADVANCE_1: u8 = 0x02;
    pub const OFFSET_EXTENDED: u8 = 0x05;
    pub const RESTORE_EXTENDED: u8 = 0x06;
    pub const UNDEFINED: u8 = 0x07;
    pub const SAME_VALUE: u8 = 0x08;
    pub const REGISTER: u8 = 0x09;
    pub const REMEMBER_STATE: u8 = 0x0a;
    pub const RESTORE_STATE: u8 = 0x0b;
    pub const DEFINE_CFA: u8 = 0x0c;
    pub const DEFINE_CFA_REGISTER: u8 = 0x0d;
    pub const DEFINE_CFA_OFFSET: u8 = 0x0e;
    pub const OFFSET_SIGNED: u8 = 0x11;
    pub const DEFINE_CFA_SIGNED: u8 = 0x12;
    pub const DEFINE_CFA_OFFSET_SIGNED: u8 = 0x13;
    pub const VALUE_OFFSET: u8 = 0x14;
    pub const VALUE_OFFSET_SIGNED: u8 = 0x15;
    pub const VALUE_EXPRESSION: u8 = 0x16;
}

/// An address, with the `DW_EH_PE_` encoding that it is to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub encoding: u8,
    pub value: Value,
}

impl Pointer {
    const PC_RELATIVE: u8 = 0x10;
    const PC_RELATIVE_WORD: u8 = 0x1b;

    /// `None` for an encoding that relocations cannot produce.
    pub fn size(encoding: u8, is_64_bit: bool) -> Option<u8> {
        match encoding & 0x67 {
            0 => Some(if is_64_bit { 8 } else { 4 }),
            format @ 2..=4 => Some(1 << (format - 1)),
            _ => None,
        }
    }
}

/// What stands among a procedure's operations, and is known only as the table is written.
#[derive(Clone, Copy)]
pub(crate) enum Insertion {
    /// `.cfi_label`.
    Label(SymbolId),
    /// `.cfi_val_encoded_addr`: the register holds this address.
    Address { register: u32, pointer: Pointer },
}

/// What procedures may share, as a CIE.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Common {
    pub return_column: u32,
    pub is_signal_frame: bool,
    pub personality: Option<Pointer>,
    data_encoding: Option<u8>,
    operations: Vec<u8>,
}

pub(crate) struct Procedure {
    pub common: Common,
    pub language_data: Option<Pointer>,
    code: Range<Place>,
    /// Runs of operations, each with the place from which it holds.
    steps: Vec<(Place, Range<u32>, Option<Insertion>)>,
}

#[derive(Default)]
pub(crate) struct Frames {
    pub omits_eh_frame: bool,
    pub has_debug_frame: bool,
    finished: Vec<Procedure>,
    open: Option<Procedure>,
    operations: Vec<u8>,
    /// The offset of the CFA from its register, and what `remember_state` has saved of it.
    pub cfa_offset: i64,
    remembered: Vec<i64>,
}

type Outcome<T = ()> = Result<T, &'static str>;

impl Frames {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn procedure(&mut self) -> Outcome<&mut Procedure> {
        self.open.as_mut().ok_or("this needs a .cfi_startproc before it")
    }

    /// Starts a procedure of which nothing is assumed.
    pub fn start(&mut self, here: Place) -> Outcome {
        let return_column = dwarf_number(Register::RETURN_ADDRESS);
        let common = Common {
            return_column,
            is_signal_frame: false,
            personality: None,
            data_encoding: None,
            operations: Vec::new(),
        };
        self.cfa_offset = 0;
        self.remembered.clear();
        let previous =
            self.open.replace(Procedure { common, language_data: None, code: here..here, steps: Vec::new() });
        previous.map_or(Ok(()), |_| Err("the last .cfi_startproc has no .cfi_endproc"))
    }

    pub fn apply(&mut self, cfi: Cfi, here: Place) -> Outcome {
        use operation::*;
        match cfi {
            Cfi::StartProcedure => {
                self.start(here)?;
                self.apply(Cfi::DefineCfaRegister(dwarf_number(Register::STACK_POINTER)), here)
            }
            Cfi::EndProcedure => {
                self.add(here, false, |_| {})?;
                self.procedure()?.code.end = here;
                self.finished.extend(self.open.take());
                Ok(())
            }
            Cfi::DefineCfa { register, offset } => {
                self.define_cfa(here, [DEFINE_CFA, DEFINE_CFA_SIGNED], Some(register), offset)
            }
            Cfi::DefineCfaOffset(offset) => {
                self.define_cfa(here, [DEFINE_CFA_OFFSET, DEFINE_CFA_OFFSET_SIGNED], None, offset)
            }
            Cfi::DefineCfaRegister(register) => self.encode(here, DEFINE_CFA_REGISTER, Some(register), None),
            Cfi::Offset { register, offset } => match factored(offset)? {
                offset @ ..0 => self.encode(here, OFFSET_SIGNED, Some(register), Some(offset)),
                offset if register < 64 => self.encode(here, OFFSET | register as u8, None, Some(offset)),
                offset => self.encode(here, OFFSET_EXTENDED, Some(register), Some(offset)),
            },
            Cfi::ValueOffset { register, offset } => self.encode(
                here,
                if offset > 0 { VALUE_OFFSET_SIGNED } else { VALUE_OFFSET },
                Some(register),
                Some(factored(offset)?),
            ),
            Cfi::HeldIn { register, holder } => self.encode(here, REGISTER, Some(register), Some(holder.into())),
            Cfi::ReturnColumn(column) => {
                self.procedure()?.common.return_column = column;
                Ok(())
            }
            Cfi::SameValue(register) => self.encode(here, SAME_VALUE, Some(register), None),
            Cfi::Restore(register @ ..64) => self.encode(here, RESTORE | register as u8, None, None),
            Cfi::Restore(register) => self.encode(here, RESTORE_EXTENDED, Some(register), None),
            Cfi::Undefined(register) => self.encode(here, UNDEFINED, Some(register), None),
            Cfi::RememberState => {
                self.remembered.push(self.cfa_offset);
                self.escape(here, &[REMEMBER_STATE])
            }
            Cfi::RestoreState => {
                self.cfa_offset = self.remembered.pop().ok_or("no state has been remembered")?;
                self.escape(here, &[RESTORE_STATE])
            }
        }
    }

    pub fn escape(&mut self, here: Place, bytes: &[u8]) -> Outcome {
        self.add(here, false, |operations| operations.extend(bytes))
    }

    pub fn insert(&mut self, here: Place, insertion: Insertion) -> Outcome {
        self.add(here, false, |_| {})?;
        let end = self.operations.len() as u32;
        self.procedure().map(|procedure| procedure.steps.push((here, end..end, Some(insertion))))
    }

    fn define_cfa(&mut self, here: Place, [plain, signed]: [u8; 2], register: Option<u32>, offset: i64) -> Outcome {
        self.cfa_offset = offset;
        if offset >= 0 {
            return self.encode(here, plain, register, Some(offset));
        }
        let offset = factored(offset)?;
        self.add(here, true, |bytes| {
            bytes.push(signed);
            register.into_iter().for_each(|register| push_leb128(bytes, register.into(), false));
            push_leb128(bytes, offset, true);
        })
    }

    /// An operation with a register and a number, which is signed only if it is negative.
    fn encode(&mut self, here: Place, code: u8, register: Option<u32>, number: Option<i64>) -> Outcome {
        self.add(here, true, |bytes| {
            bytes.push(code);
            register.map(i64::from).into_iter().chain(number).for_each(|value| push_leb128(bytes, value, value < 0));
        })
    }

    /// What holds from a procedure's first byte goes to its CIE, if it `may_be_shared`.
    fn add(&mut self, here: Place, may_be_shared: bool, write: impl FnOnce(&mut Vec<u8>)) -> Outcome {
        let procedure = self.open.as_mut().ok_or("this needs a .cfi_startproc before it")?;
        if here.part != procedure.code.start.part {
            return Err("frame information must be in the section where its procedure starts");
        } else if may_be_shared && here == procedure.code.start && procedure.steps.is_empty() {
            write(&mut procedure.common.operations);
            return Ok(());
        }
        let start = self.operations.len() as u32;
        write(&mut self.operations);
        let end = self.operations.len() as u32;
        match procedure.steps.last_mut() {
            Some((place, range, _)) if *place == here => range.end = end,
            _ if start < end => procedure.steps.push((here, start..end, None)),
            _ => {}
        }
        Ok(())
    }
}

fn factored(offset: i64) -> Outcome<i64> {
    if offset % DATA_ALIGNMENT == 0 { Ok(offset / DATA_ALIGNMENT) } else { Err("this offset must be a multiple of 4") }
}

impl Object<'_> {
    /// Writes one of the two tables if it is wanted, and returns its section.
    pub(super) fn write_frames(&mut self, is_eh: bool) -> Option<usize> {
        let is_wanted = if is_eh { !self.frames.omits_eh_frame } else { self.frames.has_debug_frame };
        if !is_wanted || self.frames.finished.is_empty() {
            return None;
        }
        let (name, contents) =
            if is_eh { (".eh_frame", Contents::ReadOnly) } else { (".debug_frame", Contents::Unloaded) };
        self.current = self.part_of(Section::new(Name::new(name), contents));
        let word = self.word_size();
        self.align(word.into(), None, u64::MAX, false);
        let (frames, origin) = (std::mem::take(&mut self.frames), self.here().offset);
        let mut written: Vec<(Common, Place)> = Vec::new();
        for (index, procedure) in frames.finished.iter().enumerate() {
            let mut common = procedure.common.clone();
            common.data_encoding = if is_eh { procedure.language_data.map(|pointer| pointer.encoding) } else { None };
            if !is_eh {
                common.personality = None;
            }
            let alignment = if is_eh { 4 } else { word };
            let shared = written.iter().rfind(|row| row.0 == common).map(|row| row.1).unwrap_or_else(|| {
                let place = self.here();
                self.record(origin, alignment, |object| object.write_common(&common, is_eh));
                written.push((common, place));
                place
            });
            let alignment = if index + 1 == frames.finished.len() { word } else { alignment };
            self.record(origin, alignment, |object| {
                object.write_procedure(procedure, &frames.operations, shared, is_eh)
            });
        }
        self.frames = frames;
        Some(self.section_of(self.here()))
    }

    pub(super) fn word_size(&self) -> u8 {
        if self.is_64_bit { 8 } else { 4 }
    }

    /// Writes a length, then a body that is padded to end at a multiple of `alignment` from `origin`.
    pub(super) fn record(&mut self, origin: u32, alignment: u8, body: impl FnOnce(&mut Self)) {
        self.put(0, 4);
        let start = self.here().offset as usize;
        body(self);
        let padding = origin.wrapping_sub(self.here().offset) % u32::from(alignment);
        self.put(0, padding as u8);
        let bytes = &mut self.part_mut().bytes;
        let length = (bytes.len() - start) as u32;
        bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }

    fn write_common(&mut self, common: &Common, is_eh: bool) {
        const VERSION: u8 = 3;
        self.put(if is_eh { 0 } else { u32::MAX.into() }, 4);
        self.data(&[VERSION]);
        let letters = [
            (b'z', is_eh),
            (b'P', common.personality.is_some()),
            (b'L', common.data_encoding.is_some()),
            (b'R', is_eh),
            (b'S', common.is_signal_frame),
            (0, true),
        ];
        let bytes = &mut self.part_mut().bytes;
        bytes.extend(letters.iter().filter(|row| row.1).map(|row| row.0));
        push_leb128(bytes, 1, false);
        push_leb128(bytes, DATA_ALIGNMENT, true);
        push_leb128(bytes, common.return_column.into(), false);
        if is_eh {
            let personality_size = common.personality.map_or(0, |pointer| 1 + self.pointer_size(pointer));
            self.data(&[personality_size + u8::from(common.data_encoding.is_some()) + 1]);
            if let Some(pointer) = common.personality {
                self.data(&[pointer.encoding]);
                self.write_pointer(pointer);
            }
            self.data(common.data_encoding.as_slice());
            self.data(&[Pointer::PC_RELATIVE_WORD]);
        }
        self.data(&common.operations);
    }

    fn pointer_size(&self, pointer: Pointer) -> u8 {
        Pointer::size(pointer.encoding, self.is_64_bit).unwrap_or(4)
    }

    fn write_pointer(&mut self, pointer: Pointer) {
        let minus = (pointer.encoding & Pointer::PC_RELATIVE != 0).then(|| self.mark(self.here()));
        self.datum(self.pointer_size(pointer), Value { minus, ..pointer.value }, Site::default());
    }

    fn write_procedure(&mut self, procedure: &Procedure, operations: &[u8], common: Place, is_eh: bool) {
        let (start, end) = (self.mark(procedure.code.start), self.mark(procedure.code.end));
        let (address, length) = (Value::symbol(start, 0), Value { plus: Some(end), minus: Some(start), constant: 0 });
        if is_eh {
            self.put((self.here().offset - common.offset).into(), 4);
            self.write_pointer(Pointer { encoding: Pointer::PC_RELATIVE_WORD, value: address });
            self.datum(4, length, Site::default());
            self.data(&[procedure.language_data.map_or(0, |pointer| self.pointer_size(pointer))]);
            procedure.language_data.into_iter().for_each(|pointer| self.write_pointer(pointer));
        } else {
            let common = Value::symbol(self.mark(common), 0);
            for (size, value) in [(4, common), (self.word_size(), address), (self.word_size(), length)] {
                self.datum(size, value, Site::default());
            }
        }
        let mut previous = procedure.code.start;
        for (place, range, insertion) in &procedure.steps {
            self.write_advance(std::mem::replace(&mut previous, *place), *place);
            insertion.iter().for_each(|&insertion| self.write_insertion(insertion));
            self.data(&operations[range.start as usize..range.end as usize]);
        }
    }

    fn write_insertion(&mut self, insertion: Insertion) {
        match insertion {
            // If there are two tables, it is in the first.
            Insertion::Label(id) => _ = self.symbols.define(id, Definition::Place(self.here()), false),
            Insertion::Address { register, pointer } => {
                let is_plain = pointer.encoding == 0;
                const ENCODED_ADDRESS: u8 = 0xf1;
                let encoded = [ENCODED_ADDRESS, pointer.encoding];
                let head = if is_plain { &[gimli::DW_OP_addr.0][..] } else { &encoded };
                self.data(&[operation::VALUE_EXPRESSION]);
                push_leb128(&mut self.part_mut().bytes, register.into(), false);
                self.data(&[head.len() as u8 + self.pointer_size(pointer)]);
                self.data(head);
                self.write_pointer(pointer);
            }
        }
    }

    fn write_advance(&mut self, from: Place, to: Place) {
        let distance = self.distance(from, to, Knowledge::LAYOUT).unwrap_or(0) as u64;
        let (size, set, subtract) = match distance {
            0 => return,
            1..0x40 => (0u8, elf::R_RISCV_SET6, elf::R_RISCV_SUB6),
            0x40..0x100 => (1, elf::R_RISCV_SET8, elf::R_RISCV_SUB8),
            0x100..0x1_0000 => (2, elf::R_RISCV_SET16, elf::R_RISCV_SUB16),
            _ => (4, elf::R_RISCV_SET32, elf::R_RISCV_SUB32),
        };
        if size != 0 {
            self.data(&[operation::ADVANCE_1 + size.trailing_zeros() as u8]);
        }
        if self.has_barrier(from, to) {
            for (kind, place) in [(set, to), (subtract, from)] {
                let value = Value::symbol(self.mark(place), 0);
                self.fix(FixupKind::Relocation(kind), value, Site::default());
            }
        }
        if size == 0 { self.data(&[operation::ADVANCE | distance as u8]) } else { self.put(distance, size) }
    }
}
