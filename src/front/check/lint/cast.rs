//! Warnings about casts, and about accesses through them.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind, Qualifiers, Signature, SignatureForm, Type, TypeKind};

impl Checker<'_> {
    #[inline]
    pub(in crate::check) fn lint_cast(&self, value: ExpressionId, to: Type, location: Location) {
        let (types, from) = (self.types(), self.type_of(value));
        if self.is_on(Warning::UselessCast) && types.canonical(from) == types.canonical(to) {
            self.warn(Warning::UselessCast, location, format!("useless cast to type {}", self.quoted(to)));
        }
        if self.is_on(Warning::BadFunctionCast) {
            self.lint_cast_of_call(value, to, location);
        }
        let (Some(source), Some(target)) = (types.pointee(from), types.pointee(to)) else { return };
        if self.is_on(Warning::StrictAliasing) && self.dialect.strict_aliasing {
            self.lint_punning_cast(value, source, target, location);
        }
        if self.is_on(Warning::CastQual) {
            self.lint_cast_qualifiers(source, target, location);
        }
        if self.is_on(Warning::CastAlign)
            && types.is_complete(source)
            && types.is_complete(target)
            && types.alignment(target) > types.alignment(source).max(types.alignment(types.canonical(source)))
        {
            self.warn(Warning::CastAlign, location, "cast increases required alignment of target type");
        }
        if self.is_on(Warning::CastFunctionType)
            && types.is_function(source)
            && types.is_function(target)
            && let (Some(first), Some(second)) = (types.signature(source), types.signature(target))
            && !self.are_callable_alike(first, second)
        {
            let (from, to) = (self.quoted(from), self.quoted(to));
            let message = format!("cast between incompatible function types from {from} to {to}");
            self.warn(Warning::CastFunctionType, location, message);
        }
    }

    fn lint_cast_of_call(&self, value: ExpressionId, to: Type, location: Location) {
        let (types, from) = (self.types(), self.type_of(value));
        let class = |ty| match types.kind(ty) {
            TypeKind::Char => std::mem::discriminant(&types.kind(Type::INT)),
            kind => std::mem::discriminant(&kind),
        };
        if matches!(self.kind_of(value), ExpressionKind::Call { .. })
            && !self.is_cast(value)
            && class(from) != class(to)
        {
            let (from, to) = (self.quoted(from), self.quoted(to));
            let message = format!("cast from function call of type {from} to non-matching type {to}");
            self.warn(Warning::BadFunctionCast, location, message);
        }
    }

    fn lint_cast_qualifiers(&self, source: Type, target: Type, location: Location) {
        let types = self.types();
        let deeper = |&(source, target): &(Type, Type)| types.pointee(source).zip(types.pointee(target));
        let levels: Vec<_> = std::iter::successors(Some((source, target)), deeper).collect();
        let lost =
            |(source, target): (Type, Type)| source.qualifiers().without(target.qualifiers() | Qualifiers::ATOMIC);
        let discarded = levels.iter().fold(Qualifiers::NONE, |all, &level| all | lost(level));
        if !discarded.is_empty() {
            let message = format!("cast discards '{}' qualifier from pointer target type", discarded.spelling());
            return self.warn(Warning::CastQual, location, message);
        }
        let Some(&(last_source, last_target)) = levels.last() else { return };
        let first_writable = levels.iter().position(|level| !level.1.is_const()).unwrap_or(levels.len());
        let adds_below = levels.iter().skip(first_writable + 1).any(|&(from, to)| !lost((to, from)).is_empty());
        if adds_below && types.are_compatible_unqualified(last_source, last_target) {
            let message = "to be safe all intermediate pointers in this cast must be 'const' qualified";
            self.warn(Warning::CastQual, location, message);
        }
    }

    /// Whether a call through one type passes what a function of the other expects. `void (*)(void)` suits all.
    pub(super) fn are_callable_alike(&self, first: Signature, second: Signature) -> bool {
        let types = self.types();
        let is_generic = |it: Signature| {
            types.is_void(it.result) && it.form == SignatureForm::Fixed && types.parameters(it).is_empty()
        };
        let is_alike = |a: Type, b: Type| match (types.integer_format(a), types.integer_format(b)) {
            (Some(a), Some(b)) => a.width == b.width && (a.is_signed == b.is_signed || a.width >= 32),
            _ => types.is_pointer(a) && types.is_pointer(b) || types.are_compatible_unqualified(a, b),
        };
        let (left, right) = (types.parameters(first), types.parameters(second));
        let is_open =
            |it: Signature, own: &[Type], other: &[Type]| it.form != SignatureForm::Fixed && own.len() <= other.len();
        let counts_suit = left.len() == right.len() || is_open(first, left, right) || is_open(second, right, left);
        is_generic(first)
            || is_generic(second)
            || is_alike(first.result, second.result)
                && counts_suit
                && left.iter().zip(right).all(|(&a, &b)| is_alike(a, b))
    }

    /// The lower levels of `-Wstrict-aliasing` do not wait for an access: 2 minds an object's address, and 1 any pointer.
    fn lint_punning_cast(&self, value: ExpressionId, source: Type, target: Type, location: Location) {
        let (types, level) = (self.types(), self.diagnostics.value(Warning::StrictAliasing, location));
        let is_minded = level == Some(1)
            || level == Some(2)
                && !matches!(
                    self.kind_of(value),
                    ExpressionKind::Load(_)
                        | ExpressionKind::Call { .. }
                        | ExpressionKind::Convert(_)
                        | ExpressionKind::Constant(_)
                );
        let is_object = |ty| !types.is_void(ty) && !types.is_function(ty);
        if is_minded
            && is_object(source)
            && is_object(target)
            && !self.has_part_like(source, target)
            && !self.has_part_like(target, source)
        {
            self.warn(
                Warning::StrictAliasing,
                location,
                "dereferencing type-punned pointer might break strict-aliasing rules",
            );
        }
    }

    /// `*(float *) &word`.
    #[inline]
    pub(in crate::check) fn lint_dereference(&self, pointer: ExpressionId, target: Type) {
        if !self.is_on(Warning::StrictAliasing) || !self.dialect.strict_aliasing || !self.is_cast(pointer) {
            return;
        }
        let ExpressionKind::AddressOf(place) = self.kind_of(pointer) else { return };
        let (types, actual) = (self.types(), self.type_of(place));
        if matches!(
            self.kind_of(place),
            ExpressionKind::Object(_) | ExpressionKind::Member { .. } | ExpressionKind::ComplexPart { .. }
        ) && types.is_complete(target)
            && types.is_complete(types.innermost_element(actual))
            && self.diagnostics.value(Warning::StrictAliasing, self.location_of(pointer)) > Some(2)
            && !self.has_part_like(actual, target)
            && !self.has_part_like(target, actual)
        {
            let message = "dereferencing type-punned pointer will break strict-aliasing rules";
            self.warn_if_evaluated(Warning::StrictAliasing, self.location_of(pointer), message);
        }
    }

    /// Whether an access of type `part` may touch some part of an object of type `whole`.
    fn has_part_like(&self, whole: Type, part: Type) -> bool {
        let (types, part) = (self.types(), self.types().innermost_element(part));
        let is_same = types.are_compatible_unqualified(whole, part) || types.differ_only_in_sign(whole, part);
        is_same
            || types.may_alias(whole)
            || types.is_character(whole)
            || match types.kind(whole) {
                TypeKind::Pointer(target) => types.pointee(part).is_some_and(|other| {
                    types.is_void(target)
                        || types.is_pointer(target)
                        || types.are_compatible_unqualified(target, other)
                        || types.differ_only_in_sign(target, other)
                }),
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } | TypeKind::Complex(element) => {
                    self.has_part_like(element, part)
                }
                TypeKind::Record(id) => {
                    types.records[id].fields().any(|field| self.has_part_like(types.fields[field].ty, part))
                }
                _ => false,
            }
    }
}
