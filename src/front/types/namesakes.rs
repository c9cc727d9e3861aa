//! C23's rule that two definitions of one tag are compatible if they have the same contents (6.2.7).

use rcc_base::Arrange;

use crate::{EnumId, Field, RecordId, Types};

impl Types {
    pub(super) fn are_records_alike(&self, left: RecordId, right: RecordId) -> bool {
        let outline = |id: RecordId| {
            let it = &self.records[id];
            (it.tag, it.is_union, it.is_complete, it.is_big_endian, it.size, it.alignment, it.fields().len())
        };
        let is_comparing = !self.assumed_alike.borrow().is_empty();
        let record = &self.records[left];
        if !self.merges_tags
            || outline(left) != outline(right)
            || !record.is_complete
            || record.variable_size.is_some()
            || record.tag.is_empty() && !is_comparing
        {
            return false;
        }
        // A pair that is met again is either still being compared, or has been found alike.
        if !self.assumed_alike.borrow_mut().insert((left, right)) {
            return true;
        }
        let [ours, theirs] = [left, right].map(|id| {
            let mut fields: Vec<&Field> = self.records[id].fields().map(|field| &self.fields[field]).collect();
            if record.is_union {
                fields.arrange_by_key(|field| field.name.index());
            }
            fields
        });
        let place = |field: &Field| {
            (field.name, field.offset, field.alignment, field.bit_field.map(|bits| (bits.shift, bits.width)))
        };
        let are_alike = ours.iter().zip(theirs).all(|(a, b)| place(a) == place(b) && self.are_compatible(a.ty, b.ty));
        if !is_comparing {
            self.assumed_alike.borrow_mut().clear();
        }
        are_alike
    }

    pub(super) fn are_enumerations_alike(&self, left: EnumId, right: EnumId) -> bool {
        let contents = |id: EnumId| {
            let it = &self.enums[id];
            let mut enumerators: Vec<_> = it.enumerators.iter().map(|&(name, value)| (name.index(), value)).collect();
            enumerators.arrange();
            (it.tag, it.underlying, it.has_fixed_type, enumerators)
        };
        let enumeration = &self.enums[left];
        self.merges_tags
            && !enumeration.tag.is_empty()
            && enumeration.underlying.is_some()
            && contents(left) == contents(right)
    }
}
