//! Warnings about declarations: shadowing, missing prototypes, and what disagrees with an earlier one.

use rcc_base::{Location, Name, Standard, Warning, shadow};

use crate::check::Checker;
use crate::check::attribute::{self, Attribute, AttributeKind};
use crate::check::declaration::{Declarator, Specifiers, StorageClass};
use crate::check::jump::Barrier;
use crate::check::scope::{Entity, Meaning};
use crate::{FunctionId, Initializer, ObjectId, SignatureForm, Type, TypeKind};

impl Checker<'_> {
    /// Before a name is bound.
    pub(in crate::check) fn lint_shadowing(&self, name: Name, meaning: Meaning, location: Location) {
        let Some(level) = self.diagnostics.value(Warning::Shadow, location) else { return };
        let Some(hidden) = self.scopes.ordinary(name).filter(|hidden| hidden.meaning != meaning) else { return };
        let is_compatible = matches!((hidden.meaning, meaning), (Meaning::Object(old), Meaning::Object(new))
    if self.types().are_compatible(self.unit[old].ty, self.unit[new].ty));
        let needed = match (hidden.is_at_file_scope(), is_compatible) {
            (true, _) => shadow::GLOBAL,
            (false, false) => shadow::LOCAL,
            (false, true) => shadow::COMPATIBLE_LOCAL,
        };
        if !self.is_in_function() || self.scopes.ordinary_here(name).is_some() || level < needed {
            return;
        }
        let is_callable =
            matches!(meaning, Meaning::Object(object) if self.types().signature(self.unit[object].ty).is_some());
        let what = match hidden.meaning {
            Meaning::Undeclared => return,
            Meaning::Function(_) if !is_callable && !matches!(meaning, Meaning::Function(_)) => return,
            _ if self.diagnostics.sources().is_in_system_header(hidden.location) => return,
            Meaning::Object(object) if self.objects[object].is_parameter => "a parameter",
            _ if hidden.is_at_file_scope() => "a global declaration",
            _ => "a previous local",
        };
        self.warn(Warning::Shadow, location, format!("declaration of '{name}' shadows {what}"));
    }

    /// The form of the earlier declaration of a function.
    fn declared_form(&self, name: Name) -> Option<SignatureForm> {
        let Entity::Function(function) = self.scopes.linked(name)? else { return None };
        if self.functions[function].is_implicit {
            return None;
        }
        self.types().signature(self.unit[function].ty).map(|it| it.form)
    }

    /// A function declarator without parameter types.
    pub(in crate::check) fn lint_lack_of_prototype(&self, name: Name, is_defined: bool, location: Location) {
        let has_prototype = self.declared_form(name).is_some_and(|form| form != SignatureForm::Unprototyped);
        if !(is_defined && (has_prototype || self.is_library_name(name.as_str()))) {
            self.warn(Warning::StrictPrototypes, location, "function declaration isn't a prototype");
        }
    }

    /// Before a function is defined.
    pub(in crate::check) fn lint_definition(
        &self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        form: SignatureForm,
    ) {
        let Declarator { name, location, .. } = *declarator;
        if form == SignatureForm::Unprototyped {
            self.warn(Warning::OldStyleDefinition, location, "old-style function definition");
        }
        if specifiers.storage == Some(StorageClass::Static) || specifiers.is_inline || name.as_bytes() == b"main" {
            return;
        }
        match self.declared_form(name) {
            None | Some(SignatureForm::Unprototyped) if self.wants(Warning::MissingPrototypes, location) => {
                self.warn(Warning::MissingPrototypes, location, format!("no previous prototype for '{name}'"));
            }
            // As in GCC, a function that the other warning is for gets only that, even where a pragma hides it.
            None if self.wants(Warning::MissingDeclarations, location)
                && !self.wants(Warning::MissingPrototypes, Location::NONE) =>
            {
                self.warn(Warning::MissingDeclarations, location, format!("no previous declaration for '{name}'"));
            }
            _ => {}
        }
    }

    /// A declaration that follows a statement.
    pub fn lint_late_declaration(&self, location: Location) {
        let message = "ISO C90 forbids mixed declarations and code";
        if self.wants(Warning::DeclarationAfterStatement, location) {
            self.warn(Warning::DeclarationAfterStatement, location, message);
        } else if !self.is_at_least(Standard::C99) {
            self.pedantic(location, message);
        }
    }

    /// A declaration of a name with linkage, before it is merged with any earlier one.
    #[inline]
    pub(in crate::check) fn lint_linked_declaration(
        &self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        ty: Type,
        is_definition: bool,
    ) {
        let Declarator { name, location, .. } = *declarator;
        if self.is_on(Warning::NestedExterns) && !self.scopes.is_at_file_scope() {
            self.warn(Warning::NestedExterns, location, format!("nested extern declaration of '{name}'"));
        }
        let is_static = specifiers.storage == Some(StorageClass::Static);
        if self.is_on(Warning::Main) && self.is_main(name) {
            self.lint_main(ty, is_static, is_definition, location);
        }
        let is_object = !self.types().is_function(ty);
        let defines_object = is_object && (is_definition || specifiers.storage.is_none());
        let Some(earlier) = self.scopes.linked(name) else {
            if defines_object
                && !is_static
                && self.is_on(Warning::MissingVariableDeclarations)
                && specifiers.storage != Some(StorageClass::Register)
            {
                self.warn(
                    Warning::MissingVariableDeclarations,
                    location,
                    format!("no previous declaration for '{name}'"),
                );
            }
            return;
        };
        let old = match earlier {
            Entity::Object(object) => self.unit[object].ty,
            Entity::Function(function)
                if self.functions[function].is_implicit || self.functions[function].is_predeclared =>
            {
                return;
            }
            Entity::Function(function) => self.unit[function].ty,
        };
        if self.is_on(Warning::RedundantDecls)
            && !is_definition
            && !defines_object
            && self.scopes.ordinary(name).is_some()
        {
            self.warn(Warning::RedundantDecls, location, format!("redundant redeclaration of '{name}'"));
        }
        if self.is_on(Warning::EnumIntMismatch)
            && self.types().are_compatible(old, ty)
            && self.mixes_enum_and_integer(old, ty)
        {
            let message =
                format!("conflicting types for '{name}' due to enum/integer mismatch; have {}", self.quoted(ty));
            self.warn(Warning::EnumIntMismatch, location, message);
        }
    }

    /// Of two compatible types.
    fn mixes_enum_and_integer(&self, left: Type, right: Type) -> bool {
        let types = self.types();
        if let (Some(left), Some(right)) = (types.signature(left), types.signature(right)) {
            let pairs = types.parameters(left).iter().copied().zip(types.parameters(right).iter().copied());
            return pairs.chain([(left.result, right.result)]).any(|(a, b)| self.mixes_enum_and_integer(a, b));
        }
        match types.target(left).zip(types.target(right)) {
            Some((left, right)) => self.mixes_enum_and_integer(left, right),
            None => matches!(types.kind(left), TypeKind::Enum(_)) != matches!(types.kind(right), TypeKind::Enum(_)),
        }
    }

    fn lint_main(&self, ty: Type, is_static: bool, is_definition: bool, location: Location) {
        let types = self.types();
        let is_strings = |&ty: &Type| {
            types.pointee(ty).and_then(|it| types.pointee(it)).is_some_and(|it| types.canonical(it) == Type::CHAR)
        };
        let signature = if types.is_function(ty) { types.signature(ty) } else { None };
        let problem = match signature {
            None if is_static => return,
            None => "'main' is usually a function",
            Some(_) if !is_definition => return,
            Some(_) if is_static => "'main' is normally a non-static function",
            Some(signature) if types.canonical(signature.result) != Type::INT => "return type of 'main' is not 'int'",
            Some(signature) => match types.parameters(signature) {
                [first, ..] if types.canonical(*first) != Type::INT => "first argument of 'main' should be 'int'",
                [_] | [_, _, _, _, ..] => "'main' takes only zero or two arguments",
                [_, rest @ ..] if !rest.iter().all(is_strings) => "the later arguments of 'main' should be 'char **'",
                _ => return,
            },
        };
        self.violation(Warning::Main, location, problem);
    }

    /// A declaration of a function, once it has been merged and before its attributes are applied.
    #[inline]
    pub(in crate::check) fn lint_function_declaration(
        &mut self,
        function: FunctionId,
        declarator: &Declarator,
        ty: Type,
    ) {
        self.lint_function_attributes(function, &declarator.attributes, declarator.location);
        if self.reads_contracts() {
            self.note_function_contract(function, declarator, ty);
            if let Some(parameters) = declarator.parameters().filter(|it| !it.objects.is_empty()) {
                self.lint_array_parameters(function, &parameters.objects);
            }
        }
    }

    #[inline]
    pub(in crate::check) fn lint_result_type(&self, result: Type, is_defined: bool, location: Location) {
        if !result.qualifiers().is_empty() && (!is_defined || !self.types().is_void(result)) {
            self.warn(Warning::IgnoredQualifiers, location, "type qualifiers ignored on function return type");
        }
        if self.is_on(Warning::AggregateReturn) && is_defined && self.types().record(result).is_some() {
            self.warn(Warning::AggregateReturn, location, "function returns an aggregate");
        }
    }

    /// An object whose declaration has ended.
    #[inline]
    pub(in crate::check) fn lint_object(&mut self, id: ObjectId) {
        let object = &self.unit[id];
        if let Some(limit) =
            self.diagnostics.value(Warning::LargerThan, object.location).filter(|&limit| object.size > limit)
        {
            let message =
                format!("size of '{}' {} bytes exceeds maximum object size {limit}", object.name, object.size);
            self.warn(Warning::LargerThan, object.location, message);
        }
        if object.register.is_some() && object.ty.is_volatile() {
            let message = "optimization may eliminate reads and/or writes to register variables";
            self.warn(Warning::VolatileRegisterVar, object.location, message);
        }
        if self.is_on(Warning::JumpMissesInit) && matches!(object.initializer, Initializer::Automatic { .. }) {
            self.enter_jump_scope(None, Some(Barrier::Initialized));
        }
    }

    #[inline]
    pub(in crate::check) fn note_object_attributes(&mut self, object: ObjectId, attributes: &[Attribute]) {
        if attribute::has(attributes, AttributeKind::Nonstring) {
            self.unit.contracts.nonstring_objects.insert(object);
        }
    }
}
