//! Assignment (6.5.16), increment and decrement, and the conversion "as if by assignment".

use rcc_base::{Location, Name, Warning};

use super::Operator;
use crate::check::Checker;
use crate::{BinaryOperator, ExpressionId, ExpressionKind, Qualifiers, Type, TypeKind};

/// Why a value is being converted.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// The position counts from 1.
    Argument {
        position: usize,
        function: Name,
    },
}

impl Purpose {
    fn noun(self) -> String {
        match self {
            Purpose::Assignment => "assignment".to_owned(),
            Purpose::Initialization => "initialization".to_owned(),
            Purpose::Return => "return".to_owned(),
            Purpose::Argument { position, function } => format!("passing argument {position} of '{function}'"),
        }
    }
}

impl Checker<'_> {
    /// Whether an expression is a modifiable lvalue. If not, reports that it is the `role` of an `action`.
    pub(in crate::check) fn is_modifiable(
        &self,
        target: ExpressionId,
        role: &str,
        action: &str,
        location: Location,
    ) -> bool {
        let (types, ty) = (self.types(), self.type_of(target));
        let problem = if types.is_error(ty) {
            return false;
        } else if !self.is_lvalue(target) {
            format!("lvalue required {role}")
        } else if types.is_array(ty) {
            format!("{action} to expression with array type")
        } else if !types.is_complete(ty) {
            format!("invalid use of incomplete type {}", self.quoted(ty))
        } else if ty.is_const() || types.record(ty).is_some_and(|record| record.has_const_member) {
            format!("{action} of {}", self.describe_read_only(target))
        } else {
            return true;
        };
        self.error(location, problem);
        false
    }

    pub(in crate::check) fn describe_read_only(&self, place: ExpressionId) -> String {
        match self.kind_of(place) {
            ExpressionKind::Object(object) => {
                let kind = if self.objects[object].is_parameter { "parameter" } else { "variable" };
                format!("read-only {kind} '{}'", self.unit[object].name)
            }
            ExpressionKind::Member { base, field } if self.type_of(base).is_const() => {
                format!("member '{}' in read-only object", self.types().fields[field].name)
            }
            ExpressionKind::Member { field, .. } => format!("read-only member '{}'", self.types().fields[field].name),
            _ => "read-only location".to_owned(),
        }
    }

    /// `=`, or the compound assignment of an operator.
    pub fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: ExpressionId,
        source: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        if !self.is_modifiable(target, "as left operand of assignment", "assignment", location) {
            return self.error_expression(location);
        }
        if let Some(operator) = operator {
            return self.update(operator, target, source, false, location);
        }
        let value = self.convert_for(Purpose::Assignment, source, self.type_of(target), location);
        if let Some(bits) = self.bit_field(target).and_then(|field| field.bit_field) {
            self.lint_bit_field_value(source, self.type_of(value), bits.width, location);
        }
        if self.is_variable_record(self.type_of(value)) {
            return self.assign_variable_record(target, value, location);
        }
        self.store(target, value, location)
    }

    /// `++` for `Add`, and `--` for `Subtract`.
    pub fn step(
        &mut self,
        operator: BinaryOperator,
        target: ExpressionId,
        is_postfix: bool,
        location: Location,
    ) -> ExpressionId {
        let (action, role) = match operator {
            BinaryOperator::Add => ("increment", "as increment operand"),
            _ => ("decrement", "as decrement operand"),
        };
        let (types, ty) = (self.types(), self.type_of(target));
        if !self.is_modifiable(target, role, action, location) {
            return self.error_expression(location);
        } else if !types.is_arithmetic(ty) && !types.is_pointer(ty) && !types.is_vector(ty) {
            return self.reject(location, format!("wrong type argument to {action}"));
        } else if types.is_complex(ty) {
            self.pedantic(location, "ISO C does not support '++' and '--' on complex types");
        }
        self.lint_step(target, action, location);
        let one = self.constant(1, Type::INT, location);
        self.update(operator, target, one, is_postfix, location)
    }

    /// Checks `old OP source` as any operation, and then lifts its converted right operand out, to be evaluated once.
    fn update(
        &mut self,
        operator: BinaryOperator,
        target: ExpressionId,
        source: ExpressionId,
        yields_old: bool,
        location: Location,
    ) -> ExpressionId {
        use ExpressionKind::{Binary, Offset};
        let ty = self.type_of(target).unqualified();
        let old = self.node(ExpressionKind::OldValue, ty, location);
        let old = self.decoded(old, self.bit_field_width(target));
        let promoted = self.promoted_type(target);
        let old = self.convert(old, promoted);
        let source = self.value(source);
        let (operand, operation) = if self.types().is_pointer(self.type_of(source)) {
            let stand_in = self.node(ExpressionKind::Operand, self.type_of(source), location);
            (source, self.binary(Operator::Arithmetic(operator), old, stand_in, location))
        } else {
            let operation = self.binary(Operator::Arithmetic(operator), old, source, location);
            let (Binary(_, left, operand) | Offset { pointer: left, bytes: operand }) = self.kind_of(operation) else {
                return self.error_expression(location);
            };
            self.lint_assigned_value(operation, ty, location);
            let right = self.node(ExpressionKind::Operand, self.type_of(operand), location);
            let kind = if self.types().is_pointer(ty) {
                Offset { pointer: left, bytes: right }
            } else {
                Binary(operator, left, right)
            };
            (operand, self.node(kind, self.type_of(operation), location))
        };
        let result = self.convert_for(Purpose::Assignment, operation, ty, location);
        self.node(ExpressionKind::Update { target, operand, result, yields_old }, ty, location)
    }

    /// The conversion of simple assignment (6.5.16.1).
    pub(in crate::check) fn convert_for(
        &mut self,
        purpose: Purpose,
        source: ExpressionId,
        to: Type,
        location: Location,
    ) -> ExpressionId {
        let value = self.value(source);
        let (types, from, to) = (self.types(), self.type_of(value), to.unqualified());
        self.lint_assigned_value(value, to, location);
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Void, _) => return self.reject_void(self.location_of(value)),
            _ if types.canonical(from) == types.canonical(to) => return value,
            (TypeKind::Error, _) | (_, TypeKind::Error) => {}
            _ if types.is_arithmetic(from) && types.is_arithmetic(to) => {}
            (_, TypeKind::Pointer(_) | TypeKind::NullPointer) if self.is_null_pointer_constant(value) => {}
            (TypeKind::Pointer(_) | TypeKind::NullPointer, TypeKind::Bool) => {}
            (TypeKind::Pointer(_), TypeKind::Pointer(_)) => self.check_pointer_conversion(purpose, from, to, location),
            (_, TypeKind::Pointer(_)) if types.is_integer(from) => {
                let message = format!("{} makes pointer from integer without a cast", self.describe(purpose, from, to));
                self.violation(Warning::IntConversion, location, message);
            }
            (TypeKind::Pointer(_), _) if types.is_integer(to) => {
                let message = format!("{} makes integer from pointer without a cast", self.describe(purpose, from, to));
                self.violation(Warning::IntConversion, location, message);
            }
            (TypeKind::Record(_), _) if types.are_compatible_unqualified(from, to) => return self.retyped(value, to),
            _ if self.is_mask_for(value, to)
                || self.converts_laxly(from, to)
                || self.converts_with_scalable(from, to) =>
            {
                return self.bitcast(value, to);
            }
            _ => {
                let (from, to) = (self.quoted(from), self.quoted(to));
                let message = match purpose {
                    Purpose::Assignment => format!("incompatible types when assigning to type {to} from type {from}"),
                    Purpose::Initialization => {
                        format!("incompatible types when initializing type {to} using type {from}")
                    }
                    Purpose::Return => format!("incompatible types when returning type {from} but {to} was expected"),
                    Purpose::Argument { position, function } => {
                        format!("incompatible type for argument {position} of '{function}': expected {to}, have {from}")
                    }
                };
                return self.reject(location, message);
            }
        }
        self.convert(value, to)
    }

    fn describe(&self, purpose: Purpose, from: Type, to: Type) -> String {
        let (from, to) = (self.quoted(from), self.quoted(to));
        match purpose {
            Purpose::Assignment => format!("assignment to {to} from {from}"),
            Purpose::Initialization => format!("initialization of {to} from {from}"),
            Purpose::Return => format!("returning {from} from a function with return type {to}"),
            Purpose::Argument { .. } => purpose.noun(),
        }
    }

    fn check_pointer_conversion(&self, purpose: Purpose, from: Type, to: Type, location: Location) {
        let types = self.types();
        let (Some(source), Some(target)) = (types.pointee(from), types.pointee(to)) else { return };
        let involves_void = types.is_void(source) || types.is_void(target);
        let is_equally_atomic = source.is_atomic() == target.is_atomic();
        let is_compatible = involves_void || is_equally_atomic && types.are_compatible_unqualified(source, target);
        let discarded = source.qualifiers().without(target.qualifiers() | Qualifiers::ATOMIC);
        if !(is_compatible || is_equally_atomic && types.differ_only_in_sign(source, target)) {
            let (from, to) = (self.quoted(from), self.quoted(to));
            let message = match purpose {
                Purpose::Assignment => format!("assignment to {to} from incompatible pointer type {from}"),
                Purpose::Initialization => format!("initialization of {to} from incompatible pointer type {from}"),
                Purpose::Return => format!("returning {from} from a function with incompatible return type {to}"),
                Purpose::Argument { .. } => format!("{} from incompatible pointer type", purpose.noun()),
            };
            self.violation(Warning::IncompatiblePointerTypes, location, message);
        } else if types.is_function(source) || types.is_function(target) {
            if involves_void {
                self.pedantic(
                    location,
                    format!("ISO C forbids {} between function pointer and 'void *'", purpose.noun()),
                );
            }
        } else if !discarded.is_empty() {
            let message =
                format!("{} discards '{}' qualifier from pointer target type", purpose.noun(), discarded.spelling());
            if types.is_array(source) {
                self.warn(Warning::DiscardedArrayQualifiers, location, message);
            } else {
                self.violation(Warning::DiscardedQualifiers, location, message);
            }
        } else if !is_compatible && self.wants(Warning::PointerSign, location) {
            let message = format!("pointer targets in {} differ in signedness", self.describe(purpose, from, to));
            self.violation(Warning::PointerSign, location, message);
        }
    }
}
