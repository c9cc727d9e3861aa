//! Finds a record's members by name.

use rcc_base::Name;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::{FieldId, RecordId, TypeKind, Types};

/// A record with no more fields than this is searched from its start.
const MOST_SEARCHED: usize = 64;

/// For each name in a wide record, the field that has it or that is an anonymous member with it.
pub(super) type MemberIndex = FxHashMap<Name, FieldId>;

impl Types {
    /// The fields that lead to the member `name`, through any anonymous members, innermost first.
    pub(crate) fn find_member(&self, id: RecordId, name: Name) -> Option<SmallVec<[FieldId; 4]>> {
        let fields = self.records[id].fields();
        if fields.len() <= MOST_SEARCHED {
            let may_have = |&field: &FieldId| self.fields[field].name == name || self.fields[field].name.is_empty();
            return fields.filter(may_have).find_map(|field| self.find_within(field, name));
        }
        let field = {
            let mut indexes = self.member_indexes.borrow_mut();
            *indexes.entry(id).or_insert_with(|| self.index_members(id)).get(&name)?
        };
        self.find_within(field, name)
    }

    fn find_within(&self, field: FieldId, name: Name) -> Option<SmallVec<[FieldId; 4]>> {
        if self.fields[field].name == name {
            return Some(smallvec![field]);
        }
        let mut path = self.find_member(self.anonymous_record(field)?, name)?;
        path.push(field);
        Some(path)
    }

    fn anonymous_record(&self, field: FieldId) -> Option<RecordId> {
        let field = &self.fields[field];
        if field.name.is_empty()
            && let TypeKind::Record(inner) = self.kind(field.ty)
        {
            return Some(inner);
        }
        None
    }

    fn index_members(&self, id: RecordId) -> MemberIndex {
        let mut index = MemberIndex::default();
        for outer in self.records[id].fields() {
            let mut pending: SmallVec<[FieldId; 4]> = smallvec![outer];
            while let Some(field) = pending.pop() {
                match self.anonymous_record(field) {
                    Some(inner) => pending.extend(self.records[inner].fields()),
                    None => _ = index.entry(self.fields[field].name).or_insert(outer),
                }
            }
        }
        index
    }
}
