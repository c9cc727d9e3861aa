//! What the checker remembers of each entity, beyond what the tree says.

use rcc_base::{Location, Name};

use super::Checker;

use super::builtin::Row;
use super::scope::Entity;
use crate::{Format, Symbol};

/// What objects and functions have in common.
#[derive(Clone, Copy, Default)]
pub struct EntityFacts {
    pub references: u32,
    /// Some reference is outside `sizeof` and its like.
    pub is_evaluated: bool,
    /// The `unused` attribute.
    pub may_be_unused: bool,
    pub is_defined: bool,
    pub has_asm_label: bool,
    pub is_weak_reference: bool,
    /// It is in the unit's `items`.
    pub is_listed: bool,
}

#[derive(Clone, Copy, Default)]
pub struct ObjectFacts {
    pub entity: EntityFacts,
    /// How many of the references only assign to it.
    pub assignments: u32,
    pub is_register: bool,
    pub is_constexpr: bool,
    pub is_parameter: bool,
    /// It is a parameter that was declared as an array.
    pub was_array: bool,
    pub is_tentative: bool,
    /// It is a parameter that has only been declared ahead, before a semicolon.
    pub is_forward: bool,
    /// A nested function mentions it.
    pub is_shared: bool,
    pub is_jump_buffer: bool,
    /// It belongs to a nested function that has ended.
    pub has_finished_owner: bool,
    /// From `_Alignas` or `aligned`.
    pub alignment: Option<u32>,
    /// The `common` or `nocommon` attribute.
    pub wants_common: Option<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct FunctionFacts {
    pub entity: EntityFacts,
    /// Calls of it are checked by a rule of their own.
    pub builtin: Option<Row>,
    /// It is a builtin, which needs no declaration.
    pub is_predeclared: bool,
    pub is_implicit: bool,
    /// Some declaration at file scope lacks `inline` or has `extern`, which makes a C99 inline definition external.
    pub has_external_declaration: bool,
    /// Some declaration has `inline` without `extern`, which makes a GNU inline definition external.
    pub has_plain_inline_declaration: bool,
    pub is_defined_inline: bool,
    pub is_gnu_inline: bool,
    /// How many parameters its old-style definition has.
    pub old_style_parameters: Option<u32>,
    pub warns_of_unused_result: bool,
    pub is_nodiscard: bool,
    /// That of a library function.
    pub format: Option<Format>,
    /// Where an inline definition first does what only an external one may, and with what.
    pub static_use: Option<(Location, Name, StaticUse)>,
}

#[derive(Clone, Copy)]
pub enum StaticUse {
    Declared,
    Used,
}

#[derive(Clone, Copy, Default)]
pub struct LabelFacts {
    /// The jump scope of its definition.
    pub scope: Option<u32>,
    pub first_use: Option<Location>,
    /// If a nested function jumps to it.
    pub jump_buffer: Option<crate::ObjectId>,
    pub may_be_unused: bool,
}

impl Checker<'_> {
    pub(super) fn entity_facts(&self, entity: Entity) -> &EntityFacts {
        match entity {
            Entity::Object(object) => &self.objects[object].entity,
            Entity::Function(function) => &self.functions[function].entity,
        }
    }

    #[inline]
    pub(super) fn entity_facts_mut(&mut self, entity: Entity) -> &mut EntityFacts {
        match entity {
            Entity::Object(object) => &mut self.objects[object].entity,
            Entity::Function(function) => &mut self.functions[function].entity,
        }
    }

    pub(super) fn symbol(&self, entity: Entity) -> &Symbol {
        match entity {
            Entity::Object(object) => &self.unit[object].symbol,
            Entity::Function(function) => &self.unit[function].symbol,
        }
    }

    pub(super) fn symbol_mut(&mut self, entity: Entity) -> &mut Symbol {
        match entity {
            Entity::Object(object) => &mut self.unit[object].symbol,
            Entity::Function(function) => &mut self.unit[function].symbol,
        }
    }

    pub(super) fn name_and_location(&self, entity: Entity) -> (Name, Location) {
        match entity {
            Entity::Object(object) => (self.unit[object].name, self.unit[object].location),
            Entity::Function(function) => (self.unit[function].name, self.unit[function].location),
        }
    }
}
