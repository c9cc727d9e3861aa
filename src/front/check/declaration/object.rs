//! Declarations of objects: linkage (6.2.2), storage duration (6.2.4) and redeclaration.

use rcc_base::{Location, Name, Warning};

use super::{Declarator, Specifiers, StorageClass, Typing};
use crate::check::Checker;
use crate::check::attribute::{self, AttributeKind};
use crate::check::facts::StaticUse;
use crate::check::scope::{Entity, Meaning};
use crate::{ExpressionId, Linkage, ObjectId, Qualifiers, StatementKind, Storage, Type};

impl Checker<'_> {
    /// The specifiers that `__auto_type` or `auto` stands for, given the initializer.
    pub fn inferred(&mut self, specifiers: &Specifiers, initializer: ExpressionId) -> Specifiers {
        let location = self.location_of(initializer);
        if self.bit_field(initializer).is_some() {
            self.error(location, "'__auto_type' used with a bit-field initializer");
        }
        let ty = self.value_type(initializer);
        Specifiers {
            ty: self.qualified(ty, specifiers.ty.qualifiers(), location),
            typing: Typing::Given,
            ..specifiers.clone()
        }
    }

    pub(super) fn declare_object(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        mut ty: Type,
        has_initializer: bool,
    ) -> ObjectId {
        let Declarator { name, location, ref attributes, .. } = *declarator;
        self.check_function_specifiers(specifiers, "variable", declarator);
        if specifiers.is_constexpr {
            ty = ty.with(Qualifiers::CONST);
        }
        if attribute::has(attributes, AttributeKind::MayAlias) {
            ty = self.relaxed(ty, self.types().alignment(ty), true);
        }
        let storage = self.storage_of(specifiers, declarator, ty, has_initializer);
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let object = if is_extern || self.scopes.is_at_file_scope() {
            self.lint_linked_declaration(specifiers, declarator, ty, has_initializer);
            self.linked_object(specifiers, declarator, ty, storage)
        } else {
            self.local_object(declarator, ty, storage)
        };
        let alignment = self.specified_alignment(specifiers, ty, declarator);
        let facts = &mut self.objects[object];
        facts.alignment = facts.alignment.max(alignment);
        facts.is_constexpr = specifiers.is_constexpr;
        facts.is_register = specifiers.storage == Some(StorageClass::Register);
        self.bind(name, Meaning::Object(object), location, attributes);
        self.apply_to_object(object, attributes);
        match (storage, declarator.asm_label) {
            (Storage::Static | Storage::Thread, _) => {
                self.define_static(object, is_extern, has_initializer, location);
                self.apply_symbol_details(Entity::Object(object), declarator);
            }
            (_, None) => {}
            (_, register) if self.objects[object].is_register => self.unit[object].register = register,
            _ => self.warn(
                Warning::Unnamed,
                location,
                format!("ignoring 'asm' specifier for non-static local variable '{name}'"),
            ),
        }
        self.lay_out(object);
        object
    }

    fn storage_of(&self, specifiers: &Specifiers, declarator: &Declarator, ty: Type, has_initializer: bool) -> Storage {
        use StorageClass::{Auto, Extern, Register, Static};
        let (types, name, is_global) = (self.types(), declarator.name, self.scopes.is_at_file_scope());
        let storage = match specifiers.storage {
            _ if specifiers.is_thread_local => Storage::Thread,
            Some(Register) if is_global => Storage::Register,
            Some(Static | Extern) => Storage::Static,
            _ if is_global || specifiers.is_constexpr => Storage::Static,
            _ => Storage::Automatic,
        };
        let problem = match specifiers.storage {
            Some(Auto) if is_global => format!("file-scope declaration of '{name}' specifies 'auto'"),
            Some(Register) if is_global && declarator.asm_label.is_none() => {
                format!("register name not specified for '{name}'")
            }
            Some(Register) if is_global && has_initializer => {
                format!("global register variable '{name}' has initial value")
            }
            Some(Register) if specifiers.has_alignas => format!("alignment specified for 'register' object '{name}'"),
            Some(Extern) if has_initializer && !is_global => format!("'{name}' has both 'extern' and initializer"),
            Some(Extern) if types.is_variably_modified(ty) => {
                format!("'{name}' has a variably modified type, and linkage")
            }
            Some(Static) if types.has_variable_size(ty) => format!("storage size of '{name}' isn't constant"),
            None if specifiers.is_thread_local && !is_global => {
                format!("function-scope '{name}' implicitly auto and declared '_Thread_local'")
            }
            _ if is_global && types.is_variably_modified(ty) => format!("variably modified '{name}' at file scope"),
            _ if specifiers.is_constexpr && !has_initializer => {
                format!("'constexpr' object '{name}' has no initializer")
            }
            _ if specifiers.is_constexpr
                && (ty.qualifiers() != Qualifiers::CONST || types.is_variably_modified(ty)) =>
            {
                format!("invalid qualifiers or variably modified type for 'constexpr' object '{name}'")
            }
            _ => return storage,
        };
        self.error(declarator.location, problem);
        storage
    }

    fn local_object(&mut self, declarator: &Declarator, ty: Type, storage: Storage) -> ObjectId {
        let Declarator { name, location, .. } = *declarator;
        match self.scopes.ordinary_here(name).map(|binding| (binding.meaning, binding.location)) {
            None => {}
            Some((Meaning::Object(old), previous)) if !self.objects[old].is_parameter => {
                self.report_conflict(format!("redeclaration of '{name}' with no linkage"), location, name, previous);
            }
            Some((_, previous)) => self.report_different_kind(name, location, previous),
        }
        let object = self.new_object(name, ty, storage, location);
        if storage != Storage::Automatic {
            self.give_unique_symbol(object, name.as_str());
            if let Some(function) = self.body.function
                && !ty.is_const()
            {
                self.functions[function].static_use.get_or_insert((location, name, StaticUse::Declared));
            }
        }
        object
    }

    pub(in crate::check) fn give_unique_symbol(&mut self, object: ObjectId, stem: &str) {
        self.unit[object].symbol.name = Name::new(&format!("{stem}.{}", self.unit.items.len()));
        self.list_entity(Entity::Object(object));
    }

    fn linked_object(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        ty: Type,
        storage: Storage,
    ) -> ObjectId {
        let Declarator { name, location, .. } = *declarator;
        let is_static = specifiers.storage == Some(StorageClass::Static) || specifiers.is_constexpr;
        if let Some(Entity::Object(object)) = self.earlier_entity(name, false, location) {
            let old = &self.unit[object];
            let problem = if !self.types().are_compatible_unqualified(old.ty, ty) {
                format!("conflicting types for '{name}'; have {}", self.quoted(ty))
            } else if old.ty.qualifiers() != ty.qualifiers() {
                format!("conflicting type qualifiers for '{name}'")
            } else if is_static && old.symbol.linkage == Linkage::External {
                format!("static declaration of '{name}' follows non-static declaration")
            } else if !is_static && specifiers.storage.is_none() && old.symbol.linkage == Linkage::Internal {
                format!("non-static declaration of '{name}' follows static declaration")
            } else if storage != old.storage {
                format!("'{name}' is thread-local or a register in one declaration, and not in another")
            } else {
                let old = old.ty;
                self.unit[object].ty = self.unit.types.composite(old, ty);
                return object;
            };
            self.report_conflict(problem, location, name, old.location);
        }
        let object = self.new_object(name, ty, storage, location);
        self.unit[object].symbol.linkage = if is_static { Linkage::Internal } else { Linkage::External };
        self.scopes.link(name, Entity::Object(object));
        object
    }

    fn define_static(&mut self, object: ObjectId, is_extern: bool, has_initializer: bool, location: Location) {
        let (name, ty, linkage) = (self.unit[object].name, self.unit[object].ty, self.unit[object].symbol.linkage);
        if has_initializer || linkage == Linkage::None {
            if std::mem::replace(&mut self.objects[object].entity.is_defined, true) {
                self.report_redefinition(name, location, self.unit[object].location);
            }
            if is_extern && self.scopes.is_at_file_scope() && !ty.is_const() {
                self.warn(Warning::Unnamed, location, format!("'{name}' initialized and declared 'extern'"));
            }
            self.unit[object].location = location;
        } else if is_extern {
            return;
        } else {
            self.objects[object].is_tentative = true;
            if linkage == Linkage::Internal && self.types().is_unsized_array(ty) {
                self.pedantic(location, format!("array size missing in '{name}'"));
            }
        }
        self.list_entity(Entity::Object(object));
    }

    /// Brings an object's size and alignment up to date with its type.
    pub(in crate::check) fn lay_out(&mut self, object: ObjectId) {
        let ty = self.unit[object].ty;
        let (size, alignment) = (self.types().size(ty), self.types().alignment(ty));
        let (requested, is_type_aligned) = (self.objects[object].alignment, self.types().has_requested_alignment(ty));
        let object = &mut self.unit[object];
        object.size = object.size.max(size);
        // As in GCC, the attribute may also lower the alignment of a variable that the linker places.
        let least = if object.storage == Storage::Automatic { alignment } else { 1 };
        object.alignment = requested.map_or(alignment, |requested| requested.max(least));
        object.has_own_alignment = requested.is_some() || is_type_aligned;
    }

    /// Ends the declaration of an object, after any initializer.
    pub fn finish_object(&mut self, object: ObjectId) {
        self.lint_object(object);
        let it = &self.unit[object];
        let (name, ty, location, storage) = (it.name, it.ty, it.location, it.storage);
        if matches!(storage, Storage::Static | Storage::Thread) {
            self.rejects_sizeless(ty, location, "that of a static or external variable");
        }
        if it.symbol.linkage != Linkage::None {
            return;
        }
        if !self.types().is_complete(ty) {
            self.report_incomplete_object(object);
        }
        if storage == Storage::Automatic && self.types().has_variable_size(ty) {
            self.unit[object].variable_size = Some(self.size_expression(ty, location));
        }
        self.add_statement(StatementKind::Declare(object), location);
        let guarded =
            (self.unit[object].variable_size.is_some() || self.unit[object].cleanup.is_some()).then_some(object);
        if self.types().is_variably_modified(ty) {
            self.enter_variably_modified_scope(guarded, name, location);
        } else if guarded.is_some() {
            self.enter_jump_scope(guarded, None);
        }
    }

    pub(super) fn report_incomplete_object(&mut self, object: ObjectId) {
        let (name, ty) = (self.unit[object].name, self.unit[object].ty);
        let message = match self.types() {
            types if types.is_void(ty) => format!("variable or field '{name}' declared void"),
            types if types.is_array(ty) => format!("array size missing in '{name}'"),
            _ => format!("storage size of '{name}' isn't known"),
        };
        self.error(self.unit[object].location, message);
        self.unit[object].ty = Type::ERROR;
    }
}
