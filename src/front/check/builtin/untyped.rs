//! The builtins that go round the types of C: those that forward a call, and `__builtin_clear_padding`.

use super::Call;
use crate::check::Checker;
use crate::{Builtin, ExpressionId, ExpressionKind, Type};

/// The most bytes of arguments that `__builtin_apply` copies from the stack.
const MOST_FORWARDED_BYTES: u128 = 1024;

impl Checker<'_> {
    /// `__builtin_apply_args`, `__builtin_apply` and `__builtin_return`.
    pub(super) fn forwarding(&mut self, builtin: Builtin, call: Call) -> Option<ExpressionId> {
        let Some(function) = self.body.function else { return self.builtin_error(call, "is outside of a function") };
        let mut arguments = call.arguments.to_vec();
        if builtin == Builtin::Apply {
            let pointer = self.type_of(arguments[0]);
            if !self.types().is_pointer(pointer) {
                return self.builtin_error(call, "needs a pointer to a function as argument 1");
            }
            arguments[1] = self.argument(arguments[1], Type::VOID_POINTER, 2, call.name);
            arguments[2] = self.constant_argument(call, 2, MOST_FORWARDED_BYTES, 0)?;
        } else {
            self.body.forwards_registers = true;
            let attributes = &mut self.unit[function].attributes;
            (attributes.noinline, attributes.noipa) = (true, true);
        }
        let result = if builtin == Builtin::Return { Type::VOID } else { Type::VOID_POINTER };
        Some(self.builtin_node(builtin, &arguments, result, call.location))
    }

    pub(super) fn with_static_chain(&mut self, call: Call) -> Option<ExpressionId> {
        let &[inner, chain] = call.arguments else { return None };
        if !matches!(self.kind_of(inner), ExpressionKind::Call { .. }) || !self.types().is_pointer(self.type_of(chain))
        {
            return self.builtin_error(call, "needs a call and a pointer");
        }
        Some(self.builtin_node(Builtin::WithStaticChain, call.arguments, self.type_of(inner), call.location))
    }

    pub(super) fn clear_padding(&mut self, call: Call) -> Option<ExpressionId> {
        let types = self.types();
        let is_suitable = |&ty: &Type| types.is_complete(ty) && !ty.is_const() && !ty.is_atomic();
        let Some(ty) = types.pointee(self.type_of(call.arguments[0])).filter(is_suitable) else {
            return self.builtin_error(call, "needs a pointer to a complete type that is neither const nor atomic");
        };
        let element = types.innermost_element(ty);
        if self.is_variable_record(element) || self.has_flexible_member(element) {
            return self.builtin_error(call, "cannot tell the padding of a record that has no fixed size");
        }
        let size = self.size_expression(ty, call.location);
        Some(self.builtin_node(Builtin::ClearPadding, &[call.arguments[0], size], Type::VOID, call.location))
    }
}
