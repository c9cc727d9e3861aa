//! Declarations of functions, explicit and implicit.

use rcc_base::{Location, Name, Standard, Warning};

use super::{Declarator, Specifiers, StorageClass};
use crate::check::Checker;
use crate::check::attribute::{self, AttributeKind};
use crate::check::facts::FunctionFacts;
use crate::check::scope::{Entity, Meaning};
use crate::{Function, FunctionAttributes, FunctionId, Linkage, SignatureForm, Symbol, Type};

/// Whether a function of this name returns twice, whatever its declaration says.
fn returns_twice(name: &[u8]) -> bool {
    let bare = name.strip_prefix(b"__").or(name.strip_prefix(b"_")).unwrap_or(name);
    matches!(bare, b"setjmp" | b"sigsetjmp") || matches!(name, b"savectx" | b"vfork" | b"getcontext")
}

impl Checker<'_> {
    pub(in crate::check) fn new_function(
        &mut self,
        name: Name,
        ty: Type,
        linkage: Linkage,
        location: Location,
    ) -> FunctionId {
        let attributes = FunctionAttributes { returns_twice: returns_twice(name.as_bytes()), ..Default::default() };
        let symbol = Symbol::new(name, linkage);
        let function = self.unit.functions.push(Function {
            name,
            ty,
            location,
            symbol,
            attributes,
            is_inline: false,
            library: None,
            body: None,
            nesting: None,
        });
        if linkage != Linkage::None {
            self.scopes.link(name, Entity::Function(function));
        }
        function
    }

    /// Declares a function that is called without a declaration, unless the name is an object's.
    pub(in crate::check) fn declare_implicitly(&mut self, name: Name, location: Location) -> Option<FunctionId> {
        let earlier = match self.scopes.linked(name) {
            Some(Entity::Object(_)) => return None,
            Some(Entity::Function(function)) => Some(function),
            None => None,
        };
        if self.is_at_least(Standard::C99) && earlier.is_none_or(|function| !self.functions[function].is_implicit) {
            self.violation(
                Warning::ImplicitFunctionDeclaration,
                location,
                format!("implicit declaration of function '{name}'"),
            );
        }
        let function = earlier.unwrap_or_else(|| self.new_implicit_function(name, location));
        if self.functions[function].is_implicit
            && self.is_library_name(name.as_str())
            && let Some(standard) = self.library_type(name.as_str())
        {
            self.lint_implicit_library_declaration(name, standard, location);
        }
        self.scopes.bind(name, Meaning::Function(function), location);
        Some(function)
    }

    fn new_implicit_function(&mut self, name: Name, location: Location) -> FunctionId {
        let library = if self.is_library_name(name.as_str()) { self.library_type(name.as_str()) } else { None };
        let result = library.and_then(|ty| self.types().signature(ty)).map_or(Type::INT, |signature| signature.result);
        let ty = self.unit.types.function(result, &[], SignatureForm::Unprototyped);
        let function = self.new_function(name, ty, Linkage::External, location);
        self.functions[function].is_implicit = true;
        if library.is_some() {
            self.make_library_function(function, name.as_str());
        }
        function
    }

    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        ty: Type,
        is_definition: bool,
    ) -> FunctionId {
        let Declarator { name, location, ref attributes, .. } = *declarator;
        if let Some(parent) = self.body.function
            && (is_definition || specifiers.storage == Some(StorageClass::Auto))
        {
            return self.declare_nested_function(parent, specifiers, declarator, ty, is_definition);
        }
        self.check_function_storage(specifiers, declarator, ty);
        let is_static = specifiers.storage == Some(StorageClass::Static);
        if !is_definition
            && !is_static
            && declarator.asm_label.is_none()
            && let Some(builtin) = self.builtin_function(name, location)
        {
            return builtin;
        }
        self.lint_linked_declaration(specifiers, declarator, ty, is_definition);
        let earlier = match self.earlier_entity(name, true, location) {
            Some(Entity::Function(function)) if !self.functions[function].is_predeclared => {
                self.redeclare_function(function, declarator, ty, is_static, is_definition).then_some(function)
            }
            _ => None,
        };
        let function = earlier.unwrap_or_else(|| {
            let function =
                self.new_function(name, ty, if is_static { Linkage::Internal } else { Linkage::External }, location);
            if !is_static {
                self.recognize_library_function(function);
            }
            function
        });
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let facts = &mut self.functions[function];
        facts.is_implicit = false;
        facts.has_external_declaration |= self.scopes.is_at_file_scope() && (!specifiers.is_inline || is_extern);
        facts.has_plain_inline_declaration |= specifiers.is_inline && !is_extern;
        self.unit[function].is_inline |= specifiers.is_inline;
        self.unit[function].attributes.noreturn |= specifiers.is_noreturn;
        if let Some(mode) = self.types().variant(ty).and_then(|variant| variant.interrupt) {
            self.unit[function].attributes.interrupt = Some(mode);
        }
        self.lint_function_declaration(function, declarator, ty);
        self.apply_to_function(function, attributes);
        self.check_handler(function, ty, location);
        self.apply_symbol_details(Entity::Function(function), declarator);
        self.bind(name, Meaning::Function(function), location, attributes);
        function
    }

    fn check_function_storage(&self, specifiers: &Specifiers, declarator: &Declarator, ty: Type) {
        let Declarator { name, location, .. } = *declarator;
        let is_valid = match specifiers.storage {
            _ if specifiers.is_thread_local || specifiers.is_constexpr => false,
            None | Some(StorageClass::Extern) => true,
            Some(StorageClass::Static) => self.scopes.is_at_file_scope(),

            Some(_) => false,
        };
        if !is_valid {
            self.error(location, format!("invalid storage class for function '{name}'"));
        } else if specifiers.has_alignas {
            self.error(location, format!("alignment specified for function '{name}'"));
        } else if self.types().is_variably_modified(ty) {
            self.error(location, "non-nested function with variably modified type");
        } else if (specifiers.is_inline || specifiers.is_noreturn) && self.is_main(name) {
            self.pedantic(location, "'main' declared 'inline' or '_Noreturn'");
        }
    }

    pub(in crate::check) fn is_main(&self, name: Name) -> bool {
        self.dialect.hosted && name.as_bytes() == b"main"
    }

    /// Whether a function's definition is for inlining only, by GNU's rules, and so may be followed by another.
    pub(super) fn is_gnu_inline_only(&self, function: FunctionId) -> bool {
        let facts = &self.functions[function];
        (facts.is_gnu_inline || self.dialect.gnu89_inline)
            && facts.is_defined_inline
            && !facts.has_plain_inline_declaration
    }

    /// Merges a declaration with the earlier ones, or reports why it cannot be.
    fn redeclare_function(
        &mut self,
        function: FunctionId,
        declarator: &Declarator,
        ty: Type,
        is_static: bool,
        is_definition: bool,
    ) -> bool {
        let Declarator { name, location, .. } = *declarator;
        let (old, previous) = (self.unit[function].ty, self.unit[function].location);
        let (types, facts) = (self.types(), self.functions[function]);
        let (Some(old_signature), Some(signature)) = (types.signature(old), types.signature(ty)) else { return false };
        let is_prototype = signature.form != SignatureForm::Unprototyped;
        let is_compatible = match facts.old_style_parameters {
            _ if is_definition && !is_prototype => {
                types.are_compatible_unqualified(old_signature.result, signature.result)
            }
            Some(count) if is_prototype && count as usize != types.parameters(signature).len() => false,
            _ => types.are_compatible_unqualified(old, ty),
        };
        let conflict = || format!("conflicting types for '{name}'; have {}", self.quoted(ty));
        if facts.is_implicit && self.unit[function].library.is_some() && !is_compatible {
            return false;
        } else if facts.is_implicit && !is_compatible && types.is_void(signature.result) {
            self.violation(Warning::Unnamed, location, conflict());
        } else if !is_compatible {
            self.report_conflict(conflict(), location, name, previous);
            return false;
        }
        let is_external = self.unit[function].symbol.linkage == Linkage::External;
        if is_external
            && self.is_gnu_inline_only(function)
            && (is_definition || is_static || attribute::has(&declarator.attributes, AttributeKind::Alias))
        {
            self.forget_inline_definition(function, is_static);
        } else if is_external && is_static {
            self.report_conflict(
                format!("static declaration of '{name}' follows non-static declaration"),
                location,
                name,
                previous,
            );
            return false;
        } else if is_definition && facts.entity.is_defined {
            self.report_redefinition(name, location, previous);
            return false;
        }
        self.unit[function].ty = if is_compatible { self.unit.types.composite(ty, old) } else { ty };
        true
    }

    fn forget_inline_definition(&mut self, function: FunctionId, is_static: bool) {
        let facts = &mut self.functions[function];
        *facts = FunctionFacts { entity: facts.entity, ..FunctionFacts::default() };
        facts.entity.is_defined = false;
        let function = &mut self.unit[function];
        (function.body, function.is_inline, function.attributes.always_inline) = (None, false, false);
        if is_static {
            (function.symbol.linkage, function.library) = (Linkage::Internal, None);
        }
    }
}
