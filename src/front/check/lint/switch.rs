//! Warnings about switches: their cases, and the statements that no case leads to.

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::{Case, ExpressionId, ExpressionKind, Initializer, StatementId, StatementKind, Switch, Type, TypeKind};

impl Checker<'_> {
    /// `ty` is that of the controlling expression, before promotion.
    pub(in crate::check) fn lint_switch(&self, switch: &Switch, ty: Type, location: Location) {
        self.lint_sequence(switch.value);
        if switch.default.is_none() {
            self.warn(Warning::SwitchDefault, location, "switch missing default case");
        }
        if self.is_on(Warning::ImplicitFallthrough) {
            self.lint_fallthrough(switch);
        }
        if self.is_on(Warning::SwitchUnreachable) {
            self.lint_before_first_case(switch.body);
        }
        self.lint_case_range(switch, self.as_written(switch.value), location);
        self.lint_enumerators(switch, ty, location);
    }

    /// Says whether the statement ends the search.
    fn lint_before_first_case(&self, statement: StatementId) -> bool {
        let location = self.unit[statement].location;
        let does_something = match self.unit[statement].kind {
            StatementKind::Block(list) => {
                return self.unit[list].iter().any(|&inner| self.lint_before_first_case(inner));
            }
            StatementKind::Empty => return false,
            StatementKind::Declare(object)
                if !matches!(self.unit[object].initializer, Initializer::Automatic { .. }) =>
            {
                return false;
            }
            // The length of an array is kept in a temporary.
            StatementKind::Expression(value) => {
                self.has_side_effects(value)
                    && !matches!(self.kind_of(value), ExpressionKind::Assign { target, .. }
                        if self.root_object(target).is_some_and(|it| self.unit[it].name.is_empty()))
            }
            StatementKind::Declare(_) | StatementKind::Return(_) | StatementKind::Goto(_) => true,
            StatementKind::If { condition, .. } => self.unit.constant(condition).is_none(),
            _ => false,
        };
        if does_something {
            self.warn(Warning::SwitchUnreachable, location, "statement will never be executed");
        }
        true
    }

    fn lint_case_range(&self, switch: &Switch, written: ExpressionId, location: Location) {
        let ty = self.type_of(switch.value);
        let (Some(first), Some(last)) = (switch.cases.first(), switch.cases.last()) else { return };
        let (low, high) = (self.number_of(first.low, ty), self.number_of(last.high, ty));
        if self.is_boolean(written) && (low < 0 || high > 1 || (low, high) == (0, 1) && switch.default.is_some()) {
            self.warn(Warning::SwitchBool, location, "switch condition has boolean value");
        }
        let Some((_, format)) = self.narrowest(written) else { return };
        if self.is_boolean(written) {
            return;
        }
        let (least, greatest) = format.bounds();
        if self.unit.constant(written).is_some() || least <= low && high <= greatest {
            return;
        }
        for case in &switch.cases {
            let problem = match (self.number_of(case.low, ty) < least, self.number_of(case.high, ty) > greatest) {
                (true, _) => "is less than minimum",
                (_, true) => "exceeds maximum",
                _ => continue,
            };
            self.warn(
                Warning::SwitchOutsideRange,
                self.unit[case.label].location,
                format!("case label value {problem} value for type"),
            );
        }
    }

    fn lint_enumerators(&self, switch: &Switch, ty: Type, location: Location) {
        let TypeKind::Enum(id) = self.types().kind(ty) else { return };
        let warning = if switch.default.is_none() && self.wants(Warning::Switch, location) {
            Warning::Switch
        } else {
            Warning::SwitchEnum
        };
        if self.unit.constant(switch.value).is_some()
            || !(self.wants(warning, location) || self.wants(Warning::Switch, location))
        {
            return;
        }
        let key = |bits| self.case_key(bits, self.type_of(switch.value));
        let mut is_named = vec![false; switch.cases.len()];
        for &(name, value) in &self.types().enums[id].enumerators {
            let index = switch.cases.partition_point(|case| key(case.high) < key(value));
            match switch.cases.get(index) {
                Some(case) if key(case.low) <= key(value) => is_named[index] = true,
                _ => self.warn(warning, location, format!("enumeration value '{name}' not handled in switch")),
            }
        }
        for (&Case { low, label, .. }, _) in switch.cases.iter().zip(is_named).filter(|&(_, is_named)| !is_named) {
            let message = format!("case value '{}' not in enumerated type {}", low as i128, self.quoted(ty));
            let warning = if self.wants(Warning::Switch, location) { Warning::Switch } else { Warning::SwitchEnum };
            self.warn(warning, self.unit[label].location, message);
        }
    }
}
