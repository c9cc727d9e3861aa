//! The type-generic builtins of arithmetic.

use super::Call;
use super::table::Alignment;
use crate::check::Checker;
use crate::{BinaryOperator, Builtin, Comparison, ExpressionId, ExpressionKind, IntegerFormat, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn make_complex(&mut self, call: Call) -> Option<ExpressionId> {
        let (real, imaginary) = (call.arguments[0], call.arguments[1]);
        let part = self.types().canonical(self.type_of(real));
        if !self.types().is_real(part) || part != self.types().canonical(self.type_of(imaginary)) {
            return self.builtin_error(call, "needs two operands of one real floating-point type");
        }
        let ty = self.unit.types.intern(TypeKind::Complex(part));
        Some(self.node(ExpressionKind::MakeComplex { real, imaginary }, ty, call.location))
    }

    pub(super) fn align(&mut self, how: Alignment, call: Call) -> Option<ExpressionId> {
        let (&[value, alignment], location, types) = (call.arguments, call.location, self.types()) else { return None };
        let ty = self.type_of(value).unqualified();
        let is_pointer = types.pointee(ty).is_some();
        if !(is_pointer || types.is_integer(ty)) || !types.is_integer(self.type_of(alignment)) {
            return self.builtin_error(call, "needs an integer or a pointer, and then an integer");
        } else if self.known_integer(alignment).is_some_and(|bytes| !bytes.is_power_of_two()) {
            return self.builtin_error(call, "needs a power of 2 as argument 2");
        }
        // Unsigned, so that rounding up wraps.
        let size = if is_pointer { types.size(ty) } else { types.size(types.promoted(ty)) };
        let Some(bits_type) = types.integer_of_size(size, false) else {
            return self.builtin_error(call, "is not supported for so wide a type");
        };
        let [bits, alignment] = [value, alignment].map(|operand| self.convert(operand, bits_type));
        let [zero, one] = [0, 1].map(|number| self.constant(number, bits_type, location));
        let (first, alignment) = self.save(alignment);
        let low = self.compute(BinaryOperator::Subtract, alignment, one);
        let result = if how == Alignment::Test {
            let rest = self.compute(BinaryOperator::And, bits, low);
            let is_zero = self.comparison(Comparison::Equal, rest, zero, location);
            self.convert(is_zero, Type::BOOL)
        } else {
            let raised = if how == Alignment::Up { self.compute(BinaryOperator::Add, bits, low) } else { bits };
            let high = self.compute(BinaryOperator::Subtract, zero, alignment);
            let aligned = self.compute(BinaryOperator::And, raised, high);
            self.convert(aligned, ty)
        };
        Some(self.after(first, result))
    }

    /// `isnan`, `isgreater` and their kin.
    pub(super) fn real_predicate(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let (&first, &last) = (call.arguments.first()?, call.arguments.last()?);
        let are_numbers = [first, last].iter().all(|&value| self.types().is_arithmetic(self.type_of(value)));
        let ty = if are_numbers { self.common_type(first, last) } else { Type::ERROR };
        if !self.types().is_real(ty) {
            return self.builtin_error(call, "is called with a non-floating-point argument");
        }
        let arguments: Vec<_> = call.arguments.iter().map(|&value| self.convert(value, ty)).collect();
        self.emit_builtin(builtin, Call { arguments: &arguments, result: Type::INT, ..call })
    }

    /// `(nan, infinite, normal, subnormal, zero, value)`.
    pub(super) fn fp_classify(&mut self, call: Call) -> Option<ExpressionId> {
        let Call { arguments, location, .. } = call;
        let classes: Vec<_> =
            (0..5).map(|index| self.argument(arguments[index], Type::INT, index + 1, call.name)).collect();
        let (first, value) = self.save(arguments[5]);
        let mut tests = Vec::new();
        for builtin in [Builtin::IsNan, Builtin::IsInfinite, Builtin::IsNormal] {
            tests.push(self.real_predicate(builtin, Call { arguments: &[value], ..call })?);
        }
        let zero = self.constant(0, self.type_of(value), location);
        tests.push(self.comparison(Comparison::NotEqual, value, zero, location));
        let result = tests
            .iter()
            .zip(&classes)
            .rfold(classes[4], |rest, (&test, &class)| self.conditional(test, class, rest, location));
        Some(self.after(first, result))
    }

    pub(super) fn overflow(&mut self, builtin: Builtin, is_predicate: bool, call: Call) -> Option<ExpressionId> {
        let &[left, right, last] = call.arguments else { return None };
        let types = self.types();
        if !types.is_integer(self.type_of(left)) || !types.is_integer(self.type_of(right)) {
            return self.builtin_error(call, "needs integers as its first two arguments");
        }
        let result = if is_predicate { Some(self.type_of(last)) } else { types.pointee(self.type_of(last)) };
        let is_plain = |ty: &Type| {
            !ty.is_const()
                && matches!(types.kind(*ty), TypeKind::Char | TypeKind::Integer { .. } | TypeKind::BitInt { .. })
        };
        let Some(mut result) = result.filter(is_plain) else {
            let wanted = if is_predicate { "an" } else { "a pointer to a modifiable" };
            return self.builtin_error(
                call,
                &format!("needs {wanted} integer, neither boolean nor enumerated, as argument 3"),
            );
        };
        if [self.type_of(left), self.type_of(right), result].into_iter().any(|ty| types.is_wide(ty)) {
            if !is_predicate {
                let target = self.dereference(last, call.location);
                return Some(self.wide_overflow(builtin, [left, right], target, call.location));
            }
            if let Some(width) = self.bit_field_width(last) {
                let is_signed = types.is_signed(result);
                result = self.unit.types.intern(TypeKind::BitInt { width, is_signed });
            }
            let ignored = self.temporary(result, call.location);
            let ignored = self.place_of(ignored, call.location);
            let overflows = self.wide_overflow(builtin, [left, right], ignored, call.location);
            return Some(self.after(last, overflows));
        }
        if !is_predicate {
            return Some(self.builtin_node(builtin, call.arguments, Type::BOOL, call.location));
        }
        let IntegerFormat { is_signed, .. } = types.integer_format(result)?;
        if let Some(width) = self.bit_field_width(last) {
            result = self.unit.types.intern(TypeKind::BitInt { width, is_signed });
        }
        let overflows = self.fold_overflow(builtin, call, self.types().integer_format(result)?).unwrap_or_else(|| {
            let ignored = self.temporary(result, call.location);
            let ignored = self.place_of(ignored, call.location);
            let address = self.address_of(ignored);
            self.builtin_node(builtin, &[left, right, address], Type::BOOL, call.location)
        });
        Some(self.after(last, overflows))
    }

    /// `__builtin_tgmath (functions..., arguments...)`: calls the function whose parameters best suit the arguments.
    pub(super) fn type_generic_math(&mut self, call: Call) -> Option<ExpressionId> {
        let types = self.types();
        let parameters = |function: ExpressionId| {
            types.signature(self.type_of(function)).map(|signature| types.parameters(signature))
        };
        let count = parameters(call.arguments[0]).map_or(0, <[Type]>::len);
        let (functions, arguments) = call.arguments.split_at(call.arguments.len().saturating_sub(count));
        let lists: Option<Vec<_>> =
            functions.iter().map(|&function| parameters(function).filter(|list| list.len() == count)).collect();
        let Some(lists) = lists.filter(|lists| count > 0 && lists.len() > 1) else {
            return self.builtin_error(
                call,
                "needs two or more functions with equally many parameters, and then their arguments",
            );
        };
        let is_generic = |&index: &usize| lists.iter().any(|list| !types.are_compatible(list[index], lists[0][index]));
        let (mut real, mut is_complex, mut position) = (None, false, 0);
        for index in (0..count).filter(is_generic) {
            let ty = self.type_of(arguments[index]);
            let part = if types.is_real(types.real_part(ty)) { types.real_part(ty) } else { Type::DOUBLE };
            real = Some(real.map_or(part, |other| types.common_real(other, part)));
            (is_complex, position) = (is_complex || types.is_complex(ty), index);
        }
        let real = real.unwrap_or(Type::DOUBLE);
        let distance = |list: &[Type]| {
            let (ty, part) = (list[position], types.real_part(list[position]));
            let suits = types.size(part) >= types.size(real) && (types.is_complex(ty) || !is_complex);
            suits.then(|| (types.is_complex(ty), !types.are_compatible(part, real), types.size(part)))
        };
        match lists.iter().zip(functions).filter_map(|(list, &function)| Some((distance(list)?, function))).min() {
            Some((_, function)) => Some(self.call(function, arguments, call.location)),
            None => self.builtin_error(call, "has no function that matches its arguments"),
        }
    }
}
