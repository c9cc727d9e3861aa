//! Primary expressions (6.5.1), other than literals.

use rcc_base::{Location, Name, Standard, Warning};

use crate::check::Checker;
use crate::check::attribute::Deprecation;
use crate::check::facts::StaticUse;
use crate::check::scope::{Binding, Entity, Meaning};
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, FunctionId, Linkage, Qualifiers, Type};

/// One arm of a generic selection. The default has no type.
pub struct Association {
    pub ty: Option<Type>,
    pub location: Location,
    pub expression: ExpressionId,
}

impl Checker<'_> {
    pub fn identifier(&mut self, name: Name, is_called: bool, location: Location) -> ExpressionId {
        let Some(&Binding { meaning, deprecation, location: declared, .. }) = self.scopes.ordinary(name) else {
            return self.unbound_identifier(name, is_called, location);
        };
        self.check_deprecation(name, deprecation, location);
        match meaning {
            Meaning::Object(object) => {
                self.note_reference(Entity::Object(object), location);
                self.place_of(object, location)
            }
            Meaning::Function(function) => self.function_designator(function, location),
            Meaning::Enumerator { value, ty } => {
                let constant = self.constant(value.get(), ty, location);
                self.note_enumerator_use(constant, name, declared)
            }
            Meaning::Typedef(_) | Meaning::Tag(_) => {
                self.reject(location, format!("expected expression before '{name}'"))
            }
            Meaning::Undeclared => self.error_expression(location),
        }
    }

    pub(in crate::check) fn function_designator(&mut self, function: FunctionId, location: Location) -> ExpressionId {
        self.note_reference(Entity::Function(function), location);
        self.node(ExpressionKind::Function(function), self.unit[function].ty, location)
    }

    #[inline]
    fn note_reference(&mut self, entity: Entity, location: Location) {
        let is_evaluated = self.unevaluated_depth == 0;
        let facts = self.entity_facts_mut(entity);
        facts.references += 1;
        facts.is_evaluated |= is_evaluated;
        if let Some(function) = self.body.function
            && self.unit[function].is_inline
            && self.symbol(entity).linkage == Linkage::Internal
        {
            let (name, _) = self.name_and_location(entity);
            self.functions[function].static_use.get_or_insert((location, name, StaticUse::Used));
        }
    }

    fn unbound_identifier(&mut self, name: Name, is_called: bool, location: Location) -> ExpressionId {
        if let Some(function) = self.builtin_function(name, location) {
            return self.function_designator(function, location);
        }
        if is_called && let Some(function) = self.declare_implicitly(name, location) {
            return self.function_designator(function, location);
        }
        self.scopes.bind(name, Meaning::Undeclared, location);
        let context =
            if self.body.function.is_some() { "(first use in this function)" } else { "here (not in a function)" };
        self.reject(location, format!("'{name}' undeclared {context}"))
    }

    #[inline]
    pub(in crate::check) fn check_deprecation(&self, name: Name, deprecation: Option<Deprecation>, location: Location) {
        let Some(Deprecation { message, is_unavailable }) = deprecation else { return };
        let reason = if message.is_empty() { String::new() } else { format!(": {message}") };
        if is_unavailable {
            self.error(location, format!("'{name}' is unavailable{reason}"));
        } else {
            self.warn(Warning::DeprecatedDeclarations, location, format!("'{name}' is deprecated{reason}"));
        }
    }

    /// `__func__` and its like.
    pub fn function_name(&mut self, spelling: Name, location: Location) -> ExpressionId {
        if spelling.as_bytes() == b"__func__" {
            self.since(Standard::C99, location, "'__func__' predefined identifier");
        } else {
            self.pedantic(location, format!("ISO C does not support '{spelling}' predefined identifier"));
        }
        if self.body.function.is_none() {
            self.violation(
                Warning::Unnamed,
                location,
                format!("'{spelling}' is not defined outside of function scope"),
            );
        }
        let name = self.body.function.map_or(Name::EMPTY, |function| self.unit[function].name);
        let string = self.narrow_string(name.as_bytes(), location);
        self.retyped(string, self.type_of(string).with(Qualifiers::CONST))
    }

    pub fn parenthesized(&mut self, expression: ExpressionId) -> ExpressionId {
        self.flagged(expression, ExpressionFlags::PARENTHESIZED)
    }

    /// The type that an expression has as a value, found without using it as one.
    pub fn value_type(&mut self, expression: ExpressionId) -> Type {
        let ty = self.type_of(expression);
        match self.types().target(ty) {
            Some(element) if self.types().is_array(ty) => self.unit.types.pointer_to(element),
            _ if self.types().is_function(ty) => self.unit.types.pointer_to(ty),
            _ => ty.unqualified(),
        }
    }

    /// Checks the type of an association, and says whether it selects a controlling expression of type `controlling`.
    pub fn association_matches(
        &self,
        controlling: Type,
        ty: Type,
        earlier: &[Association],
        location: Location,
    ) -> bool {
        let types = self.types();
        if types.is_function(ty) {
            self.error(location, "'_Generic' association has function type");
        } else if !types.is_complete(ty) {
            self.error(location, "'_Generic' association has incomplete type");
        } else if types.is_variably_modified(ty) {
            self.error(location, "'_Generic' association has variable length type");
        } else if let Some(other) = earlier.iter().find(|other| other.ty.is_some_and(|it| types.are_compatible(it, ty)))
        {
            let message = "'_Generic' specifies two compatible types".to_owned();
            self.error_with_note(location, message, other.location, "compatible type is here");
        }
        types.are_compatible(controlling, ty)
    }

    pub fn generic_selection(&mut self, controlling: Type, arms: &[Association], location: Location) -> ExpressionId {
        let mut defaults = arms.iter().filter(|arm| arm.ty.is_none());
        let default = defaults.next();
        if let Some(second) = defaults.next() {
            self.error(second.location, "duplicate 'default' case in '_Generic'");
        }
        let matching = arms.iter().find(|arm| arm.ty.is_some_and(|ty| self.types().are_compatible(controlling, ty)));
        match matching.or(default) {
            _ if self.types().is_error(controlling) => self.error_expression(location),
            Some(arm) => self.chosen(arm.expression),
            None => {
                let ty = self.quoted(controlling);
                self.reject(
                    location,
                    format!("'_Generic' selector of type {ty} is not compatible with any association"),
                )
            }
        }
    }

    pub fn chosen(&mut self, expression: ExpressionId) -> ExpressionId {
        self.flagged(expression, ExpressionFlags::CHOSEN)
    }
}
