//! Warnings about the layout of structures.

use rcc_base::{Location, Warning};

use crate::RecordId;
use crate::check::Checker;
use crate::check::attribute::{self, Attribute, AttributeKind};
use crate::types::Member;

impl Checker<'_> {
    /// A record that has just been laid out.
    pub(in crate::check) fn lint_record(
        &mut self,
        id: RecordId,
        members: &[Member],
        attributes: &[Attribute],
        location: Location,
    ) {
        let is_packed = attribute::has(attributes, AttributeKind::Packed);
        let fields = self.types().records[id].fields();
        if attribute::has(attributes, AttributeKind::DesignatedInit) {
            self.notes.designated_records.insert(id);
        }
        if self.is_on(Warning::AddressOfPackedMember) {
            let packed = fields.clone().zip(members).filter(|(_, member)| is_packed || member.is_packed);
            self.notes.packed_fields.extend(packed.map(|(field, _)| field));
        }
        if self.reads_contracts() {
            let nonstring = fields.clone().zip(members).filter(|(_, member)| member.is_nonstring);
            self.unit.contracts.nonstring_fields.extend(nonstring.map(|(field, _)| field));
        }
        let warnings = [Warning::PackedNotAligned, Warning::Padded, Warning::Packed, Warning::FlexArrayMemberNotAtEnd];
        if !warnings.iter().any(|&warning| self.wants(warning, location)) {
            return;
        }
        let (types, record) = (self.types(), &self.types().records[id]);
        let (mut end, mut natural, mut needs_packing) = (0, 1, false);
        for (index, field) in fields.map(|field| &types.fields[field]).enumerate() {
            let (name, alignment) = (field.name, types.alignment(field.ty));
            let is_misplaced = !field.offset.is_multiple_of(alignment.into());
            let is_aligned_record = types.record(field.ty).is_some_and(|it| it.has_requested_alignment);
            if is_packed && is_aligned_record && (is_misplaced || record.alignment < alignment) {
                let message = format!("member '{name}' of a packed record is less aligned than its type's {alignment}");
                self.warn(Warning::PackedNotAligned, if is_misplaced { field.location } else { location }, message);
            }
            if field.offset > end && field.bit_field.is_none() {
                self.warn(Warning::Padded, field.location, format!("padding struct to align '{name}'"));
            }
            if !record.is_union && index + 1 < members.len() && self.has_flexible_member(field.ty) {
                let message = "structure containing a flexible array member is not at the end of another structure";
                self.warn(Warning::FlexArrayMemberNotAtEnd, field.location, message);
            }
            let size = field
                .bit_field
                .map_or(types.size(field.ty), |bits| (u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8));
            (end, natural) = (end.max(field.offset + size), alignment.max(natural));
            needs_packing |= is_misplaced || field.bit_field.is_some();
        }
        if record.size > end {
            let message = format!("padding struct size to alignment boundary with {} bytes", record.size - end);
            self.warn(Warning::Padded, location, message);
        }
        if is_packed && !needs_packing && natural > record.alignment && record.size.is_multiple_of(natural.into()) {
            self.warn(Warning::Packed, location, "packed attribute is unnecessary");
        }
    }
}
