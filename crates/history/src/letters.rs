//! Numbers spelled in letters, for made-up job names that LSN must tell apart: it ignores digits.

/// Base 26, from `a`.
pub(crate) fn letters(number: u64) -> String {
    let digits = std::iter::successors(Some(number), |rest| Some(rest / 26).filter(|&rest| rest > 0));
    let reversed: Vec<_> = digits.map(|rest| char::from(b'a' + (rest % 26) as u8)).collect();
    reversed.into_iter().rev().collect()
}
