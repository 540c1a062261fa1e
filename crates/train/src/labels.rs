//! What the network and each forest are taught about one ended job.

use spredict::features::{Candidates, Horizons, Mixture, Neighbours, Rows, describe_evidence, describe_outcome};
use spredict::memory::Recall;
use spredict::network::{INPUTS, Network, SLOTS};
use spredict::{FailurePrediction, Outcome};
use spredict_history::End;

use crate::backpropagation::Case;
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

    pub fn teach_network(&self, cases: &mut Vec<Case>) {
        let mut inputs = [[0.0; SLOTS]; INPUTS];
        let anchors = describe_evidence(self.recall, &Neighbours::of(self.recall), &mut inputs);
        cases.push(Case::new(&inputs, anchors, self.end.runtime.0 as f32, self.weight));
    }

    /// One row for each candidate, labelled with the accuracy that it would have had.
    pub fn teach_candidates(&self, network: &Network, examples: &mut Examples) {
        let near = Neighbours::of(self.recall);
        let mixture = Mixture::of(self.recall, &near, network);
        let (candidates, mut rows) = (Candidates::of(self.recall, &mixture), Rows::default());
        let priors = candidates.describe(self.recall, &near, &mixture, &mut rows);
        for (index, &seconds) in candidates.seconds().iter().enumerate() {
            examples.push(rows.row(index), self.target(priors[index], self.accuracy_of(seconds)));
        }
        examples.end_group();
    }

    /// One row for each horizon, labelled with whether the job was still running. A TIMEOUT was so at every horizon
    /// up to its elapsed time, and says nothing of later ones.
    pub fn teach_horizons(&self, network: &Network, examples: &mut Examples) {
        let mixture = Mixture::of(self.recall, &Neighbours::of(self.recall), network);
        let (horizons, mut rows) = (Horizons::of(self.recall), Rows::default());
        let priors = horizons.describe(self.recall, &mixture, &mut rows);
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
