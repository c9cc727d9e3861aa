//! Warnings about unused names and values.

use rcc_base::Warning;

use crate::check::Checker;
use crate::check::scope::{Entity, Meaning};
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, Linkage, ObjectId};

impl Checker<'_> {
    /// At the end of a block.
    pub(in crate::check) fn lint_unused_bindings(&self) {
        for binding in self.scopes.current() {
            match binding.meaning {
                Meaning::Object(object) if self.unit[object].symbol.linkage == Linkage::None => {
                    self.lint_unused_local(object)
                }
                Meaning::Typedef(_)
                    if !binding.is_used && self.wants(Warning::UnusedLocalTypedefs, binding.location) =>
                {
                    self.warn(
                        Warning::UnusedLocalTypedefs,
                        binding.location,
                        format!("typedef '{}' locally defined but not used", binding.name),
                    );
                }
                _ => {}
            }
        }
    }

    fn lint_unused_local(&self, id: ObjectId) {
        let (object, facts) = (&self.unit[id], &self.objects[id]);
        if facts.entity.references > facts.assignments
            || facts.entity.may_be_unused
            || object.symbol.is_used
            || self.types().is_error(object.ty)
        {
            return;
        }
        let (warning, before, after) = match (facts.is_parameter, facts.assignments) {
            (true, 0) => (Warning::UnusedParameter, "unused parameter", ""),
            (true, _) => (Warning::UnusedButSetParameter, "parameter", " set but not used"),
            (false, 0) => (Warning::UnusedVariable, "unused variable", ""),
            (false, _) => (Warning::UnusedButSetVariable, "variable", " set but not used"),
        };
        if self.wants(warning, object.location) {
            self.warn(warning, object.location, format!("{before} '{}'{after}", object.name));
        }
    }

    /// At the end of the unit.
    pub(in crate::check) fn lint_unused_entity(&self, entity: Entity) {
        let (symbol, facts) = (self.symbol(entity), self.entity_facts(entity));
        if symbol.linkage != Linkage::Internal
            || facts.references > 0
            || facts.may_be_unused
            || symbol.is_used
            || symbol.alias.is_some()
        {
            return;
        }
        let warning = match entity {
            Entity::Object(object) if self.unit[object].ty.qualifiers().is_empty() => Warning::UnusedVariable,
            Entity::Object(_) => return,
            Entity::Function(function) => {
                let function = &self.unit[function];
                if function.is_inline || function.attributes.constructor.or(function.attributes.destructor).is_some() {
                    return;
                }
                Warning::UnusedFunction
            }
        };
        let (name, location) = self.name_and_location(entity);
        self.warn(warning, location, format!("'{name}' defined but not used"));
    }

    /// A value that is evaluated only for its side effects. `message` is for one that has none.
    pub(in crate::check) fn lint_discarded(&mut self, value: ExpressionId, message: &str) {
        let location = self.location_of(value);
        match self.kind_of(value) {
            ExpressionKind::Assign { target, .. } => {
                if let Some(object) = self.root_object(target) {
                    self.objects[object].assignments += 1;
                }
            }
            ExpressionKind::Call { .. } => self.lint_ignored_result(value, false),
            ExpressionKind::Discard(inner) => self.lint_ignored_result(inner, true),
            _ if self.has_flag(value, ExpressionFlags::SIDE_EFFECTS.with(ExpressionFlags::CHOSEN))
                || location.is_in_macro() => {}
            ExpressionKind::Error | ExpressionKind::Comma(..) | ExpressionKind::Builtin { .. } => {}
            // A folded call has no side effects left, but was written as a call.
            ExpressionKind::Constant(_) if self.has_flag(value, ExpressionFlags::IMPURE) => {}
            _ if self.types().is_void(self.type_of(value)) || self.is_error(value) => {}
            _ => self.warn_if_evaluated(Warning::UnusedValue, location, message),
        }
    }

    fn lint_ignored_result(&self, value: ExpressionId, is_cast_to_void: bool) {
        let ExpressionKind::Call { callee, .. } = self.kind_of(value) else { return };
        let Some(function) = self.unit.direct_callee(callee) else { return };
        let attribute = match &self.functions[function] {
            _ if self.types().is_void(self.type_of(value)) => return,
            facts if facts.warns_of_unused_result => "warn_unused_result",
            facts if facts.is_nodiscard && !is_cast_to_void => "nodiscard",
            _ => return,
        };
        let message =
            format!("ignoring return value of '{}' declared with attribute '{attribute}'", self.unit[function].name);
        self.warn_if_evaluated(Warning::UnusedResult, self.location_of(value), message);
    }
}
