//! The few figures that the page begins with.

use serde::Serialize;
use spredict::{Outcome, Seconds};
use spredict_history::{End, Job};
use spredict_simulate::{Policy, TAIL_BUDGET, Trial};

use crate::Findings;

const HOUR: f64 = 3600.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Answer {
    pub verdict: Verdict,
    pub queue: Queue,
    pub over_request: OverRequest,
    pub failures: Failures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Gain,
    /// A gain on average, while the longest waits grew notably.
    GainAtACost,
    /// Tuning found a gain on the earlier jobs that the test period did not bear out.
    GainDidNotLast,
    NoGain,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Queue {
    /// Summed over jobs; negative if they waited longer.
    pub wait_saved_hours: f64,
    #[serde(flatten)]
    pub tested: Trial,
}

/// Over the completed jobs that had a limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct OverRequest {
    pub jobs: usize,
    pub asked_hours: f64,
    pub unused_hours: f64,
    pub asked_core_hours: f64,
    pub unused_core_hours: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Failures {
    pub failed: usize,
    pub failed_core_hours: f64,
    /// Flagged at submission, and failed.
    pub caught: usize,
    pub caught_core_hours: f64,
    /// Flagged at submission, and completed.
    pub false_alarms: usize,
}

pub fn core_hours(job: &Job, time: Seconds) -> f64 {
    f64::from(job.cpus.max(1)) * f64::from(time.0) / HOUR
}

impl OverRequest {
    pub(crate) fn add(&mut self, job: &Job, end: End) {
        let Some(limit) = job.time_limit.filter(|_| end.outcome == Outcome::Completed) else { return };
        let (asked, unused) = (limit.seconds(), Seconds(limit.seconds().0.saturating_sub(end.runtime.0)));
        self.jobs += 1;
        self.asked_hours += f64::from(asked.0) / HOUR;
        self.unused_hours += f64::from(unused.0) / HOUR;
        self.asked_core_hours += core_hours(job, asked);
        self.unused_core_hours += core_hours(job, unused);
    }
}

impl Findings<'_> {
    pub fn answer(&self) -> Answer {
        let (mut over_request, mut failures) = (OverRequest::default(), Failures::default());
        for (job, end, forecast) in self.cases() {
            over_request.add(job, end);
            let (flagged, spent) = (forecast.flagged == Some(true), core_hours(job, end.runtime));
            if end.outcome.is_failure() {
                failures.failed += 1;
                failures.failed_core_hours += spent;
                failures.caught += usize::from(flagged);
                failures.caught_core_hours += if flagged { spent } else { 0.0 };
            }
            failures.false_alarms += usize::from(flagged && end.outcome == Outcome::Completed);
        }

        let [before, after] = [Policy::User, Policy::Spredict].map(|policy| &self.comparison.policies[&policy].mean);
        let tested = Trial::of(self.choice, after, before);
        let wait_saved_hours = (before.wait_mean_s - after.wait_mean_s) * self.comparison.jobs as f64 / HOUR;
        Answer { verdict: Verdict::of(&tested), queue: Queue { wait_saved_hours, tested }, over_request, failures }
    }
}

impl Verdict {
    fn of(tested: &Trial) -> Self {
        if !tested.choice.acts() {
            Self::NoGain
        } else if tested.slowdown_ratio >= 1.0 || tested.wait_mean_ratio >= 1.0 {
            Self::GainDidNotLast
        } else if tested.wait_p999_ratio > TAIL_BUDGET {
            Self::GainAtACost
        } else {
            Self::Gain
        }
    }
}

#[cfg(test)]
mod tests {
    use spredict_simulate::Choice;

    use super::*;

    #[test]
    fn the_verdict_claims_a_gain_only_where_the_test_period_shows_one() {
        let verdict = |choice, [slowdown_ratio, wait_mean_ratio, wait_p999_ratio]: [f64; 3]| {
            Verdict::of(&Trial { choice, slowdown_ratio, wait_mean_ratio, wait_p999_ratio })
        };
        assert_eq!(verdict(Choice::USUAL, [0.3, 0.5, 1.1]), Verdict::Gain);
        assert_eq!(verdict(Choice::USUAL, [0.3, 0.5, 1.6]), Verdict::GainAtACost);
        assert_eq!(verdict(Choice::USUAL, [0.3, 1.1, 1.0]), Verdict::GainDidNotLast);
        assert_eq!(verdict(Choice::NOTHING, [1.0; 3]), Verdict::NoGain);
    }
}
