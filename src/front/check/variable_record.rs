//! Records with members of variable size, a GNU extension.
//!
//! Nothing after the checker knows of them. The size and the offsets are computed into temporaries where the record is
//! defined, a member is reached through its address, and a copy is a call of `memmove`. As in GCC, such a value is
//! passed as the address of a copy.

use rcc_base::{Location, Name};

use super::Checker;
use crate::types::{Member, Packing};
use crate::{
    BinaryOperator, Builtin, Comparison, ExpressionId, ExpressionKind, FieldId, Record, RecordId, Type, TypeKind,
};

impl Checker<'_> {
    #[inline]
    pub(super) fn is_variable_record(&self, ty: Type) -> bool {
        self.types().record(ty).is_some_and(|record| record.variable_size.is_some())
    }

    pub(super) fn lay_out_variable_record(
        &mut self,
        id: RecordId,
        members: &[Member],
        packing: Packing,
        location: Location,
    ) {
        self.has_variable_records = true;
        let members = self.group_bit_fields(members, packing);
        self.unit.types.complete_record(id, &members, packing);
        let record = self.types().records[id].clone();
        let zero = self.size_constant(0, location);
        let mut end = zero;
        for field in record.fields() {
            let (ty, alignment) = (self.types().fields[field].ty, self.types().fields[field].alignment);
            let offset = if record.is_union { zero } else { self.rounded_up(end, alignment) };
            self.unit.types.fields[field].variable_offset = Some(offset);
            let size = self.size_expression(ty, location);
            let mut after = self.compute(BinaryOperator::Add, offset, size);
            if record.is_union {
                let condition = self.comparison(Comparison::Greater, after, end, location);
                after = self.conditional(condition, after, end, location);
            }
            end = self.remembered(after);
        }
        let size = self.rounded_up(end, record.alignment);
        let record = &mut self.unit.types.records[id];
        (record.size, record.variable_size) = (0, Some(size));
    }

    /// Makes each run of bit-fields an anonymous structure, in which their places are fixed.
    fn group_bit_fields(&mut self, members: &[Member], packing: Packing) -> Vec<Member> {
        let runs = members.chunk_by(|left, right| left.width.is_some() && right.width.is_some());
        let group = |run: &[Member]| {
            if run[0].width.is_none() {
                return run[0];
            }
            let types = &mut self.unit.types;
            let id = types.records.push(Record::default());
            types.complete_record(id, run, Packing { alignment: None, ..packing });
            Member { name: Name::EMPTY, ty: types.intern(TypeKind::Record(id)), width: None, ..run[0] }
        };
        runs.map(group).collect()
    }

    /// Keeps a size in a temporary, which is assigned with the pending lengths.
    fn remembered(&mut self, size: ExpressionId) -> ExpressionId {
        let (assignment, again) = self.save(size);
        self.pending_lengths.push(assignment);
        again
    }

    fn rounded_up(&mut self, size: ExpressionId, alignment: u32) -> ExpressionId {
        let location = self.location_of(size);
        let slack = self.size_constant(u64::from(alignment) - 1, location);
        let mask = self.constant(-i128::from(alignment) as u128, Type::INT, location);
        let padded = self.compute(BinaryOperator::Add, size, slack);
        self.compute(BinaryOperator::And, padded, mask)
    }

    pub(super) fn variable_member(
        &mut self,
        base: ExpressionId,
        field: FieldId,
        bytes: ExpressionId,
        ty: Type,
        location: Location,
    ) -> ExpressionId {
        let field = self.types().fields[field];
        let ty = self.relaxed(ty, field.alignment.min(self.types().alignment(ty)), true);
        let pointer_type = self.unit.types.pointer_to(ty);
        let (pointer, bytes) = (self.address_of_record(base), self.convert(bytes, self.types().difference_type));
        let pointer = self.convert(pointer, pointer_type);
        let address = self.node(ExpressionKind::Offset { pointer, bytes }, pointer_type, location);
        self.dereference(address, location)
    }

    /// Where a variable record, place or value, can be read. The result is a `void *`.
    fn address_of_record(&mut self, record: ExpressionId) -> ExpressionId {
        let (ty, location) = (self.type_of(record), self.location_of(record));
        let kind = match self.kind_of(record) {
            ExpressionKind::Load(place) => return self.address_of_record(place),
            ExpressionKind::Comma(left, right) => ExpressionKind::Comma(left, self.address_of_record(right)),
            ExpressionKind::Conditional { condition, then, otherwise } => ExpressionKind::Conditional {
                condition,
                then: self.address_of_record(then),
                otherwise: self.address_of_record(otherwise),
            },
            // The value may die with the block, so it is copied out while that lasts.
            ExpressionKind::Statements { statements, value: Some(value) } => {
                let room = self.room_for(ty, location);
                let (allocation, room) = self.save(room);
                let value = Some(self.copy_record(room, value, location));
                ExpressionKind::Comma(
                    allocation,
                    self.node(ExpressionKind::Statements { statements, value }, Type::VOID_POINTER, location),
                )
            }
            kind if kind.is_place() => {
                let address = self.address_of(record);
                return self.convert(address, Type::VOID_POINTER);
            }
            _ => return self.reject(location, "this use of a record of variable size is not supported"),
        };
        self.node(kind, Type::VOID_POINTER, location)
    }

    fn room_for(&mut self, ty: Type, location: Location) -> ExpressionId {
        let arguments =
            [self.size_expression(ty, location), self.size_constant(self.types().alignment(ty).into(), location)];
        self.builtin_node(Builtin::Alloca, &arguments, Type::VOID_POINTER, location)
    }

    /// Copies a value to an address, and yields that address.
    fn copy_record(&mut self, address: ExpressionId, value: ExpressionId, location: Location) -> ExpressionId {
        let arguments = [address, self.address_of_record(value), self.size_expression(self.type_of(value), location)];
        let callee = self.identifier(Name::new("__builtin_memmove"), true, location);
        self.call(callee, &arguments, location)
    }

    /// The value of the record at an address.
    pub(super) fn record_at(&mut self, address: ExpressionId, ty: Type, location: Location) -> ExpressionId {
        let pointer_type = self.unit.types.pointer_to(ty.unqualified());
        let pointer = self.convert(address, pointer_type);
        let place = self.dereference(pointer, location);
        let value = self.load(place);
        // It was written as an assignment or a call, so leaving it unused deserves no warning.
        self.flagged(value, crate::ExpressionFlags::CHOSEN)
    }

    pub(super) fn assign_variable_record(
        &mut self,
        target: ExpressionId,
        value: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let address = self.address_of_record(target);
        let copy = self.copy_record(address, value, location);
        self.record_at(copy, self.type_of(target), location)
    }

    /// The value of a `return`, unless it has been copied to where the caller wants it.
    pub(super) fn returned_directly(&mut self, value: ExpressionId, location: Location) -> Option<ExpressionId> {
        let Some(parameter) = self.body.result_address else { return Some(value) };
        if self.is_error(value) {
            return Some(value);
        }
        let address = self.read(parameter, location);
        let copy = self.copy_record(address, value, location);
        self.add_statement(crate::StatementKind::Expression(copy), location);
        None
    }

    /// A call whose result has a variable size. The address of room for that goes before the arguments.
    pub(super) fn call_for_variable_record(
        &mut self,
        callee: ExpressionId,
        arguments: &[ExpressionId],
        result: Type,
        location: Location,
    ) -> ExpressionId {
        let room = self.room_for(result, location);
        let (allocation, room) = self.save(room);
        let arguments = self.unit.list([allocation].into_iter().chain(arguments.iter().copied()));
        let call = self.node(ExpressionKind::Call { callee, arguments }, Type::VOID, location);
        let address = self.after(call, room);
        self.record_at(address, result, location)
    }

    /// An argument as it is passed.
    pub(super) fn passed_by_reference_if_variable(&mut self, value: ExpressionId) -> ExpressionId {
        let (ty, location) = (self.type_of(value), self.location_of(value));
        if !self.is_variable_record(ty) {
            return value;
        }
        let room = self.room_for(ty, location);
        self.copy_record(room, value, location)
    }
}
