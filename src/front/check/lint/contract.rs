//! Reads the attributes that say how a function must be called, and warns of those that do not suit it.

use rcc_base::{Location, Name, Sanitizers, Warning};

use crate::check::Checker;
use crate::check::attribute::{Argument, Attribute, AttributeKind, plain};
use crate::check::declaration::{Declarator, Derivation};
use crate::check::scope::Meaning;
use crate::{
    Access, AccessMode, Contract, Extent, Format, FormatKind, FunctionId, ObjectId, Signature, SignatureForm, Type,
    TypeKind,
};

/// The warnings that read contracts, and that `-Wall` turns on.
const READERS: [Warning; 12] = [
    Warning::Nonnull,
    Warning::Format,
    Warning::Restrict,
    Warning::ArrayParameter,
    Warning::VlaParameter,
    Warning::ArrayBounds,
    Warning::MismatchedDealloc,
    Warning::UseAfterFree,
    Warning::StringopTruncation,
    Warning::Uninitialized,
    Warning::NonnullCompare,
    Warning::SizeofPointerMemaccess,
];

/// What a position must refer to.
#[derive(Clone, Copy)]
enum Wanted {
    Pointer,
    Text,
    Integer,
}

impl Checker<'_> {
    /// Whether any warning or sanitizer is on that needs contracts. If not, the attributes that only state them are skipped.
    pub fn reads_contracts(&self) -> bool {
        let by_default =
            [Warning::StringopOverflow, Warning::StringopOverread, Warning::FreeNonheapObject, Warning::Attributes];
        self.dialect.sanitizers.has(Sanitizers::NONNULL_ARGUMENT)
            || READERS.iter().any(|&it| self.is_on(it))
            || by_default.iter().any(|&it| self.diagnostics.is_requested(it))
    }

    /// An attribute that only states a contract, as one for each position if it takes many. No fault in it is an error.
    pub fn contract_attributes(
        &mut self,
        kind: AttributeKind,
        name: Name,
        arguments: &[Argument],
        location: Location,
    ) -> Vec<Attribute> {
        let (word, numbers) = match arguments {
            [Argument::Name(word), rest @ ..] => (Some(*word), rest),
            _ => (None, arguments),
        };
        let number = |argument: &Argument| match *argument {
            Argument::Expression(value) => u32::try_from(self.known_integer(value)?).ok(),
            _ => None,
        };
        let Some(numbers) = numbers.iter().map(number).collect::<Option<Vec<u32>>>() else {
            self.warn_of_attribute(name, location, "argument is invalid");
            return Vec::new();
        };
        let with = |numbers: &[u32]| Attribute {
            kind,
            name,
            values: [None; 2],
            location,
            numbers: [0, 1].map(|it| numbers.get(it).copied()),
            word,
        };
        match kind {
            AttributeKind::Nonnull if !numbers.is_empty() => numbers.chunks(1).map(with).collect(),
            _ => vec![with(&numbers)],
        }
    }

    pub(super) fn note_function_contract(&mut self, function: FunctionId, declarator: &Declarator, ty: Type) {
        let TypeKind::Function(id) = self.types().kind(ty) else { return };
        let contracts = &mut self.unit.contracts;
        let inherited = contracts.of_functions.remove(&function).or_else(|| contracts.of_signatures.get(&id).cloned());
        let parameters = declarator.parameters().map_or(&[][..], |it| &it.objects);
        if let Some(contract) = self.extended_contract(inherited, declarator, parameters, self.unit[function].ty) {
            self.unit.contracts.of_functions.insert(function, contract);
        }
    }

    /// The declaration of anything but a function, which may be a pointer to one.
    #[inline]
    pub(in crate::check) fn note_declared_type(&mut self, declarator: &Declarator, ty: Type) {
        if declarator.attributes.is_empty() || !self.reads_contracts() {
            return;
        }
        let function = self.types().pointee(ty).unwrap_or(ty);
        // A typedef's signature is shared with all else that is declared by it.
        let own = declarator
            .derivations
            .iter()
            .find_map(|it| if let Derivation::Function(it) = it { Some(it) } else { None });
        match (self.types().kind(function), own) {
            (TypeKind::Function(id), Some(parameters)) => {
                if let Some(contract) = self.extended_contract(None, declarator, &parameters.objects, function) {
                    self.unit.contracts.of_signatures.insert(id, contract);
                }
            }
            (TypeKind::Function(_) | TypeKind::Error, _) => {}
            _ => self.lint_attributes_of_data(&declarator.attributes, ty),
        }
    }

    fn extended_contract(
        &mut self,
        earlier: Option<Contract>,
        declarator: &Declarator,
        parameters: &[ObjectId],
        ty: Type,
    ) -> Option<Contract> {
        let signature = self.types().signature(ty)?;
        let is_plain = |&it: &ObjectId| !self.unit[it].ty.is_restrict() && !self.objects[it].was_array;
        if declarator.attributes.is_empty() && parameters.iter().all(is_plain) {
            return earlier;
        }
        let mut contract = earlier.unwrap_or_default();
        for attribute in &declarator.attributes {
            if let Err(problem) = self.extend_contract(&mut contract, attribute, signature) {
                self.warn(
                    Warning::Attributes,
                    declarator.location,
                    format!("'{}' attribute {problem}", plain(attribute.name.as_str())),
                );
            }
        }
        self.add_parameter_contracts(&mut contract, parameters);
        Some(contract)
    }

    /// The parameter that a number in an attribute refers to.
    fn position(&self, number: Option<u32>, signature: Signature, wanted: Wanted) -> Result<usize, String> {
        let (types, number) = (self.types(), number.ok_or("lacks an argument")?);
        let position =
            number.checked_sub(1).ok_or("argument value '0' does not refer to a function parameter")? as usize;
        let Some(&ty) = types.parameters(signature).get(position) else {
            return match signature.form {
                SignatureForm::Unprototyped => Ok(position),
                _ => Err(format!("argument value '{number}' exceeds the number of function parameters")),
            };
        };
        let suits = match wanted {
            Wanted::Pointer => types.is_pointer(ty) || types.is_transparent_union(ty),
            Wanted::Text => types.pointee(ty).is_some_and(|target| types.is_character(target)),
            Wanted::Integer => types.is_integer(ty) && !types.is_bool(ty),
        };
        if suits {
            Ok(position)
        } else {
            Err(format!("argument value '{number}' refers to parameter type {}", self.quoted(ty)))
        }
    }

    fn extend_contract(
        &mut self,
        contract: &mut Contract,
        attribute: &Attribute,
        signature: Signature,
    ) -> Result<(), String> {
        use AttributeKind as Kind;
        let [first, second] = attribute.numbers;
        let position = |number, wanted| self.position(number, signature, wanted);
        let optional = |number: Option<u32>| number.map(|_| position(number, Wanted::Integer)).transpose();
        let conflict = || Err("ignored because it conflicts with an earlier one".to_owned());
        match attribute.kind {
            Kind::AllocSize | Kind::AllocAlign | Kind::AssumeAligned | Kind::Malloc
                if !self.types().is_pointer(signature.result) =>
            {
                return Err(format!("ignored on a function returning {}", self.quoted(signature.result)));
            }
            Kind::AllocSize => {
                let size = (position(first, Wanted::Integer)?, optional(second)?);
                if *contract.allocation_size.get_or_insert(size) != size {
                    return conflict();
                }
            }
            Kind::AllocAlign => {
                let alignment = position(first, Wanted::Integer)?;
                if *contract.allocation_alignment.get_or_insert(alignment) != alignment {
                    return conflict();
                }
            }
            Kind::AssumeAligned => match first.ok_or("lacks an argument")? {
                alignment if !alignment.is_power_of_two() => {
                    return Err(format!("argument {alignment} is not a power of 2"));
                }
                alignment if second >= Some(alignment) => return Err(format!("offset is not less than {alignment}")),
                _ => {}
            },
            Kind::Nonnull if first.is_none() => contract.are_all_nonnull = true,
            Kind::Nonnull => contract.nonnull.push(position(first, Wanted::Pointer)?),
            Kind::FormatArg => contract.format_arguments.push(position(first, Wanted::Text)?),
            Kind::Sentinel if signature.form != SignatureForm::Variadic => {
                return Err("only applies to variadic functions".to_owned());
            }
            Kind::Sentinel => contract.sentinel = Some(first.unwrap_or(0) as usize),
            Kind::Format => {
                let Some(kind) = self.format_kind(attribute) else { return Ok(()) };
                let first_argument = second.and_then(|number| (number as usize).checked_sub(1));
                if first_argument.is_some() && signature.form == SignatureForm::Fixed {
                    return Err("cannot be applied to a function that does not take variable arguments".to_owned());
                }
                let format = Format { kind, string: position(first, Wanted::Text)?, first_argument };
                if !contract.formats.contains(&format) {
                    contract.formats.push(format);
                }
            }
            Kind::Access => {
                let mode = match plain(attribute.word.map_or("", Name::as_str)) {
                    "none" => AccessMode::None,
                    "read_only" => AccessMode::ReadOnly,
                    "write_only" => AccessMode::WriteOnly,
                    "read_write" => AccessMode::ReadWrite,
                    _ => return Err("has an invalid mode".to_owned()),
                };
                let extent = optional(second)?.map_or(Extent::Unstated, Extent::Argument);
                let access = Access { pointer: position(first, Wanted::Pointer)?, mode, extent, is_from_array: false };
                contract.accesses.retain(|other| other.pointer != access.pointer || !other.is_from_array);
                match contract.accesses.iter().find(|other| other.pointer == access.pointer) {
                    None => contract.accesses.push(access),
                    Some(&other) if other != access => return conflict(),
                    Some(_) => {}
                }
            }
            Kind::Malloc => {
                let Some(name) = attribute.word else { return Ok(()) };
                let deallocator = match self.scopes.ordinary(name).map(|binding| binding.meaning) {
                    Some(Meaning::Function(function)) => Some(function),
                    _ => self.builtin_function(name, attribute.location),
                };
                let deallocator = deallocator.ok_or("argument does not name a function")?;
                if self.unit[deallocator].is_inline && !self.unit[deallocator].attributes.noinline {
                    if !self.dialect.optimizing {
                        return Ok(());
                    }
                    return Err("ignored with deallocation functions declared 'inline'".to_owned());
                }
                let position = first.map_or(0, |number| number.saturating_sub(1) as usize);
                contract.deallocators.push((deallocator, position));
                self.unit.contracts.of_functions.entry(deallocator).or_default().releases = Some(position);
            }
            Kind::Nonstring => return Err("does not apply to functions".to_owned()),
            _ => {}
        }
        Ok(())
    }

    fn format_kind(&self, attribute: &Attribute) -> Option<FormatKind> {
        let name = plain(attribute.word?.as_str());
        Some(match name.strip_prefix("gnu_").unwrap_or(name) {
            "printf" => FormatKind::Printf,
            "scanf" => FormatKind::Scanf,
            "strftime" => FormatKind::Strftime,
            "strfmon" => FormatKind::Strfmon,
            "asm_fprintf" => FormatKind::Other,
            _ if name.starts_with("gcc_") => FormatKind::Other,
            _ => {
                self.warn(
                    Warning::Format,
                    attribute.location,
                    format!("'{name}' is an unrecognized format function type"),
                );
                return None;
            }
        })
    }
}
