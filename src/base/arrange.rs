//! Sorting with one copy of the algorithm.
//!
//! The standard library's sort is compiled afresh for each place that calls it, and 130 such copies would take a tenth of a
//! release build. These methods sort a list of positions instead, through a comparison that is passed by pointer. The few sorts
//! that show in a profile call the standard library themselves.

use std::cmp::Ordering;

/// The same as a slice's `sort`, `sort_by` and `sort_by_key`: equal items keep their order.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn arrange_by_key<Key: Ord>(&mut self, mut key: impl FnMut(&T) -> Key) {
        self.arrange_by(|first, second| key(first).cmp(&key(second)));
    }

    /// For keys that are costly to work out.
    fn arrange_by_cached_key<Key: Ord>(&mut self, key: impl FnMut(&T) -> Key);

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if self.len() > 1 {
            let order = sorted_positions(self.len(), &mut |first, second| compare(&self[first], &self[second]));
            permute(order, &mut |first, second| self.swap(first, second));
        }
    }

    fn arrange_by_cached_key<Key: Ord>(&mut self, key: impl FnMut(&T) -> Key) {
        if self.len() > 1 {
            let keys: Vec<Key> = self.iter().map(key).collect();
            let order = sorted_positions(keys.len(), &mut |first, second| keys[first].cmp(&keys[second]));
            permute(order, &mut |first, second| self.swap(first, second));
        }
    }
}

/// There are none if the items are in order already.
#[inline(never)]
fn sorted_positions(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|position| compare(position - 1, position).is_le()) {
        return Vec::new();
    }
    let mut order: Vec<usize> = (0..length).collect();
    order.sort_by(|&first, &second| compare(first, second));
    order
}

/// Brings the item at `order[place]` to each place, by following the cycles of the permutation.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_sort_on_every_short_list() {
        for (length, digits) in (0..=6).flat_map(|length| (0..4usize.pow(length)).map(move |digits| (length, digits))) {
            let items: Vec<(usize, u32)> = (0..length).map(|place| (digits >> (2 * place) & 3, place)).collect();
            let [mut expected, mut by_key, mut by_cached_key] = [items.clone(), items.clone(), items];
            expected.sort_by_key(|item| item.0);
            by_key.arrange_by_key(|item| item.0);
            by_cached_key.arrange_by_cached_key(|item| item.0);
            assert_eq!((&by_key, &by_cached_key), (&expected, &expected));
        }
    }
}
