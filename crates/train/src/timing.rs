//! How long LightGBM works, for the benchmark that compares it with the rest of training.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

static SPELLS: Mutex<Vec<(Instant, Instant)>> = Mutex::new(Vec::new());

pub fn record_since(started: Instant) {
    SPELLS.lock().unwrap_or_else(PoisonError::into_inner).push((started, Instant::now()));
}

/// For how long LightGBM has been training at least one forest since the last call.
pub fn take_time_in_lightgbm() -> Duration {
    let mut spells = std::mem::take(&mut *SPELLS.lock().unwrap_or_else(PoisonError::into_inner));
    spells.sort();
    let mut counted_until = None;
    let uncounted = |(start, end): (Instant, Instant)| {
        let from = start.max(counted_until.unwrap_or(start));
        counted_until = Some(end.max(from));
        end.saturating_duration_since(from)
    };
    spells.into_iter().map(uncounted).sum()
}
