//! C's types, interned.
//!
//! A [`Type`] is an index into [`Types`] with four qualifier bits beside it. A typedef makes a *variant*: an entry of
//! the same [`TypeKind`] with a name, and perhaps another alignment or `may_alias`. So ask for a type's kind, or
//! compare [`Types::canonical`] types, rather than comparing types themselves.
//!
//! An array's `const`, `volatile` and `restrict` are kept on the array, and [`Types::target`] hands them down.

mod display;
mod kind;
mod layout;
mod lookup;
mod namesakes;
mod query;
mod record;
mod relation;

use cranelift_entity::PrimaryMap;
use rcc_base::{Dialect, Name};
use rcc_machine::Target;
use rustc_hash::FxHashMap;

pub use self::{display::QuotedType, kind::*, record::*};
pub(crate) use self::{
    layout::{Member, Packing},
    query::BIGGEST_ALIGNMENT,
};

/// What a typedef or an attribute adds to a type.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The typedef's name, or empty.
    pub name: Name,
    pub of: Type,
    pub alignment: Option<u32>,
    pub may_alias: bool,
    pub is_transparent_union: bool,
    /// Of a function type: what is declared with it is a handler.
    pub interrupt: Option<crate::Interrupt>,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: TypeKind,
    canonical: Type,
    variant: Option<Variant>,
    /// The pointer to the unqualified type, once it exists.
    pointer: Option<Type>,
}

pub struct Types {
    entries: Vec<Entry>,
    interned: FxHashMap<TypeKind, Type>,
    parameters: Vec<Type>,
    signatures: PrimaryMap<SignatureId, Signature>,
    pub records: PrimaryMap<RecordId, Record>,
    pub fields: PrimaryMap<FieldId, Field>,
    pub enums: PrimaryMap<EnumId, Enum>,
    member_indexes: std::cell::RefCell<FxHashMap<RecordId, lookup::MemberIndex>>,
    word_bytes: u32,
    is_char_signed: bool,
    /// Whether two definitions of a tag may be compatible, and the pairs that are being compared.
    merges_tags: bool,
    assumed_alike: std::cell::RefCell<rustc_hash::FxHashSet<(RecordId, RecordId)>>,
    /// Some type [is wide](Types::is_wide).
    pub has_wide_integers: bool,
    /// `size_t`.
    pub size_type: Type,
    /// `ptrdiff_t`.
    pub difference_type: Type,
    /// `wchar_t`.
    pub wide_character_type: Type,
}

impl Types {
    pub fn new(target: &Target, dialect: &Dialect) -> Types {
        let is_64_bit = target.is_64_bit();
        let mut types = Types {
            entries: Vec::with_capacity(1024),
            interned: FxHashMap::default(),
            parameters: Vec::new(),
            signatures: PrimaryMap::new(),
            records: PrimaryMap::new(),
            fields: PrimaryMap::new(),
            enums: PrimaryMap::new(),
            member_indexes: Default::default(),
            word_bytes: target.word_bytes(),
            is_char_signed: dialect.signed_char,
            merges_tags: dialect.standard >= rcc_base::Standard::C23,
            assumed_alike: Default::default(),
            has_wide_integers: false,
            size_type: if is_64_bit { Type::UNSIGNED_LONG } else { Type::UNSIGNED_INT },
            difference_type: if is_64_bit { Type::LONG } else { Type::INT },
            wide_character_type: if dialect.short_wchar { Type::UNSIGNED_SHORT } else { Type::INT },
        };
        for &kind in PREDEFINED {
            types.intern(kind);
        }
        types
    }

    #[inline]
    fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.index()]
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.entry(ty).kind
    }

    /// The type without its own qualifiers, and without typedefs at any depth outside a function type. Function types
    /// are not interned: equal ones may differ.
    #[inline]
    pub fn canonical(&self, ty: Type) -> Type {
        self.entry(ty).canonical
    }

    /// Every type that has been made, without qualifiers.
    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.entries.len()).map(Type::at)
    }

    pub fn variant(&self, ty: Type) -> Option<&Variant> {
        self.entry(ty).variant.as_ref()
    }

    fn push(&mut self, kind: TypeKind, canonical: Option<Type>, variant: Option<Variant>) -> Type {
        let ty = Type::at(self.entries.len());
        self.entries.push(Entry { kind, canonical: canonical.unwrap_or(ty), variant, pointer: None });
        ty
    }

    /// The type of a kind.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let plain = |inner: Type| self.canonical(inner).with(inner.qualifiers());
        let canonical_kind = match kind {
            TypeKind::Pointer(target) => TypeKind::Pointer(plain(target)),
            TypeKind::Complex(part) => TypeKind::Complex(plain(part)),
            TypeKind::Array { element, length } => TypeKind::Array { element: plain(element), length },
            TypeKind::Vector { element, length } => TypeKind::Vector { element: plain(element), length },
            _ => kind,
        };
        let canonical = (canonical_kind != kind).then(|| self.intern(canonical_kind));
        let ty = self.push(kind, canonical, None);
        self.interned.insert(kind, ty);
        self.has_wide_integers |= self.is_wide(ty);
        ty
    }

    pub fn pointer_to(&mut self, target: Type) -> Type {
        if !target.qualifiers().is_empty() {
            return self.intern(TypeKind::Pointer(target));
        }
        self.entry(target).pointer.unwrap_or_else(|| {
            let pointer = self.intern(TypeKind::Pointer(target));
            self.entries[target.index()].pointer = Some(pointer);
            pointer
        })
    }

    pub fn array_of(&mut self, element: Type, length: ArrayLength) -> Type {
        let hoisted = element.qualifiers().without(Qualifiers::ATOMIC);
        self.intern(TypeKind::Array { element: element.without(hoisted), length }).with(hoisted)
    }

    pub fn function(&mut self, result: Type, parameters: &[Type], form: SignatureForm) -> Type {
        let first = self.parameters.len() as u32;
        self.parameters.extend_from_slice(parameters);
        let signature = self.signatures.push(Signature { result, form, first, count: parameters.len() as u32 });
        self.push(TypeKind::Function(signature), None, None)
    }

    /// A variant of `of` that inherits what `change` leaves alone.
    pub fn new_variant(&mut self, of: Type, change: impl FnOnce(&mut Variant)) -> Type {
        let Entry { kind, canonical, variant, .. } = *self.entry(of);
        let plain = Variant {
            name: Name::EMPTY,
            of,
            alignment: None,
            may_alias: false,
            is_transparent_union: false,
            interrupt: None,
        };
        let mut variant = Variant { name: Name::EMPTY, of, ..variant.unwrap_or(plain) };
        change(&mut variant);
        self.push(kind, Some(canonical), Some(variant)).with(of.qualifiers())
    }

    /// The signature of a function type, or of a pointer to one.
    pub fn signature(&self, ty: Type) -> Option<Signature> {
        match self.kind(self.pointee(ty).unwrap_or(ty)) {
            TypeKind::Function(signature) => Some(self.signatures[signature]),
            _ => None,
        }
    }

    /// The adjusted, unqualified types of the parameters.
    pub fn parameters(&self, signature: Signature) -> &[Type] {
        &self.parameters[signature.first as usize..][..signature.count as usize]
    }
}
