//! The initializers of automatic objects.

use rcc_front::{Initializer, ObjectId, Storage, Store};
use rcc_machine::{Code, Mode};
use rcc_rtl::Edge;

use super::{Destination, Exposure, Memory, Place};
use crate::body::Lowering;

/// With this many constants, copying an image is shorter than storing them.
const IMAGE_THRESHOLD: usize = 12;
/// An image must not be mostly zeros: it may have this many bytes for each constant.
const IMAGE_BYTES_PER_CONSTANT: u64 = 16;

/// The stores of a range become a loop if there are this many copies, each of at most this many stores.
const LEAST_COPIES: usize = 32;
const MOST_STORES_PER_COPY: usize = 64;

/// How many stores at the front are repeated at a steady distance, and how often. Only a range gives two stores the same
/// expression, and then it has no side effects.
fn repetition(stores: &[Store]) -> Option<(usize, usize)> {
    (1..=MOST_STORES_PER_COPY.min(stores.len() / LEAST_COPIES)).find_map(|period| {
        let stride = stores[period].offset - stores[0].offset;
        let is_copy = |(earlier, later): &(&Store, &Store)| {
            (earlier.value, earlier.bit_field, earlier.offset + stride) == (later.value, later.bit_field, later.offset)
        };
        let count = 1 + stores.iter().zip(&stores[period..]).take_while(is_copy).count() / period;
        (count >= LEAST_COPIES && stride > 0).then_some((period, count))
    })
}

impl Lowering<'_, '_> {
    pub fn initialize(&mut self, id: ObjectId) {
        let object = &self.unit[id];
        let Initializer::Automatic { clear_first, stores } = object.initializer else { return };
        let stores = &self.unit[stores];
        if let (Some(register), [store]) = (self.home_register(id), stores) {
            let value = self.value(store.value);
            return self.store(Place::Register(register), object.ty, value);
        }
        let mut memory = self.automatic(id);
        memory.is_volatile = object.ty.is_volatile();
        // A store does not say which member of a union it is for.
        memory.may_alias = self.is_aggregate(object.ty) || self.types.may_alias(object.ty);

        if let Some(image) = self.constant_image(stores, object.size) {
            let literal = self.symbols.module.literal(image, 1);
            let (source, size) = (Memory::new(self.rtl.symbol_address(literal, 0), 1), self.word_constant(object.size));
            return self.copy(memory, source, size);
        }
        if clear_first {
            self.clear(memory, id);
        }
        let exposure = match () {
            _ if !object.is_address_taken => Exposure::Private,
            // After a jump back, or in a compound literal, an earlier round may have given the address away.
            _ if self.scopes.has_label || object.name.is_empty() => Exposure::Shared,
            _ => Exposure::IfMentioned(id),
        };
        self.unmentioned = Some(id);
        let mut rest = stores;
        while let [first, later @ ..] = rest {
            rest = match repetition(rest) {
                Some((period, count)) => {
                    self.repeat_stores(&rest[..period], rest[period].offset - first.offset, count, memory);
                    &rest[period * count..]
                }
                None => {
                    self.initial_store(first, Destination { memory, exposure });
                    later
                }
            };
        }
    }

    fn initial_store(&mut self, store: &Store, whole: Destination) {
        match store.bit_field {
            None => {
                let memory = Memory { is_big_endian: store.is_big_endian, ..whole.memory.at(store.offset) };
                self.value_into(store.value, Destination { memory, ..whole });
            }
            Some(field) => {
                let (value, record) =
                    (self.value(store.value), whole.memory.at(store.offset - self.types.fields[field].offset));
                self.store(super::Place::BitField(record, field), self.types.fields[field].ty, value);
            }
        }
    }

    /// Does the stores `count` times in a loop, `stride` bytes further each time.
    fn repeat_stores(&mut self, stores: &[Store], stride: u64, count: usize, memory: Memory) {
        if !self.is_reachable() {
            return;
        }
        let (turn, end) = (self.rtl.new_block(), self.rtl.new_block());
        let offset = self.rtl.add_parameter(turn, self.word);
        let (zero, size) = (self.word_constant(0), self.word_constant(stride * count as u64));
        self.jump(turn, &[zero]);
        self.place_block(turn);
        let base = self.rtl.binary(Code::Plus, memory.base, offset);
        let memory = Memory { base, alignment: memory.at(stride).alignment, ..memory };
        stores.iter().for_each(|store| self.initial_store(store, Destination { memory, exposure: Exposure::Shared }));
        let (next, leaving) = (self.rtl.offset(offset, stride as i64), 1.0 / count as f32);
        self.branch(Code::Ne, next, size, Edge::new(turn, &[next], 1.0 - leaving), Edge::new(end, &[], leaving));
        self.start(end);
    }

    /// Zeroes whatever the object's initializer might leave unset, padding included.
    pub fn fill_local(&mut self, id: ObjectId, byte: u8) {
        let object = &self.unit[id];
        let is_set = match object.initializer {
            Initializer::Automatic { clear_first, .. } => clear_first || !self.is_aggregate(object.ty),
            _ => object.storage != Storage::Automatic,
        };
        if is_set || object.stays_uninitialized || object.register.is_some() {
            return;
        }
        let memory = self.automatic(id);
        // As in GCC, a pattern is for no object that is initialized, nor for a truth value, which could not hold it.
        let is_initialized = matches!(object.initializer, Initializer::Automatic { .. });
        let byte = if is_initialized || self.types.canonical(object.ty) == rcc_front::Type::BOOL { 0 } else { byte };
        if let Some(vector) = self.types.scalable(object.ty) {
            let filled = self.filled_vector(vector, byte);
            self.store_scalar(memory, object.ty, filled);
        } else if self.types.mode(object.ty) == Mode::BLK || byte != 0 {
            self.fill_object(memory, id, byte);
        } else {
            let mode = self.mode(object.ty);
            let zero = self.rtl.constant(mode, 0);
            self.store_scalar(memory, object.ty, zero);
        }
    }

    fn clear(&mut self, memory: Memory, id: ObjectId) {
        self.fill_object(memory, id, 0);
    }

    fn fill_object(&mut self, memory: Memory, id: ObjectId, byte: u8) {
        let object = &self.unit[id];
        let size = match object.variable_size {
            Some(size) => self.scalar(size),
            None => self.word_constant(object.size),
        };
        let byte = self.int_constant(byte.into());
        self.fill(memory, byte, size);
    }

    /// The bytes of an object, if they are all known and are better copied than stored.
    fn constant_image(&self, stores: &[Store], size: u64) -> Option<Vec<u8>> {
        if stores.len() < IMAGE_THRESHOLD || size > stores.len() as u64 * IMAGE_BYTES_PER_CONSTANT {
            return None;
        }
        let mut image = vec![0; size as usize];
        for store in stores {
            let bits = self.unit.constant(store.value)?;
            if store.bit_field.is_some() || store.is_big_endian {
                return None;
            }
            let length = self.types.size(self.unit[store.value].ty) as usize;
            image.get_mut(store.offset as usize..)?.get_mut(..length)?.copy_from_slice(&bits.to_le_bytes()[..length]);
        }
        Some(image)
    }
}
