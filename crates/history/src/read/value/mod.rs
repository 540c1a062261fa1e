//! Single values, in every way that Slurm or a spreadsheet writes them. `None` means unreadable.

mod calendar;
pub(super) mod duration;
pub(super) mod id;
pub(super) mod resources;
pub(super) mod state;
pub(super) mod time;

use bstr::ByteSlice;

/// Slurm's NO_VAL. It and INFINITE, which follows, stand for no number.
pub(super) const NO_VALUE: u32 = u32::MAX - 1;

/// True for the words that stand where there is no value.
pub(super) fn is_blank(text: &[u8]) -> bool {
    const WORDS: [&str; 12] =
        ["", "unknown", "none", "invalid", "unlimited", "partition_limit", "n/a", "na", "nan", "nat", "null", "(null)"];
    match text.strip_suffix(b"+") {
        Some(cut @ [_, _, _, ..]) => WORDS.iter().any(|word| starts_like(word, cut)),
        _ => WORDS.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes())),
    }
}

fn starts_like(word: &str, start: &[u8]) -> bool {
    word.as_bytes().get(..start.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(start))
}

/// Digits only.
#[inline]
pub(super) fn digits(text: &[u8]) -> Option<u64> {
    if !(1..=18).contains(&text.len()) {
        return None;
    }
    text.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0')))
}

/// The seconds in `HH:MM:SS`.
#[inline]
fn clock_time(text: [u8; 8]) -> Option<u32> {
    const TOP_BITS: u64 = u64::from_le_bytes([0x80; 8]);
    // Added to a byte that is larger than it may be, this reaches its top bit.
    const HEADROOM: u64 = u64::from_le_bytes([0x7f; 8]) - u64::from_le_bytes([9, 9, 0, 5, 9, 0, 5, 9]);
    let digits = u64::from_le_bytes(text) ^ u64::from_le_bytes(*b"00:00:00");
    let in_range = (digits | digits.wrapping_add(HEADROOM)) & TOP_BITS == 0;
    let [h0, h1, _, m0, m1, _, s0, s1] = digits.to_le_bytes();
    let pair = |tens: u8, ones: u8| u32::from(tens) * 10 + u32::from(ones);
    in_range.then(|| pair(h0, h1) * 3600 + pair(m0, m1) * 60 + pair(s0, s1))
}

/// A number that is not negative: `12`, `12.0`, `1.2e1` or `12,5`. A comma before three digits could be either mark.
#[inline]
pub(super) fn number(text: &[u8]) -> Option<f64> {
    digits(text).map(|whole| whole as f64).or_else(|| decimal(text))
}

fn decimal(text: &[u8]) -> Option<f64> {
    let number: f64 = match text.split_once_str(",") {
        Some((_, decimals)) if decimals.len() < 3 => text.replace(",", ".").to_str().ok()?.parse().ok()?,
        _ => text.to_str().ok()?.parse().ok()?,
    };
    (number.is_finite() && number >= 0.0).then_some(number)
}

/// Rounds a number that must fit Slurm's 32 bits.
pub(super) fn rounded(number: f64) -> Option<u32> {
    (number <= f64::from(u32::MAX)).then_some((number + 0.5) as u32)
}

/// Splits at the first `mark`. Values are too short for a vectorised search to pay.
#[inline]
pub(super) fn split_at_mark(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}
