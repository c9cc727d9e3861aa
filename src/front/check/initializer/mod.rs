//! Initializers (6.7.9) and compound literals (6.5.2.5).
//!
//! The parser feeds braces, designators and expressions to an [`InitializerState`] as it reads them. That follows the
//! *current object* with a stack of frames, and collects stores in the order of their addresses.

mod cursor;
mod stores;

use rcc_base::{Location, Name, Standard};

pub use self::cursor::InitializerState;
use super::Checker;
use super::declaration::{Specifiers, StorageClass};
use crate::constant::fold;
use crate::{
    Address, ArrayLength, ExpressionFlags, ExpressionId, ExpressionKind, Initializer, ObjectId, Qualifiers, StaticData,
    Storage, Store, Type,
};

/// An automatic object with more constant stores than this is copied from an image instead.
const MOST_CONSTANT_STORES: usize = 8;

impl StaticData {
    fn has_label_address(&self) -> bool {
        self.relocations.iter().any(|relocation| matches!(relocation.target, Address::Label(_)))
    }
}

impl Checker<'_> {
    /// Starts the initializer of an object. Without one, the initializer is read and dropped.
    pub fn begin_initializer(&mut self, object: Option<ObjectId>, location: Location) -> InitializerState {
        let Some(object) = object else { return InitializerState::new(Type::ERROR, false, false) };
        let (types, it) = (self.types(), &self.unit[object]);
        if !types.is_complete(it.ty) && !types.is_array(it.ty) {
            let subject =
                if it.name.is_empty() { "compound literal".to_owned() } else { format!("variable '{}'", it.name) };
            self.error(location, format!("{subject} has initializer but incomplete type"));
            self.unit[object].ty = Type::ERROR;
        }
        let it = &self.unit[object];
        InitializerState::new(it.ty, it.storage != Storage::Automatic, self.objects[object].is_constexpr)
    }

    pub fn finish_initializer(&mut self, object: Option<ObjectId>, state: InitializerState) {
        let Some(object) = object else { return };
        let (ty, location) = (self.unit[object].ty, self.unit[object].location);
        if self.types().has_variable_size(ty) && (state.length > 0 || !state.stores.is_empty()) {
            return self.error(location, "variable-sized object may not be initialized");
        }
        if let Some(element) = self.types().target(ty)
            && self.types().is_unsized_array(ty)
        {
            self.unit[object].ty = self.unit.types.array_of(element, ArrayLength::Fixed(state.length));
        }
        self.unit[object].size = state.extent;
        self.lay_out(object);
        let stores = state.stores.into_vec();
        stores.iter().for_each(|store| self.lint_initial_value(object, store.value));
        self.unit[object].initializer = if self.unit[object].storage == Storage::Automatic {
            self.automatic_initializer(object, stores)
        } else {
            Initializer::Static(Box::new(self.static_data(&stores)))
        };
    }

    fn static_data(&mut self, stores: &[Store]) -> StaticData {
        let mut data = StaticData::default();
        for &store in stores {
            if self.evaluator().store(&mut data, store).is_some() {
                self.check_constant_overflow(store.value);
            } else if !self.is_error(store.value) {
                self.error(self.location_of(store.value), "initializer element is not constant");
            }
        }
        self.body.has_static_label_address |= data.has_label_address();
        data
    }

    fn automatic_initializer(&mut self, object: ObjectId, mut stores: Vec<Store>) -> Initializer {
        if let Some(value) = self.constant_image(object, &stores) {
            return Initializer::Automatic {
                clear_first: false,
                stores: self.unit.list([Store { offset: 0, bit_field: None, value, is_big_endian: false }]),
            };
        }
        let mut end = 0;
        let (mut has_gaps, mut has_overlaps) = (false, false);
        for &store in &stores {
            let span = stores::span(&self.unit, store);
            has_gaps |= span.start > end || store.bit_field.is_some();
            has_overlaps |= span.start < end;
            end = span.end.max(end);
        }
        let it = &self.unit[object];
        let is_zero = |store: &Store| self.unit.constant(store.value) == Some(0);
        let clear_first = has_gaps
            || end < 8 * u128::from(it.size)
            || self.types().has_variable_size(it.ty)
            || stores.len() > MOST_CONSTANT_STORES && stores.iter().all(is_zero);
        if clear_first && !has_overlaps {
            stores.retain(|store| !is_zero(store));
        }
        Initializer::Automatic { clear_first, stores: self.unit.list(stores) }
    }

    /// A load of a static object that holds the stores, if they are many, dense and all constant.
    fn constant_image(&mut self, object: ObjectId, stores: &[Store]) -> Option<ExpressionId> {
        let it = &self.unit[object];
        let (ty, size, location) = (it.ty, it.size, it.location);
        let count = stores.iter().filter(|store| self.unit.constant(store.value) != Some(0)).count();
        if count <= MOST_CONSTANT_STORES || size > 32 * count as u64 {
            return None;
        }
        // A real that is not yet folded depends on the floating-point environment, or changes it.
        let is_unfolded_real = |store: &Store| {
            self.types().is_real(self.type_of(store.value)) && self.unit.constant(store.value).is_none()
        };
        let mut data = StaticData::default();
        stores.iter().try_for_each(|&store| self.evaluator().store(&mut data, store))?;
        if data.has_label_address() || stores.iter().any(is_unfolded_real) {
            return None;
        }
        let image = self.new_object(Name::EMPTY, ty.unqualified().with(Qualifiers::CONST), Storage::Static, location);
        self.give_unique_symbol(image, "__image");
        self.unit[image].initializer = Initializer::Static(Box::new(data));
        Some(self.read(image, location))
    }

    /// The object of a compound literal, to be initialized.
    pub fn compound_literal_object(&mut self, specifiers: &Specifiers, mut ty: Type, location: Location) -> ObjectId {
        self.since(Standard::C99, location, "compound literals");
        if self.types().has_variable_size(ty) || self.types().is_function(ty) {
            self.error(location, "compound literal has variable size or function type");
            ty = Type::ERROR;
        }
        if specifiers.is_constexpr {
            ty = ty.with(Qualifiers::CONST);
        }
        let storage = match specifiers.storage {
            _ if specifiers.is_thread_local => Storage::Thread,
            Some(StorageClass::Static) => Storage::Static,
            _ if self.scopes.is_at_file_scope() || specifiers.is_constexpr => Storage::Static,
            _ => Storage::Automatic,
        };
        let object = self.new_object(Name::EMPTY, ty, storage, location);
        let facts = &mut self.objects[object];
        (facts.alignment, facts.is_constexpr) = (specifiers.alignment, specifiers.is_constexpr);
        facts.is_register = specifiers.storage == Some(StorageClass::Register);
        if storage != Storage::Automatic {
            self.give_unique_symbol(object, "__compound_literal");
        }
        object
    }

    /// The place of an initialized compound literal, whose type has the lengths that are pending since `mark`.
    pub fn compound_literal(&mut self, object: ObjectId, mark: usize, location: Location) -> ExpressionId {
        if self.unit[object].storage != Storage::Automatic {
            self.drop_lengths(mark);
            return self.place_of(object, location);
        }
        self.body.compound_literals += 1;
        let literal = self.node(ExpressionKind::CompoundLiteral(object), self.unit[object].ty, location);
        if self.length_mark() <= mark {
            return literal;
        }
        let address = self.address_of(literal);
        let address = self.after_lengths(mark, address);
        self.dereference(address, location)
    }

    /// `constexpr` needs constants that their conversion leaves unchanged.
    fn check_constexpr_value(&mut self, source: ExpressionId, converted: ExpressionId) {
        let (types, from, to) = (self.types(), self.type_of(source), self.type_of(converted));
        let is_changed = |before, after| match types.is_integer(to) {
            true => self.number_of(before, from) != self.number_of(after, to),
            false => fold::convert(types, before, from, to).is_some_and(|outcome| outcome.inexact),
        };
        let is_pure_integer = types.is_integer(from) && !self.has_flag(source, ExpressionFlags::IMPURE);
        let problem = match (self.unit.constant(source), self.unit.constant(converted)) {
            _ if types.is_vast(from) || types.is_vast(to) => {
                let evaluator = self.evaluator();
                if evaluator.vast(source) == evaluator.vast(converted) {
                    return;
                }
                "initializer not representable in type of object"
            }
            (_, bits) if types.is_pointer(to) && bits != Some(0) => "pointer initializer is not null",
            (bits, _) if types.is_integer(to) && (bits.is_none() || !is_pure_integer) => {
                "integer initializer is not an integer constant expression"
            }
            (Some(before), Some(after)) if is_changed(before, after) => {
                "initializer not representable in type of object"
            }
            _ => return,
        };
        self.error(self.location_of(source), format!("'constexpr' {problem}"));
    }
}
