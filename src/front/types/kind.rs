//! The handle of a type, and the kinds of type.

use std::num::NonZeroU32;
use std::ops::BitOr;

use rcc_machine::Mode;

use crate::{EnumId, ObjectId, RecordId};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers(0);
    pub const CONST: Qualifiers = Qualifiers(1);
    pub const VOLATILE: Qualifiers = Qualifiers(2);
    pub const RESTRICT: Qualifiers = Qualifiers(4);
    pub const ATOMIC: Qualifiers = Qualifiers(8);
    const ALL: Qualifiers = Qualifiers(15);

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether any of `other` is among these.
    #[inline]
    pub fn has(self, other: Qualifiers) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn without(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 & !other.0)
    }
}

impl BitOr for Qualifiers {
    type Output = Qualifiers;

    #[inline]
    fn bitor(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 | other.0)
    }
}

/// A qualified type. The lowest bit is always set, so that `Option<Type>` is one word.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(NonZeroU32);

impl Type {
    #[inline]
    const fn from_bits(bits: u32) -> Type {
        Type(NonZeroU32::new(bits | 1).expect("the lowest bit is set"))
    }

    pub(super) const fn at(index: usize) -> Type {
        Type::from_bits((index as u32) << 5)
    }

    /// A dense number for side tables, the same whatever the qualifiers.
    #[inline]
    pub fn index(self) -> usize {
        (self.0.get() >> 5) as usize
    }

    #[inline]
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers((self.0.get() >> 1) as u8 & Qualifiers::ALL.0)
    }

    #[inline]
    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | u32::from(qualifiers.0) << 1)
    }

    #[inline]
    pub fn without(self, qualifiers: Qualifiers) -> Type {
        Type::from_bits(self.0.get() & !(u32::from(qualifiers.0) << 1))
    }

    #[inline]
    pub fn unqualified(self) -> Type {
        self.without(Qualifiers::ALL)
    }

    #[inline]
    pub fn is_const(self) -> bool {
        self.qualifiers().has(Qualifiers::CONST)
    }

    #[inline]
    pub fn is_volatile(self) -> bool {
        self.qualifiers().has(Qualifiers::VOLATILE)
    }

    #[inline]
    pub fn is_restrict(self) -> bool {
        self.qualifiers().has(Qualifiers::RESTRICT)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.qualifiers().has(Qualifiers::ATOMIC)
    }
}

impl Default for Type {
    fn default() -> Type {
        Type::ERROR
    }
}

macro_rules! predefined_types {
    ($($name:ident = $kind:expr,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name,)* }

        impl Type {
            $(pub const $name: Type = Type::at(Position::$name as usize);)*
        }

        pub(super) const PREDEFINED: &[TypeKind] = &[$($kind,)*];
    };
}

predefined_types! {
    ERROR = TypeKind::Error,
    VOID = TypeKind::Void,
    BOOL = TypeKind::Bool,
    CHAR = TypeKind::Char,
    SIGNED_CHAR = TypeKind::Integer { rank: Rank::Char, is_signed: true },
    UNSIGNED_CHAR = TypeKind::Integer { rank: Rank::Char, is_signed: false },
    SHORT = TypeKind::Integer { rank: Rank::Short, is_signed: true },
    UNSIGNED_SHORT = TypeKind::Integer { rank: Rank::Short, is_signed: false },
    INT = TypeKind::Integer { rank: Rank::Int, is_signed: true },
    UNSIGNED_INT = TypeKind::Integer { rank: Rank::Int, is_signed: false },
    LONG = TypeKind::Integer { rank: Rank::Long, is_signed: true },
    UNSIGNED_LONG = TypeKind::Integer { rank: Rank::Long, is_signed: false },
    LONG_LONG = TypeKind::Integer { rank: Rank::LongLong, is_signed: true },
    UNSIGNED_LONG_LONG = TypeKind::Integer { rank: Rank::LongLong, is_signed: false },
    INT128 = TypeKind::Integer { rank: Rank::Int128, is_signed: true },
    UNSIGNED_INT128 = TypeKind::Integer { rank: Rank::Int128, is_signed: false },
    FLOAT = TypeKind::Real(RealKind::Float),
    DOUBLE = TypeKind::Real(RealKind::Double),
    LONG_DOUBLE = TypeKind::Real(RealKind::LongDouble),
    COMPLEX_FLOAT = TypeKind::Complex(Type::FLOAT),
    NULL_POINTER = TypeKind::NullPointer,
    VOID_POINTER = TypeKind::Pointer(Type::VOID),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
// A tag of its own is quicker to test than one that shares a field.
#[repr(u8)]
pub enum TypeKind {
    /// The type of what could not be checked. It suits every use, so one error causes no others.
    Error,
    Void,
    Bool,
    /// Plain `char`.
    Char,
    Integer {
        rank: Rank,
        is_signed: bool,
    },
    /// `_BitInt`. It is stored in the smallest integer mode that holds it, or else in pairs of words, and arithmetic wraps
    /// at `width`. As in GCC, a bit-field wider than `int` is computed with in such a type too.
    BitInt {
        width: u16,
        is_signed: bool,
    },
    Enum(EnumId),
    Real(RealKind),
    /// Of a real or integer type.
    Complex(Type),
    Pointer(Type),
    /// `nullptr_t`, which is represented as a pointer.
    NullPointer,
    Array {
        element: Type,
        length: ArrayLength,
    },
    /// The length is a power of two.
    Vector {
        element: Type,
        length: u32,
    },
    /// A type of `riscv_vector.h`, whose size is known only at run time.
    Scalable(rcc_machine::VectorType),
    Function(SignatureId),
    Record(RecordId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Rank {
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

/// In the order of the usual arithmetic conversions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum RealKind {
    Float16,
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

impl RealKind {
    pub fn mode(self) -> Mode {
        match self {
            RealKind::Float16 => Mode::HF,
            RealKind::Float | RealKind::Float32 => Mode::SF,
            RealKind::Float32x | RealKind::Double | RealKind::Float64 => Mode::DF,
            RealKind::Float64x | RealKind::LongDouble | RealKind::Float128 => Mode::TF,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ArrayLength {
    Unknown,
    Fixed(u64),
    /// Held by a temporary, which the tree assigns where C says. The tree also spells out every variable size and
    /// stride, so lowering need not look here.
    Variable(ObjectId),
    /// `[*]`, or any variable length in a prototype.
    Unspecified,
}

/// The values of an integer type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct IntegerFormat {
    /// 1 for `_Bool`.
    pub width: u32,
    pub is_signed: bool,
}

impl IntegerFormat {
    /// The least and the greatest value, as far as an `i128` reaches.
    pub fn bounds(self) -> (i128, i128) {
        let greatest = i128::MAX.unbounded_shr(127_u32.saturating_sub(self.width - u32::from(self.is_signed)));
        (if self.is_signed { !greatest } else { 0 }, greatest)
    }

    /// Reduces `bits` to the width, and extends them to 128 again.
    #[inline]
    pub fn wrap(self, bits: u128) -> u128 {
        let unused = u128::BITS.saturating_sub(self.width);
        if self.is_signed { ((bits << unused) as i128 >> unused) as u128 } else { bits << unused >> unused }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SignatureId(u32);
cranelift_entity::entity_impl!(SignatureId);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SignatureForm {
    /// `int f()` before C23.
    Unprototyped,
    Fixed,
    Variadic,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub result: Type,
    pub form: SignatureForm,
    pub(super) first: u32,
    pub(super) count: u32,
}
