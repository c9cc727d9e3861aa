//! Questions about one type: its class, parts, size and alignment.

use rcc_machine::Mode;

use crate::{ArrayLength, IntegerFormat, Rank, Record, Type, TypeKind, Types};

/// No type is aligned more strictly unless it asks to be.
pub(crate) const BIGGEST_ALIGNMENT: u32 = 16;

impl Types {
    /// For every integer type: `_Bool`, characters, enumerations and `_BitInt` too.
    #[inline]
    pub fn integer_format(&self, ty: Type) -> Option<IntegerFormat> {
        let (width, is_signed) = match self.kind(ty) {
            TypeKind::Integer { rank, is_signed } => (self.rank_bytes(rank) * 8, is_signed),
            TypeKind::Bool => (1, false),
            TypeKind::Char => (8, self.is_char_signed),
            TypeKind::BitInt { width, is_signed } => (width.into(), is_signed),
            TypeKind::Enum(id) => return self.integer_format(self.enums[id].underlying.unwrap_or(Type::UNSIGNED_INT)),
            _ => return None,
        };
        Some(IntegerFormat { width, is_signed })
    }

    #[inline]
    fn rank_bytes(&self, rank: Rank) -> u32 {
        [1, 2, 4, self.word_bytes, 8, 16][rank as usize]
    }

    #[inline]
    pub fn is_integer(&self, ty: Type) -> bool {
        use TypeKind::*;
        matches!(self.kind(ty), Bool | Char | Integer { .. } | BitInt { .. } | Enum(_))
    }

    /// Whether it is a `_BitInt` that does not fit two registers. Its values stay in memory.
    #[inline]
    pub fn is_wide(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::BitInt { width, .. } if u32::from(width) > 16 * self.word_bytes)
    }

    /// Whether it is a `_BitInt` that is too wide even for a `Constant`.
    #[inline]
    pub(crate) fn is_vast(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::BitInt { width, .. } if u32::from(width) > u128::BITS)
    }

    /// Whether it is a signed integer type.
    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self.integer_format(ty).is_some_and(|format| format.is_signed)
    }

    /// Whether it is a real floating type.
    #[inline]
    pub fn is_real(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Real(_))
    }

    #[inline]
    pub fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Complex(_))
    }

    #[inline]
    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_real(ty) || self.is_complex(ty)
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    #[inline]
    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::NullPointer)
    }

    #[inline]
    pub fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Void)
    }

    #[inline]
    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. })
    }

    #[inline]
    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Vector { .. })
    }

    #[inline]
    pub fn scalable(&self, ty: Type) -> Option<rcc_machine::VectorType> {
        if let TypeKind::Scalable(vector) = self.kind(ty) { Some(vector) } else { None }
    }

    #[inline]
    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Function(_))
    }

    #[inline]
    pub fn record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            TypeKind::Record(id) => Some(&self.records[id]),
            _ => None,
        }
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(target) => Some(target),
            _ => None,
        }
    }

    /// What a pointer points to, or the element of an array, vector or complex type.
    #[inline]
    pub fn target(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(target) => Some(target),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } | TypeKind::Complex(element) => {
                Some(element.with(ty.qualifiers()))
            }
            _ => None,
        }
    }

    /// The mode of an integer, pointer or real type; `Void` for `void`, and `BLK` for all else.
    #[inline]
    pub fn mode(&self, ty: Type) -> Mode {
        match self.kind(ty) {
            TypeKind::Void => Mode::Void,
            TypeKind::Scalable(vector) => vector.mode(),
            TypeKind::Real(kind) => kind.mode(),
            TypeKind::Complex(_)
            | TypeKind::Array { .. }
            | TypeKind::Vector { .. }
            | TypeKind::Function(_)
            | TypeKind::Record(_) => Mode::BLK,
            TypeKind::BitInt { .. } if self.is_wide(ty) => Mode::BLK,
            _ => Mode::integer_of_bytes(self.size(ty)).unwrap_or(Mode::BLK),
        }
    }

    /// In bytes. It is 0 for an incomplete type or one of variable size, and 1 for `void` and functions.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            TypeKind::Integer { rank, .. } => self.rank_bytes(rank).into(),
            TypeKind::Pointer(_) => self.word_bytes.into(),
            _ => self.any_size(ty),
        }
    }

    fn any_size(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Bool | TypeKind::Char | TypeKind::Function(_) => 1,
            TypeKind::Integer { rank, .. } => self.rank_bytes(rank).into(),
            TypeKind::BitInt { width, .. } if self.is_wide(ty) => {
                u64::from(width.div_ceil(8)).next_multiple_of(self.widest_integer_bytes())
            }
            TypeKind::BitInt { width, .. } => width.div_ceil(8).next_power_of_two().into(),
            TypeKind::Enum(id) => self.size(self.enums[id].underlying.unwrap_or(Type::UNSIGNED_INT)),
            TypeKind::Real(kind) => kind.mode().bytes().into(),
            TypeKind::Complex(part) => 2 * self.size(part),
            TypeKind::Scalable(vector) => vector.mode().bytes().into(),
            TypeKind::Pointer(_) | TypeKind::NullPointer => self.word_bytes.into(),
            TypeKind::Array { element, length: ArrayLength::Fixed(length) } => {
                self.size(element).saturating_mul(length)
            }
            TypeKind::Array { .. } => 0,
            TypeKind::Vector { element, length } => self.size(element) * u64::from(length),
            TypeKind::Record(id) => self.records[id].size,
        }
    }

    /// In bytes.
    pub fn alignment(&self, ty: Type) -> u32 {
        let declared = self.variant(ty).and_then(|variant| variant.alignment);
        let alignment = declared.unwrap_or_else(|| match self.kind(ty) {
            TypeKind::Complex(element) | TypeKind::Array { element, .. } => self.alignment(element),
            TypeKind::Record(id) => self.records[id].alignment.max(1),
            TypeKind::BitInt { .. } if self.is_wide(ty) => 2 * self.word_bytes,
            _ => self.size(ty).min(BIGGEST_ALIGNMENT.into()) as u32,
        });
        match ty.is_atomic().then(|| self.size(ty)) {
            Some(size @ (2 | 4 | 8 | 16)) => alignment.max(size as u32),
            _ => alignment,
        }
    }

    /// Whether `scalar_storage_order` applies to a field: to a number, or an array of them.
    #[inline]
    pub fn is_big_endian(&self, field: crate::FieldId) -> bool {
        let field = &self.fields[field];
        self.records[field.record].is_big_endian && self.is_arithmetic(self.innermost_element(field.ty))
    }

    /// Whether `may_alias` exempts accesses of this type from the aliasing rules.
    pub fn may_alias(&self, ty: Type) -> bool {
        self.variant(ty).is_some_and(|variant| variant.may_alias)
            || self.record(ty).is_some_and(|record| record.may_alias)
    }
}
