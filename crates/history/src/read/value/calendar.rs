//! Reads `2024-03-04T22:05:55`, which is nearly every time in a history, with one look-up for the date.

use std::sync::atomic::{AtomicU64, Ordering};

use jiff::civil::Date;
use jiff::tz::Offset;
use spredict::Timestamp;

use super::clock_time;
use crate::time::Zone;

const SLOTS: usize = 1024;
/// A slot holds a date's key above these bits, and the Unix time of its midnight in them.
const MIDNIGHT_BITS: u32 = 36;

/// The midnights of the dates met so far, shared by all threads.
#[derive(Debug)]
pub struct Calendar([AtomicU64; SLOTS]);

impl Default for Calendar {
    fn default() -> Self {
        Self([const { AtomicU64::new(0) }; SLOTS])
    }
}

impl Calendar {
    /// `None` for any other form, and on days when the clocks change.
    #[inline]
    pub fn read(&self, text: &[u8], zone: &Zone) -> Option<Timestamp> {
        let (&[c0, c1, y0, y1, b'-', m0, m1, b'-', d0, d1, b'T' | b' '], rest) = text.split_first_chunk()? else {
            return None;
        };
        let (&clock, suffix @ ([] | [b'Z'])) = rest.split_first_chunk()? else { return None };
        let seconds = clock_time(clock).filter(|&seconds| seconds < 86_400)?;
        let date = eight_digits([c0, c1, y0, y1, m0, m1, d0, d1])?;
        let key = date * 2 + suffix.len() as u64;
        let slot = &self.0[key as usize % SLOTS];
        let mut known = slot.load(Ordering::Relaxed);
        if known >> MIDNIGHT_BITS != key || known == 0 {
            known = key << MIDNIGHT_BITS | midnight(date, zone, (!suffix.is_empty()).then_some(Offset::UTC))?;
            slot.store(known, Ordering::Relaxed);
        }
        Some(Timestamp((known % (1 << MIDNIGHT_BITS) + u64::from(seconds)) as i64))
    }
}

/// Joins neighbouring digits into pairs, the pairs into fours and those into one number.
#[inline]
fn eight_digits(text: [u8; 8]) -> Option<u64> {
    let digits = u64::from_le_bytes(text) ^ u64::from_le_bytes([b'0'; 8]);
    if (digits | digits.wrapping_add(u64::from_le_bytes([0x7f - 9; 8]))) & u64::from_le_bytes([0x80; 8]) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
}

/// The start of a day, written as the number YYYYMMDD, if its offset does not change.
#[cold]
fn midnight(date: u64, zone: &Zone, offset: Option<Offset>) -> Option<u64> {
    let date = Date::new((date / 10_000) as i16, (date / 100 % 100) as i8, (date % 100) as i8).ok()?;
    let (first, last) = (zone.at(date.at(0, 0, 0, 0), offset)?, zone.at(date.at(23, 59, 59, 0), offset)?);
    let is_plain =
        last.later.0 - first.earlier.0 == 86_399 && first.earlier == first.later && last.earlier == last.later;
    first.earlier.0.try_into().ok().filter(|_| is_plain)
}
