//! Sorting and parallel mapping, each compiled once.
//!
//! The standard sorts and rayon's iterators are compiled anew for every closure, which at two hundred
//! calls is a large part of the first build. These make an indirect call for each element instead, so
//! inner loops use the originals.

use std::cmp::Ordering;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Stable sorts, like the slice's own of the same endings.
pub(crate) trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(a, b)| self.swap(a, b));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let swaps = swaps(self.len(), &|a, b| keys[a].cmp(&keys[b]));
        swaps.into_iter().enumerate().for_each(|(a, b)| self.swap(a, b));
    }
}

/// For each position in turn, the one to swap it with.
#[inline(never)]
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut from: Vec<usize> = (0..length).collect();
    from.sort_by(|&a, &b| compare(a, b));
    for at in 0..length {
        // An element that stood earlier has been swapped away, and the earlier entries say where to.
        while from[at] < at {
            from[at] = from[from[at]];
        }
    }
    from
}

pub(crate) trait ParMap: Iterator<Item: Send> + Sized {
    /// Maps on the current rayon pool, and keeps the order.
    fn par_map<U: Send>(self, map: impl Fn(Self::Item) -> U + Sync) -> impl Iterator<Item = U> {
        let slots: Vec<_> = self.map(|input| Mutex::new((Some(input), None))).collect();
        each(slots.len(), &|at| {
            let mut slot = slots[at].lock().unwrap_or_else(PoisonError::into_inner);
            slot.1 = slot.0.take().map(&map);
        });
        slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1)
    }
}

impl<I: Iterator<Item: Send>> ParMap for I {}

#[inline(never)]
fn each(length: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..length).into_par_iter().for_each(work);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::mix;

    #[test]
    fn they_give_what_the_standard_ones_do() {
        for length in [0, 1, 2, 7, 500] {
            let values: Vec<(u64, u64)> = (0..length).par_map(|k| (mix(3, k) % 20, k)).collect();
            assert!(values.iter().map(|value| value.1).eq(0..length));
            let (mut plain, mut cached, mut expected) = (values.clone(), values.clone(), values);
            plain.order_by_key(|value| value.0);
            cached.order_by_cached_key(|value| value.0);
            expected.sort_by_key(|value| value.0);
            assert!(plain == expected && cached == expected);
        }
    }
}
