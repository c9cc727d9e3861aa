//! The stores of an initializer, ordered by address. A later store replaces those that it covers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::{Store, TranslationUnit};

/// The bits that a store writes.
pub fn span(unit: &TranslationUnit, store: Store) -> Range<u128> {
    let start = 8 * u128::from(store.offset);
    match store.bit_field.and_then(|field| unit.types.fields[field].bit_field) {
        Some(bits) => start + u128::from(bits.shift)..start + u128::from(bits.shift) + u128::from(bits.width),
        None => start..start + 8 * u128::from(unit.types.size(unit[store.value].ty)),
    }
}

/// A store's first bit and its end, and a serial number that tells apart the stores of no size.
type Position = (u128, Reverse<u128>, usize);

/// A store that is partly overridden, such as a string, stays and comes before the store that overrides it.
#[derive(Default)]
pub struct Stores {
    /// The stores up to the last time that a designator went back.
    sorted: BTreeMap<Position, Store>,
    serial: usize,
    /// Those since then, which are all of most initializers.
    tail: Vec<Store>,
    /// No store reaches past this bit.
    end: u128,
}

impl Stores {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.sorted.len() + self.tail.len()
    }

    pub fn into_vec(mut self) -> Vec<Store> {
        self.tail.splice(..0, self.sorted.into_values());
        self.tail
    }

    pub fn insert(&mut self, unit: &TranslationUnit, store: Store) {
        let bits = span(unit, store);
        if bits.start >= self.end {
            self.tail.push(store);
        } else {
            self.remove_within(unit, &bits);
            self.sort_in(unit, store);
        }
        self.end = self.end.max(bits.end);
    }

    /// A store that writes some of these bits.
    pub fn overlapping(&mut self, unit: &TranslationUnit, bits: &Range<u128>) -> Option<Store> {
        if bits.start >= self.end || bits.is_empty() {
            return None;
        }
        std::mem::take(&mut self.tail).into_iter().for_each(|store| self.sort_in(unit, store));
        let (position, &store) = self.sorted.range(..(bits.end, Reverse(u128::MAX), 0)).next_back()?;
        (position.1.0 > bits.start).then_some(store)
    }

    pub fn discard(&mut self, unit: &TranslationUnit, offset: u64, size: u64) {
        let start = 8 * u128::from(offset);
        if start < self.end {
            self.remove_within(unit, &(start..start + 8 * u128::from(size)));
        }
    }

    fn sort_in(&mut self, unit: &TranslationUnit, store: Store) {
        let bits = span(unit, store);
        self.serial += 1;
        self.sorted.insert((bits.start, Reverse(bits.end), self.serial), store);
    }

    fn remove_within(&mut self, unit: &TranslationUnit, bits: &Range<u128>) {
        std::mem::take(&mut self.tail).into_iter().for_each(|store| self.sort_in(unit, store));
        let first = (bits.start, Reverse(bits.end), 0);
        while let Some((&position, _)) = self.sorted.range(first..).next().filter(|(key, _)| key.0 < bits.end) {
            self.sorted.remove(&position);
        }
    }
}
