//! The layout of records, by the psABI and GCC's rules for `packed`, `aligned` and `#pragma pack`.
//!
//! Members are placed in order. A bit-field follows its predecessor directly, unless it would then straddle more
//! aligned units of its type than a whole value of the type does. Only named bit-fields affect a record's alignment.

use cranelift_entity::EntityRef;
use rcc_base::{Location, Name};

use crate::{BitField, Field, FieldId, RecordId, Type, Types};

/// A member that has no place yet.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub is_nonstring: bool,
    pub name: Name,
    pub ty: Type,
    pub location: Location,
    pub width: Option<u16>,
    /// From `aligned` or `_Alignas`.
    pub alignment: Option<u32>,
    pub is_packed: bool,
}

/// What is asked of a whole record.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packing {
    pub is_packed: bool,
    pub alignment: Option<u32>,
    /// From `#pragma pack`.
    pub member_alignment_limit: Option<u32>,
}

/// No access to a bit-field reaches further than this from it.
const ACCESS_REACH: u64 = 32;

fn round_up(bits: u128, alignment: u32) -> u128 {
    bits.next_multiple_of(8 * u128::from(alignment))
}

fn bytes(bits: u128) -> u64 {
    u64::try_from(bits / 8).unwrap_or(u64::MAX)
}

impl Types {
    pub(crate) fn complete_record(&mut self, id: RecordId, members: &[Member], packing: Packing) {
        let is_union = self.records[id].is_union;
        let first = self.fields.len() as u32;
        let mut record_alignment = packing.alignment.unwrap_or(1);
        let mut end = 0;
        for member in members {
            let (start, alignment) = self.place(member, if is_union { 0 } else { end }, packing);
            end = end.max(start + member.width.map_or_else(|| 8 * u128::from(self.size(member.ty)), u128::from));
            if member.width.is_none() || !member.name.is_empty() {
                record_alignment = record_alignment.max(alignment);
            }
            let shift = (start % 8) as u8;
            let bit_field = member.width.map(|width| BitField { shift, width, bytes_before: 0, bytes_from: 0 });
            let Member { name, ty, location, .. } = *member;
            self.fields.push(Field {
                name,
                ty,
                location,
                record: id,
                offset: bytes(start),
                alignment,
                bit_field,
                variable_offset: None,
            });
        }
        let is_requested = |member: &Member| member.alignment.is_some() || self.has_requested_alignment(member.ty);
        self.records[id].has_requested_alignment = packing.alignment.is_some() || members.iter().any(is_requested);
        let elements = members.iter().map(|member| self.innermost_element(member.ty));
        let (has_const_member, has_volatile_member) = elements.fold((false, false), |(constant, volatile), ty| {
            let inner = self.record(ty);
            (
                constant || ty.is_const() || inner.is_some_and(|inner| inner.has_const_member),
                volatile || ty.is_volatile() || inner.is_some_and(|inner| inner.has_volatile_member),
            )
        });
        let record = &mut self.records[id];
        record.is_complete = true;
        record.has_const_member = has_const_member;
        record.has_volatile_member = has_volatile_member;
        record.alignment = record_alignment;
        record.size = bytes(round_up(end, record_alignment));
        record.field_range = first..self.fields.len() as u32;
        if members.iter().any(|member| member.width.is_some()) {
            self.bound_bit_fields(id);
        }
    }

    /// Whether an attribute has set the alignment of the type, or of a part of it.
    pub(crate) fn has_requested_alignment(&self, ty: Type) -> bool {
        [ty, self.innermost_element(ty)].into_iter().any(|ty| {
            self.variant(ty).is_some_and(|variant| variant.alignment.is_some())
                || self.record(ty).is_some_and(|record| record.has_requested_alignment)
        })
    }

    /// The first bit of a member that may start at `next`, and its alignment.
    fn place(&self, member: &Member, next: u128, packing: Packing) -> (u128, u32) {
        let natural = self.alignment(member.ty);
        let is_packed = packing.is_packed || member.is_packed;
        let limited = |alignment: u32| packing.member_alignment_limit.map_or(alignment, |limit| alignment.min(limit));
        let requested = member.alignment.unwrap_or(1);
        match member.width {
            None => {
                let alignment = limited(if is_packed { requested } else { natural.max(requested) });
                (round_up(next, alignment), alignment)
            }
            Some(0) => (round_up(next, natural.max(requested)), 1),
            Some(width) => {
                let start = member.alignment.map_or(next, |alignment| round_up(next, limited(alignment)));
                if packing.member_alignment_limit.is_some() {
                    return (start, limited(natural.max(requested)));
                }
                if is_packed {
                    return (start, requested);
                }
                let unit = 8 * u128::from(natural);
                let units = (start % unit + u128::from(width)).div_ceil(unit);
                let straddles = units > 8 * u128::from(self.size(member.ty)) / unit;
                (if straddles { round_up(start, natural) } else { start }, natural.max(requested))
            }
        }
    }

    /// Works out which bytes belong to each memory location (3.14) that is a run of bit-fields.
    fn bound_bit_fields(&mut self, id: RecordId) {
        let record = self.records[id].clone();
        let is_in_run = |field: &Field| field.bit_field.is_some_and(|bits| bits.width > 0);
        let range = record.field_range.start as usize..record.field_range.end as usize;
        let mut index = range.start;
        while index < range.end {
            let after = (index..range.end).find(|&next| !is_in_run(&self.fields[FieldId::new(next)]));
            let start = self.fields[FieldId::new(index)].offset;
            let end = match after {
                Some(next) if !record.is_union => self.fields[FieldId::new(next)].offset,
                _ => record.size,
            };
            let after = after.unwrap_or(range.end);
            for member in index..after {
                let field = &mut self.fields[FieldId::new(member)];
                if let Some(bits) = &mut field.bit_field {
                    bits.bytes_before = (field.offset - start).min(ACCESS_REACH) as u32;
                    bits.bytes_from = (end - field.offset).min(ACCESS_REACH) as u32;
                }
            }
            index = after + 1;
        }
    }
}
