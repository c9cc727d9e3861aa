//! A `switch` on a `_BitInt` that does not fit two registers. Its cases are numbered, and the real switch is on the
//! number of the one that a chain of comparisons finds.

use num_bigint::BigInt;
use rcc_base::Location;

use super::Checker;
use crate::{Comparison, ExpressionId, ExpressionKind, Type};

pub(super) struct WideSwitch {
    /// What evaluates the controlling expression, and what has its value from then on.
    first: ExpressionId,
    again: ExpressionId,
    /// The bounds of each case, and the test of it.
    cases: Vec<([BigInt; 2], ExpressionId)>,
}

impl Checker<'_> {
    pub(super) fn open_wide_switch(&mut self, value: ExpressionId) -> WideSwitch {
        let (first, again) = self.save(value);
        WideSwitch { first, again, cases: Vec::new() }
    }

    /// Adds a case, and yields its number.
    pub(super) fn wide_case(
        &mut self,
        switch: &mut WideSwitch,
        bounds: [ExpressionId; 2],
        location: Location,
    ) -> Option<u128> {
        let ty = self.type_of(switch.again);
        let bounds = bounds.map(|bound| self.value(bound));
        let are_integers = bounds.iter().all(|&bound| self.types().is_integer(self.type_of(bound)));
        let bounds = if are_integers { bounds.map(|bound| self.convert(bound, ty)) } else { bounds };
        let [Some(low), Some(high)] = bounds.map(|bound| self.evaluator().vast(bound)) else {
            self.error(location, "case label does not reduce to an integer constant");
            return None;
        };
        if switch.cases.iter().any(|([first, last], _)| first.max(&low) <= last.min(&high)) {
            self.error(location, "duplicate (or overlapping) case value");
        }
        let reaches = self.comparison(Comparison::GreaterEqual, switch.again, bounds[0], location);
        let stays = self.comparison(Comparison::LessEqual, switch.again, bounds[1], location);
        switch.cases.push(([low, high], self.node(ExpressionKind::And(reaches, stays), Type::INT, location)));
        Some(switch.cases.len() as u128)
    }

    /// The number of the case that holds, or 0.
    pub(super) fn close_wide_switch(&mut self, switch: WideSwitch, location: Location) -> ExpressionId {
        let mut otherwise = self.constant(0, Type::INT, location);
        for (index, &(_, condition)) in switch.cases.iter().enumerate().rev() {
            let then = self.constant(index as u128 + 1, Type::INT, location);
            otherwise = self.node(ExpressionKind::Conditional { condition, then, otherwise }, Type::INT, location);
        }
        self.after(switch.first, otherwise)
    }
}
