//! Types. Only those are described that something refers to, or that the main file defines.

use gimli::constants::*;
use rcc_base::Name;
use rcc_front::{ArrayLength, EnumId, Qualifiers, RecordId, Signature, SignatureForm, Type, TypeKind};

use crate::entries::{Attribute, Entry};
use crate::{Describer, Key};

const QUALIFIERS: [(Qualifiers, DwTag); 4] = [
    (Qualifiers::CONST, DW_TAG_const_type),
    (Qualifiers::VOLATILE, DW_TAG_volatile_type),
    (Qualifiers::RESTRICT, DW_TAG_restrict_type),
    (Qualifiers::ATOMIC, DW_TAG_atomic_type),
];

impl Describer<'_> {
    /// Gives an entry its type, which is described later. `void` is said by having none.
    pub fn typed(&mut self, entry: Entry, ty: Type) -> Entry {
        match self.want(ty) {
            Some(ty) => entry.with(DW_AT_type, Attribute::Reference(Key::Type(ty))),
            None => entry,
        }
    }

    pub fn signed_as(&mut self, entry: Entry, signature: Signature) -> Entry {
        self.typed(entry.flag(DW_AT_prototyped, signature.form != SignatureForm::Unprototyped), signature.result)
    }

    fn want(&mut self, mut ty: Type) -> Option<Type> {
        while let Some(variant) = self.unit.types.variant(ty).filter(|variant| variant.name.is_empty()) {
            ty = variant.of.with(ty.qualifiers());
        }
        if self.options.version < 5 {
            ty = ty.without(Qualifiers::ATOMIC);
        }
        if ty != Type::VOID && self.known_types.insert(ty) {
            self.pending_types.push(ty);
        }
        (ty != Type::VOID).then_some(ty)
    }

    pub fn types(&mut self) {
        let types = &self.unit.types;
        for ty in types.all().filter(|&ty| types.variant(ty).is_none()) {
            let location = match types.kind(ty) {
                TypeKind::Record(record) if !types.records[record].tag.is_empty() => types.records[record].location,
                TypeKind::Enum(enumeration) => types.enums[enumeration].location,
                _ => continue,
            };
            if self.is_in_main_file(location) {
                self.want(ty);
            }
        }
        while let Some(ty) = self.pending_types.pop() {
            self.describe_type(ty);
        }
    }

    fn describe_type(&mut self, ty: Type) {
        let types = &self.unit.types;
        let start = |tag| Entry::new(tag).known_as(Key::Type(ty));
        let variant = types.variant(ty);
        // A typedef holds its own qualifiers, and those of an array belong to its elements.
        let own = match variant {
            Some(variant) => ty.qualifiers().without(variant.of.qualifiers()),
            None if types.is_array(ty) => Qualifiers::NONE,
            None => ty.qualifiers(),
        };
        let entry = match (QUALIFIERS.iter().find(|row| own.has(row.0)), variant, types.kind(ty)) {
            (Some(&(qualifier, tag)), ..) => self.typed(start(tag), ty.without(qualifier)),
            (_, Some(variant), _) => self.typed(start(DW_TAG_typedef).named(variant.name), variant.of),
            (.., TypeKind::Pointer(target)) => {
                self.typed(start(DW_TAG_pointer_type).number(DW_AT_byte_size, self.word), target)
            }
            (.., TypeKind::NullPointer) => start(DW_TAG_pointer_type).number(DW_AT_byte_size, self.word),
            (.., TypeKind::Array { element, length }) => {
                return self.array(start(DW_TAG_array_type), element.with(ty.qualifiers()), length);
            }
            (.., TypeKind::Vector { element, length }) => {
                return self.array(
                    start(DW_TAG_array_type).flag(DW_AT_GNU_vector, true),
                    element,
                    ArrayLength::Fixed(length.into()),
                );
            }
            (.., TypeKind::Function(_)) => return self.function_type(start(DW_TAG_subroutine_type), ty),
            (.., TypeKind::Record(record)) => return self.record(ty, record),
            (.., TypeKind::Enum(enumeration)) => return self.enumeration(start(DW_TAG_enumeration_type), enumeration),
            _ => start(DW_TAG_base_type)
                .named(Name::new(&types.spelling(ty)))
                .number(DW_AT_byte_size, types.size(ty))
                .number(DW_AT_encoding, self.encoding(ty).0),
        };
        self.entries.add(entry);
    }

    fn encoding(&self, ty: Type) -> DwAte {
        let types = &self.unit.types;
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

    fn array(&mut self, entry: Entry, element: Type, length: ArrayLength) {
        let entry = self.typed(entry, element);
        self.entries.open(entry);
        let range = self.typed(Entry::new(DW_TAG_subrange_type), self.unit.types.size_type);
        self.entries.add(match length {
            ArrayLength::Fixed(count) => range.number(DW_AT_count, count),
            ArrayLength::Variable(count) if self.entries.has(Key::Length(count)) => {
                range.with(DW_AT_count, Attribute::Reference(Key::Length(count)))
            }
            _ => range,
        });
        self.entries.close();
    }

    fn function_type(&mut self, entry: Entry, ty: Type) {
        let signature = self.unit.types.signature(ty).expect("it is a function type");
        let entry = self.signed_as(entry, signature);
        self.entries.open(entry);
        for &parameter in self.unit.types.parameters(signature) {
            let entry = self.typed(Entry::new(DW_TAG_formal_parameter), parameter);
            self.entries.add(entry);
        }
        if signature.form != SignatureForm::Fixed {
            self.entries.add(Entry::new(DW_TAG_unspecified_parameters));
        }
        self.entries.close();
    }

    fn record(&mut self, ty: Type, id: RecordId) {
        let types = &self.unit.types;
        let record = &types.records[id];
        let tag = if record.is_union { DW_TAG_union_type } else { DW_TAG_structure_type };
        let entry = Entry::new(tag).known_as(Key::Type(ty)).named(record.tag);
        if !record.is_complete || record.variable_size.is_some() {
            return self.entries.add(entry.flag(DW_AT_declaration, true));
        }
        let entry = self.declared_at(entry.number(DW_AT_byte_size, record.size), record.location);
        self.entries.open(entry);
        for field in record.fields().map(|field| &types.fields[field]) {
            let member = self.typed(Entry::new(DW_TAG_member).named(field.name), field.ty);
            self.entries.add(match field.bit_field {
                Some(_) if field.name.is_empty() => continue,
                Some(bits) => member
                    .number(DW_AT_bit_size, bits.width)
                    .number(DW_AT_data_bit_offset, field.offset.wrapping_mul(8) + u64::from(bits.shift)),
                None => member.number(DW_AT_data_member_location, field.offset),
            });
        }
        self.entries.close();
    }

    fn enumeration(&mut self, entry: Entry, id: EnumId) {
        let types = &self.unit.types;
        let (enumeration, entry) = (&types.enums[id], entry.named(types.enums[id].tag));
        let Some(underlying) = enumeration.underlying else {
            return self.entries.add(entry.flag(DW_AT_declaration, true));
        };
        let entry = self.typed(entry.number(DW_AT_byte_size, types.size(underlying)), underlying);
        let entry = self.declared_at(entry, enumeration.location);
        self.entries.open(entry);
        for &(name, bits) in &enumeration.enumerators {
            let value = if types.is_signed(underlying) {
                Attribute::Signed(bits as i64)
            } else {
                Attribute::Unsigned(bits as u64)
            };
            self.entries.add(Entry::new(DW_TAG_enumerator).named(name).with(DW_AT_const_value, value));
        }
        self.entries.close();
    }
}
