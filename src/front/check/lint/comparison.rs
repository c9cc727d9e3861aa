//! Warnings about comparisons whose result is fixed, or is not what it seems.

use rcc_base::{Location, Warning};

use super::Origin;
use crate::check::Checker;
use crate::{BinaryOperator, Comparison, ExpressionFlags, ExpressionId, ExpressionKind, Type, UnaryOperator};

impl Comparison {
    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Comparison {
        use Comparison::*;
        [Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual][self as usize]
    }

    /// The test that holds of integers where this one does not.
    pub fn negated(self) -> Comparison {
        use Comparison::*;
        [NotEqual, Equal, GreaterEqual, Greater, LessEqual, Less][self as usize]
    }

    pub fn holds(self, left: i128, right: i128) -> bool {
        [left == right, left != right, left < right, left <= right, left > right, left >= right][self as usize]
    }

    /// Its result, if that is the same for every left operand from `least` to `greatest`.
    fn fixed_result(self, (least, greatest): (i128, i128), right: i128) -> Option<bool> {
        let [low, near, high] = [least, right.clamp(least, greatest), greatest].map(|left| self.holds(left, right));
        (low == near && near == high).then_some(low)
    }
}

impl Checker<'_> {
    /// The operands are as they were written: neither loaded nor converted.
    #[inline]
    pub(in crate::check) fn lint_written_comparison(
        &self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) {
        if self.is_on(Warning::LogicalNotParentheses) {
            self.lint_logical_not(comparison, left, right, location);
        }
        if self.is_on(Warning::SignCompare)
            && let [Some((first, _)), Some((second, _))] = [left, right].map(|it| self.types().vector(self.type_of(it)))
            && self.types().is_signed(first) != self.types().is_signed(second)
            && [left, right].iter().all(|&it| self.kind_of(it).is_place())
        {
            self.warn(Warning::SignCompare, location, "comparison between vectors of different signedness");
        }
        let is_array = |operand| {
            matches!(self.kind_of(operand), ExpressionKind::Object(_)) && self.types().is_array(self.type_of(operand))
        };
        if self.is_on(Warning::ArrayCompare) && is_array(left) && is_array(right) {
            self.warn(Warning::ArrayCompare, location, "comparison between two arrays");
        }
        if self.is_on(Warning::EnumCompare)
            && let (Some(first), Some(second)) = (self.enumeration_of(left), self.enumeration_of(right))
            && first != second
        {
            let message = format!("comparison between {} and {}", self.quoted(first), self.quoted(second));
            self.warn(Warning::EnumCompare, location, message);
        }
    }

    fn lint_logical_not(&self, comparison: Comparison, left: ExpressionId, right: ExpressionId, location: Location) {
        let Some(operand) = self.negated(left) else { return };
        let is_harmless = self.has_flag(left, ExpressionFlags::PARENTHESIZED)
            || self.negated(operand).is_some()
            || self.types().is_bool(self.type_of(self.as_written(operand)))
            || self.negated(right).is_some()
            || self.is_made_of_booleans(right)
            || comparison.is_equality() && self.unit.constant(right) == Some(0);
        if !is_harmless {
            let message = "logical not is only applied to the left hand side of comparison";
            self.warn(Warning::LogicalNotParentheses, location, message);
        }
    }

    fn is_made_of_booleans(&self, value: ExpressionId) -> bool {
        match self.kind_of(value) {
            ExpressionKind::Binary(BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Xor, left, right) => {
                self.is_boolean(right) && self.is_made_of_booleans(left)
            }
            ExpressionKind::Unary(UnaryOperator::Complement, inner) | ExpressionKind::Convert(inner) => {
                self.is_boolean(value) || self.is_made_of_booleans(inner)
            }
            _ => self.is_boolean(value),
        }
    }

    /// A comparison of two arithmetic values in their common type.
    #[inline]
    pub(in crate::check) fn lint_comparison(
        &self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        common: Type,
        location: Location,
    ) {
        if self.is_on(Warning::SignCompare) {
            self.lint_signedness(comparison, left, right, common, location);
            self.lint_promoted_complement(left, right, location);
        }
        if self.is_on(Warning::FloatEqual) && comparison.is_equality() && !self.types().is_integer(common) {
            self.warn(Warning::FloatEqual, location, "comparing floating-point with '==' or '!=' is unsafe");
        }
        self.lint_double_promotion([left, right], common, location);
        self.lint_self_comparison(comparison, left, right, location);
        if [Warning::TypeLimits, Warning::BoolCompare, Warning::TautologicalCompare].iter().any(|&it| self.is_on(it)) {
            match (self.known_number(left), self.known_number(right)) {
                (None, Some(number)) => self.lint_constant_comparison(comparison, left, number, common, location),
                (Some(number), None) => {
                    self.lint_constant_comparison(comparison.swapped(), right, number, common, location)
                }
                _ => {}
            }
        }
    }

    /// Such as the member that an assertion tests. A macro may serve several types, and GCC then keeps quiet of a narrow
    /// one, unless the value is only a variable.
    fn is_worked_out_in_macro(&self, value: ExpressionId) -> bool {
        let is_variable = matches!(self.kind_of(value), ExpressionKind::Load(place) if matches!(self.kind_of(place), ExpressionKind::Object(_)));
        !is_variable && self.diagnostics.sources().is_from_macro(self.unit[value].location)
    }

    fn lint_constant_comparison(
        &self,
        comparison: Comparison,
        value: ExpressionId,
        number: i128,
        common: Type,
        location: Location,
    ) {
        let (Some(format), Some((source, narrow))) = (self.types().integer_format(common), self.narrowest(value))
        else {
            return;
        };
        let converted = self.number_of(format.wrap(number as u128), common);
        if self.is_boolean(value) {
            if let Some(result) = comparison.fixed_result((0, 1), converted) {
                let message = format!("comparison of constant '{number}' with boolean expression is always {result}");
                self.warn(Warning::BoolCompare, location, message);
            }
            return;
        }
        if comparison.is_equality() {
            self.lint_bitwise_comparison(comparison, source, converted, location);
        }
        if self.enumeration_of(source).is_some() || self.types().is_bool(self.type_of(source)) || narrow.width > 64 {
            return;
        }
        let is_narrower = narrow.width < format.width && (format.is_signed || !narrow.is_signed);
        // As in GCC, a signed value that is widened to an unsigned type is left to -Wsign-compare.
        let uncast =
            if let ExpressionKind::Convert(inner) = self.kind_of(source) { self.narrowest(inner) } else { None };
        let is_widened = narrow.width < format.width || uncast.is_some_and(|(_, own)| own.width < format.width);
        let is_unsigned_with_zero = !format.is_signed && !is_widened && number == 0;
        let message = match comparison {
            Comparison::GreaterEqual if is_unsigned_with_zero => {
                "comparison of unsigned expression in '>= 0' is always true".to_owned()
            }
            Comparison::Less if is_unsigned_with_zero => {
                "comparison of unsigned expression in '< 0' is always false".to_owned()
            }
            _ => match comparison.fixed_result(narrow.bounds(), converted) {
                Some(result) if is_narrower && !self.is_worked_out_in_macro(source) => {
                    format!("comparison is always {result} due to limited range of data type")
                }
                _ => return,
            },
        };
        self.warn_if_evaluated(Warning::TypeLimits, location, message);
    }

    /// `(x & 4) == 1`.
    fn lint_bitwise_comparison(&self, comparison: Comparison, value: ExpressionId, number: i128, location: Location) {
        let ExpressionKind::Binary(operator, left, right) = self.kind_of(value) else { return };
        let is_impossible = match (operator, self.known_number(right).or(self.known_number(left))) {
            (BinaryOperator::And, Some(mask)) => mask & number != number,
            (BinaryOperator::Or, Some(mask)) => mask | number != number,
            _ => false,
        };
        if is_impossible && !self.location_of(value).is_in_macro() {
            let message = format!("bitwise comparison always evaluates to {}", comparison == Comparison::NotEqual);
            self.warn_outside_macros(Warning::TautologicalCompare, location, message);
        }
    }

    #[inline]
    pub(super) fn lint_self_comparison(
        &self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) {
        if !self.is_on(Warning::TautologicalCompare) || !self.are_equal(left, right) {
            return;
        }
        let is_deliberate = |operand| self.is_cast(operand) || self.location_of(operand).is_in_macro();
        if !is_deliberate(left)
            && !is_deliberate(right)
            && !self.types().is_real(self.types().real_part(self.type_of(left)))
            && !self.is_constant_like(left)
            && !self.has_constant_subscript(left)
        {
            let message = format!("self-comparison always evaluates to {}", comparison.holds(0, 0));
            self.warn_outside_macros(Warning::TautologicalCompare, location, message);
        }
    }

    /// Two names for one index may make the same element of two that look different.
    fn has_constant_subscript(&self, value: ExpressionId) -> bool {
        use ExpressionKind::*;
        match self.kind_of(value) {
            Offset { pointer, bytes } => self.unit.constant(bytes).is_some() || self.has_constant_subscript(pointer),
            Load(inner)
            | Dereference(inner)
            | Convert(inner)
            | AddressOf(inner)
            | Unary(_, inner)
            | Member { base: inner, .. } => self.has_constant_subscript(inner),
            Binary(_, left, right) => self.has_constant_subscript(left) || self.has_constant_subscript(right),
            _ => false,
        }
    }

    /// `~byte == 0`, where promotion has set the upper bits.
    fn lint_promoted_complement(&self, left: ExpressionId, right: ExpressionId, location: Location) {
        let narrow_width = |value| {
            let (_, format) = self.narrowest(value)?;
            (!format.is_signed && format.width < 32 && !self.is_boolean(value)).then_some(format.width)
        };
        for (complement, other) in [(left, right), (right, left)] {
            // A wider type keeps the upper bits.
            let complement = self.narrowest(complement).map_or(complement, |narrow| narrow.0);
            let ExpressionKind::Unary(UnaryOperator::Complement, operand) = self.kind_of(complement) else { continue };
            let (Some(width), Some(format)) =
                (narrow_width(operand), self.types().integer_format(self.type_of(complement)))
            else {
                continue;
            };
            let what = match self.unit.constant(other) {
                Some(bits) if format.wrap(!bits >> width << width) != 0 => "constant",
                None if narrow_width(other).is_some() => "unsigned",
                _ => continue,
            };
            let message = format!("comparison of promoted bitwise complement of an unsigned value with {what}");
            self.warn_if_evaluated(Warning::SignCompare, location, message);
        }
    }

    /// A comparison in which an operand is a pointer.
    pub(in crate::check) fn lint_pointer_comparison(
        &self,
        comparison: Comparison,
        left: ExpressionId,
        right: ExpressionId,
        location: Location,
    ) {
        self.lint_self_comparison(comparison, left, right, location);
        for (pointer, other) in [(left, right), (right, left)] {
            if self.unit.constant(other) != Some(0) {
                self.lint_string_comparison(pointer, location);
            } else if !comparison.is_equality() {
                if self.is_null_pointer_constant(other) && !self.wants(Warning::Pedantic, location) {
                    self.warn(Warning::Extra, location, "ordered comparison of pointer with integer zero");
                }
            } else if self.origin(other) == Some(Origin::Character) || self.types().is_character(self.type_of(other)) {
                self.warn(Warning::PointerCompare, location, "comparison between pointer and zero character constant");
            } else {
                self.lint_null_test(pointer, Some(comparison == Comparison::NotEqual), location);
            }
        }
    }
}
