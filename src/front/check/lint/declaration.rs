//! Warnings about declarations: shadowing, and missing prototypes.

use rcc_base::{Location, Name, Standard, Warning};

use crate::SignatureForm;
use crate::check::Checker;
use crate::check::declaration::{Declarator, Specifiers, StorageClass};
use crate::check::scope::{Entity, Meaning};

impl Checker<'_> {
    /// Before a name is bound.
    pub(in crate::check) fn lint_shadowing(&self, name: Name, meaning: Meaning, location: Location) {
        let Some(hidden) = self.scopes.ordinary(name).filter(|hidden| hidden.meaning != meaning) else { return };
        if !self.is_in_function() || self.scopes.ordinary_here(name).is_some() || !self.wants(Warning::Shadow, location)
        {
            return;
        }
        let is_callable =
            matches!(meaning, Meaning::Object(object) if self.types().signature(self.unit[object].ty).is_some());
        let what = match hidden.meaning {
            Meaning::Undeclared => return,
            Meaning::Function(_) if !is_callable => return,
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
        self.types()
            .signature(self.unit[function].ty)
            .filter(|_| !self.functions[function].is_implicit)
            .map(|it| it.form)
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
        if specifiers.storage == Some(StorageClass::Static) || specifiers.is_inline || self.is_main(name) {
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
}
