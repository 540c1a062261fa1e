//! LSN (letter, structure, number) clustering of job names, after Zhou, Yang et al.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The id of a cluster of job names: a hash of its key, so an unseen name needs no retraining.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NameCluster(pub u64);

impl NameCluster {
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

/// Hashes a key of any length without allocating.
struct KeyHasher {
    pending: [u8; 64],
    length: usize,
    hash: u64,
}

impl Default for KeyHasher {
    fn default() -> Self {
        Self { pending: [0; 64], length: 0, hash: 0 }
    }
}

impl KeyHasher {
    fn push(&mut self, byte: u8) {
        if self.length == self.pending.len() {
            (self.hash, self.length) = (self.finish(), 0);
        }
        self.pending[self.length] = byte;
        self.length += 1;
    }

    fn finish(&self) -> u64 {
        xxh3_64_with_seed(&self.pending[..self.length], self.hash)
    }
}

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
