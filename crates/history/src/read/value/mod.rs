//! Single values, in every way that Slurm or a spreadsheet writes them. `None` means unreadable.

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
pub(super) fn digits(text: &[u8]) -> Option<u64> {
    if !(1..=18).contains(&text.len()) {
        return None;
    }
    text.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0')))
}

/// A number that is not negative: `12`, `12.0`, `1.2e1` or `12,5`. A comma before three digits could be either mark.
pub(super) fn number(text: &[u8]) -> Option<f64> {
    if let Some(whole) = digits(text) {
        return Some(whole as f64);
    }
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
pub(super) fn split_at_mark(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}
