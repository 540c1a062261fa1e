//! How large a head start a job gets.

use crate::controller::Settings;
use crate::prediction::Prediction;
use crate::request::JobRequest;
use crate::units::Seconds;

/// Never more than `settings.head_start`, and half of it for a job that is expected to take `settings.short`.
pub fn head_start(
    settings: &Settings,
    _request: &JobRequest,
    prediction: &Prediction,
    _partition_cpus: u32,
) -> Seconds {
    let Prediction { runtime, failure } = prediction;
    // A new name earns nothing on trust: without runs of the user's own behind it, the safe limit counts.
    let completing = if runtime.history > 0 { runtime.likely } else { runtime.limit };
    let failing = failure.fails_after.filter(|_| failure.flagged).unwrap_or(completing);
    let (short, expected) = (u64::from(settings.short.0), u64::from(completing.min(failing).0));
    Seconds((u64::from(settings.head_start.0) * short / (short + expected).max(1)) as u32)
}
