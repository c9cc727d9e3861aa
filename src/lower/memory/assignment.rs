//! Assignment, compound assignment, `++` and `--`.

use rcc_front::{ExpressionId, ExpressionKind, Storage, Type, TypeKind};

use super::{Destination, Exposure, Place};
use crate::body::Lowering;
use crate::operation::Rvalue;
use crate::sanitize::Use;

impl Lowering<'_, '_> {
    pub fn assign(&mut self, target: ExpressionId, value: ExpressionId, is_used: bool) -> Rvalue {
        let (ty, location) = (self.unit[target].ty, self.rtl.location);
        if let ExpressionKind::Object(id) = self.unit[target].kind
            && self.is_aggregate(ty)
            && ty.qualifiers().is_empty()
            && self.unit[id].storage == Storage::Automatic
        {
            let memory = self.automatic(id);
            let is_exposed = self.unit[id].is_address_taken || self.body.calls_returns_twice;
            let exposure = if is_exposed { Exposure::Shared } else { Exposure::Private };
            self.value_into(value, Destination { memory, exposure });
            return Rvalue::Memory(memory);
        }
        let mut value = if is_used || ty.is_atomic() { self.value(value) } else { self.value_to_store(value) };
        if is_used {
            value = self.read_once(value, ty);
        }
        let place = self.accessed_place(target, Use::Store);
        self.rtl.location = location;
        self.store(place, ty, value);
        if is_used { self.stored(place, ty, value) } else { Rvalue::Void }
    }

    pub fn compound_assign(
        &mut self,
        [target, operand, result]: [ExpressionId; 3],
        yields_old: bool,
        is_used: bool,
    ) -> Rvalue {
        let (ty, location) = (self.unit[target].ty, self.rtl.location);
        let operand = self.value(operand);
        let place = self.accessed_place(target, Use::Load);
        self.rtl.location = location;
        if let (Place::Memory(memory), true) = (place, ty.is_atomic()) {
            let [old, new] = self.atomic_compound_assign(memory, ty, operand, result);
            return if yields_old { old } else { new };
        }
        let mut old = self.load(place, ty);
        if yields_old && is_used {
            old = self.snapshot(old, ty);
        }
        self.update = [old, operand];
        let yields_new = is_used && !yields_old;
        let new = if yields_new { self.value(result) } else { self.value_to_store(result) };
        self.store(place, ty, new);
        if yields_new { self.stored(place, ty, new) } else { old }
    }

    /// What a place holds after `value` has been stored in it.
    fn stored(&mut self, place: Place, ty: Type, value: Rvalue) -> Rvalue {
        match place {
            Place::BitField(_, field) if self.types.is_wide(ty) => self.as_wide_bit_field(value, field, ty),
            Place::BitField(_, field) => Rvalue::Scalar(self.as_bit_field(value.scalar(), field, ty)),
            _ => value,
        }
    }

    /// A value that will only be stored, and so need not be extended after a conversion to `char` or `short`.
    pub fn value_to_store(&mut self, id: ExpressionId) -> Rvalue {
        let expression = &self.unit[id];
        if let ExpressionKind::Convert(operand) = expression.kind
            && matches!(self.types.kind(expression.ty), TypeKind::Char | TypeKind::Integer { .. })
            && !self.types.is_wide(self.unit[operand].ty)
            && let Some(from) = self.types.integer_format(self.unit[operand].ty)
        {
            let (value, mode) = (self.scalar(operand), self.mode(expression.ty));
            return Rvalue::Scalar(self.rtl.resize(value, mode, from.is_signed));
        }
        self.value(id)
    }

    /// Evaluates an expression of any type into memory, without a temporary where that is possible.
    pub fn value_into(&mut self, id: ExpressionId, destination: Destination) {
        let expression = &self.unit[id];
        let value = match expression.kind {
            _ if !self.is_aggregate(expression.ty) => self.value_to_store(id),
            ExpressionKind::Conditional { condition, then, otherwise } => {
                return self.conditional_into(condition, [then, otherwise], destination);
            }
            ExpressionKind::Call { .. } => match self.call(id, Some(destination), true) {
                Rvalue::Memory(memory) if memory.base == destination.memory.base && !memory.is_temporary => return,
                value => value,
            },
            _ => self.value(id),
        };
        self.store_memory(destination.memory, expression.ty, value);
    }

    pub fn is_private(&self, destination: Destination) -> bool {
        match destination.exposure {
            Exposure::Private => true,
            Exposure::IfMentioned(object) => self.unmentioned == Some(object),
            Exposure::Shared => false,
        }
    }
}
