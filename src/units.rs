//! Units as types, because Slurm mixes minutes with seconds.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A duration in seconds. Prints as Slurm does: `[days-]HH:MM:SS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seconds(pub u32);

/// A duration in minutes, the unit of Slurm's time limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Minutes(pub u32);

/// An amount of memory in MiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mebibytes(pub u64);

/// Seconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Seconds {
    pub fn ceil_minutes(self) -> Minutes {
        Minutes(self.0.div_ceil(60))
    }
}

impl Minutes {
    pub fn seconds(self) -> Seconds {
        Seconds(self.0.saturating_mul(60))
    }
}

impl Timestamp {
    pub fn now() -> Self {
        Self(std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64))
    }

    /// The time since `earlier`; zero if that lies ahead.
    pub fn since(self, earlier: Self) -> Seconds {
        Seconds(self.0.saturating_sub(earlier.0).clamp(0, u32::MAX.into()) as u32)
    }

    pub fn plus(self, duration: Seconds) -> Self {
        Self(self.0.saturating_add(duration.0.into()))
    }

    pub fn minus(self, duration: Seconds) -> Self {
        Self(self.0.saturating_sub(duration.0.into()))
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, hours, minutes, seconds) = (self.0 / 86_400, self.0 / 3600 % 24, self.0 / 60 % 60, self.0 % 60);
        if days > 0 {
            write!(f, "{days}-")?;
        }
        write!(f, "{hours:02}:{minutes:02}:{seconds:02}")
    }
}

impl fmt::Display for Minutes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.seconds().fmt(f)
    }
}
