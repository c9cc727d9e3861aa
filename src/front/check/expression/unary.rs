//! Unary operators (6.5.3).

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::check::lint::Origin;
use crate::constant::fold;
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, Type, UnaryOperator};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Size,
    Alignment,
}

impl Checker<'_> {
    /// Unary `&`.
    pub fn address(&mut self, operand: ExpressionId, location: Location) -> ExpressionId {
        if self.is_error(operand) {
            return self.error_expression(location);
        }
        if !self.is_lvalue(operand) && !self.types().is_function(self.type_of(operand)) {
            return self.reject(location, "lvalue required as unary '&' operand");
        }
        if let Some(field) = self.bit_field(operand) {
            return self.reject(location, format!("cannot take address of bit-field '{}'", field.name));
        }
        let ty = self.type_of(operand);
        if self.unit.is_big_endian(operand) && !self.types().is_array(ty) && self.types().size(ty) > 1 {
            return self.reject(location, "cannot take address of scalar with reverse storage order");
        }
        if self.type_of(operand) == Type::VOID && matches!(self.kind_of(operand), ExpressionKind::Object(_)) {
            self.violation(Warning::Unnamed, location, "taking address of expression of type 'void'");
        }
        self.address_of(operand)
    }

    /// Unary `+`.
    pub fn plus(&mut self, operand: ExpressionId, location: Location) -> ExpressionId {
        let value = self.promote(operand);
        let ty = self.type_of(value);
        if !self.types().is_arithmetic(ty) && !self.types().is_vector(ty) && !self.is_error(value) {
            return self.reject(location, "wrong type argument to unary plus");
        }
        let copy = self.retyped(value, ty);
        let impurity = if self.types().is_integer(ty) { ExpressionFlags::NONE } else { ExpressionFlags::IMPURE };
        self.flagged(copy, ExpressionFlags::CAST.with(impurity))
    }

    pub fn unary(&mut self, operator: UnaryOperator, operand: ExpressionId, location: Location) -> ExpressionId {
        let value = self.promote(operand);
        let (types, ty) = (self.types(), self.type_of(value));
        let element = types.vector(ty).map_or(ty, |(element, _)| element);
        match operator {
            _ if types.is_error(ty) => return value,
            UnaryOperator::Negate if types.is_arithmetic(element) => {}
            UnaryOperator::Negate => return self.reject(location, "wrong type argument to unary minus"),
            UnaryOperator::Complement if types.is_integer(element) => self.lint_complement(value, location),
            UnaryOperator::Complement if types.is_complex(ty) => {
                self.pedantic(location, "ISO C does not support '~' for complex conjugation");
            }
            UnaryOperator::Complement => return self.reject(location, "wrong type argument to bit-complement"),
        }
        match self.unit.constant(value).and_then(|bits| fold::unary(types, operator, ty, bits)) {
            Some(outcome) => self.folded_arithmetic(outcome, ty, &[value], location),
            None => self.node(ExpressionKind::Unary(operator, value), ty, location),
        }
    }

    /// `!`.
    pub fn not(&mut self, operand: ExpressionId, location: Location) -> ExpressionId {
        let value = self.value(operand);
        if !self.types().is_scalar(self.type_of(value)) && !self.is_error(value) {
            return self.reject(location, "wrong type argument to unary exclamation mark");
        }
        let condition = self.condition(value);
        match self.known_truth(condition) {
            Some(holds) => {
                let result = self.folded((!holds).into(), Type::INT, &[condition], location);
                self.note_origin(result, Origin::Not(condition))
            }
            None if self.is_error(condition) => condition,
            None => self.node(ExpressionKind::Not(condition), Type::INT, location),
        }
    }

    /// `__real__` for index 0, and `__imag__` for 1.
    pub fn complex_part(&mut self, base: ExpressionId, index: u8, location: Location) -> ExpressionId {
        let ty = self.type_of(base);
        match self.types().target(ty) {
            Some(part) if self.types().is_complex(ty) => {
                self.node(ExpressionKind::ComplexPart { base, index }, part, location)
            }
            _ if self.is_error(base) => base,
            _ if !self.types().is_arithmetic(ty) => {
                self.reject(location, format!("wrong type argument to {}", ["__real", "__imag"][usize::from(index)]))
            }
            _ if index == 0 => base,
            _ => {
                let (value, zero) = (self.value(base), self.constant(0, Type::INT, location));
                let zero = self.convert(zero, ty);
                self.after(value, zero)
            }
        }
    }

    /// `sizeof` or `_Alignof` of a type name, whose array lengths are those pending since `mark`.
    pub fn measure_type(&mut self, measure: Measure, ty: Type, mark: usize, location: Location) -> ExpressionId {
        let result = self.measure(measure, ty, location);
        if measure == Measure::Size && self.types().has_variable_size(ty) {
            return self.after_lengths(mark, result);
        }
        self.drop_lengths(mark);
        if measure == Measure::Size { self.note_origin(result, Origin::Sizeof(ty, None)) } else { result }
    }

    pub fn measure_expression(&mut self, measure: Measure, operand: ExpressionId, location: Location) -> ExpressionId {
        let ty = self.type_of(operand);
        if self.bit_field(operand).is_some() {
            let operator = if measure == Measure::Size { "sizeof" } else { "__alignof" };
            return self.reject(location, format!("'{operator}' applied to a bit-field"));
        }
        let alignment = match (measure, self.kind_of(operand)) {
            (Measure::Alignment, ExpressionKind::Object(object)) => {
                self.unit[object].alignment.max(self.types().alignment(ty))
            }
            (Measure::Alignment, ExpressionKind::Member { field, .. }) => self.types().fields[field].alignment,
            (Measure::Alignment, ExpressionKind::Function(function)) => {
                let least = if self.target.isa.has_compressed() { 2 } else { 4 };
                self.unit[function].attributes.alignment.unwrap_or(least).max(least)
            }
            (Measure::Alignment, _) => return self.measure(measure, ty, location),
            (Measure::Size, _) if self.types().has_variable_size(ty) => {
                let size = self.measure(measure, ty, location);
                let address = self.value(operand);
                return self.after(address, size);
            }
            (Measure::Size, _) => {
                self.lint_sizeof(operand, location);
                let size = self.measure(measure, ty, location);
                return self.note_origin(size, Origin::Sizeof(ty, Some(operand)));
            }
        };
        self.size_constant(alignment.into(), location)
    }

    fn measure(&mut self, measure: Measure, ty: Type, location: Location) -> ExpressionId {
        let operator = if measure == Measure::Size { "sizeof" } else { "__alignof__" };
        let types = self.types();
        if types.is_error(ty) || self.rejects_sizeless(ty, location, "measured") {
            return self.error_expression(location);
        } else if types.is_void(ty) || types.is_function(ty) {
            let kind = if types.is_void(ty) { "void" } else { "function" };
            self.report_sized_void(location, format!("invalid application of '{operator}' to a {kind} type"));
        } else if !types.is_complete(ty) {
            let message = format!("invalid application of '{operator}' to incomplete type {}", self.quoted(ty));
            return self.reject(location, message);
        }
        match measure {
            Measure::Size => self.size_expression(ty, location),
            Measure::Alignment => self.size_constant(self.types().alignment(ty).into(), location),
        }
    }

    /// Reports that `void` or a function was given a size.
    pub(super) fn report_sized_void(&self, location: Location, message: impl Into<String>) {
        if self.extension_depth == 0 && self.wants(Warning::PointerArith, location) {
            self.violation(Warning::PointerArith, location, message);
        }
    }

    /// The type that `typeof` gives an expression.
    pub fn typeof_expression(&mut self, operand: ExpressionId, location: Location) -> Type {
        let ty = self.type_of(operand);
        if self.bit_field(operand).is_some() {
            self.error(location, "'typeof' applied to a bit-field");
        }
        if self.types().is_variably_modified(ty) && self.has_side_effects(operand) {
            let value = self.value(operand);
            self.pending_lengths.push(value);
        }
        ty
    }
}
