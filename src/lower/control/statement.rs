//! Selection and iteration statements.

use rcc_front::{ExpressionId, StatementId, StatementKind};

use rcc_rtl::{Block, Op};

use super::jump::Exit;
use crate::body::Lowering;

impl Lowering<'_, '_> {
    pub fn statement(&mut self, id: StatementId) {
        let statement = &self.unit[id];
        // A declaration that a jump bypasses still has its cleanup.
        if !self.is_reachable() && !statement.has_label && !matches!(statement.kind, StatementKind::Declare(_)) {
            return;
        }
        self.rtl.location = statement.location;
        let temporaries = self.lifetimes.temporaries.len();
        if self.is_covered && self.has_own_line(statement.kind) {
            self.mark_line();
        }
        match statement.kind {
            StatementKind::Empty => {}
            StatementKind::Expression(expression) => self.discard(expression),
            StatementKind::Declare(object) => self.declare(object),
            StatementKind::Block(statements) => self.scoped(statements, |_| ()),
            StatementKind::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise),
            StatementKind::Loop { condition, step, body, hints } => self.while_statement(condition, step, body, hints),
            StatementKind::DoWhile { body, condition, hints } => self.do_statement(body, condition, hints),
            StatementKind::Switch(switch) => self.switch_statement(&self.unit[switch]),
            StatementKind::Label(label) => {
                self.label(label);
                self.mark_line();
            }
            StatementKind::Goto(label) => self.goto(label),
            StatementKind::ComputedGoto(address) => self.computed_goto(address),
            StatementKind::Break => self.take_exit(self.jumps.break_to),
            StatementKind::Continue => self.take_exit(self.jumps.continue_to),
            StatementKind::Return(value) => self.return_statement(value),
            StatementKind::Asm(asm) => self.asm_statement(&self.unit[asm], statement.location),
        }
        self.end_temporaries(temporaries);
    }

    /// Whether coverage should show a statement's first line as run on reaching it.
    fn has_own_line(&self, kind: StatementKind) -> bool {
        use StatementKind::*;
        match kind {
            Goto(_) | ComputedGoto(_) | Break | Continue | Return(_) => true,
            Declare(object) => matches!(self.unit[object].initializer, rcc_front::Initializer::Automatic { .. }),
            _ => false,
        }
    }

    fn if_statement(&mut self, condition: ExpressionId, then: StatementId, otherwise: Option<StatementId>) {
        let (then_block, end) = (self.rtl.new_block(), self.rtl.new_block());
        let otherwise = otherwise.map(|statement| (statement, self.rtl.new_block()));
        self.branch_on(condition, then_block, otherwise.map_or(end, |(_, block)| block));
        self.start(then_block);
        self.statement(then);
        if let Some((statement, block)) = otherwise {
            self.jump(end, &[]);
            self.start(block);
            self.statement(statement);
        }
        self.start(end);
    }

    fn while_statement(
        &mut self,
        condition: Option<ExpressionId>,
        step: Option<ExpressionId>,
        body: StatementId,
        hints: rcc_base::LoopHints,
    ) {
        let (header, next, end) = (self.rtl.new_block(), self.rtl.new_block(), self.rtl.new_block());
        self.start_open(header);
        if let Some(condition) = condition {
            let body_block = self.rtl.new_block();
            self.loop_test(condition, body_block, end, hints);
            self.start(body_block);
        }
        self.loop_body(body, self.exit_to(next), self.exit_to(end));
        self.start(next);
        if let Some(step) = step {
            self.repeated(|this| this.discard(step));
        }
        self.jump(header, &[]);
        self.start(end);
    }

    fn do_statement(&mut self, body: StatementId, condition: ExpressionId, hints: rcc_base::LoopHints) {
        let (header, next, end) = (self.rtl.new_block(), self.rtl.new_block(), self.rtl.new_block());
        let repeats = self.unit.constant(condition) != Some(0);
        if repeats {
            self.start_open(header);
        }
        self.loop_body(body, self.exit_to(next), self.exit_to(end));
        self.start(next);
        if repeats {
            self.loop_test(condition, header, end, hints);
        }
        self.start(end);
    }

    fn loop_test(&mut self, condition: ExpressionId, again: Block, end: Block, hints: rcc_base::LoopHints) {
        let first = self.rtl.insns.len();
        self.repeated(|this| this.branch_on(condition, again, end));
        self.rtl
            .insns
            .values_mut()
            .skip(first)
            .filter(|data| matches!(data.op, Op::Branch(_)))
            .for_each(|data| data.hints = hints);
    }

    fn repeated(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scopes.is_repeated, true);
        lower(self);
        self.scopes.is_repeated = outer;
    }

    fn loop_body(&mut self, body: StatementId, next: Exit, end: Exit) {
        let outer = (self.jumps.continue_to.replace(next), self.jumps.break_to.replace(end));
        self.statement(body);
        (self.jumps.continue_to, self.jumps.break_to) = outer;
    }
}
