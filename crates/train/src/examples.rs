//! Labelled rows, made by replaying a history through the memory with production's delay.

use spredict::features::{Candidates, Horizons, Rows, describe_outcome};
use spredict::memory::Recall;
use spredict::{FailurePrediction, Outcome};
use spredict_history::End;

use crate::boosting::Examples;
use crate::figures::accuracy;

/// One row for each candidate, labelled with the accuracy that it would have had.
pub fn add_candidates(examples: &mut Examples, recall: &Recall, end: End, weight: f32) {
    let (candidates, mut rows) = (Candidates::of(recall), Rows::default());
    candidates.describe(recall, &mut rows);
    for (index, &seconds) in candidates.seconds().iter().enumerate() {
        examples.push(rows.row(index), accuracy(seconds.into(), end.runtime.0.into()) as f32, weight);
    }
    examples.end_group();
}

/// One row for each horizon, labelled with whether the job was still running. A TIMEOUT was so at every horizon up
/// to its elapsed time, and says nothing of later ones.
pub fn add_horizons(examples: &mut Examples, recall: &Recall, end: End, weight: f32) {
    let (horizons, mut rows) = (Horizons::of(recall), Rows::default());
    horizons.describe(recall, &mut rows);
    let (seconds, elapsed) = (horizons.seconds(), end.runtime.0 as f32);
    for (index, &horizon) in seconds.iter().enumerate() {
        let repeated = index > 0 && seconds[index - 1] == horizon;
        let timed_out = end.outcome == Outcome::Timeout;
        if !(repeated || timed_out && horizon > elapsed) {
            examples.push(rows.row(index), f32::from(timed_out || elapsed > horizon), weight);
        }
    }
}

/// The examples of the three forests that score one row a job.
#[derive(Default)]
pub struct OutcomeExamples {
    pub failure: Examples,
    pub timeout: Examples,
    pub brevity: Examples,
}

impl OutcomeExamples {
    pub fn add(&mut self, recall: &Recall, end: End, weight: f32) {
        let mut rows = Rows::default();
        describe_outcome(recall, &mut rows);
        if end.outcome == Outcome::Completed || end.outcome.is_failure() {
            self.failure.push(rows.row(0), f32::from(end.outcome.is_failure()), weight);
        }
        self.timeout.push(rows.row(0), f32::from(end.outcome == Outcome::Timeout), weight);
        let brief = FailurePrediction::BRIEF;
        self.brevity.push(rows.row(0), brief.0 as f32 / end.runtime.max(brief).0 as f32, weight);
    }
}
