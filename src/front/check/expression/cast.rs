//! Casts (6.5.4).

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, Type, TypeKind};

impl Checker<'_> {
    /// A cast to a type whose array lengths are those pending since `mark`.
    pub fn cast(&mut self, to: Type, mark: usize, operand: ExpressionId, location: Location) -> ExpressionId {
        let value = self.value(operand);
        let to = to.unqualified();
        let converted = self.cast_value(value, to, location);
        if self.is_error(converted) {
            self.drop_lengths(mark);
            return converted;
        }
        let result = if converted == value { self.retyped(value, to) } else { converted };
        let is_null_pointer_constant = self.types().is_integer(self.type_of(value))
            && self.types().canonical(to) == Type::VOID_POINTER
            && self.is_null_pointer_constant(value);
        let is_pure = self.types().is_integer(to);
        let node = &mut self.unit[result];
        node.location = location;
        node.flags = match node.flags.with(ExpressionFlags::CAST) {
            _ if is_null_pointer_constant => ExpressionFlags::CAST,
            flags if is_pure => flags,
            flags => flags.with(ExpressionFlags::IMPURE),
        };
        self.after_lengths(mark, result)
    }

    fn cast_value(&mut self, value: ExpressionId, to: Type, location: Location) -> ExpressionId {
        let (types, from) = (self.types(), self.type_of(value));
        let problem = match (types.kind(from), types.kind(to)) {
            (TypeKind::Error, _) | (_, TypeKind::Error) => return self.error_expression(location),
            (_, TypeKind::Void) => return self.convert(value, to),
            (_, TypeKind::Array { .. }) => "cast specifies array type",
            (_, TypeKind::Function(_)) => "cast specifies function type",
            (TypeKind::Void, _) => return self.reject_void(location),
            (TypeKind::Scalable(first), TypeKind::Scalable(second)) if first == second => {
                return self.retyped(value, to);
            }
            _ if self.converts_with_scalable(from, to) => return self.bitcast(value, to),
            (TypeKind::Scalable(_), _) | (_, TypeKind::Scalable(_)) => {
                "a type of 'riscv_vector.h' is converted by an intrinsic, and not by a cast"
            }
            (TypeKind::Record(first), TypeKind::Record(second)) if first == second => {
                self.pedantic(location, "ISO C forbids casting nonscalar to the same type");
                return value;
            }
            (_, TypeKind::Record(record)) if types.records[record].is_union => {
                return self.cast_to_union(value, to, location);
            }
            (_, TypeKind::Record(_)) => "conversion to non-scalar type requested",
            _ if !types.is_complete(to) => "conversion to incomplete type",
            (TypeKind::Record(_), _) => "aggregate value used where a scalar was expected",
            (TypeKind::Vector { .. }, _) | (_, TypeKind::Vector { .. }) => {
                return self.vector_cast(value, to, location);
            }
            (_, TypeKind::NullPointer) if !self.is_null_pointer_constant(value) => {
                "conversion to 'nullptr_t' from something other than a null pointer constant"
            }
            (TypeKind::NullPointer, TypeKind::Bool | TypeKind::Pointer(_) | TypeKind::NullPointer) => {
                return self.convert(value, to);
            }
            (TypeKind::NullPointer, _) => "conversion from 'nullptr_t' to something other than 'bool' or a pointer",
            (TypeKind::Real(_) | TypeKind::Complex(_), TypeKind::Pointer(_)) => "cannot convert to a pointer type",
            (TypeKind::Pointer(_), TypeKind::Real(_) | TypeKind::Complex(_)) => {
                "pointer value used where a floating-point was expected"
            }
            _ => {
                self.check_pointer_cast(value, to, location);
                self.lint_cast(value, to, location);
                return self.convert(value, to);
            }
        };
        self.reject(location, problem)
    }

    fn check_pointer_cast(&self, value: ExpressionId, to: Type, location: Location) {
        let (types, from) = (self.types(), self.type_of(value));
        let bits = |ty| types.integer_format(ty).map_or(8 * types.size(ty), |format| format.width.into());
        let changes_size = bits(from) != bits(to);
        let is_plain_integer =
            |ty| matches!(types.kind(ty), TypeKind::Char | TypeKind::Integer { .. } | TypeKind::BitInt { .. });
        let is_variable = || !self.is_constant_like(value) && self.bit_field_width(value).is_none();
        match (types.pointee(from), types.pointee(to)) {
            (Some(_), None) if changes_size && is_plain_integer(to) => {
                self.warn(Warning::PointerToIntCast, location, "cast from pointer to integer of different size");
            }
            (None, Some(_)) if changes_size && is_plain_integer(from) && is_variable() => {
                self.warn(Warning::IntToPointerCast, location, "cast to pointer from integer of different size");
            }
            (Some(source), Some(target)) if types.is_function(source) && !types.is_function(target) => {
                self.pedantic(location, "ISO C forbids conversion of function pointer to object pointer type");
            }
            (Some(source), Some(target))
                if types.is_function(target) && !types.is_function(source) && !self.is_null_pointer_constant(value) =>
            {
                self.pedantic(location, "ISO C forbids conversion of object pointer to function pointer type");
            }
            _ => {}
        }
    }

    /// Whether GCC may well see a constant here, which it spares some warnings.
    pub(in crate::check) fn is_constant_like(&self, value: ExpressionId) -> bool {
        self.evaluator().value(value).is_some()
    }

    fn cast_to_union(&mut self, value: ExpressionId, to: Type, location: Location) -> ExpressionId {
        let (types, from) = (self.types(), self.type_of(value));
        let mut fields = types.record(to).into_iter().flat_map(|record| record.fields()).map(|id| &types.fields[id]);
        if !fields.any(|field| field.bit_field.is_none() && types.are_compatible_unqualified(field.ty, from)) {
            return self.reject(location, "cast to union type from type not present in union");
        }
        self.pedantic(location, "ISO C forbids casts to union type");
        self.assemble(to, &[(0, value)], location)
    }

    fn vector_cast(&mut self, value: ExpressionId, to: Type, location: Location) -> ExpressionId {
        let (types, from) = (self.types(), self.type_of(value));
        let suits = |ty| types.is_vector(ty) || types.is_integer(ty) && !types.is_bool(ty);
        if !suits(from) || !suits(to) || types.size(from) != types.size(to) {
            let reason = if suits(from) && suits(to) { " which has different size" } else { "" };
            let message =
                format!("cannot convert a value of type {} to type {}{reason}", self.quoted(from), self.quoted(to));
            return self.reject(location, message);
        }
        self.bitcast(value, to)
    }

    pub(in crate::check) fn bitcast(&mut self, value: ExpressionId, to: Type) -> ExpressionId {
        if self.types().canonical(self.type_of(value)) == self.types().canonical(to) {
            return value;
        }
        self.node(ExpressionKind::Bitcast(value), to.unqualified(), self.location_of(value))
    }
}
