//! Warnings about implicit conversions that may change a value.

use rcc_base::{Location, Warning};

use super::shape::{SEARCH_DEPTH, contains};
use crate::check::Checker;
use crate::constant::{Value, fold};
use crate::{BinaryOperator, ExpressionFlags, ExpressionId, ExpressionKind, IntegerFormat, Type, TypeKind};

/// What a value is converted to.
#[derive(Clone, Copy)]
struct Destination {
    ty: Type,
    /// Of an integer, which is narrower than its type if it is a bit-field.
    format: Option<IntegerFormat>,
}

impl Checker<'_> {
    #[inline]
    fn looks_at_conversions(&self) -> bool {
        [Warning::Conversion, Warning::SignConversion, Warning::FloatConversion].iter().any(|&it| self.is_on(it))
    }

    /// A conversion as if by assignment, perhaps to the same type.
    #[inline]
    pub(in crate::check) fn lint_assigned_value(&self, value: ExpressionId, to: Type, location: Location) {
        let (types, from) = (self.types(), self.type_of(value));
        match types.kind(to) {
            TypeKind::Pointer(target) => {
                self.lint_packed_address(value, to);
                self.lint_allocation_size(value, target, location);
                self.lint_written_string(value, target, location);
            }
            _ if from == to => {}
            // That of a compound assignment was looked at while it had its operand.
            _ if matches!(self.kind_of(value), ExpressionKind::Binary(_, _, right)
                if self.kind_of(right) == ExpressionKind::Operand) => {}
            TypeKind::Bool => self.lint_truth(value),
            kind if types.is_arithmetic(from) && types.is_arithmetic(to) => {
                if matches!(kind, TypeKind::Enum(_))
                    && self.is_on(Warning::EnumConversion)
                    && let Some(source) = self.enumeration_of(value).filter(|&it| it != types.canonical(to))
                {
                    let message = format!("implicit conversion from {} to {}", self.quoted(source), self.quoted(to));
                    self.warn(Warning::EnumConversion, location, message);
                }
                self.lint_conversion(value, Destination { ty: to, format: types.integer_format(to) }, location);
            }
            _ => {}
        }
    }

    /// `value` is about to be stored in a bit-field of a type that is wider.
    pub(in crate::check) fn lint_bit_field_value(&self, value: ExpressionId, ty: Type, width: u16, location: Location) {
        let (value, types) = (self.as_written(value), self.types());
        let Some(format) = types.integer_format(ty).filter(|format| format.width > width.into()) else { return };
        let whole = Destination { ty, format: Some(format) };
        let is_reported = (self.looks_at_conversions() || self.unit.constant(value).is_some())
            && self.risk(value, whole, 0).is_some();
        if types.is_arithmetic(self.type_of(value)) && !is_reported {
            let format = Some(IntegerFormat { width: width.into(), ..format });
            self.lint_conversion(value, Destination { ty, format }, location);
        }
    }

    pub(in crate::check) fn lint_case_value(&self, value: ExpressionId, to: Type) {
        let format = self.types().integer_format(to);
        self.lint_overflow(value, Destination { ty: to, format }, self.location_of(value));
    }

    fn lint_written_string(&self, value: ExpressionId, target: Type, location: Location) {
        if self.is_on(Warning::WriteStrings)
            && !target.is_const()
            && !self.is_cast(value)
            && let ExpressionKind::AddressOf(place) = self.kind_of(value)
            && matches!(self.kind_of(place), ExpressionKind::String(_))
            && !self.type_of(place).is_const()
        {
            let message = "conversion of a string literal discards 'const' qualifier from pointer target type";
            self.warn(Warning::DiscardedQualifiers, location, message);
        }
    }

    /// The operands of an arithmetic operator, before they are converted to their common type.
    #[inline]
    pub(in crate::check) fn lint_operands(&self, operands: [ExpressionId; 2], common: Type, location: Location) {
        self.lint_double_promotion(operands, common, location);
        if self.looks_at_conversions() {
            let to = Destination { ty: common, format: self.types().integer_format(common) };
            operands.into_iter().for_each(|operand| self.lint_risk(operand, to, location));
        }
    }

    /// The arms of `?:`, before they are converted to its type.
    #[inline]
    pub(in crate::check) fn lint_arms(
        &self,
        condition: ExpressionId,
        arms: [ExpressionId; 2],
        ty: Type,
        location: Location,
    ) {
        self.lint_duplicated_arms(arms[0], arms[1], location);
        if self.types().is_arithmetic(ty) && self.unit.constant(condition).is_none() {
            self.lint_arm_signedness(arms, ty);
            self.lint_operands(arms, ty, location);
        }
    }

    #[inline]
    pub(super) fn lint_double_promotion(&self, operands: [ExpressionId; 2], common: Type, location: Location) {
        let types = self.types();
        let is = |ty, wanted| types.canonical(types.real_part(ty)) == wanted;
        if self.is_on(Warning::DoublePromotion)
            && is(common, Type::DOUBLE)
            && let Some(from) = operands.map(|it| self.type_of(it)).into_iter().find(|&ty| is(ty, Type::FLOAT))
        {
            let (from, to) = (self.quoted(from), self.quoted(common));
            let message = format!("implicit conversion from {from} to {to} to match the other operand");
            self.warn_if_evaluated(Warning::DoublePromotion, location, message);
        }
    }

    /// An argument that has no parameter.
    #[inline]
    pub(in crate::check) fn lint_promoted_argument(&self, value: ExpressionId) {
        if self.is_on(Warning::DoublePromotion) && self.types().canonical(self.type_of(value)) == Type::FLOAT {
            let message = "implicit conversion from 'float' to 'double' when passing argument to function";
            self.warn_if_evaluated(Warning::DoublePromotion, self.location_of(value), message);
        }
    }

    fn lint_conversion(&self, value: ExpressionId, to: Destination, location: Location) {
        if !self.lint_overflow(value, to, location) && self.looks_at_conversions() {
            self.lint_risk(value, to, location);
        }
    }

    fn described(&self, to: Destination) -> String {
        match to.format.filter(|&format| Some(format) != self.types().integer_format(to.ty)) {
            Some(format) => format!("a {}-bit field of type {}", format.width, self.quoted(to.ty)),
            None => self.quoted(to.ty).to_string(),
        }
    }

    /// Warns of a constant that fits neither the signed nor the unsigned form of its new type, and says whether it is one.
    fn lint_overflow(&self, value: ExpressionId, to: Destination, location: Location) -> bool {
        let (types, from) = (self.types(), self.type_of(value));
        let (Some(bits), Some(format)) = (self.unit.constant(value), to.format) else { return false };
        // Every number has a truth, and every constant fits more bits than a constant has.
        let takes_any =
            types.is_bool(to.ty) || self.hardening(to.ty).is_some() || types.size(to.ty) > size_of::<u128>() as u64;
        if takes_any || self.has_flag(value, ExpressionFlags::OVERFLOWED) {
            return true;
        }
        let message = if let Some(source) = types.integer_format(from) {
            let fits = |is_signed| fold::fits(bits, source, IntegerFormat { is_signed, ..format });
            let is_pedantic =
                || format.is_signed && source.width != format.width && self.wants(Warning::Pedantic, location);
            if fits(true) || fits(false) && !is_pedantic() {
                return false;
            }
            let (before, after) = (self.number_of(bits, from), self.number_of(format.wrap(bits), to.ty));
            let kind = match (format.is_signed, source.is_signed) {
                (true, _) => "overflow in conversion",
                (false, true) => "unsigned conversion",
                (false, false) => "conversion",
            };
            format!(
                "{kind} from {} to {} changes value from '{before}' to '{after}'",
                self.quoted(from),
                self.described(to)
            )
        } else if types.is_real(from) && fold::convert(types, bits, from, to.ty).is_some_and(|it| it.exceptional) {
            format!("overflow in conversion from {} to {} changes value", self.quoted(from), self.described(to))
        } else {
            return false;
        };
        let place = self.diagnostics.sources().outside_system_macros(self.location_of(value));

        let is_users = !self.diagnostics.sources().is_in_system_header(location);
        self.warn_if_evaluated(Warning::Overflow, if is_users { place } else { location }, message);
        true
    }

    fn lint_risk(&self, value: ExpressionId, to: Destination, location: Location) {
        let Some(warning) = self.risk(value, to, 0) else { return };
        let effect = match (warning, self.unit.constant(value)) {
            (_, Some(_)) => "changes value",
            (Warning::SignConversion, _) => "may change the sign of the result",
            _ => "may change value",
        };
        let message =
            format!("conversion from {} to {} {effect}", self.quoted(self.type_of(value)), self.described(to));
        self.warn_if_evaluated(warning, location, message);
    }

    /// The bits of precision that a real type has.
    fn significand_bits(&self, ty: Type) -> u32 {
        match self.types().size(self.types().real_part(ty)) {
            2 => 11,
            4 => 24,
            8 => 53,
            _ => 113,
        }
    }

    /// How a conversion may change a value. An operation is taken to stay in the range that its operands are in.
    fn risk(&self, value: ExpressionId, to: Destination, depth: u32) -> Option<Warning> {
        use BinaryOperator::*;
        use ExpressionKind::{Binary, Comma, Conditional, Constant, OldValue, Operand, Unary};
        let (types, from) = (self.types(), self.type_of(value));
        let inner = |operand| self.risk(operand, to, depth + 1);

        if depth == SEARCH_DEPTH
            || types.canonical(from) == types.canonical(to.ty) && to.format == types.integer_format(from)
        {
            return None;
        } else if self.is_boolean(value) {
            return (to.format == Some(IntegerFormat { width: 1, is_signed: true })).then_some(Warning::Conversion);
        }
        if let Constant(bits) = self.kind_of(value) {
            return self.constant_risk(bits.get(), from, to);
        }
        let Some((source, format)) = self.narrowest(value) else { return self.real_risk(value, to, depth) };
        let own = match to.format {
            Some(wanted) if contains(wanted, format) => return None,
            Some(wanted) if wanted.width < format.width => Warning::Conversion,
            Some(_) if format.is_signed && self.seems_non_negative(source, 0) => return None,
            Some(_) => Warning::SignConversion,
            None if !types.is_real(types.real_part(to.ty)) => return None,
            None if format.width - u32::from(format.is_signed) <= self.significand_bits(to.ty) => return None,
            None => Warning::Conversion,
        };
        let by_result = (self.is_on(Warning::ArithConversion) && self.is_on(own)).then_some(Warning::ArithConversion);
        // Where the result is narrowed, an operand that differs only in its sign counts as fitting.
        let term =
            |operand| inner(self.as_written(operand)).filter(|&risk| risk != Warning::SignConversion || own == risk);
        let is_natural = |operand| {
            self.known_number(operand)
                .map_or_else(|| self.narrowest(operand).is_some_and(|it| !it.1.is_signed), |it| it >= 0)
        };
        match self.kind_of(source) {
            OldValue | Operand => None,
            _ if source != value && self.is_boolean(source) => None,
            Comma(_, right) => inner(right),
            Conditional { then, otherwise, .. } => inner(then).or_else(|| inner(otherwise)),
            Binary(And, left, right) => match (inner(left), inner(right)) {
                (None, _) if is_natural(left) => None,
                (_, None) if is_natural(right) => None,
                (first, second) => first.or(second),
            },
            Binary(Or | Xor | Divide | Remainder, left, right) => inner(left).or_else(|| inner(right)),
            Binary(ShiftRight, left, count) if self.is_field_within(left, count, to) => None,
            Binary(ShiftRight, left, _) => inner(left),
            _ if self.is_cast(value) => Some(own),
            Binary(Add, left, right) if self.known_number(right).is_some_and(|it| (-128..0).contains(&it)) => {
                term(left).or(by_result)
            }
            Binary(Add | Subtract | Multiply, left, right) => term(left).or_else(|| term(right)).or(by_result),
            Binary(ShiftLeft, operand, _) | Unary(_, operand) => term(operand).or(by_result),
            _ => Some(own),
        }
    }

    /// Whether `(x & mask) >> count` fits.
    fn is_field_within(&self, masked: ExpressionId, count: ExpressionId, to: Destination) -> bool {
        let ExpressionKind::Binary(BinaryOperator::And, left, right) = self.kind_of(self.as_written(masked)) else {
            return false;
        };
        match (self.known_number(right).or(self.known_number(left)), self.known_number(count), to.format) {
            (Some(mask @ 0..), Some(count @ 0..128), Some(format)) => mask >> count <= format.bounds().1,
            _ => false,
        }
    }

    fn real_risk(&self, value: ExpressionId, to: Destination, depth: u32) -> Option<Warning> {
        let (types, from) = (self.types(), self.type_of(value));
        let inner = |operand| self.risk(operand, to, depth + 1);
        match self.kind_of(value) {
            _ if types.is_complex(from)
                && let Some(Value::Complex(real, imaginary)) = self.evaluator().value(value) =>
            {
                let (part, ty) = (types.real_part(from), types.real_part(to.ty));
                let of_part =
                    |bits| self.constant_risk(bits, part, Destination { ty, format: types.integer_format(ty) });
                let is_dropped = !types.is_complex(to.ty) && fold::is_nonzero(types, part, imaginary);
                if is_dropped { Some(Warning::Conversion) } else { of_part(real).or_else(|| of_part(imaginary)) }
            }
            ExpressionKind::Conditional { then, otherwise, .. } => inner(then).or_else(|| inner(otherwise)),
            _ if types.is_complex(from) && !types.is_complex(to.ty) => Some(Warning::Conversion),
            _ if !types.is_real(types.real_part(from)) => None,
            _ if !types.is_real(types.real_part(to.ty)) => Some(Warning::FloatConversion),
            _ if self.significand_bits(from) <= self.significand_bits(to.ty) => None,
            ExpressionKind::OldValue | ExpressionKind::Operand | ExpressionKind::MakeComplex { .. } => None,
            ExpressionKind::Convert(operand) | ExpressionKind::Unary(_, operand) => inner(operand),
            ExpressionKind::Binary(_, left, right) => inner(left).or_else(|| inner(right)),
            _ => Some(Warning::FloatConversion),
        }
    }

    fn constant_risk(&self, bits: u128, from: Type, to: Destination) -> Option<Warning> {
        let types = self.types();
        match (types.integer_format(from), to.format) {
            (Some(source), Some(format)) if fold::fits(bits, source, format) => None,
            (Some(source), Some(format)) => {
                let keeps_bits = fold::fits(bits, source, IntegerFormat { is_signed: source.is_signed, ..format });
                let is_negative = source.is_signed && (bits as i128) < 0 && !format.is_signed;
                Some(if keeps_bits || is_negative { Warning::SignConversion } else { Warning::Conversion })
            }
            _ => {
                let outcome = fold::convert(types, bits, from, types.real_part(to.ty))?;
                let back = fold::convert(types, outcome.bits, types.real_part(to.ty), from)?;
                let is_changed =
                    outcome.inexact || to.format.is_some() && back.bits != bits && fold::is_nonzero(types, from, bits);
                is_changed.then_some(Warning::FloatConversion)
            }
        }
    }
}
