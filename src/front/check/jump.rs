//! Labels, jumps and switches (6.8.1, 6.8.4.2, 6.8.6).
//!
//! The *jump scopes* of a function form a tree. One begins at each declaration that a jump may not bypass or must
//! clean up after, and at each statement expression. A jump is valid if no barrier lies on the way down to its label.

use rcc_base::{Arrange, Location, Name, Warning};

use super::Checker;
use super::attribute::{self, Attribute, AttributeKind, Subject};
use crate::constant::fold;
use crate::{
    Case, ExpressionId, ExpressionKind, Label, LabelId, List, ObjectId, StatementId, StatementKind, Switch, Type,
};

/// Scopes are numbered from 1 in the order of their beginnings; 0 is the function's own.
#[derive(Clone, Copy)]
pub(super) struct JumpScope {
    parent: u32,
    guarded: Option<ObjectId>,
    barrier: Option<Barrier>,
}

#[derive(Clone, Copy)]
pub(super) enum Barrier {
    VariablyModified(Name, Location),
    StatementExpression,
    /// A declaration that a jump may bypass, with a warning.
    Initialized,
}

#[derive(Clone, Copy)]
pub(super) struct Jump {
    label: LabelId,
    scope: u32,
    location: Location,
}

pub(super) struct OpenSwitch {
    value: ExpressionId,
    /// Before promotion.
    written_type: Type,
    scope: u32,
    cases: Vec<Case>,
    default: Option<LabelId>,
    wide: Option<super::wide_switch::WideSwitch>,
}

impl Checker<'_> {
    pub(super) fn enter_jump_scope(&mut self, guarded: Option<ObjectId>, barrier: Option<Barrier>) {
        self.body.jump_scopes.push(JumpScope { parent: self.body.jump_scope, guarded, barrier });
        self.body.jump_scope = self.body.jump_scopes.len() as u32;
    }

    pub(super) fn enter_variably_modified_scope(&mut self, guarded: Option<ObjectId>, name: Name, location: Location) {
        self.enter_jump_scope(guarded, Some(Barrier::VariablyModified(name, location)));
    }

    pub(super) fn enter_statement_expression_scope(&mut self) {
        self.enter_jump_scope(None, Some(Barrier::StatementExpression));
    }

    fn jump_scope(&self, scope: u32) -> JumpScope {
        self.body.jump_scopes[scope as usize - 1]
    }

    fn check_jump(&self, mut from: u32, mut to: u32, verb: &str, location: Location) {
        while from != to {
            if from > to {
                from = self.jump_scope(from).parent;
                continue;
            }
            match self.jump_scope(to).barrier {
                None => to = self.jump_scope(to).parent,
                Some(Barrier::Initialized) => {
                    self.warn(Warning::JumpMissesInit, location, "jump skips variable initialization");
                    to = self.jump_scope(to).parent;
                }
                Some(Barrier::StatementExpression) => {
                    return self.error(location, format!("{verb} into statement expression"));
                }
                Some(Barrier::VariablyModified(name, declared)) => {
                    let message = format!("{verb} into scope of identifier with variably modified type");
                    return self.error_with_note(location, message, declared, format!("'{name}' declared here"));
                }
            }
        }
    }

    /// At the end of a function, when every label is known.
    pub(super) fn check_jumps(&self) {
        for jump in &self.body.jumps {
            if let Some(scope) = self.labels[jump.label].scope {
                self.check_jump(jump.scope, scope, "jump", jump.location);
            }
        }
        for &label in &self.body.named_labels {
            let (Label { name, location, .. }, facts) = (self.unit[label], self.labels[label]);
            match (facts.scope, facts.first_use) {
                (None, Some(used)) => self.error(used, format!("label '{name}' used but not defined")),
                (_, None) if facts.may_be_unused => {}
                (None, None) => {
                    self.warn(Warning::UnusedLabel, location, format!("label '{name}' declared but not defined"))
                }
                (Some(_), None) => {
                    self.warn(Warning::UnusedLabel, location, format!("label '{name}' defined but not used"))
                }
                (Some(_), Some(_)) => {}
            }
        }
    }

    fn new_label(&mut self, name: Name, location: Location) -> Option<LabelId> {
        let Some(function) = self.body.function else {
            self.error(location, format!("label '{name}' referenced outside of any function"));
            return None;
        };
        let label = self.unit.labels.push(Label {
            name,
            location,
            function,
            guarded_objects: List::default(),
            is_address_taken: false,
            is_cold: false,
        });
        if !name.is_empty() {
            self.body.named_labels.push(label);
        }
        Some(label)
    }

    fn named_label(&mut self, name: Name, may_be_outer: bool, location: Location) -> Option<LabelId> {
        let local = self.body.local_labels.iter().rfind(|&&(other, _)| other == name).map(|&(_, label)| label);
        let outer = if may_be_outer { self.outer_label(name) } else { None };
        local.or_else(|| self.body.labels_by_name.get(&name).copied()).or(outer).or_else(|| {
            let label = self.new_label(name, location)?;
            self.body.labels_by_name.insert(name, label);
            Some(label)
        })
    }

    /// `__label__ name`.
    pub fn declare_local_label(&mut self, name: Name, location: Location) {
        let label = self.new_label(name, location);
        self.body.local_labels.extend(label.map(|label| (name, label)));
    }

    fn place_label(&mut self, label: LabelId, location: Location) {
        let mut guarded = Vec::new();
        let mut scope = self.body.jump_scope;
        while scope != 0 {
            guarded.extend(self.jump_scope(scope).guarded);
            scope = self.jump_scope(scope).parent;
        }
        self.unit[label].guarded_objects = self.unit.list(guarded.into_iter().rev());
        self.unit[label].location = location;
        self.labels[label].scope = Some(self.body.jump_scope);
        self.add_statement(StatementKind::Label(label), location);
    }

    pub fn define_label(&mut self, name: Name, attributes: &[Attribute], location: Location) {
        let Some(label) = self.named_label(name, false, location) else { return };
        if self.labels[label].scope.is_some() {
            let note = format!("previous definition of '{name}' was here");
            return self.error_with_note(
                location,
                format!("duplicate label '{name}'"),
                self.unit[label].location,
                note,
            );
        }
        self.check_subject(attributes, Subject::LABEL);
        self.labels[label].may_be_unused = attribute::has(attributes, AttributeKind::Unused);
        self.unit[label].is_cold = attribute::has(attributes, AttributeKind::Cold);
        self.place_label(label, location);
    }

    fn used_label(&mut self, name: Name, location: Location) -> Option<LabelId> {
        let label = self.named_label(name, true, location)?;
        self.labels[label].first_use.get_or_insert(location);
        Some(label)
    }

    /// The label of an `asm goto`, or of a `goto` within the function.
    pub fn jump_target(&mut self, name: Name, location: Location) -> Option<LabelId> {
        let label = self.used_label(name, location)?;
        if self.outer_owner(label).is_some() {
            self.error(location, format!("'asm goto' cannot reach the label '{name}' of an enclosing function"));
            return None;
        }
        self.body.jumps.push(Jump { label, scope: self.body.jump_scope, location });
        Some(label)
    }

    pub fn goto(&mut self, name: Name, location: Location) {
        let Some(label) = self.used_label(name, location) else { return };
        let owner = self.outer_owner(label);
        let is_local = owner.is_none();
        let owner = match owner {
            Some(owner) => owner,
            None => &mut self.body,
        };
        owner.jumps.push(Jump { label, scope: owner.jump_scope, location });
        if is_local {
            self.add_statement(StatementKind::Goto(label), location);
        } else {
            self.leave_nested_function(label, location);
        }
    }

    /// `&&name`.
    pub fn label_address(&mut self, name: Name, location: Location) -> ExpressionId {
        self.pedantic(location, "taking the address of a label is non-standard");
        let Some(label) = self.used_label(name, location) else { return self.error_expression(location) };
        let new = (!std::mem::replace(&mut self.unit[label].is_address_taken, true)).then_some(label);
        match self.outer_owner(label) {
            Some(owner) => {
                owner.address_taken_labels.extend(new);
                owner.has_static_label_address = true;
            }
            None => self.body.address_taken_labels.extend(new),
        }
        self.node(ExpressionKind::LabelAddress(label), Type::VOID_POINTER, location)
    }

    pub fn computed_goto(&mut self, target: ExpressionId, location: Location) {
        self.pedantic(location, "ISO C forbids 'goto *expr;'");
        let value = self.value(target);
        if !self.types().is_pointer(self.type_of(value))
            && !self.is_null_pointer_constant(value)
            && !self.is_error(value)
        {
            return self.error(location, "computed goto must be pointer type");
        }
        let pointer = self.convert(value, Type::VOID_POINTER);
        self.add_statement(StatementKind::ComputedGoto(pointer), location);
    }

    pub fn break_statement(&mut self, location: Location) {
        if self.body.loop_depth == 0 && self.body.switches.is_empty() {
            self.error(location, "break statement not within loop or switch");
        }
        self.add_statement(StatementKind::Break, location);
    }

    pub fn continue_statement(&mut self, location: Location) {
        if self.body.loop_depth == 0 {
            self.error(location, "continue statement not within a loop");
        }
        self.add_statement(StatementKind::Continue, location);
    }

    pub fn open_switch(&mut self, controlling: ExpressionId) {
        let written_type = self.type_of(controlling);
        let mut value = self.promote(controlling);
        if !self.types().is_integer(self.type_of(value)) && !self.is_error(value) {
            value = self.reject(self.location_of(value), "switch quantity not an integer");
        }
        let wide = self.types().is_wide(self.type_of(value)).then(|| self.open_wide_switch(value));
        self.body.switches.push(OpenSwitch {
            value,
            written_type,
            scope: self.body.jump_scope,
            cases: Vec::new(),
            default: None,
            wide,
        });
    }

    /// Places a `case` or `default` label.
    fn switch_label(&mut self, what: &str, location: Location) -> Option<LabelId> {
        let Some(switch) = self.body.switches.last() else {
            self.error(location, format!("{what} label not within a switch statement"));
            return None;
        };
        self.check_jump(switch.scope, self.body.jump_scope, "switch jumps", location);
        let label = self.new_label(Name::EMPTY, location)?;
        self.place_label(label, location);
        Some(label)
    }

    pub fn default_label(&mut self, location: Location) {
        let label = self.switch_label("'default'", location);
        if let Some(first) =
            self.body.switches.last_mut().and_then(|switch| std::mem::replace(&mut switch.default, label))
        {
            let message = "multiple default labels in one switch".to_owned();
            self.error_with_note(location, message, self.unit[first].location, "this is the first default label");
        }
    }

    pub fn case_label(&mut self, low: ExpressionId, high: Option<ExpressionId>, location: Location) {
        let case = self.case(low, high, location);
        if let Some(switch) = self.body.switches.last_mut() {
            switch.cases.extend(case);
        }
    }

    fn case(&mut self, low: ExpressionId, high: Option<ExpressionId>, location: Location) -> Option<Case> {
        let label = self.switch_label("case", location)?;
        if let Some(mut wide) = self.body.switches.last_mut()?.wide.take() {
            let number = self.wide_case(&mut wide, [low, high.unwrap_or(low)], location);
            self.body.switches.last_mut()?.wide = Some(wide);
            return number.map(|number| Case { low: number, high: number, label });
        }
        let ty = self.type_of(self.body.switches.last()?.value);
        let low = self.case_value(low, ty)?;
        let high = high.map_or(Some(low), |high| self.case_value(high, ty))?;
        if self.case_key(low, ty) > self.case_key(high, ty) {
            self.warn(Warning::Unnamed, location, "empty range specified");
            return None;
        }
        Some(Case { low, high, label })
    }

    fn case_value(&mut self, expression: ExpressionId, ty: Type) -> Option<u128> {
        let value = self.value(expression);
        if self.known_integer(value).is_none() && !self.is_error(value) {
            self.error(self.location_of(value), "case label does not reduce to an integer constant");
            return None;
        }
        let (bits, from) = self.integer_constant(value, "case label")?;
        self.lint_case_value(value, ty);
        self.types().is_integer(ty).then(|| fold::convert(self.types(), bits, from, ty))?.map(|outcome| outcome.bits)
    }

    /// Orders the values of a type as unsigned numbers.
    pub(super) fn case_key(&self, bits: u128, ty: Type) -> u128 {
        if self.types().is_signed(ty) { bits ^ 1 << 127 } else { bits }
    }

    pub fn close_switch(&mut self, body: Option<StatementId>, location: Location) {
        if let Some(wide) = self.body.switches.last_mut().and_then(|switch| switch.wide.take()) {
            let number = self.close_wide_switch(wide, location);
            self.body
                .switches
                .last_mut()
                .into_iter()
                .for_each(|switch| (switch.value, switch.written_type) = (number, Type::INT));
        }
        let Some(OpenSwitch { value, written_type, mut cases, default, .. }) = self.body.switches.pop() else { return };
        let ty = self.type_of(value);
        let Some(body) = body else { return };
        cases.arrange_by_key(|case| self.case_key(case.low, ty));
        for pair in cases.windows(2).filter(|pair| self.case_key(pair[1].low, ty) <= self.case_key(pair[0].high, ty)) {
            let (first, second) = (pair[0].label.min(pair[1].label), pair[0].label.max(pair[1].label));
            let overlapping = if pair.iter().all(|case| case.low == case.high) { "" } else { " (or overlapping)" };
            let message = format!("duplicate{overlapping} case value");
            self.error_with_note(
                self.unit[second].location,
                message,
                self.unit[first].location,
                "previously used here",
            );
        }
        let switch = Switch { value, body, cases, default };
        self.lint_switch(&switch, written_type, location);
        let switch = self.unit.switches.push(switch);
        self.add_statement(StatementKind::Switch(switch), location);
    }
}
