//! `symver`, `scalar_storage_order`, `no_sanitize` and `__builtin_has_attribute`.

use rcc_base::{Location, Name, Sanitizers, Warning};

use super::{Argument, Attribute, AttributeKind, plain};
use crate::check::Checker;
use crate::{ExpressionId, ExpressionKind, Item, Type};

impl Checker<'_> {
    /// At the end of the unit, when assembler names are final.
    pub(in crate::check) fn define_symbol_versions(&mut self) {
        let written = std::mem::take(&mut self.written_attributes);
        for &(entity, attribute) in written.iter().filter(|(_, attribute)| attribute.kind == AttributeKind::Symver) {
            let (version, location) = (attribute.word.unwrap_or_default(), attribute.location);
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$@".contains(byte);
            let signs = version.as_bytes().iter().filter(|&&byte| byte == b'@').count();
            if !(1..=2).contains(&signs) || !version.as_bytes().iter().all(is_plain) {
                self.error(location, "'symver' attribute argument must have the form 'name@nodename'");
            } else if !self.entity_facts(entity).is_listed {
                self.error(location, "symbol needs to be defined to have a version");
            } else {
                let symbol = self.symbol_mut(entity);
                symbol.is_used = true;
                let text = Name::new(&format!(".symver {}, {version}", symbol.name));
                self.unit.items.push(Item::Asm { text, location });
            }
        }
        self.written_attributes = written;
    }

    /// What `scalar_storage_order` says, if it is there.
    pub(in crate::check) fn wants_big_endian(&self, attributes: &[Attribute]) -> Option<bool> {
        let attribute = attributes.iter().rfind(|attribute| attribute.kind == AttributeKind::ScalarStorageOrder)?;
        match attribute.word?.as_str() {
            "big-endian" => Some(true),
            "little-endian" => Some(false),
            _ => {
                let message = "'scalar_storage_order' argument must be one of \"big-endian\" or \"little-endian\"";
                self.error(attribute.location, message);
                None
            }
        }
    }

    /// A typedef that asks for the other order makes another record, of the same members.
    pub(super) fn in_storage_order(&mut self, ty: Type, attributes: &[Attribute]) -> Type {
        let Some((is_big_endian, mut record)) = self.wants_big_endian(attributes).zip(self.types().record(ty).cloned())
        else {
            return ty;
        };
        if record.is_big_endian == is_big_endian {
            return ty;
        }
        if !record.is_complete || record.fields().any(|field| !self.can_be_reversed(self.types().fields[field].ty)) {
            self.error(record.location, "the storage order of this record cannot be changed by a typedef");
        }
        let types = &mut self.unit.types;
        let (id, first) = (types.records.next_key(), types.fields.len() as u32);
        for field in record.fields() {
            let copy = crate::Field { record: id, ..types.fields[field] };
            types.fields.push(copy);
        }
        (record.is_big_endian, record.field_range) = (is_big_endian, first..types.fields.len() as u32);
        types.records.push(record);
        types.intern(crate::TypeKind::Record(id)).with(ty.qualifiers())
    }

    /// Whether a member of this type may be in a big-endian record.
    pub(in crate::check) fn can_be_reversed(&self, ty: Type) -> bool {
        let element = self.types().innermost_element(ty);
        !element.is_atomic() && !self.types().is_wide(element) && !self.types().has_variable_size(ty)
    }

    /// The checks that a `no_sanitize` attribute, or one of its older spellings, turns off.
    pub(super) fn unwanted_sanitizers(&self, name: Name, arguments: &[Argument], location: Location) -> Sanitizers {
        let implied = match plain(name.as_str()) {
            "no_sanitize_undefined" => "undefined,float-divide-by-zero,float-cast-overflow,bounds-strict",
            "no_sanitize_address" | "no_address_safety_analysis" => "address",
            _ => "",
        };
        let written = arguments.iter().filter_map(|argument| match argument {
            Argument::Text(text) => Some(text.as_str()),
            _ => None,
        });
        let words = written.chain([implied]).flat_map(|list| list.split(',')).filter(|word| !word.is_empty());
        words.fold(Sanitizers::NONE, |all, word| {
            let named = Sanitizers::from_name(word).unwrap_or_else(|| {
                self.warn(Warning::Attributes, location, format!("'{word}' attribute directive ignored"));
                Sanitizers::NONE
            });
            all | named
        })
    }

    /// `__builtin_has_attribute`. `wanted` holds the arguments, if the question has any.
    pub fn bears_attribute(
        &self,
        subject: Option<ExpressionId>,
        ty: Type,
        kind: AttributeKind,
        wanted: Option<Attribute>,
    ) -> bool {
        let types = self.types();
        let agrees = |other: &Attribute| wanted.is_none_or(|it| (it.numbers, it.word) == (other.numbers, other.word));
        let is_size = |size: u64| wanted.and_then(|it| it.numbers[0]).is_none_or(|number| u64::from(number) == size);
        let subject = subject.map(|subject| (self.kind_of(subject), subject));
        let (entity, field) = match subject {
            Some((ExpressionKind::Object(_) | ExpressionKind::Function(_), subject)) => {
                (self.named_entity(subject), None)
            }
            Some((ExpressionKind::Member { field, .. }, _)) => (None, Some(&types.fields[field])),
            _ => (None, None),
        };
        let mut written = self.written_attributes.iter().filter(|&&(owner, _)| Some(owner) == entity);
        let is_packed = |field: &crate::Field| field.alignment < types.alignment(field.ty);

        written.any(|(_, attribute)| attribute.kind == kind && agrees(attribute))
            || match (kind, field) {
                (AttributeKind::Aligned, Some(field)) if field.alignment > types.alignment(ty) => {
                    is_size(field.alignment.into())
                }
                (AttributeKind::Aligned, _) => types.has_requested_alignment(ty) && is_size(types.alignment(ty).into()),
                (AttributeKind::Packed, Some(field)) if is_packed(field) => true,
                (AttributeKind::Packed, _) => types.record(ty).is_some_and(|record| record.is_packed),
                (AttributeKind::MayAlias, _) => types.may_alias(ty),
                (AttributeKind::TransparentUnion, _) => types.is_transparent_union(ty),
                (AttributeKind::VectorSize, _) => types.is_vector(ty) && is_size(types.size(ty)),
                _ => false,
            }
    }
}
