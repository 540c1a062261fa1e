//! From a history to a model.

use std::collections::HashSet;

use rayon::join;
use spredict::forest::{Forest, ForestError};
use spredict::forests::Forests;
use spredict::memory::DELAY;
use spredict::network::Network;
use spredict::{About, Model, Outcome, Question, Timestamp};
use spredict_history::History;

use crate::Progress;
use crate::backpropagation::Case;
use crate::boosting::{Recipe, boost};
use crate::descent::descend;
use crate::examples::Examples;
use crate::flag_threshold::flag_threshold;
use crate::goal::Goal;
use crate::labels::OutcomeExamples;
use crate::replay::{Course, Period};

pub const MIN_COMPLETED_JOBS: usize = 200;

// How many jobs the network and each kind of forest learn from at most.
const NETWORK_JOBS: usize = 60_000;
const RUNTIME_JOBS: usize = 40_000;
const SURVIVAL_JOBS: usize = 40_000;
const OUTCOME_JOBS: usize = 150_000;

/// The library scores trees 64 at a time, so their numbers are multiples of that.
fn recipe(question: Question) -> Recipe {
    let chance = Recipe {
        goal: Goal::Chance,
        trees: 64,
        leaves: 16,
        learning_rate: 0.15,
        rows_per_leaf: 40,
        feature_share: 0.3,
        row_share: 0.5,
        l2: 20.0,
    };
    let several_rows = Recipe { leaves: 31, rows_per_leaf: 200, feature_share: 0.4, ..chance };
    match question {
        Question::Runtime => Recipe { goal: Goal::BestOfGroup, leaves: 20, l2: 3000.0, ..several_rows },
        Question::Survival => Recipe { l2: 50.0, ..several_rows },
        Question::Failure => Recipe { trees: 128, leaves: 12, learning_rate: 0.09, l2: 150.0, ..chance },
        Question::Timeout | Question::Brevity => chance,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The share of completed jobs that may outrun their safe limit.
    pub overrun_budget: f32,
    /// The share of flagged jobs that should fail.
    pub flag_precision: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self { overrun_budget: 0.01, flag_precision: 0.7 }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(
        "too little history: training needs at least {MIN_COMPLETED_JOBS} completed jobs, and there are {completed}"
    )]
    TooLittleHistory { completed: usize },
    #[error("no job was submitted at or after the split, so there is nothing to test on")]
    NothingToTest,
    #[error("LightGBM failed: {0}")]
    LightGbm(#[from] lightgbm3::Error),
    #[error("LightGBM's model has no readable `{0}`")]
    UnknownLightGbmText(&'static str),
    #[error("LightGBM's model cannot be served: {0}")]
    Forest(#[from] ForestError),
}

/// Learns from the jobs that ended before `before`. The model's memory holds the events that had arrived by then.
pub fn fit(history: &History, before: Timestamp, options: &Options, progress: Progress) -> Result<Model, TrainError> {
    let period = Period::new(history, before);
    let ends = || period.jobs.iter().filter_map(|job| period.end_of(job));
    let completed = ends().filter(|end| end.outcome == Outcome::Completed).count();
    if completed < MIN_COMPLETED_JOBS {
        return Err(TrainError::TooLittleHistory { completed });
    }

    progress("replaying the history");
    let (mut cases, mut outcome) = (Vec::new(), OutcomeExamples::default());
    let (memory, mut timeline) = period.replay([
        Course { wanted: is_completed, most: NETWORK_JOBS, teach: &mut |job| job.teach_network(&mut cases) },
        Course { wanted: |_| true, most: OUTCOME_JOBS, teach: &mut |job| job.teach_outcome(&mut outcome) },
    ]);

    progress("growing trees");
    let OutcomeExamples { failure, timeout, brevity } = outcome;
    let (runtime, (failure, (timeout, brevity))) = join(
        || learn_runtime(&period, cases),
        || {
            join(
                || learn_failure(failure, options),
                || join(|| learn(Question::Timeout, timeout), || learn(Question::Brevity, brevity)),
            )
        },
    );
    let ((network, runtime, survival), (failure, flag_threshold)) = (runtime?, failure?);
    let forests = Forests { network, runtime, survival, failure, timeout: timeout?, brevity: brevity? };

    progress("calibrating");
    let about = About {
        spredict_version: env!("CARGO_PKG_VERSION").into(),
        jobs: ends().count() as u64,
        users: period.jobs.iter().map(|job| job.user).collect::<HashSet<_>>().len() as u64,
        first_submit: period.jobs[0].submitted,
        trained_until: before,
        overrun_budget: options.overrun_budget,
        flag_precision: options.flag_precision,
        flag_threshold,
        test: None,
    };
    let mut model = Model::new(about, forests, memory);
    timeline.advance_to(before.minus(DELAY), |event| model.observe(event));
    Ok(model)
}

fn is_completed(outcome: Outcome) -> bool {
    outcome == Outcome::Completed
}

fn learn(question: Question, examples: Examples) -> Result<Forest, TrainError> {
    boost(examples, question.feature_names().len(), &recipe(question))
}

/// Candidates and horizons are described through the network, so they need a second replay once it is trained.
fn learn_runtime(period: &Period, cases: Vec<Case>) -> Result<(Network, Forest, Forest), TrainError> {
    let network = descend(&cases);
    drop(cases);
    let (mut candidates, mut horizons) = (Examples::default(), Examples::default());
    let ran_on = |outcome| matches!(outcome, Outcome::Completed | Outcome::Timeout);
    period.replay([
        Course {
            wanted: is_completed,
            most: RUNTIME_JOBS,
            teach: &mut |job| job.teach_candidates(&network, &mut candidates),
        },
        Course { wanted: ran_on, most: SURVIVAL_JOBS, teach: &mut |job| job.teach_horizons(&network, &mut horizons) },
    ]);
    let (runtime, survival) = join(|| learn(Question::Runtime, candidates), || learn(Question::Survival, horizons));
    Ok((network, runtime?, survival?))
}

/// The forest, and the flag threshold that a quicker one, trained without the last fifth, needs on that fifth.
fn learn_failure(examples: Examples, options: &Options) -> Result<(Forest, f32), TrainError> {
    let seen = examples.targets.len() * 4 / 5;
    let trial = boost(examples.first(seen), examples.width(), &recipe(Question::Timeout))?;
    let threshold = flag_threshold(examples.scored_from(seen, &trial), options.flag_precision);
    Ok((learn(Question::Failure, examples)?, threshold))
}
