//! Functions and objects, as the debugger is told of them.

use cranelift_entity::PrimaryMap;
use gimli::constants::*;
use rcc_base::{Location, Standard};
use rcc_front::{FunctionId, Item, Linkage, ObjectId, SignatureForm, Storage, Type};
use rcc_rtl::declarations::{Declaration, Fact, VariableData};
use rcc_rtl::{Lexical, SourceType, Variable};
use rustc_hash::FxHashMap;

use crate::symbols::Symbols;

/// What the module's declarations stand for in the tree.
#[derive(Default)]
pub struct Described {
    pub(super) objects: PrimaryMap<Variable, ObjectId>,
    pub(super) types: FxHashMap<Type, SourceType>,
    pub(super) pending_types: Vec<(SourceType, Type)>,
}

impl Symbols<'_> {
    pub(super) fn function_declaration(&mut self, id: FunctionId) -> Declaration {
        let function = &self.input.unit[id];
        let mut declaration = Declaration::new(DW_TAG_subprogram).named(function.name);
        if function.symbol.name != function.name {
            declaration = declaration.with(DW_AT_linkage_name, Fact::Text(function.symbol.name));
        }
        declaration = declaration
            .at(function.location)
            .flag(DW_AT_external, function.symbol.linkage == Linkage::External)
            .flag(DW_AT_noreturn, function.attributes.noreturn);
        let Some(signature) = self.input.unit.types.signature(function.ty) else { return declaration };
        if signature.form == SignatureForm::Variadic {
            declaration.children.push(Declaration::new(DW_TAG_unspecified_parameters));
        }
        if self.input.options.debug.level >= 2 { self.signed_as(declaration, signature) } else { declaration }
    }

    pub(super) fn declare_variable(&mut self, id: ObjectId, tag: DwTag, block: Option<Lexical>) {
        let object = &self.input.unit[id];
        let is_unnamed = object.name.is_empty();
        let declaration =
            Declaration::new(tag).named(object.name).flag(DW_AT_artificial, is_unnamed).at(object.location);
        let declaration = self.typed(declaration, object.ty);
        self.described.objects.push(id);
        self.module.declarations.add_variable(VariableData {
            declaration: declaration.flag(DW_AT_external, object.symbol.linkage == Linkage::External),
            block,
            size: object.size,
            symbol: (object.storage != Storage::Automatic).then_some(object.symbol.name),
            length_number: is_unnamed.then_some(id.as_u32()),
        });
    }

    /// Adds what is declared outside the functions.
    pub fn finish_declarations(&mut self) {
        let (unit, options) = (self.input.unit, &self.input.options.debug);
        self.module.declarations.language = (options.level > 0).then_some(match unit.dialect.standard {
            Standard::C89 => DW_LANG_C89,
            standard if standard >= Standard::C11 && options.version >= 5 => DW_LANG_C11,
            _ => DW_LANG_C99,
        });
        if options.level < 2 {
            return;
        }
        self.module.declarations.macros.clone_from(&unit.macros);
        for &item in &unit.items {
            // What a header defines and nothing uses is left out.
            if let Item::Object(id) = item
                && unit[id].symbol.linkage != Linkage::None
                && (self.module.lookup(unit[id].symbol.name).is_some() || self.is_in_main_file(unit[id].location))
            {
                self.declare_variable(id, DW_TAG_variable, None);
            }
        }
        self.describe_types();
    }

    pub(super) fn is_in_main_file(&self, location: Location) -> bool {
        self.input.diagnostics.sources().line_mark(location).is_some_and(|mark| mark.file == self.module.source_name)
    }
}
