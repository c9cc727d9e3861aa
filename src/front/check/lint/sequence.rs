//! Warns of an object that one expression changes, and also reads or changes, in no fixed order (6.5, paragraph 2).

use rcc_base::Warning;

use super::shape::SEARCH_DEPTH;
use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind};

/// Accesses past this many in one operand are not compared.
const ACCESS_LIMIT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Read,
    /// A store that a sequence point follows, before the operand yields its value.
    Written,
    /// One that may not have happened by then.
    Pending,
}

type Accesses = Vec<(ExpressionId, Effect)>;

fn settle(accesses: &mut Accesses) {
    accesses.iter_mut().filter(|access| access.1 == Effect::Pending).for_each(|access| access.1 = Effect::Written);
}

impl Checker<'_> {
    /// A full expression.
    #[inline]
    pub fn lint_sequence(&self, value: ExpressionId) {
        if self.is_on(Warning::SequencePoint)
            && self.has_inner_store(value, 0)
            && let Err(place) = self.accesses(value, 0)
        {
            let message = format!("operation on '{}' may be undefined", self.spelled(place));
            self.warn_if_evaluated(Warning::SequencePoint, self.location_of(value), message);
        }
    }

    fn has_inner_store(&self, value: ExpressionId, depth: u32) -> bool {
        if !self.has_side_effects(value) || depth == SEARCH_DEPTH {
            return false;
        }
        let mut found =
            depth > 0 && matches!(self.kind_of(value), ExpressionKind::Assign { .. } | ExpressionKind::Update { .. });
        self.unit.for_each_operand(value, |operand| found = found || self.has_inner_store(operand, depth + 1));
        found
    }

    /// What an expression reads and writes, or else a place that it does so to in no fixed order.
    fn accesses(&self, value: ExpressionId, depth: u32) -> Result<Accesses, ExpressionId> {
        use ExpressionKind::*;
        if depth == SEARCH_DEPTH {
            return Ok(Vec::new());
        }
        let kind = self.kind_of(value);
        let is_ordered = matches!(kind, And(..) | Or(..) | Comma(..) | Conditional { .. });
        let mut operands = Vec::new();
        self.unit.for_each_operand(value, |operand| operands.push(operand));
        let mut all = Accesses::new();
        for (index, &operand) in operands.iter().enumerate() {
            let mut own = self.accesses(operand, depth + 1)?;
            if !is_ordered {
                own.iter().try_for_each(|&access| {
                    self.find_conflict(&all, access, |effect| effect != Effect::Read || access.1 != Effect::Read)
                })?;
            } else if index == 0 {
                settle(&mut own);
            }
            all.extend(own);
            all.truncate(ACCESS_LIMIT);
        }
        match kind {
            Load(place) => all.push((place, Effect::Read)),
            Assign { target, .. } | Update { target, .. } => {
                self.find_conflict(&all, (target, Effect::Pending), |effect| effect == Effect::Pending)?;
                all.push((target, Effect::Pending));
            }
            Call { .. } | Builtin { .. } => settle(&mut all),
            _ => {}
        }
        Ok(all)
    }

    fn find_conflict(
        &self,
        earlier: &Accesses,
        (place, _): (ExpressionId, Effect),
        conflicts: impl Fn(Effect) -> bool,
    ) -> Result<(), ExpressionId> {
        let is_temporary =
            matches!(self.kind_of(place), ExpressionKind::Object(object) if self.unit[object].name.is_empty());
        let is_conflict = |&(other, effect): &(ExpressionId, Effect)| conflicts(effect) && self.are_equal(place, other);
        if !is_temporary && earlier.iter().any(is_conflict) { Err(place) } else { Ok(()) }
    }
}
