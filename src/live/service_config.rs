//! The `[service]` table of the configuration.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::units::{Minutes, Seconds};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServiceConfig {
    /// The time between looks at the queue and at accounting.
    #[serde(rename = "poll_seconds", deserialize_with = "poll_interval")]
    pub poll: Seconds,
    /// How long before a filled limit runs out the guard extends it.
    #[serde(rename = "extend_ahead_minutes", deserialize_with = "extend_ahead")]
    pub extend_ahead: Minutes,
    /// Zero never retrains.
    pub retrain_hours: u32,
    /// How much history an empty journal takes over from accounting.
    pub import_days: u32,
    /// The size at which the journal forgets its oldest events.
    pub journal_mib: NonZeroU32,
    pub metrics_file: Option<PathBuf>,
}

impl Default for ServiceConfig {
    fn default() -> Self {
        Self {
            poll: Seconds(10),
            extend_ahead: Minutes(5),
            retrain_hours: 24,
            import_days: 180,
            journal_mib: const { NonZeroU32::new(512).unwrap() },
            metrics_file: None,
        }
    }
}

/// At most 30 s, so that even the shortest `extend_ahead` spans two polls.
fn poll_interval<'de, D: Deserializer<'de>>(input: D) -> Result<Seconds, D::Error> {
    within(input, 1, 30).map(Seconds)
}

fn extend_ahead<'de, D: Deserializer<'de>>(input: D) -> Result<Minutes, D::Error> {
    within(input, 1, 1440).map(Minutes)
}

fn within<'de, D: Deserializer<'de>>(input: D, least: u32, most: u32) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        value if (least..=most).contains(&value) => Ok(value),
        value => Err(de::Error::custom(format!("{value} is not between {least} and {most}"))),
    }
}
