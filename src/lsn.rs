//! LSN (letter, structure, number) clustering of job names, after Zhou, Yang et al.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::key_hasher::KeyHasher;

/// The id of a cluster of job names: a hash of its key, so an unseen name needs no retraining.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NameCluster(pub u64);

impl NameCluster {
    /// As [`Self::of`], through a bounded cache.
    pub fn cached(name: &[u8]) -> Self {
        let hash = xxh3_64(name);
        let slot = &CACHE.0[hash as usize % CACHE.0.len()];
        let cluster = slot.cluster.load(Relaxed);
        if slot.check.load(Relaxed) ^ cluster == hash {
            return Self(cluster);
        }
        let cluster = Self::of(name);
        slot.cluster.store(cluster.0, Relaxed);
        slot.check.store(hash ^ cluster.0, Relaxed);
        cluster
    }

    pub fn of(name: &[u8]) -> Self {
        let mut key = KeyHasher::default();
        name.iter().filter(|byte| byte.is_ascii_alphabetic()).for_each(|letter| key.push(letter.to_ascii_lowercase()));
        name.iter().filter(|byte| is_structure(byte)).for_each(|&mark| key.push(mark));
        let stem = without_suffix(name);
        if !stem.iter().any(u8::is_ascii_alphabetic) {
            for part in stem.split(is_structure) {
                match NumberClass::of(part) {
                    NumberClass::Natural => key.push(0),
                    NumberClass::Decimal => key.push(1),
                    NumberClass::Serial => key.push(2),
                    NumberClass::Long { digits } => {
                        key.push(3);
                        digits.to_le_bytes().into_iter().for_each(|byte| key.push(byte));
                    }
                }
            }
        }
        Self(key.finish())
    }
}

fn is_structure(byte: &u8) -> bool {
    matches!(byte, b'+' | b'=' | b'-' | b'_' | b' ')
}

fn without_suffix(name: &[u8]) -> &[u8] {
    let strip = |suffix: &[u8]| {
        let (stem, end) = name.split_at(name.len().checked_sub(suffix.len())?);
        end.eq_ignore_ascii_case(suffix).then_some(stem)
    };
    strip(b".sh").or_else(|| strip(b".txt")).unwrap_or(name)
}

enum NumberClass {
    Natural,
    Decimal,
    Serial,
    Long { digits: u32 },
}

impl NumberClass {
    fn of(part: &[u8]) -> Self {
        let digits = || part.iter().filter(|byte| byte.is_ascii_digit());
        match digits().count() {
            _ if part.contains(&b'.') => Self::Decimal,
            3.. if digits().next() == Some(&b'0') => Self::Serial,
            length @ 4.. => Self::Long { digits: length as u32 },
            _ => Self::Natural,
        }
    }
}

/// A fixed number of recent names and their clusters, shared by all threads without a lock.
struct Cache([CacheSlot; 4096]);

/// `check` is the name's hash xor `cluster`, so that a slot torn between two writers matches no name.
struct CacheSlot {
    check: AtomicU64,
    cluster: AtomicU64,
}

static CACHE: Cache = Cache([const { CacheSlot { check: AtomicU64::new(0), cluster: AtomicU64::new(0) } }; _]);

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        NameCluster::of(a.as_bytes()) == NameCluster::of(b.as_bytes())
    }

    #[test]
    fn letters_and_structure_decide_for_ordinary_names() {
        assert!(same("Run_12", "run_7") && same("a1_b", "ab_0.5") && same("größe", "gr??e"));
        assert!(!same("Run_12", "run-7") && !same("run_1", "run_1_2") && !same("ab", "ba"));
        assert!(!same(&format!("{}x", "a".repeat(200)), &format!("{}y", "a".repeat(200))));
    }

    #[test]
    fn the_cache_changes_no_answer_when_it_overflows() {
        for n in (0..20_000).chain(0..20_000) {
            let name = format!("{}_{n}", "x".repeat(n % 7));
            assert_eq!(NameCluster::cached(name.as_bytes()), NameCluster::of(name.as_bytes()));
        }
    }

    #[test]
    fn number_classes_decide_for_names_without_letters() {
        assert!(same("0.5_001", "1.25_017") && same("7_", "123_01") && same("2020", "1999") && same("0001", "099"));
        assert!(!same("0.5_001", "2020_17") && !same("2020", "20201") && !same("001", "100") && !same("1.5", "15"));
    }

    #[test]
    fn a_final_suffix_is_neither_a_number_nor_forgotten() {
        assert!(same("12.sh", "7.SH") && same("2020.txt", "1999.txt"));
        assert!(
            !same("12.sh", "2020.sh") && !same("12.sh", "12.txt") && !same("12.sh", "12") && !same("1.5.sh", "1.sh")
        );
    }
}
