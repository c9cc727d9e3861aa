//! The stores of an initializer, ordered by address. A later store replaces those that it covers.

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

/// A store that is partly overridden, such as a string, stays and comes before the store that overrides it.
#[derive(Default)]
pub struct Stores {
    list: Vec<Store>,
    /// No store reaches past this bit.
    end: u128,
}

impl Stores {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn into_vec(self) -> Vec<Store> {
        self.list
    }

    /// The positions of the stores that lie wholly within `bits`.
    fn within(&self, unit: &TranslationUnit, bits: &Range<u128>) -> Range<usize> {
        let is_before = |old: Range<u128>| old.start < bits.start || old.start == bits.start && old.end > bits.end;
        let first = self.list.partition_point(|&old| is_before(span(unit, old)));
        first..first + self.list[first..].iter().take_while(|&&old| span(unit, old).start < bits.end).count()
    }

    pub fn insert(&mut self, unit: &TranslationUnit, store: Store) {
        let bits = span(unit, store);
        if bits.start >= self.end {
            self.list.push(store);
        } else {
            self.list.splice(self.within(unit, &bits), [store]);
        }
        self.end = self.end.max(bits.end);
    }

    pub fn discard(&mut self, unit: &TranslationUnit, offset: u64, size: u64) {
        let start = 8 * u128::from(offset);
        if start < self.end {
            self.list.drain(self.within(unit, &(start..start + 8 * u128::from(size))));
        }
    }
}
