//! What the stack protector needs to know of a local's type.

use rcc_front::Type;
use rcc_rtl::{Risk, StackProtector, Value, ValueKind};

use crate::body::Lowering;

impl Lowering<'_, '_> {
    /// Records how the slot at `address`, which holds a `ty`, might be overrun.
    pub(super) fn assess(&mut self, address: Value, ty: Type, is_address_taken: bool) {
        if self.input.options.stack_protector != StackProtector::Off
            && let ValueKind::Frame(slot, _) = self.rtl.kind(address)
        {
            self.rtl[slot].risk = self.risk_of(ty).max(if is_address_taken { Risk::Addressed } else { Risk::None });
        }
    }

    /// The same for a slot that holds several objects, whose addresses escape.
    pub fn assess_closure(&mut self, address: Value, objects: &[rcc_front::ObjectId]) {
        let types = objects.iter().map(|&object| self.unit[object].ty);
        self.assess(address, types.max_by_key(|&ty| self.risk_of(ty)).unwrap_or(Type::INT), true);
    }

    fn risk_of(&self, ty: Type) -> Risk {
        let types = self.types;
        if let Some(record) = types.record(ty) {
            return record.fields().map(|field| self.risk_of(types.fields[field].ty)).max().unwrap_or_default();
        }
        let element = if types.is_array(ty) { types.target(ty) } else { None };
        match element {
            Some(element) if types.size(element) == 1 && types.size(ty) >= self.input.options.least_buffer => {
                Risk::Buffer
            }
            Some(element) => self.risk_of(element).max(Risk::Array),
            None => Risk::None,
        }
    }
}
