//! Users and names as numbers.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub fn text_key(text: &[u8]) -> u64 {
    xxh3_64(text)
}

/// A key as a learner's input, in `0..1`: as many of its bits as an `f32` holds.
pub fn as_feature(key: u64) -> f32 {
    (key >> (64 - f32::MANTISSA_DIGITS)) as f32 / (1 << f32::MANTISSA_DIGITS) as f32
}

/// A value for each key that training knew, and one for all the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vocabulary<T> {
    by_key: Vec<(u64, T)>,
    unknown: T,
}

impl<T> Vocabulary<T> {
    pub fn new(known: impl IntoIterator<Item = (u64, T)>, unknown: T) -> Self {
        let mut by_key: Vec<_> = known.into_iter().collect();
        by_key.sort_by_key(|&(key, _)| key);
        Self { by_key, unknown }
    }

    pub fn get(&self, key: u64) -> &T {
        self.by_key.binary_search_by_key(&key, |&(key, _)| key).map_or(&self.unknown, |at| &self.by_key[at].1)
    }
}
