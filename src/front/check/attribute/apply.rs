//! What attributes do to types, functions and objects.

use rcc_base::{Location, Name};
use rcc_machine::Mode;

use super::{Attribute, AttributeKind, Subject, has, plain, requested_alignment};
use crate::check::Checker;
use crate::check::scope::{Entity, Meaning};
use crate::{FunctionId, Interrupt, Linkage, ObjectId, RealKind, Storage, TlsModel, Type, TypeKind, Visibility};

/// The most elements that a vector may have.
const VECTOR_LENGTH_LIMIT: u64 = 1 << 16;

impl Attribute {
    fn text(&self) -> &'static str {
        self.word.map_or("", Name::as_str)
    }
}

impl Checker<'_> {
    /// Applies `vector_size` to the type that specifiers name.
    pub(in crate::check) fn vectorized(&mut self, ty: Type, attributes: &[Attribute]) -> Type {
        if let Some(attribute) = attributes.iter().find(|attribute| attribute.kind == AttributeKind::VectorBits) {
            return self.fixed_form(ty, attribute.numbers[0].unwrap_or(0), attribute.location);
        }
        let Some(attribute) = attributes.iter().find(|attribute| attribute.kind == AttributeKind::VectorSize) else {
            return ty;
        };
        let element = self.with_mode(ty, attributes);
        let (types, size) = (self.types(), u64::from(attribute.numbers[0].unwrap_or(0)));
        let is_suitable = matches!(
            types.kind(element),
            TypeKind::Char | TypeKind::Integer { .. } | TypeKind::Enum(_) | TypeKind::Real(_)
        );
        let problem = match is_suitable.then(|| (size / types.size(element), size % types.size(element))) {
            None if types.is_error(ty) => return ty,
            None => "invalid vector type for attribute 'vector_size'".to_owned(),
            Some((_, 1..)) => "vector size not an integral multiple of component size".to_owned(),
            Some((0, _)) => "zero vector size".to_owned(),
            Some((length, _)) if !length.is_power_of_two() => {
                format!("number of vector components {length} not a power of two")
            }
            Some((length, _)) if length > VECTOR_LENGTH_LIMIT => {
                format!("number of vector components {length} exceeds {VECTOR_LENGTH_LIMIT}")
            }
            Some((length, _)) => {
                let kind = TypeKind::Vector { element: element.unqualified(), length: length as u32 };
                return self.unit.types.intern(kind).with(ty.qualifiers());
            }
        };
        self.error(attribute.location, problem);
        Type::ERROR
    }

    /// Applies `hardbool` to the type that specifiers name.
    pub(in crate::check) fn hardened(&mut self, ty: Type, attributes: &[Attribute]) -> Type {
        match attributes.iter().find(|attribute| attribute.kind == AttributeKind::Hardbool) {
            Some(attribute) => self.hardened_type(ty, attribute.values, attribute.location),
            None => ty,
        }
    }

    /// Applies `mode`.
    pub(in crate::check) fn with_mode(&mut self, ty: Type, attributes: &[Attribute]) -> Type {
        let Some(attribute) = attributes.iter().rfind(|attribute| attribute.kind == AttributeKind::Mode) else {
            return ty;
        };
        let name = plain(attribute.text());
        let scalar =
            name.strip_prefix('V').map_or(name, |rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()));
        let length = name.get(1..name.len() - scalar.len()).and_then(|digits| digits.parse::<u32>().ok());
        let result = match (self.scalar_of_mode(scalar, ty), length) {
            (Some(element), Some(length))
                if length.is_power_of_two() && length <= 64 && self.types().is_arithmetic(element) =>
            {
                Some(self.unit.types.intern(TypeKind::Vector { element, length }))
            }
            (result, _) if scalar == name => result,
            _ => None,
        };
        if result.is_none() && !self.types().is_error(ty) {
            self.error(
                attribute.location,
                format!("mode '{name}' is unknown, or does not suit type {}", self.quoted(ty)),
            );
        }
        result.map_or(ty, |result| result.with(ty.qualifiers()))
    }

    fn scalar_of_mode(&mut self, name: &str, ty: Type) -> Option<Type> {
        let types = &mut self.unit.types;
        if let TypeKind::Complex(part) = types.kind(ty) {
            let part = match name.strip_suffix('C') {
                Some(letter) => self.scalar_of_mode(&format!("{letter}F"), Type::DOUBLE)?,
                None => self.scalar_of_mode(name.strip_prefix('C')?, part)?,
            };
            return Some(self.unit.types.intern(TypeKind::Complex(part)));
        }
        if types.is_real(ty) {
            let kinds = [RealKind::Float16, RealKind::Float, RealKind::Double, RealKind::LongDouble];
            return Some(types.intern(TypeKind::Real(kinds.into_iter().find(|kind| kind.mode().name() == name)?)));
        }
        let bytes = match name {
            "byte" => 1,
            "word" | "pointer" | "unwind_word" | "libgcc_cmp_return" | "libgcc_shift_count" => self.target.word_bytes(),
            _ => Mode::from_name(name).filter(|mode| mode.is_integer())?.bytes(),
        };
        if types.is_pointer(ty) {
            return (bytes == self.target.word_bytes()).then_some(ty);
        }
        types.integer_of_size(bytes.into(), types.integer_format(ty)?.is_signed)
    }

    /// The variant of a type that a typedef of this name, or the attributes alone, make.
    pub(in crate::check) fn decorated(&mut self, ty: Type, name: Name, attributes: &[Attribute]) -> Type {
        let ty = self.in_storage_order(ty, attributes);
        let alignment = requested_alignment(attributes);
        let may_alias = has(attributes, AttributeKind::MayAlias);
        let is_transparent = self.is_made_transparent(ty, attributes);
        let handler = attributes.iter().find(|attribute| attribute.kind == AttributeKind::Interrupt);
        let interrupt = handler.and_then(|attribute| self.interrupt_mode(attribute));
        if name.is_empty() && alignment.is_none() && !may_alias && !is_transparent && interrupt.is_none() {
            return ty;
        }
        self.unit.types.new_variant(ty, |variant| {
            variant.name = name;
            variant.alignment = alignment.or(variant.alignment);
            variant.may_alias |= may_alias;
            variant.interrupt = interrupt.or(variant.interrupt);
            variant.is_transparent_union |= is_transparent;
        })
    }

    pub(in crate::check) fn is_made_transparent(&self, ty: Type, attributes: &[Attribute]) -> bool {
        let Some(attribute) = attributes.iter().find(|it| it.kind == AttributeKind::TransparentUnion) else {
            return false;
        };
        let types = self.types();
        let suits = types.record(ty).is_some_and(|record| {
            let first = record.fields().next().map(|field| types.fields[field].ty);
            record.is_union && first.is_some_and(|first| types.size(first) == record.size && !types.is_real(first))
        });
        if !suits {
            self.ignore_attribute(attribute);
        }
        suits
    }

    fn apply_to_symbol(&mut self, entity: Entity, attribute: &Attribute) {
        use AttributeKind as Kind;
        let (name, declared) = self.name_and_location(entity);
        let mut symbol = *self.symbol(entity);
        let is_automatic = matches!(entity, Entity::Object(object) if self.unit[object].storage == Storage::Automatic);
        let location = attribute.location;
        self.written_attributes.push((entity, *attribute));
        match attribute.kind {
            Kind::Unused => self.entity_facts_mut(entity).may_be_unused = true,
            Kind::Copy => match attribute.values[0].and_then(|source| self.named_entity(source)) {
                Some(source) if source == entity => {
                    self.warn_of_attribute(attribute.name, declared, "refers to the symbol itself")
                }
                Some(source) if std::mem::discriminant(&source) != std::mem::discriminant(&entity) => {
                    self.warn_of_attribute(attribute.name, declared, "refers to a symbol of a different kind");
                }
                _ => {}
            },
            Kind::NoReorder => self.unit.dialect.keeps_order = true,
            Kind::Section if is_automatic => {
                self.error(location, "section attribute cannot be specified for local variables")
            }
            Kind::Section if symbol.section.is_some_and(|section| Some(section) != attribute.word) => {
                self.ignore_attribute(attribute)
            }
            Kind::Section => symbol.section = attribute.word,
            Kind::Noinit => symbol.section = Some(Name::new(".noinit")),
            Kind::Persistent => symbol.section = Some(Name::new(".persistent")),
            Kind::Used => symbol.is_used = true,
            Kind::ExternallyVisible if symbol.linkage == Linkage::External => symbol.is_used = true,
            Kind::Retain => symbol.is_retained = true,
            Kind::Weak if symbol.linkage != Linkage::External => {
                self.error(location, format!("weak declaration of '{name}' must be public"))
            }
            Kind::Weak => symbol.is_weak = true,
            Kind::Alias | Kind::Ifunc | Kind::Weakref if symbol.linkage == Linkage::None => {
                self.ignore_attribute(attribute)
            }
            Kind::Alias | Kind::Ifunc => {
                (symbol.alias, symbol.is_ifunc) = (attribute.word, attribute.kind == Kind::Ifunc)
            }
            Kind::Weakref if symbol.linkage == Linkage::External => {
                self.error(location, format!("'weakref' symbol '{name}' must have static linkage"))
            }
            Kind::Weakref => {
                (symbol.alias, symbol.is_weak) = (attribute.word.or(symbol.alias), true);
                self.entity_facts_mut(entity).is_weak_reference = true;
            }
            Kind::Visibility => match Visibility::from_name(attribute.text()) {
                None => self.error(
                    location,
                    "visibility argument must be one of 'default', 'hidden', 'protected', or 'internal'",
                ),
                Some(_) if symbol.linkage != Linkage::External => self.ignore_attribute(attribute),
                visibility => symbol.visibility = visibility,
            },
            _ => {}
        }
        *self.symbol_mut(entity) = symbol;
    }

    pub(in crate::check) fn apply_to_function(&mut self, function: FunctionId, attributes: &[Attribute]) {
        self.check_subject(attributes, Subject::FUNCTION);
        for attribute in attributes {
            // Headers give this one to nearly every function, so it is spared the general way.
            if attribute.kind == AttributeKind::Nothrow {
                self.unit[function].attributes.nothrow = true;
                continue;
            }
            self.apply_to_symbol(Entity::Function(function), attribute);
            self.apply_one_to_function(function, attribute);
        }
        let alignment = &mut self.unit[function].attributes.alignment;
        *alignment = requested_alignment(attributes).max(*alignment);
    }

    fn apply_one_to_function(&mut self, function: FunctionId, attribute: &Attribute) {
        use AttributeKind as Kind;
        let (mut it, mut facts) = (self.unit[function].attributes, self.functions[function]);
        let Attribute { numbers: [first, second], word, location, .. } = *attribute;
        let position = |number: u32| u8::try_from(number.checked_sub(1)?).ok();
        let count = |number: Option<u32>| number.unwrap_or(0).min(u16::MAX.into()) as u16;
        match attribute.kind {
            Kind::AllocSize => it.alloc_size = first.and_then(position).map(|size| (size, second.and_then(position))),
            // The later of the two is ignored, and `lint_function_attributes` has said so.
            Kind::AlwaysInline if it.noinline => {}
            Kind::AlwaysInline => it.always_inline = true,
            Kind::Cold => it.cold = true,
            Kind::Const => it.is_const = true,
            Kind::Constructor => it.constructor = Some(self.priority(attribute)),
            Kind::Destructor => it.destructor = Some(self.priority(attribute)),
            Kind::Error => it.error = word,
            Kind::Flatten => it.flatten = true,

            Kind::GnuInline => facts.is_gnu_inline = true,
            Kind::Hot => it.hot = true,
            Kind::Interrupt => {
                let mode = self.interrupt_mode(attribute);
                if it.interrupt.zip(mode).is_some_and(|(earlier, mode)| earlier != mode) {
                    self.error(location, "the function is already a handler for another mode");
                }
                it.interrupt = mode;
            }
            Kind::Malloc => it.malloc |= word.is_none(),
            Kind::Naked => (it.naked, it.noinline, it.noipa, it.noclone) = (true, true, true, true),
            Kind::Noclone => it.noclone = true,
            Kind::VectorConvention => it.keeps_vectors = true,
            Kind::NoIcf => it.no_icf = true,
            Kind::Nodiscard => facts.is_nodiscard = true,
            Kind::Noinline if it.always_inline => {}
            Kind::Noinline => it.noinline = true,
            Kind::Noipa => (it.noipa, it.noinline, it.noclone) = (true, !it.always_inline, true),
            Kind::NoInstrumentFunction => it.no_instrument_function = true,
            Kind::Noreturn => it.noreturn = true,
            Kind::NoProfileInstrumentFunction => it.no_profile_instrument_function = true,
            Kind::NoSanitize => it.no_sanitize = it.no_sanitize | rcc_base::Sanitizers(first.unwrap_or(0)),
            Kind::ZeroCallUsedRegs => {
                let optimize = word.map(|choice| Name::new(&format!("zero-call-used-regs={choice}")));
                it.request = it.request.then(rcc_base::Request { optimize, target: None });
            }
            Kind::NoStackProtector => it.no_stack_protector = true,
            Kind::PatchableFunctionEntry => it.patchable_entry = Some((count(first), count(second))),
            Kind::Pure => it.pure = true,
            Kind::ReturnsNonnull => it.returns_nonnull = true,
            Kind::ReturnsTwice => it.returns_twice = true,
            Kind::StackProtect => it.stack_protect = true,
            Kind::Optimize => it.request = it.request.then(rcc_base::Request { optimize: word, target: None }),
            Kind::Target => it.request.target = word,
            Kind::Warning => it.warning = word,
            Kind::WarnUnusedResult => facts.warns_of_unused_result = true,
            _ => return,
        }
        (self.unit[function].attributes, self.functions[function]) = (it, facts);
    }

    fn interrupt_mode(&self, attribute: &Attribute) -> Option<Interrupt> {
        match attribute.text() {
            "" | "machine" => Some(Interrupt::Machine),
            "supervisor" => Some(Interrupt::Supervisor),
            "user" => Some(Interrupt::User),
            "WCH-Interrupt-fast" => Some(Interrupt::Stacked),
            _ => {
                let message =
                    "argument to 'interrupt' attribute is not \"supervisor\", \"machine\" or \"WCH-Interrupt-fast\"";
                self.error(attribute.location, message);
                None
            }
        }
    }

    /// Nothing passes arguments to a handler or takes its result, and a naked function cannot save anything.
    pub(in crate::check) fn check_handler(&self, function: FunctionId, ty: Type, location: Location) {
        let (types, attributes) = (self.types(), &self.unit[function].attributes);
        let (Some(signature), Some(_)) = (types.signature(ty), attributes.interrupt) else { return };
        if attributes.naked {
            self.error(location, "function attributes 'interrupt' and 'naked' are mutually exclusive");
        } else if !types.is_void(signature.result) {
            self.error(location, "'interrupt' function cannot return a value");
        } else if !types.parameters(signature).is_empty() {
            self.error(location, "'interrupt' function cannot have arguments");
        }
    }

    fn priority(&self, attribute: &Attribute) -> u16 {
        attribute.numbers[0].map_or(Ok(u16::MAX), u16::try_from).unwrap_or_else(|_| {
            let name = plain(attribute.name.as_str());
            self.error(attribute.location, format!("{name} priorities must be integers from 0 to 65535 inclusive"));
            u16::MAX
        })
    }

    pub(in crate::check) fn apply_to_object(&mut self, object: ObjectId, attributes: &[Attribute]) {
        self.check_subject(attributes, Subject::OBJECT);
        self.note_object_attributes(object, attributes);
        for attribute in attributes {
            self.apply_to_symbol(Entity::Object(object), attribute);
            let storage = self.unit[object].storage;
            match attribute.kind {
                AttributeKind::Cleanup if storage == Storage::Automatic && !self.objects[object].is_parameter => {
                    self.apply_cleanup(object, attribute)
                }
                AttributeKind::TlsModel if storage == Storage::Thread => {
                    self.unit[object].tls_model = self.tls_model(attribute)
                }
                AttributeKind::Cleanup | AttributeKind::TlsModel => self.ignore_attribute(attribute),
                AttributeKind::Uninitialized => self.unit[object].stays_uninitialized = true,
                kind @ (AttributeKind::Common | AttributeKind::Nocommon) => {
                    let is_common = kind == AttributeKind::Common;
                    if *self.objects[object].wants_common.get_or_insert(is_common) != is_common {
                        let problem = "ignored because it conflicts with an earlier one";
                        self.warn_of_attribute(attribute.name, self.unit[object].location, problem);
                    }
                }
                _ => {}
            }
        }
        let alignment = &mut self.objects[object].alignment;
        *alignment = requested_alignment(attributes).max(*alignment);
    }

    fn tls_model(&self, attribute: &Attribute) -> Option<TlsModel> {
        let model = TlsModel::NAMES.iter().find(|entry| entry.0 == attribute.text());
        if model.is_none() {
            self.error(attribute.location, format!("'{}' is not a 'tls_model'", attribute.text()));
        }
        model.map(|entry| entry.1)
    }

    fn apply_cleanup(&mut self, object: ObjectId, attribute: &Attribute) {
        let location = attribute.location;
        let meaning = attribute.word.and_then(|name| self.scopes.ordinary(name)).map(|binding| binding.meaning);
        let Some(Meaning::Function(function)) = meaning else {
            return self.error(location, "cleanup argument not a function");
        };
        let (callee, place) = (self.function_designator(function, location), self.place_of(object, location));
        let address = self.address_of(place);
        self.unit[object].cleanup = Some(self.call(callee, &[address], location));
        self.objects[object].entity.may_be_unused = true;
    }
}
