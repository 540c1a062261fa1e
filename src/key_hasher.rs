//! Hashes a key of any length, byte by byte, without allocating. Model files hold these hashes.

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct KeyHasher {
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
    pub fn push(&mut self, byte: u8) {
        if self.length == self.pending.len() {
            (self.hash, self.length) = (self.finish(), 0);
        }
        self.pending[self.length] = byte;
        self.length += 1;
    }

    pub fn finish(&self) -> u64 {
        xxh3_64_with_seed(&self.pending[..self.length], self.hash)
    }
}
