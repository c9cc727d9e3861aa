//! Warnings about the arguments of calls, by what the callee's declaration says.

use rcc_base::{Location, Warning};

use super::Origin;
use crate::check::Checker;
use crate::{Builtin, ExpressionId, ExpressionKind, Type};

impl Checker<'_> {
    /// `written` holds the arguments before they were loaded and converted.
    #[inline]
    pub(in crate::check) fn lint_call(
        &mut self,
        callee: ExpressionId,
        written: &[ExpressionId],
        arguments: &[ExpressionId],
        location: Location,
    ) {
        let callee = self.unit.chosen_callee(callee);
        if self.is_on(Warning::Format) {
            self.lint_formats(callee, arguments, location);
            self.lint_sentinel(callee, arguments, location);
        }
        if self.is_on(Warning::Nonnull) {
            for (position, &argument) in arguments.iter().enumerate() {
                if self.may_be_written_null(argument) && self.unit.needs_nonnull(callee, position) {
                    self.report_null_argument(position, location);
                }
            }
        }
        if self.is_on(Warning::Restrict) {
            self.lint_restricted(callee, arguments);
        }
        if self.is_on(Warning::CallocTransposedArgs)
            && let Some((count, Some(size))) = self.unit.allocation_size(callee)
            && let (Some(&count), Some(&size)) = (written.get(count), written.get(size))
            && matches!(self.origin(count), Some(Origin::Sizeof(..)))
            && !matches!(self.origin(size), Some(Origin::Sizeof(..)))
        {
            let name = self.spelled(callee);
            let message =
                format!("'{name}' sizes specified with 'sizeof' in the earlier argument and not in the later argument");
            self.warn(Warning::CallocTransposedArgs, self.location_of(count), message);
        }
        if self.is_on(Warning::AggregateReturn)
            && self.types().signature(self.type_of(callee)).is_some_and(|it| self.types().record(it.result).is_some())
        {
            self.warn(Warning::AggregateReturn, location, "function call has aggregate value");
        }
        if let Some(name) = self.unit.library_callee(callee) {
            self.lint_library_call(name, written, location);
        }
    }

    fn report_null_argument(&self, position: usize, location: Location) {
        let message = format!("argument {} null where non-null expected", position + 1);
        self.warn_if_evaluated(Warning::Nonnull, location, message);
    }

    fn may_be_written_null(&self, value: ExpressionId) -> bool {
        self.unit.constant(value) == Some(0) && self.types().is_pointer(self.type_of(value))
    }

    fn lint_sentinel(&self, callee: ExpressionId, arguments: &[ExpressionId], location: Location) {
        let is_exec = |name: &str| {
            self.dialect.builtins
                && self.dialect.gnu
                && self
                    .unit
                    .direct_callee(callee)
                    .is_some_and(|it| self.unit[it].name.as_str() == name && self.unit[it].body.is_none())
        };
        let standard = || ["execl", "execlp", "execle"].into_iter().position(is_exec).map(|index| index / 2);
        let Some(signature) =
            self.types().signature(self.type_of(callee)).filter(|it| it.form == crate::SignatureForm::Variadic)
        else {
            return;
        };
        let Some(distance) = self.unit.contract(callee).and_then(|contract| contract.sentinel).or_else(standard) else {
            return;
        };
        let variable = &arguments[self.types().parameters(signature).len()..];
        let message = match variable.iter().rev().nth(distance) {
            _ if self.forwards_arguments(arguments) => return,
            None => "not enough variable arguments to fit a sentinel",
            Some(&it) if self.types().canonical(self.type_of(it)) == Type::NULL_POINTER => return,
            Some(&it) if self.unit.constant(it) == Some(0) && !self.types().is_arithmetic(self.type_of(it)) => return,
            Some(_) => "missing sentinel in function call",
        };
        self.warn(Warning::Format, location, message);
    }

    pub(super) fn forwards_arguments(&self, arguments: &[ExpressionId]) -> bool {
        let last = arguments.last().map(|&last| self.kind_of(last));
        matches!(last, Some(ExpressionKind::Builtin { builtin: Builtin::VaArgPack, .. }))
    }

    /// One pointer for two parameters, of which one is `restrict` and is written through. What the library's functions
    /// copy is left to the analysis of data flow, which knows how much it is.
    fn lint_restricted(&self, callee: ExpressionId, arguments: &[ExpressionId]) {
        let Some(contract) = self.unit.contract(callee) else { return };
        if self
            .unit
            .library_callee(callee)
            .is_some_and(|name| name.starts_with("mem") || name.starts_with("st") || name.ends_with("printf"))
        {
            return;
        }
        for &position in &contract.restricted {
            let Some(pointer) = arguments.get(position).map(|&it| self.without_pointer_casts(it)) else { continue };
            let is_alias = |&(index, &other): &(usize, &ExpressionId)| {
                let other = self.without_pointer_casts(other);
                index != position
                    && match (self.kind_of(pointer), self.kind_of(other)) {
                        (ExpressionKind::AddressOf(first), ExpressionKind::AddressOf(second)) => {
                            self.are_equal(first, second)
                        }
                        _ => self.are_equal(pointer, other),
                    }
            };
            if self.unit.constant(pointer).is_none()
                && let Some((other, _)) = arguments.iter().enumerate().find(is_alias)
            {
                let (position, other) = (position + 1, other + 1);
                let message = format!(
                    "passing argument {position} to 'restrict'-qualified parameter aliases with argument {other}"
                );
                return self.warn(Warning::Restrict, self.location_of(pointer), message);
            }
        }
    }

    /// A pointer that is converted to a pointer to `target`.
    #[inline]
    pub(super) fn lint_allocation_size(&self, value: ExpressionId, target: Type, location: Location) {
        if !self.is_on(Warning::AllocSize) {
            return;
        }
        let ExpressionKind::Call { callee, arguments } = self.kind_of(self.without_pointer_casts(value)) else {
            return;
        };
        let Some((size, count)) = self.unit.allocation_size(callee) else { return };
        let number = |position: usize| self.unit.constant(*self.unit[arguments].get(position)?);
        let Some(bytes) = number(size).zip(count.map_or(Some(1), number)).and_then(|(a, b)| a.checked_mul(b)) else {
            return;
        };
        let needed = self.types().size(target);
        if self.types().is_complete(target) && (1..needed.into()).contains(&bytes) {
            let target = self.quoted(target);
            let message = format!("allocation of insufficient size '{bytes}' for type {target} with size '{needed}'");
            self.warn(Warning::AllocSize, location, message);
        }
    }

    /// A builtin that lowering will expand.
    pub(in crate::check) fn lint_builtin(&self, builtin: Builtin, arguments: &[ExpressionId], location: Location) {
        use Builtin::*;
        match (builtin, arguments) {
            (FrameAddress | ReturnAddress, &[level]) if self.unit.constant(level) != Some(0) => {
                let name = if builtin == FrameAddress { "frame" } else { "return" };
                let message = format!("calling '__builtin_{name}_address' with a nonzero argument is unsafe");
                self.warn_if_evaluated(Warning::FrameAddress, location, message);
            }
            (Alloca, _) => self.warn_if_evaluated(Warning::Alloca, location, "use of 'alloca'"),
            (AddOverflow | SubOverflow | MulOverflow, &[_, _, result]) if self.may_be_written_null(result) => {
                self.report_null_argument(2, location);
            }
            (
                AtomicLoad
                | AtomicStore
                | AtomicExchange
                | AtomicCompareExchange
                | AtomicFetchThen(_)
                | AtomicThenFetch(_),
                _,
            ) => {
                self.lint_memory_order(builtin, arguments, location);
            }
            _ => {}
        }
    }

    fn lint_memory_order(&self, builtin: Builtin, arguments: &[ExpressionId], location: Location) {
        const NAMES: [&str; 6] = ["relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"];
        let Some(order) = arguments.last().and_then(|&order| self.evaluator().bits(order)) else { return };
        let message = match (builtin, NAMES.get(order as usize & 0xffff).copied()) {
            (_, None) => format!("invalid memory model {order} for an atomic operation"),
            (Builtin::AtomicLoad | Builtin::AtomicCompareExchange, Some(name @ ("release" | "acq_rel"))) => {
                format!("invalid memory model 'memory_order_{name}' for an atomic load")
            }
            (Builtin::AtomicStore, Some(name @ ("consume" | "acquire" | "acq_rel"))) => {
                format!("invalid memory model 'memory_order_{name}' for an atomic store")
            }
            (Builtin::AtomicCompareExchange, Some(name))
                if self.evaluator().bits(arguments[4]).is_some_and(|it| it < order) =>
            {
                format!("failure memory model 'memory_order_{name}' cannot be stronger than success memory model")
            }
            _ => return,
        };
        self.warn_if_evaluated(Warning::InvalidMemoryModel, location, message);
    }

    /// The second argument of `va_start`.
    pub(in crate::check) fn lint_last_parameter(&self, argument: ExpressionId) {
        let ExpressionKind::Object(object) = self.kind_of(argument) else { return };
        let location = self.location_of(argument);
        if self.body.parameters.last().is_some_and(|&last| last != object) {
            self.warn(Warning::Varargs, location, "second parameter of 'va_start' not last named argument");
        } else if self.objects[object].is_register {
            let message = "undefined behavior when second parameter of 'va_start' is declared with 'register' storage";
            self.warn(Warning::Varargs, location, message);
        }
    }
}
