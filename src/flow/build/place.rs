//! Places: variables, and what is in memory.
//!
//! A scalar local whose address is never taken is a variable, and so is each member of such a small structure. Any
//! other local has one variable that says only whether anything may have stored to it yet.

use rcc_front::{ExpressionFlags, ExpressionId, ExpressionKind, Initializer, ObjectId, Storage, Type};
use smallvec::SmallVec;

use super::Builder;
use crate::graph::{Cell, EventKind, Node, Value, Variable};

/// The largest structure that is taken apart, in bytes.
const SPLIT_LIMIT: u64 = 128;

type Scalars = SmallVec<[(u64, Type); 4]>;

impl Builder<'_> {
    /// Lists the scalars that a type is made of, unless it has a union, an array or a bit-field.
    fn find_scalars(&self, ty: Type, offset: u64, found: &mut Scalars) -> Option<()> {
        let types = &self.unit.types;
        match types.record(ty) {
            _ if ty.is_volatile() || ty.is_atomic() || types.is_complex(ty) => None,
            None => types.is_scalar(ty).then(|| found.push((offset, ty))),
            Some(record) if record.is_union || record.size > SPLIT_LIMIT => None,
            Some(record) => record.fields().map(|field| &types.fields[field]).try_for_each(|field| {
                field.bit_field.is_none().then_some(())?;
                self.find_scalars(field.ty, offset + field.offset, found)
            }),
        }
    }

    /// The variables that an object is taken apart into, if it is.
    fn scalars(&self, id: ObjectId) -> Option<Scalars> {
        let (object, mut found) = (&self.unit[id], Scalars::new());
        let is_private = object.storage == Storage::Automatic && !object.is_address_taken && object.register.is_none();
        is_private.then(|| self.find_scalars(object.ty, 0, &mut found))?.map(|()| found)
    }

    fn variable(&mut self, object: ObjectId, offset: Option<u64>, ty: Type) -> Variable {
        let format = self.format(ty);
        *self.variables.entry((object, offset)).or_insert_with(|| self.graph.variables.push(format))
    }

    /// The object that a place is a member of, or is, and its offset there.
    fn member_path(&self, place: ExpressionId) -> Option<(ObjectId, u64)> {
        match self.unit[place].kind {
            ExpressionKind::Object(object) => Some((object, 0)),
            ExpressionKind::Member { base, field } => {
                self.member_path(base).map(|(object, offset)| (object, offset + self.unit.types.fields[field].offset))
            }
            _ => None,
        }
    }

    /// The variables that make up a place, if any do.
    fn variables_of(&mut self, place: ExpressionId) -> Option<SmallVec<[(Variable, Type); 4]>> {
        let (object, start) = self.member_path(place)?;
        let span = start..start + self.unit.types.size(self.unit[place].ty);
        let scalars = self.scalars(object)?.into_iter().filter(|(offset, _)| span.contains(offset));
        Some(scalars.map(|(offset, ty)| (self.variable(object, Some(offset), ty), ty)).collect())
    }

    /// The local in memory that a place or an address lies in.
    pub(super) fn root(&self, mut expression: ExpressionId) -> Option<ObjectId> {
        while let ExpressionKind::ComplexPart { base, .. } | ExpressionKind::VectorElement { base, .. } =
            self.unit[expression].kind
        {
            expression = base;
        }
        self.unit.plainly_addressed_local(expression)
    }

    /// Whether a local in memory has been given a value, as a value that is `Undefined` if not.
    pub(super) fn contents(&mut self, object: ObjectId) -> Value {
        let variable = self.variable(object, None, Type::VOID);
        self.read(variable)
    }

    fn set_contents(&mut self, object: ObjectId, node: Node) {
        let (variable, value) = (self.variable(object, None, Type::VOID), self.value(node, Type::VOID));
        self.write(variable, value);
    }

    /// Gives each part of an object a value of its own.
    fn set_parts(&mut self, object: ObjectId, node: Node) {
        let Some(scalars) = self.scalars(object) else {
            return self.set_contents(object, if matches!(node, Node::Undefined(_)) { node } else { Node::Unknown });
        };
        for (offset, ty) in scalars {
            let (variable, value) = (self.variable(object, Some(offset), ty), self.value(node, ty));
            self.write(variable, value);
        }
    }

    pub(super) fn set_whole(&mut self, object: ObjectId, value: Value) {
        let is_scalar = self.unit.types.is_scalar(self.unit[object].ty);
        self.set_parts(object, if is_scalar { Node::Copy(value) } else { Node::Unknown });
    }

    pub(super) fn declare(&mut self, id: ObjectId) {
        let (unit, object) = (self.unit, &self.unit[id]);
        if object.storage != Storage::Automatic {
            return;
        }
        self.locals.push(id);
        if let Some(size) = object.variable_size {
            let size = self.expression(size);
            let address = self.value(Node::Stack(size, Some(id)), Type::VOID_POINTER);
            let variable = self.variable(id, Some(0), Type::VOID_POINTER);
            self.write(variable, address);
            self.event(EventKind::Allocate(address), object.location);
        }
        let Initializer::Automatic { clear_first, stores } = object.initializer else {
            let is_set = object.register.is_some() || object.size == 0 && object.variable_size.is_none();
            return self.set_parts(id, if is_set { Node::Unknown } else { Node::Undefined(id) });
        };
        // This also makes `int x = x;` quiet, which is why people write it.
        self.set_parts(id, if clear_first { Node::Constant(0) } else { Node::Unknown });
        let scalars = self.scalars(id).unwrap_or_default();
        for store in &unit[stores] {
            let (value, ty) = (self.expression(store.value), unit[store.value].ty);
            let span = store.offset..store.offset + unit.types.size(ty);
            for &(offset, part) in scalars.iter().filter(|(offset, _)| span.contains(offset)) {
                let value = if unit.types.is_scalar(ty) { value } else { self.value(Node::Unknown, part) };
                let variable = self.variable(id, Some(offset), part);
                self.write(variable, value);
            }
        }
    }

    fn cell(&self, place: ExpressionId) -> Cell {
        match self.unit[place].kind {
            ExpressionKind::Object(object) => Cell::Object(object),
            ExpressionKind::Member { field, .. } => Cell::Field(field),
            _ => Cell::Of(self.unit.types.canonical(self.unit[place].ty)),
        }
    }

    /// How many bytes an access to a place is sure to touch.
    fn access_size(&self, place: ExpressionId) -> u64 {
        let types = &self.unit.types;
        let is_bit_field = matches!(self.cell(place), Cell::Field(field) if types.fields[field].bit_field.is_some());
        if is_bit_field { 1 } else { types.size(self.unit[place].ty) }
    }

    /// With `is_needed`, it is a fault if the place has no value.
    pub(super) fn load(&mut self, place: ExpressionId, is_needed: bool) -> Value {
        let rcc_front::Expression { ty, location, .. } = self.unit[place];
        let is_scalar = self.unit.types.is_scalar(ty);
        let value = match self.variables_of(place).as_deref() {
            Some(&[(variable, _)]) if is_scalar => self.read(variable),
            Some(_) => return self.value(Node::Unknown, ty),
            None => {
                let pointer = self.address(place, true);
                return self.load_through(pointer, place, is_needed);
            }
        };
        if is_needed {
            self.event(EventKind::Use(value), location);
        }
        value
    }

    fn load_through(&mut self, pointer: Value, place: ExpressionId, is_needed: bool) -> Value {
        let rcc_front::Expression { ty, location, .. } = self.unit[place];
        self.event(EventKind::Load { pointer, size: self.access_size(place) }, location);
        if let Some(object) = self.root(place)
            && is_needed
        {
            let contents = self.contents(object);
            let is_scalar = self.unit.types.is_scalar(ty);
            self.event(if is_scalar { EventKind::Use(contents) } else { EventKind::Copied(contents) }, location);
        }
        let node = self.constant_in(place).map_or(Node::Load(self.cell(place)), Node::Constant);
        self.value(node, ty)
    }

    /// The value of an integer in a `const` object.
    fn constant_in(&self, place: ExpressionId) -> Option<i64> {
        let (ty, (object, offset)) = (self.unit[place].ty, self.member_path(place)?);
        let size = self.unit.types.size(ty);
        let is_plain = self.unit.types.is_integer(ty) && self.access_size(place) == size && size > 1
            || self.unit[object].size == 1;
        (is_plain
            && !self.unit.types.is_pointer(ty)
            && matches!(&self.unit[object].initializer, Initializer::Static(data) if data.relocations.is_empty()))
        .then_some(())?;
        let bytes = self.unit.constant_bytes(object)?;
        Some(
            bytes
                .get(offset as usize..(offset + size) as usize)?
                .iter()
                .rev()
                .fold(0, |bits, &byte| bits << 8 | i64::from(byte)),
        )
    }

    /// `compute` gives what to store and what to yield, from the old value if `reads`.
    pub(super) fn assign(
        &mut self,
        target: ExpressionId,
        compute: impl FnOnce(&mut Self, Value) -> (Value, Value),
        reads: bool,
    ) -> Value {
        let rcc_front::Expression { ty, location, .. } = self.unit[target];
        if self.variables_of(target).is_some() {
            let old = if reads { self.load(target, true) } else { self.value(Node::Unknown, ty) };
            let (new, result) = compute(self, old);
            self.overwrite(target, new);
            return result;
        }
        let (pointer, size) = (self.address(target, true), self.access_size(target));
        // People build a value in a bit-field or a union by parts.
        let old = if reads {
            self.load_through(pointer, target, matches!(self.cell(target), Cell::Object(_) | Cell::Of(_)))
        } else {
            pointer
        };
        let (value, result) = compute(self, old);
        self.event(EventKind::Store { pointer, size, value }, location);
        self.note_store(target);
        if size == self.unit.types.size(ty) { result } else { self.value(Node::Unknown, ty) }
    }

    fn note_store(&mut self, target: ExpressionId) {
        self.graph.stored_cells.insert(self.cell(target));
        self.root(target).into_iter().for_each(|object| self.set_contents(object, Node::Unknown));
    }

    /// Gives a place a value, with no check of the access.
    pub(super) fn overwrite(&mut self, target: ExpressionId, value: Value) {
        let Some(variables) = self.variables_of(target) else {
            self.address(target, false);
            return self.note_store(target);
        };
        let is_scalar = self.unit.types.is_scalar(self.unit[target].ty);
        for (variable, ty) in variables {
            let value = if is_scalar { value } else { self.value(Node::Unknown, ty) };
            self.write(variable, value);
        }
    }

    /// The address of a place. Unless that `is_accessed` at once, anything may store through it later.
    pub(super) fn address(&mut self, place: ExpressionId, is_accessed: bool) -> Value {
        let unit = self.unit;
        let node = match unit[place].kind {
            ExpressionKind::Object(object) | ExpressionKind::CompoundLiteral(object) => {
                if matches!(unit[place].kind, ExpressionKind::CompoundLiteral(_)) {
                    self.declare(object);
                } else if !is_accessed && unit[object].storage == Storage::Automatic {
                    self.set_contents(object, Node::Unknown);
                }
                if unit[object].variable_size.is_some() {
                    let variable = self.variable(object, Some(0), Type::VOID_POINTER);
                    return self.read(variable);
                }
                Node::Object(object)
            }
            ExpressionKind::String(string) => Node::String(string),
            ExpressionKind::Function(function) => {
                self.graph.mentioned.extend(unit[function].body.is_some().then_some(function));
                Node::Function(function)
            }
            ExpressionKind::Dereference(pointer) => return self.pointer(pointer, is_accessed),
            ExpressionKind::Member { base, field } if unit[base].kind.is_place() => {
                Node::Member(self.address(base, is_accessed), field)
            }
            _ => {
                unit.for_each_operand(place, |operand| _ = self.expression(operand));
                Node::Unknown
            }
        };
        self.value(node, Type::VOID_POINTER)
    }

    pub(super) fn pointer(&mut self, expression: ExpressionId, is_accessed: bool) -> Value {
        self.moved_pointer(expression, is_accessed, false)
    }

    /// With `moves_again`, the pointer is not yet a subscript, as in `(a - 1)[i]`.
    fn moved_pointer(&mut self, expression: ExpressionId, is_accessed: bool, moves_again: bool) -> Value {
        let unit = self.unit;
        match unit[expression].kind {
            ExpressionKind::AddressOf(place) => self.address(place, is_accessed),
            ExpressionKind::Convert(inner) if unit.types.is_pointer(unit[inner].ty) => {
                self.moved_pointer(inner, is_accessed, self.decayed_array(expression).is_none())
            }
            ExpressionKind::Offset { pointer, bytes } => {
                let (array, bytes) = (self.moved_pointer(pointer, is_accessed, true), self.expression(bytes));
                if !moves_again && let Some(ty) = self.decayed_array(pointer) {
                    self.event(EventKind::Subscript { array, ty, bytes, is_accessed }, unit[expression].location);
                }
                self.value(Node::Offset(array, bytes), Type::VOID_POINTER)
            }
            _ => self.expression(expression),
        }
    }

    /// The type of the array that a pointer has decayed from.
    fn decayed_array(&self, pointer: ExpressionId) -> Option<Type> {
        let (unit, types) = (self.unit, &self.unit.types);
        let ty = match unit[pointer].kind {
            _ if unit[pointer].flags.has(ExpressionFlags::CAST) => return None,
            ExpressionKind::AddressOf(place) => unit[place].ty,
            // A row of an array of arrays, or what a pointer to an array points to.
            ExpressionKind::Convert(row) => types.pointee(unit[row].ty)?,
            _ => return None,
        };
        let is_decay = types.is_array(ty)
            && types.target(ty).map(|it| types.canonical(it))
                == types.pointee(unit[pointer].ty).map(|it| types.canonical(it));
        is_decay.then_some(ty)
    }
}
