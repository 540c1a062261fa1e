//! Live figures over the latest jobs, and when they call for backing off.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use spredict::live::BackOff;
use spredict::{About, Minutes, Outcome, Seconds};
use spredict_train::figures::accuracy;

const COMPLETED_KEPT: usize = 1000;
const COMPLETED_NEEDED: usize = 200;
const FLAGGED_KEPT: usize = 200;
const FLAGGED_NEEDED: usize = 50;

/// What was predicted for a job when it was submitted.
#[derive(Clone, Copy, Debug)]
pub struct Promise {
    pub likely: Seconds,
    pub safe_limit: Seconds,
    pub own_limit: Option<Minutes>,
    pub flagged: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveFigures {
    pub completed_jobs: usize,
    pub accuracy: Option<f64>,
    pub outrun_share: Option<f64>,
    pub flagged_jobs: usize,
    pub flag_precision: Option<f64>,
}

#[derive(Default)]
pub struct Board {
    accuracy: Latest<COMPLETED_KEPT>,
    outrun: Latest<COMPLETED_KEPT>,
    flagged_failed: Latest<FLAGGED_KEPT>,
}

#[derive(Default)]
struct Latest<const KEPT: usize>(VecDeque<f64>);

impl<const KEPT: usize> Latest<KEPT> {
    fn push(&mut self, value: impl Into<f64>) {
        self.0.push_front(value.into());
        self.0.truncate(KEPT);
    }

    fn mean(&self) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.iter().sum::<f64>() / self.0.len() as f64)
    }
}

impl Board {
    pub fn score(&mut self, promise: Promise, outcome: Outcome, runtime: Seconds) {
        if outcome == Outcome::Completed {
            self.accuracy.push(accuracy(promise.likely.0.into(), runtime.0.into()));
            // A job that completed in the grace after its own limit did not outrun ours.
            let within_own_limit = promise.own_limit.map_or(runtime, |limit| runtime.min(limit.seconds()));
            self.outrun.push(within_own_limit > promise.safe_limit);
        }
        if promise.flagged && (outcome == Outcome::Completed || outcome.is_failure()) {
            self.flagged_failed.push(outcome.is_failure());
        }
    }

    pub fn figures(&self) -> LiveFigures {
        LiveFigures {
            completed_jobs: self.accuracy.0.len(),
            accuracy: self.accuracy.mean(),
            outrun_share: self.outrun.mean(),
            flagged_jobs: self.flagged_failed.0.len(),
            flag_precision: self.flagged_failed.mean(),
        }
    }
}

impl LiveFigures {
    /// A feature resumes at a better figure than it paused at, and too few jobs change nothing.
    pub fn back_off(&self, before: BackOff, about: &About) -> BackOff {
        let completed = |figure: Option<f64>| figure.filter(|_| self.completed_jobs >= COMPLETED_NEEDED);
        let tested_accuracy = about.test.as_ref().and_then(|test| test.accuracy).unwrap_or(0.0);
        let least_accuracy = tested_accuracy * if before.estimates { 0.7 } else { 0.6 };
        let most_outrun = f64::from(about.overrun_budget) * if before.fills { 2.0 } else { 3.0 };
        let least_precision = f64::from(about.flag_precision) * if before.warnings { 0.7 } else { 0.6 };
        let precision = self.flag_precision.filter(|_| self.flagged_jobs >= FLAGGED_NEEDED);
        BackOff {
            estimates: completed(self.accuracy).map_or(before.estimates, |accuracy| accuracy < least_accuracy),
            fills: completed(self.outrun_share).map_or(before.fills, |share| share > most_outrun),
            warnings: precision.map_or(before.warnings, |precision| precision < least_precision),
        }
    }
}

#[cfg(test)]
mod tests {
    use spredict::about::TestFigures;

    use super::*;

    const PROMISE: Promise =
        Promise { likely: Seconds(100), safe_limit: Seconds(200), own_limit: Some(Minutes(60)), flagged: false };

    fn after(board: &mut Board, before: BackOff, jobs: usize, promise: Promise, end: (Outcome, u32)) -> BackOff {
        let test = Some(TestFigures { accuracy: Some(0.8), ..TestFigures::default() });
        (0..jobs).for_each(|_| board.score(promise, end.0, Seconds(end.1)));
        board.figures().back_off(before, &About { overrun_budget: 0.01, flag_precision: 0.7, test, ..About::default() })
    }

    #[test]
    fn overruns_pause_fills_only_and_they_resume_later_than_they_paused() {
        let (board, calm) = (&mut Board::default(), BackOff::default());
        let (good, long) = ((Outcome::Completed, 100), (Outcome::Completed, 300));
        assert_eq!(after(board, calm, 25, PROMISE, long), calm, "too few jobs to tell");
        let paused = after(board, calm, 475, PROMISE, good);
        assert_eq!(paused, BackOff { fills: true, ..calm });
        assert_eq!(after(board, paused, 500, PROMISE, good), paused, "2.5% is between the two thresholds");
        assert_eq!(after(board, calm, 0, PROMISE, good), calm);
        assert_eq!(after(board, paused, 10, PROMISE, good), calm);
    }

    #[test]
    fn poor_accuracy_pauses_estimates_and_false_flags_pause_warnings() {
        let calm = BackOff::default();
        let short = after(&mut Board::default(), calm, 200, PROMISE, (Outcome::Completed, 10));
        assert_eq!(short, BackOff { estimates: true, ..calm });
        let (board, flagged) = (&mut Board::default(), Promise { flagged: true, ..PROMISE });
        assert_eq!(after(board, calm, 100, flagged, (Outcome::Cancelled, 100)), calm);
        let paused = after(board, calm, 50, flagged, (Outcome::Completed, 100));
        assert_eq!(paused, BackOff { warnings: true, ..calm });
        assert_eq!(after(board, paused, 50, flagged, (Outcome::OutOfMemory, 100)), calm);
    }
}
