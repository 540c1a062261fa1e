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
const LEAST_SHARE_OF_LIMIT: f64 = 0.005;

/// Never more than `settings.head_start`. `partition_cpus` is zero if unknown.
pub fn head_start(settings: &Settings, request: &JobRequest, prediction: &Prediction, partition_cpus: u32) -> Seconds {
    let share = match partition_cpus {
        0 => USUAL_SHARE,
        cpus => (f64::from(request.cpus.max(1)) / f64::from(cpus)).min(1.0),
    };
    // The cost to others is counted at the job's limit, which Slurm enforces and no choice of name changes.
    let longest = request.time_limit.map_or(prediction.runtime.limit, |limit| limit.seconds());
    // `leaves_after` covers jobs that are likely to fail fast as well as those that complete fast.
    let earned = earned(share, longest, prediction.failure.leaves_after, settings.short);
    Seconds((f64::from(settings.head_start.0) * earned) as u32)
}

/// The part of the full head start, for a job that takes `share` of its partition.
fn earned(share: f64, longest: Seconds, expected: Seconds, short: Seconds) -> f64 {
    let [longest, expected, short] = [longest, expected, short].map(|time| f64::from(time.0.max(1)));
    let expected = expected.clamp(LEAST_SHARE_OF_LIMIT * longest, longest);
    let cost = (share / USUAL_SHARE) * (longest / short) * (expected / short);
    // A job that needs most of the partition starts only by holding the first reservation, so it must keep its place.
    f64::max(1.0 / (1.0 + cost), share * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Seconds = Seconds(3600);
    const DAY: Seconds = Seconds(86_400);

    #[test]
    fn a_short_job_of_the_usual_size_gets_half() {
        assert_eq!(earned(USUAL_SHARE, HOUR, HOUR, HOUR), 0.5);
    }

    #[test]
    fn leaving_sooner_and_being_narrower_each_earn_more() {
        assert!(earned(0.01, DAY, Seconds(600), HOUR) > 10.0 * earned(0.01, DAY, DAY, HOUR));
        assert!(earned(0.001, DAY, HOUR, HOUR) > 5.0 * earned(0.01, DAY, HOUR, HOUR));
    }

    #[test]
    fn a_large_job_gains_little_from_a_name_that_fools_the_model() {
        assert!(earned(0.1, DAY, Seconds(10), HOUR) < 0.04);
    }

    #[test]
    fn a_job_that_needs_the_whole_partition_is_never_overtaken() {
        assert_eq!(earned(1.0, DAY, DAY, HOUR), 1.0);
    }
}
