//! Places: finding them, reading them and writing them.

mod access;
mod assignment;
mod atomic;
mod bit_field;
mod byte_order;
mod initializer;
mod place;
mod risk;
mod volatile;

use rcc_front::{FieldId, ObjectId};
use rcc_machine::{Mode, Register};
use rcc_rtl::{Access, Value};

/// An address, and what is known of the memory there.
#[derive(Clone, Copy)]
pub struct Memory {
    pub base: Value,
    /// Kept apart from the base, so that a chain of members costs one addition.
    pub offset: i64,
    pub alignment: u32,
    pub is_volatile: bool,
    /// It is a record with a volatile member, so a copy of the whole is volatile.
    pub has_volatile_part: bool,
    /// An access here may alias one of any type.
    pub may_alias: bool,
    pub member_tag: u16,
    /// The numbers here have their highest byte first.
    pub is_big_endian: bool,
    /// It is the whole of a temporary that nothing else refers to.
    pub is_temporary: bool,
    /// It is a vector variable whose address is never taken, so that nothing depends on how its fields are laid out.
    pub holds_whole_registers: bool,
}

impl Memory {
    pub fn new(base: Value, alignment: u32) -> Memory {
        Memory {
            base,
            offset: 0,
            alignment,
            is_volatile: false,
            has_volatile_part: false,
            may_alias: false,
            member_tag: 0,
            is_big_endian: false,
            is_temporary: false,
            holds_whole_registers: false,
        }
    }

    /// Whether each access to it as a whole must be made, once.
    pub fn is_watched(self) -> bool {
        self.is_volatile || self.has_volatile_part
    }

    /// The same memory, without the promises that a type makes about aliasing.
    pub fn untyped(self) -> Memory {
        Memory { may_alias: true, member_tag: 0, ..self }
    }

    /// The part that starts `offset` bytes in.
    pub fn at(self, offset: u64) -> Memory {
        let alignment = self.alignment.min(1 << offset.trailing_zeros().min(31));
        Memory { offset: self.offset.wrapping_add(offset as i64), alignment, is_temporary: false, ..self }
    }

    /// An access that may alias any other.
    pub fn access(self, mode: Mode) -> Access {
        let limit = if mode == Mode::BLK { 16 } else { mode.bytes() };
        let alignment_log2 = self.alignment.clamp(1, limit).ilog2() as u8;
        Access { mode, alignment_log2, volatile: self.is_volatile, ..Access::default() }
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Memory(Memory),
    /// The record, and the field within it.
    BitField(Memory, FieldId),
    /// A global register variable.
    Register(Register),
}

/// Where an aggregate is to be put.
#[derive(Clone, Copy)]
pub struct Destination {
    pub memory: Memory,
    pub exposure: Exposure,
}

/// Whether a function could see a destination, in which case it must not be asked to build its result there.
#[derive(Clone, Copy)]
pub enum Exposure {
    Private,
    /// It is part of an object that is being initialized, and private until the initializer mentions that.
    IfMentioned(ObjectId),
    Shared,
}

impl Destination {
    pub fn private(memory: Memory) -> Destination {
        Destination { memory, exposure: Exposure::Private }
    }
}
