//! The published methods in the form that answers requests: plain numbers, with no learner behind them.
//!
//! The `spredict-methods` crate trains them. Nothing here allocates or blocks while it answers.

pub mod elm;
pub mod extra_random;
pub mod keys;
pub mod layers;
pub mod lsn;
pub mod lstm;
pub mod mdff;
pub mod scaling;
pub mod subsequence;
pub mod trees;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::lsn::Regressor;
use crate::{FailurePrediction, JobEvent, JobRequest, Minutes, RuntimePrediction, Seconds, Timestamp};

/// Whether this build of the library serves every method.
pub const ALL_BUILT_IN: bool = cfg!(feature = "published-methods");

/// A trained method, with the memory that it reads. It answers one of the two questions; the default does the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Published {
    Lsn(Arc<lsn::LsnModel>),
    ExtraRandom(Arc<extra_random::ExtraRandomModel>, extra_random::Submissions),
    Mdff(Arc<mdff::MdffModel>),
    Lstm(Arc<lstm::LstmModel>, lstm::RunsByUser),
    Elm(Arc<elm::ElmModel>),
}

impl Published {
    /// As `--method` spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Lsn(model) => match &model.regressor {
                Regressor::Svr(_) => "lsn-svr",
                Regressor::Trees(trees) if trees.0.len() == 1 => "lsn-tree",
                Regressor::Trees(_) => "lsn-forest",
            },
            Self::ExtraRandom(..) => "extra-random",
            Self::Mdff(_) => "mdff",
            Self::Lstm(..) => "lstm",
            Self::Elm(_) => "elm",
        }
    }

    /// Refuses a loaded method that could not answer without reading out of bounds or looping.
    pub fn check(&self) -> Result<(), String> {
        let sound = match self {
            Self::Lsn(model) => model.is_sound(),
            Self::ExtraRandom(model, _) => model.is_sound(),
            Self::Mdff(model) => model.is_sound(),
            Self::Lstm(model, _) => model.is_sound(),
            Self::Elm(model) => model.is_sound(),
        };
        if sound { Ok(()) } else { Err(format!("its {} part is malformed", self.name())) }
    }

    /// Kernel sums and recurrent networks run inside slurmctld only where a site has asked for them.
    pub fn check_built_in(&self) -> Result<(), String> {
        let is_heavy = match self {
            Self::Lsn(model) => matches!(model.regressor, Regressor::Svr(_)),
            Self::Mdff(_) | Self::Lstm(..) => true,
            Self::ExtraRandom(..) | Self::Elm(_) => false,
        };
        if is_heavy && !ALL_BUILT_IN {
            return Err(format!(
                "it uses the method {}, which this libspredict.so was built without; \
                 build it with `cargo build --release --features published-methods`, or train without --method",
                self.name()
            ));
        }
        Ok(())
    }

    pub fn observe(&mut self, event: &JobEvent) {
        match self {
            Self::ExtraRandom(_, submissions) => submissions.observe(event),
            Self::Lstm(_, runs) => runs.observe(event),
            Self::Lsn(_) | Self::Mdff(_) | Self::Elm(_) => {}
        }
    }

    /// The most likely runtime, if the method predicts one.
    pub fn runtime(&self, request: &JobRequest, now: Timestamp) -> Option<Seconds> {
        let seconds = match self {
            Self::Lsn(model) => model.seconds(request, now),
            Self::Mdff(model) => model.seconds(&mdff::Inputs::of(request, now)),
            Self::Lstm(model, runs) => model.seconds(&runs.sequence(request)),
            Self::Elm(model) => model.seconds(&elm::Group::of(request, now)),
            Self::ExtraRandom(..) => return None,
        };
        Some(within_limit(seconds, request.time_limit))
    }

    /// The vote for failure and whether it flags the job, if the method predicts failure.
    pub fn failure(&self, request: &JobRequest, now: Timestamp) -> Option<(f32, bool)> {
        let Self::ExtraRandom(model, submissions) = self else { return None };
        let vote = model.vote(&model.encoding.row(request, submissions.count(request), now));
        Some((vote, vote > extra_random::MAJORITY))
    }

    /// No method gives a safe limit, so the default's stays, unless the method expects the job to outrun it.
    pub fn amend_runtime(&self, request: &JobRequest, now: Timestamp, prediction: &mut RuntimePrediction) {
        if let Some(likely) = self.runtime(request, now) {
            prediction.likely = likely;
            prediction.limit = prediction.limit.max(likely);
        }
    }

    pub fn amend_failure(&self, request: &JobRequest, now: Timestamp, prediction: &mut FailurePrediction) {
        if let Some(failure) = self.failure(request, now) {
            (prediction.probability, prediction.flagged) = failure;
        }
    }
}

/// A learner's raw answer as a runtime: at least a second, and no more than the job may run.
pub fn within_limit(seconds: f32, limit: Option<Minutes>) -> Seconds {
    let limit = limit.map_or(u32::MAX, |limit| limit.seconds().0);
    Seconds((seconds.round() as u32).min(limit).max(1))
}

#[cfg(test)]
mod tests {
    use super::keys::Vocabulary;
    use super::layers::Dense;
    use super::scaling::Scale;
    use super::trees::{Node, Tree, Trees};
    use super::*;
    use crate::prediction::SurvivalCurve;

    fn always(seconds: f32) -> Published {
        let regressor = Regressor::Trees(Trees(vec![Tree(vec![Node::Leaf(seconds.ln_1p())])]));
        Published::Lsn(Arc::new(lsn::LsnModel { first_submit: Timestamp(0), regressor }))
    }

    #[test]
    fn a_method_never_lowers_the_safe_limit_or_passes_the_jobs_own() {
        let request = JobRequest { time_limit: Some(Minutes(10)), ..JobRequest::default() };
        let [likely, plan, limit] = [100, 200, 300].map(Seconds);
        let default = RuntimePrediction { likely, plan, limit, history: 0, curve: SurvivalCurve::certain(plan) };
        for (answer, expected) in [(0.0, [1, 200, 300]), (400.0, [400, 200, 400]), (1e30, [600, 200, 600])] {
            let mut amended = default;
            always(answer).amend_runtime(&request, Timestamp(0), &mut amended);
            assert_eq!([amended.likely, amended.plan, amended.limit], expected.map(Seconds));
        }
    }

    #[test]
    fn layers_of_the_wrong_shape_are_refused() {
        let layer = |inputs, outputs| Dense { weights: vec![0.0; inputs * outputs], bias: vec![0.0; outputs] };
        let check = |units| {
            let inputs = [Scale { origin: 0.0, unit: 1.0 }; elm::FEATURES.len()];
            let machine =
                elm::Machine { inputs, hidden: layer(inputs.len(), units), output: layer(units, elm::CLASSES) };
            let job_types = Vocabulary::new([], 0.0);
            Published::Elm(Arc::new(elm::ElmModel { job_types, machine, median_sizes: [1.0; elm::CLASSES] })).check()
        };
        assert_eq!(check(elm::HIDDEN_UNITS), Ok(()));
        assert_eq!([check(0), check(1000)], [(); 2].map(|()| Err("its elm part is malformed".to_owned())));
    }
}
