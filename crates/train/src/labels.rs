//! What each forest is taught about one ended job.

use spredict::features::{Candidates, Horizons, Neighbours, Rows, describe_outcome};
use spredict::forest::{Forest, ROWS};
use spredict::memory::Recall;
use spredict::{FailurePrediction, Outcome};
use spredict_history::End;

use crate::examples::{Examples, Target};
use crate::figures::accuracy;

/// A job as it looked at its submission, and how it ended.
pub struct Lesson<'a> {
    pub recall: &'a Recall<'a>,
    pub end: End,
    pub weight: f32,
}

/// The examples of the three forests that score one row a job.
#[derive(Default)]
pub struct OutcomeExamples {
    pub failure: Examples,
    pub timeout: Examples,
    pub brevity: Examples,
}

impl Lesson<'_> {
    fn target(&self, prior: f32, label: impl Into<f32>) -> Target {
        Target { prior, label: label.into(), weight: self.weight }
    }

    fn accuracy_of(&self, seconds: f32) -> f32 {
        accuracy(seconds.into(), self.end.runtime.0.into()) as f32
    }

    /// One row for each neighbour, labelled with how much likelier than chance it made the true runtime. The density
    /// around a neighbour has a wide part and a narrow one, in logs; chance is flat over a factor of e^8.
    pub fn teach_neighbours(&self, examples: &mut Examples) {
        let near = Neighbours::of(self.recall);
        let elapsed: Vec<_> = near.weighted().map(|run| run.0).collect();
        for (chunk, elapsed) in elapsed.chunks(ROWS).enumerate() {
            let mut rows = Rows::default();
            let priors = near.describe(chunk * ROWS, &mut rows);
            for (index, &seconds) in elapsed.iter().enumerate() {
                let density = |steepness: f32| steepness / 2.0 * self.accuracy_of(seconds).powf(steepness);
                examples.push(rows.row(index), self.target(priors[index], 8.0 * density(1.5).midpoint(density(8.0))));
            }
        }
        examples.end_group();
    }

    /// One row for each candidate, labelled with the accuracy that it would have had.
    pub fn teach_candidates(&self, neighbours: &Forest, examples: &mut Examples) {
        let near = Neighbours::of(self.recall).weigh(neighbours);
        let (candidates, mut rows) = (Candidates::of(self.recall, &near), Rows::default());
        let priors = candidates.describe(self.recall, &near, &mut rows);
        for (index, &seconds) in candidates.seconds().iter().enumerate() {
            examples.push(rows.row(index), self.target(priors[index], self.accuracy_of(seconds)));
        }
        examples.end_group();
    }

    /// One row for each horizon, labelled with whether the job was still running. A TIMEOUT was so at every horizon
    /// up to its elapsed time, and says nothing of later ones.
    pub fn teach_horizons(&self, examples: &mut Examples) {
        let (horizons, mut rows) = (Horizons::of(self.recall), Rows::default());
        let priors = horizons.describe(self.recall, &mut rows);
        let (seconds, elapsed) = (horizons.seconds(), self.end.runtime.0 as f32);
        let timed_out = self.end.outcome == Outcome::Timeout;
        for (index, &horizon) in seconds.iter().enumerate() {
            let repeated = index > 0 && seconds[index - 1] == horizon;
            if !(repeated || timed_out && horizon > elapsed) {
                examples.push(rows.row(index), self.target(priors[index], timed_out || elapsed > horizon));
            }
        }
    }

    pub fn teach_outcome(&self, examples: &mut OutcomeExamples) {
        let (End { outcome, runtime, .. }, mut rows) = (self.end, Rows::default());
        let priors = describe_outcome(self.recall, &Neighbours::of(self.recall), &mut rows);
        if outcome == Outcome::Completed || outcome.is_failure() {
            examples.failure.push(rows.row(0), self.target(priors.failure, outcome.is_failure()));
        }
        examples.timeout.push(rows.row(0), self.target(priors.timeout, outcome == Outcome::Timeout));
        let brevity = FailurePrediction::BRIEF.0 as f32 / runtime.max(FailurePrediction::BRIEF).0 as f32;
        examples.brevity.push(rows.row(0), self.target(priors.brevity, brevity));
    }
}
