//! The initializers of automatic objects.

use rcc_front::{Initializer, ObjectId, Storage, Store};
use rcc_machine::Mode;

use super::{Destination, Exposure, Memory, Place};
use crate::body::Lowering;

/// With this many constants, copying an image is shorter than storing them.
const IMAGE_THRESHOLD: usize = 12;
/// An image must not be mostly zeros: it may have this many bytes for each constant.
const IMAGE_BYTES_PER_CONSTANT: u64 = 16;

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
        for store in stores {
            match store.bit_field {
                None => self.value_into(store.value, Destination { memory: memory.at(store.offset), exposure }),
                Some(field) => {
                    let value = self.scalar(store.value);
                    self.store_bit_field(memory.at(store.offset - self.types.fields[field].offset), field, value);
                }
            }
        }
    }

    /// Zeroes whatever the object's initializer might leave unset, padding included.
    pub fn clear_local(&mut self, id: ObjectId) {
        let object = &self.unit[id];
        let is_set = match object.initializer {
            Initializer::Automatic { clear_first, .. } => clear_first || !self.is_aggregate(object.ty),
            _ => object.storage != Storage::Automatic,
        };
        if is_set || object.stays_uninitialized || object.register.is_some() {
            return;
        }
        let memory = self.automatic(id);
        if self.types.mode(object.ty) == Mode::BLK {
            self.clear(memory, id);
        } else {
            let mode = self.mode(object.ty);
            let zero = self.rtl.constant(mode, 0);
            self.store_scalar(memory, object.ty, zero);
        }
    }

    fn clear(&mut self, memory: Memory, id: ObjectId) {
        let object = &self.unit[id];
        let size = match object.variable_size {
            Some(size) => self.scalar(size),
            None => self.word_constant(object.size),
        };
        let zero = self.int_constant(0);
        self.fill(memory, zero, size);
    }

    /// The bytes of an object, if they are all known and are better copied than stored.
    fn constant_image(&self, stores: &[Store], size: u64) -> Option<Vec<u8>> {
        if stores.len() < IMAGE_THRESHOLD || size > stores.len() as u64 * IMAGE_BYTES_PER_CONSTANT {
            return None;
        }
        let mut image = vec![0; size as usize];
        for store in stores {
            let bits = self.unit.constant(store.value).filter(|_| store.bit_field.is_none())?;
            let length = self.types.size(self.unit[store.value].ty) as usize;
            image.get_mut(store.offset as usize..)?.get_mut(..length)?.copy_from_slice(&bits.to_le_bytes()[..length]);
        }
        Some(image)
    }
}
