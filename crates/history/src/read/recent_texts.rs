//! Interns texts by way of a small cache: users, partitions and the like are short and recur on nearly every row.

use crate::history::{Text, Texts};

const SLOT_BITS: u32 = 11;

/// A text of 1 to 32 bytes, as its length and its two ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key {
    ends: (u128, u128),
    length: u32,
}

impl Key {
    #[inline]
    fn of(text: &[u8]) -> Option<Self> {
        let (first, last) = match text.len() {
            0 | 33.. => return None,
            1..4 => (text[0].into(), u16::from_le_bytes([text[text.len() / 2], text[text.len() - 1]]).into()),
            4..8 => (u32::from_le_bytes(*text.first_chunk()?).into(), u32::from_le_bytes(*text.last_chunk()?).into()),
            8..16 => (u64::from_le_bytes(*text.first_chunk()?).into(), u64::from_le_bytes(*text.last_chunk()?).into()),
            16..=32 => (u128::from_le_bytes(*text.first_chunk()?), u128::from_le_bytes(*text.last_chunk()?)),
        };
        Some(Self { ends: (first, last), length: text.len() as u32 })
    }

    /// A poor choice of slot only costs a look-up in the full table.
    #[inline]
    fn slot(self) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = self.ends.0 ^ self.ends.1.rotate_left(29);
        let folded = (mixed as u64).wrapping_mul(GOLDEN) ^ (mixed >> 64) as u64;
        ((folded ^ folded >> 32).wrapping_mul(GOLDEN) >> (64 - SLOT_BITS)) as usize
    }
}

pub(super) struct RecentTexts {
    pub all: Texts,
    slots: Box<[(Key, Text)]>,
}

impl Default for RecentTexts {
    fn default() -> Self {
        Self { all: Texts::default(), slots: vec![Default::default(); 1 << SLOT_BITS].into() }
    }
}

impl RecentTexts {
    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Text {
        let Some(key) = Key::of(text) else { return self.all.intern(text) };
        let slot = &mut self.slots[key.slot()];
        if slot.0 != key {
            *slot = (key, self.all.intern(text));
        }
        slot.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_any_one_byte_stay_apart() {
        let mut texts = RecentTexts::default();
        for length in 1..40 {
            for changed in 0..=length {
                let text: Vec<u8> = (0..length).map(|at| u8::from(at == changed)).collect();
                let id = texts.intern(&text);
                assert_eq!(
                    (texts.all.get(id), Key::of(&text) == Key::of(&vec![0; length])),
                    (&text[..], changed == length || length > 32)
                );
            }
        }
    }
}
