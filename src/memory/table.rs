//! A bounded map that forgets its oldest entries, and whose clones share what neither has changed.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::units::Timestamp;

const WAYS: usize = 64;

/// Two hashes. The owner's stands apart so that no crafted name can reach another user's entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub owner: u64,
    pub subject: u64,
}

impl Key {
    fn mixed(self) -> u64 {
        (self.owner ^ self.subject.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn tag(self) -> u8 {
        (self.mixed() >> 24) as u8
    }
}

/// Holds at most `64 * SHARDS` entries. A full shard drops the entry that was changed longest ago.
#[derive(Clone, Debug)]
pub struct Table<V, const SHARDS: usize> {
    shards: Vec<Arc<Shard<V>>>,
}

#[derive(Clone, Debug)]
struct Shard<V> {
    tags: [u8; WAYS],
    entries: Vec<(Key, V)>,
    changed: [u32; WAYS],
}

impl<V> Shard<V> {
    fn position(&self, key: Key) -> Option<usize> {
        memchr::memchr_iter(key.tag(), &self.tags[..self.entries.len()]).find(|&way| self.entries[way].0 == key)
    }
}

impl<V, const SHARDS: usize> Default for Table<V, SHARDS> {
    fn default() -> Self {
        let empty = Arc::new(Shard { tags: [0; WAYS], entries: Vec::new(), changed: [0; WAYS] });
        Self { shards: vec![empty; SHARDS] }
    }
}

impl<V: Clone, const SHARDS: usize> Table<V, SHARDS> {
    fn shard_of(key: Key) -> usize {
        (((key.mixed() >> 32) * SHARDS as u64) >> 32) as usize
    }

    pub fn get(&self, key: Key) -> Option<&V> {
        let shard = &self.shards[Self::shard_of(key)];
        shard.position(key).map(|way| &shard.entries[way].1)
    }

    /// Changes an entry without making it younger.
    pub fn get_mut(&mut self, key: Key) -> Option<&mut V> {
        let shard = &mut self.shards[Self::shard_of(key)];
        shard.position(key).map(|way| &mut Arc::make_mut(shard).entries[way].1)
    }

    /// The entry for `key`, made by `new` if there is none, and the value that had to go to make room.
    pub fn touch(&mut self, key: Key, now: Timestamp, new: impl FnOnce() -> V) -> (&mut V, Option<V>) {
        let shard = Arc::make_mut(&mut self.shards[Self::shard_of(key)]);
        let mut forgotten = None;
        let way = shard.position(key).unwrap_or_else(|| {
            if shard.entries.len() < WAYS {
                // Doubling would overshoot the cap, since a copied shard starts from its exact length.
                if shard.entries.len() == shard.entries.capacity() {
                    shard.entries.reserve_exact(8 - shard.entries.len() % 8);
                }
                shard.entries.push((key, new()));
                return shard.entries.len() - 1;
            }
            let oldest = (0..WAYS).min_by_key(|&way| shard.changed[way]).unwrap_or(0);
            forgotten = Some(std::mem::replace(&mut shard.entries[oldest], (key, new())).1);
            oldest
        });
        shard.tags[way] = key.tag();
        shard.changed[way] = now.since(Timestamp(0)).0;
        (&mut shard.entries[way].1, forgotten)
    }

    pub fn remove(&mut self, key: Key) -> Option<V> {
        let shard = &mut self.shards[Self::shard_of(key)];
        let way = shard.position(key)?;
        let shard = Arc::make_mut(shard);
        let last = shard.entries.len() - 1;
        shard.tags[way] = shard.tags[last];
        shard.changed[way] = shard.changed[last];
        Some(shard.entries.swap_remove(way).1)
    }

    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.entries.len()).sum()
    }

    #[cfg(test)]
    pub fn most_bytes(&self) -> usize {
        SHARDS * (size_of::<Shard<V>>() + WAYS * size_of::<(Key, V)>())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<V: Clone + Serialize, const SHARDS: usize> Serialize for Table<V, SHARDS> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = serializer.serialize_seq(Some(self.len()))?;
        for shard in &self.shards {
            for ((key, value), changed) in shard.entries.iter().zip(shard.changed) {
                entries.serialize_element(&(key, changed, value))?;
            }
        }
        entries.end()
    }
}

impl<'de, V: Clone + Deserialize<'de>, const SHARDS: usize> Deserialize<'de> for Table<V, SHARDS> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<V, const SHARDS: usize>(PhantomData<V>);

        impl<'de, V: Clone + Deserialize<'de>, const SHARDS: usize> Visitor<'de> for Entries<V, SHARDS> {
            type Value = Table<V, SHARDS>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a table's entries")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
                let mut table = Table::default();
                while let Some((key, changed, value)) = entries.next_element::<(Key, u32, V)>()? {
                    table.touch(key, Timestamp(changed.into()), || value);
                }
                Ok(table)
            }
        }

        deserializer.deserialize_seq(Entries(PhantomData))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn key(subject: u64) -> Key {
        Key { owner: 7, subject }
    }

    #[test]
    fn a_full_table_forgets_the_oldest() {
        let mut table = Table::<u64, 1>::default();
        for n in 0..1000 {
            table.touch(key(0), Timestamp(n as i64 + 1), || 0);
            table.touch(key(n), Timestamp(n as i64 + 1), || n);
        }
        assert_eq!(table.len(), WAYS);
        assert!((937..1000).chain([0]).all(|n| table.get(key(n)) == Some(&n)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_acts_as_a_map_and_leaves_its_clones_alone(steps in prop::collection::vec((0..60u64, any::<bool>()), 0..200)) {
            let (mut table, mut map) = (Table::<u32, 2>::default(), HashMap::new());
            let mut copies = Vec::new();
            for (subject, keep) in steps {
                if keep {
                    *table.touch(key(subject), Timestamp(1), || 0).0 += 1;
                    *map.entry(subject).or_insert(0) += 1;
                } else {
                    prop_assert_eq!(table.remove(key(subject)), map.remove(&subject));
                    copies.push((table.clone(), map.clone()));
                }
            }
            for (table, map) in copies.into_iter().chain([(table, map)]) {
                prop_assert!((0..60).all(|subject| table.get(key(subject)) == map.get(&subject)));
            }
        }
    }
}
