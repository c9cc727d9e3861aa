//! Declarators (6.7.6): deriving a type from that of the specifiers.
//!
//! A variable length is kept in a temporary. Its assignment is *pending* until whoever asked for the type evaluates
//! it: a declaration as a statement, a cast or `sizeof` in a comma expression, a definition on entry.

use rcc_base::{Location, Name, Standard, Warning};
use smallvec::SmallVec;

use super::{Specifiers, StorageClass, Typing};
use crate::check::Checker;
use crate::check::attribute::{self, AttributeKind, Attributes, Subject};
use crate::check::scope::{Binding, Meaning, ScopeKind};
use crate::constant::Evaluator;
use crate::{
    ArrayLength, ExpressionFlags, ExpressionId, ObjectId, Qualifiers, SignatureForm, StatementKind, Storage, Type,
};

#[derive(Default)]
pub struct Declarator {
    /// Empty if it is abstract.
    pub name: Name,
    pub location: Location,
    /// From the name outward: `*a[3]` is an array, then a pointer.
    pub derivations: SmallVec<[Derivation; 2]>,
    /// All that apply to what is declared, those among the specifiers too.
    pub attributes: Attributes,
    pub asm_label: Option<Name>,
}

pub enum Derivation {
    /// With the attributes that belong to the pointer type.
    Pointer(Qualifiers, Attributes),
    Array(ArrayDerivation),
    Function(Box<Parameters>),
}

#[derive(Clone, Copy, Default)]
pub struct ArrayDerivation {
    pub length: Option<ExpressionId>,
    pub qualifiers: Qualifiers,
    pub is_static: bool,
    pub is_star: bool,
}

pub struct Parameters {
    pub form: SignatureForm,
    pub objects: SmallVec<[ObjectId; 8]>,
    /// The names of an old-style list.
    pub identifiers: Vec<(Name, Location)>,
    /// The tags and enumerators that the list declares.
    pub(super) other_bindings: Vec<Binding>,
    /// The assignments of its array lengths.
    pub(super) lengths: Vec<ExpressionId>,
    pub(super) first_object: usize,
    pub(super) first_expression: usize,
    length_mark: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Declaration,
    Definition,
    Parameter,
    Member,
    TypeName,
}

impl Declarator {
    /// The parameters, if it declares a function.
    pub fn parameters(&self) -> Option<&Parameters> {
        match self.derivations.first()? {
            Derivation::Function(parameters) => Some(parameters),
            _ => None,
        }
    }

    /// For messages: `kind 'name'`, or `unnamed kind`.
    pub(super) fn described(&self, kind: &str) -> String {
        if self.name.is_empty() { format!("unnamed {kind}") } else { format!("{kind} '{}'", self.name) }
    }
}

impl Checker<'_> {
    pub fn length_mark(&self) -> usize {
        self.pending_lengths.len()
    }

    pub fn drop_lengths(&mut self, mark: usize) {
        self.pending_lengths.truncate(mark);
    }

    /// Evaluates the lengths that are pending since `mark`, and then `value`.
    pub fn after_lengths(&mut self, mark: usize, mut value: ExpressionId) -> ExpressionId {
        while self.pending_lengths.len() > mark
            && let Some(length) = self.pending_lengths.pop()
        {
            value = self.after(length, value);
        }
        value
    }

    /// Makes statements of all pending lengths.
    pub fn evaluate_lengths(&mut self) {
        for length in std::mem::take(&mut self.pending_lengths) {
            if self.body.function.is_some() {
                self.add_statement(StatementKind::Expression(length), self.location_of(length));
            }
        }
    }

    pub fn type_name(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Type {
        let ty = self.declared_type(specifiers, declarator, Context::TypeName);
        self.check_subject(&declarator.attributes, Subject::TYPE);
        self.decorated(ty, Name::EMPTY, &declarator.attributes)
    }

    pub(super) fn declared_type(&mut self, specifiers: &Specifiers, declarator: &Declarator, context: Context) -> Type {
        let Declarator { name, location, ref attributes, .. } = *declarator;
        match specifiers.typing {
            Typing::Given => {}
            Typing::Implicit if context == Context::Definition => {
                self.report_implicit_int(location, "return type defaults to 'int'".to_owned())
            }
            Typing::Implicit => {
                self.report_implicit_int(location, format!("type defaults to 'int' in declaration of '{name}'"))
            }
            Typing::Inferred => self.error(location, "an inferred type needs a plain identifier with an initializer"),
        }
        let ty = self.vectorized(specifiers.ty, attributes);
        let mut ty = self.hardened(ty, attributes);
        for (index, derivation) in declarator.derivations.iter().enumerate().rev() {
            ty = match derivation {
                Derivation::Function(parameters) => {
                    self.function_type(ty, parameters, declarator, context == Context::Definition && index == 0)
                }
                _ if self.types().is_error(ty) => ty,
                Derivation::Pointer(qualifiers, attributes) => {
                    let pointer = self.unit.types.pointer_to(ty);
                    let pointer = self.decorated(pointer, Name::EMPTY, attributes);
                    self.qualified(pointer, *qualifiers, location)
                }
                Derivation::Array(array) => self.array_type(ty, array, declarator, context, index == 0),
            };
        }
        if !self.types().is_function(ty) || specifiers.storage == Some(StorageClass::Typedef) {
            self.note_declared_type(declarator, ty);
        }
        if attribute::has(attributes, AttributeKind::VectorSize) || self.types().is_function(ty) {
            ty
        } else {
            self.with_mode(ty, attributes)
        }
    }

    pub(super) fn report_implicit_int(&self, location: Location, message: String) {
        if self.is_at_least(Standard::C99) {
            self.violation(Warning::ImplicitInt, location, message);
        }
    }

    fn array_type(
        &mut self,
        element: Type,
        array: &ArrayDerivation,
        declarator: &Declarator,
        context: Context,
        is_outermost: bool,
    ) -> Type {
        let (types, location) = (self.types(), declarator.location);
        let is_adjusted = context == Context::Parameter && is_outermost;
        if (array.is_static || !array.qualifiers.is_empty()) && !is_adjusted {
            self.error(location, "static or type qualifiers in non-parameter array declarator");
        }
        let problem = if types.is_void(element) || types.is_function(element) {
            let kind = if types.is_void(element) { "voids" } else { "functions" };
            format!("declaration of '{}' as array of {kind}", declarator.name)
        } else if types.scalable(element).is_some() {
            format!("{} has no fixed size, so it cannot be an array's element", self.quoted(element))
        } else if !types.is_complete(element) {
            format!("array type has incomplete element type {}", self.quoted(element))
        } else if !types.size(element).is_multiple_of(types.alignment(element).into()) {
            "alignment of array elements is greater than element size".to_owned()
        } else if array.is_star && self.scopes.kind() != ScopeKind::Prototype {
            "'[*]' not allowed in other than function prototype scope".to_owned()
        } else {
            if self.has_flexible_member(element) {
                self.pedantic(location, "invalid use of structure with flexible array member");
            }
            let length = match array.length {
                Some(length) => self.array_length(length, declarator, context, is_adjusted),
                None => Some(if array.is_star { ArrayLength::Unspecified } else { ArrayLength::Unknown }),
            };
            let Some(length) = length else { return Type::ERROR };
            let ty = self.unit.types.array_of(element, length);
            if self.types().size(ty) <= self.types().size_limit() {
                return ty;
            }
            format!("size of {} is too large", declarator.described("array"))
        };
        self.error(location, problem);
        Type::ERROR
    }

    fn array_length(
        &mut self,
        length: ExpressionId,
        declarator: &Declarator,
        context: Context,
        is_adjusted: bool,
    ) -> Option<ArrayLength> {
        let (value, location) = (self.value(length), declarator.location);
        let (ty, array) = (self.type_of(value), || declarator.described("array"));
        if !self.types().is_integer(ty) {
            if !self.is_error(value) {
                self.error(location, format!("size of {} has non-integer type", array()));
            }
            return None;
        }
        let is_at_file_scope = self.scopes.is_at_file_scope() && context != Context::TypeName;
        let must_be_constant = is_at_file_scope || context == Context::Member;
        let evaluator = Evaluator { unit: &self.unit, reads_objects: false };
        let Some(bits) =
            self.unit.constant(value).or_else(|| if must_be_constant { evaluator.bits(value) } else { None })
        else {
            if is_at_file_scope {
                self.error(location, format!("variably modified '{}' at file scope", declarator.name));
                return None;
            }
            return Some(self.variable_length(value, declarator, is_adjusted));
        };
        if self.has_flag(value, ExpressionFlags::IMPURE) && must_be_constant {
            self.pedantic(location, format!("size of {} is not an integer constant expression", array()));
        }
        self.check_constant_overflow(value);
        let problem = match self.number_of(bits, ty) {
            ..0 => "negative",
            length if length > self.types().size_limit().into() => "too large",
            length => {
                if length == 0 {
                    self.pedantic(location, format!("ISO C forbids zero-size {}", array()));
                }
                return Some(ArrayLength::Fixed(length as u64));
            }
        };
        self.error(location, format!("size of {} is {problem}", array()));
        None
    }

    fn variable_length(&mut self, value: ExpressionId, declarator: &Declarator, is_adjusted: bool) -> ArrayLength {
        let location = declarator.location;
        let message = format!("ISO C90 forbids variable length {}", declarator.described("array"));
        if self.is_at_least(Standard::C99) {
            self.warn(Warning::Vla, location, message)
        } else {
            self.pedantic(location, message)
        }
        if is_adjusted && !self.has_side_effects(value) {
            return ArrayLength::Unknown;
        }
        let (value, size_type) = (self.checked_length(value, location), self.types().size_type);
        let (value, holder) = (self.convert(value, size_type), self.temporary(size_type, location));
        let place = self.place_of(holder, location);
        let assignment = self.store(place, value, location);
        self.pending_lengths.push(assignment);
        ArrayLength::Variable(holder)
    }

    fn function_type(
        &mut self,
        mut result: Type,
        parameters: &Parameters,
        declarator: &Declarator,
        is_defined: bool,
    ) -> Type {
        let (types, location) = (self.types(), declarator.location);
        if types.is_array(result) || types.is_function(result) {
            let kind = if types.is_array(result) { "an array" } else { "a function" };
            self.error(location, format!("'{}' declared as function returning {kind}", declarator.name));
            result = Type::ERROR;
        }
        if is_defined && types.is_void(result) && !result.qualifiers().is_empty() {
            self.violation(Warning::Unnamed, location, "function definition has qualified void return type");
        }
        self.lint_result_type(result, is_defined, location);
        if !is_defined && !parameters.identifiers.is_empty() {
            self.violation(
                Warning::DeclarationMissingParameterType,
                location,
                "parameter names (without types) in function declaration",
            );
        }
        if parameters.form == SignatureForm::Unprototyped {
            self.lint_lack_of_prototype(declarator.name, is_defined, location);
        }
        let list: SmallVec<[Type; 8]> =
            parameters.objects.iter().map(|&object| self.unit[object].ty.unqualified()).collect();
        self.unit.types.function(result.unqualified(), &list, parameters.form)
    }

    /// Opens the scope of a parameter list, which `close_parameters` must close.
    pub fn open_parameters(&mut self) -> Box<Parameters> {
        self.scopes.open(ScopeKind::Prototype);
        Box::new(Parameters {
            form: if self.is_at_least(Standard::C23) { SignatureForm::Fixed } else { SignatureForm::Unprototyped },
            objects: SmallVec::new(),
            identifiers: Vec::new(),
            other_bindings: Vec::new(),
            lengths: Vec::new(),
            first_object: self.unit.objects.len(),
            first_expression: self.unit.expressions.len(),
            length_mark: self.length_mark(),
        })
    }

    /// After a semicolon: the parameters so far are only in scope, and will be declared again in their places.
    pub fn declare_parameters_ahead(&mut self, parameters: &mut Parameters, location: Location) {
        self.pedantic(location, "ISO C forbids forward parameter declarations");
        parameters.objects.drain(..).for_each(|object| self.objects[object].is_forward = true);
    }

    pub fn close_parameters(&mut self, parameters: &mut Parameters) {
        for binding in self.scopes.current() {
            if matches!(binding.meaning, Meaning::Object(object) if self.objects[object].is_forward) {
                self.error(binding.location, format!("parameter '{}' has just a forward declaration", binding.name));
            }
        }
        let others = self.scopes.current().iter().filter(|binding| !matches!(binding.meaning, Meaning::Object(_)));
        parameters.other_bindings.extend(others);
        parameters.lengths.extend(self.pending_lengths.drain(parameters.length_mark.min(self.pending_lengths.len())..));
        self.scopes.close();
        for binding in &parameters.other_bindings {
            if let Meaning::Tag(ty) = binding.meaning {
                let message =
                    "declared inside parameter list will not be visible outside of this definition or declaration";
                self.warn(Warning::Unnamed, binding.location, format!("{} {message}", self.quoted(ty)));
            }
        }
        let is_bare_void =
            |&object: &ObjectId| self.types().is_void(self.unit[object].ty) && self.unit[object].name.is_empty();
        let Some(void) = parameters.objects.iter().copied().find(is_bare_void) else { return };
        let location = self.unit[void].location;
        if parameters.objects.len() > 1 || parameters.form == SignatureForm::Variadic {
            self.error(location, "'void' must be the only parameter");
        } else if !self.unit[void].ty.qualifiers().is_empty() || self.objects[void].is_register {
            self.error(location, "'void' as only parameter may not be qualified");
        }
        parameters.objects.retain(|object| !is_bare_void(object));
    }

    pub fn parameter(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> ObjectId {
        let Declarator { name, location, .. } = *declarator;
        let declared = self.declared_type(specifiers, declarator, Context::Parameter);
        let was_array = self.types().is_array(declared);
        let ty = match (self.types().target(declared), declarator.derivations.first()) {
            (Some(element), Some(Derivation::Array(array))) if was_array => {
                self.unit.types.pointer_to(element).with(array.qualifiers)
            }
            (Some(element), _) if was_array => self.unit.types.pointer_to(element),
            _ if self.types().is_function(declared) => self.unit.types.pointer_to(declared),
            _ => declared,
        };
        if !matches!(specifiers.storage, None | Some(StorageClass::Register))
            || specifiers.is_thread_local
            || specifiers.is_constexpr
        {
            self.error(location, format!("storage class specified for {}", declarator.described("parameter")));
        }
        if specifiers.has_alignas {
            self.error(location, format!("alignment specified for {}", declarator.described("parameter")));
        }
        self.check_function_specifiers(specifiers, "parameter", declarator);
        if let Some(Meaning::Object(ahead)) = self.scopes.ordinary_here(name).map(|binding| binding.meaning)
            && std::mem::take(&mut self.objects[ahead].is_forward)
            && self.types().are_compatible(self.unit[ahead].ty, ty)
        {
            return ahead;
        }
        let object = self.new_object(name, ty, Storage::Automatic, location);
        let facts = &mut self.objects[object];
        (facts.is_parameter, facts.was_array) = (true, was_array);
        facts.is_register = specifiers.storage == Some(StorageClass::Register);
        self.apply_to_object(object, &declarator.attributes);
        self.note_parameter(object, declared, declarator);
        if !name.is_empty() {
            if let Some(previous) = self.scopes.ordinary_here(name) {
                self.report_conflict(format!("redefinition of parameter '{name}'"), location, name, previous.location);
            }
            self.scopes.bind(name, Meaning::Object(object), location);
        }
        object
    }
}
