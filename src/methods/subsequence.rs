//! Names compared by their longest common subsequence (LCS).

/// Names are compared by this many bytes at most.
pub const MAX_COMPARED: usize = u64::BITS as usize;

/// One name, ready to be compared with many.
pub struct Pattern {
    /// For each byte value, a bit for each place where it stands.
    places: [u64; 256],
    length: usize,
}

impl Pattern {
    pub fn new(name: &[u8]) -> Self {
        let name = compared(name);
        let mut places = [0; 256];
        name.iter().enumerate().for_each(|(at, &byte)| places[usize::from(byte)] |= 1 << at);
        Self { places, length: name.len() }
    }

    /// The LCS's length over the longer name's, and 1 for two empty names.
    pub fn similarity(&self, other: &[u8]) -> f32 {
        // Hyyrö's bit-parallel recurrence: each zero bit is one more byte in common.
        let other = compared(other);
        let unmatched = other.iter().fold(u64::MAX, |row, &byte| {
            let matches = row & self.places[usize::from(byte)];
            row.wrapping_add(matches) | (row - matches)
        });
        match self.length.max(other.len()) {
            0 => 1.0,
            longer => unmatched.count_zeros() as f32 / longer as f32,
        }
    }
}

fn compared(name: &[u8]) -> &[u8] {
    &name[..name.len().min(MAX_COMPARED)]
}
