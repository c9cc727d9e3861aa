//! Function calls (6.5.2.2).

use std::ops::RangeInclusive;

use rcc_base::{Location, Name};
use smallvec::SmallVec;

use super::Purpose;
use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind, FunctionId, Signature, SignatureForm, Type, TypeKind};

pub type Arguments = SmallVec<[ExpressionId; 8]>;

impl Checker<'_> {
    pub fn call(&mut self, callee: ExpressionId, arguments: &[ExpressionId], location: Location) -> ExpressionId {
        if let ExpressionKind::Function(function) = self.kind_of(callee)
            && let Some(row) = self.functions[function].builtin
        {
            return self.builtin_call(row, function, arguments, location);
        }
        let name = self.callee_name(callee);
        let mut callee = self.value(callee);
        let function = self.unit.direct_callee(callee);
        if let Some(prototype) = function.and_then(|function| self.borrowed_prototype(function, arguments, location)) {
            let pointer = self.unit.types.pointer_to(prototype);
            callee = self.retyped(callee, pointer);
        }
        let Some(signature) = self.types().signature(self.type_of(callee)) else {
            if self.is_error(callee) {
                return callee;
            }
            let name = if name.is_empty() { String::new() } else { format!(" '{name}'") };
            return self.reject(location, format!("called object{name} is not a function or function pointer"));
        };
        let written = arguments;
        let Some(arguments) = self.arguments(signature, name, arguments, location) else {
            return self.error_expression(location);
        };
        self.lint_call(callee, written, &arguments, location);
        let result = signature.result.unqualified();
        if !self.types().is_void(result) && !self.types().is_complete(result) {
            return self.reject(location, format!("invalid use of undefined type {}", self.quoted(result)));
        }
        if self.is_variable_record(result) {
            return self.call_for_variable_record(callee, &arguments, result, location);
        }
        if let Some(function) = function {
            self.body.calls_returns_twice |= self.unit[function].attributes.returns_twice;

            if signature.form != SignatureForm::Unprototyped
                && let Some(library) = self.unit[function].library
                && let Some(simpler) = self.simplify_library_call(library, &arguments, result, location)
            {
                return simpler;
            }
        }
        let arguments = self.unit.list(arguments);
        self.node(ExpressionKind::Call { callee, arguments }, result, location)
    }

    fn callee_name(&self, callee: ExpressionId) -> Name {
        match self.kind_of(callee) {
            ExpressionKind::Function(function) => self.unit[function].name,
            ExpressionKind::Object(object) => self.unit[object].name,
            ExpressionKind::Member { field, .. } => self.types().fields[field].name,
            ExpressionKind::Dereference(inner) | ExpressionKind::Load(inner) => self.callee_name(inner),
            _ => Name::EMPTY,
        }
    }

    /// The standard prototype of a library function that was declared without one, if the arguments suit it.
    fn borrowed_prototype(
        &mut self,
        function: FunctionId,
        arguments: &[ExpressionId],
        location: Location,
    ) -> Option<Type> {
        let library = self.unit[function].library?;
        self.types().signature(self.unit[function].ty).filter(|it| it.form == SignatureForm::Unprototyped)?;
        let prototype = self.library_type(library)?;
        self.lint_unprototyped_call(function, prototype, arguments, location);
        let (types, signature) = (self.types(), self.types().signature(prototype)?);
        let parameters = types.parameters(signature);
        let suits = |(&parameter, &argument): (&Type, &ExpressionId)| match self.type_of(argument) {
            ty if types.is_arithmetic(parameter) => types.is_arithmetic(ty),
            ty => types.is_pointer(ty) || types.is_array(ty) || self.is_null_pointer_constant(argument),
        };
        let is_count_right = arguments.len() == parameters.len()
            || arguments.len() > parameters.len() && signature.form == SignatureForm::Variadic;
        (is_count_right && parameters.iter().zip(arguments).all(suits)).then_some(prototype)
    }

    /// Converts the arguments of a call, or reports why not.
    pub(in crate::check) fn arguments(
        &mut self,
        signature: Signature,
        function: Name,
        arguments: &[ExpressionId],
        location: Location,
    ) -> Option<Arguments> {
        let count = self.types().parameters(signature).len();
        let most = if signature.form == SignatureForm::Fixed { count } else { usize::MAX };
        self.check_argument_count(function, arguments, count..=most, location)?;
        let mut converted = Arguments::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let value = match self.types().parameters(signature).get(index) {
                Some(&parameter) => self.argument(argument, parameter, index + 1, function),
                None => self.promoted_argument(argument),
            };
            converted.push(self.passed_by_reference_if_variable(value));
        }
        converted.iter().all(|&argument| !self.is_error(argument)).then_some(converted)
    }

    pub(in crate::check) fn check_argument_count(
        &self,
        function: Name,
        arguments: &[ExpressionId],
        wanted: RangeInclusive<usize>,
        location: Location,
    ) -> Option<()> {
        if wanted.contains(&arguments.len()) {
            return Some(());
        }
        let amount = if arguments.len() < *wanted.start() { "few" } else { "many" };
        self.error(location, format!("too {amount} arguments to function '{function}'"));
        None
    }

    pub(in crate::check) fn argument(
        &mut self,
        argument: ExpressionId,
        parameter: Type,
        position: usize,
        function: Name,
    ) -> ExpressionId {
        let location = self.location_of(argument);
        if !self.types().is_complete(parameter) {
            return self.reject(location, format!("type of formal parameter {position} is incomplete"));
        }
        let (value, purpose) = (self.value(argument), Purpose::Argument { position, function });
        if self.types().is_transparent_union(parameter)
            && let Some(passed) = self.transparent_argument(value, parameter, purpose)
        {
            return passed;
        }
        self.convert_for(purpose, value, parameter, location)
    }

    /// Passes a value that suits some member of a transparent union as the first member would be.
    fn transparent_argument(&mut self, value: ExpressionId, union: Type, purpose: Purpose) -> Option<ExpressionId> {
        let (types, from, location) = (self.types(), self.type_of(value), self.location_of(value));
        let members = types.record(union)?.fields().map(|field| types.fields[field].ty);
        let first = members.clone().next()?;
        let suits = |member: Type, needs_qualifiers: bool| match (types.pointee(from), types.pointee(member)) {
            (_, Some(_)) if self.is_null_pointer_constant(value) => true,
            (Some(source), Some(target)) => {
                (types.is_void(source) || types.is_void(target) || types.are_compatible_unqualified(source, target))
                    && (!needs_qualifiers || source.qualifiers().without(target.qualifiers()).is_empty())
            }
            _ => types.are_compatible_unqualified(from, member),
        };
        let member =
            [true, false].into_iter().find_map(|exact| members.clone().find(|&member| suits(member, exact)))?;
        let is_word = |ty| types.is_integer(ty) || types.is_pointer(ty);
        let is_plain = is_word(first) && is_word(member);
        let value = self.convert_for(purpose, value, member, location);
        Some(if is_plain { self.convert(value, first) } else { self.assemble(union, &[(0, value)], location) })
    }

    /// The default argument promotions.
    pub(in crate::check) fn promoted_argument(&mut self, argument: ExpressionId) -> ExpressionId {
        let value = self.value(argument);
        let ty = self.type_of(value);
        if self.types().is_void(ty) {
            return self.reject(self.location_of(value), "invalid use of void expression");
        }
        self.lint_promoted_argument(value);
        let promoted = self.promoted_type(value);
        let is_wide_bit_field = matches!(self.types().kind(promoted), TypeKind::BitInt { .. });
        self.convert(value, self.types().promoted_argument(if is_wide_bit_field { ty } else { promoted }))
    }
}
