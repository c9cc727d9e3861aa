//! Structures, unions and enumerations.

use std::ops::Range;

use cranelift_entity::{EntityRef, entity_impl};
use rcc_base::{Location, Name};

use crate::{ExpressionId, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct RecordId(u32);
entity_impl!(RecordId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FieldId(u32);
entity_impl!(FieldId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct EnumId(u32);
entity_impl!(EnumId);

#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Empty if it has none.
    pub tag: Name,
    pub location: Location,
    pub is_union: bool,
    pub is_complete: bool,
    pub is_transparent: bool,
    pub may_alias: bool,
    pub is_packed: bool,
    /// Its numbers are stored with their highest byte first, and its bit-fields fill each byte from the top.
    pub is_big_endian: bool,
    /// At any depth; so too `has_volatile_member`.
    pub has_const_member: bool,
    pub has_volatile_member: bool,
    pub has_requested_alignment: bool,
    pub size: u64,
    pub alignment: u32,
    /// If it has a member of variable size. Then no `Member` node refers to it, and `size` is 0.
    pub variable_size: Option<ExpressionId>,
    pub(crate) field_range: Range<u32>,
}

impl Record {
    /// In the order of declaration, with unnamed and zero-width bit-fields.
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = FieldId> + ExactSizeIterator + Clone + use<> {
        self.field_range.clone().map(|index| FieldId::new(index as usize))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Empty for an anonymous record or an unnamed bit-field.
    pub name: Name,
    pub ty: Type,
    pub location: Location,
    pub record: RecordId,
    /// In bytes; for a bit-field, to the byte that holds its lowest bit.
    pub offset: u64,
    /// In bytes. It is less than the type's if the field is packed.
    pub alignment: u32,
    pub bit_field: Option<BitField>,
    /// Stands for `offset` in a record of variable size.
    pub variable_offset: Option<ExpressionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct BitField {
    /// The position of the lowest bit in its byte, from 0 to 7.
    pub shift: u8,
    pub width: u16,
    /// An access may touch this many bytes before the field's `offset`, and `bytes_from` bytes from it on. They hold
    /// only adjacent bit-fields and padding.
    pub bytes_before: u32,
    pub bytes_from: u32,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub tag: Name,
    pub location: Location,
    /// The compatible integer type, once it is known.
    pub underlying: Option<Type>,
    pub has_fixed_type: bool,
    /// The values are extended as constants are.
    pub enumerators: Vec<(Name, u128)>,
}
