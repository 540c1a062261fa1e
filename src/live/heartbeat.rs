//! What the service tells the plugin about itself.

use serde::{Deserialize, Serialize};

use super::versioned::Versioned;
use crate::units::{Seconds, Timestamp};

/// The features that are paused because their live figures have decayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackOff {
    /// Backfill estimates and the priority nudge.
    pub estimates: bool,
    pub fills: bool,
    /// Messages to users.
    pub warnings: bool,
}

/// What the policy knows of the service. The default is no service at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ServiceState {
    /// `spredict off` is in force.
    pub off: bool,
    pub guard_alive: bool,
    pub back_off: BackOff,
}

/// Written after each round of the guard that did all it had to, and removed when the service stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heartbeat {
    pub at: Timestamp,
    #[serde(rename = "valid_s")]
    pub valid_for: Seconds,
    pub back_off: BackOff,
}

impl Versioned for Heartbeat {
    const VERSION: u32 = 1;
}

impl Heartbeat {
    /// How much longer it vouches for the guard. One from the future, after a clock step, ages the same way.
    pub fn remaining(&self, now: Timestamp) -> Seconds {
        let age = now.since(self.at).max(self.at.since(now));
        Seconds(self.valid_for.0.saturating_sub(age.0))
    }
}
