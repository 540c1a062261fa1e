//! A time limit as Slurm spells it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::units::{Minutes, Seconds};

/// Ordered by length. In JSON it is a number of minutes, or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TimeLimit {
    Finite(Minutes),
    #[default]
    Unlimited,
}

impl TimeLimit {
    pub fn minutes(self) -> Option<Minutes> {
        match self {
            Self::Finite(minutes) => Some(minutes),
            Self::Unlimited => None,
        }
    }

    /// No limit is the longest time that there is.
    pub fn seconds(self) -> Seconds {
        self.minutes().map_or(Seconds(u32::MAX), Minutes::seconds)
    }
}

impl From<Minutes> for TimeLimit {
    fn from(minutes: Minutes) -> Self {
        Self::Finite(minutes)
    }
}

impl From<Option<Minutes>> for TimeLimit {
    fn from(minutes: Option<Minutes>) -> Self {
        minutes.map_or(Self::Unlimited, Self::Finite)
    }
}

impl fmt::Display for TimeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(minutes) => minutes.fmt(f),
            Self::Unlimited => f.write_str("UNLIMITED"),
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM, D-HH:MM:SS or UNLIMITED")]
pub struct TimeLimitError;

/// Reads every form that `sbatch --time` takes. Seconds round up; zero stays zero.
impl FromStr for TimeLimit {
    type Err = TimeLimitError;

    fn from_str(text: &str) -> Result<Self, TimeLimitError> {
        let text = text.trim();
        if ["unlimited", "infinite", "-1"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
            return Ok(Self::Unlimited);
        }
        let number = |digits: &str| digits.parse::<u32>().map(u64::from).map_err(|_| TimeLimitError);
        let (days, clock) = match text.split_once('-') {
            Some((days, clock)) => (Some(number(days)?), clock),
            None => (None, text),
        };
        let parts = clock.split(':').map(number).collect::<Result<Vec<_>, _>>()?;
        let (hours, minutes, seconds) = match (days, parts.as_slice()) {
            (_, &[hours, minutes, seconds]) => (hours, minutes, seconds),
            (Some(_), &[hours, minutes]) => (hours, minutes, 0),
            (Some(_), &[hours]) => (hours, 0, 0),
            (None, &[minutes, seconds]) => (0, minutes, seconds),
            (None, &[minutes]) => (0, minutes, 0),
            _ => return Err(TimeLimitError),
        };
        let total = (days.unwrap_or(0) * 24 + hours) * 60 + minutes + seconds.div_ceil(60);
        u32::try_from(total).map(|total| Minutes(total).into()).map_err(|_| TimeLimitError)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_of_slurms_forms() {
        let forms = [("90", 90), ("05:00", 5), ("1:30", 2), ("1:05:00", 65), ("2-3", 3060), ("1-0:30", 1470)];
        for (text, minutes) in forms.into_iter().chain([("2-00:00:01", 2881)]) {
            assert_eq!(text.parse(), Ok(TimeLimit::Finite(Minutes(minutes))), "{text}");
        }
        assert_eq!("Unlimited".parse(), Ok(TimeLimit::Unlimited));
        for text in ["", "1h", "1:2:3:4", "1-", "1.5", "99999999-0"] {
            assert_eq!(text.parse::<TimeLimit>(), Err(TimeLimitError), "{text}");
        }
    }
}
