//! Statements, and conditions as branches.

use rcc_front::{Asm, Builtin, ExpressionId, ExpressionKind, StatementId, StatementKind, SwitchId, Type};

use super::{Builder, Targets};
use crate::graph::{Block, EventKind, Guard, Node};
use crate::range::Range;

impl Builder<'_> {
    pub(super) fn statement(&mut self, statement: StatementId) {
        let unit = self.unit;
        let location = unit[statement].location;
        match unit[statement].kind {
            StatementKind::Empty => {}
            StatementKind::Expression(value) => self.discard(value),
            StatementKind::Declare(object) => self.declare(object),
            StatementKind::Block(list) => {
                self.scoped(|this| unit[list].iter().for_each(|&inner| this.statement(inner)))
            }
            StatementKind::If { condition, then, otherwise } => {
                let [if_true, end] = [(); 2].map(|()| self.new_block());
                let if_false = if otherwise.is_some() { self.new_block() } else { end };
                self.branch(condition, if_true, if_false);
                self.start(if_true);
                self.statement(then);
                if let Some(otherwise) = otherwise {
                    self.jump(end);
                    self.start(if_false);
                    self.statement(otherwise);
                }
                self.fall_into(end);
            }
            StatementKind::Loop { condition, step, body, .. } => self.repeat(condition, body, step, None),
            // What a macro that is configured away leaves.
            StatementKind::DoWhile { body, condition, .. }
                if matches!(unit[body].kind, StatementKind::Empty) && unit.constant(condition) == Some(0) => {}
            StatementKind::DoWhile { body, condition, .. } => self.repeat(None, body, None, Some(condition)),
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::Label(label) => {
                self.departures += 1;
                let block = self.label(label);
                self.fall_into(block);
            }
            StatementKind::Goto(label) => {
                let block = self.label(label);
                self.depart(Some(block));
            }
            StatementKind::ComputedGoto(target) => self.computed_goto(target),
            StatementKind::Break => self.depart(self.targets.on_break),
            StatementKind::Continue => self.depart(self.targets.on_continue),
            StatementKind::Return(result) => {
                let value = result.map(|result| (self.expression(result), result));
                match (self.targets.on_return, value) {
                    (Some((_, variable)), Some((value, _))) => self.write(variable, value),
                    (None, Some((value, result))) => self.event(EventKind::Return(value, result), location),
                    (_, None) => {}
                }
                self.graph.blocks[self.block].returns = self.targets.on_return.is_none();
                self.depart(self.targets.on_return.map(|target| target.0));
            }
            StatementKind::Asm(asm) => {
                self.event(EventKind::Hidden, location);
                self.asm(&unit[asm]);
            }
        }
    }

    pub(super) fn depart(&mut self, target: Option<Block>) {
        self.departures += usize::from(self.inlined.is_empty() || target.is_none());
        target.into_iter().for_each(|target| self.jump(target));
        self.start_unreached();
    }

    fn repeat(
        &mut self,
        before: Option<ExpressionId>,
        body: StatementId,
        step: Option<ExpressionId>,
        after: Option<ExpressionId>,
    ) {
        let [header, inside, latch, end] = [(); 4].map(|()| self.new_block());
        let departures = self.departures;
        self.fall_into(header);
        match before {
            Some(condition) => self.branch(condition, inside, end),
            None => self.jump(inside),
        }
        let has_one_test = self.block == header;
        self.start(inside);
        let outer = self.targets;
        self.targets = Targets { on_break: Some(end), on_continue: Some(latch), ..outer };
        self.statement(body);
        self.targets = outer;
        self.fall_into(latch);
        step.into_iter().for_each(|step| self.discard(step));
        match after {
            Some(condition) => self.branch(condition, header, end),
            None => self.jump(header),
        }
        if before.is_some() && has_one_test && departures == self.departures {
            self.graph.plain_loops.insert(header, latch);
        }
        self.start(end);
    }

    fn switch(&mut self, id: SwitchId) {
        let switch = &self.unit[id];
        let (value, end) = (self.expression(switch.value), self.new_block());
        let is_followed = self.graph.values[value].format.is_some();
        for case in &switch.cases {
            let (target, range) = (self.label(case.label), Range::new(case.low as i128, case.high as i128));
            self.jump_if(if is_followed { Guard::Case(value, range) } else { Guard::Unknown }, target);
        }
        let default = switch.default.map_or(end, |label| self.label(label));
        self.jump_if(if is_followed { Guard::Default(value, id) } else { Guard::Unknown }, default);
        self.start_unreached();
        let outer = self.targets.on_break.replace(end);
        self.statement(switch.body);
        self.targets.on_break = outer;
        self.fall_into(end);
    }

    /// All computed jumps go through one block, which keeps the edges few.
    fn computed_goto(&mut self, target: ExpressionId) {
        self.expression(target);
        if self.dispatcher.is_some() {
            return self.depart(self.dispatcher);
        }
        let dispatcher = self.new_block();
        self.dispatcher = Some(dispatcher);
        self.fall_into(dispatcher);
        for &label in self.unit[self.function].body.iter().flat_map(|body| &body.address_taken_labels) {
            let block = self.label(label);
            self.jump_if(Guard::Unknown, block);
        }
        self.depart(None);
    }

    fn asm(&mut self, asm: &Asm) {
        for input in &asm.inputs {
            if !self.unit[input.expression].kind.is_place() {
                self.expression(input.expression);
            } else {
                self.address(input.expression, false);
            }
        }
        for output in &asm.outputs {
            let value = self.value(Node::Unknown, self.unit[output.expression].ty);
            self.overwrite(output.expression, value);
        }
        if !asm.labels.is_empty() {
            let next = self.new_block();
            self.departures += 1;
            for &label in &asm.labels {
                let block = self.label(label);
                self.jump_if(Guard::Unknown, block);
            }
            self.jump_if(Guard::Unknown, next);
            self.start(next);
        }
    }

    /// Ends the current block.
    pub(super) fn branch(&mut self, condition: ExpressionId, if_true: Block, if_false: Block) {
        let unit = self.unit;
        match unit[condition].kind {
            ExpressionKind::Constant(bits) => self.jump(if bits.get() != 0 { if_true } else { if_false }),
            ExpressionKind::Not(inner) => self.branch(inner, if_false, if_true),
            ExpressionKind::And(left, right) | ExpressionKind::Or(left, right) => {
                let next = self.new_block();
                match unit[condition].kind {
                    ExpressionKind::And(..) => self.branch(left, next, if_false),
                    _ => self.branch(left, if_true, next),
                }
                self.start(next);
                self.branch(right, if_true, if_false);
            }
            ExpressionKind::Builtin { builtin: Builtin::Expect, arguments } => {
                self.branch(unit[arguments][0], if_true, if_false)
            }
            ExpressionKind::Convert(inner)
                if unit.types.canonical(unit[inner].ty) == Type::INT
                    && unit.types.size(unit[condition].ty) >= 4
                    && unit.types.is_integer(unit[condition].ty) =>
            {
                self.branch(inner, if_true, if_false);
            }
            _ => {
                let value = self.expression(condition);
                let truth = self.truth(value, condition);
                self.jump_if(Guard::Is(truth, true), if_true);
                self.jump_if(Guard::Is(truth, false), if_false);
            }
        }
    }
}
