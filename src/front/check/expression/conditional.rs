//! The conditional operator (6.5.15).

use rcc_base::{Location, Warning};

use crate::check::Checker;
use crate::{ExpressionFlags, ExpressionId, ExpressionKind, Qualifiers, Type, TypeKind};

impl Checker<'_> {
    /// The condition and first arm of `value ?: otherwise`.
    pub fn repeated_condition(&mut self, expression: ExpressionId) -> (ExpressionId, ExpressionId) {
        let value = self.value(expression);
        if !self.types().is_scalar(self.type_of(value)) {
            return (self.condition(value), value);
        }
        self.lint_omitted_operand(value);
        let value = self.promote(value);
        // An address constant must stay one, for the sake of static initializers.
        let (first, again) = if self.is_constant_like(value) { (value, value) } else { self.save(value) };
        let first = self.parenthesized(first);
        (self.condition(first), again)
    }

    pub fn conditional(
        &mut self,
        condition: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let (then, otherwise) = (self.value(then), self.value(otherwise));
        if self.is_error(condition) || self.is_error(then) || self.is_error(otherwise) {
            return self.error_expression(location);
        }
        let Some(ty) = self.conditional_type(then, otherwise, location) else {
            return self.reject(location, "type mismatch in conditional expression");
        };
        self.lint_arms(condition, [then, otherwise], ty, location);
        let is_vector = self.types().is_vector(ty);
        let [then, otherwise] =
            [then, otherwise].map(|arm| if is_vector { self.bitcast(arm, ty) } else { self.convert(arm, ty) });
        if let Some(holds) = self.known_truth(condition) {
            let (chosen, skipped) = if holds { (then, otherwise) } else { (otherwise, then) };
            if !self.has_flag(skipped, ExpressionFlags::HAS_LABEL) {
                let mut flags = self.unit[condition].flags.only(ExpressionFlags::TAINTS);
                if !self.types().is_integer(ty) {
                    flags = flags.with(ExpressionFlags::IMPURE);
                }
                let result = self.retyped(chosen, ty);
                self.flagged(result, flags.with(ExpressionFlags::CHOSEN).with(ExpressionFlags::CAST));
                return self.passing_over(skipped, result);
            }
        }
        self.node(ExpressionKind::Conditional { condition, then, otherwise }, ty, location)
    }

    fn conditional_type(&mut self, then: ExpressionId, otherwise: ExpressionId, location: Location) -> Option<Type> {
        let (types, first, second) = (self.types(), self.type_of(then), self.type_of(otherwise));
        if types.is_arithmetic(first) && types.is_arithmetic(second) {
            return Some(self.common_type(then, otherwise));
        }
        let mismatch = |ty| {
            self.violation(Warning::IntConversion, location, "pointer/integer type mismatch in conditional expression");
            Some(ty)
        };
        match (types.kind(first), types.kind(second)) {
            (TypeKind::Void, TypeKind::Void) => Some(Type::VOID),
            (TypeKind::Scalable(left), TypeKind::Scalable(right)) => (left == right).then_some(first),
            (TypeKind::Void, _) | (_, TypeKind::Void) => {
                self.pedantic(location, "ISO C forbids conditional expr with only one void side");
                Some(Type::VOID)
            }
            (TypeKind::Pointer(_), _) if self.is_null_pointer_constant(otherwise) => Some(first),
            (_, TypeKind::Pointer(_)) if self.is_null_pointer_constant(then) => Some(second),
            (TypeKind::Pointer(first), TypeKind::Pointer(second)) => {
                let target = self.common_target(first, second, location);
                Some(self.unit.types.pointer_to(target))
            }
            (TypeKind::Pointer(_), _) if types.is_integer(second) => mismatch(first),
            (_, TypeKind::Pointer(_)) if types.is_integer(first) => mismatch(second),
            _ if self.is_mask_for(otherwise, first) => Some(first),
            _ if self.is_mask_for(then, second) => Some(second),
            _ => types.are_compatible_unqualified(first, second).then_some(first),
        }
    }

    fn common_target(&mut self, first: Type, second: Type, location: Location) -> Type {
        let types = self.types();
        let qualifiers = first.qualifiers() | second.qualifiers();
        if types.are_compatible_targets(first, second) {
            return self.unit.types.composite(first, second).with(qualifiers);
        }
        if !types.is_void(first) && !types.is_void(second) {
            self.violation(
                Warning::IncompatiblePointerTypes,
                location,
                "pointer type mismatch in conditional expression",
            );
            return Type::VOID;
        }
        if types.is_function(first) || types.is_function(second) {
            self.pedantic(location, "ISO C forbids conditional expr between 'void *' and function pointer");
        }
        Type::VOID.with(qualifiers.without(Qualifiers::ATOMIC))
    }
}
