//! Types, as the debugger is told of them.

use gimli::constants::*;
use rcc_base::Name;
use rcc_front::{ArrayLength, EnumId, Qualifiers, RecordId, Signature, SignatureForm, Type, TypeKind};
use rcc_rtl::SourceType;
use rcc_rtl::declarations::{Declaration, Fact};

use crate::symbols::Symbols;

const QUALIFIERS: [(Qualifiers, DwTag); 4] = [
    (Qualifiers::CONST, DW_TAG_const_type),
    (Qualifiers::VOLATILE, DW_TAG_volatile_type),
    (Qualifiers::RESTRICT, DW_TAG_restrict_type),
    (Qualifiers::ATOMIC, DW_TAG_atomic_type),
];

impl Symbols<'_> {
    /// Gives a declaration its type, which is described later. `void` is said by having none.
    pub(super) fn typed(&mut self, declaration: Declaration, ty: Type) -> Declaration {
        match self.source_type(ty) {
            Some(id) => declaration.with(DW_AT_type, Fact::Type(id)),
            None => declaration,
        }
    }

    pub(super) fn signed_as(&mut self, declaration: Declaration, signature: Signature) -> Declaration {
        self.typed(declaration.flag(DW_AT_prototyped, signature.form != SignatureForm::Unprototyped), signature.result)
    }

    fn source_type(&mut self, mut ty: Type) -> Option<SourceType> {
        while let Some(variant) = self.input.unit.types.variant(ty).filter(|variant| variant.name.is_empty()) {
            ty = variant.of.with(ty.qualifiers());
        }
        if self.input.options.debug.version < 5 {
            ty = ty.without(Qualifiers::ATOMIC);
        }
        let number = || {
            let id = self.module.declarations.types.push(Declaration::new(DW_TAG_unspecified_type));
            self.described.pending_types.push((id, ty));
            id
        };
        (ty != Type::VOID).then(|| *self.described.types.entry(ty).or_insert_with(number))
    }

    /// Describes the types that the main file defines, and all that have been referred to.
    pub(super) fn describe_types(&mut self) {
        let types = &self.input.unit.types;
        for ty in types.all().filter(|&ty| types.variant(ty).is_none()) {
            let location = match types.kind(ty) {
                TypeKind::Record(record) if !types.records[record].tag.is_empty() => types.records[record].location,
                TypeKind::Enum(enumeration) => types.enums[enumeration].location,
                _ => continue,
            };
            if self.is_in_main_file(location) {
                let id = self.source_type(ty);
                self.module.declarations.own_types.extend(id);
            }
        }
        while let Some((id, ty)) = self.described.pending_types.pop() {
            self.module.declarations.types[id] = self.type_declaration(ty);
        }
    }

    fn type_declaration(&mut self, ty: Type) -> Declaration {
        let types = &self.input.unit.types;
        let variant = types.variant(ty);
        // A typedef holds its own qualifiers, and those of an array belong to its elements.
        let own = match variant {
            Some(variant) => ty.qualifiers().without(variant.of.qualifiers()),
            None if types.is_array(ty) => Qualifiers::NONE,
            None => ty.qualifiers(),
        };
        let word = self.input.machine.target.word_bytes();
        let pointer = || Declaration::new(DW_TAG_pointer_type).number(DW_AT_byte_size, word);
        let array = || Declaration::new(DW_TAG_array_type);
        match (QUALIFIERS.iter().find(|row| own.has(row.0)), variant, types.kind(ty)) {
            (Some(&(qualifier, tag)), ..) => self.typed(Declaration::new(tag), ty.without(qualifier)),
            (_, Some(variant), _) => self.typed(Declaration::new(DW_TAG_typedef).named(variant.name), variant.of),
            (.., TypeKind::Pointer(target)) => self.typed(pointer(), target),
            (.., TypeKind::NullPointer) => pointer(),
            (.., TypeKind::Array { element, length }) => self.array(array(), element.with(ty.qualifiers()), length),
            (.., TypeKind::Vector { element, length }) => {
                self.array(array().flag(DW_AT_GNU_vector, true), element, ArrayLength::Fixed(length.into()))
            }
            (.., TypeKind::Scalable(vector)) => self.scalable(vector),
            (.., TypeKind::Function(_)) => self.function_type(ty),
            (.., TypeKind::Record(record)) => self.record(record),
            (.., TypeKind::Enum(enumeration)) => self.enumeration(enumeration),
            _ => Declaration::new(DW_TAG_base_type)
                .named(Name::new(&types.spelling(ty)))
                .number(DW_AT_byte_size, types.size(ty))
                .number(DW_AT_encoding, self.encoding(ty).0),
        }
    }

    fn encoding(&self, ty: Type) -> DwAte {
        let types = &self.input.unit.types;
        match types.kind(ty) {
            TypeKind::Bool => DW_ATE_boolean,
            TypeKind::Real(_) => DW_ATE_float,
            TypeKind::Complex(part) if types.is_real(part) => DW_ATE_complex_float,
            // GCC's encoding for complex integers.
            TypeKind::Complex(_) => DW_ATE_lo_user,
            _ if types.size(ty) == 1 && types.is_signed(ty) => DW_ATE_signed_char,
            _ if types.size(ty) == 1 => DW_ATE_unsigned_char,
            _ if types.is_signed(ty) => DW_ATE_signed,
            _ => DW_ATE_unsigned,
        }
    }

    fn array(&mut self, array: Declaration, element: Type, length: ArrayLength) -> Declaration {
        let mut array = self.typed(array, element);
        let range = self.typed(Declaration::new(DW_TAG_subrange_type), self.input.unit.types.size_type);
        array.children.push(match length {
            ArrayLength::Fixed(count) => range.number(DW_AT_count, count),
            ArrayLength::Variable(count) => range.with(DW_AT_count, Fact::Length(count.as_u32())),
            _ => range,
        });
        array
    }

    /// An array of the lanes, or of the bytes of a mask. A tuple has a row for each field.
    fn scalable(&mut self, vector: rcc_machine::VectorType) -> Declaration {
        use rcc_machine::ElementKind::*;
        let (bits, ratio) = (vector.shape.element_bits(), vector.shape.ratio());
        let (stem, encoding, ratio) = match vector.kind {
            Signed => ("int", DW_ATE_signed, ratio),
            Unsigned => ("uint", DW_ATE_unsigned, ratio),
            Float => ("float", DW_ATE_float, ratio),
            Mask => ("uint", DW_ATE_unsigned, ratio * 8),
        };
        let element = Declaration::new(DW_TAG_base_type).named(Name::new(&format!("{stem}{bits}_t")));
        let element = self
            .module
            .declarations
            .types
            .push(element.number(DW_AT_byte_size, bits / 8).number(DW_AT_encoding, encoding.0));
        let mut array = Declaration::new(DW_TAG_array_type)
            .named(Name::new(&vector.to_string()))
            .with(DW_AT_type, Fact::Type(element));
        let range = || Declaration::new(DW_TAG_subrange_type);
        array.children.extend((vector.fields > 1).then(|| range().number(DW_AT_count, vector.fields)));
        array.children.push(range().with(DW_AT_count, Fact::Lanes(ratio)));
        array
    }

    /// A number whose highest byte comes first, or an array of them.
    fn big_endian_type(&mut self, ty: Type) -> SourceType {
        let types = &self.input.unit.types;
        let declaration = match types.kind(ty) {
            TypeKind::Array { element, .. } => {
                let mut array = self.type_declaration(types.canonical(ty));
                array.facts = vec![(DW_AT_type, Fact::Type(self.big_endian_type(element)))];
                array
            }
            _ => self.type_declaration(types.canonical(ty)).number(DW_AT_endianity, DW_END_big.0),
        };
        self.module.declarations.types.push(declaration)
    }

    fn function_type(&mut self, ty: Type) -> Declaration {
        let types = &self.input.unit.types;
        let signature = types.signature(ty).expect("it is a function type");
        let mut function = self.signed_as(Declaration::new(DW_TAG_subroutine_type), signature);
        for &parameter in types.parameters(signature) {
            function.children.push(self.typed(Declaration::new(DW_TAG_formal_parameter), parameter));
        }
        if signature.form != SignatureForm::Fixed {
            function.children.push(Declaration::new(DW_TAG_unspecified_parameters));
        }
        function
    }

    fn record(&mut self, id: RecordId) -> Declaration {
        let types = &self.input.unit.types;
        let record = &types.records[id];
        let tag = if record.is_union { DW_TAG_union_type } else { DW_TAG_structure_type };
        let whole = Declaration::new(tag).named(record.tag);
        if !record.is_complete || record.variable_size.is_some() {
            return whole.flag(DW_AT_declaration, true);
        }
        let mut whole = whole.number(DW_AT_byte_size, record.size).at(record.location);
        for field in record.fields().map(|field| &types.fields[field]) {
            let member = Declaration::new(DW_TAG_member).named(field.name);
            let member = if record.is_big_endian
                && field.bit_field.is_none()
                && types.is_arithmetic(types.innermost_element(field.ty))
            {
                member.with(DW_AT_type, Fact::Type(self.big_endian_type(field.ty)))
            } else {
                self.typed(member, field.ty)
            };
            whole.children.push(match field.bit_field {
                Some(_) if field.name.is_empty() => continue,
                Some(bits) => member
                    .number(DW_AT_bit_size, bits.width)
                    .number(DW_AT_data_bit_offset, field.offset.wrapping_mul(8) + u64::from(bits.shift)),
                None => member.number(DW_AT_data_member_location, field.offset),
            });
        }
        whole
    }

    fn enumeration(&mut self, id: EnumId) -> Declaration {
        let types = &self.input.unit.types;
        let enumeration = &types.enums[id];
        let whole = Declaration::new(DW_TAG_enumeration_type).named(enumeration.tag);
        let Some(underlying) = enumeration.underlying else { return whole.flag(DW_AT_declaration, true) };
        let whole = self.typed(whole.number(DW_AT_byte_size, types.size(underlying)), underlying);
        let enumerator = |&(name, bits)| {
            let is_signed = types.is_signed(underlying);
            let value = if is_signed { Fact::Signed(bits as i64) } else { Fact::Unsigned(bits as u64) };
            Declaration::new(DW_TAG_enumerator).named(name).with(DW_AT_const_value, value)
        };
        let children = enumeration.enumerators.iter().map(enumerator).collect();
        Declaration { children, ..whole.at(enumeration.location) }
    }
}
