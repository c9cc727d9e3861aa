//! Warnings about unused names and values.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::check::scope::{Entity, Meaning};
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, Linkage, ObjectId, Qualifiers};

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
            Entity::Object(object) => {
                let object = &self.unit[object];
                let is_in_header = || {
                    self.diagnostics
                        .sources()
                        .line_mark(object.location)
                        .is_some_and(|it| it.included_from != Location::NONE)
                };
                let level = self.diagnostics.value(Warning::UnusedConstVariable, object.location);
                if !object.is_read_only || level.is_none() || level == Some(1) && is_in_header() {
                    return;
                }
                Warning::UnusedConstVariable
            }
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
                if let Some(object) = self.assigned_object(target) {
                    self.objects[object].assignments += 1;
                }
            }
            ExpressionKind::Call { .. } => self.lint_ignored_result(value, false),
            ExpressionKind::Discard(inner) => self.lint_ignored_result(inner, true),
            ExpressionKind::Comma(_, right) if !location.is_in_macro() && !self.is_cast(value) => {
                self.lint_discarded(right, "right-hand operand of comma expression has no effect");
            }
            _ if self.has_side_effects(value) && self.computes_for_nothing(value) => {
                self.warn_outside_macros(Warning::UnusedValue, location, "value computed is not used");
            }
            _ if self.has_flag(value, ExpressionFlags::SIDE_EFFECTS.with(ExpressionFlags::CHOSEN))
                || location.is_in_macro() => {}
            ExpressionKind::Error | ExpressionKind::Comma(..) | ExpressionKind::Builtin { .. } => {}
            // A folded call has no side effects left, but was written as a call.
            ExpressionKind::Constant(_) if self.has_flag(value, ExpressionFlags::IMPURE) => {}
            _ if self.types().is_void(self.type_of(value)) || self.is_error(value) => {}
            _ => self.warn_if_evaluated(Warning::UnusedValue, location, message),
        }
    }

    /// The object that a place is a member or an element of.
    fn assigned_object(&self, place: ExpressionId) -> Option<ObjectId> {
        let root = self.root_place(place);
        if let ExpressionKind::Dereference(address) = self.kind_of(root)
            && let ExpressionKind::Offset { pointer, .. } = self.kind_of(address)
            && let ExpressionKind::AddressOf(array) = self.kind_of(pointer)
            && self.location_of(root) == self.location_of(address)
            && self.types().is_array(self.type_of(array))
            && !self.is_cast(pointer)
        {
            return self.assigned_object(array);
        }
        self.root_object(root)
    }

    /// Whether the outermost operation of a value with side effects has none itself, as in `*p++`.
    fn computes_for_nothing(&self, value: ExpressionId) -> bool {
        use ExpressionKind::*;
        let is_plain =
            !self.has_flag(value, ExpressionFlags::CAST.with(ExpressionFlags::CHOSEN)) && self.unevaluated_depth == 0;
        is_plain
            && match self.kind_of(value) {
                Binary(..) | Compare(..) | Unary(..) | Not(_) => true,
                Load(place) => {
                    matches!(self.kind_of(place), Dereference(_))
                        && self.type_of(place).qualifiers().without(Qualifiers::CONST).is_empty()
                }
                _ => false,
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
