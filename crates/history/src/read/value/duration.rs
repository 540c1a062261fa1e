//! Durations.

use bstr::ByteSlice;
use spredict::Seconds;

use super::{clock_time, digits, number, rounded, split_at_mark};

/// A duration in which a bare number counts seconds.
#[inline]
pub fn seconds(text: &[u8]) -> Option<Seconds> {
    as_printed(text).or_else(|| clock(text)).or_else(|| rounded(number(text)?).map(Seconds))
}

/// A duration in which a bare number counts minutes, as in TimelimitRaw and `sbatch -t`.
#[inline]
pub fn minutes(text: &[u8]) -> Option<Seconds> {
    as_printed(text).or_else(|| unusual_minutes(text))
}

fn unusual_minutes(text: &[u8]) -> Option<Seconds> {
    // A narrow column cuts `10-12:30:00` to `10-12:30:+`, and a limit has no seconds to lose.
    let uncut = text.strip_suffix(b":+").or(text.strip_suffix(b"+")).filter(|rest| {
        split_at_mark(rest, b'-').is_some_and(|(_, hours_and_minutes)| hours_and_minutes.len() == "12:30".len())
    });
    clock(uncut.unwrap_or(text)).or_else(|| Some(Seconds(rounded(number(text)?)?.saturating_mul(60))))
}

/// `HH:MM:SS` or `D-HH:MM:SS`, which is all that sacct prints, without the cost of [`clock`].
#[inline]
fn as_printed(text: &[u8]) -> Option<Seconds> {
    match text.split_last_chunk()? {
        ([], &time) => clock_time(time).map(Seconds),
        (&[day @ b'0'..=b'9', b'-'], &time) => Some(Seconds(u32::from(day - b'0') * 86_400 + clock_time(time)?)),
        _ => None,
    }
}

/// Slurm's `MM:SS`, `HH:MM:SS`, `D-HH`, `D-HH:MM` and `D-HH:MM:SS`, and pandas' `D days HH:MM:SS`.
fn clock(text: &[u8]) -> Option<Seconds> {
    let (days, time) = match split_at_mark(text, b'-') {
        Some((days, time)) => (Some(digits(days)?), time),
        None if text.len() > "1 days ".len() + 1 && text.contains(&b' ') => {
            let (days, time) = text.split_once_str(" days ")?;
            (Some(digits(days)?), time)
        }
        None => (None, text),
    };
    let time = match split_at_mark(time, b'.') {
        Some((whole, fraction)) => digits(fraction).and(Some(whole))?,
        None => time,
    };
    let mut parts = time.split(|&byte| byte == b':').map(|part| digits(part).filter(|&part| part <= u32::MAX.into()));
    let (hours, minutes, seconds) = match (days, [parts.next(), parts.next(), parts.next(), parts.next()]) {
        (_, [Some(hours), Some(minutes), Some(seconds), None]) => (hours?, minutes?, seconds?),
        (None, [Some(minutes), Some(seconds), None, None]) => (0, minutes?, seconds?),
        (Some(_), [Some(hours), minutes, None, None]) => (hours?, minutes.unwrap_or(Some(0))?, 0),
        _ => return None,
    };
    let total = days.unwrap_or(0).checked_mul(86_400)?.checked_add(hours * 3600 + minutes * 60 + seconds)?;
    total.try_into().ok().map(Seconds)
}
