//! Warnings about the flow of control: whether it can reach the end of a function, or of a case.
//!
//! Whether the end of a function can be reached is found by walking its statements, taking constant conditions and
//! calls that do not return into account. A named label counts as reached if a reached `goto` names it, so the walk is
//! repeated until no more are.

use rcc_base::{Location, Warning};
use rustc_hash::FxHashSet;

use crate::check::Checker;
use crate::{
    Builtin, ExpressionFlags, ExpressionId, ExpressionKind, FunctionId, LabelId, Linkage, List, StatementId,
    StatementKind, Switch, TranslationUnit,
};

/// After this many walks, labels that are still not reached are taken not to be.
const WALK_LIMIT: usize = 8;

struct Walk<'a> {
    unit: &'a TranslationUnit,
    reached: FxHashSet<LabelId>,
    /// Statements that count as jumps.
    stops: Option<&'a FxHashSet<StatementId>>,
    /// Whether the innermost loop or switch has a reached `break`, and the innermost loop a `continue`.
    breaks: bool,
    continues: bool,
}

/// Each method takes whether its construct is reached from above, and yields whether control flows out of its end.
impl<'a> Walk<'a> {
    fn new(unit: &'a TranslationUnit, stops: Option<&'a FxHashSet<StatementId>>) -> Walk<'a> {
        Walk { unit, reached: FxHashSet::default(), stops, breaks: false, continues: false }
    }

    fn statements(&mut self, list: List<StatementId>, is_live: bool) -> bool {
        self.unit[list].iter().fold(is_live, |is_live, &statement| self.statement(statement, is_live))
    }

    fn may_be(&self, condition: Option<ExpressionId>, truth: bool) -> bool {
        condition.map_or(Some(1), |condition| self.unit.constant(condition)).is_none_or(|bits| (bits != 0) == truth)
    }

    fn statement(&mut self, statement: StatementId, is_live: bool) -> bool {
        let unit = self.unit;
        match unit[statement].kind {
            _ if !is_live && !unit[statement].has_label => return false,
            StatementKind::Empty if self.stops.is_some_and(|stops| stops.contains(&statement)) => {}
            StatementKind::Empty | StatementKind::Declare(_) => return is_live,
            StatementKind::Expression(value) => return self.expression(value, is_live),
            StatementKind::Block(list) => return self.statements(list, is_live),
            StatementKind::Label(label) => return is_live || self.reached.contains(&label),
            StatementKind::If { condition, then, otherwise } => {
                let is_live = self.expression(condition, is_live);
                let [if_true, if_false] = [true, false].map(|truth| is_live && self.may_be(Some(condition), truth));
                return self.statement(then, if_true) | otherwise.map_or(if_false, |it| self.statement(it, if_false));
            }
            StatementKind::Loop { condition, body, .. } => {
                let (repeats, breaks) = self.loop_body(body, is_live && self.may_be(condition, true));
                return breaks || (is_live || repeats) && self.may_be(condition, false);
            }
            StatementKind::DoWhile { body, condition, .. } => {
                let (repeats, breaks) = self.loop_body(body, is_live);
                return breaks || repeats && self.may_be(Some(condition), false);
            }
            StatementKind::Switch(switch) => return self.switch(&unit[switch], is_live),
            StatementKind::Asm(asm) => {
                self.reached.extend(&unit[asm].labels);
                return is_live;
            }
            StatementKind::Goto(label) => self.reached.extend([label]),
            StatementKind::Break => self.breaks = true,
            StatementKind::Continue => self.continues = true,
            StatementKind::ComputedGoto(_) | StatementKind::Return(_) => {}
        }
        false
    }

    /// Whether the body leads back to the condition, and whether it breaks out.
    fn loop_body(&mut self, body: StatementId, is_live: bool) -> (bool, bool) {
        let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
        let result = (self.statement(body, is_live) || self.continues, self.breaks);
        (self.breaks, self.continues) = outer;
        result
    }

    fn switch(&mut self, switch: &Switch, is_live: bool) -> bool {
        // With a constant or a `_Bool`, GCC may see that some case is always taken.
        let narrow =
            if let ExpressionKind::Convert(inner) = self.unit[switch.value].kind { inner } else { switch.value };
        let count = switch
            .cases
            .iter()
            .fold(0_u128, |count, case| count.saturating_add(case.high.wrapping_sub(case.low)).saturating_add(1));
        let is_full =
            count.checked_ilog2().is_some_and(|bits| u64::from(bits) >= 8 * self.unit.types.size(self.unit[narrow].ty));
        let is_plain =
            !is_full && self.unit.constant(narrow).is_none() && self.unit.types.size(self.unit[narrow].ty) > 1;
        if is_live && self.unit.constant(narrow).is_none() {
            self.reached.extend(switch.cases.iter().map(|case| case.label).chain(switch.default));
        }
        let outer = std::mem::take(&mut self.breaks);
        let ends = self.statement(switch.body, false);
        std::mem::replace(&mut self.breaks, outer) || ends || is_live && is_plain && switch.default.is_none()
    }

    fn expression(&mut self, value: ExpressionId, is_live: bool) -> bool {
        let unit = self.unit;
        match unit[value].kind {
            _ if !unit[value].flags.has(ExpressionFlags::SIDE_EFFECTS) => is_live,
            // The type of a pointer does not remember `noreturn`, so an indirect call of a procedure may not return.
            ExpressionKind::Call { callee, .. } => {
                let may_not_return = unit
                    .direct_callee(callee)
                    .map_or(unit.types.is_void(unit[value].ty), |it| unit[it].attributes.noreturn);
                is_live && !may_not_return
            }
            ExpressionKind::Builtin { builtin: Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp, .. } => false,
            ExpressionKind::Discard(inner)
            | ExpressionKind::Convert(inner)
            | ExpressionKind::Assign { value: inner, .. } => self.expression(inner, is_live),
            ExpressionKind::Comma(left, right) => self.expression(left, is_live) && self.expression(right, is_live),
            ExpressionKind::Conditional { then, otherwise, .. } => {
                self.expression(then, is_live) | self.expression(otherwise, is_live)
            }
            ExpressionKind::Statements { statements, value } => {
                let is_live = self.statements(statements, is_live);
                value.map_or(is_live, |value| self.expression(value, is_live))
            }
            _ => is_live,
        }
    }
}

impl Checker<'_> {
    fn reaches_end(&self, block: StatementId) -> bool {
        let mut walk = Walk::new(&self.unit, None);
        for _ in 0..WALK_LIMIT {
            let known = walk.reached.len();
            if walk.statement(block, true) {
                return true;
            } else if walk.reached.len() == known {
                break;
            }
        }
        false
    }

    pub(in crate::check) fn lint_end_of_function(&self, function: FunctionId, block: StatementId, end: Location) {
        let (function, result) = (&self.unit[function], self.body.result);
        if self.types().is_void(result)
            || self.types().is_error(result)
            || function.attributes.noreturn
            || function.attributes.naked
        {
            return;
        }
        if !self.wants(Warning::ReturnType, end) || self.diagnostics.has_errors() || !self.reaches_end(block) {
            return;
        }
        if !self.body.has_return && function.symbol.linkage == Linkage::Internal {
            self.warn(Warning::ReturnType, end, "no return statement in function returning non-void");
        } else if !function.is_inline {
            self.warn(Warning::ReturnType, end, "control reaches end of non-void function");
        }
    }

    /// Whether control leaves the end of some statements, other than at a `fallthrough` attribute.
    pub(super) fn falls_out_of(&self, statements: &[StatementId]) -> bool {
        let mut walk = Walk::new(&self.unit, Some(&self.notes.fallthroughs));
        statements.iter().fold(true, |is_live, &statement| walk.statement(statement, is_live))
    }
}
