//! The one line that a user gets when there is something to do. It cites only that user's own jobs.

use super::{Context, Decision};
use crate::controller::Job;
use crate::prediction::{Prediction, Reason};
use crate::units::{Minutes, Seconds};

/// From this chance on, a job counts as likely to hit its limit.
pub const LIKELY_TIMEOUT: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Warnings {
    pub likely_to_fail: Option<Reason>,
    pub likely_to_hit_limit: Option<Minutes>,
    /// The predicted runtime, if that and a margin of 10% end after the deadline.
    pub misses_deadline: Option<Seconds>,
}

impl Warnings {
    pub(super) fn of(job: &Job, prediction: &Prediction, context: &Context) -> Self {
        let Prediction { runtime, failure } = prediction;
        let with_margin = Seconds(runtime.likely.0.saturating_add(runtime.likely.0.div_ceil(10)));
        let end = job.submission.earliest_start(context.now).plus(with_margin);
        let limit = job.original_limit().and_then(|limit| limit.minutes());
        Self {
            // With no failure of their own to cite, a user could only be told about other people's jobs.
            likely_to_fail: (failure.flagged && failure.reason.failed > 0).then_some(failure.reason),
            likely_to_hit_limit: limit.filter(|_| failure.timeout_probability >= LIKELY_TIMEOUT),
            misses_deadline: job.submission.deadline.filter(|&deadline| deadline < end).map(|_| runtime.likely),
        }
    }
}

pub(super) const TIME_MIN_CLEARED: &str =
    "--time-min was cleared, because on this cluster it does not shorten a job; set the time that you need with --time";

impl Decision {
    pub fn message(&self) -> Option<String> {
        let Warnings { likely_to_fail, likely_to_hit_limit, misses_deadline } = self.warnings;
        let mut parts = Vec::new();
        if let Some(reason) = likely_to_fail {
            parts.push(format!("this job is likely to fail: {reason}; try a small run first"));
        }
        if let Some(limit) = likely_to_hit_limit {
            parts.push(format!("this job is likely to hit its limit of {limit}; ask for more time, or checkpoint"));
        }
        if let Some(runtime) = misses_deadline {
            parts.push(format!(
                "this job is likely to miss its deadline: it is expected to run for {runtime}, plus a 10% margin"
            ));
        }
        if let Ok(fill) = self.fill {
            let (limit, original) = (fill.limit, fill.original);
            let outcome = if fill.guarded { "it is extended as needed, up to" } else { "it would have been" };
            parts.push(format!(
                "time limit set to {limit} from your {} similar jobs ({outcome} {original}); use --time to set your own",
                fill.history
            ));
        }
        if self.cleared_time_min.is_some() {
            parts.push(TIME_MIN_CLEARED.to_owned());
        }
        (!parts.is_empty()).then(|| format!("spredict: {}", parts.join(". Also, ")))
    }
}
