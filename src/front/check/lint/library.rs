//! Warnings about the usual slips in calls and declarations of the C library's functions.

use rcc_base::{Location, Name, Warning};

use super::Origin;
use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind, FunctionId, SignatureForm, Type, TypeKind};

impl Checker<'_> {
    /// The arguments are as they were written.
    pub(super) fn lint_library_call(&self, name: &str, arguments: &[ExpressionId], location: Location) {
        if self.is_on(Warning::SizeofPointerMemaccess) {
            self.lint_size_argument(name, arguments);
        }
        if let &[buffer, value, length] = arguments
            && name == "memset"
        {
            self.lint_memset(buffer, value, length, location);
        }
        if let &[argument] = arguments
            && self.is_on(Warning::AbsoluteValue)
        {
            self.lint_absolute_value(name, argument, location);
        }
    }

    fn lint_size_argument(&self, name: &str, arguments: &[ExpressionId]) {
        let (size, pointers): (usize, &[(usize, &str)]) = match name {
            "memcpy" | "memmove" | "mempcpy" | "strncpy" | "strncat" | "stpncpy" => {
                (2, &[(0, "destination"), (1, "source")])
            }
            "memcmp" | "bcmp" | "strncmp" | "strncasecmp" => (2, &[(0, "first source"), (1, "second source")]),
            "bcopy" => (2, &[(1, "destination"), (0, "source")]),
            "memset" => (2, &[(0, "destination")]),
            "memchr" => (2, &[(0, "source")]),
            "bzero" | "snprintf" | "vsnprintf" => (1, &[(0, "destination")]),
            "strndup" => (1, &[(0, "source")]),
            _ => return,
        };
        let Some(&size) = arguments.get(size) else { return };
        let Some(Origin::Sizeof(measured, operand)) = self.origin(size) else { return };
        let types = self.types();
        let is_measured = |pointer| operand.is_some_and(|operand| self.are_equal(operand, pointer));
        let report = |what: &str, role: &str, advice: &str| {
            let message = format!("argument to 'sizeof' in '{name}' call is the same {what} as the {role}; {advice}");
            self.warn(Warning::SizeofPointerMemaccess, self.location_of(size), message);
        };
        if types.is_array(measured) && matches!(name, "strncpy" | "strncat" | "stpncpy") {
            let (destination, source) = (arguments[0], arguments[1]);
            let has_room = types.size(self.type_of(destination)) == types.size(measured);
            if is_measured(source) && !is_measured(destination) && !has_room && !self.is_nonstring(source) {
                report("expression", "source", "did you mean to use the size of the destination?");
            }
        }
        let Some(target) = types.pointee(measured) else { return };
        let is_text = name.starts_with("st") || name.ends_with("printf");
        let points_to_measured = |&(position, _): &(usize, &str)| {
            let ty = self.type_of(self.without_pointer_casts(arguments[position]));
            types.target(ty).is_some_and(|it| types.are_compatible_unqualified(it, measured))
        };
        let holds_pointer = pointers.iter().any(points_to_measured);
        for &(position, role) in pointers {
            let pointer = arguments[position];
            if self.is_cast(pointer) {
                continue;
            } else if is_measured(pointer) {
                let advice = match self.kind_of(pointer) {
                    ExpressionKind::AddressOf(_) if !is_text => "did you mean to remove the addressof?",
                    _ if is_text || types.size(target) == 1 => "did you mean to provide an explicit length?",
                    _ => "did you mean to dereference it?",
                };
                return report("expression", role, advice);
            }
            if !is_text
                && !types.is_void(target)
                && !holds_pointer
                && types.are_compatible_unqualified(measured, self.type_of(pointer))
            {
                return report(
                    "pointer type",
                    role,
                    &format!("expected {} or an explicit length", self.quoted(target)),
                );
            }
        }
    }

    fn is_nonstring(&self, place: ExpressionId) -> bool {
        match self.kind_of(place) {
            ExpressionKind::Object(object) => self.unit.contracts.nonstring_objects.contains(&object),
            ExpressionKind::Member { field, .. } => self.unit.contracts.nonstring_fields.contains(&field),
            _ => false,
        }
    }

    fn lint_memset(&self, buffer: ExpressionId, value: ExpressionId, length: ExpressionId, location: Location) {
        let Some(bytes) = self.unit.constant(length) else { return };
        if bytes == 0
            && self.is_on(Warning::MemsetTransposedArgs)
            && self.unit.constant(value) != Some(0)
            && self.is_plain_zero(length)
        {
            let message =
                "'memset' used with constant zero length parameter; this could be due to transposed parameters";
            self.warn(Warning::MemsetTransposedArgs, location, message);
        }
        let array = if let ExpressionKind::AddressOf(place) = self.kind_of(buffer) { place } else { buffer };
        if let TypeKind::Array { element, length: crate::ArrayLength::Fixed(count) } =
            self.types().kind(self.type_of(array))
            && bytes == count.into()
            && count > 1
            && self.types().size(element) > 1
        {
            let message =
                "'memset' used with length equal to number of elements without multiplication by element size";
            self.warn(Warning::MemsetEltSize, location, message);
        }
    }

    /// Whether a zero is one token, and the last of the arguments.
    fn is_plain_zero(&self, value: ExpressionId) -> bool {
        let sources = self.diagnostics.sources();
        let Some((text, offset)) = sources.text_around(self.location_of(value)) else { return false };
        let token =
            text[offset..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"'\\".contains(byte)).count();
        let starts_literal = matches!(text[offset..], [b'0' | b'\'', ..] | [b'L' | b'u' | b'U', b'\'', ..]);
        starts_literal
            && text[..offset].trim_ascii_end().ends_with(b",")
            && text[offset + token..].trim_ascii_start().starts_with(b")")
    }

    fn lint_absolute_value(&self, name: &str, argument: ExpressionId, location: Location) {
        let (types, ty) = (self.types(), self.type_of(argument).unqualified());
        let (wanted, kind) = match name {
            "abs" => (Type::INT, "integer"),
            "labs" => (Type::LONG, "integer"),
            "llabs" | "imaxabs" => (Type::LONG_LONG, "integer"),
            "fabsf" => (Type::FLOAT, "floating-point"),
            "fabs" => (Type::DOUBLE, "floating-point"),
            "fabsl" => (Type::LONG_DOUBLE, "floating-point"),
            "cabsf" => (Type::FLOAT, "complex"),
            "cabs" => (Type::DOUBLE, "complex"),
            "cabsl" => (Type::LONG_DOUBLE, "complex"),
            _ => return,
        };
        let given = if types.is_integer(ty) {
            "integer"
        } else if types.is_real(ty) {
            "floating-point"
        } else {
            "complex"
        };
        let shown = self.quoted(ty);
        let message = if !types.is_arithmetic(ty) {
            return;
        } else if kind != given {
            format!("using {kind} absolute value function '{name}' when argument is of {given} type {shown}")
        } else if types.is_integer(ty) && !types.is_signed(ty) {
            format!("taking the absolute value of unsigned type {shown} has no effect")
        } else if types.size(types.real_part(ty)) > types.size(wanted) && self.bit_field_width(argument).is_none() {
            format!("absolute value function '{name}' given an argument of type {shown} may cause truncation of value")
        } else {
            return;
        };
        self.warn_if_evaluated(Warning::AbsoluteValue, location, message);
    }

    /// The first declaration of a function that has a library function's name, and is of type `standard` there.
    pub(in crate::check) fn lint_library_declaration(&self, function: FunctionId, standard: Type) {
        let (types, it) = (self.types(), &self.unit[function]);
        let (Some(ours), Some(theirs)) = (types.signature(standard), types.signature(it.ty)) else { return };
        if !self.wants(Warning::BuiltinDeclarationMismatch, it.location) {
            return;
        }
        let is_alike = |wanted: Type, given: Type| match (types.pointee(wanted), types.pointee(given)) {
            (Some(wanted), Some(given)) => !types.is_character(wanted) || types.size(given) == 1,
            (None, None) => types.mode(wanted) == types.mode(given),
            _ => false,
        };
        let (expected, given) = (types.parameters(ours), types.parameters(theirs));
        let has_like_parameters = match theirs.form {
            SignatureForm::Unprototyped => ours.form == SignatureForm::Fixed,
            form => {
                (form, given.len()) == (ours.form, expected.len())
                    && expected.iter().zip(given).all(|(&a, &b)| is_alike(a, b))
            }
        };
        let (name, standard) = (it.name, self.quoted(standard));
        let message = if !has_like_parameters || !is_alike(ours.result, theirs.result) {
            format!("conflicting types for built-in function '{name}'; expected {standard}")
        } else if theirs.form == SignatureForm::Unprototyped && self.is_on(Warning::Extra) && !expected.is_empty() {
            format!("declaration of built-in function '{name}' without a prototype; expected {standard}")
        } else {
            return;
        };
        self.warn(Warning::BuiltinDeclarationMismatch, it.location, message);
    }

    /// A library function is called with no declaration, and `int name()` would not be a right one.
    pub(in crate::check) fn lint_implicit_library_declaration(&self, name: Name, standard: Type, location: Location) {
        let types = self.types();
        let Some(signature) = types.signature(standard) else { return };
        let is_promoted = |&parameter: &Type| types.canonical(parameter) == Type::FLOAT;
        if types.canonical(signature.result) != Type::INT
            || signature.form == SignatureForm::Variadic
            || types.parameters(signature).iter().any(is_promoted)
        {
            let message = format!("incompatible implicit declaration of built-in function '{name}'");
            self.warn(Warning::BuiltinDeclarationMismatch, location, message);
        }
    }

    /// A call of a library function that was declared without a prototype.
    pub(in crate::check) fn lint_unprototyped_call(
        &self,
        function: FunctionId,
        standard: Type,
        arguments: &[ExpressionId],
        location: Location,
    ) {
        let (types, name) = (self.types(), self.unit[function].name);
        let Some(signature) = types.signature(standard) else { return };
        let parameters = types.parameters(signature);
        let report = |location, message| self.warn(Warning::BuiltinDeclarationMismatch, location, message);
        if arguments.len() < parameters.len()
            || arguments.len() > parameters.len() && signature.form == SignatureForm::Fixed
        {
            let amount = if arguments.len() < parameters.len() { "few" } else { "many" };
            return report(
                location,
                format!("too {amount} arguments to built-in function '{name}' expecting {}", parameters.len()),
            );
        }
        for (position, (&wanted, &argument)) in (1..).zip(parameters.iter().zip(arguments)) {
            let given = types.promoted_argument(self.type_of(argument).unqualified());
            let suits = match types.is_pointer(wanted) {
                true => !types.is_arithmetic(given) || self.is_null_pointer_constant(argument),
                false => {
                    types.is_arithmetic(given) && types.mode(given) == types.mode(wanted)
                        || self.known_number(argument).is_some() && types.is_integer(wanted)
                }
            };
            if !suits && !self.is_error(argument) {
                let (given, wanted) = (self.quoted(given), self.quoted(wanted));
                let message = format!(
                    "'{name}' argument {position} type is {given} where {wanted} is expected in a call to built-in function declared without prototype"
                );
                report(self.location_of(argument), message);
            }
        }
    }
}
