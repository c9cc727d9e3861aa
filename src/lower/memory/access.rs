//! Loads, stores and copies.

use rcc_front::{Rank, Type, TypeKind};
use rcc_machine::{Code, Mode, Register};
use rcc_rtl::{Access, MemoryOrder, Op, SymbolKind, Value, ValueKind};

use super::{Memory, Place};
use crate::body::{Lowering, register_mode};
use crate::operation::Rvalue;

/// Splits `size` bytes into powers of two, largest first: each one's offset and mode.
fn chunks(size: u64) -> impl Iterator<Item = (u64, Mode)> {
    [Mode::DI, Mode::SI, Mode::HI, Mode::QI].into_iter().filter_map(move |mode| {
        let bytes = u64::from(mode.bytes());
        (size & bytes != 0).then_some((size & !(2 * bytes - 1), mode))
    })
}

impl Lowering<'_, '_> {
    /// Whether values of the type stay in memory.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), TypeKind::Record(_) | TypeKind::Array { .. } | TypeKind::Vector { .. })
            || self.types.is_wide(ty)
    }

    pub fn load(&mut self, place: Place, ty: Type) -> Rvalue {
        match place {
            Place::Memory(memory) if ty.is_atomic() => self.atomic_load(memory, ty, MemoryOrder::Sequential),
            Place::Memory(memory) => self.load_memory(memory, ty),
            Place::BitField(record, field) if self.types.is_wide(ty) => self.load_wide_bit_field(record, field, ty),
            Place::BitField(record, field) => Rvalue::Scalar(self.load_bit_field(record, field, ty)),
            Place::Register(register) => {
                let value = self.rtl.value(Op::ReadRegister(register), self.mode_in(register, ty), &[]);
                Rvalue::Scalar(self.narrowed(value, ty))
            }
        }
    }

    pub fn store(&mut self, place: Place, ty: Type, value: Rvalue) {
        match place {
            Place::Memory(memory) if ty.is_atomic() => self.atomic_store(memory, ty, value, MemoryOrder::Sequential),
            Place::Memory(memory) => self.store_memory(memory, ty, value),
            Place::BitField(record, field) if self.types.is_wide(ty) => {
                self.store_wide_bit_field(record, field, ty, value)
            }
            Place::BitField(record, field) => self.store_bit_field(record, field, value.scalar()),
            Place::Register(register) => {
                let mut value = value.scalar();
                if !self.types.is_real(ty) {
                    value = self.rtl.resize(value, self.mode_in(register, ty), true);
                }
                self.rtl.insn(Op::WriteRegister(register), &[], &[value]);
            }
        }
    }

    /// An integer register is read and written whole.
    fn mode_in(&self, register: Register, ty: Type) -> Mode {
        if register.is_integer() && !self.types.is_real(ty) { self.word } else { self.mode(ty) }
    }

    /// An aggregate is not read until its value is used.
    pub fn load_memory(&mut self, memory: Memory, ty: Type) -> Rvalue {
        match self.types.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => Rvalue::Void,
            TypeKind::Record(_) | TypeKind::Array { .. } | TypeKind::Vector { .. } => Rvalue::Memory(memory),
            TypeKind::Complex(part) => {
                Rvalue::Complex([0, self.types.size(part)].map(|offset| self.load_scalar(memory.at(offset), part)))
            }
            _ if self.types.is_wide(ty) => Rvalue::Memory(memory),
            _ => Rvalue::Scalar(self.load_scalar(memory, ty)),
        }
    }

    pub fn store_memory(&mut self, memory: Memory, ty: Type, value: Rvalue) {
        match value {
            Rvalue::Void => {}
            Rvalue::Scalar(value) => self.store_scalar(memory, ty, value),
            Rvalue::Complex([real, imaginary]) => {
                let part = self.element_type(ty);
                self.store_scalar(memory, part, real);
                self.store_scalar(memory.at(self.types.size(part)), part, imaginary);
            }
            Rvalue::Memory(source) if source.is_watched() || memory.is_watched() => {
                self.copy_volatile(memory, source, ty)
            }
            Rvalue::Memory(source) => {
                let size = self.word_constant(self.types.size(ty));
                self.copy(memory, source, size);
            }
        }
    }

    pub fn load_scalar(&mut self, memory: Memory, ty: Type) -> Value {
        if memory.is_big_endian {
            return self.load_big_endian(memory, ty);
        } else if let Some(vector) = self.types.scalable(ty).filter(|&it| !self.is_moved_whole(memory, it)) {
            return self.load_partial(memory, vector);
        }
        let access = self.typed_access(memory, ty);
        let mode = register_mode(access.mode);
        let address = self.address(memory);
        self.rtl.load(mode, address, Access { signed: mode != access.mode && self.types.is_signed(ty), ..access })
    }

    pub fn store_scalar(&mut self, memory: Memory, ty: Type, value: Value) {
        if memory.is_big_endian {
            return self.store_big_endian(memory, ty, value);
        } else if let Some(vector) = self.types.scalable(ty).filter(|&it| !self.is_moved_whole(memory, it)) {
            return self.store_partial(memory, vector, value);
        }
        let (address, access) = (self.address(memory), self.typed_access(memory, ty));
        self.rtl.store(address, value, access);
    }

    /// Loads `from` and zero-extends it to `mode`, whatever type is there.
    pub fn load_raw(&mut self, memory: Memory, from: Mode, mode: Mode) -> Value {
        let address = self.address(memory);
        self.rtl.load(mode, address, memory.access(from))
    }

    pub fn store_raw(&mut self, memory: Memory, mode: Mode, value: Value) {
        let address = self.address(memory);
        self.rtl.store(address, value, memory.access(mode));
    }

    /// Gathers at most a word of bytes into a word, and touches no others.
    pub fn load_bytes(&mut self, memory: Memory, size: u64) -> Value {
        let mut word = self.word_constant(0);
        for (offset, mode) in chunks(size) {
            // An `int` in a transparent union must be sign-extended, and for a structure it does no harm.
            let signed = size == 4 && self.word != mode;
            let (part, address) = (memory.at(offset), self.address(memory.at(offset)));
            let chunk = self.rtl.load(self.word, address, Access { signed, ..part.access(mode) });
            let chunk = self.rtl.binary_constant(Code::Ashift, chunk, offset as i64 * 8);
            word = self.rtl.binary(Code::Ior, word, chunk);
        }
        word
    }

    pub fn store_bytes(&mut self, memory: Memory, size: u64, word: Value) {
        for (offset, mode) in chunks(size) {
            let chunk = self.rtl.binary_constant(Code::Lshiftrt, word, offset as i64 * 8);
            self.store_raw(memory.at(offset), mode, chunk);
        }
    }

    pub fn copy(&mut self, destination: Memory, mut source: Memory, size: Value) {
        if self.rtl.integer(size) == Some(0) {
            return;
        }
        // A literal can be given the alignment that lets the copy go by words.
        if let ValueKind::Symbol(symbol, 0) = self.rtl.kind(source.base)
            && source.offset == 0
            && self.symbols.module[symbol].kind == SymbolKind::Literal
        {
            source.alignment = source.alignment.max(destination.alignment.min(self.word.bytes()));
            let alignment = &mut self.symbols.module[symbol].alignment;
            *alignment = (*alignment).max(source.alignment.into());
        }
        let arguments = [self.address(destination), self.address(source), size];
        let insn = self.rtl.insn(Op::BlockCopy, &[], &arguments);
        let (alignment, is_volatile) =
            (destination.alignment.min(source.alignment), destination.is_volatile || source.is_volatile);
        self.rtl[insn].access = Memory { alignment, is_volatile, ..destination }.access(Mode::BLK);
    }

    pub fn fill(&mut self, memory: Memory, byte: Value, size: Value) {
        if self.rtl.integer(size) != Some(0) {
            let address = self.address(memory);
            let insn = self.rtl.insn(Op::BlockSet, &[], &[address, byte, size]);
            self.rtl[insn].access = memory.access(Mode::BLK);
        }
    }

    /// Memory that holds the value, and may be where it was read from.
    pub fn spill(&mut self, value: Rvalue, ty: Type) -> Memory {
        match value {
            Rvalue::Memory(memory) => memory,
            _ => self.private_copy(value, ty),
        }
    }

    /// Memory that holds the value, and that nothing else refers to.
    pub fn private_copy(&mut self, value: Rvalue, ty: Type) -> Memory {
        if let Rvalue::Memory(memory @ Memory { is_temporary: true, .. }) = value {
            return memory;
        }
        let memory = self.temporary(ty).untyped();
        self.store_memory(memory, ty, value);
        memory
    }

    /// The value, safe from later stores to the place that it came from.
    pub fn snapshot(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        match value {
            Rvalue::Memory(_) => Rvalue::Memory(self.private_copy(value, ty)),
            _ => value,
        }
    }

    /// The same bytes as another type, which is no larger.
    pub fn reinterpret(&mut self, value: Rvalue, from: Type, to: Type) -> Rvalue {
        let memory = self.spill(value, from).at(0).untyped();
        self.load_memory(memory, to)
    }

    fn typed_access(&self, memory: Memory, ty: Type) -> Access {
        let access = memory.access(self.types.mode(ty));
        if memory.may_alias || !self.input.dialect.strict_aliasing {
            return access;
        }
        Access { type_tag: self.type_tag(ty), member_tag: memory.member_tag, ..access }
    }

    /// Types that may alias each other share a tag (C17 6.5p7), and so do all pointers.
    fn type_tag(&self, ty: Type) -> u8 {
        const POINTER: u8 = 1;
        const INTEGERS: u8 = 2;
        const REALS: u8 = 8;
        match self.types.kind(ty) {
            TypeKind::Pointer(_) | TypeKind::NullPointer => POINTER,
            TypeKind::Integer { rank, .. } if rank != Rank::Char => INTEGERS + rank as u8,
            TypeKind::Enum(id) => self.types.enums[id].underlying.map_or(0, |underlying| self.type_tag(underlying)),
            TypeKind::Real(kind) => REALS + kind.mode() as u8,
            _ => 0,
        }
    }
}
