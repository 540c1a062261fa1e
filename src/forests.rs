//! The forests of a model, and how their scores become answers.

use serde::{Deserialize, Serialize};

use crate::features::{Candidates, Horizons, Mixture, Neighbours, Rows, describe_outcome};
use crate::forest::Forest;
use crate::memory::{Memory, Recall};
use crate::network::Network;
use crate::prediction::{FailurePrediction, SurvivalCurve};
use crate::request::JobRequest;
use crate::units::{Seconds, Timestamp};

/// What a forest is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// How accurate is each candidate runtime?
    Runtime,
    /// Is the job still running at each horizon?
    Survival,
    Failure,
    Timeout,
    /// How brief is the job, however it ends?
    Brevity,
}

impl Question {
    pub const ALL: [Self; 5] = [Self::Runtime, Self::Survival, Self::Failure, Self::Timeout, Self::Brevity];

    pub fn feature_names(self) -> Vec<String> {
        let (memory, mut names) = (Memory::default(), Vec::new());
        let recall = memory.recall(&JobRequest::default(), Timestamp(0));
        let near = Neighbours::of(&recall);
        let mixture = Mixture::of(&recall, &near, &Network::ZERO);
        match self {
            Self::Runtime => _ = Candidates::of(&recall, &mixture).describe(&recall, &near, &mixture, &mut names),
            Self::Survival => _ = Horizons::of(&recall).describe(&recall, &mixture, &mut names),
            Self::Failure | Self::Timeout | Self::Brevity => _ = describe_outcome(&recall, &near, &mut names),
        }
        names
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forests {
    /// Turns the user's latest jobs into the mixture that the runtime and survival forests start from.
    pub network: Network,
    pub runtime: Forest,
    pub survival: Forest,
    pub failure: Forest,
    pub timeout: Forest,
    pub brevity: Forest,
}

impl Forests {
    pub fn get(&self, question: Question) -> &Forest {
        match question {
            Question::Runtime => &self.runtime,
            Question::Survival => &self.survival,
            Question::Failure => &self.failure,
            Question::Timeout => &self.timeout,
            Question::Brevity => &self.brevity,
        }
    }

    pub(crate) fn fit_the_features(&self) -> bool {
        Question::ALL.into_iter().all(|question| self.get(question).features() == question.feature_names().len())
    }

    pub(crate) fn likely_runtime(&self, recall: &Recall, near: &Neighbours, mixture: &Mixture) -> Seconds {
        let (candidates, mut rows) = (Candidates::of(recall, mixture), Rows::default());
        let priors = candidates.describe(recall, near, mixture, &mut rows);
        let scores = rows.score(&self.runtime, &priors, candidates.seconds().len());
        let best = candidates.seconds().iter().zip(scores).max_by(|a, b| a.1.total_cmp(&b.1));
        Seconds(best.map_or(1, |(&seconds, _)| seconds as u32))
    }

    pub(crate) fn survival_curve(&self, recall: &Recall, mixture: &Mixture) -> SurvivalCurve {
        let (horizons, mut rows) = (Horizons::of(recall), Rows::default());
        let priors = horizons.describe(recall, mixture, &mut rows);
        let scores = rows.score(&self.survival, &priors, SurvivalCurve::POINTS);
        let mut still_running: [f32; _] = std::array::from_fn(|point| probability(scores[point]));
        // Where trees disagree with the order of time, believe the longer runtime.
        for point in (1..SurvivalCurve::POINTS).rev() {
            still_running[point - 1] = still_running[point - 1].max(still_running[point]);
        }
        SurvivalCurve { seconds: horizons.seconds(), still_running }
    }

    pub(crate) fn outcome(&self, near: &Neighbours, flag_threshold: f32) -> FailurePrediction {
        let (recall, mut rows) = (near.recall, Rows::default());
        let priors = describe_outcome(recall, near, &mut rows);
        let chance = |forest, prior| probability(rows.score(forest, &[prior; _], 1)[0]);
        let probability = chance(&self.failure, priors.failure);
        let leaves_after = Seconds((FailurePrediction::BRIEF.0 as f32 / chance(&self.brevity, priors.brevity)) as u32);
        FailurePrediction {
            probability,
            flagged: probability >= flag_threshold,
            timeout_probability: recall.limit().map_or(0.0, |_| chance(&self.timeout, priors.timeout)),
            reason: recall.reason(),
            fails_after: recall.fails_after(),
            leaves_after: recall.limit().map_or(leaves_after, |limit| leaves_after.min(limit)),
        }
    }
}

pub fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
