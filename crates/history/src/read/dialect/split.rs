//! Splits a line at a one-byte delimiter, 64 bytes at a time. Fields are too short for a search per field to pay.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const LOW_BITS: u64 = 0x7f * ONES;

/// One bit for each byte of `chunk`, set where it equals `byte`.
#[inline]
fn matches(chunk: &[u8; 64], byte: u8) -> u64 {
    let in_word = |word: [u8; 8]| {
        let difference = u64::from_le_bytes(word) ^ (u64::from(byte) * ONES);
        let top_bits = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
        // The product gathers the eight top bits in its last byte.
        (top_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    chunk.as_chunks().0.iter().rev().fold(0, |found, &word| found << 8 | in_word(word))
}

/// Appends the pieces of `text` between delimiters to `values`.
pub(super) fn split_at_byte<'a>(text: &'a [u8], delimiter: u8, values: &mut Vec<&'a [u8]>) {
    let (chunks, tail) = text.as_chunks();
    let mut padded = [!delimiter; 64];
    padded[..tail.len()].copy_from_slice(tail);
    let mut start = 0;
    for (position, chunk) in chunks.iter().chain([&padded]).enumerate() {
        let mut found = matches(chunk, delimiter);
        while found != 0 {
            let end = position * 64 + found.trailing_zeros() as usize;
            values.push(&text[start..end]);
            (start, found) = (end + 1, found & (found - 1));
        }
    }
    values.push(&text[start..]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_standard_split(text in proptest::collection::vec(proptest::sample::select(b"|}{\xfc\0a".as_slice()), 0..150)) {
            let mut values = Vec::new();
            split_at_byte(&text, b'|', &mut values);
            prop_assert_eq!(values, text.split(|&byte| byte == b'|').collect::<Vec<_>>());
        }
    }
}
