//! Binary operators (6.5.5 to 6.5.14), and the comma.

use rcc_base::{Location, Warning};
use rcc_machine::evaluate::Outcome;

use crate::check::Checker;
use crate::constant::fold;
use crate::{BinaryOperator, Comparison, ExpressionFlags, ExpressionId, ExpressionKind, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Arithmetic(BinaryOperator),
    Compare(Comparison),
    And,
    Or,
}

impl Operator {
    pub fn spelling(self) -> &'static str {
        match self {
            Operator::Arithmetic(operator) => {
                ["+", "-", "*", "/", "/", "%", "<<", ">>", "&", "|", "^"][operator as usize]
            }
            Operator::Compare(comparison) => ["==", "!=", "<", "<=", ">", ">="][comparison as usize],
            Operator::And => "&&",
            Operator::Or => "||",
        }
    }
}

impl BinaryOperator {
    pub(crate) fn is_shift(self) -> bool {
        matches!(self, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight)
    }

    pub(crate) fn needs_integers(self) -> bool {
        use BinaryOperator::*;
        !matches!(self, Add | Subtract | Multiply | Divide)
    }
}

impl Comparison {
    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }
}

impl Checker<'_> {
    /// The left operand of `&&` and `||` is a condition already.
    pub fn binary(
        &mut self,
        operator: Operator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        match operator {
            Operator::Compare(comparison) => self.lint_written_comparison(comparison, left, right, location),
            Operator::Arithmetic(operator) => self.lint_written_operation(operator, left, right, location),
            Operator::And | Operator::Or => {}
        }
        let (left, right) = (self.value(left), self.value(right));
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let types = self.types();
        let result = match operator {
            _ if types.is_error(left_type) || types.is_error(right_type) => Some(self.error_expression(location)),
            Operator::And | Operator::Or => Some(self.logical(operator == Operator::Or, left, right, location)),
            _ if types.is_vector(left_type) || types.is_vector(right_type) => {
                self.vector_binary(operator, left, right, location)
            }
            Operator::Arithmetic(operator) => self.arithmetic(operator, left, right, location),
            Operator::Compare(comparison) => self.compare(comparison, left, right, location),
        };
        result.unwrap_or_else(|| {
            if self.types().is_void(left_type) || self.types().is_void(right_type) {
                return self.reject_void(location);
            }
            let (symbol, first, second) = (operator.spelling(), self.quoted(left_type), self.quoted(right_type));
            self.reject(location, format!("invalid operands to binary {symbol} (have {first} and {second})"))
        })
    }

    /// The type that the usual arithmetic conversions (6.3.1.8) give two values.
    pub(in crate::check) fn common_type(&mut self, left: ExpressionId, right: ExpressionId) -> Type {
        let (first, second) = (self.promoted_type(left), self.promoted_type(right));
        let types = &mut self.unit.types;
        let real = types.common_real(types.real_part(first), types.real_part(second));
        if types.is_complex(first) || types.is_complex(second) { types.intern(TypeKind::Complex(real)) } else { real }
    }

    /// Yields nothing if the types do not suit; so too `compare`.
    fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Option<ExpressionId> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let are_integers = types.is_integer(left_type) && types.is_integer(right_type);
        if operator.needs_integers() && !are_integers {
            return None;
        }
        if !are_integers && (!types.is_arithmetic(left_type) || !types.is_arithmetic(right_type)) {
            return self.pointer_arithmetic(operator, left, right, location);
        }
        let (ty, left, right) = if operator.is_shift() {
            let (left, right) = (self.promote(left), self.promote(right));
            self.lint_shift(operator, left, right, location);
            (self.type_of(left), left, right)
        } else {
            let ty = self.common_type(left, right);
            self.lint_operands([left, right], ty, location);
            let left = self.arithmetic_operand(left, ty, operator != BinaryOperator::Divide);
            (ty, left, self.arithmetic_operand(right, ty, true))
        };
        let divisor = if self.types().is_integer(right_type) { self.unit.constant(right) } else { None };
        if divisor == Some(0) && matches!(operator, BinaryOperator::Divide | BinaryOperator::Remainder) {
            self.warn_if_evaluated(Warning::DivByZero, location, "division by zero");
        }
        if let (Some(first), Some(second)) = (self.unit.constant(left), self.unit.constant(right))
            && let Some(outcome) = fold::binary(self.types(), operator, ty, first, second)
            && (are_integers || self.can_fold_real(outcome))
        {
            return Some(self.folded_arithmetic(outcome, ty, &[left, right], location));
        }
        Some(self.node(ExpressionKind::Binary(operator, left, right), ty, location))
    }

    fn arithmetic_operand(&mut self, value: ExpressionId, ty: Type, may_stay_real: bool) -> ExpressionId {
        let part = self.types().real_part(ty);
        let stays_real = may_stay_real && self.types().is_real(part) && !self.types().is_complex(self.type_of(value));
        self.convert(value, if stays_real { part } else { ty })
    }

    pub(super) fn folded_arithmetic(
        &mut self,
        outcome: Outcome,
        ty: Type,
        operands: &[ExpressionId],
        location: Location,
    ) -> ExpressionId {
        let result = self.folded(outcome.bits, ty, operands, location);
        if !outcome.exceptional || self.has_flag(result, ExpressionFlags::OVERFLOWED) {
            return result;
        }
        let (ty, value) = (self.quoted(ty), outcome.bits as i128);
        let message = format!("integer overflow in expression of type {ty} results in '{value}'");
        self.warn_if_evaluated(Warning::Overflow, location, message);
        self.flagged(result, ExpressionFlags::OVERFLOWED)
    }

    fn pointer_arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Option<ExpressionId> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        match (operator, types.pointee(left_type), types.pointee(right_type)) {
            (BinaryOperator::Add | BinaryOperator::Subtract, Some(_), None) if types.is_integer(right_type) => {
                Some(self.pointer_offset(left, right, operator == BinaryOperator::Subtract, location))
            }
            (BinaryOperator::Add, None, Some(_)) if types.is_integer(left_type) => {
                Some(self.pointer_offset(right, left, false, location))
            }
            (BinaryOperator::Subtract, Some(first), Some(second)) if types.are_compatible_targets(first, second) => {
                Some(self.pointer_difference(left, right, location))
            }
            _ => None,
        }
    }

    /// The size of what a pointer points to, as a `ptrdiff_t`.
    fn stride(&mut self, pointer: ExpressionId, location: Location) -> Option<ExpressionId> {
        let types = self.types();
        let target = types.pointee(self.type_of(pointer))?;
        if types.is_void(target) {
            self.report_sized_void(location, "pointer of type 'void *' used in arithmetic");
        } else if types.is_function(target) {
            self.report_sized_void(location, "pointer to a function used in arithmetic");
        } else if self.rejects_sizeless(target, location, "stepped over by a pointer") {
            return None;
        } else if types.is_unsized_array(target) {
            self.error(location, "invalid use of array with unspecified bounds");
            return None;
        } else if !types.is_complete(target) {
            self.error(location, format!("invalid use of undefined type {}", self.quoted(target)));
            return None;
        }
        if !types.has_variable_size(target) {
            return Some(self.constant(types.size(target).into(), types.difference_type, location));
        }
        let size = self.size_expression(target, location);
        Some(self.convert(size, self.types().difference_type))
    }

    pub(in crate::check) fn pointer_offset(
        &mut self,
        pointer: ExpressionId,
        index: ExpressionId,
        is_backward: bool,
        location: Location,
    ) -> ExpressionId {
        let Some(mut stride) = self.stride(pointer, location) else { return self.error_expression(location) };
        let (ty, difference) = (self.type_of(pointer), self.types().difference_type);
        if is_backward {
            let zero = self.constant(0, difference, location);
            stride = self.compute(BinaryOperator::Subtract, zero, stride);
        }
        let index = self.convert(index, difference);
        let bytes = self.compute(BinaryOperator::Multiply, index, stride);
        match (self.unit.constant(pointer), self.unit.constant(bytes), fold::format_of(self.types(), ty)) {
            (Some(address), Some(bytes), Some(format)) => {
                self.folded(format.wrap(address.wrapping_add(bytes)), ty, &[], location)
            }
            _ => self.node(ExpressionKind::Offset { pointer, bytes }, ty, location),
        }
    }

    fn pointer_difference(&mut self, left: ExpressionId, right: ExpressionId, location: Location) -> ExpressionId {
        let Some(stride) = self.stride(left, location) else { return self.error_expression(location) };
        if self.unit.constant(stride) == Some(0) {
            return self.reject(location, "arithmetic on pointer to an empty aggregate");
        }
        // An object may straddle the middle of the address space, so the subtraction must be free to wrap.
        let left = self.convert(left, self.types().size_type);
        let bytes = self.compute(BinaryOperator::Subtract, left, right);
        let bytes = self.convert(bytes, self.types().difference_type);
        self.compute(BinaryOperator::ExactDivide, bytes, stride)
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Option<ExpressionId> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let ty = if types.is_arithmetic(left_type) && types.is_arithmetic(right_type) {
            let ty = self.common_type(left, right);
            if self.types().is_complex(ty) && !comparison.is_equality() {
                return None;
            }
            self.lint_comparison(comparison, left, right, ty, location);
            ty
        } else if fold::format_of(types, left_type).is_some() && fold::format_of(types, right_type).is_some() {
            self.check_pointer_comparison(comparison, left, right, location)?;
            self.lint_pointer_comparison(comparison, left, right, location);
            if types.is_integer(left_type) { right_type } else { left_type }
        } else {
            return None;
        };
        let are_pointers = !self.types().is_arithmetic(left_type) && !self.types().is_arithmetic(right_type);
        let (left, right) =
            if are_pointers { (left, right) } else { (self.convert(left, ty), self.convert(right, ty)) };
        Some(self.comparison(comparison, left, right, location))
    }

    fn check_pointer_comparison(
        &self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> Option<()> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let is_null = |one, other| self.is_null_pointer_constant(one) && !types.is_integer(other);
        let has_null = is_null(left, right_type) || is_null(right, left_type);
        if has_null && comparison.is_equality() {
            return Some(());
        }
        if types.kind(left_type) == TypeKind::NullPointer || types.kind(right_type) == TypeKind::NullPointer {
            return None;
        }
        match (types.pointee(left_type), types.pointee(right_type)) {
            (Some(first), Some(second)) if types.are_compatible_targets(first, second) => {
                if types.is_function(first) && !comparison.is_equality() {
                    self.pedantic(location, "ISO C forbids ordered comparisons of pointers to functions");
                }
            }
            (Some(first), Some(second))
                if comparison.is_equality() && (types.is_void(first) || types.is_void(second)) =>
            {
                if types.is_function(first) || types.is_function(second) {
                    self.pedantic(location, "ISO C forbids comparison of 'void *' with function pointer");
                }
            }
            (Some(_), Some(_)) => self.violation(
                Warning::CompareDistinctPointerTypes,
                location,
                "comparison of distinct pointer types lacks a cast",
            ),
            _ if has_null => self.pedantic(location, "ordered comparison of pointer with integer zero"),
            _ => self.violation(Warning::Unnamed, location, "comparison between pointer and integer"),
        }
        Some(())
    }

    /// `||` if it is decided by an operand that holds, and `&&` if by one that does not.
    fn logical(
        &mut self,
        decided_by: bool,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let right = self.condition(right);
        self.lint_logical(decided_by, left, right, location);
        match (self.known_truth(left), self.known_truth(right)) {
            _ if self.is_error(right) => right,
            (Some(first), _) if first == decided_by && !self.has_flag(right, ExpressionFlags::HAS_LABEL) => {
                let result = self.folded(first.into(), Type::INT, &[left], location);
                self.passing_over(right, result)
            }
            (Some(_), Some(second)) => self.folded(second.into(), Type::INT, &[left, right], location),
            _ if decided_by => self.node(ExpressionKind::Or(left, right), Type::INT, location),
            _ => self.node(ExpressionKind::And(left, right), Type::INT, location),
        }
    }

    /// Notes that an operand was not evaluated. It may have overflowed, but must still be constant for `result` to be.
    pub(super) fn passing_over(&mut self, operand: ExpressionId, result: ExpressionId) -> ExpressionId {
        if self.has_only_constant_operands(operand) { result } else { self.flagged(result, ExpressionFlags::IMPURE) }
    }

    fn has_only_constant_operands(&self, mut operand: ExpressionId) -> bool {
        use ExpressionKind::*;
        loop {
            operand = match self.kind_of(operand) {
                Constant(_) => return !self.has_flag(operand, ExpressionFlags::IMPURE),
                Convert(inner) | Unary(_, inner) | Not(inner) => inner,
                Binary(_, left, right) | Compare(_, left, right) | Comma(left, right)
                    if self.has_only_constant_operands(right) =>
                {
                    left
                }
                _ => return false,
            };
        }
    }

    pub fn comma(&mut self, left: ExpressionId, right: ExpressionId, location: Location) -> ExpressionId {
        let (left, right) = (self.value(left), self.value(right));
        self.lint_discarded(left, "left-hand operand of comma expression has no effect");
        self.node(ExpressionKind::Comma(left, right), self.type_of(right), location)
    }
}
