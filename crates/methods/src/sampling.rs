//! Seeded samples and folds, so that the same input gives the same model.

use std::collections::HashMap;
use std::hash::Hash;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

pub fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

pub fn shuffled<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.shuffle(&mut rng());
    items
}

/// At most `count` of the items, drawn at random and left in their order.
pub fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let mut chosen = rand::seq::index::sample(&mut rng(), items.len(), count.min(items.len())).into_vec();
    chosen.sort_unstable();
    chosen.into_iter().map(|at| &items[at])
}

pub fn newest<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

/// Deals the items out to `places` in turn, and returns those to learn from and those whose place is held out.
pub fn deal<T: Clone>(items: &[T], places: usize, is_held_out: impl Fn(usize) -> bool) -> (Vec<T>, Vec<T>) {
    let side = |held_out| {
        let dealt = items.iter().enumerate().filter(|(at, _)| is_held_out(at % places) == held_out);
        dealt.map(|(_, item)| item.clone()).collect()
    };
    (side(false), side(true))
}

/// The distinct items with their counts, the most frequent first.
pub fn by_frequency<T: Hash + Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = HashMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts: Vec<(T, usize)> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
