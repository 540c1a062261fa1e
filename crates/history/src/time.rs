//! Points in time as accounting prints them: mostly local, and without an offset.

use std::str::FromStr;

use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use spredict::Timestamp;

/// The zone of times that carry no offset. The default is the machine's, which is the one sacct prints in.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

#[derive(Debug, thiserror::Error)]
pub enum TimeError {
    #[error("{0:?} is not a time; write it as 2024-03-04, 2024-03-04T22:05:55, 2024-03-04T22:05:55Z or `now`")]
    Time(String),
    #[error("{0:?} is not a known time zone; write it as UTC or Europe/Paris")]
    Zone(String),
}

/// What a printed time can mean. The two differ in the hour that repeats when clocks go back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moment {
    pub earlier: Timestamp,
    pub later: Timestamp,
}

impl From<Timestamp> for Moment {
    fn from(at: Timestamp) -> Self {
        Self { earlier: at, later: at }
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::system())
    }
}

impl FromStr for Zone {
    type Err = TimeError;

    fn from_str(name: &str) -> Result<Self, TimeError> {
        TimeZone::get(name).map(Self).map_err(|_| TimeError::Zone(name.to_owned()))
    }
}

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    /// Reads the value of an option such as `--split` as a history's times are read.
    pub fn parse_time(&self, text: &str) -> Result<Timestamp, TimeError> {
        match text.trim() {
            "now" => Ok(Timestamp::now()),
            time => match time.parse() {
                Ok(epoch @ FIRST_EPOCH..=LAST_EPOCH) => Some(Timestamp(epoch)),
                _ => self.iso(time.as_bytes()).map(|moment| moment.earlier),
            }
            .ok_or_else(|| TimeError::Time(text.to_owned())),
        }
    }

    /// Prints a time as sacct does. [`Self::parse_time`] reads it back: an ambiguous time gets its offset.
    pub fn format_time(&self, at: Timestamp) -> String {
        let Ok(instant) = jiff::Timestamp::from_second(at.0) else { return at.0.to_string() };
        let local = self.0.to_datetime(instant);
        if self.0.to_ambiguous_timestamp(local).is_ambiguous() {
            instant.display_with_offset(self.0.to_offset(instant)).to_string()
        } else {
            local.to_string()
        }
    }

    /// Any ISO 8601 date or time.
    pub(crate) fn iso(&self, text: &[u8]) -> Option<Moment> {
        let (text, utc) = text.strip_suffix(b" UTC").map_or((text, None), |rest| (rest, Some(Offset::UTC)));
        let pieces = Pieces::parse(text).ok()?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        self.at(local, pieces.to_numeric_offset().or(utc))
    }

    pub(crate) fn at(&self, local: DateTime, offset: Option<Offset>) -> Option<Moment> {
        match offset {
            Some(offset) => Some(at_offset(local, offset)?.into()),
            None => self.local(local),
        }
    }

    fn local(&self, local: DateTime) -> Option<Moment> {
        match self.0.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => {
                Some(at_offset(local, offset)?.into())
            }
            AmbiguousOffset::Fold { before, after } => {
                Some(Moment { earlier: at_offset(local, before)?, later: at_offset(local, after)? })
            }
        }
    }
}

/// In 1973. A smaller number is more likely a year, or a date without dashes.
pub(crate) const FIRST_EPOCH: i64 = 100_000_000;
/// The end of the year 2999. Later times are mistakes.
pub(crate) const LAST_EPOCH: i64 = 32_503_679_999;

fn at_offset(local: DateTime, offset: Offset) -> Option<Timestamp> {
    let epoch = offset.to_timestamp(local).ok()?.as_second();
    (-86_400..=LAST_EPOCH).contains(&epoch).then_some(Timestamp(epoch))
}
