//! The predictor: forests trained offline, over a memory that events keep current.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::about::About;
use crate::calibration::{Calibration, Exposure};
use crate::event::{EventKind, JobEvent, Outcome};
use crate::features::{Mixture, Neighbours};
use crate::forests::{Forests, Question};
use crate::memory::{Memory, Recall, Scope};
use crate::methods::Published;
use crate::prediction::{FailurePrediction, PastJob, Prediction, RuntimePrediction, SurvivalCurve};
use crate::request::JobRequest;
use crate::units::{Seconds, Timestamp};

/// Clones share all that neither has changed, so a writer can feed its own and publish it after each batch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    about: About,
    forests: Arc<Forests>,
    calibration: Calibration,
    memory: Memory,
    published: Option<Published>,
}

/// The share of a forest's splits that use a feature.
#[derive(Clone, Debug, Serialize)]
pub struct Importance {
    pub feature: String,
    pub share: f64,
}

impl Model {
    pub fn new(about: About, forests: Forests, memory: Memory) -> Self {
        let calibration = Calibration::new(about.overrun_budget, about.jobs);
        Self { about, forests: Arc::new(forests), calibration, memory, published: None }
    }

    /// Lets a published method answer in place of the default, for the half that it predicts.
    pub fn with_published(self, published: Published) -> Self {
        Self { published: Some(published), ..self }
    }

    pub fn published(&self) -> Option<&Published> {
        self.published.as_ref()
    }

    pub fn about(&self) -> &About {
        &self.about
    }

    pub fn about_mut(&mut self) -> &mut About {
        &mut self.about
    }

    pub fn forests(&self) -> &Forests {
        &self.forests
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The time of the newest event observed.
    pub fn as_of(&self) -> Timestamp {
        self.memory.as_of()
    }

    pub fn predict(&self, request: &JobRequest, now: Timestamp) -> Prediction {
        let recall = self.memory.recall(request, now);
        let near = Neighbours::of(&recall);
        Prediction { runtime: self.runtime(&near, request, now), failure: self.failure(&near, request, now) }
    }

    pub fn predict_runtime(&self, request: &JobRequest, now: Timestamp) -> RuntimePrediction {
        self.runtime(&Neighbours::of(&self.memory.recall(request, now)), request, now)
    }

    pub fn predict_failure(&self, request: &JobRequest, now: Timestamp) -> FailurePrediction {
        self.failure(&Neighbours::of(&self.memory.recall(request, now)), request, now)
    }

    /// The user's own latest jobs that are most like this one, newest first.
    pub fn past_jobs(&self, request: &JobRequest) -> Vec<PastJob> {
        self.memory.recall(request, self.as_of()).past_jobs()
    }

    /// Takes in what happened to a job. Feed events in order of time, and each end once.
    pub fn observe(&mut self, event: &JobEvent) {
        let safe_limit = (event.kind == EventKind::Submitted).then(|| {
            let recall = self.memory.recall(&event.request, event.at);
            let mixture = Mixture::of(&recall, &Neighbours::of(&recall), &self.forests.network);
            self.safe_limit(&recall, &self.forests.survival_curve(&recall, &mixture))
        });
        if let Some(safe_limit) = self.memory.observe(event, safe_limit)
            && let EventKind::Ended { outcome: Outcome::Completed, runtime: Some(runtime) } = event.kind
        {
            // A job that completed in the grace after its own limit did not outrun ours.
            let own_limit = event.request.time_limit.map_or(Seconds(u32::MAX), |limit| limit.seconds());
            self.calibration.record(runtime.min(own_limit) > safe_limit);
        }
        if let Some(published) = &mut self.published {
            published.observe(event);
        }
    }

    /// A forest's features, most used first.
    pub fn feature_importance(&self, question: Question) -> Vec<Importance> {
        let mut features: Vec<_> =
            question.feature_names().into_iter().map(|feature| Importance { feature, share: 0.0 }).collect();
        let splits = || self.forests.get(question).trees().iter().flat_map(|tree| &tree.splits);
        let each = 1.0 / splits().count() as f64;
        splits().for_each(|split| features[usize::from(split.feature)].share += each);
        features.sort_by(|a, b| b.share.total_cmp(&a.share));
        features
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if !self.forests.fit_the_features() {
            return Err("its forests were trained on other features than this version of spredict computes".into());
        }
        self.published.as_ref().map_or(Ok(()), Published::check)
    }

    fn runtime(&self, near: &Neighbours, request: &JobRequest, now: Timestamp) -> RuntimePrediction {
        let recall = near.recall;
        let mixture = Mixture::of(recall, near, &self.forests.network);
        let mut curve = self.forests.survival_curve(recall, &mixture);
        let mut likely = self.forests.likely_runtime(recall, near, &mixture);
        if let Some(bound) = recall.known_to_need() {
            likely = likely.max(bound);
            curve.seconds = curve.seconds.map(|seconds| seconds.max(bound.0 as f32));
        }
        // Beyond half a year, floats round a limit up.
        likely = likely.min(recall.limit().unwrap_or(likely));
        let limit = self.safe_limit(recall, &curve).max(likely);
        let plan = curve.quantile(RuntimePrediction::DEFAULT_PLAN_QUANTILE).min(limit);
        let mut runtime = RuntimePrediction { likely, plan, limit, history: recall[Scope::Cluster].completed, curve };
        if let Some(published) = &self.published {
            published.amend_runtime(request, now, &mut runtime);
        }
        runtime
    }

    fn safe_limit(&self, recall: &Recall, curve: &SurvivalCurve) -> Seconds {
        let own_limit = recall.limit().unwrap_or(Seconds(u32::MAX));
        if recall.latest_timeouts().next().is_some() {
            return recall.limit().unwrap_or(curve.end());
        }
        let kind = &recall[Scope::Kind];
        let exposure = Exposure {
            array_tasks: recall.request.array_tasks,
            siblings: kind.waiting.saturating_add(kind.running),
            completed_runs: recall[Scope::Cluster].completed,
        };
        self.calibration.safe_limit(curve, exposure).min(own_limit)
    }

    fn failure(&self, near: &Neighbours, request: &JobRequest, now: Timestamp) -> FailurePrediction {
        let mut failure = self.forests.outcome(near, self.about.flag_threshold);
        if let Some(published) = &self.published {
            published.amend_failure(request, now, &mut failure);
        }
        failure
    }
}
