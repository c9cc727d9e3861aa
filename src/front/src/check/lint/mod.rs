//! Warnings about valid programs.

use rcc_base::{Location, Name};

use super::Checker;
use super::declaration::{Declarator, Specifiers};
use super::expression::Operator;
use super::scope::{Entity, Meaning};
use crate::{BinaryOperator, Comparison, ExpressionId, FunctionId, SignatureForm, StatementId, Switch, Type};

impl Checker<'_> {
    pub fn lint_condition(&self, _: ExpressionId) {}
    pub fn lint_subscript(&self, _: ExpressionId, _: Location) {}
    pub fn lint_sizeof(&self, _: ExpressionId, _: Location) {}
    pub fn lint_shift(&self, _: BinaryOperator, _: ExpressionId, _: ExpressionId, _: Location) {}
    pub fn lint_comparison(&self, _: Comparison, _: ExpressionId, _: ExpressionId, _: Type, _: Location) {}
    pub fn lint_discarded(&self, _: ExpressionId, _: &str) {}
    pub fn lint_constant_conversion(&self, _: ExpressionId, _: Type) {}
    pub fn lint_format(&self, _: FunctionId, _: &[ExpressionId]) {}
    pub fn lint_shadowing(&self, _: Name, _: Meaning, _: Location) {}
    pub fn lint_lack_of_prototype(&self, _: Name, _: bool, _: Location) {}
    pub fn lint_definition(&self, _: &Specifiers, _: &Declarator, _: SignatureForm) {}
    pub fn lint_end_of_function(&self, _: FunctionId, _: StatementId, _: Location) {}
    pub fn lint_unused_entity(&self, _: Entity) {}
    pub fn lint_unused_bindings(&self) {}
    pub fn lint_switch(&self, _: &Switch, _: Type, _: Location) {}
    pub fn lint_precedence(&self, _: Operator, _: [Option<Operator>; 2], _: Location) {}
    pub fn lint_late_declaration(&self, _: Location) {}
}
