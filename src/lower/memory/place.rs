//! Finds the place that an expression designates, with its alignment and what it may alias.

use rcc_front::{ExpressionId, ExpressionKind, FieldId, Object, ObjectId, Storage, Type};
use rcc_machine::{Code, Mode, Register};
use rcc_rtl::{Op, Value, ValueKind};

use super::{Memory, Place};
use crate::body::Lowering;

impl Lowering<'_, '_> {
    pub fn place(&mut self, id: ExpressionId) -> Place {
        let expression = &self.unit[id];
        let ty = expression.ty;
        let mut place = match expression.kind {
            ExpressionKind::Object(object) => self.object(object),
            ExpressionKind::Function(function) => Place::Memory(Memory::new(self.function_address(function), 1)),
            ExpressionKind::String(string) => {
                let symbol = self.symbols.string(string);
                Place::Memory(Memory::new(self.rtl.symbol_address(symbol, 0), self.unit[string].element_size.into()))
            }
            ExpressionKind::CompoundLiteral(object) => {
                self.compound_literal(object);
                self.object(object)
            }
            ExpressionKind::Dereference(pointer) => {
                let memory = self.pointed_to(pointer, ty);
                self.check_dereference(id, memory);
                Place::Memory(memory)
            }
            ExpressionKind::Member { base, field } => self.member(base, field),
            ExpressionKind::ComplexPart { base, index } => {
                Place::Memory(self.memory(base).at(u64::from(index) * self.types.size(ty)))
            }
            ExpressionKind::VectorElement { base, index } => {
                let (vector, size) = (self.memory(base), self.types.size(ty));
                let index = self.scalar(index);
                let bytes = self.rtl.binary_constant(Code::Mult, index, size as i64);
                Place::Memory(self.displaced(Memory { alignment: vector.at(size).alignment, ..vector }, bytes))
            }
            _ => {
                let value = self.value(id);
                Place::Memory(self.spill(value, ty))
            }
        };
        if let Place::Memory(memory) | Place::BitField(memory, _) = &mut place {
            let has_volatile_member = self.types.record(ty).is_some_and(|record| record.has_volatile_member);
            memory.has_volatile_part = has_volatile_member;
            memory.is_volatile |= ty.is_volatile();
            memory.may_alias |= self.types.may_alias(ty);
        }
        place
    }

    /// The memory of a place, or of a temporary that holds a value.
    pub fn memory(&mut self, id: ExpressionId) -> Memory {
        match self.place(id) {
            Place::Memory(memory) => Memory { is_temporary: false, ..memory },
            _ => {
                self.error(self.unit[id].location, "a bit-field or a global register variable has no address");
                self.temporary(self.unit[id].ty)
            }
        }
    }

    pub fn address(&mut self, memory: Memory) -> Value {
        if memory.offset == 0 { memory.base } else { self.rtl.offset(memory.base, memory.offset) }
    }

    pub fn object(&mut self, id: ObjectId) -> Place {
        let object = &self.unit[id];
        if let Some(register) = self.home_register(id) {
            return Place::Register(register);
        }
        Place::Memory(match object.storage {
            Storage::Automatic | Storage::Register => self.automatic(id),
            Storage::Static | Storage::Thread => {
                let symbol = self.symbols.object(id);
                let alignment = object.alignment.max(self.symbols.module[symbol].sure_alignment(self.target) as u32);
                let mut address = self.rtl.symbol_address(symbol, 0);
                if object.storage == Storage::Thread && self.is_optimizing() {
                    address = self.rtl.value(Op::ThreadAddress, self.word, &[address]);
                }
                Memory::new(address, alignment)
            }
        })
    }

    /// The register that a variable *is*: one that is never allocated, such as a global register variable's or the
    /// stack pointer. Any other register variable is in its register only when it is an operand of an asm.
    pub fn home_register(&mut self, id: ObjectId) -> Option<Register> {
        let register = self.symbols.register(id)?;
        let unallocated = self.input.machine.fixed_registers() | self.symbols.module.reserved_registers;
        Some(register).filter(|&register| unallocated.contains(register))
    }

    pub fn automatic(&mut self, id: ObjectId) -> Memory {
        self.unmentioned.take_if(|object| *object == id);
        let object = &self.unit[id];
        let address = self.local(id);
        if object.variable_size.is_some() {
            let address = self.load_scalar(Memory::new(address, self.word.bytes()), Type::VOID_POINTER);
            return Memory::new(address, object.alignment);
        }
        // A parameter that came by reference is only as aligned as its type.
        let alignment = if self.rtl.is_variable(address) { object.alignment } else { self.local_alignment(object) };
        let is_scalable = self.types.scalable(object.ty).is_some();
        if is_scalable && !matches!(self.rtl.kind(address), ValueKind::Frame(slot, _) if self.rtl[slot].is_scalable) {
            self.error(
                object.location,
                "a vector variable cannot be shared with a nested function, or guarded by a sanitizer",
            );
        }
        Memory { holds_whole_registers: is_scalable && !object.is_address_taken, ..Memory::new(address, alignment) }
    }

    /// The address of an automatic object's slot.
    pub fn local(&mut self, id: ObjectId) -> Value {
        if let Some(address) = self.locals.get(&id).copied().or_else(|| self.outer_local(id)) {
            return address;
        }
        let object = &self.unit[id];
        let address = match object.variable_size {
            Some(_) => self.temporary(Type::VOID_POINTER).base,
            None => self.new_slot(object.size, self.local_alignment(object)).base,
        };
        self.mark_scalable(address, object.ty);
        if object.variable_size.is_none() {
            self.assess(address, object.ty, object.is_address_taken);
        }
        self.locals.insert(id, address);
        address
    }

    /// One that is larger than a word lives until the end of the statement.
    pub fn temporary(&mut self, ty: Type) -> Memory {
        let size = self.types.size(ty);
        let memory = self.new_slot(size, self.slot_alignment(ty, self.types.alignment(ty)));
        self.mark_scalable(memory.base, ty);
        // What is larger than two words is passed and returned by its address.
        self.assess(memory.base, ty, size > 2 * u64::from(self.word.bytes()));
        if let ValueKind::Frame(slot, _) = self.rtl.kind(memory.base)
            && size > u64::from(self.word.bytes())
            && self.marks_lives()
            && self.scopes.is_open()
        {
            self.start_life(slot);
            self.lifetimes.temporaries.push(slot);
        }
        memory
    }

    fn mark_scalable(&mut self, address: Value, ty: Type) {
        if let (Some(_), ValueKind::Frame(slot, _)) = (self.types.scalable(ty), self.rtl.kind(address)) {
            self.rtl[slot].is_scalable = true;
        }
    }

    pub fn new_slot(&mut self, size: u64, alignment: u32) -> Memory {
        let slot = self.rtl.new_local(size, alignment.into());
        Memory { is_temporary: true, ..Memory::new(self.rtl.frame_address(slot, 0), alignment) }
    }

    pub fn local_alignment(&self, object: &Object) -> u32 {
        self.slot_alignment(object.ty, object.alignment)
    }

    /// An aggregate starts on a word, so that it can be copied and passed by words.
    fn slot_alignment(&self, ty: Type, required: u32) -> u32 {
        if self.types.mode(ty) == Mode::BLK { required.max(self.word.bytes()) } else { required }
    }

    fn member(&mut self, base: ExpressionId, id: FieldId) -> Place {
        let mut record = self.memory(base);
        let field = &self.types.fields[id];
        if field.bit_field.is_some() {
            return Place::BitField(record, id);
        }
        record.may_alias |= self.types.records[field.record].is_union;
        // Members are told apart by their offsets alone. That keeps working the many programs that reach a common
        // header through several structure types.
        record.member_tag = u16::try_from(field.offset + 1).unwrap_or(0);
        record.is_big_endian = self.types.is_big_endian(id);
        Place::Memory(record.at(field.offset))
    }

    /// The object of type `ty` that a pointer points to. An element of an array inherits what is known of the array,
    /// which may be packed or part of a union.
    pub fn pointed_to(&mut self, pointer: ExpressionId, ty: Type) -> Memory {
        let alignment = self.types.alignment(ty);
        match self.unit[pointer].kind {
            ExpressionKind::Offset { pointer, bytes } => {
                let start = self.pointed_to(pointer, ty);
                let bytes = self.scalar(bytes);
                self.displaced(start, bytes)
            }
            ExpressionKind::Convert(operand) if self.types.is_pointer(self.unit[operand].ty) => {
                Memory { member_tag: 0, ..self.pointed_to(operand, ty) }
            }
            ExpressionKind::AddressOf(place) => {
                let whole = Memory { is_volatile: false, ..self.memory(place) };
                let whole_type = self.unit[place].ty;
                let element = if self.types.is_array(whole_type) { self.types.target(whole_type) } else { None };
                if self.types.canonical(element.unwrap_or(whole_type)) != self.types.canonical(ty) {
                    // A pun in plain sight does what its author meant.
                    let [inner, wanted] =
                        [whole_type, ty].map(|ty| self.types.canonical(self.types.innermost_element(ty)));
                    let is_big_endian = whole.is_big_endian && inner == wanted;
                    let alignment = if is_big_endian { whole.alignment.min(alignment) } else { alignment };
                    return Memory { alignment, is_big_endian, ..whole.untyped() };
                }
                // An array of bytes may be the storage of anything.
                let member_tag = if element.is_some() && self.types.size(ty) > 1 { whole.member_tag } else { 0 };
                Memory { alignment: whole.alignment.min(alignment), member_tag, ..whole }
            }
            _ => Memory::new(self.scalar(pointer), alignment),
        }
    }

    /// Moves by a distance that keeps the alignment.
    fn displaced(&mut self, memory: Memory, bytes: Value) -> Memory {
        if let Some(bytes) = self.rtl.integer(bytes) {
            return Memory { offset: memory.offset.wrapping_add(bytes), ..memory };
        }
        // A constant base takes the offset for nothing. Otherwise it is added last, where an access can absorb it.
        if self.rtl.is_variable(memory.base) {
            return Memory { base: self.rtl.binary(Code::Plus, memory.base, bytes), ..memory };
        }
        let start = self.address(memory);
        Memory { base: self.rtl.binary(Code::Plus, start, bytes), offset: 0, ..memory }
    }
}
