//! The operands of asm statements. Their constraints are parsed here, once, with the machine description.

use rcc_base::{Location, Name};
use rcc_machine::AsmConstraint;

use super::Checker;
use crate::{Asm, AsmOperand, ExpressionFlags, ExpressionId, ExpressionKind, Item, StatementKind};

impl Checker<'_> {
    pub fn file_scope_asm(&mut self, text: Name, location: Location) {
        self.unit.items.push(Item::Asm { text, location });
    }

    pub fn asm_statement(&mut self, mut asm: Asm, location: Location) {
        let names: Vec<&str> = asm.outputs.iter().chain(&asm.inputs).map(|operand| operand.name.as_str()).collect();
        for operand in asm.outputs.iter_mut().chain(&mut asm.inputs) {
            match AsmConstraint::parse(self.machine, operand.spelling.as_str(), &names) {
                Ok(constraint) => operand.constraint = constraint,
                Err(message) => self.error(operand.location, message),
            }
        }
        for operand in &mut asm.outputs {
            operand.expression = self.asm_output(operand);
        }
        for operand in &mut asm.inputs {
            operand.expression = self.asm_input(operand);
        }
        let operands = asm.outputs.iter().chain(&asm.inputs).map(|operand| (operand.name, operand.location));
        let labels = asm.labels.iter().map(|&label| (self.unit[label].name, location));
        self.scopes.start_search_for_duplicates();
        for (name, location) in operands.chain(labels).filter(|(name, _)| !name.is_empty()) {
            if self.scopes.is_duplicate(name) {
                self.diagnostics.error(location, format!("duplicate 'asm' operand name '{name}'"));
            }
        }
        let asm = self.unit.asms.push(asm);
        self.add_statement(StatementKind::Asm(asm), location);
    }

    fn asm_output(&mut self, operand: &AsmOperand) -> ExpressionId {
        let place = self.without_idle_cast(operand.expression);
        let (types, ty, location) = (self.types(), self.type_of(place), self.location_of(place));
        if types.is_error(ty) {
        } else if !self.is_lvalue(place) {
            self.error(location, "lvalue required in 'asm' statement");
        } else if ty.is_const() {
            self.error(location, format!("{} used as 'asm' output", self.describe_read_only(place)));
        } else if operand.constraint.is_only_memory(self.machine) {
            self.address_asm_operand(place);
        } else if !types.is_complete(ty) {
            self.error(location, format!("invalid use of incomplete type {}", self.quoted(ty)));
        }
        place
    }

    /// GCC lets an output be cast to a type of the same mode, and old arithmetic macros rely on it.
    fn without_idle_cast(&self, expression: ExpressionId) -> ExpressionId {
        let mode = |expression| self.types().mode(self.type_of(expression));
        let inner = match self.kind_of(expression) {
            _ if !self.has_flag(expression, ExpressionFlags::CAST) => return expression,
            ExpressionKind::Convert(inner) if mode(inner) == mode(expression) => inner,
            _ => expression,
        };
        if let ExpressionKind::Load(place) = self.kind_of(inner) { place } else { expression }
    }

    fn asm_input(&mut self, operand: &AsmOperand) -> ExpressionId {
        let expression = operand.expression;
        if self.is_lvalue(expression) && operand.constraint.is_only_memory(self.machine) {
            self.address_asm_operand(expression);
            return expression;
        }
        let value = self.value(expression);
        match self.kind_of(value) {
            ExpressionKind::Load(_)
                if self.is_lvalue(expression) && !self.types().is_array(self.type_of(expression)) =>
            {
                expression
            }
            _ if self.types().is_void(self.type_of(value)) => {
                self.reject(self.location_of(value), "invalid use of void expression")
            }
            _ => value,
        }
    }

    fn address_asm_operand(&mut self, place: ExpressionId) {
        let location = self.location_of(place);
        if let Some(field) = self.bit_field(place) {
            self.error(location, format!("cannot take address of bit-field '{}'", field.name));
        } else if let Some(object) = self.root_object(place) {
            self.take_address(object, location);
        }
    }
}
