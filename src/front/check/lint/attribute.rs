//! Warnings about attributes that contradict each other, or do not suit what they are on.

use rcc_base::{Location, Name, Warning};

use crate::check::Checker;
use crate::check::attribute::AttributeKind::{self, *};
use crate::check::attribute::{Attribute, plain};
use crate::check::scope::Entity;
use crate::{FunctionId, Type};

const CONFLICTS: &[(AttributeKind, &[AttributeKind])] = &[
    (Cold, &[Hot]),
    (Const, &[Pure, AllocSize, AllocAlign, Malloc]),
    (Pure, &[AllocSize, AllocAlign, Malloc]),
    (Noreturn, &[Const, Pure, AllocSize, AllocAlign, Malloc, ReturnsTwice, WarnUnusedResult]),
    (Noinline, &[GnuInline, AlwaysInline]),
    (StackProtect, &[NoStackProtector]),
];

impl Checker<'_> {
    /// The attributes of one declaration of a function, before they are applied.
    pub(in crate::check) fn lint_function_attributes(
        &self,
        function: FunctionId,
        attributes: &[Attribute],
        location: Location,
    ) {
        if attributes.is_empty() || !self.wants(Warning::Attributes, location) {
            return;
        }
        let (it, facts) = (&self.unit[function], &self.functions[function]);
        let is_declared = it.library.is_none();
        let earlier = [
            (Cold, "cold", it.attributes.cold),
            (AlwaysInline, "always_inline", it.attributes.always_inline),
            (Noinline, "noinline", it.attributes.noinline),
            (
                AllocAlign,
                "alloc_align",
                self.unit.contracts.of_functions.get(&function).is_some_and(|it| it.allocation_alignment.is_some()),
            ),
            (Hot, "hot", it.attributes.hot),
            (Const, "const", it.attributes.is_const && is_declared),
            (Pure, "pure", it.attributes.pure && is_declared),
            (Noreturn, "noreturn", it.attributes.noreturn),
            (Malloc, "malloc", it.attributes.malloc),
            (AllocSize, "alloc_size", it.attributes.alloc_size.is_some()),
            (ReturnsTwice, "returns_twice", it.attributes.returns_twice),
            (WarnUnusedResult, "warn_unused_result", facts.warns_of_unused_result),
        ];
        let mut seen: Vec<_> = earlier.iter().filter(|entry| entry.2).map(|entry| (entry.0, entry.1)).collect();
        let returns_nothing = self.types().signature(it.ty).is_some_and(|it| self.types().is_void(it.result));
        for attribute in attributes {
            let (kind, name) = (attribute.kind, plain(attribute.name.as_str()));
            let excludes = |a, b| CONFLICTS.iter().any(|(first, others)| *first == a && others.contains(&b));
            let least = it.attributes.alignment.unwrap_or(0);
            let message = match seen.iter().find(|other| excludes(kind, other.0) || excludes(other.0, kind)) {
                Some((_, other)) => format!("attribute '{name}' conflicts with attribute '{other}'"),
                None if returns_nothing && matches!(kind, Const | Pure | WarnUnusedResult) => {
                    format!("'{name}' attribute on function returning 'void'")
                }
                None if kind == Aligned && attribute.numbers[0].is_some_and(|alignment| alignment < least) => {
                    format!("ignoring attribute 'aligned' because it conflicts with attribute 'aligned ({least})'")
                }
                None => {
                    seen.push((kind, name));
                    continue;
                }
            };
            self.warn(Warning::Attributes, location, message);
        }
    }

    /// The attributes of something that is neither a function nor a pointer to one.
    pub(super) fn lint_attributes_of_data(&self, attributes: &[Attribute], ty: Type) {
        let types = self.types();
        let element = std::iter::successors(Some(ty), |&ty| types.target(ty)).last().unwrap_or(ty);
        for attribute in attributes {
            let problem = match attribute.kind {
                _ if types.signature(element).is_some() => continue,
                Nonnull | Access | FormatArg | Format | Sentinel | AllocSize | AllocAlign => {
                    "only applies to function types".to_owned()
                }
                Nonstring if element == ty || !types.is_character(element) => {
                    format!("ignored on objects of type {}", self.quoted(ty))
                }
                _ => continue,
            };
            self.warn_of_attribute(attribute.name, attribute.location, &problem);
        }
    }

    /// A function that is another name for `target`.
    pub(in crate::check) fn lint_alias(&self, alias: Entity, target: Entity, target_name: Name) {
        let (Entity::Function(alias), Entity::Function(target)) = (alias, target) else { return };
        let (types, alias, target) = (self.types(), &self.unit[alias], &self.unit[target]);
        let (Some(own), Some(other), false) =
            (types.signature(alias.ty), types.signature(target.ty), alias.symbol.is_ifunc)
        else {
            return;
        };
        let name = alias.name;
        // A pragma around the pair does not reach an earlier declaration of the alias.
        if !self.are_callable_alike(own, other) && self.wants(Warning::AttributeAlias, target.location) {
            let (own, other) = (self.quoted(alias.ty), self.quoted(target.ty));
            let message = format!("'{name}' alias between functions of incompatible types {own} and {other}");
            return self.warn(Warning::AttributeAlias, alias.location, message);
        }
        let promises = |it: &crate::FunctionAttributes| {
            [it.cold, it.is_const, it.hot, it.malloc, it.noreturn, it.pure, it.returns_nonnull]
        };
        let names = ["cold", "const", "hot", "malloc", "noreturn", "pure", "returns_nonnull"];
        let (own, other) = (promises(&alias.attributes), promises(&target.attributes));
        if target.library.is_none()
            && let Some(missing) = (0..names.len()).find(|&it| other[it] && !own[it])
        {
            let message = format!(
                "'{name}' specifies less restrictive attribute than its target '{target_name}': '{}'",
                names[missing]
            );
            self.warn(Warning::MissingAttributes, alias.location, message);
        }
    }
}
