//! Blocks and statements (6.8), other than jumps and labels.
//!
//! Each statement is added to a stack as it is read, and a block takes those above its mark. So a label, or a
//! declaration with variable lengths, can add any number of statements.

use rcc_base::{Location, Name, Standard, Warning};
use rustc_hash::FxHashMap;

use super::Checker;
use super::expression::Purpose;
use super::jump::{Jump, JumpScope, OpenSwitch};
use super::scope::{Meaning, ScopeKind};
use crate::{
    ExpressionFlags, ExpressionId, ExpressionKind, FunctionId, LabelId, List, ObjectId, Statement, StatementId,
    StatementKind, Storage, Type,
};

/// What is known of the function being defined.
#[derive(Default)]
pub(super) struct BodyState {
    pub compound_literals: usize,
    pub function: Option<FunctionId>,
    pub result: Type,
    pub parameters: Vec<ObjectId>,
    /// Old-style parameters that are initialized from what was passed.
    pub converted_parameters: Vec<ObjectId>,
    pub first_object: usize,
    pub first_expression: usize,
    pub shared: crate::Shared,
    /// The labels that nested functions jump to, until they have their calls of `setjmp`.
    pub awaited_labels: Vec<LabelId>,
    pub forwards_registers: bool,
    /// The hidden parameter that says where a result of variable size goes.
    pub result_address: Option<ObjectId>,
    pub has_return: bool,
    pub calls_returns_twice: bool,
    pub has_static_label_address: bool,
    pub address_taken_labels: Vec<LabelId>,
    pub named_labels: Vec<LabelId>,
    pub labels_by_name: FxHashMap<Name, LabelId>,
    /// Those that `__label__` has put in scope.
    pub local_labels: Vec<(Name, LabelId)>,
    pub jump_scopes: Vec<JumpScope>,
    pub jump_scope: u32,
    pub jumps: Vec<Jump>,
    pub switches: Vec<OpenSwitch>,
    pub loop_depth: u32,
    /// The latest expression statement, which may give a statement expression its value.
    last_expression: Option<StatementId>,
}

impl BodyState {
    pub fn new(function: FunctionId, result: Type, first_object: usize, first_expression: usize) -> BodyState {
        BodyState { function: Some(function), result, first_object, first_expression, ..BodyState::default() }
    }
}

/// What to restore at the end of a block.
pub struct BlockMark {
    compound_literals: usize,
    pub(super) statements: usize,
    jump_scope: u32,
    local_labels: usize,
    has_scope: bool,
}

/// The same for a statement expression.
pub struct ExpressionBlockMark {
    block: BlockMark,
    first_label: usize,
    pending_lengths: Vec<ExpressionId>,
}

impl Checker<'_> {
    pub fn is_in_function(&self) -> bool {
        self.body.function.is_some()
    }

    pub(super) fn new_statement(&mut self, kind: StatementKind, location: Location) -> StatementId {
        use StatementKind::*;
        let unit = &self.unit;
        let in_statement = |statement: StatementId| unit[statement].has_label;
        let in_expression = |expression: ExpressionId| unit[expression].flags.has(ExpressionFlags::HAS_LABEL);
        let has_label = match kind {
            Label(_) => true,
            Empty | Goto(_) | Break | Continue | Return(None) | Asm(_) | Declare(_) => false,
            Expression(value) | ComputedGoto(value) | Return(Some(value)) => in_expression(value),
            Block(list) => unit[list].iter().copied().any(in_statement),
            If { condition, then, otherwise } => {
                in_expression(condition) || in_statement(then) || otherwise.is_some_and(in_statement)
            }
            Loop { condition, step, body, .. } => {
                condition.into_iter().chain(step).any(in_expression) || in_statement(body)
            }
            DoWhile { body, condition, .. } => in_statement(body) || in_expression(condition),
            Switch(switch) => in_expression(unit[switch].value) || in_statement(unit[switch].body),
        };
        self.unit.statements.push(Statement { kind, location, has_label })
    }

    pub fn add_statement(&mut self, kind: StatementKind, location: Location) {
        let statement = self.new_statement(kind, location);
        self.statements.push(statement);
    }

    pub fn open_block(&mut self) -> BlockMark {
        self.scopes.open(ScopeKind::Block);
        self.block_mark(true)
    }

    /// Opens a selection or iteration statement, or a part of one. Those are scopes since C99.
    pub fn open_implicit_block(&mut self) -> BlockMark {
        if self.is_at_least(Standard::C99) { self.open_block() } else { self.block_mark(false) }
    }

    fn block_mark(&self, has_scope: bool) -> BlockMark {
        let body = &self.body;
        BlockMark {
            compound_literals: self.body.compound_literals,
            statements: self.statements.len(),
            jump_scope: body.jump_scope,
            local_labels: body.local_labels.len(),
            has_scope,
        }
    }

    fn leave_block(&mut self, mark: &BlockMark) {
        if mark.has_scope {
            self.lint_unused_bindings();
            self.scopes.close();
        }
        self.body.jump_scope = mark.jump_scope;
        self.body.local_labels.truncate(mark.local_labels);
    }

    pub(super) fn close_block_into_list(&mut self, mark: BlockMark) -> List<StatementId> {
        self.leave_block(&mark);
        self.unit.list(self.statements.drain(mark.statements..))
    }

    /// Yields the block as one statement.
    pub fn close_block(&mut self, mark: BlockMark, location: Location) -> StatementId {
        let kind = match self.statements[mark.statements..] {
            // A compound literal lives until the end of its block.
            [only]
                if !matches!(self.unit[only].kind, StatementKind::Declare(_) | StatementKind::Label(_))
                    && self.body.compound_literals == mark.compound_literals =>
            {
                self.leave_block(&mark);
                self.statements.pop();
                return only;
            }
            [] => {
                self.leave_block(&mark);
                StatementKind::Empty
            }
            _ => StatementKind::Block(self.close_block_into_list(mark)),
        };
        self.new_statement(kind, location)
    }

    /// Closes a block, and adds it to the enclosing one.
    pub fn add_block(&mut self, mark: BlockMark, location: Location) {
        let block = self.close_block(mark, location);
        self.statements.push(block);
        self.body.last_expression = None;
    }

    pub fn open_statement_expression(&mut self) -> ExpressionBlockMark {
        let block = self.open_block();
        self.enter_statement_expression_scope();
        ExpressionBlockMark {
            block,
            first_label: self.unit.labels.len(),
            pending_lengths: std::mem::take(&mut self.pending_lengths),
        }
    }

    pub fn close_statement_expression(&mut self, mark: ExpressionBlockMark, location: Location) -> ExpressionId {
        let last = self.statements[mark.block.statements..]
            .last()
            .copied()
            .filter(|&last| Some(last) == self.body.last_expression);
        let mut value = None;
        if let Some(StatementKind::Expression(expression)) = last.map(|last| self.unit[last].kind)
            && !self.types().is_void(self.type_of(expression))
        {
            self.statements.pop();
            value = Some(expression);
        }
        self.await_jumps(mark.block.statements, mark.first_label);
        let statements = self.close_block_into_list(mark.block);
        self.pending_lengths = mark.pending_lengths;
        match value {
            Some(value) if statements.is_empty() && self.unit.constant(value).is_some() => {
                self.flagged(value, ExpressionFlags::IMPURE.with(ExpressionFlags::CHOSEN))
            }
            _ => self.node(
                ExpressionKind::Statements { statements, value },
                value.map_or(Type::VOID, |it| self.type_of(it)),
                location,
            ),
        }
    }

    /// The value of an expression that is evaluated for its side effects.
    pub fn discarded(&mut self, expression: ExpressionId) -> ExpressionId {
        let value = self.value(expression);
        self.lint_discarded(value, "statement with no effect");
        self.lint_sequence(value);
        value
    }

    /// The condition of a statement.
    pub fn full_condition(&mut self, expression: ExpressionId) -> ExpressionId {
        self.lint_sequence(expression);
        self.condition(expression)
    }

    pub fn expression_statement(
        &mut self,
        expression: ExpressionId,
        ends_statement_expression: bool,
        location: Location,
    ) {
        let value = if ends_statement_expression { self.value(expression) } else { self.discarded(expression) };
        self.add_statement(StatementKind::Expression(value), location);
        self.body.last_expression = self.statements.last().copied();
    }

    pub fn enter_loop(&mut self) {
        self.body.loop_depth += 1;
    }

    pub fn leave_loop(&mut self) {
        self.body.loop_depth -= 1;
    }

    pub fn return_statement(&mut self, operand: Option<ExpressionId>, location: Location) {
        let result = self.body.result;
        let returns_void = self.types().is_void(result);
        self.body.has_return = true;
        if self.body.function.is_some_and(|function| self.unit[function].attributes.noreturn) {
            self.warn(Warning::Unnamed, location, "function declared 'noreturn' has a 'return' statement");
        }
        let value = match operand {
            Some(operand) if returns_void => {
                let value = self.value(operand);
                if self.types().is_void(self.type_of(value)) {
                    self.pedantic(location, "ISO C forbids 'return' with expression, in function returning void");
                } else if !self.is_error(value) {
                    self.violation(
                        Warning::ReturnMismatch,
                        self.location_of(value),
                        "'return' with a value, in function returning void",
                    );
                }
                self.add_statement(StatementKind::Expression(value), location);
                None
            }
            Some(operand) => Some(self.convert_for(Purpose::Return, operand, result, self.location_of(operand))),
            None if returns_void || self.types().is_error(result) => None,
            None => {
                let warning =
                    if self.is_at_least(Standard::C99) { Warning::ReturnMismatch } else { Warning::ReturnType };
                self.violation(warning, location, "'return' with no value, in function returning non-void");
                None
            }
        };
        value.into_iter().for_each(|value| self.lint_returned_value(value));
        let value = value.and_then(|value| self.returned_directly(value, location));
        self.add_statement(StatementKind::Return(value), location);
    }

    /// 6.8.5: the first clause of a `for` may declare only automatic objects.
    pub fn check_loop_declarations(&self, location: Location) {
        if !self.is_at_least(Standard::C99) {
            return self.error(location, "'for' loop initial declarations are only allowed in C99 or C11 mode");
        }
        if !self.is_at_least(Standard::C23) {
            for binding in self.scopes.current().iter() {
                let kind = match binding.meaning {
                    Meaning::Object(object) if self.unit[object].storage != Storage::Automatic => {
                        "static or extern variable"
                    }
                    Meaning::Typedef(_) | Meaning::Enumerator { .. } | Meaning::Tag(_) => "non-variable",
                    Meaning::Function(function)
                        if !self.functions[function].is_implicit && !self.functions[function].is_predeclared =>
                    {
                        "non-variable"
                    }
                    _ => continue,
                };
                self.error(
                    binding.location,
                    format!("declaration of {kind} '{}' in 'for' loop initial declaration", binding.name),
                );
            }
        }
    }
}
