//! The end of the translation unit: tentative definitions, pragmas that name symbols, aliases, and what is emitted.

use rcc_base::{Location, Name, Warning};
use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::check::facts::StaticUse;
use crate::check::scope::Entity;
use crate::{
    ArrayLength, Emission, FunctionAttributes, FunctionId, Item, Linkage, ObjectId, SignatureForm, Storage,
    TranslationUnit, Type,
};

impl Item {
    fn entity(self) -> Option<Entity> {
        match self {
            Item::Object(object) => Some(Entity::Object(object)),
            Item::Function(function) => Some(Entity::Function(function)),
            Item::Asm { .. } => None,
        }
    }
}

impl Checker<'_> {
    pub fn finish(mut self) -> TranslationUnit {
        self.apply_renames();
        self.apply_weak_pragmas();
        self.define_symbol_versions();
        let entities: Vec<_> = self.unit.items.iter().filter_map(|item| item.entity()).collect();
        for &entity in &entities {
            self.symbol_mut(entity).emission = match entity {
                Entity::Object(object) => self.finish_static_object(object),
                Entity::Function(function) => {
                    self.unit[function].symbol.is_used |= self.is_kept_by_option(function);
                    self.function_emission(function)
                }
            };
        }
        for object in self.unit.objects.keys() {
            if self.unit[object].symbol.linkage != Linkage::None {
                self.lay_out(object);
            }
        }
        for function in self.unit.functions.keys() {
            self.check_undefined_or_inline(function);
            self.finish_library_function(function);
        }
        self.resolve_aliases(&entities);
        entities.iter().for_each(|&entity| self.lint_unused_entity(entity));
        let mut items = std::mem::take(&mut self.unit.items);
        items.retain(|item| item.entity().is_none_or(|entity| self.symbol(entity).emission != Emission::Never));
        self.unit.items = items;
        self.unit
    }

    fn apply_renames(&mut self) {
        for (name, new_name) in std::mem::take(&mut self.pragmas.renames) {
            if let Some(entity) = self.scopes.linked(name)
                && self.symbol(entity).linkage == Linkage::External
                && !std::mem::replace(&mut self.entity_facts_mut(entity).has_asm_label, true)
            {
                self.symbol_mut(entity).name = new_name;
            }
        }
    }

    fn apply_weak_pragmas(&mut self) {
        for (name, target, location) in std::mem::take(&mut self.pragmas.weak) {
            let entity = match (self.scopes.linked(name), target) {
                (Some(entity), _) => entity,
                (None, Some(target)) => self.declare_like(name, target, location),
                (None, None) => continue,
            };
            let symbol = self.symbol_mut(entity);
            (symbol.is_weak, symbol.alias) = (symbol.linkage == Linkage::External, target.or(symbol.alias));
            if target.is_some() {
                self.list_entity(entity);
            }
        }
    }

    /// Declares an external name of the same kind as `model`.
    fn declare_like(&mut self, name: Name, model: Name, location: Location) -> Entity {
        let Some(Entity::Object(model)) = self.scopes.linked(model) else {
            let ty = self.unit.types.function(Type::VOID, &[], SignatureForm::Unprototyped);
            return Entity::Function(self.new_function(name, ty, Linkage::External, location));
        };
        let object = self.new_object(name, self.unit[model].ty, self.unit[model].storage, location);
        self.unit[object].symbol.linkage = Linkage::External;
        Entity::Object(object)
    }

    fn finish_static_object(&mut self, object: ObjectId) -> Emission {
        let (facts, it) = (self.objects[object], &self.unit[object]);
        let (name, ty, symbol) = (it.name, it.ty, it.symbol);
        if facts.is_tentative && !facts.entity.is_defined && symbol.alias.is_none() {
            if let Some(element) = self.types().target(ty)
                && self.types().is_unsized_array(ty)
            {
                self.warn(Warning::Unnamed, it.location, format!("array '{name}' assumed to have one element"));
                self.unit[object].ty = self.unit.types.array_of(element, ArrayLength::Fixed(1));
            } else if !self.types().is_complete(ty) {
                self.report_incomplete_object(object);
            }
            let is_plain = symbol.linkage == Linkage::External && symbol.section.is_none() && !symbol.is_weak;
            let it = &mut self.unit[object];
            it.is_common =
                is_plain && it.storage == Storage::Static && facts.wants_common.unwrap_or(self.dialect.common);
        }
        let is_kept = symbol.linkage == Linkage::Internal && !self.dialect.optimizing && !facts.is_constexpr;
        let is_needed = symbol.linkage == Linkage::External || symbol.is_used || symbol.alias.is_some();
        if is_needed || is_kept { Emission::Always } else { Emission::IfReferenced }
    }

    fn is_kept_by_option(&self, id: FunctionId) -> bool {
        let (function, dialect) = (&self.unit[id], &self.dialect);
        let is_kept = if function.is_inline { dialect.keeps_inline_functions } else { dialect.keeps_static_functions };
        is_kept && function.symbol.linkage == Linkage::Internal && !function.attributes.always_inline
    }

    fn function_emission(&self, id: FunctionId) -> Emission {
        let (function, facts) = (&self.unit[id], &self.functions[id]);
        let (symbol, attributes) = (&function.symbol, &function.attributes);
        let is_gnu = facts.is_gnu_inline || self.dialect.gnu89_inline;
        let is_rooted = symbol.is_used || attributes.constructor.is_some() || attributes.destructor.is_some();
        match symbol.linkage {
            _ if symbol.alias.is_some() => Emission::Always,
            _ if function.body.is_none() => Emission::Never,
            Linkage::External if self.is_gnu_inline_only(id) => Emission::InlineOnly,
            Linkage::External if !is_gnu && !facts.has_external_declaration && !self.is_main(function.name) => {
                Emission::InlineOnly
            }
            Linkage::External => Emission::Always,
            _ if is_rooted || !(self.dialect.optimizing || function.is_inline || attributes.always_inline) => {
                Emission::Always
            }
            _ => Emission::IfReferenced,
        }
    }

    fn check_undefined_or_inline(&mut self, id: FunctionId) {
        let (function, facts) = (&self.unit[id], &self.functions[id]);
        let (name, location) = (function.name, function.location);
        let is_undefined =
            function.body.is_none() && function.symbol.alias.is_none() && !facts.entity.is_weak_reference;
        let is_c99_inline = function.is_inline && !facts.is_gnu_inline && !self.dialect.gnu89_inline;
        if is_undefined && function.symbol.linkage == Linkage::Internal {
            if facts.entity.is_evaluated {
                self.violation(Warning::Unnamed, location, format!("'{name}' used but never defined"));
            } else if facts.entity.references == 0 && !facts.entity.may_be_unused {
                self.warn(Warning::UnusedFunction, location, format!("'{name}' declared 'static' but never defined"));
            }
            self.unit[id].symbol.linkage = Linkage::External;
        } else if is_undefined && is_c99_inline {
            self.violation(Warning::Unnamed, location, format!("inline function '{name}' declared but never defined"));
        } else if let Some((location, used, usage)) = facts.static_use
            && is_c99_inline
            && function.symbol.emission == Emission::InlineOnly
        {
            let verb = if matches!(usage, StaticUse::Declared) { "declared" } else { "used" };
            self.violation(
                Warning::Unnamed,
                location,
                format!("'{used}' is static but {verb} in inline function '{name}' which is not static"),
            );
        }
    }

    fn finish_library_function(&mut self, id: FunctionId) {
        let function = &mut self.unit[id];
        let Some(library) = function.library else { return };
        if function.symbol.emission == Emission::Always {
            // As in GCC, a call may still be expanded. One that is made reaches a body that may do anything.
            function.attributes =
                FunctionAttributes { is_const: false, pure: false, malloc: false, ..function.attributes };
        } else if self.functions[id].is_predeclared
            && let Some(plain @ Entity::Function(_)) = self.scopes.linked(Name::new(library))
            && self.symbol(plain).linkage == Linkage::External
        {
            // `__builtin_memcpy` is called by whatever assembler name `memcpy` has.
            self.unit[id].symbol.name = self.symbol(plain).name;
        }
    }

    fn resolve_aliases(&mut self, entities: &[Entity]) {
        let aliases: Vec<_> =
            entities.iter().filter_map(|&entity| Some((entity, self.symbol(entity).alias?))).collect();
        if aliases.is_empty() {
            return;
        }
        let defined = entities.iter().filter(|&&entity| self.symbol(entity).emission != Emission::InlineOnly);
        let by_name: FxHashMap<_, _> = defined.map(|&entity| (self.symbol(entity).name, entity)).collect();
        for (entity, target_name) in aliases {
            let (name, location) = self.name_and_location(entity);
            let target = by_name.get(&target_name).copied().filter(|&target| target != entity);
            if let Some(target) = target.filter(|&target| !self.entity_facts(target).is_weak_reference) {
                self.lint_alias(entity, target, target_name);
                let symbol = self.symbol_mut(target);
                (symbol.emission, symbol.is_used) = (Emission::Always, true);
            }
            if self.entity_facts(entity).is_defined {
                self.error(location, format!("'{name}' defined both normally and as 'alias' attribute"));
            } else if self.entity_facts(entity).is_weak_reference {
                self.resolve_weak_reference(entity, target_name, target);
            } else if target.is_none() {
                self.error(location, format!("'{name}' aliased to undefined symbol '{target_name}'"));
            }
        }
    }

    /// Turns a `weakref` into one more declaration of its target.
    fn resolve_weak_reference(&mut self, entity: Entity, name: Name, definition: Option<Entity>) {
        let used =
            self.scopes.linked(name).filter(|&target| target != entity && self.entity_facts(target).is_evaluated);
        let model = definition.or(used).map(|target| *self.symbol(target));
        let symbol = self.symbol_mut(entity);
        (symbol.alias, symbol.emission) = (None, Emission::Never);
        (symbol.name, symbol.linkage, symbol.is_weak) =
            model.map_or((name, Linkage::External, true), |model| (model.name, model.linkage, model.is_weak));
    }
}
