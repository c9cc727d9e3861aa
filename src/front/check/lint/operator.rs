//! Warnings about arithmetic operators: their precedence, and their operands.

use rcc_base::{Location, Standard, Warning};

use super::Origin;
use crate::check::Checker;
use crate::check::expression::Operator;
use crate::{BinaryOperator, Comparison, ExpressionFlags, ExpressionId, ExpressionKind, Type, TypeKind};

/// How deep to look for proof that a value is not negative, before assuming so.
const SIGN_SEARCH_DEPTH: u32 = 16;

/// What is easily misread about an operand that is the result of `inner`, without parentheses.
fn precedence_trap(outer: Operator, inner: Operator) -> Option<String> {
    use BinaryOperator::{Add, And, Or, Subtract, Xor};
    use Operator::{Arithmetic, Compare};
    let (outside, inside) = (outer.spelling(), inner.spelling());
    let what = match (outer, inner) {
        (Operator::Or, Operator::And) => "'&&' within '||'".to_owned(),
        (Arithmetic(shift), Arithmetic(Add | Subtract)) if shift.is_shift() => format!("'{inside}' inside '{outside}'"),
        (Arithmetic(And), Arithmetic(Add | Subtract)) => format!("'{inside}' in operand of '&'"),
        (Arithmetic(Or), Arithmetic(And | Xor | Add | Subtract))
        | (Arithmetic(Xor), Arithmetic(And | Add | Subtract)) => {
            format!("arithmetic in operand of '{outside}'")
        }
        (Compare(comparison), Compare(_)) if !comparison.is_equality() => {
            return Some("comparisons like 'X<=Y<=Z' do not have their mathematical meaning".to_owned());
        }
        (Arithmetic(And | Or | Xor) | Compare(_), Compare(_)) => format!("comparison in operand of '{outside}'"),
        _ => return None,
    };
    Some(format!("suggest parentheses around {what}"))
}

impl Checker<'_> {
    /// `inner` holds the outermost operators of the two operands, where those have no parentheses.
    #[inline]
    pub fn lint_precedence(&self, operator: Operator, inner: [Option<Operator>; 2], location: Location) {
        if let Some(message) = inner.into_iter().flatten().find_map(|inner| precedence_trap(operator, inner)) {
            self.warn(Warning::Parentheses, location, message);
        }
    }

    /// The operands are as they were written: neither loaded nor converted.
    #[inline]
    pub(in crate::check) fn lint_written_operation(
        &self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) {
        match operator {
            BinaryOperator::Divide => self.lint_size_division(left, right, location),
            BinaryOperator::Xor => self.lint_power(left, right, location),
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => {
                if let Some((element, _)) = self.types().vector(self.type_of(left)) {
                    self.lint_shift_count(operator, element, right, location);
                }
            }
            BinaryOperator::And | BinaryOperator::Or if self.is_on(Warning::Parentheses) => {
                let is_truth = self.is_boolean(right)
                    || self.negated(right).is_some()
                    || matches!(self.unit.constant(right), Some(0 | 1));
                if self.negated(left).is_some() && !self.has_flag(left, ExpressionFlags::PARENTHESIZED) && !is_truth {
                    let symbol = Operator::Arithmetic(operator).spelling();
                    let message = format!(
                        "suggest parentheses around operand of '!' or change '{symbol}' to '{symbol}{symbol}' or '!' to '~'"
                    );
                    self.warn(Warning::Parentheses, self.location_of(left), message);
                }
            }
            _ => {}
        }
    }

    fn lint_size_division(&self, left: ExpressionId, right: ExpressionId, location: Location) {
        let (Some(Origin::Sizeof(whole, operand)), Some(Origin::Sizeof(part, _))) =
            (self.origin(left), self.origin(right))
        else {
            return;
        };
        let types = self.types();
        let was_array =
            |it| matches!(self.kind_of(it), ExpressionKind::Object(object) if self.objects[object].was_array);
        let mut elements =
            std::iter::successors(Some(whole), |&ty| if types.is_array(ty) { types.target(ty) } else { None }).skip(1);
        let warning = match types.pointee(whole) {
            Some(target) if types.are_compatible(target, part) && !operand.is_some_and(was_array) => {
                Warning::SizeofPointerDiv
            }
            None if types.is_array(whole)
                && !self.has_flag(right, ExpressionFlags::PARENTHESIZED)
                && !elements
                    .any(|it| types.is_array(it) || types.is_character(it) || types.size(it) == types.size(part)) =>
            {
                Warning::SizeofArrayDiv
            }
            _ => return,
        };
        let (whole, part) = (self.quoted(whole), self.quoted(part));
        self.warn(
            warning,
            location,
            format!("the size of {whole} divided by that of {part} does not compute the number of array elements"),
        );
    }

    /// `2^8`, in decimal.
    fn lint_power(&self, left: ExpressionId, right: ExpressionId, location: Location) {
        let (Some(base @ (2 | 10)), Some(exponent @ ..=64)) = (self.known_number(left), self.known_number(right))
        else {
            return;
        };
        let sources = self.diagnostics.sources();
        let is_decimal = |value| {
            let place = self.location_of(value);
            let text = sources.text_around(place).map(|(text, offset)| &text[offset..]);
            !place.is_in_macro() && matches!(text, Some([b'1'..=b'9', ..] | [b'0', ..=b'/' | b';', ..]))
        };
        if is_decimal(left) && is_decimal(right) {
            let message = format!("result of '{base}^{exponent}' is {}, and not a power", base ^ exponent);
            self.warn_outside_macros(Warning::XorUsedAsPow, location, message);
        }
    }

    /// The arms of `?:`, of which one may be signed though the result is not.
    pub(super) fn lint_arm_signedness(&self, arms: [ExpressionId; 2], ty: Type) {
        let types = self.types();
        if !self.is_on(Warning::SignCompare) || !types.is_integer(ty) || types.is_signed(ty) {
            return;
        }
        if let Some(arm) =
            arms.into_iter().find(|&arm| types.is_signed(self.type_of(arm)) && !self.seems_non_negative(arm, 0))
        {
            let (from, to) = (self.quoted(self.type_of(arm)), self.quoted(ty));
            let message =
                format!("operand of '?:' changes signedness from {from} to {to} due to unsignedness of other operand");
            self.warn_if_evaluated(Warning::SignCompare, self.location_of(arm), message);
        }
    }

    pub(in crate::check) fn lint_subscript(&self, index: ExpressionId, location: Location) {
        if self.types().kind(self.type_of(index)) == TypeKind::Char
            && self.unit.constant(index).is_none()
            && self.bit_field_width(index).is_none()
        {
            self.warn(Warning::CharSubscripts, location, "array subscript has type 'char'");
        }
    }

    pub(in crate::check) fn lint_sizeof(&self, operand: ExpressionId, location: Location) {
        if let ExpressionKind::Object(object) = self.kind_of(operand)
            && self.objects[object].was_array
        {
            let (name, ty) = (self.unit[object].name, self.quoted(self.type_of(operand)));
            self.warn(
                Warning::SizeofArrayArgument,
                location,
                format!("'sizeof' on array function parameter '{name}' will return size of {ty}"),
            );
        }
    }

    /// Yields the count by which a value of type `ty` is shifted, if it is known and in range.
    pub(in crate::check) fn lint_shift_count(
        &self,
        operator: BinaryOperator,
        ty: Type,
        count: ExpressionId,
        location: Location,
    ) -> Option<i128> {
        let (count, format) = (self.settled_number(count)?, self.types().integer_format(ty)?);
        let (warning, problem) = match count {
            ..0 => (Warning::ShiftCountNegative, "is negative"),
            _ if count >= format.width.into() => (Warning::ShiftCountOverflow, ">= width of type"),
            _ => return Some(count),
        };
        let direction = if operator == BinaryOperator::ShiftLeft { "left" } else { "right" };
        self.warn_if_evaluated(warning, location, format!("{direction} shift count {problem}"));
        None
    }

    /// The operands are promoted.
    pub(in crate::check) fn lint_shift(
        &self,
        operator: BinaryOperator,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) {
        let ty = self.type_of(left);
        let Some(format) = self.types().integer_format(ty) else { return };

        let may_overflow = operator == BinaryOperator::ShiftLeft && format.is_signed && !self.dialect.wrapping_overflow;
        if may_overflow && self.is_at_least(Standard::C99) && self.settled_number(left).is_some_and(|value| value < 0) {
            self.warn_if_evaluated(Warning::ShiftNegativeValue, location, "left shift of negative value");
        }
        let Some(count) = self.lint_shift_count(operator, ty, right, location) else { return };
        if let Some(value) = self.settled_number(left)
            && may_overflow
        {
            // A one may be shifted into the sign bit, but not past it.
            let needed = i128::from(129 - value.leading_zeros().max(value.leading_ones())) + count;
            let is_strict = || value < 0 || self.diagnostics.value(Warning::ShiftOverflow, location) > Some(1);
            let is_asked = self.is_at_least(Standard::C99) || self.diagnostics.is_requested(Warning::ShiftOverflow);
            if is_asked && needed > i128::from(format.width) && (needed > i128::from(format.width) + 1 || is_strict()) {
                let (ty, width) = (self.quoted(ty), format.width);
                let message = format!(
                    "result of '{value} << {count}' requires {needed} bits to represent, but {ty} only has {width} bits"
                );
                self.warn_if_evaluated(Warning::ShiftOverflow, location, message);
            }
        }
    }

    /// A comparison of two arithmetic values in their common type.
    pub(super) fn lint_signedness(
        &self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        common: Type,
        location: Location,
    ) {
        let types = self.types();
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let Some(format) = types.integer_format(common).filter(|format| !format.is_signed) else { return };
        if types.is_signed(left_type) == types.is_signed(right_type) || !self.wants(Warning::SignCompare, location) {
            return;
        }
        let (signed, unsigned) = if types.is_signed(left_type) { (left, right) } else { (right, left) };
        let is_small = |value| match self.known_integer(value) {
            Some(bits) => bits >> (format.width - 1) == 0,
            None => self.is_widened(value, format.width),
        };
        let is_known_positive =
            || self.known_integer(signed).is_some_and(|bits| self.number_of(bits, self.type_of(signed)) >= 0);
        if !(self.seems_non_negative(signed, 0)
            || is_known_positive()
            || comparison.is_equality() && is_small(unsigned))
        {
            let message = format!(
                "comparison of integer expressions of different signedness: {} and {}",
                self.quoted(left_type),
                self.quoted(right_type)
            );
            self.warn_if_evaluated(Warning::SignCompare, location, message);
        }
    }

    /// Whether a value comes from one of fewer bits than `width`, or may.
    fn is_widened(&self, value: ExpressionId, width: u32) -> bool {
        match self.kind_of(value) {
            _ if self.bit_field_width(value).is_some() || 8 * self.types().size(self.type_of(value)) < width.into() => {
                true
            }
            ExpressionKind::Convert(inner) => {
                self.types().is_integer(self.type_of(inner)) && self.is_widened(inner, width)
            }
            ExpressionKind::Binary(BinaryOperator::And, left, right) => {
                self.is_widened(left, width) || self.is_widened(right, width)
            }
            _ => false,
        }
    }

    /// Whether GCC can, or might, tell that a value is not negative.
    pub(super) fn seems_non_negative(&self, value: ExpressionId, depth: u32) -> bool {
        use ExpressionKind::*;
        let (types, ty) = (self.types(), self.type_of(value));
        let holds = |operand| self.seems_non_negative(operand, depth + 1);
        match self.kind_of(value) {
            _ if depth == SIGN_SEARCH_DEPTH || !types.is_signed(ty) && types.is_integer(ty) => true,
            Constant(bits) => bits.get() as i128 >= 0,
            Compare(..) | Not(_) | And(..) | Or(..) | Builtin { .. } => true,
            Statements { value, .. } => value.is_none_or(holds),
            Convert(inner) => {
                types.size(self.type_of(inner)) < types.size(ty) && holds(inner)
                    || types.is_signed(self.type_of(inner)) && holds(inner)
            }
            Binary(BinaryOperator::And, left, right) => holds(left) || holds(right),
            Binary(BinaryOperator::Remainder | BinaryOperator::ShiftRight, left, _) => holds(left),
            Binary(BinaryOperator::Multiply, ..) => true,
            Binary(BinaryOperator::Subtract | BinaryOperator::ShiftLeft | BinaryOperator::ExactDivide, ..) => false,
            Binary(_, left, right) | Conditional { then: left, otherwise: right, .. } => holds(left) && holds(right),
            Comma(_, inner) | Assign { value: inner, .. } => holds(inner),
            Call { callee, .. } => {
                self.unit.direct_callee(callee).is_some_and(|function| self.unit[function].library.is_some())
            }
            Load(place) => {
                self.dialect.optimizing && self.type_of(place).is_const() && self.root_object(place).is_some()
            }
            _ => false,
        }
    }
}
