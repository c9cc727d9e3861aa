//! Relations between types: completeness, compatibility (6.2.7), promotion and the usual arithmetic conversions.

use smallvec::SmallVec;

use crate::{ArrayLength, Rank, RealKind, Signature, SignatureForm, Type, TypeKind, Types};

impl Types {
    /// Whether it is an object type of known size, which may be variable.
    #[inline]
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array { length: ArrayLength::Unknown, .. } => false,
            TypeKind::Record(id) => self.records[id].is_complete,
            TypeKind::Enum(id) => self.enums[id].underlying.is_some(),
            _ => true,
        }
    }

    #[inline]
    pub(crate) fn is_error(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Error)
    }

    pub(crate) fn is_bool(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Bool)
    }

    pub(crate) fn is_character(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Char | TypeKind::Integer { rank: Rank::Char, .. })
    }

    pub(crate) fn is_unsized_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { length: ArrayLength::Unknown, .. })
    }

    pub(crate) fn is_transparent_union(&self, ty: Type) -> bool {
        self.record(ty).is_some_and(|record| {
            record.is_transparent || self.variant(ty).is_some_and(|variant| variant.is_transparent_union)
        })
    }

    pub fn has_variable_size(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Array { length: ArrayLength::Variable(_) | ArrayLength::Unspecified, .. } => true,
            TypeKind::Array { element, .. } => self.has_variable_size(element),
            TypeKind::Record(id) => self.records[id].variable_size.is_some(),
            _ => false,
        }
    }

    pub(crate) fn is_variably_modified(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Array { length: ArrayLength::Variable(_) | ArrayLength::Unspecified, .. } => true,
            TypeKind::Array { element: inner, .. } | TypeKind::Pointer(inner) => self.is_variably_modified(inner),
            TypeKind::Function(signature) => self.is_variably_modified(self.signatures[signature].result),
            _ => self.has_variable_size(ty),
        }
    }

    /// The element of an array of arrays; of any other type, itself.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeKind::Array { element, .. } = self.kind(ty) {
            ty = element.with(ty.qualifiers());
        }
        ty
    }

    /// The type of each part of a complex type; of any other type, itself.
    pub(crate) fn real_part(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Complex(part) => part,
            _ => ty,
        }
    }

    /// The element and length of a vector.
    pub fn vector(&self, ty: Type) -> Option<(Type, u32)> {
        match self.kind(ty) {
            TypeKind::Vector { element, length } => Some((element, length)),
            _ => None,
        }
    }

    pub(crate) fn are_compatible(&self, left: Type, right: Type) -> bool {
        left.qualifiers() == right.qualifiers() && self.are_compatible_unqualified(left, right)
    }

    /// Compatibility, whatever the outermost qualifiers are.
    pub(crate) fn are_compatible_unqualified(&self, left: Type, right: Type) -> bool {
        let (left, right) = (self.canonical(left), self.canonical(right));
        if left == right {
            return true;
        }
        match (self.kind(left), self.kind(right)) {
            (TypeKind::Error, _) | (_, TypeKind::Error) => true,
            (TypeKind::Record(left), TypeKind::Record(right)) => self.are_records_alike(left, right),
            (TypeKind::Enum(left), TypeKind::Enum(right)) => self.are_enumerations_alike(left, right),
            (TypeKind::Enum(id), _) => self.enums[id].underlying == Some(right),
            (_, TypeKind::Enum(id)) => self.enums[id].underlying == Some(left),
            (TypeKind::Pointer(left), TypeKind::Pointer(right)) => self.are_compatible(left, right),
            (TypeKind::Array { element: left, length }, TypeKind::Array { element: right, length: other }) => {
                let differ = matches!((length, other), (ArrayLength::Fixed(a), ArrayLength::Fixed(b)) if a != b);
                !differ && self.are_compatible(left, right)
            }
            (TypeKind::Function(left), TypeKind::Function(right)) => {
                self.are_signatures_compatible(self.signatures[left], self.signatures[right])
            }
            _ => false,
        }
    }

    /// Whether two compatible types are the same, as those of a repeated typedef must be.
    pub(crate) fn are_same(&self, left: Type, right: Type) -> bool {
        match (self.kind(left), self.kind(right)) {
            (TypeKind::Pointer(left), TypeKind::Pointer(right)) => self.are_same(left, right),
            (TypeKind::Array { element: left, length }, TypeKind::Array { element: right, length: other }) => {
                (length == ArrayLength::Unknown) == (other == ArrayLength::Unknown) && self.are_same(left, right)
            }
            (TypeKind::Function(left), TypeKind::Function(right)) => {
                let (left, right) = (self.signatures[left], self.signatures[right]);
                let mut pairs = self.parameters(left).iter().zip(self.parameters(right));
                left.form == right.form
                    && self.are_same(left.result, right.result)
                    && pairs.all(|(&a, &b)| self.are_same(a, b))
            }
            (left, right) => matches!(left, TypeKind::Enum(_)) == matches!(right, TypeKind::Enum(_)),
        }
    }

    /// Whether pointers to these types may be compared, subtracted or chosen between. `_Atomic` makes another type.
    pub(crate) fn are_compatible_targets(&self, left: Type, right: Type) -> bool {
        left.is_atomic() == right.is_atomic() && self.are_compatible_unqualified(left, right)
    }

    fn are_signatures_compatible(&self, left: Signature, right: Signature) -> bool {
        let suits_old_calls = |signature: Signature| {
            signature.form != SignatureForm::Variadic
                && self.parameters(signature).iter().all(|&ty| self.are_compatible(ty, self.promoted_argument(ty)))
        };
        self.are_compatible_unqualified(left.result, right.result)
            && match (left.form, right.form) {
                (SignatureForm::Unprototyped, _) => suits_old_calls(right),
                (_, SignatureForm::Unprototyped) => suits_old_calls(left),
                _ => {
                    let mut pairs = self.parameters(left).iter().zip(self.parameters(right));
                    (left.form, left.count) == (right.form, right.count)
                        && pairs.all(|(&a, &b)| {
                            self.are_compatible(a, b) || self.stands_for_member(a, b) || self.stands_for_member(b, a)
                        })
                }
            }
    }

    fn stands_for_member(&self, union: Type, member: Type) -> bool {
        self.record(union).is_some_and(|record| {
            (record.tag.is_empty() || self.is_transparent_union(union))
                && record.is_union
                && record.size == self.size(member)
                && record.fields().any(|field| self.are_compatible_unqualified(self.fields[field].ty, member))
        })
    }

    /// What two compatible types say together. It has the qualifiers, and where possible the spelling, of `left`.
    pub(crate) fn composite(&mut self, left: Type, right: Type) -> Type {
        if self.canonical(left) == self.canonical(right) {
            return left;
        }
        let merged = match (self.kind(left), self.kind(right)) {
            (TypeKind::Pointer(target), TypeKind::Pointer(other)) => {
                let target = self.composite(target, other);
                self.pointer_to(target)
            }
            (TypeKind::Array { element, length }, TypeKind::Array { element: other, length: other_length }) => {
                let length = match (length, other_length) {
                    (_, ArrayLength::Fixed(_)) | (ArrayLength::Unknown, _) => other_length,
                    (ArrayLength::Unspecified, ArrayLength::Variable(_)) => other_length,
                    _ => length,
                };
                let element = self.composite(element, other);
                self.array_of(element, length)
            }
            (TypeKind::Function(first), TypeKind::Function(second)) => {
                self.composite_function(self.signatures[first], self.signatures[second])
            }
            _ => return left,
        };
        merged.with(left.qualifiers())
    }

    fn composite_function(&mut self, left: Signature, right: Signature) -> Type {
        let result = self.composite(left.result, right.result);
        let fuller = if left.form == SignatureForm::Unprototyped { right } else { left };
        let mut parameters: SmallVec<[Type; 8]> = self.parameters(fuller).into();
        for (index, parameter) in parameters.iter_mut().enumerate() {
            if let Some(&other) = self.parameters(right).get(index) {
                *parameter = self.composite(*parameter, other);
            }
        }
        self.function(result, &parameters, fuller.form)
    }

    /// The integer promotions (6.3.1.1).
    #[inline]
    pub(crate) fn promoted(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Bool | TypeKind::Char | TypeKind::Integer { rank: Rank::Char | Rank::Short, .. } => Type::INT,
            TypeKind::Enum(id) => self.promoted(self.enums[id].underlying.unwrap_or(Type::UNSIGNED_INT)),
            _ => ty,
        }
    }

    /// The default argument promotions (6.5.2.2).
    pub(crate) fn promoted_argument(&self, ty: Type) -> Type {
        if self.kind(ty) == TypeKind::Real(RealKind::Float) { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The common real type (6.3.1.8) of two integer or real types, which are not promoted first.
    pub(crate) fn common_real(&self, left: Type, right: Type) -> Type {
        if left == right {
            return left;
        }
        let (left, right) = (self.canonical(left), self.canonical(right));
        let (Some(left_format), Some(right_format)) = (self.integer_format(left), self.integer_format(right)) else {
            return match (self.kind(left), self.kind(right)) {
                (TypeKind::Real(first), TypeKind::Real(second)) if first < second => right,
                (TypeKind::Real(_), _) => left,
                _ => right,
            };
        };
        if left_format.width != right_format.width {
            return if left_format.width > right_format.width { left } else { right };
        }
        let rank = |ty| if let TypeKind::Integer { rank, .. } = self.kind(ty) { Some(rank) } else { None };
        let higher = if rank(left) >= rank(right) { left } else { right };
        match rank(higher) {
            Some(rank) => Type::integer(rank, left_format.is_signed && right_format.is_signed),
            None if left_format.is_signed => right,
            None => left,
        }
    }

    /// The standard integer type of a size.
    pub(crate) fn integer_of_size(&self, bytes: u64, is_signed: bool) -> Option<Type> {
        let ranks = [Rank::Int, Rank::Char, Rank::Short, Rank::Long, Rank::LongLong, Rank::Int128];
        let ty = ranks.into_iter().map(|rank| Type::integer(rank, is_signed)).find(|&ty| self.size(ty) == bytes)?;
        (bytes <= self.widest_integer_bytes()).then_some(ty)
    }

    pub(crate) fn widest_integer_bytes(&self) -> u64 {
        2 * u64::from(self.word_bytes)
    }

    /// The size of the largest object, which is the greatest `ptrdiff_t`.
    pub(crate) fn size_limit(&self) -> u64 {
        u64::MAX >> (65 - 8 * self.word_bytes)
    }

    /// Whether two integer types are the signed and unsigned, or plain, forms of one type.
    pub(crate) fn differ_only_in_sign(&self, left: Type, right: Type) -> bool {
        let rank = |ty| match self.kind(ty) {
            TypeKind::Char => Some(Rank::Char),
            TypeKind::Integer { rank, .. } => Some(rank),
            TypeKind::Enum(id) => match self.kind(self.enums[id].underlying?) {
                TypeKind::Integer { rank, .. } => Some(rank),
                _ => None,
            },
            _ => None,
        };
        rank(left).is_some() && rank(left) == rank(right)
    }
}

impl Type {
    pub(crate) fn integer(rank: Rank, is_signed: bool) -> Type {
        Type::at(Type::SIGNED_CHAR.index() + 2 * rank as usize + usize::from(!is_signed))
    }
}
