//! Subscripts and members (6.5.2.1, 6.5.2.3).

use rcc_base::{Location, Name, Standard, Warning};

use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind, Field, Qualifiers, TypeKind};

impl Checker<'_> {
    pub fn subscript(&mut self, base: ExpressionId, index: ExpressionId, location: Location) -> ExpressionId {
        if self.types().is_vector(self.type_of(base)) {
            return self.vector_element(base, index, location);
        }
        let array = if self.types().is_array(self.type_of(base)) { base } else { index };
        let (base, index) = (self.subscript_operand(base), self.subscript_operand(index));
        if self.is_error(base) || self.is_error(index) {
            return self.error_expression(location);
        }
        let (pointer, index) = if self.types().is_pointer(self.type_of(base)) { (base, index) } else { (index, base) };
        let Some(target) = self.types().pointee(self.type_of(pointer)) else {
            return self.reject(location, "subscripted value is neither array nor pointer nor vector");
        };
        if !self.types().is_integer(self.type_of(index)) {
            return self.reject(location, "array subscript is not an integer");
        }
        if self.types().is_function(target) {
            return self.reject(location, "subscripted value is pointer to function");
        }
        self.lint_subscript(index, location);
        let index = self.checked_index(array, index, location);
        let address = self.pointer_offset(pointer, index, false, location);
        self.dereference(address, location)
    }

    fn subscript_operand(&mut self, operand: ExpressionId) -> ExpressionId {
        if !self.types().is_array(self.type_of(operand)) {
            return self.value(operand);
        }
        let location = self.location_of(operand);
        if !self.is_lvalue(operand) {
            self.since(Standard::C99, location, "subscripting non-lvalue array");
        }
        let register = self.root_object(operand).filter(|&object| self.objects[object].is_register);
        let Some(object) = register else { return self.value(operand) };
        self.pedantic(location, "ISO C forbids subscripting 'register' array");
        self.objects[object].is_register = false;
        let value = self.value(operand);
        self.objects[object].is_register = true;
        value
    }

    /// `base.name`.
    pub fn member(&mut self, base: ExpressionId, name: Name, location: Location) -> ExpressionId {
        let ty = self.type_of(base);
        let record = match self.types().kind(ty) {
            TypeKind::Record(record) => record,
            TypeKind::Error => return self.error_expression(location),
            TypeKind::Pointer(target) if self.types().record(target).is_some() => {
                return self.reject(location, format!("the base of '.{name}' is a pointer; did you mean to use '->'?"));
            }
            _ => {
                return self
                    .reject(location, format!("request for member '{name}' in something not a structure or union"));
            }
        };
        if !self.types().is_complete(ty) {
            return self.reject(location, format!("invalid use of undefined type {}", self.quoted(ty)));
        }
        let Some(path) = self.types().find_member(record, name) else {
            return self.reject(location, format!("{} has no member named '{name}'", self.quoted(ty)));
        };
        if !self.deprecated_fields.is_empty() {
            self.check_deprecation(name, self.deprecated_fields.get(&path[0]).copied(), location);
        }
        if ty.is_atomic() {
            self.warn_if_evaluated(
                Warning::Unnamed,
                location,
                format!("accessing a member '{name}' of an atomic record"),
            );
        }
        path.into_iter().rev().fold(base, |base, field| {
            let qualifiers = self.type_of(base).qualifiers().without(Qualifiers::ATOMIC);
            let Field { ty, variable_offset, .. } = self.types().fields[field];
            match variable_offset {
                Some(bytes) => self.variable_member(base, field, bytes, ty.with(qualifiers), location),
                None => self.node(ExpressionKind::Member { base, field }, ty.with(qualifiers), location),
            }
        })
    }

    /// `pointer->name`.
    pub fn pointed_member(&mut self, pointer: ExpressionId, name: Name, location: Location) -> ExpressionId {
        let base = self.indirection(pointer, "'->'", location);
        self.member(base, name, location)
    }

    /// Unary `*`.
    pub fn dereference(&mut self, pointer: ExpressionId, location: Location) -> ExpressionId {
        self.indirection(pointer, "unary '*'", location)
    }

    fn indirection(&mut self, pointer: ExpressionId, operator: &str, location: Location) -> ExpressionId {
        let pointer = self.value(pointer);
        let ty = self.type_of(pointer);
        match self.types().kind(ty) {
            TypeKind::Pointer(target) => {
                self.lint_dereference(pointer, target);
                self.node(ExpressionKind::Dereference(pointer), target, location)
            }
            TypeKind::Error => pointer,
            _ => self.reject(location, format!("invalid type argument of {operator} (have {})", self.quoted(ty))),
        }
    }
}
