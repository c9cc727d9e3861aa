//! Declarations (6.7) and external definitions (6.9).

mod declarator;
mod definition;
mod enumeration;
mod finish;
mod function;
mod nested;
mod object;
mod record;
mod specifier;

use rcc_base::{Location, Name, Standard, Warning};

pub use self::declarator::{ArrayDerivation, Context, Declarator, Derivation, Parameters};
pub use self::record::{Members, TagKind, TagUse};
pub use self::specifier::{Base, Specifiers, StorageClass, TypeWord, TypeWords, Typing};
use super::Checker;
use super::attribute::{self, Attribute, AttributeKind, Subject};
use super::scope::{Binding, Entity, Meaning};
use crate::{ExpressionId, Item, Linkage, ObjectId, Type};

impl Checker<'_> {
    pub(super) fn declare_predefined_types(&mut self) {
        let all = [
            ("__builtin_va_list", Type::VOID_POINTER),
            ("__int128_t", Type::INT128),
            ("__uint128_t", Type::UNSIGNED_INT128),
        ];
        for (name, ty) in all {
            if self.types().size(ty) <= self.types().widest_integer_bytes() {
                self.scopes.bind(Name::new(name), Meaning::Typedef(ty), Location::NONE);
            }
        }
    }

    /// Declares one name. If that is an object, the parser goes on to its initializer and `finish_object`.
    pub fn declare(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_initializer: bool,
    ) -> Option<ObjectId> {
        let ty = self.declared_type(specifiers, declarator, Context::Declaration);
        self.evaluate_lengths();
        let (name, location) = (declarator.name, declarator.location);
        if specifiers.storage == Some(StorageClass::Typedef) {
            if has_initializer {
                self.error(location, format!("typedef '{name}' is initialized (use '__typeof__' instead)"));
            }
            self.declare_typedef(specifiers, declarator, ty);
        } else if self.types().is_function(ty) {
            if has_initializer {
                self.error(location, format!("function '{name}' is initialized like a variable"));
            }
            self.declare_function(specifiers, declarator, ty, false);
        } else {
            return Some(self.declare_object(specifiers, declarator, ty, has_initializer));
        }
        None
    }

    fn declare_typedef(&mut self, specifiers: &Specifiers, declarator: &Declarator, ty: Type) {
        let Declarator { name, location, ref attributes, .. } = *declarator;
        self.check_function_specifiers(specifiers, "typedef", declarator);
        if specifiers.has_alignas {
            self.error(location, format!("alignment specified for typedef '{name}'"));
        }
        // A macro for assertions may define one name again and again.
        let is_repeated = self.scopes.ordinary_here(name).is_some();
        self.scopes.ordinary_mut(name).into_iter().for_each(|earlier| earlier.is_used |= is_repeated);
        match self.scopes.ordinary_here(name).map(|binding| (binding.meaning, binding.location)) {
            None => {}
            Some((Meaning::Typedef(old), previous)) => {
                if !self.types().are_compatible(old, ty)
                    || self.types().is_complete(old) != self.types().is_complete(ty)
                {
                    self.report_conflict(
                        format!("conflicting types for '{name}'; have {}", self.quoted(ty)),
                        location,
                        name,
                        previous,
                    );
                } else if self.types().is_variably_modified(ty) || self.types().is_variably_modified(old) {
                    self.error(location, format!("redefinition of typedef '{name}' with variably modified type"));
                } else if !self.types().are_same(old, ty) {
                    let message = format!("redefinition of typedef '{name}' with different type");
                    self.report_conflict(message, location, name, previous);
                } else if !self.diagnostics.sources().is_in_system_header(previous) {
                    self.since(Standard::C11, location, "redefinition of a typedef");
                }
            }
            Some((_, previous)) => self.report_different_kind(name, location, previous),
        }
        self.check_subject(attributes, Subject::TYPE);
        let ty = self.decorated(ty, name, attributes);
        if self.dialect.unsigned_bit_fields && specifiers.says_signed {
            self.signed_typedefs.push(ty.unqualified());
        }
        let is_used = is_repeated
            || attribute::has(attributes, AttributeKind::Unused)
            || attribute::has(attributes, AttributeKind::Used);
        self.bind(name, Meaning::Typedef(ty), location, attributes).is_used = is_used;
        if self.types().is_variably_modified(ty) {
            self.enter_variably_modified_scope(None, name, location);
        }
    }

    /// The type that a typedef name stands for.
    pub fn typedef_type(&mut self, name: Name, location: Location) -> Type {
        let Some(binding) = self.scopes.ordinary_mut(name) else { return Type::ERROR };
        binding.is_used = true;
        let Binding { meaning: Meaning::Typedef(ty), deprecation, .. } = *binding else { return Type::ERROR };
        self.check_deprecation(name, deprecation, location);
        ty
    }

    /// Binds an ordinary identifier in the innermost scope.
    fn bind(&mut self, name: Name, meaning: Meaning, location: Location, attributes: &[Attribute]) -> &mut Binding {
        let previous = self.scopes.ordinary(name).filter(|binding| binding.meaning == meaning);
        let inherited = previous.and_then(|binding| binding.deprecation);
        self.lint_shadowing(name, meaning, location);
        let binding = self.scopes.bind(name, meaning, location);
        binding.deprecation = attribute::deprecation(attributes).or(inherited);
        binding
    }

    fn report_conflict(&self, message: String, location: Location, name: Name, previous: Location) {
        self.error_with_note(location, message, previous, format!("previous declaration of '{name}' was here"));
    }

    fn report_different_kind(&self, name: Name, location: Location, previous: Location) {
        self.report_conflict(format!("'{name}' redeclared as different kind of symbol"), location, name, previous);
    }

    fn report_redefinition(&self, name: Name, location: Location, previous: Location) {
        self.error_with_note(
            location,
            format!("redefinition of '{name}'"),
            previous,
            format!("previous definition of '{name}' was here"),
        );
    }

    /// The earlier declaration of a name with linkage. Reports one in this scope that has none.
    fn earlier_entity(&self, name: Name, is_function: bool, location: Location) -> Option<Entity> {
        let linked = self.scopes.linked(name);
        let here = self.scopes.ordinary_here(name);
        let (is_other_kind, previous) = match (here.map(|binding| (binding.meaning, binding.location)), linked) {
            (Some((Meaning::Object(object), previous)), _)
                if !is_function && linked != Some(Entity::Object(object)) =>
            {
                self.report_conflict(
                    format!("extern declaration of '{name}' follows declaration with no linkage"),
                    location,
                    name,
                    previous,
                );
                return None;
            }
            (Some((Meaning::Object(_), previous)), _) => (is_function, previous),
            (Some((Meaning::Function(_), previous)), _) => (!is_function, previous),
            (Some((_, previous)), _) => (true, previous),
            (None, Some(entity)) => {
                (matches!(entity, Entity::Function(_)) != is_function, self.name_and_location(entity).1)
            }
            (None, None) => return None,
        };
        if is_other_kind {
            self.report_different_kind(name, location, previous);
            return None;
        }
        linked
    }

    /// Gives an entity what every kind of declaration can: an asm label, a visibility, and a place in the output.
    fn apply_symbol_details(&mut self, entity: Entity, declarator: &Declarator) {
        if let Some(label) = declarator.asm_label {
            if self.entity_facts(entity).has_asm_label && self.symbol(entity).name != label {
                self.warn(
                    Warning::Pragmas,
                    declarator.location,
                    "'asm' declaration ignored due to conflict with previous rename",
                );
            } else {
                self.symbol_mut(entity).name = label;
                self.entity_facts_mut(entity).has_asm_label = true;
            }
        }
        let ambient = self.pragmas.visibilities.last().copied();
        let symbol = self.symbol_mut(entity);
        if symbol.linkage == Linkage::External {
            symbol.visibility = symbol.visibility.or(ambient);
        }
        if symbol.alias.is_some() {
            self.list_entity(entity);
        }
    }

    pub(super) fn list_entity(&mut self, entity: Entity) {
        if !std::mem::replace(&mut self.entity_facts_mut(entity).is_listed, true) {
            self.unit.items.push(match entity {
                Entity::Object(object) => Item::Object(object),
                Entity::Function(function) => Item::Function(function),
            });
        }
    }

    /// Specifiers that are followed by no declarator.
    pub fn empty_declaration(&mut self, specifiers: &Specifiers, location: Location) {
        self.evaluate_lengths();
        let is_local_only = matches!(specifiers.storage, Some(StorageClass::Auto | StorageClass::Register));
        let message = if specifiers.is_inline || specifiers.is_noreturn || specifiers.is_constexpr {
            return self.error(location, "'inline', '_Noreturn' or 'constexpr' in empty declaration");
        } else if self.scopes.is_at_file_scope() && is_local_only {
            return self.error(location, "'auto' or 'register' in file-scope empty declaration");
        } else if specifiers.typing == Typing::Inferred {
            return self.error(location, "'__auto_type' in empty declaration");
        } else if specifiers.typing == Typing::Implicit {
            "empty declaration"
        } else if specifiers.tag_use.is_none() {
            "useless type name in empty declaration"
        } else if self.types().record(specifiers.ty).is_some_and(|record| record.tag.is_empty()) {
            "unnamed struct/union that defines no instances"
        } else if specifiers.storage.is_some() || !specifiers.ty.qualifiers().is_empty() || specifiers.has_alignas {
            return self.warn(Warning::Unnamed, location, "useless storage class or qualifier in empty declaration");
        } else {
            return;
        };
        self.violation(Warning::Unnamed, location, message);
    }

    pub fn static_assertion(&mut self, condition: ExpressionId, message: Option<Name>, location: Location) {
        if let Some((0, _)) = self.integer_constant(condition, "expression in static assertion") {
            let message = message.map_or(String::new(), |text| format!(": \"{text}\""));
            self.error(location, format!("static assertion failed{message}"));
        }
    }
}
