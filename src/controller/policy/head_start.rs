//! How large a head start a job gets.
//!
//! Letting a job go first costs others its CPU time, and spares it a slowdown in inverse proportion to its runtime. So
//! jobs are best served in order of CPU time multiplied by runtime (Smith's rule), and the head start falls with that.

use crate::controller::Settings;
use crate::prediction::Prediction;
use crate::request::JobRequest;
use crate::units::Seconds;

/// The share of its partition at which a job that lasts `settings.short` gets half the head start.
const USUAL_SHARE: f64 = 0.01;
/// However a job is named, it is expected to use at least this share of its limit.
const LEAST_SHARE_OF_LIMIT: f64 = 0.001;

/// Never more than `settings.head_start`. `partition_cpus` is zero if unknown.
pub fn head_start(settings: &Settings, request: &JobRequest, prediction: &Prediction, partition_cpus: u32) -> Seconds {
    let share = match partition_cpus {
        0 => USUAL_SHARE,
        cpus => (f64::from(request.cpus.max(1)) / f64::from(cpus)).min(1.0),
    };
    // The cost to others is counted at the job's limit, which Slurm enforces and no choice of name changes.
    let longest = f64::from(request.time_limit.map_or(prediction.runtime.limit, |limit| limit.seconds()).0);
    // This covers jobs that are likely to fail fast as well as those that complete fast.
    let expected = f64::from(prediction.failure.leaves_after.0).clamp(LEAST_SHARE_OF_LIMIT * longest, longest);
    let cost = longest * expected * share / (f64::from(settings.short.0.max(1)).powi(2) * USUAL_SHARE);
    // A job that needs most of the partition starts only by holding the first reservation, so it must keep its place.
    let earned = f64::max(1.0 / (1.0 + cost), share * share);
    Seconds((f64::from(settings.head_start.0) * earned) as u32)
}
